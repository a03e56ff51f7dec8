//! Timeouts, broken watches, signals and kills: the same command always finishes the job.

use ctl::{
    capi::Contract,
    k8s::Propagation,
    manifest::{MergePatch, Object, ObjectId},
};
use rustix::process::Signal;

use crate::support::{
    eventually, exists,
    management::kill_after_write,
    provider::{ALL_HOOKS, Cloud, DESTROY, PROVISION, Scene, write_machine},
    proxy::WatchFault,
    server::client_for,
};

under_both_contracts!(
    a_timeout_names_the_blocker_deletes_nothing_and_can_be_resumed,
    a_change_made_while_a_watch_is_dropped_is_not_missed,
    a_change_made_while_a_watch_is_expired_is_not_missed,
    a_kill_in_any_wait_or_hook_is_mended_by_the_same_command,
    a_kill_after_any_write_is_mended_by_the_same_command,
);

const WHOLE: [&str; 9] = [
    "Cluster/demo",
    "ConfigMap/demo-ctl",
    "FakeCluster/demo",
    "FakeMachine/demo-master-0",
    "Machine/demo-master-0",
    "Secret/credentials",
    "Secret/demo-ca",
    "Secret/demo-kubeconfig",
    "Secret/demo-master",
];

async fn a_timeout_names_the_blocker_deletes_nothing_and_can_be_resumed(contract: Contract) {
    let scene = Scene::new(contract, "timeout").await;
    scene.provider.direct(|script| script.machines = Cloud::Stalls);
    scene.configure(&format!("{ALL_HOOKS}timeouts: {{machines: 3s}}"));
    let blocker = "Machine timeout/demo-master-0: Provisioning; InfrastructureReady=False (QuotaPending: no quota yet)";
    scene.workspace.run(PROVISION).await.expect(7, "timed out after 3s (timeouts.machines)").expect(7, blocker);
    assert_eq!(scene.objects().await, WHOLE);
    assert!(!scene.proxy.take_writes().iter().any(|write| write.starts_with("DELETE")));

    scene.provider.direct(|script| script.machines = Cloud::Works);
    scene.configure(ALL_HOOKS);
    scene.workspace.ok(PROVISION).await;
    assert_eq!(scene.finished_hooks(), ["preProvision", "infraReady", "bootstrapData", "postProvision"]);
}

async fn a_change_made_while_a_watch_is_dropped_is_not_missed(contract: Contract) {
    survives(Scene::new(contract, "dropped").await, WatchFault::Dropped).await;
}

async fn a_change_made_while_a_watch_is_expired_is_not_missed(contract: Contract) {
    survives(Scene::new(contract, "expired").await, WatchFault::Expired).await;
}

async fn survives(scene: Scene, fault: WatchFault) {
    scene.provider.direct(|script| (script.infrastructure, script.machines) = (Cloud::Stalls, Cloud::Stalls));
    let mut run = scene.workspace.spawn(PROVISION);
    for (kind, name) in [("Cluster", "demo"), ("Machine", "demo-master-0")] {
        run.until_it_says(&format!("waiting: {kind} {}/{name}: ", scene.namespace)).await;
        let collection = format!("/{}s?", kind.to_lowercase());
        let calls = |is_watch| {
            scene
                .proxy
                .calls()
                .iter()
                .filter(|call| call.path.contains(&collection) && call.is_watch() == is_watch)
                .count()
        };
        eventually("it watches", async || calls(true) > 0).await;
        let lists = calls(false);
        scene.proxy.cut(fault);
        eventually("it tries to list again", async || calls(false) > lists).await;
        scene.provider.direct(|script| {
            *(if kind == "Cluster" { &mut script.infrastructure } else { &mut script.machines }) = Cloud::Works
        });
        eventually("the change is made", async || {
            scene.get(kind, name).await.unwrap().text("/status/phase") == "Provisioned"
        })
        .await;
        scene.proxy.restore();
    }
    run.finish().await.expect(0, "");
    assert_eq!(scene.objects().await, WHOLE);
}

