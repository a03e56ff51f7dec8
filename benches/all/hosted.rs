//! Six hosted control planes on one datastore: the time and memory of each, and the API server's own share of the time.

use std::time::{Duration, Instant};

use ctl::{
    k8s::{Access, Client, Query},
    manifest::ObjectId,
};

use crate::support::{eventually, median, nodes::RealCluster, server::programs};

const TENANTS: usize = 6;
const TARGET: f64 = 1.4;

/// From the API server's first line of log until it says, asked at its pod's address, that it is ready.
async fn own_start(client: &Client, name: &str) -> Duration {
    let pods = Query::all("", "Pod").within("default").labelled("ctl.cluster.x-k8s.io/control-plane", name);
    let mut view = client.view([pods]);
    let with_address = view.until(|seen| {
        use ctl::manifest::status::Readiness::{Pending, Ready};
        Ok(seen.all().find(|pod| pod.has("/status/podIP")).cloned().map_or(Pending(String::new()), Ready))
    });
    let pod = with_address.await.unwrap();
    let secret = client.get(&ObjectId::secret("default", &format!("{name}-kubeconfig"))).await.unwrap().unwrap();
    let mut access = Access::from_secret(&secret.secret_text("value").unwrap()).await.unwrap();
    access.config.cluster_url = format!("https://{}:6443", pod.text("/status/podIP")).parse().unwrap();
    access.config.tls_server_name = Some("kubernetes".into());
    let direct = Client::new(&access).unwrap();
    eventually("the API server is ready", async || {
        tokio::time::sleep(Duration::from_millis(80)).await;
        direct.probe("/readyz").await.is_ok()
    })
    .await;
    let ready = jiff::Timestamp::now();
    let path = format!(
        "/api/v1/namespaces/default/pods/{}/log?container=kube-apiserver&timestamps=true&limitBytes=100",
        pod.name()
    );
    let began: jiff::Timestamp = client.text(&path).await.unwrap().split(' ').next().unwrap().parse().unwrap();
    ready.duration_since(began).unsigned_abs()
}

/// In MB, of the containers that `picks` by their names.
async fn memory(client: &Client, picks: impl Fn(&str) -> bool) -> u64 {
    let summary = client.peek("/api/v1/nodes/local-workers-worker-0/proxy/stats/summary").await.unwrap();
    let containers =
        summary["pods"].as_array().unwrap().iter().filter_map(|pod| pod["containers"].as_array()).flatten();
    let chosen = containers.filter(|container| picks(container["name"].as_str().unwrap()));
    chosen.filter_map(|container| container["memory"]["rssBytes"].as_u64()).sum::<u64>() / 1_000_000
}

pub async fn run() {
    let mut cluster = RealCluster::prepare();
    cluster.add_etcd().await;
    cluster.add_control_plane(programs()).await;
    let (client, workspace) = (cluster.start(1).await, &cluster.workspace);
    let service = format!(
        "{{type: NodePort, address: {}}}\n    datastore: {{hostPath: /var/lib/etcd}}",
        RealCluster::node_address(&client).await
    );
    let config = include_str!("../../examples/hosted.yaml")
        .replace("{type: LoadBalancer}", &service)
        .replace("replicas: 2", "replicas: 1");
    let (mut whole, mut own) = (Vec::new(), Vec::new());
    println!("tenant\tprovision\tAPI server\tratio\tpods, in all\tetcd");
    // The first also deploys the datastore.
    for name in (1..=TENANTS).map(|number| format!("t{number}")) {
        workspace.write("c.yaml", config.replace("name: hosted", &format!("name: {name}")));
        let provision = async {
            let started = Instant::now();
            workspace.ok("provision -f c.yaml").await;
            started.elapsed()
        };
        let (took, of_server) = tokio::join!(provision, own_start(&client, &name));
        // Its controllers finish starting, and the kubelet measures again.
        tokio::time::sleep(Duration::from_secs(12)).await;
        let (pods, etcd) = (memory(&client, |name| name != "etcd").await, memory(&client, |name| name == "etcd").await);
        println!("{name}\t{took:.1?}\t{of_server:.1?}\t{:.2}\t{pods} MB\t{etcd} MB", took.div_duration_f64(of_server));
        whole.push(took);
        own.push(of_server);
    }
    let [warm, own] = [whole, own].map(|times| median(&times[1..]).as_secs_f64());
    crate::measure::compare("on a warm datastore, against the API server's start", warm, own, "s", TARGET);
}
