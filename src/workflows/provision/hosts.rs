//! What an edit means for the hosts of platform `ssh`, beyond what Cluster API does by itself.

use anyhow::{Context, Result};
use serde_json::json;

use super::{MACHINES, Provision};
use crate::{
    capi::{self, MachineGroup},
    cluster::hooks::limited,
    config::install::{Wait, ssh::CONTROL_PLANE_POOL},
    exit::Exit,
    inventory::{self, Until},
    k8s::{Change, Client, Query, Snapshot},
    management::{Management, Presence},
    manifest::{Object, ObjectId, status},
    plan::{Deletion, Plan, Step},
    platforms::ssh::{
        Controllers, Surveyed,
        api::{self, is_bootstrapped},
    },
    render::manifests::ClusterManifests,
    report,
};

/// When a pool shrinks, a Machine with this annotation goes first.
const GOES_FIRST: &str = "cluster.x-k8s.io/delete-machine";
const TEMPLATE_NAME: &str = "cluster.x-k8s.io/cloned-from-name";
const PAUSED: &str = "cluster.x-k8s.io/paused";

pub struct HostChanges {
    pub controllers: Controllers,
    /// The Machines whose hosts the file no longer has in their pool.
    leaving: Vec<Object>,
    /// The Machines whose bootstrap has failed. Their successors get new data, from the file as it is now.
    failed: Vec<Deletion>,
    deletions: Vec<Deletion>,
    /// The only control plane Machine with its SSHMachine, if no host could take its place in an upgrade.
    in_place: Option<(Object, Object)>,
}

fn is_of_control_plane(machine: &Object) -> bool {
    machine.label(capi::CONTROL_PLANE).is_some()
}

async fn machine_of(client: &Client, surveyed: &Surveyed) -> Result<Option<(Object, Object)>> {
    let Some(ssh_machine) = &surveyed.machine else { return Ok(None) };
    let Some(owner) = ssh_machine.owners().find(|owner| owner.kind == "Machine") else { return Ok(None) };
    let machine = client.get(&ObjectId::new(capi::GROUP, "Machine", ssh_machine.namespace(), &owner.name)).await?;
    Ok(machine.map(|machine| (machine, ssh_machine.clone())))
}

impl HostChanges {
    pub async fn find(management: &Management, manifests: &ClusterManifests, controllers: Controllers) -> Result<Self> {
        let (client, hosts) = (management.client(), &controllers.survey.hosts);
        let (mut leaving, mut failed, mut deletions, mut control_plane) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let machines = futures::future::try_join_all(hosts.iter().map(|surveyed| machine_of(client, surveyed))).await?;
        let is_alone = machines.iter().flatten().filter(|(machine, _)| is_of_control_plane(machine)).count() == 1;
        for (surveyed, (machine, ssh_machine)) in hosts.iter().zip(machines).filter_map(|(it, pair)| Some((it, pair?)))
        {
            let pool = api::pool_of(&machine, &management.cluster);
            let is_replaceable = machine.owners().any(|owner| owner.kind != "Cluster");
            if !surveyed.is_listed || surveyed.host.pool != pool {
                let reason = format!("the file no longer has host {} in pool {pool}", surveyed.host);
                deletions.push(Deletion::of(&machine, &reason).with_data());
                deletions.extend(surveyed.deletion(&reason));
                // A whole pool goes last, once the others can take its pods.
                let pools = management
                    .config()
                    .iter()
                    .flat_map(|config| &config.compute)
                    .map(|it| it.name.as_str())
                    .collect::<Vec<_>>();
                if surveyed.is_listed || !is_replaceable || pool == CONTROL_PLANE_POOL || pools.contains(&pool) {
                    leaving.push(machine);
                }
            } else if surveyed.has_failed() {
                // After its first machine, Cluster API only ever joins others to it.
                if is_replaceable && !(is_of_control_plane(&machine) && is_alone && has_started(management).await?) {
                    failed.push(Deletion::of(&machine, "its bootstrap has failed"));
                } else {
                    controllers.retry(&ssh_machine);
                }
            } else if is_of_control_plane(&machine) && is_bootstrapped(&ssh_machine) {
                control_plane.push((machine, ssh_machine));
            }
        }
        let has_spare = hosts.iter().filter(|it| it.is_listed && it.host.pool == CONTROL_PLANE_POOL).count() > 1;
        let mut in_place = control_plane.pop().filter(|_| is_alone && !has_spare);
        match manifests.control_plane().filter(|wanted| wanted.kind() == "KubeadmControlPlane") {
            Some(wanted) if in_place.is_some() => {
                let live = client.get_like(wanted).await?.context("the control plane is gone")?;
                refuse_replacement(management, wanted, &live).await?;
                in_place.take_if(|_| live["spec"]["version"] == wanted["spec"]["version"]);
            }
            _ => in_place = None,
        }
        Ok(Self { controllers, leaving, failed, deletions, in_place })
    }
}

async fn has_started(management: &Management) -> Result<bool> {
    let cluster = management.client().get(&management.cluster).await?;
    Ok(cluster
        .is_some_and(|it| capi::standard_condition(&it, "ControlPlaneInitialized").is_some_and(|it| it.is_true())))
}

