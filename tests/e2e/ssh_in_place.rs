//! Updates in place on platform `ssh`, with upstream's core and kubeadm providers.

use std::time::Duration;

use ctl::{
    k8s::{Client, Query},
    manifest::{Object, ObjectId},
};
use serde_json::json;

use crate::{
    ssh_kubeadm::{KEPT, NEW, OLD, Scene, measure_gaps},
    support::{
        apply, eventually, figure,
        hosts::{IMAGE, VIRTUAL_IP},
        nodes::until_ready,
    },
};

fn node(number: u8) -> ObjectId {
    ObjectId::new("", "Node", "", &format!("host{number}"))
}

pub async fn node_uids(client: &Client) -> Vec<String> {
    client.list(&Query::all("", "Node")).await.unwrap().iter().map(|node| node.uid().to_owned()).collect()
}

/// Each container in the cluster, by an ID that a restart changes.
pub async fn containers(client: &Client) -> Vec<String> {
    let pods = client.list(&Query::all("", "Pod")).await.unwrap();
    let statuses = pods.iter().flat_map(|pod| pod.items("/status/containerStatuses"));
    statuses.map(|status| format!("{} {}", status["name"], status["containerID"])).collect()
}

/// Waits for those that have yet to start, which would look like a change later.
async fn started_containers(client: &Client) -> Vec<String> {
    eventually("every pod has started", async || {
        let pods = client.list(&Query::all("", "Pod")).await.unwrap();
        pods.iter().all(|pod| pod.text("/status/phase") != "Pending")
    })
    .await;
    containers(client).await
}

