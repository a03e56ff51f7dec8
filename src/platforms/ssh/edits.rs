//! What an edit means for the hosts of platform `ssh`, beyond what Cluster API does by itself.

use anyhow::{Context, Result, ensure};

use super::{
    api::{self, is_bootstrapped},
    certificates::OnHosts,
    command::{self, Command},
    controllers::Controllers,
    in_place::InPlace,
    in_use::{InUse, in_use},
    upkeep::Upkeep,
};
use crate::{
    capi,
    config::install::ssh::CONTROL_PLANE_POOL,
    controlplane::{ControlPlane, machine::KubeadmMachine},
    inventory::{self, Until},
    k8s::{Client, Effect, Query, Snapshot},
    manifest::{Object, ObjectId},
    plan::{Deletion, Plan, Step, Target},
    platforms::{ClusterContext, Edit, Hosts, UpdateInPlace},
};

/// When a pool shrinks, a Machine with this annotation goes first.
const GOES_FIRST: &str = "cluster.x-k8s.io/delete-machine";

/// Starts our value of either, so that a later run can undo it.
const LEAVING: &str = "ctl-host-leaves.";

#[derive(Default)]
struct Broken {
    /// Each SSHMachine with its Machine.
    machines: Vec<(Object, Object)>,
    deletions: Vec<Deletion>,
}

#[derive(Default)]
struct Changes {
    /// What goes before the edit is applied, since it would hold that up.
    broken_control_plane: Broken,
    broken_workers: Broken,
    /// The SSHMachines and Machines that go after it.
    leaving: Vec<(Object, Object)>,
    /// Whether the control plane's only machine is among the broken.
    starts_over: bool,

    after: Vec<Deletion>,
    /// Whether nodes of another version run, which lack the file's image archives.
    needs_images: bool,
    /// The annotations that say which machines leave.
    marks: Vec<(ObjectId, &'static str, Option<String>)>,
}

pub struct SshHosts {
    controllers: Controllers,
    changes: Changes,
    in_place: InPlace,
    upkeep: Upkeep,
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
            self.broken_control_plane.deletions.extend(deletions);
            return self.broken_control_plane.machines.push(pair);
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

    async fn find_changes(&mut self, cluster: &ClusterContext<'_>, objects: &[&Object]) -> Result<()> {
        let of_file = objects.iter().find(|object| object.id() == *cluster.id);
        let networks = of_file.map(|it| capi::Cluster::of(it).spec.cluster_network.pods.cidr_blocks);
        self.controllers.pod_networks = networks.unwrap_or_default();
        let control_plane_id = of_file.and_then(|it| capi::control_plane_of(it));
        self.control_plane = objects.iter().find(|it| Some(it.id()) == control_plane_id).copied().cloned();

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
                changes
                    .broken_control_plane
                    .deletions
                    .extend(used.host.deletion("its bootstrap has failed, and runs again as it was"));
                controllers.retry(used.ssh_machine);
            } else {
                let reason = "its bootstrap has failed";
                changes.starts_over |= is_alone && used.is_replaceable();
                let broken = if used.is_of_control_plane() {
                    &mut changes.broken_control_plane
                } else {
                    &mut changes.broken_workers
                };
                broken.deletions.push(Deletion::described(
                    format!("what the bootstrap has left on host {}", used.host.host),
                    reason,
                ));
                if used.is_replaceable() {
                    broken.deletions.push(Deletion::of(&used.machine, reason));
                    broken.machines.push((used.ssh_machine.clone(), used.machine.clone()));
                } else {
                    controllers.retry(used.ssh_machine);
                }
            }
        }
        self.in_place = InPlace::find(cluster, objects, &all).await?;
        self.upkeep = Upkeep::find(cluster, controllers, objects, &all).await;
        self.changes = changes;

