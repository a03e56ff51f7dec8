//! The `images` section of `clusterctl.yaml`, applied to a provider's pods.

use std::collections::BTreeSet;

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

pub fn apply_overrides(object: &mut Object, label: &str, config: &ClusterctlConfig) {
    images_mut(object).for_each(|image| *image = overridden(image, label, config));
}

/// Scopes merge field by field, from the widest to the narrowest.
pub fn overridden(image: &str, label: &str, config: &ClusterctlConfig) -> String {
    let (tagged, digest) = image.split_at(image.find('@').unwrap_or(image.len()));
    let (mut repository, last) = tagged.rsplit_once('/').unwrap_or(("", tagged));
    let (mut name, mut tag) = last.split_once(':').unwrap_or((last, ""));
    for scope in ["all", label, &format!("{label}/{name}")].into_iter().filter_map(|scope| config.images.get(scope)) {
        repository = scope.repository.as_deref().map_or(repository, |given| given.trim_end_matches('/'));
        name = scope.name.as_deref().unwrap_or(name);
        tag = scope.tag.as_deref().unwrap_or(tag);
    }
    let slash = if repository.is_empty() { "" } else { "/" };
    let colon = if tag.is_empty() { "" } else { ":" };
    format!("{repository}{slash}{name}{colon}{tag}{digest}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn narrower_scopes_win_field_by_field() {
        let text = "images: {all: {repository: m.test/a/, tag: t0}, p: {tag: t1}, p/one: {name: uno}}";
        let config = ClusterctlConfig::parse("c.yaml".as_ref(), text).unwrap();
        assert_eq!(overridden("r.test:5000/x/one:v1", "p", &config), "m.test/a/uno:t1");
        assert_eq!(overridden("r.test/two@sha256:ab", "q", &config), "m.test/a/two:t0@sha256:ab");
        assert_eq!(overridden("nginx:1", "q", &ClusterctlConfig::default()), "nginx:1");
    }
}
