//! `hibernate` and `wake` on a cluster whose control plane runs on machines. `addons.rs` has a hosted one.

use ctl::{
    capi::{self, Contract},
    k8s::Query,
};
use serde_json::json;

use crate::support::{
    management::kill_after_write,
    names,
    provider::{DESTROY, PROVISION, Scene},
};

#[tokio::test]
async fn the_workers_go_and_come_back_in_their_sizes_wherever_a_run_is_killed() {
    let mut scene = Scene::new(Contract::V1beta2, "hibernation").await;
    scene.workspace.set("FAKE_PASSWORD", "cloud-password");
    let workspace = &scene.workspace;
    workspace.write("template.yaml", include_str!("../fixtures/cluster-template.yaml"));
    workspace.write(
        "install-config.yaml",
        "{apiVersion: v1, metadata: {name: demo, namespace: hibernation}, kubernetesVersion: v1.33.0, controlPlane: {replicas: 1},
          platform: {fake: {region: north, defaultMachinePlatform: {type: small}}}, template: {from: template.yaml},
          compute: [{name: a, replicas: 2}, {name: b, replicas: 1, autoscaling: {min: 1, max: 5}}]}",
    );
    workspace.ok(PROVISION).await;
    let scaled = scene.id("MachineDeployment", "demo-b");
    scene.client.patch(&scaled, &json!({"spec": {"replicas": 3}})).await.unwrap();
    workspace.ok(PROVISION).await;
    let machines = || names(&scene.client, Query::all(capi::GROUP, "Machine").within("hibernation"));
    let is_autoscaled = async || capi::is_autoscaled(&scene.client.get(&scaled).await.unwrap().unwrap());
    let before = machines().await;
    assert_eq!(before.len(), 6);

    for writes in 0.. {
        let slept = kill_after_write(workspace, &scene.proxy, "hibernate demo", writes).await;
        let running = workspace.ok("hibernate demo -o json").await.json()["stillRunning"][0].clone();
        assert_eq!(
            (running, machines().await, is_autoscaled().await),
            (json!("the control plane, on 1 machine"), vec!["demo-cp-0".into()], false)
        );
        let woke = kill_after_write(workspace, &scene.proxy, "wake demo", writes).await;
        workspace.ok("wake demo").await;
        assert_eq!((&machines().await, is_autoscaled().await), (&before, true), "after {writes} writes");
        if slept.and(woke).is_some() {
            break;
        }
    }
    assert_eq!(workspace.ok("wake demo -o json").await.json()["changed"], false);
    assert_eq!(workspace.ok(&format!("{PROVISION} -o json")).await.json()["changed"], false);

    workspace.write(
        "install-config.yaml",
        workspace.read("install-config.yaml").replace(", autoscaling: {min: 1, max: 5}", ""),
    );
    workspace.ok(PROVISION).await;
    assert!(!is_autoscaled().await, "bounds that `wake` put back are still ours to remove");

    workspace.ok("hibernate demo").await;
    workspace.run(PROVISION).await.expect(3, "is hibernated");
    workspace.ok(DESTROY).await;
    assert_eq!(scene.objects().await, [""; 0]);
}
