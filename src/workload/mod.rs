//! The new cluster's own API.

pub mod disruption;
mod fit;
pub mod load_balancers;
pub mod volumes;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use futures::FutureExt;

use crate::{
    capi,
    hosted::{HostedControlPlane, Tenant},
    k8s::{self, Access, Cause, Client},
    manifest::{Object, ObjectId, status::Readiness},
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

    /// Like [`Self::connect`]. A managed cluster's token lasts minutes, and its provider renews it in the Secret.
    pub async fn following(management: &Client, kubeconfig: &str, secret: &ObjectId) -> Result<Self> {
        let workload = Self::connect(kubeconfig, secret).await?;
        let source = Arc::new((management.without_lock(), secret.clone()));
        let renewal = move || {
            let source = source.clone();
            async move { Access::from_secret(&kubeconfig_in(&source.0, &source.1).await.ok()??).await.ok() }.boxed()
        };
        Ok(Self { client: workload.client.renewing(Arc::new(renewal)), ..workload })
    }

    pub fn of(client: Client) -> Self {
        Self { client, lacks_plugin: false, _tunnel: None }
    }

    /// Through the management cluster, if its control plane is hosted. Fails if it does not answer.
    pub async fn reach(management: &Client, cluster: &ObjectId) -> Result<Self> {
        let workload =
            match HostedControlPlane::of_cluster(management, cluster, management.get(cluster).await?.as_ref()).await? {
                Some(hosted) => Self::of_hosted(&hosted).await?,
                None => {
                    let id = capi::kubeconfig_secret(cluster);
                    let kubeconfig = kubeconfig_in(management, &id).await?;
                    Self::following(
                        management,
                        &kubeconfig.with_context(|| format!("there is no kubeconfig in {id}"))?,
                        &id,
                    )
                    .await?
                }
            };
        workload.client.probe("/api").await?;
        Ok(workload)
    }

    /// `None` for a cluster that has never had an API. Fails if it has one that does not answer.
    async fn if_started(
        management: &Client,
        cluster: &ObjectId,
        hosted: Option<&HostedControlPlane>,
    ) -> Result<Option<Self>> {
        let id = capi::kubeconfig_secret(cluster);
        let Some(kubeconfig) = kubeconfig_in(management, &id).await? else { return Ok(None) };
        let workload = match hosted {
            Some(hosted) if !hosted.is_initialized() => return Ok(None),
            Some(hosted) => Self::of_hosted(hosted).await?,
            None => Self::following(management, &kubeconfig, &id).await?,
        };
        workload.client.probe("/api").await?;
        Ok(Some(workload))
    }

    /// Without discovery, which a simulated API server may lack.
    pub async fn list(&self, kind: &str, path: &str) -> Result<Vec<Object>> {
        let text = self.client.text(path).await?;
        let list: Object = serde_json::from_str(&text).with_context(|| format!("its list of {kind}s is not JSON"))?;
        let mut objects = Vec::from_iter(list.items("/items").iter().cloned().map(Object::from));
        objects.iter_mut().for_each(|object| object.set(&["kind"], kind));
        Ok(objects)
    }

    async fn of_hosted(hosted: &HostedControlPlane) -> Result<Self> {
        let tenant = hosted.connect().await?;
        Ok(Self { client: tenant.client.clone(), lacks_plugin: false, _tunnel: Some(tenant) })
    }

    pub async fn nodes(&self) -> Result<Vec<Object>> {
        self.list("Node", "/api/v1/nodes").await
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

pub fn has_run(cluster: &Object) -> bool {
    capi::standard_condition(cluster, "ControlPlaneInitialized").is_some_and(|condition| condition.is_true())
}

/// Tries a look at the cluster for a while, and returns the last outcome.
async fn patiently<T, F: Future<Output = Result<T>>>(
    management: &Client,
    cluster: &ObjectId,
    look: impl Fn() -> F,
) -> Result<Result<T>> {
    let has_run = management.get(cluster).await?.as_ref().is_some_and(has_run);
    // A controller that has only just started may have yet to renew a managed cluster's token.
    let deadline = Instant::now() + if has_run { PATIENCE } else { Duration::ZERO };
    k8s::poll(LONGEST_PAUSE, || async {
        Ok(match look().await {
            Err(error) if Instant::now() < deadline => Readiness::Pending(format!("{error:#}")),
            found => Readiness::Ready(found),
        })
    })
    .await
}

async fn kubeconfig_in(management: &Client, id: &ObjectId) -> Result<Option<String>> {
    let secret = management.get(id).await?.inspect(Object::mark_secret_values);
    Ok(secret.and_then(|secret| secret.secret_text("value")))
}
