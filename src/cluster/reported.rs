//! What a cluster's objects report, which is as new as their controllers' last look.

use serde::Serialize;

use crate::{
    capi::{self, MachineGroup},
    manifest::{Object, status::Condition},
    platforms,
    version::Version,
};

pub const HIBERNATED: &str = "Hibernated";

/// As a cluster's objects give it.
pub struct Reported<'a> {
    cluster: &'a Object,
    control_plane: Vec<MachineStatus<'a>>,
    workers: Vec<MachineStatus<'a>>,
}

#[derive(Clone, Copy)]
pub struct MachineStatus<'a>(pub &'a Object);

#[derive(Serialize)]
pub struct Count {
    pub running: usize,
    pub total: usize,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Replicas {
    pub current: u64,
    pub desired: Option<u64>,
    pub available: u64,
    pub ready: u64,
    pub up_to_date: u64,
}

impl<'a> Reported<'a> {
    /// `objects` may hold those of other clusters too.
    pub fn of(cluster: &'a Object, objects: &'a [Object]) -> Self {
        let is_own = |object: &&Object| {
            object.kind() == "Machine"
                && object.namespace() == cluster.namespace()
                && object.label(capi::CLUSTER_NAME) == Some(cluster.name())
        };
        let machines = objects.iter().filter(is_own).map(MachineStatus);
        let (control_plane, workers) = machines.partition(|machine| machine.is_of_control_plane());
        Self { cluster, control_plane, workers }
    }

    pub fn phase(&self) -> &str {
        if capi::is_hibernated(self.cluster) {
            HIBERNATED
        } else if capi::is_paused(self.cluster) {
            "Paused"
        } else {
            capi::phase(self.cluster)
        }
    }

    /// That of the oldest control plane Machine, or else the topology's.
    pub fn version(&self) -> Option<Version> {
        let of_machines = self.control_plane.iter().filter_map(|it| capi::Machine::of(it.0).spec.version.parse().ok());
        of_machines.min().or_else(|| capi::Cluster::of(self.cluster).version().parse().ok())
    }

    pub fn machines(&self) -> impl Iterator<Item = MachineStatus<'a>> {
        self.control_plane.iter().chain(&self.workers).copied()
    }

    pub fn control_plane(&self) -> Count {
        count(&self.control_plane)
    }

    pub fn workers(&self) -> Count {
        count(&self.workers)
    }
}

fn count(machines: &[MachineStatus<'_>]) -> Count {
    Count { running: machines.iter().filter(|machine| machine.has_server()).count(), total: machines.len() }
}

impl MachineStatus<'_> {
    pub fn is_of_control_plane(self) -> bool {
        self.0.label(capi::CONTROL_PLANE).is_some()
    }

    pub fn has_server(self) -> bool {
        capi::is_provisioned(self.0)
    }

    /// Whether it has its server, and has taken up the last edit.
    pub fn is_settled(self) -> bool {
        self.has_server() && !platforms::of(self.0).is_outdated(self.0)
    }

    pub fn awaits_ready_node(self) -> bool {
        !capi::Machine::of(self.0).has_ready_node() && platforms::of(self.0).gets_node(self.0)
    }
}

pub fn condition<'a>(object: &'a Object, kind: &str) -> Option<Condition<'a>> {
    capi::standard_conditions(object).find(|condition| condition.kind == kind)
}

/// The condition that says most about an object.
pub fn headline(object: &Object) -> Option<Condition<'_>> {
    let usual = if object.kind() == "Machine" { ["Ready", "Available"] } else { ["Available", "Ready"] };
    condition(object, "Deleting")
        .filter(Condition::is_true)
        .or_else(|| usual.iter().find_map(|kind| condition(object, kind)))
}

/// As its controller has counted them.
pub fn replicas(object: &Object) -> Option<Replicas> {
    let holds = |kind| u64::from(condition(object, kind).is_some_and(|it| it.is_true()));
    if object.kind() == "Machine" {
        return Some(Replicas {
            current: 1,
            desired: None,
            available: holds("Available"),
            ready: holds("Ready"),
            up_to_date: holds("UpToDate"),
        });
    }
    let MachineGroup { spec, status, .. } = MachineGroup::of(object);
    let counts = status.v1beta2.as_deref().unwrap_or(&status);
    let places = match object.kind() {
        "Cluster" => [counts.control_plane.as_deref(), counts.workers.as_deref()],
        _ => [Some(counts), None],
    };
    let sum = |count: fn(&capi::Status) -> Option<u64>| {
        places.into_iter().flatten().filter_map(count).reduce(u64::saturating_add)
    };
    Some(Replicas {
        current: sum(|place| place.replicas).or(status.replicas).unwrap_or(0),
        desired: Some(sum(|place| place.desired_replicas).or(spec.replicas)?),
        available: sum(|place| place.available_replicas).unwrap_or(0),
        ready: sum(|place| place.ready_replicas).unwrap_or(0),
        up_to_date: sum(|place| place.up_to_date_replicas).unwrap_or(0),
    })
}
