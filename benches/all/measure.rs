//! What a command costs, and a figure beside its target.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use crate::support::workspace::{Running, Workspace};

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
