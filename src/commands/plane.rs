use std::path::Path;

use anyhow::Result;

use super::{Context, input::Input, locate::Located};
use crate::{
    cli::{Location, Overrides, PlaneUp},
    exit::Exit,
    files,
    management::{PlaneKind, assets::Assets, background::BackgroundPlane, embedding::Tenure, site::Site},
    plan::{Plan, Step, Target},
    platforms::local::Intent,
    repository::programs::Programs,
    ui::Reply,
};

pub async fn up(arguments: &PlaneUp, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let location = Location {
        dir: arguments.dir.clone(),
        management: Some(PlaneKind::Embedded),
        controller_dir: arguments.controller_dir.clone(),
    };
    match &arguments.file {
        Some(file) => {
            let overrides = Overrides { namespace: arguments.namespace.clone(), kubernetes_version: None };
            let input = Input::load(file, &overrides, Some(&location), context, reply).await?;
            keep(input.site(&location, context, false)?, arguments.dry_run, context, reply).await
        }
        None => {
            keep(Located::embedded(&location, context).await?.site(context, false)?, arguments.dry_run, context, reply)
                .await
        }
    }
}

async fn keep(mut site: Site<'_>, dry_run: bool, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    site.check_config()?;
    site.tenure = Tenure::Kept;
    let mut plan = Plan::default();
    site.plan_opening(&mut plan, Intent::Run);
    let shown = site.assets.shown.display();
    reply.field("dir", &site.assets.root);
    reply.field("kubeconfig", site.keeper().kubeconfig());
    let verdict = format!(
        "The plane runs until `ctl plane down --dir {shown}`. To use it:\n  kubectl --kubeconfig {shown}/plane/kubeconfig get clusters -A"
    );
    context.carry_out(plan, dry_run, &verdict, reply).await
}

fn keeper(dir: &Path) -> Result<(Assets, BackgroundPlane)> {
    let assets = Assets::inspect(dir)?;
    if assets.metadata().is_none() {
        return Err(Exit::Invalid.error(format!("{} holds no cluster; check --dir", dir.display())));
    }
    let keeper = BackgroundPlane::of(&assets.plane());
    Ok((assets, keeper))
}

pub async fn down(dir: &Path, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let (assets, keeper) = keeper(dir)?;
    let mut plan = Plan::default();
    plan.then(Step::new("Management plane", "Stop the embedded plane").on(Target::Host), async {
        assets.lock()?;
        Ok(crate::k8s::Change::from(keeper.stop().await?))
    });
    context.carry_out(plan, false, "The plane is down. Its data stays in the directory.", reply).await
}

pub fn kubeconfig(dir: &Path, reply: &mut Reply) -> Result<()> {
    let (_, keeper) = keeper(dir)?;
    if !keeper.is_ready() {
        return Err(Exit::Management.error(format!("the plane is not up; run `ctl plane up --dir {}`", dir.display())));
    }
    let text = files::read_text(&keeper.kubeconfig())?;
    reply.data(&text);
    reply.field("kubeconfig", text);
    Ok(())
}

pub async fn serve(folder: &Path, programs: &str, context: &Context<'_>) -> Result<()> {
    BackgroundPlane::of(folder).serve(&serde_json::from_str::<Programs>(programs)?, context.engine.aborter()).await
}
