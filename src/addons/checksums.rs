//! Pod annotations that change with the Secrets and ConfigMaps that the pod reads, so that it is rolled.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde_json::{Value, json};

use crate::{
    files,
    k8s::Client,
    manifest::{Object, ObjectId, references},
    secrets,
};

const PREFIX: &str = "checksum.ctl.cluster.x-k8s.io";
const CONTENT: [&str; 2] = ["data", "binaryData"];
const LONGEST_KEY: usize = 63;

/// The pointer to the pods' template, for a workload that can be rolled. A Job and a bare Pod cannot.
pub fn template_of(object: &Object) -> Option<&'static str> {
    match (object.group(), object.kind()) {
        ("apps", "Deployment" | "StatefulSet" | "DaemonSet") | ("batch", "CronJob") => object.pod_template_pointer(),
        _ => None,
    }
}

pub fn inputs_of(workload: &Object) -> BTreeSet<ObjectId> {
    let mut pod = template_of(workload).and_then(|pointer| workload.pointer(pointer)).cloned().unwrap_or_default();
    let mut inputs = BTreeSet::new();
    references::visit_inputs(&mut pod, &mut |kind, name| {
        inputs.extend((name != "kube-root-ca.crt").then(|| ObjectId::new("", kind, workload.namespace(), name)));
    });
    inputs
}

fn key_for(id: &ObjectId) -> String {
    let whole = format!("{}-{}", id.kind.to_lowercase(), id.name);
    match whole.len() > LONGEST_KEY {
        true => format!("{PREFIX}/{}-{}", id.kind.to_lowercase(), &files::sha256(whole)[..32]),
        false => format!("{PREFIX}/{whole}"),
    }
}

/// The same for an object as it is written and as it is stored.
fn checksum(input: &Object) -> String {
    let stored = Client::update_for(input, None).unwrap_or_else(|| input.clone());
    let content = CONTENT.map(|key| stored[key].as_object().cloned().unwrap_or_default());
    files::sha256(json!(content).to_string())
}

/// The Secrets and ConfigMaps that are about to be written.
#[derive(Default)]
pub struct Coming<'a>(BTreeMap<ObjectId, &'a Object>);

impl<'a> FromIterator<&'a Object> for Coming<'a> {
    fn from_iter<T: IntoIterator<Item = &'a Object>>(objects: T) -> Self {
        let inputs = objects.into_iter().filter(|object| object.is("", "Secret") || object.is("", "ConfigMap"));
        Self(inputs.map(|input| (input.id(), input)).collect())
    }
}

impl Coming<'_> {
    /// Of what is about to be written, or else of what the cluster has.
    async fn checksum(&self, client: &Client, id: &ObjectId) -> Result<Option<String>> {
        let input = match self.0.get(id) {
            Some(object) => Some((*object).clone()),
            None => client.get(id).await?.inspect(Object::mark_secret_values),
        };
        let Some(input) = input else { return Ok(None) };
        let checksum = checksum(&input);
        // A weak password could be guessed from its hash.
        if input.is("", "Secret") || secrets::texts_in(&input).into_iter().any(secrets::is_in) {
            secrets::mark(&checksum);
        }
        Ok(Some(checksum))
    }

    async fn changes(&self, client: &Client, id: &ObjectId) -> Result<bool> {
        let Some(coming) = self.0.get(id) else { return Ok(false) };
        Ok(client.get(id).await?.is_some_and(|live| changes_content(coming, &live)))
    }
}

/// A key that only the live one has is a controller's, and stays.
fn changes_content(input: &Object, live: &Object) -> bool {
    let mut input = input.clone();
    input.encode_string_data();
    let differs =
        |field: &&str| input[field].as_object().into_iter().flatten().any(|(key, it)| live[field][key] != *it);
    CONTENT.iter().any(differs)
}

