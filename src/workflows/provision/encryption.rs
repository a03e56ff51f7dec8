//! The key that encrypts a cluster's Secrets. It is made once, and no edit may leave an API server without it.

use anyhow::Result;

use crate::{
    capi::{self, MachineGroup},
    cluster::credentials,
    config::install::components::Encryption,
    k8s::{Change, Client},
    management::Management,
    manifest::{
        Object, ObjectId,
        encryption::{self, DECRYPTING, ENCRYPTING},
    },
};

pub fn wanted(management: &Management) -> Option<Encryption> {
    Some(management.config()?.components.encryption.as_ref()?.value)
}

fn secret_id(cluster: &ObjectId) -> ObjectId {
    ObjectId::secret(&cluster.namespace, &encryption::secret_name(&cluster.name))
}

/// Why the running control plane cannot take what the file says, if it cannot.
pub async fn refusal(management: &Management, cluster: &Object, control_plane: &Object) -> Result<Option<String>> {
    let (used, wanted) = (encryption::key_used_by(control_plane, cluster.name()), wanted(management));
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
        (Some(_), None) => {
            "the cluster may hold encrypted Secrets, which it could no longer read; use decryptOnly".into()
        }
        (None, Some(Encryption::On)) => "the old API servers could not read what the new ones write; \
                                         provision with decryptOnly first, and then with true"
            .into(),
        (Some(DECRYPTING), Some(Encryption::On)) if !is_settled => {
            "not every API server has the key yet; let a run with decryptOnly finish first".into()
        }
        _ => return Ok(None),
    };
    Ok(Some(format!("controlPlane.encryption: {refusal}")))
}

/// Makes the key, unless there is one.
pub async fn generate(client: &Client, cluster: &Object) -> Result<Change> {
    let id = secret_id(&cluster.id());
    if let Some(secret) = client.get(&id).await? {
        secret.mark_secret_values();
        let absent = [ENCRYPTING, DECRYPTING].into_iter().all(|key| secret.secret_value(key).is_none());
        anyhow::ensure!(!absent, "{id} holds no encryption key of ctl's; give that Secret another name");
        return Ok(Change::None);
    }
    let mut secret = credentials::cluster_secret(cluster, &id);
    encryption::generate(&mut secret)?;
    secret.mark_secret_values();
    client.create(&secret).await?;
    Ok(Change::Made)
}
