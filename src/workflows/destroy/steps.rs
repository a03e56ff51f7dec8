//! The work of each step of `destroy`.

use anyhow::Result;

use super::Destroy;
use crate::{
    addons::{AddonClients, removal::Removal},
    capi,
    cluster::{Facts, hooks},
    config::install::{Hook, addons::AddonTarget},
    hosted,
    inventory::{self, Until},
    k8s::{Effect, Query, Snapshot},
    manifest::Object,
    plan::Deletion,
    report,
};

impl Destroy<'_> {
    pub(super) async fn run_hook(&self, hook: Hook) -> Result<Effect> {
        let record = &self.record;
        // With neither, an earlier run got to the end, hooks included.
        if self.root().is_none() && !record.exists() {
            return Ok(Effect::None);
        }
        // Until the Cluster is deleted, it can still change, and the hooks should see it as it last was.
        if record.state().teardown.is_none() || self.is_running() {
            record.edit(|state| state.teardown = Some(self.facts.clone()));
        }
        hooks::run_once(self.management, record, hook, &record.state().teardown.unwrap_or_default()).await
    }

    /// A cluster that does not answer must still be removable.
    pub(super) async fn remove_addons(&self, target: AddonTarget) -> Result<Effect> {
        let clients = AddonClients::new(self.management.client(), &self.management.cluster);
        let should_answer =
            self.is_running() && (self.hibernation.is_none() || !self.management.platform().runs_on_this_host());
        let lost = |error| report::warn(format!("whatever the cluster's add-ons own outside it will stay: {error:#}"));
        let answers =
            target == AddonTarget::Management || should_answer && clients.client(target).await.map_err(lost).is_ok();
        let removals = Vec::from_iter(self.scope.addons_in(target));
        if answers {
            let go_on = |error| {
                report::warn(format!("going on, though {error:#}"));
                Ok(())
            };
            return Removal::run_all(&removals, &clients, &self.programs, go_on).await.map(|_| Effect::Changed);
        }
        for removal in removals {
            removal.forget().await?;
        }
        Ok(Effect::Changed)
    }

    pub(super) async fn delete_cluster(&self) -> Result<Effect> {
        let client = self.management.client();
        let id = &self.management.cluster;
        let has_hooks = self.management.config().is_some_and(|config| !config.hooks.is_empty());
        if self.is_running() && (self.record.exists() || has_hooks) {
            self.record.update(|state| state.teardown = Some(self.facts.clone())).await?;
        }
        let Some(hosted) = &self.hosted else { return self.until_deleted().await };
        // Core deletes the control plane after the workers, and waits for it. Without core, that falls to us.
        let delete = async {
            self.until_deleted().await?;
            inventory::prune_one(client, &hosted.object).await
        };
        tokio::try_join!(hosted::release(client, id), delete).map(|_| Effect::Changed)
    }

    async fn until_deleted(&self) -> Result<Effect> {
        let client = self.management.client();
        let id = &self.management.cluster;
        let Some(cluster) = &self.cluster else { return Ok(Effect::None) };
        let referents = [capi::control_plane_of(cluster), capi::infrastructure_of(cluster)];
        inventory::prune_one(client, cluster).await?;
        let queries = Facts::queries(id).into_iter().chain(Query::covering(referents.iter().flatten()));
        let blockers = |seen: &Snapshot| match seen.get(id).filter(|live| live.uid() == cluster.uid()) {
            Some(_) => seen.all().map(inventory::blocker).collect(),
            None => Vec::new(),
        };
        client.until_clear(queries, blockers).await?;
        Ok(Effect::Changed)
    }

    pub(super) async fn delete_rest(&self) -> Result<Effect> {
        let client = self.management.client();
        let id = &self.management.cluster;
        let scope = &self.scope;
        // Clusters that go at the same time would each leave what they share to the other.
        if !scope.shared.is_empty() || !scope.containers.is_empty() {
            self.record.update(|state| state.has_let_go = true).await?;
        }
        // Machines too, as core leaves one that it never adopted.
        let recorded =
            scope.cluster.iter().filter(|it| it.object.as_ref().is_some_and(|id| self.record.ids().contains(id)));
        let planned = Vec::from_iter(scope.objects.iter().chain(&scope.shared).chain(recorded).cloned());
        let change = inventory::prune(client, &self.still_unshared(&planned).await?, Until::Gone).await?;
        if self.hosted.is_none() && self.record.ids().contains(&hosted::id_for(id)) {
            hosted::until_pods_end(client, id).await?;
        }
        Ok(change)
    }

    /// A teardown takes long enough for another cluster to have taken something up, or to have let go of it.
    async fn still_unshared(&self, planned: &[Deletion]) -> Result<Vec<Deletion>> {
        let live = self.management.client().existing(planned.iter().filter_map(|it| it.object.as_ref())).await?;
        let (mut unshared, others): (Vec<Object>, _) = live.into_iter().partition(|live| self.alone_owns(live));
        unshared.extend(self.record.unshared(others, |other| !other.has_let_go).await?);
        Ok(planned.iter().filter(|deletion| unshared.iter().any(|live| deletion.is_of(live))).cloned().collect())
    }

    /// The record goes after its namespace, so that a run that follows a kill still finds that.
    pub(super) async fn delete_record(&self) -> Result<Effect> {
        let client = self.management.client();
        let scope = &self.scope;
        let mut containers = self.still_unshared(&scope.containers).await?;
        let mut namespace = scope.namespace.clone();
        let is_last = async || anyhow::Ok(self.record.neighbours(|_| true).await?.is_empty());
        if namespace.is_some() && is_last().await? {
            containers.extend(namespace.take());
        }
        let mut deleted = inventory::remove_empty(client, &containers, |live| {
            scope.record.as_ref().is_some_and(|record| record.is_of(live))
        })
        .await?;
        // This run may have stored the first, for the hooks.
        let record = self.record.deletion("it is the cluster's record");
        let change = inventory::prune(client, record.as_slice(), Until::Requested).await?;
        // Of clusters that go at the same time, only the last to delete its record sees no other.
        if namespace.is_some() && is_last().await? {
            deleted.extend(inventory::remove_empty(client, namespace.as_slice(), |_| false).await?);
        }
        client.release_lock().await;
        for container in &deleted {
            inventory::wait_for_namespace_or_crd(client, container).await?;
        }
        Ok(change.max((!deleted.is_empty()).into()))
    }

    pub(super) async fn clear_directory(&self) -> Result<Effect> {
        let assets = &self.management.assets;
        let was_living = assets.metadata_unless_destroyed().is_some();
        self.management.close().await;
        if assets.metadata().is_some() && !assets.is_locked() {
            assets.lock()?;
        }
        Ok((assets.clear().await? || was_living).into())
    }
}
