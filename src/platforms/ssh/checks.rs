//! What a host says of itself, and whether it can be a node. No I/O.

use std::{net::IpAddr, ops::RangeInclusive};

use base64::{Engine, prelude::BASE64_STANDARD};

use super::script::Answer;
use crate::{
    config::install::ssh::{API_PORT, CONTROL_PLANE_POOL, Host},
    manifest::is_dns_name,
};

const SYSTEMS: [&str; 4] = ["debian", "ubuntu", "rhel", "fedora"];
const KUBELET_PORTS: [u16; 2] = [10248, 10250];
const CONTROL_PLANE_PORTS: [u16; 6] = [API_PORT, 2379, 2380, 2381, 10257, 10259];
/// In seconds. Beyond it, a certificate that one host has just issued is not valid yet on another.
const MOST_CLOCK_OFFSET: i64 = 30;

/// A script that runs in the background on a host.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Job {
    #[default]
    Absent,
    Running,
    Succeeded,
    /// With the end of its output.
    Failed(String),
}

impl Job {
    pub fn read(answer: &Answer) -> Self {
        match answer.text("job") {
            "running" => Self::Running,
            "succeeded" => Self::Succeeded,
            "failed" => Self::Failed(String::from_iter(answer.all("output").map(|line| format!("\n  {line}")))),
            _ => Self::Absent,
        }
    }
}

/// Those that kubeadm has issued on a host, less the CAs.
#[derive(Clone, Default)]
pub struct Certificates {
    /// By the file's path in `/etc/kubernetes`. `None` for one that is no certificate.
    pub expiries: Vec<(String, Option<jiff::Timestamp>)>,
    /// Whether a renewal has been started, and no run has seen its end.
    pub is_renewing: bool,
}

impl Certificates {
    pub fn read(answer: &Answer) -> Self {
        let parse = |line: &str| {
            let (file, encoded) = line.split_once(' ').unwrap_or((line, ""));
            let text = BASE64_STANDARD.decode(encoded).ok().and_then(|bytes| String::from_utf8(bytes).ok());
            (file.to_owned(), text.as_deref().and_then(crate::pki::expiry))
        };
        Self {
            expiries: answer.all("certificate").map(parse).collect(),
            is_renewing: answer.text("renewing") == "true",
        }
    }
}

/// What its preparation will change.
#[derive(Clone, Default)]
pub struct Needs {
    pub has_swap: bool,
    pub programs: Vec<String>,
    pub limits: Vec<String>,
    pub has_selinux: bool,
    pub has_network_manager: bool,
}

#[derive(Clone, Default)]
pub struct Facts {
    /// Its node's name.
    pub hostname: String,
    /// Its node's address.
    pub address: Option<IpAddr>,
    /// As Go names it. `None` for one that we have no programs for.
    pub architecture: Option<&'static str>,
    /// The link on which the virtual IP is a neighbour.
    pub interface: Option<String>,
    /// Its own address on that link.
    pub link_address: Option<IpAddr>,
    /// The token of its mark, and the cluster that this names.
    pub claim: Option<(String, String)>,
    pub is_prepared: bool,
    /// Whether another tool has set it up, and so has chosen its container runtime.
    pub is_adopted: bool,
    /// The digest of the peers that it was last told of.
    pub peers: Option<String>,
    pub needs: Needs,
    pub bootstrap: Job,
    pub certificates: Certificates,
    /// The one that is on, if it is for `ctl` to open.
    pub firewall: Option<String>,
    /// The endpoint's name, if the host cannot look that up.
    unresolved: String,
    pub machine_id: String,
    system: String,
    cpus: u64,
    memory_mib: u64,

    ports: Vec<u16>,
    clock_offset: i64,
    pub lacks: Vec<String>,
    occupied: Vec<String>,
}

