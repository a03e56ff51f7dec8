//! `backup create`: collects the objects and the snapshots, writes them, and deletes what `--keep` outdates.

use std::{num::NonZeroUsize, rc::Rc};

use anyhow::{Context, Result};

use super::{
    Backup, Label, Origin, Place, STAGE,
    read::{describe, incomplete, transfer_step},
    snapshot, subject_of,
};
use crate::{
    config::install::{InstallConfig, state::Encryption},
    exit::Exit,
    hosted::HostedControlPlane,
    k8s::{Client, Effect},
    management::{Management, OpenFor, Plane, PlaneKind, PlaneSelection, Presence},
    manifest::ObjectId,
    operation::{Ask, Change, ClusterSelector, Operation},
    plan::{Deletion, Mode, Plan, Step, Target},
    providers::setup::Setup,
    report,
    storage::encryption::{Encryptor, Keys},
    workflows::moving::SavedObjects,
};

/// Which snapshots of etcd to take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Snapshots {
    None,
    /// Not those of clusters on a provider's machines.
    Restorable,
    All,
}

pub struct Request<'a> {
    pub cluster: &'a ClusterSelector,
    /// Where these two are not given, the file's `backup` holds.
    pub to: Option<&'a Place>,
    pub keep: Option<NonZeroUsize>,
    pub snapshots: Snapshots,
}

pub async fn run(request: &Request<'_>, operation: &Operation) -> Result<()> {
    let choice = if request.cluster.is_given() { Some(operation.find(request.cluster).await?) } else { None };
    let config = choice.as_ref().and_then(|choice| choice.config.as_deref());
    let flags = request.cluster.location.state.encryption();
    let destination = Destination::new(request.to, request.keep, flags, config)?;
    let snapshots = if operation.mode == Mode::Run { request.snapshots } else { Snapshots::None };
    let backup = match &choice {
        Some(choice) => of_cluster(&*open(choice, operation).await?, snapshots, operation).await?,
        None => {
            let plane = operation.management().await?;
            let providers = operation.run_without_a_step(Setup::read_all(&plane.client)).await?;
            collect(&plane, PlaneKind::Cluster, None, providers, snapshots, operation).await?
        }
    };
    let to = destination.to.to_string();
    let (plan, place) = destination.plan(&backup, choice.as_ref().map(|choice| &choice.cluster), operation).await?;
    let contents = describe(&backup, &place, operation);
    let is_complete = operation.mode == Mode::Preview || backup.lacking().is_empty();
    operation.outcome.field("complete", is_complete);
    let change = Change::new(plan).asking(to, Ask::Never);
    operation.carry_out(change.ending_with(format!("Wrote {place}, with {contents}."))).await?;
    if is_complete {
        return Ok(());
    }
    Err(Exit::Machine.error(format!("{}; it is kept, and no older backup was deleted", incomplete(&backup, &place))))
}

/// Where a new backup goes, and how it is encrypted.
pub struct Destination {
    to: Place,
    keep: Option<NonZeroUsize>,
    encryptor: Encryptor,
    suffix: &'static str,
}

impl Destination {
    /// What the flags give wins over the file. It comes first, as a passphrase takes much memory for a moment.
    pub fn new(
        to: Option<&Place>,
        keep: Option<NonZeroUsize>,
        encryption: Option<Encryption>,
        config: Option<&InstallConfig>,
    ) -> Result<Self> {
        let in_file = config.and_then(|config| config.backup.as_ref());
        let (to, keep, of_file) = match (to, in_file) {
            (Some(to), _) => (to.clone(), keep, None),
            (None, Some(file)) => {
                (file.to.parse().map_err(anyhow::Error::msg)?, keep.or(file.keep), Some(file.encryption.clone()))
            }
            (None, None) => return Err(Exit::Usage.error("give --to, or an install-config that has `backup.to`")),
        };
        // A file that asks for unencrypted state has not asked for unencrypted backups.
        let of_state = config.and_then(|config| Some(config.state.clone()?.encryption.recipients)).unwrap_or_default();
        let asked = encryption.or(of_file).unwrap_or_default();
        let protection = Keys::from_environment()?.protection(&asked, &of_state).context("no backup was made")?;
        Ok(Self { to, keep, encryptor: protection.encryptor()?, suffix: protection.suffix() })
    }

