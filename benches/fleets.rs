//! How time, requests, watches and memory grow with the work, and how soon a run starts and stops.
//! See `docs/reference/performance.md`.

#[path = "../tests/support/mod.rs"]
mod support;

use std::time::{Duration, Instant};

use ctl::capi::Contract;
use rustix::process::Signal;
use support::{
    median,
    provider::{Cloud, DESTROY, PROVISION, Scene, write_machine},
    proxy::WatchFault,
    workspace::{Running, Workspace},
};

/// Prints a row of the table.
async fn measure(workspace: &Workspace, scene: Option<&Scene>, work: &str, arguments: &str) {
    scene.inspect(|scene| drop((scene.proxy.take_writes(), scene.proxy.take_most_watches())));
    let mut command = workspace.command("/usr/bin/time".as_ref());
    command.args(["-f", "%e %U %S %M", "-o", "cost"]).arg(&workspace.binary).args(arguments.split_whitespace());
    Running::start(&mut command).finish().await.expect(0, "");
    let cost = Vec::from_iter(workspace.read("cost").split_whitespace().map(|number| number.parse::<f64>().unwrap()));
    let traffic = scene.map(|scene| format!(" {} | {} |", scene.proxy.calls().len(), scene.proxy.take_most_watches()));
    println!(
        "| {work} | {:.2} s | {:.2} s | {:.0} MB |{}",
        cost[0],
        cost[1] + cost[2],
        cost[3] / 1024.0,
        traffic.unwrap_or_default()
    );
}

async fn growth() {
    println!("| Work | Time | CPU | Memory | Requests | Watches at once |");
    for count in [10, 100] {
        let scene = Scene::new(Contract::V1beta2, &format!("clusters-{count}")).await;
        let config = scene.workspace.read("install-config.yaml").replace("[capi]", "[../capi]");
        (0..count).for_each(|at| {
            scene.workspace.write(&format!("fleet/{at}.yaml"), config.replace("demo", &format!("c{at:03}")))
        });
        for (verb, flags) in [("provision", "--wait machines"), ("destroy", "--yes")] {
            measure(
                &scene.workspace,
                Some(&scene),
                &format!("`{verb}`, {count} clusters"),
                &format!("{verb} -f fleet {flags}"),
            )
            .await;
        }
    }
    for count in [100, 1000] {
        let scene = Scene::new(Contract::V1beta2, &format!("machines-{count}")).await;
        (1..count).for_each(|at| write_machine(&scene.workspace, scene.contract, &format!("master-{at}"), "master"));
        for (verb, command) in [("provision", PROVISION), ("destroy", DESTROY)] {
            measure(&scene.workspace, Some(&scene), &format!("`{verb}`, {count} Machines"), command).await;
        }
    }
}

async fn large_files() {
    let Some(data) = support::needs::for_benchmark("CTL_TEST_DATA") else { return };
    let largest = std::fs::read_to_string(data.join("corpus/providers/cluster-api/v1.12.11/core-components.yaml"));
    let (workspace, largest) = (Workspace::new(), largest.unwrap() + "\n---\n");
    for times in [1, 10] {
        workspace.write("large.yaml", largest.repeat(times));
        let work = format!("`generate cluster --from` a file of {:.1} MB", (largest.len() * times) as f64 / 1e6);
        measure(&workspace, None, &work, "generate cluster c -n a --from large.yaml").await;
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

#[tokio::main(flavor = "current_thread")]
async fn main() {
    start_and_stop().await;
    large_files().await;
    growth().await;
}
