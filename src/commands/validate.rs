use std::{num::NonZeroUsize, path::Path};

use anyhow::Result;
use serde_json::json;

use super::{
    Context,
    fleet::{self, ResultWords},
    input::Input,
};
use crate::{
    cli::{Location, Overrides, Parallel, Validate},
    config::install::fleet::{is_fleet, members},
    exit::Exit,
    manifest::Object,
    render::crds,
    report::count,
    ui::Reply,
};

pub async fn run(arguments: &Validate, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let work = async |file: &Path, _: &Location, context: &Context<'_>, reply: &mut Reply| {
        one(file, &arguments.overrides, context, reply).await
    };
    match &arguments.file[..] {
        [file] if !is_fleet(&arguments.file) => one(file, &arguments.overrides, context, reply).await,
        paths => {
            let in_turn = Parallel { count: NonZeroUsize::MIN };
            let words = ResultWords { changed: "valid", unchanged: "valid" };
            fleet::run_files(
                &members(paths, arguments.subfolders.recursive)?,
                in_turn,
                &Location::default(),
                words,
                context,
                reply,
                work,
            )
            .await
        }
    }
}

async fn one(file: &Path, overrides: &Overrides, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let input = Input::load(file, overrides, None, context, reply).await?;
    input.addons(context).await?;
    let Input { config, manifests, sources, .. } = input;
    let problems = context.run_without_a_step(async { Ok(crds::check(&config, &manifests, &sources).await) }).await?;
    Exit::Invalid.fail_if_any(&format!("{} cannot be used", config.file.display()), &problems)?;
    let ids = |objects: &[Object]| objects.iter().map(Object::id).collect::<Vec<_>>();
    reply.field(
        "objects",
        json!({"infrastructure": ids(&manifests.infrastructure), "machines": ids(&manifests.machines)}),
    );
    reply.summary(format!(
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
