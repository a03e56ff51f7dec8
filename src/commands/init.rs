use anyhow::Result;

use super::{Context, get::provider_table};
use crate::{
    cli::{Init, Providers},
    config::provider::{ProviderRequest, ProviderType},
    exit::{Exit, OrExit},
    plan::Step,
    planes::Plane,
    providers::{
        install::{self, Options},
        select::{Wishes, select},
    },
    report,
    ui::Reply,
};

const NONE: &str = "-";

pub async fn run(arguments: &Init, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let (wishes, config, engine) = (wishes(arguments)?, context.clusterctl_config()?, &context.engine);
    engine.catch_signals()?;
    let plane = engine
        .perform(Step::new("Check", "Reach the management cluster"), Plane::reach(&context.global.kubeconfig()))
        .await?;
    report::info(format!("Management plane: {}", plane.describe()));
    let selection =
        engine.perform(Step::new("Check", "Read and check the providers"), select(&plane, &wishes, &config)).await?;
    let mut entries: Vec<_> = selection
        .providers
        .iter()
        .map(|provider| &provider.components.entry)
        .chain(&selection.implied)
        .cloned()
        .collect();
    entries.sort();
    reply.field("providers", &entries);

    let options = Options {
        wait: arguments.wait_providers,
        wait_limit: arguments.wait_provider_timeout,
        cert_manager_limit: config.cert_manager_timeout(),
    };
    let plan = install::plan(&plane.client, &selection, &options);
    if arguments.dry_run {
        reply.plan(&engine.dry_run(plan).await?);
        return Ok(());
    }
    let outcome = engine.run(plan).await;
    reply.timings(engine);
    reply.summary(provider_table(&entries));
    let state = if options.wait { "ready" } else { "installed, and may still be starting" };
    reply.summary(format!(
        "The providers are {state}{}.",
        if engine.changed_anything() { "" } else { "; nothing had to change" }
    ));
    outcome
}

fn wishes(arguments: &Init) -> Result<Wishes> {
    let Providers { core, bootstrap, control_plane, infrastructure, ipam, runtime_extension, addon } =
        &arguments.providers;
    let flags = [
        (ProviderType::Core, core.as_slice()),
        (ProviderType::Bootstrap, bootstrap),
        (ProviderType::ControlPlane, control_plane),
        (ProviderType::Infrastructure, infrastructure),
        (ProviderType::Ipam, ipam),
        (ProviderType::RuntimeExtension, runtime_extension),
        (ProviderType::Addon, addon),
    ];
    let mut wishes = Wishes {
        providers: Vec::new(),
        declined: Vec::new(),
        namespace: arguments.target_namespace.clone(),
        validate: arguments.validate,
    };
    for (kind, values) in flags {
        for value in values.iter().filter(|value| !value.is_empty()) {
            match value.as_str() {
                NONE if kind == ProviderType::Core => {
                    return Err(Exit::Usage.error("--core -: every cluster needs the core provider"));
                }
                NONE => wishes.declined.push(kind),
                text => wishes.providers.push(ProviderRequest::parse(kind, text).or_exit(Exit::Usage)?),
            }
        }
    }
    Ok(wishes)
}
