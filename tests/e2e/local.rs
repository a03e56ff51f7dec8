//! Platform `local`, as a user who is not root.

use std::collections::BTreeSet;

use ctl::{
    k8s::{Client, Query},
    manifest::{Object, ObjectId},
};
use rustix::process::Signal;

use crate::support::{eventually, exists, names, server::client_for, workspace::Workspace};

const EXAMPLE: &str = include_str!("../../examples/local.yaml");
const PROVISION: &str = "provision -f local.yaml -o json";

fn workspace(config: &str) -> Workspace {
    let workspace = Workspace::new().with_programs().without_root();
    workspace.write("local.yaml", config);
    workspace
}

async fn cluster(workspace: &Workspace) -> Client {
    client_for(&workspace.path("clusters/local/auth/kubeconfig")).await
}

fn pids(workspace: &Workspace) -> BTreeSet<i32> {
    workspace.processes().iter().map(|(pid, _)| pid.as_raw_nonzero().get()).collect()
}

#[tokio::test]
async fn the_example_gives_a_cluster_that_survives_a_reboot_and_leaves_nothing() {
    let mut workspace = workspace(EXAMPLE);
    // Loopback is never reached through a proxy.
    workspace.set("HTTPS_PROXY", "http://127.0.0.1:9");
    assert_eq!(workspace.ok(PROVISION).await.json()["machines"][0]["addresses"][0]["address"], "127.0.0.1");
    let client = cluster(&workspace).await;
    client.create(&Object::new("v1", "Namespace", "", "x")).await.unwrap();
    eventually("the controller manager acts", async || {
        names(&client, Query::all("", "ServiceAccount").within("x")).await == ["default"]
    })
    .await;
    let (running, kubeconfig) = (pids(&workspace), workspace.read("clusters/local/auth/kubeconfig"));
    assert_eq!(running.len(), 5, "the balancer and four components, and nothing of the embedded plane");
    for named in ["local", "-f local.yaml"] {
        assert_eq!(workspace.ok(&format!("get kubeconfig {named}")).await.stdout, kubeconfig);
    }
    workspace.set("COLUMNS", 60);
    let described = workspace.ok("describe cluster -f local.yaml").await.stdout;
    assert!(described.lines().all(|line| line.chars().count() <= 60), "{described}");
    assert!(described.lines().any(|line| line.contains("1/1") && line.contains("Ready: True")), "{described}");

    let saved = workspace.read("clusters/local/manifests/Machine-default-local-master-0.yaml");
    assert_eq!(workspace.ok(PROVISION).await.json()["changed"], false);
    assert_eq!(
        (pids(&workspace), workspace.read("clusters/local/manifests/Machine-default-local-master-0.yaml")),
        (running, saved)
    );

    workspace.kill_processes("").await;
    assert_eq!(workspace.ok(&format!("{PROVISION} --wait machines")).await.json()["changed"], true);
    assert_eq!(workspace.read("clusters/local/auth/kubeconfig"), kubeconfig);
    assert!(exists(&client, &ObjectId::namespace("x")).await);

    workspace.write("resized.yaml", EXAMPLE.replace("replicas: 1", "replicas: 3"));
    workspace.run("provision -f resized.yaml").await.expect(3, "cannot be resized");
    workspace.run(&format!("{PROVISION} --kubernetes-version v1.20.0")).await.expect(3, "whose version cannot change");

    assert!(workspace.ok("describe cluster local").await.stdout.contains("local-master-0"));
    workspace.run("destroy -f local.yaml --dir elsewhere").await.expect(0, "there is no record of it in elsewhere");
    workspace.ok("destroy -f local.yaml --yes").await;
    assert_eq!(workspace.processes(), []);
    let left: BTreeSet<_> =
        std::fs::read_dir(workspace.path("clusters/local")).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(Vec::from_iter(left), [".gitignore", "ctl.log", "metadata.json"]);
    assert_eq!(workspace.ok("destroy cluster local -o json").await.json()["changed"], false);
}

#[tokio::test]
async fn three_machines_finish_after_a_kill_and_answer_with_one_down() {
    let workspace = workspace(&EXAMPLE.replace("replicas: 1", "replicas: 3"));
    let mut run = workspace.spawn(PROVISION);
    run.until_it_says("its processes are starting").await;
    run.signal(Signal::KILL).await;
    assert_eq!(workspace.ok(PROVISION).await.json()["machines"].as_array().unwrap().len(), 3);
    assert_eq!(pids(&workspace).len(), 13);

    workspace.kill_processes("machines/local-master-0/").await;
    for name in ["a", "b", "c"] {
        cluster(&workspace).await.create(&Object::new("v1", "Namespace", "", name)).await.unwrap();
    }

    // Even with the directory gone, the processes are found.
    std::fs::rename(workspace.path("clusters"), workspace.path("trash")).unwrap();
    workspace.ok("destroy -f local.yaml --yes").await;
    assert_eq!(workspace.processes(), []);
}

#[tokio::test]
async fn a_component_that_dies_fails_the_machine_with_its_log_and_the_next_run_tries_again() {
    let workspace = workspace(EXAMPLE);
    std::fs::rename(workspace.path("bin/kube-scheduler"), workspace.path("bin/real-scheduler")).unwrap();
    workspace.script("bin/kube-scheduler", "echo 'out of memory, as it were'; exit 1");
    workspace.run(PROVISION).await.expect(5, "kube-scheduler stopped").expect(5, "| out of memory, as it were");
    std::fs::rename(workspace.path("bin/real-scheduler"), workspace.path("bin/kube-scheduler")).unwrap();
    workspace.ok(PROVISION).await;
}
