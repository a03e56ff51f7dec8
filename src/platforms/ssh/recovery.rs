//! Bringing back a cluster on platform `ssh` from a snapshot: one host becomes a new etcd, and the others leave.

use std::path::Path;

use anyhow::{Context, Result};
use futures::future::try_join_all;

use super::{controllers::Controllers, recovery_jobs as jobs, survey::Surveyed};
use crate::{
    capi,
    config::install::ssh::{CONTROL_PLANE_POOL, Host},
    controlplane::Recovery,
    etcd, files,
    health::Health,
    inventory::{self, Until},
    k8s::{Client, Effect, Query},
    manifest::{Object, ObjectId},
    plan::{Deletion, Plan, Target},
    platforms::RecoveryInput,
    report,
    repository::programs::ProgramSources,
};

const LEAVES: &str = "etcd starts anew without it";
const NODE_OF: &str = "cluster.x-k8s.io/machine";

pub struct HostRecovery<'a> {
    management: Client,
    workload: &'a Client,
    controllers: Controllers,
    /// The file's hosts.
    listed: Vec<Host>,
    /// The host that becomes the new etcd.
    survivor: Host,
    /// The other control plane hosts that answer.
    stopping: Vec<Host>,
    /// The Machines of all others.
    machines: Vec<Deletion>,
    snapshot: &'a Path,
    created: jiff::Timestamp,
    sha256: String,
    /// What tells this restore from an earlier one: the snapshot's checksum, and the UIDs of all members' machines.
    scope: Vec<String>,
    /// Whether an earlier run has stopped a control plane for it.
    is_unfinished: bool,
}

fn machine_of(host: &Surveyed) -> Option<Deletion> {
    let ssh_machine = host.machine.as_ref()?;
    let owner = ssh_machine.owners().find(|owner| owner.kind == "Machine")?;
    let id = ObjectId::new(capi::GROUP, "Machine", ssh_machine.namespace(), &owner.name);
    Some(Deletion { uid: Some(owner.uid), ..Deletion::named(&id, LEAVES).noting("with its Node") })
}

impl<'a> HostRecovery<'a> {
    pub async fn prepare(controllers: Controllers, listed: Vec<Host>, input: RecoveryInput<'a>) -> Result<Self> {
        let RecoveryInput { workload, snapshot, created, .. } = input;
        let members = Vec::from_iter(controllers.survey.hosts.iter().filter(|host| host.is_of_control_plane()));
        let mut stopping = Vec::from_iter(members.iter().copied().filter(|host| host.is_intact()));
        let uids = members.iter().filter_map(|host| machine_of(host)?.uid);
        let sha256 = files::sha256_of_file(snapshot).await?;
        let scope = Vec::from_iter(uids.chain([sha256.clone()]));
        let progress = try_join_all(stopping.iter().map(|host| jobs::progress(host, &scope))).await?;
        let begun_on = progress.iter().position(|progress| progress.has_begun);
        anyhow::ensure!(!stopping.is_empty(), "no control plane host is left");
        let survivor = stopping.remove(begun_on.unwrap_or(0));
        let others = members.iter().filter(|other| !other.host.is(&survivor.host));
        let machines = others.filter_map(|other| machine_of(other)).collect();
        Ok(Self {
            management: controllers.writer.client.clone(),
            workload,
            listed,
            survivor: survivor.host.clone(),
            stopping: stopping.iter().map(|it| it.host.clone()).collect(),
            controllers,
            machines,
            snapshot,
            created,
            sha256,
            scope,
            is_unfinished: begun_on.is_some() && progress.iter().any(|progress| progress.has_stopped),
        })
    }

    fn survivor(&self) -> Result<&Surveyed> {
        self.controllers.survey.hosts.iter().find(|it| it.host.is(&self.survivor)).context("no host is left")
    }

    fn stopping(&self) -> impl Iterator<Item = &Surveyed> {
        self.controllers.survey.hosts.iter().filter(|it| self.stopping.iter().any(|host| host.is(&it.host)))
    }

