//! Platform `ssh` with upstream's core and kubeadm providers, from bare sshd to Ready nodes and back.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use ctl::{
    k8s::{Client, Query},
    manifest::ObjectId,
};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::{
    certs::{assert_all_last_three_years, ends},
    support::{
        apply, eventually, exists, figure,
        hosts::{IMAGE, TestHosts, VIRTUAL_IP},
        minio::Minio,
        needs,
        nodes::until_ready,
        secret,
        server::client_for,
    },
};

pub const OLD: &str = "v1.33.4";
pub const NEW: &str = "v1.34.3";

pub struct Scene {
    pub hosts: TestHosts,
    pub config: Value,
    pub provision: String,
}

impl Scene {
    /// The hosts are numbered from 11.
    pub async fn new(versions: &[&str], pools: &[&str]) -> Self {
        let (upstream, mut hosts) = (needs::upstream_bin(), TestHosts::new(versions).await);
        let config = hosts.with_kubeadm(pools).await;
        let provision =
            format!("provision -f c.yaml --wait nodes --yes -o json --controller-dir {}", upstream.display());
        let mut scene = Self { hosts, config, provision };
        scene.use_version(versions[0]).await;
        scene
    }

    pub async fn use_version(&mut self, version: &str) {
        self.hosts.use_version(&mut self.config, version).await;
        self.save();
    }

    pub fn save(&self) {
        self.hosts.workspace.write("c.yaml", self.config.to_string());
    }

    pub async fn provision(&self, what: &str) -> Value {
        self.save();
        let start = Instant::now();
        let result = self.hosts.workspace.ok(&self.provision).await.json();
        figure(&format!("ssh: {what} took {:.0?}", start.elapsed()));
        result
    }

    pub async fn client(&self) -> Client {
        client_for(&self.hosts.workspace.path("clusters/demo/auth/kubeconfig")).await
    }

    /// Each Ready node, with its kubelet's version.
    pub async fn nodes(&self, count: usize) -> Vec<String> {
        let nodes = until_ready(&self.client().await, Query::all("", "Node"), count).await;
        nodes.iter().map(|node| format!("{} {}", node.name(), node.text("/status/nodeInfo/kubeletVersion"))).collect()
    }

    pub async fn kill_when(&self, what: &str, holds: impl Fn() -> bool) {
        let mut run = self.hosts.workspace.spawn(&self.provision);
        run.until(what, holds).await;
        run.signal(Signal::KILL).await;
    }

    /// Backs up a cluster whose control plane is on hosts 11 to 13, cuts off two of those, and restores it.
    async fn lose_quorum_and_restore(&self, flags: &str) {
        let (workspace, client) = (&self.hosts.workspace, self.client().await);
        apply(&client, KEPT).await;
        let created =
            workspace.ok(&format!("backup create -f c.yaml --to backups --unencrypted -o json {flags}")).await;
        assert_eq!(created.json()["complete"], true, "{}", created.stderr);
        apply(&client, &KEPT.replace("kept", "later")).await;
        for number in [11, 13] {
            self.hosts.set_link(number, "down").await;
        }
        let (restore, start) = (format!("backup restore -f c.yaml --from backups --yes {flags}"), Instant::now());
        let mut run = workspace.spawn(&restore);
        run.until("the restore runs on the host", || {
            self.hosts.path(12, "/var/lib/ctl/jobs/restore.switch.log").exists()
        })
        .await;
        run.signal(Signal::KILL).await;
        workspace.run(&restore).await.expect(0, "wipe host 192.0.2.11");
        figure(&format!("ssh: a restore after the loss of two hosts took {:.0?}", start.elapsed()));
        let client = self.client().await;
        assert!(
            has_kept_it(&client).await && !exists(&client, &ObjectId::new("", "ConfigMap", "default", "later")).await
        );
    }

    pub async fn destroy(&self, flags: &str) {
        self.hosts.workspace.ok(&format!("destroy -f c.yaml --yes {flags}")).await;
    }
}

pub const KEPT: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: kept, namespace: default}}";

pub async fn has_kept_it(client: &Client) -> bool {
    exists(client, &ObjectId::new("", "ConfigMap", "default", "kept")).await
}

