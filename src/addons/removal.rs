//! Removing an add-on's objects, and only those.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use futures::future::try_join_all;

use super::{
    AddonClients, AddonRecord,
    chart::{
        history::History,
        keeping::may_go,
        uninstall::{self, Uninstall},
    },
    target_of,
};
use crate::{
    inventory::{self, ADDON_MARK, Until},
    k8s::{Client, Effect, FINGERPRINT, Query},
    manifest::{MergePatch, Object, ObjectId},
    plan::{Deletion, Planned},
    repository::programs::ProgramSources,
    workload::volumes,
};

#[derive(Clone, Copy, PartialEq)]
enum Extent {
    /// Only objects that the add-on no longer has.
    Dropped,
    Whole,
    /// Only its record and marks.
    HandBack,
}

/// What a plan deletes of one add-on.
pub struct Removal {
    pub record: AddonRecord,
    objects: Vec<Deletion>,
    extent: Extent,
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
        Ok(Self { record, objects, extent: Extent::Dropped, of_record: None })
    }

    /// The removal of the whole add-on, with its release and its record. `stays` picks what others now have.
    pub async fn whole(
        record: AddonRecord,
        client: Option<&Client>,
        stays: impl Fn(&AddonRecord, &ObjectId) -> bool,
        reason: &str,
    ) -> Result<Self> {
        let of_addon = format!("add-on {}: {reason}", record.name);
        let target = target_of(record.target);
        let mut of_release = Vec::new();
        if let Some(client) = client
            && let Some(uninstall) = Uninstall::find(client, &record).await?
        {
            of_release = uninstall.deletions(&record, reason);
            let unmarked = uninstall.enlisted.unmarked(&record).into_iter().filter(|live| may_go(live));
            of_release.extend(unmarked.map(|live| Deletion::of(live, &of_addon).on(target)));
        } else if let Some(installed) = record.helm.as_ref()
            && client.is_none()
        {
            let description = format!("{}, with the objects of its hooks", installed.id());
            of_release.push(Deletion::described(description, &of_addon).on(target));
        }
        let ids = record.ids().into_iter().filter(|id| !stays(&record, id)).collect();
        let mut removal = Self::of(record, client, &ids, reason).await?;
        // A hook's object is listed by its name, as Helm replaces it.
        removal.objects.retain(|listed| !of_release.iter().any(|deletion| deletion.covers(listed)));
        removal.objects.extend(of_release);
        Ok(removal.with_record(Extent::Whole, reason))
    }

    /// For an add-on that leaves the file and stays in the cluster.
    pub fn handing_back(record: AddonRecord, reason: &str) -> Self {
        let removal = Self { record, objects: Vec::new(), extent: Extent::HandBack, of_record: None };
        removal.with_record(Extent::HandBack, reason)
    }

    fn with_record(self, extent: Extent, reason: &str) -> Self {
        let description = match extent {
            Extent::HandBack => format!("the record of add-on {}, whose objects stay", self.record.name),
            _ => format!("add-on {}", self.record.name),
        };
        let of_record = self.record.deletion(reason).map(|deletion| Deletion { description, ..deletion });
        Self { extent, of_record, ..self }
    }

    pub(super) fn take_namespaces_and_crds(&mut self) -> Vec<Deletion> {
        let containers = Vec::from_iter(self.objects.extract_if(.., |deletion| deletion.is_namespace_or_crd()));
        self.of_record.take_if(|_| !containers.is_empty());
        containers
    }

    pub fn is_whole(&self) -> bool {
        self.extent != Extent::Dropped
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
    ) -> Result<Effect> {
        record.client().take_lock().await?;
        let pruned =
            record.prune(client, &self.objects, |live| may_go(live) && is_dropped(&live.id()), Until::PodsGone);
        pruned.await.with_context(|| format!("add-on {}", record.name))
    }

    /// Removes whole add-ons. The objects of all go first, as one's namespace may hold another's.
    ///
    /// `on_failed_uninstall` decides whether to go on.
    pub async fn run_all(
        removals: &[&Self],
        clients: &AddonClients,
        programs: &ProgramSources,
        on_failed_uninstall: fn(anyhow::Error) -> Result<()>,
    ) -> Result<Effect> {
        let mut change = Effect::None;
        for removal in removals {
            let client = clients.client(removal.record.target).await?;
            let record = &removal.record;
            record.client().take_lock().await?;
            if removal.extent == Extent::HandBack {
                removal.hand_back(client).await?;
                continue;
            }
            for driver in record.ids().iter().filter(|id| id.kind == "CSIDriver") {
                volumes::until_released(client, &driver.name).await?;
            }
            if let Some(release) = Uninstall::find(client, record).await? {
                change = Effect::Changed;
                release.enlisted.mark(client, record).await?;
                removal.prune(client, record, release.goes_first()).await?;
                let planned = Planned::from_iter(&removal.objects);
                let may_delete = |live: &Object| !live.id().is_namespace_or_crd() && may_go(live) && planned.has(live);
                if let Err(error) = release.run(client, record, programs, may_delete).await {
                    on_failed_uninstall(error.context(format!("add-on {} was not uninstalled", record.name)))?;
                    uninstall::remove_revisions(client, record).await?;
                }
            }
            change = change.max(removal.prune(client, record, |id| !id.is_namespace_or_crd()).await?);
        }
        for removal in removals {
            let client = clients.client(removal.record.target).await?;
            change = change.max(removal.prune(client, &removal.record, ObjectId::is_namespace_or_crd).await?);
            change = change.max(removal.forget().await?);
        }
        Ok(change)
    }

    /// Takes our marks off the release and the objects.
    async fn hand_back(&self, client: &Client) -> Result<()> {
        if let Some(installed) = &self.record.helm {
            let history = History::read(client, installed.id()).await?;
            if history.is_of(&self.record.inventory().owner) {
                history.let_go(client).await?;
            }
        }
        let unmark = async |live: &Object| {
            let patch = MergePatch::for_uid(live.uid()).annotation(ADDON_MARK, None).annotation(FINGERPRINT, None);
            client.patch(&live.id(), &patch).await
        };
        try_join_all(self.record.owned(client, &self.record.ids()).await?.iter().map(unmark)).await?;
        Ok(())
    }

    /// Removes only the record, which is all that can be done for a cluster that does not answer.
    pub async fn forget(&self) -> Result<Effect> {
        if self.of_record.is_none() {
            self.record.edit_inventory(|inventory| inventory.retain(ObjectId::is_namespace_or_crd));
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
