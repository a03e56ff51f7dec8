//! What needs no cluster: validation, small commands, and kubeconfigs that lead nowhere.

use std::path::Path;

use ctl::capi::Contract;
use serde_json::json;

use crate::support::{
    http,
    provider::{self, shared_server},
    proxy::kubeconfig_for,
    workspace::Workspace,
};

const EXAMPLE: &str = include_str!("../../examples/local.yaml");

#[tokio::test]
async fn the_completion_files_are_current() {
    for (shell, file) in [("bash", "ctl.bash"), ("zsh", "_ctl"), ("fish", "ctl.fish"), ("powershell", "ctl.ps1")] {
        let committed =
            std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("completions").join(file)).unwrap();
        assert!(
            Workspace::new().ok(&format!("completion {shell}")).await.stdout == committed,
            "run scripts/completions"
        );
    }
}

#[tokio::test]
async fn version_has_three_forms_and_survives_a_closed_pipe() {
    let workspace = Workspace::new();
    let version = concat!("v", env!("CARGO_PKG_VERSION"));
    assert!(workspace.ok("version").await.stdout.starts_with(&format!("ctl {version}")));
    assert_eq!(workspace.ok("-v version -o short").await.stdout.trim(), version);
    assert_eq!(workspace.ok("version -v 5 -o json").await.json()["version"], version);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(workspace.command(&workspace.binary).arg("version").stdout(writer).status().await.unwrap().success());
}

#[tokio::test]
async fn an_invalid_config_exits_3_with_every_problem_and_changes_nothing() {
    let workspace = Workspace::new();
    workspace.write("c.yaml", format!("{EXAMPLE}compute: [{{replicas: few}}]\nhook: {{}}\n"));
    for verb in ["validate", "provision"] {
        let run = workspace.run(&format!("{verb} -f c.yaml -o json")).await;
        let run = run
            .expect(3, "c.yaml:9: compute[0].replicas: expected a whole number")
            .expect(3, "c.yaml:10: hook: unknown key; did you mean `hooks`?");
        assert_eq!(run.json()["exitCode"], 3);
    }
    assert_eq!(std::fs::read_dir(workspace.path("")).unwrap().count(), 1);
    workspace.run("validate -f absent.yaml").await.expect(3, "cannot read absent.yaml");
    workspace.run("destroy").await.expect(2, "say which cluster");
}

#[tokio::test]
async fn every_problem_of_the_manifests_is_reported_together() {
    let workspace = Workspace::new();
    provider::write_cluster(&workspace, Contract::V1beta2);
    provider::configure(&workspace, "default", "variables: {ZOEN: a}");
    workspace.write("capi/a.yaml", "${ZONE} ${KUBERNETES_VERSION}");
    workspace.write("capi/b.yaml", "kind: [");
    let run = workspace.run("validate -f install-config.yaml").await;
    run.expect(3, "a.yaml: ${ZONE} has no value; set `variables.ZONE`, or export it (the file sets ZOEN)")
        .expect(3, "--kubernetes-version")
        .expect(3, "b.yaml: line 1");
}

#[tokio::test]
async fn the_examples_are_valid_and_a_local_dry_run_stores_nothing() {
    let workspace = Workspace::new();
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    for example in ["local.yaml", "plain-machines/install-config.yaml", "kubeadm/install-config.yaml"] {
        let said = workspace.ok(&format!("validate --offline -f {}", examples.join(example).display())).await.stderr;
        assert!(said.lines().all(|line| line.contains("not checking the objects against the CRDs")), "{said}");
    }
    let plan = workspace.ok(&format!("provision --dry-run -f {}", examples.join("local.yaml").display())).await.stdout;
    assert!(plan.contains("Start the embedded plane") && plan.contains("Machine default/local-master-0"), "{plan}");
    assert_eq!(std::fs::read_dir(workspace.path("")).unwrap().count(), 0);
}

#[tokio::test]
async fn an_unreachable_cluster_exits_8_by_itself() {
    let workspace = Workspace::new();
    let (_silent, port) = http::listen().await;
    for (port, reason) in [(9, "Connection refused"), (port, "no answer in 8s")] {
        workspace.write(".kube/config", kubeconfig_for(&format!("https://127.0.0.1:{port}")));
        workspace
            .run("init")
            .await
            .expect(8, &format!("cannot reach the management cluster at https://127.0.0.1:{port}: {reason}"));
    }
}

#[tokio::test]
async fn kubeconfigs_merge_as_in_kubectl_and_errors_never_quote_them() {
    let mut workspace = Workspace::new();
    workspace.run("get providers").await.expect(8, "no kubeconfig was found");
    workspace.write("empty", "");
    workspace.write("later", kubeconfig_for("https://127.0.0.1:9"));
    workspace
        .set("KUBECONFIG", format!("absent::empty:{}:later", shared_server(Contract::V1beta2).kubeconfig.display()));
    assert_eq!(workspace.ok("get providers -o json").await.json()["providers"], json!([]));
    workspace.run("get providers --kubeconfig-context nope").await.expect(8, "there is no context `nope`");
    workspace.run("get kubeconfig nope").await.expect(1, "Secret default/nope-kubeconfig");

    workspace.write("broken", "users:\n- name: a\n  user: {token: top-secret-token}\n  ]oops");
    assert!(
        !workspace
            .run("get providers --kubeconfig broken")
            .await
            .expect(8, "line 4")
            .stderr
            .contains("top-secret-token")
    );
}
