//! `destroy` against a scripted provider.

use ctl::{
    capi::Contract,
    manifest::{Object, ObjectId},
};
use serde_json::json;
use tokio::io::AsyncWriteExt;

use crate::support::{
    apply, exists,
    management::Management,
    provider::{ALL_HOOKS, Cloud, DESTROY, FAKE, FINALIZER, PROVISION, Scene, write_machine},
    workspace::Workspace,
};

under_both_contracts!(the_cluster_goes_first_and_its_blocker_is_named);

async fn the_cluster_goes_first_and_its_blocker_is_named(contract: Contract) {
    let scene = Scene::new(contract, "teardown").await;
    scene.configure(&format!("{ALL_HOOKS}timeouts: {{destroy: 2s}}"));
    scene.workspace.ok(PROVISION).await;
    scene.proxy.take_writes();
    scene
        .workspace
        .run("destroy cluster demo")
        .await
        .expect(2, "Cluster teardown/demo (")
        .expect(2, "Secret teardown/credentials")
        .expect(2, "--yes");
    assert!(scene.workspace.ok("destroy cluster demo --dry-run").await.stdout.contains("Run hook preDestroy"));
    assert_eq!(scene.proxy.take_writes(), [""; 0]);

    scene.provider.direct(|script| script.deletes = false);
    scene.workspace.run(DESTROY).await.expect(7, &format!("Cluster teardown/demo: held by finalizer {FINALIZER}"));
    assert!(scene.get("Secret", "credentials").await.is_some() && scene.get("Secret", "demo-ca").await.is_some());
    scene.workspace.run(PROVISION).await.expect(3, "is being deleted");

    scene.provider.direct(|script| script.deletes = true);
    scene.configure(ALL_HOOKS);
    scene.workspace.ok("destroy --dir clusters/demo --yes").await;
    assert!(!exists(&scene.client, &ObjectId::namespace("teardown")).await);
    assert!(!scene.workspace.path("clusters/demo/auth").exists());
    for again in [DESTROY, "destroy cluster demo", "destroy --dir clusters/demo"] {
        assert_eq!(scene.workspace.ok(&format!("{again} -o json")).await.json()["changed"], false);
    }
    assert_eq!(scene.finished_hooks()[4..], ["preDestroy", "postDestroy"]);
}

#[tokio::test]
async fn the_name_alone_is_enough_and_nobody_elses_object_goes() {
    let scene = Scene::new(Contract::V1beta2, "sharing").await;
    let workspace = &scene.workspace;
    workspace.write(
        "capi/identity.yaml",
        format!("{{apiVersion: {FAKE}/v1beta2, kind: FakeIdentity, metadata: {{name: shared}}}}"),
    );
    workspace.write("second.yaml", workspace.read("install-config.yaml").replace("name: demo", "name: twin"));
    workspace.ok(PROVISION).await;
    apply(
        &scene.client,
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: theirs, namespace: sharing}, data: {a: b}}",
    )
    .await;
    workspace.write("capi/borrowed.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: theirs}, data: {a: b}}");
    workspace.ok("provision -f second.yaml --wait machines").await;
    std::fs::remove_dir_all(workspace.path("clusters")).unwrap();

    workspace
        .run("destroy cluster twin --yes")
        .await
        .expect(3, "namespace default has no cluster twin, but sharing has");
    workspace.ok("destroy cluster demo -n sharing --yes").await;
    let identity = ObjectId::new(FAKE, "FakeIdentity", "", "shared");
    assert!(scene.get("Secret", "credentials").await.is_some() && exists(&scene.client, &identity).await);
    workspace
        .run("destroy cluster twin -n sharing --yes")
        .await
        .expect(0, "keeping Namespace sharing: it holds ConfigMap sharing/theirs");
    assert_eq!(
        (scene.objects().await, exists(&scene.client, &identity).await),
        (vec!["ConfigMap/theirs".into()], false)
    );
    assert!(!workspace.path("clusters").exists());
}

