use anyhow::Result;
use futures::future::try_join_all;

use super::Context;
use crate::{
    k8s::Client,
    plan::{Plan, Step},
    providers::{
        self,
        certificates::{self, Renew, Status},
        inventory::Inventory,
    },
    report,
    ui::{Reply, table},
};

async fn statuses(client: &Client, context: &Context<'_>) -> Result<(Inventory, Vec<Status>)> {
    let read = async {
        let inventory = Inventory::read(client).await?;
        let all: Vec<Status> = try_join_all(inventory.entries.iter().map(|entry| certificates::check(client, entry)))
            .await?
            .into_iter()
            .flatten()
            .collect();
        if all.is_empty() {
            report::info("ctl has issued no certificates here; it does so only with `init --cert-manager=builtin`.");
        }
        Ok((inventory, all))
    };
    context.check("Read the certificates", read).await
}

pub async fn check(context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let (_, all) = statuses(&context.reach().await?.client, context).await?;
    let row = |status: &Status| {
        let expires = status.expires.map_or("unreadable".into(), |expiry| expiry.to_string());
        [
            status.provider.clone(),
            status.namespace.clone(),
            status.secret.clone(),
            expires,
            if status.due { "due" } else { "ok" }.into(),
        ]
    };
    if !all.is_empty() {
        reply.data(table::render(["PROVIDER", "NAMESPACE", "SECRET", "EXPIRES", "STATUS"], all.iter().map(row)));
    }
    reply.field("certificates", &all);
    let due = all.iter().filter(|status| status.due).count();
    anyhow::ensure!(due == 0, "{} due for renewal; run `ctl certs renew`", report::count(due, "certificate"));
    Ok(())
}

pub async fn renew(if_due: bool, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let client = context.management().await?.client;
    context.guard(&client, providers::lock(&client, &context.lock_options)).await?;
    let (inventory, all) = statuses(&client, context).await?;
    let mut plan = Plan::default();
    for entry in inventory.entries.iter().filter(|entry| all.iter().any(|status| status.provider == entry.name)) {
        let when = if if_due { Renew::WhenDue } else { Renew::Now };
        plan.add(
            Step::new("Renew", format!("Renew the certificates of {}", entry.name)),
            certificates::renew(&client, entry, when),
        );
    }
    context.carry_out(plan, false, "No certificate is due.", reply).await
}
