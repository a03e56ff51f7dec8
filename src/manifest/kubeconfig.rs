//! Writing the kubeconfigs that `ctl` hands out.

use anyhow::Context;
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;

use crate::{pki::Identity, yaml};

/// A self-contained kubeconfig, with the names that Cluster API gives its own.
pub fn render(cluster: &str, server: &str, authority: &str, client: &Identity) -> anyhow::Result<String> {
    let user = format!("{cluster}-admin");
    let context = format!("{user}@{cluster}");
    let encoded = |pem: &str| BASE64_STANDARD.encode(pem);
    yaml::to_string(&json!({
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": cluster, "cluster": {"server": server, "certificate-authority-data": encoded(authority)}}],
        "users": [{"name": user, "user": {
            "client-certificate-data": encoded(&client.certificate),
            "client-key-data": encoded(&client.key),
        }}],
        "contexts": [{"name": context, "context": {"cluster": cluster, "user": user}}],
        "current-context": context,
    }))
}

/// A kubeconfig that [`render`] wrote, with another address.
pub fn with_server(text: &str, server: &str) -> anyhow::Result<String> {
    let mut config = yaml::parse(text)?.pop().map(yaml::Node::into_value).transpose()?.unwrap_or_default();
    *config.pointer_mut("/clusters/0/cluster/server").context("the kubeconfig names no server")? = server.into();
    yaml::to_string(&config)
}

/// The client's certificate and key in a kubeconfig that [`render`] wrote.
pub fn client_identity(text: &str) -> Option<Identity> {
    let config = yaml::parse(text).ok()?.pop()?.into_value().ok()?;
    let decoded = |key| String::from_utf8(BASE64_STANDARD.decode(config["users"][0]["user"][key].as_str()?).ok()?).ok();
    Some(Identity { certificate: decoded("client-certificate-data")?, key: decoded("client-key-data")? })
}
