//! The objects of a local cluster.

use anyhow::{Result, ensure};
use ipnet::IpNet;

use super::workers::images;
use crate::{
    config::install::{DEFAULT_REPLICAS, InstallConfig},
    manifest::{self, Object, is_dns_name},
    subst::Template,
};

const CLUSTER: &str = include_str!("../../../templates/local/cluster.yaml");
const MACHINE: &str = include_str!("../../../templates/local/control-plane-machine.yaml");

const WORKER: &str = include_str!("../../../templates/local/worker-machine.yaml");
const LONGEST_HOST_NAME: usize = 63;
const MOST_NODES: u32 = 250;

/// The role of the machines' bootstrap data, and the data itself where the install-config gives none.
pub const DEFAULT_BOOTSTRAP_DATA: (&str, &[u8]) = ("master", b"#cloud-config\n");

pub fn render(config: &InstallConfig) -> Result<Vec<Object>> {
    let or_default = |ranges: &[IpNet], default: &str| match ranges {
        [] => vec![default.to_owned()],
        ranges => ranges.iter().map(ToString::to_string).collect(),
    };
    let pods = or_default(&config.networks.pods, "10.128.0.0/14");
    let services = or_default(&config.networks.services, "172.30.0.0/16");
    let replicas = config.control_plane.replicas.unwrap_or(1);
    let members: Vec<String> = (0..replicas).map(|index| format!("{}-master-{index}", config.name)).collect();
    let render = |template: &str, machine: &str| {
        manifest::parse(&Template::parse(template)?.render(&|name| match name {
            "CLUSTER_NAME" => Some(config.name.clone()),
            "MACHINE_NAME" => Some(machine.into()),
            "MEMBERS" => serde_json::to_string(&members).ok(),
            "POD_CIDR" => serde_json::to_string(&pods).ok(),
            "SERVICE_CIDR" => serde_json::to_string(&services).ok(),
            "SERVICE_NETWORK" => Some(services.join(",")),
            _ => None,
        })?)
    };
    let machines = members.iter().map(|machine| render(MACHINE, machine));
    let mut objects = std::iter::once(render(CLUSTER, "")).chain(machines).collect::<Result<Vec<_>>>()?.concat();
    if let Some(network) = config.networks.machines.first() {
        objects[0].set(&["spec", "machineNetwork"], network.to_string());
    }
    if let Some(is_wanted) = config.cluster_dns {
        objects[0].set(&["spec", "clusterDNS"], is_wanted);
    }
    Ok(objects)
}

pub fn workers(config: &InstallConfig) -> Result<Vec<Object>> {
    let template = Template::parse(WORKER)?;
    let revision = images::revision(&config.image_archives)?;
    let mut objects = Vec::new();
    for (at, pool) in config.compute.iter().enumerate().filter(|(_, pool)| pool.replicas != Some(0)) {
        let origin = &pool.origin;
        let name = &pool.name;
        let is_taken = name == "master" || config.compute[..at].iter().any(|other| other.name == *name);
        ensure!(!is_taken, "{origin}: other machines are named after {name} already; give the pool another name");
        for index in 0..pool.replicas.unwrap_or(DEFAULT_REPLICAS) {
            let machine = format!("{}-{}-{index}", config.name, pool.name);
            ensure!(index < MOST_NODES, "{origin}: a local cluster has room for {MOST_NODES} nodes; ask for fewer");
            ensure!(
                is_dns_name(&machine) && machine.len() <= LONGEST_HOST_NAME,
                "{origin}: {machine} cannot be a node's name; use at most {LONGEST_HOST_NAME} lower-case letters, digits and `-`"
            );
            objects.extend(manifest::parse(&template.render(&|name| match name {
                "CLUSTER_NAME" => Some(config.name.clone()),
                "MACHINE_NAME" => Some(machine.clone()),
                "POOL" => Some(pool.name.clone()),
                "IMAGES" => serde_json::to_string(&config.image_archives).ok(),
                "REVISION" => Some(revision.clone()),
                _ => None,
            })?)?);
        }
    }
    objects.iter_mut().for_each(|object| object.set(&["metadata", "namespace"], config.namespace.as_str()));
    Ok(objects)
}
