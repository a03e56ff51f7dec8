//! Waiting for a control plane's pods, and stopping them.

use anyhow::Result;
use k8s_openapi::api::apps::v1::DeploymentStatus;

use super::HostedControlPlane;
use crate::{
    k8s::{Query, Snapshot},
    manifest::{
        Object, ObjectId,
        status::{self, Readiness},
    },
};

impl HostedControlPlane {
    pub fn deployment_id(&self) -> ObjectId {
        ObjectId::new("apps", "Deployment", self.object.namespace(), self.object.name())
    }

    /// The next rollout starts them again.
    pub(super) async fn stop_pods(&self) -> Result<()> {
        if self.client.get_metadata(&self.deployment_id()).await?.is_some() {
            self.client.set_field(&self.deployment_id(), &["spec", "replicas"], &0).await?;
        }
        self.until_ended(|_| true).await
    }

    pub(super) async fn until_ended(&self, picks: impl Fn(&Object) -> bool) -> Result<()> {
        let left = |seen: &Snapshot| {
            Vec::from_iter(seen.all().filter(|pod| picks(pod)).map(|pod| format!("{} has not ended", pod.id())))
        };
        self.client.until_clear([self.members("", "Pod").metadata_only()], left).await
    }

    /// Returns once only pods of the present spec serve.
    pub async fn until_rolled_out(&self) -> Result<()> {
        let id = self.deployment_id();
        let once_rolled_out = |seen: &Snapshot| match seen.get(&id) {
            Some(deployment) => rolled_out(deployment, &Vec::from_iter(seen.of_kind("Pod"))),
            None => Ok(Readiness::Pending(format!("{id} does not exist"))),
        };
        self.client.view([Query::one(&id), self.members("", "Pod")]).until(once_rolled_out).await
    }
}

fn rolled_out(deployment: &Object, pods: &[&Object]) -> Result<Readiness> {
    let counts: DeploymentStatus = deployment.parse_status()?;
    // A Deployment stops counting a pod when its deletion begins, which is before the nodes stop sending it connections.
    // It turns unready soon after that, even on a lost node, where it would never end.
    let ready = pods.iter().filter(|pod| status::is_ready(pod)).count();
    let has_uncounted = i32::try_from(ready)? > counts.updated_replicas.unwrap_or(0);
    let old = (counts.replicas > counts.updated_replicas || has_uncounted).then(|| "old pods still serve".into());
    let Some(obstacle) = status::rollout_obstacle(deployment).or(old) else { return Ok(Readiness::Ready(())) };
    let cause = pods.iter().filter(|pod| !pod.is_deleting()).find_map(|pod| status::pod_obstacle(pod));
    let cause = cause.map(|cause| format!(" ({cause})")).unwrap_or_default();
    Ok(Readiness::Pending(format!("{}: {obstacle}{cause}", deployment.id())))
}

#[cfg(test)]
#[test]
fn an_old_pod_holds_a_rollout_up_for_as_long_as_it_is_ready() {
    use serde_json::json;

    let mut deployment = Object::new("apps/v1", "Deployment", "default", "a");
    deployment.set(&["status"], json!({"replicas": 1, "updatedReplicas": 1, "availableReplicas": 1}));
    let pod = |ready: &str| Object::from(json!({"status": {"conditions": [{"type": "Ready", "status": ready}]}}));
    let beside_one_that_is = |ready| {
        let mut old = pod(ready);
        old.set(&["metadata", "deletionTimestamp"], "2026-01-01T00:00:00Z");
        rolled_out(&deployment, &[&old, &pod("True")]).unwrap()
    };
    assert_eq!(beside_one_that_is("True"), Readiness::Pending("Deployment default/a: old pods still serve".into()));
    assert_eq!(beside_one_that_is("False"), Readiness::Ready(()));
}
