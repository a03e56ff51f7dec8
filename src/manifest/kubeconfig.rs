//! Writing the kubeconfigs that `ctl` hands out.

use anyhow::Context;
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::references;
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

/// The same kubeconfig, with these credentials in the place of its user's.
pub fn with_identity(text: &str, client: &Identity) -> anyhow::Result<String> {
    let mut config: Value = yaml::from_str(text)?;
    let user = config.pointer_mut("/users/0/user").context("the kubeconfig names no user")?;
    let [certificate, key] = [&client.certificate, &client.key].map(|pem| BASE64_STANDARD.encode(pem));
    *user = json!({"client-certificate-data": certificate, "client-key-data": key});
    yaml::to_string(&config)
}

/// Adds the current context of `new` to `config`, with its cluster and its user, and calls all three `name`.
///
/// `owner` marks them, and only entries with the same mark are replaced.
pub fn merge(config: &mut Value, new: &Value, name: &str, owner: &str) -> anyhow::Result<()> {
    let find = |list: &str, name: &Value| new[list].as_array()?.iter().find(|entry| entry["name"] == *name).cloned();
    let context =
        find("contexts", &new["current-context"]).context("the cluster's kubeconfig has no current context")?;
    let mark = json!({"name": "ctl.cluster.x-k8s.io/owner", "extension": {"cluster": owner}});
    anyhow::ensure!(config.is_object(), "it is no kubeconfig");
    for (list, key) in [("clusters", "cluster"), ("users", "user"), ("contexts", "context")] {
        let mut content = match find(list, &context["context"][key]) {
            _ if key == "context" => json!({"cluster": name, "user": name}),
            Some(entry) if entry[key].is_object() => entry[key].clone(),
            _ => anyhow::bail!("the cluster's kubeconfig has no {key}"),
        };
        content["extensions"] = json!([mark]);
        anyhow::ensure!(config[list].is_array() || config[list].is_null(), "its {list} are no list");
        let entries = references::list(&mut config[list]);
        match entries.iter_mut().find(|entry| entry["name"] == name) {
            Some(entry) if !entry[key]["extensions"].as_array().is_some_and(|all| all.contains(&mark)) => {
                anyhow::bail!("it has another {key} called {name}; choose a name with --merge=NAME")
            }
            // The user may have given the context a namespace.
            Some(_) if key == "context" => {}
            Some(entry) => entry[key] = content,
            None => entries.push(json!({"name": name, key: content})),
        }
    }
    Ok(())
}