#[tokio::test]
async fn a_secret_or_an_owned_object_of_somebody_elses_is_neither_overwritten_nor_deleted() {
    let scene = Scene::new(Contract::V1beta2, "foreign").await;
    scene.workspace.ok("provision -f install-config.yaml --wait infrastructure").await;
    let owner = scene.client.get(&ObjectId::namespace("default")).await.unwrap().unwrap().as_owner();
    apply(&scene.client, &format!("{{apiVersion: v1, kind: Secret, metadata: {{name: demo-master, namespace: foreign, ownerReferences: [{owner}]}}}}")).await;
    scene.workspace.run(PROVISION).await.expect(3, "would overwrite Secret foreign/demo-master");

    scene
        .workspace
        .write("install-config.yaml", scene.workspace.read("install-config.yaml").replace("{master:", "{other:"));
    std::fs::remove_file(scene.workspace.path("capi/master-0.yaml")).unwrap();
    write_machine(&scene.workspace, scene.contract, "bootstrap", "master");
    scene.workspace.ok(PROVISION).await;
    scene.workspace.ok("destroy bootstrap -f install-config.yaml --yes").await;
    scene.workspace.run(DESTROY).await.expect(0, "keeping Namespace foreign");
    assert_eq!(scene.objects().await, ["Secret/demo-master"]);
}

#[tokio::test]
async fn a_destroy_hook_cannot_print_the_configs_secrets_and_a_stale_config_is_no_obstacle() {
    let mut scene = Scene::new(Contract::V1beta2, "destroy-secrets").await;
    scene.workspace.ok(PROVISION).await;
    scene.workspace.set("VAULT", "from-the-vault-4711");
    scene.workspace.script("leak", "echo \"got $VAULT\"");
    scene.configure(
        "variables: {A: {fromEnv: VAULT}, B: {fromEnv: UNSET}}\nhooks: {preDestroy: [./leak]}\nmisspelt: true",
    );
    scene.workspace.run(DESTROY).await.expect(0, "preDestroy: got [redacted]");
}

#[tokio::test]
async fn destroy_bootstrap_removes_only_that_machine_and_its_secret() {
    let scene = Scene::new(Contract::V1beta2, "only-bootstrap").await;
    write_machine(&scene.workspace, scene.contract, "bootstrap", "bootstrap");
    scene.workspace.write(
        "install-config.yaml",
        scene.workspace.read("install-config.yaml").replace("{master:", "{bootstrap: data, master:"),
    );
    scene.workspace.ok(PROVISION).await;
    let (gone, kept): (Vec<_>, Vec<_>) =
        scene.objects().await.into_iter().partition(|object| object.ends_with("-bootstrap"));
    assert_eq!(gone, ["FakeMachine/demo-bootstrap", "Machine/demo-bootstrap", "Secret/demo-bootstrap"]);
    for command in
        ["destroy bootstrap --dir clusters/demo --yes", "destroy bootstrap -f install-config.yaml", PROVISION]
    {
        scene.workspace.ok(command).await;
        assert_eq!(scene.objects().await, kept);
    }
}

#[tokio::test]
async fn a_directory_keeps_the_users_own_files() {
    let scene = Scene::new(Contract::V1beta2, "own-files").await;
    scene.workspace.write("manifests/mine.yaml", "mine");
    scene.workspace.write("local/mine", "mine");
    scene.workspace.run(&format!("{PROVISION} --dir .")).await.expect(3, "holds local, which ctl did not make");
    std::fs::remove_dir_all(scene.workspace.path("local")).unwrap();
    scene.workspace.ok(&format!("{PROVISION} --dir .")).await;
    scene.workspace.write("local/mine", "mine");
    scene.workspace.ok("destroy --dir . --yes").await;
    scene.workspace.write("auth/kubeconfig", "mine");
    scene.workspace.ok("destroy --dir .").await;
    assert_eq!([scene.workspace.read("local/mine"), scene.workspace.read("auth/kubeconfig")], ["mine"; 2]);
    assert_eq!(std::fs::read_dir(scene.workspace.path("manifests")).unwrap().count(), 1);
    assert!(
        scene.workspace.read("manifests/mine.yaml") == "mine" && scene.workspace.path("install-config.yaml").exists()
    );
}

#[tokio::test]
async fn on_a_terminal_it_draws_a_tree_and_asks_first() {
    let scene = Scene::new(Contract::V1beta2, "terminal").await;
    scene.workspace.ok(PROVISION).await;
    for (answer, code) in [(b"n", 1), (b"y", 0)] {
        assert!(scene.get("Cluster", "demo").await.is_some());
        let mut run = scene.workspace.spawn_on_a_terminal("destroy cluster demo");
        run.until_it_says("Go ahead?").await;
        run.stdin().write_all(answer).await.unwrap();
        let screen = console::strip_ansi_codes(&run.finish().await.expect(code, "").stdout).into_owned();
        assert!(screen.contains("✓ Management plane") && screen.contains("Machine terminal/demo-master-0"), "{screen}");
    }
    assert_eq!(scene.objects().await, [""; 0]);
}

