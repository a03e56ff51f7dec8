//! How far a cluster has come, judged from its objects. Pure functions: failure is always tested before progress.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{
    facts::Facts,
    reported::MachineStatus,
    rollout::{self, Leaving, POOL_NAME},
};
use crate::{
    capi::{self, Cluster, DEPLOYMENT_NAME, Endpoint, MachineGroup},
    exit::Exit,
    k8s::{Client, Query, Snapshot, members},
    manifest::{
        Object, ObjectId,
        status::{self, Readiness},
    },
    render::manifests::makes_machines,
};

/// Each kind that makes Machines, with the label that names it on them.
const NAME_LABELS: [(&str, &str); 2] =
    [("MachineDeployment", DEPLOYMENT_NAME), ("MachineSet", "cluster.x-k8s.io/set-name")];

fn fail_if_failed(object: &Object, exit: Exit) -> Result<()> {
    capi::failure(object).map_or(Ok(()), |message| Err(exit.error(format!("{} failed: {message}", object.id()))))
}

fn living_cluster<'a>(id: &ObjectId, seen: &'a Snapshot) -> Result<&'a Object> {
    let cluster = seen.get(id).filter(|cluster| !cluster.is_deleting());
    let cluster = cluster
        .ok_or_else(|| Exit::Infrastructure.error(format!("somebody deleted {id} while it was being provisioned")))?;
    // The provider's own object has the message without core's wrapping.
    let parts =
        [(capi::infrastructure_of(cluster), Exit::Infrastructure), (capi::control_plane_of(cluster), Exit::Machine)];
    for (id, exit) in parts {
        id.and_then(|id| seen.get(&id)).map_or(Ok(()), |object| fail_if_failed(object, exit))?;
    }
    fail_if_failed(cluster, Exit::Infrastructure)?;
    Ok(cluster)
}

fn control_plane<'a>(cluster: &Object, seen: &'a Snapshot) -> Option<&'a Object> {
    seen.get(&capi::control_plane_of(cluster)?)
}

fn describe(object: &Object, state: &str) -> String {
    format!("{}: {}", object.id(), capi::explain(state, object))
}

/// Ready with the live Cluster.
pub fn infrastructure(id: &ObjectId, seen: &Snapshot) -> Result<Readiness<Object>> {
    let cluster = living_cluster(id, seen)?;
    let state = match (capi::infrastructure_ready(cluster), Endpoint::of(cluster)) {
        (true, Some(_)) => return Ok(Readiness::Ready(cluster.clone())),
        _ if capi::is_paused(cluster) => "it is paused",
        _ if !cluster.has("/status") => "no controller has seen it yet",
        (true, None) => "it has no control plane endpoint yet",
        (false, _) => "its infrastructure is not ready",
    };
    let provider = capi::infrastructure_of(cluster)
        .and_then(|id| seen.get(&id))
        .filter(|object| status::condition(object, "Ready").is_some_and(|ready| !ready.is_true()));
    let lines = std::iter::once(describe(cluster, state)).chain(provider.map(|object| describe(object, "not ready")));
    Ok(Readiness::Pending(lines.collect::<Vec<_>>().join("\n")))
}

/// The machines that a cluster should have.
#[derive(Clone)]
pub struct Expected {
    pub cluster: ObjectId,
    /// The Machines, sets, deployments and pools that we applied, which must all exist.
    pub applied: BTreeSet<ObjectId>,
    pub retired: BTreeSet<ObjectId>,
    pub leaving: Leaving,
    pub class_revision: Option<String>,
}

impl Expected {
    /// For a caller with no file: what the cluster's objects ask for.
    pub fn as_it_is(cluster: &ObjectId, seen: &Snapshot) -> Self {
        Self {
            cluster: cluster.clone(),
            applied: seen.all().map(Object::id).filter(capi::is_pool).collect(),
            retired: BTreeSet::new(),
            leaving: Leaving::default(),
            class_revision: None,
        }
    }

    /// What to watch for this live Cluster. The number of queries does not depend on the number of machines.
    pub fn queries(&self, cluster: &Object) -> Vec<Query> {
        let is_applied = |kind: &str| self.applied.iter().any(|id| id.kind == kind);
        let is_in_use = |kind: &&str| {
            capi::has_topology(cluster) || is_applied(kind) || *kind == "MachineSet" && is_applied("MachineDeployment")
        };
        let groups = capi::GROUP_KINDS.into_iter().filter(is_in_use).map(|kind| members(&self.cluster, kind));
        let control_plane = capi::control_plane_of(cluster).map(|id| Query::one(&id));
        Facts::queries(&self.cluster).into_iter().chain(groups).chain(control_plane).collect()
    }

