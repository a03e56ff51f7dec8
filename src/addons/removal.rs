//! Removing an add-on's objects, and only those.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{AddonClients, AddonRecord};
use crate::{
    config::install::addons::AddonTarget,
    inventory::{self, Until},
    k8s::{Change, Client},
    manifest::{Object, ObjectId},
    plan::{Deletion, Target},
};

pub(super) const KEEP: &str = "ctl.cluster.x-k8s.io/keep";

pub fn target_of(target: AddonTarget) -> Target {
    if target == AddonTarget::Cluster { Target::Workload } else { Target::Management }
}

pub(super) fn may_go(live: &Object) -> bool {
    live.annotation(KEEP) != Some("true")
}

/// What a plan deletes of one add-on.
pub struct Removal {
    pub record: AddonRecord,
    objects: Vec<Deletion>,
    /// The deletion of the record, if the whole add-on goes.
    whole: Option<Deletion>,
}

impl Removal {
    /// Without a `client`, as while the cluster is down, the record alone says what there is.
    pub async fn of(
        record: AddonRecord,
        client: Option<&Client>,
        ids: &BTreeSet<ObjectId>,
        reason: &str,
    ) -> Result<Self> {
        let reason = format!("add-on {}: {reason}", record.name);
        let objects = match client {
            Some(client) => {
                let owned = record.owned(client, ids).await?;
                Vec::from_iter(owned.iter().filter(|live| may_go(live)).map(|live| Deletion::of(live, &reason)))
            }
            None => {
                let listed = record.inventory().entries.clone().into_values().filter(|entry| ids.contains(&entry.id));
                Vec::from_iter(listed.map(|entry| Deletion { uid: entry.uid, ..Deletion::named(&entry.id, &reason) }))
            }
        };
        let objects = objects.into_iter().map(|deletion| deletion.on(target_of(record.target))).collect();
        Ok(Self { record, objects, whole: None })
    }

    pub fn with_record(self, reason: &str) -> Self {
        let description = format!("add-on {}", self.record.name);
        Self { whole: self.record.deletion(reason).map(|deletion| Deletion { description, ..deletion }), ..self }
    }

    pub(super) fn take_containers(&mut self) -> Vec<Deletion> {
        self.objects.extract_if(.., |deletion| deletion.is_container()).collect()
    }

    pub fn is_whole(&self) -> bool {
        self.whole.is_some()
    }

    pub fn deletions(&self) -> impl Iterator<Item = &Deletion> {
        self.whole.iter().chain(&self.objects)
    }

    /// `record` is the add-on's as it now is. `dropped` is what it no longer wants.
    pub(super) async fn prune(
        &self,
        client: &Client,
        record: &AddonRecord,
        dropped: &BTreeSet<ObjectId>,
    ) -> Result<Change> {
        record.client().hold_guard().await?;
        record.prune(client, &self.objects, |live| may_go(live) && dropped.contains(&live.id()), Until::PodsGone).await
    }

    /// Removes the objects, and last the record.
    pub async fn run(&self, clients: &AddonClients) -> Result<Change> {
        self.prune(clients.client(self.record.target).await?, &self.record, &self.record.ids()).await?;
        self.forget().await
    }

    /// Removes only the record, for a cluster that does not answer and is about to go.
    pub async fn forget(&self) -> Result<Change> {
        inventory::prune(self.record.client(), self.whole.as_slice(), Until::Requested).await
    }
}
