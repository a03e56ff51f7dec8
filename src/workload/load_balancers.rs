//! The load balancers that a cluster's Services own in the cloud.

use anyhow::Result;
use k8s_openapi::api::core::v1::Service;

use super::{Workload, has_run, patiently};
use crate::{
    capi,
    config::{data_file, platform::Platform},
    exit::Exit,
    hosted::HostedControlPlane,
    inventory::{self, Until},
    k8s::{Client, Effect, Query, Snapshot},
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
    hosted: Option<&HostedControlPlane>,
) -> Result<Option<(Workload, Vec<Deletion>)>> {
    let Some(workload) = Workload::if_started(management, cluster, hosted).await? else { return Ok(None) };
    let services = workload.list("Service", "/api/v1/services").await?.into_iter();
    let deletion = |service: Object| Deletion::of(&service, LOAD_BALANCER_REASON).on(Target::Workload);
    let deletions = Vec::from_iter(services.filter(is_load_balancer).map(deletion));
    Ok((!deletions.is_empty()).then_some((workload, deletions)))
}

/// The cluster's Services of type LoadBalancer, or one deletion for them all if it does not answer now.
pub async fn plan(management: &Client, cluster: &ObjectId, hosted: Option<&HostedControlPlane>) -> Vec<Deletion> {
    match load_balancers(management, cluster, hosted).await {
        Ok(found) => found.map(|(_, deletions)| deletions).unwrap_or_default(),
        Err(_) => {
            let all = format!("any LoadBalancer Service in cluster {}/{}", cluster.namespace, cluster.name);
            vec![Deletion::described(all, LOAD_BALANCER_REASON).on(Target::Workload)]
        }
    }
}

/// Whether the cluster has run on a platform whose Services get load balancers in the cloud.
async fn may_own_some(management: &Client, cluster: &ObjectId) -> Result<bool> {
    let Some(live) = management.get(cluster).await?.filter(has_run) else { return Ok(false) };
    // A provider's kinds start with its name.
    let kind = capi::infrastructure_of(&live).map(|id| id.kind.to_lowercase()).unwrap_or_default();
    match data_file::names("platforms").find(|name| kind.starts_with(name)) {
        Some(name) => Ok(Platform::load(name)?.service_load_balancers),
        None => Ok(false),
    }
}

/// Has the cluster's own cloud controller give back its load balancers, which Cluster API knows nothing of.
pub async fn remove(
    management: &Client,
    cluster: &ObjectId,
    hosted: Option<&HostedControlPlane>,
    planned: &[Deletion],
) -> Result<Effect> {
    let (workload, mut services) =
        match patiently(management, cluster, || load_balancers(management, cluster, hosted)).await? {
            Ok(Some(found)) => found,
            Ok(None) => return Ok(Effect::None),
            Err(error) if may_own_some(management, cluster).await? => {
                return Err(Exit::Infrastructure.error(format!(
                    "cannot see which load balancers the cluster's Services own: {error:#}\n\
                 run this where its API answers, or pass --keep-load-balancers and delete those in the cloud yourself"
                )));
            }
            Err(error) => {
                report::warn(format!(
                    "any load balancer that the cluster's Services own will stay in the cloud: {error:#}"
                ));
                return Ok(Effect::None);
            }
        };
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
    Ok(Effect::Changed)
}
