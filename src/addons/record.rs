//! What an add-on has applied. It is kept beside the Cluster, where it can be read while the cluster is down.

use std::collections::BTreeSet;

use anyhow::Result;
use futures::future::try_join_all;
use serde::{Deserialize, Serialize};

use super::{AddonClients, essentials::Role, health};
use crate::{
    config::install::addons::{AddonTarget, Generated},
    files,
    inventory::{Details, Owner, Record},
    k8s::Client,
    manifest::{Object, ObjectId},
};

pub type AddonRecord = Record<Settings>;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub name: String,
    pub target: AddonTarget,
    pub namespace: String,
    pub depends_on: Vec<String>,
    pub secrets: Vec<Generated>,
    /// Whether the last run that changed it got to its end.
    pub is_complete: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub release: Option<Release>,
    /// The Secrets beside the Cluster that its values come from. An earlier release did not list them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reads_secrets: Option<BTreeSet<String>>,
}

impl Settings {
    pub fn may_read_unlisted_secrets(&self) -> bool {
        self.reads_secrets.is_none() && self.release.is_some()
    }
}

/// One install or upgrade of a chart, in Helm's sense. A run with the same chart and values belongs to the same one.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Release {
    /// Of the chart and its values.
    pub digest: String,
    pub is_upgrade: bool,
    pub finished_hooks: FinishedHooks,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum FinishedHooks {
    None,
    Pre,
    All,
}

impl Release {
    pub fn following(earlier: Option<&Settings>, digest: &str) -> Self {
        let is_upgrade = match earlier.map(|settings| (&settings.release, settings.is_complete)) {
            Some((Some(release), _)) if release.digest == digest => return release.clone(),
            Some((Some(release), _)) => release.is_upgrade || release.finished_hooks == FinishedHooks::All,
            Some((None, is_complete)) => is_complete,
            None => false,
        };
        Self { digest: digest.into(), is_upgrade, finished_hooks: FinishedHooks::None }
    }

    /// Those of the events before and after the objects are applied that are yet to come.
    pub fn pending_events(&self) -> Vec<&'static str> {
        let events = if self.is_upgrade { ["pre-upgrade", "post-upgrade"] } else { ["pre-install", "post-install"] };
        events[self.finished_hooks as usize..].to_vec()
    }
}

#[derive(Serialize)]
pub struct Status {
    pub name: String,
    pub target: AddonTarget,
    pub state: &'static str,
    pub objects: usize,
    pub problems: Vec<String>,
}

impl Details for Settings {
    const KEY: &str = "inventory.json";
    const LABEL: &str = "ctl.cluster.x-k8s.io/inventory-of";

    /// The target is part of it, so an add-on with another target is a new one. A dot cannot be in an add-on's name.
    fn config_map_name(&self, cluster: &str) -> String {
        format!("{cluster}-ctl.{}.{}", self.target, self.name)
    }

    fn owner(&self, cluster: &ObjectId) -> Owner {
        Owner::Addon { cluster: cluster.clone(), name: self.name.clone() }
    }
}

fn our_fields(live: &Object) -> Option<String> {
    crate::k8s::applied_fields(live).map(|fields| files::sha256(fields.to_string())[..16].into())
}

impl AddonRecord {
    /// In the order of removal: each comes before those that it depends on, and otherwise by its role.
    pub async fn of(client: &Client, cluster: &ObjectId) -> Result<Vec<Self>> {
        let query = Self::query().within(&cluster.namespace).labelled(Settings::LABEL, &cluster.name);
        let (mut left, mut ordered) = (Self::list(client, &query).await?, Vec::new());
        left.sort_by_cached_key(|addon| Role::of(&addon.name, addon.ids()));
        while !left.is_empty() {
            // A run that was killed half-way through a reordering may have left a circle.
            let free = left.iter().position(|addon| left.iter().all(|other| !other.depends_on.contains(&addon.name)));
            ordered.push(left.remove(free.unwrap_or(0)));
        }
        Ok(ordered)
    }

    /// Takes the objects as they now are to be as they should be.
    pub async fn settle(&self, clients: &AddonClients) -> Result<()> {
        for live in self.owned(clients.client(self.target).await?, &self.ids()).await? {
            self.edit_inventory(|inventory| {
                inventory.entries.entry(live.id()).and_modify(|entry| entry.fields = our_fields(&live));
            });
        }
        self.save().await
    }

    pub fn status(&self, state: &'static str, problems: Vec<String>) -> Status {
        Status { name: self.name.clone(), target: self.target, state, objects: self.ids().len(), problems }
    }

    pub async fn inspect(&self, clients: &AddonClients) -> Result<Status> {
        let (client, entries) = (clients.client(self.target).await?, self.inventory().entries.clone());
        let (mut drift, mut illness) = (Vec::new(), Vec::new());
        for ((id, entry), live) in entries.iter().zip(try_join_all(entries.keys().map(|id| client.get(id))).await?) {
            match live {
                None => drift.push(format!("{id} does not exist")),
                Some(live) if entry.fields.is_some() && entry.fields != our_fields(&live) => {
                    drift.push(format!("{id} was changed by somebody else"))
                }
                Some(live) => illness.extend(health::obstacle(&live).map(|obstacle| format!("{id}: {obstacle}"))),
            }
        }
        let states =
            [(!self.is_complete, "Incomplete"), (!drift.is_empty(), "Drifted"), (!illness.is_empty(), "Unhealthy")];
        let state = states.iter().find(|(holds, _)| *holds).map_or("Healthy", |(_, state)| state);
        Ok(self.status(state, [drift, illness].concat()))
    }
}
