//! Waits until a provider can be used: its pods run, its CA is injected, and its webhooks answer.

use anyhow::Result;
use futures::future::try_join_all;
use k8s_openapi::api::admissionregistration::v1::RuleWithOperations;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{PROVIDER_LABEL, inventory::Entry};
use crate::{
    capi,
    k8s::{Cause, Client, Query, Snapshot},
    manifest::{
        ADMISSION_GROUP, CRD, CRD_GROUP, Object, WEBHOOK_KINDS,
        namespace::INJECT_CA_FROM,
        status::{self, Readiness},
    },
};

pub async fn until_ready(client: &Client, entry: &Entry) -> Result<()> {
    let deployments = Query::all("apps", "Deployment").labelled(PROVIDER_LABEL, &entry.name);
    until_usable(client, entry, &[deployments, Query::all("", "Pod")].map(|query| query.within(&entry.namespace))).await
}

/// For a provider whose pods run in another cluster.
pub async fn until_ready_elsewhere(client: &Client, entry: &Entry) -> Result<()> {
    until_usable(client, entry, &[]).await
}

async fn until_usable(client: &Client, entry: &Entry, workloads: &[Query]) -> Result<()> {
    let labelled = |group, kind| Query::all(group, kind).within(&entry.namespace).labelled(PROVIDER_LABEL, &entry.name);
    let webhooks = WEBHOOK_KINDS.map(|kind| labelled(ADMISSION_GROUP, kind));
    let others = workloads.iter().cloned().chain([labelled(CRD_GROUP, CRD)]);
    let mut view = client.view(webhooks.into_iter().chain(others));
    view.until(|seen| Ok(Readiness::unless(&obstacles(seen)))).await?;
    let seen = view.current().await?;
    let configurations = Vec::from_iter(WEBHOOK_KINDS.iter().flat_map(|kind| seen.of_kind(kind)).cloned());
    drop(view);

    let answers = configurations.iter().map(|configuration| until_answering(client, configuration, &entry.namespace));
    try_join_all(answers).await.map(drop)
}

/// The Deployments and pods of all providers.
pub fn workloads() -> [Query; 2] {
    [Query::all("apps", "Deployment"), Query::all("", "Pod")].map(|query| query.with_label(PROVIDER_LABEL))
}

pub fn rollout_obstacles(seen: &Snapshot) -> Vec<String> {
    let mut obstacles = Vec::new();
    for deployment in seen.of_kind("Deployment") {
        let Some(obstacle) = status::rollout_obstacle(deployment) else { continue };
        let selects = deployment.selector();
        let cause = seen.of_kind("Pod").filter(|pod| selects(pod)).find_map(status::pod_obstacle);
        obstacles.push(format!(
            "{}: {obstacle}{}",
            deployment.id(),
            cause.map(|cause| format!(" ({cause})")).unwrap_or_default()
        ));
    }
    obstacles
}

fn obstacles(seen: &Snapshot) -> Vec<String> {
    let mut obstacles = rollout_obstacles(seen);
    let is_established = |crd: &&Object| status::condition(crd, "Established").is_some_and(|found| found.is_true());
    let unusable = seen.of_kind(CRD).filter(|crd| !is_established(crd));
    obstacles.extend(unusable.map(|crd| format!("{}: {}", crd.id(), capi::explain("not established", crd))));
    let lacks_bundle = |config: &Value| config["caBundle"].as_str().is_none_or(str::is_empty);
    let awaits_injection =
        |object: &&Object| object.annotation(INJECT_CA_FROM).is_some() && object.client_configs().any(lacks_bundle);
    if let Some(first) = seen.all().find(awaits_injection) {
        obstacles.push(format!("cert-manager has not injected a CA into {}", first.id()));
    }
    obstacles
}

/// What a mutating and a validating configuration have in common.
#[derive(Deserialize)]
struct Webhooks {
    #[serde(default)]
    webhooks: Vec<Webhook>,
}

#[derive(Deserialize)]
struct Webhook {
    #[serde(default)]
    rules: Vec<RuleWithOperations>,
}

/// Only the API server can tell whether it reaches a webhook, so this has it admit a made-up object in a dry run.
async fn until_answering(client: &Client, configuration: &Object, namespace: &str) -> Result<()> {
    let webhooks = configuration.parse::<Webhooks>()?.webhooks;
    let first = |list: Option<Vec<String>>| list?.into_iter().next();
    for rule in webhooks.into_iter().flat_map(|webhook| webhook.rules) {
        let is_on_create = rule.operations.iter().flatten().any(|operation| operation == "CREATE" || operation == "*");
        let (Some(group), Some(version), Some(plural)) =
            (first(rule.api_groups), first(rule.api_versions), first(rule.resources))
        else {
            continue;
        };
        if !is_on_create || group.is_empty() || group == "*" || version == "*" {
            continue;
        }
        let resources = client.rediscover(&format!("{group}/{version}")).await?;
        let Some(resource) = resources.iter().find(|resource| resource.plural == plural) else { continue };
        let mut probe = Object::new(&resource.api_version, &resource.kind, namespace, "ctl-webhook-probe");
        probe.set(&["spec"], Map::new());
        // The client tries again while the webhook cannot be called. A refusal is an answer.
        return match client.dry_run(&probe).await {
            Err(error) if matches!(error.cause, Cause::Network | Cause::Tls) => Err(error.into()),
            _ => Ok(()),
        };
    }
    Ok(())
}
