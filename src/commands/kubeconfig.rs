use anyhow::Result;

use crate::{
    cli::Kubeconfig,
    exit::{Exit, OrExit},
    operation::{ClusterSelector, Location, Operation},
    report,
    workflows::kubeconfig::{merge, obtain},
};

pub async fn run(arguments: &Kubeconfig, operation: &Operation) -> Result<()> {
    let location = Location::of(arguments.dir.clone(), &arguments.state);
    let existing = ClusterSelector {
        name: arguments.name.clone(),
        file: arguments.file.clone(),
        namespace: arguments.namespace.clone(),
        location,
    };
    let (cluster, text) = obtain(&existing, arguments.ttl, operation).await?;
    if let Some(ttl) = arguments.ttl {
        operation.outcome.field("expires", jiff::Timestamp::now() + ttl);
    }
    let Some(name) = &arguments.merge else {
        operation.outcome.data(format!("{}\n", text.trim_end()));
        operation.outcome.field("kubeconfig", text);
        return Ok(());
    };
    let name = name.as_deref().filter(|name| !name.is_empty()).unwrap_or(&cluster.name);
    let file = merge(&text, name, &cluster).or_exit(Exit::Invalid)?;
    operation.outcome.field("context", name);
    operation.outcome.field("file", &file);
    report::info(format!(
        "Added context {name} to {}. To use it:\n  kubectl --context {name} get nodes",
        file.display()
    ));
    Ok(())
}
