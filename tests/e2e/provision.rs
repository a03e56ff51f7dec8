//! `provision` against a scripted provider: order, failure, and what it stores.

use base64::{Engine, prelude::BASE64_STANDARD};
use ctl::{
    capi::{self, Contract},
    manifest::ObjectId,
    pki::{Authority, KeyType},
};
use serde_json::json;

use crate::support::{
    apply, eventually, exists,
    provider::{ALL_HOOKS, Cloud, FAKE, PROVISION, Scene, reference, shared_server, write_machine},
    set_status,
};

under_both_contracts!(
    stages_run_in_order_and_a_second_run_writes_nothing,
    a_failed_machine_ends_the_run_with_the_providers_message,
    failed_infrastructure_ends_the_run_before_any_machine,
    a_control_plane_and_a_deployment_are_awaited_by_their_replicas,
);

async fn stages_run_in_order_and_a_second_run_writes_nothing(contract: Contract) {
    let scene = Scene::new(contract, "order").await;
    scene.configure(ALL_HOOKS);
    scene.provider.direct(|script| script.infrastructure = Cloud::Stalls);
    scene.workspace.write("hold-infraReady", "");
    let infrastructure = ["Cluster/demo", "ConfigMap/demo-ctl", "FakeCluster/demo", "Secret/credentials"];

    let mut run = scene.workspace.spawn(&format!("{PROVISION} -o json"));
    run.until_it_says("InfrastructureReady=False (QuotaPending: no quota yet)").await;
    assert_eq!(scene.objects().await, infrastructure);
    assert_eq!(scene.workspace.read("hooks.log"), "start preProvision\nend preProvision\n");

    scene.provider.direct(|script| script.infrastructure = Cloud::Works);
    eventually("the hook starts", async || scene.workspace.read("hooks.log").contains("start infraReady")).await;
    assert_eq!(scene.objects().await, infrastructure);

    std::fs::remove_file(scene.workspace.path("hold-infraReady")).unwrap();
    let result = run.finish().await.expect(0, "").json();
    let writes: Vec<String> =
        scene.proxy.take_writes().into_iter().filter(|write| !write.contains("configmaps")).collect();
    let expected = [
        "POST namespaces",
        "PATCH secrets/credentials",
        "PATCH fakeclusters/demo",
        "PATCH clusters/demo",
        "POST secrets",
        "PATCH secrets/demo-kubeconfig",
        "PATCH secrets/demo-master",
        "PATCH fakemachines/demo-master-0",
        "PATCH machines/demo-master-0",
    ];
    assert_eq!(writes, expected);
    assert_eq!(scene.finished_hooks(), ["preProvision", "infraReady", "bootstrapData", "postProvision"]);
    let machine = json!({"name": "demo-master-0", "role": "control-plane", "phase": "Provisioned", "addresses": [{"type": "InternalIP", "address": "192.0.2.7"}]});
    assert_eq!(
        (&result["ok"], &result["changed"], &result["machines"]),
        (&json!(true), &json!(true), &json!([machine]))
    );
    let cluster = scene.get("Cluster", "demo").await.unwrap();
    for name in ["demo-ca", "demo-kubeconfig", "demo-master"] {
        let secret = scene.get("Secret", name).await.unwrap();
        assert_eq!(
            (secret.items("/metadata/ownerReferences"), secret.label(capi::CLUSTER_NAME)),
            (&[cluster.as_owner()][..], Some("demo"))
        );
    }

    // As on a fresh CI runner.
    std::fs::remove_dir_all(scene.workspace.path("clusters")).unwrap();
    assert_eq!(scene.workspace.ok(&format!("{PROVISION} -o json")).await.json()["changed"], false);
    assert!(!scene.proxy.calls().iter().any(|call| call.is_any_write()));
    assert_eq!(scene.finished_hooks().len(), 4);
    let kubeconfig = scene.workspace.read("clusters/demo/auth/kubeconfig");
    assert!(kubeconfig.contains("https://127.0.0.1:9"));
    assert_eq!(scene.workspace.ok("get kubeconfig demo").await.stdout, kubeconfig);
}

async fn a_failed_machine_ends_the_run_with_the_providers_message(contract: Contract) {
    let scene = Scene::new(contract, "failed-machine").await;
    scene.configure(ALL_HOOKS);
    scene.provider.direct(|script| script.machines = Cloud::Fails);
    let message = "Machine failed-machine/demo-master-0 failed: CreateError: the cloud refused demo-master-0";
    let result = scene.workspace.run(&format!("{PROVISION} -o json")).await.expect(5, message).json();
    assert_eq!((&result["ok"], &result["exitCode"], &result["error"]), (&json!(false), &json!(5), &json!(message)));
    assert!(!scene.finished_hooks().contains(&"postProvision".into()));
    assert!(
        scene
            .workspace
            .read("clusters/demo/manifests/Machine-failed-machine-demo-master-0.yaml")
            .contains("the cloud refused")
    );
    assert!(scene.workspace.read("clusters/demo/ctl.log").contains(message));
}

