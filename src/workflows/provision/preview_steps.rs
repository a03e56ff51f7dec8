//! For a preview: what a run would do beside applying objects, and what it would wait for.

use anyhow::Result;

use super::{Goal, Provision};
use crate::{
    addons::{self, AddonClients},
    capi,
    certificates::Renew,
    cluster::{Facts, LiveCluster, hooks::Call, readiness, status},
    config::install::Hook,
    health::Health,
    manifest::status::Readiness,
    plan::{Plan, Step},
};

fn obstacles<T>(readiness: Result<Readiness<T>>) -> Vec<String> {
    match readiness {
        Ok(Readiness::Ready(_)) => Vec::new(),
        Ok(Readiness::Pending(reasons)) => reasons.lines().map(str::to_owned).collect(),
        Err(failure) => vec![format!("{failure:#}")],
    }
}

impl Provision<'_> {
    pub(super) async fn other_steps(&self, live: Option<&LiveCluster>) -> Result<Vec<String>> {
        let mut steps = Vec::new();
        for hook in [Hook::PreProvision, Hook::InfraReady, Hook::BootstrapData, Hook::PostProvision] {
            let is_reached = self.goal > Goal::Infrastructure || hook <= Hook::InfraReady;
            if is_reached && self.is_due(hook, live)? {
                steps.push(format!("Run hook {hook}"));
            }
        }
        // These are in a plan only if they have something to do.
        let mut plan = Plan::default();
        if self.goal > Goal::Infrastructure {
            if let Some(control_plane) = &self.control_plane {
                control_plane.plan_renewal(&mut plan, Renew::LeavesWhenDue, "", &|step, _| step);
                control_plane.plan_replacement(&mut plan, "", &|step, _| step);
            }
            if let Some(hosts) = &self.hosts {
                hosts.plan_before_edit(&mut plan, self, &|name| Step::new("", name));
                hosts.plan_before_pools(&mut plan, self, &|name| Step::new("", name));
                hosts.plan_after_edit(&mut plan, &|name| Step::new("", name));
            }
        }
        steps.extend(plan.steps().map(|step| step.name.clone()));
        if let Some(hosted) = live.and_then(|live| live.hosted.as_ref())
            && hosted.is_initialized()
            && hosted.certificates().await?.iter().any(|certificate| certificate.due)
        {
            steps.push("Renew the control plane's certificates".into());
        }
        if self.updates().is_empty() && !self.record.is_saved()? {
            steps.push("Update the cluster's record".into());
        }
        Ok(steps)
    }

    fn is_due(&self, hook: Hook, live: Option<&LiveCluster>) -> Result<bool> {
        let id = &self.management.cluster;
        let facts = match (hook, live) {
            (Hook::PreProvision, _) | (_, None) => Facts::default(),
            (Hook::PostProvision, Some(live)) => Facts::read(id, &live.seen),
            (_, Some(live)) => Facts { endpoint: capi::Endpoint::of(&live.cluster), machines: Vec::new() },
        };
        let data = (hook == Hook::BootstrapData).then_some(&self.manifests.bootstrap_data);
        Ok(Call::new(self.management, hook, &facts, data)?.is_some_and(|call| !call.has_finished(&self.record)))
    }

    /// What is unfinished already. The waits for what the run itself changes go without saying.
    pub(super) async fn waits(&self, live: &LiveCluster) -> Result<Vec<String>> {
        let id = &self.management.cluster;
        let mut waits = Vec::new();
        if !self.manifests.is_standalone {
            waits.extend(obstacles(readiness::infrastructure(id, &live.seen)));
        }
        if self.goal == Goal::Infrastructure || !waits.is_empty() {
            return Ok(waits);
        }
        // A pause holds no run up, and has a warning of its own.
        if !capi::is_paused(&live.cluster) {
            waits.extend(status::rollouts(live).await.problems);
        }
        let nodes = if self.goal == Goal::Nodes { live.nodes().await } else { Err("") };
        for machine in live.machines() {
            if let Health::Broken(problem) = status::machine_health(machine, nodes) {
                waits.push(problem);
            }
        }
        if self.goal >= Goal::Api || live.hosted.is_some() {
            waits.extend(status::api(live).await.reasons().map(|reason| format!("the API: {reason}")));
        }
        let awaited =
            Vec::from_iter(self.management.config().iter().flat_map(|config| &config.addons).filter(|it| it.waits));
        if !awaited.is_empty() {
            let all = addons::inspect_all(&AddonClients::new(self.management.client(), id), false).await?;
            // A run mends drift without waiting, and the differences show that.
            let is_awaited = |it: &addons::Status| {
                it.state != addons::State::Drifted && awaited.iter().any(|addon| addon.name == it.name)
            };
            waits.extend(status::of_addons(&Vec::from_iter(all.into_iter().filter(is_awaited))).reasons().cloned());
        }
        Ok(waits)
    }
}
