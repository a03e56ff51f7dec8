//! An upgrade over two minor versions of real Kubernetes, with its plan, its rehearsal and its status.

use ctl::{
    k8s::{Client, Query},
    manifest::{Object, ObjectId},
};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::{
    ssh_kubeadm::Scene,
    status::{ailing, write_chart_with_a_removed_api},
    support::{
        apply, eventually, exists, figure,
        hosts::{IMAGE, VIRTUAL_IP},
        nodes::until_ready,
        server::client_for,
        workspace::Finished,
    },
};

/// `CTL_TEST_VERSIONS` may name three others, whose programs are on PATH or in the cache.
const VERSIONS: &str = "v1.32.3 v1.33.4 v1.34.3";
const STATUS: &str = "status -f c.yaml --offline -o json";

/// A Deployment of one replica with an `emptyDir` and a budget, and a bare pod. They land on the only worker.
async fn plant(client: &Client) {
    let container = json!({"name": "main", "image": IMAGE, "command": ["/bin/busybox", "sleep", "99999"]});
    let mut spec = json!({"terminationGracePeriodSeconds": 1, "containers": [container]});
    let metadata = |name| json!({"name": name, "namespace": "default", "labels": {"app": name}});
    apply(client, &json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata("bare"), "spec": spec}).to_string())
        .await;
    spec["volumes"] = json!([{"name": "cache", "emptyDir": {}}]);
    let deployment =
        json!({"selector": {"matchLabels": {"app": "web"}}, "template": {"metadata": metadata("web"), "spec": spec}});
    apply(
        client,
        &json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata("web"), "spec": deployment})
            .to_string(),
    )
    .await;
    set_budget(client, 1).await;
}

async fn set_budget(client: &Client, available: u8) {
    let spec = json!({"minAvailable": available, "selector": {"matchLabels": {"app": "web"}}});
    let mut budget = Object::new("policy/v1", "PodDisruptionBudget", "default", "web");
    budget.set(&["spec"], spec);
    client.apply(&budget).await.unwrap();
}

fn planted() -> Query {
    Query::all("", "Pod").within("default")
}

/// What any program would have had to write.
async fn contents(client: &Client) -> Vec<String> {
    let kinds = [
        ("", "Secret"),
        ("", "ConfigMap"),
        ("", "Namespace"),
        ("apps", "Deployment"),
        ("policy", "PodDisruptionBudget"),
    ];
    let seen = client.snapshot(&kinds.map(|(group, kind)| Query::all(group, kind))).await.unwrap();
    seen.all().map(|object| format!("{} {}", object.id(), object.resource_version())).collect()
}

impl Scene {
    async fn ctl(&self, command: &str) -> Finished {
        self.save();
        let finished = self.hosts.workspace.run(command).await;
        println!("$ ctl {command}\n{}{}", finished.stderr, finished.stdout);
        finished
    }

    /// Puts a text into the Secret that holds the encryption key, and returns what was there.
    async fn swap_key(&self, replace: impl FnOnce(&str) -> String) -> String {
        let workspace = &self.hosts.workspace;
        workspace.ok("plane up -f c.yaml").await;
        let plane = client_for(&workspace.path("clusters/demo/plane/kubeconfig")).await;
        let mut secret = plane.get(&ObjectId::secret("default", "demo-encryption")).await.unwrap().unwrap();
        let old = secret.secret_text("encrypt").unwrap();
        secret.set_secret_value("encrypt", replace(&old));
        plane.set_field(&secret.id(), &["data"], &secret["data"]).await.unwrap();
        workspace.ok("plane down --dir clusters/demo").await;
        old
    }

    async fn rehearse_three_faults(&mut self) {
        let client = self.client().await;
        let (good, before) = (self.config.clone(), contents(&client).await);
        write_chart_with_a_removed_api(&self.hosts.workspace);
        self.config["addons"] = json!([{"name": "old", "chart": "./old"}]);
        self.config["controlPlane"]["extraArgs"] = json!({"cloud-provider": "external"});
        let rehearse = "provision -f c.yaml --rehearse -o json";
        let problems = |found: Finished| found.json()["rehearsals"][0]["problems"].to_string();
        let found = problems(self.ctl(rehearse).await.expect(3, "flags: kube-apiserver has no flag --cloud-provider"));
        assert!(found.contains("unknown flag: --cloud-provider") && found.contains("policy/v1beta1"), "{found}");

        self.config = good;
        self.save();
        let key = self.swap_key(|text| {
            let mut config: Value = serde_json::from_str(text).unwrap();
            config["resources"][0]["providers"][0]["secretbox"]["keys"][0]["secret"] =
                format!("{}=", "A".repeat(43)).into();
            config.to_string()
        });
        let key = key.await;
        assert!(problems(self.ctl(rehearse).await.expect(3, "")).contains("the encryption key does not fit"));
        self.swap_key(|_| key).await;
        assert_eq!(contents(&client).await, before);
    }

