//! What an add-on has applied. It is kept beside the Cluster, where it can be read while the cluster is down.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{AddonClients, essentials::Role};
use crate::{
    config::install::addons::{Addon, AddonTarget, Generated},
    inventory::{Details, Owner, Record, ReleaseId},
    k8s::Client,
    manifest::ObjectId,
};

pub type AddonRecord = Record<Settings>;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub name: String,
    pub target: AddonTarget,
    pub namespace: String,
    pub depends_on: Vec<String>,
    pub secrets: Vec<Generated>,
    /// Whether the last run that changed it got to its end.
    pub is_complete: bool,
    /// Whether it stays in the cluster when it leaves the file.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keep: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub helm: Option<Installed>,
    /// Set for a chart that an earlier `ctl` applied, until it is a release.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub release: Option<Applied>,
    /// The Secrets beside the Cluster that its values come from. An earlier release did not list them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reads_secrets: Option<BTreeSet<String>>,
}

/// An add-on's Helm release, as the last run left it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Installed {
    namespace: String,
    name: String,
    pub(super) chart: String,
    pub(super) version: String,
    /// 0 until Helm has made one.
    pub(super) revision: u64,
    /// The minor version that the chart was rendered for.
    pub(super) kubernetes: String,
    /// The listed objects that are no part of the manifest, and may come and go.
    pub(super) hooks: BTreeSet<ObjectId>,
    /// What the chart has and the manifest lacks, as it is somebody else's.
    pub(super) borrowed: BTreeSet<ObjectId>,
}

/// The last install or upgrade, as a record in format 1 or 2 has it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Applied {
    /// Of the chart and its values.
    pub(super) digest: String,
    pub is_upgrade: bool,
    pub(super) finished_hooks: FinishedHooks,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum FinishedHooks {
    None,
    Pre,
    All,
}

impl Installed {
    pub(super) fn id(&self) -> ReleaseId {
        ReleaseId { namespace: self.namespace.clone(), name: self.name.clone() }
    }
}

impl Settings {
    pub fn may_read_unlisted_secrets(&self) -> bool {
        self.reads_secrets.is_none() && self.release_id().is_some()
    }

    /// For a chart that an earlier `ctl` applied, the release that it would be.
    pub(super) fn release_id(&self) -> Option<ReleaseId> {
        let would_be = || ReleaseId { namespace: self.namespace.clone(), name: self.name.clone() };
        self.helm.as_ref().map(Installed::id).or_else(|| self.release.is_some().then(would_be))
    }

    pub(super) fn name_release(&mut self, id: &ReleaseId) {
        if self.helm.as_ref().is_none_or(|installed| installed.id() != *id) {
            self.helm =
                Some(Installed { namespace: id.namespace.clone(), name: id.name.clone(), ..Installed::default() });
        }
    }

    pub(super) fn forget_release(&mut self) {
        (self.helm, self.release) = (None, None);
    }
}

impl Details for Settings {
    const KEY: &str = "inventory.json";
    const LABEL: &str = "ctl.cluster.x-k8s.io/inventory-of";

    /// The target is part of it, so an add-on with another target is a new one. A dot cannot be in an add-on's name.
    fn config_map_name(&self, cluster: &str) -> String {
        format!("{cluster}-ctl.{}.{}", self.target, self.name)
    }

    fn owner(&self, cluster: &ObjectId) -> Owner {
        Owner::Addon {
            cluster: cluster.clone(),
            name: self.name.clone(),
            release: self.helm.as_ref().map(Installed::id),
        }
    }

    fn needs_format_3(&self) -> bool {
        self.keep || self.helm.is_some()
    }
}

impl AddonRecord {
    /// The stored one, or else an empty one.
    pub(super) async fn open(clients: &AddonClients, addon: &Addon) -> Result<Self> {
        let settings = Settings {
            name: addon.name.clone(),
            target: addon.target,
            namespace: addon.namespace.clone(),
            ..Settings::default()
        };
        let empty = Self::new(&clients.management, &clients.cluster, settings);
        match clients.management.get(&empty.id()).await? {
            Some(stored) => Self::parse(&clients.management, &stored),
            None => Ok(empty),
        }
    }

    /// In the order of removal: each comes before those that it depends on, and otherwise by its role.
    pub async fn of(client: &Client, cluster: &ObjectId) -> Result<Vec<Self>> {
        let query = Self::query().within(&cluster.namespace).labelled(Settings::LABEL, &cluster.name);
        let mut left = Self::list(client, &query).await?;
        let mut ordered = Vec::new();
        left.sort_by_cached_key(|addon| Role::of(&addon.name, addon.ids()));
        while !left.is_empty() {
            // A run that was killed half-way through a reordering may have left a circle.
            let free = left.iter().position(|addon| left.iter().all(|other| !other.depends_on.contains(&addon.name)));
            ordered.push(left.remove(free.unwrap_or(0)));
        }
        Ok(ordered)
    }
}
