//! `delete`: removes providers.

use anyhow::Result;

use crate::{
    operation::{Ask, Change, Operation},
    providers::delete,
    report::count,
};

pub async fn run(options: &delete::DeleteOptions, operation: &Operation) -> Result<()> {
    let plane = operation.plane_for_provider_changes().await?;
    let client = &plane.client;
    operation.guard_providers(client).await?;
    operation.take_lock(client).await?;
    let removals = operation.check("Find the providers' objects", delete::select(client, options)).await?;
    super::record(removals.iter().map(|removal| &removal.entry), operation);
    let mut plan = delete::plan(client, &removals);
    plane.isolated().inspect(|isolated| isolated.plan_controllers(&mut plan, client, &[], None));
    operation
        .carry_out(
            Change::new(plan)
                .asking("the providers", Ask::OnATerminal)
                .ending_with(format!("Deleted {}.", count(removals.len(), "provider"))),
        )
        .await
}
