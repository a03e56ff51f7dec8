//! What the tests and benchmarks stand on: real API servers, a recording proxy, a scripted provider, and the binary.

// Each test binary uses its own part of this.
#![allow(dead_code)]

pub mod aws;
pub mod chaos;
pub mod clouds;
pub mod helm;
pub mod hosted;
pub mod hosts;
pub mod http;
pub mod in_memory;
pub mod kubeadm;
pub mod management;
pub mod metrics;
pub mod minio;
pub mod needs;
pub mod nodes;
pub mod promise;
pub mod provider;
pub mod proxy;
pub mod registry;
pub mod server;
pub mod sops;
pub mod tools;
pub mod turns;
pub mod workspace;

use std::time::Duration;

use ctl::{
    k8s::{Client, Query},
    manifest::{self, Object, ObjectId},
};

/// Far beyond any real wait, so that only a hang runs into it.
pub const PATIENCE: Duration = Duration::from_secs(180);

pub async fn eventually(what: &str, holds: impl AsyncFnMut() -> bool) {
    within(PATIENCE, what, holds).await;
}

pub async fn within(patience: Duration, what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let wait = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(patience, wait).await.unwrap_or_else(|_| panic!("gave up waiting until {what}"));
}

/// Whether to try every point of failure, and not a seeded sample.
pub fn is_exhaustive() -> bool {
    std::env::var_os("CTL_TEST_EXHAUSTIVE").is_some()
}

/// A count for `docs/reference/reliability.md`, which `scripts/faults` collects.
pub fn figure(text: &str) {
    println!("FIGURE {text}");
}

pub fn count_kill(command: &str) {
    figure(&format!(
        "kill point in {}",
        Vec::from_iter(command.split(' ').take(2).filter(|word| !word.starts_with('-'))).join(" ")
    ));
}

pub async fn apply(client: &Client, yaml: &str) {
    client.converge_all(&manifest::parse(yaml).unwrap()).await.unwrap();
}

/// Makes a namespace, and lets a user do anything with these resources in it.
pub async fn grant(client: &Client, user: &str, namespace: &str, resources: &str) {
    let head = format!("apiVersion: rbac.authorization.k8s.io/v1, metadata: {{name: {user}, namespace: {namespace}}}");
    let objects = [
        format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: {namespace}}}}}"),
        format!("{{{head}, kind: Role, rules: [{{apiGroups: ['*'], resources: [{resources}], verbs: ['*']}}]}}"),
        format!(
            "{{{head}, kind: RoleBinding, roleRef: {{kind: Role, name: {user}}}, subjects: [{{kind: User, name: {user}}}]}}"
        ),
    ];
    apply(client, &objects.join("\n---\n")).await;
}

pub fn secret(namespace: &str, name: &str, token: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: Secret, metadata: {{name: {name}, namespace: {namespace}}}, stringData: {{token: {token}}}}}"
    )
}

pub async fn token_of(client: &Client, namespace: &str, name: &str) -> Option<String> {
    client.get(&ObjectId::secret(namespace, name)).await.unwrap()?.secret_text("token")
}

pub async fn set_status(client: &Client, object: &Object, status: serde_json::Value) -> Result<(), ctl::k8s::ApiError> {
    client.apply_status(object, status).await
}

/// `ctl` itself deletes only by UID.
pub trait DeleteByName {
    /// Says whether the object was there.
    fn delete(&self, id: &ObjectId) -> impl Future<Output = Result<bool, ctl::k8s::ApiError>> + Send;
}

impl DeleteByName for Client {
    async fn delete(&self, id: &ObjectId) -> Result<bool, ctl::k8s::ApiError> {
        let Some(live) = self.get_metadata(id).await? else { return Ok(false) };
        self.delete_exactly(&live.id(), live.uid(), ctl::k8s::Propagation::Background).await
    }
}

pub async fn exists(client: &Client, id: &ObjectId) -> bool {
    client.get(id).await.unwrap().is_some()
}

pub async fn names(client: &Client, query: Query) -> Vec<String> {
    client.list(&query.metadata_only()).await.unwrap().iter().map(|object| object.name().to_owned()).collect()
}

pub fn median(samples: &[Duration]) -> Duration {
    let mut sorted = samples.to_vec();
    sorted.sort();
    sorted[sorted.len() / 2]
}
