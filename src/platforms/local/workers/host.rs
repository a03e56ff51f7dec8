//! What a node needs of this host, and the host's side of the nodes' network.
//!
//! It builds anywhere, but only on Linux does `provision` accept a local cluster with nodes.

use std::{
    net::Ipv4Addr,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use ipnet::Ipv4Net;

use crate::{
    files,
    process::{Detached, Invocation},
    report,
};

const NETWORK_SCRIPT: &str = include_str!("../../../../templates/local/network.sh");
/// Each program, with the Debian package that has it.
const TOOLS: [(&str, &str); 8] = [
    ("containerd", "containerd"),
    ("ctr", "containerd"),
    ("runc", "runc"),
    ("ip", "iproute2"),
    ("iptables", "iptables"),
    ("unshare", "util-linux"),
    ("mount", "mount"),
    ("ldd", "libc-bin"),
];
const PLUGIN_FOLDERS: [&str; 3] = ["/opt/cni/bin", "/usr/lib/cni", "/usr/libexec/cni"];

/// Ours, with the folders that a user's own may leave out.
pub fn search_path() -> String {
    format!("{}:/usr/local/sbin:/usr/sbin:/sbin", std::env::var("PATH").unwrap_or_default())
}

pub fn find(program: &str) -> Result<PathBuf> {
    which::which_in(program, Some(search_path()), "/").with_context(|| format!("{program} is not on PATH"))
}

pub fn plugin_folder() -> Option<&'static str> {
    PLUGIN_FOLDERS.into_iter().find(|folder| {
        ["ptp", "host-local", "loopback", "portmap"].iter().all(|plugin| Path::new(folder).join(plugin).is_file())
    })
}

/// All that is lacking, each with its remedy.
pub fn lacks() -> Vec<String> {
    let root = (!rustix::process::geteuid().is_root())
        .then(|| "root, to make network namespaces and run containers; use sudo".to_owned());
    let tools = TOOLS
        .iter()
        .filter(|(program, _)| find(program).is_err())
        .map(|(program, package)| format!("{program}; install the package {package}"));
    let plugins = plugin_folder().is_none().then(|| {
        format!(
            "the CNI plugins in one of {}; install the package containernetworking-plugins",
            PLUGIN_FOLDERS.join(", ")
        )
    });
    root.into_iter().chain(tools).chain(plugins).collect()
}

pub async fn run(program: &str, arguments: &[&str]) -> Result<String> {
    let printed = Invocation::new(&find(program)?, arguments).run(|line| report::debug(line)).await?;
    Ok(String::from_utf8_lossy(&printed).into_owned())
}

pub async fn network(arguments: &[&str]) -> Result<()> {
    let script = format!("PATH=$PATH:/usr/local/sbin:/usr/sbin:/sbin\n{NETWORK_SCRIPT}");
    run("sh", &[&["-c", &script, "network.sh"], arguments].concat())
        .await
        .map(drop)
        .context("cannot change the host's network")
}

/// One of a process's entries under `/proc`.
pub fn entry_of(process: &Detached, name: &str) -> PathBuf {
    format!("/proc/{}/{name}", process.pid()).into()
}

/// It follows from the path, so that a link is found even when its folder has been deleted.
pub fn link_name(folder: &Path) -> String {
    format!("ctl{}", &files::sha256(folder.as_os_str().as_encoded_bytes())[..10])
}

pub fn has_link(name: &str) -> bool {
    std::fs::read_to_string("/proc/thread-self/net/dev").is_ok_and(|links| links.contains(&format!("{name}:")))
}

/// The networks that the host has a route to, other than by default.
pub fn routed_networks() -> Vec<Ipv4Net> {
    let table = std::fs::read_to_string("/proc/thread-self/net/route").unwrap_or_default();
    let address = |hex: &str| Some(Ipv4Addr::from(u32::from_str_radix(hex, 16).ok()?.to_ne_bytes()));
    let network = |line: &str| {
        let columns: Vec<&str> = line.split_whitespace().collect();
        Ipv4Net::with_netmask(address(columns.get(1)?)?, address(columns.get(7)?)?).ok()
    };
    // A VPN claims the whole Internet as two halves.
    table.lines().filter_map(network).filter(|network| network.prefix_len() > 1).collect()
}

/// A killed container leaves its control groups, which no namespace holds.
pub fn remove_control_groups(node: &Path) {
    let listed = |folder: &Path| Vec::from_iter(std::fs::read_dir(folder).into_iter().flatten().flatten());
    let containers = listed(&node.join("var-lib/containerd/io.containerd.runtime.v2.task/k8s.io"));
    let root = Path::new("/sys/fs/cgroup");
    let hierarchies = listed(root).into_iter().map(|entry| entry.path()).chain([root.into()]);
    for parent in hierarchies.map(|hierarchy| hierarchy.join("k8s.io")) {
        // One that still has a process, or is not there, is not ours to remove.
        containers.iter().for_each(|container| drop(std::fs::remove_dir(parent.join(container.file_name()))));
    }
}

#[cfg(test)]
#[tokio::test]
async fn a_node_gets_its_link_only_once_its_pods_have_a_route() {
    let script = format!("ip() {{ echo \"$1 $2\"; }}\n{NETWORK_SCRIPT}");
    let calls = run("sh", &["-c", &script, "-", "attach", "bridge", "link", "1", "address", "pods"]).await.unwrap();
    assert!(calls.ends_with("route replace\nlink add\n"), "{calls}");
}
