//! Which machines an edit adds, removes, replaces or upgrades, by pool. Pure functions.

use serde::Serialize;

use super::topology;
use crate::{
    capi::{self, Cluster, Machine, MachineGroup},
    cluster::{facts, rollout},
    k8s::{Difference, Snapshot},
    manifest::{Object, ObjectId},
    platforms::{self, UpdateInPlace},
    render::manifests::makes_machines,
    workload::disruption::Drain,
};

const CONTROL_PLANE: &str = "control plane";
/// For Machines of the user's own manifests.
const NO_POOL: &str = "other machines";

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PoolChange {
    pub pool: String,
    pub added: u64,
    pub removed: u64,
    pub replaced: u64,
    /// These stay, and take the change where they are.
    pub upgraded: u64,
    /// Both are set if the version changes.
    pub from_version: Option<String>,
    pub to_version: Option<String>,
    #[serde(skip)]
    pub group: Option<ObjectId>,
    /// Whether it stays with fewer members of etcd, or with no machine at all.
    #[serde(skip)]
    pub needs_consent: bool,
    /// Those that go, or are among those of which some go.
    #[serde(skip)]
    pub leaving: Vec<Object>,
    /// Those that are drained, and stay.
    #[serde(skip)]
    drained: Vec<Object>,
    /// Whether all of `leaving` go.
    #[serde(skip)]
    is_certain: bool,
    #[serde(skip)]
    surges: bool,
}

impl PoolChange {
    fn named(pool: &str) -> Self {
        Self { pool: pool.into(), ..Self::default() }
    }

    pub fn is_of_control_plane(&self) -> bool {
        self.pool == CONTROL_PLANE
    }

    /// Whether it touches what runs now.
    pub fn disrupts(&self) -> bool {
        self.removed + self.replaced + self.upgraded > 0 || self.to_version.is_some()
    }

    /// For machines that Cluster API would have replaced.
    pub fn update_in_place(changes: &mut Vec<Self>, update: UpdateInPlace, seen: &Snapshot) {
        let Some(group) = seen.get(&update.group) else { return };
        let change = pool_named(name_of(group), changes);
        change.replaced = 0;
        change.upgraded = update.machines;
        change.drained = update.drained;
        if change.removed == 0 {
            change.leaving.clear();
        }
        changes.retain(|change| change.added > 0 || change.disrupts());
        changes.sort_by_key(|change| (!change.is_of_control_plane(), change.pool.clone()));
    }

    pub fn drains(&self) -> impl Iterator<Item = Drain> {
        let leaving = self.leaving.iter().filter_map(|machine| {
            Some(Drain {
                is_replaced: self.replaced > 0,
                surges: self.replaced > 0 && self.surges,
                is_uncertain: !self.is_certain,
                comes_back: false,
                ..Drain::in_place(machine)?
            })
        });
        leaving.chain(self.drained.iter().filter_map(Drain::in_place))
    }
}

fn name_of(object: &Object) -> &str {
    let is_in_a_pool =
        [capi::DEPLOYMENT_NAME, rollout::POOL_NAME, platforms::POOL].iter().any(|it| object.label(it).is_some());
    match object.kind() {
        "Machine" if Machine::of(object).is_of_control_plane() => CONTROL_PLANE,
        "Machine" if !is_in_a_pool => NO_POOL,
        _ if object.group() == capi::GROUP => rollout::pool_name(object),
        _ => CONTROL_PLANE,
    }
}

/// A cluster's live objects, and what a run changes in them.
pub struct Edit<'a> {
    pub cluster: &'a ObjectId,
    pub seen: &'a Snapshot,
    pub differences: &'a [Difference],
}

