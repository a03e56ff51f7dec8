//! Whether an add-on's object does its job. No I/O.

use k8s_openapi::api::{
    apps::v1::{DaemonSetSpec, DaemonSetStatus, DeploymentStatus, StatefulSetSpec, StatefulSetStatus},
    batch::v1::JobSpec,
    core::v1::{ServiceSpec, ServiceStatus},
};

use crate::manifest::{Object, status};

/// Whether its health is more than its existence. A custom resource is healthy unless its condition Ready says no.
pub fn is_watched(object: &Object) -> bool {
    match object.group() {
        "" => ["Pod", "Service"].contains(&object.kind()),
        "apps" | "batch" | "apiregistration.k8s.io" => true,
        _ => object.id().is_custom(),
    }
}

pub fn failure(object: &Object) -> Option<String> {
    let failed = status::condition(object, "Failed").filter(|failed| object.is("batch", "Job") && failed.is_true());
    failed.map(|failed| format!("{}: {failed}; delete it to have it run again", object.id()))
}

pub fn obstacle(object: &Object) -> Option<String> {
    let unless_true = |kind| match status::condition(object, kind) {
        Some(condition) => (!condition.is_true()).then(|| condition.to_string()),
        None => Some(format!("not {kind} yet")),
    };
    match (object.group(), object.kind()) {
        ("apps", "Deployment") => {
            let counts: DeploymentStatus = object.status();
            let old = (counts.replicas > counts.updated_replicas).then(|| "old pods still run".into());
            status::rollout_obstacle(object).or(old)
        }
        ("apps", "StatefulSet") => stateful_set(object).obstacle(object),
        ("apps", "DaemonSet") => daemon_set(object).obstacle(object),
        ("batch", "Job") if object.spec::<JobSpec>().suspend != Some(true) => unless_true("Complete"),
        ("apiregistration.k8s.io", _) => unless_true("Available"),
        ("", "Pod") if status::pod_phase(object) != "Succeeded" => {
            status::pod_obstacle(object).or_else(|| unless_true("Ready"))
        }
        ("", "Service") if object.spec::<ServiceSpec>().type_.as_deref() == Some("LoadBalancer") => {
            let ingress = object.status::<ServiceStatus>().load_balancer.and_then(|balancer| balancer.ingress);
            ingress.is_none_or(|ingress| ingress.is_empty()).then(|| "it has no load balancer yet".into())
        }
        ("", _) => None,
        _ => status::condition(object, "Ready").filter(|ready| !ready.is_true()).map(|ready| ready.to_string()),
    }
}

struct Pods {
    observed_generation: Option<i64>,
    wanted: i32,
    updated: i32,
    ready: i32,
    /// Such pods are replaced only when somebody says so.
    is_manual: bool,
}

impl Pods {
    fn obstacle(&self, object: &Object) -> Option<String> {
        let Self { observed_generation, wanted, updated, ready, is_manual } = *self;
        (!status::is_observed(object, observed_generation) || ready < wanted || updated < wanted && !is_manual)
            .then(|| format!("{} of {wanted} pods are current and ready", ready.min(updated)))
    }
}

fn stateful_set(object: &Object) -> Pods {
    let spec: StatefulSetSpec = object.spec();
    let status: StatefulSetStatus = object.status();
    let strategy = spec.update_strategy.unwrap_or_default();
    let partition = strategy.rolling_update.and_then(|rolling| rolling.partition);
    Pods {
        observed_generation: status.observed_generation,
        wanted: spec.replicas.unwrap_or(1),
        updated: status.updated_replicas.unwrap_or(0),
        ready: status.ready_replicas.unwrap_or(0),
        is_manual: strategy.type_.as_deref() == Some("OnDelete") || partition > Some(0),
    }
}

fn daemon_set(object: &Object) -> Pods {
    let spec: DaemonSetSpec = object.spec();
    let status: DaemonSetStatus = object.status();
    Pods {
        observed_generation: status.observed_generation,
        wanted: status.desired_number_scheduled,
        updated: status.updated_number_scheduled.unwrap_or(0),
        ready: status.number_available.unwrap_or(0),
        is_manual: spec.update_strategy.unwrap_or_default().type_.as_deref() == Some("OnDelete"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_rollout_that_is_under_way_is_not_health() {
        for (kind, status, is_healthy) in [
            ("DaemonSet", json!({"observedGeneration": 1, "desiredNumberScheduled": 0}), false),
            (
                "DaemonSet",
                json!({"observedGeneration": 2, "desiredNumberScheduled": 2, "numberAvailable": 2, "updatedNumberScheduled": 1}),
                false,
            ),
            (
                "DaemonSet",
                json!({"observedGeneration": 2, "desiredNumberScheduled": 2, "numberAvailable": 2, "updatedNumberScheduled": 2}),
                true,
            ),
            ("StatefulSet", json!({"observedGeneration": 2, "readyReplicas": 1}), false),
            ("StatefulSet", json!({"observedGeneration": 2, "readyReplicas": 1, "updatedReplicas": 1}), true),
        ] {
            let object =
                json!({"apiVersion": "apps/v1", "kind": kind, "metadata": {"generation": 2}, "status": status});
            assert_eq!(obstacle(&object.into()).is_none(), is_healthy, "{kind} {status}");
        }
    }
}
