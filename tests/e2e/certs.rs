//! The certificates of clusters on machines. `hosted.rs` has those of a hosted one, and `ssh.rs` those on a host.

use std::time::Duration;

use ctl::{
    capi::{self, Contract},
    k8s::Client,
    manifest::{Object, ObjectId},
    pki::{self, Authority, Subject},
};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::{
    DeleteByName, apply, eventually,
    management::Management,
    promise::keep_shape,
    provider::{self, Provider},
    server::client_for,
    set_status,
    workspace::Workspace,
};

pub fn in_days(days: i64) -> Timestamp {
    Timestamp::now() + SignedDuration::from_hours(24 * days)
}

/// Each certificate's name, and its end, in the result of `certs check`.
pub fn ends(result: &Value) -> Vec<(String, Timestamp)> {
    let end = |it: &Value| (it["secret"].as_str().unwrap().into(), it["expires"].as_str().unwrap().parse().unwrap());
    result["certificates"].as_array().unwrap().iter().map(end).collect()
}

#[track_caller]
pub fn assert_all_last_three_years(result: &Value) {
    assert_eq!(Vec::from_iter(ends(result).into_iter().filter(|(_, end)| *end < in_days(1094))), []);
}

#[tokio::test]
async fn a_local_cluster_lasts_three_years_and_provision_renews_what_is_due() {
    let workspace = Workspace::new().with_programs();
    workspace.write("c.yaml", include_str!("../../examples/local.yaml"));
    workspace.ok("provision -f c.yaml").await;
    let listed = workspace.ok("certs check -f c.yaml -o json").await.json();
    keep_shape("certs check of a cluster", &listed);
    assert_all_last_three_years(&listed);
    assert_eq!(ends(&workspace.ok("certs check --dir clusters/local -o json").await.json()), ends(&listed));
    assert_eq!(workspace.ok("certs renew -f c.yaml --if-due -o json").await.json()["changed"], false);

    let (name, _) = ends(&listed).into_iter().find(|(name, _)| name.ends_with("apiserver/tls.crt")).unwrap();
    let (path, authority) =
        (format!("clusters/local/local/machines/{name}"), Authority::generate("ca", pki::KeyType::Ecdsa).unwrap());
    for renewing in ["provision -f c.yaml", "certs renew -f c.yaml --if-due"] {
        let nearly_over = authority.issue_for(Subject::client("old"), Duration::from_hours(24)).unwrap();
        workspace.write(&path, nearly_over.certificate);
        workspace.run("certs check -f c.yaml").await.expect(1, &name);
        if renewing.starts_with("provision") {
            assert!(
                workspace
                    .run("status -f c.yaml --offline")
                    .await
                    .expect(11, "")
                    .stdout
                    .contains(&format!("{name} of local/local ends on"))
            );
        }
        workspace.ok(renewing).await;
        assert!(pki::expiry(&workspace.read(&path)).unwrap() > in_days(1094));
        client_for(&workspace.path("clusters/local/auth/kubeconfig")).await.probe("/readyz").await.unwrap();
    }
    workspace.ok("destroy -f c.yaml --yes").await;
}

/// The scripted provider's kinds, and kubeadm's.
async fn with_kubeadm_kinds(name: &str) -> Management {
    let management = Management::start(name).await;
    let mut crds = provider::crds(Contract::V1beta2);
    crds.push(provider::crd(Contract::V1beta2, capi::CONTROL_PLANE_GROUP, "KubeadmControlPlane"));
    crds.push(provider::crd(Contract::V1beta2, "bootstrap.cluster.x-k8s.io", "KubeadmConfig"));
    management.client.converge_all(&crds).await.unwrap();
    management
}

const CLUSTER: &str = "
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: demo, namespace: default}
spec:
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: FakeCluster, name: demo}
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: demo}
---
{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: FakeCluster, metadata: {name: demo, namespace: default}, spec: {}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: demo, namespace: default}
spec: {version: v1.34.3, replicas: 1, machineTemplate: {spec: {}}, kubeadmConfigSpec: {}}
";

fn control_plane() -> ObjectId {
    ObjectId::new(capi::CONTROL_PLANE_GROUP, "KubeadmControlPlane", "default", "demo")
}

async fn add_machine(client: &Client, name: &str, ends: Timestamp) -> ObjectId {
    let mut machine = Object::new("cluster.x-k8s.io/v1beta2", "Machine", "default", name);
    machine.set(&["metadata", "labels"], json!({capi::CLUSTER_NAME: "demo", capi::CONTROL_PLANE: ""}));
    machine.set(
        &["metadata", "ownerReferences"],
        json!([client.get(&control_plane()).await.unwrap().unwrap().as_owner()]),
    );
    machine.set(&["spec"], json!({"clusterName": "demo", "providerID": name, "version": "v1.34.3"}));
    let machine = client.create(&machine).await.unwrap();
    set_status(client, &machine, json!({"nodeRef": {"name": name}, "certificatesExpiryDate": ends})).await.unwrap();
    machine.id()
}

