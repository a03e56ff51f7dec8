//! What a topology asks of one of its control planes or pools.

use serde_json::{Value, json};

use crate::{
    capi::{self, Cluster},
    manifest::{Object, references},
};

/// The part of a topology that describes this group. `None` if the topology lacks the pool.
pub fn entry_for(group: &Object, cluster: &Object) -> Option<Value> {
    let topology = Cluster::of(cluster).spec.topology?;
    match capi::POOL_KINDS.iter().find(|(kind, ..)| *kind == group.kind()) {
        Some((kind, _, label)) => {
            topology.workers.of_kind(kind).iter().find(|it| it["name"].as_str() == group.label(label)).cloned()
        }
        None => Some(topology.control_plane),
    }
}

/// All that core makes the machines of a topology's control plane or pool from. `None` if the topology lacks the pool.
pub fn machine_inputs(group: &Object, cluster: &Object, class: &Object) -> Option<Value> {
    let topology = Cluster::of(cluster).spec.topology?;
    let entry = entry_for(group, cluster)?;
    let (definition, selector) = match capi::POOL_KINDS.iter().find(|(kind, ..)| *kind == group.kind()) {
        Some((_, list, _)) => {
            let definition = class["spec"]["workers"][list].as_array()?.iter().find(|it| it["class"] == entry["class"]);
            (definition?, format!("{}Class", list.trim_end_matches('s')))
        }
        None => (&class["spec"]["controlPlane"], "controlPlane".into()),
    };
    let is_selected = |definition: &&Value| {
        let matched = &definition["selector"]["matchResources"][&selector];
        let mut names = matched["names"].as_array().into_iter().flatten().filter_map(Value::as_str);
        *matched == true || names.any(|name| name.contains('*') || entry["class"] == name)
    };
    let mut patches = Vec::new();
    for patch in class.items("/spec/patches") {
        let definitions = patch["definitions"].as_array().into_iter().flatten().filter(is_selected);
        patches.extend(definitions.map(|definition| json!([patch["enabledIf"], definition["jsonPatches"]])));
    }
    // An external patch may use any variable.
    let has_external = class.items("/spec/patches").iter().any(|patch| patch.get("external").is_some());
    let text = json!(patches).to_string();
    let is_used = |variable: &&Value| has_external || variable["name"].as_str().is_some_and(|it| text.contains(it));
    let overrides = entry["variables"]["overrides"].as_array().into_iter().flatten();
    let variables = topology.variables.iter().chain(overrides).filter(is_used);
    let values = serde_json::Map::from_iter(variables.map(|it| (it["name"].to_string(), it["value"].clone())));
    let templates = Vec::from_iter(references::within(definition).into_iter().map(|template| template.name));
    Some(json!([topology.version, entry["failureDomain"], templates, patches, values]))
}
