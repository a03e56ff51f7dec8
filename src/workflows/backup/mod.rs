//! Backups: what one holds, where they are kept, and bringing a cluster's etcd back from one.

mod origin;
mod place;
pub mod recovery;
pub mod snapshot;

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

pub use self::{
    origin::Origin,
    place::{Listed, Place, subject_of},
};
use crate::{
    files, hosted,
    manifest::{Object, ObjectId},
    providers::setup::Setup,
    storage::{
        Bytes,
        archive::{self, Entries},
        encryption::{Keys, Protection},
    },
};

pub const STAGE: &str = "Backup";
const FORMAT_VERSION: u64 = 1;
const INDEX: &str = "backup.json";
const OBJECTS: &str = "objects.json";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Index {
    format_version: u64,
    pub created: jiff::Timestamp,
    pub origin: Origin,
    pub providers: Vec<Setup>,
    /// The cluster that is the plane too, if there is one.
    pub self_managed: Option<ObjectId>,
    snapshots: Vec<ObjectId>,
}

pub struct Backup {
    pub index: Index,
    pub objects: Vec<Object>,
    /// Of etcd, by cluster. For a hosted one, only its own keys.
    pub snapshots: BTreeMap<ObjectId, Bytes>,
}

fn snapshot_name(cluster: &ObjectId) -> String {
    format!("etcd/{}/{}.db", cluster.namespace, cluster.name)
}

impl Backup {
    pub fn new(origin: Origin, providers: Vec<Setup>, objects: Vec<Object>) -> Self {
        let created = jiff::Timestamp::now();
        let index = Index {
            format_version: FORMAT_VERSION,
            created,
            origin,
            providers,
            self_managed: None,
            snapshots: Vec::new(),
        };
        Self { index, objects, snapshots: BTreeMap::new() }
    }

    pub fn add_snapshot(&mut self, cluster: &ObjectId, snapshot: Bytes) {
        self.index.snapshots.push(cluster.clone());
        self.snapshots.insert(cluster.clone(), snapshot);
    }

    pub fn clusters(&self) -> Vec<ObjectId> {
        let clusters = self.objects.iter().filter_map(hosted::cluster_behind);
        let clusters = std::collections::BTreeSet::from_iter(clusters.chain(self.snapshots.keys().cloned()));
        clusters.into_iter().collect()
    }

    pub fn hosted_clusters(&self) -> Vec<ObjectId> {
        self.clusters().into_iter().filter(|cluster| self.get(&hosted::id_for(cluster)).is_some()).collect()
    }

    pub fn get(&self, id: &ObjectId) -> Option<&Object> {
        self.objects.iter().find(|object| object.id() == *id)
    }

    pub fn seal(&self, protection: &Protection) -> Result<Bytes> {
        let mut entries = Entries::from_iter(self.snapshots.iter().map(|(id, data)| (snapshot_name(id), data.clone())));
        entries.insert(INDEX.into(), serde_json::to_vec_pretty(&self.index)?.into());
        entries.insert(OBJECTS.into(), serde_json::to_vec(&self.objects)?.into());
        Ok(protection.encrypt(archive::pack(&entries)?)?.into())
    }

    /// It reads all of it, so one that opens is whole.
    pub fn open(sealed: &[u8], keys: &Keys) -> Result<Self> {
        let mut entries = archive::unpack(&keys.decrypt(sealed)?)?;
        let mut take =
            |name: &str| entries.remove(name).with_context(|| format!("it has no {name}, so it is no backup of ctl's"));
        let index: Index = files::parse_stored(&files::decode(take(INDEX)?)?, FORMAT_VERSION)?;
        let objects: Vec<Object> = serde_json::from_slice(&take(OBJECTS)?).context(OBJECTS)?;
        let snapshots = index.snapshots.iter().map(|cluster| Ok((cluster.clone(), take(&snapshot_name(cluster))?)));
        let snapshots = snapshots.collect::<Result<_>>()?;
        objects.iter().for_each(Object::mark_secret_values);
        index.providers.iter().for_each(Setup::mark_secret_values);
        Ok(Self { index, objects, snapshots })
    }
}

#[cfg(test)]
#[test]
fn the_released_format_opens_whole() {
    files::assert_opens_whole::<Index>("backup.json", FORMAT_VERSION);
}
