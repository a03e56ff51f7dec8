//! `upgrade` and `delete`.

use ctl::{capi, k8s::Query, manifest::ObjectId};
use serde_json::{Value, json};

use crate::support::{
    DeleteByName, apply, exists,
    management::{Management, assert_same, deployment, real_providers},
    names, needs,
};

const NO_WAIT: &str = "--wait-providers=false";
const INIT: &str = "init --core cluster-api:v1.0.0 -b - -c - -i fake --wait-providers=false";
const UPGRADE: &str = "upgrade apply --contract v1beta2 --wait-providers=false";
const ROLLBACK: &str = "upgrade rollback --wait-providers=false";
const NEW_RELEASE: &str = "releases/infrastructure-fake/v2.0.0/infrastructure-components.yaml";
const CLUSTER: &str = "{apiVersion: cluster.x-k8s.io/VERSION, kind: Cluster, metadata: {name: a, namespace: default}}";

fn at(version: &str) -> [String; 2] {
    ["cluster-api", "infrastructure-fake"].map(|label| format!("{label} {version} {label}-system"))
}

async fn arguments(management: &Management) -> Value {
    management.client.get(&deployment("infrastructure-fake")).await.unwrap().unwrap()["spec"]["template"]["spec"]["containers"][0]["args"].clone()
}

#[tokio::test]
async fn it_crosses_the_contract_in_place_with_the_saved_variables_and_rolls_back() {
    let mut management = Management::with_small_providers("upgrade").await;
    management.workspace.set("OWN_SETTING", "from-the-first-shell");
    management.workspace.ok(INIT).await;
    management.workspace.environment.pop();
    let (before, uid) = (
        management.installed().await,
        management.client.get(&deployment("cluster-api")).await.unwrap().unwrap()["metadata"]["uid"].clone(),
    );
    let Management { workspace, client, proxy, .. } = &management;

    let plans = workspace.ok("upgrade plan -o json").await.json()["plans"].clone();
    assert_eq!(
        (&plans[0]["providers"][0]["nextVersion"], &plans[1]["contract"], &plans[1]["providers"][1]["nextVersion"]),
        (&Value::Null, &json!("v1beta2"), &json!("v2.0.0"))
    );
    proxy.take_writes();
    assert!(
        workspace
            .ok(&format!("{UPGRADE} --dry-run"))
            .await
            .stdout
            .contains("delete ClusterRole cluster-api-only-in-v1beta1")
    );
    let diff = workspace.run(&format!("{UPGRADE} --diff --exit-code")).await.expect(10, "would change").stdout;
    assert!(
        diff.contains("images.test/cluster-api:v1beta2") && diff.contains("cluster-api-only-in-v1beta1 (delete)"),
        "{diff}"
    );
    assert!(!proxy.calls().iter().any(|call| call.is_any_write()));

    workspace.ok(UPGRADE).await;
    assert_eq!(
        (management.inventory().await, arguments(&management).await),
        (at("v2.0.0").into(), json!(["from-the-file", "from-the-first-shell"]))
    );
    assert_eq!(client.get(&deployment("cluster-api")).await.unwrap().unwrap()["metadata"]["uid"], uid);
    let roles =
        names(client, Query::all("rbac.authorization.k8s.io", "ClusterRole").with_label("cluster.x-k8s.io/provider"))
            .await;
    assert_eq!(roles, ["cluster-api-only-in-v1beta2", "infrastructure-fake-only-in-v1beta2"]);
    proxy.take_writes();
    for again in [UPGRADE, "upgrade apply -i fake:v2.0.0 --wait-providers=false"] {
        workspace.ok(again).await;
    }
    assert_eq!(proxy.take_writes(), [""; 0]);
    workspace.run("upgrade apply --contract v1beta2 --wait-provider-timeout 1").await.expect(7, "Wait for cluster-api");

    apply(&management.server.client().await, &CLUSTER.replace("VERSION", "v1beta2")).await;
    workspace.run(ROLLBACK).await.expect(3, "stores its objects as v1beta2, which that release does not have");
    management.server.client().await.delete(&capi::cluster_id("default", "a")).await.unwrap();
    workspace
        .run(&format!("{ROLLBACK} --core cluster-api"))
        .await
        .expect(3, "infrastructure-fake v2.0.0 implements contract v1beta2");
    // The old releases are not needed: all comes from the cluster.
    std::fs::remove_dir_all(workspace.path("releases")).unwrap();
    workspace.ok(ROLLBACK).await;
    assert_same(&management.installed().await, &before);
    workspace.run(ROLLBACK).await.expect(0, "no earlier release is saved");
}

