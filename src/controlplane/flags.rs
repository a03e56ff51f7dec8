//! The flags that each component has wherever it runs. Processes and pods add only what follows from their place.

use std::{collections::BTreeMap, ffi::OsString, path::Path};

use serde_json::json;

use super::certificates::{
    ADMIN, CLUSTER_CA, CONTROLLER_MANAGER, ETCD_CLIENT, FRONT_PROXY, KUBELET, SCHEDULER, SERVICE_ACCOUNTS, SERVING,
};
use crate::certificates::{CA_CRT, KUBECONFIG, TLS_CRT, TLS_KEY};

const ADMISSION_PLUGINS: &str = "enable-admission-plugins";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Component {
    Etcd,
    ApiServer,
    ControllerManager,
    Scheduler,
}

impl Component {
    pub fn name(self) -> &'static str {
        match self {
            Self::Etcd => "etcd",
            Self::ApiServer => "kube-apiserver",
            Self::ControllerManager => "kube-controller-manager",
            Self::Scheduler => "kube-scheduler",
        }
    }
}

pub enum Purpose {
    /// Holds objects and runs no pod.
    Management,
    Workload {
        service_network: String,
    },
}

impl Purpose {
    pub fn service_network(&self) -> &str {
        match self {
            Self::Management => "10.0.0.0/24",
            Self::Workload { service_network } => service_network,
        }
    }
}

#[derive(Default)]
pub struct Flags(BTreeMap<String, OsString>);

impl Flags {
    pub fn with(mut self, flag: &str, value: impl Into<OsString>) -> Self {
        self.0.insert(flag.into(), value.into());
        self
    }

    pub fn without(mut self, flag: &str) -> Self {
        self.0.remove(flag);
        self
    }

    pub fn with_key_pair(self, certificate_flag: &str, key_flag: &str, folder: &Path) -> Self {
        self.with(certificate_flag, folder.join(TLS_CRT)).with(key_flag, folder.join(TLS_KEY))
    }

    /// Adds a user's `extraArgs`, which win over ours.
    pub fn with_extra(mut self, extra: &BTreeMap<String, String>) -> Self {
        for (flag, value) in extra {
            self = match self.0.get(flag).map(|ours| format!("{},{value}", ours.display())) {
                // NodeRestriction must survive a list of further plugins.
                Some(both) if flag == ADMISSION_PLUGINS => self.with(flag, both),
                _ => self.with(flag, value),
            };
        }
        if self.0.contains_key("authorization-config") {
            self.0.remove("authorization-mode");
        }
        self
    }

    /// A component gets only the keys that its flags name.
    pub fn name_a_file_in(&self, folder: &Path) -> bool {
        self.0.values().any(|value| Path::new(value).starts_with(folder))
    }

    pub fn arguments(&self) -> Vec<OsString> {
        let argument = |(flag, value): (&String, &OsString)| [format!("--{flag}=").into(), value.clone()];
        self.0.iter().map(argument).map(OsString::from_iter).collect()
    }

    /// For a container.
    pub fn command(&self, component: Component) -> Vec<String> {
        let arguments = self.arguments().into_iter().map(|argument| argument.display().to_string());
        [component.name().into()].into_iter().chain(arguments).collect()
    }
}

/// `identity` is the folder with its certificate, its key and its clients' CA.
pub fn etcd(name: &str, data: &Path, identity: &Path, client_url: &str, peer_url: &str) -> Flags {
    Flags::default()
        .with("name", name)
        .with("data-dir", data)
        .with("listen-client-urls", client_url)
        .with("advertise-client-urls", client_url)
        .with("listen-peer-urls", peer_url)
        .with("initial-advertise-peer-urls", peer_url)
        .with("initial-cluster", format!("{name}={peer_url}"))
        .with_key_pair("cert-file", "key-file", identity)
        .with("trusted-ca-file", identity.join(CA_CRT))
        .with("client-cert-auth", "true")
}

