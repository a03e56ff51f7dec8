//! Checks of new objects against the live ones, made before any is touched.

use std::collections::BTreeSet;

use anyhow::Result;
use futures::future::{join_all, try_join_all};
use serde_json::Value;

use super::{Migration, Update};
use crate::{
    k8s::{Cause, Client, Query},
    manifest::{Object, ObjectId},
    providers::{installed::Installed, upgrade::Deletion},
    report,
};

fn version_names(crd: &Object) -> Vec<String> {
    crd.crd().versions.into_iter().map(|version| version.name).collect()
}

/// The new CRD with the versions that it drops still listed, which is all that the server accepts for now.
fn bridge(new: &Object, live: &Object) -> Object {
    let names = version_names(new);
    let dropped =
        live.items("/spec/versions").iter().filter(|version| !names.iter().any(|name| version["name"] == *name));
    let idle = dropped.cloned().map(|mut version| {
        (version["served"], version["storage"]) = (false.into(), false.into());
        version
    });
    let mut bridge = new.clone();
    bridge.set(&["spec", "versions"], new.items("/spec/versions").iter().cloned().chain(idle).collect::<Value>());
    bridge
}

/// Works out the migrations and the pruning, and has the server try every object. Adds what it refuses to `problems`.
pub async fn update<'a>(
    client: &Client,
    objects: &[Object],
    owned: impl Iterator<Item = &'a Object>,
    installed: &Installed,
    wanted: &BTreeSet<ObjectId>,
) -> Result<(Update, Vec<String>)> {
    let mut update = Update::default();
    let mut problems = Vec::new();
    let mut bridges = Vec::new();
    for (new, live) in
        objects.iter().filter(|object| object.is_crd()).filter_map(|new| Some((new, installed.get(&new.id())?)))
    {
        let names = version_names(new);
        if live.items("/status/storedVersions").iter().all(|stored| names.iter().any(|name| stored == name)) {
            continue;
        }
        let keeps_storage = names.contains(&live.storage_version());
        if !keeps_storage && client.has_any(&Query::instances_of(live)).await? {
            problems.push(format!(
                "{} stores its objects as {}, which that release does not have, so they could not be read; choose a release that has it",
                live.id(),
                live.storage_version()
            ));
        }
        bridges.push(bridge(new, live));
        update.migrations.push(Migration { live: live.clone(), bridge: (!keeps_storage).then(|| bridge(new, live)) });
    }

    let is_wanted = |object: &Object| {
        wanted.contains(&object.id())
            || (object.namespace().is_empty()
                && wanted.iter().any(|id| id.name == object.name() && object.is(&id.group, &id.kind)))
    };
    let dropped: Vec<&Object> = owned.filter(|object| !is_wanted(object) && !object.is("", "Namespace")).collect();
    let in_use = try_join_all(
        dropped
            .iter()
            .map(async |object| anyhow::Ok(object.is_crd() && client.has_any(&Query::instances_of(object)).await?)),
    )
    .await?;
    for (object, is_in_use) in dropped.into_iter().zip(in_use) {
        if is_in_use {
            report::warn(format!(
                "keeping {}, which that release does not have, because it holds objects",
                object.id()
            ));
        } else {
            update.dropped.push(Deletion::of(object, "the release no longer has it"));
        }
    }

    let new = objects.iter().filter(|object| installed.get(&object.id()).is_none());
    problems.extend(crate::providers::conflicts(client, new).await?);

    let trials =
        objects.iter().map(|object| bridges.iter().find(|bridge| bridge.id() == object.id()).unwrap_or(object));
    for error in join_all(trials.map(|object| client.dry_run(object))).await.into_iter().filter_map(Result::err) {
        match error.cause {
            Cause::Invalid | Cause::Other => problems.push(error.to_string()),
            // Its namespace or its CRD comes with the release.
            Cause::NotFound | Cause::NotServed => {}
            _ => return Err(error.into()),
        }
    }
    Ok((update, problems))
}
