//! What the add-ons' presets need of the cluster's own objects.

use serde_json::{Value, json};

use super::{components, kubeadm, manifests::makes_machines};
use crate::{
    config::{
        install::InstallConfig,
        preset::{Patch, Target},
    },
    manifest::{Object, references},
};

const RESOURCE_SET: &str = "ClusterResourceSet";

/// Whether the cloud runs the control plane, as with EKS.
pub fn is_managed<'a>(objects: impl IntoIterator<Item = &'a Object>) -> bool {
    objects.into_iter().any(|object| object.kind().contains("ManagedControlPlane") && !makes_machines(object))
}

/// Returns the problems.
pub fn apply(config: &InstallConfig, objects: &mut Vec<Object>) -> Vec<String> {
    let mut problems = Vec::new();
    for (addon, preset) in config.addons.iter().filter_map(|addon| Some((addon, &addon.preset.as_ref()?.definition))) {
        if let Some(reason) = components::absence(objects)
            && is_managed(&*objects)
        {
            let remedy =
                "it brings its own network, cloud controller and autoscaling, so remove the preset, or name a `chart`";
            problems.push(format!("{}: cannot be applied: {reason}; {remedy}", addon.origin));
        }
        preset.replaces.iter().for_each(|target| leave_out(target, objects));
        preset.patches.iter().for_each(|patch| objects.iter_mut().for_each(|object| merge(patch, object)));
        if !preset.extra_args.iter().all(|(program, flags)| kubeadm::set_flags(objects, *program, flags, |_| true)) {
            problems.push(format!("{}: its kubeadm flags cannot be applied: {}", addon.origin, kubeadm::OVERWRITTEN));
        }
    }
    problems
}

fn merge(Patch { target, patch }: &Patch, object: &mut Object) {
    if target.name.as_ref().is_some_and(|name| name != object.name()) {
        return;
    }
    if object.kind() == target.kind {
        json_patch::merge(object.value_mut(), patch);
    } else if object.kind().strip_suffix("Template") == Some(&target.kind) {
        json_patch::merge(references::place(object.value_mut(), "/spec/template"), patch);
    }
}

fn leave_out(target: &Target, objects: &mut Vec<Object>) {
    let is_it = |kind: &str, name: &str| kind == target.kind && target.name.as_ref().is_none_or(|it| it == name);
    objects.retain_mut(|object| {
        if object.kind() != RESOURCE_SET || object.items("/spec/resources").is_empty() {
            return !is_it(object.kind(), object.name());
        }
        let resources = references::list(references::place(object.value_mut(), "/spec/resources"));
        resources.retain(|it| !is_it(it["kind"].as_str().unwrap_or_default(), it["name"].as_str().unwrap_or_default()));
        !resources.is_empty()
    });
}

/// Gives a ConfigMap, and the set that delivers it, to this cluster alone.
pub fn make_private(config_map: &str, cluster: &str, objects: &mut [Object]) {
    if !objects.iter().any(|object| object.is("", "ConfigMap") && object.name() == config_map) {
        return;
    }
    let entry = json!({"kind": "ConfigMap", "name": config_map});
    let name = format!("{cluster}-{config_map}");
    for object in objects {
        if object.is("", "ConfigMap") && object.name() == config_map {
            object.rename(&name);
        } else if super::is_cluster(object) {
            object.set_label(crate::capi::CLUSTER_NAME, cluster);
        } else if object.kind() == RESOURCE_SET
            && let Some(listed) = object.items_mut("/spec/resources").iter_mut().find(|listed| **listed == entry)
        {
            listed["name"] = name.as_str().into();
            if !object.name().starts_with(&format!("{cluster}-")) {
                object.rename(&format!("{cluster}-{}", object.name()));
            }
            object.set(&["spec", "clusterSelector", "matchLabels", crate::capi::CLUSTER_NAME], cluster);
        }
    }
}

/// For a cluster whose ConfigMaps differ from those of others, which it must not get either.
pub fn make_all_private(cluster: &str, objects: &mut [Object]) {
    let is_shared = |name: &str| !name.starts_with(&format!("{cluster}-"));
    let mut config_maps = Vec::new();
    let mut labels = Vec::new();
    for set in objects.iter_mut().filter(|object| object.kind() == RESOURCE_SET) {
        let listed = set.items("/spec/resources").iter().filter(|it| it["kind"] == "ConfigMap");
        let shared =
            Vec::from_iter(listed.filter_map(|it| it["name"].as_str()).filter(|it| is_shared(it)).map(str::to_owned));
        if !shared.is_empty() && is_shared(set.name()) {
            let selector = set.remove("/spec/clusterSelector", "matchLabels");
            labels.extend(selector.iter().filter_map(Value::as_object).flat_map(|fields| fields.keys().cloned()));
        }
        config_maps.extend(shared);
    }
    for object in objects.iter_mut().filter(|object| super::is_cluster(object)) {
        labels.iter().for_each(|label| drop(object.remove("/metadata/labels", label)));
    }
    config_maps.iter().for_each(|name| make_private(name, cluster, objects));
}
