//! What a plan means for the cluster: its summary, and what the checks say to it. Nothing here writes.

use anyhow::Result;

use super::{
    Goal, Provision,
    checks::{self, Check, Refusals},
};
use crate::{
    addons::{AddonChange, RenderedAddons},
    capi::{self, Cluster, MachineGroup},
    cluster::{
        LiveCluster,
        change::{Edit, PoolChange, Summary},
        rollout::{self, series},
    },
    files,
    k8s::{Difference, Snapshot},
    management::{Presence, ProviderChange},
    plan::Deletion,
    report::count,
    workload::disruption::Workloads,
};

#[derive(Default)]
pub struct Forecast {
    pub summary: Summary,
    /// Of the cluster's own objects. The add-ons have theirs.
    pub differences: Vec<Difference>,
    pub refusals: Refusals,
    /// Whether it touches a running cluster's machines, and is not the rest of a change that has begun.
    pub begins_disruption: bool,
    /// `None` if the cluster does not exist, or if the run had no need to look.
    pub live: Option<LiveCluster>,
}

impl Forecast {
    pub fn all_differences(&self) -> Vec<&Difference> {
        self.differences.iter().chain(self.summary.addons.iter().flat_map(|addon| &addon.differences)).collect()
    }
}

impl Provision<'_> {
    /// Unless `in_full`, it spares a run with nothing to change every further request.
    pub(super) async fn forecast(&mut self, in_full: bool) -> Result<Forecast> {
        let management = self.management;
        let mut forecast = Forecast::default();
        forecast.summary.disruption = Some(Vec::new());
        forecast.summary.providers =
            management.provider_versions.iter().filter(|it| ProviderChange::is_change(it)).cloned().collect();
        let unstarted = std::mem::take(&mut self.unstarted);
        let in_place = self.hosts.as_ref().map(|hosts| hosts.updates_in_place()).unwrap_or_default();
        let has_work = !(self.updates().is_empty()
            && self.plan().deletions().is_empty()
            && unstarted.is_empty()
            && in_place.is_empty());
        if !(in_full || has_work && self.exists()) {
            return Ok(forecast);
        }
        if management.presence != Presence::Absent {
            forecast.live = LiveCluster::read(management.client(), &management.cluster).await?;
        }
        forecast.differences = self.differences().await?;
        let nothing = Snapshot::default();
        let seen = forecast.live.as_ref().map_or(&nothing, |live| &live.seen);
        let mut pools = Vec::new();
        if self.goal > Goal::Infrastructure || capi::has_topology(&self.manifests.cluster) {
            pools = Edit { cluster: &management.cluster, seen, differences: &forecast.differences }.pool_changes();
        }
        if self.goal > Goal::Infrastructure {
            in_place.into_iter().for_each(|update| PoolChange::update_in_place(&mut pools, update, seen));
        }

        // One that is merely slow to start stays.
        let is_replaced = pools.iter().any(|pool| pool.is_of_control_plane() && pool.replaced > 0);
        let is_outdated = |planned: &Deletion| seen.all().any(|it| planned.is_of(it) && rollout::is_outdated(it, seen));
        self.unstarted = unstarted.into_iter().filter(|planned| is_replaced || is_outdated(planned)).collect();
        self.shrinking = pools.iter().filter(|pool| pool.needs_consent).filter_map(shrinking).collect();
        forecast.summary.machines = pools;
        Ok(forecast)
    }

    pub(super) fn exists(&self) -> bool {
        self.live.contains_key(&self.manifests.hosted().unwrap_or(&self.manifests.cluster).id())
    }

    pub(super) async fn addon_changes(&self) -> Result<Vec<AddonChange>> {
        match self.management.presence {
            Presence::Absent => self.addons.creations(),
            _ if self.record.state().has_addons => self.addons.changes().await,
            _ => Ok(Vec::new()),
        }
    }

    /// The minor version that the objects ask for.
    fn series(&self) -> Option<(u64, u64)> {
        let of_control_plane = self.manifests.control_plane().and_then(|it| series(&MachineGroup::of(it).spec.version));
        of_control_plane.or_else(|| series(Cluster::of(&self.manifests.cluster).version()))
    }

    /// Stands for the change in the record. It is of the objects as rendered, which do not depend on the cluster.
    pub(super) fn digest(rendered: &crate::render::manifests::ClusterManifests) -> String {
        files::sha256(rendered.objects().map(|object| object.to_string()).collect::<String>())[..16].into()
    }

    /// Predicts the disruption, and runs the checks.  Those on versions look at the last that the run goes to.
    pub(super) async fn check(
        &self,
        forecast: &mut Forecast,
        addons: &RenderedAddons<'_>,
        skipped: &[Check],
        has_begun: bool,
    ) -> Result<()> {
        let Forecast { summary, refusals, live, differences, .. } = forecast;
        let runs = |check| !has_begun && !skipped.contains(&check);
        let last = summary.later_versions.last().map(|version| version.series()).or(self.series());
        let control_plane = capi::control_plane_of(&self.manifests.cluster);
        let edits_flags = !self.exists()
            || !summary.machines.is_empty()
            || differences.iter().any(|it| Some(&it.object) == control_plane.as_ref());
        if let Some(last) = last.filter(|_| edits_flags && runs(Check::Flags)) {
            refusals.add(Check::Flags, checks::flags(self.manifests.objects(), last)?);
        }
        let Some(live) = live.as_ref().filter(|_| summary.machines.iter().any(PoolChange::disrupts)) else {
            return Ok(());
        };
        if live.is_simulated || !live.has_started().await {
            return Ok(());
        }
        forecast.begins_disruption = !has_begun;

        let drains = Vec::from_iter(summary.machines.iter().flat_map(PoolChange::drains));
        if !drains.is_empty() {
            let read = async { Workloads::read(live.workload().await?).await.map_err(|error| format!("{error:#}")) };
            let predicted = read.await.map(|workloads| workloads.predict(&drains));
            match &predicted {
                _ if !runs(Check::Budgets) => {}
                Ok(nodes) => refusals.add(Check::Budgets, checks::budgets(nodes)),
                // The edit may be what brings the API back.
                Err(_) if checks::may_mend_control_plane(&summary.machines) => {}
                Err(reason) => refusals.add(Check::Budgets, [format!("cannot read the budgets: {reason}")]),
            }
            summary.disruption = predicted.ok();
        }
        if runs(Check::Health) {
            refusals.add(Check::Health, self.health_problems(live, &summary.machines).await?);
        }
        let is_new_minor = |pool: &PoolChange| {
            pool.from_version.as_deref().and_then(series) < pool.to_version.as_deref().and_then(series)
        };
        if let Some(last) =
            last.filter(|_| summary.machines.iter().any(|pool| pool.is_of_control_plane() && is_new_minor(pool)))
        {
            if runs(Check::Apis) {
                refusals.add(Check::Apis, checks::apis(live, last).await);
            }
            if runs(Check::Addons) {
                refusals.add(Check::Addons, checks::addons(addons, last)?);
            }
        }
        Ok(())
    }

    pub(super) async fn health_problems(&self, live: &LiveCluster, changes: &[PoolChange]) -> Result<Vec<String>> {
        if let Some(hosted) = &live.hosted {
            let control_plane = crate::cluster::control_plane::find(
                &self.management.context(),
                self.management.platform(),
                Some(hosted),
            )
            .await?;
            return Ok(checks::health(live, control_plane.as_deref(), changes).await);
        }
        Ok(checks::health(live, self.control_plane.as_deref(), changes).await)
    }
}

fn shrinking(pool: &PoolChange) -> Option<Deletion> {
    let description = format!("{} of {}", count(pool.removed as usize, "machine"), pool.group.as_ref()?);
    Some(Deletion::described(description, "the file asks for fewer").with_data())
}
