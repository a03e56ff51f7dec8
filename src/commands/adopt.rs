use std::path::PathBuf;

use anyhow::Result;

use crate::{cli::Adopt, operation::Operation, workflows::adopt::run};

pub async fn run(arguments: &Adopt, operation: &Operation) -> Result<()> {
    let folder = arguments.write_to.clone().unwrap_or_else(|| PathBuf::from(&arguments.name));
    run::adopt(&arguments.name, arguments.namespace.name.as_deref(), &folder, operation).await
}
