use std::cell::RefCell;

use anyhow::Result;

use crate::{
    cli::Kubeconfig,
    exit::{Exit, OrExit},
    operation::{
        ClusterSelector, Operation,
        fleet::{self, Fleet},
    },
    report,
    workflows::kubeconfig::{Grant, joined, merge, obtain},
};

pub async fn run(arguments: &Kubeconfig, operation: &Operation) -> Result<()> {
    let grant = arguments.ttl.map(|ttl| Grant { ttl, user: arguments.user.as_deref(), groups: &arguments.group });
    if let Some(fleet) = Fleet::of_selector(&arguments.clusters, operation)? {
        return of_fleet(&fleet, arguments, grant, operation).await;
    }
    let (cluster, text) = obtain(&arguments.clusters.only_cluster(), grant, operation).await?;
    note_expiry(grant, operation);
    let Some(name) = &arguments.merge else {
        print(&text, operation);
        return Ok(());
    };
    let name = name.as_deref().filter(|name| !name.is_empty()).unwrap_or(&cluster.name);
    let file = merge(&text, name, &cluster).await.or_exit(Exit::Invalid)?;
    operation.outcome.field("context", name);
    operation.outcome.field("file", &file);
    report::info(format!(
        "Added context {name} to {}. To use it:\n  kubectl --context {name} get nodes",
        file.display()
    ));
    Ok(())
}

fn note_expiry(grant: Option<Grant<'_>>, operation: &Operation) {
    if let Some(grant) = grant {
        operation.outcome.field("expires", jiff::Timestamp::now() + grant.ttl);
    }
}

fn print(text: &str, operation: &Operation) {
    operation.outcome.data(format!("{}\n", text.trim_end()));
    operation.outcome.field("kubeconfig", text);
}

/// A cluster that fails does not keep the others' contexts from the user.
async fn of_fleet(
    fleet: &Fleet<'_>,
    arguments: &Kubeconfig,
    grant: Option<Grant<'_>>,
    operation: &Operation,
) -> Result<()> {
    if matches!(&arguments.merge, Some(Some(name)) if !name.is_empty()) {
        return Err(Exit::Usage.error("--merge: in a fleet, each context has its cluster's name; leave out the name"));
    }
    let found = RefCell::new(Vec::new());
    let work = async |cluster: &ClusterSelector, operation: &Operation| {
        let cluster = ClusterSelector { namespace: arguments.clusters.namespace.clone(), ..cluster.clone() };
        let (cluster, text) = obtain(&cluster, grant, operation).await?;
        if arguments.merge.is_some() {
            let file = merge(&text, &cluster.name, &cluster).await.or_exit(Exit::Invalid)?;
            report::info(format!("Added context {} to {}.", cluster.name, file.display()));
        }
        found.borrow_mut().push((cluster, text));
        Ok(())
    };
    note_expiry(grant, operation);
    let runs = fleet.run_each(operation, work).await;
    let mut found = found.into_inner();
    found.sort();
    operation.outcome.field("contexts", Vec::from_iter(found.iter().map(|(cluster, _)| &cluster.name)));
    if arguments.merge.is_none() {
        print(&joined(&found)?, operation);
    }
    fleet::worst(&runs)
}
