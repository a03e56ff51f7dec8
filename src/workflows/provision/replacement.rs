//! `machine replace`: one more step in the plan of `provision`, which has one Machine give way to a new one.

use std::time::Duration;

use anyhow::{Context, Result};

use crate::{
    capi::{self, Machine, MachineGroup},
    cluster::{
        LiveCluster,
        rollout::{self, REPLACED_IN},
        status,
    },
    controlplane::{ControlPlane, machine::CONTROL_PLANE},
    exit::Exit,
    health::Health,
    inventory::{self, Until},
    k8s::{self, Client, Effect, Query, Snapshot, members},
    manifest::{MergePatch, Object, ObjectId, status::Readiness},
    plan::Deletion,
    platforms::Hosts,
};

const SET_NAME: &str = "cluster.x-k8s.io/set-name";
/// The label by which a MachineSet tells its own Machines from the others of its pool.
const TEMPLATE_HASH: &str = "machine-template-hash";
const LONGEST_PAUSE: Duration = Duration::from_secs(3);

enum Way {
    /// For one that is broken, or whose successor needs its place.
    DeleteFirst,
    /// The control plane's provider makes the successor, and sees to etcd.
    MarkOutdated,
    /// It leaves this MachineSet, which makes up for it. It goes once that is whole again.
    LeaveSet(String),
}

pub struct Replacement {
    pub machine: Object,
    pub deletion: Deletion,
    /// Whether its successor comes before it goes.
    pub surges: bool,
    way: Way,
}

/// How many of these control plane Machines are seen to be healthy, with an etcd member that serves.
async fn votes_among<'a>(
    machines: impl Iterator<Item = &'a Object>,
    live: &LiveCluster,
    control_plane: Option<&dyn ControlPlane>,
) -> Result<usize> {
    let api = live.workload().await.ok().map(|workload| &workload.client);
    let membership = match control_plane {
        Some(control_plane) => control_plane.etcd(api).await.context("cannot tell whether etcd keeps its quorum")?,
        None => None,
    };
    let serves = |machine: &Object| {
        let Some(membership) = &membership else { return true };
        let mut serving = membership.members.iter().filter(|member| member.problem.is_none());
        serving.any(|member| Machine::of(machine).node() == Some(&member.name))
    };
    let nodes = live.nodes().await;
    let is_healthy = |machine: &Object| matches!(status::machine_health(machine, nodes), Health::Healthy);
    Ok(machines.filter(|machine| !machine.is_deleting() && is_healthy(machine) && serves(machine)).count())
}

