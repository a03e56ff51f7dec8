//! `platform.ssh`: the hosts, how to log in to them, and the endpoint in front of them.

use std::{
    fmt,
    net::{IpAddr, Ipv4Addr},
    path::PathBuf,
    str::FromStr,
};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::{DEFAULT_POOL, InstallConfig, Pool, Taint, machines, reader::Reader, values};
use crate::{
    capi::Endpoint,
    config::{
        labels::{self, Labels},
        reader::{Field, Section},
    },
    secrets,
};

pub const CONTROL_PLANE_POOL: &str = "control-plane";
pub const API_PORT: u16 = 6443;
const MOST_HOSTS: usize = 1000;
pub const OLDEST_MINOR: (u64, u64) = (1, 32);
const NOT_FOR_SSH: &str = "platform ssh cannot apply it; remove it";

#[derive(Clone, Default)]
pub struct Ssh {
    pub hosts: Vec<Host>,
    pub endpoint: Option<Endpoint>,
    pub virtual_ip: Option<Ipv4Addr>,
    /// Also for a host that has left the file.
    pub sudo_password: Option<String>,
}

/// What is left out here is up to the user's `~/.ssh/config`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Host {
    pub address: String,
    pub pool: String,
    pub user: Option<String>,
    pub port: Option<u16>,
    pub identity_file: Option<PathBuf>,
    /// Its type and its base64, as in `known_hosts`.
    pub host_key: Option<String>,
    /// Where the other hosts reach it, if not where SSH does.
    pub private_address: Option<IpAddr>,
    #[serde(skip)]
    pub sudo_password: Option<String>,
    #[serde(skip)]
    pub node: LabelsAndTaints,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LabelsAndTaints {
    pub labels: Labels,
    pub taints: Vec<Taint>,
}

/// It tells one host from another.
impl fmt::Display for Host {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.port.filter(|port| *port != 22) {
            Some(port) => write!(formatter, "{} port {port}", self.address),
            None => formatter.write_str(&self.address),
        }
    }
}

/// As `ssh` takes it on its command line, with an optional port: `[USER@]HOST[:PORT]`.
impl FromStr for Host {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (user, place) = text.rsplit_once('@').map_or((None, text), |(user, place)| (Some(user), place));
        let (address, port) = match place.rsplit_once(':') {
            Some((address, port)) if place.parse::<IpAddr>().is_err() => {
                (address, Some(port.parse().ok().filter(|port| *port > 0).ok_or("expected a port, from 1 to 65535")?))
            }
            _ => (place, None),
        };
        let address = address.trim_matches(['[', ']']);
        if !is_plain_address(address) || user == Some("") {
            return Err("expected [USER@]HOST[:PORT], as in admin@192.0.2.11");
        }
        Ok(Self { address: address.into(), user: user.map(str::to_owned), port, ..Self::default() })
    }
}

impl Host {
    pub fn is(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

/// A word that `ssh` cannot take for an option, a URL or a login.
pub fn is_plain_address(text: &str) -> bool {
    let is_name = text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter));
    is_name || text.parse::<IpAddr>().is_ok()
}

/// From a line of `known_hosts`, of `ssh-keyscan` or of a `.pub` file.
pub fn key_in(line: &str) -> Option<String> {
    let words = Vec::from_iter(line.split_whitespace());
    let is_key = |pair: &&[&str]| {
        let decoded = BASE64_STANDARD.decode(pair[1]).unwrap_or_default();
        decoded.get(4..).is_some_and(|rest| rest.starts_with(pair[0].as_bytes()))
    };
    words.windows(2).find(is_key).map(|pair| pair.join(" "))
}

fn port(field: &Field<'_>) -> Option<u16> {
    field.check(field.text()?.trim().parse().ok().filter(|port| *port > 0).ok_or("expected a port, from 1 to 65535"))
}

fn path(field: &Field<'_>) -> Option<PathBuf> {
    let text = field.text()?;
    // `ssh` expands `~` itself, for whoever runs it.
    Some(if text.starts_with("~/") { text.into() } else { field.folder().join(text) })
}

fn password(field: &Field<'_>) -> Option<String> {
    let text = values::text(field)?;
    secrets::mark(&text);
    field.check((!text.contains(['\n', '\0'])).then_some(text).ok_or("a password is one line; remove the rest"))
}

fn login(entry: &Section<'_>, defaults: &Host) -> Host {
    Host {
        user: entry.filled("user").or_else(|| defaults.user.clone()),
        port: entry.non_empty("port").and_then(port).or(defaults.port),
        identity_file: entry.non_empty("identityFile").and_then(|it| path(it)).or(defaults.identity_file.clone()),
        sudo_password: entry.non_empty("sudoPassword").and_then(password).or(defaults.sudo_password.clone()),
        ..Host::default()
    }
}

