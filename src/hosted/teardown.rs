//! Gives up a control plane's place in the datastore, and with that its finalizer.

use anyhow::Result;
use serde_json::json;

use super::{ControlPlane, FINALIZER, TENANT};
use crate::{
    k8s::{Cause, Change, Client, Query, Seen},
    manifest::{ObjectId, status::Readiness},
};

/// Waits until somebody has asked for its deletion, as core does once the workers are gone, and returns when it is gone.
pub async fn release(client: &Client, cluster: &ObjectId) -> Result<Change> {
    let id = super::id_for(cluster);
    let mut view = client.view([Query::one(&id)]);
    let once_deleted = |seen: &Seen| {
        Ok(match seen.get(&id) {
            Some(object) if !object.is_deleting() => Readiness::Pending(String::new()),
            object => Readiness::Ready(object.cloned()),
        })
    };
    let Some(object) = view.until(once_deleted).await? else { return Ok(Change::None) };
    let doomed = ControlPlane::new(client, object)?;
    if doomed.object.annotation(TENANT).is_some()
        && let Some(datastore) = doomed.datastore().await?
    {
        datastore.evict(doomed.tenant_name()?).await?;
    }
    while let Some(live) = client.get(&id).await?.filter(|live| live.finalizers().contains(&FINALIZER)) {
        let others: Vec<&str> = live.finalizers().into_iter().filter(|name| *name != FINALIZER).collect();
        match client
            .patch(
                &id,
                &json!({"metadata": {"finalizers": others, "resourceVersion": live.text("/metadata/resourceVersion")}}),
            )
            .await
        {
            Err(error) if error.cause == Cause::Conflict => {}
            outcome => outcome?,
        }
    }
    let parts = [("", "Pod"), ("", "Service"), ("", "Secret"), ("apps", "Deployment")]
        .map(|(group, kind)| doomed.members(group, kind).metadata_only());
    let left = |seen: &Seen| Vec::from_iter(seen.all().map(|part| format!("{} is being deleted", part.id())));
    client.view(parts).until(|seen| Ok(Readiness::unless(&left(seen)))).await?;
    Ok(Change::Made)
}
