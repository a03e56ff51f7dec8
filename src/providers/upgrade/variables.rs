//! Making sure that an upgrade changes no setting unnoticed.

use std::collections::BTreeMap;

use serde_json::Value;

use super::cluster::Cluster;
use crate::{
    k8s::Client,
    manifest::Object,
    providers::{components::Components, inventory::Entry},
    report,
    repository::Sources,
    secrets,
};

pub fn announce_changes(entry: &Entry, saved: &BTreeMap<String, String>, given: &BTreeMap<String, String>) {
    for (name, value) in given.iter().filter(|(name, value)| saved.get(*name) != Some(value)) {
        let is_secret = secrets::is_sensitive_name(name) || secrets::redact(value) != *value;
        let show = |value: &String| if is_secret { secrets::MASK.into() } else { format!("{value:?}") };
        report::warn(format!(
            "{}: variable {name} changes from {} to {}",
            entry.name,
            saved.get(name).map_or("unset".into(), show),
            show(value)
        ));
    }
}

/// clusterctl keeps no variables. If those at hand do not give the installed release as it runs, some are missing.
pub async fn unexplained(cluster: &Cluster, entry: &Entry, sources: &Sources) -> Vec<String> {
    let render = async {
        let version = entry.version.parse()?;
        let release = sources.repository_with(&entry.id(), &version)?.release(&version).await?;
        Components::render(cluster.recipe(entry, release), &sources.config)
    };
    let objects = match render.await {
        Ok(components) => components.objects,
        Err(error) => {
            report::warn(format!(
                "{}: no variables are saved for it, and those at hand cannot be compared with what runs: {error:#}",
                entry.name
            ));
            return Vec::new();
        }
    };
    let mut surprises = Vec::new();
    for (object, live) in objects.iter().filter_map(|object| Some((object, cluster.installed.get(&object.id())?))) {
        let wanted = settings(object);
        let running = settings(live);
        // Only the part before `=` is shown, since a value may be a credential that we have never been given.
        let lost = wanted.iter().filter(|word| !running.contains(word)).filter_map(|word| word.split('=').next());
        surprises.extend(lost.map(|name| format!("{}: {name}", object.id())));
        if matches!(object.kind(), "Secret" | "ConfigMap" | "ServiceAccount") && !Client::is_satisfied(object, live) {
            surprises.push(object.id().to_string());
        }
    }
    surprises
}

/// The arguments of its containers, and their environment as `NAME=VALUE`.
fn settings(object: &Object) -> Vec<String> {
    let containers = object.items("/spec/template/spec/containers").iter();
    let lists = containers.flat_map(|container| [&container["args"], &container["env"]]).filter_map(Value::as_array);
    let as_text = |word: &Value| {
        let [name, value] = ["name", "value"].map(|key| word[key].as_str().unwrap_or_default());
        if word.is_object() { Some(format!("{name}={value}")) } else { word.as_str().map(str::to_owned) }
    };
    lists.flatten().filter_map(as_text).collect()
}
