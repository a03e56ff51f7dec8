//! Machines are judged by their Nodes as those are now, whatever a controller last wrote.

use ctl::{
    capi::{self, Machine},
    cluster::status::{self, Verdict},
    k8s::Snapshot,
    manifest::Object,
};
use serde_json::json;

use super::Objects;

/// Each Machine says that its node is Ready. The first node is as `ready` says.
fn cluster(ready: &str) -> (Snapshot, Vec<Object>) {
    let mut objects = Objects::running().0;
    let mut nodes = Vec::new();
    for machine in objects.iter_mut().filter(|object| object.kind() == "Machine") {
        let mut node = Object::new("v1", "Node", "", machine.name());
        let state = if nodes.is_empty() { ready } else { "True" };
        node.set(
            &["status", "conditions"],
            json!([{"type": "Ready", "status": state, "message": "Kubelet stopped posting"}]),
        );
        let conditions = ["Ready", "NodeReady"].map(|kind| json!({"type": kind, "status": "True"}));
        machine
            .set(&["status"], json!({"phase": "Running", "nodeRef": {"name": node.name()}, "conditions": conditions}));
        nodes.push(node);
    }
    (objects.into(), nodes)
}

#[test]
fn a_stopped_kubelet_is_unhealthy_and_nodes_that_cannot_be_read_are_unknown() {
    let (seen, nodes) = cluster("True");
    assert_eq!(status::machines(&seen, Ok(&nodes)).health, Verdict::Healthy);
    assert_eq!(status::machines(&seen, Err("no answer")).health, Verdict::Unknown);
    assert_eq!(status::machines(&seen, Ok(&nodes[1..])).health, Verdict::Unhealthy);
    let (seen, nodes) = cluster("Unknown");
    let name = nodes[0].name();
    let problem = format!("Machine {name}: node {name} is not Ready: Kubelet stopped posting");
    assert_eq!(status::machines(&seen, Ok(&nodes)).problems, [problem]);
}

#[test]
fn describe_shows_the_nodes_as_they_are_now() {
    let (seen, nodes) = cluster("Unknown");
    let now = status::with_live_nodes(&seen, Ok(&nodes));
    let ready = Vec::from_iter(now.of_kind("Machine").filter(|it| Machine::of(it).has_ready_node()).map(Object::name));
    assert_eq!(ready, [nodes[1].name()]);
    let cluster = now.get(&capi::cluster_id("default", "demo")).unwrap();
    assert_eq!(status::headline(cluster).unwrap().reason, "NodeNotReady");

    let unseen = status::with_live_nodes(&seen, Err("no answer"));
    assert!(unseen.of_kind("Machine").all(|machine| status::headline(machine).unwrap().status == "Unknown"));
}
