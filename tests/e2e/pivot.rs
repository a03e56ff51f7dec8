//! `management: self`, between the embedded plane and a real API server that stands for the cluster.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::Duration,
};

use ctl::{
    capi,
    k8s::{Client, Query},
    manifest::Object,
};
use serde_json::json;

use crate::{
    moving::{contents, provisioned},
    support::{
        apply,
        management::{PROVIDERS, write_small_providers},
        minio::Minio,
        server::{Server, live_client_for},
        set_status, token_of,
        workspace::Workspace,
    },
};

const PROVISION: &str = "provision -f c.yaml --controller-dir controllers";

const CONTROLLER: &str = r#"case "$*" in *--help) echo '  -kubeconfig string' ;; *) exec sleep 3600 ;; esac"#;
const THINGS: &str = "infrastructure.cluster.x-k8s.io";

struct Scene {
    workspace: Workspace,
    cluster: Server,
    client: Client,
    /// What a cloud would have done, and any moment at which two planes ran the cluster.
    events: Arc<Mutex<Vec<&'static str>>>,
}

/// Plays the controllers of a plane. A Thing stands for a machine: it gets an id once, and has a finalizer.
async fn reconcile(
    client: &Client,
    events: &Mutex<Vec<&'static str>>,
    ids: &Mutex<BTreeSet<u64>>,
) -> anyhow::Result<bool> {
    let note = |thing: &Object| {
        if ids.lock().unwrap().insert(thing["spec"]["id"].as_u64().unwrap()) {
            events.lock().unwrap().push("created");
        }
    };
    for deployment in client.list(&Query::all("apps", "Deployment")).await? {
        let counts = ["replicas", "readyReplicas", "availableReplicas", "updatedReplicas", "observedGeneration"];
        if !deployment.has("/status/replicas") {
            set_status(client, &deployment, counts.into_iter().map(|key| (key, 1)).collect()).await?;
        }
    }
    let Some(cluster) = client.get(&capi::cluster_id("default", "demo")).await?.filter(|it| !capi::is_paused(it))
    else {
        return Ok(false);
    };
    let things = client.list(&Query::all(THINGS, "Thing")).await?;
    // An earlier pass may have ended before it heard that its Thing was created.
    things.iter().for_each(note);
    if cluster.is_deleting() {
        for thing in &things {
            client.patch(&thing.id(), &json!({"metadata": {"finalizers": null}})).await?;
            events.lock().unwrap().push("deleted");
            client.delete_exactly(&thing.id(), thing.uid(), ctl::k8s::Propagation::Background).await?;
        }
        client.patch(&cluster.id(), &json!({"metadata": {"finalizers": null}})).await?;
    } else if things.is_empty() {
        let mut thing = Object::new(&format!("{THINGS}/v1beta2"), "Thing", "default", "machine");
        thing.set(&["metadata", "ownerReferences"], json!([cluster.as_owner()]));
        thing.set(&["metadata", "finalizers"], json!(["test.example/cloud"]));
        thing.set(&["spec", "id"], fastrand::u32(..));
        note(&client.create(&thing).await?);
    } else if !cluster.has("/status") {
        let patch = json!({"metadata": {"finalizers": ["test.example/cloud"]}, "status": provisioned()});
        client.patch(&cluster.id(), &patch).await?;
    }
    Ok(true)
}

async fn play_controllers(outside: PathBuf, cluster: PathBuf, events: Arc<Mutex<Vec<&'static str>>>) {
    let ids = Mutex::default();
    // A new client each time finds new kinds, and one of a killed plane would be patient for minutes.
    let runs_on = async |kubeconfig: &Path| {
        let pass = async { reconcile(&live_client_for(kubeconfig).await?, &events, &ids).await.ok() };
        matches!(tokio::time::timeout(Duration::from_secs(2), pass).await, Ok(Some(true)))
    };
    loop {
        if [runs_on(&cluster).await, runs_on(&outside).await, runs_on(&cluster).await] == [true; 3] {
            events.lock().unwrap().push("two planes");
        }
        tokio::time::sleep(Duration::from_millis(300)).await;
    }
}

