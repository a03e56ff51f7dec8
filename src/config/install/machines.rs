//! What any pool can say of its machines, on any platform: `labels`, `taints`, `version` and `rollout`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::nodes::{Given, given};
use crate::{
    config::{
        labels,
        reader::{Field, Section},
    },
    version::Version,
};

/// Core copies labels of these domains from a Machine to its Node. A kubelet may not set the first two.
const SYNCED_DOMAINS: [&str; 3] =
    ["node-role.kubernetes.io", "node-restriction.kubernetes.io", "node.cluster.x-k8s.io"];
/// Of Kubernetes' own domains, a kubelet may set labels only in these.
const KUBELET_DOMAINS: [&str; 3] = ["kubelet.kubernetes.io", "node.kubernetes.io", "topology.kubernetes.io"];

#[derive(Clone, Default)]
pub struct Machines {
    pub labels: Option<Given<Labels>>,
    pub taints: Option<Given<Vec<Taint>>>,
    /// Set if the control plane runs workloads too.
    pub schedulable: Option<Given<()>>,
    pub version: Option<Given<Version>>,
    pub rollout: Option<Given<Rollout>>,
}

#[derive(Clone, Default)]
pub struct Labels {
    pub by_core: BTreeMap<String, String>,
    pub by_kubelet: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Taint {
    key: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    value: String,
    effect: Effect,
}

impl Taint {
    /// kubeadm's, which keeps workloads off the control plane. It adds that only where no list is given.
    pub fn of_control_plane() -> Self {
        Self { key: "node-role.kubernetes.io/control-plane".into(), value: String::new(), effect: Effect::NoSchedule }
    }

    /// Whether a node can have only one of the two.
    pub fn clashes_with(&self, other: &Self) -> bool {
        self.key == other.key && self.effect == other.effect
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Effect {
    NoSchedule,
    PreferNoSchedule,
    NoExecute,
}

/// Each is a number of machines, or a percentage as text.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Rollout {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_surge: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_unavailable: Option<Value>,
}

impl Machines {
    pub fn read(pool: &Section<'_>) -> Self {
        Self {
            labels: given(pool, "labels", |field| Some(labels(field))),
            taints: given(pool, "taints", |field| Some(taints(field))),
            schedulable: given(pool, "schedulable", |field| field.switch()?.then_some(())),
            version: given(pool, "version", |field| field.parse()),
            rollout: given(pool, "rollout", |field| Some(rollout(field))),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.labels.is_none() && self.taints.is_none() && self.version.is_none() && self.rollout.is_none()
    }
}

fn labels(field: &Field<'_>) -> Labels {
    let mut labels = Labels::default();
    for (name, field) in field.entries() {
        let Some((name, value)) = field.check(labels::key(name)).zip(labels::value(&field)) else { continue };
        let domain = format!(".{}", name.split_once('/').map_or("", |(domain, _)| domain));
        let is_in = |domains: &[&str]| domains.iter().any(|known| domain.ends_with(&format!(".{known}")));
        if is_in(&SYNCED_DOMAINS) {
            labels.by_core.insert(name.into(), value);
        } else if is_in(&["kubernetes.io", "k8s.io"]) && !is_in(&KUBELET_DOMAINS) {
            field.problem("Kubernetes reserves this domain, and no kubelet would start with it; use one of your own");
        } else {
            labels.by_kubelet.insert(name.into(), value);
        }
    }
    labels
}

pub(super) fn taints(field: &Field<'_>) -> Vec<Taint> {
    let mut taints: Vec<Taint> = Vec::new();
    for field in field.items() {
        let entry = field.section();
        let key = entry.require("key", "gpu").and_then(|field| field.check(labels::key(field.text()?)));
        let effect = entry.require("effect", "NoSchedule");
        let effect = effect.and_then(|field| field.choice("NoSchedule, PreferNoSchedule or NoExecute"));
        let Some((key, effect)) = key.zip(effect) else { continue };
        if taints.iter().any(|other| other.key == key && other.effect == effect) {
            field.problem("another taint has this key and effect; remove one");
        }
        taints.push(Taint {
            key: key.into(),
            value: entry.get("value").and_then(labels::value).unwrap_or_default(),
            effect,
        });
    }
    taints
}

/// A number of machines, or a percentage of them.
pub fn amount(field: &Field<'_>) -> Option<Value> {
    let text = field.text()?.replace(' ', "");
    let amount = match text.strip_suffix('%') {
        Some(number) => number.parse::<u8>().ok().filter(|it| *it <= 100).map(|it| format!("{it}%").into()),
        None => text.parse::<u16>().ok().map(Value::from),
    };
    field.check(amount.ok_or("expected a number of machines, or a percentage such as 25%"))
}

fn rollout(field: &Field<'_>) -> Rollout {
    let entry = field.section();
    let [max_surge, max_unavailable] = ["maxSurge", "maxUnavailable"].map(|key| entry.get(key).and_then(amount));
    Rollout { max_surge, max_unavailable }
}
