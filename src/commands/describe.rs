use anyhow::{Context, Result};

use crate::{
    capi,
    cli::DescribeCluster,
    config::install::fleet::is_fleet,
    exit::Exit,
    k8s::{Client, Snapshot},
    management::{OpenFor, PlaneKind, Presence, assets::Assets},
    manifest::ObjectId,
    operation::{
        ClusterSelector, Operation,
        fleet::{self, ResultWords},
    },
    report,
    ui::{self, Format},
    workflows::describe::{self, Options},
};

const AS_LAST_LEFT: &str = "These objects are as the last command left them, since the embedded plane does not run now. \
                            `ctl status` looks at the cluster itself.";

pub async fn run(arguments: &DescribeCluster, operation: &Operation) -> Result<()> {
    if let Some(color) = arguments.color
        && std::env::var_os("NO_COLOR").is_none()
    {
        console::set_colors_enabled(color);
    }
    if arguments.watch && is_fleet(&arguments.clusters.files.paths) {
        return Err(Exit::Usage.error("--watch follows one cluster; for a fleet, use `ctl status --wait`"));
    }
    let work = async |cluster: &ClusterSelector, operation: &Operation| one(cluster, arguments, operation).await;
    fleet::for_each(&arguments.clusters, ResultWords::always("described"), operation, work).await
}

async fn one(cluster: &ClusterSelector, arguments: &DescribeCluster, operation: &Operation) -> Result<()> {
    let is_saved =
        |name| anyhow::Ok(Assets::inspect(&Assets::default_path(name))?.metadata_unless_destroyed().is_some());
    if let Some(name) = cluster.bare_name()
        && (operation.settings.kubeconfig.exists() || !is_saved(name)?)
    {
        let client = operation.reach().await?.client;
        let id = capi::cluster_id(cluster.namespace.as_deref().unwrap_or(client.default_namespace()), name);
        return show(&client, &id, PlaneKind::Cluster, arguments, operation).await;
    }
    let choice = operation.find(cluster).await?;
    let management =
        operation.open(&choice, if arguments.watch { OpenFor::Watching } else { OpenFor::Reading }).await?;
    if management.presence == Presence::Absent {
        return Err(choice.unknown());
    }
    show(management.client(), &management.cluster, management.kind, arguments, operation).await
}

async fn show(
    client: &Client,
    id: &ObjectId,
    plane: PlaneKind,
    arguments: &DescribeCluster,
    operation: &Operation,
) -> Result<()> {
    let options = Options {
        show_conditions: arguments.show_conditions.clone(),
        show_machine_sets: arguments.show_machinesets,
        show_resource_sets: arguments.show_resourcesets,
        show_templates: arguments.show_templates,
        echo: arguments.echo,
        grouping: arguments.grouping,
    };
    let missing = || format!("{id} does not exist; check the name and -n, or pass --dir for an embedded plane");
    let mut queries = describe::queries(id, &Snapshot::default(), &options);
    if !arguments.watch {
        let read = describe::read(client, id, plane, &options);
        let seen = operation.check("Read the cluster's objects", read).await?;
        let tree = describe::tree(seen.get(id).with_context(missing)?, &seen, &options);
        operation.outcome.data(ui::description::render(&tree));
        operation.outcome.field("tree", tree);
        operation.outcome.field("live", !client.is_of_stored());
        if client.is_of_stored() {
            report::info(AS_LAST_LEFT);
        }
        return Ok(());
    }

    let watch = async {
        let mut view = client.view(queries.clone());
        let mut shown = String::new();
        loop {
            let seen = view.current().await?;
            let needed = describe::queries(id, seen, &options);
            if needed != queries {
                (view, queries) = (client.view(needed.clone()), needed);
                continue;
            }
            let tree = describe::tree(seen.get(id).with_context(missing)?, seen, &options);
            let state = serde_json::json!({"tree": tree}).to_string();
            let text =
                if arguments.output.format == Format::Json { state.clone() } else { ui::description::render(&tree) };
            if state != shown && !ui::print_data(&format!("{text}\n"))? {
                return Ok(());
            }
            shown = state;
            view.changed().await?;
        }
    };
    // A watch has no end of its own, so running out of time is how it succeeds.
    tokio::time::timeout(operation.settings.timeout.unwrap_or(std::time::Duration::MAX), watch).await.unwrap_or(Ok(()))
}
