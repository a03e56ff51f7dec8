//! What the last release has made is changed and destroyed by this one. `hosted.rs` has a hosted control plane of it.

use ctl::{
    addons::AddonRecord,
    capi::{self, Contract},
    cluster::ClusterRecord,
    k8s::Query,
    manifest::{Object, ObjectId},
};
use serde_json::{Value, json};

use crate::{
    day2::{edit, scene},
    support::{
        DeleteByName, apply, eventually, exists,
        management::Management,
        names, needs,
        provider::{DESTROY, PROVISION, Scene},
        secret,
        server::client_for,
        token_of,
        workspace::Workspace,
    },
};

const SETTINGS: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}";
const ADDON: &str = "addons: [{name: a, target: management, manifests: [settings.yaml]}]";

async fn stored(scene: &Scene, name: &str, key: &str) -> Value {
    serde_json::from_str(scene.get("ConfigMap", name).await.unwrap()["data"][key].as_str().unwrap()).unwrap()
}

/// Leaves a cluster as format 1 would have: with no UIDs in its records, and no owner's mark on its objects.
async fn rewrite_in_format_1(scene: &Scene) {
    for (name, key, list) in
        [("demo-ctl", "record.json", "created"), ("demo-ctl.management.a", "inventory.json", "objects")]
    {
        let mut record = Object::from(stored(scene, name, key).await);
        let mut entries = record.remove("", "objects").unwrap();
        for entry in entries.as_array_mut().unwrap() {
            entry.as_object_mut().unwrap().remove("uid");
            let unmarked = json!({"metadata": {"annotations": {"ctl.cluster.x-k8s.io/owner": null}}});
            scene.client.patch(&serde_json::from_value(entry.clone()).unwrap(), &unmarked).await.unwrap();
        }
        record.remove("", "recordUid");
        record.set(&[list], entries);
        record.set(&["formatVersion"], 1);
        scene.client.patch(&scene.id("ConfigMap", name), &json!({"data": {key: record.to_string()}})).await.unwrap();
    }
}

