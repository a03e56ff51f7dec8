//! The etcd that control planes share. Each is a tenant of it, with a user, a role and a key prefix of its own.

mod etcd;
pub mod shared;

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use self::etcd::{Etcd, Refusal};
use super::{ControlPlane, TENANT, certificates::authority_in};
use crate::{
    exit::Exit,
    k8s::{self, ApiError, Change, Client},
    manifest::{Object, ObjectId, status::Readiness},
    pki::{Authority, Subject},
};

const ROOT: &str = "root";
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

pub struct Datastore {
    /// As pods reach it.
    pub endpoints: Vec<String>,
    /// It trusts the clients that this signs.
    pub authority: Authority,
    /// The CA of its own certificate.
    pub trusted: String,
    /// For the shared one, the management cluster that it is reached through.
    through: Option<Client>,
}

impl Datastore {
    pub fn external(endpoints: &[String], secret: &Object) -> Result<Self> {
        let authority = authority_in(secret)?;
        let trusted = secret.secret_text("ca.crt").unwrap_or_else(|| authority.identity.certificate.clone());
        Ok(Self { endpoints: endpoints.into(), authority, trusted, through: None })
    }

    /// Tries `work` again for as long as etcd cannot be reached, so it must be repeatable.
    async fn as_user<T>(&self, user: &str, work: impl AsyncFn(&Etcd) -> Result<T>) -> Result<T> {
        let identity = self.authority.issue(Subject::client(user))?;
        let attempt = async |endpoint: &str| match &self.through {
            Some(client) => {
                let tunnel = client.tunnel(shared::pods(), shared::PORT).await?;
                work(
                    &Etcd::connect(&tunnel.address.ip().to_string(), tunnel.address.port(), &self.trusted, &identity)
                        .await?,
                )
                .await
            }
            None => {
                let url = url::Url::parse(endpoint)?;
                let (host, port) = url.host_str().zip(url.port_or_known_default()).context("no address")?;
                work(&Etcd::connect(host.trim_matches(['[', ']']), port, &self.trusted, &identity).await?).await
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

    pub async fn knows(&self, tenant: &str) -> Result<bool> {
        self.as_user(ROOT, async |etcd| etcd.has_user(tenant).await).await
    }

    /// `has_data` says that the tenant has run before.
    pub async fn admit(&self, tenant: &str, has_data: bool) -> Result<Change> {
        if self.knows(tenant).await? {
            return Ok(Change::None);
        }
        ensure!(
            !has_data,
            "the datastore has lost this cluster's user {tenant}, and so most likely its data; restore the datastore, or destroy the cluster"
        );
        if self.through.is_none() && !self.as_user("ctl-nobody", async |etcd| etcd.is_kept_from(tenant).await).await? {
            let message = "the external etcd lets any client read every key; give it a user `root` with that role, and run `etcdctl auth enable`";
            return Err(Exit::Invalid.error(message));
        }
        let admit = async |etcd: &Etcd| {
            if self.through.is_some() {
                etcd.add_user(ROOT).await?;
                etcd.enable_authentication().await?;
            }
            etcd.add_user(tenant).await
        };
        self.as_user(ROOT, admit).await.map(|()| Change::Made)
    }

    pub async fn evict(&self, tenant: &str) -> Result<()> {
        self.as_user(ROOT, async |etcd| etcd.remove_user(tenant).await).await
    }
}

fn is_final(error: &anyhow::Error) -> bool {
    error.is::<Refusal>() || error.downcast_ref().is_some_and(|error: &ApiError| error.cause == k8s::Cause::Access)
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
        let is_twin = |other: &&Self| {
            other.object.id() != self.object.id() && other.object.annotation(TENANT) == self.object.annotation(TENANT)
        };
        Ok(Self::list(&self.client, "").await?.iter().find(is_twin).map(|other| other.object.id()))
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
