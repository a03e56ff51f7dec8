//! The real OpenStack, Azure and Metal3 controllers on the embedded plane, in a network with no route out.

use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use ctl::{
    k8s::{Client, Query},
    manifest::{self, Object, ObjectId},
};
use serde_json::{Value, json};

use crate::support::{
    clouds::{self, edit, edited},
    http,
    in_memory::leave_the_network,
    needs,
    server::client_for,
    workspace::Workspace,
};

fn workspace(others: &[(&str, PathBuf)]) -> Workspace {
    let mut workspace = Workspace::new().with_programs();
    workspace.know_clouds(others);
    let files = std::fs::read_dir(needs::upstream_bin()).unwrap().map(Result::unwrap);
    // Upstream's folder also has an etcd, which is for test hosts.
    for entry in files.filter(|it| it.path().is_file() && it.file_name() != "etcd") {
        std::os::unix::fs::symlink(entry.path(), workspace.path("bin").join(entry.file_name())).unwrap();
    }
    leave_the_network();
    workspace
}

async fn plane_up(workspace: &Workspace, config: &Value) -> Client {
    workspace.write("c.yaml", config.to_string());
    workspace.ok("plane up -f c.yaml --controller-dir bin").await;
    client_for(&workspace.path("clusters/demo/plane/kubeconfig")).await
}

/// The webhooks take each object, and after they have filled in their defaults, no run would write it again.
async fn assert_admitted(client: &Client, objects: &[Object]) {
    client.converge_all(objects).await.unwrap();
    for object in objects {
        let live = client.get_like(object).await.unwrap().unwrap();
        if let Some(update) = Client::update_for(object, Some(&live)) {
            assert_eq!(client.preview(&update).await.unwrap()["spec"], live["spec"], "{}", object.id());
        }
    }
}

fn assert_never_restarted(workspace: &Workspace, label: &str) {
    let log = workspace.read(&format!("clusters/demo/plane/{label}.log"));
    assert!(log.contains("Starting workers") && !log.contains("it should be installed before"), "{log}");
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn openstack_starts_admits_the_example_and_its_refused_login_is_named() {
    let mut workspace = workspace(&[]);
    let (listener, port) = http::listen().await;
    let refusal = r#"{"error": {"code": 401, "message": "The request you have made requires authentication."}}"#;
    http::serve(listener, None, move |_| async move { http::respond(401, refusal) });
    let login = json!({"auth_url": format!("http://127.0.0.1:{port}/v3"), "username": "u", "password": "p", "project_id": "1", "user_domain_name": "d"});
    let file = json!({"clouds": {"mycloud": {"auth": login, "region_name": "r"}}});
    workspace.set("OPENSTACK_CLOUD_YAML_B64", BASE64_STANDARD.encode(file.to_string()));
    let with_presets = edited(clouds::example("openstack"), "{healthCheck: true, publish: Internal}");
    let client = plane_up(&workspace, &edited(with_presets.clone(), "addons: null")).await;

    let started = std::time::Instant::now();
    workspace.run("provision -f c.yaml").await.expect(4, "401").expect(4, "`variables.OPENSTACK_CLOUD_YAML_B64`");
    println!("a refused login was reported after {:?}", started.elapsed());
    assert_admitted(&client, &workspace.render(&edited(with_presets, "metadata: {name: other}")).await).await;
    assert_never_restarted(&workspace, "infrastructure-openstack");
}

/// Adds a stand-in for the Azure Service Operator, whose program cannot be had, to the real release.
fn azure_with_its_operator(releases: &Workspace) -> PathBuf {
    let real = clouds::release("azure");
    for entry in std::fs::read_dir(real.parent().unwrap()).unwrap().map(Result::unwrap) {
        let name = format!("infrastructure-azure/v1.26.0/{}", entry.file_name().display());
        releases.write(&name, std::fs::read(entry.path()).unwrap());
    }
    let name = "infrastructure-azure/v1.26.0/infrastructure-components.yaml";
    releases.write(name, releases.read(name) + include_str!("../fixtures/service-operator.yaml"));
    releases.path(name)
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn azure_starts_and_admits_the_example_twice_and_an_aks_cluster_with_three_pools() {
    let releases = Workspace::new();
    let workspace = workspace(&[("azure", azure_with_its_operator(&releases))]);
    workspace.add_service_operator("infrastructure-azure-azureserviceoperator-controller-manager");
    let mut config = edited(clouds::example("azure"), "addons: null");
    let client = plane_up(&workspace, &edited(config.clone(), "variables: {EXP_MACHINE_POOL: 'true'}")).await;

    assert_admitted(&client, &workspace.render(&config).await).await;
    let key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB me";
    let private = format!("{{metadata: {{name: private}}, publish: Internal, sshKey: {key}, healthCheck: true}}");
    assert_admitted(&client, &workspace.render(&edited(config.clone(), &private)).await).await;

    edit(&mut config, "{metadata: {name: aks}, template: {flavor: aks}, controlPlane: null, networking: null}");
    let pools = ["system", "batch", "long-running-jobs"];
    config["compute"] =
        json!(pools.map(|name| json!({"name": name, "platform": {"azure": {"type": "Standard_D4s_v5"}}})));
    assert_admitted(&client, &workspace.render(&config).await).await;
    let pools = client.list(&Query::all("infrastructure.cluster.x-k8s.io", "AzureManagedMachinePool")).await.unwrap();
    let pools =
        Vec::from_iter(pools.iter().map(|pool| format!("{} {}", pool.text("/spec/name"), pool.text("/spec/mode"))));
    assert!(pools[0] == "batch User" && pools[1].starts_with("longrunn") && pools[2] == "pool0 System", "{pools:?}");
    edit(&mut config, "kubernetesVersion: v1.34.4");
    assert_admitted(&client, &workspace.render(&config).await).await;
    assert_never_restarted(&workspace, "infrastructure-azure");
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn metal3_starts_and_admits_its_template() {
    let release = needs::upstream_bin().join("releases/infrastructure-metal3/latest/infrastructure-components.yaml");
    let workspace = workspace(&[("metal3", release)]);
    let config = ctl::yaml::from_str(
        r#"
apiVersion: v1
metadata: {name: demo}
kubernetesVersion: v1.34.3
platform: {metal3: {}}
networking: {clusterNetwork: [{cidr: 10.128.0.0/14}]}
compute: [{name: worker, replicas: 1, labels: {team: a}}]
variables:
  CLUSTER_APIENDPOINT_HOST: 192.0.2.10
  CLUSTER_APIENDPOINT_PORT: 6443
  IMAGE_URL: http://192.0.2.1/image.qcow2
  IMAGE_CHECKSUM: http://192.0.2.1/image.qcow2.sha256sum
  IMAGE_CHECKSUM_TYPE: sha256
  IMAGE_FORMAT: qcow2
  CTLPLANE_KUBEADM_EXTRA_CONFIG: "\n    preKubeadmCommands: [netplan apply]"
  WORKERS_KUBEADM_EXTRA_CONFIG: ""
"#,
    )
    .unwrap();
    let client = plane_up(&workspace, &config).await;
    workspace.ok("provision -f c.yaml --wait infrastructure").await;
    let objects = manifest::parse(&workspace.ok("generate manifests -f c.yaml").await.stdout).unwrap();
    assert_admitted(&client, &objects).await;
    assert!(client.get(&ObjectId::crd("baremetalhosts.metal3.io")).await.unwrap().is_some());
    assert_never_restarted(&workspace, "infrastructure-metal3");
}
