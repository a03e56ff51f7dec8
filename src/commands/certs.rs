use anyhow::Result;
use futures::future::try_join_all;

use super::Context;
use crate::{
    config::install::Wait,
    exit::Exit,
    hosted::{self, ControlPlane, Reconciler},
    k8s::Client,
    manifest::ObjectId,
    plan::{Plan, Step},
    providers::{
        self,
        certificates::{self, Renew, Status},
        inventory::Inventory,
    },
    provision, report,
    ui::{Reply, table},
};

/// All that `ctl` has issued certificates for on a management cluster.
struct Holders {
    inventory: Inventory,
    /// Each with whether one of its certificates is due.
    hosted: Vec<(ControlPlane, bool)>,
    has_datastore: bool,
}

async fn statuses(client: &Client, context: &Context<'_>) -> Result<(Holders, Vec<Status>)> {
    let read = async {
        let (inventory, mut hosted) = tokio::try_join!(Inventory::read(client), ControlPlane::list(client, ""))?;
        hosted.retain(|plane| plane.is_initialized() && !plane.object.is_deleting());
        let (of_providers, of_hosted, of_datastore) = tokio::try_join!(
            try_join_all(inventory.entries.iter().map(|entry| certificates::check(client, entry))),
            try_join_all(hosted.iter().map(ControlPlane::certificates)),
            hosted::certificates::of_shared_datastore(client),
        )?;
        let due = of_hosted.iter().map(|statuses| statuses.iter().any(|status| status.due));
        let holders = Holders {
            inventory,
            hosted: hosted.into_iter().zip(due).collect(),
            has_datastore: !of_datastore.is_empty(),
        };
        let all = Vec::from_iter(of_providers.into_iter().chain(of_hosted).flatten().chain(of_datastore));
        if all.is_empty() {
            report::info(
                "ctl has issued no certificates here; it does so for hosted control planes, and with `init --cert-manager=builtin`.",
            );
        }
        Ok((holders, all))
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
    let (holders, all) = statuses(&client, context).await?;
    let when = if if_due { Renew::WhenDue } else { Renew::Now };
    let mut plan = Plan::default();
    for entry in holders.inventory.entries.iter().filter(|entry| all.iter().any(|status| status.provider == entry.name))
    {
        plan.add(
            Step::new("Renew", format!("Renew the certificates of {}", entry.name)),
            certificates::renew(&client, entry, when),
        );
    }
    if holders.has_datastore {
        plan.add(
            Step::new("Renew", "Renew the certificates of the datastore"),
            hosted::certificates::renew_shared_datastore(&client, when),
        );
    }
    let mut outcomes = vec![context.engine.run(plan).await];
    // One cluster's failure must not let the certificates of the others run out.
    for (plane, _) in holders.hosted.iter().filter(|(_, is_due)| *is_due || !if_due) {
        if outcomes
            .iter()
            .any(|outcome| outcome.as_ref().is_err_and(|error| matches!(Exit::of(error), Exit::Signal(_))))
        {
            break;
        }
        outcomes.push(renew_cluster(&plane.cluster(), when, context).await);
    }
    reply.timings(&context.engine);
    reply.summary(if context.engine.changed_anything() {
        "The certificates are renewed."
    } else {
        "No certificate is due."
    });
    let mut failures = Vec::from_iter(outcomes.into_iter().filter_map(Result::err));
    let last = failures.pop();
    failures.iter().for_each(|error| report::warn(format!("{error:#}")));
    last.map_or(Ok(()), Err)
}

async fn renew_cluster(cluster: &ObjectId, when: Renew, context: &Context<'_>) -> Result<()> {
    // A connection holds one lock, and each cluster has its own.
    let client = context.reach().await?.client;
    context.guard(&client, provision::lock(&client, cluster, &context.lock_options)).await?;
    let (reconciler, stage) =
        (Reconciler::new(|| Ok(&client), cluster, Some(when)), format!("{}/{}", cluster.namespace, cluster.name));
    let mut plan = Plan::default();
    reconciler.plan(&mut plan, &stage, |step| step.limit(None, Wait::Api.default_limit(), "--timeout"));
    let outcome = context.engine.run(plan).await;
    client.release_guard().await;
    outcome
}
