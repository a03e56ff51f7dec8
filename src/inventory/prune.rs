//! Carrying out a plan's deletions, each by its UID.

use std::{cmp::Reverse, collections::BTreeMap, time::Duration};

use anyhow::Result;
use futures::future::try_join_all;

use crate::{
    capi,
    k8s::{Client, Effect, Propagation, Query, Snapshot},
    manifest::{self, Object, ObjectId},
    plan::{Deletion, Planned},
    report,
};

/// An empty namespace goes within seconds, unless a broken aggregated API holds it. That is not ours to wait out.
const CONTAINER_PATIENCE: Duration = Duration::from_secs(30);

/// How long to wait for each group of objects before the next is deleted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Until {
    Requested,
    Gone,
    /// A workload's pods are gone too.
    PodsGone,
}

/// A controller must outlive its custom resources, and a pod its Secrets. Otherwise it is the order of applying, reversed.
fn turn(id: &ObjectId) -> (u8, Reverse<u8>) {
    let rank = match (id.group.as_str(), id.kind.as_str()) {
        (manifest::ADMISSION_GROUP, _) => 0,
        ("", "Secret") => 3,
        ("", "Pod" | "ConfigMap" | "ServiceAccount" | "PersistentVolumeClaim") => 2,
        ("apps" | "batch" | "rbac.authorization.k8s.io", _) => 2,
        _ if id.is_custom() => 0,
        _ => 1,
    };
    (rank, Reverse(manifest::wave(id)))
}

/// A deletion with no UID is passed over. Namespaces and CRDs go last, and only if they are empty.
pub async fn prune(client: &Client, deletions: &[Deletion], until: Until) -> Result<Effect> {
    let mut turns = BTreeMap::<_, Vec<_>>::new();
    let mut containers = Vec::new();
    let mut change = Effect::None;
    for deletion in deletions {
        match deletion.object.as_ref().zip(deletion.uid.as_deref()) {
            Some((id, _)) if id.is_namespace_or_crd() => containers.push(deletion.clone()),
            Some((id, uid)) => turns.entry(turn(id)).or_default().push((id, uid)),
            None => {}
        }
    }
    for doomed in turns.values() {
        let requests = doomed.iter().map(|(id, uid)| {
            let has_pods = until == Until::PodsGone && ["apps", "batch"].contains(&id.group.as_str());
            client.delete_exactly(id, uid, if has_pods { Propagation::Foreground } else { Propagation::Background })
        });
        if !try_join_all(requests).await?.contains(&true) {
            continue;
        }
        change = Effect::Changed;
        if until != Until::Requested {
            let left = |seen: &Snapshot| {
                let live = doomed.iter().filter_map(|(id, uid)| seen.get(id).filter(|live| live.uid() == *uid));
                Vec::from_iter(live.map(blocker))
            };
            client.until_clear(Query::covering(doomed.iter().map(|(id, _)| *id)), left).await?;
        }
    }
    let planned = Planned::from_iter(deletions);
    for container in remove_empty(client, &containers, |object| planned.has(object)).await? {
        change = Effect::Changed;
        if until != Until::Requested {
            wait_for_namespace_or_crd(client, &container).await?;
        }
    }
    Ok(change)
}

/// For one object that the caller has read and knows to be ours. Says whether it was still there.
pub async fn prune_one(client: &Client, live: &Object) -> Result<bool> {
    Ok(prune(client, &[Deletion::of(live, "it has served")], Until::Requested).await? == Effect::Changed)
}

/// Deletes those namespaces and CRDs that take along only what goes anyway, and returns them.
pub async fn remove_empty(
    client: &Client,
    containers: &[Deletion],
    goes_anyway: impl Fn(&Object) -> bool,
) -> Result<Vec<Deletion>> {
    let mut empty = Vec::new();
    let mut deleted = Vec::new();
    // All are looked at first, as what is in a namespace is judged by the kinds that the server has.
    for container in containers {
        if let Some((id, uid)) = container.object.as_ref().zip(container.uid.as_ref())
            && super::is_empty(client, id, &goes_anyway).await
        {
            empty.push((container, id, uid));
        }
    }
    for (container, id, uid) in empty {
        if client.delete_exactly(id, uid, Propagation::Background).await? {
            deleted.push(container.clone());
        }
    }
    Ok(deleted)
}

pub async fn wait_for_namespace_or_crd(client: &Client, container: &Deletion) -> Result<()> {
    let Some(id) = &container.object else { return Ok(()) };
    let left = |seen: &Snapshot| seen.get(id).filter(|live| container.is_of(live)).map(blocker);
    let gone = client.until_clear([Query::one(id)], left);
    tokio::time::timeout(CONTAINER_PATIENCE, gone).await.unwrap_or_else(|_| {
        report::warn(format!("{id} is empty, and still being deleted"));
        Ok(())
    })
}

/// Why an object that should go is still there.
pub fn blocker(object: &Object) -> String {
    let state = match object.finalizers().as_slice() {
        _ if capi::is_paused(object) => "it is paused, so its controller will not delete it".into(),
        _ if !object.is_deleting() => "waiting for its turn".into(),
        [] => "being deleted".into(),
        finalizers => format!("held by finalizer {}", finalizers.join(", ")),
    };
    let deleting = manifest::status::condition(object, "Deleting").filter(|deleting| deleting.is_true());
    let state = deleting.map_or_else(|| capi::explain(&state, object), |deleting| format!("{state}; {deleting}"));
    format!("{}: {state}", object.id())
}
