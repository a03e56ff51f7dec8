//! `upgrade` on an embedded plane, whose providers are programs that start with each command.

use anyhow::Result;

use crate::{
    capi::Contract,
    config::provider::ProviderRequest,
    exit::Exit,
    management::{EmbeddedProviders, OpenFor, PlaneSelection, ProviderChange, RequiredProviders},
    operation::{Basis, Operation, Texts},
    plan::Mode,
    providers::{inventory::ProviderList, upgrade::targets},
    render,
    repository::Sources,
};

/// It reads the plane's folder, and starts nothing.
pub fn inventory(choice: &PlaneSelection) -> Result<(ProviderList, Contract)> {
    if !choice.has_plane() {
        return Err(choice.unknown());
    }
    Ok(EmbeddedProviders::load(&choice.assets.plane())?.inventory())
}

/// The releases that are asked for, or else the newest for the contract, or else the bundle's.
async fn changes(
    inventory: &ProviderList,
    contract: Contract,
    named: &[ProviderRequest],
    sources: &Sources,
) -> Result<Vec<ProviderChange>> {
    if let Some(absent) = named.iter().find(|request| inventory.instances(&request.id).next().is_none()) {
        return Err(Exit::Invalid
            .error(format!("the plane does not run {}; `ctl get providers` lists those that it does", absent.id)));
    }
    let mut changes = Vec::new();
    for entry in &inventory.entries {
        let request = named.iter().find(|request| request.id == entry.id());
        let version = match (request.and_then(|request| request.version.clone()), sources.bundle()) {
            _ if request.is_none() && !named.is_empty() => None,
            (Some(version), _) => Some(version),
            (None, Some(bundle)) => bundle.pin(&entry.name).map(|pin| pin.version.clone()),
            (None, None) => targets::next(entry, contract, sources).await?.map(|release| release.version),
        };
        let Some(to) = version else { continue };
        Exit::Invalid.fail_if_any("nothing was upgraded", targets::skew_problem(entry, &to).as_slice())?;
        changes.push(ProviderChange { name: entry.name.clone(), from: entry.version.parse().ok(), to });
    }
    Ok(changes)
}

/// The next `provision` would ask for the earlier release, to which the plane cannot go back.
fn refuse_pinned(choice: &PlaneSelection, changes: &[ProviderChange]) -> Result<()> {
    let Some(config) = &choice.config else { return Ok(()) };
    let pin = |change: &ProviderChange| {
        let is_lower = |request: &ProviderRequest| request.version.as_ref().is_some_and(|pinned| *pinned < change.to);
        let is_listed =
            config.providers.iter().any(|request| request.id.to_string() == change.name && is_lower(request));
        let key = if is_listed { "providers" } else { config.bundle.as_ref().map(|_| "bundle")? };
        Some(format!("{}: {key}: it pins {}", config.file.display(), change.name))
    };
    let pinned = Vec::from_iter(changes.iter().filter(|change| change.is_change()).filter_map(pin));
    Exit::Invalid.fail_if_any("nothing was upgraded; raise the release in the file, and run `ctl provision`", &pinned)
}

pub async fn upgrade(
    choice: &PlaneSelection,
    subject: &str,
    contract: Option<Contract>,
    named: &[ProviderRequest],
    operation: &Operation,
) -> Result<()> {
    choice.refuse_unfinished_pivot("run `ctl provision` first")?;
    let sources = operation.sources().await?;
    let (inventory, current) = inventory(choice)?;
    let look = changes(&inventory, contract.unwrap_or(current), named, &sources);
    let mut changes = operation.check_input("Look for newer releases", look).await?;
    refuse_pinned(choice, &changes)?;

    let mut releases = Texts::default();
    for entry in &inventory.entries {
        let target = changes.iter().find(|change| change.name == entry.name).map(|change| change.to.to_string());
        releases.add(format!("the release of {}", entry.name), target.unwrap_or_else(|| entry.version.clone()), false);
    }
    operation.approver.bind(subject, Basis::Inputs, &releases, false)?;

    let mut required =
        RequiredProviders { controller_dir: choice.controller_dir.clone(), ..RequiredProviders::default() };
    required.variables = choice.config.as_deref().map(render::provider_variables).unwrap_or_default();
    for ProviderChange { name, to, .. } in &changes {
        required.providers.insert(name.parse().map_err(anyhow::Error::msg)?, Some(to.clone()));
    }
    changes.retain(ProviderChange::is_change);
    let lines = Vec::from_iter(changes.iter().map(ToString::to_string));
    operation.outcome.add_to_headline(lines.clone());
    operation.outcome.field("providerChanges", &changes);
    if operation.mode == Mode::Preview {
        operation
            .check_input(
                "Fetch and check the releases",
                EmbeddedProviders::resolve(&choice.assets.plane(), &required, &sources),
            )
            .await?;
        lines.iter().for_each(|line| operation.outcome.data(format!("{line}\n")));
        return operation.show_differences(&[], &lines);
    }
    if !changes.is_empty() {
        // The plane keeps its earlier providers until the new ones have started.
        operation.open_with(choice, OpenFor::Changing, Some(&sources), Some(required)).await?;
    }
    operation.record_timings();
    operation.outcome.summary(if lines.is_empty() { "No provider had to change.".into() } else { lines.join("\n") });
    Ok(())
}
