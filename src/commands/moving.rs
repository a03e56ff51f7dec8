use anyhow::Result;

use super::Context;
use crate::{
    cli,
    clusters::moving::{Backup, Move},
    exit::{Exit, OrExit},
    k8s::{self, KubeconfigChoice, Lock},
    planes::Plane,
    provision,
    report::{self, count},
    ui::Reply,
};

pub async fn run(arguments: &cli::Move, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    match arguments.hide_api_warnings.as_str() {
        "all" => k8s::hide_warnings(""),
        "default" => k8s::hide_warnings("finalizer name"),
        _ => {}
    }
    let reach_target = async || {
        let choice = KubeconfigChoice {
            file: arguments.to_kubeconfig.clone(),
            context: arguments.to_kubeconfig_context.clone(),
        };
        let target = context.check("Reach the target", Plane::reach(&choice)).await?;
        report::info(format!("Target: {}", target.describe()));
        anyhow::Ok(target)
    };
    if let Some(directory) = &arguments.from_directory {
        let (backup, target) = (Backup::read(directory).or_exit(Exit::Invalid)?, reach_target().await?);
        context.check("Check the target", target.required_contract()).await?;
        reply.field("objects", backup.objects());
        let verdict = format!("Restored {}.", count(backup.objects().len(), "object"));
        return context.carry_out(backup.plan(&target.client), arguments.dry_run, &verdict, reply).await;
    }
    if let Some(directory) = arguments.to_directory.as_ref().filter(|directory| !directory.is_dir()) {
        return Err(
            Exit::Invalid.error(format!("--to-directory: {} is not a directory; create it", directory.display()))
        );
    }

    let source = context.management().await?;
    let target = if arguments.to_kubeconfig.is_some() { Some(reach_target().await?) } else { None };
    let namespace = arguments.namespace.name.as_deref().unwrap_or(source.client.default_namespace());
    if !arguments.dry_run {
        context.hold(Lock::new(&source.client, namespace, "ctl-move", &context.lock_options)).await?;
    }
    let moving = context
        .check("Find and check the objects", Move::prepare(&source, target.as_ref(), namespace, arguments.dry_run))
        .await?;
    for cluster in moving.clusters().iter().filter(|_| !arguments.dry_run) {
        context.hold(provision::lock(&source.client, cluster, &context.lock_options)).await?;
    }
    let objects = count(moving.objects().len(), "object");
    reply.field("objects", moving.objects());
    let (plan, verdict) = match &arguments.to_directory {
        Some(directory) => (
            moving.to_directory(directory),
            format!("Saved {objects}, Secrets among them, to {}.", directory.display()),
        ),
        None => (
            moving.to_cluster(target.as_ref().map(|target| &target.client)),
            format!("Moved {objects} of namespace {namespace}."),
        ),
    };
    context.carry_out(plan, arguments.dry_run, &verdict, reply).await
}
