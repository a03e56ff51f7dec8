//! Each cloud example's own kubeadm configuration, booted on two test hosts.
//!
//! The test gives what the cloud would: the image, the disks, the metadata, and what its controller does to a node.

use std::time::Duration;

use ctl::{
    k8s::{Client, Query},
    manifest::{Object, references},
    platforms::local::workers::host,
};
use serde_json::{Value, json};

use crate::{
    kubeadm::{ask_as_user, flags_as_lists, issuer, secured},
    ssh_kubeadm::{Scene, assert_a_pod_reaches_a_service},
    support::{
        apply,
        clouds::{self, edit, of_kind},
        eventually,
        hosts::etcd_tag,
        secret,
        server::{live_client_for, programs},
        workspace::{Running, Workspace},
    },
};

const UNINITIALIZED: &str = "node.cloudprovider.kubernetes.io/uninitialized";
const KUBECONFIG: &str = "clusters/demo/auth/kubeconfig";
const OF_THE_POOL: &str = "{labels: {team: vision}, taints: [{key: gpu, value: 'true', effect: NoSchedule}]}";

/// Platform ssh has its objects in that version.
fn in_v1beta2(mut spec: Value) -> Value {
    flags_as_lists(&mut spec);
    references::visit(&mut spec, &mut |value| {
        if let Value::Object(fields) = value {
            fields.remove("timeoutForControlPlane");
            fields.retain(|_, field| *field != json!([]));
        }
    });
    spec
}