    /// The plan that writes the backup and deletes those that it outdates, and where it will be.
    pub async fn plan<'p>(
        self,
        backup: &'p Backup,
        only: Option<&ObjectId>,
        operation: &Operation,
    ) -> Result<(Plan<'p>, Place)> {
        let label = Label {
            of: subject_of(only, backup.index.origin.uid.as_deref()),
            identity: only.map(|cluster| backup.identity_of(cluster)),
            created: backup.index.created,
            complete: operation.mode == Mode::Preview || backup.lacking().is_empty(),
        };
        let place = self.to.for_new(&label, self.suffix);
        let old = operation.run_without_a_step(outdated(&self.to, &label, self.keep)).await?;
        let deletions =
            Vec::from_iter(old.iter().map(|it| Deletion::described(it.to_string(), "of --keep").on(Target::Host)));
        let mut plan = Plan::default();
        let new = place.clone();
        plan.then(transfer_step(format!("Write {place}")).on(Target::Host), async move {
            new.write(backup.sealer(self.encryptor)?).await.map(|()| Effect::Changed)
        });
        if !old.is_empty() {
            plan.then(Step::new(STAGE, "Delete the older backups").on(Target::Host).deleting(&deletions), async move {
                futures::future::try_join_all(old.iter().map(Place::delete)).await.map(|_| Effect::Changed)
            });
        }
        Ok((plan, place))
    }
}

async fn open(choice: &PlaneSelection, operation: &Operation) -> Result<Rc<Management>> {
    choice.refuse_unfinished_pivot("run `ctl provision` first")?;
    // An embedded plane is read from a copy, on which no controller runs.
    let management = operation.open(choice, OpenFor::Reading).await?;
    let client = management.client();
    let cluster = &management.cluster;
    let exists = async {
        Ok(management.presence != Presence::Absent
            && (client.get_metadata(cluster).await?.is_some()
                || HostedControlPlane::of_cluster(client, cluster, None).await?.is_some()))
    };
    if !operation.run_without_a_step(exists).await? {
        return Err(choice.unknown());
    }
    Ok(management)
}

/// It only reads.
pub async fn of_cluster(management: &Management, snapshots: Snapshots, operation: &Operation) -> Result<Backup> {
    let Management { plane, kind, cluster, .. } = management;
    if !management.platform().runs_on_this_host() {
        let providers = operation.run_without_a_step(management.providers()).await?;
        return collect(plane, *kind, Some(cluster), providers, snapshots, operation).await;
    }
    let take = async {
        let mut backup = Backup::new(Origin::of(plane, *kind).await?, Vec::new(), Vec::new());
        backup.add_snapshot(cluster, management.platform().snapshot(&management.assets.local()).await?.into());
        Ok(backup)
    };
    operation.engine.perform(transfer_step("Take a snapshot of etcd".into()).fails_as(Exit::Machine), take).await
}

async fn collect(
    plane: &Plane,
    kind: PlaneKind,
    only: Option<&ObjectId>,
    providers: Vec<Setup>,
    snapshots: Snapshots,
    operation: &Operation,
) -> Result<Backup> {
    let read = async {
        let only = if kind.lives_in_directory() { None } else { only };
        let objects = SavedObjects::collect(&plane.client, kind, only).await?;
        Ok(Backup::new(Origin::of(plane, kind).await?, providers, objects))
    };
    let mut backup = operation.check("Read the objects", read).await?;
    if snapshots == Snapshots::All {
        backup.index.on_providers = backup.clusters_on_providers();
    }
    // Without its keys, a hosted cluster's objects restore nothing.
    let needs_all = only.is_some_and(|only| backup.hosted_clusters().contains(only));
    if snapshots != Snapshots::None {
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
