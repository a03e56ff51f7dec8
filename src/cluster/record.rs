//! What `ctl` must remember about a cluster and cannot observe.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
};

use anyhow::Result;
use futures::future::try_join_all;
use serde::{Deserialize, Serialize};

use super::Facts;
use crate::{
    capi,
    config::install::Hook,
    inventory::{self, Details, Owner, Record},
    k8s::{Cause, Client, Query},
    manifest::{Object, ObjectId, group_of},
    report,
};

/// Steps that run side by side change it.
pub type ClusterRecord = Record<RefCell<State>>;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct State {
    /// What `provision` removes once the file no longer asks for it.
    pub generated: BTreeSet<ObjectId>,
    /// The bootstrap machine's objects once it has served, which no later run may bring back.
    pub retired: BTreeSet<ObjectId>,
    pub bootstrap_secrets: BTreeSet<ObjectId>,
    /// For each finished hook, a hash of its command and input.
    pub hooks: BTreeMap<Hook, String>,
    pub has_destroy_hooks: bool,
    /// Whether it has ever had one, which spares all other clusters the search for their records.
    pub has_addons: bool,
    /// Set once a teardown needs nothing any more that other clusters share.
    pub has_let_go: bool,
    /// The cluster as it stood when its teardown began, for the hooks.
    pub teardown: Option<Facts>,
    /// The name of the folder that its install-config was in, if it was provisioned as part of that folder.
    pub fleet: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub deletion_protection: bool,
    /// Whether its file sets `backup.maxAge`, which a `status` without that file cannot judge.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_backup_max_age: bool,
    /// Set before `destroy --delete-volumes` puts its quotas into the cluster.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub forbids_claims: bool,
    /// The ID of the saved plan that the last change has followed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub plan_has_finished: bool,
    /// A digest of the objects of an unfinished change that has passed its checks. Half-way, it would fail them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checked: Option<String>,
    /// The version that an upgrade over several minor versions is passing through.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passing_through: Option<crate::version::Version>,
}

impl Details for RefCell<State> {
    const KEY: &str = "record.json";
    const LABEL: &str = "ctl.cluster.x-k8s.io/record-of";

    fn config_map_name(&self, cluster: &str) -> String {
        format!("{cluster}-ctl")
    }

    fn owner(&self, cluster: &ObjectId) -> Owner {
        Owner::Cluster(cluster.clone())
    }
}

impl ClusterRecord {
    pub fn empty(client: &Client, cluster: &ObjectId) -> Self {
        Self::new(client, cluster, RefCell::default())
    }

    pub async fn open(client: &Client, cluster: &ObjectId) -> Result<Self> {
        let empty = Self::empty(client, cluster);
        client.get(&empty.id()).await?.map_or(Ok(empty), |stored| Self::parse(client, &stored))
    }

    pub fn state(&self) -> State {
        self.borrow().clone()
    }

    /// Changes the record in memory. The next save stores it.
    pub fn edit(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.borrow_mut());
    }

    pub async fn update(&self, change: impl FnOnce(&mut State)) -> Result<()> {
        self.edit(change);
        self.store().await
    }

    /// Saves the record, making its namespace first if need be.
    pub async fn store(&self) -> Result<()> {
        if !self.exists() {
            self.client().take_lock().await?;
            self.ensure_namespace().await?;
        }
        self.save().await
    }

    async fn ensure_namespace(&self) -> Result<()> {
        let client = self.client();
        let id = ObjectId::namespace(&self.cluster.namespace);
        match client.get(&id).await {
            // A user who may not read namespaces works in one that exists.
            Err(error) if error.cause == Cause::Access => return Ok(()),
            Err(error) => return Err(error.into()),
            Ok(Some(namespace)) if !namespace.is_deleting() => return Ok(()),
            Ok(Some(_)) => {
                let lingering =
                    |namespace: &Object| namespace.is_deleting().then(|| format!("{id} is still being deleted"));
                client.until_clear([Query::one(&id)], |seen| seen.get(&id).and_then(lingering)).await?;
            }
            Ok(None) => {}
        }
        client.create(&inventory::new_namespace(&id.name)).await?;
        Ok(())
    }

    /// The other clusters of its namespace: all, or enough of them to hold one that `is_sought` picks.
    pub async fn neighbours(&self, is_sought: impl Fn(&State) -> bool) -> Result<Vec<Self>> {
        let is_enough = |others: &[Self]| others.iter().any(|other| is_sought(&other.borrow()));
        self.others_in(&self.cluster.namespace, is_enough).await
    }

    /// Those of `objects` that no other cluster needs. `needs_them` picks the other clusters that count.
    pub async fn unshared(&self, mut objects: Vec<Object>, needs_them: impl Fn(&State) -> bool) -> Result<Vec<Object>> {
        if objects.is_empty() {
            return Ok(objects);
        }
        let is_used = |others: &[Self], object: &Object| {
            others.iter().any(|other| other.inventory().uses(&object.id()) && needs_them(&other.borrow()))
        };
        let (others, refusal) = self.others(|others| objects.iter().all(|object| is_used(others, object))).await?;
        objects.retain(|object| !is_used(&others, object));
        let mut is_kept = try_join_all(objects.iter().map(|object| self.has_another_owner(object))).await?.into_iter();
        objects.retain(|_| is_kept.next() == Some(false));
        if let Some(refusal) = refusal {
            for kept in objects.extract_if(.., |object| object.namespace() != self.cluster.namespace) {
                report::warn(format!("keeping {}, which another cluster may use: {refusal}", kept.id()));
            }
        }
        Ok(objects)
    }

    /// A cluster that `ctl` did not make has no record, but Cluster API names it as an owner of what it uses.
    async fn has_another_owner(&self, object: &Object) -> Result<bool> {
        for owner in object.owners() {
            let near = ObjectId::new(group_of(&owner.api_version), &owner.kind, object.namespace(), &owner.name);
            let cluster_wide = ObjectId { namespace: String::new(), ..near.clone() };
            if near == self.cluster || [&near, &cluster_wide].iter().any(|id| self.inventory().entries.contains_key(id))
            {
                continue;
            }
            let is_another = match self.client().get_metadata(&near).await {
                Err(error) if error.cause == Cause::Access => true,
                found => found?.is_some_and(|live| {
                    live.uid() == owner.uid && live.label(capi::CLUSTER_NAME) != Some(&self.cluster.name)
                }),
            };
            if is_another {
                report::debug(format!("{} stays, as {} {} owns it too", object.id(), owner.kind, owner.name));
                return Ok(true);
            }
        }
        Ok(false)
    }
}
