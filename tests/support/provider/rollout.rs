//! How a control plane or a MachineDeployment gets its Machines. As by core's default, a rollout adds one Machine, and
//! removes an old one once that is up.
//!
//! Names are not random, so that two runs can be compared: Machine 0 of `demo-a` is `demo-a-0`, or
//! `demo-a-0-<revision>` if the Machine that it replaces has that name.

use std::hash::{DefaultHasher, Hash, Hasher};

use ctl::{
    capi::{self, Contract},
    k8s::{ApiError, Snapshot},
    manifest::{Object, ObjectId},
};
use serde_json::{Value, json};

use super::{
    super::set_status,
    FAKE,
    controller::{Controller, OWNERS},
};
use crate::support::DeleteByName;

/// On a Machine: the name of what made it, its number there, and the revision that it was made from.
const GROUP: &str = "test.example/group";
const NUMBER: &str = "test.example/number";
const REVISION: &str = "test.example/revision";
const DEPLOYMENT_NAME: &str = "cluster.x-k8s.io/deployment-name";
const SET_NAME: &str = "cluster.x-k8s.io/set-name";

pub fn is_made_by(machine: &Object, group: &str) -> bool {
    machine.annotation(GROUP) == Some(group)
}

pub fn is_up(machine: &Object) -> bool {
    machine.text("/status/phase") == "Provisioned"
}

fn number(machine: &Object) -> usize {
    machine.annotation(NUMBER).unwrap().parse().unwrap()
}

fn as_controller(owner: &Object) -> Value {
    let mut reference = owner.as_owner();
    reference["controller"] = true.into();
    reference
}

/// A control plane or a MachineDeployment.
struct Group<'a> {
    object: &'a Object,
    cluster: &'a Object,
    version: &'a str,
    template: &'a str,
    /// A hash of all that a Machine is replaced for.
    revision: String,
    /// By their numbers, with those that are being deleted.
    machines: Vec<&'a Object>,
}

/// What a group does next.
struct Step<'a> {
    /// The numbers of the Machines to make.
    add: Vec<usize>,
    keep: Vec<&'a Object>,
    remove: Vec<&'a Object>,
}

impl<'a> Group<'a> {
    fn new(cluster: &'a Object, object: &'a Object, seen: &'a Snapshot) -> Self {
        let (version, spec) = match object.kind() {
            "MachineDeployment" => (object.text("/spec/template/spec/version"), &object["spec"]["template"]["spec"]),
            _ => (object.text("/spec/version"), &object["spec"]["machineTemplate"]),
        };
        let template = spec["infrastructureRef"]["name"].as_str().unwrap_or_default();
        let mut hasher = DefaultHasher::new();
        (version, spec.to_string()).hash(&mut hasher);
        let revision = format!("{:08x}", hasher.finish() >> 32);
        let mut machines = Vec::from_iter(seen.of_kind("Machine").filter(|machine| is_made_by(machine, object.name())));
        machines.sort_by_key(|machine| number(machine));
        Self { object, cluster, version, template, revision, machines }
    }

    fn is_pool(&self) -> bool {
        self.object.kind() == "MachineDeployment"
    }

    fn is_current(&self, machine: &Object) -> bool {
        machine.annotation(REVISION) == Some(&self.revision)
    }

    fn next_step(&self) -> Step<'a> {
        let wanted = self.object["spec"]["replicas"].as_u64().unwrap_or(1) as usize;
        let living = self.machines.iter().copied().filter(|machine| !machine.is_deleting());
        let (current, old): (Vec<_>, Vec<_>) = living.partition(|machine| self.is_current(machine));
        let (mut keep, mut remove): (Vec<_>, Vec<_>) =
            current.into_iter().partition(|machine| number(machine) < wanted);

        let room = (wanted + 1).saturating_sub(self.machines.len());
        let missing = (0..wanted).filter(|free| keep.iter().all(|machine| number(machine) != *free));
        let add = missing.take(room).collect();