impl Facts {
    /// `asked` is the seconds of our own clock between which the host has answered.
    pub fn read(host: &Host, answer: &Answer, asked: RangeInclusive<i64>) -> Self {
        let number = |name| answer.text(name).parse::<u64>().unwrap_or_default();
        let texts = |name| Vec::from_iter(answer.all(name).map(str::to_owned));
        let time = answer.text("time").parse::<i64>().unwrap_or_default();
        let route = Vec::from_iter(answer.text("route").split_whitespace());
        let in_route = |key: &str| route.windows(2).find(|pair| pair[0] == key).map(|pair| pair[1]);
        let is_set = |name| answer.text(name) == "true";
        let reached_at = answer.text("connection").split(' ').nth(2).and_then(|text| text.parse().ok());
        Self {
            hostname: answer.text("hostname").to_lowercase(),
            address: host.private_address.or(reached_at),
            architecture: match answer.text("architecture") {
                "x86_64" => Some("amd64"),
                "aarch64" => Some("arm64"),
                _ => None,
            },
            interface: in_route("dev").map(str::to_owned),
            link_address: in_route("src").and_then(|text| text.parse().ok()),
            claim: answer.all("claim").next().map(|token| (token.into(), answer.text("cluster").into())),
            is_prepared: is_set("prepared"),
            is_adopted: is_set("adopted"),
            peers: texts("peers").pop(),
            needs: Needs {
                has_swap: is_set("swap"),
                programs: texts("missing"),
                limits: texts("limit"),
                has_selinux: is_set("selinux"),
                has_network_manager: is_set("network_manager"),
            },
            bootstrap: Job::read(answer),
            certificates: Certificates::read(answer),
            firewall: texts("firewall").pop().filter(|name| !name.is_empty()),
            unresolved: answer.text("unresolved").into(),
            machine_id: answer.text("machine_id").into(),
            system: answer.text("system").into(),
            cpus: number("cpus"),
            memory_mib: number("memory") / 1024,

            ports: answer.all("port").filter_map(|hex| u16::from_str_radix(hex, 16).ok()).collect(),
            clock_offset: time.saturating_sub(time.clamp(*asked.start(), *asked.end().max(asked.start()))),
            lacks: texts("lacks"),
            occupied: texts("occupied"),
        }
    }

    pub fn address_text(&self) -> String {
        self.address.map(|address| address.to_string()).unwrap_or_default()
    }

    /// Why a host that no cluster has claimed cannot become a node, each with its remedy.
    pub fn problems(&self, host: &Host, has_virtual_ip: bool) -> Vec<String> {
        let is_control_plane = host.pool == CONTROL_PLANE_POOL;
        let (cpus, memory) = if is_control_plane { (2, 1700) } else { (1, 900) };
        let more_ports = if is_control_plane { &CONTROL_PLANE_PORTS[..] } else { &[] };
        let ports = KUBELET_PORTS.iter().chain(more_ports);
        let ports = Vec::from_iter(ports.filter(|port| self.ports.contains(port)).map(u16::to_string)).join(", ");
        let Self { system, hostname, .. } = self;

        let mut problems = Vec::new();
        let mut unless = |holds: bool, problem: String| problems.extend((!holds).then_some(problem));
        unless(
            system.split(' ').any(|name| SYSTEMS.contains(&name)),
            format!("its system is `{system}`; use Debian, Ubuntu or one of RHEL's family"),
        );
        unless(self.architecture.is_some(), "its architecture is neither amd64 nor arm64".into());
        unless(self.lacks.is_empty(), format!("it lacks {}; install that", self.lacks.join(", ")));
        unless(self.cpus >= cpus, format!("it has {} of the {cpus} CPUs that it needs", self.cpus));
        unless(
            self.memory_mib >= memory,
            format!("it has {} of the {memory} MiB of memory that it needs", self.memory_mib),
        );

        unless(ports.is_empty(), format!("something listens on port {ports}; stop it"));
        unless(
            self.clock_offset.abs() <= MOST_CLOCK_OFFSET,
            format!("its clock is {} s from this machine's; synchronise both", self.clock_offset.abs()),
        );
        unless(
            is_dns_name(hostname) && hostname.len() <= 63 && !hostname.starts_with("localhost"),
            format!("`{hostname}` cannot be a node's name; set another with `hostnamectl set-hostname`"),
        );
        unless(
            self.address
                .is_some_and(|address| !address.is_loopback() && (address.is_ipv4() || host.private_address.is_some())),
            "SSH does not show the IPv4 address at which the other hosts reach it; give that as `privateAddress`"
                .into(),
        );
        unless(
            self.unresolved.is_empty(),
            format!(
                "it cannot look up {}, the API's endpoint; add that to DNS, or give another `endpoint`",
                self.unresolved
            ),
        );
        unless(
            self.interface.is_some() || !has_virtual_ip || !is_control_plane,
            "virtualIP is on none of its own networks; choose an address there, or use `endpoint`".into(),
        );
        unless(
            self.occupied.is_empty(),
            format!(
                "it has Kubernetes or a container runtime that is not ctl's; take its cluster over with `ctl adopt --ssh`, or remove {}",
                self.occupied.join(", ")
            ),
        );
        problems
    }

