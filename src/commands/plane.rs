use std::path::Path;

use anyhow::Result;

use super::{Context, input::Input};
use crate::{
    cli::{Location, Overrides, PlaneUp},
    exit::Exit,
    files,
    management::{OpenFor, PlaneKind, PlaneSelection, assets::Assets, background::BackgroundPlane},
    plan::{Mode, Plan, Step, Target},
    repository::programs::Programs,
    ui::Reply,
};

pub async fn up(arguments: &PlaneUp, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let location = Location {
        dir: arguments.dir.clone(),
        management: Some(PlaneKind::Embedded),
        controller_dir: arguments.controller_dir.clone(),
        ..Location::default()
    };
    let (choice, management) = match &arguments.file {
        Some(file) => {
            let overrides = Overrides { namespace: arguments.namespace.clone(), kubernetes_version: None };
            let input = Input::load(file, &overrides, Some(&location), context, reply).await?;
            let choice = input.choose(context)?;
            refuse_remote_state(&choice)?;
            let opened = input.open(&choice, OpenFor::Background, context).await;
            (choice, opened)
        }
        None => {
            let choice = PlaneSelection::embedded(&context.flags(&location)).await?;
            refuse_remote_state(&choice)?;
            let opened = context.open(&choice, OpenFor::Background).await;
            (choice, opened)
        }
    };
    let shown = choice.assets.shown.display();
    reply.field("dir", &choice.assets.root);
    reply.field("kubeconfig", BackgroundPlane::of(&choice.assets.plane()).kubeconfig());
    let management = management.inspect_err(|_| reply.timings(&context.engine))?;
    let steps = if context.mode == Mode::Preview { management.opening_steps(&choice) } else { Vec::new() };
    let verdict = format!(
        "The plane runs until `ctl plane down --dir {shown}`. To use it:\n  kubectl --kubeconfig {shown}/plane/kubeconfig get clusters -A"
    );
    context.carry_out(Plan::listing(steps), &verdict, reply).await
}

fn refuse_remote_state(choice: &PlaneSelection) -> Result<()> {
    let is_in_file = choice.config.as_ref().is_some_and(|config| config.state.is_some());
    if is_in_file || choice.assets.metadata_unless_destroyed().is_some_and(|metadata| metadata.state.is_some()) {
        return Err(Exit::Invalid
            .error("a plane with remote state runs only for the length of a command, which holds its lock"));
    }
    Ok(())
}

fn background(dir: &Path) -> Result<(Assets, BackgroundPlane)> {
    let assets = Assets::inspect(dir)?;
    if assets.metadata().is_none() {
        return Err(Exit::Invalid.error(format!("{} holds no cluster; check --dir", dir.display())));
    }
    let background = BackgroundPlane::of(&assets.plane());
    Ok((assets, background))
}

pub async fn down(dir: &Path, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let (assets, background) = background(dir)?;
    let mut plan = Plan::default();
    plan.then(Step::new("Management plane", "Stop the embedded plane").on(Target::Host), async {
        assets.lock()?;
        Ok(crate::k8s::Change::from(background.stop().await?))
    });
    context.carry_out(plan, "The plane is down. Its data stays in the directory.", reply).await
}

pub fn kubeconfig(dir: &Path, reply: &mut Reply) -> Result<()> {
    let (_, background) = background(dir)?;
    if !background.is_ready() {
        return Err(Exit::Management.error(format!("the plane is not up; run `ctl plane up --dir {}`", dir.display())));
    }
    let text = files::read_text(&background.kubeconfig())?;
    reply.data(&text);
    reply.field("kubeconfig", text);
    Ok(())
}

pub async fn serve(folder: &Path, programs: &str, context: &Context<'_>) -> Result<()> {
    BackgroundPlane::of(folder).serve(&serde_json::from_str::<Programs>(programs)?, context.engine.aborter()).await
}