        let up = keep.iter().filter(|machine| is_up(machine)).count();
        let (replaced, needed) = old.split_at((up + old.len()).saturating_sub(wanted).min(old.len()));
        remove.extend(replaced);
        keep.extend(needed);
        Step { add, keep, remove }
    }

    fn part(&self, kind: &str, name: &str, owner: &Object) -> Object {
        let mut part = Object::new(self.cluster.api_version(), kind, self.cluster.namespace(), name);
        part.set(&["metadata", "ownerReferences"], vec![as_controller(owner)]);
        part.set(&["spec", "clusterName"], self.cluster.name());
        part.set_label(capi::CLUSTER_NAME, self.cluster.name());
        part.set_label(if self.is_pool() { DEPLOYMENT_NAME } else { capi::CONTROL_PLANE }, self.object.name());
        part
    }

    fn machine_set(&self) -> Object {
        let mut set = self.part("MachineSet", &format!("{}-{}", self.object.name(), self.revision), self.object);
        if let Some(template) = self.object.pointer("/spec/template") {
            set.set(&["spec", "template"], template.clone());
        }
        set
    }

    fn machine(&self, number: usize, owner: &Object) -> Object {
        let mut name = format!("{}-{number}", self.object.name());
        if self.machines.iter().any(|machine| machine.name() == name) {
            name = format!("{name}-{}", self.revision);
        }
        let mut machine = self.part("Machine", &name, owner);
        if self.is_pool() {
            machine.set_label(SET_NAME, owner.name());
        }
        machine.set_annotation(GROUP, self.object.name());
        machine.set_annotation(NUMBER, &number.to_string());
        machine.set_annotation(REVISION, &self.revision);
        if !self.version.is_empty() {
            machine.set(&["spec", "version"], self.version);
        }
        machine
    }

    fn status(&self, contract: Contract) -> Value {
        let mut status =
            json!({"observedGeneration": self.object["metadata"]["generation"], "replicas": self.machines.len()});
        let up_to_date = match contract {
            Contract::V1beta1 => "updatedReplicas",
            Contract::V1beta2 => "upToDateReplicas",
        };
        status[up_to_date] = self.machines.iter().filter(|machine| self.is_current(machine)).count().into();
        if !self.is_pool() {
            // A control plane runs the version of its oldest Machine.
            let old = self.machines.iter().find(|machine| !self.is_current(machine));
            status["version"] = old.map_or(self.version, |machine| machine.text("/spec/version")).into();
        }
        status
    }
}

impl Controller {
    pub async fn roll_out(&self, cluster: &Object, object: &Object, seen: &Snapshot) -> Result<(), ApiError> {
        let group = Group::new(cluster, object, seen);
        self.add_owner(object, if group.is_pool() { cluster.as_owner() } else { as_controller(cluster) }).await?;
        if !group.template.is_empty() {
            let id = ObjectId::new(FAKE, "FakeMachineTemplate", object.namespace(), group.template);
            // No Machine can be made without its template.
            let Some(template) = seen.get(&id) else { return Ok(()) };
            self.add_owner(template, cluster.as_owner()).await?;
        }

        let step = group.next_step();
        let owner = if group.is_pool() { self.size_sets(&group, &step, seen).await? } else { object.clone() };
        for number in step.add {
            self.client.apply(&group.machine(number, &owner)).await?;
        }
        for machine in step.remove {
            self.client.delete(&machine.id()).await?;
        }
        let status = group.status(self.contract);
        if object["status"] != status {
            set_status(&self.client, object, status).await?;
        }
        Ok(())
    }

    /// Gives each MachineSet its size after the step, and deletes an old one once it is empty. Returns the current one.
    async fn size_sets(&self, group: &Group<'_>, step: &Step<'_>, seen: &Snapshot) -> Result<Object, ApiError> {
        let count = |machines: &[&Object], set: &Object| {
            machines.iter().filter(|machine| machine.label(SET_NAME) == Some(set.name())).count()
        };
        let mut current = group.machine_set();
        let is_old = |set: &&Object| set.items(OWNERS) == current.items(OWNERS) && set.name() != current.name();
        for set in seen.of_kind("MachineSet").filter(is_old) {
            let replicas = count(&step.keep, set);
            if set["spec"]["replicas"] != replicas {
                self.client.patch(&set.id(), &json!({"spec": {"replicas": replicas}})).await?;
            } else if count(&group.machines, set) == 0 {
                self.client.delete(&set.id()).await?;
            }
        }
        let replicas = count(&step.keep, &current) + step.add.len();
        current.set(&["spec", "replicas"], replicas);
        match seen.get(&current.id()) {
            Some(live) if live["spec"] == current["spec"] => Ok(live.clone()),
            _ => {
                let stored = self.client.apply(&current).await?;
                current.set(&["metadata", "uid"], stored.uid());
                Ok(current)
            }
        }
    }
}
