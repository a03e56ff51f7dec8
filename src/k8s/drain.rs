//! Draining a node, by the rules that Cluster API has for a Machine's.

use super::{ApiError, Client, Query};
use crate::{
    manifest::{MergePatch, Object, ObjectId, status, status::Readiness},
    report,
};

/// On a node that `ctl` has cordoned. One that somebody else has cordoned stays so.
const CORDONED: &str = "ctl.cluster.x-k8s.io/cordoned";
const RULE: &str = "cluster.x-k8s.io/drain";

/// An evicted pod ends a moment before its kubelet removes it. If the node stopped then, the pod would stay.
fn is_waited_for(pod: &Object) -> bool {
    let stays = pod.owners().any(|owner| owner.kind == "DaemonSet" || owner.kind == "Node");
    let has_ended = ["Succeeded", "Failed"].contains(&status::pod_phase(pod).as_str());
    !stays && (!has_ended || pod.is_deleting()) && pod.label(RULE) != Some("skip")
}

impl Client {
    /// Cordons the node, and asks each pod on it to go. Ready once they have.
    pub async fn drain(&self, node: &ObjectId) -> Result<Readiness, ApiError> {
        if self.get(node).await?.is_some_and(|live| !live.flag("/spec/unschedulable")) {
            self.patch(node, &MergePatch::default().spec("unschedulable", true).annotation(CORDONED, Some("true")))
                .await?;
        }
        let mut left = Vec::new();
        for pod in self.list(&Query::pods_on(&node.name)).await?.iter().filter(|pod| is_waited_for(pod)) {
            let is_asked = !pod.is_deleting() && pod.label(RULE) != Some("wait-completed");
            left.push(match if is_asked { self.evict(&pod.id()).await } else { Ok(()) } {
                Ok(()) => pod.id().to_string(),
                Err(refusal) => format!("{} ({})", pod.id(), refusal.message),
            });
        }
        if left.is_empty() {
            return Ok(Readiness::Ready(()));
        }
        Ok(Readiness::Pending(format!("draining {}", report::some_of(&left, ", "))))
    }

    pub async fn uncordon(&self, node: &ObjectId) -> Result<(), ApiError> {
        if self.get_metadata(node).await?.is_some_and(|live| live.annotation(CORDONED).is_some()) {
            self.patch(node, &MergePatch::default().spec("unschedulable", None::<bool>).annotation(CORDONED, None))
                .await?;
        }
        Ok(())
    }
}

#[cfg(test)]
#[test]
fn a_pod_that_has_ended_is_waited_for_only_while_it_is_being_removed() {
    let mut pod = Object::new("v1", "Pod", "default", "server");
    pod.set(&["status", "phase"], "Failed");
    assert!(!is_waited_for(&pod));
    pod.set(&["metadata", "deletionTimestamp"], "2027-01-01T00:00:00Z");
    assert!(is_waited_for(&pod));
}
