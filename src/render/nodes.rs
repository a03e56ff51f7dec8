//! Puts `sshKey`, `proxy` and `additionalTrustBundle` into every kubeadm configuration.

use serde_json::{Value, json};

use super::class;
use crate::{
    capi,
    config::install::{InstallConfig, Proxy},
    manifest::{Object, references},
};

/// OpenShift's login, and Flatcar's.
const USER: &str = "core";
const PROXY_FILE: &str = "/etc/ctl/proxy.env";
const TRUST_FILE: &str = "/etc/ctl/additional-trust.pem";
const NEVER_PROXIED: [&str; 5] = ["localhost", "127.0.0.1", "169.254.169.254", ".svc", ".cluster.local"];

/// Where a kind holds its kubeadm configuration.
pub fn configuration_of(kind: &str) -> Option<&'static str> {
    match kind {
        "KubeadmConfig" => Some("/spec"),
        "KubeadmConfigTemplate" => Some("/spec/template/spec"),
        "KubeadmControlPlane" => Some("/spec/kubeadmConfigSpec"),
        "KubeadmControlPlaneTemplate" => Some("/spec/template/spec/kubeadmConfigSpec"),
        _ => None,
    }
}

/// Returns the problems.
pub fn apply(config: &InstallConfig, objects: &mut [Object]) -> Vec<String> {
    let additions = additions(config, objects);
    let is_other_bootstrap =
        |object: &Object| object.group().starts_with("bootstrap.") && configuration_of(object.kind()).is_none();
    let lacks_bootstrap =
        |object: &Object| capi::is_pool(&object.id()) && !object.has("/spec/template/spec/bootstrap/configRef");
    let mut is_applicable = objects.iter().any(|object| configuration_of(object.kind()).is_some())
        && !objects.iter().any(|object| is_other_bootstrap(object) || lacks_bootstrap(object));
    for (list, items) in additions.iter().filter(|(_, items)| !items.is_empty()) {
        is_applicable &= prepend(objects, list, items, |_| true);
    }
    let remedy = "cannot be applied: not every machine is configured by kubeadm; remove it, and use `patches`";
    config.nodes.origins().filter(|_| !is_applicable).map(|origin| format!("{origin}: {remedy}")).collect()
}

/// Puts items first in a list of each chosen configuration. False if a class's patch would discard them.
pub fn prepend(objects: &mut [Object], list: &str, items: &[Value], is_chosen: impl Fn(&str) -> bool) -> bool {
    let pointer_in =
        |kind: &str| configuration_of(kind).filter(|_| is_chosen(kind)).map(|pointer| format!("{pointer}/{list}"));
    for object in objects.iter_mut() {
        if let Some(pointer) = pointer_in(object.kind()) {
            let present = references::list(references::place(object.value_mut(), &pointer));
            // An entry of the template's for the same user gives way.
            present
                .retain(|entry| !items.iter().any(|item| item.get("name").is_some_and(|name| *name == entry["name"])));
            present.splice(0..0, items.iter().cloned());
        }
    }
    let Some(class) = class::position(objects) else { return true };
    let mut survives = true;
    // A patch that replaces the whole list must put the items back.
    for definition in class::definitions(&mut objects[class]) {
        let Some(pointer) = definition["selector"]["kind"].as_str().and_then(pointer_in) else { continue };
        let operations = references::list(references::place(definition, "/jsonPatches"));
        let Some(last) = operations.iter().rfind(|operation| class::overwrites(operation, &pointer)) else { continue };
        survives &= last["path"] == *pointer && last["op"] != "remove";
        // Core allows only 0 and `-` as an index.
        operations
            .extend(items.iter().rev().map(|item| json!({"op": "add", "path": format!("{pointer}/0"), "value": item})));
    }
    survives
}

fn additions(config: &InstallConfig, objects: &[Object]) -> [(&'static str, Vec<Value>); 3] {
    let file = |path: &str, permissions: &str, content: &str| json!({"path": path, "owner": "root:root", "permissions": permissions, "content": content});
    let (mut users, mut files, mut commands) = (Vec::new(), Vec::new(), Vec::new());
    if let Some(keys) = &config.nodes.ssh_keys {
        users.push(json!({"name": USER, "sshAuthorizedKeys": keys.value, "sudo": "ALL=(ALL) NOPASSWD:ALL", "shell": "/bin/bash"}));
    }
    if let Some(bundle) = &config.nodes.trust_bundle {
        files.push(file(TRUST_FILE, "0644", &bundle.value));
        // Red Hat's place, then Debian's, then Flatcar's.
        commands.push(format!(
            "if cp {TRUST_FILE} /etc/pki/ca-trust/source/anchors/ 2>/dev/null; then update-ca-trust; \
             else cp {TRUST_FILE} /usr/local/share/ca-certificates/additional-trust.crt 2>/dev/null \
             || cp {TRUST_FILE} /etc/ssl/certs/; update-ca-certificates; fi"
        ));
    }
    if let Some(proxy) = &config.nodes.proxy {
        files.push(file(PROXY_FILE, "0600", &environment(&proxy.value, config, objects)));
        let drop_in = |unit| {
            file(
                &format!("/etc/systemd/system/{unit}.service.d/ctl-proxy.conf"),
                "0644",
                &format!("[Service]\nEnvironmentFile={PROXY_FILE}\n"),
            )
        };
        files.extend(["containerd", "kubelet"].map(drop_in));
        commands.push(format!("set -a; . {PROXY_FILE}; set +a"));
    }
    if !commands.is_empty() {
        commands.push("systemctl daemon-reload; systemctl try-restart containerd 2>/dev/null || true".into());
    }
    [("users", users), ("files", files), ("preKubeadmCommands", commands.into_iter().map(Value::from).collect())]
}

fn environment(proxy: &Proxy, config: &InstallConfig, objects: &[Object]) -> String {
    let clusters = objects.iter().filter(|object| object.is(capi::GROUP, "Cluster"));
    let networks = clusters.map(|cluster| capi::Cluster::of(cluster).spec.cluster_network);
    let ranges = networks.flat_map(|network| [network.pods.cidr_blocks, network.services.cidr_blocks].concat());
    let inside = ranges.chain(NEVER_PROXIED.map(str::to_owned));
    let machines = config.networks.machines.iter().map(ToString::to_string);
    let exceptions = match &proxy.exceptions[..] {
        [all] if all == "*" => all.clone(),
        own => own.iter().cloned().chain(inside).chain(machines).collect::<Vec<_>>().join(","),
    };
    let settings = [("http_proxy", &proxy.http), ("https_proxy", &proxy.https), ("no_proxy", &Some(exceptions))];
    let set = settings.iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
    set.map(|(name, value)| format!("{name}='{value}'\n{}='{value}'\n", name.to_uppercase())).collect()
}
