//! A snapshot of a hosted cluster's keys, or of the etcd of one on platform `ssh`. Neither needs an SSH key.

use anyhow::{Context, Result};

use super::Backup;
use crate::{
    capi,
    certificates::authority_in,
    cluster::credentials::secret_id,
    controlplane::LOOPBACK,
    etcd::Etcd,
    hosted::{self, ControlPlane},
    k8s::{Client, Query},
    manifest::{Object, ObjectId},
    pki::Subject,
    platforms::ssh::api::SSH_CLUSTER,
    storage::Bytes,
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

    /// For a cluster's own API, with the kubeconfig that the backup holds.
    pub async fn client_of(&self, cluster: &ObjectId) -> Result<Client> {
        let id = capi::kubeconfig_secret(cluster);
        let kubeconfig = self.get(&id).and_then(|secret| secret.secret_text("value"));
        Ok(Workload::connect(&kubeconfig.with_context(|| format!("there is no kubeconfig in {id}"))?, &id)
            .await?
            .client)
    }
}

/// For a cluster that could be its own plane, it also returns what tells that from any other.
pub async fn take(backup: &Backup, plane: &Client, cluster: &ObjectId) -> Result<(Bytes, Option<String>)> {
    if let Some(saved) = backup.get(&hosted::id_for(cluster)) {
        let read = async { ControlPlane::new(plane, saved.clone())?.save_keys().await };
        return Ok((
            tokio::time::timeout(DATASTORE_LIMIT, read).await.context("its datastore does not answer")??,
            None,
        ));
    }
    let (client, id) = (backup.client_of(cluster).await?, secret_id(cluster, "etcd"));
    let identity = Object::from(client.peek("/api/v1/namespaces/kube-system").await?).uid().to_owned();
    let authority = authority_in(backup.get(&id).with_context(|| format!("there is no {id}"))?)?;
    let tunnel =
        client.tunnel(Query::all("", "Pod").within("kube-system").labelled("component", "etcd"), ETCD_PORT).await?;
    let own = authority.issue(Subject::client("ctl-backup"))?;
    let etcd = Etcd::connect(LOOPBACK, tunnel.address.port(), &authority.identity.certificate, &own).await?;
    Ok((etcd.snapshot().await?, Some(identity)))
}
