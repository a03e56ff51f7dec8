//! A template's cloud controller and CSI driver ask for control plane nodes, of which a hosted cluster has none.

use anyhow::Result;
use serde_json::Value;

use crate::{
    manifest::{self, Object},
    yaml,
};

const ROLES: [&str; 2] = ["node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master"];
const POD: &str = "/spec/template/spec";

fn asks_for_control_plane(term: &Value) -> bool {
    let asks = |rule: &Value| ROLES.iter().any(|role| rule["key"] == *role) && rule["operator"] != "DoesNotExist";
    term["matchExpressions"].as_array().into_iter().flatten().any(asks)
}

/// Says whether it changed anything.
fn unpin(workload: &mut Object) -> bool {
    let mut has_changed = false;
    for role in ROLES {
        has_changed |= workload.remove(&format!("{POD}/nodeSelector"), role).is_some();
    }
    let affinity = format!("{POD}/affinity/nodeAffinity");
    let required = "requiredDuringSchedulingIgnoredDuringExecution";
    if workload.items(&format!("{affinity}/{required}/nodeSelectorTerms")).iter().any(asks_for_control_plane) {
        has_changed |= workload.remove(&affinity, required).is_some();
    }
    has_changed
}

/// Rewrites the manifests that ClusterResourceSets deliver.
pub fn allow_on_workers(objects: &mut [Object]) -> Result<()> {
    let sets = objects.iter().filter(|object| object.kind() == "ClusterResourceSet");
    let delivered = Vec::from_iter(sets.flat_map(|set| set.items("/spec/resources")).cloned());
    let is_delivered =
        |object: &Object| delivered.iter().any(|it| it["kind"] == object.kind() && it["name"] == object.name());
    for holder in objects.iter_mut().filter(|object| is_delivered(object)) {
        let field = if holder.kind() == "Secret" { "/stringData" } else { "/data" };
        let entries = holder.value_mut().pointer_mut(field).and_then(Value::as_object_mut);
        for text in entries.into_iter().flat_map(|entries| entries.values_mut()) {
            let mut inner = manifest::parse(text.as_str().unwrap_or_default()).unwrap_or_default();
            if inner.iter_mut().map(unpin).filter(|has_changed| *has_changed).count() > 0 {
                *text = yaml::to_stream(&inner)?.into();
            }
        }
    }
    Ok(())
}
