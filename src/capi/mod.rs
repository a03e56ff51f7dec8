//! Reading Cluster API objects. Every view and function takes the v1beta1 and the v1beta2 shape alike.

mod conditions;
pub mod conversion;
pub mod kubeadm;
mod views;

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

pub use self::{conditions::*, views::*};
pub use crate::manifest::{CLUSTER_API_GROUP as GROUP, CONTROL_PLANE_GROUP};
use crate::manifest::{Object, ObjectId};

pub const CLUSTER_CRD: &str = "clusters.cluster.x-k8s.io";
pub const CLUSTER_NAME: &str = "cluster.x-k8s.io/cluster-name";
pub const CONTROL_PLANE: &str = "cluster.x-k8s.io/control-plane";
pub const AUTOSCALER_MIN: &str = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size";
pub const AUTOSCALER_MAX: &str = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size";
pub const REPLICAS_MANAGED_BY: &str = "cluster.x-k8s.io/replicas-managed-by";
/// Core's kinds that make Machines.
pub const GROUP_KINDS: [&str; 3] = ["MachineDeployment", "MachineSet", "MachinePool"];
/// Each kind of pool, its list in a topology or a class, and the label that names its entry there.
pub const POOL_KINDS: [(&str, &str, &str); 2] = [
    ("MachineDeployment", "machineDeployments", "topology.cluster.x-k8s.io/deployment-name"),
    ("MachinePool", "machinePools", "topology.cluster.x-k8s.io/pool-name"),
];
/// Ours: on a sleeping cluster's hosted control plane or else its Cluster, with what to restore.
pub const HIBERNATED: &str = "ctl.cluster.x-k8s.io/hibernated";
/// A label that makes a move take the object along.
pub const MOVE: &str = "clusterctl.cluster.x-k8s.io/move";
pub const TOPOLOGY_OWNED: &str = "topology.cluster.x-k8s.io/owned";
/// On each copy that a move or a restore makes, with the UID of its original.
pub const MOVED_FROM: &str = "ctl.cluster.x-k8s.io/moved-from";
pub const EXCLUDE_DRAINING: &str = "machine.cluster.x-k8s.io/exclude-node-draining";
/// On a provider's machine. The control plane provider replaces one on which this does not name its template.
pub const CLONED_FROM: &str = "cluster.x-k8s.io/cloned-from-name";
pub const PAUSED: &str = "cluster.x-k8s.io/paused";
/// Ours: says that a move paused this, so that the next run may go on where a pause of the user's would stop it.
/// Our value of [`PAUSED`], on a control plane or a pool whose machines `ctl` is updating in place.
pub const UPDATING_IN_PLACE: &str = "ctl-upgrades-in-place";
pub const DEPLOYMENT_NAME: &str = "cluster.x-k8s.io/deployment-name";
pub const PAUSED_BY_MOVE: &str = "ctl.cluster.x-k8s.io/paused-by-move";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Contract {
    V1beta1,
    V1beta2,
}

impl Contract {
    /// Whether a core of this contract can drive a provider of that one.
    pub fn accepts(self, provider: Self) -> bool {
        self == provider || self == Self::V1beta2
    }
}

impl FromStr for Contract {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        match text {
            "v1beta1" => Ok(Self::V1beta1),
            "v1beta2" => Ok(Self::V1beta2),
            other => anyhow::bail!("Cluster API contract {other} is not supported; ctl works with v1beta1 and v1beta2"),
        }
    }
}

impl fmt::Display for Contract {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Endpoint {
    pub host: String,
    pub port: u16,
}

impl Endpoint {
    pub fn of(cluster: &Object) -> Option<Self> {
        let endpoint = Self::deserialize(cluster.pointer("/spec/controlPlaneEndpoint")?).ok()?;
        (!endpoint.host.is_empty() && endpoint.port != 0).then_some(endpoint)
    }

    /// For checks that come before the real one is known. The address is reserved for examples.
    pub fn stand_in() -> Self {
        Self { host: "192.0.2.1".into(), port: 6443 }
    }

    pub fn url(&self) -> String {
        let Self { host, port } = self;
        if host.contains(':') { format!("https://[{host}]:{port}") } else { format!("https://{host}:{port}") }
    }
}

pub fn kubeconfig_secret(cluster: &ObjectId) -> ObjectId {
    ObjectId::secret(&cluster.namespace, &format!("{}-kubeconfig", cluster.name))
}

pub fn cluster_id(namespace: &str, name: &str) -> ObjectId {
    ObjectId::new(GROUP, "Cluster", namespace, name)
}

pub fn is_pool(id: &ObjectId) -> bool {
    POOL_KINDS.iter().any(|(kind, ..)| id.is(GROUP, kind))
}

/// Whether an autoscaler decides the size of a pool, or of a topology's entry for one.
pub fn is_autoscaled(pool: &serde_json::Value) -> bool {
    let annotation = |key| pool["metadata"]["annotations"][key].as_str();
    annotation(AUTOSCALER_MIN).and(annotation(AUTOSCALER_MAX)).is_some()
        || annotation(REPLICAS_MANAGED_BY).is_some_and(|manager| manager != "false")
}

pub fn is_paused(object: &Object) -> bool {
    object.flag("/spec/paused") || object.annotation(PAUSED).is_some()
}

pub fn how_to_resume(cluster: &Object) -> &'static str {
    match cluster.annotation(PAUSED_BY_MOVE) {
        Some(_) => "finish the `ctl move` that paused it, or undo that with `ctl move --abort`",
        None => "to resume it, remove its `spec.paused`",
    }
}

pub fn is_hibernated(object: &Object) -> bool {
    object.annotation(HIBERNATED).is_some()
}

/// Whether an object, or a template of one, is of the in-memory backend of Cluster API's provider for development.
pub fn is_simulated(infrastructure: &Object) -> bool {
    ["/spec", "/spec/template/spec"].iter().any(|spec| infrastructure.has(&format!("{spec}/backend/inMemory")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_v1beta2_core_accepts_the_other_contract() {
        assert!(Contract::V1beta2.accepts(Contract::V1beta1));
        assert!(!Contract::V1beta1.accepts(Contract::V1beta2));
    }
}
