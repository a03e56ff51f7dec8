//! The verbs of `plane` that concern isolated planes.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::{Context, context::requests, destroy, fleet, get::provider_table, init, locate::Clues};
use crate::{
    capi,
    cli::{Location, PlaneCreate, PlaneDelete},
    cluster::Record,
    exit::Exit,
    k8s::{KubeconfigChoice, Query, Seen},
    management::{
        Plane, PlaneKind,
        assets::Assets,
        isolated::{self, Isolated, PlaneCreation, Settings},
    },
    manifest::{ObjectId, status},
    plan::{Plan, Step},
    providers::{
        self,
        cert_manager::Mode,
        install::{self, Options},
        inventory::Entry,
        select::{self, Selection, Wishes},
    },
    report::{self, count},
    ui::{Reply, age, table},
    workflows::destroy::Scope,
};

const DESTROYED_AT_ONCE: usize = 10;

async fn host(context: &Context<'_>) -> Result<Plane> {
    if context.global.plane.is_some() {
        return Err(
            Exit::Usage.error("this command works on the host; name the plane as its argument, not with --plane")
        );
    }
    context.reach().await
}

pub async fn create(arguments: &PlaneCreate, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let (name, (named, declined), sources) =
        (&arguments.name, requests(&arguments.providers)?, context.sources().await?);
    let wishes =
        Wishes { declined, cert_manager: Some(Mode::Builtin), ..Wishes::exactly(named) }.within(sources.bundle());
    let host = host(context).await?;
    report::info(format!("Host: {}", host.describe()));
    if !arguments.dry_run {
        context.guard(&host.client, isolated::lock(&host.client, name, &context.lock_options)).await?;
    }
    let settings = Settings {
        version: arguments.kubernetes_version.clone(),
        service_type: arguments.service_type,
        address: arguments.address.clone(),
        storage_class: arguments.storage_class.clone(),
        host_path: arguments.host_path.clone(),
    };
    let creation =
        context.check("Check the host", PlaneCreation::check(&host.client, name, &settings, &sources.config)).await?;
    let options = init::options(&arguments.waiting, &sources);

    // Before any write. A plane that does not answer is about to be mended, and is checked after that.
    let check = async {
        match creation.plane.open().await {
            Ok(plane) => select::select(&plane.client, &wishes, &sources).await.map(Some),
            Err(_) if creation.plane.has_run() => select::releases(&wishes, &sources).await.map(|_| None),
            Err(_) => select::for_new_plane(&wishes, &sources).await.map(Some),
        }
    };
    let selection = context.check_input("Read and check the providers", check).await?;
    if arguments.dry_run {
        let entries = init::list(selection.iter().flat_map(Selection::entries), reply);
        let mut plan = creation.plan();
        if let Some(selection) = &selection {
            plan.append(providers_plan(&creation.plane, &host, selection, &entries, &options));
        }
        return context.carry_out(plan, true, "", reply).await;
    }

    let outcome = async {
        context.engine.run(creation.plan()).await?;
        let enter = async {
            let isolated = Isolated::require(&host.client, name).await?;
            let plane = isolated.open().await?;
            plane.client.guard_with(providers::lock(&plane.client, &context.lock_options)).await?;
            Ok((select::select(&plane.client, &wishes, &sources).await?, isolated, plane))
        };
        let step = Step::new("Install", "Reach the plane and read its providers");
        let (selection, isolated, plane) =
            context.engine.perform(step.extended_by(context.lock_options.patience), enter).await?;
        let entries = init::list(selection.entries(), reply);
        let outcome = context.engine.run(providers_plan(&isolated, &plane, &selection, &entries, &options)).await;
        plane.client.release_guard().await;
        outcome.map(|()| (isolated, entries))
    };
    let outcome = outcome.await;
    reply.timings(&context.engine);
    let (isolated, entries) = outcome?;
    reply.field(
        "plane",
        serde_json::json!({"name": name, "namespace": isolated.namespace.name(), "endpoint": isolated.endpoint()}),
    );
    reply.summary(provider_table(&entries));
    reply.summary(format!(
        "Plane {name} is {} in namespace {}. To use it:\n  ctl provision -f install-config.yaml --plane {name}",
        if options.wait { "ready" } else { "starting" },
        isolated.namespace.name()
    ));
    Ok(())
}

