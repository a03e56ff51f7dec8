//! The etcd that holds hosted control planes' data: the `shared` one that `ctl` deploys, or an external one.

mod etcd;
pub mod shared;
mod tenants;

use anyhow::{Context, Result};

pub use self::tenants::Datastore;
use super::{ControlPlane, KIND, TENANT};
use crate::{
    capi,
    exit::Exit,
    k8s::{Cause, Query},
    manifest::{Object, ObjectId},
};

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
