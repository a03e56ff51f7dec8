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
    management::{OpenFor, Plane, PlaneKind, PlaneSelection, Presence},
    manifest::ObjectId,
    plan::{Deletion, Mode, Plan, Step, Target},
    platforms::local,
    providers::setup::Setup,
    report::{self, count},
    storage::encryption::Keys,
    ui::{Reply, age, indented, table},
    workflows::{
        backup::{Backup, Label, Origin, Place, STAGE, Unpack, snapshot, subject_of},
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

    // Now, as a passphrase takes much memory, and little else is in use yet.
    let encryptor = protection.encryptor()?;

    let backup = match &choice {
        Some(choice) => of_cluster(choice, context).await?,
        None => {
            let plane = context.management().await?;
            let providers = context.run_without_a_step(Setup::read_all(&plane.client)).await?;
            collect(&plane, PlaneKind::Cluster, None, providers, context).await?
        }
    };
    let only = choice.as_ref().map(|choice| &choice.cluster);
    let label = Label {
        of: subject_of(only, backup.index.origin.uid.as_deref()),
        identity: only.map(|cluster| backup.identity_of(cluster)),
        created: backup.index.created,
        complete: context.mode == Mode::Preview || backup.lacking().is_empty(),
    };
    let place = to.for_new(&label, protection.suffix());
    let old = context.run_without_a_step(outdated(to, &label, *keep)).await?;
    let deletions =
        Vec::from_iter(old.iter().map(|it| Deletion::described(it.to_string(), "of --keep").on(Target::Host)));

    let mut plan = Plan::default();
    plan.then(transfer_step(format!("Write {place}")).on(Target::Host), async {
        place.write(backup.sealer(encryptor)?).await.map(|()| Change::Made)
    });
    if !old.is_empty() {
        plan.then(Step::new(STAGE, "Delete the older backups").on(Target::Host).deleting(&deletions), async {
            futures::future::try_join_all(old.iter().map(Place::delete)).await.map(|_| Change::Made)
        });
    }
    context.approve(&to.to_string(), &deletions, Ask::Never, reply).await?;
    let contents = describe(&backup, &place, reply);
    reply.field("complete", label.complete);
    context.carry_out(plan, &format!("Wrote {place}, with {contents}."), reply).await?;
    if label.complete {
        return Ok(());
    }
    Err(Exit::Machine.error(format!("{}; it is kept, and no older backup was deleted", incomplete(&backup, &place))))
}

fn incomplete(backup: &Backup, place: &Place) -> String {
    let clusters = Vec::from_iter(backup.lacking().iter().map(ToString::to_string));
    format!("{place} is incomplete, as it lacks the etcd of {}", report::some_of(&clusters, ", "))
}

async fn of_cluster(choice: &PlaneSelection, context: &Context<'_>) -> Result<Backup> {
    if choice.assets.metadata_unless_destroyed().is_some_and(|metadata| metadata.pivot.is_some()) {
        return Err(Exit::Invalid.error("the cluster's pivot is unfinished; run `ctl provision` first"));
    }
    // An embedded plane is read from a copy, on which no controller runs.
    let management = context.open(choice, OpenFor::DryRun).await?;
    let plane = &management.plane;
    let kind = management.kind;
    let cluster = &management.cluster;
    let exists = async {
        Ok(management.presence != Presence::Absent
            && (plane.client.get_metadata(cluster).await?.is_some()
                || ControlPlane::of_cluster(&plane.client, cluster, None).await?.is_some()))
    };
    if !context.run_without_a_step(exists).await? {
        return Err(choice.unknown());
    }
    if choice.platform != LOCAL {
        let providers = context.run_without_a_step(management.providers()).await?;
        return collect(plane, kind, Some(cluster), providers, context).await;
    }
    let take = async {
        let mut backup = Backup::new(Origin::of(plane, kind).await?, Vec::new(), Vec::new());
        backup.add_snapshot(cluster, local::recovery::snapshot(&choice.assets.local()).await?.into());
        Ok(backup)
    };
    context.engine.perform(transfer_step("Take a snapshot of etcd".into()).fails_as(Exit::Machine), take).await
}

async fn collect(
    plane: &Plane,
    kind: PlaneKind,
    only: Option<&ObjectId>,
    providers: Vec<Setup>,
    context: &Context<'_>,
) -> Result<Backup> {
    let read = async {
        let only = if kind == PlaneKind::Cluster { only } else { None };
        let objects = SavedObjects::collect(&plane.client, kind, only).await?;
        Ok(Backup::new(Origin::of(plane, kind).await?, providers, objects))
    };
    let mut backup = context.check("Read the objects", read).await?;
    // Without its keys, a hosted cluster's objects restore nothing.
    let needs_all = only.is_some_and(|only| backup.hosted_clusters().contains(only));
    if context.mode == Mode::Run {
        add_snapshots(&mut backup, &plane.client, needs_all, context).await?;
    }
    Ok(backup)
}