fn host(field: &Field<'_>, defaults: &Host) -> Option<Host> {
    let entry = field.section();
    let address = entry.require("address", "192.0.2.11").and_then(|field| {
        let text = field.text()?.trim();
        let remedy = "expected only a host's name or IP address; give the rest as `user` and `port`";
        field.check(is_plain_address(text).then(|| text.to_owned()).ok_or(remedy))
    });
    let host_key = entry.non_empty("hostKey").and_then(|field| {
        field.check(key_in(field.text()?).ok_or("expected a public key, as `ssh-keyscan` prints it, not a fingerprint"))
    });
    let pool = entry.require("pool", CONTROL_PLANE_POOL).and_then(Field::text);
    let private_address = entry.non_empty("privateAddress").and_then(Field::parse);
    let login = login(&entry, defaults);
    let node = LabelsAndTaints {
        labels: entry.non_empty("labels").map(labels::read).unwrap_or_default(),
        taints: entry.non_empty("taints").map(machines::taints).unwrap_or_default(),
    };
    Some(Host { address: address?, pool: pool?.trim().into(), host_key, private_address, node, ..login })
}

fn endpoint(field: &Field<'_>) -> Option<Endpoint> {
    let text = field.text()?.trim().trim_start_matches("https://").trim_end_matches('/');
    let parsed = text.parse::<http::uri::Authority>().ok().and_then(|authority| {
        let has_port = authority.as_str() != authority.host();
        let port = if has_port { authority.port_u16().filter(|port| *port > 0)? } else { API_PORT };
        let host = authority.host().trim_matches(['[', ']']).to_owned();
        (is_plain_address(&host) && !text.contains('@')).then_some(Endpoint { host, port })
    });
    field.check(parsed.ok_or("expected your load balancer as HOST:PORT, as in 192.0.2.10:6443"))
}

impl Ssh {
    pub fn read(entry: &Section<'_>) -> Self {
        let defaults = login(entry, &Host::default());
        let mut hosts = Vec::<Host>::new();
        let listed = entry.require("hosts", "[{address: 192.0.2.11, pool: control-plane}]");
        listed.iter().filter(|field| field.is_empty()).for_each(|field| field.problem("list at least one host"));
        for field in listed.map(Field::items).unwrap_or_default() {
            if hosts.len() == MOST_HOSTS {
                field.problem(format!("a cluster may have at most {MOST_HOSTS} hosts"));
                break;
            }
            let Some(host) = host(&field, &defaults) else { continue };
            if hosts.iter().any(|other| other.is(&host)) {
                field.problem(format!("{host} is listed twice; remove one"));
            }
            hosts.push(host);
        }
        let virtual_ip = entry.non_empty("virtualIP").and_then(|field| {
            let address: Ipv4Addr =
                field.check(field.text()?.trim().parse().map_err(|_| "expected an IPv4 address"))?;
            let is_free = hosts.iter().all(|host| host.address != address.to_string());
            field.check(is_free.then_some(address).ok_or("a host has this address; choose one that nothing has"))
        });
        let endpoint = entry.non_empty("endpoint").and_then(endpoint);
        Self { endpoint, virtual_ip, hosts, sudo_password: defaults.sudo_password }
    }

    pub fn hosts_of<'a>(&'a self, pool: &'a str) -> impl Iterator<Item = &'a Host> {
        self.hosts.iter().filter(move |host| host.pool == pool)
    }

    /// Those of the hosts and of the API, as far as the file gives them as numbers.
    pub fn addresses(&self) -> Vec<IpAddr> {
        let names = self.hosts.iter().map(|host| &host.address).chain(self.endpoint.as_ref().map(|it| &it.host));
        let private = self.hosts.iter().filter_map(|host| host.private_address);
        names.filter_map(|name| name.parse().ok()).chain(private).chain(self.virtual_ip.map(IpAddr::V4)).collect()
    }

    /// `None` if nothing says what it is.
    pub fn api_endpoint(&self) -> Option<Endpoint> {
        let only_host = match Vec::from_iter(self.hosts_of(CONTROL_PLANE_POOL))[..] {
            [host] => Some(host.address.clone()),
            _ => None,
        };
        let host = self.virtual_ip.map(|address| address.to_string()).or(only_host);
        self.endpoint.clone().or(host.map(|host| Endpoint { host, port: API_PORT }))
    }
}