impl Edit<'_> {
    /// `None` if it does not exist after the run.
    fn after(&self, id: &ObjectId) -> Option<&Object> {
        match self.differences.iter().find(|difference| difference.object == *id) {
            Some(difference) => difference.after.as_ref(),
            None => self.seen.get(id),
        }
    }

    pub fn pool_changes(&self) -> Vec<PoolChange> {
        let control_plane = self.after(self.cluster).and_then(capi::control_plane_of);
        let is_group = |object: &&Object| capi::is_pool(&object.id()) || Some(object.id()) == control_plane;
        let mut changes = Vec::from_iter(self.seen.all().filter(is_group).map(|live| self.of_live(live)));
        let created =
            self.differences.iter().filter(|it| self.seen.get(&it.object).is_none()).filter_map(|it| it.after.as_ref());
        for group in created.filter(is_group).filter(|it| capi::is_pool(&it.id()) || makes_machines(it)) {
            changes.push(PoolChange {
                added: MachineGroup::of(group).desired_replicas(),
                ..PoolChange::named(name_of(group))
            });
        }
        self.add_new_entries(&mut changes);
        let is_machine = |id: &ObjectId| id.is(capi::GROUP, "Machine") && *id != facts::bootstrap_machine(self.cluster);
        for difference in self.differences.iter().filter(|difference| is_machine(&difference.object)) {
            self.add_machine(difference, &mut changes);
        }
        changes.retain(|change| change.added > 0 || change.disrupts());
        changes.sort_by_key(|change| (!change.is_of_control_plane(), change.pool.clone()));
        changes
    }

    fn of_live(&self, live: &Object) -> PoolChange {
        let old = MachineGroup::of(live);
        let size = rollout::size(&old, self.seen);
        let machines = Vec::from_iter(rollout::machines_of(live, self.seen).filter(|it| !it.is_deleting()).cloned());
        let mut change =
            PoolChange { group: Some(live.id()), surges: old.surges(), ..PoolChange::named(name_of(live)) };

        let cluster =
            self.after(self.cluster).filter(|it| capi::has_topology(it) && live.label(capi::TOPOLOGY_OWNED).is_some());
        let entry = cluster.map(|cluster| topology::entry_for(live, cluster));
        let after = if entry == Some(None) { None } else { self.after(&live.id()) };
        let Some(new) = after.map(MachineGroup::of) else {
            return PoolChange { removed: size, leaving: machines, is_certain: true, ..change };
        };
        let has_machines = capi::is_pool(&live.id()) || makes_machines(live);
        let replicas = entry.flatten().and_then(|entry| entry["replicas"].as_u64()).unwrap_or(new.desired_replicas());
        let (from, to) = match self.seen.get(self.cluster).zip(cluster) {
            Some((old, new)) => (Cluster::of(old).version().to_owned(), Cluster::of(new).version().to_owned()),
            None => (old.version().to_owned(), new.version().to_owned()),
        };
        if from != to {
            change.upgraded = if has_machines { 0 } else { old.spec.replicas.unwrap_or(0) };
            change.from_version = Some(from);
            change.to_version = Some(to);
        }
        if !has_machines {
            return change;
        }
        change.added = replicas.saturating_sub(old.desired_replicas());
        change.removed = old.desired_replicas().min(size).saturating_sub(replicas);
        change.needs_consent = change.removed > 0 && (change.is_of_control_plane() || replicas == 0);
        if new.replaces_machines() && self.changes_inputs(&old, &new) {
            change.replaced = size.min(replicas);
            change.surges = new.surges();
        }
        if change.replaced + change.removed > 0 {
            change.is_certain = change.replaced > 0 || replicas == 0;
            change.leaving = machines;
        }
        change
    }

    fn changes_inputs(&self, old: &MachineGroup<'_>, new: &MachineGroup<'_>) -> bool {
        let cluster = self.seen.get(self.cluster);
        let class = cluster.and_then(capi::class_of);
        let inputs = |cluster: Option<&Object>, class: Option<&Object>| topology::machine_inputs(old, cluster?, class?);
        let before = inputs(cluster, class.as_ref().and_then(|id| self.seen.get(id)));
        let after = inputs(self.after(self.cluster), class.as_ref().and_then(|id| self.after(id)));
        old.machine_inputs() != new.machine_inputs()
            || old["spec"]["kubeadmConfigSpec"] != new["spec"]["kubeadmConfigSpec"]
            || before.zip(after).is_some_and(|(before, after)| before != after)
    }

    /// The parts of a topology that core has yet to make.
    fn add_new_entries(&self, changes: &mut Vec<PoolChange>) {
        let Some(topology) = self.after(self.cluster).and_then(|cluster| Cluster::of(cluster).spec.topology) else {
            return;
        };
        let pools = capi::POOL_KINDS.iter().flat_map(|(kind, ..)| topology.workers.of_kind(kind));
        let named = pools.map(|entry| (entry["name"].as_str().unwrap_or_default(), entry));
        for (name, entry) in named.chain([(CONTROL_PLANE, &topology.control_plane)]) {
            if changes.iter().all(|change| change.pool != name) {
                changes.push(PoolChange { added: entry["replicas"].as_u64().unwrap_or(0), ..PoolChange::named(name) });
            }
        }
    }

    /// A Machine that the run itself makes, edits or deletes.
    fn add_machine(&self, difference: &Difference, changes: &mut Vec<PoolChange>) {
        let live = self.seen.get(&difference.object);
        let Some(name) = live.or(difference.after.as_ref()).map(name_of) else { return };
        let change = pool_named(name, changes);
        match (live, &difference.after) {
            (None, _) => change.added += 1,
            (Some(_), Some(new)) => change.upgraded += u64::from(platforms::of(new).is_outdated(new)),
            (Some(live), None) => change.take_out(live, change.group.is_some()),
        }
    }
}

fn pool_named<'a>(name: &str, changes: &'a mut Vec<PoolChange>) -> &'a mut PoolChange {
    let at = changes.iter().position(|change| change.pool == name).unwrap_or_else(|| {
        changes.push(PoolChange::named(name));
        changes.len() - 1
    });
    &mut changes[at]
}

impl PoolChange {
    /// For a Machine that a run names, as when its host leaves.
    fn take_out(&mut self, machine: &Object, gets_successor: bool) {
        if !self.is_certain {
            self.leaving.clear();
            self.is_certain = true;
        }
        if !self.leaving.contains(machine) {
            self.leaving.push(machine.clone());
        }
        let uncounted = (self.leaving.len() as u64).saturating_sub(self.removed + self.replaced);
        if gets_successor {
            self.replaced += uncounted;
        } else {
            self.removed += uncounted;
        }
    }

    /// For `machine replace`, which changes nothing else.
    pub fn replacing(machine: &Object, surges: bool) -> Self {
        let mut change = Self { surges, ..Self::named(name_of(machine)) };
        change.take_out(machine, true);
        change
    }
}
