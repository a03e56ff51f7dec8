//! Against upstream's real controllers, running as pods on a real node.
//!
//! It needs root, the programs in `CTL_UPSTREAM_BIN`, and the rig and releases in `CTL_TEST_DATA`.

use std::{
    fs::File,
    os::fd::AsFd,
    path::{Path, PathBuf},
    process::Command,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use ctl::{
    k8s::{Client, Query},
    manifest::{Object, ObjectId, namespace::INJECT_CA_FROM},
    pki::{Authority, KeyType, Subject},
};
use rustix::thread::{LinkNameSpaceType, move_into_link_name_space};
use serde_json::{Value, json};

use crate::support::{
    exists,
    in_memory::IMAGES,
    management::{install_cert_manager_crds, write_config},
    names, optional_folder,
    server::{client_for, programs},
    workspace::Workspace,
};

/// While it lives, this thread and its children are inside the node's network, which has no route out.
struct Node {
    rig: PathBuf,
    folder: PathBuf,
    home_network: File,
}

impl Node {
    fn start(data: &Path, controllers: &Path) -> Self {
        let name = format!("ctl{}", fastrand::u32(..));
        let home_network = File::open("/proc/thread-self/ns/net").unwrap();
        let node = Self { rig: data.join("rig/real-node"), folder: std::env::temp_dir().join(&name), home_network };
        assert!(node.rig("up", &[]));
        for (label, image) in IMAGES {
            assert!(node.rig("image", &[image, controllers.join(label).to_str().unwrap(), "/manager"]));
        }
        enter(&File::open(format!("/run/netns/rig-{name}")).unwrap());
        node
    }

    fn rig(&self, verb: &str, arguments: &[&str]) -> bool {
        let folders =
            [&programs().api_server, &programs().etcd].map(|program| program.parent().unwrap().display().to_string());
        let path = format!("{}:{}", folders.join(":"), std::env::var("PATH").unwrap());
        Command::new(&self.rig)
            .arg(verb)
            .arg(&self.folder)
            .args(arguments)
            .env("PATH", path)
            .status()
            .unwrap()
            .success()
    }
}

fn enter(network: &File) {
    move_into_link_name_space(network.as_fd(), Some(LinkNameSpaceType::Network)).unwrap();
}

impl Drop for Node {
    fn drop(&mut self) {
        enter(&self.home_network);
        self.rig("down", &[]);
    }
}

/// Does cert-manager's job once: issues each Certificate, and injects the CA wherever it is asked for.
async fn issue_webhook_certificates(client: &Client) {
    let authority = Authority::generate("webhooks", KeyType::Ecdsa).unwrap();
    for certificate in client.list(&Query::all("cert-manager.io", "Certificate")).await.unwrap() {
        let hosts: Vec<String> = serde_json::from_value(certificate["spec"]["dnsNames"].clone()).unwrap();
        let identity = authority.issue(Subject::server("webhook", &hosts)).unwrap();
        let mut secret = Object::new("v1", "Secret", certificate.namespace(), certificate.text("/spec/secretName"));
        secret.set_secret_value("tls.crt", identity.certificate);
        secret.set_secret_value("tls.key", identity.key);
        client.create(&secret).await.unwrap();
    }
    let bundle = Value::from(BASE64_STANDARD.encode(&authority.identity.certificate));
    let admission = ["Mutating", "Validating"]
        .map(|kind| Query::all("admissionregistration.k8s.io", &format!("{kind}WebhookConfiguration")));
    let queries = [&admission[..], &[Query::all(ctl::manifest::CRD_GROUP, ctl::manifest::CRD)]].concat();
    for object in
        client.snapshot(&queries).await.unwrap().all().filter(|object| object.annotation(INJECT_CA_FROM).is_some())
    {
        let mut injected = object.clone();
        injected
            .items_mut("/webhooks")
            .iter_mut()
            .for_each(|webhook| webhook["clientConfig"]["caBundle"] = bundle.clone());
        if object.has("/spec/conversion/webhook") {
            client
                .patch(
                    &object.id(),
                    &json!({"spec": {"conversion": {"webhook": {"clientConfig": {"caBundle": bundle}}}}}),
                )
                .await
                .unwrap();
        } else if !object.is_crd() {
            client.patch(&object.id(), &json!({"webhooks": injected["webhooks"]})).await.unwrap();
        }
    }
}

#[tokio::test]
async fn plain_machines_and_a_kubeadm_cluster_come_up_and_leave_nothing() {
    let Some((controllers, data)) = optional_folder("CTL_UPSTREAM_BIN").zip(optional_folder("CTL_TEST_DATA")) else {
        return;
    };
    let node = Node::start(&data, &controllers);
    let client = client_for(&node.folder.join("admin.conf")).await;
    let mut workspace = Workspace::new();
    workspace.set("KUBECONFIG", node.folder.join("admin.conf").display());
    write_config(&workspace, &data.join("corpus/providers"), "docker", "v1.13.5", "");
    install_cert_manager_crds(&client, &data).await;

    let mut init = workspace.spawn("init -i docker");
    init.until_it_says("[Readiness] waiting").await;
    issue_webhook_certificates(&client).await;
    init.finish().await.expect(0, "");

    // In `default` the namespace stays, so its deletion cannot hide a leftover.
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").display().to_string();
    for (folder, name, options, phase) in [
        ("plain-machines", "plain", "--wait machines -n default", "Provisioned"),
        ("kubeadm", "kubeadm", "--wait nodes -n default", "Running"),
    ] {
        let provision = format!("provision -f {examples}/{folder}/install-config.yaml {options} -o json");
        let run = workspace.ok(&provision).await;
        let machines = run.json()["machines"].as_array().unwrap().clone();
        assert_eq!(machines.len(), 3);
        assert!(
            machines.iter().all(|machine| machine["phase"] == phase || machine["phase"] == "Running"),
            "{machines:?}"
        );
        assert_eq!(workspace.ok(&provision).await.json()["changed"], false);

        std::fs::remove_dir_all(workspace.path("clusters")).unwrap();
        workspace.ok(&format!("destroy cluster {name} --yes")).await;
        let mut left = Vec::new();

        for resource in client.listable(|_| true).await.unwrap().iter().filter(|resource| resource.namespaced) {
            let found = names(&client, Query::all(resource.group(), &resource.kind).within("default")).await;
            left.extend(
                found
                    .into_iter()
                    .filter(|found| found.contains(name))
                    .map(|found| format!("{}/{found}", resource.kind)),
            );
        }

        assert_eq!(left, [""; 0]);
    }

    workspace.ok(&format!("provision -f {examples}/plain-machines/install-config.yaml --wait infrastructure")).await;
    workspace.ok("destroy cluster plain --yes").await;
    assert!(!exists(&client, &ObjectId::namespace("plain")).await);
}

#[tokio::test]
async fn with_builtin_certificates_a_cluster_can_be_created_the_moment_init_returns() {
    let Some((controllers, data)) = optional_folder("CTL_UPSTREAM_BIN").zip(optional_folder("CTL_TEST_DATA")) else {
        return;
    };
    let node = Node::start(&data, &controllers);
    let mut workspace = Workspace::new();
    workspace.set("KUBECONFIG", node.folder.join("admin.conf").display());
    write_config(&workspace, &data.join("corpus/providers"), "docker", "v1.13.5", "");
    // kube's bare client, which unlike ours does not try again. v1beta1 also calls the conversion webhook.
    let mut config = crate::support::server::access_for(&node.folder.join("admin.conf")).await.config;
    config.default_retry = false;
    let bare = kube::Client::try_from(config).unwrap();
    let create = async |version: &str, name: &str| {
        let cluster = json!({"apiVersion": format!("cluster.x-k8s.io/{version}"), "kind": "Cluster", "metadata": {"name": name}, "spec": {"paused": true}});
        let mut cluster = Object::from(cluster);
        let reference = if version == "v1beta1" {
            json!({"apiVersion": "infrastructure.cluster.x-k8s.io/v1beta1"})
        } else {
            json!({"apiGroup": "infrastructure.cluster.x-k8s.io"})
        };
        cluster.set(&["spec", "infrastructureRef"], reference);
        cluster.set(&["spec", "infrastructureRef", "kind"], "DevCluster");
        cluster.set(&["spec", "infrastructureRef", "name"], name);
        let request = hyper::Request::post(format!("/apis/cluster.x-k8s.io/{version}/namespaces/default/clusters"))
            .header("content-type", "application/json");
        bare.request::<Value>(request.body(cluster.to_string().into()).unwrap()).await.unwrap();
    };

    workspace.ok("init -i docker --cert-manager=builtin").await;
    tokio::join!(create("v1beta2", "at-once"), create("v1beta1", "converted"));
    workspace.ok("certs renew").await;
    workspace.ok("upgrade apply -i docker:v1.13.5").await;
    create("v1beta2", "after-renewal").await;

    // The node has no image for this release, so its controller never becomes ready.
    workspace
        .run("upgrade apply --core cluster-api:v1.14.0 --wait-provider-timeout 10")
        .await
        .expect(7, "capi-controller-manager");
    workspace.ok("upgrade rollback").await;
    create("v1beta2", "after-rollback").await;

    workspace
        .ok(&format!("provision -f {}/examples/kubeadm/install-config.yaml --wait nodes", env!("CARGO_MANIFEST_DIR")))
        .await;
    let tree = workspace.ok("describe cluster kubeadm -n kubeadm").await.stdout;
    assert!(
        tree.contains("├─KubeadmControlPlane kubeadm/kubeadm, v1.34.3")
            && tree.contains("└─MachineDeployment kubeadm/kubeadm-worker"),
        "{tree}"
    );
    for action in ["restart", "pause", "resume"] {
        workspace
            .ok(&format!(
                "alpha rollout {action} -n kubeadm machinedeployment/kubeadm-worker kubeadmcontrolplane/kubeadm"
            ))
            .await;
    }
}