async fn failed_infrastructure_ends_the_run_before_any_machine(contract: Contract) {
    let scene = Scene::new(contract, "failed-infrastructure").await;
    scene.provider.direct(|script| script.infrastructure = Cloud::Fails);
    scene.workspace.run(PROVISION).await.expect(4, "failed: CreateError: the cloud refused demo");
    assert_eq!(scene.get("Machine", "demo-master-0").await, None);
}

async fn a_control_plane_and_a_deployment_are_awaited_by_their_replicas(contract: Contract) {
    let scene = Scene::new(contract, "replicas").await;
    let group = capi::CONTROL_PLANE_GROUP;
    let groups = format!(
        "{{apiVersion: {group}/{contract}, kind: FakeControlPlane, metadata: {{name: demo-cp}}, spec: {{replicas: ${{CONTROL_PLANE_MACHINE_COUNT}}, machineTemplate: {{}}}}}}\n---\n\
         {{apiVersion: cluster.x-k8s.io/{contract}, kind: MachineDeployment, metadata: {{name: demo-md}}, spec: {{clusterName: demo, replicas: ${{WORKER_MACHINE_COUNT}}}}}}"
    );
    scene.workspace.write("capi/master-0.yaml", groups);
    let control_plane = reference(contract, group, "FakeControlPlane", "demo-cp");
    scene.configure(&format!("compute: [{{name: worker, replicas: 2}}]\npatches: [{{target: {{kind: Cluster}}, patch: {{spec: {{controlPlaneRef: {control_plane}}}}}}}]"));

    scene.workspace.ok("provision -f install-config.yaml --wait infrastructure").await;
    assert_eq!(
        (scene.get("FakeControlPlane", "demo-cp").await, scene.get("MachineDeployment", "demo-md").await),
        (None, None)
    );
    scene.provider.direct(|script| script.machines = Cloud::Stalls);
    let mut run = scene.workspace.spawn(&format!("{PROVISION} -o json"));
    run.until_it_says("demo-cp: 0 of 3 Machines exist (+1)").await;
    scene.provider.direct(|script| script.machines = Cloud::Works);
    assert_eq!(run.finish().await.expect(0, "").json()["machines"].as_array().unwrap().len(), 5);
    assert_eq!(scene.get("Secret", "demo-ca").await, None, "the control plane provider issues it");
    assert!(scene.proxy.take_writes().ends_with(&["PATCH clusters/demo".into()]), "core is told of its control plane");
}

#[tokio::test]
async fn a_terminal_condition_ends_the_wait_for_the_api() {
    let scene = Scene::new(Contract::V1beta2, "late-failure").await;
    let mut run = scene.workspace.spawn("provision -f install-config.yaml");
    run.until_it_says("[API] Wait for the cluster's API").await;
    let mut failed = ctl::manifest::Object::new("cluster.x-k8s.io/v1beta2", "Machine", "late-failure", "other");
    failed.set_label(capi::CLUSTER_NAME, "demo");
    scene.client.apply(&failed).await.unwrap();
    let condition = json!({"type": "InfrastructureReady", "status": "False", "reason": "InvalidConfiguration", "message": "no such image"});
    set_status(&scene.client, &failed, json!({"conditions": [condition]})).await.unwrap();
    run.finish().await.expect(5, "InvalidConfiguration: no such image");
}

#[tokio::test]
async fn an_edit_is_applied_and_drift_is_undone() {
    let scene = Scene::new(Contract::V1beta2, "edit").await;
    scene.workspace.ok(PROVISION).await;
    scene.client.patch(&scene.id("FakeMachine", "demo-master-0"), &json!({"spec": {"size": "huge"}})).await.unwrap();
    scene.configure("variables: {REGION: south}");
    scene
        .workspace
        .write("capi/cluster.yaml", scene.workspace.read("capi/cluster.yaml").replace(":=none", ":=rotated"));
    scene.proxy.take_writes();
    let diff = scene
        .workspace
        .run(&format!("{PROVISION} --diff --exit-code"))
        .await
        .expect(10, "3 objects would change")
        .stdout;
    assert!(
        diff.contains("-  region: north\n+  region: south\n")
            && diff.contains("[redacted] (changed)")
            && !diff.contains("cm90YXRlZA"),
        "{diff}"
    );
    scene.workspace.ok(PROVISION).await;
    scene.workspace.ok(&format!("{PROVISION} --diff --exit-code")).await;
    assert_eq!(
        scene.proxy.take_writes(),
        ["PATCH secrets/credentials", "PATCH fakeclusters/demo", "PATCH fakemachines/demo-master-0"]
    );
    assert_eq!(scene.get("FakeCluster", "demo").await.unwrap().text("/spec/region"), "south");
}

