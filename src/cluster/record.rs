//! What `ctl` must remember about a cluster and cannot observe. It is kept beside the cluster, in a ConfigMap, so
//! that a run on a fresh CI runner knows it too.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::facts::Facts;
use crate::{
    capi,
    config::install::Hook,
    exit::{Exit, OrExit},
    files,
    k8s::{Cause, Change, Client, Query},
    manifest::{Object, ObjectId, status::Readiness},
};

const FORMAT_VERSION: u64 = 1;
const KEY: &str = "record.json";
const RECORD_OF: &str = "ctl.cluster.x-k8s.io/record-of";
/// On a namespace that we made. It is set in the same write, as the record cannot exist before its namespace.
pub const CREATED: &str = "ctl.cluster.x-k8s.io/created";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    format_version: u64,
    /// What `destroy` removes. An object is listed before it is applied.
    pub created: BTreeSet<ObjectId>,
    /// Applied, but somebody else's from before.
    pub borrowed: BTreeSet<ObjectId>,
    /// What `provision` removes once the file no longer asks for it.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub generated: BTreeSet<ObjectId>,
    /// The bootstrap machine's objects once it has served, which no later run may bring back.
    pub retired: BTreeSet<ObjectId>,
    pub bootstrap_secrets: BTreeSet<ObjectId>,
    /// For each finished hook, a hash of its command and input.
    pub hooks: BTreeMap<Hook, String>,
    pub has_destroy_hooks: bool,
    /// Whether it has ever had one, which spares all other clusters the search for inventories.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_addons: bool,
    /// Set once a teardown needs nothing any more that other clusters share.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_let_go: bool,
    /// The cluster as it stood when its teardown began, for the hooks.
    pub teardown: Option<Facts>,
}

impl Default for Record {
    fn default() -> Self {
        Self {
            format_version: FORMAT_VERSION,
            created: BTreeSet::new(),
            borrowed: BTreeSet::new(),
            generated: BTreeSet::new(),
            retired: BTreeSet::new(),
            bootstrap_secrets: BTreeSet::new(),
            hooks: BTreeMap::new(),
            has_destroy_hooks: false,
            has_addons: false,
            has_let_go: false,
            teardown: None,
        }
    }
}

impl Record {
    fn parse(config_map: &Object) -> Result<Self> {
        let text = config_map["data"][KEY].as_str().filter(|_| config_map.label(RECORD_OF).is_some());
        let record = text
            .context("ctl did not write it; rename it, or the cluster")
            .and_then(|text| files::parse_stored(text, FORMAT_VERSION));
        record.with_context(|| format!("cannot use {}", config_map.id())).or_exit(Exit::Management)
    }

    /// Those of a whole plane, each with its Cluster.
    pub async fn all(client: &Client) -> Result<Vec<(ObjectId, Self)>> {
        let found = client.list(&Query::all("", "ConfigMap").with_label(RECORD_OF)).await?;
        let cluster =
            |stored: &Object| capi::cluster_id(stored.namespace(), stored.label(RECORD_OF).unwrap_or_default());
        found.iter().map(|stored| Ok((cluster(stored), Self::parse(stored)?))).collect()
    }

    pub fn uses(&self, id: &ObjectId) -> bool {
        self.created.contains(id) || self.borrowed.contains(id)
    }
}

/// One cluster's record, with the changes to it that are not stored yet.
pub struct Ledger {
    client: Client,
    cluster: ObjectId,
    record: RefCell<Record>,
    stored: RefCell<Option<Record>>,
}

impl Ledger {
    pub async fn open(client: &Client, cluster: &ObjectId) -> Result<Self> {
        let stored = client.get(&id_for(cluster)).await?.as_ref().map(Record::parse).transpose()?;
        Ok(Self {
            client: client.clone(),
            cluster: cluster.clone(),
            record: stored.clone().unwrap_or_default().into(),
            stored: stored.into(),
        })
    }

    pub fn id(&self) -> ObjectId {
        id_for(&self.cluster)
    }

    pub fn exists(&self) -> bool {
        self.stored.borrow().is_some()
    }

    /// Takes the lock if there is something to store, and says whether another run has stored its own since we read.
    pub async fn is_overtaken(&self) -> Result<bool> {
        if self.stored.borrow().as_ref() == Some(&self.record.borrow()) {
            return Ok(false);
        }
        self.client.hold_guard().await?;
        Ok(Self::open(&self.client, &self.cluster).await?.stored != self.stored)
    }

