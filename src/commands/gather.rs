use anyhow::Result;

use crate::{cli::Gather, files, operation::Operation, workflows::gather::run};

pub async fn run(arguments: &Gather, operation: &Operation) -> Result<()> {
    if let Some((input, output)) = arguments.cluster.file.as_ref().zip(arguments.write_to.as_ref()) {
        files::ensure_is_another(input, output, "--write-to")?;
    }
    run::gather(&arguments.cluster, arguments.write_to.clone(), operation).await
}
