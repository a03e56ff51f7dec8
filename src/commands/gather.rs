use anyhow::Result;

use super::{Context, locate::Located};
use crate::{
    cli::Gather,
    exit::Exit,
    management::PlaneKind,
    plan::{Plan, Step},
    platforms::local::Intent,
    report::{self, count},
    ui::Reply,
    workflows::gather::{self, Diagnostics},
};

pub async fn run(arguments: &Gather, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    if let Some((input, output)) = arguments.cluster.file.as_ref().zip(arguments.write_to.as_ref()) {
        crate::files::ensure_is_another(input, output, "--write-to")?;
    }
    let located = Located::find((&arguments.cluster).into(), context).await?;
    let site = located.site(context, true)?;
    let has_directory = site.assets.living().is_some();
    let unknown = || Exit::Invalid.error(format!("there is no {}; check the name, -n and --dir", site.cluster));
    if site.kind == PlaneKind::Embedded && !has_directory {
        return Err(unknown());
    }
    // Before the plane starts, as that would set the logs of its last run aside.
    let earlier_logs = gather::logs_of_directory(&site.assets);
    let mut opening = Plan::default();
    site.plan_opening(&mut opening, Intent::Remove);
    match context.engine.run(opening).await {
        Err(error) if has_directory && !matches!(Exit::of(&error), Exit::Signal(_)) => {
            report::warn(format!("gathering only what the directory holds: {error:#}"));
        }
        opened => opened?,
    }
    let diagnostics = context
        .engine
        .clean_up(Step::new("Gather", "Read the objects, events and logs"), async {
            Ok(Diagnostics::collect(&site, earlier_logs).await)
        })
        .await;
    site.close().await;
    let diagnostics = diagnostics?;
    if !has_directory && !diagnostics.has_objects() {
        return Err(unknown());
    }
    let default = if has_directory {
        site.assets.shown.join(gather::FILE)
    } else {
        format!("{}-{}", site.cluster.name, gather::FILE).into()
    };
    let path = arguments.write_to.clone().unwrap_or(default);
    let files = diagnostics.write(&path)?;
    diagnostics.gaps().iter().for_each(report::warn);
    reply.field("archive", std::path::absolute(&path)?);
    reply.summary(format!(
        "Wrote {} to {}, with secrets removed. Look through it before you pass it on.",
        count(files.len(), "file"),
        path.display()
    ));
    reply.field("files", files);
    Ok(())
}
