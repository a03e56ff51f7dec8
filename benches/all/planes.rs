//! An isolated plane with upstream's four controllers.

use std::time::{Duration, Instant};

use crate::support::{
    in_memory::IMAGES,
    management::{real_providers, write_config},
    median, needs,
    nodes::RealCluster,
    server::programs,
};

const SAMPLES: usize = 3;
const TARGET: Duration = Duration::from_secs(30);

pub async fn run() {
    let Some((controllers, data)) = needs::for_benchmark("CTL_UPSTREAM_BIN").zip(needs::for_benchmark("CTL_TEST_DATA"))
    else {
        return;
    };
    let mut cluster = RealCluster::prepare();
    cluster.add_etcd().await;
    cluster.add_control_plane(programs()).await;
    for (label, image) in IMAGES {
        cluster.add_image(image, &controllers.join(label), "/manager").await;
    }
    cluster.start(1).await;
    let workspace = &cluster.workspace;
    write_config(workspace, &data.join("corpus/providers"), "docker", "latest", "");
    workspace.ok(&format!("bundle create {} --cert-manager builtin --output b.yaml", real_providers("v1.13.5"))).await;
    let mut times = Vec::new();
    // The first also deploys the datastore.
    for run in 0..=SAMPLES {
        let started = Instant::now();
        let made =
            workspace.ok(&format!("plane create p{run} --bundle b.yaml --host-path /var/lib/etcd -o json")).await;
        times.push(started.elapsed());
        let started = Instant::now();
        workspace.ok(&format!("plane delete p{run} --yes")).await;
        println!("ready in {:.1?}, deleted in {:.1?}: {}", times[run], started.elapsed(), made.json()["stages"]);
    }
    let verdict = if times.iter().all(|time| *time <= TARGET) { "within" } else { "MISSES" };
    println!(
        "on a warm datastore: median {:.1?}; the worst of all is {verdict} the target of {TARGET:?}",
        median(&times[1..])
    );
}
