use anyhow::Result;
use serde_json::json;

use super::Context;
use crate::{
    cli::{ConfigFile, Validate},
    config::install::{InstallConfig, Purpose},
    manifest::Object,
    provision::Blueprint,
    report::count,
    ui::Reply,
};

pub async fn run(arguments: &Validate, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let (config, blueprint) = load(&arguments.input, context, reply).await?;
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

/// All the checks that need no cluster.
pub async fn load(input: &ConfigFile, context: &Context<'_>, reply: &mut Reply) -> Result<(InstallConfig, Blueprint)> {
    let purpose = Purpose::Provision {
        kubernetes_version: input.kubernetes_version.as_ref(),
        namespace: input.namespace.as_deref(),
    };
    let config = InstallConfig::load(&input.file, purpose)?;
    reply.field("cluster", json!({"name": config.name, "namespace": config.namespace, "platform": config.platform}));
    let blueprint = Blueprint::render(&config, &context.sources().await?.config)?;
    Ok((config, blueprint))
}
