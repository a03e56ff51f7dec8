//! The `images` section of `clusterctl.yaml`, applied to a provider's pods.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::{config::clusterctl::ClusterctlConfig, manifest::Object};

pub fn containers_mut(object: &mut Object) -> impl Iterator<Item = &mut Value> {
    let pod = match object.kind() {
        "Deployment" | "DaemonSet" | "StatefulSet" | "Job" => "/spec/template/spec",
        "CronJob" => "/spec/jobTemplate/spec/template/spec",
        _ => "/nothing",
    };
    let fields = object.value_mut().pointer_mut(pod).and_then(Value::as_object_mut).into_iter().flatten();
    let containers = fields.filter(|(key, _)| matches!(key.as_str(), "containers" | "initContainers"));
    containers.filter_map(|(_, list)| list.as_array_mut()).flatten()
}

fn images_mut(object: &mut Object) -> impl Iterator<Item = &mut String> {
    containers_mut(object).filter_map(|container| match container.get_mut("image") {
        Some(Value::String(image)) => Some(image),
        _ => None,
    })
}

pub fn list(objects: &mut [Object]) -> BTreeSet<String> {
    objects.iter_mut().flat_map(images_mut).map(|image| image.clone()).collect()
}

pub fn of(object: &Object) -> BTreeSet<String> {
    if object.has("/spec/template") { list(&mut [object.clone()]) } else { BTreeSet::new() }
}

/// Gives images the names that they have in a bundle's `imageRegistry`.
pub fn relocate(object: &mut Object, relocations: &BTreeMap<String, String>) {
    images_mut(object).for_each(|image| *image = relocations.get(image).unwrap_or(image).clone());
}

pub fn apply_overrides(object: &mut Object, label: &str, config: &ClusterctlConfig) {
    images_mut(object).for_each(|image| *image = config.overridden(image, label));
}
