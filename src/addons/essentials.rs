//! The add-ons that a cluster cannot do without, told by their names and those of their objects.

use crate::{
    capi,
    config::{
        install::{Hook, InstallConfig, addons::Addon},
        preset,
    },
    manifest::{Object, ObjectId},
};

const NETWORK_WORDS: [&str; 12] = [
    "cni",
    "cilium",
    "calico",
    "tigera",
    "flannel",
    "antrea",
    "kindnet",
    "weave",
    "canal",
    "kube-router",
    "ovn",
    "aws-node",
];
const CLOUD_CONTROLLER_WORDS: [&str; 4] = ["cloud-controller", "cloud-provider", "ccm", "cpi"];

/// Each needs those after it, so it is removed before them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Other,
    Storage,
    CloudController,
    Network,
}

impl Role {
    pub fn of(addon: &str, objects: impl IntoIterator<Item = ObjectId>) -> Self {
        let of_object = |id: ObjectId| match id.kind.as_str() {
            "CSIDriver" => Self::Storage,
            "DaemonSet" | "Deployment" => Self::by_name(&id.name),
            _ => Self::Other,
        };
        objects.into_iter().map(of_object).fold(Self::by_name(addon), Ord::max)
    }

    fn by_name(name: &str) -> Self {
        let has = |words: &[&str]| words.iter().any(|word| format!("-{name}-").contains(&format!("-{word}-")));
        match (has(&NETWORK_WORDS), has(&CLOUD_CONTROLLER_WORDS)) {
            (true, _) => Self::Network,
            (_, true) => Self::CloudController,
            _ => Self::Other,
        }
    }
}

/// A managed cluster's autoscaler is the cloud's.
pub fn idle_autoscaling(config: &InstallConfig, objects: &[&Object]) -> Option<String> {
    let is_autoscaler = |addon: &Addon| addon.is_preset(preset::AUTOSCALER) || addon.name.contains(preset::AUTOSCALER);
    let has_one = config.addons.iter().any(is_autoscaler) || is_managed(objects);
    let pool = config.compute.iter().find(|pool| pool.autoscaling.is_some() && !has_one)?;
    Some(format!(
        "{}: nothing in the file acts on its `autoscaling`; unless you run an autoscaler of your own, \
         add `{{preset: autoscaler}}` to `addons`",
        pool.origin
    ))
}

fn is_managed(objects: &[&Object]) -> bool {
    objects.iter().any(|object| object.kind().contains("ManagedControlPlane"))
}

/// Says what is missing for Ready nodes. `roles` are those of the add-ons in the cluster.
pub fn gaps(config: &InstallConfig, objects: &[&Object], roles: &[Role]) -> Vec<String> {
    let of_kubeadm = Vec::from_iter(objects.iter().filter(|object| object.kind().starts_with("Kubeadm")));
    let has_real_nodes = !objects.iter().any(|object| capi::is_simulated(object));

    if of_kubeadm.is_empty() || !has_real_nodes || is_managed(objects) {
        return Vec::new();
    }
    // Cluster API has ways of its own to deliver an add-on.
    let delivered = objects.iter().flat_map(|object| match object.kind() {
        "ClusterResourceSet" => {
            Vec::from_iter(object.items("/spec/resources").iter().filter_map(|it| it["name"].as_str()))
        }
        "HelmChartProxy" => vec![object.text("/spec/chartName")],
        _ => Vec::new(),
    });
    let roles = Vec::from_iter(delivered.map(Role::by_name).chain(roles.iter().copied()));
    let has_hook = config.hooks.contains_key(&Hook::PostProvision);
    let presets = preset::load(&config.platform).unwrap_or_default();
    let remedy = |name: &str| match presets.contains_key(name) {
        true => format!("add `{{preset: {name}}}` to `addons`"),
        false => "add one to `addons`".into(),
    };

    let file = config.file.display();
    let mut gaps = Vec::new();
    if !roles.contains(&Role::Network) && !has_hook {
        let remedy = remedy(preset::NETWORK[0]);
        gaps.push(format!("{file}: nothing in it installs a network plugin, so no node will be Ready; {remedy}"));
    }
    let is_external = |object: &&&Object| {
        let text = object["spec"].to_string();
        text.contains(r#""cloud-provider":"external""#) || text.contains(r#""cloud-provider","value":"external""#)
    };
    // A hook comes after all the control plane's machines, and the second of those waits for the first one's node.
    let is_hook_in_time = has_hook && config.control_plane.replicas == Some(1);
    if of_kubeadm.iter().any(is_external) && !roles.contains(&Role::CloudController) && !is_hook_in_time {
        gaps.push(format!(
            "{file}: nothing in it installs a cloud controller in time, so the first node will stay uninitialized, \
             and no second control plane machine will come; {}",
            remedy(preset::CLOUD_CONTROLLER)
        ));
    }
    gaps
}
