//! A snapshot of a hosted cluster's keys, or of the etcd that kubeadm runs. Neither needs a login on a host.

use anyhow::{Context, Result};

use super::{Backup, Snapshot};
use crate::{
    capi,
    certificates::authority_in,
    cluster::{
        credentials::{self, secret_id},
        status::ask_api,
    },
    controlplane::{kubeadm_etcd::KubeadmEtcd, machine},
    hosted::{self, HostedControlPlane},
    k8s::Client,
    manifest::{Object, ObjectId},
    platforms, workload,
    workload::Workload,
};

/// etcd keeps a revision readable for no longer than this.
const DATASTORE_LIMIT: std::time::Duration = std::time::Duration::from_mins(5);

impl Backup {
    /// Those with an etcd on their machines that `ctl` can put back.
    pub fn clusters_with_etcd(&self) -> Vec<ObjectId> {
        let has_etcd = |cluster: &&Object| {
            cluster.is(capi::GROUP, "Cluster") && platforms::of(cluster).restores_etcd() && !hosted::is_hosted(cluster)
        };
        self.objects.iter().filter(has_etcd).map(Object::id).collect()
    }

    /// Those that run kubeadm's own etcd on a provider's machines.
    pub fn clusters_on_providers(&self) -> Vec<ObjectId> {
        let has_etcd = |cluster: &&Object| {
            let has_kubeadm = capi::control_plane_of(cluster).is_some_and(|id| id.kind == machine::CONTROL_PLANE);
            // An external etcd's CA comes without its key.
            let authority = self.get(&secret_id(&cluster.id(), "etcd")).and_then(Object::key_pair);
            has_kubeadm && authority.is_some() && workload::has_run(cluster) && !platforms::of(cluster).restores_etcd()
        };
        self.objects
            .iter()
            .filter(|object| object.is(capi::GROUP, "Cluster"))
            .filter(has_etcd)
            .map(Object::id)
            .collect()
    }

    /// Says which of these clusters answer, and have their own objects.
    pub async fn managing_themselves(&self, clusters: &[ObjectId]) -> Vec<String> {
        let look = async |id: &ObjectId| {
            let path =
                format!("/apis/{}/namespaces/{}/clusters/{}", self.get(id)?.api_version(), id.namespace, id.name);
            self.client_of(id).await.ok()?.peek(&path).await.ok()?;
            Some(format!("{id} manages itself; restore the others by their names"))
        };
        futures::future::join_all(clusters.iter().map(look)).await.into_iter().flatten().collect()
    }

    /// For a cluster's own API, with the kubeconfig that the backup holds, which is renewed if it is due.
    pub async fn client_of(&self, cluster: &ObjectId) -> Result<Client> {
        let id = capi::kubeconfig_secret(cluster);
        let kubeconfig = self.get(&id).and_then(|secret| secret.secret_text("value"));
        let kubeconfig = kubeconfig.with_context(|| format!("there is no kubeconfig in {id}"))?;
        let renewed = credentials::renewed_if_due(&kubeconfig, self.get(&secret_id(cluster, "ca")))?;
        Ok(Workload::connect(&renewed.unwrap_or(kubeconfig), &id).await?.client)
    }
}

/// For a cluster that could be its own plane, it also returns what tells that from any other.
pub async fn take(backup: &Backup, plane: &Client, cluster: &ObjectId) -> Result<(Snapshot, Option<String>)> {
    if let Some(saved) = backup.get(&hosted::id_for(cluster)) {
        let read = async { HostedControlPlane::new(plane, saved.clone())?.save_keys().await };
        let keys = tokio::time::timeout(DATASTORE_LIMIT, read).await.context("its datastore does not answer")??;
        return Ok((keys, None));
    }
    let client = backup.client_of(cluster).await?;
    let id = secret_id(cluster, "etcd");
    let identity = Object::from(ask_api(&client).await?).uid().to_owned();
    let authority = authority_in(backup.get(&id).with_context(|| format!("there is no {id}"))?)?;
    Ok((KubeadmEtcd { client: &client, authority }.snapshot().await?.into(), Some(identity)))
}
