//! Which deletions need a yes, and what a yes or a saved plan covers.

use ctl::{capi::Contract, manifest::ObjectId};
use serde_json::Value;

use crate::{
    day2::{edit, scene},
    support::{
        apply, exists,
        provider::{DESTROY, PROVISION, Scene, write_machine},
    },
};

pub const CLAIM: &str = "{accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}";

fn names_in(deletions: &Value) -> Vec<String> {
    let name = |id: &Value| Some(format!("{}/{}", id["kind"].as_str()?, id["name"].as_str()?));
    deletions.as_array().unwrap().iter().filter_map(|deletion| name(&deletion["object"])).collect()
}

fn with_pools(scene: &Scene, names: &[&str]) {
    let pools = Vec::from_iter(
        names.iter().map(|name| format!("{{name: {name}, replicas: 1, platform: {{fake: {{type: small}}}}}}")),
    );
    edit(scene, "v1.33.0", &format!("[{}]", pools.join(", ")), "");
}

#[tokio::test]
async fn the_volume_claim_of_a_dropped_addon_is_listed_everywhere_and_needs_a_yes() {
    let scene = Scene::new(Contract::V1beta2, "claims").await;
    let (workspace, listed) = (&scene.workspace, "PersistentVolumeClaim claims/data (");

    workspace.write(
        "db.yaml",
        format!("{{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {{name: data}}, spec: {CLAIM}}}"),
    );
    scene.supply_kubeconfig();
    scene.configure("addons: [{name: db, target: management, manifests: [db.yaml], wait: false}]");
    workspace.ok(PROVISION).await;
    // No controller runs here that would release it.
    let claim = scene.id("PersistentVolumeClaim", "data");
    scene.client.patch(&claim, &serde_json::json!({"metadata": {"finalizers": null}})).await.unwrap();

    scene.configure("");
    scene.proxy.take_writes();
    workspace.run(PROVISION).await.expect(2, listed).expect(2, "--yes");
    for preview in ["--dry-run", "--diff"] {
        assert!(workspace.ok(&format!("{PROVISION} {preview}")).await.stdout.contains(listed));
    }
    assert_eq!(scene.proxy.take_writes(), [""; 0]);

    let planned = workspace.ok(&format!("{PROVISION} --dry-run -o json")).await.json();
    let done = workspace.ok(&format!("{PROVISION} --yes -o json")).await.json();
    assert_eq!(done["deletions"], planned["deletions"]);
    assert_eq!(scene.get("PersistentVolumeClaim", "data").await, None);
}

#[tokio::test]
async fn a_saved_plan_approves_its_deletions_and_no_others() {
    let scene = scene("saved-plan").await;
    let workspace = &scene.workspace;
    with_pools(&scene, &["a", "b", "c"]);
    workspace.ok(PROVISION).await;
    with_pools(&scene, &["a", "b"]);
    workspace.ok(&format!("{PROVISION} --diff --save-plan plan.json")).await;

    with_pools(&scene, &["a"]);
    scene.proxy.take_writes();
    workspace.run(&format!("{PROVISION} --plan plan.json")).await.expect(2, "MachineDeployment saved-plan/demo-b");
    workspace.run("destroy -f install-config.yaml --plan plan.json").await.expect(2, "Cluster saved-plan/demo");
    assert_eq!(scene.proxy.take_writes(), [""; 0]);

    with_pools(&scene, &["a", "b"]);
    workspace.ok(&format!("{PROVISION} --plan plan.json")).await;
    assert_eq!(scene.get("MachineDeployment", "demo-c").await, None);

    // A pool of the same name is another pool.
    with_pools(&scene, &["a", "b", "c"]);
    workspace.ok(PROVISION).await;
    with_pools(&scene, &["a", "b"]);
    workspace.run(&format!("{PROVISION} --plan plan.json")).await.expect(2, "MachineDeployment saved-plan/demo-c");
}

#[tokio::test]
async fn a_saved_plan_replaces_no_other_file() {
    let scene = Scene::new(Contract::V1beta2, "plan-file").await;
    let before = scene.workspace.read("install-config.yaml");
    scene
        .workspace
        .run(&format!("{PROVISION} --dry-run --save-plan install-config.yaml"))
        .await
        .expect(2, "a saved plan");
    scene.workspace.run(&format!("{PROVISION} --plan install-config.yaml")).await.expect(3, "--save-plan wrote");
    assert_eq!(scene.workspace.read("install-config.yaml"), before);
}

