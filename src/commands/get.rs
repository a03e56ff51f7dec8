use std::time::Duration;

use anyhow::Result;

use crate::{
    addons,
    addons::AddonClients,
    capi,
    cli::{Addons, Clusters, InstalledProviders, JoinCommand},
    cluster::{Hibernation, status},
    exit::Exit,
    hosted::HostedControlPlane,
    management::{OpenFor, PlaneKind, assets::Assets},
    manifest::ObjectId,
    operation::{
        ClusterSelector, Operation, PlaneOfCluster,
        fleet::{self, Files, Fleet, FleetSelector, ResultWords},
    },
    providers::inventory::ProviderList,
    report,
    text::{age, table},
    workflows::{
        list::{self, Summary},
        providers::provider_table,
    },
};

pub async fn providers(arguments: &InstalledProviders, operation: &Operation) -> Result<()> {
    let selector = FleetSelector { name: None, namespace: None, files: arguments.files.clone() };
    fleet::for_each(&selector, ResultWords::always("listed"), operation, providers_of).await
}

async fn providers_of(cluster: &ClusterSelector, operation: &Operation) -> Result<()> {
    let plane_of = PlaneOfCluster { file: cluster.file.clone(), location: cluster.location.clone() };
    let client = match operation.open_named(&plane_of, OpenFor::Reading).await? {
        Some(management) => management.client().clone(),
        None => operation.reach().await?.client,
    };
    let entries = operation.check("Read the inventory", ProviderList::read(&client)).await?.entries;
    if entries.is_empty() {
        report::info("No providers are installed; `ctl init` installs them.");
    } else {
        operation.outcome.data(provider_table(&entries));
    }
    operation.outcome.field("providers", entries);
    Ok(())
}

pub async fn clusters(arguments: &Clusters, operation: &Operation) -> Result<()> {
    let files = &arguments.files;
    let (mut clusters, outcome) = if files.paths.is_empty() {
        (without_files(arguments, operation).await?, Ok(()))
    } else {
        list::of_fleet(&Fleet::even_of_one(files, operation)?, operation).await
    };
    clusters.sort_by(|a, b| (&a.namespace, &a.name).cmp(&(&b.namespace, &b.name)));
    show_clusters(&clusters, operation);
    outcome
}

async fn without_files(arguments: &Clusters, operation: &Operation) -> Result<Vec<Summary>> {
    let Files { flags, location, .. } = &arguments.files;
    let dir = operation.check_out(location, None, None).await?;
    let choice = operation.settings.kubeconfig.clone();
    let mut clusters = Vec::new();
    if dir.is_none() && choice.exists() {
        let client = operation.reach().await?.client;
        let namespace = if arguments.all_namespaces {
            ""
        } else {
            arguments.namespace.name.as_deref().unwrap_or(client.default_namespace())
        };
        clusters = operation.check("List the clusters", list::on_plane(&client, namespace)).await?;
    }
    if let Some(dir) = &dir {
        let absent = || Exit::Invalid.error(format!("{} holds no cluster; check --dir", dir.display()));
        clusters.push(list::of_directory(&Assets::inspect(dir)?).await?.ok_or_else(absent)?);
    } else if !choice.is_explicit() {
        // An embedded plane is the only one that knows its cluster.
        let is_wanted =
            |summary: &Summary| arguments.namespace.name.as_ref().is_none_or(|name| *name == summary.namespace);
        let directories = Assets::undestroyed_in(&Assets::default_path(""));
        let embedded = directories.iter().filter(|(_, metadata)| metadata.management.kind.lives_in_directory());
        for saved in futures::future::join_all(embedded.map(|(assets, _)| list::of_directory(assets))).await {
            clusters.extend(saved.map_err(|error| report::warn(format!("{error:#}"))).ok().flatten().filter(is_wanted));
        }
    }
    clusters.retain(|cluster| flags.selector.as_ref().is_none_or(|selector| selector.matches(&cluster.labels)));
    Ok(clusters)
}

