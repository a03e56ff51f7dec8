//! A local cluster from nothing, beside the start of one API server.

use std::time::Instant;

use ctl::{
    controlplane::{Component, Member, Ports, Purpose, Trust},
    pki::{self, Authority, KeyType},
    process::{Restart, Supervisor},
};

use crate::{
    measure::{RUNS, compare, cost, median},
    support::{server::programs, workspace::Workspace},
};

/// From the start of a local cluster's API server, on an etcd that is up, until `/readyz` answers.
async fn one_api_server() -> f64 {
    let (folder, ports) = (tempfile::tempdir().unwrap(), Ports::allocate().unwrap());
    let [cluster, etcd, front_proxy] = ["a", "b", "c"].map(|name| Authority::generate(name, KeyType::Ecdsa).unwrap());
    let member = Member {
        name: "alone".into(),
        folder: folder.path().into(),
        ports,
        peers: vec![("alone".into(), ports.etcd_peer)],
        purpose: Purpose::Workload { service_network: "10.96.0.0/16".into() },
        programs: programs().clone(),
        trust: Trust { cluster, etcd, front_proxy, service_account_key: pki::signing_key().unwrap() },
    };
    let (mut supervisor, mut started) = (Supervisor::new(|death| panic!("{death}")), Instant::now());
    for component in [Component::Etcd, Component::ApiServer] {
        let server = member.prepare(component).unwrap();
        started = Instant::now();
        supervisor.start(server, Restart::Never).unwrap();
        member.until_healthy(component, || Ok(())).await.unwrap();
    }
    let seconds = started.elapsed().as_secs_f64();
    supervisor.stop().await;
    seconds
}

pub async fn run() {
    let (mut alone, mut first, mut again) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..RUNS {
        alone.push(one_api_server().await);
        let workspace = Workspace::new().with_programs();
        workspace.write("local.yaml", include_str!("../../examples/local.yaml"));
        for samples in [&mut first, &mut again] {
            samples.push(cost(&workspace, &workspace.binary, "provision -f local.yaml").await.seconds);
        }
    }
    compare("a local cluster, against one API server's start", median(first), median(alone), "s", 1.6);
    println!("the same again, with nothing to change: {:.2} s", median(again));
}
