//! Restarting, pausing and resuming the rollout of a MachineDeployment or a KubeadmControlPlane.

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::{
    capi,
    cluster::rollout,
    k8s::Client,
    manifest::{Object, ObjectId},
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
        "machinedeployment" => Ok(ObjectId::new(capi::GROUP, "MachineDeployment", namespace, name)),
        "kubeadmcontrolplane" => Ok(ObjectId::new(capi::CONTROL_PLANE_GROUP, "KubeadmControlPlane", namespace, name)),
        other => bail!("`{other}` has no rollout; use machinedeployment or kubeadmcontrolplane"),
    };
    pairs.context("name each object as KIND/NAME")?.into_iter().map(target).collect()
}

/// The merge patch for an action, or `None` if the object is in that state already.
pub async fn patch_for(client: &Client, id: &ObjectId, action: Action) -> Result<Option<Value>> {
    let object = client.get(id).await?.with_context(|| format!("{id} does not exist; check the name and -n"))?;
    let pause = action == Action::Pause;
    Ok(match action {
        Action::Restart => Some(restart(&object)?),
        _ if capi::is_paused(&object) == pause => None,
        Action::Pause if object.kind() == "MachineDeployment" => Some(json!({"spec": {"paused": true}})),
        Action::Resume if object.flag("/spec/paused") => {
            Some(json!({"spec": {"paused": false}, "metadata": {"annotations": {capi::PAUSED: null}}}))
        }
        _ => Some(json!({"metadata": {"annotations": {capi::PAUSED: pause.then_some("true")}}})),
    })
}

fn restart(object: &Object) -> Result<Value> {
    let id = object.id();
    let now = Timestamp::now();
    ensure!(!capi::is_paused(object), "{id} is paused; resume it first");
    if let Some(planned) = capi::MachineGroup::of(object).rollout_after().filter(|planned| *planned > now) {
        bail!("{id} has a rollout planned for {planned}; remove that first");
    }
    Ok(rollout::restart_patch(object, now))
}