    fn kubelet_of(&self, number: u8) -> Pid {
        let network = |pid: &str| std::fs::read_link(format!("/proc/{pid}/ns/net")).ok();
        let host = self.hosts.path(number, "").iter().nth(2).unwrap().to_string_lossy().into_owned();
        let all =
            std::fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
        let is_kubelet =
            |pid: &String| std::fs::read_to_string(format!("/proc/{pid}/comm")).is_ok_and(|name| name == "kubelet\n");
        Pid::from_raw(all.filter(is_kubelet).find(|pid| network(pid) == network(&host)).unwrap().parse().unwrap())
            .unwrap()
    }
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn the_plan_foretells_an_upgrade_over_two_minors() {
    let versions = std::env::var("CTL_TEST_VERSIONS").unwrap_or(VERSIONS.into());
    let versions = Vec::from_iter(versions.split(' '));
    let mut scene = Scene::new(&versions, &["control-plane", "worker"]).await;
    scene.hosts.workspace.add_helm();
    scene.hosts.workspace.add_etcdutl().await;

    scene.config["controlPlane"] = json!({"encryption": true});
    scene.provision("1 + 1 hosts").await;
    let client = scene.client().await;
    plant(&client).await;
    let before = until_ready(&client, planted(), 2).await;
    until_ready(&client, Query::all("", "Pod").labelled("k8s-app", "kube-dns"), 2).await;
    scene.ctl("status -f c.yaml --offline --wait").await.expect(0, "");

    let first = scene.config["platform"]["ssh"]["images"][0].clone();
    scene.use_version(versions[1]).await;
    scene.use_version(versions[2]).await;
    scene.config["platform"]["ssh"]["images"].as_array_mut().unwrap().insert(0, first);
    scene.config["upgradeVia"] = json!([versions[1]]);
    scene.config["backup"] = json!({"to": "backups", "keep": 2, "unencrypted": true});
    let refused = scene.ctl("provision -f c.yaml --dry-run -o json").await.expect(3, "--skip-check budgets:");
    let web = before.iter().find(|pod| pod.name() != "bare").unwrap();
    let affected = |object: &str, reason| json!([{"object": object, "reason": reason}]);
    let expected = json!([{
        "node": "host11", "isUncertain": false, "losesData": [], "notRecreated": [], "blockedBy": [],
        "down": affected("Deployment kube-system/coredns", "all its ready replicas go at once"),
    }, {
        "node": "host12", "isUncertain": false,
        "down": affected("Deployment default/web", "its pods fit on no other node"),
        "losesData": affected(&web.id().to_string(), "emptyDir cache"),
        "notRecreated": affected("Pod default/bare", "it has no controller"),
        "blockedBy": affected("PodDisruptionBudget default/web", "it allows no eviction"),
    }]);
    assert_eq!(refused.json()["summary"]["disruption"], expected);

    set_budget(&client, 0).await;
    apply(&client, &crate::support::secret("default", "kept", "through-the-upgrade")).await;
    scene.rehearse_three_faults().await;
    scene.ctl("provision -f c.yaml --rehearse --save-plan plan.json").await.expect(0, "");

    let follow = "provision -f c.yaml --wait nodes --plan plan.json";
    let start = std::time::Instant::now();
    let mut run = scene.hosts.workspace.spawn(follow);
    run.until_it_says("Apply the machine objects: done").await;
    println!("{}", run.signal(Signal::KILL).await.stderr);
    let log = scene.ctl(follow).await.expect(0, "").stderr;
    figure(&format!("ssh: an upgrade over two minor versions took {:.0?}", start.elapsed()));
    assert!(log.lines().filter(|line| line.contains("] ")).all(|line| line.chars().count() <= 160));
    assert_eq!(scene.nodes(2).await, [11, 12].map(|number| format!("host{number} {}", versions[2])));
    let after = until_ready(&client, planted(), 1).await;
    assert!(after[0].name().starts_with("web-") && after[0].uid() != web.uid());
    scene.ctl("backup verify --from backups --start").await.expect(0, "");
    scene.ctl("status -f c.yaml --offline --wait").await.expect(0, "");
    scene.ctl("provision -f c.yaml --wait nodes --diff --exit-code").await.expect(0, "");
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn status_sees_a_stuck_drain_a_stopped_kubelet_and_an_api_out_of_reach() {
    let scene = Scene::new(&["v1.34.3"], &["control-plane", "worker"]).await;
    scene.provision("1 + 1 hosts").await;
    let client = scene.client().await;
    plant(&client).await;
    until_ready(&client, planted(), 2).await;
    scene.ctl("status -f c.yaml --offline --wait").await.expect(0, "");

    let mut stuck = scene.hosts.workspace.spawn("machine replace host12 -f c.yaml --yes --skip-check budgets");
    stuck.until_it_says("disruption budget").await;
    println!("{}", stuck.signal(Signal::KILL).await.stderr);
    let status = scene.ctl(STATUS).await.expect(11, "").json();
    assert!(
        ailing(&status) == ["rollouts unhealthy"]
            && status.to_string().contains("blocked by PodDisruptionBudget default/web")
    );
    scene.ctl("provision -f c.yaml --diff --exit-code").await.expect(10, "");
    set_budget(&client, 0).await;
    scene.provision("finishing the replacement of a worker").await;

    let kubelet = scene.kubelet_of(12);
    kill_process(kubelet, Signal::STOP).unwrap();
    let is_ready = |node: Option<Object>| ctl::manifest::status::is_ready(&node.unwrap());
    eventually("the node is not Ready", async || {
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        !is_ready(client.get(&ObjectId::new("", "Node", "", "host12")).await.unwrap())
    })
    .await;
    assert_eq!(ailing(&scene.ctl(STATUS).await.expect(11, "").json()), ["machines unhealthy"]);
    assert!(scene.ctl("describe cluster -f c.yaml").await.stdout.contains("node host12 is not Ready"));
    assert_eq!(scene.ctl("get clusters -o json").await.json()["clusters"][0]["nodes"], json!({"ready": 1, "total": 2}));
    kill_process(kubelet, Signal::CONT).unwrap();

    scene.hosts.set_link(11, "down").await;
    assert!(ailing(&scene.ctl(STATUS).await.expect(12, "").json()).contains(&"api unknown".into()));
    scene.hosts.set_link(11, "up").await;
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn with_a_spare_host_a_worker_and_the_only_control_plane_machine_are_replaced() {
    let mut scene = Scene::new(&["v1.34.3"], &["control-plane", "worker"]).await;
    scene.config["platform"]["ssh"]["virtualIP"] = json!(VIRTUAL_IP);
    scene.config["controlPlane"] = json!({"replicas": 1});
    scene.config["compute"] = json!([{"name": "worker", "replicas": 1}]);
    scene.provision("1 + 1 hosts").await;
    let kept = crate::support::secret("default", "kept", "through-the-replacement");
    apply(&scene.client().await, &kept).await;
    scene.ctl("machine replace host11 -f c.yaml --yes").await.expect(3, "cannot be replaced");

    for (number, pool) in [(13, "control-plane"), (14, "worker")] {
        let host = scene.hosts.add(number, pool).await;
        scene.config["platform"]["ssh"]["hosts"].as_array_mut().unwrap().push(host);
    }
    scene.provision("adding two spare hosts").await;
    scene.ctl("machine replace host12 -f c.yaml --yes").await.expect(0, "");
    assert_eq!(scene.nodes(2).await, ["host11 v1.34.3", "host14 v1.34.3"]);
    scene.ctl("machine replace host11 -f c.yaml --yes").await.expect(0, "");
    assert!(!ailing(&scene.ctl(STATUS).await.json()).iter().any(|part| part.starts_with("etcd")));
    assert_eq!(scene.nodes(2).await, ["host13 v1.34.3", "host14 v1.34.3"]);
    assert!(exists(&scene.client().await, &ObjectId::secret("default", "kept")).await);
    scene.ctl("status -f c.yaml --offline --wait").await.expect(0, "");
}
