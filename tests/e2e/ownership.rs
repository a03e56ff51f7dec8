//! What is ours to change and delete, and what is not. `foreign.rs` tries the same with random plans.

use ctl::{capi::Contract, manifest::ObjectId};
use serde_json::json;

use crate::support::{
    DeleteByName, apply, exists,
    management::Management,
    provider::{DESTROY, PROVISION, Scene},
    secret, token_of,
};

/// Two kinds of one group. The group prefers v1, which does not have Gadget.
pub fn kinds_in_two_versions(group: &str) -> String {
    let crd = |kind: &str, version: &str| {
        let plural = format!("{}s", kind.to_lowercase());
        let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
        let versions = json!([{"name": version, "served": true, "storage": true, "schema": schema}]);
        json!({
            "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("{plural}.{group}")},
            "spec": {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural}, "versions": versions},
        })
    };
    format!("{}\n---\n{}", crd("Widget", "v1"), crd("Gadget", "v1alpha1"))
}

#[tokio::test]
async fn a_kind_that_only_another_version_has_keeps_the_namespace_and_is_gathered() {
    let (scene, group) = (Scene::new(Contract::V1beta2, "other-version").await, "extras.cluster.x-k8s.io");
    scene.workspace.ok(PROVISION).await;
    apply(&scene.client, &kinds_in_two_versions(group)).await;
    let gadget = |metadata| {
        format!("{{apiVersion: {group}/v1alpha1, kind: Gadget, metadata: {{namespace: other-version, {metadata}}}}}")
    };
    apply(&scene.client, &gadget("name: part, labels: {cluster.x-k8s.io/cluster-name: demo}")).await;
    apply(&scene.client, &gadget("name: theirs")).await;

    let gathered = scene.workspace.ok("gather demo -o json").await.json();
    assert!(gathered["files"].as_array().unwrap().contains(&json!("objects/Gadget-part.yaml")), "{gathered}");
    scene.workspace.run(DESTROY).await.expect(0, "keeping Namespace other-version: it holds Gadget");
    assert!(exists(&scene.client, &ObjectId::new(group, "Gadget", "other-version", "theirs")).await);
}

#[tokio::test]
async fn a_namespace_that_cannot_be_looked_through_is_kept() {
    let scene = Scene::new(Contract::V1beta2, "blind").await;
    scene.workspace.ok(PROVISION).await;
    std::fs::remove_dir_all(scene.workspace.path("clusters")).unwrap();
    let kinds = "namespaces, leases, secrets, configmaps, clusters, machines, fakeclusters, fakemachines";
    scene.confine(&format!("{kinds}, ctlcontrolplanes, roles, rolebindings")).await;
    scene
        .workspace
        .run(DESTROY)
        .await
        .expect(0, "keeping Namespace blind, which may not be empty")
        .expect(0, "forbidden");
    assert!(!scene.client.get(&ObjectId::namespace("blind")).await.unwrap().unwrap().is_deleting());
}

#[tokio::test]
async fn an_object_that_somebody_has_made_anew_is_theirs_until_it_is_handed_over() {
    let scene = Scene::new(Contract::V1beta2, "recreated").await;
    scene
        .workspace
        .write("capi/secrets.yaml", ["a", "b"].map(|name| secret("recreated", name, "ours")).join("\n---\n"));
    scene.workspace.ok(PROVISION).await;
    for name in ["a", "b"] {
        scene.client.delete(&scene.id("Secret", name)).await.unwrap();
        apply(&scene.client, &secret("recreated", name, "theirs")).await;
    }
    scene.workspace.run(PROVISION).await.expect(3, "Secret recreated/a is somebody else's");

    let uid = scene.get("Secret", "b").await.unwrap().uid().to_owned();
    let handed_over = json!({"metadata": {"annotations": {"ctl.cluster.x-k8s.io/adopt": uid}}});
    scene.client.patch(&scene.id("Secret", "b"), &handed_over).await.unwrap();
    scene.workspace.ok(DESTROY).await;
    assert_eq!(scene.objects().await, ["Secret/a"]);
    assert_eq!(token_of(&scene.client, "recreated", "a").await.unwrap(), "theirs");
}