        Ok(())
    }

    fn updates_in_place(&self) -> Vec<UpdateInPlace> {
        self.in_place.updates()
    }

    async fn get_programs(&self) -> Result<()> {
        self.upkeep.get_programs(&self.controllers).await
    }

    fn has_spare_for(&self, machine: &Object) -> bool {
        let pool = api::pool_of(machine, &self.controllers.cluster);
        self.controllers.survey.hosts.iter().any(|it| it.is_listed && it.machine.is_none() && it.host.pool == pool)
    }

    fn plan_before_edit<'p>(&'p self, plan: &mut Plan<'p>, edit: &'p dyn Edit, step: &dyn Fn(&str) -> Step) {
        let client = self.client();
        let Self { controllers, changes, in_place, upkeep, .. } = self;
        upkeep.plan_before_edit(plan, controllers, in_place.needs_programs(), step);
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
        in_place.plan_control_plane(plan, controllers, edit, step);
        let broken = &changes.broken_control_plane;
        if !broken.deletions.is_empty() {
            plan.then(step("Remove what has failed").deleting(&broken.deletions), async {
                // Or else their successors would be made from the file as it was.
                if let Some(wanted) = &self.control_plane {
                    edit.apply(wanted).await?;
                }
                ensure!(
                    !changes.starts_over || !has_started(client, &controllers.cluster).await?,
                    "the control plane has started after all; run this again"
                );
                broken.remove(client).await
            });
        }
    }

    fn plan_before_pools<'p>(&'p self, plan: &mut Plan<'p>, edit: &'p dyn Edit, step: &dyn Fn(&str) -> Step) {
        self.in_place.plan_pools(plan, &self.controllers, edit, step);
        let broken = &self.changes.broken_workers;
        if !broken.deletions.is_empty() {
            plan.then(step("Remove the workers that have failed").deleting(&broken.deletions), async {
                if !broken.machines.is_empty() {
                    edit.apply_machines().await?;
                }
                broken.remove(self.client()).await
            });
        }
    }

    fn plan_after_edit<'p>(&'p self, plan: &mut Plan<'p>, step: &dyn Fn(&str) -> Step) {
        if !self.changes.after.is_empty() {
            plan.then(
                step("Drain and reset the hosts that leave").deleting(&self.changes.after),
                self.remove_leaving(),
            );
        }
        self.in_place.plan_resets(plan, &self.controllers, step);
        self.upkeep.plan_after_edit(plan, &self.controllers, step);
    }

    fn plan_command<'p>(
        &'p self,
        machines: &[&'p Object],
        words: &'p [String],
        step: &dyn Fn(&str) -> Step,
    ) -> Result<Plan<'p>> {
        let mut plan = Plan::default();
        let mut claims = Vec::new();
        for machine in machines {
            let id = capi::infrastructure_of(machine);
            let host = self.controllers.survey.hosts.iter().find(|it| it.machine.as_ref().map(Object::id) == id);
            let host = host.with_context(|| format!("{} has no host", machine.id()))?;
            ensure!(host.is_intact(), "host {}: {}", host.host, host.obstacle().unwrap_or("it has not joined".into()));
            let command = Command { words, machine, claim: host.claim()?, api: &self.controllers.api };
            claims.push(host.claim()?);
            let run = step(&format!("Drain host {}, and run the command on it", host.host)).on(Target::Host);
            plan.then(run, async move { command.run().await });
        }
        plan.then(step("Note on the hosts that the run is over").on(Target::Host), async move {
            futures::future::try_join_all(claims.iter().map(|claim| command::forget(claim, words))).await.map(drop)
        });
        Ok(plan)
    }
}

impl Broken {
    async fn remove(&self, client: &Client) -> Result<Effect> {
        for machine in &self.machines {
            delete(client, machine, &self.deletions).await?;
        }
        Ok(Effect::Changed)
    }
}

impl SshHosts {
    pub fn new(controllers: Controllers) -> Self {
        Self {
            controllers,
            changes: Changes::default(),
            in_place: InPlace::default(),
            upkeep: Upkeep::default(),
            control_plane: None,
        }
    }

    fn client(&self) -> &Client {
        &self.controllers.writer.client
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
