use anyhow::Result;
use futures::future::try_join_all;

use super::Context;
use crate::{
    cli::Namespace,
    exit::{Exit, OrExit},
    plan::Step,
    ui::Reply,
    workflows::rollout::{self, Action},
};

pub async fn run(
    action: Action,
    words: &[String],
    namespace: &Namespace,
    context: &Context<'_>,
    reply: &mut Reply,
) -> Result<()> {
    let client = context.reach().await?.client;
    let targets = rollout::targets(words, namespace.name.as_deref().unwrap_or(client.default_namespace()))
        .or_exit(Exit::Usage)?;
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
    Ok(())
}
