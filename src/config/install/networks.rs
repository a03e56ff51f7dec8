//! The `networking` section.

use ipnet::IpNet;

use crate::config::reader::Field;

#[derive(Default)]
pub struct Networks {
    pub pods: Vec<IpNet>,
    pub services: Vec<IpNet>,
    pub machines: Vec<IpNet>,
}

pub fn read(pods: &[Field<'_>], services: &[Field<'_>], machines: &[Field<'_>]) -> Networks {
    let mut seen = Vec::new();
    let pods = pods.iter().filter_map(|field| network(field, &mut seen)).collect();
    let services = services.iter().filter_map(|field| {
        let network = network(field, &mut seen)?;
        // The API server refuses a range of more than 2^20 addresses.
        let widest = network.max_prefix_len() - 20;
        if network.prefix_len() < widest {
            field.problem(format!("{network} is too large for Services; use /{widest} or smaller"));
        }
        Some(network)
    });
    let services = services.collect();
    Networks { pods, services, machines: machines.iter().filter_map(|field| network(field, &mut seen)).collect() }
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