#[tokio::test]
async fn a_customization_survives_an_upgrade_and_a_rollback_and_changes_only_on_request() {
    let management = Management::with_small_providers("customized").await;
    let workspace = &management.workspace;
    let ask_for =
        |flag: &str| workspace.write("own.yaml", format!("providers: [{{name: infrastructure-fake, args: [{flag}]}}]"));
    let last = async || arguments(&management).await.as_array().unwrap().last().unwrap().clone();
    ask_for("--v=4");
    workspace.ok(&format!("{INIT} --customize own.yaml")).await;
    workspace.ok(UPGRADE).await;
    assert_eq!((management.inventory().await, last().await), (at("v2.0.0").into(), json!("--v=4")));

    ask_for("--v=5");
    workspace.run(&format!("init -i fake --customize own.yaml {NO_WAIT}")).await.expect(3, "upgrade apply --customize");
    workspace.ok(&format!("upgrade apply --customize own.yaml {NO_WAIT}")).await;
    assert_eq!((management.inventory().await, last().await), (at("v2.0.0").into(), json!("--v=5")));
    workspace.ok(ROLLBACK).await;
    workspace.ok(UPGRADE).await;
    assert_eq!(last().await, "--v=4");
}

#[tokio::test]
async fn a_flaw_in_the_last_provider_stops_it_before_the_first_is_touched() {
    let mut management = Management::with_small_providers("upgrade-checks").await;
    management.workspace.ok(INIT).await;
    management.proxy.take_writes();
    let sound = management.workspace.read(NEW_RELEASE);
    let flaws = [
        ("OWN_SETTING:=default", "NEW_SETTING", "needs NEW_SETTING"),
        ("image:", "imagine:", "field not declared in schema"),
        ("{app: infrastructure-fake}", "{app: renamed}", "field is immutable"),
        ("kind: Namespace", "kind: [", "not valid YAML"),
    ];
    for (from, to, message) in flaws {
        management.workspace.write(NEW_RELEASE, sound.replace(from, to));
        management.workspace.run(UPGRADE).await.expect(3, message);
    }
    management.workspace.write(NEW_RELEASE, &sound);
    management
        .workspace
        .run("upgrade apply -i fake:v2.0.0")
        .await
        .expect(3, "but the core provider implements v1beta1");
    management.workspace.run("upgrade apply -b kubeadm:v2.0.0").await.expect(3, "it is not installed");
    management.workspace.run("upgrade apply").await.expect(2, "either --contract");
    apply(&management.client, &CLUSTER.replace("VERSION", "v1beta1")).await;
    management.workspace.run(UPGRADE).await.expect(3, "stores its objects as v1beta1");
    assert_eq!(management.proxy.take_writes(), [""; 0]);

    management.workspace.set("OWN_SETTING", "new");
    management
        .workspace
        .run(&format!("upgrade apply -i fake:v1.0.0 {NO_WAIT}"))
        .await
        .expect(0, r#"variable OWN_SETTING changes from unset to "new""#);
    assert_eq!(arguments(&management).await, json!(["from-the-file", "new"]));
}

#[tokio::test]
async fn stored_versions_are_migrated_and_a_crd_that_holds_objects_is_never_pruned() {
    let management = Management::with_small_providers("upgrade-stored").await;
    let Management { workspace, client, .. } = &management;
    workspace.ok(INIT).await;
    apply(client, &CLUSTER.replace("VERSION", "v1beta1")).await;
    apply(client, "{apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: Thing, metadata: {name: kept, namespace: default}}").await;

    let core = workspace.read("releases/cluster-api/v2.0.0/core-components.yaml");
    let old_version =
        "  versions:\n    - {name: v1beta1, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}\n";
    workspace.write("releases/cluster-api/v2.0.0/core-components.yaml", core.replace("  versions:\n", old_version));
    workspace.write(NEW_RELEASE, workspace.read(NEW_RELEASE).replace("things", "widgets").replace("Thing", "Widget"));
    workspace.run(UPGRADE).await.expect(0, "keeping CustomResourceDefinition things.infrastructure.cluster.x-k8s.io");
    let stored = async || {
        client.get(&ObjectId::crd(capi::CLUSTER_CRD)).await.unwrap().unwrap()["status"]["storedVersions"].clone()
    };
    assert_eq!(stored().await, json!(["v1beta1", "v1beta2"]));

    workspace.write("releases/cluster-api/v2.0.1/core-components.yaml", core);
    workspace.write("releases/cluster-api/v2.0.1/metadata.yaml", include_str!("../fixtures/metadata.yaml"));
    workspace.ok(UPGRADE).await;
    assert_eq!(stored().await, json!(["v1beta2"]));
    assert_eq!(names(&management.server.client().await, Query::all(capi::GROUP, "Cluster")).await, ["a"]);
}

#[tokio::test]
async fn a_kill_after_any_write_of_an_upgrade_or_a_rollback_is_mended_by_the_same_command() {
    let management = Management::with_small_providers("upgrade-killed").await;
    management.workspace.ok(INIT).await;
    let old = management.installed().await;
    management.workspace.ok(UPGRADE).await;
    let new = management.installed().await;
    for answered in 0.. {
        let mut was_killed = false;
        for (command, expected) in [(ROLLBACK, &old), (UPGRADE, &new)] {
            was_killed |= management.kill_after_write(command, answered).await.is_none();
            management.workspace.ok(command).await;
            assert_same(&management.installed().await, expected);
        }
        if !was_killed {
            return assert!(answered > 15, "{answered}");
        }
    }
}

#[tokio::test]
async fn delete_leaves_no_rbac_and_refuses_crds_that_hold_objects() {
    let management = Management::with_small_providers("delete").await;
    let Management { workspace, client, proxy, .. } = &management;
    workspace.ok(INIT).await;
    apply(client, &CLUSTER.replace("VERSION", "v1beta1")).await;
    proxy.take_writes();
    workspace.run("delete --all --include-crd").await.expect(3, "still hold Cluster default/a");
    workspace.run("delete -i fake:v2.0.0").await.expect(3, "is installed in version v1.0.0");
    workspace.run("delete").await.expect(2, "either --all");
    workspace.ok("delete --all --dry-run").await;
    assert_eq!(proxy.take_writes(), [""; 0]);

    management.kill_after_write("delete -i fake", 0).await;
    workspace.ok("delete -i fake --include-crd=false").await;
    workspace.run("delete -i fake").await.expect(0, "is not installed");
    let of_fake = async || {
        Vec::from_iter(
            management
                .installed()
                .await
                .iter()
                .filter(|object| object.to_string().contains("infrastructure-fake"))
                .map(|object| object["kind"].clone()),
        )
    };
    assert_eq!(of_fake().await, ["Namespace", "CustomResourceDefinition"]);
    assert_eq!(names(client, Query::all("", "Secret").within("infrastructure-fake-system")).await, [""; 0]);

    client.delete(&capi::cluster_id("default", "a")).await.unwrap();
    workspace.ok("delete --all --include-crd --include-namespace").await;
    crate::support::eventually("the CRD is gone", async || !exists(client, &ObjectId::crd(capi::CLUSTER_CRD)).await)
        .await;
    assert!(
        client
            .get(&ObjectId::namespace("cluster-api-system"))
            .await
            .unwrap()
            .is_none_or(|namespace| namespace.is_deleting())
    );
    assert_eq!(management.inventory().await, [""; 0]);
}

#[tokio::test]
#[ignore = "needs CTL_TEST_DATA"]
async fn real_releases_go_from_v1beta1_to_the_newest_through_kills() {
    let data = needs::test_data();
    let (management, fresh) = (
        Management::with_real_providers("upgrade-real", &data).await,
        Management::with_real_providers("upgrade-fresh", &data).await,
    );
    management.workspace.ok(&format!("init {} {NO_WAIT}", real_providers("v1.10.10"))).await;
    let upgrade = |version| format!("upgrade apply {} {NO_WAIT}", real_providers(version));
    management.workspace.run(&upgrade("v1.14.0")).await.expect(3, "go to v1.13 first");
    assert!(management.workspace.ok("upgrade plan").await.stdout.contains("v1.10.10          v1.13.5"));
    for (version, answered) in [("v1.12.11", 20), ("v1.14.0", 70)] {
        assert!(management.kill_after_write(&upgrade(version), answered).await.is_none());
        management.workspace.ok(&upgrade(version)).await;
        assert!(management.inventory().await.iter().all(|entry| entry.contains(version)));
    }
    fresh.workspace.ok(&format!("init {} {NO_WAIT}", real_providers("v1.14.0"))).await;
    assert_same(&management.installed().await, &fresh.installed().await);
}
