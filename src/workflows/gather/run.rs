//! `gather` from start to end. It writes what it can get, even if the plane does not open.

use std::path::PathBuf;

use anyhow::Result;

use super::{Diagnostics, FILE};
use crate::{
    exit::Exit,
    management::{Management, OpenFor, logs},
    operation::{ClusterSelector, Operation},
    plan::Step,
    report::{self, count},
};

pub async fn gather(cluster: &ClusterSelector, write_to: Option<PathBuf>, operation: &Operation) -> Result<()> {
    let choice = operation.find(cluster).await?;
    let has_directory = choice.assets.metadata_unless_destroyed().is_some();
    // Before the plane starts, as that would set the logs of its last run aside.
    let usual = operation.flags(&cluster.location).assets(&choice.cluster.name)?;
    let earlier_logs = logs::of_directory(&usual);
    let management = match operation.open(&choice, OpenFor::Watching).await {
        Err(error) if has_directory && !matches!(Exit::of(&error), Exit::Signal(_)) => {
            report::warn(format!("gathering only what the directory holds: {error:#}"));
            Management::absent(&choice)?.into()
        }
        opened => opened?,
    };
    let collect = async { Ok(Diagnostics::collect(&management, earlier_logs).await) };
    let diagnostics =
        operation.engine.clean_up(Step::new("Gather", "Read the objects, events and logs"), collect).await?;
    if !has_directory && !diagnostics.has_objects() {
        return Err(choice.unknown());
    }
    let default = if has_directory && !operation.has_temporary_copy() {
        choice.assets.shown.join(FILE)
    } else {
        format!("{}-{}", choice.cluster.name, FILE).into()
    };
    let path = write_to.unwrap_or(default);
    let files = diagnostics.write(&path)?;
    diagnostics.gaps().iter().for_each(report::warn);
    operation.outcome.field("archive", std::path::absolute(&path)?);
    operation.outcome.field("secretsRemoved", diagnostics.is_masked());
    let state = if diagnostics.is_masked() { "with secrets removed" } else { "which may hold secret values" };
    operation.outcome.summary(format!(
        "Wrote {} to {}, {state}. Look through it before you pass it on.",
        count(files.len(), "file"),
        path.display()
    ));
    operation.outcome.field("files", files);
    operation.outcome.add_to_headline([path.display().to_string()]);
    Ok(())
}
