//! What an edit means for the hosts of platform `ssh`, beyond what Cluster API does by itself.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{MACHINES, Provision, in_place::InPlace};
use crate::{
    capi,
    cluster::hooks::limited,
    config::install::{Wait, ssh::CONTROL_PLANE_POOL},
    exit::Exit,
    inventory::{self, Until},
    k8s::{Change, Client, Query, Snapshot},
    management::Management,
    manifest::{Object, ObjectId},
    plan::{Deletion, Plan, Step},
    platforms::ssh::{
        Controllers, Surveyed,
        api::{self, is_bootstrapped},
    },
    render::manifests::ClusterManifests,
};

/// When a pool shrinks, a Machine with this annotation goes first.
const GOES_FIRST: &str = "cluster.x-k8s.io/delete-machine";
/// The control plane provider replaces a machine if this does not name its template.
const TEMPLATE_NAME: &str = "cluster.x-k8s.io/cloned-from-name";
/// Starts our value of either, so that a later run can undo it.
const LEAVING: &str = "ctl-host-leaves.";

/// A host with its Machine and its SSHMachine.
pub struct InUse<'a> {
    pub host: &'a Surveyed,
    pub machine: Object,
    pub ssh_machine: &'a Object,
}

#[derive(Default)]
struct Changes {
    /// The SSHMachines and Machines that go before the edit is applied, since they would hold it up.
    broken: Vec<(Object, Object)>,
    /// Those that go after it.
    leaving: Vec<(Object, Object)>,
    /// Whether the control plane's only machine is among the broken.
    starts_over: bool,
    before: Vec<Deletion>,
    after: Vec<Deletion>,
    /// Whether nodes of another version run, which lack the file's image archives.
    needs_images: bool,
    /// The annotations that say which machines leave.
    marks: Vec<(ObjectId, Value)>,
}

pub struct HostChanges {
    pub controllers: Controllers,
    changes: Changes,
    in_place: Option<InPlace>,
}

impl InUse<'_> {
    pub fn is_of_control_plane(&self) -> bool {
        self.machine.label(capi::CONTROL_PLANE).is_some()
    }

    /// Whether the file has its host in its pool.
    pub fn stays(&self, cluster: &ObjectId) -> bool {
        self.host.is_listed && self.host.host.pool == api::pool_of(&self.machine, cluster)
    }

    /// Whether another Machine comes when this one goes.
    fn is_replaceable(&self) -> bool {
        self.machine.owners().any(|owner| owner.kind != "Cluster")
    }
}

fn has_kubeadm_control_plane(machine: &Object) -> bool {
    machine.owners().any(|owner| owner.kind == "KubeadmControlPlane")
}

async fn in_use<'a>(client: &Client, host: &'a Surveyed) -> Result<Option<InUse<'a>>> {
    let Some(ssh_machine) = &host.machine else { return Ok(None) };
    let Some(owner) = ssh_machine.owners().find(|owner| owner.kind == "Machine") else { return Ok(None) };
    let machine = client.get(&ObjectId::new(capi::GROUP, "Machine", ssh_machine.namespace(), &owner.name)).await?;
    Ok(machine.map(|machine| InUse { host, machine, ssh_machine }))
}

async fn has_started(management: &Management) -> Result<bool> {
    let cluster = management.client().get(&management.cluster).await?;
    Ok(cluster
        .is_some_and(|it| capi::standard_condition(&it, "ControlPlaneInitialized").is_some_and(|it| it.is_true())))
}

impl HostChanges {
    pub async fn find(management: &Management, manifests: &ClusterManifests, controllers: Controllers) -> Result<Self> {
        let all = controllers.survey.hosts.iter().map(|host| in_use(management.client(), host));
        let all = Vec::from_iter(futures::future::try_join_all(all).await?.into_iter().flatten());
        let control_plane = Vec::from_iter(all.iter().filter(|it| it.is_of_control_plane()));
        let has_majority =
            2 * control_plane.iter().filter(|it| it.host.obstacle().is_none()).count() > control_plane.len();
        let config = management.config().filter(|config| !config.image_archives.is_empty());
        let version = config.and_then(|config| Some(config.kubernetes_version.as_ref()?.to_string()));
        let is_outdated =
            |used: &&InUse<'_>| version.as_ref().is_some_and(|it| *it != used.machine.text("/spec/version"));
        let mut changes = Changes { needs_images: control_plane.iter().any(is_outdated), ..Changes::default() };
        for used in &all {
            let is_alone = used.is_of_control_plane() && control_plane.len() == 1;
            if !used.stays(&management.cluster) {
                changes.remove(management, used, has_majority);
            } else if !used.host.has_failed() {
                changes.keep(used);
            } else if is_alone && has_started(management).await? {
                // After its first machine, Cluster API only ever joins others to it.
                changes.before.extend(used.host.deletion("its bootstrap has failed, and runs again as it was"));
                controllers.retry(used.ssh_machine);
            } else {
                let reason = "its bootstrap has failed";
                changes.before.push(Deletion::described(
                    format!("what the bootstrap has left on host {}", used.host.host),
                    reason,
                ));
                if used.is_replaceable() {
                    changes.starts_over |= is_alone;
                    changes.before.push(Deletion::of(&used.machine, reason));
                    changes.broken.push((used.ssh_machine.clone(), used.machine.clone()));
                } else {
                    controllers.retry(used.ssh_machine);
                }
            }
        }
        let in_place = InPlace::find(management, manifests, &control_plane).await?;
        Ok(Self { controllers, changes, in_place })
    }
}

