//! What the hosts and the API of a running kubeadm cluster say. No I/O.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::{
    capi::Endpoint,
    config::install::ssh::{API_PORT, Host},
    etcd::Membership,
    manifest::Object,
    pki::Identity,
    platforms::ssh::{checks::Facts, script::Answer},
    yaml,
};

pub const KUBEADMS_PODS: [&str; 4] = ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"];

#[derive(Clone, PartialEq)]
pub struct HostFile {
    pub path: String,
    /// In octal.
    pub mode: String,
    pub content: Vec<u8>,
}

impl HostFile {
    pub fn all(answer: &Answer, name: &str) -> Vec<Self> {
        let parse = |line: &str| {
            let (mode, rest) = line.split_once(' ')?;
            let (content, path) = rest.split_once(' ')?;
            Some(Self {
                path: path.into(),
                mode: format!("{mode:0>4}"),
                content: BASE64_STANDARD.decode(content).ok()?,
            })
        };
        answer.all(name).filter_map(parse).collect()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.content).into()
    }

    pub fn pod_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default().trim_end_matches(".yaml")
    }
}

/// One host.
pub struct Inspected {
    pub host: Host,
    pub facts: Facts,
    pub answer: Answer,
    /// `None` if the cluster has none for it.
    pub node: Option<Object>,
    /// The control plane's flags that an upgrade by kubeadm would drop or change.
    pub hand_set_flags: Vec<String>,
}

impl Inspected {
    fn file(&self, name: &str) -> Option<HostFile> {
        HostFile::all(&self.answer, name).pop()
    }

    pub fn manifests(&self) -> Vec<HostFile> {
        HostFile::all(&self.answer, "manifest")
    }

    pub fn static_pod(&self, name: &str) -> Option<Object> {
        yaml::from_str(&self.manifests().iter().find(|file| file.pod_name() == name)?.text()).ok()
    }

    /// The value of a flag of one of kubeadm's static pods.
    pub fn pod_flag(&self, pod: &str, name: &str) -> Option<String> {
        let pod = self.static_pod(pod)?;
        let mut words = pod.items("/spec/containers/0/command").iter().filter_map(|word| word.as_str());
        words.find_map(|word| word.strip_prefix("--")?.strip_prefix(name)?.strip_prefix('=')).map(str::to_owned)
    }

    pub fn is_of_control_plane(&self) -> bool {
        self.manifests().iter().any(|file| file.pod_name() == "kube-apiserver")
    }

    pub fn is_of_kubespray(&self) -> bool {
        self.answer.text("kubespray") == "true"
    }

    pub fn key_pair(&self, certificate: &str, key: &str) -> Option<Identity> {
        let pair = Identity { certificate: self.file(certificate)?.text(), key: self.file(key)?.text() };
        crate::secrets::mark(&pair.key);
        Some(pair)
    }

    /// kubeadm's ClusterConfiguration, as the cluster stores it.
    pub fn configuration(&self) -> Option<Object> {
        let text = String::from_utf8(BASE64_STANDARD.decode(self.answer.text("configuration")).ok()?).ok()?;
        yaml::from_str::<Object>(&text).ok().filter(|it| it.is_object())
    }

    /// Those that kubeadm has given its kubelet. Kubespray's unit does not read them.
    pub fn kubelet_flags(&self) -> BTreeMap<String, String> {
        let text = self.file("flags").filter(|_| !self.is_of_kubespray()).map(|file| file.text()).unwrap_or_default();
        let words = text.split('"').nth(1).unwrap_or_default().split_whitespace();
        let pairs = words.filter_map(|word| word.strip_prefix("--")?.split_once('='));
        pairs.map(|(name, value)| (name.into(), value.into())).collect()
    }

    /// `None` on Kubespray's hosts, whose kubelet has a file that kubeadm never writes.
    pub fn kubelet_configuration(&self) -> Option<Object> {
        yaml::from_str(&self.file("kubelet_config").filter(|_| !self.is_of_kubespray())?.text()).ok()
    }

    pub fn node_address(&self) -> Option<std::net::IpAddr> {
        let mut addresses = self.node.as_ref()?.items("/status/addresses").iter();
        addresses.find(|it| it["type"] == "InternalIP")?["address"].as_str()?.parse().ok()
    }
}

/// A whole cluster.
pub struct Inspection {
    /// Those of the control plane come first.
    pub hosts: Vec<Inspected>,
    pub configuration: Object,
    pub nodes: Vec<Object>,
    /// What kubeadm writes on each node at an upgrade.
    pub kubelet_configuration: Object,
    /// `None` if it could not be asked.
    pub etcd: Option<Membership>,
    pub kube_proxy: Option<Object>,
    pub has_core_dns: bool,
    /// What the control plane's flags and volumes name, from the first of its hosts.
    pub files: Vec<HostFile>,
}

impl Inspection {
    pub fn version(&self) -> &str {
        self.configuration.text("/kubernetesVersion")
    }

    pub fn hosts_of(&self, control_plane: bool) -> Vec<&Inspected> {
        self.hosts.iter().filter(|it| it.is_of_control_plane() == control_plane).collect()
    }
}

/// A cluster of one control plane host need not have named one.
pub fn endpoint(configuration: &Object, first: &Inspected) -> Option<Endpoint> {
    let given = Some(configuration.text("/controlPlaneEndpoint")).filter(|text| !text.is_empty());
    let Some(given) = given else {
        return Some(Endpoint { host: first.pod_flag("kube-apiserver", "advertise-address")?, port: API_PORT });
    };
    let authority: http::uri::Authority = given.parse().ok()?;
    Some(Endpoint {
        host: authority.host().trim_matches(['[', ']']).into(),
        port: authority.port_u16().unwrap_or(API_PORT),
    })
}

/// The files and folders that the control plane's settings name, and that a new host would lack.
pub fn named_paths(configuration: &Object) -> Vec<String> {
    let mut paths = Vec::new();
    for component in ["apiServer", "controllerManager", "scheduler"] {
        let flags = configuration.items(&format!("/{component}/extraArgs")).iter();
        let flags = flags
            .filter(|flag| flag["name"].as_str().is_some_and(|name| !name.contains("log-") && !name.ends_with("-dir")));
        paths.extend(flags.filter_map(|flag| flag["value"].as_str()).filter(|value| value.starts_with('/')));
        for volume in configuration.items(&format!("/{component}/extraVolumes")) {
            let is_of_cluster = |path: &&str| path.starts_with("/etc/kubernetes/") || volume["pathType"] == "File";
            paths.extend(volume["hostPath"].as_str().filter(is_of_cluster));
        }
    }
    paths.into_iter().map(str::to_owned).collect()
}

/// Whether kubeadm makes this file on each control plane host, or it is a log.
pub fn is_a_hosts_own(path: &str, configuration: &Object) -> bool {
    let folder =
        Some(configuration.text("/certificatesDir")).filter(|it| !it.is_empty()).unwrap_or("/etc/kubernetes/pki");
    let in_folder =
        [folder, "/etc/kubernetes/pki"].into_iter().find_map(|folder| path.strip_prefix(folder)?.strip_prefix('/'));
    let is_key = |name: &str| [".crt", ".key", ".pub"].iter().any(|end| name.ends_with(end));
    let is_kubeadms =
        |name: &str| ["ca.", "sa.", "apiserver", "front-proxy-", "etcd/"].iter().any(|it| name.starts_with(it));
    in_folder.is_some_and(|name| is_key(name) && is_kubeadms(name)) || path.ends_with(".log")
}
