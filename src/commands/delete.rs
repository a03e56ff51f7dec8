use anyhow::Result;

use crate::{
    cli::Delete, exit::Exit, operation::Operation, providers::delete::DeleteOptions, workflows::providers::delete,
};

pub async fn run(arguments: &Delete, operation: &Operation) -> Result<()> {
    let (named, _) = arguments.providers.requests()?;
    if arguments.all != named.is_empty() {
        return Err(Exit::Usage.error("give either --all, or the providers to delete"));
    }
    let options = DeleteOptions {
        providers: (!arguments.all).then_some(named),
        include_namespace: arguments.include_namespace,
        include_crd: arguments.include_crd,
    };
    delete::run(&options, operation).await
}
