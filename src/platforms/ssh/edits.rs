//! What an edit means for the hosts of platform `ssh`, beyond what Cluster API does by itself.

use anyhow::{Result, ensure};

use super::{
    api::{self, is_bootstrapped},
    certificates::OnHosts,
    controllers::Controllers,
    in_place::InPlace,
    in_use::{InUse, in_use},
};
use crate::{
    capi,
    config::install::ssh::CONTROL_PLANE_POOL,
    controlplane::{ControlPlane, machine::KubeadmMachine},
    inventory::{self, Until},
    k8s::{Client, Effect, Query, Snapshot},
    manifest::{Object, ObjectId},
    plan::{Deletion, Plan, Step},
    platforms::{ClusterContext, Edit, Hosts},
};

/// When a pool shrinks, a Machine with this annotation goes first.
const GOES_FIRST: &str = "cluster.x-k8s.io/delete-machine";

/// Starts our value of either, so that a later run can undo it.
const LEAVING: &str = "ctl-host-leaves.";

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
    marks: Vec<(ObjectId, &'static str, Option<String>)>,
}

pub struct SshHosts {
    controllers: Controllers,
    changes: Changes,
    in_place: Option<InPlace>,
    /// As the file has it.
    control_plane: Option<Object>,
}

fn has_kubeadm_control_plane(machine: &Object) -> bool {
    machine.owners().any(|owner| owner.kind == "KubeadmControlPlane")
}

async fn has_started(client: &Client, cluster: &ObjectId) -> Result<bool> {
    let cluster = client.get(cluster).await?;
    Ok(cluster
        .is_some_and(|it| capi::standard_condition(&it, "ControlPlaneInitialized").is_some_and(|it| it.is_true())))
}

impl Changes {
    fn remove(&mut self, cluster: &ClusterContext<'_>, used: &InUse<'_>, has_majority: bool) {
        let InUse { host, machine, ssh_machine } = used;
        let pool = api::pool_of(machine, cluster.id);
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
        let has_pool = cluster.config.is_some_and(|config| config.compute.iter().any(|it| it.name == pool));
        if has_pool || pool == CONTROL_PLANE_POOL || host.is_listed || !used.is_replaceable() {
            self.marks.push((machine.id(), GOES_FIRST, Some(LEAVING.into())));
            self.leaving.push(pair);
        }
    }

    /// Undoes the marks of a run that was interrupted before the host came back into the file.
    fn keep(&mut self, InUse { machine, ssh_machine, .. }: &InUse<'_>) {
        if machine.annotation(GOES_FIRST) == Some(LEAVING) {
            self.marks.push((machine.id(), GOES_FIRST, None));
        }
        if let Some(template) = ssh_machine.annotation(capi::CLONED_FROM).and_then(|name| name.strip_prefix(LEAVING)) {
            self.marks.push((ssh_machine.id(), capi::CLONED_FROM, Some(template.into())));
        }
    }
}

/// One at a time, each as the plan lists it.
async fn delete(client: &Client, (ssh_machine, machine): &(Object, Object), planned: &[Deletion]) -> Result<()> {
    // By this, core finds a node that an unfinished bootstrap has registered, and removes it.
    client.set_field(&ssh_machine.id(), &["spec", "providerID"], api::provider_id(ssh_machine)).await?;
    let planned = Vec::from_iter(planned.iter().filter(|deletion| deletion.is_of(machine)).cloned());
    inventory::prune(client, &planned, Until::Gone).await.map(drop)
}

#[async_trait::async_trait(?Send)]
impl Hosts for SshHosts {
    async fn run(&self) -> anyhow::Error {
        Box::pin(self.controllers.run()).await
    }

    fn deletions(&self, reason: &str) -> Vec<Deletion> {
        self.controllers.survey.hosts.iter().filter_map(|host| host.deletion(reason)).collect()
    }

    fn control_plane(&self, machines: &[KubeadmMachine]) -> Box<dyn ControlPlane> {
        Box::new(OnHosts {
            client: self.client().clone(),
            cluster: self.controllers.cluster.clone(),
            survey: self.controllers.survey.clone(),
            machines: machines.into(),
        })
    }

