//! Deleting objects and waiting until they are gone, without taking anybody else's along.

use std::{collections::BTreeSet, time::Duration};

use anyhow::Result;
use futures::future::try_join_all;

use super::{ApiError, Change, Client, Lock, Query, Seen};
use crate::{
    capi,
    manifest::{self, Object, ObjectId, status::Readiness},
    report,
};

/// An empty namespace goes within seconds, unless a broken aggregated API holds it. That is not ours to wait out.
const NAMESPACE_PATIENCE: Duration = Duration::from_secs(30);

/// Why an object that should go is still there.
pub fn blocker(object: &Object) -> String {
    let state = match object.finalizers().as_slice() {
        _ if capi::is_paused(object) => "it is paused, so its controller will not delete it".into(),
        _ if !object.is_deleting() => "waiting for its turn".into(),
        [] => "being deleted".into(),
        finalizers => format!("held by finalizer {}", finalizers.join(", ")),
    };
    let deleting = manifest::status::condition(object, "Deleting").filter(|deleting| deleting.is_true());
    format!(
        "{}: {}",
        object.id(),
        deleting.map_or_else(|| capi::explain(&state, object), |deleting| format!("{state}; {deleting}"))
    )
}

/// Deletes objects in the reverse of the order that they are applied in, waiting for each wave to be gone.
pub async fn remove(client: &Client, ids: impl IntoIterator<Item = ObjectId>) -> Result<Change> {
    remove_by(client, ids, async |id| client.delete(id).await).await
}

/// Also waits for a workload's pods.
pub async fn remove_with_dependants(client: &Client, ids: impl IntoIterator<Item = ObjectId>) -> Result<Change> {
    remove_by(client, ids, async |id| match id.group.as_str() {
        "apps" | "batch" => client.delete_after_dependants(id).await,
        _ => client.delete(id).await,
    })
    .await
}

async fn remove_by(
    client: &Client,
    ids: impl IntoIterator<Item = ObjectId>,
    delete: impl AsyncFn(&ObjectId) -> Result<bool, ApiError>,
) -> Result<Change> {
    let mut change = Change::None;
    for wave in manifest::waves(existing(client, &ids.into_iter().collect()).await?, ObjectId::clone).into_iter().rev()
    {
        let existed = try_join_all(wave.iter().map(|id| delete(id))).await?;
        let deleted: Vec<&ObjectId> =
            wave.iter().zip(existed).filter_map(|(id, existed)| existed.then_some(id)).collect();
        change = change.max((!deleted.is_empty()).into());
        let left = |seen: &Seen| {
            deleted
                .iter()
                .filter_map(|id| seen.get(id))
                .filter(|object| object.is_deleting())
                .map(blocker)
                .collect::<Vec<_>>()
        };
        client.view(Query::covering(deleted.iter().copied())).until(|seen| Ok(Readiness::unless(&left(seen)))).await?;
    }
    Ok(change)
}

pub async fn existing(client: &Client, ids: &BTreeSet<ObjectId>) -> Result<BTreeSet<ObjectId>> {
    let queries: Vec<Query> = Query::covering(ids).into_iter().map(Query::metadata_only).collect();
    let seen = client.snapshot(&queries).await?;
    Ok(ids.iter().filter(|id| seen.get(id).is_some()).cloned().collect())
}

pub fn is_container(id: &ObjectId) -> bool {
    id.is("", "Namespace") || id.is(manifest::CRD_GROUP, manifest::CRD)
}

/// Deletes a namespace or a CRD unless that would also delete something other than `expected`. Says whether it did.
pub async fn remove_if_empty(client: &Client, container: &ObjectId, expected: &ObjectId) -> Result<bool> {
    match contents(client, container).await {
        Ok(contents) => match contents.iter().find(|object| object.id() != *expected && !object.is_deleting()) {
            None => return Ok(client.delete(container).await?),
            Some(object) => report::info(format!("keeping {container}: it holds {}", object.id())),
        },
        Err(error) => report::warn(format!("keeping {container}, which may not be empty: {error}")),
    }
    Ok(false)
}

pub async fn await_container(client: &Client, id: &ObjectId) -> Result<()> {
    let mut view = client.view([Query::one(id)]);
    let gone = view.until(|seen| {
        Ok(Readiness::unless(seen.get(id).filter(|object| object.is_deleting()).map(blocker).as_slice()))
    });
    tokio::time::timeout(NAMESPACE_PATIENCE, gone).await.unwrap_or_else(|_| {
        report::warn(format!("{id} is empty, and still being deleted"));
        Ok(())
    })
}

/// What deleting a namespace or a CRD would take along that is somebody's.
async fn contents(client: &Client, container: &ObjectId) -> Result<Vec<Object>, ApiError> {
    if container.kind != "Namespace" {
        let Some(crd) = client.get(container).await? else { return Ok(Vec::new()) };
        return client.list(&Query::instances_of(&crd).metadata_only()).await;
    }
    let mut kinds = client.listable(|_| true).await?;
    kinds.retain(|resource| resource.namespaced);
    let queries: Vec<Query> =
        kinds.iter().map(|resource| resource.query().within(&container.name).metadata_only()).collect();
    // An owner in the same namespace is either gone, or counts for itself.
    let is_local = |owner: &serde_json::Value| kinds.iter().any(|resource| owner["kind"] == resource.kind);
    let follows_owner = |object: &Object| matches!(object.items("/metadata/ownerReferences"), owners @ [_, ..] if owners.iter().all(is_local));
    Ok(client
        .snapshot(&queries)
        .await?
        .all()
        .filter(|object| !follows_owner(object) && !is_housekeeping(object))
        .cloned()
        .collect())
}

/// What Kubernetes puts in every namespace, and our own lock.
fn is_housekeeping(object: &Object) -> bool {
    matches!((object.kind(), object.name()), ("ServiceAccount", "default") | ("ConfigMap", "kube-root-ca.crt"))
        || object.kind() == "Event"
        || Lock::is_lease(object)
}