impl Replacement {
    /// `name` is that of the Machine or of its node.
    pub async fn find(
        live: &LiveCluster,
        name: &str,
        hosts: Option<&dyn Hosts>,
        control_plane: Option<&dyn ControlPlane>,
    ) -> Result<Self> {
        let is_it = |machine: &&Object| machine.name() == name || Machine::of(machine).node() == Some(name);
        let machine = live.machines().find(is_it).ok_or_else(|| {
            let names = Vec::from_iter(live.machines().map(|machine| machine.name().to_owned()));
            let known = crate::report::some_of(&names, ", ");
            Exit::Invalid.error(format!("the cluster has no Machine or node {name}, but {known}; if it has just gone, `ctl provision` finishes its replacement"))
        })?;
        let nodes = live.nodes().await;
        let is_sound =
            |it: &Object| !it.is_deleting() && !matches!(status::machine_health(it, nodes), Health::Broken(_));
        let group = rollout::group_of(machine, &live.seen).map(MachineGroup::of);
        let has_spare = hosts.map(|hosts| hosts.has_spare_for(machine));
        let may_surge = group.as_ref().is_some_and(MachineGroup::surges);
        let refuse =
            |problem: &str| Err(Exit::Invalid.error(format!("{} cannot be replaced: {problem}", machine.id())));

        let set = rollout::owner(machine, &live.seen).filter(|owner| owner.kind() == "MachineSet").map(Object::name);
        let way = match (&group, machine.annotation(REPLACED_IN)) {
            (_, Some(set)) => Way::LeaveSet(set.into()),
            (None, _) if Machine::of(machine).is_of_control_plane() => {
                return refuse("no control plane provider would take its member out of etcd; use `ctl backup restore`");
            }
            (Some(group), _) if Machine::of(machine).is_of_control_plane() => {
                let members = Vec::from_iter(rollout::machines_of(group, &live.seen));
                let others = members.iter().copied().filter(|it| it.name() != machine.name());
                let others = votes_among(others, live, control_plane).await?;

                let is_marked = group.kind() == CONTROL_PLANE && is_sound(machine);
                if is_marked && may_surge && has_spare == Some(false) {
                    return refuse("its successor needs a host first; add one to the file");
                }
                if !(is_marked && may_surge) && 2 * others <= members.len() {
                    return refuse(
                        "etcd would have no quorum without it; mend the other members, or use `ctl backup restore`",
                    );
                }
                if is_marked { Way::MarkOutdated } else { Way::DeleteFirst }
            }
            _ => match set {
                Some(set) if is_sound(machine) && has_spare.unwrap_or(may_surge) => Way::LeaveSet(set.into()),
                _ => Way::DeleteFirst,
            },
        };
        let surges = matches!(way, Way::LeaveSet(_)) || matches!(way, Way::MarkOutdated) && may_surge;
        let deletion = Deletion::of(machine, "a new machine takes its place").with_data();
        Ok(Self { machine: machine.clone(), deletion, surges, way })
    }

    pub async fn run(&self, client: &Client, cluster: &ObjectId) -> Result<Effect> {
        match &self.way {
            Way::DeleteFirst => {}
            Way::LeaveSet(set) => k8s::poll(LONGEST_PAUSE, || self.leave(client, cluster, set)).await?,
            Way::MarkOutdated => {
                let part = capi::infrastructure_of(&self.machine).context("it has no infrastructure")?;
                client.annotate(&part, capi::CLONED_FROM, "ctl-replaces-it").await?;
                let left = |seen: &Snapshot| {
                    Vec::from_iter(seen.all().map(|it| capi::explain(&format!("{} is yet to go", it.id()), it)))
                };
                client.until_clear([Query::one(&self.machine.id())], left).await?;
            }
        }
        inventory::prune(client, std::slice::from_ref(&self.deletion), Until::Gone).await?;
        Ok(Effect::Changed)
    }

    /// Ready once the set has all its Ready nodes without it. The set's controller may take it back once, from its cache.
    async fn leave(&self, client: &Client, cluster: &ObjectId, set: &str) -> Result<Readiness> {
        let set = ObjectId::new(capi::GROUP, "MachineSet", &cluster.namespace, set);
        let seen = client.snapshot(&[Query::one(&set), members(cluster, "Machine")]).await?;
        let Some((machine, set)) = seen.get(&self.machine.id()).zip(seen.get(&set)) else {
            return Ok(Readiness::Ready(()));
        };
        if machine.label(SET_NAME).is_some() || machine.label(TEMPLATE_HASH).is_some() {
            let patch = MergePatch::for_uid(self.machine.uid())
                .field(&["metadata", "ownerReferences"], None::<()>)
                .label(SET_NAME, None)
                .label(TEMPLATE_HASH, None)
                .annotation(REPLACED_IN, Some(set.name()));
            client.patch(&machine.id(), &patch).await?;
        }
        let is_member = |it: &&Object| rollout::owner(it, &seen) == Some(set) && it.name() != machine.name();
        let others = seen.of_kind("Machine").filter(is_member).filter(|it| !it.is_deleting());
        let ready = others.filter(|it| Machine::of(it).has_ready_node()).count() as u64;
        let wanted = MachineGroup::of(set).desired_replicas();
        Ok(Readiness::unless(
            (ready < wanted).then(|| format!("{}: {ready} of {wanted} nodes are Ready", set.id())).as_slice(),
        ))
    }
}
