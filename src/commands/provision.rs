use anyhow::Result;

use crate::{
    cli,
    operation::{Operation, fleet::Files},
    workflows::provision::run::{self, Request},
};

pub async fn run(arguments: &cli::Provision, operation: &Operation) -> Result<()> {
    let files =
        Files { paths: &arguments.file, recursive: arguments.subfolders.recursive, at_once: arguments.parallel.count };
    let request =
        Request { files, overrides: &arguments.overrides, location: &arguments.location, goal: arguments.wait };
    run::provision(&request, operation).await
}
