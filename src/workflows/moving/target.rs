//! The cluster that objects go to.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use futures::future::try_join_all;
use serde_json::{Value, json};

use super::{
    graph::{Graph, Item, uid},
    source::PAUSED_BY_MOVE,
};
use crate::{
    capi,
    k8s::Client,
    manifest::{Object, ObjectId},
    providers::inventory::Inventory,
    report,
    version::Version,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Existing {
    /// It is the copy of an interrupted run, and may be out of date.
    Overwrite,
    Keep,
}

pub fn missing_providers(source: &Inventory, target: &Inventory) -> Vec<String> {
    let lack = |entry: &crate::providers::inventory::Entry| match target.default_version(&entry.id()) {
        None => Some(format!("the target has no {}; run `ctl init` for it there", entry.name)),
        Some(found) if found.parse::<Version>().ok() < entry.version.parse().ok() => {
            Some(format!("the target has {} {found}, older than {}; upgrade it first", entry.name, entry.version))
        }
        Some(_) => None,
    };
    source.entries.iter().filter_map(lack).collect()
}

/// The target's own Clusters that have the name of one that moves.
pub async fn clashes(client: &Client, graph: &Graph) -> Result<Vec<String>> {
    let live = try_join_all(
        graph.objects().filter(|object| object.is(capi::GROUP, "Cluster")).map(|cluster| client.get_like(cluster)),
    )
    .await?;
    let foreign = live.iter().flatten().filter(|cluster| cluster.annotation(PAUSED_BY_MOVE).is_none());
    Ok(foreign
        .map(|cluster| format!("the target already has a {} of its own; move or delete that one", cluster.id()))
        .collect())
}

pub async fn create(client: &Client, graph: &Graph, existing: Existing) -> Result<()> {
    let namespaces: BTreeSet<&str> = graph.objects().map(Object::namespace).filter(|name| !name.is_empty()).collect();
    for name in namespaces {
        if client.get(&ObjectId::namespace(name)).await?.is_none() {
            client.create(&Object::new("v1", "Namespace", "", name)).await?;
        }
    }
    let mut new_uids = HashMap::new();
    for wave in &graph.waves {
        let created = try_join_all(wave.iter().map(|item| create_one(client, item, &new_uids, existing))).await?;
        new_uids.extend(wave.iter().map(|item| uid(&item.object)).zip(created));
    }
    Ok(())
}

/// Returns the UID that the object has in the target.
async fn create_one(
    client: &Client,
    item: &Item,
    new_uids: &HashMap<&str, String>,
    existing: Existing,
) -> Result<String> {
    let original = &item.object;
    let mut copy = original.without_server_fields();
    let _ =
        ["generateName", "deletionTimestamp", "deletionGracePeriodSeconds"].map(|key| copy.remove("/metadata", key));
    let renumbered = |reference: &Value| {
        // A reference to an owner that is not there would have the garbage collector delete the copy.
        let Some(new) = new_uids.get(reference["uid"].as_str()?) else {
            report::warn(format!(
                "{} moves without its owner {} {}",
                original.id(),
                reference["kind"].as_str()?,
                reference["name"].as_str()?
            ));
            return None;
        };
        let mut reference = reference.clone();
        reference["uid"] = new.as_str().into();
        Some(reference)
    };
    copy.set(
        &["metadata", "ownerReferences"],
        original.items("/metadata/ownerReferences").iter().filter_map(renumbered).collect::<Value>(),
    );

    let written = match client.get_like(&copy).await? {
        Some(live) if existing == Existing::Keep || item.is_shared => return Ok(uid(&live).into()),
        Some(live) => client.replace(&copy, &live).await?,
        None => client.create(&copy).await?,
    };
    // Controllers that use server-side apply can drop a field only while they still own it.
    if original.has("/metadata/managedFields") {
        client
            .patch(&copy.id(), &json!({"metadata": {"managedFields": original["metadata"]["managedFields"]}}))
            .await?;
    }
    Ok(uid(&written).into())
}