/// Reads from etcd through the endpoint again and again, and keeps the longest time between two answers.
pub async fn measure_gaps(scene: &Scene) -> Arc<Mutex<Duration>> {
    let (longest, kubeconfig) =
        (Arc::<Mutex<Duration>>::default(), scene.hosts.workspace.path("clusters/demo/auth/kubeconfig"));
    let (shared, access) = (Arc::downgrade(&longest), crate::support::server::access_for(&kubeconfig).await);
    tokio::spawn(async move {
        let mut last = Instant::now();
        while let Some(longest) = shared.upgrade() {
            // A new connection each time, as kubectl makes.
            let client = Client::new(&access).unwrap();
            let answer = tokio::time::timeout(
                Duration::from_secs(2),
                client.probe("/api/v1/namespaces/default/configmaps/kept"),
            )
            .await;
            longest.lock().map(|mut longest| *longest = last.elapsed().max(*longest)).unwrap();
            if matches!(answer, Ok(Ok(()))) {
                last = Instant::now();
            }
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
    });
    longest
}

pub fn web_deployment(replicas: u8) -> String {
    let container = json!({"name": "main", "image": IMAGE, "command": ["/bin/busybox", "httpd", "-f", "-h", "/"]});
    let spec = json!({"terminationGracePeriodSeconds": 1, "containers": [container]});
    let template = json!({"metadata": {"labels": {"app": "web"}}, "spec": spec});
    let spec = json!({"replicas": replicas, "selector": {"matchLabels": {"app": "web"}}, "template": template});
    json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web", "namespace": "default"}, "spec": spec})
        .to_string()
}

/// The pod `client` on that node fetches from one on host 11, by the name of its Service.
pub async fn assert_a_pod_reaches_a_service(client: &Client, node: &str) {
    let pod = |name: &str, node: &str, command: &str| {
        let container = json!({"name": "main", "image": IMAGE, "command": ["/bin/busybox", "sh", "-c", command]});
        let spec = json!({"nodeName": node, "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "containers": [container]});
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "namespace": "default", "labels": {"app": name}}, "spec": spec})
    };
    let service = "{apiVersion: v1, kind: Service, metadata: {name: web, namespace: default}, spec: {selector: {app: web}, ports: [{port: 80}]}}";
    apply(client, service).await;
    apply(client, &pod("web", "host11", "exec /bin/busybox httpd -f -h /").to_string()).await;
    let fetch =
        "until /bin/busybox wget -q -O - http://web.default.svc.cluster.local/Corefile; do /bin/busybox sleep 1; done";
    apply(client, &pod("client", node, fetch).to_string()).await;
    eventually("the pod has reached the Service", async || {
        tokio::time::sleep(Duration::from_millis(500)).await;
        client.get(&ObjectId::new("", "Pod", "default", "client")).await.unwrap().unwrap().text("/status/phase")
            == "Succeeded"
    })
    .await;
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn four_hosts_become_a_cluster_that_outlives_one_of_them() {
    let mut scene = Scene::new(&[NEW], &["control-plane", "control-plane", "control-plane", "worker"]).await;
    scene.config["platform"]["ssh"]["virtualIP"] = json!(VIRTUAL_IP);
    let bare = scene.hosts.written(14).await;
    // The second member fails once it has a vote, when the first cannot do without that.
    std::fs::write(scene.hosts.path(12, "/var/log/fail"), "").unwrap();
    scene.save();
    scene.hosts.workspace.run(&scene.provision).await.expect(5, "host 192.0.2.12: its bootstrap failed");
    std::fs::remove_file(scene.hosts.path(12, "/var/log/fail")).unwrap();
    scene.provision("3 + 1 hosts, after a failure").await;
    assert_eq!(scene.nodes(4).await, [11, 12, 13, 14].map(|number| format!("host{number} {NEW}")));
    assert_a_pod_reaches_a_service(&scene.client().await, "host14").await;
    apply(&scene.client().await, KEPT).await;

    let longest = measure_gaps(&scene).await;

    let holds_the_address =
        |number: &u8| scene.hosts.read(*number, "/proc/1/net/fib_trie").contains(&format!("{VIRTUAL_IP}\n"));
    let lost = [11, 12, 13].into_iter().find(holds_the_address).unwrap();
    scene.hosts.set_link(lost, "down").await;
    let status = scene.hosts.workspace.run("status -f c.yaml --offline -o json").await.json();
    assert_ne!(status["health"], "healthy", "{status:#}");
    scene.hosts.workspace.run(&scene.provision).await.expect(3, "If it is gone for good, take it out of the file");
    scene.config["platform"]["ssh"]["hosts"][usize::from(lost - 11)] = scene.hosts.add(15, "control-plane").await;
    scene.provision("replacing a dead host").await;
    let gap_after_loss = *longest.lock().unwrap();
    figure(&format!("ssh: the longest gap after the loss of a host was {gap_after_loss:.1?}"));
    let left = (11..=15).filter(|number| *number != lost);
    assert_eq!(scene.nodes(4).await, Vec::from_iter(left.map(|number| format!("host{number} {NEW}"))));
    assert!(has_kept_it(&scene.client().await).await);

    scene.config["platform"]["ssh"]["hosts"].as_array_mut().unwrap().pop();
    scene.config["compute"] = json!([{"name": "worker"}]);
    scene.provision("removing a worker").await;
    assert_eq!((scene.nodes(3).await.len(), scene.hosts.written(14).await), (3, bare));
    scene.destroy("").await;
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn two_hosts_come_up_through_kills_upgrade_in_place_and_then_take_a_new_cluster() {
    let mut scene = Scene::new(&[OLD, NEW], &["control-plane", "worker"]).await;
    let has = |number, path| scene.hosts.path(number, path).exists();
    scene
        .kill_when("a host is being prepared", || has(11, "/var/lib/ctl/uploads") || has(12, "/var/lib/ctl/uploads"))
        .await;
    scene.kill_when("kubeadm init runs", || has(11, "/etc/kubernetes/pki/apiserver.crt")).await;
    scene.kill_when("kubeadm join runs", || has(12, "/var/lib/ctl/jobs/bootstrap.log")).await;
    scene.provision("the rest after three kills").await;
    assert_eq!(scene.nodes(2).await, [format!("host11 {OLD}"), format!("host12 {OLD}")]);
    assert_eq!(scene.provision("a run that changes nothing").await["changed"], false);
    apply(&scene.client().await, KEPT).await;

    scene.config["controlPlane"] = json!({"extraArgs": {"profiling": false}});
    let commands = "/patches/0/patch/spec/kubeadmConfigSpec/preKubeadmCommands/0";
    *scene.config.pointer_mut(commands).unwrap() = json!("join-network; true");
    scene.save();
    scene.hosts.workspace.run(&scene.provision).await.expect(3, "it has no second host");
    *scene.config.pointer_mut(commands).unwrap() = json!("join-network");
    scene.use_version(NEW).await;
    scene.provision("an upgrade in place").await;
    assert_eq!(scene.nodes(2).await, [format!("host11 {NEW}"), format!("host12 {NEW}")]);
    assert!(has_kept_it(&scene.client().await).await);
    assert!(scene.hosts.read(11, "/etc/kubernetes/manifests/kube-apiserver.yaml").contains("--profiling=false"));

    scene.destroy("").await;
    scene.config["controlPlane"] = json!({"extraArgs": {"kubelet": {"max-pods": "50"}}});
    *scene.config.pointer_mut(commands).unwrap() = json!("echo nonsense >>/run/kubeadm/kubeadm.yaml");
    scene.save();
    scene.hosts.workspace.run(&scene.provision).await.expect(5, "its bootstrap failed");
    *scene.config.pointer_mut(commands).unwrap() = json!("join-network");
    scene.provision("1 + 1 hosts after a failure").await;
    assert_eq!(scene.nodes(2).await.len(), 2);
    assert!(!has_kept_it(&scene.client().await).await);
    scene.destroy("").await;
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn a_cluster_that_lost_two_of_three_control_plane_hosts_comes_back_from_a_backup() {
    let mut scene = Scene::new(&[NEW], &["control-plane"; 3]).await;
    scene.config["platform"]["ssh"]["virtualIP"] = json!(VIRTUAL_IP);
    scene.provision("3 hosts").await;
    scene.lose_quorum_and_restore("").await;
    scene.config["platform"]["ssh"]["hosts"][0] = scene.hosts.add(14, "control-plane").await;
    scene.config["platform"]["ssh"]["hosts"][2] = scene.hosts.add(15, "control-plane").await;
    scene.provision("growing back to 3 hosts").await;
    assert_eq!(scene.nodes(3).await, [12, 14, 15].map(|number| format!("host{number} {NEW}")));
    assert!(has_kept_it(&scene.client().await).await);
    scene.destroy("").await;
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn a_self_managed_cluster_is_scaled_upgraded_restored_and_destroyed_with_only_its_kubeconfig() {
    let mut scene = Scene::new(&[OLD, NEW], &["control-plane"]).await;
    scene.config["platform"]["ssh"]["virtualIP"] = json!(VIRTUAL_IP);
    scene.config["management"] = json!("self");
    // Its controllers move with each host, and wait for their leases every time.
    scene.hosts.workspace.patience *= 2;
    scene.use_version(OLD).await;
    let bare = scene.hosts.written(11).await;
    assert_eq!(scene.provision("one host that manages itself").await["management"]["self"], true);
    until_ready(&scene.client().await, Query::all("", "Pod").with_label("cluster.x-k8s.io/provider"), 3).await;

    let workspace = &scene.hosts.workspace;
    workspace.write("kubeconfig", workspace.read("clusters/demo/auth/kubeconfig"));
    let (directory, flags) = (workspace.path("clusters"), "--kubeconfig kubeconfig");
    let forget = || ctl::files::remove(&directory).unwrap();
    scene.provision += &format!(" {flags}");
    for number in [12, 13] {
        let host = scene.hosts.add(number, "control-plane").await;
        scene.config["platform"]["ssh"]["hosts"].as_array_mut().unwrap().push(host);
    }
    forget();
    scene.provision("its growth to 3 hosts").await;
    forget();
    scene.use_version(NEW).await;
    scene.provision("its upgrade").await;
    assert_eq!(scene.nodes(3).await, [11, 12, 13].map(|number| format!("host{number} {NEW}")));

    scene.lose_quorum_and_restore(flags).await;
    forget();
    scene.destroy(&format!("{flags} --controller-dir {}", needs::upstream_bin().display())).await;
    assert_eq!(scene.hosts.written(12).await.len(), bare.len());
}

#[tokio::test]
#[ignore = "needs root, conda, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn from_fresh_directories_only_a_lost_quorum_is_restored_and_the_certificates_are_renewed() {
    let mut scene = Scene::new(&[NEW], &["control-plane", "control-plane", "control-plane", "worker"]).await;
    let minio = Minio::start().await;
    minio.introduce_to(&mut scene.hosts.workspace);
    scene.hosts.workspace.set("CTL_PASSPHRASE", "correct horse");
    scene.hosts.take_etcdutl_out_of_the_image();
    scene.config["platform"]["ssh"]["virtualIP"] = json!(VIRTUAL_IP);
    scene.config["state"] = json!("s3://bucket/demo");
    scene.use_version(NEW).await;
    let (hosts, workspace) = (&scene.hosts, &scene.hosts.workspace);
    let (bare, controllers) = (hosts.written(12).await, needs::upstream_bin());
    let run = async |command: &str| {
        ctl::files::remove(&workspace.path("clusters")).unwrap();
        let (line, start) = (format!("{command} -f c.yaml --controller-dir {}", controllers.display()), Instant::now());
        let finished = workspace.run(&line).await;
        figure(&format!("ssh: {command} took {:.0?}", start.elapsed()));
        finished
    };
    let certificates = async || run("certs check -o json").await.expect(0, "").json();

    run("provision --wait nodes").await.expect(0, "");
    workspace.write("kubeconfig", workspace.read("clusters/demo/auth/kubeconfig"));
    let client = async || client_for(&workspace.path("kubeconfig")).await;
    let listed = certificates().await;
    // Only the first host has a super-admin.conf.
    assert_eq!(ends(&listed).iter().filter(|(name, _)| name.starts_with("192.0.2.1")).count(), 3 * 10 + 1);
    apply(&client().await, KEPT).await;
    run("backup create --to s3://bucket/backups").await.expect(0, "");
    apply(&client().await, &KEPT.replace("kept", "later")).await;
    let (later, restore) =
        (ObjectId::new("", "ConfigMap", "default", "later"), "backup restore --from s3://bucket/backups --yes");

    hosts.set_virtual_ip_reachable(false).await;
    run(restore).await.expect(3, "nothing was restored").expect(3, "its etcd has a quorum");
    hosts.set_virtual_ip_reachable(true).await;
    assert!(exists(&client().await, &later).await);
    until_ready(&client().await, Query::all("", "Node"), 4).await;

    for number in [11, 13] {
        hosts.set_link(number, "down").await;
    }
    run(restore).await.expect(0, "has lost its quorum");
    assert!(has_kept_it(&client().await).await && !exists(&client().await, &later).await);

    let on_the_host = |mut result: Value| {
        result["certificates"].as_array_mut().unwrap().retain(|it| it["provider"] == "kubeadm/demo");
        assert_all_last_three_years(&result);
        ends(&result)
    };
    let before = on_the_host(certificates().await);
    run("certs renew").await.expect(0, "");
    let after = on_the_host(certificates().await);
    assert!(before.len() == 10 && before.iter().zip(&after).all(|(old, new)| old.0 == new.0 && old.1 < new.1));
    assert!(has_kept_it(&client().await).await);

    run("destroy --yes").await.expect(0, "");
    assert_eq!(hosts.written(12).await, bare);
}

#[tokio::test]
#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]
async fn a_cluster_that_lost_every_host_comes_back_on_new_ones() {
    let mut scene = Scene::new(&[NEW], &["control-plane", "worker"]).await;
    scene.config["platform"]["ssh"]["virtualIP"] = json!(VIRTUAL_IP);
    scene.config["controlPlane"] = json!({"encryption": true});
    scene.provision("1 + 1 hosts").await;
    let client = scene.client().await;
    apply(&client, &secret("default", "kept", "through-the-loss")).await;
    apply(&client, &web_deployment(1)).await;
    until_ready(&client, Query::all("", "Pod").within("default"), 1).await;
    let before = client.list(&Query::all("apps", "Deployment").within("default")).await.unwrap();
    scene.hosts.workspace.ok("backup create -f c.yaml --to backups --unencrypted").await;

    for number in [11, 12] {
        scene.hosts.delete(number).await;
    }
    let restore = "backup restore -f c.yaml --from backups --yes";
    scene.hosts.workspace.run(restore).await.expect(4, "put new hosts in the place of the lost ones");
    let hosts = [scene.hosts.add(13, "control-plane").await, scene.hosts.add(14, "worker").await];
    scene.config["platform"]["ssh"]["hosts"] = json!(hosts);
    scene.save();
    let (start, mut run) = (Instant::now(), scene.hosts.workspace.spawn(restore));
    run.until("the new host is set up", || scene.hosts.path(13, "/var/lib/ctl/jobs/bootstrap.log").exists()).await;
    run.signal(Signal::KILL).await;
    let said = scene.hosts.workspace.ok(restore).await.stdout;
    assert!(said.contains("is back, on host 192.0.2.13"), "{said}");
    figure(&format!("ssh: a restore onto a new host took {:.0?}", start.elapsed()));

    scene.provision("joining the new worker").await;
    assert_eq!(scene.nodes(2).await, [13, 14].map(|number| format!("host{number} {NEW}")));
    let client = scene.client().await;
    let kept = client.get(&ObjectId::secret("default", "kept")).await.unwrap().unwrap();
    assert_eq!(kept.secret_text("token").unwrap(), "through-the-loss");
    assert_eq!(client.get(&before[0].id()).await.unwrap().unwrap().uid(), before[0].uid());
    until_ready(&client, Query::pods_on("host14").within("default"), 1).await;
    scene.hosts.workspace.ok("status -f c.yaml --offline --wait").await;
    scene.destroy("").await;
}
