use anyhow::Result;

use crate::{
    cli,
    exit::Exit,
    operation::{Operation, fleet::Fleet},
    ui,
    workflows::status::{self, Observer, OfCluster},
};

pub async fn run(arguments: &cli::Status, operation: &Operation) -> Result<()> {
    let observer = Observer::new(arguments.wait, operation).await?;
    let clusters = &arguments.clusters;
    let only = clusters.only_cluster();
    if !only.is_given() {
        return all(arguments, &observer, operation).await;
    }
    if let Some(fleet) = Fleet::of_selector(clusters, operation)? {
        if clusters.namespace.is_some() {
            return Err(Exit::Usage.error("a fleet's files name its clusters; leave out -n"));
        }
        return show_many(observer.of_fleet(&fleet, operation).await, operation);
    }
    let look = async { observer.one(&operation.find(&only).await?, operation).await };
    let cluster = look.await.map_err(status::as_unknown)?;
    operation.outcome.data(ui::status::of_one(&cluster));
    operation.outcome.field("health", cluster.status.health);
    operation.outcome.field("clusters", [&cluster]);
    cluster.status.health.into_result(&format!("cluster {}", cluster.name))
}

async fn all(arguments: &cli::Status, observer: &Observer, operation: &Operation) -> Result<()> {
    let files = &arguments.clusters.files;
    let namespace = if arguments.all_namespaces { Some("") } else { arguments.clusters.namespace.as_deref() };
    let named =
        status::all_clusters(namespace, files.flags.selector.as_ref(), operation).await.map_err(status::as_unknown)?;
    if named.is_empty() {
        return Err(Exit::Invalid.error("there are no clusters here; name one, pass -f, or look everywhere with -A"));
    }
    show_many(observer.of_named(&named, files, operation).await, operation)
}

fn show_many(clusters: Result<Vec<OfCluster>>, operation: &Operation) -> Result<()> {
    let clusters = clusters.map_err(status::as_unknown)?;
    let health = clusters.iter().map(|cluster| cluster.status.health).max().unwrap_or_default();
    operation.outcome.data(ui::status::of_fleet(&clusters));
    operation.outcome.field("health", health);
    operation.outcome.field("clusters", clusters);
    health.into_result("the fleet")
}
