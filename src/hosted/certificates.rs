//! A control plane's keys and certificates, in Secrets with the names and keys that Cluster API gives its own.

use anyhow::{Context, Result, bail};
use futures::future::try_join_all;

use super::{API_PORT, ControlPlane, LABEL, datastore::Datastore, exposure::Addresses};
use crate::{
    certificates::{Renew, Status},
    controlplane::{FRONT_PROXY_CLIENT, LOOPBACK},
    exit::{Exit, OrExit},
    files,
    k8s::{Change, Client},
    manifest::{Object, joining::KUBELET_CLIENT, kubeconfig},
    pki::{self, Authority, Identity, KeyType, Subject},
};

pub(super) const CLUSTER_CA: &str = "ca";
pub(super) const FRONT_PROXY_CA: &str = "proxy";
pub(super) const SERVICE_ACCOUNTS: &str = "sa";
pub(super) const SERVING: &str = "apiserver";
pub(super) const KUBELET: &str = "apiserver-kubelet-client";
pub(super) const FRONT_PROXY: &str = "front-proxy-client";
pub(super) const DATASTORE: &str = "apiserver-etcd-client";
pub(super) const ADMIN: &str = "kubeconfig";
pub(super) const CONTROLLER_MANAGER: &str = "controller-manager-kubeconfig";
pub(super) const SCHEDULER: &str = "scheduler-kubeconfig";
pub(super) const AUTHORITIES: [(&str, &str); 2] = [(CLUSTER_CA, "kubernetes"), (FRONT_PROXY_CA, "front-proxy-ca")];
/// The Secrets that are issued anew when need be.
pub(super) const LEAVES: [&str; 7] = [SERVING, KUBELET, FRONT_PROXY, DATASTORE, ADMIN, CONTROLLER_MANAGER, SCHEDULER];
/// A hash of what a Secret was issued for and of what it then held, so that a change to either is found.
const ISSUED: &str = "ctl.cluster.x-k8s.io/issued";

/// A certificate to keep current.
pub struct Leaf<'a> {
    pub subject: Subject<'a>,
    pub authority: &'a Authority,
    /// The CA that its holder trusts the other side by.
    pub trusted: &'a str,
    /// Set for a kubeconfig: the cluster's name and its server.
    pub server: Option<(&'a str, String)>,
}

impl Leaf<'_> {
    fn mark(&self, secret: &Object) -> String {
        let Subject { name, group, hosts } = self.subject;
        let inputs = serde_json::json!([
            name,
            group,
            hosts,
            self.authority.identity.certificate,
            self.trusted,
            self.server,
            secret["data"]
        ]);
        files::sha256(inputs.to_string())[..32].into()
    }

    /// `blank` is the Secret without its data. Returns it as it then is.
    pub async fn ensure(&self, client: &Client, mut blank: Object, renew: Renew) -> Result<(Change, Object)> {
        let is_sound = |live: &Object| {
            live.annotation(ISSUED) == Some(&self.mark(live)) && !pki::needs_renewal(&certificate_in(live))
        };
        if let Some(live) = client.get_like(&blank).await?.filter(|live| renew == Renew::WhenDue && is_sound(live)) {
            live.mark_secret_values();
            return Ok((Change::None, live));
        }
        let identity = self.authority.issue(self.subject)?;
        match &self.server {
            Some((cluster, server)) => {
                blank.set_secret_value("value", kubeconfig::render(cluster, server, self.trusted, &identity)?)
            }
            None => {
                set_pair(&mut blank, &identity);
                blank.set_secret_value("ca.crt", self.trusted);
            }
        }
        blank.set_annotation(ISSUED, &self.mark(&blank));
        blank.mark_secret_values();
        client.apply(&blank).await?;
        Ok((Change::Made, blank))
    }
}

pub fn set_pair(secret: &mut Object, identity: &Identity) {
    secret.set_secret_value("tls.crt", &identity.certificate);
    secret.set_secret_value("tls.key", &identity.key);
}

fn certificate_in(secret: &Object) -> String {
    let of_kubeconfig = || Some(kubeconfig::server_and_certificate(&secret.secret_text("value")?)?.1);
    secret.secret_text("tls.crt").or_else(of_kubeconfig).unwrap_or_default()
}

/// Nodes and clients trust a CA for good, so one that cannot be used is never replaced.
pub fn authority_in(secret: &Object) -> Result<Authority> {
    secret.mark_secret_values();
    let load = || {
        let authority = Authority::load(secret.key_pair().context("it needs the keys tls.crt and tls.key")?)?;
        authority.issue(Subject::ADMIN).map(|_| authority)
    };
    load()
        .with_context(|| format!("cannot use {} as a CA, and never replaces one; mend or restore it", secret.id()))
        .or_exit(Exit::Invalid)
}

/// With `renews`, signs a CA of ours that is near its end anew, with the same name and key.
pub async fn load_authority(client: &Client, secret: &Object, name: &str, renews: bool) -> Result<Authority> {
    let Some(identity) = secret
        .key_pair()
        .filter(|identity| renews && pki::needs_renewal(&identity.certificate) && pki::is_self_signed(identity, name))
    else {
        return authority_in(secret);
    };
    let mut renewed = secret.clone();
    set_pair(
        &mut renewed,
        &Authority::renew(name, &identity.key).with_context(|| format!("cannot renew {}", secret.id()))?.identity,
    );
    authority_in(&client.replace(&renewed, secret).await?)
}

