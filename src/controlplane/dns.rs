//! CoreDNS, for the clusters whose control plane `ctl` runs.

use std::net::IpAddr;

use anyhow::{Context, Result};
use ipnet::IpNet;

use crate::manifest::{self, Object};

pub const IMAGE: &str = "registry.k8s.io/coredns/coredns:v1.12.1";
/// Unless the Cluster names another.
pub const DOMAIN: &str = "cluster.local";
/// Of its Service's address, as with kubeadm.
pub const OFFSET: u8 = 10;

pub struct CoreDns<'a> {
    pub image: &'a str,
    pub domain: &'a str,
    pub address: IpAddr,
    /// Whether the nodes have a name server to pass other names to.
    pub forwards: bool,
}

impl CoreDns<'_> {
    pub fn objects(&self) -> Result<Vec<Object>> {
        let address = self.address.to_string();
        let forward = if self.forwards { "forward . /etc/resolv.conf" } else { "" };
        let variables =
            [("IMAGE", self.image), ("DOMAIN", self.domain), ("DNS_ADDRESS", &address), ("FORWARD", forward)];
        manifest::fill(include_str!("../../manifests/coredns.yaml"), &variables)
    }
}

/// An address of a service network, counted from its base.
pub fn service_address(network: IpNet, offset: u8) -> Result<IpAddr> {
    let address = match network.network() {
        IpAddr::V4(base) => IpAddr::V4((base.to_bits() | u32::from(offset)).into()),
        IpAddr::V6(base) => IpAddr::V6((base.to_bits() | u128::from(offset)).into()),
    };
    Some(address)
        .filter(|address| network.contains(address))
        .with_context(|| format!("the service network {network} is too small"))
}
