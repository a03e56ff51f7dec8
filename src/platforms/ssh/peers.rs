//! What a host must know of the others: whom its firewall lets in, and whom keepalived talks to. No I/O.

use std::net::{IpAddr, Ipv4Addr};

use super::{
    checks::Facts,
    programs::VIRTUAL_IP_UNIT,
    script::Script,
    survey::{Survey, Surveyed},
};
use crate::{
    config::install::ssh::{API_PORT, CONTROL_PLANE_POOL},
    files,
};

const KUBELET_PORT: u16 = 10250;

pub struct Peers {
    hosts: Vec<IpAddr>,
    /// The addresses of the control plane hosts on the virtual IP's link.
    routers: Vec<IpAddr>,
    has_control_plane: bool,
    virtual_ip: Option<Ipv4Addr>,
    pod_networks: Vec<String>,
}

fn router_address(facts: &Facts) -> Option<IpAddr> {
    facts.link_address.or(facts.address)
}

impl Peers {
    /// Of the hosts that answer, and that `counts` picks.
    pub fn new(survey: &Survey, pod_networks: &[String], counts: impl Fn(&Surveyed) -> bool) -> Self {
        let all = Vec::from_iter(
            survey.hosts.iter().filter(|it| counts(it)).filter_map(|it| Some((it, it.facts.as_ref().ok()?))),
        );
        let is_of_control_plane = |it: &Surveyed| it.host.pool == CONTROL_PLANE_POOL || it.is_of_control_plane();
        let control_plane = Vec::from_iter(all.iter().filter(|(it, _)| is_of_control_plane(it)));
        let mut peers = Self {
            hosts: all.iter().filter_map(|(_, facts)| facts.address).collect(),
            routers: control_plane.iter().filter_map(|(_, facts)| router_address(facts)).collect(),
            has_control_plane: !control_plane.is_empty(),
            virtual_ip: survey.settings.virtual_ip,
            pod_networks: pod_networks.into(),
        };
        peers.hosts.sort();
        peers.routers.sort();
        peers
    }

    /// Tunnels between pods have no authentication, so only the API is open to all.
    fn firewall_rules(&self, is_of_control_plane: bool) -> Vec<String> {
        let mut rules = Vec::from_iter(self.hosts.iter().map(|address| format!("host={address}")));
        rules.extend(self.pod_networks.iter().map(|network| format!("pods={network}")));
        if is_of_control_plane {
            rules.push(format!("port={API_PORT}"));
        } else if !self.has_control_plane {
            // A hosted API server comes from an address that we do not know.
            rules.push(format!("port={KUBELET_PORT}"));
        }
        rules
    }

    fn keepalived_settings(&self, facts: &Facts, is_of_control_plane: bool) -> Option<String> {
        let address = self.virtual_ip.filter(|_| is_of_control_plane)?;
        let own = router_address(facts)?;
        let others = String::from_iter(self.routers.iter().filter(|it| **it != own).map(|it| format!("    {it}\n")));
        let peers = if others.is_empty() {
            others
        } else {
            format!("  unicast_src_ip {own}\n  unicast_peer {{\n{others}  }}\n")
        };
        let settings = include_str!("../../../templates/ssh/keepalived.conf")
            .replace("${ADDRESS}", &address.to_string())
            .replace("${ROUTER_ID}", &address.octets()[3].max(1).to_string())
            .replace("${PEERS}", &peers)
            .replace("${INTERFACE}", facts.interface.as_deref()?);
        Some(settings)
    }

    /// `None` if nothing on the host depends on the others.
    pub fn digest(&self, facts: &Facts, is_of_control_plane: bool) -> Option<String> {
        let rules = facts.firewall.as_ref().map(|_| self.firewall_rules(is_of_control_plane).join(" "));
        let parts = Vec::from_iter(rules.into_iter().chain(self.keepalived_settings(facts, is_of_control_plane)));
        (!parts.is_empty()).then(|| files::sha256(parts.concat()))
    }

    pub fn tell(&self, facts: &Facts, is_of_control_plane: bool, script: &mut Script) {
        let Some(digest) = self.digest(facts, is_of_control_plane) else { return };
        let rules = self.firewall_rules(is_of_control_plane);
        script.call(&Vec::from_iter(["set_firewall"].into_iter().chain(rules.iter().map(String::as_str))));
        if let Some(settings) = self.keepalived_settings(facts, is_of_control_plane) {
            script.call(&["install_packages", "keepalived", "curl"]);
            script.put(
                "/usr/libexec/keepalived/ctl-check-api",
                "755",
                include_str!("../../../templates/ssh/check-api.sh"),
            );
            script.put("/etc/ctl/keepalived.conf", "644", settings);
            script.put(VIRTUAL_IP_UNIT, "644", include_str!("../../../templates/ssh/ctl-virtual-ip.service"));
            script.call(&["reload_virtual_ip"]);
        }
        script.call(&["note_peers", &digest]);
    }
}
