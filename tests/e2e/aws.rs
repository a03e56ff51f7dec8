//! `examples/aws.yaml` with the real provider, against moto.

use std::time::{Duration, Instant};

use ctl::{
    capi,
    k8s::Query,
    manifest::{Object, ObjectId},
};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{
    apply,
    aws::{Cloud, Simulator},
    clouds::{edit, edited},
    eventually, figure,
    hosts::IMAGE,
    in_memory::leave_the_network,
    minio::Minio,
    needs,
    nodes::until_ready,
    server::client_for,
    workspace::{Running, Workspace},
};

const PROVISION: &str = "provision -f c.yaml --wait nodes --yes -o json";

fn controllers() -> String {
    format!("--controller-dir {}", needs::upstream_bin().display())
}

async fn types(simulator: &Simulator) -> Vec<Value> {
    simulator.instances().await.iter().map(|instance| instance["type"].clone()).collect()
}

#[tokio::test]
#[ignore = "needs root, conda, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn from_fresh_directories_a_cluster_outlives_a_kill_is_scaled_and_replaced_and_leaves_nothing() {
    let (mut cloud, mut config) = Cloud::new(4).await;
    let minio = Minio::start().await;
    minio.introduce_to(&mut cloud.hosts.workspace);
    cloud.hosts.workspace.set("CTL_PASSPHRASE", "correct horse");
    config["state"] = json!("s3://bucket/demo");
    let (workspace, simulator) = (&cloud.hosts.workspace, &cloud.simulator);
    let before = simulator.ask("resources").await;
    let start = |command: &str, config: &Value| {
        ctl::files::remove(&workspace.path("clusters")).unwrap();
        workspace.write("c.yaml", config.to_string());
        workspace.spawn(&format!("{command} {}", controllers()))
    };
    let run = async |command: &str, config: &Value| {
        let started = Instant::now();
        let finished = cloud.with_guests(start(command, config).finish()).await.expect(0, "");
        figure(&format!("aws: {command} took {:.0?}", started.elapsed()));
        finished
    };

    let mut first = start(PROVISION, &config);
    first.until_it_says("Apply the machine objects: done").await;
    eventually("there is an instance", async || !simulator.instances().await.is_empty()).await;
    first.signal(Signal::KILL).await;
    run(PROVISION, &config).await;
    assert_eq!(types(simulator).await, ["m6i.large", "m6i.xlarge"]);
    for instance in simulator.instances().await {
        assert!(instance["encrypted"] == true && instance["tokens"] == "required", "{instance}");
    }
    figure(&format!("aws: the simulator had {before}, and has {}", simulator.ask("resources").await));

    edit(&mut config["compute"][0], "platform: {aws: {type: c6i.xlarge}}");
    run(PROVISION, &config).await;
    assert_eq!(types(simulator).await, ["m6i.large", "c6i.xlarge"]);
    edit(&mut config["compute"][0], "replicas: 2");
    run(PROVISION, &config).await;
    assert_eq!(types(simulator).await, ["m6i.large", "c6i.xlarge", "c6i.xlarge"]);
    let again = run(PROVISION, &config).await;
    assert_eq!(again.json()["changed"], false, "{}", again.stdout);

    run("destroy -f c.yaml --yes", &config).await;
    assert_eq!(simulator.ask("resources").await, before);
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn each_refusal_of_the_cloud_ends_the_run_with_its_remedy() {
    let mut workspace = Workspace::new().with_programs();
    leave_the_network();
    let (simulator, config) = Simulator::start(&mut workspace).await;
    let before = simulator.ask("resources").await;
    let provision = async |change: &str| {
        workspace.write("c.yaml", edited(config.clone(), change).to_string());
        let started = Instant::now();
        let finished = workspace.run(&format!("provision -f c.yaml --yes {}", controllers())).await;
        figure(&format!("aws: {change} ended after {:.0?}", started.elapsed()));
        finished
    };

    simulator.ask("logins/refuse").await;
    provision("{}").await.expect(4, "check AWS_B64ENCODED_CREDENTIALS");
    simulator.ask("logins/accept").await;
    for (change, remedy) in [
        ("controlPlane: {platform: {aws: {type: m6i.lrage}}}", "check the pool's `platform.aws.type`"),
        ("controlPlane: {platform: {aws: {amiID: ami-0123456789abcdef0}}}", "defaultMachinePlatform.amiID`"),
        ("controlPlane: {platform: {aws: {iamProfile: absent}}}", "create the profiles with `clusterawsadm"),
        ("platform: {aws: {sshKeyName: absent}}", "check `platform.aws.sshKeyName`"),
    ] {
        provision(change).await.expect(5, remedy);
    }
    workspace.ok("destroy -f c.yaml --yes").await;
    assert_eq!(simulator.ask("resources").await, before);
}

