//! Reading the embedded plane without an API server, and the run that finds nothing to do there.

use ctl::{
    capi::{self, Contract},
    controlplane::{Component, Member, Purpose},
    k8s::{ApiError, Cause, Client, Query},
    management::Embedded,
    manifest::{self, CRD, CRD_GROUP, Object},
    plan::Aborter,
    process::{Restart, Supervisor},
};
use serde_json::{Value, json};

use crate::support::{
    minio::Minio,
    provider::{self, Provider},
    server::{Server, client_for, programs},
    workspace::Workspace,
};

const NEEDS_A_SERVER: &str = "it takes an API server";
const STARTS: &str = "Start the embedded plane";
const PROVISION: &str = "provision -f install-config.yaml --wait machines -v -o json";
const NODE: &str = "demo-master-0";
const OBJECTS: &str = r#"
{apiVersion: v1, kind: Namespace, metadata: {name: team}}
---
{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: team, labels: {a: b}}, stringData: {key: value}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: team}, data: {key: value}}
---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: dials.a.test}, spec: {
  group: a.test, scope: Cluster, names: {kind: Dial, plural: dials},
  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: 'https://127.0.0.1:1/'}}},
  versions: [
    {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}, subresources: {status: {}},
     additionalPrinterColumns: [{name: Name, type: string, jsonPath: .metadata.name}]},
    {name: v1beta1, served: false, storage: false, schema: {openAPIV3Schema: {type: object, description: Older.}}}]}}
---
{apiVersion: a.test/v1, kind: Dial, metadata: {name: one}}
"#;

async fn stored_in(plane: &mut Embedded) -> Client {
    let values = plane.read_values(programs()).await.unwrap();
    plane.stop().await;
    Client::of_stored(values, None, async { Err(ApiError::new(Cause::Other, "start", NEEDS_A_SERVER)) }).unwrap()
}

async fn everything(client: &Client) -> Vec<Object> {
    let queries = [
        Query::all("", "Namespace"),
        Query::all("", "Secret").labelled("a", "b"),
        Query::all("", "ConfigMap").within("team"),
        Query::all(CRD_GROUP, CRD),
        Query::all(CRD_GROUP, CRD).metadata_only(),
        Query::all("a.test", "Dial"),
    ];
    let mut all = Vec::new();
    for query in queries {
        all.extend(client.list(&query).await.unwrap());
    }
    // It is a revision of etcd's, and no part of the value.
    all.iter_mut().for_each(|object| drop(object.remove_metadata("resourceVersion")));
    all
}

#[tokio::test]
async fn what_an_earlier_release_stored_as_protobuf_is_rewritten_and_then_reads_as_from_the_server() {
    let folder = tempfile::tempdir().unwrap();
    let member = Member::alone("embedded", folder.path().into(), Purpose::Management, programs().clone()).unwrap();
    let mut earlier = Supervisor::new(|death| panic!("{death}"));
    for component in [Component::Etcd, Component::ApiServer] {
        let mut server = member.prepare(component).unwrap();
        server.arguments.retain(|flag| flag != "--storage-media-type=application/json");
        earlier.start(server, Restart::Never).unwrap();
        member.until_healthy(component, || Ok(())).await.unwrap();
    }
    let objects = [manifest::parse(OBJECTS).unwrap(), provider::crds(Contract::V1beta2)].concat();
    member.client(Component::ApiServer).await.unwrap().converge_all(&objects).await.unwrap();
    earlier.stop().await;

    let plane = || Embedded::new(folder.path(), Aborter::default());
    let refusal = stored_in(&mut plane()).await.list(&Query::all("", "Secret")).await.unwrap_err();
    assert_eq!(refusal.message, NEEDS_A_SERVER);

    let mut running = plane();
    let served = everything(&running.start(programs()).await.unwrap().client).await;
    running.stop().await;
    let stored = everything(&stored_in(&mut plane()).await).await;
    assert_eq!(stored.len(), served.len());
    stored.iter().zip(&served).for_each(|(stored, served)| assert_eq!(stored.to_string(), served.to_string()));
}

