//! The cluster that objects go to.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use futures::future::try_join_all;
use k8s_openapi::{api::apps::v1::Deployment, apimachinery::pkg::apis::meta::v1::OwnerReference};

use super::graph::{Graph, Item};
use crate::{
    capi::{self, MOVED_FROM, PAUSED_BY_MOVE},
    exit::Exit,
    inventory::PROVIDER_LABEL,
    k8s::{Cause, Client, Query, Reason},
    manifest::{Object, ObjectId},
    providers::inventory::ProviderList,
    report,
    version::Version,
};

/// What becomes of a copy that an earlier run made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Existing {
    /// It may be out of date.
    Overwrite,
    Keep,
}

pub fn missing_providers(source: &ProviderList, target: &ProviderList) -> Vec<String> {
    let lack = |entry: &crate::providers::inventory::Entry| match target.default_version(&entry.id()) {
        None => Some(format!("the target has no {}; run `ctl init` for it there", entry.name)),
        Some(found) if found.parse::<Version>().ok() < entry.version.parse().ok() => {
            Some(format!("the target has {} {found}, older than {}; upgrade it first", entry.name, entry.version))
        }
        Some(_) => None,
    };
    source.entries.iter().filter_map(lack).collect()
}

/// Says which of the target's providers would not take over. Only what is seen to be down counts.
pub async fn unready(client: &Client, graph: &Graph) -> Result<Vec<String>> {
    let mut problems = Vec::new();
    for deployment in client.list(&Query::all("apps", "Deployment").with_label(PROVIDER_LABEL)).await? {
        let status = deployment.parse::<Deployment>()?.status.unwrap_or_default();
        if status.observed_generation.is_some() && status.available_replicas.unwrap_or(0) == 0 {
            problems.push(format!("the target's {} has no available pod; mend that first", deployment.id()));
        }
    }
    let is_new_kind = |object: &&Object| graph.objects().any(|crd| crd.is_crd() && crd.defines(object));
    let custom = graph.objects().filter(|object| !object.group().is_empty() && !is_new_kind(object));
    for (api_version, kind) in BTreeSet::from_iter(custom.map(|object| (object.api_version(), object.kind()))) {
        let mut probe = Object::new(api_version, kind, "default", "ctl-probe");
        match client.resource(api_version, kind).await {
            Err(error) if error.cause == Cause::NotServed => {
                problems.push(format!("the target does not serve {kind} of {api_version}; install its provider there"));
                continue;
            }
            Ok(resource) if !resource.namespaced => drop(probe.remove_metadata("namespace")),
            resource => drop(resource?),
        }
        let silence = client.dry_run_once(&probe).await.err().filter(|error| error.reason == Reason::WebhookDown);
        problems.extend(silence.map(|error| format!("the target takes no {kind}: {}", error.message)));
    }
    Ok(problems)
}

pub fn is_copy(live: &Object, original: &Object) -> bool {
    live.annotation(MOVED_FROM) == Some(original.uid())
}

fn says_the_same(live: &Object, original: &Object) -> bool {
    Client::is_satisfied(&original.content(), live)
}

/// A move starts the copy of a hosted control plane last of all.
pub fn has_started(live: &Object) -> bool {
    live.kind() == crate::hosted::KIND && crate::hosted::is_initialized(live)
}

fn conflict(item: &Item, live: &Object) -> Option<String> {
    let original = &item.object;
    let id = live.id();
    if live.is(capi::GROUP, "Cluster") {
        let is_foreign =
            live.annotation(PAUSED_BY_MOVE).is_none() || !is_copy(live, original) && !says_the_same(live, original);
        return is_foreign.then(|| format!("the target already has a {id} of its own; move or delete that one"));
    }
    if has_started(live) {
        return Some(format!("the target already runs a {id}; move or destroy that one"));
    }
    // Others may have come to use the copy of what is shared.
    let fits = live.is_crd() || says_the_same(live, original) || is_copy(live, original) && !item.is_shared;
    (!fits).then(|| format!("the target has another {id}, with other content; rename one, or make them the same"))
}

/// The target's own objects that have the name of one of these, and cannot stand in for it.
pub async fn conflicts<'a>(client: &Client, items: impl Iterator<Item = &'a Item>) -> Result<Vec<String>> {
    let check =
        async |item: &Item| anyhow::Ok(client.get_like(&item.object).await?.and_then(|live| conflict(item, &live)));
    Ok(try_join_all(items.map(check)).await?.into_iter().flatten().collect())
}

/// The copies that an unfinished move has made of what was to leave the source, owners last.
pub async fn copies(client: &Client, graph: &Graph) -> Result<Vec<Object>> {
    let copy_of = async |original| anyhow::Ok(client.get_like(original).await?.filter(|live| is_copy(live, original)));
    let copies = Vec::from_iter(try_join_all(graph.leaving().map(copy_of)).await?.into_iter().flatten().rev());
    let is_running = |copy: &&Object| copy.is(capi::GROUP, "Cluster") && !capi::is_paused(copy) || has_started(copy);
    match copies.iter().find(is_running) {
        Some(cluster) => {
            Err(Exit::Invalid.error(format!("the target already runs {}; pause it there first", cluster.id())))
        }
        None => Ok(copies),
    }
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
        new_uids.extend(wave.iter().map(|item| item.object.uid()).zip(created));
        client.until_established(wave.iter().map(|item| &item.object).filter(|object| object.is_crd())).await?;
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
    let _ = ["generateName", "deletionTimestamp", "deletionGracePeriodSeconds"].map(|key| copy.remove_metadata(key));
    copy.set_annotation(MOVED_FROM, original.uid());
    let renumbered = |owner: OwnerReference| {
        // A reference to an owner that is not there would have the garbage collector delete the copy.
        let Some(uid) = new_uids.get(owner.uid.as_str()) else {
            // What is shared also has owners that stay.
            let say = if item.is_shared { report::debug } else { report::warn };
            say(format!("{} moves without its owner {} {}", original.id(), owner.kind, owner.name));
            return None;
        };
        Some(OwnerReference { uid: uid.clone(), ..owner })
    };
    copy.set(&["metadata", "ownerReferences"], Vec::from_iter(original.owners().filter_map(renumbered)));
    let written = match client.get_like(&copy).await? {
        Some(live) if existing == Existing::Keep => return Ok(live.uid().into()),
        Some(live) if item.is_shared || !is_copy(&live, original) => {
            return conflict(item, &live).map_or(Ok(live.uid().into()), |conflict| Err(Exit::Invalid.error(conflict)));
        }
        Some(live) => client.replace(&copy, &live).await?,
        None => client.create(&copy).await?,
    };
    // Controllers that use server-side apply can drop a field only while they still own it.
    if !original.managed_fields().is_empty() {
        client.set_field(&copy.id(), &["metadata", "managedFields"], original.managed_fields()).await?;
    }
    Ok(written.uid().into())
}
