//! The part of `backup restore` that gives a plane the providers and the objects that it lacks.

use std::rc::Rc;

use anyhow::Result;

use super::Restore;
use crate::{
    cluster::saving,
    exit::Exit,
    k8s::Client,
    management::{Management, OpenFor, Plane, PlaneSelection, RequiredProviders},
    manifest::ObjectId,
    operation::{Ask, Change},
    plan::{Mode, Plan, Step, Target},
    platforms,
    report::count,
    workflows::{backup::STAGE, moving::SavedObjects, providers::Installation},
};

/// How the restore of Cluster API's objects has ended.
pub(super) struct Objects {
    pub verdict: String,
    pub were_missing: bool,
}

impl Restore<'_> {
    /// `clusters` are those that the target is to get.
    async fn check_origin(&self, target: Option<&Plane>, clusters: &[ObjectId]) -> Result<()> {
        if self.request.original_is_gone {
            return Ok(());
        }
        let look = async {
            self.backup.index.origin.ensure_it_is_gone(target).await?;
            Exit::Invalid.fail_if_any("nothing was restored", &self.backup.managing_themselves(clusters).await)
        };
        self.operation.check("Look for the original", look).await
    }

    async fn missing_from(&self, target: Option<&Client>, only: Option<&ObjectId>) -> Result<SavedObjects> {
        let find = async {
            let saved = SavedObjects::missing_from(target, self.backup.objects.clone(), only).await?;
            if let Some(target) = target
                && !saved.clusters().is_empty()
            {
                saved.check_secrets(target).await?;
            }
            Ok(saved)
        };
        self.operation.check("Find what is missing", find).await
    }

    /// On a management cluster.
    pub(super) async fn restore_objects_to_plane(&self, plane: &Plane, only: Option<&ObjectId>) -> Result<Objects> {
        let operation = self.operation;
        let client = &plane.client.without_lock();
        let saved = self.missing_from(Some(client), only).await?;
        if saved.clusters().is_empty() && !self.backup.clusters().is_empty() {
            operation.outcome.field("changed", false);
            operation.outcome.field("objects", Vec::<ObjectId>::new());
            let has_more = !self.backup.hosted_clusters().is_empty();
            let verdict = format!(
                "The plane has every cluster of the backup{}.",
                if has_more { "" } else { "; nothing had to change" }
            );
            return Ok(Objects { verdict, were_missing: false });
        }
        if plane.isolated().is_some() {
            return Err(Exit::Invalid.error("restore onto a management cluster, and then use `ctl move --to-plane`"));
        }
        if !saved.clusters().is_empty() {
            self.check_origin(Some(plane), &saved.clusters()).await?;
        }
        // Hosted clusters on platform `none` need no Cluster API.
        if self.backup.index.providers.is_empty() && !self.backup.hosted_clusters().is_empty() {
            return self.carry_out(saved.plan(client), &saved).await;
        }
        let sources = operation.sources().await?;
        let plane = &plane.with_client(client);
        let installation = Installation::like(&self.backup.index.providers, plane, &sources, operation).await?;
        let mut plan = installation.plan();
        plan.append(saved.plan(client));
        self.carry_out(plan, &saved).await
    }

    async fn carry_out(&self, plan: Plan<'_>, saved: &SavedObjects) -> Result<Objects> {
        let operation = self.operation;
        operation.outcome.field("objects", saved.objects());
        operation.carry_out(Change::new(plan).asking("the restored objects", Ask::Never)).await?;
        if operation.mode == Mode::Preview {
            return Ok(Objects { verdict: String::new(), were_missing: true });
        }
        let mut with_etcd = self.backup.clusters_with_etcd();
        with_etcd.retain(|cluster| saved.clusters().contains(cluster));
        let platform = with_etcd.iter().find_map(|cluster| platforms::of(self.backup.get(cluster)?).names());
        let remark =
            platform.map(|names| format!(" Run `ctl provision` once for each that is on platform {}.", names.platform));
        let remark = remark.unwrap_or_default();
        let verdict = format!("Restored {}.{remark}", count(saved.clusters().len(), "cluster"));
        Ok(Objects { verdict, were_missing: true })
    }

    /// Also returns the plane, which it may have had to create.
    pub(super) async fn restore_cluster_objects(&self, choice: &PlaneSelection) -> Result<(Rc<Management>, Objects)> {
        let operation = self.operation;
        let cluster = Some(&choice.cluster);
        if !choice.kind.lives_in_directory() {
            let management = operation.open(choice, OpenFor::Changing).await?;
            let objects = self.restore_objects_to_plane(&management.plane, cluster).await?;
            return Ok((management, objects));
        }
        let is_new = !choice.has_plane();
        let management = if !is_new {
            operation.open(choice, OpenFor::Changing).await?
        } else {
            self.check_origin(None, std::slice::from_ref(&choice.cluster)).await?;
            let required = RequiredProviders::like(&self.backup.index.providers, self.backup.objects.iter())?;
            operation.open_embedded(choice, &operation.sources().await?, required).await?
        };
        let saved = self.missing_from((!is_new).then(|| management.client()), cluster).await?;
        if saved.clusters().is_empty() {
            operation.outcome.field("changed", false);
            let verdict = "The plane has the cluster's objects already.".into();
            return Ok((management, Objects { verdict, were_missing: false }));
        }
        if !is_new {
            self.check_origin(Some(&management.plane), &saved.clusters()).await?;
        }
        let mut plan = saved.plan(management.client());
        plan.then(
            Step::new(STAGE, "Save the cluster's kubeconfig").on(Target::Host),
            saving::save_kubeconfig(&management),
        );
        let objects = self.carry_out(plan, &saved).await?;
        Ok((management, objects))
    }
}
