//! `hibernate` and `wake`.

use anyhow::Result;
use serde_json::json;

use crate::{
    cluster::{ClusterRecord, Hibernation, Waking, claims, self_managed},
    management::{Management, OpenFor, PlaneSelection},
    operation::{Change, ClusterSelector, Operation},
    plan::Plan,
    text::indented,
};

pub async fn hibernate(cluster: &ClusterSelector, operation: &Operation) -> Result<()> {
    let choice = find(cluster, operation).await?;
    let name = &choice.cluster.name;
    choice.platform().check_can_hibernate()?;
    let management = operation.open(&choice, OpenFor::Changing).await?;
    let (hibernation, record) = read(&management, operation).await?;
    operation.run_without_a_step(self_managed::refuse_hibernation(&management)).await?;
    let running = operation.check("Find what cannot sleep", hibernation.still_running()).await?;
    let mut verdict = format!("Cluster {name} is hibernated; `ctl wake {name}` undoes that.");
    if !running.is_empty() {
        verdict += &format!(" These still run:{}", indented(&running));
    }
    operation.outcome.field("stillRunning", running);
    let mut plan = Plan::default();
    claims::plan_allowing(&mut plan, "Hibernate", &record);
    plan.append(hibernation.plan_sleep()?);
    operation.carry_out(Change::new(plan).ending_with(verdict)).await
}

pub async fn wake(cluster: &ClusterSelector, operation: &Operation) -> Result<()> {
    let choice = find(cluster, operation).await?;
    let management = operation.open(&choice, choice.purpose_that_starts_machines()).await?;
    let (hibernation, record) = read(&management, operation).await?;
    let mut plan = Plan::default();
    hibernation.plan_waking(&mut plan, Waking::ForUse);
    claims::plan_allowing(&mut plan, "Wake", &record);
    operation.carry_out(Change::new(plan).ending_with(format!("Cluster {} is awake.", choice.cluster.name))).await
}

async fn find(cluster: &ClusterSelector, operation: &Operation) -> Result<PlaneSelection> {
    let choice = operation.find(cluster).await?;
    operation.outcome.field("cluster", json!({"name": choice.cluster.name, "namespace": choice.cluster.namespace}));
    Ok(choice)
}

async fn read<'a>(management: &'a Management, operation: &Operation) -> Result<(Hibernation<'a>, ClusterRecord)> {
    let hibernation = operation.check("Read the cluster", Hibernation::read(management)).await?;
    let record = operation.run_without_a_step(ClusterRecord::open(management.client(), &management.cluster)).await?;
    Ok((hibernation, record))
}
