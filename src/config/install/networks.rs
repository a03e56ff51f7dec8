//! The `networking` section.

use ipnet::IpNet;

use super::{reader::Reader, settings};
use crate::config::reader::{Field, Section};

#[derive(Default)]
pub struct Networks {
    pub pods: Vec<IpNet>,
    pub services: Vec<IpNet>,
    pub machines: Vec<IpNet>,
}

impl Reader<'_> {
    pub fn networking(&mut self, top: &Section<'_>) {
        let Some(networking) = top.get("networking").map(Field::section) else { return };
        let ranges = |key, example| -> Vec<Field<'_>> {
            networking.items(key).iter().filter_map(|entry| entry.section().require("cidr", example).cloned()).collect()
        };
        // The second of each pair is a spelling that OpenShift has deprecated and still reads.
        let single = |key| Vec::from_iter(networking.get(key).cloned());
        let pods = [ranges("clusterNetwork", "10.128.0.0/14"), ranges("clusterNetworks", "10.128.0.0/14")].concat();
        let services = [networking.items("serviceNetwork"), single("serviceCIDR")].concat();
        let machines = [ranges("machineNetwork", "10.0.0.0/16"), single("machineCIDR")].concat();

        let mut seen = Vec::new();
        let networks = Networks {
            pods: pods.iter().filter_map(|field| network(field, &mut seen)).collect(),
            services: services.iter().filter_map(|field| service_network(field, &mut seen)).collect(),
            machines: machines.iter().filter_map(|field| network(field, &mut seen)).collect(),
        };
        for (name, keys, list) in [
            ("POD_CIDR", ["clusterNetwork", "clusterNetworks"], &networks.pods),
            ("SERVICE_CIDR", ["serviceNetwork", "serviceCIDR"], &networks.services),
        ] {
            if !list.is_empty() {
                self.provide(
                    name,
                    serde_json::json!(list).to_string(),
                    keys.iter().find_map(|key| networking.get(key)),
                );
            }
        }
        self.config.networks = networks;

        let mut rule = self.config.mapping.machine_network.clone();
        rule.variables.push("MACHINE_CIDR".into());
        rule.ignored |= !rule.unless.is_empty() && rule.unless.iter().all(|path| self.config.has_field(path));
        match &machines[..] {
            [first, ..] if self.config.is_local() && first.text().is_some_and(|range| range.contains(':')) => {
                first.problem("the nodes of platform local need an IPv4 network")
            }
            [_, second, ..] if !rule.ignored => {
                second.problem("a provider takes one machine network; set further ones in `patches`")
            }
            [first, ..] => self.config.machine_network = settings::setting(String::new(), first, rule),
            [] => {}
        }
    }
}

fn service_network(field: &Field<'_>, seen: &mut Vec<(IpNet, String)>) -> Option<IpNet> {
    let network = network(field, seen)?;
    // The API server refuses a range of more than 2^20 addresses.
    let widest = network.max_prefix_len() - 20;
    if network.prefix_len() < widest {
        field.problem(format!("{network} is too large for Services; use /{widest} or smaller"));
    }
    Some(network)
}

fn network(field: &Field<'_>, seen: &mut Vec<(IpNet, String)>) -> Option<IpNet> {
    let text = field.text()?.trim();
    let parsed = text.parse::<IpNet>().map_err(|_| format!("`{text}` is not a network; write it as in 10.128.0.0/14"));
    let network = field.check(parsed)?;
    if network != network.trunc() {
        field.problem(format!("{network} has host bits set; did you mean {}?", network.trunc()));
    }
    if let Some((other, path)) = seen.iter().find(|(other, _)| other.contains(&network) || network.contains(other)) {
        field.problem(format!("{network} overlaps {other} in {path}; choose ranges that are apart"));
    }
    seen.push((network, field.path.clone()));
    Some(network)
}
