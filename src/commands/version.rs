use std::env::consts::{ARCH, OS};

use anyhow::Result;
use serde_json::json;

use crate::{cli::VersionFormat, operation::Operation, yaml};

const VERSION: &str = concat!("v", env!("CARGO_PKG_VERSION"));

pub fn run(format: VersionFormat, operation: &Operation) -> Result<()> {
    let platform = format!("{OS}/{ARCH}");
    // Where scripts written for clusterctl look.
    let as_clusterctl = json!({"gitVersion": VERSION, "major": env!("CARGO_PKG_VERSION_MAJOR"), "minor": env!("CARGO_PKG_VERSION_MINOR"), "platform": platform});
    operation.outcome.data(match format {
        VersionFormat::Short => format!("{VERSION}\n"),
        VersionFormat::Yaml => yaml::to_string(&json!({"clusterctl": as_clusterctl}))?,
        _ => format!("ctl {VERSION} ({platform})\n"),
    });
    operation.outcome.field("version", VERSION);
    operation.outcome.field("platform", platform);
    operation.outcome.field("clusterctl", as_clusterctl);
    Ok(())
}
