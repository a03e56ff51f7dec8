//! The embedded plane with upstream's four providers, and what `provision` adds to their own time.

use std::time::{Duration, Instant};

use ctl::{capi, k8s::Query, manifest, manifest::status::Readiness};
use futures::future::try_join_all;

use crate::{
    measure,
    support::{in_memory, median, needs, server::client_for, workspace::Workspace},
};

const SAMPLES: usize = 3;
const RATIO_TARGET: f64 = 1.1;
const MACHINES: usize = 6;

/// The limit: no check, no stages and no record. Every object is sent at once, and the Machines are watched.
async fn apply_and_watch(workspace: &Workspace, manifests: &str) {
    let client = client_for(&workspace.path("clusters/in-memory/plane/kubeconfig")).await;
    let mut objects = manifest::parse(manifests).unwrap();
    // The in-memory backend cannot reconcile a DevCluster that has no annotation.
    objects.iter_mut().for_each(|object| object.set_annotation("ctl.invalid/benchmark", ""));
    try_join_all(objects.iter().map(|object| client.apply(object))).await.unwrap();
    let mut view = client.view([Query::all(capi::GROUP, "Machine")]);
    let all_running = view.until(|seen| {
        let running = seen.all().filter(|machine| capi::phase(machine) == "Running").count();
        Ok(if running == MACHINES { Readiness::Ready(()) } else { Readiness::Pending(String::new()) })
    });
    all_running.await.unwrap();
}

async fn timed(work: impl Future) -> Duration {
    let started = Instant::now();
    work.await;
    started.elapsed()
}

/// `plane up` with upstream's four providers, beside the released `ctl`.
pub async fn start() {
    let needed = ["CTL_UPSTREAM_BIN", "CTL_TEST_DATA", "CTL_RELEASED_BIN"].map(needs::for_benchmark);
    let [Some(_), Some(_), Some(released)] = needed else { return };
    let (mut ours, mut earlier) = (Vec::new(), Vec::new());
    for is_ours in [true, false].repeat(5) {
        let (workspace, controllers) = in_memory::workspace();
        let program = if is_ours { workspace.binary.clone() } else { released.join("ctl") };
        let up = format!("plane up -f c.yaml --controller-dir {}", controllers.display());
        let seconds = measure::cost(&workspace, &program, &up).await.seconds;
        (if is_ours { &mut ours } else { &mut earlier }).push(seconds);
    }
    let [ours, earlier] = [ours, earlier].map(measure::median);
    measure::compare("the embedded plane, against the released ctl", ours, earlier, "s", 0.75);
}

pub async fn provision() {
    if needs::for_benchmark("CTL_UPSTREAM_BIN").zip(needs::for_benchmark("CTL_TEST_DATA")).is_none() {
        return;
    }
    let without_class = in_memory::EXAMPLE.replace("flavor: in-memory", "from: template.yaml");
    for (title, config) in [("a ClusterClass", in_memory::EXAMPLE), ("two stages", &without_class)] {
        let (mut ours, mut limit) = (Vec::new(), Vec::new());
        for is_ours in [true, false].repeat(SAMPLES) {
            let (workspace, controllers) = in_memory::workspace();
            workspace.write("c.yaml", config);
            workspace.write("template.yaml", include_str!("../../examples/kubeadm/cluster.yaml"));
            let options = format!("-f c.yaml --controller-dir {}", controllers.display());
            if is_ours {
                ours.push(timed(workspace.ok(&format!("provision {options}"))).await);
            } else {
                let manifests = workspace.ok("generate manifests -f c.yaml").await.stdout;
                let plane = timed(workspace.ok(&format!("plane up {options}"))).await;
                let rest =
                    tokio::time::timeout(crate::support::PATIENCE, timed(apply_and_watch(&workspace, &manifests)));
                limit.push(plane + rest.await.expect("the machines never all ran"));
            }
        }
        let [ours, limit] = [ours, limit].map(|times| median(&times).as_secs_f64());
        measure::compare(&format!("provision with {title}, against a bare apply"), ours, limit, "s", RATIO_TARGET);
    }
}