/// A cluster that is down must not keep the others from being backed up.
async fn add_snapshots(backup: &mut Backup, client: &Client, needs_all: bool, context: &Context<'_>) -> Result<()> {
    for cluster in &backup.lacking() {
        let step = transfer_step(format!("Take a snapshot of the etcd of cluster {}", cluster.name));
        match context.engine.perform(step, async { Ok(snapshot::take(backup, client, cluster).await) }).await? {
            Ok((snapshot, identity)) => {
                backup.add_snapshot(cluster, snapshot);
                if identity.is_some() && identity == backup.index.origin.uid {
                    backup.index.self_managed = Some(cluster.clone());
                }
            }
            Err(error) if needs_all => return Err(error.context("no backup was made")),
            Err(error) => report::warn(format!("cannot take a snapshot of cluster {}: {error:#}", cluster.name)),
        }
    }
    Ok(())
}

/// The backups that go once there is a new one with this label.
async fn outdated(folder: &Place, label: &Label, keep: Option<NonZeroUsize>) -> Result<Vec<Place>> {
    let Some(keep) = keep else { return Ok(Vec::new()) };
    if folder.is_missing_folder() {
        return Ok(Vec::new());
    }
    let listed = folder.list().await?;
    Ok(label.outdates(&listed, keep.get()).iter().map(|backup| folder.with(&backup.name)).collect())
}

/// Returns the same in words.
pub fn describe(backup: &Backup, place: &Place, reply: &mut Reply) -> String {
    let providers = &backup.index.providers;
    let clusters = backup.clusters();
    reply.field("backup", place.to_string());
    reply.field("created", backup.index.created);
    reply.field(
        "providers",
        Vec::from_iter(providers.iter().map(|it| json!({"name": it.label, "version": it.version}))),
    );
    reply.field("clusters", &clusters);
    reply.field("snapshots", &backup.index.snapshots);
    reply.field("complete", backup.lacking().is_empty());
    let counts = [(providers.len(), "provider"), (clusters.len(), "cluster"), (backup.objects.len(), "object")];
    let [providers, clusters, objects] = counts.map(|(number, noun)| count(number, noun));
    format!("{providers}, {clusters}, {objects} and {}", count(backup.index.snapshots.len(), "etcd snapshot"))
}

pub async fn list(arguments: &BackupSource, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let backups = context.check_input("List the backups", arguments.from.list()).await?;
    if backups.is_empty() {
        report::info(format!("{} holds no backup.", arguments.from));
    } else {
        let rows = backups
            .iter()
            .map(|it| [it.name.clone(), age(it.label.created), indicatif::HumanBytes(it.bytes).to_string()]);
        reply.data(table::render(["NAME", "AGE", "SIZE"], rows));
    }
    reply.field("backups", backups);
    Ok(())
}

async fn find(source: &Place, cluster: Option<&ObjectId>, context: &Context<'_>) -> Result<Vec<Place>> {
    let subject = cluster.map(|cluster| subject_of(Some(cluster), None));
    context.run_without_a_step(source.newest_first(subject.as_deref())).await
}

async fn open(place: &Place, unpack: Unpack, context: &Context<'_>) -> Result<Backup> {
    let open = async {
        let keys = Keys::from_environment()?;
        let opened = place.read(move |sealed| Backup::open(sealed, &keys, &unpack)).await;
        opened.with_context(|| format!("cannot use {place}")).or_exit(Exit::Invalid)
    };
    context.engine.perform(transfer_step("Read the backup".into()).on(Target::Host).fails_as(Exit::Invalid), open).await
}

/// The file that is named, or else the newest in the folder that has the data of `cluster`, or of all its clusters.
pub async fn choose(source: &Place, cluster: Option<&ObjectId>, context: &Context<'_>) -> Result<(Backup, Place)> {
    let mut passed_over = None;
    let mut identity = None;
    for place in find(source, cluster, context).await? {
        let backup = open(&place, cluster.cloned().map_or(Unpack::All, Unpack::Of), context).await?;
        // Those before it are of an earlier cluster of that name.
        let found = cluster.map(|cluster| backup.identity_of(cluster));
        if *identity.get_or_insert(found.clone()) != found {
            break;
        }
        let lacking = backup.lacking();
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

pub async fn verify(arguments: &BackupSource, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let place = find(&arguments.from, None, context).await?.into_iter().next().context("there is no backup")?;
    let backup = open(&place, Unpack::None, context).await?;
    let contents = describe(&backup, &place, reply);
    if !backup.lacking().is_empty() {
        return Err(Exit::Invalid.error(format!("{}; it holds {contents}", incomplete(&backup, &place))));
    }
    let clusters = Vec::from_iter(backup.clusters().iter().map(ToString::to_string));
    reply.data(format!(
        "{place} is whole. It is of {:.0}, and holds {contents}.{}\n",
        backup.index.created,
        indented(&clusters)
    ));
    Ok(())
}
