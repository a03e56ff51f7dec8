//! A hosted control plane's keys and certificates, each in the Secret `<cluster>-<purpose>`.

use anyhow::Result;
use futures::future::try_join_all;

use super::{
    API_PORT, HostedControlPlane, LABEL, datastore::Datastore, exposure::Addresses, konnectivity::KONNECTIVITY,
};
use crate::{
    certificates::{Ca, CaRenewal, Renew, Status, authority_in, with_key_pair},
    controlplane::certificates::{
        ADMIN, CLUSTER_CA, CONTROLLER_MANAGER, ETCD_CLIENT, FRONT_PROXY, FRONT_PROXY_CA, KUBELET, LOOPBACK, Leaves,
        SCHEDULER, SERVICE_ACCOUNTS, SERVING,
    },
    exit::Exit,
    files,
    k8s::Effect,
    manifest::Object,
    pki::{self, Authority, KeyType},
};

pub(super) const CA_NAME: &str = "kubernetes";
pub(super) const AUTHORITIES: [&str; 2] = [CLUSTER_CA, FRONT_PROXY_CA];
pub(super) const LEAVES: [&str; 7] = [SERVING, KUBELET, FRONT_PROXY, ETCD_CLIENT, ADMIN, CONTROLLER_MANAGER, SCHEDULER];

impl HostedControlPlane {
    pub(super) fn empty_secret(&self, purpose: &str) -> Object {
        let mut secret = self.part("v1", "Secret", &self.secret_name(purpose));
        secret.set(&["type"], "cluster.x-k8s.io/secret");
        secret
    }

    /// A Secret that is made only once. `None` if that is still to come.
    pub(super) async fn irreplaceable_secret(&self, purpose: &str) -> Result<Option<Object>> {
        let secret = self.secret(purpose).await?;
        if secret.is_none() && self.has_data() {
            let id = self.empty_secret(purpose).id();
            let message = format!("{id} is gone, and a new one would lock out all that trusts it; restore it");
            return Err(Exit::Invalid.error(message));
        }
        Ok(secret)
    }

    async fn authority(&self, purpose: &str, mut ca: Ca<'_>) -> Result<(Effect, Authority)> {
        let stored = self.irreplaceable_secret(purpose).await?;
        // The user brought it.
        if stored.as_ref().is_some_and(|secret| secret.label(LABEL).is_none()) {
            ca.renewal = CaRenewal::Never;
        }
        let (change, secret) = ca.reconcile(&self.client, self.empty_secret(purpose), stored).await?;
        Ok((change, authority_in(&secret)?))
    }

    async fn service_account_keys(&self) -> Result<(Effect, Object)> {
        if let Some(secret) = self.irreplaceable_secret(SERVICE_ACCOUNTS).await? {
            return Ok((Effect::None, secret));
        }
        let secret = with_key_pair(self.empty_secret(SERVICE_ACCOUNTS), &pki::token_keys()?);
        Ok((Effect::Changed, self.client.create(&secret).await?))
    }

    /// Issues what is missing, due or no longer fits. Also returns a hash of all that the pods read.
    pub(super) async fn issue(
        &self,
        addresses: &Addresses,
        etcd: &Datastore,
        renew: Renew,
    ) -> Result<(Effect, String)> {
        let ca = |name, key_type| Ca { name, key_type, renewal: renew.into() };
        let ((made_cluster_ca, cluster_ca), (made_proxy_ca, front_proxy_ca), (made_keys, keys)) = tokio::try_join!(
            // Cluster API's bootstrap providers, and some clouds' own, take only an RSA key for the cluster's CA.
            self.authority(CLUSTER_CA, ca(CA_NAME, KeyType::Rsa)),
            self.authority(FRONT_PROXY_CA, ca("front-proxy-ca", KeyType::Ecdsa)),
            self.service_account_keys(),
        )?;
        let rotation = self.rotation().await?;
        let leaves = Leaves {
            cluster: self.object.name(),
            cluster_ca: &cluster_ca,
            trusted: rotation.as_ref().map_or(&cluster_ca.identity.certificate, |rotation| &rotation.both),
            chain: rotation.as_ref().map_or("", |rotation| rotation.chain_for(&cluster_ca)),
            front_proxy_ca: &front_proxy_ca,
            etcd_client_ca: &etcd.authority,
            etcd_server_ca: &etcd.trusted,
            etcd_user: self.tenant_name()?,
            server_names: &self.server_names(addresses)?,
            local_url: &format!("https://{LOOPBACK}:{API_PORT}"),
            public_url: &addresses.public.url(),
        };
        let leaves = Vec::from_iter(leaves.all().into_iter().chain(self.konnectivity_leaf(&leaves)));
        let issued =
            leaves.iter().map(|(purpose, leaf)| leaf.reconcile(&self.client, self.empty_secret(purpose), renew));
        let (changes, secrets): (Vec<_>, Vec<_>) = try_join_all(issued).await?.into_iter().unzip();

        // The order is part of the hash, and another hash rolls the pods.
        let mounted = secrets.iter().filter(|secret| secret.name() != self.secret_name(ADMIN)).chain([&keys]);
        let checksum = files::sha256(mounted.map(|secret| secret["data"].to_string()).collect::<String>());
        Ok((changes.into_iter().chain([made_cluster_ca, made_proxy_ca, made_keys]).collect(), checksum))
    }

    pub async fn certificates(&self) -> Result<Vec<Status>> {
        let status = async |purpose| {
            let secret = self.secret(purpose).await?.unwrap_or_else(|| self.empty_secret(purpose));
            Ok(Status::of(&secret, &format!("hosted/{}", self.object.name())))
        };
        let of_addons = self.has_konnectivity().then_some(KONNECTIVITY);
        try_join_all(AUTHORITIES.into_iter().chain(LEAVES).chain(of_addons).map(status)).await
    }
}
