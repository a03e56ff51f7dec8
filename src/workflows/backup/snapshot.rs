//! A snapshot of a hosted cluster's keys, or of the etcd of one on platform `ssh`. Neither needs an SSH key.

use anyhow::{Context, Result};
use backon::{ConstantBuilder, Retryable};

use super::{Backup, Snapshot};
use crate::{
    capi,
    certificates::authority_in,
    cluster::credentials::{self, secret_id},
    controlplane::LOOPBACK,
    etcd::Etcd,
    hosted::{self, ControlPlane},
    k8s::{ApiError, Client, Query},
    manifest::{Object, ObjectId},
    pki::Subject,
    platforms::ssh::api::SSH_CLUSTER,
    workload::Workload,
};

const ETCD_PORT: u16 = 2379;
/// etcd keeps a revision readable for no longer than this.
const DATASTORE_LIMIT: std::time::Duration = std::time::Duration::from_mins(5);

impl Backup {
    pub fn ssh_clusters(&self) -> Vec<ObjectId> {
        let is_on_ssh = |cluster: &&Object| {
            cluster.is(capi::GROUP, "Cluster")
                && capi::infrastructure_of(cluster).is_some_and(|id| id.kind == SSH_CLUSTER)
                && !hosted::is_hosted(cluster)
        };
        self.objects.iter().filter(is_on_ssh).map(Object::id).collect()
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
        let read = async { ControlPlane::new(plane, saved.clone())?.save_keys().await };
        let keys = tokio::time::timeout(DATASTORE_LIMIT, read).await.context("its datastore does not answer")??;
        return Ok((keys, None));
    }
    let client = backup.client_of(cluster).await?;
    let id = secret_id(cluster, "etcd");
    let identity = Object::from(ask_api(&client).await?).uid().to_owned();
    let authority = authority_in(backup.get(&id).with_context(|| format!("there is no {id}"))?)?;
    let tunnel =
        client.tunnel(Query::all("", "Pod").within("kube-system").labelled("component", "etcd"), ETCD_PORT).await?;
    let own = authority.issue(Subject::client("ctl-backup"))?;
    let connect = async |_| Etcd::connect(LOOPBACK, tunnel.address.port(), &authority.identity.certificate, &own).await;
    Ok((Etcd::snapshot_of(1, connect).await?.into(), Some(identity)))
}

/// Reads from the cluster's etcd through its API, with a few tries.
pub async fn ask_api(workload: &Client) -> Result<serde_json::Value, ApiError> {
    let ask = || workload.peek("/api/v1/namespaces/kube-system");
    ask.retry(ConstantBuilder::new().with_max_times(2)).when(ApiError::can_heal).await
}
