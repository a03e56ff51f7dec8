//! The edits that a running cluster cannot take, whatever its API server would accept.

use anyhow::Result;
use serde_json::json;

use super::encryption;
use crate::{
    capi,
    capi::{Cluster, MachineGroup},
    cluster::rollout::series,
    k8s::{Client, members},
    management::Management,
    manifest::Object,
    render::{HELD_AT, manifests::ClusterManifests},
};

const REMEDY: &str = "change it back, or destroy the cluster and provision it anew";

pub async fn refusals(management: &Management, manifests: &ClusterManifests, live: &Object) -> Result<Vec<String>> {
    let client = management.client();
    let control_plane = match capi::control_plane_of(live) {
        Some(id) => client.get(&id).await?,
        None => None,
    };
    let mut refusals = of_shape(&manifests.cluster, live);
    refusals.extend(of_version(manifests, live, control_plane.as_ref()));
    if let Some(control_plane) = &control_plane {
        refusals.extend(encryption::refusal(management, live, control_plane).await?);
    }
    Ok(refusals)
}

/// A pool's `version` can hold it where it is. Cluster API gives no new pool an older minor, and in a topology any other.
pub async fn held_pools(client: &Client, manifests: &ClusterManifests) -> Result<Vec<String>> {
    let cluster = &manifests.cluster;
    let mut refusals = Vec::new();
    let newest = manifests.control_plane().map(|control_plane| MachineGroup::of(control_plane).spec.version);
    let mut held = Vec::new();
    for pool in manifests.objects().filter(|object| object.is(capi::GROUP, "MachineDeployment")) {
        let is_behind = |version: &&str| newest.as_deref().and_then(series) > series(version);
        if let Some(version) = pool.annotation(HELD_AT).filter(is_behind) {
            held.push((pool.name(), version, client.get_like(pool).await?));
        }
    }
    for (kind, list, label) in capi::POOL_KINDS {
        for entry in cluster.items(&format!("/spec/topology/workers/{list}")) {
            if let Some((name, version)) =
                entry["name"].as_str().zip(entry["metadata"]["annotations"][HELD_AT].as_str())
            {
                held.push((
                    name,
                    version,
                    client.list(&members(&cluster.id(), kind).labelled(label, name)).await?.pop(),
                ));
            }
        }
    }
    for (name, version, live) in held {
        if live.is_none_or(|live| MachineGroup::of(&live).version() != version) {
            refusals.push(format!(
                "compute: pool {name} does not run {version}, and Cluster API would give it only the control plane's \
                 version; remove its `version`, or give the one that it runs"
            ));
        }
    }
    Ok(refusals)
}

fn of_shape(wanted: &Object, live: &Object) -> Vec<String> {
    let mut refusals = Vec::new();
    if capi::has_topology(wanted) != capi::has_topology(live) {
        return vec![format!("template: {} cannot move to or from a ClusterClass; {REMEDY}", live.id())];
    }
    for part_of in [capi::infrastructure_of, capi::control_plane_of] {
        if let Some((new, old)) = part_of(wanted).zip(part_of(live)).filter(|(new, old)| new != old) {
            refusals.push(format!("template: {} is built on {old}, which cannot become {new}; {REMEDY}", live.id()));
        }
    }
    let [new, old] = [wanted, live].map(|cluster| {
        let network = Cluster::of(cluster).spec.cluster_network;
        let ranges = |blocks: Vec<String>| (!blocks.is_empty()).then(|| json!(blocks));
        [ranges(network.pods.cidr_blocks), ranges(network.services.cidr_blocks), network.service_domain.map(Into::into)]
    });
    let keys = ["networking.clusterNetwork", "networking.serviceNetwork", "the service domain"];
    if capi::infrastructure_ready(live) {
        for ((key, new), old) in keys.into_iter().zip(new).zip(old) {
            if let Some(new) = new.filter(|new| Some(new) != old.as_ref()) {
                let old = old.map_or_else(|| "the default".into(), |old| old.to_string());
                refusals.push(format!("{key}: a running cluster cannot go from {old} to {new}; {REMEDY}"));
            }
        }
    }
    refusals
}

/// The minor version that the control plane has wholly reached, and the version as it is written.
pub fn running_version(live: &Object, control_plane: Option<&Object>) -> Option<((u64, u64), String)> {
    // The status has the oldest machine's version, which lags while an upgrade is under way.
    let known = control_plane.map(MachineGroup::of).into_iter().flat_map(|it| [it.status.version, it.spec.version]);
    let known = known.chain([Cluster::of(live).version().into()]);
    known.filter_map(|text| Some((series(&text)?, text))).min()
}

/// Such a class has core take the steps between two minor versions.
pub fn steps_itself(manifests: &ClusterManifests) -> bool {
    manifests.class().is_some_and(|class| class.has("/spec/kubernetesVersions") || class.has("/spec/upgrade"))
}

fn of_version(manifests: &ClusterManifests, live: &Object, control_plane: Option<&Object>) -> Option<String> {
    let wanted = match manifests.control_plane() {
        Some(control_plane) => MachineGroup::of(control_plane).spec.version,
        None => Cluster::of(&manifests.cluster).version().into(),
    };
    let (from, running) = running_version(live, control_plane)?;
    let to = series(&wanted)?;
    if to < from {
        return Some(format!(
            "kubernetesVersion: the control plane runs {running}, and cannot go back to {wanted}; change it back"
        ));
    }
    let steps: Vec<String> = (from.1 + 1..to.1).take(20).map(|minor| format!("v{}.{minor}", from.0)).collect();
    (!steps_itself(manifests) && (to.0 != from.0 || !steps.is_empty())).then(|| {
        let steps = steps.into_iter().chain([wanted]).collect::<Vec<_>>().join(", then ");
        format!(
            "kubernetesVersion: the control plane runs {running}, and cannot skip a minor version; provision {steps}"
        )
    })
}
