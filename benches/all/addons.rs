//! Many charts, and an add-on with many objects.

use std::time::{Duration, Instant};

use ctl::manifest::Object;
use serde_json::Value;

use crate::{
    measure::{RUNS, compare, median, seconds_of_step, time_and_memory},
    support::{
        server::client_for,
        workspace::{Running, Workspace},
    },
};

const PROVISION: &str = "provision -f c.yaml --yes --timeout 1h";

fn local(addons: &[String]) -> String {
    format!("{}addons: [{}]", include_str!("../../examples/local.yaml"), addons.join(", "))
}

/// The cluster's own servers are no part of it.
async fn measure(run: Running) -> (f64, f64) {
    time_and_memory(run, Duration::from_millis(100), |name| ["ctl", "sh", "helm", "cat"].contains(&name)).await
}

/// What an add-on of 5,000 objects adds to a run that changes nothing.
pub async fn unchanged() {
    let mut workspace = Workspace::new().with_programs();
    workspace.patience *= 20;
    let map = |at| format!("---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: c{at}}}, data: {{a: b}}}}\n");
    workspace.write("maps.yaml", String::from_iter((0..5000).map(map)));
    workspace.write("c.yaml", local(&["{name: maps, namespace: maps, manifests: [maps.yaml]}".into()]));
    workspace.ok(PROVISION).await;
    let client = client_for(&workspace.path("clusters/local/auth/kubeconfig")).await;
    let (mut whole, mut of_addons, mut listing) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..RUNS {
        let started = Instant::now();
        let said = workspace.ok(PROVISION).await.stderr;
        whole.push(started.elapsed().as_secs_f64());
        of_addons.push(seconds_of_step(&said, "Deliver maps"));
        let started = Instant::now();
        let listed = client.text("/api/v1/namespaces/maps/configmaps").await.unwrap();
        listing.push(started.elapsed().as_secs_f64());
        assert!(Object::from(listed.parse::<Value>().unwrap()).items("/items").len() >= 5000);
    }
    compare("an unchanged run of 5,000 objects, against listing them", median(whole), median(listing), "s", 2.0);
    println!("  of which the add-on's step takes {:.2} s", median(of_addons));
    workspace.ok("destroy -f c.yaml --yes").await;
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
