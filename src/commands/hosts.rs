//! The hosts of platform `ssh`: checks them before a command changes any, and runs their controller beside its plan.

use std::time::Duration;

use anyhow::Result;

use super::context::Context;
use crate::{
    cli::HostKeys,
    config::install::InstallConfig,
    exit::Exit,
    k8s::Client,
    management::{Management, Presence},
    manifest::{Object, ObjectId},
    plan::{Mode, Step, Target},
    platforms::{
        Intent,
        ssh::{
            Controllers, Settings, Survey,
            api::{self, SSH_MACHINE},
        },
    },
    report,
    repository::Sources,
    ui::{indented, prompt},
};

fn step() -> Step {
    Step::new("Hosts", "Check the hosts").on(Target::Host).read_only().limit(None, Duration::from_mins(10), "--timeout")
}

pub async fn machines(management: &Management) -> Result<Vec<Object>> {
    if management.presence == Presence::Absent {
        return Ok(Vec::new());
    }
    Ok(management.client().list(&api::members(&management.cluster, SSH_MACHINE)).await?)
}

/// `None` on any other platform.
pub async fn for_provision(
    management: &Management,
    sources: &Sources,
    keys: HostKeys,
    context: &Context<'_>,
) -> Result<Option<Controllers>> {
    let Some((config, ssh)) = management.config().and_then(|config| Some((config, config.ssh.as_ref()?))) else {
        return Ok(None);
    };
    let take = async { Ok(Survey::take(ssh, &machines(management).await?).await) };
    let mut survey = context.engine.perform(step(), take).await?;
    trust(&mut survey, keys, context).await?;
    survey.warnings().iter().for_each(report::warn);
    Exit::Invalid.fail_if_any("no host was changed", &survey.problems())?;
    let settings = Settings {
        intent: Intent::Run,
        images: config.image_archives.clone(),
        programs: sources.programs(),
        bundle: sources.bundle().cloned(),
    };
    Ok(Some(controllers(management.client(), &management.cluster, survey, settings, context).await))
}

/// `None` on any other platform.
pub async fn for_destroy(
    management: &Management,
    keys: HostKeys,
    skips_unreachable: bool,
    context: &Context<'_>,
) -> Result<Option<Controllers>> {
    // With only its name, nothing else says which platform a cluster is on.
    let machines = context.run_without_a_step(async {
        machines(management).await.or_else(|error| if management.is_ssh() { Err(error) } else { Ok(Vec::new()) })
    });
    let machines = machines.await?;
    if machines.is_empty() && !management.is_ssh() {
        return Ok(None);
    }
    let survey = survey_in_use(management.config(), &machines, keys, context).await?;
    let obstacles =
        Vec::from_iter(survey.hosts.iter().filter_map(|it| Some(format!("{}: {}", it.host, it.obstacle()?))));
    if !skips_unreachable {
        let consequence = "nothing was destroyed; to leave these hosts as they are, pass --skip-unreachable-hosts";
        Exit::Infrastructure.fail_if_any(consequence, &obstacles)?;
    }
    Ok(Some(for_removal(management.client(), &management.cluster, survey, context).await))
}

/// Of the hosts that these SSHMachines have taken.
pub async fn survey_in_use(
    config: Option<&InstallConfig>,
    machines: &[Object],
    keys: HostKeys,
    context: &Context<'_>,
) -> Result<Survey> {
    let mut survey =
        context.engine.perform(step(), async { Ok(Survey::of_hosts_in_use(config, machines).await) }).await?;
    trust(&mut survey, keys, context).await.map(|()| survey)
}

/// Controllers that act only on deletions.
pub async fn for_removal(client: &Client, cluster: &ObjectId, survey: Survey, context: &Context<'_>) -> Controllers {
    let programs = context.global.connectivity().into();
    let settings = Settings { intent: Intent::Remove, images: Vec::new(), programs, bundle: None };
    controllers(client, cluster, survey, settings, context).await
}

/// `--yes` is no answer here, since every pipeline passes that.
async fn trust(survey: &mut Survey, keys: HostKeys, context: &Context<'_>) -> Result<()> {
    let new = survey.new_keys();
    if new.is_empty() || !keys.accept_new_host_keys && !prompt::is_possible() {
        return Ok(());
    }
    if keys.accept_new_host_keys {
        report::info(format!("Trusting these new host keys:{}", indented(&new)));
    } else {
        context.ask("These hosts' keys are not known. Compare them with the hosts' own:", &new).await?;
    }
    let look = async {
        survey.accept_new_keys().await;
        Ok(())
    };
    context.engine.guard(&step(), look).await
}

async fn controllers(
    client: &Client,
    cluster: &ObjectId,
    survey: Survey,
    settings: Settings,
    context: &Context<'_>,
) -> Controllers {
    if context.mode == Mode::Run {
        // The cluster's objects keep them too.
        survey
            .remember_keys()
            .await
            .unwrap_or_else(|error| report::warn(format!("the new host keys are not saved: {error:#}")));
    }
    Controllers::new(client.clone(), cluster.clone(), survey, settings)
}

/// Runs work with the hosts' controller beside it. A host that fails ends it.
pub async fn with_ssh_controller(
    controllers: Option<&Controllers>,
    context: &Context<'_>,
    work: impl Future<Output = Result<()>>,
) -> Result<()> {
    let Some(controllers) = controllers else { return work.await };
    if context.mode != Mode::Run {
        return work.await;
    }
    tokio::select! {
        outcome = work => outcome,
        error = Box::pin(controllers.run()) => Err(error),
    }
}
