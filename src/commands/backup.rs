//! `backup create`, `list` and `verify`.

use std::{num::NonZeroUsize, time::Duration};

use anyhow::{Context as _, Result};
use serde_json::json;

use super::{Context, approval::Ask};
use crate::{
    cli::{BackupCreate, BackupSource},
    config::install::LOCAL,
    exit::{Exit, OrExit},
    hosted::ControlPlane,
    k8s::{Change, Client},
    management::{Choice, OpenFor, Plane, PlaneKind, Presence},
    manifest::ObjectId,
    plan::{Deletion, Mode, Plan, Step, Target},
    platforms::local,
    providers::setup::Setup,
    report::{self, count},
    storage::encryption::Keys,
    ui::{Reply, age, indented, table},
    workflows::{
        backup::{Backup, Origin, Place, STAGE, snapshot, subject_of},
        moving::SavedObjects,
    },
};

const TRANSFER_LIMIT: Duration = Duration::from_hours(1);

fn transfer_step(name: String) -> Step {
    Step::new(STAGE, name).limit(None, TRANSFER_LIMIT, "--timeout")
}

pub async fn create(arguments: &BackupCreate, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let BackupCreate { cluster, to, keep, .. } = arguments;
    if keep.is_some() && to.file.is_some() {
        return Err(Exit::Usage.error("--keep needs --to to be a folder or a prefix"));
    }
    if cluster.namespace.is_some() && !cluster.is_given() {
        return Err(
            Exit::Usage.error("a backup is of every namespace, or of one cluster; leave out -n, or name the cluster")
        );
    }
    let choice = if cluster.is_given() { Some(context.find(cluster).await?) } else { None };
    // A file that asks for unencrypted state has not asked for unencrypted backups.
    let in_file = choice.as_ref().and_then(|choice| Some(choice.config.as_ref()?.state.clone()?.encryption.recipients));
    let asked = cluster.location.state.encryption().unwrap_or_default();
    let protection =
        Keys::from_environment()?.protection(&asked, &in_file.unwrap_or_default()).context("no backup was made")?;

    let (backup, is_whole) = match &choice {
        Some(choice) => of_cluster(choice, context).await?,
        None => {
            let plane = context.management().await?;
            let providers = context.unannounced(Setup::read_all(&plane.client)).await?;
            collect(&plane, PlaneKind::Cluster, None, providers, context).await?
        }
    };
    let subject = subject_of(choice.as_ref().map(|choice| &choice.cluster), backup.index.origin.uid.as_deref());
    let place = to.for_new(&subject, backup.index.created, protection.suffix());
    // One without a snapshot must not push out those that have it.
    let old = context.unannounced(outdated(to, &subject, keep.filter(|_| is_whole))).await?;
    let deletions =
        Vec::from_iter(old.iter().map(|it| Deletion::described(it.to_string(), "of --keep").on(Target::Host)));

    let mut plan = Plan::default();
    plan.then(transfer_step(format!("Write {place}")).on(Target::Host), async {
        place.write(backup.seal(&protection)?).await.map(|()| Change::Made)
    });
    if !old.is_empty() {
        plan.then(Step::new(STAGE, "Delete the older backups").on(Target::Host).deleting(&deletions), async {
            futures::future::try_join_all(old.iter().map(Place::delete)).await.map(|_| Change::Made)
        });
    }
    context.approve(&to.to_string(), &deletions, Ask::Never, reply).await?;
    reply.field("complete", is_whole);
    let contents = describe(&backup, &place, reply);
    context.carry_out(plan, &format!("Wrote {place}, with {contents}."), reply).await
}

async fn of_cluster(choice: &Choice, context: &Context<'_>) -> Result<(Backup, bool)> {
    if choice.assets.living().is_some_and(|metadata| metadata.pivot.is_some()) {
        return Err(Exit::Invalid.error("the cluster's pivot is unfinished; run `ctl provision` first"));
    }
    // An embedded plane is read from a copy, on which no controller runs.
    let management = context.open(choice, OpenFor::DryRun).await?;
    let (plane, kind, cluster) = (&management.plane, management.kind, &management.cluster);
    let exists = async {
        Ok(management.presence != Presence::Absent
            && (plane.client.get_metadata(cluster).await?.is_some()
                || ControlPlane::behind(&plane.client, cluster, None).await?.is_some()))
    };
    if !context.unannounced(exists).await? {
        return Err(choice.unknown());
    }
    if choice.platform != LOCAL {
        let providers = context.unannounced(management.providers()).await?;
        return collect(plane, kind, Some(cluster), providers, context).await;
    }
    let take = async {
        let mut backup = Backup::new(Origin::of(plane, kind).await?, Vec::new(), Vec::new());
        backup.add_snapshot(cluster, local::recovery::snapshot(&choice.assets.local()).await?);
        Ok((backup, true))
    };
    context.engine.perform(transfer_step("Take a snapshot of etcd".into()).fails_as(Exit::Machine), take).await
}