    async fn find_changes(&mut self, cluster: &ClusterContext<'_>, wanted: Option<&Object>) -> Result<()> {
        let controllers = &self.controllers;
        let all = controllers.survey.hosts.iter().map(|host| in_use(cluster.client, host));
        let all = Vec::from_iter(futures::future::try_join_all(all).await?.into_iter().flatten());
        let control_plane = Vec::from_iter(all.iter().filter(|it| it.is_of_control_plane()));
        let has_majority =
            2 * control_plane.iter().filter(|it| it.host.obstacle().is_none()).count() > control_plane.len();
        let config = cluster.config.filter(|config| !config.image_archives.is_empty());
        let version = config.and_then(|config| Some(config.kubernetes_version.as_ref()?.to_string()));
        let is_outdated =
            |used: &&InUse<'_>| version.as_ref().is_some_and(|it| *it != capi::Machine::of(&used.machine).spec.version);
        let mut changes = Changes { needs_images: control_plane.iter().any(is_outdated), ..Changes::default() };
        for used in &all {
            let is_alone = used.is_of_control_plane() && control_plane.len() == 1;
            if !used.stays(cluster.id) {
                changes.remove(cluster, used, has_majority);
            } else if !used.host.has_failed() {
                changes.keep(used);
            } else if is_alone && has_started(cluster.client, cluster.id).await? {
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
        self.in_place = InPlace::find(cluster, wanted, &control_plane).await?;
        self.changes = changes;
        self.control_plane = wanted.cloned();
        Ok(())
    }

    fn upgrades_in_place(&self) -> bool {
        self.in_place.is_some()
    }

    fn has_spare_for(&self, machine: &Object) -> bool {
        let pool = api::pool_of(machine, &self.controllers.cluster);
        self.controllers.survey.hosts.iter().any(|it| it.is_listed && it.machine.is_none() && it.host.pool == pool)
    }

    fn plan_before_edit<'p>(&'p self, plan: &mut Plan<'p>, edit: &'p dyn Edit, step: &dyn Fn(&str) -> Step) {
        let client = self.client();
        let Self { controllers, changes, in_place, .. } = self;
        if !changes.marks.is_empty() {
            plan.then(step("Mark the machines whose hosts leave"), async move {
                for (id, key, value) in &changes.marks {
                    client.annotate(id, key, value).await?;
                }
                anyhow::Ok(Effect::Changed)
            });
        }
        if changes.needs_images {
            plan.then(step("Load the new images into the hosts"), controllers.load_images());
        }
        if let Some(in_place) = in_place {
            plan.then(step("Upgrade the only control plane host in place"), in_place.run(client, controllers));
        }
        if !changes.before.is_empty() {
            plan.then(step("Remove what has failed").deleting(&changes.before), self.remove_broken(edit));
        }
    }

    fn plan_after_edit<'p>(&'p self, plan: &mut Plan<'p>, step: &dyn Fn(&str) -> Step) {
        if !self.changes.after.is_empty() {
            plan.then(
                step("Drain and reset the hosts that leave").deleting(&self.changes.after),
                self.remove_leaving(),
            );
        }
    }
}

impl SshHosts {
    pub fn new(controllers: Controllers) -> Self {
        Self { controllers, changes: Changes::default(), in_place: None, control_plane: None }
    }

    fn client(&self) -> &Client {
        &self.controllers.writer.client
    }

    async fn remove_broken(&self, edit: &dyn Edit) -> Result<Effect> {
        let client = self.client();
        let changes = &self.changes;
        // Or else their successors would be made from the file as it was. No worker may get ahead in its version.
        let is_of_workers = changes.broken.iter().any(|(_, machine)| !has_kubeadm_control_plane(machine));
        if let Some(wanted) = &self.control_plane {
            let is_level = client
                .get_like(wanted)
                .await?
                .is_some_and(|live| live["status"]["version"] == wanted["spec"]["version"]);
            if is_of_workers && is_level {
                edit.apply_machines().await?;
            } else {
                edit.apply(wanted).await?;
            }
        }
        ensure!(
            !changes.starts_over || !has_started(client, &self.controllers.cluster).await?,
            "the control plane has started after all; run this again"
        );
        for broken in &changes.broken {
            delete(client, broken, &changes.before).await?;
        }
        Ok(Effect::Changed)
    }

    async fn remove_leaving(&self) -> Result<Effect> {
        let client = self.client();
        let changes = &self.changes;
        let (managed, others): (Vec<_>, Vec<_>) =
            changes.leaving.iter().partition(|(_, it)| has_kubeadm_control_plane(it));
        // Only its provider can take a member out and keep the quorum.
        for (ssh_machine, _) in &managed {
            let template = ssh_machine.annotation(capi::CLONED_FROM).unwrap_or_default().trim_start_matches(LEAVING);

            client.annotate(&ssh_machine.id(), capi::CLONED_FROM, format!("{LEAVING}{template}")).await?;
        }
        for leaving in others {
            delete(client, leaving, &changes.after).await?;
        }
        let left = |seen: &Snapshot| {
            Vec::from_iter(seen.all().map(|it| capi::explain(&format!("{} is yet to go", it.id()), it)))
        };
        client.until_clear(managed.iter().map(|(_, machine)| Query::one(&machine.id())), left).await?;
        Ok(Effect::Changed)
    }
}