    async fn remove_others(&self) -> Result<Effect> {
        let machines = Vec::from_iter(self.machines.iter().filter_map(|deletion| deletion.object.as_ref()));
        // First, since the controllers' own pods may be on them, and would not be replaced for minutes.
        let is_leaving =
            |node: &&Object| machines.iter().any(|machine| node.annotation(NODE_OF) == Some(&machine.name));
        for node in self.workload.list(&Query::all("", "Node").metadata_only()).await?.iter().filter(is_leaving) {
            inventory::prune_one(self.workload, node).await?;
        }
        let remove = async {
            for machine in &machines {
                self.management.annotate(machine, capi::EXCLUDE_DRAINING, "").await?;
            }
            inventory::prune(&self.management, &self.machines, Until::Gone).await
        };
        tokio::select! {
            outcome = remove => drop(outcome?),
            error = Box::pin(self.controllers.run()) => return Err(error),
        }
        let lost = self.controllers.survey.hosts.iter().filter(|host| host.obstacle().is_some());
        for host in lost.filter(|host| machine_of(host).is_some_and(|machine| self.machines.contains(&machine))) {
            report::warn(format!(
                "wipe host {} before it is on the network again, or it may start a second control plane",
                host.host
            ));
        }
        jobs::finish(self.survivor()?).await.context("cannot note that the restore is finished")?;
        Ok(Effect::Changed)
    }
}

#[async_trait::async_trait(?Send)]
impl Recovery for HostRecovery<'_> {
    fn is_unfinished(&self) -> bool {
        self.is_unfinished
    }

    async fn quorum(&self) -> Result<Health> {
        let survey = &self.controllers.survey;
        // A cluster that manages itself is known only from the backup, and may have got other members since.
        let is_self_managed = self.management.server() == self.workload.server();
        let is_new = |host: &&Host| host.pool == CONTROL_PLANE_POOL && !survey.hosts.iter().any(|it| it.host.is(host));
        let newer = self.listed.iter().filter(|host| is_self_managed && is_new(host));
        let newer = Vec::from_iter(newer.map(|host| (format!("host {host}"), etcd::MemberState::Unreachable)));
        etcd::quorum(async || Ok([jobs::member_states(survey).await, newer.clone()].concat())).await
    }

    fn other_remedy(&self) -> &'static str {
        "check its virtual IP or load balancer, and its hosts"
    }

    fn plan<'p>(&'p self, stage: &str, data: &Deletion, sources: &'p ProgramSources) -> Plan<'p> {
        let step = |name: &str| jobs::step(stage, name);
        let mut plan = Plan::default();
        // Nothing is stopped before the snapshot has proved usable.
        plan.then(step(&format!("Unpack the snapshot on host {}", self.survivor)).on(Target::Host), async move {
            if !self.is_unfinished {
                jobs::begin(self.survivor()?, &self.scope).await?;
            }
            jobs::unpack(self.survivor()?, self.snapshot, &self.sha256, self.created, sources).await
        });
        if !self.stopping.is_empty() {
            plan.then(step("Stop the control plane on the other hosts").on(Target::Host), async {
                try_join_all(self.stopping().map(jobs::stop_control_plane)).await.map(|_| Effect::Changed)
            });
        }
        let restore = step(&format!("Restore etcd on host {}", self.survivor)).on(Target::Host).deleting([data]);
        plan.then(restore, async { jobs::switch_over(self.survivor()?).await });
        plan.then(step("Wait for the cluster's API").on(Target::Workload), jobs::until_answering(self.workload));
        let resets = Vec::from_iter(self.stopping().filter_map(|host| host.deletion(LEAVES)));
        let remove = step("Remove the other control plane machines").deleting(self.machines.iter().chain(&resets));
        plan.then(remove, self.remove_others());
        plan
    }

    fn verdict(&self, cluster: &str) -> String {
        format!(
            "Cluster {cluster} is back, on one control plane host. Replace the lost hosts in its file, and run `ctl provision`."
        )
    }
}
