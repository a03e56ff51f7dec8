//! `adopt --ssh` of a cluster that plain kubeadm commands have made, from programs as a distribution packages them.

use std::path::Path;

use ctl::{k8s::Query, repository::image::host_architecture};
use serde_json::{Value, json};

use crate::{
    ssh_in_place::{containers, node_uids},
    ssh_kubeadm::{NEW, OLD, Scene, web_deployment},
    support::{
        apply, figure,
        hosts::{FIXTURES, IMAGE, TestHosts, etcd_tag},
        management::write_config,
        needs,
        nodes::until_ready,
        server::client_for,
    },
};

const IGNORE: &str = "--ignore-preflight-errors=SystemVerification,Swap";

async fn install_packages(hosts: &TestHosts, number: u8, images: &str) {
    let kubeadm = format!("kubeadm-{OLD}");
    for (package, place) in
        [(&*kubeadm, "/usr/bin"), ("containerd-v2.3.4", "/usr/bin"), ("cni-plugins-v1.9.1", "/opt/cni/bin")]
    {
        let folder = hosts.workspace.path(&format!(".cache/ctl/programs/{package}-{}/bin", host_architecture()));
        std::fs::create_dir_all(hosts.path(number, place)).unwrap();
        for program in std::fs::read_dir(folder).unwrap().flatten() {
            std::fs::copy(program.path(), hosts.path(number, place).join(program.file_name())).unwrap();
        }
    }
    std::fs::copy(Path::new(FIXTURES).join("packaged"), hosts.path(number, "/run/packaged")).unwrap();
    hosts.run(number, &format!("sh /run/packaged {IMAGE} {images}")).await;
}

async fn run_kubeadm(hosts: &TestHosts) {
    let settings = json!({
        "apiVersion": "kubeadm.k8s.io/v1beta4", "kind": "ClusterConfiguration", "kubernetesVersion": OLD,
        "controlPlaneEndpoint": "192.0.2.11:6443", "etcd": {"local": {"imageTag": etcd_tag()}},
        "networking": {"podSubnet": "10.128.0.0/14"},
        "apiServer": {"extraArgs": [{"name": "token-auth-file", "value": "/etc/kubernetes/pki/tokens.csv"}]},
    });
    let settings = ctl::yaml::to_string(&settings).unwrap();
    let tokens = "mkdir -p /etc/kubernetes/pki && echo secret-token,robot,1 >/etc/kubernetes/pki/tokens.csv";
    hosts.run(11, &format!("{tokens} && mkdir /run/kubeadm")).await;
    std::fs::write(hosts.path(11, "/run/kubeadm/kubeadm.yaml"), settings).unwrap();
    let key = "1".repeat(64);
    hosts.run(11, &format!("join-network && kubeadm init --config /run/kubeadm/kubeadm.yaml {IGNORE}")).await;
    hosts.run(11, &format!("kubeadm init phase upload-certs --upload-certs --certificate-key {key}")).await;
    let join =
        format!("join-network && {} {IGNORE}", hosts.run(11, "kubeadm token create --print-join-command").await.trim());
    for number in [12, 13] {
        hosts.run(number, &format!("{tokens} && {join} --control-plane --certificate-key {key}")).await;
    }
    hosts.run(14, &join).await;
}

