use anyhow::Result;

use crate::{
    cli::Init,
    operation::Operation,
    providers::select::{self, Requested},
    workflows::providers::init,
};

pub async fn run(arguments: &Init, operation: &Operation) -> Result<()> {
    let customizations = operation.customizations(arguments.customize.as_deref()).await?;
    init::run(Requested { customizations, ..requested(arguments)? }, (&arguments.waiting).into(), operation).await
}

pub async fn list_images(arguments: &Init, operation: &Operation) -> Result<()> {
    let requested = requested(arguments)?;
    let sources = operation.sources().await?;
    let requested = requested.within(sources.bundle());
    let plane = if operation.settings.kubeconfig.exists() { Some(operation.reach().await?) } else { None };
    let images = operation
        .check("Read the providers", select::images(plane.as_ref().map(|plane| &plane.client), &requested, &sources))
        .await?;
    images.iter().for_each(|image| operation.outcome.data(format!("{image}\n")));
    operation.outcome.field("images", images);
    Ok(())
}

fn requested(arguments: &Init) -> Result<Requested> {
    let (providers, declined) = arguments.providers.requests()?;
    Ok(Requested {
        declined,
        namespace: arguments.target_namespace.clone(),
        validate: arguments.validate,
        cert_manager: arguments.cert_manager,
        ..Requested::exactly(providers)
    })
}
