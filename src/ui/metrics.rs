//! `--metrics-file`: how a run ended and how long it took, in Prometheus' text format.

use std::{collections::BTreeMap, time::Duration};

use crate::plan::Timing;

const BUCKETS: [u32; 16] = [1, 2, 5, 10, 15, 20, 30, 45, 60, 90, 120, 180, 300, 600, 1200, 1800];

pub struct Run<'a> {
    pub command: &'a str,
    pub exit_code: u8,
    pub elapsed: Duration,
    pub ended: jiff::Timestamp,
    /// In a fleet, a stage comes once for each cluster.
    pub stages: &'a [Timing],
}

fn quoted(value: &str) -> String {
    format!("\"{}\"", value.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"))
}

fn heading(name: &str, kind: &str, help: &str) -> String {
    format!("# HELP {name} {help}\n# TYPE {name} {kind}\n")
}

impl Run<'_> {
    pub fn render(&self) -> String {
        let command = format!("command={}", quoted(self.command));
        let gauges = [
            ("ctl_run_success", "Whether the run succeeded.", f64::from(self.exit_code == 0)),
            ("ctl_run_exit_code", "The exit code of the run.", self.exit_code.into()),
            ("ctl_run_duration_seconds", "How long the run took.", self.elapsed.as_secs_f64()),
            ("ctl_run_end_timestamp_seconds", "When the run ended.", self.ended.as_duration().as_secs_f64()),
        ];
        let mut text: String = gauges
            .map(|(name, help, value)| format!("{}{name}{{{command}}} {value}\n", heading(name, "gauge", help)))
            .concat();

        let mut stages: BTreeMap<String, Vec<&Timing>> = BTreeMap::new();
        for timing in self.stages {
            stages.entry(format!("{command},stage={}", quoted(&timing.stage))).or_default().push(timing);
        }
        text += &heading("ctl_stage_unfinished", "gauge", "How often the stage began and did not reach its end.");
        for (labels, timings) in &stages {
            let unfinished = timings.iter().filter(|timing| !timing.is_finished).count();
            text += &format!("ctl_stage_unfinished{{{labels}}} {unfinished}\n");
        }
        const READY: &str = "ctl_stage_ready_seconds";
        text += &heading(READY, "histogram", "Time until the stage was ready. An unfinished stage is not counted.");
        for (labels, timings) in &stages {
            let finished = timings.iter().filter(|timing| timing.is_finished);
            let seconds = Vec::from_iter(finished.map(|timing| timing.elapsed.as_secs_f64()));
            for bound in BUCKETS {
                let within = seconds.iter().filter(|seconds| **seconds <= bound.into()).count();
                text += &format!("{READY}_bucket{{{labels},le=\"{bound}\"}} {within}\n");
            }
            let count = seconds.len();
            let sum = seconds.iter().fold(0.0, |sum, seconds| sum + seconds);
            text += &format!("{READY}_bucket{{{labels},le=\"+Inf\"}} {count}\n");
            text += &format!("{READY}_sum{{{labels}}} {sum}\n{READY}_count{{{labels}}} {count}\n");
        }
        text
    }
}
