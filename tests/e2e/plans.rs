//! What a plan says, what a saved one binds, and what is checked before machines are touched.

use ctl::{capi, k8s::Query, manifest::Object};
use rustix::process::Signal;
use serde_json::json;

use crate::{
    day2::{ONE_POOL, PASSWORD, edit, machines_of, of_kind, scene, versions_of},
    support::{
        apply,
        promise::keep_shape,
        provider::{PROVISION, Scene},
        server::Server,
        set_status,
    },
};

const SAVE: &str = "--diff --save-plan plan.json";

fn provision(flags: &str) -> String {
    format!("{PROVISION} {flags}")
}

#[tokio::test]
async fn a_saved_plan_binds_the_file_and_the_cluster_and_holds_no_secret() {
    let mut scene = scene("bound").await;
    let follow = provision("--plan plan.json");
    scene.workspace.ok(&provision(SAVE)).await;
    scene.workspace.ok(&follow).await;

    let three = ONE_POOL.replace('2', "3");
    edit(&scene, "v1.33.0", &three, "");
    scene.workspace.ok(&provision(SAVE)).await;
    assert!(!scene.workspace.read("plan.json").contains(PASSWORD));
    assert!(
        scene.workspace.json("plan.json")["inputs"]["cluster bound/demo"]["Secret bound/demo-cloud"]
            .as_str()
            .unwrap()
            .starts_with("pbkdf2:")
    );
    scene.proxy.take_writes();
    edit(&scene, "v1.33.0", &ONE_POOL.replace('2', "1"), "");
    scene.workspace.run(&follow).await.expect(2, "MachineDeployment bound/demo-a has changed");
    edit(&scene, "v1.33.0", &three, "# A comment is no change.");
    scene.workspace.set("FAKE_PASSWORD", "another-password");
    scene.workspace.run(&follow).await.expect(2, "Secret bound/demo-cloud has changed");
    scene.workspace.set("FAKE_PASSWORD", PASSWORD);

    let (pool, cloud) = (scene.id("MachineDeployment", "demo-a"), scene.id("FakeCluster", "demo"));
    scene.client.set_field(&pool, &["spec", "replicas"], 5).await.unwrap();
    scene.client.set_field(&cloud, &["spec", "region"], "south").await.unwrap();
    let refused =
        scene.workspace.run(&follow).await.expect(2, "MachineDeployment demo-a is no longer as the plan shows it");
    refused.expect(2, "FakeCluster demo would change, and the plan does not show that");
    assert_eq!(scene.proxy.take_writes(), [""; 0]);

    scene.client.set_field(&pool, &["spec", "replicas"], 2).await.unwrap();
    scene.client.set_field(&cloud, &["spec", "region"], "north").await.unwrap();
    scene.workspace.ok(&follow).await;
    assert_eq!(machines_of(&scene, "demo-a").await.len(), 3);
    assert_eq!(scene.workspace.ok(&format!("{follow} -o json")).await.json()["changed"], false);
    scene.client.set_field(&pool, &["spec", "replicas"], 5).await.unwrap();
    scene.workspace.run(&follow).await.expect(2, "MachineDeployment demo-a is no longer as the plan shows it");
    scene.client.set_field(&pool, &["spec", "replicas"], 3).await.unwrap();

    // As 21cc062 saved it, a plan speaks of deletions alone.
    scene
        .workspace
        .write("plan.json", json!({"formatVersion": 1, "deletions": {"cluster bound/demo": []}}).to_string());
    edit(&scene, "v1.33.0", ONE_POOL, "");
    scene.workspace.ok(&follow).await;
    edit(&scene, "v1.33.0", &ONE_POOL.replace('2', "0"), "");
    scene.workspace.run(&follow).await.expect(2, "does not list these deletions");
}

