//! Kubernetes objects as data: parsing, identity, and what their status means. No I/O.

mod crd;
pub mod encryption;
pub mod filling;
pub mod joining;
pub mod kubeconfig;
pub mod namespace;
mod object;
pub mod quoting;
pub mod references;

pub mod status;

use anyhow::{Result, bail};
use serde_json::Value;

pub use self::object::{CRD, CRD_GROUP, Object, ObjectId, group_of};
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

fn parse_with(text: &str, edit: impl Fn(&mut yaml::Node) -> Result<()>) -> Result<Vec<Object>> {
    let convert = |mut document: yaml::Node| {
        edit(&mut document)?;
        anyhow::Ok((document.line, document.into_value()?))
    };
    let mut objects = Vec::new();
    for document in yaml::parse_with(text, |document| Ok(convert(document)))? {
        let (line, mut value) = document?;
        let is_list = value["kind"].as_str().is_some_and(|kind| kind.ends_with("List"));
        let items = match value.get_mut("items") {
            Some(Value::Array(items)) if is_list => std::mem::take(items),
            _ => vec![value],
        };
        for item in items {
            if let Some(flaw) = flaw(&item) {
                bail!("line {line}: {flaw}");
            }
            objects.push(Object::from(item));
        }
    }
    Ok(objects)
}

/// What keeps a value from being a Kubernetes object, if anything does.
pub fn flaw(object: &Value) -> Option<String> {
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
    fn lists_are_flattened() {
        let list = "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Secret, metadata: {name: a}}]}";
        assert_eq!(parse(list).unwrap()[0].id().to_string(), "Secret a");
    }
}
