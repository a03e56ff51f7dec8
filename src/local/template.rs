//! The objects of a local cluster.

use anyhow::Result;
use ipnet::IpNet;
use serde_json::json;

use crate::{
    config::install::InstallConfig,
    manifest::{self, Object},
    subst::Template,
};

const CLUSTER: &str = include_str!("../../templates/local/cluster.yaml");
const MACHINE: &str = include_str!("../../templates/local/control-plane-machine.yaml");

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
            "MEMBERS" => Some(json!(members).to_string()),
            "POD_CIDR" => Some(json!(pods).to_string()),
            "SERVICE_CIDR" => Some(json!(services).to_string()),
            "SERVICE_NETWORK" => Some(services.join(",")),
            _ => None,
        }))
    };
    let machines = members.iter().map(|machine| render(MACHINE, machine));
    Ok(std::iter::once(render(CLUSTER, "")).chain(machines).collect::<Result<Vec<_>>>()?.concat())
}
