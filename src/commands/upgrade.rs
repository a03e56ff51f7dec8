use anyhow::Result;
use serde_json::json;

use super::{
    Context,
    approval::Ask,
    context::{requests, show_differences},
    init,
};
use crate::{
    cli::{Rollback, UpgradeApply},
    config::provider::ProviderRequest,
    exit::Exit,
    management::Plane,
    providers::{
        self,
        cert_manager::{self, Found},
        contract,
        inventory::ProviderList,
        upgrade::{self, Goal, Upgrade, targets},
    },
    report,
    repository::Sources,
    ui::{Reply, table},
};

pub async fn plan(context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let sources = context.sources().await?;
    let plane = context.reach().await?;
    let read = async {
        let (inventory, contract, found) = tokio::try_join!(
            ProviderList::read(&plane.client),
            contract::required(&plane.client),
            cert_manager::find(&plane.client)
        )?;
        Ok((targets::paths(&inventory, contract, &sources).await?, found))
    };
    let (paths, found) = context.check("Look for newer releases", read).await?;

    let settings = &sources.config.cert_manager;
    if let (Found::Ours(current), true) = (found, cert_manager::is_ours_to_upgrade(&sources)) {
        let next = Some(&settings.version).filter(|wanted| current.as_ref() < Some(wanted));
        let from = current.as_ref().map_or("an unknown version".into(), ToString::to_string);
        reply.data(next.map_or("cert-manager is up to date.\n\n".into(), |next| {
            format!("cert-manager will go from {from} to {next}.\n\n")
        }));
        reply.field("certManager", json!({"version": current, "nextVersion": next}));
    }
    for path in &paths {
        let rows = path.providers.iter().map(|targets::Target { entry, next_version }| {
            let next = next_version.as_ref().map_or("Already up to date".into(), ToString::to_string);
            [entry.name.clone(), entry.namespace.clone(), entry.kind.as_str().into(), entry.version.clone(), next]
        });
        let table = table::render(["NAME", "NAMESPACE", "TYPE", "CURRENT VERSION", "NEXT VERSION"], rows);
        let has_work = path.providers.iter().any(|target| target.next_version.is_some());
        let (heading, choice) = match sources.bundle().zip(context.global.bundle.as_ref()) {
            Some((bundle, file)) => {
                (format!("The releases of {}", bundle.title()), format!("--bundle {}", file.display()))
            }
            None => {
                (format!("The newest releases for contract {}", path.contract), format!("--contract {}", path.contract))
            }
        };
        let advice = if has_work {
            format!("To apply it: ctl upgrade apply {choice}")
        } else {
            "There is nothing to upgrade.".into()
        };
        reply.data(format!("{heading}:\n\n{table}\n{advice}\n\n"));
    }
    reply.field("plans", paths);
    Ok(())
}

pub async fn apply(arguments: &UpgradeApply, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let (named, _) = requests(&arguments.common.providers)?;
    if arguments.contract.is_some() == (!named.is_empty() || context.global.bundle.is_some()) {
        return Err(Exit::Usage.error("give either --contract, or providers with their versions, or --bundle"));
    }
    let (sources, plane) = open(context).await?;
    let goal = match (arguments.contract, sources.bundle()) {
        (Some(contract), _) => Goal::Contract(contract),
        (None, Some(bundle)) if named.is_empty() => {
            let inventory = context.check("Read the inventory", ProviderList::read(&plane.client)).await?;
            let held = targets::in_bundle(&inventory, bundle);
            let older = Vec::from_iter(held.iter().filter_map(targets::Target::downgrade));
            if !older.is_empty() {
                context.confirm("The bundle is older than what runs:", &older).await?;
            }
            Goal::Providers(
                held.iter().map(|target| ProviderRequest { id: target.entry.id(), version: None }).collect(),
            )
        }
        (None, _) => Goal::Providers(named),
    };
    let upgrade =
        context.check("Fetch and check the releases", upgrade::prepare(&plane.client, &goal, &sources)).await?;
    if !upgrade.surprises.is_empty() {
        let heading = "The variables of the first install were not saved, and those at hand differ. Set them as they were, or lose these settings:";
        context.confirm(heading, &upgrade.surprises).await?;
    }
    carry_out(upgrade, &arguments.common, &sources, &plane, context, reply).await.inspect_err(|error| {
        if context.engine.changed_anything() && !matches!(Exit::of(error), Exit::Signal(_)) {
            report::warn(
                "the upgrade is not finished; run the same command again, or go back with `ctl upgrade rollback`",
            );
        }
    })
}

pub async fn rollback(arguments: &Rollback, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let (named, _) = requests(&arguments.providers)?;
    let (sources, plane) = open(context).await?;
    let upgrade = context
        .check("Read and check the saved releases", upgrade::prepare_rollback(&plane.client, &named, &sources))
        .await?;
    if upgrade.transitions.is_empty() {
        report::warn("no earlier release is saved: there has been no upgrade by ctl, or it was rolled back already");
    }
    carry_out(upgrade, arguments, &sources, &plane, context, reply).await
}

/// The lock comes before the checks, since what they find must still hold when the first write is made.
async fn open(context: &Context<'_>) -> Result<(Sources, Plane)> {
    let sources = context.sources().await?;
    let plane = context.plane_for_provider_changes().await?;
    context.guard(&plane.client, providers::lock(&plane.client, &context.lock_options)).await?;
    context.take_lock(&plane.client).await?;
    Ok((sources, plane))
}

async fn carry_out(
    mut upgrade: Upgrade,
    arguments: &Rollback,
    sources: &Sources,
    plane: &Plane,
    context: &Context<'_>,
    reply: &mut Reply,
) -> Result<()> {
    let entries = init::list(upgrade.entries(), reply);
    let options = init::options(&arguments.waiting, sources);
    // A pipeline's upgrade does not stop for what can as well stay.
    if context.cannot_get_consent() {
        let kept = upgrade.keep_crds();
        for id in kept.iter().filter_map(|deletion| deletion.object.as_ref()) {
            report::warn(format!("keeping {id}, which that release does not have; --yes would have deleted it"));
        }
        reply.field("remains", kept);
    }
    let plan = upgrade.plan(&plane.client, &options);
    context.approve("the providers", &plan.deletions(), Ask::ForData, reply).await?;
    if arguments.preview.diff {
        let differences = context.check("Compare the objects", upgrade.differences(&plane.client)).await?;
        return show_differences(&differences, &arguments.preview, reply);
    }
    init::run_plan(plan, plane, &entries, &options, context, reply).await
}
