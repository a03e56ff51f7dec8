//! The files of a kubeadm machine that Cluster API keeps in Secrets.

use anyhow::{Context, Result};
use serde_json::Value;

use crate::manifest::{Object, ObjectId};

/// Each Secret that Cluster API keeps a cluster's keys in, with the files that kubeadm has for it.
pub const KEY_PAIRS: [(&str, &str, &str); 4] = [
    ("ca", "ca.crt", "ca.key"),
    ("etcd", "etcd/ca.crt", "etcd/ca.key"),
    ("proxy", "front-proxy-ca.crt", "front-proxy-ca.key"),
    ("sa", "sa.pub", "sa.key"),
];

/// Each file with its `content`. `read` gives a Secret of the cluster's namespace.
pub async fn with_contents(
    files: &[&Value],
    namespace: &str,
    read: impl AsyncFn(&ObjectId) -> Result<Option<Object>>,
) -> Result<Vec<Value>> {
    let mut resolved = Vec::new();
    for file in files {
        let mut file = Object::from((*file).clone());
        if let Some(source) = file.remove("", "contentFrom").map(Object::from) {
            let id = ObjectId::secret(namespace, source.text("/secret/name"));
            let key = source.text("/secret/key");
            let text = read(&id).await?.and_then(|secret| secret.secret_text(key));
            let text = text.with_context(|| format!("{id} has no {key}, the content of {}", file.text("/path")))?;
            crate::secrets::mark(&text);
            file.set(&["content"], text);
        }
        resolved.push((*file).clone());
    }
    Ok(resolved)
}
