//! `adopt`, for objects that kubectl has applied.

use ctl::{
    capi,
    manifest::{Object, ObjectId},
};
use serde_json::json;

use crate::{
    moving::provisioned,
    support::{exists, management::Management, promise::keep_shape, server::programs, workspace::Running},
};

const OBJECTS: &str = r#"
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: demo}
spec:
  controlPlaneEndpoint: {host: a.test, port: 1}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: Thing, name: demo}
  controlPlaneRef: {apiGroup: control-plane.cluster.x-k8s.io, kind: Thing, name: demo}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: Thing
metadata: {name: demo}
spec: {region: north, secretName: cloud, password: "123456", note: "no"}
---
apiVersion: control-plane.cluster.x-k8s.io/v1beta2
kind: Thing
metadata: {name: demo}
spec:
  version: v1.34.3
  replicas: 3
  preKubeadmCommands: ['echo ${HOME} $$ $(id)', 'tailscale up --authkey key-of-the-net']
  files: [{path: /etc/cloud.conf, content: "user: a\nlogin: from-the-secret\n"}, {path: /root/.docker/config.json, content: '{"auth": "b2YtZG9ja2Vy"}'}]
---
{apiVersion: v1, kind: Secret, metadata: {name: cloud}, stringData: {password: from-the-secret}}
"#;

#[tokio::test]
async fn the_file_that_it_writes_holds_no_secret_changes_nothing_and_can_then_be_edited() {
    let management = Management::with_small_providers("adopt").await;
    let (workspace, client) = (&management.workspace, &management.client);
    workspace.ok("init -b - -i fake --wait-providers=false").await;
    workspace.write("objects.yaml", OBJECTS);
    let mut kubectl = workspace.command(&programs().kubectl().unwrap());
    Running::start(kubectl.args(["apply", "-f", "objects.yaml"])).finish().await.expect(0, "");
    client.patch(&capi::cluster_id("default", "demo"), &json!({"status": provisioned()})).await.unwrap();
    let ids = ["infrastructure", "control-plane"]
        .map(|it| ObjectId::new(&format!("{it}.cluster.x-k8s.io"), "Thing", "default", "demo"));
    let written = json!({"metadata": {"finalizers": ["test.example/cloud"]}, "spec": {"networkID": "net-1"}});
    let mut kubectl = workspace.command(&programs().kubectl().unwrap());
    kubectl.args([
        "patch",
        "things.infrastructure.cluster.x-k8s.io",
        "demo",
        "--type=merge",
        "--field-manager=manager",
        "-p",
    ]);
    Running::start(kubectl.arg(written.to_string())).finish().await.expect(0, "");
    let specs = async || {
        let read = async |id| client.get(id).await.unwrap().unwrap()["spec"].clone();
        [read(&ids[0]).await, read(&ids[1]).await]
    };
    let before = specs().await;

    workspace.run("adopt other").await.expect(3, "there is no Cluster default/other");
    workspace.write("taken/cluster.yaml", "mine");
    workspace.run("adopt demo --write-to taken").await.expect(3, "taken/cluster.yaml exists");
    management.proxy.take_writes();
    workspace.ok("adopt demo --dry-run").await;
    assert_eq!((management.proxy.take_writes(), workspace.path("demo").exists()), (vec![], false));
    keep_shape("adopt", &workspace.ok("adopt demo -o json").await.json());
    let (config, manifests) = (workspace.read("demo/install-config.yaml"), workspace.read("demo/cluster.yaml"));
    for absent in ["from-the-secret", "123456", "net-1", "key-of-the-net", "b2YtZG9ja2Vy"] {
        assert!(!format!("{config}{manifests}").contains(absent), "{config}{manifests}");
    }

    let provision = "provision -f demo/install-config.yaml --wait infrastructure";
    workspace.ok(provision).await;
    assert_eq!(specs().await, before);
    workspace.write("demo/install-config.yaml", config.replace("replicas: 3", "replicas: 5"));
    workspace.write("demo/cluster.yaml", manifests.replace("  region: north\n", ""));
    workspace.ok(provision).await;
    let [infrastructure, control_plane] = specs().await;
    assert_eq!((&infrastructure["region"], &infrastructure["networkID"]), (&json!(null), &json!("net-1")));
    assert_eq!(control_plane["replicas"], 5);

    // Another Cluster has since begun to use and own one of its objects.
    let other = client.create(&Object::new("cluster.x-k8s.io/v1beta2", "Cluster", "default", "other")).await.unwrap();
    client
        .patch(&ids[0], &json!({"metadata": {"finalizers": null, "ownerReferences": [other.as_owner()]}}))
        .await
        .unwrap();
    workspace.ok("destroy -f demo/install-config.yaml --yes").await;
    assert!(exists(client, &ids[0]).await);
    assert_eq!(
        (exists(client, &ids[1]).await, exists(client, &ObjectId::secret("default", "cloud")).await),
        (false, true)
    );
}
