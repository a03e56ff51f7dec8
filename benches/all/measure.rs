//! What a command costs, and a figure beside its target.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use crate::support::workspace::{Running, Workspace};

pub const RUNS: usize = 5;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub seconds: f64,
    pub cpu_seconds: f64,
    /// The peak resident size.
    pub megabytes: f64,
}

pub async fn cost(workspace: &Workspace, program: &Path, arguments: &str) -> Cost {
    let mut command = workspace.command("/usr/bin/time".as_ref());
    command.args(["-f", "%U %S %M", "-o", "cost"]).arg(program).args(arguments.split_whitespace());
    let started = Instant::now();
    Running::start(&mut command).with_patience(Duration::from_mins(30)).finish().await.expect(0, "");
    let seconds = started.elapsed().as_secs_f64();
    let told = Vec::from_iter(workspace.read("cost").split_whitespace().map(|number| number.parse::<f64>().unwrap()));
    Cost { seconds, cpu_seconds: told[0] + told[1], megabytes: told[2] / 1024.0 }
}

pub fn median(figures: impl IntoIterator<Item = f64>) -> f64 {
    let mut figures = Vec::from_iter(figures);
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

/// Prints a row. `target` is the most that `ours / other` may be.
pub fn compare(work: &str, ours: f64, other: f64, unit: &str, target: f64) {
    let ratio = ours / other;
    let verdict = if ratio <= target { "within" } else { "MISSES" };
    println!("{work:58} {ours:7.2} to {other:7.2} {unit:2}  ratio {ratio:5.2}  {verdict} {target}");
}

/// In MB, of a process and those below it that `counts` picks by name. What they share counts once.
pub fn memory_of(pid: &str, counts: fn(&str) -> bool) -> f64 {
    let read = |file: &str| std::fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap_or_default();
    if !counts(read("comm").trim()) {
        return 0.0;
    }
    let rollup = read("smaps_rollup");
    let own =
        rollup.lines().find_map(|line| line.strip_prefix("Pss:")?.trim_end_matches("kB").trim().parse::<f64>().ok());
    let tasks = std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let children =
        String::from_iter(tasks.filter_map(|task| std::fs::read_to_string(task.path().join("children")).ok()));
    let below: f64 = children.split_whitespace().map(|child| memory_of(child, counts)).sum();
    own.unwrap_or_default() * 1024.0 / 1e6 + below
}

/// The seconds, and the peak of [`memory_of`], which is sampled after each `pause`.
pub async fn time_and_memory(mut run: Running, pause: Duration, counts: fn(&str) -> bool) -> (f64, f64) {
    let (started, pid, mut peak) = (Instant::now(), run.pid().to_string(), 0.0);
    loop {
        peak = memory_of(&pid, counts).max(peak);
        if let Ok(finished) = tokio::time::timeout(pause, run.finish()).await {
            finished.expect(0, "");
            return (started.elapsed().as_secs_f64(), peak);
        }
    }
}

/// As a run's log tells it.
pub fn seconds_of_step(log: &str, step: &str) -> f64 {
    let seconds = log.lines().find_map(|line| line.split_once(&format!("{step}: done in "))?.1.strip_suffix('s'));
    seconds.unwrap().parse().unwrap()
}
