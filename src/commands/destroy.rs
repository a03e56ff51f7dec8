use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::Context;
use crate::{
    cli::{self, Part},
    config::install::{InstallConfig, Purpose},
    exit::Exit,
    manifest::capi,
    planes::PlaneKind,
    provision::{Destroy, Scope, Site, assets::Assets},
    ui::Reply,
};

pub async fn run(arguments: &cli::Destroy, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let (scope, given_name) = match &arguments.part {
        Some(Part::Bootstrap { name }) => (Scope::Bootstrap, name.clone()),
        Some(Part::Cluster { name }) => (Scope::Cluster, name.clone()),
        None => (Scope::Cluster, None),
    };
    let given_config = arguments.file.as_deref().map(|file| InstallConfig::load(file, Purpose::Destroy)).transpose()?;
    if let Some((config, name)) =
        given_config.as_ref().zip(given_name.as_ref()).filter(|(config, name)| config.name != **name)
    {
        return Err(Exit::Usage.error(format!(
            "{} describes cluster {}, not {name}",
            config.file.display(),
            config.name
        )));
    }
    let given_name = given_name.or_else(|| Some(given_config.as_ref()?.name.clone()));
    let path = arguments.location.dir.clone().or_else(|| given_name.as_deref().map(Assets::default_path));
    let assets = Assets::inspect(
        &path.ok_or_else(|| Exit::Usage.error("say which cluster: `destroy cluster NAME`, -f FILE or --dir DIR"))?,
    )?;
    let nameless = || {
        Exit::Invalid
            .error(format!("{} holds no cluster; check --dir, or give the cluster's name", assets.shown.display()))
    };
    let name = given_name.or_else(|| Some(assets.metadata()?.name)).ok_or_else(nameless)?;
    let recorded = assets.metadata().filter(|metadata| metadata.name == name);
    let config = match given_config {
        Some(config) => Some(config),
        None => recorded_config(assets.living().and_then(|metadata| metadata.install_config).as_deref(), &name)?,
    };

    let by_name_alone = arguments.file.is_none() && arguments.location.dir.is_none();
    let management = match (arguments.location.management, &recorded) {
        (Some(kind), _) => Some(kind),
        (None, _) if by_name_alone && context.global.kubeconfig().is_explicit() => Some(PlaneKind::Cluster),
        (None, Some(metadata))
            if !metadata.destroyed || config.as_ref().is_none_or(|config| config.platform == metadata.platform) =>
        {
            Some(metadata.management.kind)
        }
        // Without a kubeconfig this fails, rather than report that a cluster we never looked for is gone.
        _ => config.as_ref().is_none_or(|config| !config.is_local()).then_some(PlaneKind::Cluster),
    };
    // The directory before the file: `provision -n` may have overridden the file's namespace.
    let is_certain = arguments.namespace.is_some()
        || recorded.is_some()
        || config.as_ref().is_some_and(|config| config.namespace != "default");
    let known_namespace = arguments
        .namespace
        .clone()
        .or(recorded.map(|metadata| metadata.namespace))
        .or_else(|| Some(config.as_ref()?.namespace.clone()));
    let namespace = match &known_namespace {
        Some(namespace) => namespace.clone(),
        None => context.global.kubeconfig().load().await?.config.default_namespace,
    };

    let site = Site::new(
        capi::cluster_id(&namespace, &name),
        config.as_ref(),
        assets,
        context.placement(management, arguments.dry_run),
    )?;
    reply.field("cluster", json!({"name": name, "namespace": namespace}));
    let outcome = carry_out(&site, scope, is_certain, arguments, context, reply).await;
    site.close().await;
    reply.field("management", site.management());
    if outcome.is_err() {
        reply.timings(&context.engine);
    }
    outcome
}

/// The install-config that made the directory, if it is still there and still describes this cluster.
fn recorded_config(file: Option<&Path>, name: &str) -> Result<Option<InstallConfig>> {
    let config =
        file.filter(|file| file.is_file()).map(|file| InstallConfig::load(file, Purpose::Destroy)).transpose()?;
    Ok(config.filter(|config| config.name == name))
}

async fn carry_out(
    site: &Site<'_>,
    scope: Scope,
    namespace_is_known: bool,
    arguments: &cli::Destroy,
    context: &Context<'_>,
    reply: &mut Reply,
) -> Result<()> {
    let (engine, name) = (&context.engine, &site.cluster.name);
    let destroy = Destroy::survey(site, scope, engine, arguments.dry_run).await?;
    if arguments.namespace.is_none()
        && let [other, ..] = &destroy.namesakes().await?[..]
    {
        let here = &site.cluster.namespace;
        let doubt = format!("namespace {here} has no cluster {name}, but {other} has");
        if !namespace_is_known {
            return Err(Exit::Invalid.error(format!("{doubt}; say which you mean with -n")));
        }
        crate::report::warn(doubt);
    }
    reply.field("removes", &destroy.doomed);
    let subject = if scope == Scope::Cluster {
        format!("cluster {name}")
    } else {
        format!("the bootstrap machine of cluster {name}")
    };
    let heading = format!("Destroying {subject} (management plane: {}) removes:", site.describe_plane());
    if arguments.dry_run {
        let list: String = destroy.doomed.iter().map(|item| format!("  {item}\n")).collect();
        reply.data(format!("{heading}\n{}\n", if list.is_empty() { "  nothing\n" } else { &list }));
        reply.plan(&engine.dry_run(destroy.plan()).await?);
        return Ok(());
    }
    if !destroy.doomed.is_empty() {
        context.ui.confirm(&heading, &destroy.doomed, arguments.yes)?;
    }
    engine.run(destroy.plan()).await?;
    reply.timings(engine);
    reply.summary(if destroy.doomed.is_empty() {
        format!("Nothing is left of {subject}.")
    } else {
        format!("Destroyed {subject}.")
    });
    Ok(())
}
