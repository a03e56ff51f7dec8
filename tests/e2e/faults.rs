//! A network that fails, a server that restarts, a full disk, and streams that close or hang.

use ctl::{
    capi::{self, Contract},
    k8s::{Client, Query},
    manifest::ObjectId,
    platforms::local::workers::host,
};
use rustix::{
    process::Signal,
    thread::{UnshareFlags, unshare_unsafe},
};
use serde_json::{Value, json};

use crate::{
    fleets::enlist,
    moving,
    support::{
        DeleteByName, eventually, figure, http, is_exhaustive,
        management::{Management, assert_same},
        names, needs,
        provider::{self, ALL_HOOKS, Cloud, DESTROY, PROVISION, Provider, Scene},
        proxy::Proxy,
        server::{Server, client_for},
        workspace::{Running, Workspace},
    },
};

fn seeds() -> std::ops::Range<u64> {
    if is_exhaustive() { 0..3 } else { 0..1 }
}

async fn assert_unlocked(client: &Client, namespace: &str) {
    let leases = Query::all("coordination.k8s.io", "Lease").within(namespace);
    assert!(!names(client, leases).await.concat().contains("ctl"));
}

#[tokio::test]
async fn providers_and_moves_end_as_in_a_clean_run_though_a_tenth_of_requests_fail() {
    for seed in seeds() {
        let names = ["clean", "rough"].map(|name| format!("faults-{name}-{seed}"));
        let (clean, rough) =
            tokio::join!(Management::with_small_providers(&names[0]), Management::with_small_providers(&names[1]));
        let both = async |command: &str| {
            tokio::join!(clean.workspace.ok(command), rough.workspace.ok(command));
            assert_same(&rough.installed().await, &clean.installed().await);
            assert_unlocked(&rough.client, "kube-system").await;
            figure("command under faults");
        };
        rough.proxy.disturb(seed);
        both("init --core cluster-api:v1.0.0 -i fake --wait-providers=false").await;
        for change in ["apply --contract v1beta2", "rollback", "apply --contract v1beta2"] {
            both(&format!("upgrade {change} --wait-providers=false")).await;
        }
        let namespace = format!("moved-{seed}");
        moving::create_cluster(&clean.client, &namespace).await;
        clean.client.delete(&ObjectId::secret(&namespace, "unrelated")).await.unwrap();
        for (from, to) in [(&clean, &rough), (&rough, &clean)] {
            let provisioned = json!({"status": moving::provisioned()});
            from.client.patch(&capi::cluster_id(&namespace, "demo"), &provisioned).await.unwrap();
            from.workspace
                .ok(&format!("move -n {namespace} --to-kubeconfig {}", to.workspace.path(".kube/config").display()))
                .await;
            assert_eq!(moving::contents(&to.client, &namespace).await, moving::MOVED);
            assert_eq!(moving::contents(&from.client, &namespace).await, [""; 0]);
            figure("command under faults");
        }
        both("delete --all").await;
    }
}

/// Each object as it was asked for, less its namespace and what is random.
async fn state(scene: &Scene) -> Vec<Value> {
    let (mut state, uid) = (Vec::new(), regex::Regex::new("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}").unwrap());
    for (kind, name) in scene.objects().await.iter().filter_map(|object| object.split_once('/')) {
        let Some(live) = scene.get(kind, name).await else { continue };
        let mut object = live.without_server_fields();
        object.remove_annotation(ctl::k8s::FINGERPRINT);

        if name.ends_with("-ca") || name.ends_with("kubeconfig") || name.ends_with("-ctl") {
            object.remove("", "data");
        }
        let text = object.to_string().replace(&scene.namespace, "NAMESPACE");
        state.push(serde_json::from_str(&uid.replace_all(&text, "UID")).unwrap());
    }
    assert_unlocked(&scene.client, &scene.namespace).await;
    state
}

#[tokio::test]
async fn clusters_end_as_in_a_clean_run_though_a_tenth_of_requests_fail() {
    for seed in seeds() {
        let mut scenes = [
            Scene::new(Contract::V1beta2, &format!("clean-{seed}")).await,
            Scene::new(Contract::V1beta2, &format!("rough-{seed}")).await,
        ];
        scenes.iter_mut().for_each(|scene| scene.workspace.set("FAKE_PASSWORD", "cloud-password"));
        let [clean, rough] = &scenes;
        rough.proxy.disturb(seed);
        let both = async |command: &str| {
            tokio::join!(clean.workspace.ok(command), rough.workspace.ok(command));
            assert_same(&state(rough).await, &state(clean).await);
            assert_eq!(rough.finished_hooks(), clean.finished_hooks());
            figure("command under faults");
        };
        for scene in &scenes {
            ["a", "b", "c"].iter().for_each(|name| enlist(scene, name, ""));
            scene.supply_kubeconfig();
            scene.workspace.write("settings.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}");
            scene.configure(&format!(
                "{ALL_HOOKS}addons: [{{name: settings, target: management, manifests: [settings.yaml]}}]"
            ));
        }
        both(PROVISION).await;
        both(DESTROY).await;
        scenes.iter().for_each(|scene| std::fs::remove_file(scene.workspace.path("capi/kubeconfig.json")).unwrap());
        both("provision -f fleet --wait machines").await;
        both("destroy -f fleet --yes").await;

        let edit = |version, compute| {
            for scene in &scenes {
                scene.workspace.write("template.yaml", include_str!("../fixtures/cluster-template.yaml"));
                crate::day2::edit(scene, version, compute, "");
            }
        };
        edit("v1.33.0", "[{name: a, replicas: 2, platform: {fake: {type: small}}}]");
        both(PROVISION).await;
        edit("v1.34.0", "[{name: b, replicas: 1, platform: {fake: {type: large}}}]");
        for command in [&format!("{PROVISION} --yes"), "hibernate demo", "wake demo", DESTROY] {
            both(command).await;
        }
        assert_eq!(rough.objects().await, [""; 0]);
    }
}

