use anyhow::Result;

use super::{
    Context,
    context::{requests, show_differences},
    get::provider_table,
};
use crate::{
    cli::{Init, Waiting},
    exit::Exit,
    management::Plane,
    plan::{self, Plan, Step},
    providers::{
        self,
        cert_manager::Mode,
        install::{self, Options},
        inventory::{Entry, ProviderList},
        select::{self, Requested, Selection},
        setup::Setup,
    },
    repository::Sources,
    ui::Reply,
};

pub async fn run(arguments: &Init, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let requested = requested(arguments)?;
    let sources = context.sources().await?;
    let requested = requested.within(sources.bundle());
    let plane = context.plane_for_provider_changes().await?;
    let client = &plane.client;
    if plane.isolated().is_some() && arguments.cert_manager.is_some_and(|mode| mode != Mode::Builtin) {
        return Err(Exit::Usage.error("an isolated plane runs no cert-manager; leave out --cert-manager"));
    }
    let requested =
        Requested { cert_manager: plane.isolated().map(|_| Mode::Builtin).or(requested.cert_manager), ..requested };
    context.guard(client, providers::lock(client, &context.lock_options)).await?;
    let select =
        async || context.check("Read and check the providers", select::select(client, &requested, &sources)).await;
    let mut selection = select().await?;
    if context.mode == plan::Mode::Run && selection.providers.iter().any(|provider| !provider.is_installed) {
        // Another run may have installed something between our look and our turn.
        context.take_lock(client).await?;
        if context.check("Read the inventory again", ProviderList::read(client)).await?.entries
            != selection.inventory.entries
        {
            selection = select().await?;
        }
    }
    let entries = list(selection.entries(), reply);
    if arguments.preview.diff {
        let differences = context.check("Compare the objects", install::differences(client, &selection)).await?;
        return show_differences(&differences, &arguments.preview, reply);
    }
    let options = options(&arguments.waiting, &sources);
    let plan = install::plan(client, &selection, &options);
    run_plan(plan, &plane, &entries, &options, context, reply).await
}

pub async fn list_images(arguments: &Init, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let requested = requested(arguments)?;
    let sources = context.sources().await?;
    let requested = requested.within(sources.bundle());
    let plane = if context.global.kubeconfig().exists() { Some(context.reach().await?) } else { None };
    let images = context
        .check("Read the providers", select::images(plane.as_ref().map(|plane| &plane.client), &requested, &sources))
        .await?;
    images.iter().for_each(|image| reply.data(format!("{image}\n")));
    reply.field("images", images);
    Ok(())
}

fn requested(arguments: &Init) -> Result<Requested> {
    let (providers, declined) = requests(&arguments.providers)?;
    Ok(Requested {
        providers,
        declined,
        namespace: arguments.target_namespace.clone(),
        validate: arguments.validate,
        cert_manager: arguments.cert_manager,
        setups: Vec::new(),
    })
}

pub fn options(waiting: &Waiting, sources: &Sources) -> Options {
    Options {
        wait: waiting.wait_providers,
        wait_limit: waiting.wait_provider_timeout,
        cert_manager_limit: sources.config.cert_manager.timeout,
    }
}

/// What it takes to give a plane the providers of another.
pub async fn select_like(
    setups: &[Setup],
    plane: &Plane,
    sources: &Sources,
    context: &Context<'_>,
) -> Result<Selection> {
    let select = async {
        let requested = Requested::like(setups, &ProviderList::read(&plane.client).await?)?;
        select::select(&plane.client, &requested, sources).await
    };
    context.check("Read and check the providers", select).await
}

/// Installs a selection, and waits until it is ready.
pub fn plan_ready<'a>(plane: &'a Plane, selection: &'a Selection, entries: &'a [Entry], sources: &Sources) -> Plan<'a> {
    let options = Options { wait: true, wait_limit: None, cert_manager_limit: sources.config.cert_manager.timeout };
    let mut plan = install::plan(&plane.client, selection, &options);
    options.plan_waits(&mut plan, &plane.client, entries);
    // The client may have found these kinds missing earlier.
    let crds = selection.providers.iter().flat_map(|provider| &provider.components.objects).filter(|it| it.is_crd());
    plan.then(Step::new("Readiness", "Wait for the providers' kinds"), plane.client.until_established(crds));
    plan
}

pub fn list<'a>(entries: impl Iterator<Item = &'a Entry>, reply: &mut Reply) -> Vec<Entry> {
    let mut entries: Vec<Entry> = entries.cloned().collect();
    entries.sort();
    reply.field("providers", &entries);
    entries
}

/// Runs a plan that installs or updates these providers, or prints it.
pub async fn run_plan<'a>(
    mut plan: Plan<'a>,
    plane: &'a Plane,
    entries: &'a [Entry],
    options: &Options,

    context: &Context<'_>,
    reply: &mut Reply,
) -> Result<()> {
    match plane.isolated() {
        Some(isolated) => isolated.plan_controllers(&mut plan, &plane.client, entries, Some(options)),
        None => options.plan_waits(&mut plan, &plane.client, entries),
    }
    if context.mode == plan::Mode::Preview {
        reply.plan(&context.engine.dry_run(plan).await?);
        return Ok(());
    }
    let outcome = context.engine.run(plan).await;
    reply.timings(&context.engine);
    if entries.is_empty() {
        reply.summary("No provider had to change.");
        return outcome;
    }
    let state = if options.wait { "ready" } else { "installed, and may still be starting" };
    let remark = if context.engine.changed_anything() { "" } else { "; nothing had to change" };
    reply.summary(provider_table(entries));
    reply.summary(format!("The providers are {state}{remark}."));
    outcome
}
