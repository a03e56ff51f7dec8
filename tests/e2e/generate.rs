//! `generate`, `config repositories` and plugins.

use std::os::unix::fs::PermissionsExt;

use crate::support::{
    apply,
    management::Management,
    needs, tools,
    workspace::{Running, Workspace},
};

const TEMPLATE: &str = "
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: '${CLUSTER_NAME}'}
spec:
  topology: {classRef: {name: small}, version: '${KUBERNETES_VERSION}', zone: '${ZONE:=a}', workers: ${WORKER_MACHINE_COUNT}}
";

#[tokio::test]
#[ignore = "needs CTL_TEST_DATA"]
async fn it_gives_the_answers_recorded_from_clusterctl() {
    let data = needs::test_data();
    let workspace = Workspace::new();
    let mut check = workspace.command(&tools::find("python3"));
    let output = check.arg(data.join("golden/check")).arg(&workspace.binary).output().await.unwrap();
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.contains("138 passed, 0 failed"), "{said}");
}

#[tokio::test]
#[ignore = "needs CTL_TEST_DATA"]
async fn real_config_files_load() {
    let data = needs::test_data();
    let mut workspace = Workspace::new();
    workspace.set("CAPA_VERSION", "v2.9.0");
    for (file, row) in [
        ("cloud-director", "~/go/cluster-api-provider-cloud-director/infrastructure-vcd/v1.1.0/"),
        ("image-overrides", "/overrides/infrastructure-snow/v0.0.0/"),
        ("raw-github-urls", "/main/cluster-api/v1.9.3/"),
        ("variables-in-urls", "/cluster-api-provider-aws/releases/v2.9.0/"),
    ] {
        let run = workspace
            .ok(&format!("config repositories --config {}/corpus/clusterctl-configs/{file}.yaml", data.display()))
            .await;
        assert!(run.stdout.contains(row) && run.stderr.is_empty(), "{run:?}");
    }
}

#[tokio::test]
async fn a_template_comes_from_the_installed_provider_with_its_class_or_from_a_config_map() {
    let management = Management::with_small_providers("generate").await;
    let Management { workspace, client, .. } = &management;
    let release = "releases/infrastructure-fake/v1.0.0";
    workspace.write(&format!("{release}/cluster-template-topology.yaml"), TEMPLATE);
    workspace.write(
        &format!("{release}/clusterclass-small.yaml"),
        "{apiVersion: cluster.x-k8s.io/v1beta2, kind: ClusterClass, metadata: {name: small}}",
    );
    let generate = "generate cluster demo -f topology --kubernetes-version 1.34.3";
    workspace.run(generate).await.expect(3, "name one with -i");
    workspace.ok("init -b - -c - -i fake:v1.0.0 --wait-providers=false").await;
    let kinds =
        |text: &str| Vec::from_iter(ctl::manifest::parse(text).unwrap().iter().map(|object| object.id().to_string()));
    assert_eq!(kinds(&workspace.ok(generate).await.stdout), ["ClusterClass default/small", "Cluster default/demo"]);

    let crd = include_str!("../fixtures/cert-manager.yaml")
        .split("---")
        .nth(2)
        .unwrap()
        .replace("cert-manager.io", "cluster.x-k8s.io");
    apply(
        client,
        &crd.replace("issuers", "clusterclasses")
            .replace("Issuer", "ClusterClass")
            .replace("name: v1,", "name: v1beta2,"),
    )
    .await;
    apply(
        client,
        &workspace.read(&format!("{release}/clusterclass-small.yaml")).replace("small", "small, namespace: default"),
    )
    .await;
    assert_eq!(kinds(&workspace.ok(generate).await.stdout), ["Cluster default/demo"]);

    apply(client, &serde_json::json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "t", "namespace": "default"}, "data": {"template": TEMPLATE}}).to_string()).await;
    let listed = workspace.ok("generate cluster demo --from-config-map t --list-variables").await.stdout;
    let optional = "  - CLUSTER_NAME          (defaults to demo)\n  - WORKER_MACHINE_COUNT  (defaults to 0)\n  - ZONE                  (defaults to \"a\")\n";
    assert_eq!(listed, format!("Required Variables:\n  - KUBERNETES_VERSION\n\nOptional Variables:\n{optional}\n"));
}

#[tokio::test]
async fn a_template_comes_from_standard_input_and_goes_to_a_private_file() {
    let mut workspace = Workspace::new();
    workspace.write("t.yaml", TEMPLATE);
    workspace.run("generate cluster demo --from t.yaml").await.expect(3, "t.yaml needs KUBERNETES_VERSION");
    workspace.set("KUBERNETES_VERSION", "v1.34.3");
    workspace.set("WORKER_MACHINE_COUNT", "7");
    let stdin = std::fs::File::open(workspace.path("t.yaml")).unwrap();
    let arguments = "generate cluster demo -n team --from - --write-to out.yaml".split(' ');
    assert_eq!(
        Running::start(workspace.command(&workspace.binary).args(arguments).stdin(stdin))
            .finish()
            .await
            .expect(0, "")
            .stdout,
        ""
    );
    assert!(
        workspace.read("out.yaml").contains("namespace: team") && workspace.read("out.yaml").contains("workers: 7")
    );
    assert_eq!(workspace.path("out.yaml").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[tokio::test]
async fn the_longest_plugin_name_wins_and_gets_the_rest() {
    let mut workspace = Workspace::new();
    workspace.set("PATH", workspace.path("plugins").display());
    for name in ["clusterctl-my_tool", "clusterctl-my_tool-sub", "clusterctl-version"] {
        workspace.script(&format!("plugins/{name}"), &format!("echo {name} \"$@\"; exit 42"));
    }
    assert_eq!(
        workspace.run("my-tool sub x -v --flag").await.expect(42, "").stdout,
        "clusterctl-my_tool-sub x -v --flag\n"
    );
    assert!(workspace.ok("version").await.stdout.starts_with("ctl "));
    workspace.run("-q my-tool").await.expect(2, "before any flag");
    workspace.run("provison").await.expect(2, "did you mean `provision`?");
}