#[tokio::test]
async fn a_dry_run_prints_the_steps_of_the_real_run_and_stores_nothing() {
    let scene = Scene::new(Contract::V1beta2, "dry-run").await;
    scene.configure(ALL_HOOKS);
    let plan = scene.workspace.ok(&format!("{PROVISION} --dry-run -o json")).await.json();
    assert_eq!(scene.proxy.take_writes(), [""; 0]);
    assert!(!scene.workspace.path("clusters").exists() && !scene.workspace.path("hooks.log").exists());

    let log = scene.workspace.ok(&format!("{PROVISION} --log-format json")).await.stderr;
    let events = log.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let performed: Vec<_> =
        events.filter(|event| event["event"] == "started").map(|event| event["step"].clone()).collect();
    assert_eq!(performed, Vec::from_iter(plan["plan"].as_array().unwrap().iter().map(|step| step["name"].clone())));
}

#[tokio::test]
async fn objects_that_the_plane_would_refuse_stop_the_run_before_any_write() {
    let scene = Scene::new(Contract::V1beta2, "refused").await;
    scene.configure("patches: [{target: {kind: FakeMachine}, patch: {spec: {sise: large}}}]");
    scene.workspace.run(PROVISION).await.expect(3, ".spec.sise: field not declared in schema");
    scene.configure("");
    write_machine(&scene.workspace, Contract::V1beta1, "master-0", "master");
    scene
        .workspace
        .run(PROVISION)
        .await
        .expect(8, "serves Machine as cluster.x-k8s.io/v1beta2, not as cluster.x-k8s.io/v1beta1");
    assert_eq!(scene.proxy.take_writes(), [""; 0]);
    assert!(!scene.workspace.path("clusters").exists());
}

#[tokio::test]
async fn secrets_reach_no_output_log_or_saved_manifest() {
    const PASSWORD: &str = "correct-horse-4711";
    let mut scene = Scene::new(Contract::V1beta2, "secrets").await;
    scene.workspace.set("FROM_THE_VAULT", PASSWORD);
    scene.workspace.script("leak", "echo \"$FROM_THE_VAULT\"; printf %s \"$FROM_THE_VAULT\" | base64 >&2; exit 1");
    scene.configure("variables: {CLOUD_PASSWORD: {fromEnv: FROM_THE_VAULT}, REGION: {fromEnv: FROM_THE_VAULT}}\nhooks: {postProvision: [./leak]}");
    let run = scene.workspace.run(&format!("{PROVISION} -v -o json")).await.expect(6, "[redacted]");
    assert_eq!(scene.get("Secret", "credentials").await.unwrap().secret_text("password").unwrap(), PASSWORD);

    let saved = std::fs::read_dir(scene.workspace.path("clusters/demo/manifests"))
        .unwrap()
        .map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
    let shown = [run.stdout, run.stderr, scene.workspace.read("clusters/demo/ctl.log"), saved.collect()].concat();
    assert!(shown.contains("kind: FakeCluster"));
    for secret in [PASSWORD, &BASE64_STANDARD.encode(PASSWORD), "given-in-the-file", "PRIVATE KEY"] {
        assert!(!shown.contains(secret), "{secret} is in {shown}");
    }
}

#[tokio::test]
async fn a_users_ca_signs_the_kubeconfig_and_a_broken_one_is_never_replaced() {
    let scene = Scene::new(Contract::V1beta2, "own-ca").await;
    let [own, other] = ["own", "other"].map(|name| Authority::generate(name, KeyType::Ecdsa).unwrap().identity);
    let supply = |key: &str| {
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "demo-ca"}, "stringData": {"tls.crt": own.certificate, "tls.key": key}});
        scene.workspace.write("capi/ca.json", secret.to_string());
    };
    supply(&other.key);
    scene.workspace.run(PROVISION).await.expect(3, "the key does not belong to the certificate");
    assert!(!exists(&scene.client, &ObjectId::namespace("own-ca")).await);
    supply(&own.key);
    scene.workspace.ok(PROVISION).await;
    assert!(scene.workspace.read("clusters/demo/auth/kubeconfig").contains(&BASE64_STANDARD.encode(&own.certificate)));
}

