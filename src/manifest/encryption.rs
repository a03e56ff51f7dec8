//! The Secret that holds the key with which a cluster's API servers encrypt Secrets.

use anyhow::{Result, anyhow};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{Object, references};

/// Where a control plane machine has it.
pub const FILE: &str = "/etc/kubernetes/ctl/encryption.yaml";
/// The Secret's two keys. Each is an EncryptionConfiguration, and both have the same key in them.
pub const ENCRYPTING: &str = "encrypt";
pub const DECRYPTING: &str = "decrypt";

pub fn secret_name(cluster: &str) -> String {
    format!("{cluster}-encryption")
}

/// Gives a Secret a new key.
pub fn generate(secret: &mut Object) -> Result<()> {
    let mut key = [0; 32];
    aws_lc_rs::rand::fill(&mut key).map_err(|_| anyhow!("the system gives no random bytes"))?;
    let key = BASE64_STANDARD.encode(key);
    crate::secrets::mark(&key);
    let sealed = json!({"secretbox": {"keys": [{"name": "key1", "secret": key}]}});
    let plain = json!({"identity": {}});
    // The first provider writes, and either reads.
    for (name, providers) in [(ENCRYPTING, [&sealed, &plain]), (DECRYPTING, [&plain, &sealed])] {
        let configuration = json!({
            "apiVersion": "apiserver.config.k8s.io/v1",
            "kind": "EncryptionConfiguration",
            "resources": [{"resources": ["secrets"], "providers": providers}],
        });
        secret.set_secret_value(name, configuration.to_string());
    }
    Ok(())
}

/// Which of the Secret's keys an object's machines get, if any.
pub fn key_used_by(object: &Object, cluster: &str) -> Option<String> {
    let name = secret_name(cluster);
    let mut found = None;
    references::visit(&mut object["spec"].clone(), &mut |value: &mut Value| {
        if value["contentFrom"]["secret"]["name"] == name && value["path"] == FILE {
            found = value["contentFrom"]["secret"]["key"].as_str().map(str::to_owned);
        }
    });
    found
}
