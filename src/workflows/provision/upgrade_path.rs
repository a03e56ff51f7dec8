//! An upgrade over several minor versions goes through each of them, with the same file.

use anyhow::Result;

use super::forbidden_edits::{running_version, steps_itself};
use crate::{
    capi::{self, Cluster},
    cluster::ClusterRecord,
    exit::Exit,
    k8s::{Action, Difference},
    management::{Management, Presence},
    manifest::Object,
    operation::Input,
    plan::Deletion,
    render::manifests::ClusterManifests,
    version::Version,
};

/// More is a typing error.
const MOST_MINORS: u64 = 12;

/// The versions between the one that runs and the file's, the lowest first.
pub async fn versions_between(management: &Management, input: &Input) -> Result<Vec<Version>> {
    let Input { config, manifests, .. } = input;
    let can_step =
        management.presence != Presence::Absent && !management.platform().has_own_core() && !steps_itself(manifests);
    let Some(wanted) = config.kubernetes_version.as_ref().filter(|_| can_step) else { return Ok(Vec::new()) };
    let client = management.client();
    let cluster =
        if manifests.is_standalone { Some(manifests.cluster.clone()) } else { client.get(&management.cluster).await? };
    let Some(cluster) = cluster else { return Ok(Vec::new()) };
    let control_plane = match capi::control_plane_of(&cluster) {
        Some(id) => client.get(&id).await?,
        None => None,
    };
    let Some(((major, minor), _)) = running_version(&cluster, control_plane.as_ref()) else { return Ok(Vec::new()) };
    let (wanted_major, wanted_minor) = wanted.series();
    if major != wanted_major || wanted_minor <= minor || wanted_minor - minor > MOST_MINORS {
        return Ok(Vec::new());
    }
    // A run that was killed may have left the workers behind the control plane, and a newer patch may be out by now.
    let unfinished = ClusterRecord::open(client, &management.cluster).await?.state().passing_through;
    let mut versions = Vec::from_iter(unfinished.filter(|it| (minor..wanted_minor).contains(&it.series().1)));
    for minor in versions.last().map_or(minor, |last| last.series().1) + 1..wanted_minor {
        versions.push(release_of((major, minor), input).await?);
    }
    Ok(versions)
}

async fn release_of((major, minor): (u64, u64), input: &Input) -> Result<Version> {
    if let Some(chosen) = input.config.upgrade_via.iter().filter(|version| version.series() == (major, minor)).max() {
        return Ok(chosen.clone());
    }
    input.sources.newest_kubernetes((major, minor)).await.map_err(|error| {
        Exit::Invalid.error(format!(
            "kubernetesVersion: the upgrade goes through v{major}.{minor}, whose newest release cannot be looked up \
             ({error:#}); name one, as in `upgradeVia: [v{major}.{minor}.0]`"
        ))
    })
}

/// What the steps after the first delete. Their names depend on what the earlier steps have left.
pub fn templates_between() -> Deletion {
    Deletion::described("the templates that it makes for the versions in between", "the upgrade goes on from those")
}

/// A machine's image may have one version of Kubernetes in it. So an edit of the infrastructure that does not follow
/// the version could boot the last version in the first step.
pub fn refuse_fixed_images(
    step: &ClusterManifests,
    last: &ClusterManifests,
    live: Option<&Object>,
    differences: &[Difference],
) -> Result<()> {
    let is_new = |template: &&Object| {
        let is_rotation = |it: &Difference| {
            it.action == Action::Create
                && it.object.kind == template.kind()
                && it.object.name != template.name()
                && super::template_rotation::first_name(&it.object) == template.name()
        };
        template.group().starts_with("infrastructure.") && differences.iter().any(is_rotation)
    };
    let is_fixed = |template: &&Object| last.get(&template.id()).is_some_and(|it| it["spec"] == template["spec"]);
    let mut edits = Vec::from_iter(step.objects().filter(is_new).filter(is_fixed).map(|it| it.id().to_string()));

    let variables = |cluster: &Object| Cluster::of(cluster).spec.topology.map(|it| it.variables).unwrap_or_default();
    let running = live.map(variables).unwrap_or_default();
    for variable in variables(&step.cluster).iter().filter(|it| variables(&last.cluster).contains(it)) {
        // Core adds defaults to a variable with fields.
        let is_edited = |old: &serde_json::Value| {
            old["name"] == variable["name"] && !crate::k8s::is_contained(&variable["value"], &old["value"])
        };
        edits.extend(running.iter().any(is_edited).then(|| format!("variable {}", variable["name"])));
    }
    let consequence = "nothing was provisioned: an upgrade over several minor versions cannot also edit these, which may \
                       name an image of one version; provision each minor version with its own image, or make the edit apart";
    Exit::Invalid.fail_if_any(consequence, &edits)
}
