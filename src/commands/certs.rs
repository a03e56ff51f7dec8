use std::collections::BTreeMap;

use anyhow::Result;
use futures::future::try_join_all;

use super::Context;
use crate::{
    addons::{AddonClients, AddonRecord},
    capi,
    certificates::{Renew, Status},
    config::install::Wait,
    exit::Exit,
    hosted::{ControlPlane, Reconciler, datastore::shared::Shared},
    k8s::{Client, Lock},
    manifest::ObjectId,
    plan::{Plan, Step},
    providers::{self, certificates, inventory::ProviderList},
    report,
    ui::{Reply, table},
};

/// All that `ctl` has issued certificates for on a management cluster.
struct Owners {
    inventory: ProviderList,
    /// Those with a hosted control plane or generated Secrets, each with whether a certificate is due.
    clusters: BTreeMap<ObjectId, bool>,
    datastores: Vec<Shared>,
}

async fn statuses(client: &Client, context: &Context<'_>) -> Result<(Owners, Vec<Status>)> {
    let read = async {
        let (inventory, hosted) = tokio::try_join!(ProviderList::read(client), ControlPlane::list(client, ""))?;
        let datastores = Shared::list(client).await?;
        let (of_providers, of_datastores) = tokio::try_join!(
            try_join_all(inventory.entries.iter().map(|entry| certificates::check(client, entry))),
            try_join_all(datastores.iter().map(Shared::certificates)),
        )?;
        let mut of_clusters: BTreeMap<ObjectId, Vec<Status>> = BTreeMap::new();
        for plane in hosted.iter().filter(|plane| plane.is_initialized() && !plane.object.is_deleting()) {
            of_clusters.insert(plane.cluster(), plane.certificates().await?);
        }
        let addons = AddonRecord::list(client, &AddonRecord::query())
            .await
            .map_err(|error| report::warn(format!("leaving out add-ons: {error:#}")));
        for addon in addons.unwrap_or_default().iter().filter(|addon| !addon.secrets.is_empty()) {
            match addon.certificates(&AddonClients::new(client, &addon.cluster)).await {
                Ok(statuses) => of_clusters.entry(addon.cluster.clone()).or_default().extend(statuses),
                Err(error) => report::warn(format!("leaving out {}: {error:#}", addon.inventory().owner)),
            }
        }
        let clusters =
            of_clusters.iter().map(|(id, statuses)| (id.clone(), statuses.iter().any(|status| status.due))).collect();
        let readable = datastores.into_iter().zip(&of_datastores).filter(|(_, statuses)| !statuses.is_empty());
        let owners = Owners { inventory, clusters, datastores: readable.map(|(datastore, _)| datastore).collect() };
        let all =
            Vec::from_iter(of_providers.into_iter().chain(of_clusters.into_values()).chain(of_datastores).flatten());
        if all.is_empty() {
            report::info(
                "ctl has issued no certificates here; it does so for hosted control planes and add-ons, and with `init --cert-manager=builtin`.",
            );
        }
        Ok((owners, all))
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

pub async fn renew(when: Renew, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let plane = context.home_of_providers().await?;
    let client = plane.client.clone();
    context.guard(&client, providers::lock(&client, &context.lock_options)).await?;
    let (owners, all) = statuses(&client, context).await?;
    let mut plan = Plan::default();
    for entry in owners.inventory.entries.iter().filter(|entry| all.iter().any(|status| status.provider == entry.name))
    {
        plan.add(
            Step::new("Renew", format!("Renew the certificates of {}", entry.name)),
            certificates::renew(&client, entry, when),
        );
    }
    for datastore in &owners.datastores {
        let name = datastore.location.name.as_ref().map_or("the datastore".into(), |_| datastore.location.to_string());
        plan.add(Step::new("Renew", format!("Renew the certificates of {name}")), datastore.issue(when));
    }
    plane.isolated().inspect(|isolated| isolated.plan_controllers(&mut plan, &client, &[], None));
    let mut outcomes = vec![context.engine.run(plan).await];
    // One cluster's failure must not let the certificates of the others run out.
    for (cluster, _) in owners.clusters.iter().filter(|(_, is_due)| **is_due || when == Renew::Now) {
        let is_signal = |error: &anyhow::Error| matches!(Exit::of(error), Exit::Signal(_));
        if outcomes.iter().any(|outcome| outcome.as_ref().is_err_and(is_signal)) {
            break;
        }
        outcomes.push(renew_cluster(cluster, when, context).await);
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
    context.guard(&client, Lock::for_cluster(&client, cluster, &context.lock_options)).await?;
    let (reconciler, stage) =
        (Reconciler::new(&client, cluster, when), format!("{}/{}", cluster.namespace, cluster.name));
    let clients = AddonClients::new(&client, cluster);
    let read =
        async { tokio::try_join!(ControlPlane::if_readable(&client, cluster), AddonRecord::of(&client, cluster)) };
    let (hosted, addons) = context.check("Read the cluster", read).await?;
    if hosted.as_ref().is_some_and(|hosted| capi::is_hibernated(&hosted.object)) {
        report::warn(format!("passing over {stage}, which is hibernated; wake it, and run this again"));
        return Ok(());
    }
    let mut plan = Plan::default();
    if hosted.is_some() {
        reconciler.plan(&mut plan, &stage, |step| step.limit(None, Wait::Api.default_limit(), "--timeout"));
    }
    // Those that others depend on come first, as the others may read their Secrets.
    for addon in addons.iter().rev().filter(|_| addons.iter().any(|addon| !addon.secrets.is_empty())) {
        plan.then(
            Step::new(&stage, format!("Renew the Secrets of add-on {}", addon.name)).fails_as(Exit::Hook),
            addon.renew(&clients, when),
        );
    }
    let outcome = context.engine.run(plan).await;
    client.release_lock().await;
    outcome
}
