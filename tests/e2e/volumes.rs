//! The volumes that a cluster leaves in the cloud, and the order in which its add-ons go. The test plays the driver.

use ctl::{
    k8s::{Client, Query},
    manifest::ObjectId,
};
use serde_json::json;

use crate::{
    addons::{scene, writes},
    support::{
        DeleteByName, apply, eventually, exists, names,
        provider::{DESTROY, PROVISION},
    },
};

async fn add_volume(client: &Client, name: &str, policy: &str) {
    let size = "accessModes: [ReadWriteOnce]";
    let volume = format!(
        "
apiVersion: v1
kind: PersistentVolume
metadata: {{name: {name}, annotations: {{pv.kubernetes.io/provisioned-by: csi.test}}}}
spec:
  {size}
  capacity: {{storage: 1Gi}}
  persistentVolumeReclaimPolicy: {policy}
  claimRef: {{namespace: default, name: {name}}}
  csi: {{driver: csi.test, volumeHandle: disk-{name}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {{name: {name}, namespace: default}}
spec: {{{size}, resources: {{requests: {{storage: 1Gi}}}}}}
"
    );
    apply(client, &volume).await;
    let live = client.get(&ObjectId::new("", "PersistentVolume", "", name)).await.unwrap().unwrap();
    client.apply_status(&live, json!({"phase": "Bound"})).await.unwrap();
}

/// Takes off the finalizer that a full controller manager would, and says whether the object is gone.
async fn let_go(client: &Client, id: &ObjectId) -> bool {
    if client.get(id).await.unwrap().is_some_and(|live| live.is_deleting()) {
        client.patch(id, &json!({"metadata": {"finalizers": null}})).await.unwrap();
    }
    !exists(client, id).await
}

#[tokio::test]
async fn destroy_lists_the_volumes_deletes_them_on_request_and_takes_the_network_last() {
    let (scene, _server, workload) = scene("volumes").await;
    let workspace = &scene.workspace;
    workspace.write("cni.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: network}}");
    workspace
        .write("csi.yaml", "{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: csi.test}, spec: {}}");
    workspace.write("app.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: shop}}");
    scene.configure("addons: [{name: cilium, manifests: [cni.yaml]}, {name: disks, manifests: [csi.yaml]}, {name: shop, manifests: [app.yaml]}]");
    workspace.ok(PROVISION).await;
    add_volume(&workload, "data", "Delete").await;
    add_volume(&workload, "archive", "Retain").await;
    apply(&workload, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: default}}").await;
    let pod = "{containers: [{name: a, image: a}], volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}";
    apply(
        &workload,
        &format!("{{apiVersion: v1, kind: Pod, metadata: {{name: user, namespace: default}}, spec: {pod}}}"),
    )
    .await;

    let plan = workspace.ok(&format!("{DESTROY} --dry-run -o json")).await.expect(0, "--delete-volumes deletes them");
    let staying = &plan.json()["stayingVolumes"];
    assert_eq!([&staying[0]["handle"], &staying[1]["handle"]], ["disk-archive", "disk-data"]);

    let quota = ObjectId::new("", "ResourceQuota", "default", "ctl-delete-volumes");
    let mut interrupted = workspace.spawn(&format!("{DESTROY} --delete-volumes"));
    eventually("new claims are forbidden", async || exists(&workload, &quota).await).await;
    interrupted.kill().await;
    workspace.ok(PROVISION).await;
    assert!(!exists(&workload, &quota).await, "the cluster stays, and needs claims again");

    let mut destroy = workspace.spawn(&format!("{DESTROY} --delete-volumes -v -o json"));
    eventually("new claims are forbidden", async || exists(&workload, &quota).await).await;
    let live = workload.get(&quota).await.unwrap().unwrap();
    workload
        .apply_status(&live, json!({"hard": live["spec"]["hard"], "used": {"persistentvolumeclaims": "2"}}))
        .await
        .unwrap();
    destroy.until_it_says("its driver has not deleted it yet").await;
    assert_eq!(names(&workload, Query::all("", "Pod")).await, [""; 0]);
    assert!(let_go(&workload, &ObjectId::new("", "PersistentVolumeClaim", "default", "data")).await);
    assert!(scene.get("Cluster", "demo").await.is_some_and(|cluster| !cluster.is_deleting()));
    let volume = ObjectId::new("", "PersistentVolume", "", "data");
    workload.delete(&volume).await.unwrap();
    let_go(&workload, &volume).await;

    let destroyed = destroy.finish().await.expect(0, "whose policy is Retain");
    assert!(destroyed.json()["removes"].to_string().contains("volume data (1Gi, csi.test disk-data)"));
    assert_eq!(names(&workload, Query::all("", "PersistentVolumeClaim")).await, ["archive"]);
    let deletions = writes(&destroyed);
    let position = |path| deletions.iter().position(|it| it.starts_with("DELETE") && it.contains(path)).unwrap();
    assert!(
        ["configmaps/shop", "csidrivers/csi.test", "configmaps/network"].map(position).is_sorted(),
        "{deletions:#?}"
    );
}
