//! An etcd's tenants. Each has a user, a role and a key prefix of its own.

use std::time::Duration;

use anyhow::{Context, Result};

use super::etcd::{Etcd, ROOT, Refusal};
use crate::{
    certificates::authority_in,
    exit::Exit,
    k8s::{self, Client, Query},
    manifest::{Object, status::Readiness},
    pki::{Authority, Subject},
};

const LONGEST_PAUSE: Duration = Duration::from_secs(2);

pub struct Datastore {
    /// As pods reach it.
    pub endpoints: Vec<String>,
    /// It trusts the clients that this signs.
    pub authority: Authority,
    /// The CA of its own certificate.
    pub trusted: String,
    pub(super) location: Location,
}

pub(super) enum Location {
    /// `ctl` runs it, and reaches its pod through the management cluster's API.
    Shared(Client, Query, u16),
    External,
}

impl Datastore {
    pub fn external(endpoints: &[String], secret: &Object) -> Result<Self> {
        let authority = authority_in(secret)?;
        let trusted = secret.secret_text("ca.crt").unwrap_or_else(|| authority.identity.certificate.clone());
        Ok(Self { endpoints: endpoints.into(), authority, trusted, location: Location::External })
    }

    /// Tries `work` again for as long as etcd cannot be reached, so it must be repeatable.
    async fn as_user<T>(&self, user: &str, work: impl AsyncFn(&Etcd) -> Result<T>) -> Result<T> {
        let identity = self.authority.issue(Subject::client(user))?;
        let at = async |host: &str, port| work(&Etcd::connect(host, port, &self.trusted, &identity).await?).await;
        let attempt = async |endpoint: &str| match &self.location {
            Location::Shared(client, pods, port) => {
                let tunnel = client.tunnel(pods.clone(), *port).await?;
                at(&tunnel.address.ip().to_string(), tunnel.address.port()).await
            }
            Location::External => {
                let url = url::Url::parse(endpoint)?;
                let (host, port) = url.host_str().zip(url.port_or_known_default()).context("no address")?;
                at(host.trim_matches(['[', ']']), port).await
            }
        };
        k8s::poll(LONGEST_PAUSE, || async {
            let mut failures = Vec::new();
            for endpoint in &self.endpoints {
                match attempt(endpoint).await {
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
    pub async fn add_tenant(&self, tenant: &str) -> Result<()> {
        if let Location::Shared(..) = self.location {
            self.as_user(ROOT, async |etcd| etcd.enable_authentication().await).await?;
        } else if !self.as_user("ctl-nobody", async |etcd| etcd.is_kept_from(tenant).await).await? {
            let message = "the external etcd lets any client read every key; give it a user `root` with that role, and run `etcdctl auth enable`";
            return Err(Exit::Invalid.error(message));
        }
        self.as_user(ROOT, async |etcd| etcd.add_user(tenant).await).await
    }

    pub async fn evict(&self, tenant: &str) -> Result<()> {
        self.as_user(ROOT, async |etcd| etcd.remove_user(tenant).await).await
    }
}

fn is_final(error: &anyhow::Error) -> bool {
    error.is::<Refusal>() || Exit::of(error) == Exit::Forbidden
}