/// A pod that adds a line to a file on a local volume of host 14 each time that it starts.
async fn plant_a_volume(scene: &Scene, client: &Client) {
    scene.hosts.run(14, "mkdir /var/lib/volume").await;
    let volume = "{apiVersion: v1, kind: PersistentVolume, metadata: {name: data}, spec: {capacity: {storage: 1Mi},
        accessModes: [ReadWriteOnce], local: {path: /var/lib/volume}, nodeAffinity: {required: {nodeSelectorTerms: [
        {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [host14]}]}]}}}}";
    let claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: default},
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}";
    let command = ["/bin/busybox", "sh", "-c", "echo started >>/data/starts; exec /bin/busybox sleep 99999"];
    let spec = json!({
        "terminationGracePeriodSeconds": 1,
        "containers": [{"name": "main", "image": IMAGE, "command": command, "volumeMounts": [{"name": "data", "mountPath": "/data"}]}],
        "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}],
    });
    let mut deployment = Object::new("apps/v1", "Deployment", "default", "writer");
    deployment.set(&["spec", "selector", "matchLabels", "app"], "writer");
    deployment.set(&["spec", "template"], json!({"metadata": {"labels": {"app": "writer"}}, "spec": spec}));
    for text in [volume, claim, &deployment.to_string()] {
        apply(client, text).await;
    }
    until_ready(client, Query::all("", "Pod").within("default"), 1).await;
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn four_hosts_go_up_a_minor_version_through_a_kill_and_keep_their_nodes() {
    let mut scene = Scene::new(&[OLD, NEW], &["control-plane", "control-plane", "control-plane", "worker"]).await;
    scene.config["platform"]["ssh"]["virtualIP"] = json!(VIRTUAL_IP);
    scene.provision("3 + 1 hosts").await;
    let client = scene.client().await;
    apply(&client, KEPT).await;
    client.set_field(&node(14), &["metadata", "labels", "rack"], "by-hand").await.unwrap();
    plant_a_volume(&scene, &client).await;
    until_ready(&client, Query::all("", "Pod").labelled("k8s-app", "kube-dns"), 2).await;
    let (uids, running) = (node_uids(&client).await, started_containers(&client).await);

    // The first has no programs, and the second no images.
    let kubeadm = async || scene.hosts.run(11, "kubeadm version -o short").await;
    for (version, message) in [("v1.34.99", "v1.34.99"), (NEW, "no host was updated")] {
        let mut config = scene.config.clone();
        config["kubernetesVersion"] = json!(version);
        scene.hosts.workspace.write("c.yaml", config.to_string());
        let refused = scene.hosts.workspace.run(&scene.provision).await;
        assert!(refused.code != Some(0) && refused.stderr.contains(message), "{}", refused.stderr);
        assert_eq!((containers(&client).await, kubeadm().await.trim()), (running.clone(), OLD));
    }

    scene.use_version(NEW).await;
    let plan = scene.hosts.workspace.ok(&format!("{} --dry-run", scene.provision)).await;
    assert_eq!(plan.json()["replacedMachines"], 0, "{}", plan.stdout);
    let longest = measure_gaps(&scene).await;
    let is_updating = |number: &u8| scene.hosts.path(*number, "/var/lib/ctl/previous").exists();
    let has_new_kubelet =
        |number: &u8| scene.hosts.read(*number, "/etc/kubernetes/manifests/kube-apiserver.yaml").contains(NEW);
    scene
        .kill_when("a second host is being updated", || {
            [11, 12, 13].iter().any(|it| has_new_kubelet(it) && !is_updating(it))
                && [11, 12, 13].iter().any(is_updating)
        })
        .await;
    let status = scene.hosts.workspace.run("status -f c.yaml --offline").await;
    assert!(status.code != Some(0) && status.stdout.contains("in place"), "{}", status.stdout);
    scene.provision("the rest of their upgrade, after a kill").await;
    let gap = *longest.lock().unwrap();
    figure(&format!("ssh: the longest gap in the upgrade was {gap:.1?}"));

    assert_eq!(scene.nodes(4).await, [11, 12, 13, 14].map(|number| format!("host{number} {NEW}")));
    assert_eq!(node_uids(&client).await, uids);
    assert_eq!(client.get(&node(14)).await.unwrap().unwrap().label("rack"), Some("by-hand"));
    until_ready(&client, Query::all("", "Pod").within("default"), 1).await;
    assert_eq!(scene.hosts.read(14, "/var/lib/volume/starts"), "started\nstarted\n");
    let proxy = client.get(&ObjectId::new("apps", "DaemonSet", "kube-system", "kube-proxy")).await.unwrap().unwrap();
    assert!(proxy.text("/spec/template/spec/containers/0/image").ends_with(NEW));
    scene.hosts.workspace.ok("status -f c.yaml --offline --wait").await;
    assert_eq!(scene.provision("a run that changes nothing").await["changed"], false);
    assert_eq!(node_uids(&client).await, uids);
    assert!(gap <= Duration::from_secs(5), "{gap:?}");
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn a_host_that_fails_is_put_back_and_settings_labels_and_commands_reach_the_hosts() {
    let mut scene = Scene::new(&[NEW], &["control-plane", "worker"]).await;
    scene.provision("1 + 1 hosts").await;
    let client = scene.client().await;
    let uids = node_uids(&client).await;

    let flags = scene.hosts.read(11, "/var/lib/kubelet/kubeadm-flags.env");
    scene.config["controlPlane"] = json!({"extraArgs": {"kubelet": {"max-pods": "-1"}}});
    scene.save();
    scene.hosts.workspace.run(&scene.provision).await.expect(5, "it was put back as it was");
    assert_eq!(scene.hosts.read(11, "/var/lib/kubelet/kubeadm-flags.env"), flags);
    scene.config["controlPlane"] = json!({});
    scene.save();
    scene.hosts.workspace.ok("status -f c.yaml --offline --wait").await;

    scene.config["controlPlane"] = json!({"extraArgs": {"profiling": false, "kubelet": {"max-pods": "50"}}});
    scene.provision("new settings").await;
    assert!(scene.hosts.read(11, "/etc/kubernetes/manifests/kube-apiserver.yaml").contains("--profiling=false"));
    assert_eq!(client.get(&node(11)).await.unwrap().unwrap().text("/status/capacity/pods"), "50");

    until_ready(&client, Query::all("", "Pod").labelled("k8s-app", "kube-dns"), 2).await;
    let running = started_containers(&client).await;
    scene.config["controlPlane"]["schedulable"] = json!(true);
    scene.config["platform"]["ssh"]["hosts"][1]["labels"] = json!({"disk": "ssd"});
    scene.config["platform"]["ssh"]["hosts"][1]["taints"] = json!([{"key": "disk", "effect": "PreferNoSchedule"}]);
    scene.provision("new labels and taints").await;
    let nodes = client.list(&Query::all("", "Node")).await.unwrap();
    assert!(!nodes[0].has("/spec/taints"), "{}", nodes[0]["spec"]);
    assert_eq!((nodes[1].label("disk"), nodes[1].text("/spec/taints/0/key")), (Some("ssd"), "disk"));
    assert_eq!(containers(&client).await, running);

    let command =
        "echo ran >>/var/log/patched; systemctl restart kubelet; [ ! -e /var/log/fail ] || { echo it broke; exit 1; }";
    for number in [11, 12] {
        std::fs::write(scene.hosts.path(number, "/var/log/patch"), command).unwrap();
    }
    std::fs::write(scene.hosts.path(12, "/var/log/fail"), "").unwrap();
    let is_cordoned = async || client.get(&node(12)).await.unwrap().unwrap().flag("/spec/unschedulable");
    let run = "machine run -f c.yaml -- sh /var/log/patch";
    scene.hosts.workspace.run(run).await.expect(5, "it broke");
    assert!(is_cordoned().await);
    std::fs::remove_file(scene.hosts.path(12, "/var/log/fail")).unwrap();
    scene.hosts.workspace.ok(run).await;
    assert_eq!([11, 12].map(|number| scene.hosts.read(number, "/var/log/patched")), ["ran\n", "ran\nran\n"]);
    assert!(!is_cordoned().await);
    assert_eq!(node_uids(&client).await, uids);

    let commands = "/patches/1/patch/spec/template/spec/preKubeadmCommands/0";
    *scene.config.pointer_mut(commands).unwrap() = json!("join-network; true");
    scene.save();
    let plan = scene.hosts.workspace.ok("provision -f c.yaml --dry-run").await;
    assert!(plan.stdout.contains("an edit of preKubeadmCommands cannot be made in place"), "{}", plan.stdout);
    scene.provision("an edit that resets the worker").await;
    let after = node_uids(&client).await;
    assert!(after[0] == uids[0] && after[1] != uids[1]);
}
