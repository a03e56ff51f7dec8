use anyhow::Result;
use futures::future::OptionFuture;
use serde_json::json;

use crate::{
    cli::{Rollback, UpgradeApply},
    exit::Exit,
    operation::{
        Operation,
        fleet::{Files, ResultWords, Rollout},
    },
    providers::{
        cert_manager::{self, Found},
        upgrade::targets,
    },
    text::table,
    workflows::providers::{
        planes::{self, ProviderPlane},
        upgrade,
    },
};

pub async fn plan(files: &Files, operation: &Operation) -> Result<()> {
    planes::for_each(files, &Rollout::default(), ResultWords::always("checked"), operation, plan_of).await
}

async fn plan_of(target: &ProviderPlane, operation: &Operation) -> Result<()> {
    let sources = operation.sources().await?;
    let plane = target.reach(operation).await?;
    let read = async {
        let of_cert_manager = OptionFuture::from(plane.as_ref().map(|plane| cert_manager::find(&plane.client)));
        let (inventory, found) = tokio::join!(target.inventory(plane.as_ref()), of_cert_manager);
        let (inventory, contract) = inventory?;
        Ok((targets::paths(&inventory, contract, &sources).await?, found.transpose()?))
    };
    let (paths, found) = operation.check("Look for newer releases", read).await?;

    let settings = &sources.config.cert_manager;
    if let (Some(Found::Ours(current)), true) = (found, cert_manager::is_ours_to_upgrade(&sources)) {
        let next = Some(&settings.version).filter(|wanted| current.as_ref() < Some(wanted));
        let from = current.as_ref().map_or("an unknown version".into(), ToString::to_string);
        operation.outcome.data(next.map_or("cert-manager is up to date.\n\n".into(), |next| {
            format!("cert-manager will go from {from} to {next}.\n\n")
        }));
        operation.outcome.field("certManager", json!({"version": current, "nextVersion": next}));
    }
    for path in &paths {
        let rows = path.providers.iter().map(|targets::Target { entry, next_version }| {
            let next = next_version.as_ref().map_or("Already up to date".into(), ToString::to_string);
            [entry.name.clone(), entry.namespace.clone(), entry.kind.as_str().into(), entry.version.clone(), next]
        });
        let table = table(["NAME", "NAMESPACE", "TYPE", "CURRENT VERSION", "NEXT VERSION"], rows);
        let has_work = path.providers.iter().any(|target| target.next_version.is_some());
        let (heading, choice) = match sources.bundle().zip(operation.settings.bundle.as_ref()) {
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
        operation.outcome.data(format!("{heading}:\n\n{table}\n{advice}\n\n"));
    }
    let newer = paths.iter().take(1).flat_map(|path| &path.providers);
    operation.outcome.add_to_headline(
        newer.filter_map(|it| Some(format!("{} {} is out", it.entry.name, it.next_version.as_ref()?))),
    );
    operation.outcome.field("plans", paths);
    Ok(())
}

pub async fn apply(arguments: &UpgradeApply, operation: &Operation) -> Result<()> {
    let (named, _) = arguments.common.providers.requests()?;
    let names_releases = !named.is_empty() || operation.settings.bundle.is_some();
    let only_customizes = arguments.customize.is_some() && arguments.contract.is_none();
    if arguments.contract.is_some() == names_releases && !only_customizes {
        return Err(Exit::Usage.error("give either --contract, or providers with their versions, or --bundle"));
    }
    let customizations = operation.customizations(arguments.customize.as_deref()).await?;
    let Rollback { files, rollout, waiting, .. } = &arguments.common;
    let work = async |plane: &ProviderPlane, operation: &Operation| {
        upgrade::apply(plane, arguments.contract, named.clone(), &customizations, waiting.into(), operation).await
    };
    planes::for_each(files, rollout, ResultWords::CHANGED, operation, work).await
}

pub async fn rollback(arguments: &Rollback, operation: &Operation) -> Result<()> {
    let (named, _) = arguments.providers.requests()?;
    let Rollback { files, rollout, waiting, .. } = arguments;
    let work = async |plane: &ProviderPlane, operation: &Operation| {
        upgrade::roll_back(plane, &named, waiting.into(), operation).await
    };
    planes::for_each(files, rollout, ResultWords::CHANGED, operation, work).await
}