impl Reader<'_> {
    /// Gives each pool the size of its hosts unless it has one, and checks that the two fit.
    pub(super) fn fit_pools_to_hosts(&mut self, top: &Section<'_>) {
        let section = top.entries("platform").into_iter().next().map(|(_, section)| section);
        let Some((ssh, section)) = self.config.ssh.clone().zip(section).filter(|(ssh, _)| !ssh.hosts.is_empty()) else {
            return;
        };
        self.refuse_other_keys(top);
        let is_hosted = self.config.hosted.is_some();
        let has_control_plane = ssh.hosts_of(CONTROL_PLANE_POOL).next().is_some();
        if is_hosted && (has_control_plane || ssh.api_endpoint().is_some()) {
            section.problem("the control plane is hosted; remove its hosts, `endpoint` and `virtualIP`");
        } else if !is_hosted && !has_control_plane {
            section.problem(format!("no host has `pool: {CONTROL_PLANE_POOL}`; give one or three of them that pool"));
        } else if !is_hosted && ssh.api_endpoint().is_none() {
            section.problem(
                "several control plane hosts need one address; add `virtualIP`, or a load balancer as `endpoint`",
            );
        }
        if self.manifests_hold_cluster() {
            return;
        }

        if top.get("compute").is_none() {
            self.config.compute = pools_of(&ssh);
        }
        let InstallConfig { control_plane, compute, .. } = &mut self.config;
        for host in ssh.hosts.iter().filter(|host| host.pool != CONTROL_PLANE_POOL) {
            if compute.iter().all(|pool| pool.name != host.pool) {
                let remedy = format!("add it to `compute`, or write `{CONTROL_PLANE_POOL}`");
                section.problem(format!("the pool of {host} is `{}`, which does not exist; {remedy}", host.pool));
            }
        }
        let of_control_plane = has_control_plane.then(|| (CONTROL_PLANE_POOL.to_owned(), control_plane));
        for (name, pool) in compute.iter_mut().map(|pool| (pool.name.clone(), pool)).chain(of_control_plane) {
            if let Err(problem) = fit(pool, ssh.hosts_of(&name).count() as u32) {
                section.problem(format!("pool `{name}` {problem}"));
            }
        }

        let workers = self.config.compute.first().and_then(|pool| pool.replicas).unwrap_or(0);
        let replicas = self.config.control_plane.replicas.unwrap_or(1);
        self.provide("WORKER_MACHINE_COUNT", workers.to_string(), None);
        self.provide("CONTROL_PLANE_MACHINE_COUNT", replicas.to_string(), None);
        // With three, one can leave before its successor comes, and so no spare host is needed.
        self.provide("CONTROL_PLANE_MAX_SURGE", u8::from(replicas < 3).to_string(), None);
    }

    fn refuse_other_keys(&self, top: &Section<'_>) {
        top.forbid(&["healthCheck"], "a host cannot be replaced while ctl does not run; remove it");
        for pool in top.items("compute").iter().chain(top.get("controlPlane")) {
            pool.open_section().forbid(&["platform", "autoscaling", "zones"], NOT_FOR_SSH);
        }
        for pool in
            top.items("compute").iter().filter(|pool| pool.open_section().text("name") == Some(CONTROL_PLANE_POOL))
        {
            pool.problem("that is the pool of the control plane's hosts; choose another name");
        }
        let is_old = self.config.kubernetes_version.as_ref().is_some_and(|version| version.series() < OLDEST_MINOR);
        if let Some(field) = top.get("kubernetesVersion")
            && is_old
        {
            field.problem(format!("platform ssh needs {}.{} or later", OLDEST_MINOR.0, OLDEST_MINOR.1));
        }
    }
}

/// The worker pools of a file that has no `compute`.
fn pools_of(ssh: &Ssh) -> Vec<Pool> {
    let is_used = ssh.hosts_of(DEFAULT_POOL).next().is_some();
    let key = "compute[0]".to_owned();
    Vec::from_iter(is_used.then(|| Pool { name: DEFAULT_POOL.into(), origin: key.clone(), key, ..Pool::default() }))
}

fn fit(pool: &mut Pool, hosts: u32) -> Result<(), String> {
    let replicas = *pool.replicas.get_or_insert(hosts);
    let surge = pool.machines.rollout.as_ref().and_then(|rollout| rollout.value.max_surge.as_ref());
    if replicas > hosts {
        Err(format!("has {replicas} replicas, and {hosts} of the hosts; add hosts, or lower `{}.replicas`", pool.key))
    } else if replicas == hosts && surge.is_some_and(|surge| *surge != 0 && *surge != "0%") {
        Err(format!("has no spare host for a surge; add one, or remove `{}.rollout.maxSurge`", pool.key))
    } else {
        Ok(())
    }
}
