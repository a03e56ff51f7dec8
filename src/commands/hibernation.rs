//! `hibernate` and `wake`.

use anyhow::Result;
use serde_json::json;

use super::Context;
use crate::{
    cli,
    cluster::{ClusterRecord, Hibernation, Waking, claims, self_managed},
    config::install::{LOCAL, SSH},
    exit::Exit,
    management::OpenFor,
    plan::Plan,
    ui::{Reply, indented},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Sleep,
    Wake,
}

pub async fn run(
    direction: Direction,
    arguments: &cli::Hibernation,
    context: &Context<'_>,
    reply: &mut Reply,
) -> Result<()> {
    let choice = context.find(&arguments.cluster).await?;
    let name = &choice.cluster.name;
    reply.field("cluster", json!({"name": name, "namespace": choice.cluster.namespace}));
    if direction != Direction::Wake && choice.platform == SSH {
        return Err(Exit::Invalid.error("a cluster on platform ssh cannot hibernate, as its hosts would run on anyway"));
    }
    let starts_processes = direction == Direction::Wake && choice.platform == LOCAL;
    let management =
        context.open(&choice, if starts_processes { OpenFor::Starting } else { OpenFor::Changing }).await?;
    let hibernation = context.check("Read the cluster", Hibernation::read(&management)).await?;
    let record = context.run_without_a_step(ClusterRecord::open(management.client(), &management.cluster)).await?;
    let mut plan = Plan::default();
    if direction == Direction::Wake {
        hibernation.plan_waking(&mut plan, Waking::ForUse);
        claims::plan_allowing(&mut plan, "Wake", &record);
        return context.carry_out(plan, &format!("Cluster {name} is awake."), reply).await;
    }
    context.run_without_a_step(self_managed::refuse_hibernation(&management)).await?;
    let running = context.check("Find what cannot sleep", hibernation.still_running()).await?;
    let rest = indented(&running);
    let verdict = format!(
        "Cluster {name} is hibernated; `ctl wake {name}` undoes that.{}{rest}",
        if rest.is_empty() { "" } else { " These still run:" }
    );
    reply.field("stillRunning", running);
    claims::plan_allowing(&mut plan, "Hibernate", &record);
    plan.append(hibernation.plan_sleep()?);
    context.carry_out(plan, &verdict, reply).await
}
