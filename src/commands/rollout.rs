use anyhow::Result;
use futures::future::try_join_all;

use crate::{
    cli::Namespace,
    exit::{Exit, OrExit},
    management::OpenFor,
    operation::{Operation, PlaneOfCluster},
    plan::Step,
    workflows::rollout::{self, Action},
};

pub async fn run(
    action: Action,
    words: &[String],
    plane_of: &PlaneOfCluster,
    namespace: &Namespace,
    operation: &Operation,
) -> Result<()> {
    let management = operation.open_named(plane_of, OpenFor::Changing).await?;
    let client = match &management {
        Some(management) => management.client().clone(),
        None => operation.reach().await?.client,
    };
    let usual = management.as_ref().map_or(client.default_namespace(), |it| &it.cluster.namespace);
    let targets = rollout::targets(words, namespace.name.as_deref().unwrap_or(usual)).or_exit(Exit::Usage)?;
    let cluster = management.as_ref().map(|management| &management.cluster);
    let resolve = try_join_all(targets.into_iter().map(|id| rollout::resolve(&client, id, cluster)));
    let targets = operation.run_without_a_step(resolve).await?;
    let read = try_join_all(targets.iter().map(|id| rollout::patch_for(&client, id, action)));
    let patches = operation.check_input("Read the objects", read).await?;
    let done = match action {
        Action::Restart => "restarted",
        Action::Pause => "paused",
        Action::Resume => "resumed",
    };
    for (id, patch) in targets.iter().zip(patches) {
        if let Some(patch) = &patch {
            operation
                .engine
                .perform(Step::new("Rollout", format!("Patch {id}")), async { Ok(client.patch(id, patch).await?) })
                .await?;
        }
        operation.outcome.summary(format!("{id} is {done}{}.", if patch.is_some() { "" } else { " already" }));
    }
    if management.is_some_and(|management| management.runs_providers) {
        operation
            .outcome
            .summary("The embedded plane's controllers act on it while `provision` runs, or after `plane up`.");
    }
    Ok(())
}
