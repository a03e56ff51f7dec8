//! `upgrade apply` and `upgrade rollback`.

use anyhow::Result;

use super::{Waiting, carry_out, embedded, planes::ProviderPlane, record};
use crate::{
    capi::Contract,
    config::{install::providers::Customizations, provider::ProviderRequest},
    exit::Exit,
    management::Plane,
    operation::{Ask, Basis, Change, Operation, Texts},
    providers::{
        inventory::ProviderList,
        upgrade::{self, Goal, Upgrade, targets},
    },
    report,
    repository::Sources,
};

/// With neither a contract nor named providers, it takes the bundle's releases.
pub async fn apply(
    target: &ProviderPlane,
    contract: Option<Contract>,
    named: Vec<ProviderRequest>,
    customizations: &Customizations,
    waiting: Waiting,
    operation: &Operation,
) -> Result<()> {
    if let ProviderPlane::Embedded(choice) = target {
        if !customizations.is_empty() {
            return Err(Exit::Usage.error(
                "--customize: an embedded plane follows `providers` in its install-config; run `ctl provision`",
            ));
        }
        return Box::pin(embedded::upgrade(choice, &target.subject(), contract, &named, operation)).await;
    }
    let (sources, plane) = open(target, operation).await?;
    let goal = match (contract, sources.bundle()) {
        (Some(contract), _) => Goal::Contract(contract),
        (None, Some(bundle)) if named.is_empty() => {
            let inventory = operation.check("Read the inventory", ProviderList::read(&plane.client)).await?;
            let held = targets::in_bundle(&inventory, bundle);
            let older = Vec::from_iter(held.iter().filter_map(targets::Target::downgrade));
            if !older.is_empty() {
                operation.confirm("The bundle is older than what runs:", &older).await?;
            }
            Goal::Providers(
                held.iter().map(|target| ProviderRequest { id: target.entry.id(), version: None }).collect(),
            )
        }
        (None, _) => Goal::Providers(named),
    };
    let upgrade = operation
        .check("Fetch and check the releases", upgrade::prepare(&plane.client, &goal, customizations, &sources))
        .await?;
    if !upgrade.surprises.is_empty() {
        let heading = "The variables of the first install were not saved, and those at hand differ. Set them as they were, or lose these settings:";
        operation.confirm(heading, &upgrade.surprises).await?;
    }
    run(upgrade, &target.subject(), waiting, &sources, &plane, operation).await.inspect_err(|error| {
        if operation.engine.changed_anything() && !matches!(Exit::of(error), Exit::Signal(_)) {
            report::warn(
                "the upgrade is not finished; run the same command again, or go back with `ctl upgrade rollback`",
            );
        }
    })
}

pub async fn roll_back(
    target: &ProviderPlane,
    named: &[ProviderRequest],
    waiting: Waiting,
    operation: &Operation,
) -> Result<()> {
    let (sources, plane) = open(target, operation).await?;
    let upgrade = operation
        .check("Read and check the saved releases", upgrade::prepare_rollback(&plane.client, named, &sources))
        .await?;
    if upgrade.transitions.is_empty() {
        report::warn("no earlier release is saved: there has been no upgrade by ctl, or it was rolled back already");
    }
    run(upgrade, &target.subject(), waiting, &sources, &plane, operation).await
}

/// The lock comes before the checks, since what they find must still hold when the first write is made.
async fn open(target: &ProviderPlane, operation: &Operation) -> Result<(Sources, Plane)> {
    let sources = operation.sources().await?;
    let plane = match target {
        ProviderPlane::Shared => operation.plane_for_provider_changes().await?,
        _ => {
            let no_way_back = || {
                Exit::Invalid
                    .error("an embedded plane cannot go back to an earlier release; restore a backup in its place")
            };
            target.reach(operation).await?.ok_or_else(no_way_back)?
        }
    };
    operation.guard_providers(&plane.client).await?;
    operation.take_lock(&plane.client).await?;
    Ok((sources, plane))
}

async fn run(
    mut upgrade: Upgrade,
    subject: &str,
    waiting: Waiting,
    sources: &Sources,
    plane: &Plane,
    operation: &Operation,
) -> Result<()> {
    let entries = record(upgrade.entries(), operation);
    operation.outcome.add_to_headline(entries.iter().map(|entry| format!("{} {}", entry.name, entry.version)));
    let options = waiting.options(sources);
    // A pipeline's upgrade does not stop for what can as well stay.
    if operation.cannot_get_consent() {
        let kept = upgrade.keep_crds();
        for id in kept.iter().filter_map(|deletion| deletion.object.as_ref()) {
            report::warn(format!("keeping {id}, which that release does not have; --yes would have deleted it"));
        }
        operation.outcome.field("remains", kept);
    }
    let mut releases = Texts::default();
    entries
        .iter()
        .for_each(|entry| releases.add(format!("the release of {}", entry.name), entry.version.clone(), false));
    for to in upgrade.transitions.iter().map(|transition| &transition.to).chain(&upgrade.settled) {
        if !to.customization.is_empty() {
            releases.add(
                format!("the customization of {}", to.entry.name),
                serde_json::to_string(&to.customization)?,
                true,
            );
        }
    }
    operation.approver.bind(subject, Basis::Inputs, &releases, false)?;
    let change = Change::new(upgrade.plan(&plane.client, &options)).asking(subject, Ask::ForData);
    carry_out(change.comparing(upgrade.differences(&plane.client)), plane, &entries, &options, operation).await
}
