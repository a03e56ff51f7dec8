//! Reading Cluster API objects. Every function takes the v1beta1 and the v1beta2 shape alike.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::manifest::{
    Object, ObjectId,
    status::{Condition, conditions_at},
};

pub const GROUP: &str = "cluster.x-k8s.io";
pub const CONTROL_PLANE_GROUP: &str = "controlplane.cluster.x-k8s.io";
pub const CLUSTER_CRD: &str = "clusters.cluster.x-k8s.io";
pub const CLUSTER_NAME: &str = "cluster.x-k8s.io/cluster-name";
pub const CONTROL_PLANE: &str = "cluster.x-k8s.io/control-plane";
pub const AUTOSCALER_MIN: &str = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size";
pub const AUTOSCALER_MAX: &str = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size";
const REPLICAS_MANAGED_BY: &str = "cluster.x-k8s.io/replicas-managed-by";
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
pub const PAUSED: &str = "cluster.x-k8s.io/paused";

/// Cluster API's own names for failures that no retry mends.
const TERMINAL_REASONS: [&str; 5] =
    ["InvalidConfiguration", "UnsupportedChange", "InsufficientResources", "CreateError", "JoinClusterTimeoutError"];
const TERMINAL_WORDS: [&str; 3] = ["Terminal", "Unrecoverable", "Irrecoverable"];

/// Conditions for which `False` is the quiet state.
const ACTIVITIES: [&str; 10] = [
    "Paused",
    "Deleting",
    "Updating",
    "RollingOut",
    "ScalingUp",
    "ScalingDown",
    "Remediating",
    "Failed",
    "Failure",
    "TerminalFailure",
];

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
        formatter.write_str(match self {
            Self::V1beta1 => "v1beta1",
            Self::V1beta2 => "v1beta2",
        })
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

/// The object that the reference at `pointer` names.
pub fn referent(object: &Object, pointer: &str) -> Option<ObjectId> {
    let reference = object.pointer(pointer)?;
    let group =
        reference["apiGroup"].as_str().or_else(|| Some(reference["apiVersion"].as_str()?.split_once('/')?.0))?;
    let namespace = reference["namespace"].as_str().filter(|name| !name.is_empty()).unwrap_or(object.namespace());
    Some(ObjectId::new(group, reference["kind"].as_str()?, namespace, reference["name"].as_str()?))
}

/// The ClusterClass of a Cluster with a topology.
pub fn class_of(cluster: &Object) -> Option<ObjectId> {
    let first = |pointers: [&str; 2]| {
        pointers
            .map(|pointer| cluster.text(&format!("/spec/topology/{pointer}")))
            .into_iter()
            .find(|text| !text.is_empty())
    };
    let namespace = first(["classRef/namespace", "classNamespace"]).unwrap_or(cluster.namespace());
    Some(ObjectId::new(GROUP, "ClusterClass", namespace, first(["classRef/name", "class"])?))
        .filter(|_| cluster.is(GROUP, "Cluster"))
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

/// A condition of the standard kind, which says what generation it describes.
pub fn standard_condition<'a>(object: &'a Object, kind: &str) -> Option<&'a serde_json::Value> {
    let all = object.items("/status/v1beta2/conditions").iter().chain(object.items("/status/conditions"));
    all.into_iter().find(|condition| condition["type"] == kind)
}

pub fn infrastructure_ready(object: &Object) -> bool {
    object.flag("/status/initialization/infrastructureProvisioned") || object.flag("/status/infrastructureReady")
}

pub fn is_paused(object: &Object) -> bool {
    object.flag("/spec/paused") || object.annotation(PAUSED).is_some()
}

pub fn is_hibernated(object: &Object) -> bool {
    object.annotation(HIBERNATED).is_some()
}

pub fn phase(object: &Object) -> &str {
    Some(object.text("/status/phase")).filter(|phase| !phase.is_empty()).unwrap_or("Pending")
}

pub fn is_provisioned(machine: &Object) -> bool {
    matches!(phase(machine), "Provisioned" | "Running")
}

pub fn has_ready_node(machine: &Object) -> bool {
    let health =
        ["NodeReady", "NodeHealthy"].iter().find_map(|kind| conditions(machine).find(|found| found.kind == *kind));
    machine.has("/status/nodeRef") && health.is_some_and(|health| health.is_true())
}