async fn a_kill_in_any_wait_or_hook_is_mended_by_the_same_command(contract: Contract) {
    let scene = Scene::new(contract, "killed-waiting").await;
    let workspace = &scene.workspace;
    scene.configure(ALL_HOOKS);
    scene.provider.direct(|script| {
        (script.infrastructure, script.machines, script.deletes) = (Cloud::Stalls, Cloud::Stalls, false)
    });
    let kill_in_hook = async |command: &str, hook: &str| {
        workspace.write(&format!("hold-{hook}"), "");
        let run = workspace.spawn(command);
        eventually(hook, async || workspace.read("hooks.log").contains(&format!("start {hook}"))).await;
        run.signal(Signal::KILL).await;
        std::fs::remove_file(workspace.path(&format!("hold-{hook}"))).unwrap();
    };
    let kill_in_wait = async |command: &str, text: &str| {
        let mut run = workspace.spawn(command);
        run.until_it_says(text).await;
        run.signal(Signal::KILL).await;
    };

    kill_in_hook(PROVISION, "preProvision").await;
    kill_in_wait(PROVISION, "[Infrastructure] waiting").await;
    scene.provider.direct(|script| script.infrastructure = Cloud::Works);
    kill_in_hook(PROVISION, "infraReady").await;
    kill_in_hook(PROVISION, "bootstrapData").await;
    kill_in_wait(PROVISION, "[Machines] waiting").await;
    scene.provider.direct(|script| script.machines = Cloud::Works);
    kill_in_wait("provision -f install-config.yaml", "[API] waiting").await;
    kill_in_hook(PROVISION, "postProvision").await;
    workspace.ok(PROVISION).await;
    assert_eq!(scene.objects().await, WHOLE);

    kill_in_hook(DESTROY, "preDestroy").await;
    kill_in_wait(DESTROY, "[Teardown] waiting").await;
    scene.provider.direct(|script| script.deletes = true);
    kill_in_hook(DESTROY, "postDestroy").await;
    workspace.ok(DESTROY).await;
    assert_eq!(scene.objects().await, [""; 0]);
    let hooks = ["preProvision", "infraReady", "bootstrapData", "postProvision", "preDestroy", "postDestroy"];
    assert_eq!(
        workspace.read("hooks.log"),
        hooks.map(|hook| format!("start {hook}\nstart {hook}\nend {hook}\n")).concat()
    );
    assert_eq!(workspace.json("postDestroy.json")["machines"][0]["addresses"][0]["address"], "192.0.2.7");
}

/// Runs a command again and again, killing it as each write lands that no earlier run made. Returns the kills.
async fn kill_after_each_new_write(scene: &Scene, command: &str) -> usize {
    let namespace = ObjectId::namespace(&scene.namespace);
    let state = async || {
        let is_deleting = scene.get("Cluster", "demo").await.map(|cluster| cluster.is_deleting());
        let (record, namespace) =
            (scene.get("ConfigMap", "demo-ctl").await, scene.client.get(&namespace).await.unwrap());
        (is_deleting, scene.objects().await, record, namespace)
    };
    for kills in 0.. {
        // A rerun may repeat a harmless write, such as a delete, so it is let a little further each time it must be.
        let mut answered = 0;
        loop {
            let before = state().await;
            if kill_after_write(&scene.workspace, &scene.proxy, command, answered).await.is_some() {
                return kills;
            }
            if before != state().await {
                break;
            }
            answered += 1;
        }
    }
    unreachable!()
}

