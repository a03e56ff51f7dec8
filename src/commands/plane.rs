use std::path::Path;

use anyhow::Result;

use crate::{
    cli::PlaneUp,
    exit::Exit,
    files,
    management::{PlaneKind, background::BackgroundPlane},
    operation::{Location, Operation},
    repository::programs::Programs,
    workflows::planes::embedded::{self, background},
};

pub async fn up(arguments: &PlaneUp, operation: &Operation) -> Result<()> {
    let location = Location {
        dir: arguments.dir.clone(),
        management: Some(PlaneKind::Embedded),
        controller_dir: arguments.controller_dir.clone(),
        ..Location::default()
    };
    embedded::up(&location, arguments.file.as_deref(), arguments.namespace.clone(), operation).await
}

pub fn kubeconfig(dir: &Path, operation: &Operation) -> Result<()> {
    let (_, background) = background(dir)?;
    if !background.is_ready() {
        return Err(Exit::Management.error(format!("the plane is not up; run `ctl plane up --dir {}`", dir.display())));
    }
    let text = files::read_text(&background.kubeconfig())?;
    operation.outcome.data(&text);
    operation.outcome.field("kubeconfig", text);
    Ok(())
}

pub async fn serve(folder: &Path, programs: &str, operation: &Operation) -> Result<()> {
    BackgroundPlane::of(folder).serve(&serde_json::from_str::<Programs>(programs)?, operation.engine.aborter()).await
}
