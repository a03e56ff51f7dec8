//! The certificates that kubeadm has issued on a control plane's Machines, as far as Cluster API knows them.

use anyhow::Result;
use futures::future::try_join_all;
use jiff::{SignedDuration, Timestamp};

use crate::{
    capi,
    certificates::Status,
    k8s::{Client, members},
    manifest::{Object, ObjectId},
};

pub const CONTROL_PLANE: &str = "KubeadmControlPlane";
/// The provider sets it on a KubeadmConfig, once. Core copies it to the Machine's status.
const EXPIRY: &str = "machine.cluster.x-k8s.io/certificates-expiry";
const USUAL_DAYS: i64 = 365;

#[derive(Clone)]
pub struct KubeadmMachine {
    pub object: Object,
    /// `None` if nothing says.
    expires: Option<Timestamp>,
}

fn config_of(machine: &Object) -> ObjectId {
    let name = &capi::Machine::of(machine).spec.bootstrap.config_ref.name;
    ObjectId::new("bootstrap.cluster.x-k8s.io", "KubeadmConfig", machine.namespace(), name)
}

/// An embedded plane may have stopped before its provider looked. The certificates are then no older than the Machine.
fn estimate(machine: &Object, config: &Object) -> Option<Timestamp> {
    if let Some(noted) = config.annotation(EXPIRY) {
        return noted.parse().ok();
    }
    let days = config["spec"]["clusterConfiguration"]["certificateValidityPeriodDays"].as_i64().unwrap_or(USUAL_DAYS);
    let created = machine.created()?;
    if machine.annotation(capi::MOVED_FROM).is_some() {
        return None;
    }
    created.checked_add(SignedDuration::from_hours(24 * days.clamp(0, 36_500))).ok()
}

impl KubeadmMachine {
    /// Those that have joined, and are not leaving.
    pub async fn list(client: &Client, cluster: &ObjectId) -> Result<Vec<Self>> {
        let mut machines = client.list(&members(cluster, "Machine").with_label(capi::CONTROL_PLANE)).await?;
        machines.retain(|machine| machine.owners().any(|owner| owner.kind == CONTROL_PLANE) && !machine.is_deleting());
        machines.retain(|machine| capi::Machine::of(machine).spec.provider_id.is_some());
        let read = async |object: Object| {
            let mut expires = capi::Machine::of(&object).status.certificates_expiry_date;
            if expires.is_none() && !config_of(&object).name.is_empty() {
                expires = client.get(&config_of(&object)).await?.and_then(|config| estimate(&object, &config));
            }
            anyhow::Ok(Self { object, expires })
        };
        try_join_all(machines.into_iter().map(read)).await
    }

    pub fn status(&self, cluster: &ObjectId) -> Status {
        let provider = &format!("kubeadm/{}", cluster.name);
        let namespace = self.object.namespace();
        let name = self.object.name();
        match self.expires {
            Some(_) => Status::new(provider, namespace, name, self.expires),
            None => Status::unknown(provider, namespace, name, "the control plane provider has not read them yet"),
        }
    }

    /// For certificates that were renewed where they are.
    pub async fn note_expiry(&self, client: &Client, expiry: Timestamp) -> Result<()> {
        Ok(client.annotate(&config_of(&self.object), EXPIRY, format!("{expiry:.0}")).await?)
    }
}
