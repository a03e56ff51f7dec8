//! `move` from start to end: reach both planes, lock, find the objects, and carry them over.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Abort, Clusters, Move, SavedObjects, Selection};
use crate::{
    capi,
    exit::{Exit, OrExit},
    k8s::{Effect, KubeconfigChoice, Lock, Query},
    management::{Management, OpenFor, Plane, PlaneKind, PlaneSelection, assets::Assets},
    operation::{Ask, Change, Location, Operation},
    plan::{Deletion, Mode, Step, Target},
    report::{self, count},
};

pub struct Request<'a> {
    /// It names an embedded plane, or else leaves it at the kubeconfig's.
    pub source: Location,
    pub namespace: Option<&'a str>,
    pub cluster: Option<&'a str>,
    pub target: Option<KubeconfigChoice>,
    pub to_directory: Option<&'a Path>,
    pub abort: bool,
}

pub async fn from_directory(directory: &Path, target: &KubeconfigChoice, operation: &Operation) -> Result<()> {
    let saved = SavedObjects::read(directory).or_exit(Exit::Invalid)?;
    let target = reach_target(target, operation).await?;
    operation.check("Check the target", saved.check(&target.client)).await?;
    operation.outcome.field("objects", saved.objects());
    let verdict = format!("Restored {}.", count(saved.objects().len(), "object"));
    operation.carry_out(Change::new(saved.plan(&target.client)).ending_with(verdict)).await
}

pub async fn from_plane(request: &Request<'_>, operation: &Operation) -> Result<()> {
    if let Some(directory) = request.to_directory.filter(|directory| !directory.is_dir()) {
        return Err(
            Exit::Invalid.error(format!("--to-directory: {} is not a directory; create it", directory.display()))
        );
    }

    let target = match &request.target {
        Some(target) => Some(reach_target(target, operation).await?),
        None => None,
    };
    let dir = request.source.dir.clone().or_else(|| directory_of(operation.settings.kubeconfig.file.as_deref()?));
    let location = Location { dir, ..request.source.clone() };
    let Some(dir) = operation.check_out(&location, None, None).await? else {
        return transfer(&operation.management().await?, None, target.as_ref(), request, operation).await;
    };
    let choice = PlaneSelection::embedded(&operation.flags(&Location { dir: Some(dir), ..Default::default() })).await?;
    if choice.platform().runs_on_this_host() {
        return Err(
            Exit::Invalid.error("a local cluster cannot move, as its controllers run only on the embedded plane")
        );
    }
    let embedded = operation.open(&choice, OpenFor::Moving).await?;
    transfer(&embedded.plane, Some(&embedded), target.as_ref(), request, operation).await
}

/// The asset directory whose embedded plane a kubeconfig belongs to.
fn directory_of(kubeconfig: &Path) -> Option<PathBuf> {
    let assets = Assets::inspect(kubeconfig.canonicalize().ok()?.parent()?.parent()?).ok()?;
    let is_embedded = assets.metadata_unless_destroyed()?.management.kind.lives_in_directory();
    (is_embedded && kubeconfig.canonicalize().ok()?.starts_with(assets.plane())).then_some(assets.root)
}

async fn reach_target(choice: &KubeconfigChoice, operation: &Operation) -> Result<Plane> {
    let target = operation.check("Reach the target", Plane::reach(choice)).await?;
    report::info(format!("Target: {}", target.describe()));
    Ok(target)
}

/// `embedded` is set where the source is an embedded plane.
async fn transfer(
    source: &Plane,
    embedded: Option<&Management>,
    target: Option<&Plane>,
    request: &Request<'_>,
    operation: &Operation,
) -> Result<()> {
    let usual = embedded.map_or(source.client.default_namespace(), |embedded| &embedded.cluster.namespace);
    let namespace = request.namespace.unwrap_or(usual);
    let kind = embedded.map_or(PlaneKind::Cluster, |embedded| embedded.kind);
    operation.hold(Lock::new(&source.client, namespace, "ctl-move", &operation.lock_options)).await?;
    let selection = Selection { namespace, cluster: request.cluster };
    let moving = operation.check("Find the objects", Move::discover(source, kind, selection)).await?;
    for cluster in moving.clusters() {
        operation.hold(Lock::for_cluster(&source.client, &cluster, &operation.lock_options)).await?;
    }
    let subject = selection.to_string();
    if request.abort {
        return abort(&moving, target, &subject, operation).await;
    }
    if request.to_directory.is_some() {
        moving.ensure_none_is_hosted()?;
    }
    let clusters = if operation.mode == Mode::Run { Clusters::Finished } else { Clusters::InAnyState };
    operation.check("Check the source and the target", moving.check(target, clusters)).await?;
    let objects = count(moving.objects().len(), "object");
    operation.outcome.field("objects", moving.objects());
    if let Some(directory) = request.to_directory {
        let verdict = format!("Saved {objects}, Secrets among them, to {}.", directory.display());
        return operation.carry_out(Change::new(moving.to_directory(directory)).ending_with(verdict)).await;
    }
    let mut plan = moving.to_cluster(target);
    let given_up = embedded.zip(target).filter(|(embedded, _)| embedded.cluster.namespace == namespace);
    if let Some((embedded, target)) = given_up {
        let data = format!("the embedded plane's data in {}", embedded.assets.shown.display());
        let deletion = Deletion::described(data, "the target manages the cluster from then on").on(Target::Host);
        plan.then(Step::new("Move", "Give up the embedded plane").on(Target::Host).deleting([&deletion]), async {
            operation.release_locks().await;
            hand_over(embedded, target).await
        });
    }
    operation
        .carry_out(Change::new(plan).asking(&subject, Ask::Never).ending_with(format!("Moved {objects} of {subject}.")))
        .await
        .inspect_err(|_| {
            report::warn("the source may be paused; run the same command again, or undo it by adding --abort");
        })?;
    let has_followed = |embedded: &&Management| {
        embedded.assets.metadata_unless_destroyed().is_some_and(|it| it.management.kind != kind)
    };
    if let Some(embedded) = embedded.filter(has_followed) {
        let dir = embedded.assets.shown.display();
        operation.outcome.summary(format!("{dir} now belongs to the target; use its kubeconfig from here on."));
    }
    Ok(())
}

/// The plane stays for as long as it is the record of any cluster.
async fn hand_over(embedded: &Management, target: &Plane) -> Result<Effect> {
    let has_clusters = embedded.client().has_any(&Query::all(capi::GROUP, "Cluster")).await?;
    if has_clusters || target.client.get_metadata(&embedded.cluster).await?.is_none() {
        return Ok(Effect::None);
    }
    embedded.hand_over_to(target.identify().await?).await.map(|()| Effect::Changed)
}

async fn abort<'a>(moving: &Move<'a>, target: Option<&'a Plane>, subject: &str, operation: &Operation) -> Result<()> {
    let abort = operation.check("Find what the move has done", Abort::prepare(moving, target)).await?;
    operation.outcome.field("objects", &abort.paused);
    if target.is_none() && !abort.paused.is_empty() {
        report::warn("the target may hold paused copies; to delete those, run this with --to-kubeconfig");
    }
    operation
        .carry_out(
            Change::new(abort.plan())
                .asking(subject, Ask::Never)
                .ending_with(format!("No move holds up {subject} any more.")),
        )
        .await
}
