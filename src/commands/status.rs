use anyhow::Result;

use crate::{
    cli,
    config::install::fleet::{is_fleet, members},
    exit::Exit,
    operation::Operation,
    ui,
    workflows::status::{self, Observer, Selected},
};

pub async fn run(arguments: &cli::Status, operation: &Operation) -> Result<()> {
    let cli::Status { name, file, namespace, location, .. } = arguments;
    let observer = Observer::new(arguments.wait, operation).await?;
    let is_one = name.is_some() || !file.is_empty() || location.dir.is_some() || location.state.url.is_some();
    let selected = if is_fleet(file) {
        if name.is_some() || namespace.is_some() {
            return Err(Exit::Usage.error("a fleet's files name its clusters; leave out the name and -n"));
        }
        members(file, arguments.subfolders.recursive)?.into_iter().map(Selected::File).collect()
    } else if is_one {
        let file = file.first().map(|file| file.as_path());
        let look = async {
            observer
                .one(&operation.find_by(location, name.as_deref(), file, namespace.as_deref()).await?, operation)
                .await
        };
        let cluster = look.await.map_err(status::as_unknown)?;
        operation.outcome.data(ui::status::of_one(&cluster));
        operation.outcome.field("health", cluster.status.health);
        operation.outcome.field("clusters", [&cluster]);
        return cluster.status.health.into_result(&format!("cluster {}", cluster.name));
    } else {
        let namespace = if arguments.all_namespaces { Some("") } else { namespace.as_deref() };
        status::all_clusters(namespace, operation).await.map_err(status::as_unknown)?
    };
    if selected.is_empty() {
        return Err(Exit::Invalid.error("there are no clusters here; name one, pass -f, or look everywhere with -A"));
    }
    let clusters = observer.many(&selected, location, arguments.parallel.count, operation).await;
    let clusters = clusters.map_err(status::as_unknown)?;
    let health = clusters.iter().map(|cluster| cluster.status.health).max().unwrap_or_default();
    operation.outcome.data(ui::status::of_fleet(&clusters));
    operation.outcome.field("health", health);
    operation.outcome.field("clusters", clusters);
    health.into_result("the fleet")
}
