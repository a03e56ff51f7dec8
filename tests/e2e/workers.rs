//! The workers of platform `local`: real nodes.

use ctl::{k8s::Query, manifest::ObjectId, platforms::local::workers::host};
use rustix::process::Signal;

use crate::support::{
    DeleteByName, apply, eventually, names,
    nodes::{BUSYBOX, EXAMPLE, PROVISION, RealCluster, until_ready},
    workspace::Workspace,
};

#[tokio::test]
async fn without_root_it_says_so_before_anything_starts() {
    let workspace = Workspace::new().with_programs().without_root();
    workspace.write("local-workers.yaml", EXAMPLE);
    workspace.run(PROVISION).await.expect(3, "root, to make network namespaces");
    assert!(!workspace.path("clusters").exists());
    workspace.write("local-workers.yaml", EXAMPLE.replace("images: []", "images: [absent.tar]"));
    workspace.run(PROVISION).await.expect(3, "platform.local.images[0]: ").expect(3, "absent.tar is no file");
}

async fn host_network() -> [String; 3] {
    let show = async |program, arguments: &[&str]| host::run(program, arguments).await.unwrap();
    [show("ip", &["-brief", "link"]).await, show("ip", &["route"]).await, show("iptables", &["-S"]).await]
}

#[tokio::test]
#[ignore = "needs root"]
async fn two_nodes_carry_a_service_survive_a_reboot_drain_and_leave_nothing() {
    let mut cluster = RealCluster::prepare();
    let before = host_network().await;
    cluster.configure(2);
    let mut first = cluster.workspace.spawn(PROVISION);
    first.until_it_says("its node is starting").await;
    first.signal(Signal::KILL).await;
    let client = cluster.start(2).await;
    assert_eq!(until_ready(&client, Query::all("", "Node"), 2).await.len(), 2);

    // An archive that is added later reaches the nodes that run.
    cluster.add_busybox().await;
    cluster.start(2).await;
    let workspace = &cluster.workspace;
    assert_eq!(workspace.ok(PROVISION).await.json()["changed"], false);

    let pod = |name: &str, node: u8, script: &str| {
        format!(
            "{{apiVersion: v1, kind: Pod, metadata: {{name: {name}, namespace: default, labels: {{app: {name}}}}}, spec: {{
              nodeName: local-workers-worker-{node}, terminationGracePeriodSeconds: 1,
              containers: [{{name: main, image: '{BUSYBOX}', args: [sh, -c, '{script}']}}]}}}}"
        )
    };
    apply(&client, "{apiVersion: v1, kind: Service, metadata: {name: server, namespace: default}, spec: {selector: {app: server}, ports: [{port: 80}]}}").await;
    let service = client.get(&ObjectId::new("", "Service", "default", "server")).await.unwrap().unwrap();
    apply(&client, &pod("server", 1, "busybox hostname >/index.html; exec busybox httpd -f -h /")).await;
    apply(&client, &pod("client", 0, "exec busybox sleep 1000")).await;
    let fetch =
        format!("exec client -- busybox timeout 3 busybox wget -q -O - http://{}/", service.text("/spec/clusterIP"));
    let reaches = async |when: &str| {
        let mut last = String::new();
        let answers = async || {
            let answer = cluster.kubectl(&fetch).await;
            if answer.stderr != last {
                last = answer.stderr;
                println!("{when}: {last}{}", cluster.kubectl("get pods,endpointslices -o wide").await.stdout);
            }
            answer.stdout == "server\n"
        };
        eventually(&format!("one node's pod reaches the other's {when}"), answers).await
    };
    reaches("at first").await;

    workspace.kill_processes("").await;
    workspace.ok(PROVISION).await;
    reaches("after a reboot").await;

    assert_eq!(
        workspace.ok("hibernate local-workers -f local-workers.yaml -o json").await.json()["stillRunning"],
        serde_json::json!([])
    );
    workspace.run(PROVISION).await.expect(3, "is hibernated");
    let listed = workspace.ok("get clusters --dir clusters/local-workers -o json").await.json();
    assert_eq!(["controlPlane", "workers"].map(|role| &listed["clusters"][0][role]["running"]), [0, 0]);
    assert_eq!((workspace.processes(), &host_network().await), (vec![], &before));
    workspace.ok("wake -f local-workers.yaml").await;
    let listed = workspace.ok("get clusters --dir clusters/local-workers -o json").await.json();
    assert_eq!(listed["clusters"][0]["workers"]["running"], 2);
    reaches("after waking").await;
    // A kubelet reports its node and its pods a while after they serve, and the checks below go by those reports.
    workspace.ok("status -f local-workers.yaml --offline --wait").await;
    until_ready(&client, Query::all("", "Pod"), 2).await;

    let budget = ObjectId::new("policy", "PodDisruptionBudget", "default", "server");
    apply(&client, "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: server, namespace: default}, spec: {minAvailable: 1, selector: {matchLabels: {app: server}}}}").await;
    cluster.configure(1);
    workspace.run(PROVISION).await.expect(3, "would block the drain of node local-workers-worker-1 for ever");
    let mut shrink = workspace.spawn(&format!("{PROVISION} --skip-check budgets"));
    shrink.until_it_says("disruption budget").await;
    assert_eq!(names(&client, Query::all("", "Node")).await.len(), 2);
    client.delete(&budget).await.unwrap();
    shrink.finish().await.expect(0, "");
    assert_eq!(names(&client, Query::all("", "Node")).await, ["local-workers-worker-0"]);
    assert_eq!(names(&client, Query::all("", "Pod")).await, ["client"]);

    workspace.write("none.yaml", workspace.read("local-workers.yaml").replace("name: worker", "name: other"));
    workspace.run("provision -f none.yaml").await.expect(2, "--yes");

    let container = client.list(&Query::all("", "Pod")).await.unwrap()[0]
        .text("/status/containerStatuses/0/containerID")
        .replace("containerd://", "");
    workspace.ok("destroy -f local-workers.yaml --yes").await;
    assert_eq!((workspace.processes(), host_network().await), (vec![], before));
    assert!(!std::fs::read_to_string("/proc/self/mounts").unwrap().contains(workspace.path("").to_str().unwrap()));
    assert_eq!(
        host::run("find", &["/sys/fs/cgroup", "-ignore_readdir_race", "-maxdepth", "3", "-name", &container])
            .await
            .unwrap(),
        ""
    );
}

