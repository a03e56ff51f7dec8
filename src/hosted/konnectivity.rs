//! Konnectivity: agents on the nodes dial a server beside each API server, which then reaches the cluster through them.

use super::{HostedControlPlane, PKI};
use crate::{
    certificates::{Certificate, KUBECONFIG},
    controlplane::{
        certificates::{Leaves, SERVING},
        flags::{self, Flags},
    },
};

pub(super) const AGENT_PORT: u16 = 8132;
pub(super) const HEALTH_PORT: u16 = 8134;
/// The purpose of the Secret with the server's kubeconfig.
pub(super) const KONNECTIVITY: &str = "konnectivity-kubeconfig";
/// The API server and the Konnectivity server share it.
pub(super) const SOCKET_FOLDER: &str = "/run/konnectivity";
/// The server's user, and the audience of the agents' tokens.
const SERVER: &str = "system:konnectivity-server";

fn socket() -> String {
    format!("{SOCKET_FOLDER}/server.socket")
}

pub(super) fn egress_selector() -> String {
    flags::egress_selector(&["cluster"], "GRPC", socket().as_ref())
}

impl HostedControlPlane {
    pub(super) fn has_konnectivity(&self) -> bool {
        self.spec.settings.addons.konnectivity
    }

    pub(super) fn konnectivity_leaf<'a>(&self, leaves: &Leaves<'a>) -> Option<(&'static str, Certificate<'a>)> {
        self.has_konnectivity().then(|| (KONNECTIVITY, leaves.of_component(SERVER)))
    }

    pub(super) fn konnectivity_flags(&self) -> Flags {
        Flags::default()
            .with("mode", "grpc")
            .with("uds-name", socket())
            .with("delete-existing-uds-file", "true")
            .with("server-port", "0")
            .with("agent-port", AGENT_PORT.to_string())
            .with("health-port", HEALTH_PORT.to_string())
            .with_key_pair("cluster-cert", "cluster-key", format!("{PKI}/{SERVING}").as_ref())
            .with("kubeconfig", format!("{PKI}/{KONNECTIVITY}/{KUBECONFIG}"))
            .with("agent-namespace", "kube-system")
            .with("agent-service-account", "konnectivity-agent")
            .with("authentication-audience", SERVER)
            // An agent dials the one address until it has met this many servers.
            .with("server-count", self.spec.replicas.max(1).to_string())
    }
}