fn providers_plan<'a>(
    isolated: &'a Isolated,
    plane: &'a Plane,
    selection: &'a Selection,
    entries: &'a [Entry],
    options: &Options,
) -> Plan<'a> {
    let mut plan = install::plan(&plane.client, selection, options);
    plan.add(Step::new("Install", "Mark the plane as isolated"), isolated.sign(&plane.client));
    isolated.plan_controllers(&mut plan, &plane.client, entries, Some(options));
    plan
}

/// Each with its record. One whose teardown was interrupted may have only that.
async fn clusters_in(plane: &Plane) -> Result<BTreeMap<ObjectId, Option<Record>>> {
    let mut clusters = BTreeMap::new();
    if let Some(crd) = plane.client.get(&ObjectId::crd(capi::CLUSTER_CRD)).await? {
        // In the stored version, which needs no webhook.
        clusters.extend(
            plane
                .client
                .list(&Query::instances_of(&crd).metadata_only())
                .await?
                .iter()
                .map(|cluster| (cluster.id(), None)),
        );
    }
    clusters.extend(Record::all(&plane.client).await?.into_iter().map(|(id, record)| (id, Some(record))));
    Ok(clusters)
}

/// The usual asset directory, unless that is another cluster's. `identity` is the plane's.
fn directory_of(cluster: &ObjectId, identity: Option<&String>) -> Option<PathBuf> {
    let assets = Assets::inspect(&Assets::default_path(&cluster.name)).ok()?;
    let known = assets.living()?;
    (known.management.uid.as_ref() == identity && known.namespace == cluster.namespace).then_some(assets.shown)
}

pub async fn delete(arguments: &PlaneDelete, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let (name, host) = (&arguments.name, host(context).await?);
    report::info(format!("Host: {}", host.describe()));
    if !arguments.dry_run {
        context.guard(&host.client, isolated::lock(&host.client, name, &context.lock_options)).await?;
    }
    let Some(isolated) = context.check("Find the plane", Isolated::find(&host.client, name)).await? else {
        reply.field("removes", [""; 0]);
        return context
            .carry_out(Plan::default(), arguments.dry_run, &format!("Nothing is left of plane {name}."), reply)
            .await;
    };
    let look = async {
        let plane = isolated.open().await?;
        Ok((clusters_in(&plane).await?, plane.identity().await?, plane))
    };
    let (clusters, identity, inside) = if isolated.may_hold_clusters() && !arguments.abandon_clusters {
        let (clusters, identity, plane) = context.check("List its clusters", look).await.map_err(|error| {
            Exit::of(&error).error(format!(
                "{error:#}\n`ctl plane create {name}` mends a plane; --abandon-clusters goes on without it."
            ))
        })?;
        (clusters, identity, Some(plane))
    } else {
        (BTreeMap::new(), None, None)
    };
    let describe = |(cluster, record): (&ObjectId, &Option<Record>)| {
        let has_hooks = record.as_ref().is_some_and(|record| record.has_destroy_hooks);
        let skips_hooks = has_hooks && directory_of(cluster, identity.as_ref()).is_none();
        let caveat = if skips_hooks { ", but without its destroy hooks, which `ctl destroy -f` would run" } else { "" };
        format!("{cluster}, with its machines and infrastructure{caveat}")
    };
    let mut doomed = Vec::from_iter(clusters.iter().map(describe));
    doomed.extend(
        arguments.abandon_clusters.then(|| "the only record of its clusters, whose infrastructure stays".into()),
    );
    doomed.push(format!("{}, with the plane and all else in it", isolated.namespace.id()));
    reply.field("removes", &doomed);
    let heading = format!("Deleting plane {name} removes:");
    if arguments.dry_run {
        reply.data(format!("{heading}\n  {}\n\n", doomed.join("\n  ")));
        return context.carry_out(isolated.plan_removal(), true, "", reply).await;
    }
    context.ui.confirm(&heading, &doomed, arguments.yes)?;
    context.hold_guard(&host.client).await?;

    if let Some(plane) = &inside {
        // Those with no record first: what they need may be an object that goes with one of the others.
        for has_record in [false, true] {
            let turn = clusters.iter().filter(|(_, record)| record.is_some() == has_record).map(|(id, _)| id.clone());
            destroy_all(&turn.collect::<Vec<_>>(), name, identity.as_ref(), context).await?;
        }
        let again = context.engine.perform(Step::new("Teardown", "Look for clusters again"), clusters_in(plane));
        if let Some(late) = again.await?.keys().next() {
            return Err(Exit::Other.error(format!("somebody has made {late} meanwhile; run this again")));
        }
    }
    let verdict = format!("Deleted plane {name}, after {}.", count(clusters.len(), "cluster"));
    context.carry_out(isolated.plan_removal(), false, &verdict, reply).await
}

