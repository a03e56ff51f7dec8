//! A host together with the objects that stand for it.

use anyhow::Result;

use super::{api, survey::Surveyed};
use crate::{
    capi,
    k8s::Client,
    manifest::{Object, ObjectId},
};

/// A host with its Machine and its SSHMachine.
pub struct InUse<'a> {
    pub host: &'a Surveyed,
    pub machine: Object,
    pub ssh_machine: &'a Object,
}

impl InUse<'_> {
    pub fn is_of_control_plane(&self) -> bool {
        self.machine.label(capi::CONTROL_PLANE).is_some()
    }

    /// Whether the file has its host in its pool.
    pub fn stays(&self, cluster: &ObjectId) -> bool {
        self.host.is_listed && self.host.host.pool == api::pool_of(&self.machine, cluster)
    }

    /// Whether another Machine comes when this one goes.
    pub fn is_replaceable(&self) -> bool {
        self.machine.owners().any(|owner| owner.kind != "Cluster")
    }
}

pub async fn in_use<'a>(client: &Client, host: &'a Surveyed) -> Result<Option<InUse<'a>>> {
    let Some(ssh_machine) = &host.machine else { return Ok(None) };
    let Some(owner) = ssh_machine.owners().find(|owner| owner.kind == "Machine") else { return Ok(None) };
    let machine = client.get(&ObjectId::new(capi::GROUP, "Machine", ssh_machine.namespace(), &owner.name)).await?;
    Ok(machine.map(|machine| InUse { host, machine, ssh_machine }))
}
