//! What needs no server: judging, rendering and planning a whole cluster, and the shape of the source.
//! Smaller unit tests stand beside their code.

mod disruption;
mod layers;
mod operation;
mod plans;
mod readiness;
mod rendering;
mod rollout;
mod status;
mod stored;

use ctl::{
    capi,
    k8s::Snapshot,
    manifest::{self, Object, ObjectId},
};
use serde_json::{Value, json};

/// The objects of a cluster `demo` that has come up: a control plane and a pool, each with one Machine.
struct Objects(Vec<Object>);

impl Objects {
    fn running() -> Self {
        let mut objects = manifest::parse(include_str!("../fixtures/running-cluster.yaml")).unwrap();
        objects.iter_mut().for_each(|object| object.set(&["metadata", "namespace"], "default"));
        Self(objects)
    }

    fn get(&self, name: &str) -> &Object {
        self.0.iter().find(|object| object.name() == name).unwrap()
    }

    fn patched(mut self, name: &str, patch: Value) -> Self {
        let object = self.0.iter_mut().find(|object| object.name() == name).unwrap();
        json_patch::merge(object.value_mut(), &patch);
        self
    }

    fn with_status(self, name: &str, status: Value) -> Self {
        self.patched(name, json!({ "status": status }))
    }

    fn without(mut self, name: &str) -> Self {
        self.0.retain(|object| object.name() != name);
        self
    }

    fn seen(&self) -> Snapshot {
        self.0.clone().into()
    }
}

fn cluster() -> ObjectId {
    capi::cluster_id("default", "demo")
}
