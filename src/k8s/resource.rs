//! A kind as the server serves it, and the URLs of its objects.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use serde_json::Value;

use super::Query;
use crate::{
    manifest::{Object, group_of},
    report::locked,
};

#[derive(Clone, Debug)]
pub struct Resource {
    pub api_version: String,
    pub kind: String,
    pub plural: String,
    pub namespaced: bool,
    /// It can be listed and deleted, unlike a review or a metric.
    pub is_stored: bool,
}

pub(super) type Slot = tokio::sync::Mutex<Option<Arc<Value>>>;

/// Discovery documents by path. Each has its own lock, so that concurrent callers share one request.
#[derive(Default)]
pub(super) struct Catalog {
    pub documents: Mutex<HashMap<String, Arc<Slot>>>,
    /// By API version and kind, and by group and kind for the preferred version.
    pub resources: Mutex<HashMap<(String, String), Resource>>,
}

impl Catalog {
    pub fn add(&self, resource: Resource, is_preferred: bool) {
        let mut resources = locked(&self.resources);
        if is_preferred {
            resources.insert((resource.group().into(), resource.kind.clone()), resource.clone());
        }
        resources.insert((resource.api_version.clone(), resource.kind.clone()), resource);
    }
}

pub(super) fn root(api_version: &str) -> String {
    if api_version.contains('/') { format!("/apis/{api_version}") } else { format!("/api/{api_version}") }
}

pub(super) fn escape(text: &str) -> String {
    url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20")
}

impl Resource {
    pub fn group(&self) -> &str {
        group_of(&self.api_version)
    }

    pub fn query(&self) -> Query {
        Query::all(self.group(), &self.kind).at(&self.api_version)
    }

    /// An empty namespace means all of them, and an empty name the collection.
    pub(super) fn path(&self, namespace: &str, name: &str) -> String {
        let scope = if self.namespaced && !namespace.is_empty() {
            format!("/namespaces/{}", escape(namespace))
        } else {
            String::new()
        };
        let name = if name.is_empty() { String::new() } else { format!("/{}", escape(name)) };
        format!("{}{scope}/{}{name}", root(&self.api_version), self.plural)
    }

    /// Gives an item its own type, which lists and metadata-only answers leave out.
    pub(super) fn typed(&self, item: Value) -> Object {
        let mut object = Object::from(item);
        object.set(&["apiVersion"], self.api_version.as_str());
        object.set(&["kind"], self.kind.as_str());
        object
    }
}