fn show_clusters(clusters: &[Summary], operation: &Operation) {
    let row = |cluster: &Summary| {
        let [control_plane, workers] =
            [&cluster.control_plane, &cluster.workers].map(|count| format!("{}/{}", count.running, count.total));
        let plane = if cluster.management == PlaneKind::Embedded { "embedded" } else { "cluster" };
        let nodes = cluster.nodes.as_ref().map_or("unknown".into(), |nodes| format!("{}/{}", nodes.ready, nodes.total));
        let age = cluster.created.map(age).unwrap_or_default();
        let version = cluster.version.as_deref().unwrap_or_default();
        [&cluster.namespace, &cluster.name, &cluster.phase, version, &control_plane, &workers, plane, &nodes, &age]
            .map(str::to_owned)
    };
    if clusters.is_empty() {
        report::info("There are no clusters here; -A looks in every namespace.");
    } else {
        operation.outcome.data(table(
            ["NAMESPACE", "NAME", "PHASE", "VERSION", "CONTROL PLANE", "WORKERS", "PLANE", "READY NODES", "AGE"],
            clusters.iter().map(row),
        ));
    }
    operation.outcome.field("clusters", clusters);
}

pub async fn join_command(arguments: &JoinCommand, operation: &Operation) -> Result<()> {
    let work = async |cluster: &ClusterSelector, operation: &Operation| invite(cluster, arguments.ttl, operation).await;
    fleet::for_each(&arguments.clusters, ResultWords::always("token made"), operation, work).await
}

async fn invite(selector: &ClusterSelector, ttl: Duration, operation: &Operation) -> Result<()> {
    let client = operation.reach().await?.client;
    let cluster = match selector.bare_name() {
        Some(name) => {
            let recorded = Assets::inspect(&Assets::default_path(name))?
                .metadata_unless_destroyed()
                .map(|metadata| metadata.namespace);
            let namespace = selector.namespace.clone().or(recorded);
            capi::cluster_id(namespace.as_deref().unwrap_or(client.default_namespace()), name)
        }
        None => operation.find(selector).await?.cluster,
    };
    let ObjectId { namespace, name, .. } = &cluster;
    let invite = async {
        let found = HostedControlPlane::find(&client, &cluster).await?;
        let absent = || {
            Exit::Invalid
                .error(format!("namespace {namespace} has no hosted control plane {name}; check the name and -n"))
        };
        found.filter(|found| !found.spec.is_plane).ok_or_else(absent)?.create_join_token(ttl).await
    };
    let invitation = operation.check("Make a bootstrap token", invite).await?;
    operation.outcome.data(format!("{}\n", invitation.command));
    operation.outcome.field("joinCommand", invitation.command);
    operation.outcome.field("expires", invitation.expires);
    Ok(())
}

pub async fn addons(arguments: &Addons, operation: &Operation) -> Result<()> {
    fleet::for_each(&arguments.clusters, ResultWords::always("healthy"), operation, addons_of).await
}

async fn addons_of(cluster: &ClusterSelector, operation: &Operation) -> Result<()> {
    let management = operation.open(&operation.find(cluster).await?, OpenFor::Reading).await?;
    let inspect = async {
        let clients = AddonClients::new(management.client(), &management.cluster);
        addons::inspect_all(&clients, Hibernation::read(&management).await?.is_asleep()).await
    };
    let addons = operation.check("Inspect the add-ons", inspect).await?;
    if addons.is_empty() {
        report::info("The cluster has no add-ons; list them under `addons` in its install-config.");
    } else {
        let rows = addons.iter().map(|addon| {
            [
                addon.name.clone(),
                addon.target.to_string(),
                format!("{:?}", addon.state),
                addon.chart.clone().unwrap_or_default(),
                addon.version.clone().unwrap_or_default(),
                addon.revision.map(|revision| revision.to_string()).unwrap_or_default(),
                addon.objects.to_string(),
                report::some_of(&addon.problems, "; "),
            ]
        });
        operation
            .outcome
            .data(table(["NAME", "TARGET", "STATE", "CHART", "VERSION", "REVISION", "OBJECTS", "PROBLEMS"], rows));
    }
    operation.outcome.field("addons", &addons);
    status::of_addons(&addons).health.into_result("the set of add-ons")
}