#[tokio::test]
async fn on_a_terminal_an_interrupted_run_does_not_look_finished() {
    let scene = Scene::new(Contract::V1beta2, "interrupted").await;
    scene.provider.direct(|script| script.infrastructure = Cloud::Stalls);
    let mut run = scene.workspace.spawn_on_a_terminal(PROVISION);
    run.until_it_says("Wait for the infrastructure").await;
    run.stdin().write_all(b"\x03").await.unwrap();
    let screen = console::strip_ansi_codes(&run.finish().await.expect(130, "").stdout).into_owned();
    assert!(screen.contains("✗ Infrastructure") && screen.contains("✓ Save the objects"), "{screen}");
    assert!(!screen.contains("✓ Finish"), "{screen}");
}

#[tokio::test]
async fn a_bare_name_gets_a_tip_unless_it_looks_like_a_typo() {
    let workspace = Workspace::new();
    for verb in ["destroy", "describe"] {
        workspace.run(&format!("{verb} demo -n team-a")).await.expect(2, "write 'cluster demo'");
    }
    assert!(!workspace.run("destroy clustr").await.expect(2, "'cluster'").stderr.contains("of that name"));
}

#[tokio::test]
async fn a_mistyped_name_is_said_to_be_unknown_beside_those_that_exist() {
    let scene = Scene::new(Contract::V1beta2, "mistyped").await;
    scene.workspace.ok(PROVISION).await;
    let run = scene.workspace.run("destroy cluster dmeo -n mistyped --yes -o json").await;
    let result = run.expect(0, "no cluster dmeo was found").expect(0, "mistyped/demo").json();
    assert_eq!(result["found"], false);
    assert!(scene.get("Cluster", "demo").await.is_some());
}

#[tokio::test]
async fn a_cluster_that_was_moved_into_itself_by_hand_is_recognised() {
    let scene = Scene::new(Contract::V1beta2, "self-managed").await;
    scene.workspace.ok(PROVISION).await;
    let runs_here = json!({"spec": {"providerID": "fake://self-managed"}});
    scene.client.patch(&scene.id("Machine", "demo-master-0"), &runs_here).await.unwrap();
    let node =
        "{apiVersion: v1, kind: Node, metadata: {name: self-managed}, spec: {providerID: 'fake://self-managed'}}";
    apply(&scene.client, node).await;

    scene.proxy.take_writes();
    scene.workspace.run("hibernate demo").await.expect(3, "cluster demo manages itself").expect(3, "ctl move");
    apply(&scene.client, "{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: its-workload, namespace: self-managed}}").await;
    scene
        .workspace
        .run(DESTROY)
        .await
        .expect(3, "it manages itself, and is the only record of Cluster self-managed/its-workload");
    assert_eq!(scene.proxy.take_writes(), [""; 0]);
}

#[tokio::test]
async fn on_a_cloud_a_cluster_whose_load_balancers_cannot_be_seen_stays_until_they_are_given_up() {
    let management = Management::with_small_providers("unseen-balancers").await;
    let (workspace, client, id) = (&management.workspace, &management.client, ctl::capi::cluster_id("default", "demo"));
    workspace.ok("init -b - -c - -i fake --wait-providers=false").await;
    let mut cluster = Object::new("cluster.x-k8s.io/v1beta2", "Cluster", "default", "demo");
    cluster.set(&["spec", "infrastructureRef"], json!({"apiGroup": FAKE, "kind": "AWSCluster", "name": "demo"}));
    cluster.set(&["status"], crate::moving::provisioned());
    client.create(&cluster).await.unwrap();
    let mut secret = Object::new("v1", "Secret", "default", "demo-kubeconfig");
    secret.set_secret_value("value", crate::support::proxy::kubeconfig_for("https://127.0.0.1:9"));
    client.create(&secret).await.unwrap();

    workspace.run("destroy cluster demo --yes").await.expect(4, "--keep-load-balancers");
    assert!(exists(client, &id).await);
    workspace.ok("destroy cluster demo --yes --keep-load-balancers").await;
    assert!(!exists(client, &id).await);
}
