//! One HTTP request to an API server, as data that can be sent again.

use http::{Method, header};
use serde_json::Value;

use super::{
    ApiError, Cause, Query,
    resource::{Resource, escape},
};
use crate::manifest::{Object, ObjectId};

pub const JSON: &str = "application/json";

const METADATA_LIST: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

pub(super) const METADATA: &str = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";

/// A create ignores the version, and no stored object has this one.
pub(super) const NO_VERSION: &str = "1";

/// What a request reads, for a client that can answer it without a server.
pub(super) enum Reads {
    Version,
    Discovery,
    Object(Resource, ObjectId),
    List(Resource, Query),
}

pub(super) struct Request {
    /// For messages, as in `apply Secret default/a`.
    pub action: String,
    pub method: Method,
    pub path: String,
    pub accept: &'static str,
    pub body: Option<(&'static str, String)>,
    pub reads: Option<Reads>,
    pub precondition: Option<Precondition>,
}

/// What a write expects of the live object. Once that is untrue, its conflict will not pass.
pub(super) enum Precondition {
    Absent,
    Uid(String),
    Version(String),
}

impl Precondition {
    /// What the server reads from a write's body.
    fn of(method: &Method, body: &Value) -> Option<Self> {
        let stated = match *method {
            Method::PATCH | Method::PUT => &body["metadata"],
            Method::DELETE => &body["preconditions"],
            _ => return None,
        };
        match stated["resourceVersion"].as_str() {
            Some(NO_VERSION) => Some(Self::Absent),
            Some(version) => Some(Self::Version(version.into())),
            None => stated["uid"].as_str().map(|uid| Self::Uid(uid.into())),
        }
    }

    pub fn holds_for(&self, live: &Object) -> bool {
        match self {
            Self::Absent => false,
            Self::Uid(uid) => live.uid() == uid,
            Self::Version(version) => live.resource_version() == version,
        }
    }
}

impl Request {
    pub fn get(action: impl Into<String>, path: impl Into<String>) -> Self {
        let (action, path) = (action.into(), path.into());
        Self { action, method: Method::GET, path, accept: JSON, body: None, reads: None, precondition: None }
    }

    pub fn write(action: String, method: Method, path: String, content_type: &'static str, body: &Value) -> Self {
        let precondition = Precondition::of(&method, body);
        Self { method, body: Some((content_type, body.to_string())), precondition, ..Self::get(action, path) }
    }

    pub fn read(resource: &Resource, id: &ObjectId) -> Self {
        let request = Self::get(format!("read {id}"), resource.path(&id.namespace, &id.name));
        Self { reads: Some(Reads::Object(resource.clone(), id.clone())), ..request }
    }

    pub fn discover(path: String) -> Self {
        Self { reads: Some(Reads::Discovery), ..Self::get(format!("discover {path}"), path) }
    }

    pub fn is_for_metadata(&self) -> bool {
        self.accept == METADATA
    }

    /// Spares the server from sending a large object back.
    pub fn for_metadata(self) -> Self {
        Self { accept: METADATA, ..self }
    }

    pub fn build(&self) -> Result<http::Request<Vec<u8>>, ApiError> {
        let request = http::Request::builder().method(&self.method).uri(&self.path).header(header::ACCEPT, self.accept);
        let built = match &self.body {
            Some((content_type, body)) => request.header(header::CONTENT_TYPE, *content_type).body(body.clone().into()),
            None => request.body(Vec::new()),
        };
        built.map_err(|error| ApiError::new(Cause::Invalid, &self.action, error.to_string()))
    }
}

impl Query {
    pub(super) fn request(&self, verb: &str, resource: &Resource, parameters: &str) -> Request {
        let mut path = format!("{}?{parameters}", resource.path(&self.namespace, ""));
        if !self.labels.is_empty() {
            path += &format!("&labelSelector={}", escape(&self.labels));
        }
        if !self.name.is_empty() {
            path += &format!("&fieldSelector=metadata.name%3D{}", escape(&self.name));
        }
        if !self.node.is_empty() {
            path += &format!("&fieldSelector=spec.nodeName%3D{}", escape(&self.node));
        }
        let accept = match (self.metadata_only, verb) {
            (false, _) => JSON,
            (true, "watch") => METADATA,
            (true, _) => METADATA_LIST,
        };
        let reads = (verb == "list").then(|| Reads::List(resource.clone(), self.clone()));
        Request { accept, reads, ..Request::get(format!("{verb} {}", resource.plural), path) }
    }
}
