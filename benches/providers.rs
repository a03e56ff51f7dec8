//! `init`, `upgrade apply` and `generate provider`, beside clusterctl and beside the limit. See `docs/reference/performance.md`.

#[path = "../tests/support/mod.rs"]
mod support;

use std::{collections::BTreeMap, path::Path, time::Instant};

use ctl::manifest::{self, ObjectId};
use support::{
    eventually, exists,
    management::{Management, real_providers},
    needs,
    workspace::Running,
};

const RUNS: usize = 3;

#[derive(Clone, Copy, Default)]
struct Sample {
    seconds: f64,
    megabytes: f64,
}

#[derive(Default)]
struct Samples(BTreeMap<(&'static str, &'static str), Vec<Sample>>);

impl Samples {
    async fn measure(
        &mut self,
        work: &'static str,
        tool: &'static str,
        program: &Path,
        management: &Management,
        arguments: &str,
    ) {
        let workspace = &management.workspace;
        let mut command = workspace.command(Path::new("/usr/bin/time"));
        command.args(["-f", "%M", "-o", "memory"]).arg(program).args(arguments.split_whitespace());
        command.env("KUBECONFIG", &management.server.kubeconfig).env("CLUSTERCTL_DISABLE_VERSIONCHECK", "true");
        let started = Instant::now();
        Running::start(&mut command).finish().await.expect(0, "");
        let sample = Sample {
            seconds: started.elapsed().as_secs_f64(),
            megabytes: workspace.read("memory").trim().parse::<f64>().unwrap() / 1024.0,
        };
        self.0.entry((work, tool)).or_default().push(sample);
    }

    fn median(&self, work: &'static str, tool: &'static str, figure: fn(&Sample) -> f64) -> Option<f64> {
        let mut figures: Vec<f64> = self.0.get(&(work, tool))?.iter().map(figure).collect();
        figures.sort_by(f64::total_cmp);
        Some(figures[figures.len() / 2])
    }

    fn print(&self, work: &'static str, unit: &str, figure: fn(&Sample) -> f64, beside: &'static str, target: f64) {
        let ours = self.median(work, "ctl", figure).unwrap();
        let comparison = self.median(work, beside, figure).map(|theirs| {
            format!(
                "{beside} {theirs:.2} {unit}, share {:.2} ({} {target})",
                ours / theirs,
                if ours / theirs <= target { "within" } else { "MISSES" }
            )
        });
        println!("{work:18} ctl {ours:6.2} {unit:2}  {}", comparison.unwrap_or_default());
    }
}

/// A new server goes on working for a moment after it is ready, and after any large write.
async fn settle() {
    tokio::time::sleep(std::time::Duration::from_secs(3)).await;
}

/// The rendered objects by server-side apply, 8 at a time, with no checks and no order but namespaces first.
async fn limit(management: &Management) -> Sample {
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
    Sample { seconds: started.elapsed().as_secs_f64(), ..Sample::default() }
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let Some(data) = needs::for_benchmark("CTL_TEST_DATA") else { return };
    let clusterctl = needs::for_benchmark("CTL_UPSTREAM_BIN").map(|folder| ("clusterctl", folder.join("clusterctl")));
    let tools: Vec<_> = [("ctl", env!("CARGO_BIN_EXE_ctl").into())].into_iter().chain(clusterctl).collect();
    let on = |verb: &str, version: &str| format!("{verb} {} --wait-providers=false", real_providers(version));
    let mut samples = Samples::default();
    for run in 0..RUNS {
        let sample = limit(&Management::with_real_providers(&format!("bench-limit-{run}"), &data).await).await;
        samples.0.entry(("init", "limit")).or_default().push(sample);
        for (tool, program) in &tools {
            let management = Management::with_real_providers(&format!("bench-init-{tool}-{run}"), &data).await;
            settle().await;
            samples
                .measure(
                    "generate provider",
                    tool,
                    program,
                    &management,
                    "generate provider --core cluster-api:v1.13.5",
                )
                .await;
            samples.measure("init", tool, program, &management, &on("init", "v1.13.5")).await;
            settle().await;
            eventually("clusterctl's probe is gone", async || {
                !exists(&management.client, &ObjectId::namespace("cert-manager-test")).await
            })
            .await;
            samples.measure("repeated init", tool, program, &management, &on("init", "v1.13.5")).await;
            drop(management);

            let management = Management::with_real_providers(&format!("bench-upgrade-{tool}-{run}"), &data).await;
            samples.measure("preparation", tool, program, &management, &on("init", "v1.12.11")).await;
            settle().await;
            samples.measure("upgrade apply", tool, program, &management, &on("upgrade apply", "v1.13.5")).await;
        }
    }
    samples.print("init", "s", |sample| sample.seconds, "limit", 1.25);
    for (work, target) in [("init", 0.5), ("repeated init", 0.3), ("upgrade apply", 0.4), ("generate provider", 0.15)] {
        samples.print(work, "s", |sample| sample.seconds, "clusterctl", target);
        samples.print(work, "MB", |sample| sample.megabytes, "clusterctl", 0.6);
    }
}
