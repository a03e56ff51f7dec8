//! Against upstream's real controllers, running as pods on a real node.
//!
//! It needs root, the programs in `CTL_UPSTREAM_BIN`, and the releases in `CTL_TEST_DATA`.

use std::path::{Path, PathBuf};

use base64::{Engine, prelude::BASE64_STANDARD};
use ctl::{
    capi,
    k8s::{Client, Query},
    manifest::{Object, ObjectId, namespace::INJECT_CA_FROM},
    pki::{Authority, KeyType, Subject},
};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{
    eventually, exists,
    hosted::{OLDER, newest},
    in_memory::IMAGES,
    management::{install_cert_manager_crds, write_config},
    names, needs,
    nodes::{DIRECTORY, RealCluster, release},
    server::programs,
};

/// One node that has the controllers' images, and the kubeconfig of a `ctl` that knows their releases.
async fn prepare() -> (RealCluster, PathBuf) {
    let (controllers, data) = (needs::upstream_bin(), needs::test_data());
    let mut cluster = RealCluster::prepare();
    for (label, image) in IMAGES {
        cluster.add_image(image, &controllers.join(label), "/manager").await;
    }
    write_config(&cluster.workspace, &data.join("corpus/providers"), "docker", "v1.13.5", "");
    (cluster, data)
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
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn plain_machines_and_a_kubeadm_cluster_come_up_and_leave_nothing() {
    let (cluster, data) = prepare().await;
    let (client, workspace) = (cluster.start(1).await, &cluster.workspace);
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

        std::fs::remove_dir_all(workspace.path("clusters").join(name)).unwrap();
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
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn with_builtin_certificates_a_cluster_can_be_created_the_moment_init_returns() {
    let (cluster, _) = prepare().await;
    cluster.start(1).await;
    let workspace = &cluster.workspace;
    // kube's bare client, which unlike ours does not try again. v1beta1 also calls the conversion webhook.
    let mut config =
        crate::support::server::access_for(&workspace.path(DIRECTORY).join("auth/kubeconfig")).await.config;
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

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn core_takes_a_hosted_control_plane_and_a_worker_gets_its_join_data() {
    let (mut cluster, _) = prepare().await;
    cluster.add_etcd().await;
    cluster.add_control_plane(programs()).await;
    let (client, workspace) = (cluster.start(1).await, &cluster.workspace);
    workspace.ok("init -i docker --control-plane - --cert-manager=builtin").await;
    // The in-memory backend takes an endpoint that is not its own only once it has served another cluster.
    let plain = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/plain-machines/install-config.yaml");
    workspace.ok(&format!("provision -f {plain} --wait infrastructure")).await;
    let address = RealCluster::node_address(&client).await;
    workspace.write("template.yaml", include_str!("../../examples/kubeadm/cluster.yaml"));
    let hosted = format!(
        "{{service: {{type: NodePort, address: {address}, port: 30443}}, datastore: {{hostPath: /var/lib/etcd}}}}"
    );
    workspace.write(
        "c.yaml",
        format!(
            "{{apiVersion: v1, metadata: {{name: demo}}, kubernetesVersion: {}, platform: {{docker: {{}}}}, template: {{from: template.yaml}},
              controlPlane: {{replicas: 1, hosted: {hosted}}}, compute: [{{replicas: 1}}]}}",
            programs().version
        ),
    );
    // The provider's machines are simulated, so none ever joins.
    let mut run = workspace.spawn("provision -f c.yaml");
    run.until_it_says("[Machines] waiting").await;
    let mut data = None;
    eventually("the worker has its join data", async || {
        let machines = client.list(&Query::all(capi::GROUP, "Machine")).await.unwrap();
        let name = machines.first().and_then(|machine| machine["spec"]["bootstrap"]["dataSecretName"].as_str());
        let Some(name) = name else { return false };
        data = client
            .get(&ObjectId::secret("default", name))
            .await
            .unwrap()
            .and_then(|secret| secret.secret_text("value"));
        data.is_some()
    })
    .await;
    let data = data.unwrap();
    assert!(data.contains("kubeadm join") && data.contains(&format!("apiServerEndpoint: {address}:30443")), "{data}");
    let live = client.get(&capi::cluster_id("default", "demo")).await.unwrap().unwrap();
    assert!(live.flag("/status/initialization/controlPlaneInitialized"), "{}", live["status"]);
    run.signal(Signal::INT).await;
    assert_eq!(workspace.ok("provision -f c.yaml --wait infrastructure -o json").await.json()["changed"], false);
    workspace.run("move --to-directory . --dry-run").await.expect(3, "use `ctl backup create`");

    workspace.ok("destroy cluster demo --yes").await;
    for (group, kind) in [("", "Secret"), ("", "Pod"), (capi::GROUP, "Machine"), (capi::GROUP, "Cluster")] {
        assert_eq!(names(&client, Query::all(group, kind).within("default")).await, [""; 0]);
    }
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn a_topology_takes_a_hosted_control_plane_through_an_upgrade_and_a_restore() {
    let (older, _) = release(OLDER);
    let (mut cluster, _) = prepare().await;
    cluster.add_etcd().await;
    cluster.workspace.set("CLUSTER_TOPOLOGY", true);
    cluster.add_control_plane(&older).await;
    cluster.add_control_plane(programs()).await;
    let (client, workspace) = (cluster.start(1).await, &cluster.workspace);
    workspace.ok("init -i docker --bootstrap - --control-plane - --cert-manager=builtin").await;
    workspace.write("class.yaml", include_str!("../fixtures/hosted-class.yaml"));
    let address = RealCluster::node_address(&client).await;
    let provision = "provision -f c.yaml -o json";
    for version in [OLDER, &newest()] {
        let config = format!(
            "{{apiVersion: v1, metadata: {{name: demo}}, kubernetesVersion: {version}, platform: {{docker: {{}}}}, template: {{from: class.yaml}},
              controlPlane: {{replicas: 1, hosted: {{service: {{type: NodePort, address: {address}}}}}}}}}"
        );
        workspace.write("c.yaml", config);
        workspace.ok(provision).await;
        let answer = cluster.kubectl("--kubeconfig clusters/demo/auth/kubeconfig version").await;
        assert!(answer.stdout.contains(&format!("Server Version: {version}")), "not {version}: {answer:?}");
        eventually("core has taken it in", async || {
            let live = client.get(&capi::cluster_id("default", "demo")).await.unwrap().unwrap();
            ctl::manifest::status::condition(&live, "TopologyReconciled").is_some_and(|it| it.is_true())
        })
        .await;
        assert_eq!(workspace.ok(provision).await.json()["changed"], false);
    }
    assert_eq!(names(&client, Query::all(capi::CONTROL_PLANE_GROUP, ctl::hosted::KIND)).await, ["demo"]);
    workspace.ok("backup create demo --to backups --unencrypted").await;
    workspace.ok("backup restore demo --from backups --roll-back --yes").await;
    workspace.ok("destroy -f c.yaml --yes").await;
    for (group, kind) in [("", "Secret"), ("", "Pod"), (capi::GROUP, "ClusterClass"), (capi::GROUP, "Cluster")] {
        assert_eq!(names(&client, Query::all(group, kind).within("default")).await, [""; 0]);
    }
}
