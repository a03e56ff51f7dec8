//! Taking a control plane's data out of its datastore and putting it into another: for backups, and for `move`.

use std::sync::Arc;

use anyhow::{Result, ensure};
use tempfile::TempPath;

use super::{HostedControlPlane, LABEL, RELIST, Reconciler, TENANT, datastore::shared::Shared};
use crate::{
    capi::{self, PAUSED_BY_MOVE},
    certificates::Renew,
    etcd::TenantKeys,
    exit::Exit,
    k8s::{Client, Effect},
    manifest::Object,
};

impl HostedControlPlane {
    /// Fails while a migration or a move leaves it open where the data is.
    pub fn ensure_it_is_settled(&self) -> Result<()> {
        let id = self.object.id();
        if let Some(migration) = self.migration()? {
            return Err(Exit::Invalid.error(format!("{id} is migrating to {}; run `ctl provision`", migration.to)));
        }
        if self.is_moving() {
            return Err(Exit::Invalid.error(format!("{id} is being moved; run the move again, or `ctl move --abort`")));
        }
        Ok(())
    }

    pub fn ensure_it_is_running(&self) -> Result<()> {
        self.ensure_it_is_settled()?;
        let remedy = match (self.is_initialized(), capi::is_hibernated(&self.object)) {
            (false, _) => "has not started; run `ctl provision` first",
            (_, true) => "is hibernated; run `ctl wake` first",
            _ => return Ok(()),
        };
        Err(Exit::Invalid.error(format!("{} {remedy}", self.object.id())))
    }

    /// All its keys, as they were at one moment.
    pub async fn save_keys(&self) -> Result<Arc<TempPath>> {
        self.ensure_it_is_settled()?;
        let datastore = self.existing_datastore(self.location()).await?;
        let tenant = self.tenant_name()?;
        let keys = datastore.keys_of(tenant).await?;
        // Without its user, a restore is half done.
        ensure!(datastore.has_tenant(tenant).await? && keys.count() > 0, "{} lacks its data", self.location());
        Ok(keys.file)
    }

    /// Whether its datastore has it whole.
    pub async fn is_in_datastore(&self) -> Result<bool> {
        match self.datastore(self.location()).await? {
            Some(datastore) => datastore.has_tenant(self.tenant_name()?).await,
            None => Ok(false),
        }
    }

    pub fn is_same_cluster_as(&self, other: &Object) -> bool {
        self.object.annotation(TENANT) == other.annotation(TENANT)
    }

    pub fn is_to_relist(&self) -> bool {
        self.object.annotation(RELIST).is_some()
    }

    /// Why `client`'s cluster cannot give it the datastore that it asks for.
    pub async fn datastore_problems(&self, client: &Client) -> Result<Vec<String>> {
        match self.location().is_external() {
            true => Ok(Vec::new()),
            false => Shared::new(client, self.location()).problems(&self.spec).await,
        }
    }

    /// Creates those of its Secrets among `saved` that are gone.
    pub async fn restore_secrets(&self, saved: &[Object]) -> Result<Effect> {
        let is_its = |object: &&Object| {
            let place = (object.namespace(), object.label(LABEL));
            object.is("", "Secret") && place == (self.object.namespace(), Some(self.object.name()))
        };
        let mut change = Effect::None;
        // One that a finished rotation has deleted would bring the old CA back.
        for secret in saved.iter().filter(is_its).filter(|it| it.name() != self.secret_name(super::rotation::ROTATION))
        {
            if self.client.get_like(secret).await?.is_none() {
                let mut copy = secret.without_server_fields();
                copy.set_owner(&self.object);
                self.client.create(&copy).await?;
                change = Effect::Changed;
            }
        }
        Ok(change)
    }

    /// Leaves the pods stopped. As the keys are written anew, every watcher is told that its version is too old.
    pub async fn restore_keys(&self, saved: &Arc<TempPath>) -> Result<Effect> {
        let tenant = self.tenant_name()?;
        let keys = TenantKeys::read(saved.clone(), tenant).await?;
        // A copy may have been given another datastore than its original had.
        if !self.is_initialized() {
            self.client.set_field(&self.object.id(), &["spec", "datastore"], &self.spec.settings.datastore).await?;
        }
        let (_, datastore) = self.open_datastore().await?;
        if !datastore.has_tenant(tenant).await? {
            self.annotate(RELIST, Some("true")).await?;
        }
        self.stop_pods().await?;
        datastore.replace_keys(tenant, &keys).await?;
        datastore.add_tenant(tenant).await?;
        Ok(Effect::Changed)
    }

    pub fn is_moving(&self) -> bool {
        self.object.annotation(PAUSED_BY_MOVE).is_some()
    }

    /// Why it cannot move to `target`.
    pub async fn obstacles_to_moving(&self, target: Option<&Client>) -> Result<Vec<String>> {
        let mut problems = Vec::new();
        let service = &self.spec.settings.service;
        if !self.is_moving() {
            problems.extend(self.ensure_it_is_running().err().map(|error| error.to_string()));
        }
        if service.address.is_none() && service.ingress.is_none() {
            problems.push(format!(
                "the nodes of {} know it by an address that cannot follow it; \
                 only a control plane with `service.address` or an Ingress can move",
                self.object.id()
            ));
        }
        if let Some(target) = target {
            problems.extend(self.datastore_problems(target).await?);
        }
        Ok(problems)
    }

    /// Stops it, and gives its data to its copy on another management cluster. An external etcd serves both.
    pub async fn hand_over(&self, copy: &Self) -> Result<()> {
        ensure!(self.is_moving() || self.is_in_datastore().await?, "{} lacks {}", self.location(), self.object.id());
        let (_, target) = copy.open_datastore().await?;
        self.annotate(PAUSED_BY_MOVE, Some("true")).await?;
        if self.location().is_external() {
            return self.stop_pods().await;
        }
        self.copy_data(&self.existing_datastore(self.location()).await?, &target, copy).await
    }

    /// For the side that is not to run it.
    pub async fn give_up_data(&self) -> Result<()> {
        if self.location().is_external() { Ok(()) } else { self.evict().await }
    }

    /// For the side that is to run it.
    pub async fn end_move(&self) -> Result<Effect> {
        if self.is_moving() {
            let datastore = self.existing_datastore(self.location()).await?;
            let tenant = self.tenant_name()?;
            let has_keys = datastore.keys_of(tenant).await?.count() > 0;
            ensure!(has_keys, "only the target has the data of {}; run the move again to finish it", self.object.id());
            datastore.add_tenant(tenant).await?;
            // Before any pod can write, as this is what tells a move that its copy is out of date.
            self.annotate(PAUSED_BY_MOVE, None).await?;
        }
        Reconciler::new(&self.client, &self.cluster(), Renew::LeavesWhenDue).run().await
    }
}
