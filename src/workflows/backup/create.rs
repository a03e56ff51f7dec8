//! `backup create`: collects the objects and the snapshots, writes them, and deletes what `--keep` outdates.

use std::num::NonZeroUsize;

use anyhow::{Context, Result};

use super::{
    Backup, Label, Origin, Place, STAGE,
    read::{describe, incomplete, transfer_step},
    snapshot, subject_of,
};
use crate::{
    exit::Exit,
    hosted::HostedControlPlane,
    k8s::{Client, Effect},
    management::{OpenFor, Plane, PlaneKind, PlaneSelection, Presence},
    manifest::ObjectId,
    operation::{Ask, Change, ClusterSelector, Operation},
    plan::{Deletion, Mode, Plan, Step, Target},
    providers::setup::Setup,
    report::{self},
    storage::encryption::Keys,
    workflows::moving::SavedObjects,
};

pub async fn run(
    cluster: &ClusterSelector,
    to: &Place,
    keep: Option<NonZeroUsize>,
    operation: &Operation,
) -> Result<()> {
    let choice = if cluster.is_given() { Some(operation.find(cluster).await?) } else { None };
    // A file that asks for unencrypted state has not asked for unencrypted backups.
    let in_file = choice.as_ref().and_then(|choice| Some(choice.config.as_ref()?.state.clone()?.encryption.recipients));
    let asked = cluster.location.state.encryption().unwrap_or_default();
    let protection =
        Keys::from_environment()?.protection(&asked, &in_file.unwrap_or_default()).context("no backup was made")?;

    // Now, as a passphrase takes much memory, and little else is in use yet.
    let encryptor = protection.encryptor()?;

    let backup = match &choice {
        Some(choice) => of_cluster(choice, operation).await?,
        None => {
            let plane = operation.management().await?;
            let providers = operation.run_without_a_step(Setup::read_all(&plane.client)).await?;
            collect(&plane, PlaneKind::Cluster, None, providers, operation).await?
        }
    };
    let only = choice.as_ref().map(|choice| &choice.cluster);
    let label = Label {
        of: subject_of(only, backup.index.origin.uid.as_deref()),
        identity: only.map(|cluster| backup.identity_of(cluster)),
        created: backup.index.created,
        complete: operation.mode == Mode::Preview || backup.lacking().is_empty(),
    };
    let place = to.for_new(&label, protection.suffix());
    let old = operation.run_without_a_step(outdated(to, &label, keep)).await?;
    let deletions =
        Vec::from_iter(old.iter().map(|it| Deletion::described(it.to_string(), "of --keep").on(Target::Host)));

    let mut plan = Plan::default();
    plan.then(transfer_step(format!("Write {place}")).on(Target::Host), async {
        place.write(backup.sealer(encryptor)?).await.map(|()| Effect::Changed)
    });
    if !old.is_empty() {
        plan.then(Step::new(STAGE, "Delete the older backups").on(Target::Host).deleting(&deletions), async {
            futures::future::try_join_all(old.iter().map(Place::delete)).await.map(|_| Effect::Changed)
        });
    }
    let contents = describe(&backup, &place, operation);
    operation.outcome.field("complete", label.complete);
    operation
        .carry_out(
            Change::new(plan)
                .asking(to.to_string(), Ask::Never)
                .ending_with(format!("Wrote {place}, with {contents}.")),
        )
        .await?;
    if label.complete {
        return Ok(());
    }
    Err(Exit::Machine.error(format!("{}; it is kept, and no older backup was deleted", incomplete(&backup, &place))))
}

async fn of_cluster(choice: &PlaneSelection, operation: &Operation) -> Result<Backup> {
    choice.refuse_unfinished_pivot("run `ctl provision` first")?;
    // An embedded plane is read from a copy, on which no controller runs.
    let management = operation.open(choice, OpenFor::DryRun).await?;
    let plane = &management.plane;
    let kind = management.kind;
    let cluster = &management.cluster;
    let exists = async {
        Ok(management.presence != Presence::Absent
            && (plane.client.get_metadata(cluster).await?.is_some()
                || HostedControlPlane::of_cluster(&plane.client, cluster, None).await?.is_some()))
    };
    if !operation.run_without_a_step(exists).await? {
        return Err(choice.unknown());
    }
    if !choice.platform().runs_on_this_host() {
        let providers = operation.run_without_a_step(management.providers()).await?;
        return collect(plane, kind, Some(cluster), providers, operation).await;
    }
    let take = async {
        let mut backup = Backup::new(Origin::of(plane, kind).await?, Vec::new(), Vec::new());
        backup.add_snapshot(cluster, choice.platform().snapshot(&choice.assets.local()).await?.into());
        Ok(backup)
    };
    operation.engine.perform(transfer_step("Take a snapshot of etcd".into()).fails_as(Exit::Machine), take).await
}

async fn collect(
    plane: &Plane,
    kind: PlaneKind,
    only: Option<&ObjectId>,
    providers: Vec<Setup>,
    operation: &Operation,
) -> Result<Backup> {
    let read = async {
        let only = if kind.lives_in_directory() { None } else { only };
        let objects = SavedObjects::collect(&plane.client, kind, only).await?;
        Ok(Backup::new(Origin::of(plane, kind).await?, providers, objects))
    };
    let mut backup = operation.check("Read the objects", read).await?;
    // Without its keys, a hosted cluster's objects restore nothing.
    let needs_all = only.is_some_and(|only| backup.hosted_clusters().contains(only));
    if operation.mode == Mode::Run {
        add_snapshots(&mut backup, &plane.client, needs_all, operation).await?;
    }
    Ok(backup)
}

/// A cluster that is down must not keep the others from being backed up.
async fn add_snapshots(backup: &mut Backup, client: &Client, needs_all: bool, operation: &Operation) -> Result<()> {
    for cluster in &backup.lacking() {
        let step = transfer_step(format!("Take a snapshot of the etcd of cluster {}", cluster.name));
        match operation.engine.perform(step, async { Ok(snapshot::take(backup, client, cluster).await) }).await? {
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
