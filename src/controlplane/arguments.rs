//! Each component's command line, and the files that it names.

use std::{ffi::OsString, path::PathBuf};

use anyhow::Result;

use super::{FRONT_PROXY_CLIENT, LOOPBACK, Member, Purpose, url};
use crate::{
    files,
    manifest::joining::KUBELET_CLIENT,
    pki::{self, Authority, Subject},
};

#[derive(Default)]
pub(super) struct Arguments(Vec<OsString>);

impl Arguments {
    fn with(mut self, flag: &str, value: impl Into<OsString>) -> Self {
        let mut argument = OsString::from(format!("--{flag}="));
        argument.push(value.into());
        self.0.push(argument);
        self
    }

    fn with_each(self, flags: &[&str], value: impl Into<OsString> + Clone) -> Self {
        flags.iter().fold(self, |arguments, flag| arguments.with(flag, value.clone()))
    }
}

impl From<Arguments> for Vec<OsString> {
    fn from(arguments: Arguments) -> Self {
        arguments.0
    }
}

impl Member {
    fn file(&self, name: &str, content: &str) -> Result<PathBuf> {
        let path = self.folder.join("pki").join(name);
        files::write_private(&path, content)?;
        Ok(path)
    }

    /// A certificate and its key in one file, so that they are replaced together.
    fn issue(&self, authority: &Authority, subject: Subject<'_>) -> Result<PathBuf> {
        let identity = authority.issue(subject)?;
        self.file(&format!("{}.pem", subject.name), &(identity.certificate + &identity.key))
    }

    fn serving(&self, name: &str, port: u16, more_hosts: &[String]) -> Result<Arguments> {
        let hosts = [&[LOOPBACK.to_owned(), "localhost".to_owned()], more_hosts].concat();
        Ok(Arguments::default()
            .with("bind-address", LOOPBACK)
            .with("secure-port", port.to_string())
            .with("profiling", "false")
            .with_each(
                &["tls-cert-file", "tls-private-key-file"],
                self.issue(&self.trust.cluster, Subject::server(name, &hosts))?,
            ))
    }

    fn cluster_ca(&self) -> Result<PathBuf> {
        self.file("ca.crt", &self.trust.cluster.identity.certificate)
    }

    fn etcd_ca(&self) -> Result<PathBuf> {
        self.file("etcd-ca.crt", &self.trust.etcd.identity.certificate)
    }

    fn service_account_key(&self) -> Result<PathBuf> {
        self.file("service-account.key", &self.trust.service_account_key)
    }

    pub(super) fn etcd_arguments(&self) -> Result<Arguments> {
        let identity = self.issue(&self.trust.etcd, Subject::server("etcd", &[LOOPBACK.into()]))?;
        let peers: Vec<String> = self.peers.iter().map(|(name, port)| format!("{name}={}", url(*port))).collect();
        let arguments = Arguments::default()
            .with("name", &self.name)
            .with("data-dir", self.folder.join("etcd"))
            .with("initial-cluster", peers.join(","))
            .with_each(&["listen-client-urls", "advertise-client-urls"], url(self.ports.etcd))
            .with_each(&["listen-peer-urls", "initial-advertise-peer-urls"], url(self.ports.etcd_peer))
            .with_each(&["cert-file", "key-file", "peer-cert-file", "peer-key-file"], identity)
            .with_each(&["trusted-ca-file", "peer-trusted-ca-file"], self.etcd_ca()?)
            .with_each(&["client-cert-auth", "peer-client-cert-auth"], "true");
        // A lone member has nobody to wait for, but would still sit out an election timeout at each start.
        Ok(if peers.len() == 1 {
            arguments.with("heartbeat-interval", "20").with("election-timeout", "100")
        } else {
            arguments
        })
    }

