use anyhow::Result;

use super::Context;
use crate::{
    cli::Gather,
    exit::Exit,
    management::{Management, OpenFor, logs},
    plan::Step,
    report::{self, count},
    ui::Reply,
    workflows::gather::{self, Diagnostics},
};

pub async fn run(arguments: &Gather, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    if let Some((input, output)) = arguments.cluster.file.as_ref().zip(arguments.write_to.as_ref()) {
        crate::files::ensure_is_another(input, output, "--write-to")?;
    }
    let choice = context.find(&arguments.cluster).await?;
    let has_directory = choice.assets.metadata_unless_destroyed().is_some();
    // Before the plane starts, as that would set the logs of its last run aside.
    let usual = context.flags(&arguments.cluster.location).assets(&choice.cluster.name)?;
    let earlier_logs = logs::of_directory(&usual);
    let management = match context.open(&choice, OpenFor::Reading).await {
        Err(error) if has_directory && !matches!(Exit::of(&error), Exit::Signal(_)) => {
            report::warn(format!("gathering only what the directory holds: {error:#}"));
            Management::absent(&choice)?.into()
        }
        opened => opened?,
    };
    let collect = async { Ok(Diagnostics::collect(&management, earlier_logs).await) };
    let diagnostics =
        context.engine.clean_up(Step::new("Gather", "Read the objects, events and logs"), collect).await?;
    if !has_directory && !diagnostics.has_objects() {
        return Err(choice.unknown());
    }
    let default = if has_directory && !context.has_temporary_copy() {
        choice.assets.shown.join(gather::FILE)
    } else {
        format!("{}-{}", choice.cluster.name, gather::FILE).into()
    };
    let path = arguments.write_to.clone().unwrap_or(default);
    let files = diagnostics.write(&path)?;
    diagnostics.gaps().iter().for_each(report::warn);
    reply.field("archive", std::path::absolute(&path)?);
    reply.field("secretsRemoved", diagnostics.is_masked());
    let state = if diagnostics.is_masked() { "with secrets removed" } else { "which may hold secret values" };
    reply.summary(format!(
        "Wrote {} to {}, {state}. Look through it before you pass it on.",
        count(files.len(), "file"),
        path.display()
    ));
    reply.field("files", files);
    Ok(())
}
