//! Answering reads from what an API server has stored, so that one is started only for what takes more.

mod crd;

use std::collections::BTreeMap;

use futures::future::{BoxFuture, FutureExt, Shared};
use hyper::body::Bytes;
use kube::core::Version;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{
    ApiError, Query, Resource,
    request::{Reads, Request},
};
use crate::{
    manifest::{CRD, CRD_GROUP, CrdSpec, Object, ObjectId},
    report, version,
};

const CRDS: &str = "customresourcedefinitions";
/// The API version, kind and plural of the built-in kinds that are read here, and whether each is in a namespace.
const BUILT_IN: [(&str, &str, &str, bool); 5] = [
    ("v1", "ConfigMap", "configmaps", true),
    ("v1", "Event", "events", true),
    ("v1", "Namespace", "namespaces", false),
    ("v1", "Secret", "secrets", true),
    ("apiextensions.k8s.io/v1", CRD, CRDS, false),
];

/// An etcd's values, by their keys.
pub type StoredValues = BTreeMap<String, Bytes>;

/// Nothing writes to it, so it never differs from what its server would say.
pub(super) struct Stored<Client> {
    values: StoredValues,
    /// That of the server, if it is known.
    version: Option<version::Version>,
    server: Shared<BoxFuture<'static, Result<Client, ApiError>>>,
}

#[derive(Deserialize)]
struct OnlyMetadata {
    metadata: Value,
}

#[derive(Deserialize)]
struct OnlySpec {
    spec: CrdSpec,
}

/// `None` for a value that is in protobuf, or encrypted.
fn parse<T: DeserializeOwned>(value: &Bytes) -> Option<T> {
    serde_json::from_slice(value).ok()
}

fn folder(group: &str, plural: &str, namespace: &str) -> String {
    let parts = ["/registry", group, plural, namespace].into_iter().filter(|part| !part.is_empty());
    parts.flat_map(|part| [part, "/"]).collect()
}

fn folder_of(resource: &Resource, namespace: &str) -> String {
    folder(resource.group(), &resource.plural, if resource.namespaced { namespace } else { "" })
}

fn is_built_in(group: &str) -> bool {
    !group.contains('.') || group.ends_with(".k8s.io")
}

fn is_readable(resource: &Resource) -> bool {
    let is_known =
        |(version, kind, ..): &(&str, &str, &str, bool)| resource.api_version == *version && resource.kind == *kind;
    !is_built_in(resource.group()) || BUILT_IN.iter().any(is_known)
}

/// In another version than the stored one, only its label changes, as with a server that has no webhook.
fn decode(resource: &Resource, value: &Bytes, metadata_only: bool) -> Option<Object> {
    let item = if metadata_only { json!({"metadata": parse::<OnlyMetadata>(value)?.metadata}) } else { parse(value)? };
    let mut object = resource.typed(item);
    if object.is_crd() {
        crd::convert_to_v1(&mut object);
    }
    Some(object)
}

fn not_found(request: &Request) -> ApiError {
    ApiError::from_status(&request.action, 404, "it is not among the stored objects")
}

pub(super) fn built_in_resources() -> impl Iterator<Item = Resource> {
    BUILT_IN.into_iter().map(|(api_version, kind, plural, namespaced)| Resource {
        api_version: api_version.into(),
        kind: kind.into(),
        plural: plural.into(),
        namespaced,
        is_stored: true,
    })
}

impl<Client: Clone + Send + Sync + 'static> Stored<Client> {
    /// `server` is not polled until it is needed.
    pub fn new(
        values: StoredValues,
        version: Option<version::Version>,
        server: impl Future<Output = Result<Client, ApiError>> + Send + 'static,
    ) -> Self {
        Self { values, version, server: server.boxed().shared() }
    }

    pub async fn server(&self) -> Result<Client, ApiError> {
        self.server.clone().await
    }

    /// `None` if only a server can say.
    pub fn answer(&self, request: &Request) -> Option<Result<Value, ApiError>> {
        let found = request.reads.as_ref().and_then(|reads| match reads {
            Reads::Version => Some(Some(json!({"gitVersion": self.version.as_ref()?.to_string()}))),
            Reads::Discovery => self.discover(&request.path),
            Reads::Object(resource, id) => self.read(resource, id, request.is_for_metadata()),
            Reads::List(resource, query) => self.list(resource, query).map(Some),
        });
        if found.is_none() {
            report::debug(format!("it takes an API server to {}", request.action));
        }
        Some(found?.ok_or_else(|| not_found(request)))
    }

    fn under<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = (&'a String, &'a Bytes)> {
        self.values.range(folder.to_owned()..).take_while(move |(key, _)| key.starts_with(folder))
    }

    fn read(&self, resource: &Resource, id: &ObjectId, metadata_only: bool) -> Option<Option<Value>> {
        if !is_readable(resource) {
            return None;
        }
        match self.values.get(&(folder_of(resource, &id.namespace) + &id.name)) {
            Some(value) => Some(Some(std::mem::take(decode(resource, value, metadata_only)?.value_mut()))),
            None => Some(None),
        }
    }

    fn list(&self, resource: &Resource, query: &Query) -> Option<Value> {
        if !is_readable(resource) {
            return None;
        }
        let mut items = Vec::new();
        for (_, value) in self.under(&folder_of(resource, &query.namespace)) {
            let mut object = decode(resource, value, query.metadata_only)?;
            if query.matches(&object) {
                items.push(std::mem::take(object.value_mut()));
            }
        }
        Some(Value::from_iter([("items", items)]))
    }

    /// The document of a group of CRDs, or of one of its versions.
    fn discover(&self, path: &str) -> Option<Option<Value>> {
        let scope = path.strip_prefix("/apis/")?;
        let (group, version) = scope.split_once('/').unwrap_or((scope, ""));
        if is_built_in(group) {
            return None;
        }
        let mut crds = Vec::new();
        for (key, value) in self.under(&folder(CRD_GROUP, CRDS, "")) {
            let name = key.rsplit('/').next()?;
            if name.split_once('.').is_some_and(|(_, own)| own == group) {
                crds.push(parse::<OnlySpec>(value)?.spec);
            }
        }
        Some(if version.is_empty() { versions_of(group, &crds) } else { resources_at(version, &crds) })
    }
}

fn served(crd: &CrdSpec) -> impl Iterator<Item = &str> {
    crd.versions.iter().filter(|version| version.served).map(|version| version.name.as_str())
}

fn versions_of(group: &str, crds: &[CrdSpec]) -> Option<Value> {
    let mut names = Vec::from_iter(crds.iter().flat_map(served));
    names.sort_by_key(|name| std::cmp::Reverse(Version::parse(name).priority()));
    names.dedup();
    let versions = Vec::from_iter(names.iter().map(|name| json!({"groupVersion": format!("{group}/{name}")})));
    Some(json!({"preferredVersion": versions.first()?, "versions": versions}))
}

fn resources_at(version: &str, crds: &[CrdSpec]) -> Option<Value> {
    let resource = |crd: &CrdSpec| json!({"kind": crd.names.kind, "name": crd.names.plural, "namespaced": crd.is_namespaced(), "verbs": ["list", "delete"]});
    let resources = Vec::from_iter(crds.iter().filter(|crd| served(crd).any(|name| name == version)).map(resource));
    (!resources.is_empty()).then(|| json!({"resources": resources}))
}