impl Changes {
    fn remove(&mut self, management: &Management, used: &InUse<'_>, has_majority: bool) {
        let InUse { host, machine, ssh_machine } = used;
        let pool = api::pool_of(machine, &management.cluster);
        let reason = format!("the file no longer has host {} in pool {pool}", host.host);
        let deletions = [Deletion::of(machine, &reason).with_data()].into_iter().chain(host.deletion(&reason));
        let pair = ((*ssh_machine).clone(), machine.clone());
        // The control plane provider does nothing while it has a machine that is not well.
        let is_dead = host.obstacle().is_some() && has_majority;
        if has_kubeadm_control_plane(machine) && (is_dead || !is_bootstrapped(ssh_machine) || host.has_failed()) {
            self.before.extend(deletions);
            return self.broken.push(pair);
        }
        self.after.extend(deletions);
        // A whole pool goes last, once the others can take its pods.
        let has_pool = management.config().is_some_and(|config| config.compute.iter().any(|it| it.name == pool));
        if has_pool || pool == CONTROL_PLANE_POOL || host.is_listed || !used.is_replaceable() {
            self.marks.push((machine.id(), json!({GOES_FIRST: LEAVING})));
            self.leaving.push(pair);
        }
    }

    /// Undoes the marks of a run that was interrupted before the host came back into the file.
    fn keep(&mut self, InUse { machine, ssh_machine, .. }: &InUse<'_>) {
        if machine.annotation(GOES_FIRST) == Some(LEAVING) {
            self.marks.push((machine.id(), json!({GOES_FIRST: null})));
        }
        if let Some(template) = ssh_machine.annotation(TEMPLATE_NAME).and_then(|name| name.strip_prefix(LEAVING)) {
            self.marks.push((ssh_machine.id(), json!({TEMPLATE_NAME: template})));
        }
    }
}

/// Passes over an object that is gone.
async fn patch(client: &Client, id: &ObjectId, patch: Value) -> Result<()> {
    if client.get_metadata(id).await?.is_some() {
        client.patch(id, &patch).await?;
    }
    Ok(())
}

/// One at a time, each as the plan lists it.
async fn delete(client: &Client, (ssh_machine, machine): &(Object, Object), planned: &[Deletion]) -> Result<()> {
    // By this, core finds a node that an unfinished bootstrap has registered, and removes it.
    patch(client, &ssh_machine.id(), json!({"spec": {"providerID": api::provider_id(ssh_machine)}})).await?;
    let planned = Vec::from_iter(planned.iter().filter(|deletion| deletion.is_of(machine)).cloned());
    inventory::prune(client, &planned, Until::Gone).await.map(drop)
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
        let client = self.management.client();
        let Some(HostChanges { controllers, changes, in_place }) = &self.hosts else {
            return;
        };
        if !changes.marks.is_empty() {
            plan.then(self.host_step("Mark the machines whose hosts leave"), async move {
                for (id, annotations) in &changes.marks {
                    patch(client, id, json!({"metadata": {"annotations": annotations}})).await?;
                }
                anyhow::Ok(Change::Made)
            });
        }
        if changes.needs_images {
            plan.then(self.host_step("Load the new images into the hosts"), controllers.load_images());
        }
        if let Some(in_place) = in_place {
            plan.then(
                self.host_step("Upgrade the only control plane host in place"),
                in_place.run(client, controllers),
            );
        }
        if !changes.before.is_empty() {
            plan.then(self.host_step("Remove what has failed").deleting(&changes.before), self.remove_broken(changes));
        }
    }

    pub(super) fn plan_hosts_after<'p>(&'p self, plan: &mut Plan<'p>) {
        if let Some(HostChanges { changes, .. }) = self.hosts.as_ref().filter(|hosts| !hosts.changes.after.is_empty()) {
            plan.then(
                self.host_step("Drain and reset the hosts that leave").deleting(&changes.after),
                self.remove_leaving(changes),
            );
        }
    }

    async fn remove_broken(&self, changes: &Changes) -> Result<Change> {
        let client = self.management.client();
        // Or else their successors would be made from the file as it was. No worker may get ahead in its version.
        let is_of_workers = changes.broken.iter().any(|(_, machine)| !has_kubeadm_control_plane(machine));
        if let Some(wanted) = self.manifests.control_plane() {
            let is_level = client
                .get_like(wanted)
                .await?
                .is_some_and(|live| live["status"]["version"] == wanted["spec"]["version"]);
            match is_of_workers && is_level {
                true => drop(self.apply_machines().await?),
                false => drop(self.record.apply(client, [wanted]).await?),
            }
        }
        ensure!(
            !changes.starts_over || !has_started(self.management).await?,
            "the control plane has started after all; run this again"
        );
        for broken in &changes.broken {
            delete(client, broken, &changes.before).await?;
        }
        Ok(Change::Made)
    }

    async fn remove_leaving(&self, changes: &Changes) -> Result<Change> {
        let client = self.management.client();
        let (managed, others): (Vec<_>, Vec<_>) =
            changes.leaving.iter().partition(|(_, it)| has_kubeadm_control_plane(it));
        // Only its provider can take a member out and keep the quorum.
        for (ssh_machine, _) in &managed {
            let template = ssh_machine.annotation(TEMPLATE_NAME).unwrap_or_default().trim_start_matches(LEAVING);
            let annotations = json!({TEMPLATE_NAME: format!("{LEAVING}{template}")});
            patch(client, &ssh_machine.id(), json!({"metadata": {"annotations": annotations}})).await?;
        }
        for leaving in others {
            delete(client, leaving, &changes.after).await?;
        }
        let left = |seen: &Snapshot| {
            Vec::from_iter(seen.all().map(|it| capi::explain(&format!("{} is yet to go", it.id()), it)))
        };
        client.until_clear(managed.iter().map(|(_, machine)| Query::one(&machine.id())), left).await?;
        Ok(Change::Made)
    }
}
