//! The embedded plane: closed to others, never outliving `ctl`, and usable with any provider's objects.

use std::os::unix::fs::PermissionsExt;

use ctl::{
    capi::Contract,
    k8s::{Access, Client},
};
use rustix::process::Signal;

use crate::support::{
    eventually,
    provider::{self, Provider},
    server::{access_for, client_for},
    workspace::{Running, Workspace},
};

const HELD: &str = "hooks: {preProvision: [./hook, preProvision], preDestroy: [./hook, preDestroy]}";

/// With no kubeconfig, and with manifests that bring their own CRDs.
fn workspace() -> Workspace {
    let workspace = Workspace::new().with_programs();
    provider::write_cluster(&workspace, Contract::V1beta1);
    provider::configure(&workspace, "default", HELD);
    let crds = serde_json::json!({"apiVersion": "v1", "kind": "List", "items": provider::crds(Contract::V1beta1)});
    workspace.write("capi/crds.json", crds.to_string());
    workspace
}

async fn held_in(workspace: &Workspace, command: &str, hook: &str) -> Running {
    workspace.write(&format!("hold-{hook}"), "");
    workspace.write("hooks.log", "");
    let mut run = workspace.spawn(command);
    run.until_it_says(&format!("Run hook {hook}")).await;
    eventually("the hook has its input", async || workspace.read(&format!("{hook}.json")).ends_with('\n')).await;
    run
}

#[tokio::test]
async fn it_is_closed_to_other_users_and_dies_with_ctl() {
    let workspace = workspace();
    let run = held_in(&workspace, provider::PROVISION, "preProvision").await;
    eventually("the controller manager has started", async || workspace.processes().len() == 3).await;
    for folder in ["clusters/demo", "clusters/demo/plane"] {
        assert_eq!(workspace.path(folder).metadata().unwrap().permissions().mode() & 0o777, 0o700);
    }

    let admin = access_for(&workspace.path("clusters/demo/plane/kubeconfig")).await;
    let etcd = workspace
        .processes()
        .into_iter()
        .map(|(_, command)| command)
        .find(|command| command.contains("--listen-peer-urls"))
        .unwrap();
    let url_of = |flag: &str| etcd.split(' ').find_map(|argument| argument.strip_prefix(flag)).unwrap().to_owned();
    let answers = async |url: &str, path: &str, as_admin: bool| {
        let mut config = if as_admin { admin.config.clone() } else { kube::Config::new(url.parse().unwrap()) };
        (config.cluster_url, config.accept_invalid_certs) = (url.parse().unwrap(), true);
        Client::new(&Access { config, ..admin.clone() }).unwrap().probe(path).await.is_ok()
    };
    let api = admin.config.cluster_url.to_string();
    assert!(answers(&api, "/version", true).await && !answers(&api, "/version", false).await);
    for url in [url_of("--listen-client-urls="), url_of("--listen-peer-urls=")] {
        assert!(!answers(&url, "/version", false).await && !answers(&url, "/version", true).await);
        assert!(!answers(&url.replace("https", "http"), "/version", false).await);
    }

    run.signal(Signal::KILL).await;
    eventually("the plane is gone", async || workspace.processes().is_empty()).await;
}

#[tokio::test]
async fn a_child_that_dies_fails_the_run_with_the_end_of_its_log() {
    let workspace = workspace();
    let mut run = held_in(&workspace, provider::PROVISION, "preProvision").await;
    workspace.kill_processes("--listen-peer-urls").await;
    run.finish().await.expect(8, "the embedded plane's etcd stopped (signal: 9").expect(8, "plane/etcd.log:\n  | ");
    assert_eq!(workspace.processes(), []);
}

#[tokio::test]
async fn any_providers_objects_are_provisioned_and_destroyed_across_restarts() {
    let workspace = workspace();
    for (command, hook) in [(provider::PROVISION, "preProvision"), (provider::DESTROY, "preDestroy")] {
        let mut run = held_in(&workspace, command, hook).await;
        let kubeconfig = workspace.json(&format!("{hook}.json"))["managementKubeconfig"].as_str().unwrap().to_owned();
        let client = client_for(kubeconfig.as_ref()).await;
        client.converge_all(&provider::crds(Contract::V1beta1)).await.unwrap();
        let _provider = Provider::start(&client, Contract::V1beta1, "default");
        std::fs::remove_file(workspace.path(&format!("hold-{hook}"))).unwrap();
        run.finish().await.expect(0, "Management plane: embedded");
        assert_eq!(workspace.processes(), []);
    }
    assert_eq!(workspace.json("preDestroy.json")["machines"][0]["phase"], "Provisioned");
}

#[tokio::test]
async fn a_platform_without_controllers_is_refused_before_anything_starts() {
    let workspace = workspace();
    std::fs::remove_file(workspace.path("capi/crds.json")).unwrap();
    workspace.run(provider::PROVISION).await.expect(8, "ctl init --infrastructure fake");
    assert!(!workspace.path("clusters").exists());
}
