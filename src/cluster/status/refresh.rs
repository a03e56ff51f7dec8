//! Where controllers run only during a command, the objects say how the nodes were then. This makes them say how they are.

use serde_json::json;

use super::machines::{Nodes, machine_health};
use crate::{
    capi::{self, Machine},
    cluster::rollout,
    health::Health,
    k8s::Snapshot,
    manifest::{Object, references},
    platforms,
};

fn set_conditions(object: &mut Object, kinds: &[&str], health: &Health) {
    let (status, reason, message) = match health {
        Health::Healthy => ("True", "Ready", ""),
        Health::Broken(problem) => ("False", "NodeNotReady", problem.as_str()),
        Health::Unknown(reason) => ("Unknown", "NodeNotSeen", reason.as_str()),
    };
    let place = format!("{}/conditions", status_pointer(object));
    let conditions = references::list(references::place(object.value_mut(), &place));
    for kind in kinds {
        conditions.retain(|condition| condition["type"] != *kind);
        conditions.push(json!({"type": kind, "status": status, "reason": reason, "message": message}));
    }
}

/// v1beta1 keeps the standard conditions and counts in a field of their own.
fn status_pointer(object: &Object) -> &'static str {
    if object.has("/status/v1beta2") { "/status/v1beta2" } else { "/status" }
}

fn set_ready_count(object: &mut Object, part: &str, ready: usize) {
    let counts = format!("{}{part}", status_pointer(object));
    for field in ["readyReplicas", "availableReplicas"] {
        *references::place(object.value_mut(), &format!("{counts}/{field}")) = ready.into();
    }
}

/// Only what the nodes contradict is changed.
pub fn with_live_nodes(seen: &Snapshot, nodes: Nodes<'_>) -> Snapshot {
    let has_node = |it: &&Object| capi::is_provisioned(it) && !it.is_deleting() && platforms::of(it).gets_node(it);
    let judged = Vec::from_iter(seen.of_kind("Machine").filter(has_node).map(|it| (it, machine_health(it, nodes))));
    let is_contradicted =
        |(machine, health): &&(&Object, Health)| Machine::of(machine).has_ready_node() != (*health == Health::Healthy);
    let refresh = |live: &Object| {
        let belongs = |(machine, _): &&(&Object, Health)| {
            let holders = [Some(*machine), rollout::owner(machine, seen), rollout::group_of(machine, seen)];
            live.kind() == "Cluster" || holders.into_iter().flatten().any(|holder| holder.id() == live.id())
        };
        let members = Vec::from_iter(judged.iter().filter(belongs));
        let mut object = live.clone();
        if !members.iter().any(is_contradicted) {
            return object;
        }
        let worst = members.iter().map(|(_, health)| health).find(|health| **health != Health::Healthy);
        let kinds: &[&str] =
            if live.kind() == "Machine" { &["Ready", "Available", "NodeReady"] } else { &["Available"] };
        set_conditions(&mut object, kinds, worst.unwrap_or(&Health::Healthy));
        let ready = members.iter().filter(|(_, health)| *health == Health::Healthy);
        let (control_plane, workers): (Vec<&&_>, Vec<_>) =
            ready.partition(|(it, _)| Machine::of(it).is_of_control_plane());
        match live.kind() {
            "Machine" => {}
            "Cluster" => {
                set_ready_count(&mut object, "/controlPlane", control_plane.len());
                set_ready_count(&mut object, "/workers", workers.len());
            }
            _ => set_ready_count(&mut object, "", control_plane.len() + workers.len()),
        }
        object
    };
    Vec::from_iter(seen.all().map(refresh)).into()
}
