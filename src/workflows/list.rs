//! One line about each cluster.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
};

use anyhow::Result;
use k8s_openapi::api::apps::v1::DeploymentStatus;
use serde::Serialize;

use crate::{
    capi,
    cluster::{
        hibernation::is_pooled,
        status::{self, Count, HIBERNATED, Reported},
    },
    config::labels::Labels,
    files,
    hosted::{self, HostedControlPlane},
    k8s::{Cause, Client, Query, Snapshot},
    management::{PlaneKind, assets::Assets},
    manifest::{self, Object, ObjectId},
    operation::{
        ClusterSelector, Operation,
        fleet::{self, Fleet},
    },
    platforms,
    workload::Workload,
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub namespace: String,
    pub name: String,
    pub phase: String,

    pub version: Option<String>,
    pub control_plane: Count,
    pub workers: Count,
    /// `None` if they could not be looked at.
    pub nodes: Option<ReadyNodes>,
    pub management: PlaneKind,
    pub created: Option<jiff::Timestamp>,
    #[serde(skip)]
    pub labels: Labels,
}

#[derive(Serialize)]
pub struct ReadyNodes {
    pub ready: usize,
    pub total: usize,
}

/// `objects` are the cluster's own. The nodes are as their Machines report them.
fn summarise(cluster: &Object, objects: &[Object], management: PlaneKind) -> Summary {
    let status = Reported::of(cluster, objects);
    let is_rolling_out = status.phase() == "Provisioned" && status::is_rolling_out(cluster, &objects.to_vec().into());
    let with_node = Vec::from_iter(status.machines().filter(|machine| platforms::of(machine.0).gets_node(machine.0)));
    let ready = with_node.iter().filter(|machine| !machine.awaits_ready_node()).count();
    Summary {
        namespace: cluster.namespace().into(),
        name: cluster.name().into(),
        phase: if is_rolling_out { "RollingOut" } else { status.phase() }.into(),
        version: status.version().map(String::from),
        control_plane: status.control_plane(),
        workers: status.workers(),
        nodes: Some(ReadyNodes { ready, total: with_node.len() }),
        management,
        created: cluster.created(),
        labels: cluster.labels(),
    }
}

/// The clusters that have a Cluster.
async fn of_cluster_api(client: &Client, namespace: &str) -> Result<Vec<Summary>> {
    let kinds = ["Cluster", "Machine"].into_iter().chain(capi::GROUP_KINDS);
    let seen =
        client.snapshot(&Vec::from_iter(kinds.map(|kind| Query::all(capi::GROUP, kind).within(namespace)))).await?;
    let referents = seen.of_kind("Cluster").filter_map(capi::control_plane_of);
    let kinds = BTreeSet::from_iter(referents.map(|id| Query::all(&id.group, &id.kind).within(namespace)));
    let control_planes = match client.snapshot(&Vec::from_iter(kinds)).await {
        // Its Machines still show a rollout to a user who may not read it.
        Err(error) if error.cause == Cause::Access => Snapshot::default(),
        listed => listed?,
    };
    let mut by_cluster = BTreeMap::<_, Vec<Object>>::new();
    for object in seen.all() {
        by_cluster.entry((object.namespace(), object.label(capi::CLUSTER_NAME))).or_default().push(object.clone());
    }
    let summary = |cluster: &Object| {
        let mut own = by_cluster.get(&(cluster.namespace(), Some(cluster.name()))).cloned().unwrap_or_default();
        own.extend(capi::control_plane_of(cluster).and_then(|id| control_planes.get(&id)).cloned());
        summarise(cluster, &own, PlaneKind::Cluster)
    };
    Ok(seen.of_kind("Cluster").map(summary).collect())
}

/// An empty `namespace` means all.
pub async fn on_plane(client: &Client, namespace: &str) -> Result<Vec<Summary>> {
    let mut summaries = of_cluster_api(client, namespace).await?;
    for HostedControlPlane { object, spec, .. } in
        HostedControlPlane::list(client, namespace).await?.into_iter().filter(|hosted| !hosted.spec.is_plane)
    {
        let known = summaries.iter().position(|summary| {
            (summary.namespace.as_str(), summary.name.as_str()) == (object.namespace(), object.name())
        });
        let summary = match known {
            Some(at) => summaries.remove(at),
            None => Summary {
                nodes: None,
                labels: object.labels(),
                ..summarise(&hosted::spec::stand_in(&object), &[], PlaneKind::Cluster)
            },
        };

        let deployment = client.get(&ObjectId::new("apps", "Deployment", object.namespace(), object.name())).await?;
        let running = deployment.and_then(|it| it.status::<DeploymentStatus>().ready_replicas).unwrap_or(0) as usize;
        let version = object["status"]["version"].as_str().map(str::to_owned);
        let phase = if capi::is_hibernated(&object) { HIBERNATED.into() } else { summary.phase.clone() };
        summaries.push(Summary {
            phase,
            version,
            control_plane: Count { running, total: spec.replicas as usize },
            ..summary
        });
    }
    Ok(summaries)
}

