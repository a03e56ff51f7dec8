//! Puts `registries` into every kubeadm configuration, as containerd's own files.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use url::Url;

use super::kubeadm;
use crate::{
    capi::{
        self,
        kubeadm::{Content, File, USE_REGISTRIES},
    },
    config::install::{InstallConfig, registries::Registry},
    files,
    manifest::Object,
};

const FOLDER: &str = "/etc/containerd/certs.d";
const LOGINS: &str = "logins";

/// Returns the Secret with the logins, if there are any, or the problem.
pub fn apply(config: &InstallConfig, objects: &mut [Object]) -> Result<Option<Object>, String> {
    let Some(given) = &config.nodes.registries else { return Ok(None) };
    let all = &given.value;
    let script = Content::encoded(include_str!("../../templates/nodes/registries.sh"));
    let mut files = vec![File::new("/etc/ctl/registries.sh", "0644", script)];
    for registry in all {
        if let Some(ca) = &registry.ca {
            files.push(File::new(&ca_file(registry), "0644", Content::encoded(ca)));
        }
        if registry.ca.is_some() || !registry.mirrors.is_empty() {
            let path = format!("{FOLDER}/{}/hosts.toml", registry.name);
            files.push(File::new(&path, "0644", Content::Plain { content: hosts(registry, all) }));
        }
    }
    let secret = logins(config, all);
    if let Some(secret) = &secret {
        files.push(File::new(
            "/etc/ctl/registry-logins.toml",
            "0600",
            Content::encoded_in_secret(secret.name(), LOGINS),
        ));
    }
    let mut is_applied = kubeadm::configures_all(objects);
    is_applied &= kubeadm::prepend(objects, "files", &files, |_| true);
    // Last, as a template's own commands may install containerd, or write its settings.
    is_applied &= kubeadm::append(objects, "preKubeadmCommands", &[USE_REGISTRIES]);
    if !is_applied {
        return Err(format!("{}: cannot be applied: {}; remove it, and use `patches`", given.origin, kubeadm::NOT_ALL));
    }
    Ok(secret)
}

fn ca_file(registry: &Registry) -> String {
    format!("{FOLDER}/{}/ca.crt", registry.name)
}

/// A JSON string is a TOML string too.
fn quoted(text: &str) -> String {
    json!(text).to_string()
}

fn hosts(registry: &Registry, all: &[Registry]) -> String {
    let trust = |server: &Registry| server.ca.as_ref().map(|_| format!("ca = {}\n", quoted(&ca_file(server))));
    let mirror = |url: &Url| {
        let mut table = format!(
            "\n[host.{}]\ncapabilities = [\"pull\", \"resolve\"]\n",
            quoted(url.as_str().trim_end_matches('/'))
        );
        table.extend(all.iter().find(|other| other.serves(url)).and_then(trust));
        // Such a path is the API's root, as for a project of Harbor, and containerd would add /v2 to it.
        table.extend(url.path().starts_with("/v2/").then_some("override_path = true\n"));
        table
    };
    let server = quoted(&format!("https://{}", registry.host()));
    let mut text = format!("server = {server}\n");
    text.extend(trust(registry));
    text.extend(registry.mirrors.iter().map(mirror));
    // containerd 1.6 refuses a file that has no host.
    if registry.mirrors.is_empty() {
        text += &format!("\n[host.{server}]\n");
        text.extend(trust(registry));
    }
    text
}

/// Its name follows its content, so that a new password reaches the machines as any other edit does.
fn logins(config: &InstallConfig, all: &[Registry]) -> Option<Object> {
    let table = |registry: &Registry| {
        let login = registry.login.as_ref()?;
        let [host, username, password] = [registry.host(), &login.username, &login.password].map(quoted);
        Some(format!("[plugins.PLUGIN.registry.configs.{host}.auth]\nusername = {username}\npassword = {password}\n"))
    };
    let text = String::from_iter(all.iter().filter_map(table));
    if text.is_empty() {
        return None;
    }
    let name = format!("{}-registries-{}", config.name, &files::sha256(&text)[..8]);
    let mut secret = Object::new("v1", "Secret", &config.namespace, &name);
    secret.set_label(capi::CLUSTER_NAME, &config.name);
    secret.set_label(capi::MOVE, "");
    secret.set_secret_value(LOGINS, BASE64_STANDARD.encode(text));
    Some(secret)
}
