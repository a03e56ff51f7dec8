//! `--selector`, `--waves`, and the gate between two waves.

use ctl::{capi::Contract, manifest::Object};
use serde_json::{Value, json};

use crate::support::{DeleteByName, promise::keep_shape, provider::Scene, server::Server, set_status};

const WAVES: &str = "provision -f fleet --waves stage=dev,prod";

/// Clusters `dev` and `prod`, with no machines. `api` stands for the API of both.
fn write_fleet(scene: &Scene, api: &Server) {
    let workspace = &scene.workspace;
    std::fs::remove_file(workspace.path("capi/master-0.yaml")).unwrap();
    let value = std::fs::read_to_string(&api.kubeconfig).unwrap();
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "${CLUSTER_NAME}-kubeconfig"}, "stringData": {"value": value}});
    workspace.write("capi/kubeconfig.json", secret.to_string());
    workspace
        .write("base.yaml", "{apiVersion: v1, metadata: {namespace: waves}, platform: {fake: {}}, manifests: [capi]}");
    for name in ["dev", "prod"] {
        let own = format!("extends: [../base.yaml]\nmetadata: {{name: {name}, labels: {{stage: {name}}}}}\n");
        workspace.write(&format!("fleet/{name}.yaml"), own);
    }
}

fn exit_codes(result: &Value) -> Value {
    result["clusters"].as_array().unwrap().iter().map(|cluster| cluster["exitCode"].clone()).collect()
}

#[tokio::test]
async fn a_wave_that_does_not_stay_healthy_stops_the_later_ones() {
    let (scene, api) = (Scene::new(Contract::V1beta2, "waves").await, Server::start("waves"));
    let (workspace, client) = (&scene.workspace, api.client().await);
    write_fleet(&scene, &api);

    workspace
        .run("provision -f fleet --waves stage=dev,prd")
        .await
        .expect(3, "fleet/prod.yaml: metadata.labels.stage is prod");
    workspace.run("provision -f fleet -l stage=qa").await.expect(3, "matches none of 2 clusters");
    workspace.write("fleet/torn.yaml", "apiVersion: [");
    workspace.run("destroy -f fleet -l stage=dev --yes").await.expect(3, "fleet/torn.yaml:1");
    std::fs::remove_file(workspace.path("fleet/torn.yaml")).unwrap();
    assert_eq!(scene.objects().await, [""; 0]);

    let mut run = workspace.spawn(&format!("{WAVES} --soak 10m -o json"));
    run.until_it_says("it is healthy so far").await;
    let node = Object::new("v1", "Node", "", "sick");
    client.apply(&node).await.unwrap();
    set_status(&client, &node, json!({"conditions": [{"type": "Ready", "status": "False"}]})).await.unwrap();
    let result = run.finish().await.expect(11, "the later waves were not touched: prod").json();
    keep_shape("provision in waves", &json!({"notTouched": result["notTouched"], "clusters": [result["clusters"][1]]}));
    assert!(result["clusters"][0]["error"].as_str().unwrap().contains("did not stay healthy"), "{result:#}");
    assert_eq!((exit_codes(&result), scene.get("Cluster", "prod").await), (json!([11, null]), None));

    // The rerun finds nothing to change in the first wave, and must not take that for health.
    let mut again = workspace.spawn(&format!("{WAVES} --soak 0"));
    again.until_it_says("node sick is not Ready").await;
    assert!(scene.get("Cluster", "prod").await.is_none());
    client.delete(&node.id()).await.unwrap();
    let table = again.finish().await.expect(0, "").stdout;
    assert!(table.contains("changed: new cluster") && table.contains("unchanged"), "{table}");

    workspace.write("fleet/dev.yaml", workspace.read("fleet/dev.yaml") + "hooks: {preProvision: ['false']}");
    for (flags, expected) in [("", json!([6, null])), ("--keep-going", json!([6, 0])), ("-l stage!=dev", json!([0]))] {
        assert_eq!(exit_codes(&workspace.run(&format!("{WAVES} {flags} -o json")).await.json()), expected, "{flags}");
    }
    for command in ["get clusters", "status --offline"] {
        let listed = workspace.ok(&format!("{command} -n waves -l stage=prod -o json")).await.json();
        assert_eq!(Vec::from_iter(listed["clusters"].as_array().unwrap().iter().map(|it| &it["name"])), ["prod"]);
    }
    workspace
        .run("upgrade apply --contract v1beta2 -f fleet --waves stage=dev,prod")
        .await
        .expect(2, "on one management cluster");
}
