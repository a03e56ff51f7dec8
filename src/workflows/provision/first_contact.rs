//! Spares a new cluster the wait until the embedded plane's controllers next try to reach it.
//!
//! They first try before any machine exists, and then only every 30 s. No flag shortens that, but a start forgets it.

use std::{convert::Infallible, time::Duration};

use anyhow::Result;

use crate::{
    capi,
    management::Management,
    report,
    workload::{Workload, has_run},
};

const PAUSE: Duration = Duration::from_millis(300);
/// They keep all that they know in objects. An infrastructure provider may be in the middle of a call to its cloud.
const CONTROLLERS: [&str; 3] = ["cluster-api", "bootstrap-kubeadm", "control-plane-kubeadm"];
/// The control plane provider takes a cluster for initialized once it finds this.
const KUBEADM_CONFIG: &str = "/api/v1/namespaces/kube-system/configmaps/kubeadm-config";

/// To run beside the plan.
pub async fn hasten(management: &Management) -> Infallible {
    if management.runs_providers {
        while !try_once(management).await.unwrap_or_default() {
            tokio::time::sleep(PAUSE).await;
        }
    }
    std::future::pending().await
}

/// Whether the controllers have reached the cluster, or have no need to.
async fn need_no_help(management: &Management) -> Result<bool> {
    let Some(cluster) = management.client().get(&management.cluster).await? else { return Ok(false) };
    let is_connected = capi::standard_condition(&cluster, "RemoteConnectionProbe").is_some_and(|it| it.is_true());
    let is_of_another_kind = capi::control_plane_of(&cluster).is_some_and(|id| id.kind != "KubeadmControlPlane");
    Ok(is_connected || is_of_another_kind || has_run(&cluster))
}

/// Says whether there is nothing more to do.
async fn try_once(management: &Management) -> Result<bool> {
    if need_no_help(management).await? {
        return Ok(true);
    }
    Workload::reach(management.client(), &management.cluster).await?.client.probe(KUBEADM_CONFIG).await?;
    // Until they are connected they make no machine, so none is left half made.
    if !need_no_help(management).await? {
        report::debug("the cluster answers; restarting Cluster API's controllers, so that they connect at once");
        management.restart_controllers(&CONTROLLERS).await;
    }
    Ok(true)
}
