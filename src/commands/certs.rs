//! `certs check` and `certs renew`, for all that is on the kubeconfig's plane or for one cluster.

use anyhow::Result;

use super::{Context, approval::Ask, fleet};
use crate::{
    certificates::{Renew, Status},
    cli::Existing,
    cluster::snapshot,
    config::install::LOCAL,
    exit::Exit,
    health::Health,
    hosted::{Reconciler, datastore::shared::Shared},
    k8s::{Client, Lock},
    management::{Management, OpenFor, PlaneKind, PlaneSelection, Presence},
    providers, report,
    ui::{Reply, table},
    workflows::certs::{Known, OfCluster, OfPlane},
};

struct Found {
    plane: OfPlane,
    clusters: Vec<OfCluster>,
}

impl Found {
    fn statuses(&self) -> Vec<&Status> {
        self.plane.statuses.iter().chain(self.clusters.iter().flat_map(|cluster| &cluster.statuses)).collect()
    }

    /// `consequence` says what to do about those that are due.
    fn ensure_all_are_well(&self, consequence: &str) -> Result<()> {
        let mut due = Vec::new();
        let mut unknown = Vec::new();
        for status in self.statuses() {
            match status.health() {
                Health::Healthy => {}
                Health::Broken(name) => due.push(name),
                Health::Unknown(reason) => unknown.push(reason),
            }
        }
        if !due.is_empty() {
            unknown.iter().for_each(|reason| report::warn(format!("cannot look at {reason}")));
            let count = report::count(due.len(), "certificate");
            anyhow::bail!("{count} due for renewal; {consequence}: {}", report::some_of(&due, ", "));
        }
        Exit::Other.fail_if_any("cannot tell whether these are due", &unknown)
    }
}

async fn on_plane(client: &Client, context: &Context<'_>) -> Result<Found> {
    let read = async { Ok(Found { plane: OfPlane::read(client).await?, clusters: OfCluster::list(client).await? }) };
    context.check("Read the certificates", read).await
}

/// With those of its datastore, and of the providers that it runs for itself.
async fn of_cluster(choice: &PlaneSelection, management: &Management, context: &Context<'_>) -> Result<Found> {
    let read = async {
        if management.presence == Presence::Absent {
            return Err(choice.unknown());
        }
        let client = management.client();
        let known = Known { config: management.config(), local: management.is_local().then(|| choice.assets.local()) };
        let cluster = OfCluster::read(client, &choice.cluster, known).await?.ok_or_else(|| choice.unknown())?;
        let mut plane =
            if management.metadata.management.is_self { OfPlane::read(client).await? } else { OfPlane::default() };
        if let Some(location) = cluster.hosted.as_ref().map(|hosted| hosted.location()).filter(|it| !it.is_external()) {
            plane.add_datastore(Shared::new(client, location)).await?;
        }
        Ok(Found { plane, clusters: vec![cluster] })
    };
    context.check("Read the certificates", read).await
}

/// `None` if the flags leave it at the kubeconfig's plane.
async fn choose(cluster: &Existing, context: &Context<'_>) -> Result<Option<PlaneSelection>> {
    if cluster.is_given() {
        return context.find(cluster).await.map(Some);
    }
    if cluster.namespace.is_some() || cluster.location.management == Some(PlaneKind::Embedded) {
        return Err(Exit::Usage.error("say which cluster: by its name, -f FILE or --dir DIR"));
    }
    Ok(None)
}

pub async fn check(cluster: &Existing, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let found = match choose(cluster, context).await? {
        Some(choice) => of_cluster(&choice, &*context.open(&choice, OpenFor::DryRun).await?, context).await?,
        None => on_plane(&context.reach().await?.client, context).await?,
    };
    let row = |status: &&Status| {
        let (absent, state) = match status.health() {
            Health::Healthy => ("", "ok"),
            Health::Broken(_) => ("unreadable", "due"),
            Health::Unknown(_) => ("", "unknown"),
        };
        let expires = status.expires.map_or(absent.into(), |expiry| expiry.to_string());
        [status.provider.clone(), status.namespace.clone(), status.secret.clone(), expires, state.into()]
    };
    let all = found.statuses();
    if all.is_empty() {
        report::info("There are no certificates here. For a cluster on another plane, give -f, --dir or --state.");
    } else {
        reply.data(table::render(["PROVIDER", "NAMESPACE", "NAME", "EXPIRES", "STATUS"], all.iter().map(row)));
    }
    reply.field("certificates", &all);
    found.ensure_all_are_well("run `ctl certs renew --if-due`")
}