#[tokio::test]
async fn the_summary_comes_first_and_shrinking_to_nothing_needs_a_yes() {
    let scene = scene("summed").await;
    let with_control_plane = |replicas: u8| {
        let text = scene.workspace.read("install-config.yaml");
        scene.workspace.write(
            "install-config.yaml",
            text.replace("controlPlane: {replicas: 1}", &format!("controlPlane: {{replicas: {replicas}}}")),
        );
    };
    with_control_plane(3);
    scene.workspace.ok(PROVISION).await;
    assert_eq!(scene.workspace.ok(&provision("--diff --exit-code")).await.stdout, "");

    edit(
        &scene,
        "v1.34.0",
        "[{name: a, replicas: 2, platform: {fake: {type: large}}}, {name: b, replicas: 1, platform: {fake: {type: gpu}}}]",
        "",
    );
    with_control_plane(3);
    let shown = scene.workspace.ok(&provision("--diff")).await.stdout;
    let summary = "For cluster summed/demo:
  Machines    control plane: 3 replaced, from v1.33.0 to v1.34.0
              a: 2 replaced, from v1.33.0 to v1.34.0
              b: 1 added
  Objects     6
  Deletions   1
";
    assert!(shown.starts_with(summary), "{shown}");
    assert!(shown.contains("-      size: small\n+      size: large\n"), "{shown}");

    edit(&scene, "v1.33.0", &ONE_POOL.replace('2', "0"), "");
    let result = scene.workspace.ok(&provision("--dry-run -o json")).await.json();
    let removed = Vec::from_iter(result["summary"]["machines"].as_array().unwrap().iter().map(|it| &it["removed"]));
    assert_eq!(removed, [2, 2]);
    let asked = scene.workspace.run(PROVISION).await.expect(2, "2 machines of FakeControlPlane summed/demo-cp");
    asked.expect(2, "2 machines of MachineDeployment summed/demo-a");
    scene.workspace.ok(&provision("--yes")).await;
    assert_eq!(of_kind(&scene, "Machine").await, ["demo-cp-0"]);
}

#[tokio::test]
async fn an_upgrade_goes_through_each_minor_under_one_plan_and_shows_as_unfinished_after_a_kill() {
    let scene = scene("stepped").await;
    scene.workspace.ok(PROVISION).await;
    edit(&scene, "v1.35.1", &ONE_POOL.replace("small", "large"), "upgradeVia: [v1.34.2]");
    scene.workspace.run(PROVISION).await.expect(3, "may name an image of one version");
    edit(&scene, "v1.35.1", ONE_POOL, "upgradeVia: [v1.34.2]");
    let shown = scene.workspace.ok(&provision(SAVE)).await.stdout;
    assert!(
        shown.contains("from v1.33.0 to v1.34.2") && shown.contains("then the same again, up to v1.35.1"),
        "{shown}"
    );

    scene.provider.direct(|script| script.holds = Some("demo-a"));
    let follow = provision("--plan plan.json");
    let mut run = scene.workspace.spawn(&follow);
    run.until_it_says("demo-a: 2 of 3 Machines are yet to be replaced").await;
    let log = run.signal(Signal::KILL).await.stderr;
    assert!(log.lines().all(|line| line.chars().count() <= 160), "{log}");
    assert_eq!(versions_of(&scene, "demo").await, ["v1.33.0", "v1.33.0", "v1.34.2", "v1.34.2"]);

    scene.workspace.write("step.yaml", scene.workspace.read("install-config.yaml").replace("v1.35.1", "v1.34.2"));
    let drift =
        scene.workspace.run("provision -f step.yaml --wait machines --diff --exit-code").await.expect(10, "waited for");
    assert!(drift.stdout.contains("2 of 3 Machines are yet to be replaced"), "{}", drift.stdout);
    assert_eq!(
        scene.workspace.ok("get clusters -n stepped -o json").await.json()["clusters"][0]["phase"],
        "RollingOut"
    );
    let status = scene.workspace.run("status -n stepped --offline").await.expect(11, "the fleet is not healthy");
    assert!(status.stdout.contains("demo") && status.stdout.contains("unhealthy"), "{}", status.stdout);

    scene.provider.direct(|script| script.holds = None);
    scene.workspace.ok(&format!("{follow} --lock-timeout 1m")).await;
    assert_eq!(versions_of(&scene, "demo").await, ["v1.35.1"; 3]);
    scene.workspace.ok(&provision("--diff --exit-code")).await;
}

/// Gives the scene's cluster an API of its own, and each Machine a Ready node there. The provider stops.
async fn with_nodes(scene: &Scene, workload: &Server) {
    scene.provider.stop();
    let mut secret = Object::new("v1", "Secret", &scene.namespace, "demo-kubeconfig");
    secret.set_secret_value("value", std::fs::read(&workload.kubeconfig).unwrap());
    scene.client.apply(&secret).await.unwrap();
    for machine in machines_of(scene, "demo").await {
        give_node(scene, workload, &machine, "True").await;
    }
}

