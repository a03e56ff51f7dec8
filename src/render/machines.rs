//! Puts a pool's `labels`, `taints`, `version` and `rollout` into its objects, or the control plane's into its own.

use serde_json::{Value, json};

use super::{class, components, kubeadm, pool_model::Model};
use crate::{
    capi,
    config::install::{InstallConfig, Machines, Rollout, Taint},
    manifest::{Object, references},
};

/// On a pool whose `version` is not the control plane's, with that version.
pub const HELD_AT: &str = "ctl.cluster.x-k8s.io/held-at";
const DEFER_UPGRADE: &str = "topology.cluster.x-k8s.io/defer-upgrade";

fn refusal(origin: &str, reason: &str) -> String {
    format!("{origin}: cannot be applied: {reason}; remove it, or use `patches`")
}

/// Writes what a kubelet registers its node with. Returns the problems.
fn register(
    machines: &Machines,
    objects: &mut [Object],
    class: Option<&Object>,
    is_its: fn(&str) -> bool,
) -> Vec<String> {
    let labels = machines.labels.as_ref().filter(|labels| !labels.value.by_kubelet.is_empty());
    let mut problems = Vec::new();
    let mut is_configured = false;
    for object in objects.iter_mut().filter(|object| is_its(object.kind())) {
        let kind = object.kind().to_owned();
        for registration in kubeadm::registrations(&kind) {
            is_configured = true;
            let flags = format!("{registration}/kubeletExtraArgs");
            let list = format!("{registration}/taints");
            let mut written = Vec::new();
            if let Some(labels) = labels {
                let present = kubeadm::flag(object, &flags, "node-labels").map(str::to_owned);
                let ours = labels.value.by_kubelet.iter().map(|(key, value)| format!("{key}={value}"));
                let all = Vec::from_iter(present.into_iter().chain(ours)).join(",");
                kubeadm::set_flag(object, &flags, "node-labels", Some(&all));
                written.push((&labels.origin, &flags));
            }
            let usual = json!(Taint::of_control_plane());
            if let Some(schedulable) = &machines.schedulable {
                references::list(references::place(object.value_mut(), &list)).retain(|taint| *taint != usual);
                written.push((&schedulable.origin, &list));
            }
            if let Some(taints) = &machines.taints {
                let usual = (kubeadm::is_control_plane(&kind) && !object.has(&list)).then_some(usual);
                let ours = taints.value.iter().map(|taint| json!(taint));
                references::list(references::place(object.value_mut(), &list)).extend(usual.into_iter().chain(ours));
                written.push((&taints.origin, &list));
            }
            written.retain(|(_, pointer)| class.is_some_and(|it| class::overwriter(it, &kind, pointer).is_some()));
            problems.extend(written.iter().map(|(origin, _)| refusal(origin, kubeadm::OVERWRITTEN)));
        }
    }
    let origins = labels.map(|it| &it.origin).into_iter().chain(machines.taints.as_ref().map(|it| &it.origin));
    if !is_configured {
        problems.extend(origins.map(|origin| refusal(origin, "kubeadm does not configure these machines")));
    }
    problems
}

/// `metadata` is the pointer to that of the Machines.
fn label_machines(machines: &Machines, object: &mut Object, metadata: &str) {
    for (key, value) in machines.labels.iter().flat_map(|labels| &labels.value.by_core) {
        let labels = references::place(object.value_mut(), &format!("{metadata}/labels"));
        json_patch::merge(labels, &json!({key: value}));
    }
}

fn strategy(rollout: &Rollout) -> Value {
    json!({"type": "RollingUpdate", "rollingUpdate": rollout})
}

/// `cluster` says which API version a topology's entry has. Returns the problems.
pub fn of_pool(
    config: &InstallConfig,
    machines: &Machines,
    model: &mut Model,
    cluster: Option<&Object>,
    class: Option<&Object>,
) -> Vec<String> {
    let mut problems = register(machines, &mut model.parts, class, |_| true);
    let head = &mut model.head;
    let is_entry = cluster.is_some();
    let spec = if is_entry { "" } else { "/spec" };
    label_machines(machines, head, if is_entry { "/metadata" } else { "/spec/template/metadata" });
    if let Some(version) = &machines.version {
        let text = version.value.to_string();
        let is_held = config.kubernetes_version.as_ref() != Some(&version.value);
        if is_held {
            head.set_annotation(HELD_AT, &text);
        }
        if !is_entry {
            head.set(&["spec", "template", "spec", "version"], text);
        } else if is_held {
            head.set_annotation(DEFER_UPGRADE, "");
        }
    }
    match &machines.rollout {
        Some(rollout) if model.kind == "MachinePool" => {
            problems.push(refusal(&rollout.origin, "the provider itself replaces a MachinePool's machines"))
        }
        Some(rollout) => {
            let is_v1beta1 = kubeadm::is_v1beta1(cluster.unwrap_or(head).api_version());
            let field = if is_v1beta1 { "strategy" } else { "rollout/strategy" };
            json_patch::merge(
                references::place(head.value_mut(), &format!("{spec}/{field}")),
                &strategy(&rollout.value),
            );
        }
        None => {}
    }
    problems
}

/// Returns the problems.
pub fn of_control_plane(machines: &Machines, objects: &mut [Object]) -> Vec<String> {
    if let Some(reason) = components::absence(objects) {
        let Machines { labels, taints, schedulable, rollout, .. } = machines;
        let origins = [labels.as_ref().map(|it| &it.origin), taints.as_ref().map(|it| &it.origin)];
        let origins = origins.into_iter().flatten().chain(rollout.as_ref().map(|it| &it.origin));
        let origins = origins.chain(schedulable.as_ref().map(|it| &it.origin));
        return origins.map(|origin| refusal(origin, &reason)).collect();
    }
    for object in objects.iter_mut() {
        if capi::has_topology(object) {
            label_machines(machines, object, "/spec/topology/controlPlane/metadata");
        } else if object.kind() == "KubeadmControlPlane" {
            label_machines(machines, object, "/spec/machineTemplate/metadata");
        }
        if let Some(rollout) = machines.rollout.as_ref()
            && kubeadm::is_control_plane(object.kind())
        {
            let spec = if object.kind().ends_with("Template") { "/spec/template/spec" } else { "/spec" };
            let field = if kubeadm::is_v1beta1(object.api_version()) { "rolloutStrategy" } else { "rollout/strategy" };
            *references::place(object.value_mut(), &format!("{spec}/{field}")) = strategy(&rollout.value);
        }
    }
    let class = class::position(objects).map(|index| objects[index].clone());
    register(machines, objects, class.as_ref(), kubeadm::is_control_plane)
}
