//! The plan of `provision` for a new cluster. That of `destroy` is tested beside its code.

use std::rc::Rc;

use ctl::{
    addons::RenderedAddons,
    config::install::{ConfigFile, InstallConfig, Purpose},
    management::{Flags, Management, PlaneKind, PlaneSelection},
    plan::Step,
    render::{self, Inputs, manifests::ClusterManifests},
    repository::{Connectivity, Sources},
    workflows::provision::{Goal, Provision},
};

const LOCAL: &str = "platform: {local: {}}\n";
const KUBEADM: &str = "platform: {fake: {}}\ntemplate: {from: template.yaml}\nkubernetesVersion: v1.33.0\n";
const ADDON: &str = "addons: [{name: extra, manifests: [addon.yaml]}]\n";
const HOOKS: &str = "hooks: {preProvision: [env], infraReady: [env], postProvision: [env]}\n";

async fn steps(config: &str, goal: Goal) -> Vec<Step> {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    };
    write("template.yaml", include_str!("../../examples/kubeadm/cluster.yaml"));
    write("addon.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: extra}}");
    let file = write("c.yaml", &format!("apiVersion: v1\nmetadata: {{name: demo}}\n{config}"));
    let config = InstallConfig::new(
        &ConfigFile::read(&file).unwrap(),
        Purpose::Provision { kubernetes_version: None, namespace: None },
    );
    let config = Rc::new(config.unwrap());
    let sources = Sources::load(Some(&write("clusterctl.yaml", "")), Connectivity::Offline).await.unwrap();
    let known_version = &|_| futures::FutureExt::boxed_local(async { Ok(None) });
    let inputs = Inputs { config: &config, sources: &sources, known_version, uses_environment: false };
    let manifests = ClusterManifests::new(&config, render::render(&inputs).await.unwrap()).unwrap();
    let addons =
        RenderedAddons::check(&config, &manifests.cluster, manifests.objects().collect(), &sources).await.unwrap();

    let dir = Some(folder.path().join("dir"));
    let flags = Flags { dir, management: Some(PlaneKind::Embedded), ..Flags::default() };
    let management = Management::absent(&PlaneSelection::for_config(&flags, config.clone()).unwrap()).unwrap();
    let provision = Provision::prepare(&management, &manifests, &addons, None, goal).await.unwrap();
    let plan = provision.plan();
    assert_eq!(plan.deletions(), []);
    plan.steps().cloned().collect()
}

fn names(steps: &[Step]) -> Vec<&str> {
    steps.iter().map(|step| step.name.as_str()).collect()
}

fn position(steps: &[Step], name: &str) -> usize {
    steps.iter().position(|step| step.name.starts_with(name)).unwrap_or_else(|| panic!("{name}: {:?}", names(steps)))
}

/// Whether one step cannot start before another has ended.
fn waits_for(steps: &[Step], later: &str, earlier: &str) -> bool {
    let predecessors = &steps[position(steps, later)].after;
    predecessors
        .iter()
        .any(|id| id.0 - 1 == position(steps, earlier) || waits_for(steps, &steps[id.0 - 1].name, earlier))
}

#[tokio::test]
async fn without_a_control_plane_provider_the_credentials_come_between_infrastructure_and_machines() {
    let expected = [
        "Apply the infrastructure objects",
        "Wait for the infrastructure",
        "Issue the CA and the kubeconfig",
        "Store the bootstrap data",
        "Apply the machine objects",
        "Wait for the machines",
        "Wait for the cluster's API",
        "Remove the pools, templates and add-ons that are no longer wanted",
    ];
    assert_eq!(names(&steps(LOCAL, Goal::Api).await), expected);
}

#[tokio::test]
async fn with_kubeadm_the_control_plane_is_upgraded_before_any_pool_and_no_ca_is_issued() {
    let steps = steps(KUBEADM, Goal::Api).await;
    assert!(waits_for(&steps, "Apply the machine objects", "Upgrade the control plane first"));
    assert!(!names(&steps).contains(&"Issue the CA and the kubeconfig"));
}

#[tokio::test]
async fn each_goal_ends_the_plan_at_its_own_wait() {
    let last_wait = async |goal| {
        let steps = steps(KUBEADM, goal).await;
        steps.into_iter().map(|step| step.name).rfind(|name| name.starts_with("Wait")).unwrap()
    };
    assert_eq!(last_wait(Goal::Infrastructure).await, "Wait for the infrastructure");
    assert_eq!(last_wait(Goal::Machines).await, "Wait for the machines");
    assert_eq!(last_wait(Goal::Api).await, "Wait for the cluster's API");
    assert_eq!(last_wait(Goal::Nodes).await, "Wait for the nodes");
    assert!(!names(&steps(KUBEADM, Goal::Infrastructure).await).contains(&"Apply the machine objects"));
}

#[tokio::test]
async fn hooks_run_between_their_stages_and_the_last_before_the_nodes() {
    let steps = steps(&format!("{KUBEADM}{HOOKS}"), Goal::Nodes).await;
    let order = [
        "Run hook preProvision",
        "Wait for the infrastructure",
        "Run hook infraReady",
        "Apply the machine objects",
        "Wait for the cluster's API",
        "Run hook postProvision",
        "Wait for the nodes",
    ];
    for pair in order.windows(2) {
        assert!(waits_for(&steps, pair[1], pair[0]), "{pair:?}");
    }
}

#[tokio::test]
async fn add_ons_wait_for_the_api_and_not_for_the_machines_and_nothing_is_removed_before_both() {
    let steps = steps(&format!("{KUBEADM}{ADDON}"), Goal::Api).await;
    let addon = &steps.iter().find(|step| step.stage == "Add-ons").unwrap().name;
    assert!(waits_for(&steps, addon, "Wait for the cluster's API"));
    assert!(!waits_for(&steps, addon, "Wait for the machines"));
    assert!(waits_for(&steps, "Remove the pools", addon));
    assert!(waits_for(&steps, "Remove the pools", "Wait for the machines"));
}
