//! `move`, between two real API servers.

use ctl::{
    capi,
    k8s::{Client, Query},
    manifest::{Object, ObjectId},
    storage::archive,
};
use serde_json::json;

use crate::{
    consent::CLAIM,
    support::{
        PATIENCE, apply, eventually, exists,
        management::{Management, deployment, kill_after_write},
        secret, set_status, token_of,
    },
};

const INIT: &str = "init -b - -c - -i fake --wait-providers=false";
const PROVISION: &str = "provision -f c.yaml --wait infrastructure";
const THINGS: &str = "infrastructure.cluster.x-k8s.io";

pub fn provisioned() -> serde_json::Value {
    let condition = json!({"type": "ControlPlaneInitialized", "status": "True", "reason": "Initialized", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"});
    json!({"initialization": {"infrastructureProvisioned": true}, "conditions": [condition]})
}

/// A Cluster that owns a Thing that owns a Secret, a Secret that belongs by name, and one that does not.
pub async fn create_cluster(client: &Client, namespace: &str) {
    apply(client, &format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: {namespace}}}}}")).await;
    let mut cluster = Object::new("cluster.x-k8s.io/v1beta2", "Cluster", namespace, "demo");
    cluster.set(&["status"], provisioned());
    let mut owner = None::<Object>;
    for mut object in [
        cluster,
        Object::new(&format!("{THINGS}/v1beta2"), "Thing", namespace, "demo"),
        Object::new("v1", "Secret", namespace, "owned"),
    ] {
        object.set(&["metadata", "finalizers"], json!(["test.example/cloud"]));
        object.set(&["metadata", "ownerReferences"], Vec::from_iter(owner.iter().map(Object::as_owner)));
        owner = Some(client.create(&object).await.unwrap());
    }
    for name in ["demo-ca", "unrelated"] {
        apply(client, &format!("{{apiVersion: v1, kind: Secret, metadata: {{name: {name}, namespace: {namespace}}}, stringData: {{key: {name}}}}}")).await;
    }
}

/// Each object but the note that a move leaves, with whether it is paused and the name of the live object that owns it.
pub async fn contents(client: &Client, namespace: &str) -> Vec<String> {
    let queries = [(capi::GROUP, "Cluster"), (THINGS, "Thing"), ("", "Secret"), ("", "ConfigMap")]
        .map(|(group, kind)| Query::all(group, kind).within(namespace));
    let seen = client.snapshot(&queries).await.unwrap();
    let describe = |object: &Object| {
        let owners = object
            .items("/metadata/ownerReferences")
            .iter()
            .map(|reference| seen.all().find(|owner| owner["metadata"]["uid"] == reference["uid"]).unwrap());
        let owners: String = owners.map(|owner| format!(" of {}", owner.kind())).collect();
        format!("{}/{}{owners}{}", object.kind(), object.name(), if capi::is_paused(object) { " paused" } else { "" })
    };
    seen.all().filter(|object| !object.name().ends_with("-ctl.moved")).map(describe).collect()
}

pub const MOVED: [&str; 4] = ["Cluster/demo", "Thing/demo of Cluster", "Secret/demo-ca", "Secret/owned of Thing"];

async fn two_clusters(name: &str) -> (Management, Management, String) {
    let (source, target) = tokio::join!(Management::with_small_providers(name), async {
        Management::with_small_providers(&format!("{name}-target")).await
    });
    source.workspace.ok(INIT).await;
    let command = format!("move --to-kubeconfig {}", target.workspace.path(".kube/config").display());
    (source, target, command)
}

#[tokio::test]
async fn a_kill_after_any_write_on_either_side_loses_nothing() {
    let (source, target, command) = two_clusters("move-killed").await;
    target.workspace.ok(INIT).await;
    for (side, proxy) in [("source", &source.proxy), ("target", &target.proxy)] {
        for answered in 0.. {
            let namespace = format!("{side}-{answered}");
            let command = format!("{command} -n {namespace}");
            create_cluster(&source.client, &namespace).await;
            let finished = kill_after_write(&source.workspace, proxy, &command, answered).await;
            source.workspace.ok(&command).await;
            assert_eq!(contents(&target.client, &namespace).await, MOVED);
            assert_eq!(contents(&source.client, &namespace).await, ["Secret/unrelated"]);
            if finished.is_some() {
                assert!(answered >= 10, "{answered}");
                break;
            }
        }
    }
    let moved = target.client.get(&ObjectId::secret("target-0", "demo-ca")).await.unwrap().unwrap();
    assert_eq!(
        (moved.secret_text("key").unwrap().as_str(), moved.text("/metadata/managedFields/0/operation")),
        ("demo-ca", "Apply")
    );
}

