use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Context, approval::Ask};
use crate::{
    capi, cli,
    config::install::LOCAL,
    exit::{Exit, OrExit},
    k8s::{self, Change, KubeconfigChoice, Lock, Query},
    management::{
        Management, OpenFor, Plane, PlaneKind, PlaneSelection,
        assets::{Assets, PlaneIdentity},
    },
    plan::{Deletion, Mode, Step, Target},
    report::{self, count},
    ui::Reply,
    workflows::moving::{Abort, Clusters, Move, SavedObjects, Selection},
};

pub async fn run(arguments: &cli::Move, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    if context.global.plane.is_some() && (arguments.dir.is_some() || arguments.from_directory.is_some()) {
        return Err(
            Exit::Usage.error("--plane names the source, and so does the directory; --to-plane names the target")
        );
    }
    match arguments.hide_api_warnings.as_str() {
        "all" => k8s::hide_warnings(""),
        "default" => k8s::hide_warnings("finalizer name"),
        _ => {}
    }
    if let Some(directory) = &arguments.from_directory {
        let saved = SavedObjects::read(directory).or_exit(Exit::Invalid)?;
        let target = reach_target(arguments, context).await?;
        context.check("Check the target", saved.check(&target.client)).await?;
        reply.field("objects", saved.objects());
        let verdict = format!("Restored {}.", count(saved.objects().len(), "object"));
        return context.carry_out(saved.plan(&target.client), &verdict, reply).await;
    }
    if let Some(directory) = arguments.to_directory.as_ref().filter(|directory| !directory.is_dir()) {
        return Err(
            Exit::Invalid.error(format!("--to-directory: {} is not a directory; create it", directory.display()))
        );
    }

    let target = if arguments.to_kubeconfig.is_some() || arguments.to_plane.is_some() {
        Some(reach_target(arguments, context).await?)
    } else {
        None
    };
    let dir = arguments.dir.clone().or_else(|| directory_of(context.global.kubeconfig.as_deref()?));
    let location = cli::Location::of(dir, &arguments.state);
    let Some(dir) = context.check_out(&location, None, None).await? else {
        return transfer(&context.management().await?, None, target.as_ref(), arguments, context, reply).await;
    };
    let choice =
        PlaneSelection::embedded(&context.flags(&cli::Location { dir: Some(dir), ..Default::default() })).await?;
    if choice.platform == LOCAL {
        return Err(
            Exit::Invalid.error("a local cluster cannot move, as its controllers run only on the embedded plane")
        );
    }
    let embedded = context.open(&choice, OpenFor::Moving).await?;
    transfer(&embedded.plane, Some(&embedded), target.as_ref(), arguments, context, reply).await
}

/// The asset directory whose embedded plane a kubeconfig belongs to.
fn directory_of(kubeconfig: &Path) -> Option<PathBuf> {
    let assets = Assets::inspect(kubeconfig.canonicalize().ok()?.parent()?.parent()?).ok()?;
    let is_embedded = assets.metadata_unless_destroyed()?.management.kind == PlaneKind::Embedded;
    (is_embedded && kubeconfig.canonicalize().ok()?.starts_with(assets.plane())).then_some(assets.root)
}

async fn reach_target(arguments: &cli::Move, context: &Context<'_>) -> Result<Plane> {
    let choice =
        match (arguments.to_kubeconfig.clone(), arguments.to_kubeconfig_context.clone(), arguments.to_plane.clone()) {
            (None, None, plane @ Some(_)) => KubeconfigChoice { plane, ..context.global.kubeconfig() },
            (file, context, plane) => KubeconfigChoice { file, context, plane },
        };
    let target = context.check("Reach the target", Plane::reach(&choice)).await?;
    report::info(format!("Target: {}", target.describe()));
    Ok(target)
}