impl Scene {
    /// It starts on the embedded plane, unless there is a `management` cluster.
    async fn new(name: &str, management: Option<&Server>) -> Self {
        let (workspace, cluster) = (Workspace::new().with_programs(), Server::start(name));
        write_small_providers(&workspace);
        PROVIDERS.iter().for_each(|(_, _, label, _)| workspace.script(&format!("controllers/{label}"), CONTROLLER));
        let value = std::fs::read_to_string(&cluster.kubeconfig).unwrap();
        let objects = [
            json!({"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Cluster", "metadata": {"name": "demo"}, "spec": {"controlPlaneEndpoint": {"host": "a.test", "port": 1}}}),
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "demo-kubeconfig", "labels": {capi::CLUSTER_NAME: "demo"}}, "stringData": {"value": value}}),
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "cloud"}, "stringData": {"token": "ours"}}),
        ];
        workspace.write("objects.yaml", objects.map(|object| object.to_string()).join("\n---\n"));
        let scene = Self { client: cluster.client().await, workspace, cluster, events: Arc::default() };
        scene.configure("management: self");
        let embedded = scene.workspace.path("clusters/demo/plane/kubeconfig");
        let outside = management.map_or(embedded, |server| server.kubeconfig.clone());
        tokio::spawn(play_controllers(outside, scene.cluster.kubeconfig.clone(), scene.events.clone()));
        scene
    }

    fn configure(&self, more: &str) {
        let head = "apiVersion: v1\nmetadata: {name: demo}\nplatform: {fake: {}}\nmanifests: [objects.yaml]";
        self.workspace.write("c.yaml", format!("{head}\nvariables: {{OWN_SETTING: 'a \"b\" \\c'}}\n{more}"));
    }

    async fn assert_it_manages_itself(&self) {
        let expected = [
            "Cluster/demo",
            "Thing/machine of Cluster",
            "Secret/cloud",
            "Secret/demo-kubeconfig",
            "ConfigMap/demo-ctl",
        ];
        assert_eq!(contents(&self.client, "default").await, expected);
        assert_eq!(*self.events.lock().unwrap(), ["created"]);
        let metadata = self.workspace.json("clusters/demo/metadata.json");
        assert_eq!((&metadata["management"]["self"], &metadata["pivot"]), (&json!(true), &json!(null)));
        assert!(!self.workspace.path("clusters/demo/plane").exists());
    }

    async fn assert_it_is_destroyed(&self) {
        let mut events = self.events.lock().unwrap().clone();
        // A kill can cut a deletion short.
        events.dedup_by(|a, b| (*a, *b) == ("deleted", "deleted"));
        assert_eq!(events, ["created", "deleted"]);
        assert!(
            !contents(&self.client, "default")
                .await
                .iter()
                .any(|it| it.starts_with("Cluster") || it.starts_with("Thing"))
        );
        assert_eq!(self.workspace.json("clusters/demo/metadata.json")["destroyed"], true);
        assert!(!self.workspace.path("clusters/demo/plane").exists());
    }
}

#[tokio::test]
async fn killed_at_its_writes_the_pivot_and_its_reverse_keep_the_machine() {
    let scene = Scene::new("pivot-killed", None).await;
    scene.configure("");
    scene.workspace.ok(PROVISION).await;
    scene.configure("management: self");
    scene.workspace.ok_through_kills(PROVISION).await;
    scene.assert_it_manages_itself().await;
    scene.workspace.write("own", scene.workspace.read("clusters/demo/auth/kubeconfig"));
    scene.workspace.ok_through_kills("destroy cluster demo --kubeconfig own --controller-dir controllers --yes").await;
    scene.assert_it_is_destroyed().await;
}

