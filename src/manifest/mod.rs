//! Kubernetes objects as data: parsing, identity, and what their status means. No I/O.

mod crd;
pub mod encryption;
pub mod filling;
pub mod joining;
pub mod kubeconfig;
pub mod namespace;
mod object;
mod patch;
pub mod pods;
pub mod quoting;
pub mod references;

pub mod selector;
pub mod status;
mod webhooks;

use anyhow::{Result, bail};
use serde_json::Value;

pub use self::{
    crd::CrdSpec,
    object::{CRD, CRD_GROUP, Object, ObjectId, group_of},
    patch::MergePatch,
};
use crate::{subst::Template, yaml};

pub const ADMISSION_GROUP: &str = "admissionregistration.k8s.io";
pub const WEBHOOK_KINDS: [&str; 2] = ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];
pub const IS_DEFAULT_CLASS: &str = "storageclass.kubernetes.io/is-default-class";
pub const CLUSTER_API_GROUP: &str = "cluster.x-k8s.io";
pub const CONTROL_PLANE_GROUP: &str = "controlplane.cluster.x-k8s.io";

/// The objects of one of our own files.
pub fn fill(text: &str, variables: &[(&str, &str)]) -> Result<Vec<Object>> {
    let lookup = |name: &str| variables.iter().find(|(known, _)| *known == name).map(|(_, value)| (*value).to_owned());
    parse(&Template::parse(text)?.render(&lookup)?)
}

/// The objects of a YAML stream, with any `List` flattened.
pub fn parse(text: &str) -> Result<Vec<Object>> {
    parse_with(text, |_| Ok(()))
}

/// Like [`parse`], with each document edited first.
pub fn parse_with(text: &str, edit: impl Fn(&mut yaml::Node) -> Result<()>) -> Result<Vec<Object>> {
    let mut objects = Vec::new();
    let of_documents =
        yaml::parse_with(text, |mut document| Ok(edit(&mut document).and_then(|()| objects_in(document))))?;
    for found in of_documents {
        objects.extend(found?);
    }
    Ok(objects)
}

/// Like [`parse`], for a caller that needs only one object at a time, and so far less memory.
pub fn parse_each(text: &str, mut take: impl FnMut(Object) -> Result<()>) -> Result<()> {
    let each = |document| Ok(objects_in(document).and_then(|objects| objects.into_iter().try_for_each(&mut take)));
    yaml::parse_with(text, each)?.into_iter().collect()
}

fn objects_in(document: yaml::Node) -> Result<Vec<Object>> {
    let line = document.line;
    let mut value = document.into_value()?;
    let is_list = value["kind"].as_str().is_some_and(|kind| kind.ends_with("List"));
    let items = match value.get_mut("items") {
        Some(Value::Array(items)) if is_list => std::mem::take(items),
        _ => vec![value],
    };
    if let Some(flaw) = items.iter().find_map(flaw) {
        bail!("line {line}: {flaw}");
    }
    Ok(items.into_iter().map(Object::from).collect())
}

/// What a file is, if it is one that people often take for manifests.
fn mistaken(value: &Value) -> Option<&'static str> {
    let text = value.as_str().unwrap_or_default();
    if value["apiVersion"].as_str().is_some_and(|version| version.starts_with("kustomize.config.k8s.io/"))
        || value["kind"].is_null() && value["resources"].is_array()
    {
        Some("this is a kustomization; to have it built, name the folder that holds it as kustomization.yaml")
    } else if value["kind"].is_null() && ["apiVersion", "name", "version"].iter().all(|key| value.get(key).is_some()) {
        Some("this is a Helm chart's Chart.yaml; give its folder as the `chart` of an add-on")
    } else if text.starts_with('<') {
        Some("this is a web page; use the address of the raw file")
    } else if text.starts_with("version https://git-lfs") {
        Some("this is a pointer of Git LFS; run `git lfs pull`")
    } else {
        None
    }
}

