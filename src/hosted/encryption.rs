//! `controlPlane.encryption`. No edit may leave an API server without the key to what another has written.

use anyhow::Result;
use k8s_openapi::api::apps::v1::DeploymentStatus;

use super::HostedControlPlane;
use crate::{
    config::install::components::Encryption, controlplane::encryption::ensure_key, k8s::Effect, manifest::status,
};

pub(super) const ENCRYPTION: &str = "encryption";

impl HostedControlPlane {
    /// Which of the Secret's keys the pods use, if any, and whether all of them do.
    async fn key_in_use(&self) -> Result<(Option<String>, bool)> {
        let Some(deployment) = self.client.get(&self.deployment_id()).await? else {
            let of_spec = if self.has_data() { self.spec.settings.encryption } else { None };
            return Ok((of_spec.map(|mode| mode.secret_key().into()), false));
        };
        let flag = format!("--encryption-provider-config={}/{ENCRYPTION}/", super::PKI);
        let mut arguments =
            deployment.pod_spec()?.containers.into_iter().filter_map(|container| container.command).flatten();
        let key = arguments.find_map(|argument| Some(argument.strip_prefix(&flag)?.to_owned()));
        let counts: DeploymentStatus = deployment.status();
        let is_uniform = counts.replicas == counts.updated_replicas;
        Ok((key, is_uniform && status::rollout_obstacle(&deployment).is_none()))
    }

    /// Why it cannot go to `wanted`, if it cannot.
    pub(super) async fn encryption_problem(&self, wanted: Option<Encryption>) -> Result<Option<String>> {
        let (used, is_settled) = self.key_in_use().await?;
        let problem = if used.is_some() && self.secret(ENCRYPTION).await?.is_none() {
            let id = self.empty_secret(ENCRYPTION).id();
            Some(format!("{id} is gone, and a new key could read no Secret; restore it"))
        } else {
            Encryption::refusal(used.as_deref(), wanted, is_settled).map(str::to_owned)
        };
        Ok(problem.map(|problem| format!("controlPlane.encryption: {problem}")))
    }

    pub(super) async fn ensure_encryption_key(&self) -> Result<Effect> {
        if self.spec.settings.encryption.is_none() {
            return Ok(Effect::None);
        }
        if self.key_in_use().await?.0.is_some() {
            self.irreplaceable_secret(ENCRYPTION).await?;
        }
        ensure_key(&self.client, self.empty_secret(ENCRYPTION)).await
    }
}
