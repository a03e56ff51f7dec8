//! `certs check` and `certs renew`, for all that is on the kubeconfig's plane or for one cluster.

use anyhow::Result;

use super::OfPlane;
use crate::{
    certificates::{Renew, Status},
    cluster::{certificates::OfCluster, saving},
    exit::Exit,
    health::Health,
    hosted::datastore::shared::Shared,
    k8s::Client,
    management::{Management, OpenFor, PlaneSelection, Presence},
    operation::{Ask, ClusterSelector, Operation, cluster_subject, fleet},
    report,
};

pub struct Found {
    plane: OfPlane,
    clusters: Vec<OfCluster>,
}

impl Found {
    pub fn statuses(&self) -> Vec<&Status> {
        self.plane.statuses.iter().chain(self.clusters.iter().flat_map(|cluster| &cluster.statuses)).collect()
    }

    /// `consequence` says what to do about those that are due.
    pub fn ensure_all_are_well(&self, consequence: &str) -> Result<()> {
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

async fn on_plane(client: &Client, operation: &Operation) -> Result<Found> {
    let read = async { Ok(Found { plane: OfPlane::read(client).await?, clusters: OfCluster::list(client).await? }) };
    operation.check("Read the certificates", read).await
}

/// With those of its datastore, and of the providers that it runs for itself.
async fn of_cluster(choice: &PlaneSelection, management: &Management, operation: &Operation) -> Result<Found> {
    let read = async {
        if management.presence == Presence::Absent {
            return Err(choice.unknown());
        }
        let client = management.client();
        let cluster = OfCluster::read(&management.context(), management.platform()).await?;
        let cluster = cluster.ok_or_else(|| choice.unknown())?;
        let mut plane =
            if management.metadata.management.is_self { OfPlane::read(client).await? } else { OfPlane::default() };
        if let Some(location) = cluster.hosted.as_ref().map(|hosted| hosted.location()).filter(|it| !it.is_external()) {
            plane.add_datastore(Shared::new(client, location)).await?;
        }
        Ok(Found { plane, clusters: vec![cluster] })
    };
    operation.check("Read the certificates", read).await
}

/// `None` if the flags leave it at the kubeconfig's plane.
async fn choose(cluster: &ClusterSelector, operation: &Operation) -> Result<Option<PlaneSelection>> {
    if cluster.namespace.is_some() && !cluster.is_given() {
        return Err(PlaneSelection::unnamed());
    }
    operation.find_if_named(cluster).await
}

pub async fn read(cluster: &ClusterSelector, operation: &Operation) -> Result<Found> {
    match choose(cluster, operation).await? {
        Some(choice) => of_cluster(&choice, &*operation.open(&choice, OpenFor::Reading).await?, operation).await,
        None => on_plane(&operation.reach().await?.client, operation).await,
    }
}

pub async fn renew(cluster: &ClusterSelector, when: Renew, operation: &Operation) -> Result<()> {
    let outcome = match choose(cluster, operation).await? {
        Some(choice) => renew_named(&choice, when, operation).await,
        None => renew_all(when, operation).await,
    };
    operation.record_timings();
    let has_renewed = operation.engine.changed_anything();
    operation.outcome.summary(if has_renewed { "The certificates are renewed." } else { "No certificate is due." });
    outcome?.ensure_all_are_well(
        "ctl cannot renew a CA or a kubeconfig that it did not issue, or a host that it cannot reach",
    )
}

/// Returns the certificates as they are afterwards.
async fn renew_named(choice: &PlaneSelection, when: Renew, operation: &Operation) -> Result<Found> {
    choice.refuse_unfinished_pivot("run `ctl provision` first")?;
    let management = operation.open(choice, choice.purpose_that_starts_machines()).await?;
    let found = of_cluster(choice, &management, operation).await?;
    let client = management.client();
    operation.engine.run(found.plane.plan(client, when)).await?;
    for cluster in &found.clusters {
        if when == Renew::Now {
            Exit::Infrastructure.fail_if_any("no host's certificates were renewed", &cluster.unreachable_hosts())?;
        }
        renew_cluster(cluster, client, [when, when], operation).await?;
    }
    if choice.assets.metadata_unless_destroyed().is_some() {
        choice.assets.lock()?;
        operation.run_without_a_step(saving::save_users_kubeconfig(&management)).await?;
    }
    of_cluster(choice, &management, operation).await
}

/// Returns the certificates as they are afterwards.
async fn renew_all(when: Renew, operation: &Operation) -> Result<Found> {
    let plane = operation.plane_for_provider_changes().await?;
    let client = plane.client.clone();
    operation.guard_providers(&client).await?;
    let found = on_plane(&client, operation).await?;
    let mut plan = found.plane.plan(&client, when);
    plane.isolated().inspect(|isolated| isolated.plan_controllers(&mut plan, &client, &[], None));
    let mut outcomes = vec![operation.engine.run(plan).await];
    // One cluster's failure must not let the certificates of the others run out.
    for cluster in found.clusters.iter().filter(|it| when == Renew::Now || it.statuses.iter().any(|status| status.due))
    {
        let renew = async {
            // A connection holds one lock, and each cluster has its own.
            let own = operation.connector.reach().await?.client;
            operation.guard_cluster(&own, &cluster.cluster).await?;
            let read = OfCluster::by_name(&own, &cluster.cluster);
            let Some(cluster) = operation.check("Read the cluster", read).await? else { return Ok(()) };
            // A control plane on machines restarts for it, so only naming its cluster renews that before it is due.
            let outcome = renew_cluster(&cluster, &own, [when, Renew::WhenDue], operation).await;
            own.release_lock().await;
            outcome
        };
        outcomes.push(renew.await);
    }
    fleet::last_failure(outcomes)?;
    on_plane(&client, operation).await
}

async fn renew_cluster(
    found: &OfCluster,
    client: &Client,
    [when, on_machines]: [Renew; 2],
    operation: &Operation,
) -> Result<()> {
    let cluster = &found.cluster;
    let name = &found.cluster.name;
    let plan = found.plan(when, on_machines);
    let is_needed = when == Renew::Now && plan.steps().next().is_some() || found.statuses.iter().any(|it| it.due);
    if found.is_hibernated && is_needed {
        let remedy = format!("run `ctl wake {name} -n {}`, and then this again", cluster.namespace);
        return Err(Exit::Invalid.error(format!("cluster {name} is hibernated, so it was not renewed; {remedy}")));
    }
    if found.is_hibernated {
        return Ok(());
    }
    operation.approve(&cluster_subject(cluster), &plan.deletions(), Ask::Never).await?;
    if plan.steps().next().is_some() && is_needed {
        operation.take_lock(client).await?;
    }
    operation.engine.run(plan).await
}
