//! How a hosted control plane fits among a cluster's other objects. It comes first, as they need its endpoint.

use anyhow::Result;

use crate::{
    capi::{self, Endpoint},
    hosted,
    k8s::{Client, Reason},
    manifest::Object,
    render::manifests::ClusterManifests,
};

/// Whether the control plane may need this object before it can start.
pub fn comes_first(object: &Object) -> bool {
    object.is_crd() || object.is("", "Secret") || object.is("", "Namespace") || object.kind() == hosted::KIND
}

/// Returns the problems. If the endpoint is known already, it goes into the manifests.
pub async fn check(client: &Client, manifests: &mut ClusterManifests) -> Result<Vec<String>> {
    let Some(wanted) = manifests.hosted() else { return Ok(Vec::new()) };
    let problems = hosted::preflight::problems(client, wanted, |id| manifests.get(id).cloned()).await?;
    if let Some(endpoint) = client.get_like(wanted).await?.as_ref().and_then(Endpoint::of) {
        point_at(client, &manifests.cluster, &mut manifests.infrastructure, &endpoint).await?;
    }
    Ok(problems)
}

/// Core admits a topology's new version only while its control plane still has the old one.
pub async fn upgrade_topology(client: &Client, cluster: &Object) -> Result<()> {
    let version = capi::Cluster::of(cluster).version().to_owned();
    if capi::has_topology(cluster)
        && client.get_like(cluster).await?.is_some_and(|live| capi::Cluster::of(&live).version() != version)
    {
        client.set_field(&cluster.id(), &["spec", "topology", "version"], version).await?;
    }
    Ok(())
}

/// Tells the Cluster the endpoint, and its infrastructure too unless that kind has no such field.
pub async fn point_at(client: &Client, cluster: &Object, objects: &mut [Object], endpoint: &Endpoint) -> Result<()> {
    let infrastructure = capi::infrastructure_of(cluster);
    for object in objects.iter_mut().filter(|object| object.id() == cluster.id() || Some(object.id()) == infrastructure)
    {
        let mut told = object.clone();
        told.set(&["spec", "controlPlaneEndpoint"], endpoint);
        let is_known =
            object.id() == cluster.id() || client.get_like(object).await?.as_ref().and_then(Endpoint::of).is_some();
        if is_known || !client.dry_run(&told).await.is_err_and(|error| error.reason == Reason::UnknownField) {
            *object = told;
        }
    }
    Ok(())
}
