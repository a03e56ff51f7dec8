//! Several clusters in one command.

use std::collections::BTreeSet;

use ctl::{capi::Contract, manifest::ObjectId};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{
    exists,
    management::Management,
    metrics,
    provider::{Cloud, Provider, Scene},
    tools,
    workspace::Running,
};

const PROVISION: &str = "provision -f fleet --wait machines -o json";

/// Every member has the same Secret `credentials` among its manifests.
pub fn enlist(scene: &Scene, name: &str, more: &str) {
    let config = scene.workspace.read("install-config.yaml").replace("demo", name).replace("[capi]", "[../capi]");
    scene.workspace.write(&format!("fleet/{name}.yaml"), config + more);
}

fn outcomes(result: &Value) -> Vec<String> {
    result["clusters"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| format!("{} {}", one["name"].as_str().unwrap_or("?"), one["exitCode"]))
        .collect()
}

#[tokio::test]
async fn failures_stop_no_other_cluster_and_the_last_to_go_takes_what_they_share() {
    let scene = Scene::new(Contract::V1beta2, "fleet").await;
    let workspace = &scene.workspace;
    for (name, more) in
        [("a", "hooks: {infraReady: ['false']}"), ("b", "replicas: 3"), ("c", ""), ("d", ""), ("e", ""), ("f", "")]
    {
        enlist(&scene, name, more);
    }
    workspace.write("fleet/twin.yaml", workspace.read("fleet/f.yaml"));
    workspace.write("fleet/torn.yaml", "apiVersion: [");
    workspace.write("fleet/values.yaml", "replicas: 2");
    let checked = workspace.run("validate -f fleet -o json").await.expect(3, "error: fleet/torn.yaml:1");
    assert_eq!(outcomes(&checked.json()), ["a 0", "b 3", "c 0", "d 0", "e 0", "f 3", "? 3", "f 3"]);
    let run = workspace
        .run(&format!("{PROVISION} --parallel 3 --dir kept --metrics-file m"))
        .await
        .expect(6, "5 of 8 clusters did not succeed");
    assert_eq!(outcomes(&run.json()), ["a 6", "b 3", "c 0", "d 0", "e 0", "f 3", "? 3", "f 3"]);
    assert!(run.stderr.contains("Passing over fleet/values.yaml"));
    let log = workspace.read("kept/c/ctl.log");
    assert!(log.contains("c: Wait for the machines: done") && !log.contains("] d: "), "{log}");
    assert_eq!(metrics::read(&workspace.path("m"))["ctl_stage_ready_seconds_count provision Machines"], 3.0);

    ["twin", "torn"]
        .iter()
        .for_each(|name| std::fs::remove_file(workspace.path(&format!("fleet/{name}.yaml"))).unwrap());
    ["a", "b"].iter().for_each(|name| enlist(&scene, name, ""));
    scene.proxy.take_writes();
    let table = workspace.ok("provision -f fleet -f fleet/a.yaml --wait machines --dir kept").await.stdout;
    assert_eq!((table.matches(" changed").count(), table.matches("unchanged").count()), (3, 3), "{table}");
    let watches = Vec::from_iter(scene.proxy.calls().into_iter().filter(|call| call.is_watch()).map(|call| call.path));
    let kinds = BTreeSet::from_iter(watches.iter().map(|path| path.split('?').next()));
    assert!(kinds.len() == watches.len() && !watches.concat().contains("namespaces"), "{watches:?}");

    workspace.run("destroy -f fleet --dir kept").await.expect(2, "Cluster fleet/c (");
    workspace.ok("destroy -f fleet/a.yaml -f fleet/b.yaml --dir kept --yes").await;
    assert!(scene.get("Secret", "credentials").await.is_some());
    workspace.ok("destroy -f fleet --dir kept --yes").await;
    assert_eq!(scene.objects().await, [""; 0]);
    assert!(!exists(&scene.client, &ObjectId::namespace("fleet")).await);
}

#[tokio::test]
async fn a_user_of_one_namespace_runs_a_fleet_there_and_a_signal_stops_all_of_it() {
    let scene = Scene::new(Contract::V1beta2, "fleet-confined").await;
    scene.confine("'*'").await;
    ["a", "b", "c"].iter().for_each(|name| enlist(&scene, name, ""));

    scene.provider.direct(|script| script.infrastructure = Cloud::Stalls);
    let mut run = scene.workspace.spawn(&format!("{PROVISION} --parallel 2"));
    for name in ["a", "b"] {
        run.until_it_says(&format!("{name}: waiting: Cluster")).await;
    }
    assert_eq!(
        outcomes(&run.signal(Signal::TERM).await.expect(143, "run the same command again").json()),
        ["a 143", "b 143", "c 143"]
    );
    assert_eq!(
        crate::support::names(
            &scene.client,
            ctl::k8s::Query::all("coordination.k8s.io", "Lease").within("fleet-confined")
        )
        .await,
        [""; 0]
    );
    assert!(scene.get("Cluster", "c").await.is_none());
    scene.provider.direct(|script| script.infrastructure = Cloud::Works);
    scene.workspace.ok(PROVISION).await;
}