#[tokio::test]
async fn it_checks_first_waits_for_a_provider_and_goes_through_a_directory() {
    let (source, target, command) = two_clusters("move").await;
    let (workspace, id) = (&source.workspace, capi::cluster_id("default", "demo"));
    create_cluster(&source.client, "default").await;
    workspace.run(&command).await.expect(8, "Cluster API is not installed");
    target.workspace.ok("init -b - -c - --wait-providers=false").await;
    workspace.run(&command).await.expect(8, "the target has no infrastructure-fake");
    target.workspace.ok(INIT).await;
    workspace.run("move --to-kubeconfig .kube/config").await.expect(3, "the same cluster");
    source.client.patch(&id, &json!({"spec": {"paused": true}})).await.unwrap();
    workspace.run(&command).await.expect(3, "Cluster default/demo is paused");
    source.client.patch(&id, &json!({"spec": null})).await.unwrap();
    source.proxy.take_writes();
    workspace.write("saved/.keep", "");
    assert_eq!(
        workspace.ok("move --dry-run --to-directory saved -o json").await.json()["objects"].as_array().unwrap().len(),
        4
    );
    assert_eq!((source.proxy.take_writes(), std::fs::read_dir(workspace.path("saved")).unwrap().count()), (vec![], 1));

    workspace.ok("move --to-directory saved").await;
    assert_eq!(contents(&source.client, "default").await[..4], MOVED);
    assert_eq!(workspace.json("saved/Cluster_default_demo.yaml")["spec"]["paused"], true);
    workspace.ok(&format!("{command} --from-directory saved")).await;
    assert_eq!(contents(&target.client, "default").await, MOVED);
    workspace.run(&command).await.expect(3, "the target already has a Cluster default/demo of its own");

    create_cluster(&source.client, "blocked").await;
    let block = async |value| {
        source
            .client
            .patch(
                &ObjectId::new(THINGS, "Thing", "blocked", "demo"),
                &json!({"metadata": {"annotations": {"clusterctl.cluster.x-k8s.io/block-move": value}}}),
            )
            .await
            .unwrap()
    };
    block(json!("")).await;
    let mut run = workspace.spawn(&format!("{command} -n blocked"));
    run.until_it_says("Thing blocked/demo has the annotation").await;
    assert_eq!(contents(&target.client, "blocked").await, [""; 0]);
    block(json!(null)).await;
    run.finish().await.expect(0, "");
    assert_eq!(contents(&target.client, "blocked").await, MOVED);
}

#[tokio::test]
async fn another_secret_of_the_same_name_stops_it_before_the_pause() {
    let (source, target, command) = two_clusters("move-conflict").await;
    target.workspace.ok(INIT).await;
    create_cluster(&source.client, "default").await;
    apply(&target.client, &secret("default", "demo-ca", "theirs")).await;
    source.proxy.take_writes();
    source.workspace.run(&command).await.expect(3, "the target has another Secret default/");
    assert_eq!(source.proxy.take_writes(), [""; 0]);
    assert_eq!(token_of(&target.client, "default", "demo-ca").await.unwrap(), "theirs");
}

/// Has `provision` make a Cluster that names the Secret `named`, with a Secret `cloud` beside it.
async fn provision(source: &Management) {
    provision_with(source, "").await;
}

async fn provision_with(source: &Management, more: &str) {
    let cluster = "{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: demo}, spec: {identity: named, controlPlaneEndpoint: {host: a.test, port: 1}}}";
    let claim = format!("{{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {{name: data}}, spec: {CLAIM}}}");
    source
        .workspace
        .write("objects.yaml", format!("{cluster}\n---\n{claim}\n---\n{}", secret("default", "cloud", "ours")));
    let head = "apiVersion: v1\nmetadata: {name: demo}\nplatform: {fake: {}}\nmanifests: [objects.yaml]";
    source.workspace.write("c.yaml", format!("{head}\n{more}"));
    let (mut run, id) = (source.workspace.spawn(PROVISION), capi::cluster_id("default", "demo"));
    eventually("the Cluster exists", async || exists(&source.client, &id).await).await;
    source.client.patch(&id, &json!({"status": provisioned()})).await.unwrap();
    run.finish().await.expect(0, "");
}

