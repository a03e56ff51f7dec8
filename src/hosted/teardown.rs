//! Gives up a control plane's place in the datastore, and with that its finalizer.

use anyhow::Result;

use super::{FINALIZER, HostedControlPlane, TENANT};
use crate::{
    k8s::{Cause, Client, Effect, Query, Snapshot},
    manifest::{MergePatch, Object, ObjectId, status::Readiness},
    report,
};

/// Fails, before anything is deleted, if [`release`] could not tell whether another control plane uses the data.
pub async fn check_removal(hosted: &HostedControlPlane) -> Result<()> {
    if hosted.is_restored() {
        hosted.other_with_same_data().await?;
    }
    Ok(())
}

impl HostedControlPlane {
    pub(super) async fn evict(&self) -> Result<()> {
        let tenant = self.tenant_name()?;
        for location in self.locations()? {
            match self.datastore(&location).await? {
                Some(datastore) => datastore.evict(tenant).await?,
                None => report::warn(format!(
                    "{location} is gone; if its volume is not, that keeps the keys below /{tenant}/"
                )),
            }
        }
        Ok(())
    }
}

/// Waits until somebody has asked for its deletion, as core does once the workers are gone, and returns when it is gone.
pub async fn release(client: &Client, cluster: &ObjectId) -> Result<Effect> {
    let id = super::id_for(cluster);
    let mut view = client.view([Query::one(&id)]);
    let once_deleted = |seen: &Snapshot| {
        Ok(match seen.get(&id) {
            Some(object) if !object.is_deleting() => Readiness::Pending(String::new()),
            object => Readiness::Ready(object.cloned()),
        })
    };
    let Some(object) = view.until(once_deleted).await? else { return Ok(Effect::None) };
    let doomed = HostedControlPlane::new(client, object)?;
    if doomed.object.annotation(TENANT).is_some() {
        match doomed.other_with_same_data().await? {
            Some(copy) => report::warn(format!("keeping its data, which {copy} uses too")),
            None => doomed.evict().await?,
        }
    }
    while let Some(live) = client.get(&id).await?.filter(|live| live.finalizers().contains(&FINALIZER)) {
        let others: Vec<&str> = live.finalizers().into_iter().filter(|name| *name != FINALIZER).collect();
        match client.patch(&id, &MergePatch::finalizers(&live, &others)).await {
            Err(error) if error.cause == Cause::Conflict => {}
            outcome => outcome?,
        }
    }
    let parts = [("", "Pod"), ("", "Service"), ("", "Secret"), ("apps", "Deployment")]
        .map(|(group, kind)| doomed.members(group, kind).metadata_only());
    let is_owned = |part: &&Object| part.kind() == "Pod" || part.owners().any(|owner| owner.uid == doomed.object.uid());
    let left = |seen: &Snapshot| {
        Vec::from_iter(seen.all().filter(is_owned).map(|part| format!("{} is being deleted", part.id())))
    };
    client.until_clear(parts, left).await?;
    Ok(Effect::Changed)
}

/// For a run that finds the control plane gone, as an earlier one may have been killed while its pods were still ending.
pub async fn until_pods_end(client: &Client, cluster: &ObjectId) -> Result<()> {
    let pods = Query::all("", "Pod").within(&cluster.namespace).labelled(super::LABEL, &cluster.name).metadata_only();
    let left = |seen: &Snapshot| Vec::from_iter(seen.all().map(|pod| format!("{} is being deleted", pod.id())));
    client.until_clear([pods], left).await
}