    pub fn record(&self) -> Record {
        self.record.borrow().clone()
    }

    /// Changes the record in memory. The next [`Self::save`] stores it.
    pub fn edit(&self, change: impl FnOnce(&mut Record)) {
        change(&mut self.record.borrow_mut());
    }

    pub async fn update(&self, change: impl FnOnce(&mut Record)) -> Result<Change> {
        self.edit(change);
        self.save().await
    }

    pub async fn save(&self) -> Result<Change> {
        let record = self.record();
        if self.stored.borrow().as_ref() == Some(&record) {
            return Ok(Change::None);
        }
        self.client.hold_guard().await?;
        if !self.exists() {
            self.ensure_namespace().await?;
        }
        let mut config_map = Object::new("v1", "ConfigMap", &self.cluster.namespace, &self.id().name);
        for (key, value) in
            [(RECORD_OF, self.cluster.name.as_str()), (capi::CLUSTER_NAME, &self.cluster.name), (capi::MOVE, "")]
        {
            config_map.set_label(key, value);
        }
        config_map.set(&["data", KEY], serde_json::to_string(&record)?);
        self.client.apply(&config_map).await?;
        self.stored.replace(Some(record));
        Ok(Change::Made)
    }

    async fn ensure_namespace(&self) -> Result<()> {
        let id = ObjectId::namespace(&self.cluster.namespace);
        match self.client.get(&id).await {
            // A user who may not read namespaces works in one that exists.
            Err(error) if error.cause == Cause::Access => return Ok(()),
            Err(error) => return Err(error.into()),
            Ok(Some(namespace)) if !namespace.is_deleting() => return Ok(()),
            Ok(Some(_)) => {
                let mut view = self.client.view([Query::one(&id)]);
                let lingering =
                    |namespace: &Object| namespace.is_deleting().then(|| format!("{id} is still being deleted"));
                view.until(|seen| Ok(Readiness::unless(seen.get(&id).and_then(lingering).as_slice()))).await?;
            }
            Ok(None) => {}
        }
        self.client.create(&new_namespace(&id.name)).await?;
        Ok(())
    }

    pub async fn has_neighbours(&self) -> Result<bool> {
        let records = Query::all("", "ConfigMap").with_label(RECORD_OF).within(&self.cluster.namespace).metadata_only();
        let has_another = |records: &[Object]| records.iter().any(|record| record.id() != self.id());
        Ok(has_another(&self.client.list_enough(&records, has_another).await?))
    }

    /// Those of `ids` that another cluster's record `claims`.
    pub async fn claimed_by_others(
        &self,
        ids: &BTreeSet<ObjectId>,
        claims: impl Fn(&Record, &ObjectId) -> bool,
    ) -> Result<BTreeSet<ObjectId>> {
        if ids.is_empty() {
            return Ok(BTreeSet::new());
        }
        let claimed = |found: &[Object]| -> Result<BTreeSet<ObjectId>> {
            let others = found
                .iter()
                .filter(|stored| stored.id() != self.id())
                .map(Record::parse)
                .collect::<Result<Vec<_>>>()?;
            Ok(ids.iter().filter(|id| others.iter().any(|other| claims(other, id))).cloned().collect())
        };
        let is_enough = |found: &[Object]| claimed(found).is_ok_and(|claimed| claimed == *ids);
        let everywhere = Query::all("", "ConfigMap").with_label(RECORD_OF);
        claimed(&match self.client.list_enough(&everywhere, is_enough).await {
            Err(error) if error.cause == Cause::Access => {
                self.client.list_enough(&everywhere.within(&self.cluster.namespace), is_enough).await?
            }
            found => found?,
        })
    }
}

pub fn new_namespace(name: &str) -> Object {
    let mut namespace = Object::new("v1", "Namespace", "", name);
    namespace.set_annotation(CREATED, "true");
    namespace
}

fn id_for(cluster: &ObjectId) -> ObjectId {
    ObjectId::new("", "ConfigMap", &cluster.namespace, &format!("{}-ctl", cluster.name))
}

#[cfg(test)]
#[test]
fn the_released_format_opens_whole() {
    files::assert_opens_whole::<Record>("record.json", FORMAT_VERSION);
}
