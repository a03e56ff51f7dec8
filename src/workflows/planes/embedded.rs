//! `plane up` and `plane down`.

use std::path::Path;

use anyhow::Result;

use crate::{
    exit::Exit,
    management::{OpenFor, PlaneSelection, assets::Assets, background::BackgroundPlane},
    operation::{Change, Input, Location, Operation, Overrides},
    plan::{Mode, Plan, Step, Target},
};

/// `file` says which providers it needs.
pub async fn up(
    location: &Location,
    file: Option<&Path>,
    namespace: Option<String>,
    operation: &Operation,
) -> Result<()> {
    let (choice, management) = match file {
        Some(file) => {
            let overrides = Overrides { namespace, kubernetes_version: None };
            let input = Input::load(file, &overrides, Some(location), operation).await?;
            let choice = input.choose(operation)?;
            refuse_remote_state(&choice)?;
            let opened = input.open(&choice, OpenFor::Background, operation).await;
            (choice, opened)
        }
        None => {
            let choice = PlaneSelection::embedded(&operation.flags(location)).await?;
            refuse_remote_state(&choice)?;
            let opened = operation.open(&choice, OpenFor::Background).await;
            (choice, opened)
        }
    };
    let shown = choice.assets.shown.display();
    operation.outcome.field("dir", &choice.assets.root);
    operation.outcome.field("kubeconfig", BackgroundPlane::of(&choice.assets.plane()).kubeconfig());
    let management = management.inspect_err(|_| operation.record_timings())?;
    let steps = if operation.mode == Mode::Preview { management.opening_steps(&choice) } else { Vec::new() };
    let verdict = format!(
        "The plane runs until `ctl plane down --dir {shown}`. To use it:\n  kubectl --kubeconfig {shown}/plane/kubeconfig get clusters -A"
    );
    operation.carry_out(Change::new(Plan::listing(steps)).ending_with(verdict)).await
}

fn refuse_remote_state(choice: &PlaneSelection) -> Result<()> {
    let is_in_file = choice.config.as_ref().is_some_and(|config| config.state.is_some());
    if is_in_file || choice.assets.metadata_unless_destroyed().is_some_and(|metadata| metadata.state.is_some()) {
        return Err(Exit::Invalid
            .error("a plane with remote state runs only for the length of a command, which holds its lock"));
    }
    Ok(())
}

pub fn background(dir: &Path) -> Result<(Assets, BackgroundPlane)> {
    let assets = Assets::inspect(dir)?;
    if assets.metadata().is_none() {
        return Err(Exit::Invalid.error(format!("{} holds no cluster; check --dir", dir.display())));
    }
    let background = BackgroundPlane::of(&assets.plane());
    Ok((assets, background))
}

pub async fn down(dir: &Path, operation: &Operation) -> Result<()> {
    let (assets, background) = background(dir)?;
    let mut plan = Plan::default();
    plan.then(Step::new("Management plane", "Stop the embedded plane").on(Target::Host), async {
        assets.lock()?;
        Ok(crate::k8s::Effect::from(background.stop().await?))
    });
    operation.carry_out(Change::new(plan).ending_with("The plane is down. Its data stays in the directory.")).await
}