    /// What two hosts of one cluster must not have in common.
    pub fn clash(&self, other: &Self) -> Option<String> {
        if self.hostname == other.hostname {
            Some(format!("the host name {}; set another with `hostnamectl set-hostname`", self.hostname))
        } else if self.machine_id == other.machine_id && !self.machine_id.is_empty() {
            Some("the machine id; delete /etc/machine-id, and run `systemd-machine-id-setup`".into())
        } else {
            let address = self.address?;
            if self.address != other.address {
                return None;
            }
            Some(format!("the address {address}; give each its own `privateAddress`"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIT: &str = "Welcome!\nconnection=192.0.2.1 5000 192.0.2.11 22\ntime=1000\narchitecture=aarch64\ncpus=2\nhostname=Node1\n\
                       machine_id=a\nsystem=rocky rhel centos fedora\nmemory=4000000\nswap=0\nport=0016\nroute=192.0.2.10 dev eth0 src x\n";

    fn facts(pool: &str, more: &str) -> (Facts, Host) {
        let host = Host { pool: pool.into(), ..Host::default() };
        (Facts::read(&host, &Answer(format!("{FIT}{more}")), 990..=1001), host)
    }

    #[test]
    fn each_fault_is_one_problem_and_a_worker_needs_less() {
        for (more, problem, also_for_a_worker) in [
            ("system=alpine", "its system is `alpine`", true),
            ("architecture=riscv64", "neither amd64 nor arm64", true),
            ("lacks=systemctl", "it lacks systemctl", true),
            ("cpus=1", "1 of the 2 CPUs", false),
            ("memory=1024000", "1000 of the 1700 MiB", false),
            ("port=192B", "port 6443", false),
            ("port=280A", "port 10250", true),
            ("time=900", "its clock is 90 s", true),
            ("hostname=localhost.localdomain", "cannot be a node's name", true),
            ("connection=127.0.0.1 5000 127.0.0.1 22", "privateAddress", true),
            ("connection=::2 5000 2001:db8::1 22", "privateAddress", true),
            ("unresolved=alias", "cannot look up alias", true),
            ("route=", "virtualIP is on none", false),
            ("occupied=/usr/bin/containerd", "remove /usr/bin/containerd", true),
        ] {
            let [of_control_plane, of_worker] = [CONTROL_PLANE_POOL, "worker"].map(|pool| {
                let (facts, host) = facts(pool, more);
                facts.problems(&host, true)
            });
            assert!(
                of_control_plane.len() == 1 && of_control_plane[0].contains(problem),
                "{more}: {of_control_plane:?}"
            );
            assert_eq!(of_worker.len(), usize::from(also_for_a_worker), "{more}");
        }
    }

    #[test]
    fn two_hosts_differ_in_name_id_and_address() {
        let clash = |more| facts("a", "").0.clash(&facts("a", more).0).unwrap_or_default();
        assert!(clash("hostname=NODE1").contains("host name node1"));
        assert!(clash("hostname=two").contains("machine id"));
        assert!(clash("hostname=two\nmachine_id=b").contains("address 192.0.2.11"));
        assert_eq!(clash("hostname=two\nmachine_id=b\nconnection=a 1 192.0.2.12 22"), "");
    }
}
