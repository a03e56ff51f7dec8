//! The key that encrypts a cluster's Secrets.

use anyhow::{Result, ensure};

use crate::{
    k8s::{Client, Effect},
    manifest::{
        Object,
        encryption::{self, DECRYPTING, ENCRYPTING},
    },
};

/// Makes the key, unless there is one. `secret` has no data yet.
pub async fn ensure_key(client: &Client, mut secret: Object) -> Result<Effect> {
    if let Some(live) = client.get_like(&secret).await? {
        live.mark_secret_values();
        let has_key = [ENCRYPTING, DECRYPTING].into_iter().any(|key| live.secret_value(key).is_some());
        ensure!(has_key, "{} holds no encryption key of ctl's; give that Secret another name", live.id());
        return Ok(Effect::None);
    }
    encryption::generate(&mut secret)?;
    secret.mark_secret_values();
    client.create(&secret).await?;
    Ok(Effect::Changed)
}