#[tokio::test]
async fn after_one_command_the_kubeconfig_is_all_that_any_other_needs() {
    let scene = Scene::new("pivot", None).await;
    let (workspace, kubeconfig) = (&scene.workspace, format!("--kubeconfig {}", scene.cluster.kubeconfig.display()));
    workspace.run(&format!("{PROVISION} {kubeconfig}")).await.expect(3, "pass --management embedded");
    assert!(
        workspace
            .ok(&format!("{PROVISION} --dry-run"))
            .await
            .stdout
            .contains("Move the cluster's objects and records into it")
    );
    workspace.ok(PROVISION).await;
    scene.assert_it_manages_itself().await;
    let controller = scene.client.get(&crate::support::management::deployment("cluster-api")).await.unwrap().unwrap();
    assert_eq!(controller.items("/spec/template/spec/containers/0/args"), ["from-the-file", r#"a "b" \c"#]);
    assert_eq!(workspace.ok(&format!("{PROVISION} -o json")).await.json()["changed"], false);
    workspace.run("hibernate demo").await.expect(3, "cluster demo manages itself");

    let forget = || ctl::files::remove(&workspace.path("clusters")).unwrap();
    forget();
    scene.configure("management: self\ndeletionProtection: true");
    workspace.write("objects.yaml", workspace.read("objects.yaml").replace("\"ours\"", "\"changed\""));
    workspace.ok(&format!("{PROVISION} {kubeconfig}")).await;
    assert_eq!(token_of(&scene.client, "default", "cloud").await.unwrap(), "changed");
    forget();
    let destroy = format!("destroy cluster demo --controller-dir controllers {kubeconfig}");
    workspace.run(&format!("{destroy} --yes")).await.expect(3, "has deletion protection");
    scene.configure("");
    workspace.ok(&format!("provision -f c.yaml {kubeconfig}")).await;

    forget();
    let other = "{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: other, namespace: default}}";
    apply(&scene.client, other).await;
    workspace.run(&format!("{destroy} --yes")).await.expect(3, "is the only record of Cluster default/other");
    crate::support::DeleteByName::delete(&scene.client, &capi::cluster_id("default", "other")).await.unwrap();
    workspace.run(&destroy).await.expect(2, "--yes");
    assert!(!workspace.path("clusters").exists());
    workspace.ok(&format!("{destroy} --dry-run --save-plan plan.json")).await;

    // A controller is slow to stop, and adds an object after the move has looked.
    let thing = scene.client.list(&Query::all(THINGS, "Thing")).await.unwrap().remove(0);
    let block = |value| json!({"metadata": {"annotations": {"clusterctl.cluster.x-k8s.io/block-move": value}}});
    scene.client.patch(&thing.id(), &block(Some(""))).await.unwrap();
    let mut run = workspace.spawn(&format!("{destroy} --plan plan.json"));
    run.until_it_says("has the annotation").await;
    let mut late = Object::new("v1", "Secret", "default", "late");
    late.set(&["metadata", "ownerReferences"], json!([thing.as_owner()]));
    scene.client.create(&late).await.unwrap();
    scene.client.patch(&thing.id(), &block(None)).await.unwrap();
    run.finish().await.expect(0, "");
    scene.assert_it_is_destroyed().await;
}

#[tokio::test]
async fn a_cluster_leaves_a_management_cluster_for_itself_and_its_neighbour_stays() {
    let management = Server::start("pivot-from-management");
    let scene = Scene::new("pivot-from", Some(&management)).await;
    let (client, kubeconfig) = (management.client().await, format!("--kubeconfig {}", management.kubeconfig.display()));

    scene.workspace.ok(&format!("init -b - -c - -i fake {kubeconfig}")).await;
    apply(
        &client,
        "{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: other, namespace: default}}",
    )
    .await;
    scene.configure("");
    let provision = format!("provision -f c.yaml {kubeconfig}");
    scene.workspace.ok(&provision).await;
    scene.workspace.ok(&format!("{provision} --dir stale")).await;
    scene.configure("management: self");
    scene.workspace.ok(&provision).await;
    scene.assert_it_manages_itself().await;
    assert_eq!(contents(&client, "default").await, ["Cluster/other"]);
    assert_eq!(scene.workspace.ok(&format!("{provision} -o json")).await.json()["changed"], false);
    for command in [&provision, &format!("destroy -f c.yaml --yes {kubeconfig}")] {
        scene
            .workspace
            .run(&format!("{command} --dir stale"))
            .await
            .expect(3, &format!("was moved to the cluster at {}", scene.client.server()));
    }
    scene.workspace.run(&format!("{provision} --dir elsewhere")).await.expect(3, "does not manage cluster demo");
}

#[tokio::test]
#[ignore = "needs conda"]
async fn with_remote_state_runners_may_vanish_before_and_in_the_middle_of_each_pivot() {
    let (mut scene, minio) = (Scene::new("pivot-state", None).await, Minio::start().await);
    minio.introduce_to(&mut scene.workspace);
    scene.configure("management: self\nstate: {url: s3://bucket/demo, unencrypted: true}");
    let (workspace, destroy) = (&scene.workspace, "destroy -f c.yaml --controller-dir controllers --yes");
    let vanish_at = async |command: &str, point: &str| {
        let mut run = workspace.spawn(command);
        run.until_it_says(point).await;
        run.kill().await;
        workspace.kill_processes("").await;
        ctl::files::remove(&workspace.path("clusters")).unwrap();
    };
    vanish_at(PROVISION, "Wait for the infrastructure: done").await;
    let backup = workspace.ok("backup create -f c.yaml --to backups --unencrypted -o json").await.json();
    assert_eq!(backup["providers"].as_array().unwrap().len(), 2, "a destroy would need them");
    vanish_at(PROVISION, "Copy the objects to the target: done").await;
    workspace.ok(PROVISION).await;
    scene.assert_it_manages_itself().await;
    vanish_at(destroy, "Delete the objects from the source: done").await;
    workspace.ok(destroy).await;
    scene.assert_it_is_destroyed().await;
}

#[tokio::test]
async fn the_controllers_that_destroy_it_get_this_runs_credentials_and_variables() {
    let mut scene = Scene::new("pivot-credentials", None).await;
    let (components, log) =
        ("releases/infrastructure-fake/v2.0.0/infrastructure-components.yaml", scene.workspace.path("started"));
    scene.workspace.write(components, scene.workspace.read(components).replace("SHARED_SETTING", "SESSION_TOKEN"));
    scene.workspace.script("controllers/infrastructure-fake", &format!("echo \"$*\" >{}\n{CONTROLLER}", log.display()));
    scene.workspace.set("SESSION_TOKEN", "long-expired");
    scene.workspace.ok(PROVISION).await;
    assert!(scene.workspace.read("started").contains("long-expired"));

    scene.workspace.set("SESSION_TOKEN", "of-this-run");
    scene.workspace.write("c.yaml", scene.workspace.read("c.yaml").replace("'a ", "'edited "));
    scene.workspace.ok("destroy -f c.yaml --controller-dir controllers --yes").await;
    let started = scene.workspace.read("started");
    assert!(started.contains("of-this-run edited"), "{started}");
    scene.assert_it_is_destroyed().await;
}
