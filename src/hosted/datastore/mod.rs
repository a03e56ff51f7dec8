//! The etcd that holds hosted control planes' data: a `shared` one that `ctl` deploys, or an external one.

mod member;
pub mod migration;
mod replication;
pub mod shared;
mod tenancy;
mod trial;
pub mod upkeep;

use std::time::Duration;

use anyhow::{Context, Result};

use crate::{
    certificates::authority_in,
    etcd::{Etcd, ROOT, Refusal, TenantKeys},
    exit::Exit,
    k8s::{self, Client, Query},
    manifest::{Object, status::Readiness},
    pki::{Authority, Subject},
};

pub const PORT: u16 = 2379;
pub const NAMESPACE: &str = "ctl-system";
const DEFAULT: &str = "ctl-etcd";
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// Each of its tenants has a user, a role and a key prefix of its own.
pub struct Datastore {
    /// As pods reach it.
    pub endpoints: Vec<String>,
    /// It trusts the clients that this signs.
    pub authority: Authority,
    /// The CA of its own certificate.
    pub trusted: String,
    /// For a shared one, the management cluster, through whose API `ctl` reaches one of these pods.
    host: Option<(Client, Query)>,
}

impl Datastore {
    pub fn external(endpoints: &[String], secret: &Object) -> Result<Self> {
        let authority = authority_in(secret)?;
        let trusted = secret.secret_text("ca.crt").unwrap_or_else(|| authority.identity.certificate.clone());
        Ok(Self { endpoints: endpoints.into(), authority, trusted, host: None })
    }

    async fn attempt<T>(&self, endpoint: &str, user: &str, work: &impl AsyncFn(&Etcd) -> Result<T>) -> Result<T> {
        let identity = self.authority.issue(Subject::client(user))?;
        let at = async |host: &str, port| work(&Etcd::connect(host, port, &self.trusted, &identity).await?).await;
        match &self.host {
            Some((client, pods)) => {
                let tunnel = client.tunnel(pods.clone(), PORT).await?;
                at(&tunnel.address.ip().to_string(), tunnel.address.port()).await
            }
            None => {
                let url = url::Url::parse(endpoint)?;
                let (host, port) = url.host_str().zip(url.port_or_known_default()).context("no address")?;
                at(host.trim_matches(['[', ']']), port).await
            }
        }
    }

    /// Tries `work` again for as long as etcd cannot be reached, so it must be repeatable.
    async fn as_user<T>(&self, user: &str, work: impl AsyncFn(&Etcd) -> Result<T>) -> Result<T> {
        k8s::poll(LONGEST_PAUSE, || async {
            let mut failures = Vec::new();
            for endpoint in &self.endpoints {
                match self.attempt(endpoint, user, &work).await {
                    Ok(value) => return Ok(Readiness::Ready(value)),
                    Err(error) if is_final(&error) => return Err(error.context(format!("the datastore at {endpoint}"))),
                    Err(error) => failures.push(format!("cannot reach the datastore at {endpoint}: {error:#}")),
                }
            }
            Ok(Readiness::Pending(failures.join("\n")))
        })
        .await
    }

    pub async fn has_tenant(&self, tenant: &str) -> Result<bool> {
        self.as_user(ROOT, async |etcd| etcd.has_user(tenant).await).await
    }

    /// Nothing keeps tenants apart until authentication is on. In an external etcd, that is for its owner to do.
    async fn secure_for(&self, tenant: &str) -> Result<()> {
        if self.host.is_some() {
            self.as_user(ROOT, async |etcd| etcd.enable_authentication().await).await?;
        } else if !self.as_user("ctl-nobody", async |etcd| etcd.is_kept_from(tenant).await).await? {
            let message = "the external etcd lets any client read every key; give it a user `root` with that role, and run `etcdctl auth enable`";
            return Err(Exit::Invalid.error(message));
        }
        Ok(())
    }

    pub async fn add_tenant(&self, tenant: &str) -> Result<()> {
        self.secure_for(tenant).await?;
        self.as_user(ROOT, async |etcd| etcd.add_user(tenant).await).await
    }

    /// Keeps out even a pod on a node that is cut off, until [`Self::add_tenant`].
    pub async fn lock_out(&self, tenant: &str) -> Result<()> {
        self.as_user(ROOT, async |etcd| etcd.revoke(tenant).await).await
    }

    pub async fn keys_of(&self, tenant: &str) -> Result<TenantKeys> {
        self.as_user(ROOT, async |etcd| etcd.keys_of(tenant).await).await
    }

    /// Leaves the tenant locked out, so that no API server starts on a part of its keys.
    pub async fn replace_keys(&self, tenant: &str, keys: &TenantKeys) -> Result<()> {
        self.secure_for(tenant).await?;
        self.lock_out(tenant).await?;
        self.as_user(ROOT, async |etcd| etcd.replace_keys(tenant, keys).await).await
    }

    async fn revision(&self) -> Result<i64> {
        self.as_user(ROOT, Etcd::revision).await
    }

    pub async fn evict(&self, tenant: &str) -> Result<()> {
        self.as_user(ROOT, async |etcd| etcd.remove_user(tenant).await).await
    }
}

fn is_final(error: &anyhow::Error) -> bool {
    error.is::<Refusal>() || Exit::of(error) == Exit::Forbidden
}