pub fn status_of(secret: &Object, owner: &str) -> Status {
    let certificate = certificate_in(secret);
    Status {
        provider: owner.into(),
        namespace: secret.namespace().into(),
        secret: secret.name().into(),
        expires: pki::expiry(&certificate),
        due: pki::needs_renewal(&certificate),
    }
}

impl ControlPlane {
    fn blank(&self, purpose: &str) -> Object {
        let mut secret = self.part("v1", "Secret", &self.secret_name(purpose));
        secret.set(&["type"], "cluster.x-k8s.io/secret");
        secret
    }

    /// A Secret that is made once. `generate` runs apart, as an RSA key takes long enough to be felt.
    async fn lasting(
        &self,
        purpose: &str,
        generate: impl FnOnce() -> Result<Identity> + Send + 'static,
    ) -> Result<(Change, Object)> {
        if let Some(secret) = self.secret(purpose).await? {
            return Ok((Change::None, secret));
        }
        let mut secret = self.blank(purpose);
        if self.is_initialized() {
            bail!(Exit::Invalid.failure(format!(
                "{} is gone, and a new one would lock out all that trusts it; restore it",
                secret.id()
            )));
        }
        set_pair(&mut secret, &tokio::task::spawn_blocking(generate).await??);
        Ok((Change::Made, self.client.create(&secret).await?))
    }

    /// Issues what is missing, due or no longer fits. Also returns a hash of all that the pods read.
    pub(super) async fn issue(
        &self,
        addresses: &Addresses,
        datastore: &Datastore,
        renew: Renew,
        renews_authorities: bool,
    ) -> Result<(Change, String)> {
        let authority = async |(purpose, name): (&str, &'static str)| {
            // Cluster API's bootstrap providers, and some clouds' own, take only an RSA key for the cluster's CA.
            let key_type = if purpose == CLUSTER_CA { KeyType::Rsa } else { KeyType::Ecdsa };
            let (change, secret) =
                self.lasting(purpose, move || Ok(Authority::generate(name, key_type)?.identity)).await?;
            let is_ours = secret.label(LABEL).is_some();
            anyhow::Ok((change, load_authority(&self.client, &secret, name, renews_authorities && is_ours).await?))
        };
        let signing = self.lasting(SERVICE_ACCOUNTS, pki::token_keys);
        let ((made_cluster, cluster), (made_proxy, proxy), (made_signing, signing)) =
            tokio::try_join!(authority(AUTHORITIES[0]), authority(AUTHORITIES[1]), signing)?;

        let (names, tenant, inside) =
            (self.server_names(addresses)?, self.tenant_name()?, format!("https://{LOOPBACK}:{API_PORT}"));
        let leaf =
            |subject, authority| Leaf { subject, authority, trusted: &cluster.identity.certificate, server: None };
        let kubeconfig = |subject, server: &str| Leaf {
            server: Some((self.object.name(), server.into())),
            ..leaf(subject, &cluster)
        };
        let leaves = [
            (SERVING, leaf(Subject::server("kube-apiserver", &names), &cluster)),
            (KUBELET, leaf(Subject::client(KUBELET_CLIENT), &cluster)),
            (
                FRONT_PROXY,
                Leaf { trusted: &proxy.identity.certificate, ..leaf(Subject::client(FRONT_PROXY_CLIENT), &proxy) },
            ),
            (DATASTORE, Leaf { trusted: &datastore.trusted, ..leaf(Subject::client(tenant), &datastore.authority) }),
            (CONTROLLER_MANAGER, kubeconfig(Subject::client("system:kube-controller-manager"), &inside)),
            (SCHEDULER, kubeconfig(Subject::client("system:kube-scheduler"), &inside)),
            (ADMIN, kubeconfig(Subject::ADMIN, &addresses.public.url())),
        ];
        let issued =
            try_join_all(leaves.iter().map(|(purpose, leaf)| leaf.ensure(&self.client, self.blank(purpose), renew)))
                .await?;
        let mounted = issued
            .iter()
            .map(|(_, secret)| secret)
            .filter(|secret| secret.name() != self.secret_name(ADMIN))
            .chain([&signing]);
        let checksum = files::sha256(mounted.map(|secret| secret["data"].to_string()).collect::<String>());
        Ok((
            issued.iter().map(|(change, _)| *change).chain([made_cluster, made_proxy, made_signing]).collect(),
            checksum,
        ))
    }

    pub async fn certificates(&self) -> Result<Vec<Status>> {
        let purposes = AUTHORITIES.map(|(purpose, _)| purpose).into_iter().chain(LEAVES);
        let secrets = try_join_all(
            purposes
                .map(async |purpose| anyhow::Ok(self.secret(purpose).await?.unwrap_or_else(|| self.blank(purpose)))),
        )
        .await?;
        Ok(secrets.iter().map(|secret| status_of(secret, &format!("hosted/{}", self.object.name()))).collect())
    }
}

pub use super::datastore::shared::{certificates as of_shared_datastore, renew as renew_shared_datastore};
