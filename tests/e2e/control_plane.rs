//! What `provision` does for one kind of control plane or another. The tests play that control plane's provider.

use ctl::{
    capi::{self, Contract},
    manifest::{Object, ObjectId},
};
use rustix::process::Signal;
use serde_json::json;

use crate::support::{
    DeleteByName, apply, eventually, exists,
    provider::{Cloud, PROVISION, Scene, crd},
};

const PREVIEW: &str = "provision -f install-config.yaml --dry-run";

/// A scene whose Cluster has a control plane of this kind.
async fn scene(namespace: &str, kind: &str) -> (Scene, ObjectId) {
    let (scene, group) = (Scene::new(Contract::V1beta2, namespace).await, capi::CONTROL_PLANE_GROUP);
    scene.client.converge_all(&[crd(Contract::V1beta2, group, kind)]).await.unwrap();
    let reference =
        format!("spec: {{controlPlaneRef: {{apiGroup: {group}, kind: {kind}, name: demo}}, infrastructureRef");
    let cluster = scene.workspace.read("capi/cluster.yaml").replace("spec: {infrastructureRef", &reference);
    let control_plane =
        format!("{{apiVersion: {group}/v1beta2, kind: {kind}, metadata: {{name: demo}}, spec: {{version: v1.34.3}}}}");
    scene.workspace.write("capi/cluster.yaml", format!("{cluster}---\n{control_plane}"));
    scene.provider.direct(|script| script.machines = Cloud::Stalls);
    (scene, ObjectId::new(group, kind, namespace, "demo"))
}

/// Runs `provision` as far as its wait for the machines.
async fn begin(scene: &Scene) {
    let mut run = scene.workspace.spawn(PROVISION);
    run.until_it_says("Wait for the machines").await;
    run.signal(Signal::INT).await;
}

fn condition(kind: &str, status: &str) -> serde_json::Value {
    json!({"conditions": [{"type": kind, "status": status}]})
}

#[tokio::test]
async fn the_encryption_key_is_made_once_and_no_edit_leaves_an_api_server_without_it() {
    let (scene, control_plane) = scene("encryption", "KubeadmControlPlane").await;
    let configure = |mode: &str| scene.configure(&format!("controlPlane: {{encryption: {mode}}}"));
    let set_status = async |id: &ObjectId, status| {
        scene.client.apply_status(&scene.client.get(id).await.unwrap().unwrap(), status).await.unwrap();
    };
    begin(&scene).await;
    let mut started = scene.get("Cluster", "demo").await.unwrap()["status"].clone();
    json_patch::merge(&mut started, &condition("ControlPlaneInitialized", "True"));
    scene.provider.stop();
    set_status(&scene.id("Cluster", "demo"), started).await;

    configure("true");
    scene.workspace.run(PREVIEW).await.expect(3, "provision with decryptOnly first");
    configure("decryptOnly");
    begin(&scene).await;
    let key = scene.get("Secret", "demo-encryption").await.unwrap();
    assert!(key.owners().any(|owner| owner.kind == "Cluster"));

    configure("true");
    set_status(&control_plane, json!({"replicas": 3, "upToDateReplicas": 2})).await;
    scene.workspace.run(PREVIEW).await.expect(3, "not every API server has the key yet");
    set_status(&control_plane, json!({"replicas": 3, "upToDateReplicas": 3})).await;
    begin(&scene).await;
    assert_eq!(scene.get("Secret", "demo-encryption").await.unwrap()["data"], key["data"]);

    configure("false");
    scene.workspace.run(PREVIEW).await.expect(3, "which it could no longer read");
    configure("true");
    scene.client.delete(&key.id()).await.unwrap();
    scene.workspace.run(PREVIEW).await.expect(3, "a new key could read no Secret");
}

#[tokio::test]
async fn an_outdated_machine_is_replaced_only_if_it_never_got_a_server() {
    let (scene, control_plane) = scene("unstarted", "KubeadmControlPlane").await;
    scene.workspace.write(".config/ctl/platforms/fake.yaml", "errors: [{says: no such image, remedy: name one}]");
    begin(&scene).await;
    scene.provider.stop();
    let owner = scene.client.get(&control_plane).await.unwrap().unwrap();
    let owner = json!({"apiVersion": owner.api_version(), "kind": owner.kind(), "name": "demo", "uid": owner.uid(), "controller": true});
    for (name, spec) in [
        ("current", json!({"version": "v1.34.3"})),
        ("started", json!({"version": "v1.34.1", "providerID": "fake://1"})),
        ("stuck", json!({"version": "v1.34.1"})),
    ] {
        let mut machine = Object::new("cluster.x-k8s.io/v1beta2", "Machine", &scene.namespace, name);
        machine.set_label(capi::CLUSTER_NAME, "demo");
        machine.set_label(capi::CONTROL_PLANE, "");
        machine.set(&["metadata", "ownerReferences"], json!([owner]));
        machine.set(&["spec"], spec);
        scene.client.create(&machine).await.unwrap();
    }
    let plan = scene.workspace.ok(&format!("{PREVIEW} -o json")).await.json()["deletions"].to_string();
    assert!(plan.contains("unstarted/stuck") && !plan.contains("unstarted/started"), "{plan}");

    let run = scene.workspace.spawn(PROVISION);
    eventually("the machine is gone", async || scene.get("Machine", "stuck").await.is_none()).await;
    run.signal(Signal::INT).await;
    for name in ["current", "started"] {
        assert!(exists(&scene.client, &scene.id("Machine", name)).await, "{name}");
    }
}

#[tokio::test]
async fn a_managed_control_plane_gives_the_kubeconfig_that_lasts() {
    let (scene, _) = scene("managed", "AWSManagedControlPlane").await;
    begin(&scene).await;
    for (name, text) in [("demo-kubeconfig", "for minutes"), ("demo-user-kubeconfig", "for good")] {
        let metadata = format!("{{name: {name}, namespace: managed}}");
        let secret = format!("{{apiVersion: v1, kind: Secret, metadata: {metadata}, stringData: {{value: {text}}}}}");
        apply(&scene.client, &secret).await;
        assert_eq!(scene.workspace.ok("get kubeconfig demo").await.stdout.trim(), text);
    }
    scene.workspace.run("get kubeconfig demo --ttl 1h").await.expect(3, "as with a managed control plane");
}

#[tokio::test]
async fn a_new_pool_cannot_start_on_an_older_minor_than_the_control_plane() {
    let scene = Scene::new(Contract::V1beta2, "held").await;
    scene.workspace.write("template.yaml", include_str!("../fixtures/cluster-template.yaml"));
    let config = "
apiVersion: v1
metadata: {name: demo, namespace: held}
kubernetesVersion: v1.34.3
template: {from: template.yaml}
platform: {fake: {region: north, password: unused}}
compute: [{name: old, version: v1.33.0, platform: {fake: {type: small}}}]";
    scene.workspace.write("install-config.yaml", config);
    scene.workspace.run(PREVIEW).await.expect(3, "pool demo-old does not run v1.33.0");
}
