//! Each preset, from its real chart to a real API server. No pod runs, and no cloud is there.

use ctl::{
    capi,
    k8s::{Client, Query},
    manifest::{Object, ObjectId},
};
use serde_json::{Value, json};

use crate::{
    addons::writes,
    support::{
        clouds::{self, PLATFORMS},
        eventually, exists, names, needs,
        server::Server,
        set_status,
        workspace::Workspace,
    },
};

const CLOUDS_YAML: &str = "clouds: {mycloud: {auth: {password: 'p\\x41ss'}}}";

async fn with_charts() -> (Workspace, String) {
    let mut workspace = Workspace::new();
    workspace.know_clouds(&[]);
    workspace.add_helm();
    let url = workspace.serve_charts(&needs::upstream_bin().join("charts")).await;
    (workspace, url)
}

/// The example, with its charts from this repository.
fn config(platform: &str, network: &str, url: &str) -> Value {
    let (mut config, presets) = (clouds::example(platform), ctl::config::preset::load(platform).unwrap());
    config["addons"][0]["preset"] = json!(network);
    for addon in config["addons"].as_array_mut().unwrap() {
        addon["wait"] = json!(false);
        if presets[addon["preset"].as_str().unwrap()].chart.is_some() {
            addon["repository"] = json!(url);
        }
    }
    config
}

#[tokio::test]
#[ignore = "needs CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn every_pinned_chart_renders_for_its_kubernetes_version() {
    let (workspace, url) = with_charts().await;
    for platform in PLATFORMS {
        for minor in 32..=36 {
            let network = if platform == "aws" { "calico" } else { "cilium" };
            workspace.write("c.yaml", config(platform, network, &url).to_string());
            let said = workspace.ok(&format!("validate -f c.yaml --kubernetes-version v1.{minor}.0")).await.stderr;
            assert_eq!(said, "", "{platform} 1.{minor}");
        }
    }
}

/// Plays core as far as the add-ons need it. With no machine to wait for, the run then ends.
async fn bring_up(management: &Client, namespace: &str, workload: &Server) {
    let id = capi::cluster_id(namespace, "demo");
    eventually("the Cluster exists", async || management.get(&id).await.unwrap().is_some()).await;
    let mut secret = Object::new("v1", "Secret", namespace, "demo-kubeconfig");
    secret.set_secret_value("value", std::fs::read(&workload.kubeconfig).unwrap());
    management.create(&secret).await.unwrap();
    management.patch(&id, &json!({"spec": {"controlPlaneEndpoint": capi::Endpoint::stand_in()}})).await.unwrap();
    let status = json!({"initialization": {"infrastructureProvisioned": true}});
    set_status(management, &management.get(&id).await.unwrap().unwrap(), status).await.unwrap();
}

#[tokio::test]
#[ignore = "needs CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn a_real_api_server_takes_every_preset_and_a_second_run_changes_nothing() {
    let ((mut workspace, url), server) = (with_charts().await, Server::start("presets"));
    workspace.set("KUBECONFIG", server.kubeconfig.display());
    workspace.set("OPENSTACK_CLOUD_YAML_B64", base64::Engine::encode(&base64::prelude::BASE64_STANDARD, CLOUDS_YAML));
    let management = server.client().await;
    let mut crds = clouds::crds(PLATFORMS.map(clouds::release).into_iter().chain(clouds::core_releases()));
    // Nothing converts between versions here, so the schemas would drop fields.
    for version in crds.iter_mut().flat_map(|crd| crd.items_mut("/spec/versions")) {
        version["schema"] =
            json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    }
    management.converge_all(&crds).await.unwrap();

    for (platform, network) in PLATFORMS.iter().flat_map(|platform| ["cilium", "calico"].map(|it| (*platform, it))) {
        let name = format!("{platform}-{network}");
        let workload = Server::start(&format!("presets-{name}"));
        let mut config = config(platform, network, &url);
        config["metadata"]["namespace"] = json!(name);
        config["timeouts"] = json!({"machines": "1h"});
        workspace.write("c.yaml", config.to_string());
        let deliver = async || {
            let mut run = workspace.spawn(&format!("provision -f c.yaml --dir {name} -v"));
            for addon in [network, "cloud-controller", "storage"] {
                run.until_it_says(&format!("Deliver {addon}: done")).await;
            }
            run.signal(rustix::process::Signal::INT).await
        };
        tokio::join!(deliver(), bring_up(&management, &name, &workload));
        let again = deliver().await;
        assert_eq!(Vec::from_iter(writes(&again).into_iter().filter(|it| !it.contains("/leases"))), [""; 0], "{name}");

        let client = workload.client().await;
        let classes = client.list(&Query::all("storage.k8s.io", "StorageClass")).await.unwrap();
        let is_default =
            |class: &&Object| class.annotation("storageclass.kubernetes.io/is-default-class") == Some("true");
        assert_eq!(classes.iter().filter(is_default).count(), 1, "{name}");
        if platform == "openstack" {
            let copy = client.get(&ObjectId::secret("kube-system", "openstack-clouds")).await.unwrap().unwrap();
            assert_eq!(
                (copy.secret_text("clouds.yaml").unwrap().as_str(), copy.secret_text("cacert")),
                (CLOUDS_YAML, None)
            );
        }
    }
}

#[tokio::test]
#[ignore = "needs CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn ingress_nginx_gets_its_certificate_jobs_before_and_after_its_controller() {
    let (mut scene, _server, workload) = crate::addons::scene("ingress").await;
    scene.workspace.add_helm();
    let url = scene.workspace.serve_charts(&needs::upstream_bin().join("charts")).await;
    scene.configure(&format!(
        "addons: [{{name: in, chart: ingress-nginx, repository: '{url}', version: 4.15.1, wait: false}}]"
    ));
    let mut run = scene.workspace.spawn(crate::support::provider::PROVISION);
    let id = |group, kind, name| ObjectId::new(group, kind, "kube-system", &format!("in-ingress-nginx-{name}"));
    for (job, has_controller) in [("admission-create", false), ("admission-patch", true)] {
        let job = id("batch", "Job", job);
        eventually("the hook runs", async || exists(&workload, &job).await).await;
        assert_eq!(exists(&workload, &id("apps", "Deployment", "controller")).await, has_controller);
        let conditions = ["SuccessCriteriaMet", "Complete"].map(|kind| json!({"type": kind, "status": "True"}));
        let now = jiff::Timestamp::now();
        let status = json!({"startTime": now, "completionTime": now, "succeeded": 1, "conditions": conditions});
        set_status(&workload, &workload.get(&job).await.unwrap().unwrap(), status).await.unwrap();
    }
    run.finish().await.expect(0, "");
    assert_eq!(names(&workload, Query::all("batch", "Job")).await, [""; 0]);
}
