//! The Lease that keeps two runs apart.

use ctl::{
    capi::Contract,
    manifest::{Object, ObjectId},
};
use rustix::process::Signal;
use serde_json::json;

use crate::support::{
    eventually, exists,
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
    assert!(left.number("/spec/leaseDurationSeconds") < Some(15));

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