#[tokio::test]
async fn what_provision_made_moves_and_what_the_objects_name_is_copied() {
    let (source, target, command) = two_clusters("move-record").await;
    target.workspace.ok(INIT).await;
    apply(&source.client, &secret("default", "named", "lent")).await;
    provision(&source).await;
    source.workspace.run(&command).await.expect(0, "PersistentVolumeClaim default/data stays on the source");
    assert_eq!(contents(&source.client, "default").await, ["Secret/named"]);
    assert!(exists(&source.client, &ObjectId::new("", "PersistentVolumeClaim", "default", "data")).await);
    assert_eq!(token_of(&target.client, "default", "cloud").await.unwrap(), "ours");

    let went_to = format!("was moved to the cluster at {}", target.proxy.url());
    for command in [PROVISION, &format!("{PROVISION} --dir fresh"), "destroy -f c.yaml --yes --dir fresh"] {
        source.workspace.run(command).await.expect(3, &went_to);
    }
    assert_eq!(contents(&source.client, "default").await, ["Secret/named"]);

    target.workspace.ok("destroy cluster demo --yes").await;
    assert_eq!(contents(&target.client, "default").await, ["Secret/named"], "the target knows what is the cluster's");
}

/// As Azure's service operator installs it: without clusterctl's label.
const RESOURCE_GROUPS: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: resourcegroups.resources.azure.com, labels: {app.kubernetes.io/name: azure-service-operator}}
spec:
  group: resources.azure.com
  scope: Namespaced
  names: {kind: ResourceGroup, plural: resourcegroups}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
";

