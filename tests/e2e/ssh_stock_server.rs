//! Servers with a firewall and a sudo password become a cluster that serves: upstream's MetalLB, volumes and a mirror.

use std::path::{Path, PathBuf};

use ctl::{
    k8s::Query,
    manifest::ObjectId,
    pki::{Authority, KeyType},
    platforms::local::workers::{host, images},
};
use serde_json::json;

use crate::{
    ssh_kubeadm::{NEW, Scene, web_deployment},
    support::{
        apply, eventually,
        hosts::VIRTUAL_IP,
        needs,
        nodes::until_ready,
        registry::{PASSWORD, Registry, USER, host_architecture},
    },
};

const BALANCED: &str = "192.0.2.200";

async fn image(scene: &Scene, name: &str, contents: &[(&Path, &str)]) -> PathBuf {
    let archive = scene.hosts.workspace.path(&format!("{}.tar", name.replace(['/', ':'], "-")));
    images::assemble(&[name], contents, &[contents[0].1], &archive).await.unwrap();
    archive
}

async fn images_of_presets(scene: &Scene) -> Vec<PathBuf> {
    let (upstream, busybox) = (needs::upstream_bin(), host::find("busybox").unwrap());
    let tools = ["/bin/sh", "/bin/mkdir", "/bin/chmod", "/bin/dirname", "/bin/rm"].map(|path| (&*busybox, path));
    let mut archives = vec![image(scene, "docker.io/library/busybox:1.37.0", &tools).await];
    for (name, program, path) in [
        ("quay.io/metallb/controller:v0.0.0", "metallb-controller", "/controller"),
        ("quay.io/metallb/speaker:v0.0.0", "metallb-speaker", "/speaker"),
        (
            "docker.io/rancher/local-path-provisioner:v0.0.37",
            "local-path-provisioner",
            "/usr/bin/local-path-provisioner",
        ),
    ] {
        archives.push(image(scene, name, &[(&upstream.join(program), path)]).await);
    }
    archives
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn a_service_answers_from_outside_a_claim_binds_and_a_pod_pulls_through_a_mirror() {
    let mut scene = Scene::new(&[NEW], &["control-plane", "worker"]).await;
    let upstream = needs::upstream_bin();
    for number in [11, 12] {
        scene.config["platform"]["ssh"]["sudoPassword"] = scene.hosts.make_stock_server(number).await;
    }
    let rules = scene.hosts.run(11, "ufw show added").await;

    let authority = Authority::generate("mirror", KeyType::Ecdsa).unwrap();
    let mirror = Registry::for_hosts("192.0.2.1", &authority, true).await;
    // It needs no library.
    let program = std::fs::read(host::find("ldconfig").unwrap()).unwrap();
    mirror.push("team/app:1", &[(host_architecture(), &program)]).await;

    let archives = images_of_presets(&scene).await;
    scene.hosts.workspace.add_helm();
    let ssh = &mut scene.config["platform"]["ssh"];
    ssh["images"].as_array_mut().unwrap().extend(archives.iter().map(|archive| json!(archive)));
    ssh["virtualIP"] = json!(VIRTUAL_IP);
    scene.config["registries"] = json!([
        {"name": "registry.invalid", "mirrors": [mirror.address]},
        {"name": mirror.address, "username": USER, "password": PASSWORD, "ca": authority.identity.certificate},
    ]);
    scene.config["addons"] = json!([
        {"preset": "load-balancer", "chart": upstream.join("metallb-chart"), "addresses": [format!("{BALANCED}-192.0.2.209")]},
        {"preset": "storage"},
    ]);
    scene.provision = scene.provision.replace(" --wait nodes", "");
    scene.provision("1 + 1 hosts with a load balancer and storage").await;

    let client = scene.client().await;
    for text in [
        &web_deployment(1),
        "{apiVersion: v1, kind: Service, metadata: {name: web, namespace: default},
          spec: {type: LoadBalancer, selector: {app: web}, ports: [{port: 80}]}}",
        "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: default},
          spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}",
        "{apiVersion: v1, kind: Pod, metadata: {name: mirrored, namespace: default}, spec: {restartPolicy: Never,
          containers: [{name: main, image: 'registry.invalid/team/app:1', args: [--version], volumeMounts: [{name: data, mountPath: /data}]}],
          volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}",
    ] {
        apply(&client, text).await;
    }
    until_ready(&client, Query::all("", "Pod").labelled("app", "web"), 1).await;
    let url = format!("http://{BALANCED}/Corefile");
    eventually("the Service answers from outside", async || {
        host::run("curl", &["-fsm", "2", "--noproxy", "*", &url]).await.is_ok()
    })
    .await;
    let phase = async |kind, name| {
        client.get(&ObjectId::new("", kind, "default", name)).await.unwrap().unwrap().text("/status/phase").to_owned()
    };
    eventually("the pod has run", async || phase("Pod", "mirrored").await == "Succeeded").await;
    assert_eq!(phase("PersistentVolumeClaim", "data").await, "Bound");
    assert_eq!(scene.provision("a run that changes nothing").await["changed"], false);

    scene.destroy("").await;
    assert_eq!(scene.hosts.run(11, "ufw show added").await, rules);
    assert!(!scene.hosts.path(12, "/etc/containerd").exists());
}
