//! Whether a cluster's machines are the ones that its objects now describe. Pure functions.

use std::collections::BTreeSet;

use crate::{
    capi,
    capi::{Cluster, DEPLOYMENT_NAME, Machine, MachineGroup},
    k8s::Snapshot,
    manifest::{
        MergePatch, Object, ObjectId,
        references::{self, Reference},
    },
    render::{class::REVISION, manifests::makes_machines},
};

/// Ours: on a Machine that `ctl machine replace` has taken out of its MachineSet, with that set's name.
pub const REPLACED_IN: &str = "ctl.cluster.x-k8s.io/replaced-in";
pub const POOL_NAME: &str = "cluster.x-k8s.io/pool-name";

/// The pools that are about to be removed. Their state, failed or not, holds nothing up.
#[derive(Clone, Default)]
pub struct Leaving {
    pub pools: BTreeSet<ObjectId>,
    /// A topology's entries, each as the label that its objects carry.
    pub entries: Vec<(&'static str, String)>,
}

impl Leaving {
    pub fn includes(&self, object: &Object) -> bool {
        let is_of = |pool: &ObjectId| {
            let label = if pool.kind == "MachinePool" { POOL_NAME } else { DEPLOYMENT_NAME };
            object.id() == *pool || object.label(label) == Some(&pool.name)
        };
        self.pools.iter().any(is_of) || self.entries.iter().any(|(label, name)| object.label(label) == Some(name))
    }
}

pub fn owner<'a>(object: &Object, seen: &'a Snapshot) -> Option<&'a Object> {
    let owner = object.owners().find(|owner| owner.controller == Some(true) || owner.kind == "MachineDeployment")?;
    seen.get(&ObjectId::new(owner.api_version.split_once('/')?.0, &owner.kind, object.namespace(), &owner.name))
}

/// The control plane, deployment or pool that a Machine belongs to.
pub fn group_of<'a>(machine: &Object, seen: &'a Snapshot) -> Option<&'a Object> {
    let direct = owner(machine, seen)?;
    Some(if direct.kind() == "MachineSet" { owner(direct, seen).unwrap_or(direct) } else { direct })
}

/// What the install-config calls a pool, or the pool of one of its Machines.
pub fn pool_name(object: &Object) -> &str {
    let of_topology = capi::POOL_KINDS.iter().find_map(|(.., label)| object.label(label));
    let name = object.label(DEPLOYMENT_NAME).or(object.label(POOL_NAME)).unwrap_or(object.name());
    let short = object.label(capi::CLUSTER_NAME).and_then(|cluster| name.strip_prefix(cluster)?.strip_prefix('-'));
    of_topology.or(object.label(crate::platforms::POOL)).or(short).unwrap_or(name)
}

/// The major and minor numbers of a version. Managed control planes leave out the third, or add a suffix.
pub fn series(version: &str) -> Option<(u64, u64)> {
    let mut numbers = version.trim_start_matches('v').split(['.', '-', '+']).map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}

/// How many machines a control plane, deployment or pool has. Those of a MachinePool need not be Machines.
pub fn size(group: &MachineGroup<'_>, seen: &Snapshot) -> u64 {
    let reported = if group.kind() == "MachinePool" { group.status.replicas } else { None };
    reported.unwrap_or(0).max(machines_of(group, seen).count() as u64)
}

pub fn machines_of<'a>(group: &'a Object, seen: &'a Snapshot) -> impl Iterator<Item = &'a Object> {
    seen.of_kind("Machine").filter(|machine| group_of(machine, seen).is_some_and(|found| found.id() == group.id()))
}

pub fn is_outdated(machine: &Object, seen: &Snapshot) -> bool {
    let Some((direct, group)) = owner(machine, seen).zip(group_of(machine, seen)) else { return false };
    let group = MachineGroup::of(group);
    if direct.kind() == "MachineSet" {
        return MachineGroup::of(direct).machine_inputs() != group.machine_inputs();
    }
    let says_so = capi::standard_condition(machine, "UpToDate").is_some_and(|condition| condition.status == "False");
    says_so || !group.spec.version.is_empty() && Machine::of(machine).spec.version != group.spec.version
}

