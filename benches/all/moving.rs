//! `move` of 50 clusters, beside clusterctl.

use std::time::Instant;

use ctl::{
    capi,
    k8s::{Client, Query},
    manifest::{ADMISSION_GROUP, Object, WEBHOOK_KINDS},
};
use futures::future::join_all;
use serde_json::{Value, json};

use crate::support::{
    management::{Management, clusterctl, real_providers},
    names, needs, set_status,
};

const CLUSTERS: usize = 50;
const TARGET: f64 = 0.5;
const INFRASTRUCTURE: &str = "infrastructure.cluster.x-k8s.io";

/// No controller runs, so nothing would answer the webhooks.
async fn plane(name: &str, data: &std::path::Path) -> Management {
    let management = Management::with_real_providers(name, data).await;
    management.workspace.ok(&format!("init {} --wait-providers=false", real_providers("v1.13.5"))).await;
    let client = management.server.client().await;
    for object in client.snapshot(&WEBHOOK_KINDS.map(|kind| Query::all(ADMISSION_GROUP, kind))).await.unwrap().all() {
        client.delete_exactly(&object.id(), object.uid(), ctl::k8s::Propagation::Background).await.unwrap();
    }
    management
}

/// A Cluster with its infrastructure, two Secrets, and three Machines with theirs: ten objects.
async fn create_cluster(client: &Client, namespace: &str, name: &str) {
    let create = async |api_version: &str, kind: &str, name: &str, owner: Option<&Object>, spec: Value| {
        let mut object = Object::new(api_version, kind, namespace, name);
        object.set(&["metadata", "ownerReferences"], Vec::from_iter(owner.map(Object::as_owner)));
        object.set(&[if kind == "Secret" { "stringData" } else { "spec" }], spec);
        client.create(&object).await.unwrap()
    };
    let (core, infrastructure) = (format!("{}/v1beta2", capi::GROUP), format!("{INFRASTRUCTURE}/v1beta2"));
    let reference = |kind: &str, name: &str| json!({"apiGroup": INFRASTRUCTURE, "kind": kind, "name": name});
    let in_memory = json!({"backend": {"inMemory": {}}});
    let cluster =
        create(&core, "Cluster", name, None, json!({"infrastructureRef": reference("DevCluster", name)})).await;
    create(&infrastructure, "DevCluster", name, Some(&cluster), in_memory.clone()).await;
    for purpose in ["ca", "kubeconfig"] {
        create("v1", "Secret", &format!("{name}-{purpose}"), Some(&cluster), json!({"value": "text"})).await;
    }
    for number in 0..3 {
        let own = format!("{name}-{number}");
        let spec = json!({"clusterName": name, "bootstrap": {"dataSecretName": "none"}, "infrastructureRef": reference("DevMachine", &own)});
        let machine = create(&core, "Machine", &own, Some(&cluster), spec).await;
        create(&infrastructure, "DevMachine", &own, Some(&machine), in_memory.clone()).await;
        set_status(client, &machine, json!({"nodeRef": {"name": own}})).await.unwrap();
    }
    let condition = json!({"type": "ControlPlaneInitialized", "status": "True", "reason": "Initialized", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"});
    let status = json!({"initialization": {"infrastructureProvisioned": true}, "conditions": [condition]});
    set_status(client, &cluster, status).await.unwrap();
}

pub async fn run() {
    let Some((programs, data)) = needs::for_benchmark("CTL_UPSTREAM_BIN").zip(needs::for_benchmark("CTL_TEST_DATA"))
    else {
        return;
    };
    let (source, target) = (plane("bench-move", &data).await, plane("bench-move-target", &data).await);
    let (from, to) = (source.server.client().await, target.server.client().await);
    let mut seconds = Vec::new();
    for tool in ["ctl", "clusterctl"] {
        from.create(&Object::new("v1", "Namespace", "", tool)).await.unwrap();
        join_all((0..CLUSTERS).map(async |number| create_cluster(&from, tool, &format!("c{number}")).await)).await;
        let [from_file, to_file] = [&source, &target].map(|side| side.server.kubeconfig.display().to_string());
        let (arguments, started) =
            (format!("move -n {tool} --kubeconfig {from_file} --to-kubeconfig {to_file}"), Instant::now());
        let mut run = if tool == "ctl" {
            source.workspace.spawn(&arguments)
        } else {
            clusterctl(&source.workspace, &programs, &arguments)
        };
        run.finish().await.expect(0, "");
        seconds.push(started.elapsed().as_secs_f64());
        assert_eq!(names(&to, Query::all(capi::GROUP, "Machine").within(tool)).await.len(), 3 * CLUSTERS);
    }
    let work = format!("move of {CLUSTERS} clusters, against clusterctl");
    crate::measure::compare(&work, seconds[0], seconds[1], "s", TARGET);
}
