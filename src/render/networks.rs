//! Whether Kubernetes could start with a cluster's networks, and its machines reach each other.

use std::net::IpAddr;

use ipnet::IpNet;

use super::{is_cluster, kubeadm};
use crate::{
    capi,
    config::{install::InstallConfig, preset::Program},
    manifest::Object,
};

const PODS: &str = "networking.clusterNetwork";
const SERVICES: &str = "networking.serviceNetwork";
/// The controller manager divides a pod network into at most 2^16 ranges.
const MOST_NODE_BITS: u8 = 16;

/// The endpoint and the hosts, as far as they are known before the cluster exists.
pub(super) fn own_addresses(config: &InstallConfig, objects: &[Object]) -> Vec<String> {
    let endpoints = objects.iter().filter_map(capi::Endpoint::of).map(|endpoint| endpoint.host);
    let hosts = config.ssh.iter().flat_map(|ssh| &ssh.hosts);
    let hosts = hosts.map(|host| host.private_address.map_or_else(|| host.address.clone(), |it| it.to_string()));
    endpoints.chain(hosts).collect()
}

fn is_ipv6(network: &IpNet) -> bool {
    network.addr().is_ipv6()
}

pub fn problems(config: &InstallConfig, objects: &[Object], is_from_template: bool) -> Vec<String> {
    let Some(cluster) = objects.iter().find(|object| is_cluster(object)) else { return Vec::new() };
    let network = capi::Cluster::of(cluster).spec.cluster_network;
    let parse = |blocks: &[String]| Vec::from_iter(blocks.iter().filter_map(|block| block.parse::<IpNet>().ok()));
    let pods = parse(&network.pods.cidr_blocks);
    let services = parse(&network.services.cidr_blocks);
    let addresses = Vec::from_iter(own_addresses(config, objects).iter().filter_map(|it| it.parse::<IpAddr>().ok()));

    let flavor = config.template.flavor.as_deref().unwrap_or_default();
    let is_of_provider = is_from_template && config.template.from.is_none();
    let lacks_ipv6 = config.mapping.ipv4_only && is_of_provider && !flavor.contains("dual") && !flavor.contains("ipv6");
    let mut problems = Vec::new();
    for (key, networks) in [(PODS, &pods), (SERVICES, &services)] {
        for network in networks {
            if let Some(address) = addresses.iter().find(|address| network.contains(*address)) {
                problems
                    .push(format!("{key}: {network} holds the cluster's own address {address}; choose another range"));
            }
            if lacks_ipv6 && is_ipv6(network) {
                problems.push(format!(
                    "{key}: this template of platform {} gives machines no IPv6; remove {network}, or choose a `template` that does",
                    config.platform
                ));
            }
        }
    }

    let Some(control_plane) = objects.iter().find(|object| kubeadm::is_control_plane(object.kind())) else {
        return problems;
    };
    for (key, networks) in [(PODS, &pods), (SERVICES, &services)] {
        if networks.len() > 2 || matches!(&networks[..], [first, second] if is_ipv6(first) == is_ipv6(second)) {
            problems.push(format!(
                "{key}: Kubernetes takes one network, or one of IPv4 and one of IPv6; remove the others"
            ));
        }
    }
    if services.first().is_some_and(is_ipv6) && !addresses.is_empty() && addresses.iter().all(IpAddr::is_ipv4) {
        problems.push(format!("{SERVICES}: the API server has an IPv4 address, so it cannot start with IPv6 first; put an IPv4 network first"));
    }
    problems.extend(pods.iter().filter_map(|network| node_range_problem(network, control_plane)));
    problems
}

fn node_range_problem(network: &IpNet, control_plane: &Object) -> Option<String> {
    let (family, usual) = if is_ipv6(network) { ("ipv6", 64) } else { ("ipv4", 24) };
    let list = kubeadm::flag_lists(control_plane.kind(), Program::ControllerManager).pop()?;
    let name = format!("node-cidr-mask-size-{family}");
    let given = [&name, "node-cidr-mask-size"].into_iter().find_map(|name| kubeadm::flag(control_plane, &list, name));
    let node: u8 = given.map_or(Some(usual), |text| text.parse().ok())?;
    let widest = node.saturating_sub(MOST_NODE_BITS);
    (!(widest..=node).contains(&network.prefix_len())).then(|| {
        format!(
            "{PODS}: each node gets a /{node} of {network}, so that must be from /{widest} to /{node}; \
             change it, or set {name} in `controlPlane.extraArgs.controllerManager`"
        )
    })
}