#[tokio::test]
async fn an_object_that_is_made_anew_during_the_teardown_is_spared() {
    let scene = Scene::new(Contract::V1beta2, "replaced-late").await;
    scene.configure("hooks: {preDestroy: [./hook, preDestroy]}");
    scene.workspace.ok(PROVISION).await;
    scene.workspace.write("hold-preDestroy", "");
    let mut run = scene.workspace.spawn(DESTROY);
    run.until_it_says("Run hook preDestroy").await;

    scene.client.delete(&scene.id("Secret", "credentials")).await.unwrap();
    apply(&scene.client, &secret("replaced-late", "credentials", "theirs")).await;
    std::fs::remove_file(scene.workspace.path("hold-preDestroy")).unwrap();
    run.finish().await.expect(0, "");
    assert_eq!(scene.objects().await, ["Secret/credentials"]);
}

#[tokio::test]
async fn a_second_cluster_does_not_overwrite_the_secret_of_the_first() {
    let scene = Scene::new(Contract::V1beta2, "two-tokens").await;
    let workspace = &scene.workspace;
    workspace.write("capi/cloud.yaml", secret("two-tokens", "cloud", "first"));
    workspace.ok(PROVISION).await;

    workspace.write("capi/cloud.yaml", secret("two-tokens", "cloud", "second"));
    workspace.write("second.yaml", workspace.read("install-config.yaml").replace("name: demo", "name: twin"));
    scene.proxy.take_writes();
    let second = workspace.run("provision -f second.yaml --wait machines").await;
    second.expect(3, "Secret two-tokens/cloud is used by cluster two-tokens/demo");
    assert_eq!(scene.proxy.take_writes(), [""; 0]);
}

#[tokio::test]
async fn init_does_not_overwrite_what_no_provider_has_labelled() {
    let management = Management::with_small_providers("init-conflict").await;
    let role =
        "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: cluster-api-only-in-v1beta2}}";
    apply(&management.client, role).await;
    let init = management.workspace.run("init -b - -c - --wait-providers=false").await;
    init.expect(3, "ClusterRole cluster-api-only-in-v1beta2 is somebody else's");
    assert_eq!(management.proxy.take_writes(), [""; 0]);
}

#[tokio::test]
async fn a_record_that_is_restored_into_another_namespace_owns_only_the_copies() {
    let (scene, restored) =
        (Scene::new(Contract::V1beta2, "original").await, Scene::new(Contract::V1beta2, "restored").await);
    scene.workspace.ok(PROVISION).await;
    let before = scene.objects().await;
    apply(&scene.client, "{apiVersion: v1, kind: Namespace, metadata: {name: restored}}").await;
    for (kind, name) in
        [("ConfigMap", "demo-ctl"), ("Secret", "credentials"), ("FakeCluster", "demo"), ("Cluster", "demo")]
    {
        let mut copy = scene.get(kind, name).await.unwrap().without_server_fields();
        copy.set(&["metadata", "namespace"], "restored");
        scene.client.create(&copy).await.unwrap();
    }
    // Nothing else would then speak for the originals.
    scene.client.delete(&scene.id("ConfigMap", "demo-ctl")).await.unwrap();

    restored.workspace.ok(DESTROY).await;
    assert_eq!(restored.objects().await, [""; 0]);
    assert_eq!(scene.objects().await.len(), before.len() - 1);
}

#[tokio::test]
async fn an_owner_whose_kind_only_has_the_name_of_one_in_the_namespace_keeps_it() {
    let scene = Scene::new(Contract::V1beta2, "homonym").await;
    scene.workspace.ok(PROVISION).await;
    let owner = "{apiVersion: other.example/v1, kind: Secret, name: elsewhere, uid: '1'}";
    let theirs = format!(
        "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: theirs, namespace: homonym, ownerReferences: [{owner}]}}}}"
    );
    apply(&scene.client, &theirs).await;
    scene.workspace.run(DESTROY).await.expect(0, "keeping Namespace homonym: it holds ConfigMap homonym/theirs");
}