/// What any new worker needs on a test host, with no command, as a change of those would reset the others.
fn worker_patch() -> Value {
    let plugin = json!({"type": "ptp", "ipam": {"type": "host-local", "subnet": "10.128.15.0/24"}});
    let network = json!({"cniVersion": "0.4.0", "name": "pods", "plugins": [plugin]});
    let spec = json!({
        "files": [{"path": "/etc/cni/net.d/20-new.conflist", "content": network.to_string()}],
        "joinConfiguration": {"nodeRegistration": {"ignorePreflightErrors": ["SystemVerification", "Swap"]}},
    });
    json!({"target": {"kind": "KubeadmConfigTemplate"}, "patch": {"spec": {"template": {"spec": spec}}}})
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn a_cluster_of_plain_kubeadm_is_adopted_with_no_restart_then_upgraded_grown_and_destroyed() {
    let mut scene = Scene::new(&[OLD, NEW], &["control-plane", "control-plane", "control-plane", "worker"]).await;
    let images = scene.config["platform"]["ssh"]["images"].clone();
    for number in 11..=14 {
        install_packages(&scene.hosts, number, images[0].as_str().unwrap()).await;
    }
    run_kubeadm(&scene.hosts).await;
    let workspace = &scene.hosts.workspace;
    workspace.write("kubeconfig", scene.hosts.read(11, "/etc/kubernetes/admin.conf"));
    let client = client_for(&workspace.path("kubeconfig")).await;
    apply(&client, &web_deployment(2)).await;
    until_ready(&client, Query::all("", "Pod"), 3 * 4 + 4 + 2 + 2).await;
    let (uids, running) = (node_uids(&client).await, containers(&client).await);

    write_config(workspace, &needs::test_data().join("corpus/providers"), "docker", "v1.13.5", "");
    let controllers = format!("--controller-dir {}", needs::upstream_bin().display());
    let adopt = |last: u8| {
        let hosts = String::from_iter((11..=last).map(|number| format!(" admin@192.0.2.{number}")));
        format!("adopt demo --write-to adopted --dir clusters/demo {controllers} --ssh{hosts}")
    };
    let manifest = "/etc/kubernetes/manifests/etcd.yaml";
    let kubelet_settings = scene.hosts.read(12, "/var/lib/kubelet/config.yaml");
    scene.hosts.run(12, "echo 'maxPods: 7' >>/var/lib/kubelet/config.yaml").await;
    let refused = workspace.run(&adopt(13)).await.expect(3, "node host14 is on none of these hosts");
    refused.expect(3, "192.0.2.12: an upgrade would undo its own maxPods");
    assert!(!workspace.path("adopted").exists() && !scene.hosts.path(11, "/var/lib/ctl").exists());
    std::fs::write(scene.hosts.path(12, "/var/lib/kubelet/config.yaml"), kubelet_settings).unwrap();

    let start = std::time::Instant::now();
    workspace.ok(&adopt(14)).await;
    figure(&format!("ssh: adopting 3 + 1 hosts took {:.0?}", start.elapsed()));
    let template = workspace.read("adopted/cluster.yaml");
    assert!(template.contains("tokens.csv") && !template.contains("c2VjcmV0LXRva2Vu"), "{template}");
    let file = "-f adopted/install-config.yaml --dir clusters/demo";
    let provision = format!("provision {file} {controllers} --wait nodes --yes -o json");
    assert_eq!(workspace.ok(&provision).await.json()["changed"], false);
    workspace.ok(&format!("status {file} --offline --wait")).await;
    assert_eq!((node_uids(&client).await, containers(&client).await), (uids.clone(), running));

    let mut config: Value = ctl::yaml::from_str(&workspace.read("adopted/install-config.yaml")).unwrap();
    config["kubernetesVersion"] = json!(OLD);
    config["patches"] = json!([worker_patch()]);
    scene.hosts.use_version(&mut config, NEW).await;
    workspace.write("adopted/install-config.yaml", config.to_string());
    workspace.ok(&provision).await;
    assert_eq!(scene.nodes(4).await, [11, 12, 13, 14].map(|number| format!("host{number} {NEW}")));
    assert_eq!(node_uids(&client).await, uids);
    assert!(scene.hosts.read(13, "/etc/kubernetes/manifests/kube-apiserver.yaml").contains("--token-auth-file"));

    let mut host = scene.hosts.add(15, "worker").await;
    host["user"] = json!("admin");
    config["platform"]["ssh"]["hosts"].as_array_mut().unwrap().push(host);
    let workspace = &scene.hosts.workspace;
    workspace.write("adopted/install-config.yaml", config.to_string());
    workspace.ok(&provision).await;
    assert_eq!(scene.nodes(5).await[4], format!("host15 {NEW}"));
    workspace.ok(&format!("backup create {file} --to backups --unencrypted")).await;

    let destroy = format!("destroy {file} {controllers} --yes");
    workspace.run(&destroy).await.expect(3, "deletionProtection");
    config["deletionProtection"] = json!(false);
    workspace.write("adopted/install-config.yaml", config.to_string());
    workspace.ok(&provision).await;
    workspace.ok(&destroy).await;
    assert!(!scene.hosts.path(11, manifest).exists() && !scene.hosts.path(11, "/var/lib/ctl").exists());
    assert!(scene.hosts.path(11, "/usr/bin/kubelet").exists());
}