#[tokio::test]
async fn the_bootstrap_machine_goes_once_the_api_answers_and_never_comes_back() {
    let scene = Scene::new(Contract::V1beta2, "bootstrap").await;
    write_machine(&scene.workspace, scene.contract, "bootstrap", "bootstrap");
    scene.workspace.write(
        "install-config.yaml",
        scene.workspace.read("install-config.yaml").replace("{master:", r#"{bootstrap: '{"ignition": {}}', master:"#)
            + "hooks: {postProvision: [./hook, postProvision]}",
    );
    scene.supply_kubeconfig();
    scene.workspace.ok(PROVISION).await;
    assert_eq!(scene.get("Secret", "demo-bootstrap").await.unwrap().secret_text("format").unwrap(), "ignition");

    scene.workspace.ok("provision -f install-config.yaml").await;
    assert!(!scene.objects().await.iter().any(|object| object.ends_with("demo-bootstrap")));
    scene.proxy.take_writes();
    assert_eq!(scene.workspace.ok("provision -f install-config.yaml -o json").await.json()["changed"], false);
    assert_eq!((scene.proxy.take_writes(), scene.finished_hooks().len()), (vec![], 1));
}

#[tokio::test]
async fn the_directory_refuses_another_plane_another_cluster_and_a_newer_format() {
    let scene = Scene::new(Contract::V1beta2, "identity").await;
    scene.workspace.ok(PROVISION).await;
    let other = shared_server(Contract::V1beta1).kubeconfig.display();
    for command in [PROVISION, "destroy cluster demo --yes"] {
        scene
            .workspace
            .run(&format!("{command} --kubeconfig {other}"))
            .await
            .expect(3, "belongs to another management cluster");
        scene.workspace.run(&format!("{command} --management embedded")).await.expect(3, "another management plane");
    }
    scene.workspace.run(&format!("{PROVISION} -n elsewhere")).await.expect(3, "belongs to cluster identity/demo");
    // The same cluster at another address is still the same.
    scene
        .workspace
        .ok(&format!("{PROVISION} --kubeconfig {}", shared_server(Contract::V1beta2).kubeconfig.display()))
        .await;

    let newer =
        scene.workspace.read("clusters/demo/metadata.json").replace("\"formatVersion\": 1", "\"formatVersion\": 2");
    scene.workspace.write("clusters/demo/metadata.json", &newer);
    scene.workspace.run(PROVISION).await.expect(3, "format version 2");
    assert_eq!(scene.workspace.read("clusters/demo/metadata.json"), newer);
}

#[tokio::test]
async fn a_user_confined_to_one_namespace_can_provision_and_destroy() {
    let scene = Scene::new(Contract::V1beta2, "tenant").await;
    let rights = format!(
        "{{apiVersion: v1, kind: Namespace, metadata: {{name: tenant}}}}\n---\n\
         {{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {{name: all, namespace: tenant}}, rules: [{{apiGroups: [cluster.x-k8s.io, {FAKE}], resources: ['*'], verbs: ['*']}}, {{apiGroups: [''], resources: [secrets, configmaps], verbs: ['*']}}]}}\n---\n\
         {{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {{name: all, namespace: tenant}}, roleRef: {{apiGroup: rbac.authorization.k8s.io, kind: Role, name: all}}, subjects: [{{apiGroup: rbac.authorization.k8s.io, kind: User, name: tenant}}]}}"
    );
    apply(&scene.client, &rights).await;
    let admin = std::fs::read_to_string(&shared_server(scene.contract).kubeconfig).unwrap();
    scene
        .workspace
        .write(".kube/config", admin.replace("    client-key-data:", "    as: tenant\n    client-key-data:"));
    scene.workspace.run(&format!("{PROVISION} -n forbidden")).await.expect(8, "User \"tenant\" cannot");
    scene.workspace.ok(PROVISION).await;
    scene.workspace.ok("destroy cluster demo --yes").await;
    assert_eq!(scene.objects().await, [""; 0]);
}

#[tokio::test]
async fn a_file_that_pins_its_plane_never_falls_back_to_the_embedded_one() {
    let scene = Scene::new(Contract::V1beta2, "pinned").await;
    scene.configure("management: cluster");
    scene.workspace.ok(PROVISION).await;
    // As in a fresh checkout, with KUBECONFIG unset by mistake.
    [".kube", "clusters"].iter().for_each(|folder| std::fs::remove_dir_all(scene.workspace.path(folder)).unwrap());
    scene.workspace.run(PROVISION).await.expect(8, "kubeconfig");
    assert!(!scene.workspace.path("clusters").exists());
}
