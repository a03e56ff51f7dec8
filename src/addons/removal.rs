//! Removing an add-on's objects, and only those.

use std::{collections::BTreeSet, time::Duration};

use anyhow::{Context, Result};

use super::{AddonClients, AddonRecord, hooks};
use crate::{
    config::install::addons::AddonTarget,
    inventory::{self, Until},
    k8s::{Change, Client, Query},
    manifest::{Object, ObjectId},
    plan::{Deletion, Target},
    workload::volumes,
};

pub(super) const KEEP: &str = "ctl.cluster.x-k8s.io/keep";

/// Helm's own limit.
const HOOK_LIMIT: Duration = Duration::from_mins(5);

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
    /// Those of its chart that run at its removal.
    hooks: Vec<Object>,
    is_whole: bool,
    /// The record goes with the whole add-on, unless it has namespaces or CRDs left to list.
    of_record: Option<Deletion>,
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
                let mut doomed = record.owned(client, ids).await?;
                doomed.retain(may_go);
                doomed.extend(claims_of(client, &doomed).await?);
                Vec::from_iter(doomed.iter().map(|live| Deletion::of(live, &reason)))
            }
            None => {
                let listed = record.inventory().entries.clone().into_values().filter(|entry| ids.contains(&entry.id));
                Vec::from_iter(listed.map(|entry| Deletion { uid: entry.uid, ..Deletion::named(&entry.id, &reason) }))
            }
        };
        let objects = objects.into_iter().map(|deletion| deletion.on(target_of(record.target))).collect();
        Ok(Self { record, objects, hooks: Vec::new(), is_whole: false, of_record: None })
    }

    /// The removal of the whole add-on, with its record.
    pub async fn whole(mut self, client: Option<&Client>, reason: &str) -> Result<Self> {
        if let Some(client) = client {
            self.hooks = hooks::stored(client, &self.record).await?;
        }
        self.objects.extend(hooks::deletions(&Vec::from_iter(&self.hooks), &self.record.name, self.record.target));
        let description = format!("add-on {}", self.record.name);
        let of_record = self.record.deletion(reason).map(|deletion| Deletion { description, ..deletion });
        Ok(Self { is_whole: true, of_record, ..self })
    }

    async fn run_hooks(&self, client: &Client, event: &str) -> Result<()> {
        let (due, name) = (hooks::of(&self.hooks, &[event]), &self.record.name);
        if due.is_empty() {
            return Ok(());
        }
        self.record.client().take_lock().await?;
        let outcome = tokio::time::timeout(HOOK_LIMIT, hooks::run(client, &self.record, &due, &self.objects)).await;
        outcome.with_context(|| format!("add-on {name}: its {event} hooks did not finish in 5 minutes"))?
    }

    pub(super) fn take_containers(&mut self) -> Vec<Deletion> {
        let containers = Vec::from_iter(self.objects.extract_if(.., |deletion| deletion.is_container()));
        self.of_record.take_if(|_| !containers.is_empty());
        containers
    }

    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    pub fn deletions(&self) -> impl Iterator<Item = &Deletion> {
        self.of_record.iter().chain(&self.objects)
    }

    /// `record` is the add-on's as it now is. `is_dropped` picks what it no longer wants.
    pub(super) async fn prune(
        &self,
        client: &Client,
        record: &AddonRecord,
        is_dropped: impl Fn(&ObjectId) -> bool,
    ) -> Result<Change> {
        record.client().take_lock().await?;
        let pruned =
            record.prune(client, &self.objects, |live| may_go(live) && is_dropped(&live.id()), Until::PodsGone);
        pruned.await.with_context(|| format!("add-on {}", record.name))
    }

    /// Removes whole add-ons. The objects of all go first, as one's namespace may hold another's.
    ///
    /// `on_failed_hook` decides whether to go on.
    pub async fn run_all(
        removals: &[&Self],
        clients: &AddonClients,
        on_failed_hook: fn(anyhow::Error) -> Result<()>,
    ) -> Result<Change> {
        let mut change = Change::None;
        for removal in removals {
            let (client, record) = (clients.client(removal.record.target).await?, &removal.record);
            for driver in record.ids().iter().filter(|id| id.kind == "CSIDriver") {
                volumes::until_released(client, &driver.name).await?;
            }
            for event in hooks::ON_DELETE {
                removal.run_hooks(client, event).await.or_else(on_failed_hook)?;
                // The second time, only what the hooks have left.
                if event == hooks::ON_DELETE[0] || !removal.hooks.is_empty() {
                    change = change.max(removal.prune(client, record, |id| !id.is_container()).await?);
                }
            }
        }
        for removal in removals {
            let client = clients.client(removal.record.target).await?;
            change = change.max(removal.prune(client, &removal.record, ObjectId::is_container).await?);
            change = change.max(removal.forget().await?);
        }
        Ok(change)
    }

    /// Removes only the record, which is all that can be done for a cluster that does not answer.
    pub async fn forget(&self) -> Result<Change> {
        if self.of_record.is_none() {
            self.record.edit_inventory(|inventory| inventory.retain(ObjectId::is_container));
            self.record.save().await?;
        }
        inventory::prune(self.record.client(), self.of_record.as_slice(), Until::Requested).await
    }
}

/// The volume claims that garbage collection takes along with these objects, directly or through a StatefulSet.
async fn claims_of(client: &Client, doomed: &[Object]) -> Result<Vec<Object>> {
    let may_own_claims = |object: &&Object| object.is("apps", "StatefulSet") || object.id().is_custom();
    let namespaces = BTreeSet::from_iter(doomed.iter().filter(may_own_claims).map(Object::namespace));
    let mut going = doomed.to_vec();
    for (group, kind) in [("apps", "StatefulSet"), ("", "PersistentVolumeClaim")] {
        for namespace in &namespaces {
            for object in client.list(&Query::all(group, kind).within(namespace).metadata_only()).await? {
                let is_going = |uid: &str| going.iter().any(|other| other.uid() == uid);
                if !is_going(object.uid()) && object.owners().any(|owner| is_going(&owner.uid)) {
                    going.push(object);
                }
            }
        }
    }
    Ok(going.split_off(doomed.len()).into_iter().filter(|object| object.id().is_volume()).collect())
}
