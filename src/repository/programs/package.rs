//! The programs that `ctl` can get, by the packages in which they are released.

use std::fmt;

use super::{API_SERVER, CONTROLLER_MANAGER, SCHEDULER};
use crate::{
    config::bundle::{PackageName, ProgramPin},
    version::Version,
};

/// What a host of platform `ssh` needs to be a node.
pub const OF_A_HOST: [PackageName; 4] =
    [PackageName::Kubeadm, PackageName::Containerd, PackageName::Runc, PackageName::CniPlugins];

impl PackageName {
    pub fn programs(self) -> &'static [&'static str] {
        match self {
            Self::Kubernetes => &[API_SERVER, CONTROLLER_MANAGER, SCHEDULER, "kubectl"],
            Self::KubernetesNode => &["kubelet", "kube-proxy"],
            Self::Kubectl => &["kubectl"],
            Self::Etcd => &["etcd"],
            Self::Etcdutl => &["etcdutl"],
            Self::Helm => &["helm"],
            Self::Kubeadm => &["kubeadm", "kubelet", "kubectl"],
            Self::Containerd => &["containerd", "containerd-shim-runc-v2", "ctr"],
            Self::Runc => &["runc"],
            Self::CniPlugins => {
                &["bandwidth", "bridge", "firewall", "host-local", "loopback", "portmap", "ptp", "tuning"]
            }
        }
    }

    /// The release that we take. `None` for those of Kubernetes, where the cluster's version decides.
    pub(super) fn fixed_version(self) -> Option<Version> {
        match self {
            Self::Kubernetes | Self::KubernetesNode | Self::Kubectl | Self::Kubeadm => None,
            // The one that kubeadm pairs with the default Kubernetes version.
            Self::Etcd | Self::Etcdutl => Some(Version::new(3, 6, 5)),
            Self::Helm => Some(Version::new(4, 2, 0)),
            Self::Containerd => Some(Version::new(2, 3, 4)),
            Self::Runc => Some(Version::new(1, 4, 3)),
            Self::CniPlugins => Some(Version::new(1, 9, 1)),
        }
    }

    pub(super) fn mirror(self) -> Option<String> {
        std::env::var(self.source().0).ok().filter(|url| !url.is_empty())
    }

    /// The variable that names a mirror, and where the official releases are.
    pub(super) fn source(self) -> (&'static str, &'static str) {
        match self {
            Self::Kubernetes | Self::KubernetesNode | Self::Kubectl | Self::Kubeadm => {
                ("CTL_KUBERNETES_MIRROR", "https://dl.k8s.io/release")
            }
            Self::Etcd | Self::Etcdutl => ("CTL_ETCD_MIRROR", "https://github.com/etcd-io/etcd/releases/download"),
            Self::Helm => ("CTL_HELM_MIRROR", "https://get.helm.sh"),
            Self::Containerd => ("CTL_CONTAINERD_MIRROR", "https://github.com/containerd/containerd/releases/download"),
            Self::Runc => ("CTL_RUNC_MIRROR", "https://github.com/opencontainers/runc/releases/download"),
            Self::CniPlugins => ("CTL_CNI_MIRROR", "https://github.com/containernetworking/plugins/releases/download"),
        }
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Package {
    pub name: PackageName,
    pub version: Version,
    /// Set for the official build for Linux, which runs on any distribution. Without it, any build for this host will do.
    pub architecture: Option<String>,
}

impl Package {
    /// For this host.
    pub fn new(name: PackageName, kubernetes: &Version) -> Self {
        Self { name, version: name.fixed_version().unwrap_or_else(|| kubernetes.clone()), architecture: None }
    }

    pub fn built_for(self, architecture: &str) -> Self {
        Self { architecture: Some(architecture.into()), ..self }
    }
}

impl From<&ProgramPin> for Package {
    fn from(pin: &ProgramPin) -> Self {
        Self { name: pin.name, version: pin.version.clone(), architecture: Some(pin.architecture.clone()) }
    }
}

/// Also its folder in the cache.
impl fmt::Display for Package {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, version, architecture } = self;
        match architecture {
            Some(architecture) => write!(formatter, "{name}-{version}-{architecture}"),
            None if name.fixed_version().is_none() => write!(formatter, "{name}-{version}"),
            None => write!(formatter, "{name}"),
        }
    }
}