/// `spec` is a KubeadmConfig's.
fn fit_to_test_host(mut spec: Value, parts: &[&str]) -> Value {
    edit(&mut spec, "{diskSetup: null, mounts: null}");
    // These fetch what an image has, and change the kernel that all test hosts share.
    if spec["preKubeadmCommands"].to_string().contains("apt-get") {
        spec["preKubeadmCommands"] = json!([]);
    }
    references::list(references::place(&mut spec, "/preKubeadmCommands")).push(json!("join-network"));
    references::visit(&mut spec, &mut |value| {
        if value["path"] == "/etc/kubernetes/azure.json" {
            edit(value, "{contentFrom: null, content: '{}'}");
        }
        // A test host's name has no dots, and ctl's Jinja no methods.
        if let Value::String(text) = value {
            *text = text.replace(r#".split(".")[0]"#, "");
        }
    });
    for part in parts {
        let node = references::place(&mut spec, &format!("/{part}/nodeRegistration"));
        node["ignorePreflightErrors"] = json!(["SystemVerification", "Swap"]);
        let flags = references::list(references::place(node, "/kubeletExtraArgs"));
        flags.retain(|flag| flag["name"] != "provider-id");
        flags.push(json!({"name": "provider-id", "value": "{{ ds.meta_data.provider_id }}"}));
        flags.push(json!({"name": "node-ip", "value": "{{ ds.meta_data.local_ipv4 }}"}));
    }
    spec
}

/// The patches that give a cluster of platform ssh the example's configurations.
async fn patches_for(platform: &str, security: &Value) -> Value {
    let mut workspace = Workspace::new();
    workspace.know_clouds(&[]);
    let mut config = clouds::example(platform);
    json_patch::merge(&mut config["controlPlane"], security);
    config["compute"].as_array_mut().unwrap().truncate(1);
    edit(&mut config["compute"][0], OF_THE_POOL);
    let objects = workspace.render(&config).await;

    let patch = |kind: &str, path: &str, parts: &[&str]| {
        let mut spec = fit_to_test_host(in_v1beta2(of_kind(&objects, kind).pointer(path).unwrap().clone()), parts);
        if parts.contains(&"initConfiguration") {
            *references::place(&mut spec, "/clusterConfiguration/etcd/local/imageTag") = json!(etcd_tag());
        }
        json!({"target": {"kind": kind}, "patch": [{"op": "replace", "path": path, "value": spec}]})
    };
    json!([
        patch("KubeadmControlPlane", "/spec/kubeadmConfigSpec", &["initConfiguration", "joinConfiguration"]),
        patch("KubeadmConfigTemplate", "/spec/template/spec", &["joinConfiguration"]),
    ])
}

async fn kubectl(workspace: &Workspace, arguments: &str) -> String {
    let mut command = workspace.command(&programs().kubectl().unwrap());
    Running::start(command.env("KUBECONFIG", KUBECONFIG).args(arguments.split(' '))).finish().await.stdout
}

/// Gives each new node its addresses, and lets pods onto it.
async fn play_cloud_controller(workspace: &Workspace) -> Option<()> {
    let client = live_client_for(&workspace.path(KUBECONFIG)).await?;
    let is_new = |node: &&Object| node.items("/spec/taints").iter().any(|taint| taint["key"] == UNINITIALIZED);
    for node in client.list(&Query::all("", "Node")).await.ok()?.iter().filter(is_new) {
        let (name, address) = (node.name(), node.name().replace("host", "192.0.2."));
        let addresses = ["InternalIP", "ExternalIP"].map(|kind| json!({"type": kind, "address": address}));
        let status = json!({"status": {"addresses": addresses}});
        kubectl(workspace, &format!("patch node {name} --subresource=status --type=merge -p {status}")).await;
        kubectl(workspace, &format!("taint node {name} {UNINITIALIZED}-")).await;
    }
    Some(())
}

/// Hetzner's provider approves the kubelets' serving certificates.
async fn approve_certificates(workspace: &Workspace, client: &Client) {
    for request in client.list(&Query::all("certificates.k8s.io", "CertificateSigningRequest")).await.unwrap() {
        if !request.has("/status/conditions") {
            kubectl(workspace, &format!("certificate approve {}", request.name())).await;
        }
    }
}

async fn two_nodes_come_up(platform: &str) {
    let mut scene = Scene::new(&["v1.34.3"], &["control-plane", "worker"]).await;
    let (url, ca, token) = issuer("192.0.2.1").await;
    scene.config["patches"] = patches_for(platform, &secured(&url, &ca)).await;
    // It has ctl make the key that the example's configuration names.
    scene.config["controlPlane"] = json!({"encryption": true});
    let workspace = &scene.hosts.workspace;
    let controller = async {
        loop {
            tokio::time::sleep(Duration::from_secs(1)).await;
            if workspace.path(KUBECONFIG).exists() {
                play_cloud_controller(workspace).await;
            }
        }
    };
    tokio::select! { _ = scene.provision(platform) => {}, never = controller => never }
    assert_eq!(scene.nodes(2).await, ["host11 v1.34.3", "host12 v1.34.3"]);

    let client = scene.client().await;
    play_cloud_controller(workspace).await;
    approve_certificates(workspace, &client).await;
    let worker = client.list(&Query::all("", "Node")).await.unwrap().remove(1);
    assert_eq!(worker.label("team"), Some("vision"));
    assert!(worker.items("/spec/taints").iter().any(|taint| taint["key"] == "gpu"), "{worker:?}");
    assert_a_pod_reaches_a_service(&client, "host12").await;
    eventually("the pod's log arrives", async || kubectl(workspace, "logs client").await.contains("cluster.local"))
        .await;

    apply(&client, &secret("default", "sealed", "not-in-the-clear")).await;
    let data = scene.hosts.folder(11).join("var-lib").display().to_string();
    let is_stored = async |text| host::run("grep", &["-rqaF", "--include=*.wal", text, &data]).await.is_ok();
    assert!(is_stored("k8s:enc:secretbox:v1:").await && !is_stored("not-in-the-clear").await);
    ask_as_user(&workspace.path(KUBECONFIG), token).await;
    let log = async || scene.hosts.read(11, "/var/log/kubernetes/audit/audit.log").contains("sso:tester");
    eventually("the audit log has the refusal", log).await;
}

macro_rules! for_each_cloud {
    ($($platform:ident),*) => {$(
        #[tokio::test]
        #[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
        async fn $platform() {
            two_nodes_come_up(stringify!($platform)).await;
        }
    )*};
}

for_each_cloud!(aws, azure, gcp, hetzner, openstack, vsphere);
