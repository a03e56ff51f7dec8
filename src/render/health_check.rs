//! `healthCheck`, as MachineHealthChecks or as part of a topology.

use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};
use serde_json::{Value, json};

use super::{is_cluster, kubeadm::is_v1beta1, manifests::makes_machines};
use crate::{
    capi,
    config::install::{Given, HealthCheck},
    manifest::{Object, references, selector},
};

const KIND: &str = "MachineHealthCheck";

/// As Go prints it, which is how it comes back from the server.
fn go_duration(duration: Duration) -> String {
    match (duration.as_secs() / 3600, duration.as_secs() / 60 % 60, duration.as_secs() % 60) {
        (0, 0, seconds) => format!("{seconds}s"),
        (0, minutes, seconds) => format!("{minutes}m{seconds}s"),
        (hours, minutes, seconds) => format!("{hours}h{minutes}m{seconds}s"),
    }
}

/// A control plane guards its own quorum, so `maxUnhealthy` is only for workers.
fn fields(check: &HealthCheck, api_version: &str, is_for_workers: bool) -> Value {
    let most = if is_for_workers { check.max_unhealthy.as_ref() } else { None };
    let conditions = |key: &str, limit: Value| {
        ["Unknown", "False"].map(|status| json!({"type": "Ready", "status": status, key: limit}))
    };
    let (mut fields, place_of_most) = if is_v1beta1(api_version) {
        let conditions = conditions("timeout", go_duration(check.unhealthy_after).into());
        let startup = go_duration(check.node_startup_timeout);
        (json!({"nodeStartupTimeout": startup, "unhealthyConditions": conditions}), "/maxUnhealthy")
    } else {
        let conditions = conditions("timeoutSeconds", check.unhealthy_after.as_secs().into());
        let startup = check.node_startup_timeout.as_secs();
        let checks = json!({"nodeStartupTimeoutSeconds": startup, "unhealthyNodeConditions": conditions});
        (json!({"checks": checks}), "/remediation/triggerIf/unhealthyLessThanOrEqualTo")
    };
    if let Some(most) = most {
        *references::place(&mut fields, place_of_most) = most.clone();
    }
    fields
}

/// Whether a check's selector asks for a label that only the control plane's Machines have.
fn selects_control_plane(check: &Object) -> bool {
    let selector: LabelSelector = check.parse_at("/spec/selector").unwrap_or_default();
    let requires = |it: &LabelSelectorRequirement| ["Exists", "In"].contains(&it.operator.as_str());
    let by_expression = selector.match_expressions.into_iter().flatten().filter(requires).map(|it| it.key);
    let mut required = selector.match_labels.unwrap_or_default().into_keys().chain(by_expression);
    required.any(|label| [capi::CONTROL_PLANE, "cluster.x-k8s.io/control-plane-name"].contains(&label.as_str()))
}

/// Returns the checks that are new, or else the problem.
pub fn apply(given: &Given<HealthCheck>, objects: &mut [Object]) -> Result<Vec<Object>, String> {
    let check = &given.value;
    let has_control_plane = objects.iter().any(|object| match object.kind() {
        "ClusterClass" => object.has("/spec/controlPlane/machineInfrastructure"),
        kind => kind.ends_with("ControlPlane") && makes_machines(object),
    });
    let has_workers = objects.iter().any(|object| {
        object.is(capi::GROUP, "MachineDeployment") || object.has("/spec/topology/workers/machineDeployments/0")
    });
    let cluster = objects.iter_mut().find(|it| is_cluster(it));
    let (Some(cluster), true) = (cluster, has_control_plane || has_workers) else {
        let reason = "the cluster has neither a MachineDeployment nor a control plane on Machines";
        return Err(format!("{}: cannot be applied: {reason}; remove it", given.origin));
    };
    let api_version = cluster.api_version().to_owned();
    let id = cluster.id();
    if capi::has_topology(cluster) {
        let (key, switch) =
            if is_v1beta1(&api_version) { ("machineHealthCheck", "enable") } else { ("healthCheck", "enabled") };
        let enable = |holder: &mut Value, is_for_workers| {
            let mut fields = fields(check, &api_version, is_for_workers);
            fields[switch] = true.into();
            json_patch::merge(holder, &json!({key: fields}));
        };
        cluster.items_mut("/spec/topology/workers/machineDeployments").iter_mut().for_each(|it| enable(it, true));
        if has_control_plane {
            enable(references::place(cluster.value_mut(), "/spec/topology/controlPlane"), false);
        }
        return Ok(Vec::new());
    }

    let mut new = Vec::new();
    for (name, label, is_wanted) in [
        ("control-plane", capi::CONTROL_PLANE, has_control_plane),
        ("workers", "cluster.x-k8s.io/deployment-name", has_workers),
    ] {
        let is_for_workers = label != capi::CONTROL_PLANE;
        let is_its = |it: &&mut Object| it.is(capi::GROUP, KIND) && selects_control_plane(it) != is_for_workers;
        // The template's own checks keep their way to remediate.
        let mut checks = Vec::from_iter(objects.iter_mut().filter(is_its));
        if checks.is_empty() && is_wanted {
            let mut made = Object::new(&api_version, KIND, &id.namespace, &format!("{}-{name}", id.name));
            made.set(&["spec", "clusterName"], &id.name);
            made.set(&["spec", "selector"], selector::by_key(label, "Exists"));
            new.push(made);
            checks.extend(new.last_mut());
        }
        for object in checks {
            let fields = fields(check, object.api_version(), is_for_workers);
            json_patch::merge(references::place(object.value_mut(), "/spec"), &fields);
        }
    }
    Ok(new)
}

#[cfg(test)]
#[test]
fn a_selector_that_only_mentions_the_control_plane_is_for_workers() {
    let selects = |selector| selects_control_plane(&json!({"spec": {"selector": selector}}).into());
    let by = |operator| json!({"matchExpressions": [{"key": capi::CONTROL_PLANE, "operator": operator}]});
    assert!(selects(by("Exists")) && selects(json!({"matchLabels": {capi::CONTROL_PLANE: ""}})));
    assert!(!selects(by("DoesNotExist")) && !selects(by("NotIn")));
    assert!(!selects(json!({"matchLabels": {"cluster.x-k8s.io/control-plane-neighbour": "true"}})));
}
