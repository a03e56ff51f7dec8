//! The addresses of a local cluster's nodes and pods. They are chosen once, among those that the host does not use.

use std::{collections::BTreeMap, net::Ipv4Addr};

use anyhow::{Context, Result, ensure};
use ipnet::Ipv4Net;
use serde::{Deserialize, Serialize};

const CANDIDATES: Ipv4Net = Ipv4Net::new_assert(Ipv4Addr::new(10, 250, 0, 0), 16);
const SUBNET_PREFIX: u8 = 24;

#[derive(Clone, Serialize, Deserialize)]
pub struct Network {
    pub subnet: Ipv4Net,
    pub nodes: BTreeMap<String, Slot>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Slot {
    pub address: Ipv4Addr,
    pub pods: Ipv4Net,
}

fn overlap(a: &Ipv4Net, b: &Ipv4Net) -> bool {
    a.contains(b) || b.contains(a)
}

impl Network {
    /// `taken` has the host's networks and the cluster's others.
    pub fn choose(wanted: Option<Ipv4Net>, taken: &[Ipv4Net]) -> Result<Self> {
        let is_free = |subnet: &Ipv4Net| !taken.iter().any(|other| overlap(subnet, other));
        let subnet = match wanted {
            Some(subnet) => Some(subnet).filter(is_free).with_context(|| {
                format!("this host already has a route into {subnet}; choose another networking.machineNetwork")
            })?,
            // At random, so that two clusters that start together are unlikely to meet.
            None => fastrand::choice(Vec::from_iter(CANDIDATES.subnets(SUBNET_PREFIX)?.filter(is_free)))
                .with_context(|| format!("no part of {CANDIDATES} is free; set networking.machineNetwork"))?,
        };
        ensure!(subnet.prefix_len() < 30, "networking.machineNetwork {subnet} is too small for nodes");
        Ok(Self { subnet, nodes: BTreeMap::new() })
    }

    /// The host's own address.
    pub fn gateway(&self) -> Ipv4Addr {
        self.subnet.hosts().next().unwrap_or(self.subnet.addr())
    }

    /// The host routes each node's part of the pod network, so clusters with the same one take different parts.
    pub fn slot(&mut self, node: &str, pod_network: Ipv4Net, routed: &[Ipv4Net]) -> Result<Slot> {
        if let Some(slot) = self.nodes.get(node) {
            return Ok(*slot);
        }
        let address =
            self.subnet.hosts().skip(1).find(|address| self.nodes.values().all(|slot| slot.address != *address));
        let is_free = |part: &Ipv4Net| {
            !routed.iter().chain(self.nodes.values().map(|slot| &slot.pods)).any(|other| overlap(part, other))
        };
        // From the end, since clouds number their own machines from the start of such ranges.
        let pods = pod_network.subnets(SUBNET_PREFIX).into_iter().flatten().filter(is_free).last();
        let slot = Slot {
            address: address.with_context(|| format!("{} has no address left for a node", self.subnet))?,
            pods: pods.with_context(|| {
                format!(
                    "the pod network {pod_network} has no /{SUBNET_PREFIX} left that this host does not route elsewhere"
                )
            })?,
        };
        self.nodes.insert(node.into(), slot);
        Ok(slot)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_keeps_its_slot_and_gets_nothing_that_the_host_routes() {
        let net = |text: &str| text.parse::<Ipv4Net>().unwrap();
        let mut network = Network::choose(None, &[net("10.250.0.0/17"), net("10.250.128.0/18")]).unwrap();
        assert!(net("10.250.192.0/18").contains(&network.subnet));
        let mut slot = |node| {
            network
                .slot(node, net("10.128.0.0/22"), &[net("10.128.3.0/24")])
                .map(|slot| (slot.address.octets()[3], slot.pods))
        };
        let expected = [
            (2, net("10.128.2.0/24")),
            (3, net("10.128.1.0/24")),
            (2, net("10.128.2.0/24")),
            (4, net("10.128.0.0/24")),
        ];
        assert_eq!(["a", "b", "a", "c"].map(|node| slot(node).unwrap()), expected);
        assert!(slot("d").is_err() && Network::choose(Some(net("10.1.0.0/24")), &[net("10.0.0.0/8")]).is_err());
    }
}