#[tokio::test]
async fn a_run_outlasts_a_restart_of_the_api_server() {
    let (mut server, workspace, contract) = (Server::start("restart"), Workspace::new(), Contract::V1beta2);
    server.client().await.converge_all(&provider::crds(contract)).await.unwrap();
    let proxy = Proxy::start(&server.kubeconfig).await;
    workspace.write(".kube/config", proxy.kubeconfig());
    let client = client_for(&workspace.path(".kube/config")).await;
    let cloud = Provider::start(&client, contract, "restart");
    provider::write_cluster(&workspace, contract);
    provider::configure(&workspace, "restart", ALL_HOOKS);
    cloud.direct(|script| script.infrastructure = Cloud::Stalls);
    let mut run = workspace.spawn(PROVISION);
    run.until_it_says("QuotaPending").await;
    server.stop().await;
    run.until_it_says("(trying again)").await;
    server.start_again().await;
    proxy.lead_to(&server.kubeconfig).await;
    cloud.direct(|script| script.infrastructure = Cloud::Works);
    run.finish().await.expect(0, "");
    assert_eq!(workspace.read("hooks.log").matches("start").count(), 4);
    assert_eq!(workspace.ok(&format!("{PROVISION} -o json")).await.json()["changed"], false);
    figure("fault Restart of the API server");
}

#[tokio::test]
#[ignore = "needs root"]
async fn a_full_disk_damages_neither_the_directory_nor_the_cache() {
    needs::root();
    let mut scene = Scene::new(Contract::V1beta2, "full-disk").await;
    let (listener, port) = http::listen().await;
    let template = scene.workspace.read("capi/cluster.yaml") + &"# filling\n".repeat(1000);
    let served = template.clone();
    http::serve(listener, None, move |request| {
        let is_metadata = request.uri().path().ends_with("metadata.yaml");
        std::future::ready(http::respond(
            200,
            if is_metadata { include_str!("../fixtures/metadata.yaml").into() } else { served.clone() },
        ))
    });
    let provider = format!(
        "providers: [{{name: fake, type: InfrastructureProvider, url: 'http://127.0.0.1:{port}/v2.0.0/c.yaml'}}]"
    );
    scene.workspace.write(".cluster-api/clusterctl.yaml", provider);
    let disk = scene.workspace.path("disk").display().to_string();
    scene.workspace.set("CTL_CACHE_DIR", format!("{disk}/cache"));
    let workspace = &scene.workspace;
    std::fs::create_dir(&disk).unwrap();
    // SAFETY: only unsharing the file table can confuse other threads.
    unsafe { unshare_unsafe(UnshareFlags::NEWNS) }.unwrap();
    host::run("mount", &["--make-rprivate", "/"]).await.unwrap();

    let (generate, provision) = ("generate provider -i fake -n x --raw", format!("{PROVISION} --dir disk/demo"));
    let mut failures = 0;
    for pages in (1..=16).step_by(if is_exhaustive() { 1 } else { 3 }) {
        let resize =
            async |size: &str| host::run("mount", &["-o", &format!("remount,size={size}"), &disk]).await.unwrap();
        host::run("mount", &["-t", "tmpfs", "-o", &format!("size={}k", pages * 4), "none", &disk]).await.unwrap();
        let printed = workspace.ok(generate).await.stdout;
        let run = workspace.run(&provision).await;
        if run.code != Some(0) {
            failures += 1;
            run.expect(1, "No space left on device");
        }
        resize("4m").await;
        assert_eq!(workspace.ok(generate).await.stdout, printed);
        assert_eq!(workspace.ok(&format!("{generate} --offline")).await.stdout, printed);
        workspace.ok(&provision).await;
        assert_eq!(workspace.json("disk/demo/metadata.json")["saved"].as_array().unwrap().len(), 4);
        assert!(workspace.read("disk/demo/auth/kubeconfig").contains("current-context"));
        assert_eq!(workspace.read("disk/demo/.gitignore"), "*\n");
        assert_eq!(host::run("find", &[&disk, "-name", ".tmp*"]).await.unwrap(), "");
        host::run("umount", &[&disk]).await.unwrap();
        figure("size of a full disk");
    }
    assert!(failures >= 3, "{failures}");
}

#[tokio::test]
async fn closed_streams_stop_nothing_and_a_signal_ends_a_read_that_hangs() {
    let scene = Scene::new(Contract::V1beta2, "streams").await;
    let workspace = &scene.workspace;
    for command in [&format!("{PROVISION} -v -o json"), "generate manifests -f install-config.yaml", "--help", DESTROY]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut run = workspace.command(&workspace.binary);
        run.args(command.split(' ')).stdout(writer.try_clone().unwrap()).stderr(writer);
        assert_eq!(run.status().await.unwrap().code(), Some(0), "{command}");
    }

    let (silent, _open) = std::io::pipe().unwrap();
    let run = Running::start(workspace.command(&workspace.binary).args(["provision", "-f", "-"]).stdin(silent));
    let listens = || std::fs::read_dir(format!("/proc/{}/task", run.pid())).unwrap().count() > 1;
    eventually("it listens for signals", async || listens()).await;
    run.signal(Signal::TERM).await.expect(143, "run the same command again");
}