/// `embedded` is set where the source is an embedded plane.
async fn transfer(
    source: &Plane,
    embedded: Option<&Management>,
    target: Option<&Plane>,
    arguments: &cli::Move,
    context: &Context<'_>,
    reply: &mut Reply,
) -> Result<()> {
    let usual = embedded.map_or(source.client.default_namespace(), |embedded| &embedded.cluster.namespace);
    let namespace = arguments.namespace.name.as_deref().unwrap_or(usual);
    let kind = embedded.map_or(PlaneKind::Cluster, |embedded| embedded.kind);
    context.hold(Lock::new(&source.client, namespace, "ctl-move", &context.lock_options)).await?;
    let selection = Selection { namespace, cluster: arguments.cluster.as_deref() };
    let moving = context.check("Find the objects", Move::discover(source, kind, selection)).await?;
    for cluster in moving.clusters() {
        context.hold(Lock::for_cluster(&source.client, &cluster, &context.lock_options)).await?;
    }
    let subject = selection.to_string();
    if arguments.abort {
        return abort(&moving, target, &subject, context, reply).await;
    }
    if arguments.to_directory.is_some() {
        moving.ensure_none_is_hosted()?;
    }
    let clusters = if context.mode == Mode::Run { Clusters::Finished } else { Clusters::InAnyState };
    context.check("Check the source and the target", moving.check(target, clusters)).await?;
    let objects = count(moving.objects().len(), "object");
    reply.field("objects", moving.objects());
    if let Some(directory) = &arguments.to_directory {
        let verdict = format!("Saved {objects}, Secrets among them, to {}.", directory.display());
        return context.carry_out(moving.to_directory(directory), &verdict, reply).await;
    }
    let mut plan = moving.to_cluster(target);
    let given_up = embedded.zip(target).filter(|(embedded, _)| embedded.cluster.namespace == namespace);
    if let Some((embedded, target)) = given_up {
        let data = format!("the embedded plane's data in {}", embedded.assets.shown.display());
        let deletion = Deletion::described(data, "the target manages the cluster from then on").on(Target::Host);
        plan.then(Step::new("Move", "Give up the embedded plane").on(Target::Host).deleting([&deletion]), async {
            context.release_locks().await;
            hand_over(embedded, target).await
        });
    }
    context.approve(&subject, &plan.deletions(), Ask::Never, reply).await?;
    context.carry_out(plan, &format!("Moved {objects} of {subject}."), reply).await.inspect_err(|_| {
        report::warn("the source may be paused; run the same command again, or undo it by adding --abort");
    })?;
    let has_followed = |embedded: &&Management| {
        embedded.assets.metadata_unless_destroyed().is_some_and(|it| it.management.kind != kind)
    };
    if let Some(embedded) = embedded.filter(has_followed) {
        let dir = embedded.assets.shown.display();
        reply.summary(format!("{dir} now belongs to the target; use its kubeconfig from here on."));
    }
    Ok(())
}

/// The plane stays for as long as it is the record of any cluster.
async fn hand_over(embedded: &Management, target: &Plane) -> Result<Change> {
    let has_clusters = embedded.client().has_any(&Query::all(capi::GROUP, "Cluster")).await?;
    if has_clusters || target.client.get_metadata(&embedded.cluster).await?.is_none() {
        return Ok(Change::None);
    }
    embedded.hand_over_to(PlaneIdentity::of(target).await?).await.map(|()| Change::Made)
}

async fn abort<'a>(
    moving: &Move<'a>,
    target: Option<&'a Plane>,
    subject: &str,
    context: &Context<'_>,
    reply: &mut Reply,
) -> Result<()> {
    let abort = context.check("Find what the move has done", Abort::prepare(moving, target)).await?;
    reply.field("objects", &abort.paused);
    if target.is_none() && !abort.paused.is_empty() {
        report::warn("the target may hold paused copies; to delete those, run this with --to-kubeconfig");
    }
    context.approve(subject, &abort.plan().deletions(), Ask::Never, reply).await?;
    context.carry_out(abort.plan(), &format!("No move holds up {subject} any more."), reply).await
}
