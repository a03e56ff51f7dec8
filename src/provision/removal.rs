//! Deleting objects and waiting until they are gone, without taking anybody else's along.

use std::time::Duration;

use anyhow::Result;
use futures::future::try_join_all;

use crate::{
    k8s::{ApiError, Change, Client, Query, Seen},
    manifest::{self, Object, ObjectId, capi, status::Readiness},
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
    let mut change = Change::None;
    for wave in manifest::waves(ids, ObjectId::clone).into_iter().rev() {
        let existed = try_join_all(wave.iter().map(|id| client.delete(id))).await?;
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

pub fn is_container(id: &ObjectId) -> bool {
    id.is("", "Namespace") || id.is(manifest::CRD_GROUP, manifest::CRD)
}

/// Deletes a namespace or a CRD unless that would also delete something other than `expected`. Says whether it did.
pub async fn remove_if_empty(client: &Client, container: &ObjectId, expected: &ObjectId) -> Result<bool> {
    match contents(client, container).await {
        Ok(contents) => match contents.iter().find(|object| object.id() != *expected && is_somebodys(object)) {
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

async fn contents(client: &Client, container: &ObjectId) -> Result<Vec<Object>, ApiError> {
    let mut queries = Vec::new();
    if container.kind == "Namespace" {
        let versions = client.stored_api_versions().await?;
        let resources = try_join_all(versions.iter().map(|version| client.resources(version))).await?.concat();
        // Endpoints follow their Service, and asking for them draws a deprecation warning.
        let kinds = resources.iter().filter(|resource| {
            resource.namespaced && resource.listable && !["Event", "Endpoints"].contains(&resource.kind.as_str())
        });
        queries.extend(
            kinds.map(|resource| Query::all(resource.group(), &resource.kind).within(&container.name).metadata_only()),
        );
    } else if let Some(crd) = client.get(container).await? {
        queries.push(Query::all(crd.text("/spec/group"), crd.text("/spec/names/kind")).metadata_only());
    }
    Ok(client.snapshot(&queries).await?.all().cloned().collect())
}

/// False for what Kubernetes puts in every namespace, and for what goes with its owner or is going already.
fn is_somebodys(object: &Object) -> bool {
    let is_standard =
        matches!((object.kind(), object.name()), ("ServiceAccount", "default") | ("ConfigMap", "kube-root-ca.crt"));
    !is_standard && !object.is_deleting() && object.items("/metadata/ownerReferences").is_empty()
}