async fn give_node(scene: &Scene, workload: &Server, machine: &Object, ready: &str) {
    let (client, node) = (workload.client().await, Object::new("v1", "Node", "", machine.name()));
    client.apply(&node).await.unwrap();
    set_status(&client, &node, json!({"conditions": [{"type": "Ready", "status": ready, "message": "it is silent"}]}))
        .await
        .unwrap();
    let conditions = [json!({"type": "NodeReady", "status": ready})];
    let status = json!({"phase": "Running", "nodeRef": {"name": node.name()}, "conditions": conditions});
    set_status(&scene.client, machine, status).await.unwrap();
}

const BLOCKED: &str = "
{apiVersion: v1, kind: Pod, metadata: {name: db, namespace: default, labels: {app: db}}, spec: {nodeName: demo-a-0, containers: [{name: a, image: a}]}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: db, namespace: default}, spec: {minAvailable: 1, selector: {matchLabels: {app: db}}}}";

#[tokio::test]
async fn each_check_refuses_before_the_first_write_and_one_machine_can_be_replaced() {
    let (scene, workload) = (scene("checked").await, Server::start("checked"));
    let client = workload.client().await;
    scene.workspace.ok(PROVISION).await;
    with_nodes(&scene, &workload).await;
    let status = scene.workspace.ok("status -f install-config.yaml --offline -o json").await.json();
    keep_shape("status", &status);

    apply(&client, BLOCKED).await;
    let pod = client.list(&Query::all("", "Pod")).await.unwrap().remove(0);
    set_status(&client, &pod, json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}))
        .await
        .unwrap();
    let workers = machines_of(&scene, "demo-a").await;
    give_node(&scene, &workload, &workers[1], "Unknown").await;
    scene.workspace.write("old.yaml", "{apiVersion: batch/v1beta1, kind: CronJob, metadata: {name: old}}");
    edit(&scene, "v1.34.0", ONE_POOL, "addons: [{name: old, manifests: [old.yaml]}]");
    scene.proxy.take_writes();
    let refused = scene.workspace.run(PROVISION).await.expect(3, "--skip-check addons,budgets,health");
    let refused = refused.expect(
        3,
        "budgets: PodDisruptionBudget default/db (it allows no eviction) would block the drain of node demo-a-0",
    );
    refused.expect(3, "health: Machine demo-a-1: node demo-a-1 is not Ready").expect(3, "addons: add-on old: CronJob");
    let result = scene
        .workspace
        .run(&provision("--dry-run --skip-check health,addons -o json"))
        .await
        .expect(3, "--skip-check budgets:")
        .json();
    assert_eq!(
        result["summary"]["disruption"][0]["notRecreated"],
        json!([{"object": "Pod default/db", "reason": "it has no controller"}])
    );
    // New machines of the same version may be what mends it.
    edit(&scene, "v1.33.0", &ONE_POOL.replace("small", "large"), "");
    scene.workspace.ok(&provision("--dry-run --skip-check budgets")).await;
    scene.workspace.run("machine replace demo-a-1 -f install-config.yaml").await.expect(3, "run `ctl provision` first");
    scene.workspace.write("new.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: new, namespace: default}}");
    edit(&scene, "v1.33.0", ONE_POOL, "addons: [{name: new, manifests: [new.yaml]}]");
    scene.workspace.run("machine replace demo-a-1 -f install-config.yaml").await.expect(3, "ConfigMap default/new");
    assert_eq!(scene.proxy.take_writes(), [""; 0]);

    edit(&scene, "v1.33.0", ONE_POOL, "");
    give_node(&scene, &workload, &workers[1], "True").await;
    let replace = |name: &str| format!("machine replace {name} -f install-config.yaml --wait machines");
    scene.workspace.run(&replace("demo-cp-0")).await.expect(3, "etcd would have no quorum");
    scene
        .workspace
        .run(&replace("demo-a-1"))
        .await
        .expect(2, "Machine checked/demo-a-1 (a new machine takes its place)");
    let mut run = scene.workspace.spawn(&format!("{} --yes", replace("demo-a-1")));
    run.until_it_says("1 of 2 nodes are Ready").await;
    assert_eq!(scene.get("Machine", "demo-a-1").await.unwrap().owners().count(), 0);

    // As its MachineSet would.
    let mut successor = workers[1].without_server_fields();
    successor.rename("demo-a-2");
    scene.client.apply(&successor).await.unwrap();
    give_node(&scene, &workload, &successor, "True").await;
    run.finish().await.expect(0, "");
    assert_eq!(of_kind(&scene, "Machine").await, ["demo-a-0", "demo-a-2", "demo-cp-0"]);

    scene.workspace.ok("alpha rollout pause pool/a -n checked").await;
    assert!(capi::is_paused(&scene.get("MachineDeployment", "demo-a").await.unwrap()));
}
