//! A hosted control plane on a warm datastore, and the API server's own share of its time. See `docs/reference/performance.md`.

#[path = "../tests/support/mod.rs"]
mod support;

use std::time::{Duration, Instant};

use ctl::{
    k8s::{Access, Client, Query},
    manifest::ObjectId,
};
use support::{eventually, median, nodes::RealCluster, server::programs};

const SAMPLES: usize = 5;
const TARGET: Duration = Duration::from_secs(12);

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

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let mut cluster = RealCluster::prepare();
    cluster.add_etcd().await;
    cluster.add_control_plane(programs()).await;
    let (client, workspace) = (cluster.start(1).await, &cluster.workspace);
    let service = format!(
        "{{type: NodePort, address: {}}}\n    datastore: {{hostPath: /var/lib/etcd}}",
        RealCluster::node_address(&client).await
    );
    let config = include_str!("../examples/hosted.yaml")
        .replace("{type: LoadBalancer}", &service)
        .replace("replicas: 2", "replicas: 1");
    let (mut whole, mut own) = (Vec::new(), Vec::new());
    // The first also deploys the datastore.
    for name in (0..=SAMPLES).map(|run| format!("t{run}")) {
        workspace.write("c.yaml", config.replace("name: hosted", &format!("name: {name}")));
        let provision = async {
            let started = Instant::now();
            workspace.ok("provision -f c.yaml").await;
            started.elapsed()
        };
        let (took, of_server) = tokio::join!(provision, own_start(&client, &name));
        whole.push(took);
        own.push(of_server);
        workspace.ok(&format!("destroy cluster {name} --yes")).await;
    }
    let (warm, own) = (&whole[1..], &own[1..]);
    let verdict = if median(warm) <= TARGET { "within" } else { "MISSES" };
    println!("with the datastore to deploy: {:.1?}", whole[0]);
    println!("on a warm datastore: median {:.1?} of {warm:.1?} ({verdict} the target of {TARGET:?})", median(warm));
    println!("the API server's own start: median {:.1?} of {own:.1?}", median(own));
}
