//! Platform `ssh` against a script of the same commands, and its checks of 5 and of 50 hosts.

use std::time::{Duration, Instant};

use futures::future::join_all;

use crate::support::{
    hosts::{TestHosts, etcd_tag},
    median, needs,
    server::programs,
    workspace::Running,
};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const SAMPLES: usize = 3;
const CLUSTER_TARGET: f64 = 1.2;
const CHECKS_TARGET: f64 = 3.0;

fn compare(title: &str, ours: &[Duration], other: &[Duration], target: f64) {
    let [ours, other] = [ours, other].map(|times| median(times).as_secs_f64());
    crate::measure::compare(title, ours, other, "s", target);
}

async fn cluster(is_ours: bool) -> Duration {
    let version = programs().version.to_string();
    let mut hosts = TestHosts::new(&[&version]).await;
    let mut config = hosts.with_kubeadm(&["control-plane", "worker"]).await;
    hosts.use_version(&mut config, &version).await;
    let workspace = &hosts.workspace;
    workspace.write("c.yaml", config.to_string());
    let options = format!("-f c.yaml --controller-dir {}", needs::upstream_bin().display());
    let started = Instant::now();
    if is_ours {
        let result = workspace.ok(&format!("provision {options} --wait nodes -o json")).await.json();
        println!("  stages: {}", result["stages"]);
        let elapsed = started.elapsed();
        crate::questions::ask(workspace, &options).await;
        crate::remote_state::ask(&mut hosts.workspace, &options).await;
        return elapsed;
    }
    workspace.ok(&format!("plane up {options}")).await;
    let plane = started.elapsed();
    workspace.ok("plane down --dir clusters/demo").await;
    let mut script = workspace.command(format!("{ROOT}/tests/fixtures/ssh/by-hand").as_ref());
    let images = config["platform"]["ssh"]["images"][0].as_str().unwrap();
    script.args([".cache/ctl/programs", &format!("{ROOT}/templates/ssh"), images, &version, &etcd_tag()]);
    let started = Instant::now();
    Running::start(&mut script).finish().await.expect(0, "");
    println!("  the plane's start {plane:.1?}, the script {:.1?}", started.elapsed());
    plane + started.elapsed()
}

/// The stage `Hosts` of a run that ends there, and the time that logging in to them all takes by itself.
async fn checks(count: usize) -> [Vec<Duration>; 2] {
    let mut hosts = TestHosts::new(&[]).await;
    let pools = Vec::from_iter((0..count).map(|index| if index == 0 { "control-plane" } else { "worker" }));
    let mut config = hosts.with_kubeadm(&pools).await;
    config["kubernetesVersion"] = programs().version.to_string().into();
    let (workspace, mut times) = (&hosts.workspace, [Vec::new(), Vec::new()]);
    workspace.write("c.yaml", config.to_string());
    for _ in 0..SAMPLES {
        let said = workspace.ok("provision -f c.yaml --dry-run").await.stderr;
        times[0].push(Duration::from_secs_f64(crate::measure::seconds_of_step(&said, "Check the hosts")));

        let log_in = async |number| {
            let mut ssh = workspace.command(&workspace.path("bin/ssh"));
            Running::start(ssh.args([&format!("admin@192.0.2.{number}"), "sudo", "true"])).finish().await.expect(0, "")
        };
        let started = Instant::now();
        join_all((11..11 + count).map(log_in)).await;
        times[1].push(started.elapsed());
    }
    times
}

fn has_what_it_needs() -> bool {
    needs::for_benchmark("CTL_UPSTREAM_BIN").zip(needs::for_benchmark("CTL_TEST_DATA")).is_some()
}

pub async fn of_checks() {
    if has_what_it_needs() {
        let ([few, few_logins], [many, many_logins]) = (checks(5).await, checks(50).await);
        compare("checks of 50 hosts, against 5", &many, &few, CHECKS_TARGET);
        compare("`ssh HOST sudo true` on 50 hosts, against 5", &many_logins, &few_logins, CHECKS_TARGET);
    }
}

pub async fn of_a_cluster() {
    if has_what_it_needs() {
        let (ours, by_hand) = (cluster(true).await, cluster(false).await);
        compare("a cluster of 1 + 1, against the plane's start and a script", &[ours], &[by_hand], CLUSTER_TARGET);
    }
}
