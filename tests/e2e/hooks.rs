//! What hooks get, when they run again, and how they fail.

use ctl::capi::Contract;
use serde_json::json;

use crate::support::{
    DeleteByName, eventually,
    provider::{ALL_HOOKS, PROVISION, Scene},
};

#[tokio::test]
async fn a_hook_gets_the_cluster_as_json_and_runs_again_only_for_new_input() {
    let scene = Scene::new(Contract::V1beta2, "hook-input").await;
    let workspace = &scene.workspace;
    scene.configure(&format!("{ALL_HOOKS}baseDomain: example.test"));
    workspace.ok(PROVISION).await;
    let expected = json!({
        "formatVersion": 1,
        "hook": "postProvision",
        "cluster": {"name": "demo", "namespace": "hook-input", "platform": "fake", "baseDomain": "example.test"},
        "endpoint": {"host": "127.0.0.1", "port": 9},
        "machines": [{"name": "demo-master-0", "role": "control-plane", "phase": "Provisioned", "addresses": [{"type": "InternalIP", "address": "192.0.2.7"}]}],
        "kubeconfig": workspace.path("clusters/demo/auth/kubeconfig"),
        "managementKubeconfig": workspace.path(".kube/config"),
        "managementContext": "test",
        "dir": workspace.path("clusters/demo"),
    });
    assert_eq!(workspace.json("postProvision.json"), expected);
    assert_eq!(workspace.json("bootstrapData.json")["bootstrapData"], json!({"master": "given-in-the-file"}));

    workspace.write(
        "install-config.yaml",
        workspace.read("install-config.yaml").replace("infraReady]", "infraReady, --new]"),
    );
    scene.client.delete(&scene.id("Secret", "demo-master")).await.unwrap();
    workspace.ok(PROVISION).await;
    assert_eq!(scene.finished_hooks()[4..], ["infraReady", "bootstrapData"]);
    assert_eq!(
        scene.get("Secret", "demo-master").await.unwrap().secret_text("value").unwrap(),
        "rewritten-by-the-hook"
    );
}

#[tokio::test]
async fn a_failing_hook_stops_the_run_with_its_last_words() {
    let scene = Scene::new(Contract::V1beta2, "hook-failure").await;
    scene.workspace.script("fail", "echo 'zone not found' >&2; exit 42");
    scene.configure("hooks: {infraReady: [./fail]}");
    let run = scene
        .workspace
        .run(PROVISION)
        .await
        .expect(6, "hook infraReady")
        .expect(6, "exit status: 42")
        .expect(6, "| zone not found");
    assert_eq!((run.stdout.as_str(), scene.get("Machine", "demo-master-0").await), ("", None));

    scene.configure("hooks: {bootstrapData: [echo, not-json-but-secret]}");
    assert!(
        !scene
            .workspace
            .run(PROVISION)
            .await
            .expect(6, "must print nothing, or JSON")
            .stderr
            .contains("not-json-but-secret")
    );
}

#[tokio::test]
async fn a_hook_past_its_deadline_is_killed_with_its_children() {
    let scene = Scene::new(Contract::V1beta2, "hook-deadline").await;
    scene.workspace.script("hang", "tail -f \"$PWD/clusters/demo/ctl.log\" >/dev/null & echo $! > child; wait");
    scene.configure("hooks: {preProvision: [./hang]}\ntimeouts: {hooks: 2s}");
    scene.workspace.run(PROVISION).await.expect(7, "(timeouts.hooks). Still pending:\n  Run hook preProvision");
    assert!(scene.workspace.path("child").exists());
    eventually("the hook's child is gone", async || scene.workspace.processes().is_empty()).await;

    scene.configure("hooks: {preProvision: [./hang]}");
    let run = scene.workspace.spawn(PROVISION);
    eventually("the hook has a child", async || !scene.workspace.processes().is_empty()).await;
    run.signal(rustix::process::Signal::KILL).await;
    eventually("it goes with ctl", async || scene.workspace.processes().is_empty()).await;
}

#[tokio::test]
async fn a_hook_may_leave_a_daemon_running() {
    let scene = Scene::new(Contract::V1beta2, "hook-daemon").await;
    scene.workspace.script("daemon", "tail -n 0 -f \"$PWD/clusters/demo/.gitignore\" >/dev/null &");
    scene.configure("hooks: {preProvision: [./daemon]}");
    scene.workspace.ok(PROVISION).await;
    assert_eq!(scene.workspace.processes().len(), 1);
}
