use anyhow::Result;
use serde_json::json;

use super::{Context, input::Input};
use crate::{cli::Validate, manifest::Object, report::count, ui::Reply};

pub async fn run(arguments: &Validate, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let input = Input::load(&arguments.input.file, &arguments.input.overrides, None, context, reply).await?;
    input.addons(context).await?;
    let Input { config, blueprint, .. } = input;
    let ids = |objects: &[Object]| objects.iter().map(Object::id).collect::<Vec<_>>();
    reply.field(
        "objects",
        json!({"infrastructure": ids(&blueprint.infrastructure), "machines": ids(&blueprint.machines)}),
    );
    reply.summary(format!(
        "{} is valid: cluster {}/{} on platform {}, with {} and {}.",
        config.file.display(),
        config.namespace,
        config.name,
        config.platform,
        count(blueprint.infrastructure.len(), "infrastructure object"),
        count(blueprint.machines.len(), "machine object"),
    ));
    Ok(())
}
