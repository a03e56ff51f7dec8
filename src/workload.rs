//! The new cluster's own API.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::Service;

use crate::{
    capi,
    hosted::{ControlPlane, Tenant},
    inventory::{self, Until},
    k8s::{self, Access, Cause, Change, Client, Query, Snapshot},
    manifest::{Object, ObjectId, status::Readiness},
    plan::{Deletion, Target},
    report,
};

const LONGEST_PAUSE: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(45);

pub struct Workload {
    pub client: Client,
    lacks_plugin: bool,
    _tunnel: Option<Tenant>,
}

impl Workload {
    /// `secret` is where the kubeconfig came from.
    pub async fn connect(kubeconfig: &str, secret: &ObjectId) -> Result<Self> {
        let access = Access::from_secret(kubeconfig).await.with_context(|| format!("cannot use {secret}"))?;
        let client = Client::new(&access).map_err(|error| anyhow::anyhow!("{secret}: {error}"))?;
        Ok(Self { client, lacks_plugin: access.lacks_plugin, _tunnel: None })
    }

    /// Through the management cluster, if its control plane is hosted. Fails if it does not answer.
    pub async fn reach(management: &Client, cluster: &ObjectId) -> Result<Self> {
        let workload = match ControlPlane::behind(management, cluster, management.get(cluster).await?.as_ref()).await? {
            Some(hosted) => Self::through(&hosted).await?,
            None => {
                let id = capi::kubeconfig_secret(cluster);
                let kubeconfig = kubeconfig_in(management, &id).await?;
                Self::connect(&kubeconfig.with_context(|| format!("there is no kubeconfig in {id}"))?, &id).await?
            }
        };
        workload.client.probe("/api").await?;
        Ok(workload)
    }

    async fn through(hosted: &ControlPlane) -> Result<Self> {
        let tenant = hosted.connect().await?;
        Ok(Self { client: tenant.client.clone(), lacks_plugin: false, _tunnel: Some(tenant) })
    }

    pub async fn until_answering(&self) -> Result<()> {
        k8s::poll(LONGEST_PAUSE, || async {
            Ok(match self.client.probe("/readyz").await {
                // Without the plugin that a managed cluster's kubeconfig names, a refusal is all that we can get.
                Err(error) if error.cause == Cause::Access && self.lacks_plugin => Readiness::Ready(()),
                Err(error) if error.cause != Cause::NotFound => Readiness::Pending(error.to_string()),
                _ => Readiness::Ready(()),
            })
        })
        .await
    }
}

async fn kubeconfig_in(management: &Client, id: &ObjectId) -> Result<Option<String>> {
    let secret = management.get(id).await?.inspect(Object::mark_secret_values);
    Ok(secret.and_then(|secret| secret.secret_text("value")))
}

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
    let id = capi::kubeconfig_secret(cluster);
    let Some(kubeconfig) = kubeconfig_in(management, &id).await? else { return Ok(None) };
    let workload = match hosted {
        Some(hosted) if !hosted.is_initialized() => return Ok(None),
        Some(hosted) => Workload::through(hosted).await?,
        None => Workload::connect(&kubeconfig, &id).await?,
    };
    let client = &workload.client;
    client.probe("/api").await?;
    let services: Object = match client.text("/api/v1/services").await {
        Err(error) if error.cause == Cause::NotFound => return Ok(None),
        text => serde_json::from_str(&text?).context("its list of Services is not JSON")?,
    };
    let services = services.items("/items").iter().map(|item| {
        let mut service = Object::from(item.clone());
        service.set(&["kind"], "Service");
        service
    });
    let deletion = |service: Object| Deletion::of(&service, LOAD_BALANCER_REASON).on(Target::Workload);
    let deletions = Vec::from_iter(services.filter(is_load_balancer).map(deletion));
    Ok((!deletions.is_empty()).then_some((workload, deletions)))
}

/// The cluster's Services of type LoadBalancer, or one deletion for them all if it does not answer now.
pub async fn plan_load_balancers(
    management: &Client,
    cluster: &ObjectId,
    hosted: Option<&ControlPlane>,
) -> Vec<Deletion> {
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
pub async fn remove_load_balancers(
    management: &Client,
    cluster: &ObjectId,
    hosted: Option<&ControlPlane>,
    planned: &[Deletion],
) -> Result<Change> {
    let has_run = management.get(cluster).await?.is_some_and(|cluster| {
        capi::standard_condition(&cluster, "ControlPlaneInitialized").is_some_and(|condition| condition.is_true())
    });
    // A controller that has only just started may have yet to renew a managed cluster's token.
    let deadline = Instant::now() + if has_run { PATIENCE } else { Duration::ZERO };
    let found = k8s::poll(LONGEST_PAUSE, || async {
        Ok(match load_balancers(management, cluster, hosted).await {
            Err(error) if Instant::now() < deadline => Readiness::Pending(format!("{error:#}")),
            found => Readiness::Ready(found),
        })
    });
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