/// Its provider would wait for ever for a second host.
async fn refuse_replacement(management: &Management, wanted: &Object, live: &Object) -> Result<()> {
    let Some(update) = Client::update_for(wanted, Some(live)).filter(|_| management.presence == Presence::Live) else {
        return Ok(());
    };
    let next = management.client().preview(&update).await?;
    let parts = ["/spec/kubeadmConfigSpec", "/spec/machineTemplate/spec/infrastructureRef"];
    let problem =
        "controlPlane: this edit replaces its machine, and it has no second host; undo the edit, or add a host";
    let problems =
        Vec::from_iter(parts.iter().any(|part| next.pointer(part) != live.pointer(part)).then(|| problem.to_owned()));
    Exit::Invalid.unless_none("nothing was provisioned", &problems)
}

impl Provision<'_> {
    pub fn hosts(&self) -> Option<&Controllers> {
        self.hosts.as_ref().map(|hosts| &hosts.controllers)
    }

    fn host_step(&self, name: &str) -> Step {
        limited(Step::new(MACHINES, name).fails_as(Exit::Machine), self.management.config(), Wait::Machines)
    }

    /// What must be done before the control plane and the pools are told of the edit.
    pub(super) fn plan_hosts_before<'p>(&'p self, plan: &mut Plan<'p>) {
        let (client, Some(hosts)) = (self.management.client(), &self.hosts) else { return };
        if !hosts.leaving.is_empty() {
            plan.then(self.host_step("Mark the machines whose hosts leave"), async {
                for machine in &hosts.leaving {
                    client.patch(&machine.id(), &json!({"metadata": {"annotations": {GOES_FIRST: "true"}}})).await?;
                }
                anyhow::Ok(Change::Made)
            });
        }
        if let Some((machine, ssh_machine)) = &hosts.in_place {
            plan.then(
                self.host_step("Upgrade the only control plane host in place"),
                self.upgrade_in_place(hosts, machine, ssh_machine),
            );
        }
        if !hosts.failed.is_empty() {
            plan.then(
                self.host_step("Replace the machines whose bootstrap has failed").deleting(&hosts.failed),
                async {
                    // Or else their successors would be made from the file as it was.
                    self.apply_machines().await?;
                    inventory::prune(client, &hosts.failed, Until::Gone).await
                },
            );
        }
    }

    pub(super) fn plan_hosts_after<'p>(&'p self, plan: &mut Plan<'p>) {
        if let Some(hosts) = self.hosts.as_ref().filter(|hosts| !hosts.deletions.is_empty()) {
            plan.then(
                self.host_step("Drain and reset the hosts that leave").deleting(&hosts.deletions),
                self.remove_hosts(hosts),
            );
        }
    }

    async fn remove_hosts(&self, hosts: &HostChanges) -> Result<Change> {
        let client = self.management.client();
        let (managed, others): (Vec<_>, Vec<_>) =
            hosts.leaving.iter().partition(|machine| machine.owners().any(|owner| owner.kind == "KubeadmControlPlane"));
        // Only its provider can take a member out and keep the quorum. It replaces a machine of another template.
        for id in managed.iter().filter_map(|machine| capi::infrastructure_of(machine)) {
            if client.get_metadata(&id).await?.is_some() {
                client.patch(&id, &json!({"metadata": {"annotations": {TEMPLATE_NAME: "ctl-removed-host"}}})).await?;
            }
        }
        for machine in others {
            let planned = Vec::from_iter(hosts.deletions.iter().filter(|it| it.is_of(machine)).cloned());
            inventory::prune(client, &planned, Until::Gone).await?;
        }
        let left = |seen: &Snapshot| {
            Vec::from_iter(seen.all().map(|machine| capi::explain(&format!("{} is yet to go", machine.id()), machine)))
        };
        client.until_clear(managed.iter().map(|machine| Query::one(&machine.id())), left).await?;
        Ok(Change::Made)
    }

    /// The control plane's version changes last, so a run that follows a kill comes here again.
    async fn upgrade_in_place(&self, hosts: &HostChanges, machine: &Object, ssh_machine: &Object) -> Result<Change> {
        let (client, wanted) =
            (self.management.client(), self.manifests.control_plane().context("there is no control plane")?);
        let (id, version) = (wanted.id(), MachineGroup::of(wanted).spec.version);
        let ignored = wanted.items("/spec/kubeadmConfigSpec/initConfiguration/nodeRegistration/ignorePreflightErrors");
        let ignored = Vec::from_iter(ignored.iter().filter_map(|name| name.as_str())).join(",");
        report::warn("the cluster's API is away for a moment while its only host upgrades");

        // Its provider would replace a Machine whose version is not its own.
        client.patch(&id, &json!({"metadata": {"annotations": {PAUSED: "true"}}})).await?;
        let is_paused = |seen: &Snapshot| {
            let is_paused = seen.all().any(|live| status::condition(live, "Paused").is_some_and(|it| it.is_true()));
            (!is_paused).then(|| format!("{id} has not paused yet"))
        };
        client.until_clear([Query::one(&id)], is_paused).await?;
        let upgraded = hosts.controllers.upgrade_in_place(ssh_machine, &version.parse()?, &ignored).await;
        let mut resumed = json!({"metadata": {"annotations": {PAUSED: null}}});
        if upgraded.is_ok() {
            client.patch(&machine.id(), &json!({"spec": {"version": version}})).await?;
            // Core and the provider see a Machine's change at the same time.
            let unseen = |seen: &Snapshot| {
                let is_stale =
                    seen.all().any(|live| live["status"]["observedGeneration"] != live["metadata"]["generation"]);
                is_stale.then(|| format!("core has not seen the change to {} yet", machine.id()))
            };
            client.until_clear([Query::one(&machine.id())], unseen).await?;
            resumed["spec"] = json!({"version": version});
        }
        client.patch(&id, &resumed).await?;
        upgraded.map(|()| Change::Made)
    }
}
