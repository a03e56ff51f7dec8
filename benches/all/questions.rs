//! The commands that people run all day, on a cluster's embedded plane, beside a command that starts that plane.

use std::time::Duration;

use crate::{
    measure::{RUNS, compare, median, time_and_memory},
    support::workspace::{Running, Workspace},
};

/// A second asset directory, which stays local when the cluster's state goes to a bucket.
const LOCAL_COPY: &str = "local-copy";
const QUESTIONS: [(&str, f64); 5] = [
    ("describe cluster", 0.1),
    ("get providers", 0.1),
    ("status --offline", 0.1),
    ("provision --diff", 0.25),
    ("provision", 0.25),
];

/// `options` name a cluster that is up.
pub async fn ask(workspace: &Workspace, options: &str) {
    if !workspace.path(LOCAL_COPY).exists() {
        let mut copy = workspace.command("cp".as_ref());
        Running::start(copy.args(["-a", "clusters/demo", LOCAL_COPY])).finish().await.expect(0, "");
    }
    // It starts the plane and its providers, reads, and stops them.
    let gather = format!("gather --dir {LOCAL_COPY}");
    let commands = Vec::from_iter([gather.as_str()].into_iter().chain(QUESTIONS.map(|(command, _)| command)));
    let mut samples = vec![Vec::new(); commands.len()];
    for _ in 0..RUNS {
        for (command, samples) in commands.iter().zip(&mut samples) {
            let run = workspace.spawn(&format!("{command} {options}"));
            samples.push(time_and_memory(run, Duration::from_millis(20), |_| true).await);
        }
    }
    let medians = |samples: &Vec<(f64, f64)>| {
        (median(samples.iter().map(|(seconds, _)| *seconds)), median(samples.iter().map(|(_, memory)| *memory)))
    };
    let (plane_seconds, plane_memory) = medians(&samples[0]);
    for ((command, target), (seconds, memory)) in QUESTIONS.into_iter().zip(samples[1..].iter().map(medians)) {
        compare(&format!("{command}, against gather"), seconds, plane_seconds, "s", target);
        compare("its memory", memory, plane_memory, "MB", target);
    }
}
