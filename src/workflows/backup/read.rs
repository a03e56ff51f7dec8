//! Choosing a backup in a folder, opening it, and saying what it holds.

use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::json;

use super::{Backup, Place, STAGE, Unpack, subject_of};
use crate::{
    config::install::InstallConfig,
    exit::{Exit, OrExit},
    manifest::ObjectId,
    operation::Operation,
    plan::{Step, Target},
    report::{self, count},
    storage::encryption::Keys,
    text::indented,
};

const TRANSFER_LIMIT: Duration = Duration::from_hours(1);

pub(super) fn transfer_step(name: String) -> Step {
    Step::new(STAGE, name).limit(None, TRANSFER_LIMIT, "--timeout")
}

pub(super) fn incomplete(backup: &Backup, place: &Place) -> String {
    let clusters = Vec::from_iter(backup.lacking().iter().map(ToString::to_string));
    format!("{place} is incomplete, as it lacks the etcd of {}", report::some_of(&clusters, ", "))
}

/// Puts what it holds into the outcome, and returns the same in words.
pub fn describe(backup: &Backup, place: &Place, operation: &Operation) -> String {
    let providers = &backup.index.providers;
    let clusters = backup.clusters();
    operation.outcome.field("backup", place.to_string());
    operation.outcome.add_to_headline(place.file.clone());
    operation.outcome.field("created", backup.index.created);
    operation.outcome.field(
        "providers",
        Vec::from_iter(providers.iter().map(|it| json!({"name": it.label, "version": it.version}))),
    );
    operation.outcome.field("clusters", &clusters);
    operation.outcome.field("snapshots", &backup.index.snapshots);
    operation.outcome.field("complete", backup.lacking().is_empty());
    let counts = [(providers.len(), "provider"), (clusters.len(), "cluster"), (backup.objects.len(), "object")];
    let [providers, clusters, objects] = counts.map(|(number, noun)| count(number, noun));
    format!("{providers}, {clusters}, {objects} and {}", count(backup.index.snapshots.len(), "etcd snapshot"))
}

/// That of `--from`, or else where the file has its backups go.
pub fn source(from: Option<&Place>, config: Option<&InstallConfig>) -> Result<Place> {
    match (from, config.and_then(|config| config.backup.as_ref())) {
        (Some(from), _) => Ok(from.clone()),
        (None, Some(settings)) => settings.to.parse().map_err(anyhow::Error::msg),
        (None, None) => Err(Exit::Usage.error("give --from, or an install-config that has `backup.to`")),
    }
}

async fn find(source: &Place, cluster: Option<&ObjectId>, operation: &Operation) -> Result<Vec<Place>> {
    let subject = cluster.map(|cluster| subject_of(Some(cluster), None));
    operation.run_without_a_step(source.newest_first(subject.as_deref())).await
}

async fn open(place: &Place, unpack: Unpack, operation: &Operation) -> Result<Backup> {
    let open = async {
        let keys = Keys::from_environment()?;
        let opened = place.read(move |sealed| Backup::open(sealed, &keys, &unpack)).await;
        opened.with_context(|| format!("cannot use {place}")).or_exit(Exit::Invalid)
    };
    operation
        .engine
        .perform(transfer_step("Read the backup".into()).on(Target::Host).fails_as(Exit::Invalid), open)
        .await
}

/// The file that is named, or else the newest in the folder that has the data of `cluster`, or of all its clusters.
pub async fn choose(source: &Place, cluster: Option<&ObjectId>, operation: &Operation) -> Result<(Backup, Place)> {
    let mut passed_over = None;
    let mut identity = None;
    for place in find(source, cluster, operation).await? {
        let backup = open(&place, cluster.cloned().map_or(Unpack::All, Unpack::Of), operation).await?;
        // Those before it are of an earlier cluster of that name.
        let found = cluster.map(|cluster| backup.identity_of(cluster));
        if *identity.get_or_insert(found.clone()) != found {
            break;
        }
        let lacking = backup.lacking_for_restore();
        if source.file.is_some() || cluster.map_or(lacking.is_empty(), |cluster| !lacking.contains(cluster)) {
            return Ok((backup, place));
        }
        // An older one would silently lack the machines that have come since.
        if cluster.is_none() {
            let remedy = "give --from that file to restore what it has, or an older one that `ctl backup list` shows";
            return Err(Exit::Invalid.error(format!("nothing was restored: {}; {remedy}", incomplete(&backup, &place))));
        }
        report::warn(format!("{}; trying the backup before it", incomplete(&backup, &place)));
        passed_over.get_or_insert(place);
    }
    let newest = passed_over.unwrap_or_else(|| source.clone());
    Err(Exit::Invalid.error(format!(
        "nothing was restored, as no backup in {source} has the cluster's etcd; to restore only its objects, pass --from {newest}"
    )))
}

/// With `unpack`, it returns the backup with those snapshots.
pub async fn verify(
    source: &Place,
    cluster: Option<&ObjectId>,
    unpack: Unpack,
    operation: &Operation,
) -> Result<Backup> {
    let place = find(source, cluster, operation).await?.into_iter().next().context("there is no backup")?;
    let backup = open(&place, unpack, operation).await?;
    let contents = describe(&backup, &place, operation);
    if let Some(cluster) = cluster.filter(|cluster| !backup.clusters().contains(cluster)) {
        return Err(Exit::Invalid.error(format!("{source} holds no backup of {cluster}; run `ctl backup create`")));
    }
    if !backup.lacking().is_empty() {
        return Err(Exit::Invalid.error(format!("{}; it holds {contents}", incomplete(&backup, &place))));
    }
    let clusters = Vec::from_iter(backup.clusters().iter().map(ToString::to_string));
    operation.outcome.data(format!(
        "{place} is whole. It is of {:.0}, and holds {contents}.{}\n",
        backup.index.created,
        indented(&clusters)
    ));
    Ok(backup)
}
