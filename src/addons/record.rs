//! What an add-on has applied. It is kept beside the Cluster, where it can be read while the cluster is down.

use std::collections::BTreeSet;

use anyhow::Result;
use futures::future::try_join_all;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    AddonClients,
    chart::{
        earlier::Applied,
        history::{self, History, Revision},
    },
    essentials::Role,
    health,
};
use crate::{
    config::install::addons::{Addon, AddonTarget, Generated},
    files,
    inventory::{Details, Owner, Record, ReleaseId},
    k8s::{self, Client},
    manifest::{Object, ObjectId},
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
    chart: String,
    version: String,
    /// 0 until Helm has made one.
    revision: u64,
    /// The minor version that the chart was rendered for.
    pub(super) kubernetes: String,
    /// The listed objects that are no part of the manifest, and may come and go.
    pub(super) hooks: BTreeSet<ObjectId>,
    /// What the chart has and the manifest lacks, as it is somebody else's.
    pub(super) borrowed: BTreeSet<ObjectId>,
}

impl Installed {
    pub(super) fn id(&self) -> ReleaseId {
        ReleaseId { namespace: self.namespace.clone(), name: self.name.clone() }
    }
}

impl Settings {
    pub fn may_read_unlisted_secrets(&self) -> bool {
        self.reads_secrets.is_none() && self.release.is_some()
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

    pub(super) fn note_revision(&mut self, latest: Option<&Revision>, kubernetes: &str) {
        let Some((installed, latest)) = self.helm.as_mut().zip(latest) else { return };
        installed.chart.clone_from(&latest.chart.name);
        installed.version.clone_from(&latest.chart.version);
        installed.revision = latest.number;
        installed.kubernetes = kubernetes.into();
        self.release = None;
    }

    pub(super) fn forget_release(&mut self) {
        (self.helm, self.release) = (None, None);
    }
}

#[derive(Serialize)]
pub struct Status {
    pub name: String,
    pub target: AddonTarget,
    pub state: &'static str,
    pub chart: Option<String>,
    pub version: Option<String>,
    pub revision: Option<u64>,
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

fn our_fields(live: &Object) -> Option<String> {
    let of_helm = || Some(k8s::helms_fields(live)).filter(|fields| !fields.is_empty()).map(|it| json!(it).to_string());
    let fields = k8s::applied_fields(live).map(ToString::to_string).or_else(of_helm);
    fields.map(|fields| files::sha256(fields)[..16].into())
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

    /// Takes the objects as they now are to be as they should be.
    pub async fn settle(&self, clients: &AddonClients) -> Result<()> {
        for live in self.owned(clients.client(self.target).await?, &self.ids()).await? {
            let fields = if self.is_hook(&live.id()) { None } else { our_fields(&live) };
            self.edit_inventory(|inventory| _ = inventory.entries.entry(live.id()).and_modify(|it| it.fields = fields));
        }
        self.save().await
    }

    fn is_hook(&self, id: &ObjectId) -> bool {
        self.helm.as_ref().is_some_and(|installed| installed.hooks.contains(id))
    }

    /// By the record alone.
    pub fn status(&self, state: &'static str, problems: Vec<String>) -> Status {
        let installed = self.helm.as_ref().filter(|installed| installed.revision > 0);
        Status {
            name: self.name.clone(),
            target: self.target,
            state,
            chart: installed.map(|installed| installed.chart.clone()),
            version: installed.map(|installed| installed.version.clone()),
            revision: installed.map(|installed| installed.revision),
            objects: self.ids().len(),
            problems,
        }
    }

    pub async fn inspect(&self, clients: &AddonClients) -> Result<Status> {
        let client = clients.client(self.target).await?;
        let mut entries = self.inventory().entries.clone();
        let mut unfinished = Vec::new();
        let mut drift = Vec::new();
        let mut illness = Vec::new();
        let mut latest = None;
        if let Some(installed) = &self.helm {
            let id = installed.id();
            latest = History::read(client, id.clone()).await?.latest;
            match &latest {
                None => drift.push(format!("{id} does not exist")),
                Some(it) if it.status != history::Status::Deployed => {
                    unfinished.push(format!("revision {} of {id} is not deployed", it.number));
                }
                Some(it) if !it.is_made_by_ctl() => {
                    drift.push(format!("somebody else has made revision {} of {id}", it.number));
                }
                Some(_) => {}
            }
        }

        entries.retain(|id, _| !self.is_hook(id));
        for ((id, entry), live) in entries.iter().zip(try_join_all(entries.keys().map(|id| client.get(id))).await?) {
            match live {
                None => drift.push(format!("{id} does not exist")),
                Some(live) if entry.fields.is_some() && entry.fields != our_fields(&live) => {
                    drift.push(format!("{id} was changed by somebody else"))
                }
                Some(live) => illness.extend(health::obstacle(&live).map(|obstacle| format!("{id}: {obstacle}"))),
            }
        }
        let states = [
            (!self.is_complete || !unfinished.is_empty(), "Incomplete"),
            (!drift.is_empty(), "Drifted"),
            (!illness.is_empty(), "Unhealthy"),
        ];
        let state = states.iter().find(|(holds, _)| *holds).map_or("Healthy", |(_, state)| state);
        Ok(Status {
            chart: latest.as_ref().map(|latest| latest.chart.name.clone()),
            version: latest.as_ref().map(|latest| latest.chart.version.clone()),
            revision: latest.as_ref().map(|latest| latest.number),
            ..self.status(state, [unfinished, drift, illness].concat())
        })
    }
}
