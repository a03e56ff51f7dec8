use std::path::Path;

use anyhow::{Context as _, Result};

use super::{Context, context::requests, input::Input};
use crate::{
    cli::{BundleCreate, BundleExport, BundlePush, BundleVerify, Overrides},
    config::bundle::{Bundle, FORMAT_VERSION},
    exit::Exit,
    files,
    plan::Plan,
    providers::select::Requested,
    report::count,
    repository::{Sources, bundle::archive::is_archive, image::host_architecture},
    ui::{Reply, table},
    workflows::bundles::{create, export, verify},
    yaml,
};

pub async fn create(arguments: &BundleCreate, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let is_bundle = |head: &[u8]| files::decode(head).is_ok_and(|text| text.contains("formatVersion"));
    arguments.output.as_ref().map(|path| files::ensure_is_replaceable(path, "a bundle", is_bundle)).transpose()?;
    let mut sources = context.sources().await?;
    let requested = if arguments.from_cluster {
        let client = context.reach().await?.client;
        let (requested, cert_manager) = context.check("Read the inventory", create::running(&client)).await?;
        cert_manager.into_iter().for_each(|version| sources.config.cert_manager.version = version);
        requested
    } else {
        let (providers, declined) = requests(&arguments.providers)?;
        Requested { declined, cert_manager: arguments.cert_manager, ..Requested::exactly(providers) }
            .within(sources.bundle())
    };
    let (providers, cert_manager) =
        context.check_input("Read the releases", create::pin(&requested, &arguments.template, &sources)).await?;
    let mut addons = Vec::new();
    for file in &arguments.file {
        let input = Input::load(file, &Overrides::default(), None, context, &mut Reply::default()).await?;
        let rendered = input.addons(context).await?;
        for pin in context.unannounced(rendered.pins()).await? {
            addons.extend(Some(pin).filter(|pin| !addons.contains(pin)));
        }
    }
    let bundle = Bundle {
        format_version: if addons.is_empty() { 1 } else { FORMAT_VERSION },
        addons,
        name: arguments.name.clone(),
        version: arguments.version.clone(),
        preview: arguments.preview,
        end_of_life: arguments.end_of_life,
        image_registry: None,
        providers,
        cert_manager,
    };
    reply.field("bundle", &bundle);
    let Some(path) = arguments.output.as_ref().filter(|path| *path != Path::new("-")) else {
        reply.data(yaml::to_string(&bundle)?);
        return Ok(());
    };
    files::write_shared(path, yaml::to_string(&bundle)?)?;
    let rows = bundle.pins().map(|(label, pin)| {
        [label, pin.version.to_string(), pin.files.len().to_string(), pin.images.len().to_string()]
    });
    let of_addons = bundle.addons.iter().map(|addon| {
        let version = addon.chart.as_ref().map(|chart| chart.version.clone()).unwrap_or_default();
        [
            format!("add-on {}", addon.name),
            version,
            addon.chart.iter().len().to_string(),
            addon.images.len().to_string(),
        ]
    });
    reply.summary(table::render(["NAME", "VERSION", "FILES", "IMAGES"], rows.chain(of_addons)));
    let init = init_line(&bundle, path, "");
    reply.summary(format!("Wrote {} to {}. To install it:\n  {init}", bundle.title(), path.display()));
    Ok(())
}

fn init_line(bundle: &Bundle, path: &Path, flags: &str) -> String {
    let certificates = if bundle.cert_manager.is_some() { "" } else { " --cert-manager builtin   # or external" };
    format!("ctl init --bundle {}{flags}{certificates}", path.display())
}

fn check_archive_output(input: &Path, output: &Path) -> Result<()> {
    files::ensure_is_another(input, output, "--output")?;
    files::ensure_is_replaceable(output, "an archive", is_archive)
}

async fn open(file: &Path, context: &Context<'_>) -> Result<(Sources, Bundle)> {
    if context.global.bundle.is_some() {
        return Err(Exit::Usage.error("give the bundle as the argument, and leave out --bundle"));
    }
    let sources = context.sources_with(Some(file)).await?;
    let bundle = sources.bundle().context("no bundle is open")?.clone();
    Ok((sources, bundle))
}

pub async fn verify(arguments: &BundleVerify, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let (sources, bundle) = open(&arguments.file, context).await?;
    reply.field("bundle", &bundle);
    let (files, images) = context.check("Check the sources", verify::sources(&bundle, &sources)).await?;
    let images = if images == 0 { String::new() } else { format!(" and {}", count(images, "image")) };
    reply.summary(format!("The {}{images} of {} are unchanged.", count(files, "file"), bundle.title()));
    if !arguments.cluster {
        return Ok(());
    }
    let plane = context.reach().await?;
    let drift = context.check("Compare the cluster", verify::drift(&bundle, &plane.client, &sources)).await?;
    reply.field("drift", &drift);
    if drift.is_empty() {
        reply.summary("The cluster runs exactly these providers.");
        return Ok(());
    }
    let rows = drift.iter().map(|drift| [drift.provider.clone(), drift.difference.clone()]);
    reply.data(table::render(["PROVIDER", "DIFFERENCE"], rows));
    Err(Exit::Changes.error(format!(
        "the cluster differs from {}; `init --bundle` adds providers, and `upgrade apply --bundle` moves them",
        bundle.title()
    )))
}

fn how_to_install(bundle: &Bundle, archive: &Path, reply: &mut Reply) -> Result<String> {
    reply.field("archive", std::path::absolute(archive)?);
    Ok(format!("Wrote {}. To install from it:\n  {}", archive.display(), init_line(bundle, archive, " --offline")))
}

pub async fn export(arguments: &BundleExport, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    check_archive_output(&arguments.file, &arguments.output)?;
    let (sources, bundle) = open(&arguments.file, context).await?;
    let architecture = arguments.images.then(|| arguments.architecture.as_deref().unwrap_or(host_architecture()));
    let mut plan = Plan::default();
    export::plan_archive(&mut plan, &bundle, &sources, architecture, &arguments.output);
    context.carry_out(plan, &how_to_install(&bundle, &arguments.output, reply)?, reply).await
}

pub async fn push(arguments: &BundlePush, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    check_archive_output(&arguments.archive, &arguments.output)?;
    let (sources, bundle) = open(&arguments.archive, context).await?;
    let bundle = Bundle { image_registry: Some(arguments.registry.clone()), ..bundle };
    let (relocations, mut plan) = (bundle.relocations(), Plan::default());
    reply.field("images", Vec::from_iter(relocations.values()));
    export::plan_push(&mut plan, &relocations, &sources)?;
    export::plan_archive(&mut plan, &bundle, &sources, None, &arguments.output);
    context.carry_out(plan, &how_to_install(&bundle, &arguments.output, reply)?, reply).await
}
