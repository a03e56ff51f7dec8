//! The key that encrypts a cluster's Secrets. It is made once, and no edit may leave an API server without it.

use anyhow::Result;

use crate::{
    capi::{self, MachineGroup},
    cluster::credentials,
    config::install::components::Encryption,
    controlplane::encryption::ensure_key,
    k8s::{Client, Effect},
    management::Management,
    manifest::{Object, ObjectId, encryption},
};

/// A hosted control plane sees to its own key.
pub fn wanted(management: &Management) -> Option<Encryption> {
    Some(management.config().filter(|config| config.hosted.is_none())?.components.encryption.as_ref()?.value)
}

fn secret_id(cluster: &ObjectId) -> ObjectId {
    ObjectId::secret(&cluster.namespace, &encryption::secret_name(&cluster.name))
}

/// Why the running control plane cannot take what the file says, if it cannot.
pub async fn refusal(management: &Management, cluster: &Object, control_plane: &Object) -> Result<Option<String>> {
    let used = encryption::key_used_by(control_plane, cluster.name());
    let wanted = wanted(management);
    let has_started = capi::standard_condition(cluster, "ControlPlaneInitialized").is_some_and(|it| it.is_true());
    if !has_started || used.is_none() && wanted.is_none() {
        return Ok(None);
    }
    let id = secret_id(&management.cluster);
    let group = MachineGroup::of(control_plane);
    let up_to_date = group.status.up_to_date_replicas.or(group.status.updated_replicas);
    let is_settled = !group.is_stale() && up_to_date == group.status.replicas;
    let refusal = match (used.as_deref(), wanted) {
        (Some(_), _) if management.client().get_metadata(&id).await?.is_none() => format!(
            "{id} is gone, and a new key could read no Secret; restore it, with the file {} of a control plane machine \
             under its key {}",
            encryption::FILE,
            used.unwrap_or_default()
        ),
        (used, _) => match Encryption::refusal(used, wanted, is_settled) {
            Some(refusal) => refusal.into(),
            None => return Ok(None),
        },
    };
    Ok(Some(format!("controlPlane.encryption: {refusal}")))
}

/// Makes the key, unless there is one.
pub async fn generate(client: &Client, cluster: &Object) -> Result<Effect> {
    ensure_key(client, credentials::cluster_secret(cluster, &secret_id(&cluster.id()))).await
}
