//! Typed views of the Cluster API objects that `ctl` reads, with only the fields that it needs.

use std::{ops::Deref, time::Duration};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::conditions::conditions;
use crate::manifest::{CLUSTER_API_GROUP, Object, ObjectId};

/// An object with its spec and status parsed, as in `Cluster::of(&object)`. Metadata is read from the [`Object`].
pub struct Typed<'a, Spec> {
    pub object: &'a Object,
    pub spec: Spec,
    pub status: Status,
}

pub type Cluster<'a> = Typed<'a, ClusterSpec>;
pub type Machine<'a> = Typed<'a, MachineSpec>;
/// Any provider's control plane, a MachineDeployment, a MachineSet or a MachinePool.
pub type MachineGroup<'a> = Typed<'a, MachineGroupSpec>;

impl<'a, Spec: Default + DeserializeOwned> Typed<'a, Spec> {
    pub fn of(object: &'a Object) -> Self {
        Self { object, spec: object.spec(), status: object.status() }
    }

    /// Whether the status describes an earlier spec.
    pub fn is_stale(&self) -> bool {
        self.status.observed_generation.is_some_and(|observed| observed < self.generation())
    }
}

impl<Spec> Deref for Typed<'_, Spec> {
    type Target = Object;

    fn deref(&self) -> &Object {
        self.object
    }
}

/// v1beta1 gives an API version and may give a namespace; v1beta2 gives only the group.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ObjectReference {
    api_group: Option<String>,
    api_version: String,
    namespace: String,
    pub kind: String,
    pub name: String,
}

impl ObjectReference {
    /// The object that this names, as seen from the one that holds it. `None` for an absent reference.
    pub fn id(&self, holder: &Object) -> Option<ObjectId> {
        let group = self.api_group.as_deref().or_else(|| Some(self.api_version.split_once('/')?.0))?;
        let namespace = if self.namespace.is_empty() { holder.namespace() } else { &self.namespace };
        (!self.name.is_empty()).then(|| ObjectId::new(group, &self.kind, namespace, &self.name))
    }
}

/// The object that the reference at `pointer` names. For a draft, whose other fields need not parse yet.
pub fn referent(object: &Object, pointer: &str) -> Option<ObjectId> {
    object.parse_at::<ObjectReference>(pointer).ok()?.id(object)
}

pub fn control_plane_of(cluster: &Object) -> Option<ObjectId> {
    referent(cluster, "/spec/controlPlaneRef")
}

/// For a Cluster or a Machine.
pub fn infrastructure_of(object: &Object) -> Option<ObjectId> {
    referent(object, "/spec/infrastructureRef")
}

pub fn has_topology(cluster: &Object) -> bool {
    cluster.has("/spec/topology")
}

/// The ClusterClass of a Cluster with a topology, which may be a draft too.
pub fn class_of(cluster: &Object) -> Option<ObjectId> {
    let topology = cluster.pointer("/spec/topology")?;
    if !cluster.is(CLUSTER_API_GROUP, "Cluster") {
        return None;
    }
    let field = |v1beta2: &str, v1beta1: &str| {
        topology["classRef"][v1beta2].as_str().or(topology[v1beta1].as_str()).filter(|text| !text.is_empty())
    };
    let namespace = field("namespace", "classNamespace").unwrap_or(cluster.namespace());
    Some(ObjectId::new(CLUSTER_API_GROUP, "ClusterClass", namespace, field("name", "class")?))
}