fn conditions(object: &Object) -> impl Iterator<Item = Condition<'_>> {
    let places = ["/status/conditions", "/status/v1beta2/conditions", "/status/deprecated/v1beta1/conditions"];
    places.into_iter().flat_map(|pointer| conditions_at(object, pointer))
}

/// The provider's message, if the object has failed for good.
pub fn failure(object: &Object) -> Option<String> {
    let from_fields = ["/status", "/status/deprecated/v1beta1"].into_iter().find_map(|status| {
        match (object.text(&format!("{status}/failureReason")), object.text(&format!("{status}/failureMessage"))) {
            ("", "") => None,
            (only, "") | ("", only) => Some(only.to_owned()),
            (reason, message) => Some(format!("{reason}: {message}")),
        }
    });
    from_fields
        .or_else(|| conditions(object).find(is_terminal).map(|condition| condition.to_string()))
        .or_else(|| (phase(object) == "Failed").then(|| explain("its phase is Failed", object)))
}

/// Severity `Error` is not enough: providers also use it for calls that they will try again.
fn is_terminal(condition: &Condition<'_>) -> bool {
    if matches!(condition.kind, "Failed" | "Failure" | "TerminalFailure") {
        return condition.is_true();
    }
    let reason = condition.reason;
    let says_so = TERMINAL_WORDS.iter().any(|word| reason.contains(word)) && !reason.contains("NonTerminal");
    condition.status == "False" && (says_so || TERMINAL_REASONS.contains(&reason))
}

/// Whether a condition is out of its quiet state.
pub fn is_blocking(condition: &Condition<'_>) -> bool {
    condition.is_true() == ACTIVITIES.contains(&condition.kind)
}

/// `state`, followed by the conditions that hold the object back.
pub fn explain(state: &str, object: &Object) -> String {
    const MOST: usize = 3;
    // Causes come before their effects, and summaries, which repeat the others, last.
    let rank = |condition: &Condition<'_>| match condition.kind {
        "Paused" | "Deleting" => 0,
        kind if kind.starts_with("Bootstrap") || kind.starts_with("Infrastructure") => 1,
        "Ready" | "Available" => 4,
        _ if condition.status == "Unknown" => 3,
        _ => 2,
    };
    let mut blocking: Vec<Condition<'_>> = Vec::new();
    for condition in conditions_at(object, "/status/conditions") {
        let repeats = !condition.message.is_empty() && blocking.iter().any(|known| known.message == condition.message);
        if is_blocking(&condition) && !repeats {
            blocking.push(condition);
        }
    }
    blocking.sort_by_key(rank);
    let best = blocking.first().map_or(0, rank).max(2);
    let shown = blocking.iter().filter(|condition| rank(condition) <= best).take(MOST).map(ToString::to_string);
    std::iter::once(state.to_owned()).chain(shown).collect::<Vec<_>>().join("; ")
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn with_status(status: Value) -> Object {
        json!({ "status": status }).into()
    }

    fn false_because(reason: &str) -> Value {
        json!({"type": "InfrastructureReady", "status": "False", "severity": "Error", "reason": reason, "message": "m"})
    }

    #[test]
    fn a_failure_is_found_in_either_shape() {
        let cases = [
            (json!({"failureReason": "CreateError", "failureMessage": "m"}), "CreateError: m"),
            (json!({"deprecated": {"v1beta1": {"failureMessage": "m"}}}), "m"),
            (json!({"phase": "Failed"}), "its phase is Failed"),
            (json!({"conditions": [false_because("TerminalError")]}), "InfrastructureReady=False (TerminalError: m)"),
            (json!({"conditions": [{"type": "Failed", "status": "True"}]}), "Failed=True"),
        ];
        for (status, message) in cases {
            assert_eq!(failure(&with_status(status)).as_deref(), Some(message));
        }
    }

    #[test]
    fn an_error_that_the_provider_retries_only_blocks() {
        let quiet = json!({"type": "Paused", "status": "False"});
        let summary = json!({"type": "Ready", "status": "False", "reason": "NotReady"});
        let machine = with_status(json!({"conditions": [summary, quiet, false_because("InstanceProvisionFailed")]}));
        assert_eq!(failure(&machine), None);
        assert_eq!(explain("Pending", &machine), "Pending; InfrastructureReady=False (InstanceProvisionFailed: m)");
    }

    #[test]
    fn only_a_v1beta2_core_accepts_the_other_contract() {
        assert!(Contract::V1beta2.accepts(Contract::V1beta1));
        assert!(!Contract::V1beta1.accepts(Contract::V1beta2));
    }
}
