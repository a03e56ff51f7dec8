//! `init`, `upgrade apply` and `generate provider`, beside clusterctl and beside the limit.

use std::{collections::BTreeMap, path::Path, time::Instant};

use ctl::manifest::{self, ObjectId};

use crate::{
    measure::{Cost, RUNS, compare, cost, median},
    support::{
        eventually, exists,
        management::{Management, real_providers},
        needs,
        workspace::Workspace,
    },
};

/// By work and tool.
#[derive(Default)]
struct Samples(BTreeMap<(&'static str, &'static str), Vec<Cost>>);

impl Samples {
    async fn measure(
        &mut self,
        work: &'static str,
        tool: &'static str,
        program: &Path,
        management: &Management,
        arguments: &str,
    ) {
        self.0.entry((work, tool)).or_default().push(cost(&management.workspace, program, arguments).await);
    }

    fn print(&self, work: &'static str, unit: &str, figure: fn(&Cost) -> f64, beside: &'static str, target: f64) {
        let of = |tool| Some(median(self.0.get(&(work, tool))?.iter().map(figure)));
        if let Some((ours, theirs)) = of("ctl").zip(of(beside)) {
            compare(&format!("{work}, against {beside}"), ours, theirs, unit, target);
        }
    }
}

async fn management(name: &str, data: &Path) -> Management {
    let mut management = Management::with_real_providers(name, data).await;
    management.workspace.set("KUBECONFIG", management.server.kubeconfig.display());
    management.workspace.set("CLUSTERCTL_DISABLE_VERSIONCHECK", "true");
    management
}

/// A new server goes on working for a moment after it is ready, and after any large write.
async fn settle() {
    tokio::time::sleep(std::time::Duration::from_secs(3)).await;
}

/// The rendered objects by server-side apply, 8 at a time, with no checks and no order but namespaces first.
async fn limit(management: &Management) -> Cost {
    let mut objects = Vec::new();
    for flag in real_providers("v1.13.5").split(' ').collect::<Vec<_>>().chunks(2) {
        objects.extend(
            manifest::parse(&management.workspace.ok(&format!("generate provider {}", flag.join(" "))).await.stdout)
                .unwrap(),
        );
    }
    let (namespaces, rest): (Vec<_>, Vec<_>) = objects.iter().partition(|object| object.kind() == "Namespace");
    let client = management.server.client().await;
    settle().await;
    let started = Instant::now();
    for wave in [namespaces, rest] {
        futures::future::try_join_all(wave.into_iter().map(|object| client.apply(object))).await.unwrap();
    }
    Cost { seconds: started.elapsed().as_secs_f64(), ..Cost::default() }
}

pub async fn run() {
    let Some(data) = needs::for_benchmark("CTL_TEST_DATA") else { return };
    let clusterctl = needs::for_benchmark("CTL_UPSTREAM_BIN").map(|folder| ("clusterctl", folder.join("clusterctl")));
    let tools: Vec<_> = [("ctl", Workspace::new().binary.clone())].into_iter().chain(clusterctl).collect();
    let on = |verb: &str, version: &str| format!("{verb} {} --wait-providers=false", real_providers(version));
    let mut samples = Samples::default();
    for run in 0..RUNS {
        let sample = limit(&management(&format!("bench-limit-{run}"), &data).await).await;
        samples.0.entry(("init", "a bare apply")).or_default().push(sample);
        for (tool, program) in &tools {
            let cluster = management(&format!("bench-init-{tool}-{run}"), &data).await;
            settle().await;
            samples
                .measure("generate provider", tool, program, &cluster, "generate provider --core cluster-api:v1.13.5")
                .await;
            samples.measure("init", tool, program, &cluster, &on("init", "v1.13.5")).await;
            settle().await;
            eventually("clusterctl's probe is gone", async || {
                !exists(&cluster.client, &ObjectId::namespace("cert-manager-test")).await
            })
            .await;
            samples.measure("repeated init", tool, program, &cluster, &on("init", "v1.13.5")).await;
            drop(cluster);

            let cluster = management(&format!("bench-upgrade-{tool}-{run}"), &data).await;
            samples.measure("preparation", tool, program, &cluster, &on("init", "v1.12.11")).await;
            settle().await;
            samples.measure("upgrade apply", tool, program, &cluster, &on("upgrade apply", "v1.13.5")).await;
        }
    }
    samples.print("init", "s", |cost| cost.seconds, "a bare apply", 1.15);
    for (work, of_time, of_memory) in [
        ("init", 0.22, 0.6),
        ("repeated init", 0.1, 0.6),
        ("generate provider", 0.06, 0.6),
        ("upgrade apply", 0.25, 0.45),
    ] {
        samples.print(work, "s", |cost| cost.seconds, "clusterctl", of_time);
        samples.print(work, "MB", |cost| cost.megabytes, "clusterctl", of_memory);
    }
}
