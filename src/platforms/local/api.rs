//! `LocalCluster` and `LocalMachine`, and how they relate to Cluster API's objects. No I/O.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    capi,
    k8s::Snapshot,
    manifest::{Object, ObjectId},
    platforms::controller::InfrastructureStatus,
};

pub const LOCAL_CLUSTER: &str = "LocalCluster";
pub const LOCAL_MACHINE: &str = "LocalMachine";
/// An annotation on a worker Machine that changes with its image archives.
const REVISION: &str = "ctl.cluster.x-k8s.io/revision";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LocalClusterSpec {
    pub members: Vec<String>,
    pub service_network: String,
    pub machine_network: String,
    #[serde(rename = "clusterDNS")]
    pub cluster_dns: Option<bool>,
}

impl LocalClusterSpec {
    pub fn of(local_cluster: &Object) -> Result<Self> {
        local_cluster.parse_spec()
    }
}

/// `spec.node` of a `LocalMachine`, which makes it a worker.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct WorkerSpec {
    pub images: Vec<PathBuf>,
    pub revision: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LocalStatus {
    #[serde(flatten)]
    pub contract: InfrastructureStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<NodeStatus>,
    /// That of the image archives that a worker has loaded. Its Machine's status has a copy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure_message: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct NodeStatus {
    pub name: String,
    pub ready: bool,
    pub message: String,
}

impl LocalStatus {
    /// Only we write it, so one that cannot be read counts as none and is written again.
    pub fn of(object: &Object) -> Self {
        object.parse_status().unwrap_or_default()
    }

    pub fn is_provisioned(&self) -> bool {
        self.contract.initialization.provisioned
    }
}

pub fn is_worker(local_machine: &Object) -> bool {
    local_machine.has("/spec/node")
}

/// Whether a worker Machine has yet to take up its latest image archives.
pub fn is_outdated(machine: &Object) -> bool {
    machine.annotation(REVISION).is_some_and(|wanted| wanted != LocalStatus::of(machine).revision.unwrap_or_default())
}

pub fn ca_secret(cluster: &Object) -> ObjectId {
    ObjectId::secret(cluster.namespace(), &format!("{}-ca", cluster.name()))
}

pub fn infrastructure_of<'a>(cluster_or_machine: &Object, seen: &'a Snapshot) -> Option<&'a Object> {
    seen.get(&capi::infrastructure_of(cluster_or_machine)?)
}

pub fn cluster_of<'a>(machine: &Object, seen: &'a Snapshot) -> Option<&'a Object> {
    seen.get(&capi::cluster_id(machine.namespace(), &capi::Machine::of(machine).spec.cluster_name))
}

pub fn active_cluster_of<'a>(machine: &Object, seen: &'a Snapshot) -> Option<&'a Object> {
    cluster_of(machine, seen).filter(|cluster| !capi::is_paused(cluster) && !cluster.is_deleting())
}