/// Each kind reports the fields that apply to it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    pub observed_generation: Option<u64>,
    /// A control plane's: that of its oldest machine.
    pub version: String,
    pub replicas: Option<u64>,
    pub desired_replicas: Option<u64>,
    pub ready_replicas: Option<u64>,
    pub available_replicas: Option<u64>,
    pub up_to_date_replicas: Option<u64>,
    /// What v1beta1 has for `up_to_date_replicas`.
    pub updated_replicas: Option<u64>,
    /// A Cluster counts the replicas of its control plane and its workers apart.
    pub control_plane: Option<Box<Self>>,
    pub workers: Option<Box<Self>>,
    /// In a v1beta1 object, the counts as v1beta2 defines them.
    pub v1beta2: Option<Box<Self>>,
    pub node_ref: Option<ObjectReference>,
    pub addresses: Vec<Address>,
    pub certificates_expiry_date: Option<jiff::Timestamp>,
    infrastructure_ready: bool,
    initialization: Initialization,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Initialization {
    infrastructure_provisioned: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Address {
    #[serde(rename = "type")]
    pub kind: String,
    pub address: String,
}

impl Address {
    pub fn internal_ip(address: impl ToString) -> Self {
        Self { kind: "InternalIP".into(), address: address.to_string() }
    }
}

/// For a Cluster or a Machine.
pub fn infrastructure_ready(object: &Object) -> bool {
    let status: Status = object.status();
    status.infrastructure_ready || status.initialization.infrastructure_provisioned
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterSpec {
    pub cluster_network: ClusterNetwork,
    pub topology: Option<Topology>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterNetwork {
    pub pods: NetworkRanges,
    pub services: NetworkRanges,
    pub service_domain: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NetworkRanges {
    pub cidr_blocks: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Topology {
    pub version: String,
    pub variables: Vec<Value>,
    pub control_plane: Value,
    pub workers: Workers,
}

/// The pools of a topology, or the worker classes of a ClusterClass. They stay whole, to be copied and compared.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Workers {
    machine_deployments: Vec<Value>,
    machine_pools: Vec<Value>,
}

impl Workers {
    pub fn of_kind(&self, kind: &str) -> &[Value] {
        if kind == "MachinePool" { &self.machine_pools } else { &self.machine_deployments }
    }
}

impl Cluster<'_> {
    /// The entries of its topology for one kind of pool.
    pub fn pools(&self, kind: &str) -> &[Value] {
        self.spec.topology.as_ref().map_or(&[], |topology| topology.workers.of_kind(kind))
    }

    /// Empty without a topology.
    pub fn version(&self) -> &str {
        self.spec.topology.as_ref().map_or("", |topology| &topology.version)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MachineSpec {
    pub cluster_name: String,
    pub version: String,
    pub failure_domain: String,
    #[serde(rename = "providerID")]
    pub provider_id: Option<String>,
    pub infrastructure_ref: ObjectReference,
    pub bootstrap: Bootstrap,
    deletion: Deletion,
    /// Where v1beta1 has the field of `deletion`.
    node_drain_timeout: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Deletion {
    node_drain_timeout_seconds: u64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Bootstrap {
    pub config_ref: ObjectReference,
    pub data_secret_name: String,
}

impl MachineSpec {
    /// The infrastructure and the bootstrap object, or their templates.
    pub fn referents(&self, holder: &Object) -> Vec<ObjectId> {
        [&self.infrastructure_ref, &self.bootstrap.config_ref].iter().filter_map(|part| part.id(holder)).collect()
    }
}

impl Machine<'_> {
    pub fn node(&self) -> Option<&str> {
        self.status.node_ref.as_ref().map(|node| node.name.as_str())
    }

    pub fn is_of_control_plane(&self) -> bool {
        self.label(super::CONTROL_PLANE).is_some()
    }

    /// After how long core gives up on its drain. Zero if it makes none.
    pub fn drain_limit(&self) -> Option<Duration> {
        if self.annotation(super::EXCLUDE_DRAINING).is_some() {
            return Some(Duration::ZERO);
        }
        let of_v1beta1 =
            self.spec.node_drain_timeout.as_ref().and_then(|text| text.parse::<jiff::SignedDuration>().ok());
        let limit = of_v1beta1
            .map_or(Duration::from_secs(self.spec.deletion.node_drain_timeout_seconds), |it| it.unsigned_abs());
        (!limit.is_zero()).then_some(limit)
    }

    pub fn has_ready_node(&self) -> bool {
        let find = |kind: &&str| conditions(self).find(|condition| condition.kind == *kind);
        let health = ["NodeReady", "NodeHealthy"].iter().find_map(find);
        self.status.node_ref.is_some() && health.is_some_and(|health| health.is_true())
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MachineGroupSpec {
    pub replicas: Option<u64>,
    /// A control plane's. The other kinds have theirs in `template`.
    pub version: String,
    pub template: MachineTemplate,
    /// What a control plane has for `template`.
    pub machine_template: Option<MachineTemplate>,
    /// A MachinePool's servers.
    #[serde(rename = "providerIDList")]
    pub provider_ids: Vec<String>,
    rollout: Rollout,
    // These three are where v1beta1 has the fields of `rollout`.
    rollout_strategy: Strategy,
    rollout_after: Option<jiff::Timestamp>,
    strategy: Strategy,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MachineTemplate {
    pub spec: MachineSpec,
    /// Where a v1beta1 control plane has `spec.infrastructureRef`.
    infrastructure_ref: ObjectReference,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Rollout {
    after: Option<jiff::Timestamp>,
    strategy: Strategy,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Strategy {
    r#type: String,
    rolling_update: RollingUpdate,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RollingUpdate {
    max_surge: Value,
}

impl MachineGroup<'_> {
    pub fn desired_replicas(&self) -> u64 {
        self.spec.replicas.unwrap_or(1)
    }

    /// The templates that its machines are made from.
    pub fn templates(&self) -> Vec<ObjectId> {
        let template = self.spec.machine_template.as_ref().unwrap_or(&self.spec.template);
        template.spec.referents(self).into_iter().rev().chain(template.infrastructure_ref.id(self)).collect()
    }

    pub fn version(&self) -> &str {
        if self.spec.version.is_empty() { &self.spec.template.spec.version } else { &self.spec.version }
    }

    /// What cannot change without its machines being replaced.
    pub fn machine_inputs(&self) -> (Vec<ObjectId>, &str, &str) {
        (self.templates(), self.version(), &self.spec.template.spec.failure_domain)
    }

    /// Machines from before this time are to be replaced.
    pub fn rollout_after(&self) -> Option<jiff::Timestamp> {
        self.spec.rollout.after.or(self.spec.rollout_after)
    }

    /// Whether a new machine comes before an old one goes.
    pub fn surges(&self) -> bool {
        let strategies = [&self.spec.rollout.strategy, &self.spec.strategy, &self.spec.rollout_strategy];
        strategies
            .iter()
            .map(|it| &it.rolling_update.max_surge)
            .all(|surge| *surge != 0 && *surge != "0%" && *surge != "0")
    }

    /// If not, an outdated machine stays until somebody deletes it, or ends the pause.
    pub fn replaces_machines(&self) -> bool {
        let is_on_delete = [&self.spec.rollout.strategy, &self.spec.strategy].iter().any(|it| it.r#type == "OnDelete");
        !is_on_delete && !super::is_paused(self)
    }
}
