//! A marked secret goes in by each way that there is, and comes out by none.

use std::{cell::RefCell, collections::BTreeSet};

use base64::{Engine, prelude::BASE64_STANDARD};
use ctl::capi::Contract;

use crate::{
    day2::unpack,
    support::{
        figure,
        management::Management,
        provider::{Cloud, DESTROY, PROVISION, Scene},
        workspace::{Running, Workspace},
    },
};

const MARK: &str = "MARKED-SECRET";
const LOUD: [&str; 2] = ["-v 9", "-v 9 --log-format json -o json"];

/// The mark, and what it turns into at each of the three offsets within longer base64.
#[track_caller]
fn assert_clean(shown: &str) {
    let encoded = [0, 1, 2].map(|skipped| BASE64_STANDARD.encode(&MARK[skipped..skipped + 9]));
    for form in encoded.iter().map(String::as_str).chain([MARK, "PRIVATE KEY", "IFBSSVZBVEUgS0VZ"]) {
        assert!(!shown.contains(form), "{:?}", shown.lines().find(|line| line.contains(form)));
    }
}

/// All that a run prints, and the arguments of each process that it starts.
async fn observe(workspace: &Workspace, command: &str, code: i32) -> String {
    let mut traced = workspace.command("strace".as_ref());
    traced.args("-f -qq --seccomp-bpf -s 10000 -e trace=execve -o arguments".split(' ')).arg(&workspace.binary);
    let run = Running::start(traced.args(command.split_whitespace())).finish().await.expect(code, "");
    figure("run searched for secrets");
    run.stdout + &run.stderr + &workspace.read("arguments")
}

#[tokio::test]
async fn none_leaves_a_run_on_a_cluster() {
    let mut scene = Scene::new(Contract::V1beta2, "marked").await;
    scene.workspace.add_helm();
    for name in ["FROM_ENV", "CLOUD_PASSWORD", "FOR_CHART"] {
        scene.workspace.set(name, format!("{MARK}-{name}"));
    }
    let workspace = &scene.workspace;
    scene.supply_kubeconfig();
    workspace.write(
        ".kube/config",
        scene.proxy.kubeconfig().replace(r#""user":{}"#, &format!(r#""user":{{"token":"{MARK}-login"}}"#)),
    );
    workspace.write(".cluster-api/clusterctl.yaml", format!("SETTINGS_TOKEN: {MARK}-settings"));
    workspace.write("lines", format!("first line\n{MARK}-\"file\"\n"));
    workspace.write("capi/more.yaml", format!(
        "{{apiVersion: v1, kind: Secret, metadata: {{name: more}}, data: {{a: {}}}}}\n---\n\
         {{apiVersion: v1, kind: ConfigMap, metadata: {{name: careless}}, data: {{a: '${{SETTINGS_TOKEN}} ${{INLINE_PASSWORD}} ${{FAKE_API_KEY}}', b: '${{LINES}}'}}}}",
        BASE64_STANDARD.encode(format!("{MARK}-manifest"))
    ));
    workspace.chart("chart", "{apiVersion: v1, kind: ConfigMap, metadata: {name: chart}, data: {a: '{{ .Values.key }}', b: '{{ printf \"user:%s\" .Values.key | b64enc }}'}}");
    workspace.script("leak", "cat; env; cat lines; base64 lines; printf 'x%s' \"$FROM_ENV\" | base64; printf 'xy%s' \"$FROM_ENV\" | base64 >&2; [ -e mended ]");
    scene.configure(&format!(
        "variables: {{REGION: {{fromEnv: FROM_ENV}}, LINES: {{fromFile: lines}}, INLINE_PASSWORD: {MARK}-inline}}
hooks: {{bootstrapData: [sh, -c, 'cat >&2'], postProvision: [./leak], preDestroy: [./leak]}}
addons: [{{name: chart, target: management, chart: chart, values: {{key: {{fromEnv: FOR_CHART}}}}}}]"
    ));
    let config = workspace.read("install-config.yaml").replace("given-in-the-file", &format!("{MARK}-ignition"));
    workspace.write("install-config.yaml", config.replace("fake: {}", &format!("fake: {{apiKey: {MARK}-platform}}")));

    let shown = RefCell::new(String::new());
    let look = async |command: &str, code| {
        for flags in LOUD {
            let seen = observe(workspace, &format!("{command} {flags} --metrics-file metrics"), code).await;
            *shown.borrow_mut() += &(seen + &workspace.read("metrics"));
        }
    };
    look("validate -f install-config.yaml", 0).await;
    look(&format!("{PROVISION} --diff"), 0).await;
    look(PROVISION, 6).await;
    workspace.write("mended", "");
    workspace.write("lines", format!("another first line\n{MARK}-rotated\n"));
    look(&format!("{PROVISION} --diff"), 0).await;
    look(PROVISION, 0).await;
    scene.provider.direct(|script| script.machines = Cloud::Fails);
    crate::support::eventually("it fails", async || {
        scene.get("Machine", "demo-master-0").await.unwrap().has("/status/deprecated")
    })
    .await;
    look(PROVISION, 5).await;
    look("gather -f install-config.yaml", 0).await;
    let archived = unpack(&workspace.path("clusters/demo/gather.tar.gz"));
    let saved = std::fs::read_dir(workspace.path("clusters/demo/manifests"))
        .unwrap()
        .map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
    let stored =
        BTreeSet::from_iter(saved.chain(archived.into_values()).chain([workspace.read("clusters/demo/metadata.json")]));
    look(DESTROY, 0).await;

    let shown = shown.take() + &String::from_iter(stored) + &workspace.read("clusters/demo/ctl.log");
    assert!(["bin/helm", "name: careless", "FROM_ENV=[redacted]"].iter().all(|proof| shown.contains(proof)));
    assert_clean(&shown);
}

#[tokio::test]
async fn none_leaves_a_run_on_providers() {
    let mut management = Management::with_small_providers("marked").await;
    for version in ["v1.0.0", "v2.0.0"] {
        let path = format!("releases/cluster-api/{version}/core-components.yaml");
        let secret = "\n---\n{apiVersion: v1, kind: Secret, metadata: {name: cloud}, data: {all: '${CLOUD_B64}'}, stringData: {one: '${LOGIN}'}}";
        management
            .workspace
            .write(&path, management.workspace.read(&path).replace("OWN_SETTING", "API_TOKEN") + secret);
    }
    let mut shown = String::new();
    let (init, upgrade) = ("init --core cluster-api:v1.0.0 -b - -c -", "upgrade apply --contract v1beta2");
    for (turn, command) in [init, upgrade, "upgrade rollback"].into_iter().enumerate() {
        management.workspace.set("API_TOKEN", format!("{MARK}-token-{turn}"));
        management.workspace.set("LOGIN", format!("{MARK}-login-{turn}"));
        management.workspace.set("CLOUD_B64", BASE64_STANDARD.encode(format!("{MARK}-encoded-{turn}")));
        for mode in ["--diff", "--dry-run", "--wait-providers=false"] {
            shown += &observe(&management.workspace, &format!("{command} {mode} {}", LOUD[turn % 2]), 0).await;
        }
    }
    shown += &observe(&management.workspace, "bundle create --from-cluster -v", 0).await;
    assert!(shown.contains("API_TOKEN changes from [redacted] to [redacted]"));
    assert_clean(&shown);
}

#[tokio::test]
async fn the_files_and_commands_of_a_machine_are_not_saved() {
    let scene = Scene::new(Contract::V1beta2, "saved-keys").await;
    let key = serde_json::json!(ctl::pki::signing_key().unwrap());
    let spec = format!(
        "{{files: [{{path: /key, content: {key}}}], preKubeadmCommands: ['curl https://robot:{MARK}@a.test']}}"
    );
    scene.configure(&format!("patches: [{{target: {{kind: FakeCluster}}, patch: {{spec: {spec}}}}}]"));
    scene.workspace.ok(PROVISION).await;
    let saved = scene.workspace.read("clusters/demo/manifests/FakeCluster-saved-keys-demo.yaml");
    assert!(saved.contains("path: /key"), "{saved}");
    assert_clean(&saved);
}

#[tokio::test]
async fn in_a_folder_with_the_users_files_git_ignores_all_that_ctl_writes() {
    let scene = Scene::new(Contract::V1beta2, "ignored").await;
    let git = async |arguments: &str| {
        let mut command = scene.workspace.command("git".as_ref());
        Running::start(command.args(["-C", "repo"]).args(arguments.split(' '))).finish().await.expect(0, "").stdout
    };
    scene.workspace.write("repo/manifests/mine.yaml", "mine");
    git("init -q").await;
    scene.workspace.ok(&format!("{PROVISION} --dir repo")).await;
    scene.workspace.ok("gather --dir repo").await;
    assert_eq!(git("status --short --untracked-files").await, "?? manifests/mine.yaml\n");
}

/// `ctl` gives it the checksum of what it reads.
const READER: &str = "
apiVersion: batch/v1
kind: CronJob
metadata: {name: reader}
spec:
  schedule: '@yearly'
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a, envFrom: [{configMapRef: {name: chart}}]}]}}}}
";

