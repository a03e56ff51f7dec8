//! A cluster's whole life with upstream's controllers, and no management cluster.

use std::collections::BTreeMap;

use ctl::{
    capi,
    k8s::Query,
    manifest::{self, ObjectId},
};
use rustix::process::Signal;
use serde_json::Value;

use crate::support::{
    clouds::edit,
    eventually, exists,
    in_memory::{self, EXAMPLE, IMAGES},
    names,
    registry::{Registry, host_architecture},
    server::client_for,
    workspace::Workspace,
};

const PROVISION: &str = "provision -f c.yaml -o json";

/// How many Machines there are of each pool, version and phase, as the run saved them.
fn machines(workspace: &Workspace, result: &Value) -> Vec<String> {
    let mut counts = BTreeMap::<String, usize>::new();
    for listed in result["machines"].as_array().unwrap() {
        let file = format!(
            "{}/manifests/Machine-default-{}.yaml",
            result["dir"].as_str().unwrap(),
            listed["name"].as_str().unwrap()
        );
        let machine = &manifest::parse(&workspace.read(&file)).unwrap()[0];
        let pool =
            machine.label("topology.cluster.x-k8s.io/deployment-name").unwrap_or(listed["role"].as_str().unwrap());
        *counts.entry(format!("{pool} {} {}", machine.text("/spec/version"), capi::phase(machine))).or_default() += 1;
    }
    counts.iter().map(|(what, count)| format!("{count} {what}")).collect()
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn the_example_is_provisioned_through_a_kill_scaled_upgraded_moved_and_destroyed() {
    let (workspace, controllers) = in_memory::workspace();
    let from_folder = format!("--controller-dir {}", controllers.display());
    let mut killed = workspace.spawn(&format!("{PROVISION} {from_folder}"));
    killed.until_it_says("1 of 3 Machines exist").await;
    killed.signal(Signal::KILL).await;
    let provision = async |more: &str| machines(&workspace, &workspace.ok(&format!("{PROVISION} {more}")).await.json());
    assert_eq!(provision(&from_folder).await, ["3 control-plane v1.34.3 Running", "3 worker v1.34.3 Running"]);
    assert_eq!(workspace.processes(), []);

    let pools =
        "{name: worker, replicas: 1}\n  - {name: extra, replicas: 1, platform: {docker: {startupDuration: 1s}}}";
    let edited = EXAMPLE.replace("{name: worker, replicas: 3}", pools);
    workspace.write("c.yaml", &edited);
    let preview = async || workspace.ok(&format!("{PROVISION} --diff")).await.json();
    let added = preview().await;
    let is_lost = |field| added["differences"].to_string().contains(&format!("\\n-  {field}:"));
    assert!(!["finalizers", "controlPlaneRef", "infrastructureRef"].iter().any(is_lost), "{added}");
    assert_eq!(added["replacedMachines"], 0);
    assert_eq!(
        provision("").await,
        ["3 control-plane v1.34.3 Running", "1 extra v1.34.3 Running", "1 worker v1.34.3 Running"]
    );
    let edited = edited.replace("  - {name: worker, replicas: 1}\n", "").replace("v1.34.3", "v1.35.0");
    workspace.write("c.yaml", &edited);
    assert_eq!(preview().await["replacedMachines"], 4);
    assert_eq!(provision("--yes").await, ["3 control-plane v1.35.0 Running", "1 extra v1.35.0 Running"]);

    workspace.write("loose.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: loose}}");
    let edited = edited + "manifests: [loose.yaml]\n";
    workspace.write("c.yaml", &edited);
    provision("").await;
    let second = "--dir clusters/second";
    workspace.ok(&format!("plane up -f c.yaml {second} {from_folder}")).await;
    let moved = workspace.ok("move --dir clusters/in-memory --to-kubeconfig clusters/second/plane/kubeconfig").await;
    assert!(moved.stdout.contains("now belongs to the target") && !workspace.path("clusters/in-memory/plane").exists());
    let client = client_for(&workspace.path("clusters/second/plane/kubeconfig")).await;
    assert!(exists(&client, &ObjectId::secret("default", "loose")).await);
    assert_eq!(workspace.ok(&format!("{PROVISION} {second}")).await.json()["machines"].as_array().unwrap().len(), 4);

    // The first directory now treats the second plane as its management cluster. A new machine type rotates a template.
    let workers = async || {
        names(&client, Query::all(capi::GROUP, "Machine").with_label("cluster.x-k8s.io/deployment-name")).await
    };
    let status = workspace.ok("status in-memory --kubeconfig clusters/second/plane/kubeconfig --offline --wait").await;
    assert!(status.stdout.contains("it is simulated"), "{}", status.stdout);
    let before = workers().await;
    workspace.write("c.yaml", edited.replace("startupDuration: 1s", "startupDuration: 2s"));
    let there = "--kubeconfig clusters/second/plane/kubeconfig";
    assert_eq!(workspace.ok(&format!("{PROVISION} {there} --diff")).await.json()["replacedMachines"], 1);
    assert_eq!(provision(there).await, ["3 control-plane v1.35.0 Running", "1 extra v1.35.0 Running"]);
    assert_ne!(workers().await, before);
    let templates = names(&client, Query::all("infrastructure.cluster.x-k8s.io", "DevMachineTemplate")).await;
    assert_eq!(templates.iter().filter(|name| name.contains("machinetemplate-")).count(), 1, "{templates:?}");
    assert_eq!(workspace.ok(&format!("{PROVISION} {there}")).await.json()["changed"], false);

    workspace.ok(&format!("destroy -f c.yaml {there} --yes")).await;
    for resource in
        client.listable(|group| group.ends_with(capi::GROUP) && !group.starts_with("clusterctl")).await.unwrap()
    {
        eventually(&format!("no {} is left", resource.kind), async || {
            names(&client, resource.query()).await.is_empty()
        })
        .await;
    }
    workspace.ok(&format!("destroy {second} --yes")).await;
    assert_eq!(workspace.processes(), []);
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn the_example_runs_from_images_in_a_registry() {
    let (mut workspace, controllers) = in_memory::workspace();
    let registry = Registry::start().await;
    registry.log_in(&workspace);
    for (label, image) in IMAGES {
        let program = std::fs::read(controllers.join(label)).unwrap();
        registry.push(image.split_once('/').unwrap().1, &[(host_architecture(), &program)]).await;
    }
    workspace.set("CTL_REGISTRY_MIRRORS", format!("registry.k8s.io={0},gcr.io={0}", registry.address));
    let result = workspace.ok(PROVISION).await.json();
    assert_eq!(machines(&workspace, &result), ["3 control-plane v1.34.3 Running", "3 worker v1.34.3 Running"]);
    drop(registry);
    workspace.ok("destroy -f c.yaml --yes").await;
    assert!(workspace.processes().is_empty() && !workspace.path("clusters/in-memory/plane").exists());
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn without_a_class_the_control_plane_is_upgraded_first_and_a_template_is_rotated() {
    let (workspace, controllers) = in_memory::workspace();
    workspace.write("template.yaml", include_str!("../../examples/kubeadm/cluster.yaml"));
    let head = "apiVersion: v1\nmetadata: {name: demo}\nplatform: {docker: {}}\ntemplate: {from: template.yaml, version: v1.13.5}\ncontrolPlane: {replicas: 1}";
    let providers = EXAMPLE.lines().find(|line| line.starts_with("providers")).unwrap();
    let configure = |version, duration| {
        let pool =
            format!("compute: [{{name: a, replicas: 1, platform: {{docker: {{startupDuration: {duration}}}}}}}]");
        workspace.write("c.yaml", format!("{head}\n{providers}\nkubernetesVersion: {version}\n{pool}"));
    };
    configure("v1.33.0", "0s");
    workspace.ok(&format!("plane up -f c.yaml --controller-dir {}", controllers.display())).await;
    workspace.ok(PROVISION).await;
    configure("v1.34.3", "1s");
    let result = workspace.ok(PROVISION).await.json();
    assert_eq!(machines(&workspace, &result), ["1 control-plane v1.34.3 Running", "1 worker v1.34.3 Running"]);
    let client = client_for(&workspace.path("clusters/demo/plane/kubeconfig")).await;
    let mut by_age = client.list(&Query::all(capi::GROUP, "Machine")).await.unwrap();
    by_age.sort_by_key(|machine| machine.text("/metadata/creationTimestamp").to_owned());
    assert!(by_age[0].label(capi::CONTROL_PLANE).is_some());
    let templates = names(&client, Query::all("infrastructure.cluster.x-k8s.io", "DevMachineTemplate")).await;
    assert!(templates.len() == 2 && templates[1].starts_with("demo-a-"), "{templates:?}");
    workspace.ok("destroy -f c.yaml --yes").await;
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn core_takes_each_production_key_through_a_class_and_a_pool_is_held_back_in_an_upgrade() {
    let (workspace, controllers) = in_memory::workspace();
    let mut config = crate::platforms::for_production(ctl::yaml::from_str(EXAMPLE).unwrap());
    edit(&mut config, "{kubernetesVersion: v1.34.1, controlPlane: {replicas: 1, rollout: null}}");
    edit(&mut config["compute"][0], "replicas: 1");
    workspace.write("c.yaml", config.to_string());
    workspace.ok(&format!("plane up -f c.yaml --controller-dir {}", controllers.display())).await;
    workspace.ok(PROVISION).await;

    let client = client_for(&workspace.path("clusters/in-memory/plane/kubeconfig")).await;
    let secrets = client.list(&Query::all("", "Secret").within("default")).await.unwrap();
    let boot_data = String::from_iter(secrets.iter().filter_map(|secret| secret.secret_text("value")));
    for text in ["team=vision", "key: gpu", "oidc-issuer-url", "audit-policy-file", "secretbox", "name: profiling"] {
        assert!(boot_data.contains(text), "{text}");
    }
    assert_eq!(names(&client, Query::all(capi::GROUP, "MachineHealthCheck")).await.len(), 2);

    edit(&mut config, "kubernetesVersion: v1.34.3");
    workspace.write("c.yaml", config.to_string());
    let result = workspace.ok(PROVISION).await.json();
    assert_eq!(machines(&workspace, &result), ["1 control-plane v1.34.3 Running", "1 worker v1.34.1 Running"]);
    edit(&mut config["compute"][0], "version: null");
    workspace.write("c.yaml", config.to_string());
    let result = workspace.ok(PROVISION).await.json();
    assert_eq!(machines(&workspace, &result), ["1 control-plane v1.34.3 Running", "1 worker v1.34.3 Running"]);
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn an_autoscaled_pool_of_a_topology_wakes_at_its_earlier_size() {
    let (workspace, controllers) = in_memory::workspace();
    // The key `autoscaling` is refused on the embedded plane.
    let mut config: Value = ctl::yaml::from_str(&EXAMPLE.replace("replicas: 3", "replicas: 1")).unwrap();
    let bounds = serde_json::json!({"annotations": {capi::AUTOSCALER_MIN: "1", capi::AUTOSCALER_MAX: "5"}});
    let add = serde_json::json!({"op": "add", "path": "/spec/topology/workers/machineDeployments/0/metadata", "value": bounds});
    config["patches"] = serde_json::json!([{"target": {"kind": "Cluster"}, "patch": [add]}]);
    workspace.write("c.yaml", config.to_string());
    workspace.ok(&format!("plane up -f c.yaml --controller-dir {}", controllers.display())).await;
    workspace.ok(PROVISION).await;
    let client = client_for(&workspace.path("clusters/in-memory/plane/kubeconfig")).await;
    let all = async |kind| client.list(&ctl::k8s::Query::all(capi::GROUP, kind)).await.unwrap();
    client.patch(&all("MachineDeployment").await[0].id(), &serde_json::json!({"spec": {"replicas": 2}})).await.unwrap();
    workspace.ok("hibernate in-memory").await;
    assert_eq!(all("Machine").await.len(), 1);
    workspace.ok("wake in-memory").await;
    assert!(all("Machine").await.len() == 3 && capi::is_autoscaled(&all("MachineDeployment").await[0]));
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn a_pool_of_a_topology_is_gone_when_a_run_that_waits_only_for_machines_ends() {
    let (workspace, controllers) = in_memory::workspace();
    let provision = format!("{PROVISION} --wait machines --yes --controller-dir {}", controllers.display());
    for pool in ["a", "b"] {
        let small = EXAMPLE.replace("{replicas: 3}", "{replicas: 1}");
        workspace
            .write("c.yaml", small.replace("{name: worker, replicas: 3}", &format!("{{name: {pool}, replicas: 1}}")));
        let machines = machines(&workspace, &workspace.ok(&provision).await.json());
        assert!(machines.len() == 2 && machines[0].starts_with(&format!("1 {pool} ")), "{machines:?}");
    }
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn kubeadms_provider_takes_the_longer_validity_and_replaces_a_machine_whose_certificates_are_due() {
    let (workspace, controllers) = in_memory::workspace();
    workspace.write("c.yaml", EXAMPLE.replace("replicas: 3", "replicas: 1"));
    workspace.ok(&format!("plane up -f c.yaml --controller-dir {}", controllers.display())).await;
    workspace.ok(PROVISION).await;
    let client = client_for(&workspace.path("clusters/in-memory/plane/kubeconfig")).await;
    let machines =
        async || client.list(&Query::all(capi::GROUP, "Machine").with_label(capi::CONTROL_PLANE)).await.unwrap();
    let first = machines().await.remove(0);
    let config = ObjectId::new(
        "bootstrap.cluster.x-k8s.io",
        "KubeadmConfig",
        "default",
        first.text("/spec/bootstrap/configRef/name"),
    );
    let settings = client.get(&config).await.unwrap().unwrap();
    assert_eq!(settings["spec"]["clusterConfiguration"]["certificateValidityPeriodDays"], 1095);
    assert_eq!(workspace.ok(PROVISION).await.json()["changed"], false);
    workspace.ok("certs check -f c.yaml").await;

    let soon = format!("{:.0}", crate::certs::in_days(10));
    let patch =
        serde_json::json!({"metadata": {"annotations": {"machine.cluster.x-k8s.io/certificates-expiry": soon}}});
    client.patch(&first.id(), &patch).await.unwrap();
    eventually("core has noted it", async || machines().await[0].text("/status/certificatesExpiryDate") == soon).await;
    workspace.run("certs check -f c.yaml").await.expect(1, first.name());
    workspace.ok(PROVISION).await;
    let now = machines().await;
    assert!(now.len() == 1 && now[0].uid() != first.uid());
    workspace.ok("certs check -f c.yaml").await;
    workspace.ok("destroy -f c.yaml --yes").await;
}
