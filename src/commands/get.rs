use anyhow::Result;

use crate::{
    addons::{AddonClients, AddonRecord},
    capi,
    cli::{Addons, Clusters, InstalledProviders, JoinCommand},
    cluster::Hibernation,
    exit::Exit,
    hosted::HostedControlPlane,
    management::{OpenFor, PlaneKind, assets::Assets},
    manifest::ObjectId,
    operation::Operation,
    providers::inventory::ProviderList,
    report,
    text::{age, table},
    workflows::{
        list::{self, Summary},
        providers::provider_table,
    },
};

pub async fn providers(arguments: &InstalledProviders, operation: &Operation) -> Result<()> {
    let client = match operation.open_named(&arguments.plane_of, OpenFor::Reading).await? {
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
    let choice = operation.settings.kubeconfig.clone();
    let mut clusters = Vec::new();
    if arguments.dir.is_none() && choice.exists() {
        let client = operation.reach().await?.client;
        let namespace = if arguments.all_namespaces {
            ""
        } else {
            arguments.namespace.name.as_deref().unwrap_or(client.default_namespace())
        };
        clusters = operation.check("List the clusters", list::on_plane(&client, namespace)).await?;
    }
    if let Some(dir) = &arguments.dir {
        let absent = || Exit::Invalid.error(format!("{} holds no cluster; check --dir", dir.display()));
        clusters.push(list::as_saved(&Assets::inspect(dir)?)?.ok_or_else(absent)?);
    } else if !choice.is_explicit() {
        // An embedded plane is the only one that knows its cluster.
        let is_wanted = |summary: &Summary| {
            summary.management == PlaneKind::Embedded
                && arguments.namespace.name.as_ref().is_none_or(|name| *name == summary.namespace)
        };
        for (assets, _) in Assets::undestroyed_in(&Assets::default_path("")) {
            let saved = list::as_saved(&assets);
            clusters.extend(saved.map_err(|error| report::warn(format!("{error:#}"))).ok().flatten().filter(is_wanted));
        }
    }
    clusters.sort_by(|a, b| (&a.namespace, &a.name).cmp(&(&b.namespace, &b.name)));
    let row = |cluster: &Summary| {
        let [control_plane, workers] =
            [&cluster.control_plane, &cluster.workers].map(|count| format!("{}/{}", count.running, count.total));
        let plane = if cluster.management == PlaneKind::Embedded { "embedded" } else { "cluster" };
        let age = cluster.created.map(age).unwrap_or_default();
        let version = cluster.version.as_deref().unwrap_or_default();
        [&cluster.namespace, &cluster.name, &cluster.phase, version, &control_plane, &workers, plane, &age]
            .map(str::to_owned)
    };
    if clusters.is_empty() {
        report::info("There are no clusters here; -A looks in every namespace.");
    } else {
        operation.outcome.data(table(
            ["NAMESPACE", "NAME", "PHASE", "VERSION", "CONTROL PLANE", "WORKERS", "PLANE", "AGE"],
            clusters.iter().map(row),
        ));
    }
    operation.outcome.field("clusters", clusters);
    Ok(())
}

pub async fn join_command(arguments: &JoinCommand, operation: &Operation) -> Result<()> {
    let client = operation.reach().await?.client;
    let cluster = match arguments.cluster.bare_name() {
        Some(name) => {
            let recorded = Assets::inspect(&Assets::default_path(name))?
                .metadata_unless_destroyed()
                .map(|metadata| metadata.namespace);
            let namespace = arguments.cluster.namespace.clone().or(recorded);
            capi::cluster_id(namespace.as_deref().unwrap_or(client.default_namespace()), name)
        }
        None => operation.find(&arguments.cluster).await?.cluster,
    };
    let ObjectId { namespace, name, .. } = &cluster;
    let invite = async {
        let found = HostedControlPlane::find(&client, &cluster).await?;
        let absent = || {
            Exit::Invalid
                .error(format!("namespace {namespace} has no hosted control plane {name}; check the name and -n"))
        };
        found.filter(|found| !found.spec.is_plane).ok_or_else(absent)?.create_join_token(arguments.ttl).await
    };
    let invitation = operation.check("Make a bootstrap token", invite).await?;
    operation.outcome.data(format!("{}\n", invitation.command));
    operation.outcome.field("joinCommand", invitation.command);
    operation.outcome.field("expires", invitation.expires);
    Ok(())
}

pub async fn addons(arguments: &Addons, operation: &Operation) -> Result<()> {
    let management = operation.open(&operation.find(&arguments.cluster).await?, OpenFor::Reading).await?;
    let inspect = async {
        let clients = AddonClients::new(management.client(), &management.cluster);
        let is_asleep = Hibernation::read(&management).await?.is_asleep();
        let status = async |record: &AddonRecord| {
            if is_asleep {
                return record.status("Hibernated", Vec::new());
            }
            record.inspect(&clients).await.unwrap_or_else(|error| record.status("Unknown", vec![format!("{error:#}")]))
        };
        let records = AddonRecord::of(&clients.management, &clients.cluster).await?;
        Ok(futures::future::join_all(records.iter().map(status)).await)
    };
    let mut addons = operation.check("Inspect the add-ons", inspect).await?;
    addons.sort_by(|a, b| a.name.cmp(&b.name));
    if addons.is_empty() {
        report::info("The cluster has no add-ons; list them under `addons` in its install-config.");
    } else {
        let rows = addons.iter().map(|addon| {
            [
                addon.name.clone(),
                addon.target.to_string(),
                addon.state.into(),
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
    operation.outcome.field("addons", addons);
    Ok(())
}