#[tokio::test]
#[ignore = "needs root, conda"]
async fn an_application_finds_its_service_by_name_and_keeps_a_volume() {
    let mut cluster = RealCluster::prepare();
    cluster.add_busybox().await;
    cluster.add_dns().await;
    let client = cluster.start(1).await;
    let script = "[ -e /data/index.html ] || busybox cat /proc/sys/kernel/random/uuid >/data/index.html; exec busybox httpd -f -p 8080 -h /data";
    let application = format!(
        "{{apiVersion: v1, kind: Service, metadata: {{name: web, namespace: default}}, spec: {{selector: {{app: web}}, ports: [{{port: 8080}}]}}}}
---
{{apiVersion: apps/v1, kind: StatefulSet, metadata: {{name: web, namespace: default}}, spec: {{selector: {{matchLabels: {{app: web}}}},
  volumeClaimTemplates: [{{metadata: {{name: data}}, spec: {{accessModes: [ReadWriteOnce], resources: {{requests: {{storage: 1Gi}}}}}}}}],
  template: {{metadata: {{labels: {{app: web}}}}, spec: {{terminationGracePeriodSeconds: 1, securityContext: {{runAsUser: 1000}},
    containers: [{{name: main, image: '{BUSYBOX}', args: [sh, -c, '{script}'], volumeMounts: [{{name: data, mountPath: /data}}]}}]}}}}}}}}"
    );
    apply(&client, &application).await;
    let resolves = async || {
        let service = client.get(&ObjectId::new("", "Service", "default", "web")).await.unwrap().unwrap();
        let answer = cluster.kubectl("exec web-0 -- busybox nslookup -type=a web.default.svc.cluster.local").await;
        answer.stdout.contains(&format!("Address: {}", service.text("/spec/clusterIP")))
    };
    eventually("CoreDNS answers", resolves).await;
    let read = async || cluster.kubectl("exec web-0 -- busybox cat /data/index.html").await.stdout;
    let first = read().await;
    assert_eq!(first.trim().len(), 36);
    cluster.kubectl("delete pod web-0").await.expect(0, "");
    eventually("the new pod has the same data", async || read().await == first).await;

    cluster.start(1).await;
    assert_eq!(names(&client, Query::all("", "PersistentVolume")).await.len(), 11, "ten are free again");
}
