//! The edits that a running cluster cannot take, whatever its API server would accept.

use anyhow::Result;

use crate::{capi, cluster::rollout::series, k8s::Client, manifest::Object, render::manifests::ClusterManifests};

const REMEDY: &str = "change it back, or destroy the cluster and provision it anew";

pub async fn refusals(client: &Client, manifests: &ClusterManifests, live: &Object) -> Result<Vec<String>> {
    let control_plane = match capi::referent(live, "/spec/controlPlaneRef") {
        Some(id) => client.get(&id).await?,
        None => None,
    };
    let mut refusals = of_shape(&manifests.cluster, live);
    refusals.extend(of_version(manifests, live, control_plane.as_ref()));
    Ok(refusals)
}

fn of_shape(wanted: &Object, live: &Object) -> Vec<String> {
    let mut refusals = Vec::new();
    if wanted.has("/spec/topology") != live.has("/spec/topology") {
        return vec![format!("template: {} cannot move to or from a ClusterClass; {REMEDY}", live.id())];
    }
    for pointer in ["/spec/infrastructureRef", "/spec/controlPlaneRef"] {
        if let Some((new, old)) =
            capi::referent(wanted, pointer).zip(capi::referent(live, pointer)).filter(|(new, old)| new != old)
        {
            refusals.push(format!("template: {} is built on {old}, which cannot become {new}; {REMEDY}", live.id()));
        }
    }
    let networks = [
        ("networking.clusterNetwork", "pods/cidrBlocks"),
        ("networking.serviceNetwork", "services/cidrBlocks"),
        ("the service domain", "serviceDomain"),
    ];
    for (key, field) in networks.into_iter().filter(|_| capi::infrastructure_ready(live)) {
        let pointer = format!("/spec/clusterNetwork/{field}");
        if let Some(new) = wanted.pointer(&pointer).filter(|new| !new.is_null() && Some(*new) != live.pointer(&pointer))
        {
            let old = live.pointer(&pointer).map_or_else(|| "the default".into(), ToString::to_string);
            refusals.push(format!("{key}: a running cluster cannot go from {old} to {new}; {REMEDY}"));
        }
    }
    refusals
}

fn of_version(manifests: &ClusterManifests, live: &Object, control_plane: Option<&Object>) -> Option<String> {
    let wanted = manifests
        .control_plane()
        .map_or(manifests.cluster.text("/spec/topology/version"), |object| object.text("/spec/version"));
    // The status has the oldest machine's version, which lags while an upgrade is under way.
    let known =
        control_plane.into_iter().flat_map(|object| [object.text("/status/version"), object.text("/spec/version")]);
    let (from, running) =
        known.chain([live.text("/spec/topology/version")]).filter_map(|text| Some((series(text)?, text))).min()?;
    let to = series(wanted)?;
    // Such a class has core take the steps in between.
    let steps_itself =
        manifests.class().is_some_and(|class| class.has("/spec/kubernetesVersions") || class.has("/spec/upgrade"));
    if to < from {
        return Some(format!(
            "kubernetesVersion: the control plane runs {running}, and cannot go back to {wanted}; change it back"
        ));
    }
    let steps: Vec<String> = (from.1 + 1..to.1).take(20).map(|minor| format!("v{}.{minor}", from.0)).collect();
    (!steps_itself && (to.0 != from.0 || !steps.is_empty())).then(|| {
        let steps = steps.into_iter().chain([wanted.into()]).collect::<Vec<_>>().join(", then ");
        format!(
            "kubernetesVersion: the control plane runs {running}, and cannot skip a minor version; provision {steps}"
        )
    })
}
