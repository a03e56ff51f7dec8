//! The etcd that holds hosted control planes' data: the `shared` one that `ctl` deploys, or an external one.

pub mod shared;

use std::time::Duration;

use anyhow::{Context, Result};

use super::{ControlPlane, KIND, TENANT};
use crate::etcd::{Etcd, ROOT, Refusal};
use crate::{
    capi,
    certificates::authority_in,
    exit::Exit,
    k8s::{self, Cause, Client, Query},
    manifest::{Object, ObjectId, status::Readiness},
    pki::{Authority, Subject},
};

const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// Each of its tenants has a user, a role and a key prefix of its own.
pub struct Datastore {
    /// As pods reach it.
    pub endpoints: Vec<String>,
    /// It trusts the clients that this signs.
    pub authority: Authority,
    /// The CA of its own certificate.
    pub trusted: String,
    /// For the shared one, the management cluster, through whose API `ctl` reaches its pod.
    host: Option<Client>,
}

impl Datastore {
    pub fn external(endpoints: &[String], secret: &Object) -> Result<Self> {
        let authority = authority_in(secret)?;
        let trusted = secret.secret_text("ca.crt").unwrap_or_else(|| authority.identity.certificate.clone());
        Ok(Self { endpoints: endpoints.into(), authority, trusted, host: None })
    }

    /// Tries `work` again for as long as etcd cannot be reached, so it must be repeatable.
    async fn as_user<T>(&self, user: &str, work: impl AsyncFn(&Etcd) -> Result<T>) -> Result<T> {
        let identity = self.authority.issue(Subject::client(user))?;
        let at = async |host: &str, port| work(&Etcd::connect(host, port, &self.trusted, &identity).await?).await;
        let attempt = async |endpoint: &str| match &self.host {
            Some(client) => {
                let tunnel = client.tunnel(shared::pods(), shared::PORT).await?;
                at(&tunnel.address.ip().to_string(), tunnel.address.port()).await
            }
            None => {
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
        if self.host.is_some() {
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

impl ControlPlane {
    pub(super) fn tenant_name(&self) -> Result<&str> {
        // Anyone who may edit the object could write here, and a slash or `root` would reach beyond the tenant.
        let is_ours =
            |name: &&str| name.len() == 36 && name.chars().all(|letter| letter.is_ascii_hexdigit() || letter == '-');
        self.object
            .annotation(TENANT)
            .filter(is_ours)
            .with_context(|| format!("{} has no valid annotation {TENANT}", self.object.id()))
    }

    /// Another control plane with the same place in the datastore, as a copy of the object would have.
    pub(super) async fn twin(&self) -> Result<Option<ObjectId>> {
        let all = match self.client.list(&Query::all(capi::CONTROL_PLANE_GROUP, KIND).metadata_only()).await {
            // The original's data is its own, and `provision` never starts a copy beside it.
            Err(error) if error.cause == Cause::Access && !self.is_restored() => return Ok(None),
            all => all.map_err(anyhow::Error::from).with_context(|| {
                format!(
                    "{} is a copy, and it takes a look at all namespaces to know whose data it has",
                    self.object.id()
                )
            })?,
        };
        let is_twin = |other: &&Object| {
            other.id() != self.object.id() && other.annotation(TENANT) == self.object.annotation(TENANT)
        };
        Ok(all.iter().find(is_twin).map(Object::id))
    }

    /// `None` if it is the shared one, and that does not exist.
    pub(super) async fn datastore(&self) -> Result<Option<Datastore>> {
        let settings = &self.spec.settings.datastore;
        let Some(name) = &settings.secret else { return shared::find(&self.client).await };
        let id = ObjectId::secret(self.object.namespace(), name);
        let absent = || {
            Exit::Invalid.error(format!(
                "{id} does not exist; create it, with the CA of the external etcd's clients as tls.crt and tls.key"
            ))
        };
        Datastore::external(&settings.endpoints, &self.client.get(&id).await?.ok_or_else(absent)?).map(Some)
    }
}
