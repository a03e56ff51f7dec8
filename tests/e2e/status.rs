//! `status`, scheduled backups and rehearsals, on a local cluster.

use std::rc::Rc;

use ctl::{
    capi,
    cli::Cli,
    cluster::flags::Flag,
    config::preset::Program,
    k8s::Query,
    manifest::Object,
    operation::Operation,
    repository::Connectivity,
    workflows::rehearsal::{Rehearsal, Settings},
};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{
    DeleteByName, apply, eventually, names, secret, server::client_for, set_status, workspace::Workspace,
};

const CONFIG: &str = "apiVersion: v1\nmetadata: {name: demo}\nplatform: {local: {}}\nbackup: {to: backups, maxAge: 1d, unencrypted: true}\n";
const STATUS: &str = "status -f c.yaml --offline -o json";
/// A webhook that refuses everything, as nothing listens there.
const WEBHOOK: &str = "{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: gate}, webhooks: [{
  name: gate.example.test, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: 'https://127.0.0.1:9'},
  rules: [{apiGroups: [''], apiVersions: [v1], resources: [podtemplates], operations: [CREATE]}]}]}";

/// The parts that are not healthy.
pub fn ailing(result: &Value) -> Vec<String> {
    let parts = result["clusters"][0]["parts"].as_array().unwrap().iter().filter(|part| part["health"] != "healthy");
    parts.map(|part| format!("{} {}", part["part"].as_str().unwrap(), part["health"].as_str().unwrap())).collect()
}

pub fn write_chart_with_a_removed_api(workspace: &Workspace) {
    workspace.write("old/Chart.yaml", "{apiVersion: v2, name: old, version: 1.0.0}");
    workspace.write(
        "old/templates/budget.yaml",
        "apiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata: {name: old}\n",
    );
}

fn temporary_files(workspace: &Workspace) -> usize {
    std::fs::read_dir(workspace.path("tmp")).unwrap().count()
}

#[tokio::test]
async fn status_tells_the_three_answers_apart_and_a_rehearsal_leaves_nothing() {
    let mut workspace = Workspace::new().with_programs();
    workspace.add_helm();
    workspace.add_etcdutl().await;

    std::fs::create_dir(workspace.path("tmp")).unwrap();
    workspace.set("TMPDIR", workspace.path("tmp").display());
    workspace.write("c.yaml", CONFIG);
    workspace.ok("provision -f c.yaml").await;
    let client = client_for(&workspace.path("clusters/demo/auth/kubeconfig")).await;
    let node = Object::new("v1", "Node", "", "joined");
    client.apply(&node).await.unwrap();
    set_status(&client, &node, json!({"conditions": [{"type": "Ready", "status": "False"}]})).await.unwrap();
    assert_eq!(ailing(&workspace.run(STATUS).await.expect(11, "").json()), ["machines unhealthy", "backup unhealthy"]);
    assert_eq!(
        workspace.ok("get clusters -o json").await.json()["clusters"][0]["nodes"],
        json!({"ready": 0, "total": 1})
    );

    std::fs::rename(workspace.path("c.yaml"), workspace.path("away.yaml")).unwrap();
    let by_name = workspace.run("status demo --offline -o json").await.json();
    assert_eq!(ailing(&by_name), ["machines unhealthy", "backup unknown"]);
    std::fs::rename(workspace.path("away.yaml"), workspace.path("c.yaml")).unwrap();

    workspace.write("clusters/damaged/metadata.json", "{");
    workspace.run("status -A --offline").await.expect(12, "damaged");
    std::fs::remove_dir_all(workspace.path("clusters/damaged")).unwrap();

    apply(&client, &format!("{}\n---\n{WEBHOOK}", secret("default", "kept", "a"))).await;
    let mut waiting = workspace.spawn("status -f c.yaml --offline --wait");
    waiting.until_it_says("node joined is not Ready").await;
    workspace.ok("backup create -f c.yaml").await;
    client.delete(&node.id()).await.unwrap();
    assert!(waiting.finish().await.expect(0, "").stdout.contains("1 of 1 members serve"));

    write_chart_with_a_removed_api(&workspace);
    workspace.write("new.yaml", "{apiVersion: v1, kind: PodTemplate, metadata: {name: new}, template: {spec: {containers: [{name: a, image: a}]}}}");
    workspace.write(
        "c.yaml",
        format!("{CONFIG}addons: [{{name: new, manifests: [new.yaml]}}, {{name: old, chart: ./old}}]"),
    );
    let result = workspace.run("provision -f c.yaml --rehearse -o json").await.expect(3, "found 1 problem").json();
    assert!(result["rehearsals"][0]["problems"][0].as_str().unwrap().contains("policy/v1beta1"), "{result:#}");
    assert_eq!(names(&client, Query::all("", "PodTemplate")).await, [""; 0]);
    assert_eq!(temporary_files(&workspace), 0);

    let mut killed = workspace.spawn("backup verify --from backups --start");
    killed.until_it_says("Start kube-apiserver").await;
    killed.signal(Signal::KILL).await;
    eventually("the copy is wiped", async || temporary_files(&workspace) == 0).await;

    workspace.write("c.yaml", CONFIG);
    workspace.kill_processes("kube-apiserver").await;
    assert_eq!(
        ailing(&workspace.run(STATUS).await.expect(12, "cannot tell").json()),
        ["api unknown", "machines unknown"]
    );
    assert_finds_a_removed_flag_and_a_wrong_key(&workspace).await;
}

/// A local cluster takes neither flags nor a key from its file.
async fn assert_finds_a_removed_flag_and_a_wrong_key(workspace: &Workspace) {
    let snapshot = ctl::platforms::named("local").snapshot(&workspace.path("clusters/demo/local")).await.unwrap();
    let providers = json!([{"secretbox": {"keys": [{"name": "key1", "secret": format!("{}=", "A".repeat(43))}]}}]);
    let resources = json!([{"resources": ["secrets"], "providers": providers}]);
    let encryption =
        json!({"apiVersion": "apiserver.config.k8s.io/v1", "kind": "EncryptionConfiguration", "resources": resources});
    let settings = Settings {
        version: Some(crate::support::server::programs().version.clone()),
        service_network: "172.30.0.0/16".into(),
        flags: vec![Flag { program: Program::ApiServer, name: "cloud-provider".into(), value: "external".into() }],
        encryption: Some(encryption.to_string()),
        tenant: None,
    };
    let cli = <Cli as clap::Parser>::parse_from(["ctl", "version"]);
    let operation = Operation::new(cli.global.settings(&cli.verb.usage()), Rc::new(NoTerminal));
    let (id, sources) = (capi::cluster_id("default", "demo"), Connectivity::Offline.into());
    let found =
        Rehearsal::run(&id, &snapshot.into(), settings, &sources, &operation, async |_| Vec::new()).await.unwrap();
    assert!(found.objects > 100 && found.problems.len() == 2, "{:?}", found.problems);
    assert!(found.problems[0].contains("unknown flag: --cloud-provider"), "{:?}", found.problems);
    assert!(found.problems[1].starts_with("the encryption key does not fit"), "{:?}", found.problems);
}

struct NoTerminal;

#[async_trait::async_trait(?Send)]
impl ctl::plan::Prompt for NoTerminal {
    fn is_possible(&self) -> bool {
        false
    }

    async fn confirm(&self, heading: &str, _: &[String]) -> anyhow::Result<()> {
        panic!("it asked: {heading}")
    }

    async fn password(&self, question: &str) -> anyhow::Result<String> {
        panic!("it asked: {question}")
    }
}
