//! The embedded plane with upstream's four providers, and what `provision` adds to their own time. See
//! `docs/reference/performance.md`.

#[path = "../tests/support/mod.rs"]
mod support;

use std::time::{Duration, Instant};

use ctl::{capi, k8s::Query, manifest, manifest::status::Readiness};
use futures::future::try_join_all;
use support::{in_memory, median, needs, server::client_for, workspace::Workspace};

const SAMPLES: usize = 3;
const PLANE_TARGET: Duration = Duration::from_secs(15);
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

#[tokio::main(flavor = "current_thread")]
async fn main() {
    if needs::for_benchmark("CTL_UPSTREAM_BIN").zip(needs::for_benchmark("CTL_TEST_DATA")).is_none() {
        return;
    }
    let without_class = in_memory::EXAMPLE.replace("flavor: in-memory", "from: template.yaml");
    let mut planes = Vec::new();
    for (title, config) in [("a ClusterClass", in_memory::EXAMPLE), ("two stages", &without_class)] {
        if std::env::args().skip(1).any(|wanted| !wanted.starts_with('-') && !title.contains(&wanted)) {
            continue;
        }
        let (mut ours, mut limit) = (Vec::new(), Vec::new());
        for is_ours in [true, false].repeat(SAMPLES) {
            let (workspace, controllers) = in_memory::workspace();
            workspace.write("c.yaml", config);
            workspace.write("template.yaml", include_str!("../examples/kubeadm/cluster.yaml"));
            let options = format!("-f c.yaml --controller-dir {}", controllers.display());
            if is_ours {
                ours.push(timed(workspace.ok(&format!("provision {options}"))).await);
            } else {
                let manifests = workspace.ok("generate manifests -f c.yaml").await.stdout;
                let plane = timed(workspace.ok(&format!("plane up {options}"))).await;
                let rest = tokio::time::timeout(support::PATIENCE, timed(apply_and_watch(&workspace, &manifests)));
                limit.push(plane + rest.await.expect("the machines never all ran"));
                planes.push(plane);
            }
        }
        let ratio = median(&ours).as_secs_f64() / median(&limit).as_secs_f64();
        let verdict = if ratio <= RATIO_TARGET { "within" } else { "MISSES" };
        println!("{title}: provision {ours:.1?}, plane up + apply + watch {limit:.1?}");
        println!("{title}: ratio of the medians {ratio:.2} ({verdict} the target of {RATIO_TARGET})");
    }
    let verdict = if planes.iter().all(|plane| *plane <= PLANE_TARGET) { "within" } else { "MISSES" };
    println!(
        "plane with four providers: median {:.1?} of {planes:.1?} ({verdict} the target of {PLANE_TARGET:?})",
        median(&planes)
    );
}
