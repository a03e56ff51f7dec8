//! Restarting, pausing and resuming the rollout of a MachineDeployment or a KubeadmControlPlane.

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;

use crate::{
    capi,
    cluster::rollout,
    k8s::{Client, Query, members},
    manifest::{MergePatch, Object, ObjectId},
    platforms,
};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Action {
    /// Replace every machine
    Restart,
    /// Stop reconciling it
    Pause,
    /// Reconcile it again
    Resume,
}

/// Parses `KIND/NAME` words, or a kind followed by names.
pub fn targets(words: &[String], namespace: &str) -> Result<Vec<ObjectId>> {
    let words: Vec<String> = words.iter().map(|word| word.to_lowercase()).collect();
    let pairs: Option<Vec<(&str, &str)>> = match &words[..] {
        [kind, names @ ..] if !kind.contains('/') && !names.is_empty() => {
            Some(names.iter().map(|name| (kind.as_str(), name.as_str())).collect())
        }
        _ => words.iter().map(|word| word.split_once('/')).collect(),
    };
    let target = |(kind, name)| match kind {
        "machinedeployment" | "pool" => Ok(ObjectId::new(capi::GROUP, "MachineDeployment", namespace, name)),
        "kubeadmcontrolplane" => Ok(ObjectId::new(capi::CONTROL_PLANE_GROUP, "KubeadmControlPlane", namespace, name)),
        other => bail!("`{other}` has no rollout; use pool, machinedeployment or kubeadmcontrolplane"),
    };
    pairs.context("name each object as KIND/NAME")?.into_iter().map(target).collect()
}

/// Takes a pool's name in the install-config for that of its MachineDeployment, unless one has that very name.
pub async fn resolve(client: &Client, id: ObjectId, cluster: Option<&ObjectId>) -> Result<ObjectId> {
    if id.kind != "MachineDeployment" || client.get_metadata(&id).await?.is_some() {
        return Ok(id);
    }
    let query =
        cluster.map_or_else(|| Query::all(&id.group, &id.kind).within(&id.namespace), |it| members(it, &id.kind));
    let mut pools = client.list(&query.metadata_only()).await?;
    pools.retain(|pool| rollout::pool_name(pool) == id.name);
    match &pools[..] {
        [] => Ok(id),
        [only] => Ok(only.id()),
        several => {
            let names = Vec::from_iter(several.iter().map(Object::name)).join(", ");
            bail!("several clusters have a pool {}; pass -f, or name one of {names}", id.name)
        }
    }
}

/// The merge patch for an action, or `None` if the object is in that state already.
pub async fn patch_for(client: &Client, id: &ObjectId, action: Action) -> Result<Option<MergePatch>> {
    let object = client.get(id).await?.with_context(|| format!("{id} does not exist; check the name and -n"))?;
    let pause = action == Action::Pause;
    let patch = MergePatch::default();
    Ok(match action {
        Action::Restart => Some(restart(&object)?),
        _ if capi::is_paused(&object) == pause => None,
        Action::Pause if object.kind() == "MachineDeployment" => Some(patch.spec("paused", true)),
        Action::Resume if object.flag("/spec/paused") => {
            Some(patch.spec("paused", false).annotation(capi::PAUSED, None))
        }
        _ => Some(patch.annotation(capi::PAUSED, pause.then_some("true"))),
    })
}

fn restart(object: &Object) -> Result<MergePatch> {
    let id = object.id();
    let now = Timestamp::now();
    platforms::of_group(object).check_can_restart_rollout()?;
    ensure!(!capi::is_paused(object), "{id} is paused; resume it first");
    if let Some(planned) = capi::MachineGroup::of(object).rollout_after().filter(|planned| *planned > now) {
        bail!("{id} has a rollout planned for {planned}; remove that first");
    }
    Ok(rollout::restart_patch(object, now))
}
