use anyhow::Result;

use super::{Context, approval::Ask, context::requests, init};
use crate::{
    cli::Delete,
    exit::Exit,
    providers::{self, delete},
    report::count,
    ui::Reply,
};

pub async fn run(arguments: &Delete, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let (named, _) = requests(&arguments.providers)?;
    if arguments.all != named.is_empty() {
        return Err(Exit::Usage.error("give either --all, or the providers to delete"));
    }
    let options = delete::DeleteOptions {
        providers: (!arguments.all).then_some(named),
        include_namespace: arguments.include_namespace,
        include_crd: arguments.include_crd,
    };
    let plane = context.plane_for_provider_changes().await?;
    let client = &plane.client;
    context.guard(client, providers::lock(client, &context.lock_options)).await?;
    context.take_lock(client).await?;
    let removals = context.check("Find the providers' objects", delete::select(client, &options)).await?;
    init::list(removals.iter().map(|removal| &removal.entry), reply);
    let mut plan = delete::plan(client, &removals);
    plane.isolated().inspect(|isolated| isolated.plan_controllers(&mut plan, client, &[], None));
    context.approve("the providers", &plan.deletions(), Ask::OnATerminal, reply).await?;
    context.carry_out(plan, &format!("Deleted {}.", count(removals.len(), "provider")), reply).await
}