#[tokio::test]
async fn a_diff_shows_nothing_that_a_chart_has_made_of_a_secret_even_after_that_has_left_the_file() {
    let mut scene = Scene::new(Contract::V1beta2, "derived").await;
    scene.workspace.add_helm();
    scene.supply_kubeconfig();
    let data = "{sum: 'sum-{{ .Values.key | sha256sum }}', encoded: 'b32-{{ .Values.key | b32enc }}', same: '{{ .Values.key }}', size: '{{ .Values.size }}'}";
    scene
        .workspace
        .chart("chart", &format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: chart}}, data: {data}}}"));
    scene.workspace.write("chart/templates/reader.yaml", READER);
    let diff_with = async |scene: &Scene, values: &str| {
        scene.configure(&format!("addons: [{{name: a, target: management, chart: chart, values: {{{values}}}}}]"));
        let run = scene.workspace.ok(&format!("{PROVISION} --diff")).await;
        run.stdout + &run.stderr
    };
    scene.workspace.set("KEY", MARK);
    let created = diff_with(&scene, "key: {fromEnv: KEY}, size: small").await;
    assert!(created.contains("small") && !created.contains("sum-") && !created.contains("b32-"), "{created}");
    scene.workspace.ok(PROVISION).await;

    scene.workspace.environment.pop();
    let dropped = diff_with(&scene, "key: none, size: large").await;
    let removed = String::from_iter(dropped.lines().filter(|line| line.trim_start().starts_with('-')));
    assert!(removed.contains("small") && !removed.contains("sum-") && !removed.contains("b32-"), "{dropped}");
    assert!(dropped.contains("configmap-chart") && !regex::Regex::new("[0-9a-f]{64}").unwrap().is_match(&removed));
    assert_clean(&dropped);
}

#[test]
fn the_namespace_in_a_service_accounts_token_is_no_secret() {
    let mut secret = ctl::manifest::Object::new("v1", "Secret", "default", "token");
    secret.set_secret_value("namespace", "capi-system");
    secret.set_secret_value("token", "token-of-capi");
    secret.mark_secret_values();
    assert_eq!(ctl::secrets::redact("token-of-capi in capi-system"), "[redacted] in capi-system");
}
