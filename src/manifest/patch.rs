//! JSON merge patches.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Object;

/// It changes only the fields that it names, and removes one whose value is `None`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct MergePatch(Object);

impl Default for MergePatch {
    fn default() -> Self {
        Self(Value::Object(Map::new()).into())
    }
}

impl MergePatch {
    /// The API server refuses it if another object has taken the name.
    pub fn for_uid(uid: &str) -> Self {
        Self::default().field(&["metadata", "uid"], uid)
    }

    /// The API server refuses it if `live` is stale, which could drop somebody else's finalizer.
    pub fn finalizers(live: &Object, finalizers: &[&str]) -> Self {
        Self::default()
            .field(&["metadata", "resourceVersion"], live.resource_version())
            .field(&["metadata", "finalizers"], finalizers)
    }

    pub fn field(mut self, path: &[&str], value: impl Serialize) -> Self {
        self.0.set(path, value);
        self
    }

    pub fn spec(self, key: &str, value: impl Serialize) -> Self {
        self.field(&["spec", key], value)
    }

    pub fn label(self, key: &str, value: Option<&str>) -> Self {
        self.field(&["metadata", "labels", key], value)
    }

    pub fn annotation(self, key: &str, value: Option<&str>) -> Self {
        self.field(&["metadata", "annotations", key], value)
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn apply_to(&self, value: &mut Value) {
        json_patch::merge(value, &self.0);
    }
}
