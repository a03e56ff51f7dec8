//! The infrastructure provider: reconciles `LocalCluster` and `LocalMachine` into processes on this host.

use std::{net::Ipv4Addr, path::Path};

use anyhow::{Result, ensure};

use super::{
    api::{LOCAL_CLUSTER, LocalClusterSpec, LocalStatus, is_worker},
    balancer,
    controllers::Controllers,
    layout::Layout,
    workers,
};
use crate::{
    capi::{self, Endpoint},
    controlplane::LOOPBACK,
    files,
    k8s::Snapshot,
    manifest::{Object, is_dns_name, status::Readiness},
    platforms::controller::{Intent, owner},
    process::Detached,
    report::locked,
};

/// Stops the processes that belong to `folder` and deletes it. Says whether any were running.
pub async fn remove(folder: &Path) -> Result<bool> {
    let stopped = stop(folder).await?;
    files::remove(folder)?;
    Ok(stopped)
}

/// Keeps the data. Says whether any process was running.
pub async fn stop(folder: &Path) -> Result<bool> {
    let stopped = Detached::stop_under(folder).await?;
    workers::remove_network(folder).await.map(|()| stopped)
}

impl Controllers {
    pub(super) async fn reconcile_infrastructure(&self, object: &Object, seen: &Snapshot) -> Result<()> {
        if object.is_deleting() {
            // Its Machine may be gone, and the plane has one Cluster.
            if is_worker(object)
                && let Readiness::Pending(reason) =
                    self.remove_worker(object, seen.of_kind("Cluster").next(), seen).await?
            {
                return self.report_pending(object, &reason).await;
            }
            let folder = if object.kind() == LOCAL_CLUSTER { &self.folder } else { &self.machine_folder(object) };
            remove(folder).await?;
            return self.writer.remove_finalizer(object).await;
        }
        self.writer.add_finalizer(object).await?;
        if self.intent == Intent::Remove || locked(&self.failed).contains(&object.id()) {
            return Ok(());
        }
        if seen.of_kind("Cluster").any(capi::is_hibernated) {
            return self.report_pending(object, "the cluster is hibernated").await;
        }
        let outcome = match object.kind() {
            LOCAL_CLUSTER => self.run_cluster(object, seen).await,
            _ if is_worker(object) => self.run_worker(object, seen).await,
            _ => self.run_control_plane(object, seen).await,
        };
        self.report(object, &outcome).await?;
        if outcome.is_err() {
            locked(&self.failed).insert(object.id());
        }
        Ok(())
    }

    async fn run_cluster(&self, object: &Object, seen: &Snapshot) -> Result<Readiness<LocalStatus>> {
        if owner(object, "Cluster", seen).is_none_or(capi::is_paused) {
            return Ok(Readiness::Pending("no active Cluster owns it".into()));
        }
        let has_run = Endpoint::of(object).is_some();
        let folder = self.folder.display();
        let remedy = "destroy the cluster and provision it again";
        ensure!(
            has_run || !self.folder.join("machines").exists(),
            "{folder} holds a cluster that the embedded plane has lost its record of; {remedy}"
        );
        let layout = match Layout::read(&self.folder)? {
            Some(layout) => layout,
            None => {
                ensure!(!has_run, "{folder} is gone, and the cluster's data with it; {remedy}");
                // An earlier cluster's folder may have been deleted while its processes ran.
                remove(&self.folder).await?;
                let members = LocalClusterSpec::of(object)?.members;
                ensure!(members.iter().all(|name| is_dns_name(name)), "spec.members must be names of LocalMachines");
                Layout::create(&self.folder, &members)?
            }
        };
        balancer::start(&layout, Ipv4Addr::LOCALHOST, self.folder.join("balancer.log")).await?;
        self.writer
            .set_spec(object, "controlPlaneEndpoint", Endpoint { host: LOOPBACK.into(), port: layout.endpoint_port })
            .await?;
        Ok(Readiness::Ready(LocalStatus::default()))
    }
}
