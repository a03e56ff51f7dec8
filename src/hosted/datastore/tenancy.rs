//! A control plane's place in its datastore.

use anyhow::{Context, Result, ensure};

use super::{Datastore, shared::Shared};
use crate::{
    capi,
    certificates::Renew,
    config::install::hosted::Location,
    exit::Exit,
    hosted::{HostedControlPlane, KIND, TENANT},
    k8s::{Cause, Effect, Query},
    manifest::{MergePatch, Object, ObjectId},
};

impl HostedControlPlane {
    pub(in crate::hosted) fn tenant_name(&self) -> Result<&str> {
        crate::hosted::tenant_of(&self.object)
    }

    /// Another control plane with the same place in the datastore, as a copy of the object would have.
    pub(in crate::hosted) async fn other_with_same_data(&self) -> Result<Option<ObjectId>> {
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
        let has_same_data = |other: &&Object| {
            other.id() != self.object.id() && other.annotation(TENANT) == self.object.annotation(TENANT)
        };
        Ok(all.iter().find(has_same_data).map(Object::id))
    }

    /// The datastore that its spec names.
    pub fn location(&self) -> &Location {
        &self.spec.settings.datastore.location
    }

    /// `None` for a shared one that does not exist.
    pub(in crate::hosted) async fn datastore(&self, location: &Location) -> Result<Option<Datastore>> {
        let Some(name) = &location.secret else { return Shared::new(&self.client, location).find().await };
        let id = ObjectId::secret(self.object.namespace(), name);
        let absent = || {
            Exit::Invalid.error(format!(
                "{id} does not exist; create it, with the CA of the external etcd's clients as tls.crt and tls.key"
            ))
        };
        Datastore::external(&location.endpoints, &self.client.get(&id).await?.ok_or_else(absent)?).map(Some)
    }

    pub(in crate::hosted) async fn existing_datastore(&self, location: &Location) -> Result<Datastore> {
        self.datastore(location).await?.with_context(|| format!("{location} is gone; restore it, or a backup"))
    }

    /// A shared datastore that is deployed anew would hide the loss of the earlier one.
    pub(in crate::hosted) async fn ensure_datastore_is_not_lost(&self) -> Result<()> {
        if self.datastore(self.location()).await?.is_some() {
            return Ok(());
        }
        for other in HostedControlPlane::list(&self.client, "").await?.iter().filter(|other| other.is_initialized()) {
            ensure!(
                !other.locations()?.contains(self.location()),
                "the StatefulSet of {} is gone, and a new one may lack the data of {}; restore it, or a backup",
                self.location(),
                other.object.id()
            );
        }
        Ok(())
    }

    /// Its datastore, once that serves. A shared one is deployed if it does not exist.
    pub(in crate::hosted) async fn open_datastore(&self) -> Result<(Effect, Datastore)> {
        let location = self.location();
        let mut change = Effect::None;
        if !location.is_external() {
            let shared = Shared::new(&self.client, location);
            shared.deploy_if_missing(&self.spec).await?;
            let (issued, confined, ()) =
                tokio::try_join!(shared.issue(Renew::LeavesWhenDue), shared.confine(), shared.until_ready())?;
            change = issued.max(confined);
        }
        Ok((change, self.existing_datastore(location).await?))
    }

    /// Gives a new control plane its user, and sees that any other still has one.
    pub(in crate::hosted) async fn join(&self, datastore: &Datastore) -> Result<Effect> {
        let id = self.object.id();
        let tenant = if self.object.annotation(TENANT).is_some() {
            self.tenant_name()?
        } else {
            ensure!(
                !self.is_initialized(),
                "{id} has lost its annotation {TENANT}; restore it from the flag --etcd-prefix of its pods"
            );
            // Before the user exists, so that `destroy` knows of it whenever we are killed. Only once etcd has
            // answered, so that `destroy` does not need one that never did.
            datastore.has_tenant(self.object.uid()).await?;
            self.annotate(TENANT, Some(self.object.uid())).await?;
            self.object.uid()
        };
        if self.is_restored()
            && let Some(copy) = self.other_with_same_data().await?
        {
            anyhow::bail!("{id} has the same annotation {TENANT} as {copy}, and so the same data; destroy the copy");
        }
        if datastore.has_tenant(tenant).await? {
            return Ok(Effect::None);
        }
        ensure!(
            !self.is_initialized() && !self.is_restored(),
            "{} lacks this cluster's user {tenant}, and so most likely its data; run `ctl backup restore`, \
             or restore the datastore, or destroy the cluster",
            self.location()
        );
        datastore.add_tenant(tenant).await?;
        Ok(Effect::Changed)
    }

    pub(in crate::hosted) async fn annotate(&self, key: &str, value: Option<&str>) -> Result<()> {
        let patch = MergePatch::for_uid(self.object.uid()).annotation(key, value);
        Ok(self.client.patch(&self.object.id(), &patch).await?)
    }
}
