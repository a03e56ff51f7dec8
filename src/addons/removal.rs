//! Removing an add-on's objects, and only those.

use anyhow::Result;
use futures::future::try_join_all;

use super::{AddonClients, inventory::Inventory};
use crate::{
    config::install::addons::AddonTarget,
    k8s::{Change, Client, removal},
    manifest::{Object, ObjectId},
    report,
};

pub(super) const KEEP: &str = "ctl.cluster.x-k8s.io/keep";

/// Those of `ids` that exist, are the add-on's, and are not marked to stay.
pub(super) async fn removable(client: &Client, inventory: &Inventory, ids: &[ObjectId]) -> Result<Vec<Object>> {
    let live = try_join_all(ids.iter().map(|id| client.get(id))).await?;
    let is_kept = |object: &Object| object.annotation(KEEP) == Some("true");
    Ok(live.into_iter().flatten().filter(|object| inventory.owns(object) && !is_kept(object)).collect())
}

/// Each group is gone before the next goes, so that a controller outlives its custom resources, and a pod its Secrets.
pub(super) async fn prune(client: &Client, inventory: &Inventory, ids: &[ObjectId]) -> Result<Change> {
    let doomed = Vec::from_iter(removable(client, inventory, ids).await?.iter().map(Object::id));
    let rank = |id: &ObjectId| match (id.group.as_str(), id.kind.as_str()) {
        _ if removal::is_container(id) => 4,
        ("", "Secret") => 3,
        ("", "Pod") | ("apps" | "batch", _) => 2,
        ("", "ConfigMap" | "ServiceAccount" | "PersistentVolumeClaim") | ("rbac.authorization.k8s.io", _) => 2,
        (group, _) if group.contains('.') && (!group.ends_with(".k8s.io") || group.ends_with("x-k8s.io")) => 0,
        _ => 1,
    };
    let mut change = Change::None;
    for turn in 0..4 {
        change = change
            .max(removal::remove_with_dependants(client, doomed.iter().filter(|id| rank(id) == turn).cloned()).await?);
    }
    for id in doomed.iter().filter(|id| removal::is_container(id)) {
        if removal::remove_if_empty(client, id, id).await? {
            removal::await_container(client, id).await?;
            change = Change::Made;
        }
    }
    Ok(change)
}

/// Removes an add-on, but for the objects that `stays` picks, and last its inventory.
pub async fn remove(
    clients: &AddonClients,
    inventory: &Inventory,
    stays: impl Fn(&ObjectId) -> bool,
) -> Result<Change> {
    clients.management.hold_guard().await?;
    let ids = Vec::from_iter(inventory.ids().filter(|id| !stays(id)).cloned());
    prune(clients.client(inventory.target).await?, inventory, &ids).await?;
    Ok(clients.management.delete(&inventory.id()).await?.into())
}

/// For a cluster that is about to go. One that does not answer must still be removable.
pub async fn remove_side(clients: &AddonClients, side: AddonTarget, is_running: bool) -> Result<Change> {
    let mut inventories = Inventory::of(&clients.management, &clients.cluster).await?;
    inventories.retain(|inventory| inventory.target == side);
    let lost = |error| report::warn(format!("whatever the cluster's add-ons own outside it will stay: {error:#}"));
    let answers = !inventories.is_empty()
        && (side == AddonTarget::Management || is_running && clients.client(side).await.map_err(lost).is_ok());
    for inventory in &inventories {
        if answers {
            remove(clients, inventory, |_| false).await?;
        } else {
            clients.management.delete(&inventory.id()).await?;
        }
    }
    Ok((!inventories.is_empty()).into())
}
