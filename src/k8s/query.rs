//! Which objects to list or watch.

use crate::{
    capi,
    manifest::{Object, ObjectId},
};

/// A set of objects of one kind.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Query {
    pub(super) group: String,
    pub(super) kind: String,
    pub(super) api_version: Option<String>,
    pub(super) namespace: String,
    pub(super) labels: String,
    pub(super) name: String,
    pub(super) node: String,
    pub(super) metadata_only: bool,
}

/// A cluster's objects of one of core's kinds.
pub fn members(cluster: &ObjectId, kind: &str) -> Query {
    Query::all(capi::GROUP, kind).within(&cluster.namespace).labelled(capi::CLUSTER_NAME, &cluster.name)
}

impl Query {
    pub fn all(group: &str, kind: &str) -> Self {
        Self { group: group.into(), kind: kind.into(), ..Self::default() }
    }

    pub fn one(id: &ObjectId) -> Self {
        Self { name: id.name.clone(), ..Self::all(&id.group, &id.kind).within(&id.namespace) }
    }

    /// As few queries as cover these objects, since each watch costs a connection. They may match more.
    pub fn covering<'a>(ids: impl IntoIterator<Item = &'a ObjectId>) -> Vec<Self> {
        let mut queries = std::collections::BTreeMap::new();
        for id in ids {
            let wide = Self::all(&id.group, &id.kind).within(&id.namespace);
            queries.entry(wide.clone()).and_modify(|narrow| *narrow = wide).or_insert_with(|| Self::one(id));
        }
        queries.into_values().collect()
    }

    /// Asks for one API version, not the server's preferred one.
    pub fn at(self, api_version: &str) -> Self {
        Self { api_version: Some(api_version.into()), ..self }
    }

    pub fn pods_on(node: &str) -> Self {
        Self { node: node.into(), ..Self::all("", "Pod") }
    }

    pub fn within(self, namespace: &str) -> Self {
        Self { namespace: namespace.into(), ..self }
    }

    pub fn labelled(self, key: &str, value: &str) -> Self {
        Self { labels: format!("{key}={value}"), ..self }
    }

    pub fn with_label(self, key: &str) -> Self {
        Self { labels: key.into(), ..self }
    }

    pub fn metadata_only(self) -> Self {
        Self { metadata_only: true, ..self }
    }

    /// For an object of the query's kind.
    pub(super) fn matches(&self, object: &Object) -> bool {
        let has_label = match self.labels.split_once('=') {
            Some((key, value)) => object.label(key) == Some(value),
            None => self.labels.is_empty() || object.label(&self.labels).is_some(),
        };
        let is_within = self.namespace.is_empty() || ["", &self.namespace].contains(&object.namespace());
        let is_on_node = self.node.is_empty() || self.node == object.text("/spec/nodeName");
        has_label && is_within && is_on_node && (self.name.is_empty() || self.name == object.name())
    }
}
