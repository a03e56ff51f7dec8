//! How fast `provision` reacts, what waiting costs, and how soon a run starts and stops.

use std::time::{Duration, Instant};

use ctl::capi::Contract;
use futures::future::join_all;
use rustix::process::Signal;

use crate::support::{
    median,
    provider::{Cloud, DESTROY, PROVISION, Scene},
    proxy::{Call, WatchFault},
};

const SAMPLES: usize = 15;
const REACTION_TARGET: Duration = Duration::from_millis(250);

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

pub async fn run() {
    start_and_stop().await;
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

async fn start_and_stop() {
    let scene = Scene::new(Contract::V1beta2, "stop").await;
    let mut starts = Vec::new();
    for _ in 0..100 {
        let started = Instant::now();
        assert!(std::process::Command::new(&scene.workspace.binary).arg("version").output().unwrap().status.success());
        starts.push(started.elapsed());
    }
    println!("`version`: median {:.1?} (target 10 ms)", median(&starts));

    scene.provider.direct(|script| script.infrastructure = Cloud::Stalls);
    for is_cut in [false, true] {
        let mut worst = Duration::ZERO;
        for signal in [Signal::INT, Signal::TERM].repeat(3) {
            let mut run = scene.workspace.spawn(&format!("{PROVISION} --dir clusters/{}", fastrand::u32(..)));
            run.until_it_says("[Infrastructure] waiting").await;
            is_cut.then(|| scene.proxy.cut(WatchFault::Dropped));
            let signalled = Instant::now();
            run.signal(signal).await.expect(128 + signal.as_raw(), "");
            worst = worst.max(signalled.elapsed());
            scene.proxy.restore();
            scene.workspace.ok(DESTROY).await;
        }
        println!(
            "from a signal to the exit, with the server {}: worst {worst:.2?} (target 2 s)",
            if is_cut { "down" } else { "up" }
        );
    }
}