/// Its objects are as they were last saved, which spares a start of its plane. Its nodes are as they are now.
pub async fn of_directory(assets: &Assets) -> Result<Option<Summary>> {
    let Some(summary) = as_saved(assets)? else { return Ok(None) };
    let count = async {
        let id = capi::kubeconfig_secret(&capi::cluster_id(&summary.namespace, &summary.name));
        let workload = Workload::connect(&files::read_text(&assets.kubeconfig())?, &id).await?;
        workload.client.probe("/api").await?;
        let nodes = workload.nodes().await?;
        let ready = nodes.iter().filter(|node| manifest::status::is_ready(node)).count();
        anyhow::Ok(ReadyNodes { ready, total: nodes.len().max(summary.nodes.as_ref().map_or(0, |it| it.total)) })
    };
    Ok(Some(Summary { nodes: count.await.ok(), ..summary }))
}

pub fn as_saved(assets: &Assets) -> Result<Option<Summary>> {
    let Some(metadata) = assets.metadata_unless_destroyed() else { return Ok(None) };
    let files = metadata
        .saved
        .iter()
        .filter(|id| id.group == capi::GROUP)
        .map(|id| assets.manifest(id))
        .filter(|file| file.exists());
    let objects = files.map(|file| manifest::parse(&files::read_text(&file)?)).collect::<Result<Vec<_>>>()?.concat();
    let unsaved = Object::new("", "Cluster", &metadata.namespace, &metadata.name);
    let cluster = objects.iter().find(|object| object.kind() == "Cluster").unwrap_or(&unsaved);
    let mut summary = summarise(cluster, &objects, metadata.management.kind);
    let is_on_this_host = platforms::named(&metadata.platform).runs_on_this_host();
    // The Machines were saved while they ran. A local cluster's are stopped now, and a pool's are gone.
    if capi::is_hibernated(cluster) && is_on_this_host {
        (summary.control_plane.running, summary.workers.running) = (0, 0);
    } else if capi::is_hibernated(cluster) {
        let staying = Vec::from_iter(objects.iter().filter(|object| !is_pooled(object)).cloned());
        summary = summarise(cluster, &staying, metadata.management.kind);
    }
    let of_programs = if is_on_this_host { metadata.programs } else { None };
    summary.version = summary.version.or(of_programs.map(|programs| programs.version.into()));
    Ok(Some(summary))
}

/// The cluster of an install-config, on whichever plane it is. One that does not exist has the phase `NotCreated`.
async fn of_member(cluster: &ClusterSelector, operation: &Operation) -> Result<Summary> {
    let choice = operation.find(cluster).await?;
    let ObjectId { namespace, name, .. } = &choice.cluster;
    let is_self_managed = choice.assets.metadata_unless_destroyed().is_some_and(|it| it.management.is_self);
    let found = if choice.kind.lives_in_directory() || is_self_managed {
        operation.run_without_a_step(of_directory(&choice.assets)).await?
    } else {
        let client = operation.reach().await?.client;
        operation
            .check("List the clusters", on_plane(&client, namespace))
            .await?
            .into_iter()
            .find(|it| it.name == *name)
    };
    let absent = || summarise(&Object::new("", "Cluster", namespace, name), &[], choice.kind);
    Ok(found.unwrap_or_else(|| Summary { phase: "NotCreated".into(), ..absent() }))
}

/// Those that could be looked at, and whether all could.
pub async fn of_fleet(fleet: &Fleet<'_>, operation: &Operation) -> (Vec<Summary>, Result<()>) {
    let found = RefCell::new(Vec::new());
    let work = async |cluster: &ClusterSelector, operation: &Operation| {
        let summary = of_member(cluster, operation).await?;
        found.borrow_mut().push(summary);
        Ok(())
    };
    let runs = fleet.run_each(operation, work).await;
    fleet.report_left_behind(operation).await;
    (found.into_inner(), fleet::worst(&runs))
}