/// Also says whether it has every snapshot.
async fn collect(
    plane: &Plane,
    kind: PlaneKind,
    only: Option<&ObjectId>,
    providers: Vec<Setup>,
    context: &Context<'_>,
) -> Result<(Backup, bool)> {
    let read = async {
        let objects = SavedObjects::collect(&plane.client, kind, only.filter(|_| kind == PlaneKind::Cluster)).await?;
        Ok(Backup::new(Origin::of(plane, kind).await?, providers, objects))
    };
    let mut backup = context.check("Read the objects", read).await?;
    // Without its keys, a hosted cluster's objects restore nothing.
    let needs_all = only.is_some_and(|only| backup.hosted_clusters().contains(only));
    let is_whole = add_snapshots(&mut backup, &plane.client, needs_all, context).await?;
    Ok((backup, is_whole))
}

/// Says whether it got them all. A cluster that is down must not keep the others from being backed up.
async fn add_snapshots(backup: &mut Backup, client: &Client, needs_all: bool, context: &Context<'_>) -> Result<bool> {
    let mut is_whole = true;
    for cluster in
        [backup.ssh_clusters(), backup.hosted_clusters()].concat().iter().filter(|_| context.mode == Mode::Run)
    {
        let step = transfer_step(format!("Take a snapshot of the etcd of cluster {}", cluster.name));
        match context.engine.perform(step, async { Ok(snapshot::take(backup, client, cluster).await) }).await? {
            Ok((snapshot, identity)) => {
                backup.add_snapshot(cluster, snapshot);
                if identity.is_some() && identity == backup.index.origin.uid {
                    backup.index.self_managed = Some(cluster.clone());
                }
            }
            Err(error) if needs_all => return Err(error.context("no backup was made")),
            Err(error) => {
                is_whole = false;
                report::warn(format!(
                    "the backup has no etcd snapshot of cluster {}, and no older one is deleted: {error:#}",
                    cluster.name
                ));
            }
        }
    }
    Ok(is_whole)
}

/// The backups that go once there is a new one.
async fn outdated(folder: &Place, subject: &str, keep: Option<NonZeroUsize>) -> Result<Vec<Place>> {
    let Some(keep) = keep.filter(|_| !folder.is_missing_folder()) else { return Ok(Vec::new()) };
    let newest_first = folder.list().await?.into_iter().rev().filter(|backup| backup.of == subject);
    Ok(newest_first.skip(keep.get() - 1).map(|backup| folder.with(&backup.name)).collect())
}

/// Returns the same in words.
pub fn describe(backup: &Backup, place: &Place, reply: &mut Reply) -> String {
    let (providers, clusters) = (&backup.index.providers, backup.clusters());
    reply.field("backup", place.to_string());
    reply.field("created", backup.index.created);
    reply.field(
        "providers",
        Vec::from_iter(providers.iter().map(|it| json!({"name": it.label, "version": it.version}))),
    );
    reply.field("clusters", &clusters);
    reply.field("snapshots", Vec::from_iter(backup.snapshots.keys()));
    let counts = [(providers.len(), "provider"), (clusters.len(), "cluster"), (backup.objects.len(), "object")];
    let [providers, clusters, objects] = counts.map(|(number, noun)| count(number, noun));
    format!("{providers}, {clusters}, {objects} and {}", count(backup.snapshots.len(), "etcd snapshot"))
}

pub async fn list(arguments: &BackupSource, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let backups = context.check_input("List the backups", arguments.from.list()).await?;
    if backups.is_empty() {
        report::info(format!("{} holds no backup.", arguments.from));
    } else {
        let rows =
            backups.iter().map(|it| [it.name.clone(), age(it.created), indicatif::HumanBytes(it.bytes).to_string()]);
        reply.data(table::render(["NAME", "AGE", "SIZE"], rows));
    }
    reply.field("backups", backups);
    Ok(())
}

/// `cluster` is the one whose backup to take from a folder that has those of several.
pub async fn open(source: &Place, cluster: Option<&ObjectId>, context: &Context<'_>) -> Result<(Backup, Place)> {
    let open = async {
        let place = source.newest(cluster.map(|cluster| subject_of(Some(cluster), None)).as_deref()).await?;
        let opened = async { Backup::open(&place.read().await?, &Keys::from_environment()?) };
        Ok((opened.await.with_context(|| format!("cannot use {place}")).or_exit(Exit::Invalid)?, place))
    };
    context.engine.perform(transfer_step("Read the backup".into()).on(Target::Host).fails_as(Exit::Invalid), open).await
}

pub async fn verify(arguments: &BackupSource, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let (backup, place) = open(&arguments.from, None, context).await?;
    let contents = describe(&backup, &place, reply);
    let clusters = Vec::from_iter(backup.clusters().iter().map(ToString::to_string));
    reply.data(format!(
        "{place} is whole. It is of {:.0}, and holds {contents}.{}\n",
        backup.index.created,
        indented(&clusters)
    ));
    Ok(())
}
