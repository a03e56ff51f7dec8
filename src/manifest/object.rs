use std::{cmp::Ordering, collections::BTreeMap, fmt, ops::Deref};

use anyhow::{Context, Result};
use base64::{Engine, prelude::BASE64_STANDARD};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

use crate::{pki::Identity, secrets};

pub const CRD_GROUP: &str = "apiextensions.k8s.io";
pub const CRD: &str = "CustomResourceDefinition";

/// What identifies an object under any API version. The namespace is empty for a cluster-scoped one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ObjectId {
    pub group: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

impl ObjectId {
    pub fn new(group: &str, kind: &str, namespace: &str, name: &str) -> Self {
        Self { group: group.into(), kind: kind.into(), namespace: namespace.into(), name: name.into() }
    }

    pub fn secret(namespace: &str, name: &str) -> Self {
        Self::new("", "Secret", namespace, name)
    }

    pub fn namespace(name: &str) -> Self {
        Self::new("", "Namespace", "", name)
    }

    pub fn crd(name: &str) -> Self {
        Self::new(CRD_GROUP, CRD, "", name)
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.group == group && self.kind == kind
    }

    /// Whether its kind is not one of Kubernetes' own.
    pub fn is_custom(&self) -> bool {
        self.group.contains('.') && !self.group.ends_with(".k8s.io")
    }

    pub fn is_volume(&self) -> bool {
        self.is("", "PersistentVolumeClaim") || self.is("", "PersistentVolume")
    }

    /// Whether deleting it deletes other objects, whoever made those.
    pub fn is_namespace_or_crd(&self) -> bool {
        self.is("", "Namespace") || self.is(CRD_GROUP, CRD)
    }
}

/// Field by field. An empty text is kept from `memcmp`, which on processors with AVX-512 takes far longer for one.
impl Ord for ObjectId {
    fn cmp(&self, other: &Self) -> Ordering {
        let compare = |a: &str, b: &str| if a.is_empty() || b.is_empty() { a.len().cmp(&b.len()) } else { a.cmp(b) };
        compare(&self.group, &other.group)
            .then_with(|| compare(&self.kind, &other.kind))
            .then_with(|| compare(&self.namespace, &other.namespace))
            .then_with(|| compare(&self.name, &other.name))
    }
}

impl PartialOrd for ObjectId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.namespace.as_str() {
            "" => write!(formatter, "{} {}", self.kind, self.name),
            namespace => write!(formatter, "{} {namespace}/{}", self.kind, self.name),
        }
    }
}

/// Any Kubernetes object. Accessors treat a missing or misshapen field as empty, so no input makes them panic.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Object(Value);

impl fmt::Debug for Object {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.id())
    }
}

impl From<Value> for Object {
    fn from(value: Value) -> Self {
        Self(value)
    }
}

impl Deref for Object {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.0
    }
}

impl Object {
    pub fn new(api_version: &str, kind: &str, namespace: &str, name: &str) -> Self {
        let mut object = Self(Value::Null);
        object.set(&["apiVersion"], api_version);
        object.set(&["kind"], kind);
        object.rename(name);
        if !namespace.is_empty() {
            object.set(&["metadata", "namespace"], namespace);
        }
        object
    }

    pub fn value_mut(&mut self) -> &mut Value {
        &mut self.0
    }

