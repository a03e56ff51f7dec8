//! The objects of a cluster on platform `ssh`.

use anyhow::Result;

use super::api::SSH_CLUSTER;
use crate::{
    config::install::ssh::Ssh,
    manifest::{self, Object},
};

pub const CLUSTER: &str = include_str!("../../../templates/ssh/cluster.yaml");

pub fn crds() -> Result<Vec<Object>> {
    manifest::parse(include_str!("../../../manifests/ssh/infrastructure.yaml"))
}

/// Gives the SSHCluster its endpoint, and adds the CRDs, as no `init` installs this provider.
pub fn complete(ssh: &Ssh, objects: &mut Vec<Object>) -> Result<()> {
    for ssh_cluster in objects.iter_mut().filter(|object| object.kind() == SSH_CLUSTER) {
        if let Some(endpoint) = ssh.api_endpoint() {
            ssh_cluster.set(&["spec", "controlPlaneEndpoint"], endpoint);
        }
        if let Some(address) = ssh.virtual_ip {
            ssh_cluster.set(&["spec", "virtualIP"], address.to_string());
        }
    }
    objects.extend(crds()?);
    Ok(())
}
