//! Add-ons: on a hosted cluster with real pods, and on a plain API server that stands for the new cluster.

use std::{collections::BTreeMap, time::Duration};

use ctl::{
    capi::Contract,
    k8s::{Client, Query},
    manifest::{Object, ObjectId},
};
use serde_json::{Value, json};

use crate::support::{
    apply, eventually, exists,
    management::kill_after_write,
    names, needs,
    nodes::{BUSYBOX, RealCluster},
    provider::{Cloud, DESTROY, PROVISION, Scene},
    server::{Server, client_for, programs},
    workspace::{Finished, Workspace},
};

const CHARTS: &str = "
addons:
  - {name: config, target: management, chart: config, values: {token: {fromSecret: {name: vault, key: token}}, cluster: '${cluster.name}'}}
  - name: controllers
    target: management
    chart: controllers
    images: images.yaml
    dependsOn: [config]
    secrets: [{name: '${cluster.name}-agent', type: kubeconfig, user: agent}]
  - name: workload
    chart: workload
    values: {endpoint: '${cluster.endpoint}', extra: true}
    secrets: [{name: own-ca, type: ca}, {name: own-tls, type: certificate, ca: own-ca, hosts: [own.test]}]
  - {name: storage, chart: storage, dependsOn: [workload]}
";

fn config_map(namespace: &str, name: &str) -> ObjectId {
    ObjectId::new("", "ConfigMap", namespace, name)
}

/// The changing requests of a run with `-v`, to either cluster.
pub fn writes(run: &Finished) -> Vec<&str> {
    let requests = run.stderr.lines().filter_map(|line| Some(line.split_once("debug: ")?.1));
    requests
        .filter(|request| {
            ["PATCH ", "POST ", "PUT ", "DELETE "].iter().any(|verb| request.starts_with(verb))
                && !request.contains("dryRun")
        })
        .collect()
}

/// What `get addons` lists. Its exit code must agree.
pub async fn listed(workspace: &Workspace) -> Vec<Value> {
    let run = workspace.run("get addons demo -o json").await;
    let addons = run.json()["addons"].as_array().unwrap().clone();
    run.expect(if addons.iter().all(|addon| addon["state"] == "Healthy") { 0 } else { 11 }, "");
    addons
}

async fn states(workspace: &Workspace) -> Value {
    listed(workspace).await.iter().map(|addon| (addon["name"].as_str().unwrap(), addon["state"].clone())).collect()
}

async fn pods(client: &Client) -> BTreeMap<String, String> {
    let pods = client.list(&Query::all("", "Pod").within("default").with_label("app")).await.unwrap();
    pods.iter()
        .filter(|pod| !pod.is_deleting())
        .map(|pod| (pod.label("app").unwrap().into(), pod.name().into()))
        .collect()
}

async fn rolled_by(client: &Client, work: impl Future) -> Vec<String> {
    let before = pods(client).await;
    work.await;
    pods(client).await.into_iter().filter(|(app, name)| before[app] != *name).map(|(app, _)| app).collect()
}

async fn replicas(client: &Client, name: &str) -> u64 {
    client.get(&ObjectId::new("apps", "Deployment", "default", name)).await.unwrap().unwrap()["spec"]["replicas"]
        .as_u64()
        .unwrap()
}

async fn checking(work: impl Future, check: impl AsyncFn()) {
    let watch = async {
        loop {
            check().await;
            tokio::time::sleep(Duration::from_millis(30)).await;
        }
    };
    tokio::select! {
        _ = work => {}
        () = watch => {}
    }
}

