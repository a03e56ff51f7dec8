//! How fast `provision` reacts, what waiting costs, and how long a local cluster takes. See `docs/reference/performance.md`.

#[path = "../tests/support/mod.rs"]
mod support;

use std::time::{Duration, Instant};

use ctl::capi::Contract;
use futures::future::join_all;
use support::{
    provider::{Cloud, PROVISION, Scene},
    proxy::Call,
    workspace::Workspace,
};

const SAMPLES: usize = 15;
const REACTION_TARGET: Duration = Duration::from_millis(250);
const LOCAL_TARGET: Duration = Duration::from_secs(20);

/// Holds the infrastructure back for `delay`. Returns the time from its readiness to our next write, and all requests.
async fn held_run(contract: Contract, namespace: String, delay: Duration) -> (Duration, Vec<Call>) {
    let scene = Scene::new(contract, &namespace).await;
    scene.provider.direct(|script| script.infrastructure = Cloud::Stalls);
    let mut run = scene.workspace.spawn(PROVISION);
    run.until_it_says("Wait for the infrastructure").await;
    tokio::time::sleep(delay).await;
    scene.provider.direct(|script| script.infrastructure = Cloud::Works);
    run.finish().await.expect(0, "");
    let readied = scene.provider.readied.lock().unwrap()[0];
    let calls = scene.proxy.calls();
    (calls.iter().find(|call| call.is_write() && call.at > readied).unwrap().at - readied, calls)
}

fn spread(mut samples: Vec<Duration>, target: Duration) -> String {
    samples.sort();
    let (median, worst) = (samples[samples.len() / 2], samples[samples.len() - 1]);
    format!(
        "median {median:.1?}, worst {worst:.1?} of {} ({} the target of {target:?})",
        samples.len(),
        if worst < target { "within" } else { "MISSES" }
    )
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let (mut first, mut again) = (Vec::new(), Vec::new());
    for _ in 0..3 {
        let workspace = Workspace::new().with_programs();
        workspace.write("local.yaml", include_str!("../examples/local.yaml"));
        for samples in [&mut first, &mut again] {
            let started = Instant::now();
            workspace.ok("provision -f local.yaml").await;
            samples.push(started.elapsed());
        }
    }
    println!("local cluster, from nothing: {}", spread(first, LOCAL_TARGET));
    println!("local cluster, second run:   {}", spread(again, LOCAL_TARGET));

    for contract in [Contract::V1beta1, Contract::V1beta2] {
        let mut samples = Vec::new();
        for sample in 0..SAMPLES {
            samples.push(held_run(contract, format!("reaction-{sample}"), Duration::from_secs(1)).await.0);
        }
        println!("status change to next write, {contract}: {}", spread(samples, REACTION_TARGET));
    }

    let waits = [1, 5, 15, 120];
    let runs =
        waits.map(|seconds| held_run(Contract::V1beta2, format!("wait-{seconds}"), Duration::from_secs(seconds)));
    for (seconds, (_, calls)) in waits.iter().zip(join_all(runs).await) {
        let renewals = calls.iter().filter(|call| call.method == "PUT" && call.path.contains("/leases/")).count();
        println!(
            "a whole provision that waits {seconds:>3} s: {} requests, and {renewals} renewals of its lock",
            calls.len() - renewals
        );
    }
}