#[tokio::test]
async fn an_addons_secret_and_the_objects_of_azures_operator_are_backed_up_and_moved() {
    let (mut source, target, command) = two_clusters("move-needs").await;
    target.workspace.ok(INIT).await;
    source.workspace.add_helm();
    source.workspace.chart("chart", "{apiVersion: v1, kind: ConfigMap, metadata: {name: of-chart}}");
    for client in [&source.client, &target.client] {
        apply(client, RESOURCE_GROUPS).await;
    }
    apply(&source.client, &secret("default", "vault", "for-the-addon")).await;
    let values = "{token: {fromSecret: {name: vault, key: token}}}";
    provision_with(&source, &format!("addons: [{{name: a, target: management, chart: chart, values: {values}}}]"))
        .await;
    // The source stands in for the cluster's own API.
    let mut kubeconfig = Object::new("v1", "Secret", "default", "demo-kubeconfig");
    kubeconfig.set_secret_value("value", std::fs::read(&source.server.kubeconfig).unwrap());
    source.workspace.write("objects.yaml", format!("{}\n---\n{}", source.workspace.read("objects.yaml"), *kubeconfig));
    let with_addons = "provision -f c.yaml --wait machines";
    source.workspace.ok(with_addons).await;
    // As an earlier release has left it.
    let id = ObjectId::new("", "ConfigMap", "default", "demo-ctl.management.a");
    let stored = source.client.get(&id).await.unwrap().unwrap();
    let mut record = Object::from(stored.text("/data/inventory.json").parse::<serde_json::Value>().unwrap());
    assert!(record.remove("", "readsSecrets").is_some());
    source.client.patch(&id, &json!({"data": {"inventory.json": record.to_string()}})).await.unwrap();
    source.workspace.run(&command).await.expect(3, "run `ctl provision` once");
    source.workspace.ok(with_addons).await;
    let mut group = Object::new("resources.azure.com/v1", "ResourceGroup", "default", "demo");
    let owner = source.client.get(&capi::cluster_id("default", "demo")).await.unwrap().unwrap().as_owner();
    group.set(&["metadata", "ownerReferences"], json!([owner]));
    group.set(&["metadata", "finalizers"], json!(["serviceoperator.azure.com/finalizer"]));
    source.client.create(&group).await.unwrap();

    source.workspace.ok("backup create demo --to b.tar.gz --unencrypted").await;
    let saved = archive::unpack(&std::fs::read(source.workspace.path("b.tar.gz")).unwrap()).unwrap();
    let saved = String::from_utf8_lossy(&saved["objects.json"]);
    assert!(saved.contains(r#""name":"vault""#) && saved.contains(r#""kind":"ResourceGroup""#));

    let mut events = source.client.view([Query::one(&group.id())]);
    let policy = "serviceoperator.azure.com/reconcile-policy";
    let is_spared =
        |seen: &ctl::k8s::Snapshot| seen.get(&group.id()).is_some_and(|it| it.annotation(policy) == Some("skip"));
    let watch = async {
        while !is_spared(events.current().await.unwrap()) {
            events.changed().await.unwrap();
        }
    };
    let (watched, _) = tokio::join!(tokio::time::timeout(PATIENCE, watch), source.workspace.ok(&command));
    watched.expect("the operator is told to leave Azure alone");
    assert_eq!(token_of(&target.client, "default", "vault").await.unwrap(), "for-the-addon");
    assert_eq!(target.client.get(&group.id()).await.unwrap().unwrap().annotation(policy), None);
    assert!(!exists(&source.client, &group.id()).await);
}

#[tokio::test]
async fn a_target_that_is_down_is_found_first_and_a_move_that_broke_off_is_named_and_undone() {
    let (source, target, command) = two_clusters("move-aborted").await;
    target.workspace.ok(INIT).await;
    provision(&source).await;
    let (before, controller) = (contents(&source.client, "default").await, deployment("cluster-api"));
    let controller = target.client.get(&controller).await.unwrap().unwrap();
    let has_pods =
        |count| json!({"observedGeneration": 1, "replicas": 1, "readyReplicas": count, "availableReplicas": count});
    set_status(&target.client, &controller, has_pods(0)).await.unwrap();
    source.workspace.run(&command).await.expect(8, "has no available pod");
    assert_eq!(contents(&source.client, "default").await, before);

    set_status(&target.client, &controller, has_pods(1)).await.unwrap();
    assert!(kill_after_write(&source.workspace, &target.proxy, &command, 1).await.is_none());
    source.workspace.run(PROVISION).await.expect(0, "Cluster default/demo is paused").expect(0, "ctl move --abort");
    source.workspace.ok(&format!("{command} --abort")).await;
    assert_eq!(contents(&source.client, "default").await, before);
    assert_eq!(contents(&target.client, "default").await, [""; 0]);
}

#[tokio::test]
async fn one_cluster_moves_through_kills_and_its_neighbour_keeps_what_they_share() {
    let (source, target, command) = two_clusters("move-one").await;
    target.workspace.ok(INIT).await;
    create_cluster(&source.client, "default").await;
    apply(&source.client, &secret("default", "shared", "of-both")).await;
    apply(&source.client, &secret("default", "other-ca", "theirs")).await;
    let mut other = Object::new("cluster.x-k8s.io/v1beta2", "Cluster", "default", "other");
    other.set(&["spec", "identity"], "shared");
    source.client.create(&other).await.unwrap();
    source.client.patch(&capi::cluster_id("default", "demo"), &json!({"spec": {"identity": "shared"}})).await.unwrap();

    let owner = source.client.get(&capi::cluster_id("default", "demo")).await.unwrap().unwrap().as_owner();
    source
        .client
        .patch(&ObjectId::secret("default", "shared"), &json!({"metadata": {"ownerReferences": [owner]}}))
        .await
        .unwrap();
    source.workspace.run(&format!("{command} --cluster typo")).await.expect(3, "there is no Cluster default/typo");
    source.workspace.ok_through_kills(&format!("{command} --cluster demo")).await;
    source.workspace.ok(&format!("{command} --cluster demo")).await;
    assert_eq!(contents(&target.client, "default").await, [&MOVED[..], &["Secret/shared of Cluster"]].concat());
    let staying = ["Cluster/other", "Secret/other-ca", "Secret/shared", "Secret/unrelated"];
    assert_eq!(contents(&source.client, "default").await, staying);
}