/// Whether its controller has yet to see its spec, or core has yet to pass the class on to it.
fn is_behind(group: &MachineGroup<'_>, class_revision: Option<&str>) -> bool {
    group.is_stale() || class_revision.is_some_and(|wanted| group.annotation(REVISION) != Some(wanted))
}

/// Whether a Machine is due to be replaced, or may turn out to be once its controllers have caught up.
pub fn may_be_replaced(machine: &Object, cluster: &Cluster<'_>, class_revision: Option<&str>, seen: &Snapshot) -> bool {
    is_outdated(machine, seen)
        || group_of(machine, seen).is_some_and(|group| is_behind(&MachineGroup::of(group), class_revision))
        || capi::has_topology(cluster) && cluster.is_stale()
}

/// Why core has yet to carry a topology over to the control plane and the pools, if it has.
pub fn topology_obstacle(cluster: &Cluster<'_>) -> Option<String> {
    cluster.spec.topology.as_ref()?;
    let is_current = |observed: Option<u64>| observed.map_or(!cluster.is_stale(), |it| it >= cluster.generation());
    let condition = capi::standard_condition(cluster, "TopologyReconciled");
    let state = match condition.filter(|condition| is_current(condition.observed_generation)) {
        Some(condition) if condition.is_true() || condition.reason.contains("Deferred") => return None,
        Some(condition) if !condition.message.is_empty() => condition.message_line(),
        _ => "core has not acted on its topology yet".into(),
    };
    Some(format!("{}: {state}", cluster.id()))
}

/// Why a control plane, deployment or pool has not finished changing, if it has not.
pub fn obstacle(group: &Object, class_revision: Option<&str>, seen: &Snapshot) -> Option<String> {
    if group.annotation(capi::PAUSED) == Some(capi::UPDATING_IN_PLACE) {
        return Some(format!("{}: its update in place is unfinished; `ctl provision` goes on with it", group.id()));
    }
    let group = Some(MachineGroup::of(group)).filter(MachineGroup::replaces_machines)?;
    let status = &group.status;
    let existing = size(&group, seen);
    // Only a control plane's own controller knows what in its spec calls for new machines.
    let up_to_date = status.up_to_date_replicas.or(status.updated_replicas);
    let up_to_date = if group.group() == capi::CONTROL_PLANE_GROUP { up_to_date } else { None };
    let reported = up_to_date.map_or(0, |up_to_date| status.replicas.unwrap_or(0).saturating_sub(up_to_date));
    let outdated = reported.max(machines_of(&group, seen).filter(|machine| is_outdated(machine, seen)).count() as u64);
    let state = match group.spec.replicas {
        _ if is_behind(&group, class_revision) => "its controller has not seen the change yet".into(),
        _ if outdated > 0 => format!("{outdated} of {existing} Machines are yet to be replaced"),
        Some(wanted) if existing > wanted => format!("{existing} Machines exist, and {wanted} are wanted"),
        _ if lags(&group) => format!("it still runs {}", status.version),
        _ => return None,
    };
    Some(format!("{}: {}", group.id(), capi::explain(&state, &group)))
}

/// A managed control plane chooses its own patch release, so only the minor version counts.
fn lags(control_plane: &MachineGroup<'_>) -> bool {
    let running = series(&control_plane.status.version);
    running.is_some() && running < series(&control_plane.spec.version)
}

/// The merge patch that has a control plane or deployment replace each machine that is older than `now`.
pub fn restart_patch(group: &Object, now: jiff::Timestamp) -> MergePatch {
    let field: &[&str] = if group.api_version().ends_with("/v1beta1") {
        &["spec", "rolloutAfter"]
    } else {
        &["spec", "rollout", "after"]
    };
    MergePatch::default().field(field, format!("{now:.0}"))
}

/// Whether a live control plane is yet to get to a version, or to finish getting there.
pub fn is_upgrading(control_plane: &Object, version: &str) -> bool {
    let control_plane = MachineGroup::of(control_plane);
    let running = &control_plane.status.version;
    control_plane.spec.version != version
        || lags(&control_plane)
        || makes_machines(&control_plane) && !running.is_empty() && running != version
}

/// The templates that a MachineSet could still make a Machine from.
pub fn templates_in_use(seen: &Snapshot) -> Vec<Reference> {
    let active = seen.of_kind("MachineSet").filter(|set| MachineGroup::of(set).desired_replicas() > 0);
    references::in_specs(active)
}
