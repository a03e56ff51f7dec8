//! What a drain is predicted to do.

use ctl::{
    manifest::Object,
    workload::disruption::{Drain, Workloads},
};
use serde_json::{Value, json};

fn object(kind: &str, name: &str, mut fields: Value) -> Object {
    json_patch::merge(
        &mut fields,
        &json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": "a"}}),
    );
    fields.into()
}

fn node(name: &str, spec: Value) -> Object {
    let status = json!({"allocatable": {"cpu": "2"}, "conditions": [{"type": "Ready", "status": "True"}]});
    object(
        "Node",
        name,
        json!({"metadata": {"labels": {"kubernetes.io/hostname": name}}, "spec": spec, "status": status}),
    )
}

/// Its app, and its controller if it has one, are named as it is up to the dash.
fn pod(name: &str, controller: Option<&str>, node: &str, mut spec: Value) -> Object {
    let app = name.split('-').next().unwrap();
    let owners =
        controller.map(|kind| [json!({"apiVersion": "v1", "kind": kind, "name": app, "uid": app, "controller": true})]);
    spec["nodeName"] = node.into();
    let status = json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]});
    object(
        "Pod",
        name,
        json!({"metadata": {"labels": {"app": app}, "ownerReferences": owners}, "spec": spec, "status": status}),
    )
}

fn budget(app: &str, mut spec: Value) -> Object {
    spec["selector"] = json!({"matchLabels": {"app": app}});
    object("PodDisruptionBudget", app, json!({"spec": spec}))
}

fn pair(app: &str, nodes: [&str; 2], spec: Value) -> Vec<Object> {
    Vec::from_iter((0..2).map(|at| pod(&format!("{app}-{at}"), Some("StatefulSet"), nodes[at], spec.clone())))
}

/// What is said about the replacement of node `one`, in a cluster that also has `other`.
fn predict(other: Value, objects: Vec<Object>, surges: bool) -> Vec<String> {
    let workloads = Workloads::new([vec![node("one", json!({})), node("other", other)], objects].concat());
    let found = workloads.predict(&[Drain { node: "one".into(), is_replaced: true, surges, ..Drain::default() }]);
    let lists = found.iter().flat_map(|it| [&it.down, &it.loses_data, &it.not_recreated, &it.blocked_for_ever]);
    lists.flatten().map(ToString::to_string).collect()
}

#[test]
fn it_names_what_goes_down_or_is_lost_and_nothing_that_only_moves() {
    let scratch = json!({"volumes": [{"name": "cache", "emptyDir": {}}]});
    let mut pods = vec![
        pod("lone-0", Some("StatefulSet"), "one", json!({})),
        pod("bare", None, "one", json!({})),
        pod("agent-0", Some("DaemonSet"), "one", scratch.clone()),
        pod("batch-0", Some("Job"), "one", json!({})),
        pod("elsewhere", None, "other", scratch.clone()),
        budget("guarded", json!({"minAvailable": "50%"})),
    ];
    pods.extend(pair("spread", ["one", "other"], scratch));
    pods.extend(pair("crowded", ["one", "one"], json!({})));
    pods.extend(pair("guarded", ["one", "one"], json!({})));
    let expected = [
        "StatefulSet a/lone (it has one replica)",
        "StatefulSet a/crowded (all its ready replicas go at once)",
        "Pod a/spread-0 (emptyDir cache)",
        "Pod a/bare (it has no controller)",
    ];
    assert_eq!(predict(json!({}), pods, false), expected);
}

#[test]
fn a_budget_blocks_for_ever_if_it_allows_nothing() {
    for (spec, blocks) in [
        (json!({"maxUnavailable": 0}), true),
        (json!({"minAvailable": 2}), true),
        (json!({"minAvailable": "51%"}), true),
        (json!({"maxUnavailable": "1%"}), false),
        (json!({"minAvailable": 1}), false),
    ] {
        let objects = [pair("web", ["one", "other"], json!({})), vec![budget("web", spec.clone())]].concat();
        let expected = Vec::from_iter(blocks.then_some("PodDisruptionBudget a/web (it allows no eviction)"));
        assert_eq!(predict(json!({}), objects, true), expected, "{spec}");
    }
}

#[test]
fn pods_that_fit_nowhere_else_are_down_unless_a_successor_comes_first() {
    let large = json!({"containers": [{"name": "a", "resources": {"requests": {"cpu": "2500m"}}}]});
    let tainted = json!({"taints": [{"key": "special", "effect": "NoSchedule"}]});
    let pinned = json!({"nodeSelector": {"kubernetes.io/hostname": "one"}});
    let expected = [
        "StatefulSet a/web (its pods fit on no other node)",
        "PodDisruptionBudget a/web (the pods that it lets go first fit on no other node)",
    ];
    for (other, spec, fits_on_successor) in
        [(json!({}), large, true), (tainted, json!({}), true), (json!({}), pinned, false)]
    {
        let objects = [pair("web", ["one", "one"], spec), vec![budget("web", json!({"minAvailable": 1}))]].concat();
        assert_eq!(predict(other.clone(), objects.clone(), false), expected);
        assert_eq!(predict(other, objects, true).is_empty(), fits_on_successor);
    }
}
