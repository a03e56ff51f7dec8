//! Writing the kubeconfigs that `ctl` hands out.

use anyhow::Context;
use base64::{Engine, prelude::BASE64_STANDARD};
use kube::config::{AuthInfo, Cluster};
use serde::Serialize;
use serde_json::{Value, json};

use super::references;
use crate::{pki::Identity, yaml};

/// A kubeconfig with one context, which is called `USER@CLUSTER`.
pub fn with_one_context(cluster: (&str, impl Serialize), user: (&str, impl Serialize)) -> Value {
    let context = format!("{}@{}", user.0, cluster.0);
    json!({
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": cluster.0, "cluster": cluster.1}],
        "users": [{"name": user.0, "user": user.1}],
        "contexts": [{"name": context, "context": {"cluster": cluster.0, "user": user.0}}],
        "current-context": context,
    })
}

pub fn cluster(server: &str, authority: &str) -> Cluster {
    Cluster {
        server: Some(server.into()),
        certificate_authority_data: Some(BASE64_STANDARD.encode(authority)),
        ..Default::default()
    }
}

fn user(client: &Identity) -> AuthInfo {
    AuthInfo {
        client_certificate_data: Some(BASE64_STANDARD.encode(&client.certificate)),
        client_key_data: Some(BASE64_STANDARD.encode(&client.key).into()),
        ..Default::default()
    }
}

/// A self-contained kubeconfig, with the names that Cluster API gives its own.
pub fn render(name: &str, server: &str, authority: &str, client: &Identity) -> anyhow::Result<String> {
    yaml::to_string(&with_one_context((name, cluster(server, authority)), (&format!("{name}-admin"), user(client))))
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
    *config.pointer_mut("/users/0/user").context("the kubeconfig names no user")? = serde_json::to_value(user(client))?;
    yaml::to_string(&config)
}

/// A kubeconfig for the same cluster and another user.
pub fn for_user(text: &str, name: &str, client: &Identity) -> anyhow::Result<String> {
    let config: Value = yaml::from_str(text)?;
    let entry = &config["clusters"][0];
    let cluster = entry["name"].as_str().context("the kubeconfig names no cluster")?;
    yaml::to_string(&with_one_context((cluster, &entry["cluster"]), (name, user(client))))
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