/// What keeps a value from being a Kubernetes object, if anything does.
pub fn flaw(object: &Value) -> Option<String> {
    symptom(object).map(|symptom| mistaken(object).map_or(symptom, str::to_owned))
}

fn symptom(object: &Value) -> Option<String> {
    if !object.is_object() {
        return Some("expected a Kubernetes object, with apiVersion, kind and metadata".into());
    }
    let metadata = &object["metadata"];
    for (field, value) in
        [("apiVersion", &object["apiVersion"]), ("kind", &object["kind"]), ("metadata.name", &metadata["name"])]
    {
        match value {
            Value::String(text) if !text.is_empty() => {}
            Value::String(_) | Value::Null => return Some(format!("the object has no {field}")),
            _ => return Some(format!("{field} must be text; put it in quotes")),
        }
    }
    if !matches!(metadata["namespace"], Value::Null | Value::String(_)) {
        return Some("metadata.namespace must be text; put it in quotes".into());
    }
    let misshapen =
        ["labels", "annotations"].into_iter().find(|key| !matches!(metadata[key], Value::Null | Value::Object(_)));
    misshapen.map(|key| format!("metadata.{key} must be a mapping"))
}

/// Groups objects so that each group needs only those before it. Teardown takes the groups in reverse.
pub fn waves<T>(items: impl IntoIterator<Item = T>, id: impl Fn(&T) -> ObjectId) -> Vec<Vec<T>> {
    let mut waves = std::collections::BTreeMap::<u8, Vec<T>>::new();
    for item in items {
        waves.entry(wave(&id(&item))).or_default().push(item);
    }
    waves.into_values().collect()
}

pub fn wave(id: &ObjectId) -> u8 {
    match (id.group.as_str(), id.kind.as_str()) {
        ("", "Namespace") | (CRD_GROUP, CRD) => 0,
        ("" | "rbac.authorization.k8s.io" | "cert-manager.io", _) => 1,
        // Core looks for a missing referent only every 30 s, so what it refers to goes first.
        (CONTROL_PLANE_GROUP, kind) if !kind.ends_with("Template") => 3,
        (CLUSTER_API_GROUP, "ClusterClass") => 4,
        (CLUSTER_API_GROUP, "Cluster") => 5,
        (CLUSTER_API_GROUP, _) => 6,
        // A webhook with no server behind it would refuse the objects before it.
        (ADMISSION_GROUP, _) => 7,
        _ => 2,
    }
}

/// Whether `name` is a DNS label, as namespaces and providers are named.
pub fn is_dns_label(name: &str) -> bool {
    let allowed = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '-';
    (1..=63).contains(&name.len()) && name.chars().all(allowed) && !name.starts_with('-') && !name.ends_with('-')
}

pub fn is_dns_name(name: &str) -> bool {
    name.len() <= 253 && name.split('.').all(is_dns_label)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flawed_object_is_named_by_line_and_field() {
        let error = parse(
            "{apiVersion: v1, kind: A, metadata: {name: a}}\n---\n{apiVersion: v1, kind: A, metadata: {name: 1}}",
        );
        assert_eq!(error.unwrap_err().to_string(), "line 3: metadata.name must be text; put it in quotes");
    }

    #[test]
    fn a_file_of_another_kind_is_named_for_what_it_is() {
        for (text, cause) in [
            ("{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization}", "a kustomization"),
            ("resources: [a.yaml]", "a kustomization"),
            ("{apiVersion: v2, name: cni, version: 1.0.0}", "a Helm chart"),
            ("<!DOCTYPE html>\n<html></html>", "a web page"),
            ("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1", "Git LFS"),
        ] {
            assert!(parse(text).unwrap_err().to_string().contains(cause), "{text}");
        }
    }

    #[test]
    fn lists_are_flattened() {
        let list = "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Secret, metadata: {name: a}}]}";
        assert_eq!(parse(list).unwrap()[0].id().to_string(), "Secret a");
    }
}
