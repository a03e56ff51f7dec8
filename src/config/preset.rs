//! The data files that define add-on presets. `docs/reference/presets.md` gives their format.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::data_file;

pub const NETWORK: [&str; 2] = ["cilium", "calico"];
pub const CLOUD_CONTROLLER: &str = "cloud-controller";
pub const AUTOSCALER: &str = "autoscaler";
pub const STORAGE: &str = "storage";

/// A program's flags by name. `None` removes one.
pub type Flags = BTreeMap<String, Option<String>>;

/// A program that kubeadm passes flags to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Program {
    ApiServer,
    ControllerManager,
    Scheduler,
    Etcd,
    Kubelet,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Preset {
    /// Whether it runs beside the Cluster, and not in the cluster.
    pub on_management: bool,
    pub namespace: Option<String>,
    pub chart: Option<String>,
    pub repository: Option<String>,
    /// By Kubernetes minor, such as `1.34`.
    pub versions: BTreeMap<String, String>,
    /// By the minor of its own version, the chart that holds its CRDs.
    pub crd_charts: BTreeMap<String, String>,
    pub values: Map<String, Value>,
    pub dual_stack_values: Map<String, Value>,
    pub objects: Vec<Value>,
    /// Presets that must be delivered first.
    pub needs: Vec<String>,
    /// Objects of the provider's template that it takes the place of.
    pub replaces: Vec<Target>,
    pub patches: Vec<Patch>,
    pub extra_args: BTreeMap<Program, Flags>,
    pub hosted_values: Map<String, Value>,
    pub not_for_hosted: Option<String>,
    /// Those that run, though no object names them.
    pub images: Vec<String>,
    /// The path of the chart's value that moves those images to another registry.
    pub registry_value: Option<String>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Target {
    pub kind: String,
    pub name: Option<String>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Patch {
    pub target: Target,
    pub patch: Value,
}

/// A platform's presets, by name.
pub fn load(platform: &str) -> Result<BTreeMap<String, Preset>> {
    Ok(data_file::load(&["presets/common", &format!("presets/{platform}")])?.unwrap_or_default())
}

impl Program {
    pub const ALL: [Self; 5] = [Self::ApiServer, Self::ControllerManager, Self::Scheduler, Self::Etcd, Self::Kubelet];

    pub fn name(self) -> &'static str {
        match self {
            Self::ApiServer => "kube-apiserver",
            Self::ControllerManager => "kube-controller-manager",
            Self::Scheduler => "kube-scheduler",
            Self::Etcd => "etcd",
            Self::Kubelet => "kubelet",
        }
    }
}
#[cfg(test)]
#[test]
fn each_cloud_has_all_five_and_each_chart_a_version_for_the_default_kubernetes() {
    for platform in ["aws", "azure", "gcp", "hetzner", "openstack", "vsphere"] {
        let presets = load(platform).unwrap();
        assert_eq!(
            Vec::from_iter(presets.keys()),
            [AUTOSCALER, "calico", "cilium", CLOUD_CONTROLLER, STORAGE],
            "{platform}"
        );
        assert!(presets.values().all(|preset| preset.chart.is_none() || preset.versions.contains_key("1.34")));
    }
}
