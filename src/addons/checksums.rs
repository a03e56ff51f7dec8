//! Pod annotations that change with the Secrets and ConfigMaps that the pod reads, so that it is rolled.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::{Value, json};

use crate::{
    files,
    k8s::Client,
    manifest::{Object, ObjectId, references},
    secrets,
};

const PREFIX: &str = "checksum.ctl.cluster.x-k8s.io";
const LONGEST_KEY: usize = 63;

/// A Job and a bare Pod cannot be rolled.
pub fn template_of(object: &Object) -> Option<&'static str> {
    match (object.group(), object.kind()) {
        ("apps", "Deployment" | "StatefulSet" | "DaemonSet") => Some("/spec/template"),
        ("batch", "CronJob") => Some("/spec/jobTemplate/spec/template"),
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
    let content = ["data", "binaryData"].map(|key| stored[key].as_object().cloned().unwrap_or_default());
    files::sha256(json!(content).to_string())
}

/// Sets a workload's annotations, from what is about to be applied or else from the cluster.
pub async fn stamp(client: &Client, workload: &mut Object, coming: &[Object]) -> Result<()> {
    let Some(template) = template_of(workload) else { return Ok(()) };
    for id in inputs_of(workload) {
        let input = match coming.iter().find(|object| object.id() == id) {
            Some(object) => Some(object.clone()),
            None => client.get(&id).await?.inspect(Object::mark_secret_values),
        };
        let Some(input) = input else { continue };
        let checksum = checksum(&input);
        // A weak password could be guessed from its hash.
        if input.is("", "Secret") || secrets::texts_in(&input).into_iter().any(secrets::is_in) {
            secrets::mark(&checksum);
        }
        let annotations = references::place(workload.value_mut(), &format!("{template}/metadata/annotations"));
        json_patch::merge(annotations, &Value::from_iter([(key_for(&id), checksum)]));
    }
    Ok(())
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
