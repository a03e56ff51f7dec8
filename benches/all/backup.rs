//! The memory that a backup of a large etcd takes.

use std::time::{Duration, Instant};

use ctl::{controlplane::connect_to_etcd, pki::Authority, repository::Connectivity};

use crate::{
    measure::compare,
    support::{minio::Minio, server::programs, workspace::Workspace},
};

/// Just within etcd's default quota.
const BYTES: u64 = 2_000_000_000;

/// With noise, which no compression shrinks, under keys that the API server does not load.
async fn fill_etcd(workspace: &Workspace) {
    let mut layout = workspace.json("clusters/local/local/layout.json");
    let authority = Authority::load(serde_json::from_value(layout["etcdAuthority"].take()).unwrap()).unwrap();
    let ports = serde_json::from_value(layout["members"]["local-master-0"].take()).unwrap();
    let (etcd, mut random) = (connect_to_etcd(ports, &authority).await.unwrap(), fastrand::Rng::with_seed(1));
    while etcd.status().await.unwrap().bytes < BYTES {
        let mut noise = vec![0; 1_000_000];
        random.fill(&mut noise);
        etcd.put(format!("/noise/{}", random.u64(..)), noise.into()).await.unwrap();
    }
}

/// In MB, of `ctl` alone. GNU time would give that of its largest child, such as `etcdutl`.
async fn peak_memory(workspace: &Workspace, command: &str) -> f64 {
    let mut run = workspace.spawn(command);
    let (status, mut peak) = (format!("/proc/{}/status", run.pid()), 0.0);
    loop {
        let text = std::fs::read_to_string(&status).unwrap_or_default();
        let line = text.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        peak = line.map_or(peak, |size| size.trim_end_matches("kB").trim().parse::<f64>().unwrap() * 1024.0 / 1e6);
        if let Ok(finished) = tokio::time::timeout(Duration::from_millis(20), run.finish()).await {
            finished.expect(0, "");
            return peak;
        }
    }
}

pub async fn run() {
    let (minio, mut workspace) = (Minio::start().await, Workspace::new().with_programs());
    minio.introduce_to(&mut workspace);
    workspace.patience *= 10;
    workspace.link(&programs().etcdutl(&Connectivity::Online.into()).await.unwrap());
    workspace.write("c.yaml", include_str!("../../examples/local.yaml"));
    workspace.ok("provision -f c.yaml").await;
    fill_etcd(&workspace).await;
    let key = age::pq::Identity::generate();
    let key = age::secrecy::ExposeSecret::expose_secret(&key.to_string()).to_owned();
    for (variable, value) in [("CTL_PASSPHRASE", "correct horse"), ("CTL_AGE_KEY", key.as_str())] {
        workspace.set(variable, value);
        for (verb, flags) in
            [("create", "-f c.yaml --to"), ("verify", "--from"), ("restore", "-f c.yaml --roll-back --yes --from")]
        {
            let started = Instant::now();
            let peak = peak_memory(&workspace, &format!("backup {verb} {flags} s3://bucket/b")).await;
            compare(
                &format!("backup {verb} of 2 GB with {variable} ({:.0?})", started.elapsed()),
                peak,
                150.0,
                "MB",
                1.0,
            );
        }
        workspace.environment.pop();
    }
    workspace.ok("destroy -f c.yaml --yes").await;
}
