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
        let once_rolled_out = |seen: &Snapshot| {
            let Some(deployment) = seen.get(&id) else { return Ok(Readiness::Pending(format!("{id} does not exist"))) };
            let counts: DeploymentStatus = deployment.parse_status()?;
            let old = (counts.replicas > counts.updated_replicas).then(|| "old pods still serve".into());
            let Some(obstacle) = status::rollout_obstacle(deployment).or(old) else { return Ok(Readiness::Ready(())) };
            let cause = seen.of_kind("Pod").filter(|pod| !pod.is_deleting()).find_map(status::pod_obstacle);
            let cause = cause.map(|cause| format!(" ({cause})")).unwrap_or_default();
            Ok(Readiness::Pending(format!("{id}: {obstacle}{cause}")))
        };
        self.client.view([Query::one(&id), self.members("", "Pod")]).until(once_rolled_out).await
    }
}