#[tokio::test]
async fn questions_about_a_local_cluster_start_no_api_server() {
    let workspace = Workspace::new().with_programs();
    workspace.write("c.yaml", include_str!("../../examples/local.yaml"));
    workspace.ok("provision -f c.yaml").await;
    for question in
        ["describe cluster", "status --offline", "get addons", "get providers", "certs check", "provision --diff"]
    {
        let said = workspace.ok(&format!("{question} -f c.yaml -v")).await.stderr;
        assert!(!said.contains(NEEDS_A_SERVER) && !said.contains(STARTS), "{said}");
    }
    let described = workspace.ok("describe cluster -f c.yaml").await.expect(0, "as the last command left them");
    assert!(described.stdout.contains("Machine default/local-"));
    assert_eq!(workspace.ok("describe cluster -f c.yaml -o json").await.json()["live"], false);
}

async fn report_node(server: &Server, is_ready: &str) {
    let node = Object::new("v1", "Node", "", NODE);
    let status = json!({"conditions": [{"type": "Ready", "status": is_ready}]});
    server.client().await.apply_status(&node, status).await.unwrap();
}

/// A cluster that has nothing left to do, whose own API is `server`, and the result of a whole run on it.
async fn settled_cluster(server: &Server) -> (Workspace, Value) {
    let workspace = Workspace::new().with_programs();
    provider::write_cluster(&workspace, Contract::V1beta2);
    let crds = json!({"apiVersion": "v1", "kind": "List", "items": provider::crds(Contract::V1beta2)});
    workspace.write("capi/crds.json", crds.to_string());
    provider::configure(&workspace, "default", "");
    let kubeconfig = std::fs::read_to_string(&server.kubeconfig).unwrap();
    let mut secret = Object::new("v1", "Secret", "default", "demo-kubeconfig");
    secret.set_secret_value("value", kubeconfig);
    workspace.write("capi/kubeconfig.json", secret.to_string());
    workspace.ok("plane up -f install-config.yaml").await;
    let client = client_for(&workspace.path("clusters/demo/plane/kubeconfig")).await;
    client.converge_all(&provider::crds(Contract::V1beta2)).await.unwrap();
    let provider = Provider::start(&client, Contract::V1beta2, "default");
    workspace.ok(PROVISION).await;
    let whole = workspace.ok(PROVISION).await.json();
    provider.stop();
    let machine = client.list(&Query::all(capi::GROUP, "Machine")).await.unwrap().remove(0);
    let mut status = machine["status"].clone();
    status["nodeRef"] = json!({"name": NODE});
    client.apply_status(&machine, status).await.unwrap();
    server.client().await.apply(&Object::new("v1", "Node", "", NODE)).await.unwrap();
    report_node(server, "True").await;
    workspace.ok("plane down --dir clusters/demo").await;
    (workspace, whole)
}

#[tokio::test]
async fn a_run_starts_the_plane_only_if_it_has_something_to_do() {
    let server = Server::start("unchanged");
    let (workspace, mut whole) = settled_cluster(&server).await;
    let short = workspace.ok(PROVISION).await;
    assert!(!short.stderr.contains(STARTS), "{}", short.stderr);
    whole["stages"] = short.json()["stages"].take();
    assert_eq!(short.json(), whole);

    // No preview shows this one.
    let edited = workspace.read("install-config.yaml").replace("given-in-the-file", "other");
    workspace.write("install-config.yaml", &edited);
    assert_eq!(workspace.ok(PROVISION).await.expect(0, STARTS).json()["changed"], true);
    workspace.write("install-config.yaml", edited + "deletionProtection: true");
    workspace.ok(PROVISION).await.expect(0, STARTS);
    assert!(!workspace.ok(PROVISION).await.stderr.contains(STARTS));
    report_node(&server, "False").await;
    workspace.ok(PROVISION).await.expect(0, STARTS);
}

#[tokio::test]
#[ignore = "needs conda"]
async fn a_cluster_with_nothing_else_to_do_is_saved_in_its_new_remote_state() {
    let (server, minio) = (Server::start("unchanged-state"), Minio::start().await);
    let (mut workspace, _) = settled_cluster(&server).await;
    minio.introduce_to(&mut workspace);
    let with_state = format!("{PROVISION} --state s3://bucket/demo --unencrypted");
    workspace.ok(&with_state).await;
    std::fs::remove_dir_all(workspace.path("clusters")).unwrap();
    let again = workspace.ok(&with_state).await;
    assert!(!again.stderr.contains(STARTS) && again.json()["changed"] == false, "{}", again.stderr);
}