    pub(super) fn api_server_arguments(&self) -> Result<Arguments> {
        let service_network = match &self.purpose {
            Purpose::Management => "10.0.0.0/24",
            Purpose::Workload { service_network } => service_network,
        };
        let first_service = service_network.split(',').filter_map(|range| {
            range.parse::<ipnet::IpNet>().ok()?.hosts().find(|host| !range.starts_with(&format!("{host}/")))
        });
        let names =
            ["kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.cluster.local"];
        let hosts: Vec<String> =
            names.map(str::to_owned).into_iter().chain(first_service.map(|host| host.to_string())).collect();
        let front_proxy = &self.trust.front_proxy;
        let arguments = self
            .serving("kube-apiserver", self.ports.api_server, &hosts)?
            .with("advertise-address", LOOPBACK)
            // The `kubernetes` Service may not point at loopback.
            .with("endpoint-reconciler-type", "none")
            .with("service-cluster-ip-range", service_network)
            .with("etcd-servers", url(self.ports.etcd))
            .with("etcd-cafile", self.etcd_ca()?)
            .with_each(
                &["etcd-certfile", "etcd-keyfile"],
                self.issue(&self.trust.etcd, Subject::client("etcd-client"))?,
            )
            .with("client-ca-file", self.cluster_ca()?)
            .with("anonymous-auth", "false")
            .with("allow-privileged", "true")
            .with("service-account-issuer", "https://kubernetes.default.svc.cluster.local")
            .with("service-account-signing-key-file", self.service_account_key()?)
            .with(
                "service-account-key-file",
                self.file("service-account.pub", &pki::public_key(&self.trust.service_account_key)?)?,
            )
            .with("requestheader-client-ca-file", self.file("front-proxy-ca.crt", &front_proxy.identity.certificate)?)
            .with("requestheader-allowed-names", FRONT_PROXY_CLIENT)
            .with("requestheader-username-headers", "X-Remote-User")
            .with("requestheader-group-headers", "X-Remote-Group")
            .with("requestheader-extra-headers-prefix", "X-Remote-Extra-")
            .with_each(
                &["proxy-client-cert-file", "proxy-client-key-file"],
                self.issue(front_proxy, Subject::client(FRONT_PROXY_CLIENT))?,
            );
        Ok(match self.purpose {
            Purpose::Management => {
                arguments.with("authorization-mode", "RBAC").with("disable-admission-plugins", "ServiceAccount")
            }
            Purpose::Workload { .. } => arguments
                .with("authorization-mode", "Node,RBAC")
                .with("enable-admission-plugins", "NodeRestriction")
                .with_each(&["enable-bootstrap-token-auth", "enable-aggregator-routing"], "true")
                .with("kubelet-preferred-address-types", "InternalIP")
                .with_each(
                    &["kubelet-client-certificate", "kubelet-client-key"],
                    self.issue(&self.trust.cluster, Subject::client(KUBELET_CLIENT))?,
                ),
        })
    }

    fn api_client(&self, name: &str, port: u16, subject: Subject<'_>) -> Result<Arguments> {
        Ok(self
            .serving(name, port, &[])?
            .with("kubeconfig", self.file(&format!("{name}.kubeconfig"), &self.kubeconfig(subject)?)?)
            .with("leader-elect", (self.peers.len() > 1).to_string()))
    }

    pub(super) fn controller_manager_arguments(&self) -> Result<Arguments> {
        let (name, port) = ("kube-controller-manager", self.ports.controller_manager);
        // Left alone, it would try to create a folder under /usr.
        let plugins = self.folder.join("volume-plugins");
        if let Purpose::Management = self.purpose {
            let controllers = "garbagecollector,namespace,clusterrole-aggregation";
            return Ok(self.api_client(name, port, Subject::ADMIN)?.with("controllers", controllers));
        }
        Ok(self
            .api_client(name, port, Subject::client("system:kube-controller-manager"))?
            .with("use-service-account-credentials", "true")
            .with("flex-volume-plugin-dir", plugins)
            .with_each(&["root-ca-file", "cluster-signing-cert-file"], self.cluster_ca()?)
            .with("cluster-signing-key-file", self.file("ca.key", &self.trust.cluster.identity.key)?)
            .with("service-account-private-key-file", self.service_account_key()?))
    }

    pub(super) fn scheduler_arguments(&self) -> Result<Arguments> {
        self.api_client("kube-scheduler", self.ports.scheduler, Subject::client("system:kube-scheduler"))
    }
}
