//! Recognising a cluster that has been moved into itself, and so runs its own controllers.

use anyhow::Result;
use k8s_openapi::api::core::v1::Node;

use super::members;
use crate::{
    capi,
    exit::Exit,
    k8s::{Cause, Client, Query},
    management::{Management, PlaneKind},
    manifest::{Object, ObjectId},
    workload::Workload,
};

/// `verb` is a command that would remove the controllers that it waits for.
pub async fn refuse(management: &Management, verb: &str) -> Result<()> {
    if management.kind == PlaneKind::Embedded || management.plane.isolated().is_some() {
        return Ok(());
    }
    if !runs_on_its_machines(management.client(), &management.cluster).await? && !has_its_api(management).await? {
        return Ok(());
    }
    let ObjectId { namespace, name, .. } = &management.cluster;
    Err(Exit::Invalid.error(format!(
        "cluster {name} manages itself, so `{verb}` would remove the controllers that it needs; \
         first take it to another management cluster with `ctl move -n {namespace} --to-kubeconfig FILE`"
    )))
}

async fn runs_on_its_machines(client: &Client, cluster: &ObjectId) -> Result<bool> {
    let machines = client.list(&members(cluster, "Machine")).await?;
    let provider_ids = Vec::from_iter(machines.iter().filter_map(|machine| machine["spec"]["providerID"].as_str()));
    if provider_ids.is_empty() {
        return Ok(false);
    }
    let nodes = match client.list(&Query::all("", "Node")).await {
        // A user who is confined to a namespace may not read them, and the other sign still tells.
        Err(error) if error.cause == Cause::Access => return Ok(false),
        nodes => nodes?,
    };
    let provider_id = |node: &Object| node.parse::<Node>().ok()?.spec?.provider_id;
    Ok(nodes.iter().filter_map(provider_id).any(|id| provider_ids.contains(&id.as_str())))
}

/// Whether its endpoint, or the kubeconfig that Cluster API keeps for it, leads to the management cluster.
async fn has_its_api(management: &Management) -> Result<bool> {
    let (client, id) = (management.client(), capi::kubeconfig_secret(&management.cluster));
    let endpoint = client.get(&management.cluster).await?.as_ref().and_then(capi::Endpoint::of);
    if endpoint.is_some_and(|endpoint| endpoint.url() == client.server()) {
        return Ok(true);
    }
    let secret = client.get(&id).await?.inspect(Object::mark_secret_values);
    let secret = secret.filter(|secret| secret.label(capi::CLUSTER_NAME).is_some());
    let Some(kubeconfig) = secret.and_then(|secret| secret.secret_text("value")) else { return Ok(false) };
    // The management cluster answers, so an API that does not is another.
    let Ok(workload) = Workload::connect(&kubeconfig, &id).await else { return Ok(false) };
    let Ok(namespace) = workload.client.peek("/api/v1/namespaces/kube-system").await else { return Ok(false) };
    Ok(management.metadata.management.uid.as_deref() == Some(Object::from(namespace).uid()))
}