/// Gives a chart's own checksums their live values, if none of its Secrets and ConfigMaps changes.
///
/// A chart that makes up a password often hashes another one at the install, so that its first upgrade restarts the pods.
pub fn keep_those_of_the_chart(objects: &mut [Object], live: &BTreeMap<ObjectId, Object>) {
    let inputs = Coming::from_iter(&*objects).0;
    if inputs.iter().any(|(id, input)| live.get(id).is_none_or(|live| changes_content(input, live))) {
        return;
    }
    for workload in objects {
        let Some((template, live)) = template_of(workload).zip(live.get(&workload.id())) else { continue };
        let pointer = format!("{template}/metadata/annotations");
        let Some((Value::Object(new), old)) = workload.value_mut().pointer_mut(&pointer).zip(live.pointer(&pointer))
        else {
            continue;
        };
        let is_hash = |value: &Value| value.as_str().is_some_and(files::is_sha256);
        for (key, value) in new.iter_mut().filter(|(key, value)| is_hash(value) && is_hash(&old[key])) {
            *value = old[key].clone();
        }
    }
}

fn annotate(workload: &mut Object, holder: &str, key: String, checksum: String) {
    let annotations = references::place(workload.value_mut(), &format!("{holder}/metadata/annotations"));
    json_patch::merge(annotations, &Value::from_iter([(key, checksum)]));
}

/// Sets the annotations of a workload's pods.
pub async fn stamp(client: &Client, workload: &mut Object, coming: &Coming<'_>) -> Result<()> {
    let Some(template) = template_of(workload) else { return Ok(()) };
    for id in inputs_of(workload) {
        if let Some(checksum) = coming.checksum(client, &id).await? {
            annotate(workload, template, key_for(&id), checksum);
        }
    }
    Ok(())
}

/// Like [`stamp`], but a checksum is only on the workload itself until it first changes. So no pod restarts only because its
/// release passes between Helm and `ctl`. `revised` is the workload in the latest revision, which may have failed.
pub async fn stamp_released(
    client: &Client,
    workload: &mut Object,
    coming: &Coming<'_>,
    live: Option<&Object>,
    revised: Option<&Object>,
) -> Result<()> {
    let Some(template) = template_of(workload) else { return Ok(()) };
    *workload = without_any(workload);
    for id in inputs_of(workload) {
        let Some(checksum) = coming.checksum(client, &id).await? else { continue };
        let key = key_for(&id);
        let has_it = |object: &Object| {
            object.pointer(template).is_some_and(|it| it["metadata"]["annotations"][&key].is_string())
        };
        let rolls = match live.map(|live| live.annotation(&key)) {
            _ if live.is_some_and(has_it) => true,
            Some(Some(baseline)) => baseline != checksum,
            Some(None) => revised.is_some_and(has_it) || coming.changes(client, &id).await?,
            None => false,
        };
        if rolls {
            annotate(workload, template, key.clone(), checksum.clone());
        }
        annotate(workload, "", key, checksum);
    }
    Ok(())
}

fn remove_from(workload: &mut Object, holder: &str) {
    let metadata = format!("{holder}/metadata");
    let Some(Value::Object(annotations)) = workload.value_mut().pointer_mut(&format!("{metadata}/annotations")) else {
        return;
    };
    annotations.retain(|key, _| !key.starts_with(PREFIX));
    if annotations.is_empty() {
        workload.remove(&metadata, "annotations");
    }
}

/// Without the checksums that are on the workload itself.
pub fn without_baseline(object: &Object) -> Object {
    let mut object = object.clone();
    remove_from(&mut object, "");
    object
}

pub fn without_any(object: &Object) -> Object {
    let mut object = without_baseline(object);
    if let Some(template) = template_of(&object) {
        remove_from(&mut object, template);
    }
    object
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_read_one_counts_and_a_secret_is_not_its_namesake() {
        let deployment = crate::manifest::parse(
            "{apiVersion: apps/v1, kind: Deployment, metadata: {name: d}, spec: {template: {spec: {
              volumes: [{secret: {secretName: a}}, {configMap: {name: a}}, {projected: {sources: [{secret: {name: b}}]}}],
              initContainers: [{envFrom: [{configMapRef: {name: c}}], env: [{valueFrom: {secretKeyRef: {name: d}}}]}]}}}}",
        );
        let keys = Vec::from_iter(inputs_of(&deployment.unwrap()[0]).iter().map(|id| key_for(id).replace(PREFIX, "")));
        assert_eq!(keys, ["/configmap-a", "/configmap-c", "/secret-a", "/secret-b", "/secret-d"]);
    }
}