#[tokio::test]
async fn the_samples_of_format_1_lose_nothing_in_format_2() {
    let scene = Scene::new(Contract::V1beta2, "samples").await;
    let client = &scene.client;
    apply(client, "{apiVersion: v1, kind: Namespace, metadata: {name: samples}}").await;
    for (name, label, key, sample) in [
        ("demo-ctl", "record-of", "record.json", include_str!("../compat/record.json")),
        ("demo-ctl.cluster.workload", "inventory-of", "inventory.json", include_str!("../compat/addon-inventory.json")),
    ] {
        let mut config_map = Object::new("v1", "ConfigMap", "samples", name);
        config_map.set_label(&format!("ctl.cluster.x-k8s.io/{label}"), "demo");
        let migrate = async |config_map: &Object| match key {
            "record.json" => ClusterRecord::parse(client, config_map)?.save().await,
            _ => AddonRecord::parse(client, config_map)?.save().await,
        };
        config_map.set(&["data", key], sample.replace(r#""formatVersion": 1"#, r#""formatVersion": 4"#));
        assert!(format!("{:#}", migrate(&config_map).await.unwrap_err()).contains("use a newer ctl"));
        config_map.set(&["data", key], sample);
        migrate(&config_map).await.unwrap();

        let (mut migrated, sample) = (stored(&scene, name, key).await, serde_json::from_str::<Value>(sample).unwrap());
        for entry in migrated["objects"].as_array_mut().unwrap() {
            assert_eq!(entry.as_object_mut().unwrap().remove("inherited"), Some(true.into()));
        }
        for (field, value) in sample.as_object().unwrap() {
            match field.as_str() {
                "formatVersion" => assert_eq!(migrated[field], 2),
                "created" => assert_eq!(migrated["objects"], *value),
                "cluster" => assert_eq!(migrated[field]["name"], value["name"]),
                _ => assert_eq!(migrated[field], *value, "{field}"),
            }
        }
    }
}

#[tokio::test]
async fn records_of_format_1_get_the_uids_of_what_is_still_ours() {
    let scene = Scene::new(Contract::V1beta2, "format-1").await;
    scene.workspace.write("settings.yaml", SETTINGS);
    scene.workspace.write("capi/lost.yaml", secret("format-1", "lost", "ours"));
    scene.supply_kubeconfig();
    scene.configure(ADDON);
    scene.workspace.ok(PROVISION).await;
    rewrite_in_format_1(&scene).await;
    scene.client.delete(&scene.id("Secret", "lost")).await.unwrap();
    let theirs = ctl::manifest::parse(&secret("format-1", "lost", "theirs")).unwrap();
    scene.client.create(&theirs[0]).await.unwrap();
    std::fs::remove_file(scene.workspace.path("capi/lost.yaml")).unwrap();

    scene.workspace.ok(PROVISION).await;
    let record = stored(&scene, "demo-ctl", "record.json").await;
    let entry = record["objects"].as_array().unwrap().iter().find(|entry| entry["kind"] == "FakeCluster").unwrap();
    assert_eq!(record["formatVersion"], 2);
    assert_eq!(entry["uid"], scene.get("FakeCluster", "demo").await.unwrap().uid());

    rewrite_in_format_1(&scene).await;
    scene.workspace.ok(DESTROY).await;
    assert_eq!(scene.objects().await, ["Secret/lost"]);
}

#[tokio::test]
#[ignore = "needs CTL_RELEASED_BIN"]
async fn its_cluster_on_a_management_cluster_is_changed_and_destroyed() {
    let scene = scene("released").await;
    let (workspace, released) = (&scene.workspace, needs::released_ctl());
    let pool = |name, size| format!("[{{name: {name}, replicas: 1, platform: {{fake: {{type: {size}}}}}}}]");
    workspace.write("settings.yaml", SETTINGS);
    scene.supply_kubeconfig();
    let kubeconfig = "manifests: [capi/kubeconfig.json]";
    edit(&scene, "v1.33.0", &pool("a", "small"), &format!("{kubeconfig}\n{ADDON}"));
    workspace.ok_with(&released, PROVISION).await;
    apply(&scene.client, &secret("released", "theirs", "theirs")).await;

    assert_eq!(workspace.ok(&format!("{PROVISION} --diff -o json")).await.json()["differences"], json!([]));
    assert_eq!(workspace.ok(&format!("{PROVISION} -o json")).await.json()["changed"], false);
    edit(&scene, "v1.34.0", &pool("b", "large"), kubeconfig);
    workspace.ok(&format!("{PROVISION} --yes")).await;
    let objects = scene.objects().await;
    assert!(!objects.iter().any(|object| object.contains("/demo-a") || object.ends_with("/settings")), "{objects:?}");
    workspace.ok(DESTROY).await;
    assert_eq!(scene.objects().await, ["Secret/theirs"]);
    assert_eq!(token_of(&scene.client, "released", "theirs").await.unwrap(), "theirs");
}

#[tokio::test]
#[ignore = "needs CTL_RELEASED_BIN"]
async fn its_cluster_is_destroyed_with_no_run_between() {
    let scene = scene("released-destroyed").await;
    scene.workspace.ok_with(&needs::released_ctl(), PROVISION).await;
    scene.workspace.ok(DESTROY).await;
    assert!(!exists(&scene.client, &ObjectId::namespace("released-destroyed")).await);
}

#[tokio::test]
#[ignore = "needs CTL_RELEASED_BIN"]
async fn its_providers_are_upgraded_rolled_back_and_deleted() {
    let management = Management::with_small_providers("released").await;
    let (workspace, client) = (&management.workspace, &management.client);
    let init = "init --core cluster-api:v1.0.0 -b - -c - -i fake --wait-providers=false";
    workspace.ok_with(&needs::released_ctl(), init).await;
    apply(client, &secret("cluster-api-system", "theirs", "theirs")).await;

    assert_eq!(workspace.ok(&format!("{init} -o json")).await.json()["changed"], false);
    workspace.ok("upgrade apply --contract v1beta2 --wait-providers=false").await;
    workspace.ok("upgrade rollback --wait-providers=false").await;
    workspace.ok("delete --all --include-crd --include-namespace").await;
    eventually("only the namespace with their Secret is left", async || management.installed().await.len() == 1).await;
    assert_eq!(token_of(client, "cluster-api-system", "theirs").await.unwrap(), "theirs");
    assert!(!exists(client, &ObjectId::crd(capi::CLUSTER_CRD)).await);
}

#[tokio::test]
#[ignore = "needs CTL_RELEASED_BIN"]
async fn its_asset_directory_is_changed_and_destroyed() {
    let workspace = Workspace::new().with_programs();
    let head = "apiVersion: v1\nmetadata: {name: demo}\nplatform: {local: {}}\n";
    let addon = |name: &str| {
        workspace.write("settings.yaml", SETTINGS.replace("settings", name));
        workspace
            .write("c.yaml", format!("{head}addons: [{{name: a, namespace: default, manifests: [settings.yaml]}}]"));
    };
    addon("before");
    workspace.ok_with(&needs::released_ctl(), "provision -f c.yaml").await;
    workspace.write("clusters/demo/notes.txt", "mine");

    addon("after");
    workspace.ok("provision -f c.yaml").await;
    let inside = client_for(&workspace.path("clusters/demo/auth/kubeconfig")).await;
    let held = names(&inside, Query::all("", "ConfigMap").within("default")).await;
    assert!(held.contains(&"after".into()) && !held.contains(&"before".into()), "{held:?}");
    workspace.ok("destroy -f c.yaml --yes").await;
    assert_eq!((workspace.processes(), workspace.read("clusters/demo/notes.txt")), (vec![], "mine".into()));
    assert!(["auth", "plane", "local"].iter().all(|part| !workspace.path("clusters/demo").join(part).exists()));
}