#[tokio::test]
async fn a_pool_that_a_run_leaves_in_place_is_said_to_remain() {
    let scene = scene("remaining").await;
    let workspace = &scene.workspace;
    let own = "{apiVersion: cluster.x-k8s.io/v1beta2, kind: MachineDeployment, metadata: {name: own}, spec: {clusterName: demo, replicas: 0}}";
    workspace.write("own.yaml", own);
    with_pools(&scene, &["a", "b"]);
    workspace.write("install-config.yaml", workspace.read("install-config.yaml") + "manifests: [own.yaml]");
    workspace.ok(PROVISION).await;

    with_pools(&scene, &["a"]);
    let early = workspace.run("provision -f install-config.yaml --wait infrastructure --yes -o json").await;
    assert!(names_in(&early.expect(0, "they remain").json()["remains"]).contains(&"MachineDeployment/demo-b".into()));
    let run = workspace.run(&format!("{PROVISION} --yes -o json")).await;
    assert_eq!(names_in(&run.expect(0, "it came from `manifests`").json()["remains"]), ["MachineDeployment/own"]);
    assert_eq!(scene.get("MachineDeployment", "demo-b").await, None);
}

#[tokio::test]
async fn a_machine_that_leaves_the_manifests_remains_until_destroy() {
    let scene = Scene::new(Contract::V1beta2, "remaining-machine").await;
    write_machine(&scene.workspace, scene.contract, "master-1", "master");
    scene.workspace.ok(PROVISION).await;
    std::fs::remove_file(scene.workspace.path("capi/master-1.yaml")).unwrap();
    scene.workspace.run(&format!("{PROVISION} --yes")).await.expect(0, "Machine remaining-machine/demo-master-1 (");
    scene.workspace.ok(DESTROY).await;
    assert_eq!(scene.objects().await, [""; 0]);
}

#[tokio::test]
async fn the_claims_that_a_dropped_stateful_set_takes_along_need_a_yes() {
    let scene = Scene::new(Contract::V1beta2, "owned-claims").await;
    let template = "{metadata: {labels: {a: b}}, spec: {containers: [{name: db, image: db}]}}";
    let spec = format!("{{selector: {{matchLabels: {{a: b}}}}, template: {template}}}");
    scene
        .workspace
        .write("db.yaml", format!("{{apiVersion: apps/v1, kind: StatefulSet, metadata: {{name: db}}, spec: {spec}}}"));
    scene.supply_kubeconfig();
    scene.configure("addons: [{name: db, target: management, manifests: [db.yaml], wait: false}]");
    scene.workspace.ok(PROVISION).await;
    let set = scene.client.get(&ObjectId::new("apps", "StatefulSet", "owned-claims", "db")).await.unwrap().unwrap();
    let metadata = format!("{{name: data-db-0, namespace: owned-claims, ownerReferences: [{}]}}", set.as_owner());
    apply(
        &scene.client,
        &format!("{{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {metadata}, spec: {CLAIM}}}"),
    )
    .await;

    scene.configure("");
    scene.workspace.run(PROVISION).await.expect(2, "PersistentVolumeClaim owned-claims/data-db-0");
}

#[tokio::test]
async fn a_namespace_of_two_dropped_addons_waits_for_a_yes_and_then_goes() {
    let (scene, tools) = (Scene::new(Contract::V1beta2, "two-addons").await, ObjectId::namespace("two-addons-tools"));
    scene.supply_kubeconfig();
    let mut addons = Vec::new();
    for name in ["a", "b"] {
        scene
            .workspace
            .write(&format!("{name}.yaml"), format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}}}"));
        addons
            .push(format!("{{name: {name}, target: management, namespace: {}, manifests: [{name}.yaml]}}", tools.name));
        scene.configure(&format!("addons: [{}]", addons.join(", ")));
        scene.workspace.ok(PROVISION).await;
    }
    scene.configure("");
    for changes in [true, false] {
        let run = scene.workspace.run(&format!("{PROVISION} -o json")).await.expect(0, "only --yes deletes it");
        assert!(run.json()["changed"] == changes && exists(&scene.client, &tools).await);
    }
    scene.workspace.ok(&format!("{PROVISION} --yes")).await;
    assert!(!exists(&scene.client, &tools).await);
    assert_eq!(scene.get("ConfigMap", "demo-ctl.management.a").await, None);
}
