//! What the hosts need in a run whatever Cluster API does: programs for those that join, their peers, their own labels.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::{
    api::{self, is_bootstrapped},
    controllers::Controllers,
    in_use::InUse,
    node,
    peers::Peers,
    preparation,
    survey::Surveyed,
};
use crate::{
    capi::{self, Machine, MachineGroup},
    config::install::ssh::{CONTROL_PLANE_POOL, LabelsAndTaints},
    k8s::{Effect, Query},
    manifest::Object,
    plan::{Plan, Step, Target},
    platforms::ClusterContext,
    version::Version,
};

#[derive(Default)]
pub struct Upkeep {
    /// Each change that the preparation of a host makes, with the host.
    preparations: Vec<String>,
    /// All that the file's machines have.
    versions: BTreeSet<Version>,
    /// Whether a host's peers are others than it knows, before and after those that leave have gone.
    has_new_peers: bool,
    loses_peers: bool,
    /// The SSHMachines whose nodes lack their hosts' labels and taints, each with the node's name.
    unlabelled: Vec<(Object, String, LabelsAndTaints)>,
}

/// The free hosts that Machines will take. The others of their pools are spares.
fn joining<'a>(cluster: &ClusterContext<'_>, hosts: &'a [Surveyed], in_use: &[InUse<'a>]) -> Vec<&'a Surveyed> {
    let Some(config) = cluster.config else { return Vec::new() };
    let has_joined = |it: &Surveyed| it.machine.as_ref().is_some_and(is_bootstrapped);
    let stays = |it: &Surveyed| in_use.iter().any(|used| used.host.host.is(&it.host) && used.stays(cluster.id));
    let mut joining = Vec::new();
    for name in BTreeSet::from_iter(hosts.iter().filter(|it| it.is_listed).map(|it| it.host.pool.as_str())) {
        let pool = config.compute.iter().find(|pool| pool.name == name);
        let pool = if name == CONTROL_PLANE_POOL { Some(&config.control_plane) } else { pool };
        let own = hosts.iter().filter(|it| it.is_listed && it.host.pool == name);
        let (mut taken, free): (Vec<_>, Vec<_>) = own.partition(|it| stays(it));
        let room =
            pool.and_then(|pool| pool.replicas).map_or(usize::MAX, |it| (it as usize).saturating_sub(taken.len()));
        taken.retain(|it| !has_joined(it));
        joining.extend(taken.into_iter().chain(free.into_iter().take(room)));
    }
    joining
}

impl Upkeep {
    pub async fn find(
        cluster: &ClusterContext<'_>,
        controllers: &Controllers,
        objects: &[&Object],
        in_use: &[InUse<'_>],
    ) -> Self {
        let survey = &controllers.survey;
        let joining = joining(cluster, &survey.hosts, in_use);
        let mut upkeep = Self::default();
        for (surveyed, facts) in joining.iter().filter_map(|it| Some((it, it.facts.as_ref().ok()?))) {
            let serves_virtual_ip = survey.settings.virtual_ip.is_some() && surveyed.host.pool == CONTROL_PLANE_POOL;
            let changes = preparation::changes(facts, serves_virtual_ip);
            upkeep.preparations.extend(changes.iter().map(|change| format!("{}: {change}", surveyed.host)));
        }
        let of_machines = objects.iter().filter(|object| object.group().ends_with(capi::GROUP));
        upkeep.versions = of_machines.filter_map(|object| MachineGroup::of(object).version().parse().ok()).collect();

        let [now, later] =
            [true, false].map(|all| Peers::new(survey, &controllers.pod_networks, |it| all || it.is_listed));
        for used in in_use {
            let Some(facts) = used.host.facts.as_ref().ok().filter(|facts| facts.is_prepared) else { continue };
            let digest = |peers: &Peers| peers.digest(facts, used.host.is_of_control_plane());
            // A host that an earlier ctl prepared finds the others by multicast, which a new one would not hear.
            let must_know = facts.peers.is_some() || !joining.is_empty();
            upkeep.has_new_peers |= must_know && digest(&now).is_some_and(|it| Some(it) != facts.peers);
            upkeep.loses_peers |= must_know && digest(&now) != digest(&later);
        }
        upkeep.find_unlabelled(controllers, in_use).await;
        upkeep
    }

    async fn find_unlabelled(&mut self, controllers: &Controllers, in_use: &[InUse<'_>]) {
        let none = LabelsAndTaints::default();
        let has_any =
            |used: &&InUse<'_>| used.host.host.node != none || api::labels_and_taints(used.ssh_machine) != none;
        let concerned =
            Vec::from_iter(in_use.iter().filter(|used| used.host.is_listed && used.host.is_intact()).filter(has_any));
        if concerned.is_empty() {
            return;
        }
        let nodes = async { anyhow::Ok(controllers.api.client().await?.list(&Query::all("", "Node")).await?) }.await;
        for used in concerned {
            let Some(name) = Machine::of(&used.machine).node().map(str::to_owned) else { continue };
            let old = api::labels_and_taints(used.ssh_machine);
            let new = &used.host.host.node;
            let live = nodes.iter().flatten().find(|node| node.name() == name);
            if old != *new || live.is_none_or(|live| node::patch_for(live, &old, new).is_some()) {
                self.unlabelled.push((used.ssh_machine.clone(), name, new.clone()));
            }
        }
    }

    /// So that no host is reset, or touched at all, for a version that cannot be had.
    pub async fn get_programs(&self, controllers: &Controllers) -> Result<()> {
        let mut kinds = BTreeSet::new();
        let listed = controllers.survey.hosts.iter().filter(|it| it.is_listed).filter_map(|it| it.facts.as_ref().ok());
        for facts in listed.filter(|facts| kinds.insert((facts.architecture, facts.is_adopted))) {
            for version in &self.versions {
                controllers.supplies.fetch_for(facts, version).await.context("no host was changed")?;
            }
        }
        Ok(())
    }

    pub fn plan_before_edit<'p>(
        &'p self,
        plan: &mut Plan<'p>,
        controllers: &'p Controllers,
        needs_programs: bool,
        step: &dyn Fn(&str) -> Step,
    ) {
        if !self.preparations.is_empty() {
            let get = step("Get the programs, and prepare each new host when its machine comes").on(Target::Host);
            plan.then(get.details(&self.preparations), self.get_programs(controllers));
        } else if needs_programs {
            plan.then(step("Get the hosts' programs").on(Target::Host), self.get_programs(controllers));
        }
        if self.has_new_peers {
            let tell = async { controllers.tell_peers(|_| true).await.map(|()| Effect::Changed) };
            plan.then(step("Tell the hosts' firewalls and keepalived of the other hosts").on(Target::Host), tell);
        }
        if !self.unlabelled.is_empty() {
            let label = step("Set the labels and taints of single hosts").on(Target::Workload);
            plan.then(label.details(self.unlabelled.iter().map(|(_, node, _)| node)), async {
                for (ssh_machine, node, new) in &self.unlabelled {
                    controllers.set_labels_and_taints(ssh_machine, node, new).await?;
                }
                Ok(Effect::Changed)
            });
        }
    }

    pub fn plan_after_edit<'p>(
        &'p self,
        plan: &mut Plan<'p>,
        controllers: &'p Controllers,
        step: &dyn Fn(&str) -> Step,
    ) {
        if self.loses_peers {
            let tell = async { controllers.tell_peers(|it| it.is_listed).await.map(|()| Effect::Changed) };
            plan.then(step("Take the hosts that have left out of the firewalls and keepalived").on(Target::Host), tell);
        }
    }
}