#[tokio::test]
async fn the_script_for_ci_goes_on_after_a_timeout_and_passes_a_failure_on() {
    let mut scene = Scene::new(Contract::V1beta2, "ci-script").await;
    let _second = Provider::start(&scene.client, scene.contract, "ci-script-b");
    scene.workspace.link(&scene.workspace.binary);
    scene.workspace.set("PATH", format!("{}:{}", scene.workspace.path("bin").display(), tools::search_path()));
    enlist(&scene, "a", "timeouts: {machines: 3s}");
    scene.workspace.write(
        "fleet/b.yaml",
        scene.workspace.read("fleet/a.yaml").replace("a, namespace: ci-script", "b, namespace: ci-script-b"),
    );
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/fleet/provision.sh");
    let start =
        |config: &str| Running::start(scene.workspace.command(script.as_ref()).args([config, "--wait", "machines"]));

    scene.provider.direct(|script| script.machines = Cloud::Stalls);
    let mut run = start("fleet");
    run.until_it_says("Not finished after try 1 of 3").await;
    scene.provider.direct(|script| script.machines = Cloud::Works);
    let paths = ["a", "b"]
        .map(|name| format!("{}\n", scene.workspace.path(&format!("clusters/{name}/auth/kubeconfig")).display()));
    assert_eq!(run.finish().await.expect(0, "").stdout, paths.concat());

    scene.provider.direct(|script| script.infrastructure = Cloud::Fails);
    start("install-config.yaml").finish().await.expect(4, "clusters/demo/gather.tar.gz.");
    assert_eq!(scene.workspace.json("result.json")["exitCode"], json!(4));
    start("absent.yaml").finish().await.expect(3, "Fix the input");
}

#[tokio::test]
async fn a_cluster_whose_file_is_removed_or_renamed_is_reported_as_left_behind() {
    let scene = Scene::new(Contract::V1beta2, "left-behind").await;
    let workspace = &scene.workspace;
    ["a", "b", "c"].iter().for_each(|name| enlist(&scene, name, ""));
    workspace.ok(PROVISION).await;

    std::fs::remove_file(workspace.path("fleet/b.yaml")).unwrap();
    workspace.write("fleet/c.yaml", workspace.read("fleet/c.yaml").replace("name: c,", "name: d,"));
    // As on a fresh CI runner.
    std::fs::remove_dir_all(workspace.path("clusters")).unwrap();
    let result = workspace.run(PROVISION).await.expect(0, "cluster left-behind/b is left behind").json();
    // The other tests' folders have the same name.
    let here = result["leftBehind"].as_array().unwrap().iter().filter(|id| id["namespace"] == "left-behind");
    assert_eq!(Vec::from_iter(here.map(|id| &id["name"])), ["b", "c"]);
    assert!(scene.get("Cluster", "b").await.is_some());
}

#[tokio::test]
async fn configs_in_subfolders_are_named_and_taken_or_left_only_on_request() {
    let scene = Scene::new(Contract::V1beta2, "nested").await;
    let workspace = &scene.workspace;
    enlist(&scene, "a", "");
    let deep = workspace.read("fleet/a.yaml").replace("name: a,", "name: b,").replace("../capi", "../../../capi");
    workspace.write("fleet/prod/north/b.yaml", deep);
    workspace.write("fleet/prod/north/secret.yaml", crate::support::secret("nested", "no-config", "a"));
    for command in ["validate", "provision", "destroy --yes"] {
        let refused = workspace.run(&format!("{command} -f fleet")).await.expect(2, "--recursive");
        assert!(!refused.expect(2, "fleet/prod/north/b.yaml").stderr.contains("secret.yaml"));
    }
    for (flag, expected) in [("--recursive", &["a 0", "b 0"][..]), ("--recursive=false", &["a 0"])] {
        assert_eq!(outcomes(&workspace.ok(&format!("validate -f fleet {flag} -o json")).await.json()), expected);
    }
}

#[tokio::test]
async fn the_plane_that_a_fleet_shares_is_upgraded_once() {
    let management = Management::with_small_providers("fleet-upgrade").await;
    let workspace = &management.workspace;
    workspace.ok("init --core cluster-api:v1.0.0 -b - -c - --wait-providers=false").await;
    for name in ["a", "b"] {
        workspace.write(
            &format!("fleet/{name}.yaml"),
            format!("{{apiVersion: v1, metadata: {{name: {name}}}, platform: {{fake: {{}}}}}}"),
        );
    }
    let upgrade = "upgrade apply -f fleet --contract v1beta2 --wait-providers=false";
    workspace.ok(&format!("{upgrade} --diff --save-plan plan.json")).await;
    let table = workspace.ok(&format!("{upgrade} --plan plan.json")).await.stdout;
    assert_eq!(
        [" changed: cluster-api v2.0.0", "on the same plane"].map(|text| table.matches(text).count()),
        [1, 1],
        "{table}"
    );
    assert!(management.inventory().await[0].starts_with("cluster-api v2.0.0"));
}
