//! Cluster DNS for a local cluster's pods.

use std::net::IpAddr;

use anyhow::Result;

use crate::{
    controlplane::dns::{self, CoreDns, DOMAIN},
    k8s::{Client, Query},
    platforms::local::api::LocalClusterSpec,
};

/// `None` for a cluster that wants none.
pub fn address(spec: &LocalClusterSpec) -> Option<IpAddr> {
    let network = spec.service_network.split(',').next()?.parse().ok()?;
    if spec.cluster_dns == Some(false) { None } else { dns::service_address(network, dns::OFFSET).ok() }
}

/// The host's resolv.conf. systemd's stub resolver is on the host's loopback, which a node cannot reach.
pub fn resolvers() -> String {
    let files = ["/run/systemd/resolve/resolv.conf", "/etc/resolv.conf"];
    files.iter().find_map(|path| std::fs::read_to_string(path).ok()).unwrap_or_default()
}

/// On loopback, CoreDNS would find itself, and stop.
fn can_forward_to(resolvers: &str) -> bool {
    let servers = resolvers.lines().filter_map(|line| line.strip_prefix("nameserver")?.trim().parse().ok());
    let servers: Vec<IpAddr> = servers.collect();
    !servers.is_empty() && !servers.iter().any(IpAddr::is_loopback)
}

/// Only creates, so that the user's own CoreDNS, and any edit of ours, stays.
pub async fn install(workload: &Client, address: IpAddr) -> Result<()> {
    if workload.has_any(&Query::all("apps", "Deployment").within("kube-system").labelled("k8s-app", "kube-dns")).await?
    {
        return Ok(());
    }
    let core_dns = CoreDns { image: dns::IMAGE, domain: DOMAIN, address, forwards: can_forward_to(&resolvers()) };
    for object in core_dns.objects()? {
        workload.create(&object).await?;
    }
    Ok(())
}

#[cfg(test)]
#[test]
fn names_are_forwarded_only_to_servers_that_a_pod_can_reach() {
    let files =
        ["search a\nnameserver 192.0.2.1\n", "nameserver 127.0.0.53", "nameserver 192.0.2.1\nnameserver ::1", ""];
    assert_eq!(files.map(can_forward_to), [true, false, false, false]);
}
