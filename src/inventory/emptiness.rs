//! Whether a namespace or a CRD holds anything that is somebody's. "Could not look" is never "empty".

use std::time::Duration;

use anyhow::{Context, Result};
use futures::future::try_join_all;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;

use crate::{
    k8s::{Cause, Client, Lock, Query, Resource},
    manifest::{self, Object, ObjectId},
    report,
};

const PATIENCE: Duration = Duration::from_secs(90);

/// If it is not, or cannot be shown to be, this says why it is kept.
pub async fn is_empty(client: &Client, container: &ObjectId, goes_anyway: impl Fn(&Object) -> bool) -> bool {
    let look = tokio::time::timeout(PATIENCE, contents(client, container)).await;
    match look.context("the API server does not answer").flatten() {
        Ok(contents) => match contents.iter().find(|object| !object.is_deleting() && !goes_anyway(object)) {
            None => return true,
            Some(object) => report::info(format!("keeping {container}: it holds {}", object.id())),
        },
        Err(error) => report::warn(format!("keeping {container}, which may not be empty: {error:#}")),
    }
    false
}

async fn contents(client: &Client, container: &ObjectId) -> Result<Vec<Object>> {
    if container.kind != "Namespace" {
        let Some(crd) = client.get(container).await? else { return Ok(Vec::new()) };
        return Ok(client.list_strictly(&Query::instances_of(&crd).metadata_only()).await?);
    }
    let kinds = client.namespace_contents().await?;
    let list =
        async |kind: &Resource| match client.list_strictly(&kind.query().within(&container.name).metadata_only()).await
        {
            // Discovery lags behind a CRD that has just been deleted.
            Err(error) if error.cause == Cause::NotFound && client.has_lost(kind).await? => Ok(Vec::new()),
            listed => listed,
        };
    let mut objects = try_join_all(kinds.iter().map(list)).await?.concat();
    // An owner in the same namespace is either gone, or counts for itself.
    let follows_owner = |object: &Object| {
        let is_here = |owner: OwnerReference| {
            let group = manifest::group_of(&owner.api_version);
            kinds.iter().any(|kind| kind.kind == owner.kind && manifest::group_of(&kind.api_version) == group)
        };
        object.owners().next().is_some() && object.owners().all(is_here)
    };
    objects.retain(|object| !follows_owner(object) && !is_housekeeping(object));
    Ok(objects)
}

/// What Kubernetes and controllers make by themselves, and make again if it is lost.
fn is_housekeeping(object: &Object) -> bool {
    match (object.group(), object.kind()) {
        ("", "ServiceAccount") => object.name() == "default",
        ("", "ConfigMap") => object.name() == "kube-root-ca.crt",
        ("", "Endpoints") => object.managed_fields().iter().all(|entry| entry["manager"] == "kube-controller-manager"),
        _ => Lock::is_lease(object),
    }
}
