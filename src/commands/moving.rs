use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Context, locate::Located};
use crate::{
    cli,
    exit::{Exit, OrExit},
    k8s::{self, KubeconfigChoice, Lock},
    management::{Plane, PlaneKind, assets::Assets, embedding::Tenure, site::Site},
    plan::Plan,
    platforms::local::Intent,
    providers::contract,
    report::{self, count},
    ui::Reply,
    workflows::moving::{Backup, Move},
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
        let (backup, target) =
            (Backup::read(directory).or_exit(Exit::Invalid)?, reach_target(arguments, context).await?);
        context.check("Check the target", contract::required(&target.client)).await?;
        reply.field("objects", backup.objects());
        let verdict = format!("Restored {}.", count(backup.objects().len(), "object"));
        return context.carry_out(backup.plan(&target.client), arguments.dry_run, &verdict, reply).await;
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
    let Some(dir) = arguments.dir.clone().or_else(|| directory_of(context.global.kubeconfig.as_deref()?)) else {
        return transfer(&context.management().await?, None, target.as_ref(), arguments, context, reply).await;
    };
    let located = Located::embedded(&cli::Location { dir: Some(dir), ..Default::default() }, context).await?;
    let mut site = located.site(context, false)?;
    if site.is_local() {
        return Err(
            Exit::Invalid.error("a local cluster cannot move, as its controllers run only on the embedded plane")
        );
    }
    site.tenure = Tenure::Move;
    let outcome = async {
        let mut opening = Plan::default();
        site.plan_opening(&mut opening, Intent::Remove);
        context.engine.run(opening).await?;
        transfer(site.plane()?, Some(&site), target.as_ref(), arguments, context, reply).await
    }
    .await;
    context.release_locks().await;
    site.close().await;
    outcome
}

/// The asset directory whose embedded plane a kubeconfig belongs to.
fn directory_of(kubeconfig: &Path) -> Option<PathBuf> {
    let assets = Assets::inspect(kubeconfig.canonicalize().ok()?.parent()?.parent()?).ok()?;
    let is_embedded = assets.living()?.management.kind == PlaneKind::Embedded;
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

/// `site` is set where the source is its embedded plane.
async fn transfer(
    source: &Plane,
    site: Option<&Site<'_>>,
    target: Option<&Plane>,
    arguments: &cli::Move,
    context: &Context<'_>,
    reply: &mut Reply,
) -> Result<()> {
    let usual = site.map_or(source.client.default_namespace(), |site| &site.cluster.namespace);
    let namespace = arguments.namespace.name.as_deref().unwrap_or(usual);
    if !arguments.dry_run {
        context.hold(Lock::new(&source.client, namespace, "ctl-move", &context.lock_options)).await?;
    }
    let moving = context
        .check("Find and check the objects", Move::prepare(source, target, namespace, arguments.dry_run))
        .await?;
    for cluster in moving.clusters().iter().filter(|_| !arguments.dry_run) {
        context.hold(crate::cluster::lock(&source.client, cluster, &context.lock_options)).await?;
    }
    let objects = count(moving.objects().len(), "object");
    reply.field("objects", moving.objects());
    let (plan, verdict) = match &arguments.to_directory {
        Some(directory) => (
            moving.to_directory(directory),
            format!("Saved {objects}, Secrets among them, to {}.", directory.display()),
        ),
        None => (
            moving.to_cluster(target.map(|target| &target.client)),
            format!("Moved {objects} of namespace {namespace}."),
        ),
    };
    context.carry_out(plan, arguments.dry_run, &verdict, reply).await?;
    if let Some((site, target)) = site.zip(target).filter(|_| !arguments.dry_run) {
        context.release_locks().await;
        if context.check("Give up the embedded plane", site.follow(target)).await? {
            reply.summary(format!(
                "{} now belongs to the target; use its kubeconfig from here on.",
                site.assets.shown.display()
            ));
        }
    }
    Ok(())
}
