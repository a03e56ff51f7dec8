use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result};

use crate::{
    cli::{BundleCreate, BundleExport, BundlePush, BundleVerify},
    config::{
        bundle::Bundle,
        provider::{ProviderId, ProviderRequest, ProviderType},
    },
    exit::Exit,
    files,
    operation::{Change, Input, Operation, Overrides, PENDING_CHANGES},
    plan::{Plan, Step, Target},
    providers::select::Requested,
    report::count,
    repository::{Sources, bundle::archive::is_archive, image::host_architecture},
    text::table,
    workflows::bundles::{clusters::Needs, create, export, verify},
    yaml,
};

const PINNING_LIMIT: Duration = Duration::from_hours(1);

pub async fn create(arguments: &BundleCreate, operation: &Operation) -> Result<()> {
    let is_bundle = |head: &[u8]| files::decode(head).is_ok_and(|text| text.contains("formatVersion"));
    arguments.output.as_ref().map(|path| files::ensure_is_replaceable(path, "a bundle", is_bundle)).transpose()?;
    let mut sources = operation.sources().await?;
    let mut inputs = Vec::new();
    for file in &arguments.file {
        let no_overrides = Overrides::default();
        let load = Input::load(file, &no_overrides, None, operation);
        inputs.push(operation.outcome.discarding_fields_of(load).await?);
    }
    let requested = if arguments.from_cluster {
        let client = operation.reach().await?.client;
        let (requested, cert_manager) = operation.check("Read the inventory", create::running(&client)).await?;
        cert_manager.into_iter().for_each(|version| sources.config.cert_manager.version = version);
        requested
    } else {
        let (mut providers, declined) = arguments.providers.requests()?;
        let named = Vec::from_iter(providers.iter().map(|request| request.id.clone()));
        providers.extend(inputs.iter().flat_map(providers_of).filter(|request| !named.contains(&request.id)));
        Requested { declined, cert_manager: arguments.cert_manager, ..Requested::exactly(providers) }
            .within(sources.bundle())
    };
    let (providers, cert_manager) =
        operation.check_input("Read the releases", create::pin(&requested, &arguments.template, &sources)).await?;
    let mut addons = Vec::new();
    for input in &inputs {
        let rendered = input.addons(operation).await?;
        for pin in operation.run_without_a_step(rendered.pins()).await? {
            addons.extend(Some(pin).filter(|pin| !addons.contains(pin)));
        }
    }
    let mut bundle = Bundle {
        format_version: 0,
        addons,
        name: arguments.name.clone(),
        version: arguments.version.clone(),
        preview: arguments.preview,
        end_of_life: arguments.end_of_life,
        image_registry: None,
        providers,
        cert_manager,
        architectures: arguments.architecture.iter().cloned().collect(),
        control_planes: BTreeSet::new(),
        programs: Vec::new(),
        digests: BTreeMap::new(),
    };
    bundle.format_version = bundle.oldest_format();
    if !bundle.architectures.is_empty() {
        let pin = async {
            let mut needs = Needs::default();
            arguments.plane_version.iter().for_each(|version| needs.add_plane(version));
            for Input { config, manifests, .. } in &inputs {
                needs.add_cluster(config, manifests, &sources).await?;
            }
            needs.pin(&mut bundle, &sources).await
        };
        let step = Step::new("Check", "Pin the images and programs").on(Target::Host);
        operation.engine.perform(step.limit(None, PINNING_LIMIT, "--timeout"), pin).await?;
    }
    operation.outcome.field("bundle", &bundle);
    let Some(path) = arguments.output.as_ref().filter(|path| *path != Path::new("-")) else {
        operation.outcome.data(yaml::to_string(&bundle)?);
        return Ok(());
    };
    files::write_shared(path, yaml::to_string(&bundle)?)?;
    operation.outcome.summary(contents(&bundle));
    let init = init_line(&bundle, path, "");
    operation.outcome.summary(format!("Wrote {} to {}. To install it:\n  {init}", bundle.title(), path.display()));
    Ok(())
}

/// Those that it lists, and the one whose template it uses.
fn providers_of(Input { config, manifests, .. }: &Input) -> Vec<ProviderRequest> {
    let id = ProviderId::new(ProviderType::Infrastructure, &config.platform);
    let version =
        if config.providers.iter().all(|listed| listed.id != id) { manifests.template_version.clone() } else { None };
    config
        .providers
        .iter()
        .cloned()
        .chain(version.map(|version| ProviderRequest { id, version: Some(version) }))
        .collect()
}

