//! The `images` section of `clusterctl.yaml`, applied to a provider's pods.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::{config::clusterctl::ClusterctlConfig, manifest::Object};

fn images_mut(object: &mut Object) -> impl Iterator<Item = &mut String> {
    object.containers_mut().filter_map(|container| match container.get_mut("image") {
        Some(Value::String(image)) => Some(image),
        _ => None,
    })
}

pub fn list(objects: &mut [Object]) -> BTreeSet<String> {
    objects.iter_mut().flat_map(images_mut).map(|image| image.clone()).collect()
}

pub fn of(object: &Object) -> BTreeSet<String> {
    if object.is_workload() { list(&mut [object.clone()]) } else { BTreeSet::new() }
}

/// Gives images the names that they have in a bundle's `imageRegistry`.
pub fn relocate(object: &mut Object, relocations: &BTreeMap<String, String>) {
    images_mut(object).for_each(|image| *image = relocations.get(image).unwrap_or(image).clone());
}

pub fn apply_overrides(object: &mut Object, label: &str, config: &ClusterctlConfig) {
    images_mut(object).for_each(|image| *image = config.overridden(image, label));
}
