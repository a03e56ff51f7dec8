//! The objects that a template has for one pool, from which each further pool is made.

use serde_json::{Value, json};

use crate::{
    capi,
    config::install::Bounds,
    manifest::{Object, references},
};

/// The workers of one rendering.
#[derive(Clone, PartialEq)]
pub struct Model {
    /// A MachineDeployment or MachinePool, or a topology's entry for one.
    pub head: Object,
    pub kind: &'static str,
    /// Its templates and health checks.
    pub parts: Vec<Object>,
    /// The variables of the topology.
    pub variables: Vec<Value>,
}

/// One MachineDeployment or MachinePool to make. A MachineDeployment lies in one zone, so a pool may need several.
pub struct Share {
    pub name: String,
    pub replicas: u32,
    pub bounds: Option<Bounds>,
    pub zones: Vec<String>,
}

impl Share {
    /// `size` and `machine` are the pointers to the mappings that hold the replicas and the failure domain.
    pub fn write(&self, head: &mut Object, kind: &str, size: &str, machine: &str) {
        let mut set = |pointer: String, value: Value| *references::place(head.value_mut(), &pointer) = value;
        set(format!("{size}/replicas"), self.replicas.into());
        match &self.zones[..] {
            [] => {}
            zones if kind == "MachinePool" => set(format!("{size}/failureDomains"), json!(zones)),
            [zone, ..] => set(format!("{machine}/failureDomain"), json!(zone)),
        }
        if let Some(Bounds { min, max }) = self.bounds {
            head.set_annotation(capi::AUTOSCALER_MIN, &min.to_string());
            head.set_annotation(capi::AUTOSCALER_MAX, &max.to_string());
        }
    }
}
