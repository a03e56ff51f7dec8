use anyhow::Result;

use crate::{
    cli::BackupRestore,
    operation::Operation,
    workflows::restore::{Request, run},
};

pub async fn run(arguments: &BackupRestore, operation: &Operation) -> Result<()> {
    let request = Request {
        cluster: &arguments.cluster,
        source: &arguments.source.from,
        original_is_gone: arguments.original_is_gone,
        roll_back: arguments.roll_back,
    };
    run::restore(&request, operation).await
}