async fn destroy_all(
    clusters: &[ObjectId],
    name: &str,
    identity: Option<&String>,
    context: &Context<'_>,
) -> Result<()> {
    let inside = KubeconfigChoice { plane: Some(name.into()), ..context.global.kubeconfig() };
    let elsewhere = tempfile::tempdir()?;
    let destroy_one = async |cluster: &ObjectId, context: &Context<'_>, reply: &mut Reply| {
        let dir = directory_of(cluster, identity).or_else(|| Some(elsewhere.path().into()));
        let location = Location { dir, management: Some(PlaneKind::Cluster), controller_dir: None };
        let clues =
            Clues { name: Some(&cluster.name), file: None, namespace: Some(&cluster.namespace), location: &location };
        let options = destroy::Options { scope: Scope::Cluster, yes: true, keep_load_balancers: false, dry_run: false };
        destroy::one(clues, options, context, reply).await
    };
    let label = |cluster: &ObjectId| format!("{}/{}", cluster.namespace, cluster.name);
    fleet::worst(&fleet::run(clusters, label, DESTROYED_AT_ONCE, context, inside, destroy_one).await)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Summary {
    name: String,
    namespace: String,
    state: &'static str,
    endpoint: Option<String>,
    /// Each controller's image.
    images: Vec<String>,
    created: Option<jiff::Timestamp>,
}

fn summarise(plane: &Isolated, deployments: &Seen) -> Summary {
    let state = match deployments.all().find_map(status::rollout_obstacle) {
        _ if plane.is_deleting() => "Deleting",
        _ if !plane.has_run() || deployments.all().count() < 2 => "Unfinished",
        Some(_) => "Degraded",
        None => "Ready",
    };
    let controllers = deployments.all().filter(|deployment| deployment.label(capi::CLUSTER_NAME).is_none());
    Summary {
        name: plane.name.clone(),
        namespace: plane.namespace.name().into(),
        state,
        endpoint: plane.endpoint(),
        images: controllers.flat_map(providers::images::of).collect(),
        created: plane.namespace.text("/metadata/creationTimestamp").parse().ok(),
    }
}

pub async fn list(context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let client = host(context).await?.client;
    let read = async {
        let mut summaries = Vec::new();
        for plane in Isolated::list(&client).await? {
            let server = plane.server.as_ref().map(|server| server.members("apps", "Deployment"));
            let queries = Vec::from_iter(server.into_iter().chain([plane.copies("apps", "Deployment")]));
            summaries.push(summarise(&plane, &client.snapshot(&queries).await?));
        }
        Ok(summaries)
    };
    let planes = context.check("List the planes", read).await?;
    if planes.is_empty() {
        report::info("There are no isolated planes; `ctl plane create NAME --bundle FILE` makes one.");
    } else {
        let rows = planes.iter().map(|plane| {
            let (endpoint, age) =
                (plane.endpoint.clone().unwrap_or_default(), plane.created.map(age).unwrap_or_default());
            [plane.name.clone(), plane.namespace.clone(), plane.state.into(), endpoint, age]
        });
        reply.data(table::render(["NAME", "NAMESPACE", "STATE", "ENDPOINT", "AGE"], rows));
    }
    reply.field("planes", planes);
    Ok(())
}

pub async fn kubeconfig(name: &str, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let client = host(context).await?.client;
    let read = async {
        let plane = Isolated::require(&client, name).await?;
        let server = plane.running_server()?;
        if server.spec.settings.service.is_internal() {
            report::warn(format!(
                "its address is a ClusterIP. From outside, run `kubectl -n {} port-forward service/plane 6443`, and use --server https://127.0.0.1:6443",
                plane.namespace.name()
            ));
        }
        server.admin_kubeconfig().await
    };
    let text = context.check("Read the kubeconfig", read).await?;
    reply.data(format!("{}\n", text.trim_end()));
    reply.field("kubeconfig", text);
    Ok(())
}
