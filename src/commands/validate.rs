use std::{num::NonZeroUsize, path::Path};

use anyhow::Result;
use serde_json::json;

use crate::{
    cli::Validate,
    config::install::fleet::{is_fleet, members},
    exit::Exit,
    manifest::Object,
    operation::{Input, Location, Operation, Overrides, fleet, fleet::ResultWords},
    render::crds,
    report::count,
};

pub async fn run(arguments: &Validate, operation: &Operation) -> Result<()> {
    let work =
        async |file: &Path, _: &Location, operation: &Operation| one(file, &arguments.overrides, operation).await;
    match &arguments.file[..] {
        [file] if !is_fleet(&arguments.file) => one(file, &arguments.overrides, operation).await,
        paths => {
            let in_turn = NonZeroUsize::MIN;
            let words = ResultWords { changed: "valid", unchanged: "valid" };
            fleet::run_files(
                &members(paths, arguments.subfolders.recursive)?,
                in_turn,
                &Location::default(),
                words,
                operation,
                work,
            )
            .await
        }
    }
}

async fn one(file: &Path, overrides: &Overrides, operation: &Operation) -> Result<()> {
    let input = Input::load(file, overrides, None, operation).await?;
    input.addons(operation).await?;
    let Input { config, manifests, sources, .. } = input;
    let problems = operation.run_without_a_step(async { Ok(crds::check(&config, &manifests, &sources).await) }).await?;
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
