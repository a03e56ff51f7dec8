//! Many charts, and an add-on with many objects.

use std::time::{Duration, Instant};

use crate::{
    measure::compare,
    support::workspace::{Running, Workspace},
};

const PROVISION: &str = "provision -f c.yaml --yes --timeout 1h";

fn local(addons: &[String]) -> String {
    format!("{}addons: [{}]", include_str!("../../examples/local.yaml"), addons.join(", "))
}

/// In MB, of a process and those below it. What they share counts once.
fn memory_of(pid: &str) -> f64 {
    let read = |file: &str| std::fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap_or_default();
    // The cluster's own servers are no part of it.
    if !["ctl", "sh", "helm", "cat"].contains(&read("comm").trim()) {
        return 0.0;
    }
    let rollup = read("smaps_rollup");
    let own =
        rollup.lines().find_map(|line| line.strip_prefix("Pss:")?.trim_end_matches("kB").trim().parse::<f64>().ok());
    let tasks = std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let children =
        String::from_iter(tasks.filter_map(|task| std::fs::read_to_string(task.path().join("children")).ok()));
    own.unwrap_or_default() * 1024.0 / 1e6 + children.split_whitespace().map(memory_of).sum::<f64>()
}

/// The seconds, and the peak memory.
async fn measure(mut run: Running) -> (f64, f64) {
    let (started, pid, mut peak) = (Instant::now(), run.pid().to_string(), 0.0);
    loop {
        peak = memory_of(&pid).max(peak);
        if let Ok(finished) = tokio::time::timeout(Duration::from_millis(100), run.finish()).await {
            finished.expect(0, "");
            return (started.elapsed().as_secs_f64(), peak);
        }
    }
}

pub async fn run() {
    let mut workspace = Workspace::new().with_programs();
    workspace.add_helm();
    workspace.patience *= 20;
    let provision = async |addons: &[String]| {
        workspace.write("c.yaml", local(addons));
        measure(workspace.spawn(PROVISION)).await
    };
    provision(&[]).await;

    let map = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ $.Release.Name }}-{{ . }}'}}";
    workspace.chart("chart", &format!("{{{{ range until (int .Values.count) }}}}\n{map}\n{{{{ end }}}}"));
    let chart = |name: &str, count: usize| format!("{{name: {name}, chart: chart, values: {{count: {count}}}}}");
    let many = Vec::from_iter((0..200).map(|at| chart(&format!("c{at}"), 3)));
    for (work, addons) in [("install", &many[..]), ("no change", &many), ("removal", &[])] {
        let (seconds, peak) = provision(addons).await;
        compare(&format!("200 charts, {work} ({seconds:.0} s)"), peak, 400.0, "MB", 1.0);
    }

    let life = async |count: usize| {
        let addon = [chart("large", count)];
        [provision(&addon).await.0, provision(&addon).await.0, provision(&[]).await.0]
    };
    let (few, most) = (life(1000).await, life(10_000).await);
    for (at, work) in ["install", "no change", "removal"].iter().enumerate() {
        compare(&format!("a chart of 10,000 objects against 1,000, {work}"), most[at], few[at], "s", 12.0);
    }
    workspace.ok("destroy -f c.yaml --yes").await;
}
