//! Whether an ordinary Kubernetes object is ready, and why not.

use std::fmt;

use k8s_openapi::{
    api::{
        apps::v1::{DeploymentSpec, DeploymentStatus},
        core::v1::PodStatus,
    },
    apimachinery::pkg::apis::meta::v1 as meta,
};
use serde_json::Value;

use super::Object;

#[derive(Debug, PartialEq, Eq)]
pub enum Readiness<T = ()> {
    Ready(T),
    Pending(String),
}

impl Readiness {
    /// Ready when nothing is in the way.
    pub fn unless(obstacles: &[String]) -> Self {
        if obstacles.is_empty() { Self::Ready(()) } else { Self::Pending(crate::report::some_of(obstacles, "\n")) }
    }
}

#[derive(Clone, Copy, serde::Serialize)]
pub struct Condition<'a> {
    #[serde(rename = "type")]
    pub kind: &'a str,
    pub status: &'a str,
    pub reason: &'a str,
    pub message: &'a str,
    pub since: &'a str,
    #[serde(skip)]
    pub observed_generation: Option<u64>,
}

impl Condition<'_> {
    pub fn is_true(&self) -> bool {
        self.status == "True"
    }

    /// Cluster API writes messages as lists of several lines.
    pub fn message_line(&self) -> String {
        self.message.split_whitespace().filter(|word| *word != "*").collect::<Vec<_>>().join(" ")
    }
}

impl fmt::Display for Condition<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}={}", self.kind, self.status)?;
        match (self.reason, self.message_line().as_str()) {
            ("", "") => Ok(()),
            (only, "") | ("", only) => write!(formatter, " ({only})"),
            (reason, message) => write!(formatter, " ({reason}: {message})"),
        }
    }
}

pub fn conditions_at<'a>(object: &'a Object, pointer: &str) -> impl Iterator<Item = Condition<'a>> + use<'a> {
    object.items(pointer).iter().map(|condition| {
        let text = |key| condition.get(key).and_then(Value::as_str).unwrap_or_default();
        Condition {
            kind: text("type"),
            status: text("status"),
            reason: text("reason"),
            message: text("message"),
            since: text("lastTransitionTime"),
            observed_generation: condition["observedGeneration"].as_u64(),
        }
    })
}

pub fn condition<'a>(object: &'a Object, kind: &str) -> Option<Condition<'a>> {
    conditions_at(object, "/status/conditions").find(|condition| condition.kind == kind)
}

pub fn is_ready(object: &Object) -> bool {
    condition(object, "Ready").is_some_and(|ready| ready.is_true())
}

/// Until its controller sees the new spec, an object's status describes the old one.
pub fn is_observed(object: &Object, observed_generation: Option<i64>) -> bool {
    observed_generation.unwrap_or(0).unsigned_abs() >= object.generation()
}

/// Why a Deployment's current spec is not rolled out and available, if it is not.
pub fn rollout_obstacle(deployment: &Object) -> Option<String> {
    let spec: DeploymentSpec = deployment.spec();
    let status: DeploymentStatus = deployment.status();
    if !is_observed(deployment, status.observed_generation) {
        return Some("its controller has not seen it yet".into());
    }
    let desired = spec.replicas.unwrap_or(1);
    let outdated = status.replicas.unwrap_or(0).saturating_sub(status.updated_replicas.unwrap_or(0)).max(0);
    let available = status.available_replicas.unwrap_or(0).saturating_sub(outdated).max(0);
    let refusal = condition(deployment, "ReplicaFailure").map(|failure| format!(", {failure}")).unwrap_or_default();
    (available < desired).then(|| format!("{available} of {desired} replicas available{refusal}"))
}

pub fn pod_phase(pod: &Object) -> String {
    pod.status::<PodStatus>().phase.unwrap_or_default()
}

/// What keeps a pod from running, such as a failed image pull.
pub fn pod_obstacle(pod: &Object) -> Option<String> {
    let status: PodStatus = pod.status();
    let mut containers = [status.init_container_statuses, status.container_statuses].into_iter().flatten().flatten();
    let waiting = containers.find_map(|container| {
        let waiting = container.state?.waiting?;
        let reason = waiting.reason?;
        Some(waiting.message.map(|message| format!("{reason}: {message}")).unwrap_or(reason))
    });
    waiting
        .or_else(|| condition(pod, "PodScheduled").filter(|placed| !placed.is_true()).map(|placed| placed.to_string()))
}

/// A condition for a controller of ours to write. It keeps the time of the object's last one, if that has the same status.
pub fn new_condition(object: &Object, kind: &str, holds: bool, reason: &str, message: &str) -> meta::Condition {
    let status = if holds { "True" } else { "False" };
    let since = condition(object, kind).filter(|last| last.status == status).and_then(|last| last.since.parse().ok());
    meta::Condition {
        type_: kind.into(),
        status: status.into(),
        reason: reason.into(),
        message: message.into(),
        last_transition_time: meta::Time(since.unwrap_or_else(jiff::Timestamp::now)),
        observed_generation: None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn old_replicas_do_not_make_a_rollout_ready() {
        let with =
            |status| Object::from(json!({"metadata": {"generation": 2}, "spec": {"replicas": 1}, "status": status}));
        let unseen =
            with(json!({"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "availableReplicas": 1}));
        let rolling =
            with(json!({"observedGeneration": 2, "replicas": 2, "updatedReplicas": 1, "availableReplicas": 1}));
        let done = with(json!({"observedGeneration": 2, "replicas": 1, "updatedReplicas": 1, "availableReplicas": 1}));
        assert_eq!(rollout_obstacle(&unseen).unwrap(), "its controller has not seen it yet");
        assert_eq!(rollout_obstacle(&rolling).unwrap(), "0 of 1 replicas available");
        assert_eq!(rollout_obstacle(&done), None);
    }
}
