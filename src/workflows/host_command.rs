//! `machine run`: one command on each of a cluster's hosts in turn, after the checks of any change that drains nodes.

use anyhow::{Context, Result};

use super::provision::checks::{self, Check, Refusals};
use crate::{
    capi::Machine,
    cluster::{LiveCluster, control_plane, rollout, timeouts::with_timeout},
    config::install::{Wait, ssh::CONTROL_PLANE_POOL},
    exit::Exit,
    management::{Management, OpenFor, Presence},
    manifest::Object,
    operation::{Change, ClusterSelector, Operation},
    plan::Step,
    platforms::{self, Hosts},
    report,
    workload::disruption::{Drain, Workloads},
};

pub struct Request<'a> {
    pub cluster: &'a ClusterSelector,
    /// If both are empty, every machine is meant.
    pub pools: &'a [String],
    pub machines: &'a [String],
    pub skipped: &'a [Check],
    pub command: &'a [String],
}

fn is_in_pool(machine: &Object, pool: &str) -> bool {
    pool == if Machine::of(machine).is_of_control_plane() { CONTROL_PLANE_POOL } else { rollout::pool_name(machine) }
}

fn is_called(machine: &Object, name: &str) -> bool {
    machine.name() == name || Machine::of(machine).node() == Some(name)
}

impl Request<'_> {
    /// The control plane comes first, as in an upgrade.
    fn choose<'m>(&self, live: &'m LiveCluster) -> Result<Vec<&'m Object>> {
        let pools = self.pools.iter().filter(|pool| !live.machines().any(|machine| is_in_pool(machine, pool)));
        let names = self.machines.iter().filter(|name| !live.machines().any(|machine| is_called(machine, name)));
        let mut unknown = Vec::from_iter(pools.map(|pool| format!("--pool: no machine is in pool {pool}")));
        unknown.extend(names.map(|name| format!("--machine: there is no Machine or node {name}")));
        Exit::Invalid.fail_if_any("the command ran on no host; `ctl describe cluster` lists the machines", &unknown)?;

        let is_meant = |machine: &&Object| {
            self.pools.is_empty() && self.machines.is_empty()
                || self.pools.iter().any(|pool| is_in_pool(machine, pool))
                || self.machines.iter().any(|name| is_called(machine, name))
        };
        let mut chosen = Vec::from_iter(live.machines().filter(is_meant));
        chosen.sort_by_key(|it| (!Machine::of(it).is_of_control_plane(), Machine::of(it).node().map(str::to_owned)));
        Ok(chosen)
    }

    async fn check(
        &self,
        management: &Management,
        live: &LiveCluster,
        hosts: &dyn Hosts,
        machines: &[&Object],
    ) -> Result<()> {
        let mut refusals = Refusals::default();
        if !self.skipped.contains(&Check::Health) {
            let control_plane =
                control_plane::on_machines(&management.context(), platforms::of(&live.cluster), Some(hosts)).await?;
            refusals.add(Check::Health, checks::health(live, Some(&*control_plane), &[]).await);
        }
        if !self.skipped.contains(&Check::Budgets) {
            let workload =
                live.workload().await.map_err(|reason| anyhow::anyhow!("cannot reach the cluster's API: {reason}"))?;
            let drains = Vec::from_iter(machines.iter().copied().filter_map(Drain::in_place));
            refusals.add(Check::Budgets, checks::budgets(&Workloads::read(workload).await?.predict(&drains)));
        }
        refusals.into_result(None)
    }
}

pub async fn run(request: &Request<'_>, operation: &Operation) -> Result<()> {
    let choice = operation.find(request.cluster).await?;
    let management = operation.open(&choice, OpenFor::Changing).await?;
    if management.presence == Presence::Absent {
        return Err(choice.unknown());
    }
    let live = operation.check("Read the cluster", LiveCluster::read(management.client(), &management.cluster)).await?;
    let live = live.ok_or_else(|| choice.unknown())?;
    let hosts = platforms::of(&live.cluster).hosts_in_use(&management.context(), &operation.host_access()).await?;
    let hosts = hosts.ok_or_else(|| {
        Exit::Invalid.error("ctl can log in only to the hosts of platform ssh; use `ctl machine replace`")
    })?;
    let machines = request.choose(&live)?;
    let step = |name: &str| {
        with_timeout(Step::new("Machines", name).fails_as(Exit::Machine), management.config(), Wait::Machines)
    };
    let plan = operation.run_without_a_step(async {
        hosts.plan_command(&machines, request.command, &step).context("the command ran on no host")
    });
    let plan = plan.await?;
    operation.check("Check the cluster", request.check(&management, &live, &*hosts, &machines)).await?;
    operation.outcome.field("machines", Vec::from_iter(machines.iter().map(|machine| machine.name())));
    operation.carry_out(Change::new(plan).locking(management.client())).await?;
    if operation.mode == crate::plan::Mode::Run {
        operation.outcome.summary(format!("The command has run on {}.", report::count(machines.len(), "host")));
    }
    Ok(())
}
