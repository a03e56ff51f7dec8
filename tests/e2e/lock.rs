//! The Lease that keeps two runs apart.

use ctl::{
    capi::Contract,
    manifest::{Object, ObjectId},
};
use rustix::process::Signal;
use serde_json::json;
use tokio::io::AsyncWriteExt;

use crate::support::{
    DeleteByName, eventually, exists,
    management::Management,
    provider::{PROVISION, Scene},
    workspace::Running,
};

fn lease(scene: &Scene) -> ObjectId {
    ObjectId::new("coordination.k8s.io", "Lease", &scene.namespace, "demo-ctl")
}

async fn holding(namespace: &str) -> (Scene, Running) {
    let scene = Scene::new(Contract::V1beta2, namespace).await;
    scene.configure("hooks: {preProvision: [./hook, preProvision]}");
    scene.workspace.write("hold-preProvision", "");
    let run = scene.workspace.spawn(PROVISION);
    eventually("the hook runs", async || scene.workspace.path("preProvision.json").exists()).await;
    (scene, run)
}

#[tokio::test]
async fn a_second_runner_is_told_the_holder_or_waits_its_turn() {
    let (scene, mut first) = holding("lock-held").await;
    let holder = format!("`ctl provision` as process {} on ", first.pid());
    scene.workspace.run(&format!("{PROVISION} --dir second")).await.expect(9, &holder);
    scene
        .workspace
        .run("destroy cluster demo -n lock-held --dir second --yes --lock-timeout 1s")
        .await
        .expect(9, &holder);
    scene.workspace.ok(&format!("{PROVISION} --dir second --dry-run")).await;

    let mut second = scene.workspace.spawn(&format!("{PROVISION} --dir second --lock-timeout 5m"));
    second.until_it_says("is held by").await;
    std::fs::remove_file(scene.workspace.path("hold-preProvision")).unwrap();
    first.finish().await.expect(0, "");
    second.finish().await.expect(0, "");
    assert_eq!(scene.finished_hooks(), ["preProvision"]);
    assert!(!exists(&scene.client, &lease(&scene)).await);
}

#[tokio::test]
async fn a_signal_releases_it_and_the_lock_of_a_dead_run_elsewhere_expires() {
    let (scene, run) = holding("lock-expiry").await;
    let mut left = scene.client.get(&lease(&scene)).await.unwrap().unwrap().without_server_fields();
    run.signal(Signal::TERM).await.expect(143, "");
    assert!(!exists(&scene.client, &lease(&scene)).await);
    assert!(left["spec"]["leaseDurationSeconds"].as_u64() < Some(15));

    std::fs::remove_file(scene.workspace.path("hold-preProvision")).unwrap();
    left.set_annotation("ctl.cluster.x-k8s.io/process", "another-host 1@1");
    left.set(&["spec", "renewTime"], format!("{:.6}", jiff::Timestamp::now()));
    scene.client.create(&left).await.unwrap();
    let mut run = scene.workspace.spawn(&format!("{PROVISION} --lock-timeout 2m"));
    run.until_it_says("is held by").await;
    run.finish().await.expect(0, "");
}

#[tokio::test]
async fn of_two_runs_that_start_together_only_one_runs_each_hook() {
    let scene = Scene::new(Contract::V1beta2, "lock-race").await;
    scene.configure("hooks: {preProvision: [./hook, preProvision], infraReady: [./hook, infraReady]}");
    let run = async |dir| scene.workspace.ok(&format!("{PROVISION} --dir {dir} --lock-timeout 2m")).await;
    tokio::join!(run("first"), run("second"));
    assert_eq!(scene.finished_hooks(), ["preProvision", "infraReady"]);
}

#[tokio::test]
async fn a_run_that_loses_its_lock_stops() {
    let (scene, mut run) = holding("lock-lost").await;
    let mut taken = Object::from(json!({"spec": {"holderIdentity": "a rival"}}));
    taken.set_annotation("ctl.cluster.x-k8s.io/process", "another-host 1@1");
    scene.client.patch(&lease(&scene), &taken).await.unwrap();
    run.finish().await.expect(9, "a rival took it");
    assert!(exists(&scene.client, &lease(&scene)).await);
}

#[tokio::test]
async fn a_run_whose_lease_is_deleted_stops() {
    let (scene, mut run) = holding("lock-deleted").await;
    scene.client.delete(&lease(&scene)).await.unwrap();
    run.finish().await.expect(9, "Lease lock-deleted/demo-ctl was deleted");
    assert_eq!(scene.get("Cluster", "demo").await, None);
}

#[tokio::test]
async fn it_is_held_while_a_prompt_waits() {
    let management = Management::with_small_providers("lock-prompt").await;
    let (workspace, client) = (&management.workspace, &management.client);
    for file in ["core-components.yaml", "metadata.yaml"] {
        let text = workspace.read(&format!("releases/cluster-api/v1.0.0/{file}"));
        workspace.write(&format!("releases/cluster-api/v1.0.1/{file}"), text);
    }
    workspace.ok("bundle create --core cluster-api:v1.0.0 -b - -c - --output older.yaml").await;
    workspace.ok("init --core cluster-api:v1.0.1 -b - -c - --wait-providers=false").await;
    let mut asking = workspace.spawn_on_a_terminal("upgrade apply --bundle older.yaml --wait-providers=false");
    asking.until_it_says("Go ahead?").await;

    let id = ObjectId::new("coordination.k8s.io", "Lease", "kube-system", "ctl-providers");
    let renewed = async || client.get(&id).await.unwrap().unwrap()["spec"]["renewTime"].clone();
    let before = renewed().await;
    eventually("the Lease is renewed", async || renewed().await != before).await;
    workspace.run("upgrade apply --contract v1beta2 --wait-providers=false").await.expect(9, "another ctl holds it");
    asking.stdin().write_all(b"y").await.unwrap();
    asking.finish().await.expect(0, "");
}