pub async fn renew(cluster: &Existing, when: Renew, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let outcome = match choose(cluster, context).await? {
        Some(choice) => renew_named(&choice, when, context, reply).await,
        None => renew_all(when, context, reply).await,
    };
    reply.timings(&context.engine);
    let has_renewed = context.engine.changed_anything();
    reply.summary(if has_renewed { "The certificates are renewed." } else { "No certificate is due." });
    outcome?.ensure_all_are_well(
        "ctl cannot renew a CA or a kubeconfig that it did not issue, or a host that it cannot reach",
    )
}

/// Returns the certificates as they are afterwards.
async fn renew_named(choice: &PlaneSelection, when: Renew, context: &Context<'_>, reply: &mut Reply) -> Result<Found> {
    if choice.assets.metadata_unless_destroyed().is_some_and(|metadata| metadata.pivot.is_some()) {
        return Err(Exit::Invalid.error("the cluster's pivot is unfinished; run `ctl provision` first"));
    }
    // A local cluster's controllers renew a machine's certificates by starting it.
    let purpose = if choice.platform == LOCAL { OpenFor::Starting } else { OpenFor::Changing };
    let management = context.open(choice, purpose).await?;
    let found = of_cluster(choice, &management, context).await?;
    let client = management.client();
    context.engine.run(found.plane.plan(client, when)).await?;
    for cluster in &found.clusters {
        if when == Renew::Now {
            Exit::Infrastructure.fail_if_any("no host's certificates were renewed", &cluster.unreachable_hosts())?;
        }
        renew_cluster(cluster, client, [when, when], context, reply).await?;
    }
    if choice.assets.metadata_unless_destroyed().is_some() {
        choice.assets.lock()?;
        context.run_without_a_step(snapshot::save_users_kubeconfig(&management)).await?;
    }
    of_cluster(choice, &management, context).await
}

/// Returns the certificates as they are afterwards.
async fn renew_all(when: Renew, context: &Context<'_>, reply: &mut Reply) -> Result<Found> {
    let plane = context.plane_for_provider_changes().await?;
    let client = plane.client.clone();
    context.guard(&client, providers::lock(&client, &context.lock_options)).await?;
    let found = on_plane(&client, context).await?;
    let mut plan = found.plane.plan(&client, when);
    plane.isolated().inspect(|isolated| isolated.plan_controllers(&mut plan, &client, &[], None));
    let mut outcomes = vec![context.engine.run(plan).await];
    // One cluster's failure must not let the certificates of the others run out.
    for cluster in found.clusters.iter().filter(|it| when == Renew::Now || it.statuses.iter().any(|status| status.due))
    {
        let renew = async {
            // A connection holds one lock, and each cluster has its own.
            let own = context.connector.reach().await?.client;
            context.guard(&own, Lock::for_cluster(&own, &cluster.cluster, &context.lock_options)).await?;
            let read = OfCluster::read(&own, &cluster.cluster, Known::default());
            let Some(cluster) = context.check("Read the cluster", read).await? else { return Ok(()) };
            // A control plane on machines restarts for it, so only naming its cluster renews that before it is due.
            let outcome = renew_cluster(&cluster, &own, [when, Renew::WhenDue], context, reply).await;
            own.release_lock().await;
            outcome
        };
        outcomes.push(renew.await);
    }
    fleet::last_failure(outcomes)?;
    on_plane(&client, context).await
}

async fn renew_cluster(
    found: &OfCluster,
    client: &Client,
    [when, on_machines]: [Renew; 2],
    context: &Context<'_>,
    reply: &mut Reply,
) -> Result<()> {
    let cluster = &found.cluster;
    let name = &found.cluster.name;
    let reconciler = Reconciler::new(client, cluster, when);
    let plan = found.plan(&reconciler, when, on_machines);
    let is_needed = when == Renew::Now && plan.steps().next().is_some() || found.statuses.iter().any(|it| it.due);
    if found.is_hibernated && is_needed {
        let remedy = format!("run `ctl wake {name} -n {}`, and then this again", cluster.namespace);
        return Err(Exit::Invalid.error(format!("cluster {name} is hibernated, so it was not renewed; {remedy}")));
    }
    if found.is_hibernated {
        return Ok(());
    }
    context.approve(&format!("cluster {}/{name}", cluster.namespace), &plan.deletions(), Ask::Never, reply).await?;
    if plan.steps().next().is_some() && is_needed {
        context.take_lock(client).await?;
    }
    context.engine.run(plan).await
}
