//! The memory for a large template.

use crate::{
    measure::{compare, cost},
    support::{needs, workspace::Workspace},
};

pub async fn run() {
    let workspace = Workspace::new();
    let Some(data) = needs::for_benchmark("CTL_TEST_DATA") else { return };
    let largest = std::fs::read_to_string(data.join("corpus/providers/cluster-api/v1.12.11/core-components.yaml"));
    let template = (largest.unwrap() + "\n---\n").repeat(10);
    workspace.write("large.yaml", &template);
    let cost = cost(&workspace, &workspace.binary, "generate cluster c -n a --from large.yaml").await;
    let work = format!(
        "memory for a template of {:.0} MB ({:.2} s), against the target",
        template.len() as f64 / 1e6,
        cost.seconds
    );
    compare(&work, cost.megabytes, 80.0, "MB", 1.0);
}