#[tokio::test]
async fn kubeadms_machines_are_listed_and_replaced_only_once_a_certificate_is_due() {
    let management = with_kubeadm_kinds("certs-kubeadm").await;
    let (workspace, client) = (&management.workspace, &management.client);
    apply(client, CLUSTER).await;
    let old = add_machine(client, "old", in_days(31)).await;
    assert_eq!(ends(&workspace.ok("certs check -o json").await.json())[0].0, "old");
    management.proxy.take_writes();
    workspace.ok("certs renew demo").await;
    assert_eq!(management.proxy.take_writes(), [""; 0]);

    let machine = client.get(&old).await.unwrap().unwrap();
    set_status(client, &machine, json!({"nodeRef": {"name": "old"}})).await.unwrap();
    workspace.run("certs check demo").await.expect(1, "cannot tell whether these are due");
    set_status(client, &machine, json!({"nodeRef": {"name": "old"}, "certificatesExpiryDate": in_days(29)}))
        .await
        .unwrap();
    workspace.run("certs check demo").await.expect(1, "1 certificate due");
    let mut run = workspace.spawn("certs renew --if-due");
    let live = async || client.get(&control_plane()).await.unwrap().unwrap();
    eventually("the provider is asked to roll", async || live().await.has("/spec/rollout/after")).await;
    add_machine(client, "new", in_days(365)).await;
    run.until_it_says("is yet to be replaced").await;
    client.delete(&old).await.unwrap();
    let counts = ["replicas", "readyReplicas", "availableReplicas", "upToDateReplicas"].map(|key| (key, json!(1)));
    let more = [("observedGeneration", live().await["metadata"]["generation"].clone()), ("version", json!("v1.34.3"))];
    set_status(client, &live().await, counts.into_iter().chain(more).collect()).await.unwrap();
    run.finish().await.expect(0, "");
}

#[tokio::test]
async fn only_a_new_control_plane_gets_the_longer_validity_as_that_would_replace_the_machines_of_another() {
    let management = with_kubeadm_kinds("certs-validity").await;
    let (workspace, client) = (&management.workspace, &management.client);
    let _provider = Provider::start(client, Contract::V1beta2, "default");
    provider::configure(workspace, "default", "");
    let planned = async |manifests: &str| {
        workspace.write("capi/cluster.yaml", manifests);
        workspace.ok("provision -f install-config.yaml --diff").await.stdout
    };
    let new = planned(CLUSTER).await;
    assert!(new.contains("certificateValidityPeriodDays: 1095") && new.contains("certificatesExpiryDays: 30"), "{new}");
    assert!(!planned(&CLUSTER.replace("v1.34.3", "v1.30.0")).await.contains("certificateValidityPeriodDays"));

    // As an earlier release has made it.
    let with_its_own = CLUSTER.replace(
        "kubeadmConfigSpec: {}",
        "kubeadmConfigSpec: {clusterConfiguration: {certificateValidityPeriodDays: 365}}",
    );
    assert!(!planned(&with_its_own).await.contains("1095"));
    let mut run = workspace.spawn("provision -f install-config.yaml --wait machines");
    eventually("it is there", async || client.get(&control_plane()).await.unwrap().is_some()).await;
    run.kill().await;
    let without = json!({"spec": {"rollout": null, "kubeadmConfigSpec": {"clusterConfiguration": null}}});
    client.patch(&control_plane(), &without).await.unwrap();
    let existing = planned(CLUSTER).await;
    assert!(
        !existing.contains("certificateValidityPeriodDays") && existing.contains("certificatesExpiryDays: 30"),
        "{existing}"
    );
}

#[tokio::test]
async fn a_control_plane_machine_that_never_started_does_not_block_the_edit_that_mends_it() {
    let management = with_kubeadm_kinds("never-started").await;
    let (workspace, client) = (&management.workspace, &management.client);
    let _provider = Provider::start(client, Contract::V1beta2, "default");
    provider::configure(workspace, "default", "");
    workspace.write("capi/cluster.yaml", CLUSTER);
    let provision = "provision -f install-config.yaml --wait machines";
    let mut run = workspace.spawn(provision);
    run.until_it_says("0 of 1 Machines exist").await;
    run.signal(rustix::process::Signal::TERM).await;

    let mut owner = client.get(&control_plane()).await.unwrap().unwrap().as_owner();
    owner["controller"] = true.into();
    let mut machine = Object::new("cluster.x-k8s.io/v1beta2", "Machine", "default", "stuck");
    machine.set(&["metadata", "labels"], json!({capi::CLUSTER_NAME: "demo", capi::CONTROL_PLANE: ""}));
    machine.set(&["metadata", "ownerReferences"], [owner]);
    machine.set(&["spec", "version"], "v1.34.3");
    client.create(&machine).await.unwrap();
    assert!(!workspace.ok(&format!("{provision} --dry-run")).await.stdout.contains("it has never started"));

    workspace.write("capi/cluster.yaml", CLUSTER.replace("v1.34.3", "v1.34.4"));
    let mut run = workspace.spawn(provision);
    run.until_it_says("it has never started").await;
    eventually("it makes way", async || client.get(&machine.id()).await.unwrap().is_none()).await;
}