#[tokio::test]
#[ignore = "needs root"]
async fn four_charts_follow_the_file_on_a_hosted_cluster_which_sleeps_wakes_and_goes() {
    let mut cluster = RealCluster::prepare();
    cluster.workspace.add_helm();
    cluster.add_busybox().await;
    cluster.add_etcd().await;
    cluster.add_control_plane(programs()).await;
    let (client, workspace, version) = (cluster.start(1).await, &cluster.workspace, programs().version.to_string());
    workspace.chart("config", include_str!("../fixtures/addons/config.yaml"));
    workspace.chart("controllers", include_str!("../fixtures/addons/controllers.yaml"));
    workspace.chart("workload", include_str!("../fixtures/addons/workload.yaml"));
    workspace.chart(
        "storage",
        "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: csi.test}",
    );
    workspace.write("images.yaml", format!("images: [{{name: shell, ref: 'absent.invalid/x:1'}}, {{name: shell, ref: '{BUSYBOX}', targetVersion: '>= 1.30'}}]"));
    let address = RealCluster::node_address(&client).await;
    let config = format!(
        "apiVersion: v1\nmetadata: {{name: demo}}\nkubernetesVersion: {version}\nplatform: {{none: {{}}}}\ncontrolPlane:
  replicas: 1\n  hosted: {{service: {{type: NodePort, address: {address}, port: 30443}}, datastore: {{hostPath: /var/lib/etcd}}}}{CHARTS}"
    );
    workspace.write("c.yaml", &config);
    let provision = "provision -f c.yaml -v";
    let vault = |token: &str| {
        format!(
            "{{apiVersion: v1, kind: Secret, metadata: {{name: vault, namespace: default}}, stringData: {{token: {token}}}}}"
        )
    };

    workspace.run(provision).await.expect(3, "Secret default/vault does not exist");
    apply(&client, &vault("first-token")).await;
    let first = workspace.ok(provision).await;
    assert!(!writes(&first).is_empty() && !first.stderr.contains("first-token"));
    let tenant = client_for(&workspace.path("clusters/demo/auth/kubeconfig")).await;
    let facts = config_map("kube-system", "facts");
    assert_eq!(
        tenant.get(&facts).await.unwrap().unwrap()["data"],
        json!({"version": version, "endpoint": format!("https://{address}:30443")})
    );
    assert_eq!(names(&tenant, Query::all("storage.k8s.io", "StorageClass")).await, ["fast"]);
    let healthy = json!({"config": "Healthy", "controllers": "Healthy", "storage": "Healthy", "workload": "Healthy"});
    assert_eq!(states(workspace).await, healthy);
    assert_eq!(writes(&workspace.ok(provision).await), [""; 0]);

    // The generated kubeconfig has the rights that the workload chart gives it, and no more.
    ctl::platforms::local::workers::host::run("ip", &["route", "add", "172.30.0.0/16", "via", &address]).await.unwrap();
    workspace.write("agent", cluster.kubectl("exec deployment/agent -- busybox cat /input/value").await.stdout);
    cluster.kubectl("--kubeconfig agent get configmaps -A").await.expect(0, "");
    cluster.kubectl("--kubeconfig agent get secrets -A").await.expect(1, "forbidden");

    apply(&client, &vault("second-token")).await;
    assert_eq!(rolled_by(&client, workspace.ok(provision)).await, ["ccm"]);

    workspace.write("c.yaml", config.replace("extra: true", "extra: false"));
    workspace.write("workload/templates/broken.yaml", "{{ end }}");
    assert_eq!(writes(&workspace.run(provision).await.expect(3, "broken.yaml")), [""; 0]);
    assert!(exists(&tenant, &config_map("kube-system", "extra")).await);
    std::fs::remove_file(workspace.path("workload/templates/broken.yaml")).unwrap();
    tenant.patch(&facts, &json!({"data": {"version": "edited"}})).await.unwrap();
    assert_eq!(states(workspace).await["workload"], "Drifted");
    let differences =
        workspace.ok("provision -f c.yaml --diff -o json").await.json()["differences"].as_array().unwrap().clone();
    assert_eq!(
        Vec::from_iter(
            differences.iter().map(|difference| format!("{} {}", difference["action"], difference["object"]["name"]))
        ),
        [r#""update" "facts""#, r#""create" "sh.helm.release.v1.workload.v2""#, r#""delete" "extra""#]
    );
    workspace.ok(provision).await;
    assert!(!exists(&tenant, &config_map("kube-system", "extra")).await);

    let listed = workspace.ok("certs check").await.stdout;
    assert!(["demo-agent", "own-ca", "own-tls"].iter().all(|name| listed.contains(name)), "{listed}");
    let renew = async {
        workspace.ok("certs renew").await;
        assert_eq!(writes(&workspace.ok(provision).await), [""; 0]);
    };
    assert_eq!(rolled_by(&client, renew).await, ["agent"]);

    let api_pods = || names(&client, Query::all("", "Pod").labelled("ctl.cluster.x-k8s.io/control-plane", "demo"));
    let add_ons_stop_last = async || assert!(replicas(&client, "ccm").await == 1 || api_pods().await.is_empty());
    checking(workspace.ok("hibernate demo"), add_ons_stop_last).await;
    assert_eq!(names(&client, Query::all("", "Pod").within("default")).await, [""; 0]);
    assert_eq!(
        workspace.ok("get clusters -o json").await.json()["clusters"]
            .as_array()
            .unwrap()
            .iter()
            .find(|listed| listed["name"] == "demo")
            .unwrap()["phase"],
        "Hibernated"
    );
    assert_eq!(writes(&workspace.run(provision).await.expect(3, "run `ctl wake demo`")), [""; 0]);
    let add_ons_start_first =
        async || assert!(replicas(&client, "demo").await == 0 || replicas(&client, "ccm").await == 1);
    checking(workspace.ok("wake demo"), add_ons_start_first).await;
    assert_eq!(writes(&workspace.ok(provision).await), [""; 0]);
    assert_eq!(states(workspace).await, healthy);

    // What was stored is back. Its finalizer stands for a controller that has work to do before the object may go.
    let tenant = client_for(&workspace.path("clusters/demo/auth/kubeconfig")).await;
    assert!(exists(&tenant, &facts).await);
    tenant.patch(&facts, &json!({"metadata": {"finalizers": ["test.example/cloud"]}})).await.unwrap();
    workspace.ok("hibernate demo").await;
    let mut destroy = workspace.spawn("destroy cluster demo --yes -v");
    destroy.until_it_says("held by finalizer test.example/cloud").await;
    assert_eq!(pods(&client).await.len(), 3);
    tenant.patch(&facts, &json!({"metadata": {"finalizers": null}})).await.unwrap();
    let destroyed = destroy.finish().await.expect(0, "");
    let deletions = Vec::from_iter(writes(&destroyed).into_iter().filter(|request| request.starts_with("DELETE")));
    let order = [
        "storageclasses/fast",
        "configmaps/facts",
        "deployments/ccm",
        "secrets/demo-agent",
        "configmaps/cloud",
        "secrets/cloud",
        "ctlcontrolplanes/demo",
    ];
    assert!(
        order.map(|path| deletions.iter().position(|request| request.contains(path)).unwrap()).is_sorted(),
        "{deletions:#?}"
    );
    assert_eq!(names(&client, Query::all("", "Secret").within("default")).await, ["vault"]);
    assert_eq!(names(&client, Query::all("", "ConfigMap").within("default")).await, ["kube-root-ca.crt"]);
}

/// A scripted cluster whose API is a server of its own.
pub async fn scene(name: &str) -> (Scene, Server, Client) {
    let (scene, server) = (Scene::new(Contract::V1beta2, name).await, Server::start(name));
    let mut secret = Object::new("v1", "Secret", name, "demo-kubeconfig");
    secret.set_secret_value("value", std::fs::read(&server.kubeconfig).unwrap());
    scene.workspace.write("capi/kubeconfig.json", secret.to_string());
    let client = server.client().await;
    (scene, server, client)
}

fn config_maps(names: &[&str]) -> String {
    names.iter().map(|name| format!("---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}}}\n")).collect()
}

#[tokio::test]
async fn they_start_before_the_machines_take_nothing_foreign_and_survive_a_kill() {
    let (scene, _server, workload) = scene("addons").await;
    let (workspace, held) = (&scene.workspace, || names(&workload, Query::all("", "ConfigMap").within("apps")));
    workspace
        .write("a.yaml", config_maps(&["moves", "goes", "kept, annotations: {ctl.cluster.x-k8s.io/keep: 'true'}"]));
    scene.configure("addons: [{name: a, namespace: apps, manifests: [a.yaml]}]");
    scene.provider.direct(|script| script.machines = Cloud::Stalls);
    let mut run = workspace.spawn(PROVISION);
    eventually("the add-on is there while no machine is", async || held().await.len() == 3).await;
    scene.provider.direct(|script| script.machines = Cloud::Works);
    run.finish().await.expect(0, "");

    apply(&workload, "{apiVersion: v1, kind: ConfigMap, metadata: {name: foreign, namespace: apps}}").await;
    workspace.write("b.yaml", config_maps(&["moves", "foreign, labels: {a: b}"]));
    scene.configure("addons: [{name: b, namespace: apps, manifests: [b.yaml]}]");
    workspace.run(PROVISION).await.expect(6, "ConfigMap apps/foreign is somebody else's");
    assert_eq!(held().await, ["foreign", "goes", "kept", "moves"]);

    workspace.write("b.yaml", config_maps(&["moves", "new"]));
    let identity =
        async || workload.get(&config_map("apps", "moves")).await.unwrap().unwrap()["metadata"]["uid"].clone();
    let before = identity().await;
    // Each run gets one write further than the one before.
    while kill_after_write(workspace, &scene.proxy, &format!("{PROVISION} --lock-timeout 20s"), 2).await.is_none() {}
    assert_eq!(
        (held().await, identity().await),
        (["foreign", "kept", "moves", "new"].map(String::from).into(), before)
    );
    assert_eq!(states(workspace).await, json!({"b": "Healthy"}));

    scene.configure("");
    workspace.run(PROVISION).await.expect(0, "Namespace apps, unless it holds something else (only --yes deletes it)");
    assert_eq!(held().await, ["foreign", "kept"]);
    workspace.ok(DESTROY).await;
    assert_eq!(scene.objects().await, [""; 0]);
}

#[tokio::test]
#[ignore = "needs CTL_TEST_DATA"]
async fn cert_manager_applies_upgrades_and_is_removed() {
    let data = needs::test_data();
    let (scene, _server, workload) = scene("addon-cert-manager").await;
    let deployment = ObjectId::new("apps", "Deployment", "cert-manager", "cert-manager");
    for version in ["v1.19.1", "v1.21.1"] {
        let file = data.join(format!("corpus/providers/cert-manager/{version}/cert-manager.yaml"));
        scene.configure(&format!("addons: [{{name: cert-manager, manifests: ['{}'], wait: false}}]", file.display()));
        scene.workspace.ok(PROVISION).await;
        assert!(
            workload
                .get(&deployment)
                .await
                .unwrap()
                .unwrap()
                .text("/spec/template/spec/containers/0/image")
                .ends_with(version)
        );
        assert_eq!(writes(&scene.workspace.ok(&format!("{PROVISION} -v")).await), [""; 0]);
    }
    assert_eq!(states(&scene.workspace).await, json!({"cert-manager": "Unhealthy"}), "this server runs no pods");
    scene.configure("");
    scene.workspace.ok(&format!("{PROVISION} --yes")).await;
    // The API server keeps the APIServices itself.
    for resource in workload.listable(|_| true).await.unwrap().iter().filter(|resource| resource.kind != "APIService") {
        let left = names(&workload, resource.query()).await;
        assert!(!left.iter().any(|name| name.contains("cert-manager")), "{}: {left:?}", resource.kind);
    }
}

#[tokio::test]
async fn a_url_an_archive_and_a_repository_render_and_a_wrong_file_is_refused() {
    let mut workspace = Workspace::new();
    let validate = async |workspace: &Workspace, addons: &str| {
        workspace.write("c.yaml", format!("{}addons: [{addons}]", include_str!("../../examples/local.yaml")));
        workspace.run("validate -f c.yaml").await
    };
    workspace.chart("chart", &config_maps(&["x"]));
    validate(&workspace, "{name: a, chart: chart}").await.expect(3, "cannot get helm");
    workspace.add_helm();
    workspace.helm("package chart").await;
    let url = workspace.serve_charts(&workspace.path("")).await;
    workspace.write("m.yaml", config_maps(&["x"]));
    workspace.write("reads.yaml", "{apiVersion: apps/v1, kind: Deployment, metadata: {name: d}, spec: {template: {spec: {volumes: [{configMap: {name: x}}]}}}}");
    workspace.write("typo.yaml", config_maps(&["'${cluster.nmae}'"]));
    let download = |sum: String| format!("{{name: a, manifests: [{{url: '{url}/m.yaml', sha256: '{sum}'}}]}}");
    for addon in [
        download(ctl::files::sha256(workspace.read("m.yaml"))),
        "{name: a, chart: chart-1.0.0.tgz}".into(),
        format!("{{name: a, chart: chart, repository: '{url}', version: 1.0.0}}"),
    ] {
        validate(&workspace, &addon).await.expect(0, "");
        validate(&workspace, &format!("{addon}, {{name: b, manifests: [m.yaml]}}"))
            .await
            .expect(3, "ConfigMap kube-system/x is in add-on a already");
    }
    for (addons, complaint) in [
        (download("0".repeat(64)).as_str(), "m.yaml has the SHA-256"),
        ("{name: a, manifests: ['https://example.test/m.yaml']}", "a URL needs a checksum"),
        ("{name: a, chart: 'oci://example.test/chart'}", "addons[0].version: missing"),
        (
            "{name: a, manifests: [m.yaml], dependsOn: [b]}, {name: b, chart: chart, dependsOn: [a]}",
            "a, b wait for one another",
        ),
        ("{name: a, manifests: [m.yaml]}, {name: b, manifests: [reads.yaml]}", "list that in dependsOn"),
        ("{name: a, manifests: [typo.yaml]}", "${cluster.nmae} has no value"),
        ("{name: a, secrets: [{name: s, type: certificate}]}", "a certificate needs `ca`"),
    ] {
        validate(&workspace, addons).await.expect(3, complaint);
    }
    workspace.set("CLOUD_TOKEN", "a-token");
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/addons/install-config.yaml");
    workspace.ok(&format!("validate -f {example}")).await;
}
