//! Puts `sshKey`, `proxy` and `additionalTrustBundle` into every kubeadm configuration.

use std::net::IpAddr;

use ipnet::IpNet;

use super::{kubeadm, networks};
use crate::{
    capi,
    capi::kubeadm::{ADD_TRUST, Content, File, PROXY_FILE, RESTART_RUNTIME, TRUST_FILE, USE_PROXY, User},
    config::install::{InstallConfig, Proxy},
    manifest::Object,
};

/// OpenShift's login, and Flatcar's.
const USER: &str = "core";
const NEVER_PROXIED: [&str; 5] = ["localhost", "127.0.0.1", "169.254.169.254", ".svc", ".cluster.local"];

/// Returns the problems. `takes_ssh_key` says whether a variable of the template has carried the key already.
pub fn apply(config: &InstallConfig, objects: &mut [Object], takes_ssh_key: bool) -> Vec<String> {
    let mut is_applicable = kubeadm::configures_all(objects);
    let Additions { users, files, commands } = additions(config, objects);
    is_applicable &= kubeadm::prepend(objects, "users", &users, |_| true);
    is_applicable &= kubeadm::prepend(objects, "files", &files, |_| true);
    is_applicable &= kubeadm::prepend(objects, "preKubeadmCommands", &commands, |_| true);
    let carried = if takes_ssh_key { config.nodes.ssh_keys.as_ref().map(|keys| &keys.origin) } else { None };
    let unapplied = config.nodes.origins().filter(|origin| !is_applicable && Some(*origin) != carried);
    let reason = kubeadm::NOT_ALL;
    unapplied.map(|origin| format!("{origin}: cannot be applied: {reason}; remove it, and use `patches`")).collect()
}

struct Additions<'a> {
    users: Vec<User<'a>>,
    files: Vec<File>,
    commands: Vec<&'static str>,
}

fn additions<'a>(config: &'a InstallConfig, objects: &[Object]) -> Additions<'a> {
    let file = |path: &str, permissions, content: &str| {
        File::new(path, permissions, Content::Plain { content: content.into() })
    };
    let mut users = Vec::new();
    let mut files = Vec::new();
    let mut commands = Vec::new();
    if let Some(keys) = &config.nodes.ssh_keys {
        users.push(User {
            name: USER,
            ssh_authorized_keys: &keys.value,
            sudo: "ALL=(ALL) NOPASSWD:ALL",
            shell: "/bin/bash",
        });
    }
    if let Some(bundle) = &config.nodes.trust_bundle {
        files.push(file(TRUST_FILE, "0644", &bundle.value));
        commands.push(ADD_TRUST);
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
        commands.push(USE_PROXY);
    }
    if !commands.is_empty() {
        commands.push(RESTART_RUNTIME);
    }
    Additions { users, files, commands }
}

fn environment(proxy: &Proxy, config: &InstallConfig, objects: &[Object]) -> String {
    let clusters = objects.iter().filter(|object| object.is(capi::GROUP, "Cluster"));
    let networks = clusters.map(|cluster| capi::Cluster::of(cluster).spec.cluster_network);
    let ranges = networks.flat_map(|network| [network.pods.cidr_blocks, network.services.cidr_blocks].concat());
    let inside = ranges.chain(NEVER_PROXIED.map(str::to_owned));
    let machines = config.networks.machines.iter().map(ToString::to_string);
    let exceptions = match &proxy.exceptions[..] {
        [all] if all == "*" => all.clone(),
        own => {
            let mut entries = Vec::from_iter(own.iter().cloned().chain(inside).chain(machines));
            networks::own_addresses(config, objects).iter().for_each(|host| exempt(host, &mut entries));
            entries.join(",")
        }
    };
    let settings = [("http_proxy", &proxy.http), ("https_proxy", &proxy.https), ("no_proxy", &Some(exceptions))];
    let set = settings.iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
    set.map(|(name, value)| format!("{name}='{value}'\n{}='{value}'\n", name.to_uppercase())).collect()
}

/// An address goes in with its neighbours, so that a further host there changes no machine.
fn exempt(host: &str, entries: &mut Vec<String>) {
    let address = host.parse::<IpAddr>().ok();
    let covers = |entry: &String| match (address, entry.parse::<IpNet>()) {
        (Some(address), Ok(network)) => network.contains(&address),
        _ => format!(".{host}").ends_with(&format!(".{}", entry.trim_start_matches('.'))),
    };
    if !entries.iter().any(covers) {
        let neighbours = address.and_then(|it| IpNet::new(it, if it.is_ipv4() { 24 } else { 64 }).ok());
        entries.push(neighbours.map_or_else(|| host.into(), |network| network.trunc().to_string()));
    }
}
