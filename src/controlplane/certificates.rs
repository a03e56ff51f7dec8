//! The keys and certificates of a control plane. Each name below is a folder under its `pki`, and for a hosted one
//! also the suffix of a Secret, as Cluster API names its own.

use crate::{
    certificates::Certificate,
    manifest::joining::KUBELET_CLIENT,
    pki::{Authority, Subject},
};

pub const CLUSTER_CA: &str = "ca";
pub const FRONT_PROXY_CA: &str = "proxy";
pub const SERVICE_ACCOUNTS: &str = "sa";
pub const SERVING: &str = "apiserver";
pub const KUBELET: &str = "apiserver-kubelet-client";
pub const FRONT_PROXY: &str = "front-proxy-client";
pub const ETCD_CLIENT: &str = "apiserver-etcd-client";
pub const ADMIN: &str = "kubeconfig";
pub const CONTROLLER_MANAGER: &str = "controller-manager-kubeconfig";
pub const SCHEDULER: &str = "scheduler-kubeconfig";

pub const LOOPBACK: &str = "127.0.0.1";

/// The names that every API server has, wherever it runs.
pub fn api_server_names(domain: &str) -> Vec<String> {
    let in_domain = format!("kubernetes.default.svc.{domain}");
    let names = [LOOPBACK, "localhost", "kubernetes", "kubernetes.default", "kubernetes.default.svc", &in_domain];
    names.map(str::to_owned).into()
}

/// What a control plane's leaf certificates follow from.
pub struct Leaves<'a> {
    pub cluster: &'a str,
    pub cluster_ca: &'a Authority,
    /// The cluster's CA, and during a rotation the other one too.
    pub trusted: &'a str,
    /// What leads from the cluster's CA to an earlier one, for those who trust only that.
    pub chain: &'a str,
    pub front_proxy_ca: &'a Authority,
    /// etcd has a CA of its own, so that no certificate for the API server opens it.
    pub etcd_client_ca: &'a Authority,
    pub etcd_server_ca: &'a str,
    pub etcd_user: &'a str,
    pub server_names: &'a [String],
    /// The API server, as the components beside it reach it.
    pub local_url: &'a str,
    pub public_url: &'a str,
}

impl<'a> Leaves<'a> {
    fn of_cluster(&self, subject: Subject<'a>) -> Certificate<'a> {
        Certificate::new(subject, self.cluster_ca).trusting(self.trusted)
    }

    /// The kubeconfig of a program that runs beside the API server.
    pub fn of_component(&self, user: &'a str) -> Certificate<'a> {
        self.of_cluster(Subject::client(user)).in_kubeconfig(self.cluster, self.local_url)
    }

    pub fn all(&self) -> [(&'static str, Certificate<'a>); 7] {
        let of_etcd_user = Certificate::new(Subject::client(self.etcd_user), self.etcd_client_ca);
        [
            (SERVING, self.of_cluster(Subject::server("kube-apiserver", self.server_names)).followed_by(self.chain)),
            (KUBELET, self.of_cluster(Subject::client(KUBELET_CLIENT)).followed_by(self.chain)),
            (FRONT_PROXY, Certificate::new(Subject::client(FRONT_PROXY), self.front_proxy_ca)),
            (ETCD_CLIENT, of_etcd_user.trusting(self.etcd_server_ca)),
            (CONTROLLER_MANAGER, self.of_component("system:kube-controller-manager")),
            (SCHEDULER, self.of_component("system:kube-scheduler")),
            (ADMIN, self.of_cluster(Subject::ADMIN).in_kubeconfig(self.cluster, self.public_url)),
        ]
    }
}
