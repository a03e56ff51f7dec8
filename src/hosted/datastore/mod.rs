//! The etcd that holds hosted control planes' data: the `shared` one that `ctl` deploys, or an external one.

mod etcd;
pub mod shared;
mod tenants;

use anyhow::{Context, Result};

pub use self::tenants::Datastore;
use super::{ControlPlane, TENANT};
use crate::{exit::Exit, manifest::ObjectId};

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
