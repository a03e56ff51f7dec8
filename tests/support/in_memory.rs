//! Upstream's four controllers on the embedded plane, with the docker provider's simulated machines.

use std::path::PathBuf;

use rustix::thread::{UnshareFlags, unshare_unsafe};

use super::{management::write_config, needs, workspace::Workspace};

pub const EXAMPLE: &str = include_str!("../../examples/in-memory.yaml");
pub const IMAGES: [(&str, &str); 4] = [
    ("cluster-api", "registry.k8s.io/cluster-api/cluster-api-controller:v1.13.5"),
    ("bootstrap-kubeadm", "registry.k8s.io/cluster-api/kubeadm-bootstrap-controller:v1.13.5"),
    ("control-plane-kubeadm", "registry.k8s.io/cluster-api/kubeadm-control-plane-controller:v1.13.5"),
    ("infrastructure-docker", "gcr.io/k8s-staging-cluster-api/capd-manager:v1.13.5"),
];

/// Moves this thread and its children to a network with nothing but loopback. It needs root.
pub fn leave_the_network() {
    needs::root();
    // SAFETY: only unsharing the file table can confuse other threads.
    unsafe { unshare_unsafe(UnshareFlags::NEWNET) }.unwrap();
    assert!(std::process::Command::new("ip").args(["link", "set", "lo", "up"]).status().unwrap().success());
}

/// A workspace with the example as `c.yaml`, and the folder of the controllers.
///
/// The provider listens on fixed ports, so each caller gets a network of its own.
pub fn workspace() -> (Workspace, PathBuf) {
    let (controllers, data) = (needs::upstream_bin(), needs::test_data());
    let mut workspace = Workspace::new().with_programs();
    leave_the_network();
    write_config(&workspace, &data.join("corpus/providers"), "docker", "latest", "");
    workspace.write("c.yaml", EXAMPLE);
    workspace.patience *= 4;
    (workspace, controllers)
}