/// As a process with the arguments and the rights of the preset's pod, and with less patience.
fn start_autoscaler(workspace: &Workspace, deployment: &Object, management: &str) -> Running {
    let pod = &deployment["spec"]["template"]["spec"];
    let user = format!("system:serviceaccount:default:{}", pod["serviceAccountName"].as_str().unwrap());
    workspace.act_as(&user, &workspace.path(management), "autoscaler.kubeconfig");
    let mut command = workspace.command(&needs::upstream_bin().join("cluster-autoscaler"));
    for argument in pod["containers"][0]["args"].as_array().unwrap() {
        command.arg(argument.as_str().unwrap().replace("/kubeconfig/value", "clusters/demo/auth/kubeconfig"));
    }
    command.args(["--cloud-config=autoscaler.kubeconfig", "--address=127.0.0.1:8085", "--scan-interval=3s", "-v=4"]);
    command.args([
        "--scale-down-unneeded-time=30s",
        "--scale-down-delay-after-add=5s",
        "--unremovable-node-recheck-timeout=5s",
    ]);
    Running::start(&mut command)
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn the_autoscaler_grows_and_shrinks_a_pool_and_provision_leaves_its_size() {
    let (mut cloud, mut config) = Cloud::new(3).await;
    // Another cluster's embedded plane, which stays up, is the management cluster.
    let management = "clusters/plane/plane/kubeconfig";
    cloud.hosts.workspace.write("plane.yaml", edited(config.clone(), "metadata: {name: plane}").to_string());
    cloud.hosts.workspace.ok(&format!("plane up -f plane.yaml {}", controllers())).await;
    cloud.hosts.workspace.set("KUBECONFIG", cloud.hosts.workspace.path(management).display());
    let workspace = &cloud.hosts.workspace;
    edit(&mut config, "{providers: null, addons: [{preset: autoscaler, wait: false}]}");
    edit(&mut config["compute"][0], "{replicas: null, autoscaling: {min: 1, max: 3}}");
    workspace.write("c.yaml", config.to_string());
    cloud.with_guests(workspace.ok(PROVISION)).await;

    let plane = client_for(&workspace.path(management)).await;
    let client = client_for(&workspace.path("clusters/demo/auth/kubeconfig")).await;
    let deployment =
        plane.get(&ObjectId::new("apps", "Deployment", "default", "demo-autoscaler")).await.unwrap().unwrap();
    let mut autoscaler = start_autoscaler(workspace, &deployment, management);
    let size = async || {
        plane.list(&Query::all(capi::GROUP, "MachineDeployment")).await.unwrap()[0]["spec"]["replicas"].clone()
    };
    let run_pods = async |replicas: u32| {
        let spec = json!({"terminationGracePeriodSeconds": 1, "containers": [
            {"name": "main", "image": IMAGE, "ports": [{"containerPort": 80, "hostPort": 8080}]},
        ]});
        let labels = json!({"app": "one-on-each-node"});
        let template = json!({"metadata": {"labels": labels}, "spec": spec});
        let spec = json!({"replicas": replicas, "selector": {"matchLabels": labels}, "template": template});
        let metadata = json!({"name": "load", "namespace": "default"});
        apply(
            &client,
            &json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec}).to_string(),
        )
        .await;
    };

    run_pods(2).await;
    autoscaler.until_it_says("Scale-up: setting group").await;
    cloud.with_guests(until_ready(&client, Query::all("", "Pod").within("default"), 2)).await;
    let again = workspace.ok(&format!("{PROVISION} -v")).await;
    assert_eq!(again.json()["changed"], false, "{}", again.stderr);
    assert_eq!((size().await, cloud.simulator.instances().await.len()), (json!(2), 3));

    run_pods(1).await;
    autoscaler.until_it_says("Scale-down: removing").await;
    eventually("an instance has gone", async || {
        tokio::time::sleep(Duration::from_secs(1)).await;
        cloud.simulator.instances().await.len() == 2
    })
    .await;
    assert_eq!(size().await, 1);
}
