use std::{num::NonZeroUsize, path::Path};

use anyhow::Result;
use serde_json::json;

use crate::{
    cli::Validate,
    exit::Exit,
    manifest::Object,
    operation::{
        ClusterSelector, Input, Location, Operation, Overrides,
        fleet::{Fleet, FleetFlags, ResultWords},
    },
    render::crds,
    report::count,
    workflows::validate,
};

pub async fn run(arguments: &Validate, operation: &Operation) -> Result<()> {
    let Validate { file, fleet, overrides, .. } = arguments;
    // It waits for little, so turns keep the messages in order and the memory small.
    let flags = FleetFlags { parallel: fleet.parallel.or(Some(NonZeroUsize::MIN)), ..fleet.clone() };
    let location = Location::default();
    let Some(fleet) = Fleet::find(file, &flags, &location, operation)? else {
        return one(&file[0], overrides, operation).await;
    };
    let work = async |cluster: &ClusterSelector, operation: &Operation| {
        one(cluster.require_file()?, overrides, operation).await
    };
    fleet.run(ResultWords::always("valid"), operation, work).await
}

async fn one(file: &Path, overrides: &Overrides, operation: &Operation) -> Result<()> {
    let input = Input::load(file, overrides, None, operation).await?;
    input.addons(operation).await?;
    if let Some(plane) = input.config.management {
        input.check_autoscaling(plane, false)?;
    }
    let Input { config, manifests, sources, .. } = input;
    let check = async {
        let mut problems = manifests.unfit_networks.clone();
        // kubeadm would say the same again.
        if let Some(version) = config.kubernetes_version.as_ref().filter(|_| problems.is_empty()) {
            problems = validate::refusals(&manifests, version).await;
        }
        problems.extend(crds::check(&config, &manifests, &sources).await);
        Ok(problems)
    };
    let problems = operation.run_without_a_step(check).await?;
    Exit::Invalid.fail_if_any(&format!("{} cannot be used", config.file.display()), &problems)?;
    let ids = |objects: &[Object]| objects.iter().map(Object::id).collect::<Vec<_>>();
    operation.outcome.field(
        "objects",
        json!({"infrastructure": ids(&manifests.infrastructure), "machines": ids(&manifests.machines)}),
    );
    operation.outcome.summary(format!(
        "{} is valid: cluster {}/{} on platform {}, with {} and {}.",
        config.file.display(),
        config.namespace,
        config.name,
        config.platform,
        count(manifests.infrastructure.len(), "infrastructure object"),
        count(manifests.machines.len(), "machine object"),
    ));
    Ok(())
}
