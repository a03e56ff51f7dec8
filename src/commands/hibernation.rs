//! `hibernate` and `wake`.

use anyhow::Result;
use serde_json::json;

use super::{Context, locate::Located};
use crate::{
    cli,
    cluster::{Hibernation, Waking},
    management::site::Site,
    plan::Plan,
    platforms::local::Intent,
    ui::Reply,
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
    let located = Located::find((&arguments.cluster).into(), context).await?;
    let site = located.site(context, arguments.dry_run)?;
    reply.field("cluster", json!({"name": site.cluster.name, "namespace": site.cluster.namespace}));
    let outcome = carry_out(direction, &site, arguments.dry_run, context, reply).await;
    site.close().await;
    outcome
}

async fn carry_out(
    direction: Direction,
    site: &Site<'_>,
    dry_run: bool,
    context: &Context<'_>,
    reply: &mut Reply,
) -> Result<()> {
    let starts_processes = direction == Direction::Wake && site.is_local() && !dry_run;
    site.open_existing(&context.engine, if starts_processes { Intent::Run } else { Intent::Remove }).await?;
    let (hibernation, name) = (context.check("Read the cluster", Hibernation::survey(site)).await?, &site.cluster.name);
    if direction == Direction::Wake {
        let mut plan = Plan::default();
        hibernation.plan_waking(&mut plan, Waking::ForUse);
        return context.carry_out(plan, dry_run, &format!("Cluster {name} is awake."), reply).await;
    }
    let running = context.check("Find what cannot sleep", hibernation.still_running()).await?;
    let rest: String = running.iter().map(|item| format!("\n  {item}")).collect();
    let verdict = format!(
        "Cluster {name} is hibernated; `ctl wake {name}` undoes that.{}{rest}",
        if rest.is_empty() { "" } else { " These still run:" }
    );
    reply.field("stillRunning", running);
    context.carry_out(hibernation.plan_sleep()?, dry_run, &verdict, reply).await
}
