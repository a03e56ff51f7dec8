//! Recognising a cluster that has been moved into itself, and so runs its own controllers.

use anyhow::Result;
use k8s_openapi::api::core::v1::Node;

use crate::{
    capi,
    exit::Exit,
    hosted,
    k8s::{Cause, Client, Query, members},
    management::{Management, isolated::Isolated},
    manifest::{Object, ObjectId},
    providers::contract,
    workload::Workload,
};

/// What some cluster is to a cluster that is to manage itself.
pub enum Relation {
    Manages,
    /// It is that cluster, and does not have its objects.
    Itself,
    ManagesOthers,
    None,
}

impl Relation {
    pub async fn of(client: &Client, cluster: &ObjectId) -> Result<Self> {
        if client.get_metadata(cluster).await?.is_some() {
            return Ok(Self::Manages);
        }
        let is_its_node = |node: &Object| {
            node.annotation(capi::CLUSTER_NAME) == Some(&cluster.name)
                && node.annotation("cluster.x-k8s.io/cluster-namespace") == Some(&cluster.namespace)
        };
        if client.list(&Query::all("", "Node").metadata_only()).await?.iter().any(is_its_node) {
            return Ok(Self::Itself);
        }
        Ok(if contract::installed(client).await?.is_some() { Self::ManagesOthers } else { Self::None })
    }
}

pub async fn is_self_managed(management: &Management) -> Result<bool> {
    if management.kind.lives_in_directory() || management.plane.isolated().is_some() {
        return Ok(false);
    }
    Ok(management.metadata.management.is_self
        || runs_on_its_machines(management.client(), &management.cluster).await?
        || has_its_api(management).await?)
}

pub async fn refuse_hibernation(management: &Management) -> Result<()> {
    let is_pivoting = management.assets.metadata_unless_destroyed().is_some_and(|metadata| metadata.pivot.is_some());
    if !is_pivoting && !is_self_managed(management).await? {
        return Ok(());
    }
    let ObjectId { namespace, name, .. } = &management.cluster;
    Err(Exit::Invalid.error(format!(
        "cluster {name} manages itself, so `hibernate` would remove the controllers that it needs; \
         first take it to another management cluster with `ctl move -n {namespace} --to-kubeconfig FILE`"
    )))
}

/// Says what else would be lost with a cluster's management plane.
pub async fn dependants(management: &Management) -> Result<Vec<String>> {
    let client = management.client();
    let own = &management.cluster;
    let kinds = [(capi::GROUP, "Cluster"), (capi::CONTROL_PLANE_GROUP, hosted::KIND)];
    let seen = client.snapshot(&kinds.map(|(group, kind)| Query::all(group, kind).metadata_only())).await?;
    let others = seen.all().filter(|other| (other.namespace(), other.name()) != (&own.namespace, &own.name));
    let mut others = Vec::from_iter(others.map(|other| other.id().to_string()));
    if !management.kind.lives_in_directory() {
        others.extend(Isolated::list(client).await?.iter().map(|plane| format!("the isolated plane {}", plane.name)));
    }
    let plane = if management.kind.lives_in_directory() {
        "the embedded plane goes too, and"
    } else {
        "it manages itself, and"
    };
    Ok(others.iter().map(|other| format!("{plane} is the only record of {other}; delete or move that first")).collect())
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
    let client = management.client();
    let id = capi::kubeconfig_secret(&management.cluster);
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
