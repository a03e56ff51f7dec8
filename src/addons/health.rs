//! Whether an add-on's object does its job. No I/O.

use crate::manifest::{Object, status};

/// Whether its health is more than its existence. A custom resource is healthy unless its condition Ready says no.
pub fn is_watched(object: &Object) -> bool {
    match object.group() {
        "" => ["Pod", "Service"].contains(&object.kind()),
        "apps" | "batch" | "apiregistration.k8s.io" => true,
        group => group.contains('.') && !group.ends_with(".k8s.io"),
    }
}

pub fn failure(object: &Object) -> Option<String> {
    let failed = status::condition(object, "Failed").filter(|failed| object.is("batch", "Job") && failed.is_true());
    failed.map(|failed| format!("{}: {failed}; delete it to have it run again", object.id()))
}

pub fn obstacle(object: &Object) -> Option<String> {
    let count = |name: &str| object.number(&format!("/status/{name}")).unwrap_or(0);
    let unless_true = |kind| match status::condition(object, kind) {
        Some(condition) => (!condition.is_true()).then(|| condition.to_string()),
        None => Some(format!("not {kind} yet")),
    };
    let rolled_out = |wanted: u64, updated: u64, ready: u64| {
        let is_seen = count("observedGeneration") >= object.number("/metadata/generation").unwrap_or(0);
        // Such pods are replaced only when somebody says so.
        let is_manual = object.text("/spec/updateStrategy/type") == "OnDelete"
            || object.number("/spec/updateStrategy/rollingUpdate/partition") > Some(0);
        (!is_seen || ready < wanted || updated < wanted && !is_manual)
            .then(|| format!("{} of {wanted} pods are current and ready", ready.min(updated)))
    };
    match (object.group(), object.kind()) {
        ("apps", "Deployment") => status::rollout_obstacle(object)
            .or((count("replicas") > count("updatedReplicas")).then(|| "old pods still run".into())),
        ("apps", "StatefulSet") => {
            rolled_out(object.number("/spec/replicas").unwrap_or(1), count("updatedReplicas"), count("readyReplicas"))
        }
        ("apps", "DaemonSet") => {
            rolled_out(count("desiredNumberScheduled"), count("updatedNumberScheduled"), count("numberAvailable"))
        }
        ("batch", "Job") if !object.flag("/spec/suspend") => unless_true("Complete"),
        ("apiregistration.k8s.io", _) => unless_true("Available"),
        ("", "Pod") if object.text("/status/phase") != "Succeeded" => {
            status::pod_obstacle(object).or_else(|| unless_true("Ready"))
        }
        ("", "Service") => (object.text("/spec/type") == "LoadBalancer"
            && object.items("/status/loadBalancer/ingress").is_empty())
        .then(|| "it has no load balancer yet".into()),
        ("", _) => None,
        _ => status::condition(object, "Ready").filter(|ready| !ready.is_true()).map(|ready| ready.to_string()),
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