fn contents(bundle: &Bundle) -> String {
    let row = |name: String, version: String, files: usize, images: usize| {
        [name, version, files.to_string(), images.to_string()]
    };
    let mut rows = Vec::from_iter(
        bundle.pins().map(|(label, pin)| row(label, pin.version.to_string(), pin.files.len(), pin.images.len())),
    );
    for addon in &bundle.addons {
        let version = addon.chart.as_ref().map(|chart| chart.version.clone()).unwrap_or_default();
        let files = addon.chart.iter().len() + addon.manifests.len();
        rows.push(row(format!("add-on {}", addon.name), version, files, addon.images.len()));
    }
    for pin in &bundle.control_planes {
        rows.push(row("control plane".into(), pin.version.to_string(), 0, pin.images.len()));
    }
    for pin in &bundle.programs {
        rows.push(row(format!("{} for {}", pin.name, pin.architecture), pin.version.to_string(), pin.files.len(), 0));
    }
    table(["NAME", "VERSION", "FILES", "IMAGES"], rows)
}

fn init_line(bundle: &Bundle, path: &Path, flags: &str) -> String {
    let certificates = if bundle.cert_manager.is_some() { "" } else { " --cert-manager builtin   # or external" };
    format!("ctl init --bundle {}{flags}{certificates}", path.display())
}

fn check_archive_output(input: &Path, output: &Path) -> Result<()> {
    files::ensure_is_another(input, output, "--output")?;
    files::ensure_is_replaceable(output, "an archive", is_archive)
}

async fn open(file: &Path, operation: &Operation) -> Result<(Sources, Bundle)> {
    if operation.settings.bundle.is_some() {
        return Err(Exit::Usage.error("give the bundle as the argument, and leave out --bundle"));
    }
    let sources = operation.sources_with(Some(file)).await?;
    let bundle = sources.bundle().context("no bundle is open")?.clone();
    Ok((sources, bundle))
}

pub async fn verify(arguments: &BundleVerify, operation: &Operation) -> Result<()> {
    let (sources, bundle) = open(&arguments.file, operation).await?;
    operation.outcome.field("bundle", &bundle);
    let (files, images) = operation.check("Check the sources", verify::sources(&bundle, &sources)).await?;
    let images = if images == 0 { String::new() } else { format!(" and {}", count(images, "image")) };
    operation.outcome.summary(format!("The {}{images} of {} are unchanged.", count(files, "file"), bundle.title()));
    if !arguments.cluster {
        return Ok(());
    }
    let plane = operation.reach().await?;
    let drift = operation.check("Compare the cluster", verify::drift(&bundle, &plane.client, &sources)).await?;
    operation.outcome.field("drift", &drift);
    operation.outcome.field(PENDING_CHANGES, !drift.is_empty());
    if drift.is_empty() {
        operation.outcome.summary("The cluster runs exactly these providers.");
        return Ok(());
    }
    let rows = drift.iter().map(|drift| [drift.provider.clone(), drift.difference.clone()]);
    operation.outcome.data(table(["PROVIDER", "DIFFERENCE"], rows));
    Err(Exit::Changes.error(format!(
        "the cluster differs from {}; `init --bundle` adds providers, and `upgrade apply --bundle` moves them",
        bundle.title()
    )))
}

fn how_to_install(bundle: &Bundle, archive: &Path, operation: &Operation) -> Result<String> {
    operation.outcome.field("archive", std::path::absolute(archive)?);
    Ok(format!("Wrote {}. To install from it:\n  {}", archive.display(), init_line(bundle, archive, " --offline")))
}

pub async fn export(arguments: &BundleExport, operation: &Operation) -> Result<()> {
    check_archive_output(&arguments.file, &arguments.output)?;
    let (sources, bundle) = open(&arguments.file, operation).await?;
    let choices = [arguments.architecture.iter().cloned().collect(), bundle.architectures.clone()];
    let architectures =
        choices.into_iter().find(|names| !names.is_empty()).unwrap_or([host_architecture().into()].into());
    let mut plan = Plan::default();
    export::plan_archive(&mut plan, &bundle, &sources, arguments.images.then_some(&architectures), &arguments.output);
    operation.carry_out(Change::new(plan).ending_with(how_to_install(&bundle, &arguments.output, operation)?)).await
}

pub async fn push(arguments: &BundlePush, operation: &Operation) -> Result<()> {
    check_archive_output(&arguments.archive, &arguments.output)?;
    let (sources, bundle) = open(&arguments.archive, operation).await?;
    let mut bundle = Bundle { image_registry: Some(arguments.registry.clone()), ..bundle };
    for (image, pin) in &mut bundle.digests {
        pin.digest = sources.pushed_digest(image).await?;
    }
    let pushed = bundle.images().into_iter().filter_map(|(_, image)| Some((image.clone(), bundle.pushed_name(image)?)));
    let relocations = BTreeMap::from_iter(pushed);
    let mut plan = Plan::default();
    operation.outcome.field("images", Vec::from_iter(relocations.values()));
    export::plan_push(&mut plan, &relocations, &sources)?;
    export::plan_archive(&mut plan, &bundle, &sources, None, &arguments.output);
    operation.carry_out(Change::new(plan).ending_with(how_to_install(&bundle, &arguments.output, operation)?)).await
}