    fn machines<'a>(&'a self, seen: &'a Snapshot) -> impl Iterator<Item = &'a Object> {
        self.staying("Machine", seen).filter(|machine| !self.retired.contains(&machine.id()))
    }

    fn staying<'a>(&'a self, kind: &'a str, seen: &'a Snapshot) -> impl Iterator<Item = &'a Object> {
        seen.of_kind(kind).filter(|object| !object.is_deleting() && !self.leaving.includes(object))
    }

    pub fn check_for_failure<'a>(&self, seen: &'a Snapshot) -> Result<&'a Object> {
        let cluster = living_cluster(&self.cluster, seen)?;
        let groups = capi::GROUP_KINDS.into_iter().flat_map(|kind| self.staying(kind, seen));
        let typed = Cluster::of(cluster);
        // The edit that replaces a machine may be the very remedy for its failure.
        let is_current =
            |machine: &&Object| !rollout::may_be_replaced(machine, &typed, self.class_revision.as_deref(), seen);
        self.machines(seen)
            .filter(is_current)
            .chain(groups)
            .try_for_each(|object| fail_if_failed(object, Exit::Machine))?;
        Ok(cluster)
    }

    /// Whether a Machine or a MachinePool is yet to get its servers, and is going to stay.
    pub fn awaits(&self, machine: &Object, cluster: &Object, seen: &Snapshot) -> bool {
        !capi::is_provisioned(machine)
            && !machine.is_deleting()
            && !self.leaving.includes(machine)
            && !rollout::may_be_replaced(machine, &Cluster::of(cluster), self.class_revision.as_deref(), seen)
    }

    /// Like [`Self::provisioned`], less the MachinePools. A provider may count those as up only with Ready nodes.
    pub fn provisioned_without_pools(&self, seen: &Snapshot) -> Result<Readiness> {
        let is_of_pool = |object: &Object| object.kind() == "MachinePool" || object.label(POOL_NAME).is_some();
        let pools = seen.all().filter(|object| is_of_pool(object)).map(Object::id);
        let mut leaving = self.leaving.clone();
        leaving.pools.extend(pools);
        Self { leaving, ..self.clone() }.provisioned(seen)
    }

    pub fn provisioned(&self, seen: &Snapshot) -> Result<Readiness> {
        let mut obstacles = self.shortfalls(self.check_for_failure(seen)?, seen);
        let unready = self.machines(seen).filter(|machine| !MachineStatus(machine).is_settled());
        let pools = self.staying("MachinePool", seen).filter(|pool| !has_its_servers(pool));
        obstacles.extend(unready.chain(pools).map(|object| describe(object, capi::phase(object))));
        if !obstacles.is_empty() {
            // A drain that does not end is the cause of the rest.
            let leaving = seen.of_kind("Machine").filter(|machine| machine.is_deleting());
            obstacles.splice(..0, leaving.map(|machine| describe(machine, "it is leaving")));
        }
        Ok(Readiness::unless(&obstacles))
    }

    /// Whether each Machine that a controller made has a node, Ready or not.
    pub fn joined(&self, seen: &Snapshot) -> Result<Readiness> {
        let mut obstacles = self.shortfalls(self.check_for_failure(seen)?, seen);
        let outside = self
            .machines(seen)
            .filter(|machine| !self.applied.contains(&machine.id()) && capi::phase(machine) != "Running");
        obstacles.extend(outside.map(|machine| describe(machine, "it has no node yet")));
        Ok(Readiness::unless(&obstacles))
    }

    pub fn control_plane_settled(&self, seen: &Snapshot) -> Result<Readiness> {
        let control_plane = control_plane(self.check_for_failure(seen)?, seen);
        Ok(Readiness::unless(control_plane.and_then(|object| rollout::obstacle(object, None, seen)).as_slice()))
    }

    /// Whether core has taken a topology's control plane to its version. One that has yet to start counts.
    pub fn control_plane_upgraded(&self, seen: &Snapshot) -> Result<Readiness> {
        let cluster = self.check_for_failure(seen)?;
        let version = Cluster::of(cluster).version().to_owned();
        let behind =
            control_plane(cluster, seen).filter(|it| !capi::is_paused(cluster) && rollout::is_upgrading(it, &version));
        Ok(Readiness::unless(behind.map(|it| format!("{} is not at {version} yet", it.id())).as_slice()))
    }

    /// What is still changing. A paused cluster would never finish, so nothing is.
    pub fn rollouts(&self, cluster: &Object, seen: &Snapshot) -> Vec<String> {
        if capi::is_paused(cluster) {
            return Vec::new();
        }
        let pools = capi::POOL_KINDS.iter().flat_map(|(kind, ..)| self.staying(kind, seen));
        let is_ours = |pool: &&Object| self.applied.contains(&pool.id()) || pool.label(capi::TOPOLOGY_OWNED).is_some();
        let groups = control_plane(cluster, seen).into_iter().chain(pools.filter(is_ours));
        let revision =
            |group: &Object| if self.applied.contains(&group.id()) { None } else { self.class_revision.as_deref() };
        rollout::topology_obstacle(&Cluster::of(cluster))
            .into_iter()
            .chain(groups.filter_map(|group| rollout::obstacle(group, revision(group), seen)))
            .collect()
    }

    pub fn nodes_ready(&self, seen: &Snapshot) -> Result<Readiness> {
        let mut obstacles = self.shortfalls(self.check_for_failure(seen)?, seen);
        let is_short = |pool: &&Object| MachineGroup::of(pool).status.ready_replicas.unwrap_or(0) < replicas(pool);
        let unready = self.machines(seen).filter(|machine| MachineStatus(machine).awaits_ready_node());
        obstacles.extend(
            unready
                .chain(self.staying("MachinePool", seen).filter(is_short))
                .map(|object| describe(object, "no Ready node")),
        );
        Ok(Readiness::unless(&obstacles))
    }

    /// What should exist and does not yet, or else what has not finished changing.
    pub fn shortfalls(&self, cluster: &Object, seen: &Snapshot) -> Vec<String> {
        let control_plane_id = capi::control_plane_of(cluster);
        let absent = self.applied.iter().chain(&control_plane_id).filter(|id| seen.get(id).is_none());
        let mut shortfalls: Vec<String> = absent.map(|id| format!("{id} does not exist")).collect();
        for (kind, ..) in capi::POOL_KINDS {
            let wanted = Cluster::of(cluster).pools(kind).len();
            if seen.of_kind(kind).count() < wanted {
                shortfalls.push(format!("the topology has made {} of {wanted} {kind}s", seen.of_kind(kind).count()));
            }
        }

        let mut made: Vec<&Object> = self
            .machines(seen)
            .filter(|machine| !self.applied.contains(&machine.id()) && machine.label(POOL_NAME).is_none())
            .collect();
        let mut claim = |group, is_its: &dyn Fn(&Object) -> bool| {
            (group, made.extract_if(.., |machine| is_its(machine)).count() as u64)
        };
        let control_plane = control_plane_id.and_then(|id| seen.get(&id)).filter(|object| makes_machines(object));
        let mut counts = Vec::from_iter(
            control_plane.map(|group| claim(group, &|machine| machine.label(capi::CONTROL_PLANE).is_some())),
        );
        for (kind, label) in NAME_LABELS {
            let groups =
                self.staying(kind, seen).filter(|group| kind != "MachineSet" || self.applied.contains(&group.id()));
            counts.extend(groups.map(|group| claim(group, &|machine| machine.label(label) == Some(group.name()))));
        }
        // Core hashes a name that is too long for a label, so a Machine that no group claims may be any group's.
        let mut unclaimed = made.len() as u64;
        for (group, own) in counts {
            let lent = unclaimed.min(replicas(group).saturating_sub(own));
            unclaimed -= lent;
            if own + lent < replicas(group) {
                shortfalls.push(describe(group, &format!("{} of {} Machines exist", own + lent, replicas(group))));
            }
        }
        if shortfalls.is_empty() { self.rollouts(cluster, seen) } else { shortfalls }
    }
}

/// Core keeps a pool in a phase of scaling until its nodes are Ready, which they are not without a network plugin.
fn has_its_servers(pool: &Object) -> bool {
    let has_all = MachineGroup::of(pool).spec.provider_ids.len() as u64 >= replicas(pool);
    capi::is_provisioned(pool) || replicas(pool) == 0 || capi::phase(pool).starts_with("Scaling") && has_all
}

fn replicas(group: &Object) -> u64 {
    MachineGroup::of(group).desired_replicas()
}

/// Waits until each of a live cluster's pools has its machines. Platform `none` has no Cluster, and no pools.
pub async fn until_provisioned(client: &Client, id: &ObjectId) -> Result<()> {
    let Some(cluster) = client.get(id).await? else { return Ok(()) };
    let pools = client.snapshot(&capi::POOL_KINDS.map(|(kind, ..)| members(id, kind))).await?;
    let expected = Expected::as_it_is(id, &pools);
    client.view(expected.queries(&cluster)).until(|seen| expected.provisioned(seen)).await
}