    /// A typed view, such as one of k8s-openapi's types. Cluster API's kinds have theirs in `capi`.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        self.parse_at("")
    }

    /// A typed view of one part. A part that is absent reads as an empty mapping.
    pub fn parse_at<T: DeserializeOwned>(&self, pointer: &str) -> Result<T> {
        let empty = json!({});
        let part = self.pointer(pointer).filter(|part| !part.is_null()).unwrap_or(&empty);
        // Kubernetes takes a null for an absent field, and serde does not. Few objects have one, so few are copied.
        let parsed = T::deserialize(part).or_else(|_| T::deserialize(without_nulls(part)));
        parsed.with_context(|| format!("cannot read {}", self.id()))
    }

    pub fn parse_spec<T: DeserializeOwned>(&self) -> Result<T> {
        self.parse_at("/spec")
    }

    pub fn parse_status<T: DeserializeOwned>(&self) -> Result<T> {
        self.parse_at("/status")
    }

    /// Unlike [`Self::parse_spec`], it leaves out a field of the wrong shape.
    pub fn spec<T: Default + DeserializeOwned>(&self) -> T {
        known_fields(&self["spec"])
    }

    pub fn status<T: Default + DeserializeOwned>(&self) -> T {
        known_fields(&self["status"])
    }

    /// The text at a JSON pointer.
    pub fn text(&self, pointer: &str) -> &str {
        self.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
    }

    pub fn flag(&self, pointer: &str) -> bool {
        self.pointer(pointer).and_then(Value::as_bool).unwrap_or_default()
    }

    pub fn items(&self, pointer: &str) -> &[Value] {
        self.pointer(pointer).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    pub fn items_mut(&mut self, pointer: &str) -> &mut [Value] {
        self.0.pointer_mut(pointer).and_then(Value::as_array_mut).map_or(&mut [], Vec::as_mut_slice)
    }

    pub fn has(&self, pointer: &str) -> bool {
        self.pointer(pointer).is_some_and(|value| !value.is_null())
    }

    pub fn api_version(&self) -> &str {
        self["apiVersion"].as_str().unwrap_or_default()
    }

    pub fn group(&self) -> &str {
        group_of(self.api_version())
    }

    pub fn kind(&self) -> &str {
        self["kind"].as_str().unwrap_or_default()
    }

    pub fn name(&self) -> &str {
        self["metadata"]["name"].as_str().unwrap_or_default()
    }

    pub fn namespace(&self) -> &str {
        self["metadata"]["namespace"].as_str().unwrap_or_default()
    }

    /// Empty for an object that no server has stored.
    pub fn uid(&self) -> &str {
        self["metadata"]["uid"].as_str().unwrap_or_default()
    }

    pub fn resource_version(&self) -> &str {
        self["metadata"]["resourceVersion"].as_str().unwrap_or_default()
    }

    pub fn managed_fields(&self) -> &[Value] {
        self.items("/metadata/managedFields")
    }

    pub fn generation(&self) -> u64 {
        self["metadata"]["generation"].as_u64().unwrap_or_default()
    }

    pub fn created(&self) -> Option<jiff::Timestamp> {
        self["metadata"]["creationTimestamp"].as_str()?.parse().ok()
    }

    pub fn owners(&self) -> impl Iterator<Item = OwnerReference> {
        self.items("/metadata/ownerReferences").iter().filter_map(|owner| OwnerReference::deserialize(owner).ok())
    }

    pub fn id(&self) -> ObjectId {
        ObjectId::new(self.group(), self.kind(), self.namespace(), self.name())
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.kind() == kind && self.group() == group
    }

    pub fn is_crd(&self) -> bool {
        self.is(CRD_GROUP, CRD)
    }

    /// What somebody asked for, less what the server adds and reports.
    pub fn without_server_fields(&self) -> Self {
        let mut object = self.clone();
        object.remove("", "status");
        for key in ["creationTimestamp", "managedFields", "resourceVersion", "uid", "generation"] {
            object.remove_metadata(key);
        }
        object
    }

    pub fn is_deleting(&self) -> bool {
        self.has("/metadata/deletionTimestamp")
    }

    pub fn finalizers(&self) -> Vec<&str> {
        self.items("/metadata/finalizers").iter().filter_map(Value::as_str).collect()
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self["metadata"]["labels"][key].as_str()
    }

    pub fn labels(&self) -> BTreeMap<String, String> {
        known_fields(&self["metadata"]["labels"])
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self["metadata"]["annotations"][key].as_str()
    }

    /// Sets a field, making mappings along the way.
    pub fn set(&mut self, path: &[&str], value: impl Serialize) {
        let field = path.iter().fold(&mut self.0, |parent, key| {
            if !parent.is_object() {
                *parent = Value::Object(Map::new());
            }
            &mut parent[*key]
        });
        *field = serde_json::to_value(value).unwrap_or_default();
    }

    pub fn rename(&mut self, name: &str) {
        self.set(&["metadata", "name"], name);
    }

    pub fn remove(&mut self, parent: &str, key: &str) -> Option<Value> {
        self.0.pointer_mut(parent)?.as_object_mut()?.remove(key)
    }

    pub fn remove_metadata(&mut self, key: &str) -> Option<Value> {
        self.0.get_mut("metadata")?.as_object_mut()?.remove(key)
    }

    pub fn remove_label(&mut self, key: &str) -> Option<Value> {
        self.0.get_mut("metadata")?.get_mut("labels")?.as_object_mut()?.remove(key)
    }

    pub fn remove_annotation(&mut self, key: &str) -> Option<Value> {
        self.0.get_mut("metadata")?.get_mut("annotations")?.as_object_mut()?.remove(key)
    }

    pub fn set_label(&mut self, key: &str, value: &str) {
        self.set(&["metadata", "labels", key], value);
    }

    pub fn set_annotation(&mut self, key: &str, value: &str) {
        self.set(&["metadata", "annotations", key], value);
    }

    /// The entry in `ownerReferences` that makes this object the owner of another.
    pub fn as_owner(&self) -> Value {
        json!({"apiVersion": self.api_version(), "kind": self.kind(), "name": self.name(), "uid": self.uid()})
    }

    pub fn set_owner(&mut self, owner: &Self) {
        self.set(&["metadata", "ownerReferences"], [owner.as_owner()]);
    }

    /// What it asks for, with no metadata at all.
    pub fn content(&self) -> Self {
        let mut content = self.without_server_fields();
        content.set(&["metadata"], Map::new());
        content
    }

    /// One value of a Secret, decoded.
    pub fn secret_value(&self, key: &str) -> Option<Vec<u8>> {
        BASE64_STANDARD.decode(self["data"][key].as_str()?).ok()
    }

    pub fn secret_text(&self, key: &str) -> Option<String> {
        String::from_utf8(self.secret_value(key)?).ok()
    }

    pub fn key_pair(&self) -> Option<Identity> {
        Some(Identity { certificate: self.secret_text("tls.crt")?, key: self.secret_text("tls.key")? })
    }

    pub fn set_secret_value(&mut self, key: &str, value: impl AsRef<[u8]>) {
        self.set(&["data", key], BASE64_STANDARD.encode(value));
    }

    /// Moves a Secret's `stringData` into `data`, as the server does.
    pub fn encode_string_data(&mut self) {
        if self.is("", "Secret")
            && let Some(Value::Object(plain)) = self.remove("", "stringData")
        {
            for (key, value) in plain {
                let text = match value {
                    Value::String(text) => text,
                    Value::Null => String::new(),
                    other => other.to_string(),
                };
                self.set_secret_value(&key, text);
            }
        }
    }

    /// Keeps a Secret's values out of all output. Does nothing for other kinds.
    pub fn mark_secret_values(&self) {
        if self.is("", "Secret") {
            let values = ["data", "stringData"].into_iter().filter_map(|field| self[field].as_object()).flatten();
            // Bootstrap data names its format, and a service account's token its namespace.
            values
                .filter(|(key, _)| !["format", "namespace"].contains(&key.as_str()))
                .filter_map(|(_, value)| value.as_str())
                .for_each(secrets::mark);
        }
    }
}

pub fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

/// A provider may use a field's name for something else, and that must not hide the other fields.
fn known_fields<T: Default + DeserializeOwned>(part: &Value) -> T {
    T::deserialize(part).unwrap_or_else(|_| {
        let Value::Object(mut fields) = without_nulls(part) else { return T::default() };
        fields.retain(|key, field| T::deserialize(json!({ key: field })).is_ok());
        T::deserialize(Value::Object(fields)).unwrap_or_default()
    })
}

fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Object(fields) => {
            let present = fields.iter().filter(|(_, field)| !field.is_null());
            present.map(|(key, field)| (key.clone(), without_nulls(field))).collect()
        }
        Value::Array(items) => items.iter().map(without_nulls).collect(),
        other => other.clone(),
    }
}
