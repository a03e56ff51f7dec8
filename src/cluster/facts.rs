//! What is known about a live cluster, as hooks and the final result show it.

use serde::{Deserialize, Serialize};

use crate::{
    capi::{self, Address, Endpoint},
    k8s::{Query, Snapshot, members},
    manifest::{Object, ObjectId},
};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    pub endpoint: Option<Endpoint>,
    pub machines: Vec<Machine>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    pub name: String,
    pub role: Role,
    pub phase: String,
    pub addresses: Vec<Address>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Bootstrap,
    ControlPlane,
    Worker,
}

impl std::fmt::Display for Role {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

pub fn bootstrap_machine(cluster: &ObjectId) -> ObjectId {
    ObjectId::new(capi::GROUP, "Machine", &cluster.namespace, &format!("{}-bootstrap", cluster.name))
}

impl Facts {
    pub fn queries(cluster: &ObjectId) -> [Query; 2] {
        [Query::one(cluster), members(cluster, "Machine")]
    }

    pub fn read(cluster: &ObjectId, seen: &Snapshot) -> Self {
        let describe = |machine: &Object| Machine {
            name: machine.name().into(),
            role: match machine.label(capi::CONTROL_PLANE) {
                _ if machine.id() == bootstrap_machine(cluster) => Role::Bootstrap,
                Some(_) => Role::ControlPlane,
                None => Role::Worker,
            },
            phase: capi::phase(machine).into(),
            addresses: capi::Machine::of(machine).status.addresses,
        };
        Self {
            endpoint: seen.get(cluster).or_else(|| seen.get(&crate::hosted::id_for(cluster))).and_then(Endpoint::of),
            machines: seen.of_kind("Machine").map(describe).collect(),
        }
    }
}
