//! The certificates that kubeadm has issued on a control plane's Machines, as far as Cluster API knows them.

use anyhow::{Context, Result};
use futures::future::try_join_all;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::{
    capi,
    certificates::Status,
    cluster::{members, rollout},
    k8s::{Change, Client, Query, Snapshot},
    manifest::{Object, ObjectId},
    platforms::ssh::{Surveyed, api::SSH_MACHINE},
};

const CONTROL_PLANE: &str = "KubeadmControlPlane";
/// The provider sets it on a KubeadmConfig, once. Core copies it to the Machine's status.
const EXPIRY: &str = "machine.cluster.x-k8s.io/certificates-expiry";
const USUAL_DAYS: i64 = 365;

pub struct KubeadmMachine {
    pub object: Object,
    /// `None` if nothing says.
    expires: Option<Timestamp>,
}

fn config_of(machine: &Object) -> ObjectId {
    let name = machine.text("/spec/bootstrap/configRef/name");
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
        machines.retain(|machine| machine.has("/spec/providerID"));
        let read = async |object: Object| {
            let mut expires = object.text("/status/certificatesExpiryDate").parse().ok();
            if expires.is_none() && !config_of(&object).name.is_empty() {
                expires = client.get(&config_of(&object)).await?.and_then(|config| estimate(&object, &config));
            }
            anyhow::Ok(Self { object, expires })
        };
        try_join_all(machines.into_iter().map(read)).await
    }

    pub fn status(&self, provider: &str) -> Status {
        let namespace = self.object.namespace();
        let name = self.object.name();
        match self.expires {
            Some(_) => Status::new(provider, namespace, name, self.expires),
            None => Status::unknown(provider, namespace, name, "the control plane provider has not read them yet"),
        }
    }

    pub fn is_on_ssh(&self) -> bool {
        self.object.text("/spec/infrastructureRef/kind") == SSH_MACHINE
    }

    pub fn runs_on(&self, host: &Surveyed) -> bool {
        host.machine.as_ref().is_some_and(|it| it.name() == self.object.text("/spec/infrastructureRef/name"))
    }

    /// For certificates that were renewed where they are.
    pub async fn note_expiry(&self, client: &Client, expiry: Timestamp) -> Result<()> {
        let patch = json!({"metadata": {"annotations": {EXPIRY: format!("{expiry:.0}")}}});
        Ok(client.patch(&config_of(&self.object), &patch).await?)
    }
}

/// Has the provider roll the control plane, and waits until the `due` machines are gone and their successors are up.
pub async fn replace(client: &Client, cluster: &ObjectId, due: Vec<&KubeadmMachine>) -> Result<Change> {
    let owner = due.iter().flat_map(|machine| machine.object.owners()).find(|owner| owner.kind == CONTROL_PLANE);
    let name = owner.context("the machines have no control plane")?.name;
    let id = ObjectId::new(capi::CONTROL_PLANE_GROUP, CONTROL_PLANE, &cluster.namespace, &name);
    let is_due = |live: &&Object| due.iter().any(|machine| machine.object.uid() == live.uid());
    let queries = [Query::one(&id), members(cluster, "Machine").with_label(capi::CONTROL_PLANE)];

    let seen = client.snapshot(&queries).await?;
    let control_plane = seen.get(&id).with_context(|| format!("somebody deleted {id}"))?;
    let after = capi::MachineGroup::of(control_plane).rollout_after();
    let now = Timestamp::now();
    // To ask again would also replace the machines that an interrupted run has made.
    let is_going = |live: &Object| {
        rollout::is_outdated(live, &seen) || after.is_some_and(|after| after <= now && live.created() < Some(after))
    };
    if !seen.all().filter(is_due).all(is_going) {
        client.patch(&id, &rollout::restart_patch(control_plane, now)).await?;
    }

    let obstacles = |seen: &Snapshot| {
        let old = seen.all().filter(is_due).map(|live| format!("{} is yet to be replaced", live.id()));
        let new = seen.of_kind("Machine").filter(|live| !live.has("/status/nodeRef"));
        let new = new.map(|live| capi::explain(&format!("{} has no node yet", live.id()), live));
        let of_rollout = seen.get(&id).and_then(|live| rollout::obstacle(live, None, seen));
        Vec::from_iter(old.chain(new).chain(of_rollout))
    };
    client.until_clear(queries, obstacles).await?;
    Ok(Change::Made)
}
