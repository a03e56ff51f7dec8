//! The load balancers that a cluster's Services own in the cloud.

use anyhow::Result;
use k8s_openapi::api::core::v1::Service;

use super::{Workload, patiently};
use crate::{
    hosted::ControlPlane,
    inventory::{self, Until},
    k8s::{Change, Client, Query, Snapshot},
    manifest::{Object, ObjectId, status::Readiness},
    plan::{Deletion, Target},
    report,
};

const LOAD_BALANCER_REASON: &str = "its load balancer would stay in the cloud";

fn is_load_balancer(service: &Object) -> bool {
    let kind = service.parse::<Service>().ok().and_then(|service| service.spec?.type_);
    kind.is_some_and(|kind| kind == "LoadBalancer")
}

/// The cluster's API, and its Services of that type. `None` if there is none.
async fn load_balancers(
    management: &Client,
    cluster: &ObjectId,
    hosted: Option<&ControlPlane>,
) -> Result<Option<(Workload, Vec<Deletion>)>> {
    let Some(workload) = Workload::if_started(management, cluster, hosted).await? else { return Ok(None) };
    let services = workload.list("Service", "/api/v1/services").await?.into_iter();
    let deletion = |service: Object| Deletion::of(&service, LOAD_BALANCER_REASON).on(Target::Workload);
    let deletions = Vec::from_iter(services.filter(is_load_balancer).map(deletion));
    Ok((!deletions.is_empty()).then_some((workload, deletions)))
}

/// The cluster's Services of type LoadBalancer, or one deletion for them all if it does not answer now.
pub async fn plan(management: &Client, cluster: &ObjectId, hosted: Option<&ControlPlane>) -> Vec<Deletion> {
    match load_balancers(management, cluster, hosted).await {
        Ok(found) => found.map(|(_, deletions)| deletions).unwrap_or_default(),
        Err(_) => {
            let all = format!("any LoadBalancer Service in cluster {}/{}", cluster.namespace, cluster.name);
            vec![Deletion::described(all, LOAD_BALANCER_REASON).on(Target::Workload)]
        }
    }
}

/// Has the cluster's own cloud controller give back its load balancers, which Cluster API knows nothing of.
///
/// A cluster that does not answer must still be removable, so that is only a warning.
pub async fn remove(
    management: &Client,
    cluster: &ObjectId,
    hosted: Option<&ControlPlane>,
    planned: &[Deletion],
) -> Result<Change> {
    let found = patiently(management, cluster, || load_balancers(management, cluster, hosted));
    let unknown = |error| {
        report::warn(format!("any load balancer that the cluster's Services own will stay in the cloud: {error:#}"))
    };
    let Some((workload, mut services)) = found.await?.map_err(unknown).ok().flatten() else { return Ok(Change::None) };
    let client = &workload.client;
    services.retain(|service| planned.iter().any(|planned| planned.object.is_none() || planned.covers(service)));
    inventory::prune(client, &services, Until::Requested).await?;
    let left = |seen: &Snapshot| {
        let (going, back): (Vec<&Object>, Vec<&Object>) =
            seen.all().filter(|service| is_load_balancer(service)).partition(|service| service.is_deleting());
        if going.is_empty() {
            return Ok(Readiness::Ready(Vec::from_iter(back.iter().map(|service| service.id().to_string()))));
        }
        let blockers = report::some_of(&Vec::from_iter(going.into_iter().map(inventory::blocker)), "\n");
        Ok(Readiness::Pending(format!("{blockers}\n(--keep-load-balancers skips this)")))
    };
    let back = client.view([Query::all("", "Service")]).until(left).await?;
    if !back.is_empty() {
        report::warn(format!(
            "something in the cluster has made {} meanwhile; its load balancer may stay in the cloud",
            report::some_of(&back, ", ")
        ));
    }
    Ok(Change::Made)
}
