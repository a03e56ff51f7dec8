//! `SSHCluster` and `SSHMachine`, and how they relate to Cluster API's objects.

use serde::Deserialize;

use crate::{
    capi,
    config::install::{
        DEFAULT_POOL, InstallConfig,
        ssh::{CONTROL_PLANE_POOL, Host, LabelsAndTaints},
    },
    k8s::Client,
    manifest::{Object, ObjectId},
    platforms::{POOL, infrastructure::members},
};

pub const SSH_CLUSTER: &str = "SSHCluster";
pub const SSH_MACHINE: &str = "SSHMachine";

/// On an SSHMachine, with those that its node has been given for its host.
pub const LABELS_AND_TAINTS: &str = "ctl.cluster.x-k8s.io/labels-and-taints";

/// The host that an SSHMachine has taken. It is stored before the host is touched.
#[derive(Clone, Deserialize)]
pub struct Claim {
    pub host: Host,
    /// What the mark on the host says.
    #[serde(rename = "claim")]
    pub token: String,
}

impl Claim {
    pub fn of(ssh_machine: &Object) -> Option<Self> {
        ssh_machine.parse_spec().ok()
    }
}

pub fn is_bootstrapped(ssh_machine: &Object) -> bool {
    ssh_machine.has("/spec/providerID")
}

pub fn labels_and_taints(ssh_machine: &Object) -> LabelsAndTaints {
    ssh_machine.annotation(LABELS_AND_TAINTS).and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
}

pub fn provider_id(ssh_machine: &Object) -> String {
    // An adopted node may have had one.
    match ssh_machine.text("/spec/providerID") {
        "" => format!("ssh://{}/{}", ssh_machine.namespace(), ssh_machine.name()),
        given => given.into(),
    }
}

/// The pool whose hosts a Machine may take.
pub fn pool_of<'a>(machine: &'a Object, cluster: &ObjectId) -> &'a str {
    let deployment = machine.label(capi::DEPLOYMENT_NAME);
    let of_deployment = deployment.map(|name| name.strip_prefix(&format!("{}-", cluster.name)).unwrap_or(name));
    let of_control_plane = machine.label(capi::CONTROL_PLANE).map(|_| CONTROL_PLANE_POOL);
    of_control_plane.or(machine.label(POOL)).or(of_deployment).unwrap_or(DEFAULT_POOL)
}

/// The hosts that the cluster's machines have taken, each with the file's login if that lists it.
pub async fn hosts_in_use(
    client: &Client,
    cluster: &ObjectId,
    config: Option<&InstallConfig>,
) -> anyhow::Result<Vec<Host>> {
    let listed = Vec::from_iter(config.iter().flat_map(|config| &config.ssh).flat_map(|ssh| &ssh.hosts));
    let with_login = |Claim { host, .. }| match listed.iter().find(|other| other.is(&host)) {
        Some(other) => Host { host_key: other.host_key.clone().or(host.host_key), ..(*other).clone() },
        None => Host { sudo_password: config.and_then(|it| it.ssh.as_ref()?.sudo_password.clone()), ..host },
    };
    Ok(client.list(&members(cluster, SSH_MACHINE)).await?.iter().filter_map(Claim::of).map(with_login).collect())
}
