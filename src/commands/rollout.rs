use anyhow::Result;
use futures::future::try_join_all;

use super::Context;
use crate::{
    cli::{Namespace, PlaneOfCluster},
    exit::{Exit, OrExit},
    management::OpenFor,
    plan::Step,
    ui::Reply,
    workflows::rollout::{self, Action},
};

pub async fn run(
    action: Action,
    words: &[String],
    plane_of: &PlaneOfCluster,
    namespace: &Namespace,
    context: &Context<'_>,
    reply: &mut Reply,
) -> Result<()> {
    let management = context.open_named(plane_of, OpenFor::Changing).await?;
    let client = match &management {
        Some(management) => management.client().clone(),
        None => context.reach().await?.client,
    };
    let usual = management.as_ref().map_or(client.default_namespace(), |it| &it.cluster.namespace);
    let targets = rollout::targets(words, namespace.name.as_deref().unwrap_or(usual)).or_exit(Exit::Usage)?;
    let read = try_join_all(targets.iter().map(|id| rollout::patch_for(&client, id, action)));
    let patches = context.check_input("Read the objects", read).await?;
    let done = match action {
        Action::Restart => "restarted",
        Action::Pause => "paused",
        Action::Resume => "resumed",
    };
    for (id, patch) in targets.iter().zip(patches) {
        if let Some(patch) = &patch {
            context
                .engine
                .perform(Step::new("Rollout", format!("Patch {id}")), async { Ok(client.patch(id, patch).await?) })
                .await?;
        }
        reply.summary(format!("{id} is {done}{}.", if patch.is_some() { "" } else { " already" }));
    }
    if management.is_some_and(|management| management.runs_providers) {
        reply.summary("The embedded plane's controllers act on it while `provision` runs, or after `plane up`.");
    }
    Ok(())
}