async fn a_kill_after_any_write_is_mended_by_the_same_command(contract: Contract) {
    let scene = Scene::new(contract, "killed-writing").await;
    scene.configure(ALL_HOOKS);
    assert_eq!(kill_after_each_new_write(&scene, PROVISION).await, 19);
    assert_eq!(scene.objects().await, WHOLE);
    let authority = scene.get("Secret", "demo-ca").await.unwrap();
    assert!(
        scene.workspace.read("clusters/demo/auth/kubeconfig").contains(authority["data"]["tls.crt"].as_str().unwrap())
    );
    assert_eq!(
        scene.get("Secret", "demo-master").await.unwrap().secret_text("value").unwrap(),
        "rewritten-by-the-hook"
    );

    assert!(kill_after_each_new_write(&scene, DESTROY).await >= 5);
    assert_eq!(scene.objects().await, [""; 0]);
    assert!(!exists(&scene.client, &ObjectId::namespace(&scene.namespace)).await);
}

#[tokio::test]
async fn a_kill_while_the_bootstrap_machine_goes_does_not_bring_it_back() {
    let scene = Scene::new(Contract::V1beta2, "killed-retiring").await;
    write_machine(&scene.workspace, scene.contract, "bootstrap", "master");
    scene.supply_kubeconfig();
    scene.workspace.ok(PROVISION).await;
    assert_eq!(kill_after_each_new_write(&scene, "provision -f install-config.yaml").await, 3);
    assert_eq!(
        scene.objects().await,
        WHOLE.into_iter().filter(|object| *object != "Secret/demo-ca").collect::<Vec<_>>()
    );
}

#[tokio::test]
async fn a_signal_ends_the_run_with_its_code_and_a_second_run_meanwhile_is_locked_out() {
    let scene = Scene::new(Contract::V1beta2, "signals").await;
    scene.provider.direct(|script| script.infrastructure = Cloud::Stalls);
    for (signal, code) in [(Signal::INT, 130), (Signal::TERM, 143)] {
        let mut run = scene.workspace.spawn(&format!("{PROVISION} -o json"));
        run.until_it_says("[Infrastructure] waiting").await;
        scene.workspace.run(PROVISION).await.expect(9, "another ctl");
        assert_eq!(run.signal(signal).await.expect(code, "run the same command again").json()["exitCode"], code);
    }
    scene.workspace.run(&format!("{PROVISION} --timeout 2s")).await.expect(7, "(--timeout)");
}

#[tokio::test]
async fn a_write_over_an_object_that_has_changed_is_sent_only_once() {
    let scene = Scene::new(Contract::V1beta2, "outdated").await;
    let client = client_for(&scene.workspace.path(".kube/config")).await;
    let namespace = Object::new("v1", "Namespace", "", "outdated");
    let read = client.create(&namespace).await.unwrap();
    client.annotate(&read.id(), "changed", "since").await.unwrap();
    let mut edited = namespace.clone();
    edited.set_annotation("changed", "otherwise");
    scene.proxy.take_writes();
    let refusals = [
        client.patch(&read.id(), &MergePatch::finalizers(&read, &["a.test/b"])).await.unwrap_err(),
        client.apply_over(&edited, None).await.unwrap_err(),
        client.replace(&edited, &read).await.unwrap_err(),
        client.delete_unchanged(&read).await.unwrap_err(),
    ];
    assert!(refusals.iter().all(|refusal| refusal.is_passing_conflict()), "{refusals:?}");
    let once_each = ["PATCH", "PATCH", "PUT", "DELETE"].map(|method| format!("{method} namespaces/outdated"));
    assert_eq!(scene.proxy.take_writes(), once_each);

    let mut predecessor = read.clone();
    predecessor.set(&["metadata", "uid"], "00000000-0000-0000-0000-000000000000");
    client.apply_over(&edited, Some(&predecessor)).await.unwrap_err();
    client.patch(&read.id(), &MergePatch::for_uid(predecessor.uid())).await.unwrap_err();
    assert!(!client.delete_exactly(&read.id(), predecessor.uid(), Propagation::Background).await.unwrap());
    let once_each = ["PATCH", "PATCH", "DELETE"].map(|method| format!("{method} namespaces/outdated"));
    assert_eq!(scene.proxy.take_writes(), once_each);
}
