//! One line about each cluster.

use anyhow::Result;
use k8s_openapi::api::apps::v1::DeploymentStatus;
use serde::Serialize;

use crate::{
    capi,
    cluster::{
        hibernation::is_pooled,
        status::{Count, HIBERNATED, Status},
    },
    files,
    hosted::{self, HostedControlPlane},
    k8s::{Client, Query},
    management::{PlaneKind, assets::Assets},
    manifest::{self, Object, ObjectId},
    platforms,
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
    pub management: PlaneKind,
    pub created: Option<jiff::Timestamp>,
}

fn summarise(cluster: &Object, machines: &[Object], management: PlaneKind) -> Summary {
    let status = Status::of(cluster, machines);
    Summary {
        namespace: cluster.namespace().into(),
        name: cluster.name().into(),
        phase: status.phase().into(),
        version: status.version().map(String::from),
        control_plane: status.control_plane(),
        workers: status.workers(),
        management,
        created: cluster.created(),
    }
}

/// An empty `namespace` means all.
pub async fn on_plane(client: &Client, namespace: &str) -> Result<Vec<Summary>> {
    let [clusters, machines] = ["Cluster", "Machine"].map(|kind| Query::all(capi::GROUP, kind).within(namespace));
    let (clusters, machines) = tokio::try_join!(client.list(&clusters), client.list(&machines))?;
    let mut summaries =
        Vec::from_iter(clusters.iter().map(|cluster| summarise(cluster, &machines, PlaneKind::Cluster)));
    for HostedControlPlane { object, spec, .. } in
        HostedControlPlane::list(client, namespace).await?.into_iter().filter(|hosted| !hosted.spec.is_plane)
    {
        let known = summaries.iter().position(|summary| {
            (summary.namespace.as_str(), summary.name.as_str()) == (object.namespace(), object.name())
        });
        let summary = match known {
            Some(at) => summaries.remove(at),
            None => summarise(&hosted::spec::stand_in(&object), &[], PlaneKind::Cluster),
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

/// The cluster of an asset directory as it was last saved, which spares a start of its plane.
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