pub fn api_server(pki: &Path, purpose: &Purpose, domain: &str, etcd_servers: &str) -> Flags {
    let flags = Flags::default()
        .with("profiling", "false")
        .with("allow-privileged", "true")
        // Neither loopback nor a pod's address means anything inside the cluster, so ctl says where the Service
        // `kubernetes` leads.
        .with("endpoint-reconciler-type", "none")
        .with("service-cluster-ip-range", purpose.service_network())
        .with_key_pair("tls-cert-file", "tls-private-key-file", &pki.join(SERVING))
        .with("client-ca-file", pki.join(SERVING).join(CA_CRT))
        .with("etcd-servers", etcd_servers)
        .with_key_pair("etcd-certfile", "etcd-keyfile", &pki.join(ETCD_CLIENT))
        .with("etcd-cafile", pki.join(ETCD_CLIENT).join(CA_CRT))
        .with("service-account-issuer", format!("https://kubernetes.default.svc.{domain}"))
        .with_key_pair("service-account-key-file", "service-account-signing-key-file", &pki.join(SERVICE_ACCOUNTS))
        .with_key_pair("proxy-client-cert-file", "proxy-client-key-file", &pki.join(FRONT_PROXY))
        .with("requestheader-client-ca-file", pki.join(FRONT_PROXY).join(CA_CRT))
        .with("requestheader-allowed-names", FRONT_PROXY)
        .with("requestheader-username-headers", "X-Remote-User")
        .with("requestheader-group-headers", "X-Remote-Group")
        .with("requestheader-extra-headers-prefix", "X-Remote-Extra-");
    match purpose {
        Purpose::Management => flags
            .with("authorization-mode", "RBAC")
            .with("disable-admission-plugins", "ServiceAccount")
            // So that ctl can read the data without an API server.
            .with("storage-media-type", "application/json"),
        Purpose::Workload { .. } => flags
            .with("authorization-mode", "Node,RBAC")
            .with(ADMISSION_PLUGINS, "NodeRestriction")
            .with("enable-bootstrap-token-auth", "true")
            // It runs outside the cluster, where a Service's address leads nowhere or to another's.
            .with("enable-aggregator-routing", "true")
            .with("kubelet-preferred-address-types", "InternalIP,ExternalIP,Hostname")
            .with_key_pair("kubelet-client-certificate", "kubelet-client-key", &pki.join(KUBELET)),
    }
}

fn api_client(kubeconfig_folder: &Path) -> Flags {
    Flags::default().with("profiling", "false").with("kubeconfig", kubeconfig_folder.join(KUBECONFIG))
}

pub fn controller_manager(pki: &Path, purpose: &Purpose) -> Flags {
    match purpose {
        Purpose::Management => {
            api_client(&pki.join(ADMIN)).with("controllers", "garbagecollector,namespace,clusterrole-aggregation")
        }
        Purpose::Workload { .. } => api_client(&pki.join(CONTROLLER_MANAGER))
            .with("use-service-account-credentials", "true")
            .with("root-ca-file", pki.join(CLUSTER_CA).join(TLS_CRT))
            .with_key_pair("cluster-signing-cert-file", "cluster-signing-key-file", &pki.join(CLUSTER_CA))
            .with("service-account-private-key-file", pki.join(SERVICE_ACCOUNTS).join(TLS_KEY)),
    }
}

pub fn scheduler(pki: &Path) -> Flags {
    api_client(&pki.join(SCHEDULER))
}

/// The file for `--egress-selector-config-file` that sends these kinds of an API server's own traffic to a socket.
pub fn egress_selector(kinds: &[&str], protocol: &str, socket: &Path) -> String {
    let connection = json!({"proxyProtocol": protocol, "transport": {"uds": {"udsName": socket.to_string_lossy()}}});
    let selections = Vec::from_iter(kinds.iter().map(|name| json!({"name": name, "connection": connection})));
    let api_version = "apiserver.k8s.io/v1beta1";
    json!({"apiVersion": api_version, "kind": "EgressSelectorConfiguration", "egressSelections": selections})
        .to_string()
}
