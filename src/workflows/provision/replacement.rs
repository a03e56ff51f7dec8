//! Which machines an edit replaces, for `--diff`.

use anyhow::Result;
use serde_json::{Value, json};

use crate::{
    capi::{self, Cluster, MachineGroup},
    cluster::rollout,
    k8s::{Client, Difference, Query, members},
    manifest::{Object, ObjectId, references},
};

/// Each control plane and pool whose machines the differences replace, with the number of those.
pub async fn replaced(client: &Client, id: &ObjectId, differences: &[Difference]) -> Result<Vec<(ObjectId, u64)>> {
    let Some(cluster) = client.get(id).await? else { return Ok(Vec::new()) };
    let control_plane = capi::control_plane_of(&cluster);
    let class = capi::class_of(&cluster);
    let of_core = capi::GROUP_KINDS.iter().chain(&["Machine"]).map(|kind| members(id, kind));
    let queries = Vec::from_iter(of_core.chain(control_plane.iter().chain(&class).map(Query::one)));
    let seen = client.snapshot(&queries).await?;
    let after = |live: &Object| match differences.iter().find(|difference| difference.object == live.id()) {
        Some(difference) => difference.after.clone(),
        None => Some(live.clone()),
    };
    let class = class.and_then(|id| seen.get(&id));
    let new_cluster = after(&cluster);
    let new_class = class.and_then(after);

    let mut replaced = Vec::new();
    for live in seen.all().filter(|live| capi::is_pool(&live.id()) || Some(live.id()) == control_plane) {
        let Some(new) = after(live) else { continue };
        let old = MachineGroup::of(live);
        let new = MachineGroup::of(&new);
        let by_topology = |cluster: Option<&Object>, class: Option<&Object>| topology_inputs(live, cluster?, class?);
        let topologies = by_topology(Some(&cluster), class).zip(by_topology(new_cluster.as_ref(), new_class.as_ref()));
        let is_changed = old.machine_inputs() != new.machine_inputs()
            || old["spec"]["kubeadmConfigSpec"] != new["spec"]["kubeadmConfigSpec"]
            || topologies.is_some_and(|(old, new)| old != new);
        let count = rollout::size(&old, &seen).min(new.desired_replicas());
        if is_changed && new.replaces_machines() && count > 0 {
            replaced.push((live.id(), count));
        }
    }
    Ok(replaced)
}

/// All that core makes the machines of a topology's control plane or pool from. `None` if the topology lacks the pool.
fn topology_inputs(group: &Object, cluster: &Object, class: &Object) -> Option<Value> {
    let topology = Cluster::of(cluster).spec.topology?;
    let (entry, definition, selector) = match capi::POOL_KINDS.iter().find(|(kind, ..)| *kind == group.kind()) {
        Some((kind, list, label)) => {
            let entry = topology.workers.of_kind(kind).iter().find(|it| it["name"].as_str() == group.label(label))?;
            let definition = class["spec"]["workers"][list].as_array()?.iter().find(|it| it["class"] == entry["class"]);
            (entry, definition?, format!("{}Class", list.trim_end_matches('s')))
        }
        None => (&topology.control_plane, &class["spec"]["controlPlane"], "controlPlane".into()),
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
