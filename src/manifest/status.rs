//! Whether an ordinary Kubernetes object is ready, and why not.

use std::fmt;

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
}

impl Condition<'_> {
    pub fn is_true(&self) -> bool {
        self.status == "True"
    }
}

impl fmt::Display for Condition<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}={}", self.kind, self.status)?;
        let message = self.message.split_whitespace().filter(|word| *word != "*").collect::<Vec<_>>().join(" ");
        match (self.reason, message.as_str()) {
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
        }
    })
}

pub fn condition<'a>(object: &'a Object, kind: &str) -> Option<Condition<'a>> {
    conditions_at(object, "/status/conditions").find(|condition| condition.kind == kind)
}

pub fn is_ready(object: &Object) -> bool {
    condition(object, "Ready").is_some_and(|ready| ready.is_true())
}

/// Why a Deployment's current spec is not rolled out and available, if it is not.
pub fn rollout_obstacle(deployment: &Object) -> Option<String> {
    let number = |pointer| deployment.number(pointer).unwrap_or(0);
    // Until the controller sees the new spec, the counts describe the old one.
    if number("/status/observedGeneration") < number("/metadata/generation") {
        return Some("its controller has not seen it yet".into());
    }
    let desired = deployment.number("/spec/replicas").unwrap_or(1);
    let outdated = number("/status/replicas").saturating_sub(number("/status/updatedReplicas"));
    let available = number("/status/availableReplicas").saturating_sub(outdated);
    let refusal = condition(deployment, "ReplicaFailure").map(|failure| format!(", {failure}")).unwrap_or_default();
    (available < desired).then(|| format!("{available} of {desired} replicas available{refusal}"))
}

/// What keeps a pod from running, such as a failed image pull.
pub fn pod_obstacle(pod: &Object) -> Option<String> {
    let containers = pod.items("/status/initContainerStatuses").iter().chain(pod.items("/status/containerStatuses"));
    let waiting = containers.map(|container| &container["state"]["waiting"]).find_map(|waiting| {
        let reason = waiting["reason"].as_str()?;
        Some(waiting["message"].as_str().map_or_else(|| reason.to_owned(), |message| format!("{reason}: {message}")))
    });
    waiting
        .or_else(|| condition(pod, "PodScheduled").filter(|placed| !placed.is_true()).map(|placed| placed.to_string()))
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
