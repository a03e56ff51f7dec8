//! Backups: what one holds, where they are kept, and making and reading one.

pub mod create;
mod origin;
mod place;
pub mod read;
pub mod scheduled;
pub mod snapshot;

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{Read, Write},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tempfile::TempPath;

pub use self::{
    origin::Origin,
    place::{Label, Listed, Place, subject_of},
};
use crate::{
    certificates::TLS_CRT,
    cluster::credentials::secret_id,
    files, hosted,
    manifest::{Object, ObjectId},
    pki,
    providers::setup::Setup,
    storage::{
        archive::{self, Entries},
        encryption::{Encryptor, Keys},
    },
};

pub const STAGE: &str = "Backup";
const FORMAT_VERSION: u64 = 1;
const INDEX: &str = "backup.json";
const OBJECTS: &str = "objects.json";
const SNAPSHOTS: &str = "etcd/";
/// Twice the largest size that etcd advises.
const LARGEST_SNAPSHOT: u64 = 16 << 30;

/// Of etcd, in a temporary file. For a hosted cluster, only its own keys.
pub type Snapshot = Arc<TempPath>;

/// Which snapshots to unpack. The others are only checked.
#[derive(Clone)]
pub enum Unpack {
    None,
    Of(ObjectId),
    All,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Index {
    format_version: u64,
    pub created: jiff::Timestamp,
    pub origin: Origin,
    pub providers: Vec<Setup>,
    /// The cluster that is the plane too, if there is one.
    pub self_managed: Option<ObjectId>,
    pub snapshots: Vec<ObjectId>,
    /// The clusters on a provider's machines whose etcd it was meant to hold. No restore needs those.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub on_providers: Vec<ObjectId>,
}

pub struct Backup {
    pub index: Index,
    pub objects: Vec<Object>,
    /// By cluster, those that are unpacked.
    pub snapshots: BTreeMap<ObjectId, Snapshot>,
}

fn identity(authority: Option<&Object>, uid: &str) -> String {
    let certificate = authority.and_then(|secret| secret.secret_text(TLS_CRT));
    let hash = certificate.and_then(|certificate| pki::public_key_hash(&certificate).ok());
    hash.unwrap_or_else(|| files::sha256(uid))[..8].into()
}

fn snapshot_name(cluster: &ObjectId) -> String {
    format!("{SNAPSHOTS}{}/{}.db", cluster.namespace, cluster.name)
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
            on_providers: Vec::new(),
        };
        Self { index, objects, snapshots: BTreeMap::new() }
    }

    pub fn add_snapshot(&mut self, cluster: &ObjectId, snapshot: Snapshot) {
        self.index.snapshots.push(cluster.clone());
        self.snapshots.insert(cluster.clone(), snapshot);
    }

    pub fn clusters(&self) -> Vec<ObjectId> {
        let clusters = self.objects.iter().filter_map(hosted::cluster_behind);
        let clusters = BTreeSet::from_iter(clusters.chain(self.index.snapshots.iter().cloned()));
        clusters.into_iter().collect()
    }

    pub fn hosted_clusters(&self) -> Vec<ObjectId> {
        self.clusters().into_iter().filter(|cluster| self.get(&hosted::id_for(cluster)).is_some()).collect()
    }

    pub fn get(&self, id: &ObjectId) -> Option<&Object> {
        self.objects.iter().find(|object| object.id() == *id)
    }

    /// The clusters whose data it should hold, and does not.
    pub fn lacking(&self) -> Vec<ObjectId> {
        let on_providers = self.index.on_providers.iter().filter(|cluster| !self.index.snapshots.contains(cluster));
        self.lacking_for_restore().into_iter().chain(on_providers.cloned()).collect()
    }

    pub fn lacking_for_restore(&self) -> Vec<ObjectId> {
        let mut clusters = [self.clusters_with_etcd(), self.hosted_clusters()].concat();
        clusters.retain(|cluster| !self.index.snapshots.contains(cluster));
        clusters
    }

    /// What tells a cluster from others of its name. Its CA comes first, as that stays through a move and a restore.
    pub fn identity_of(&self, cluster: &ObjectId) -> String {
        let root = self.get(cluster).or(self.get(&hosted::id_for(cluster)));
        let uid = root.map(Object::uid).or(self.index.origin.uid.as_deref()).unwrap_or_default();
        identity(self.get(&secret_id(cluster, "ca")), uid)
    }

    /// Returns what writes the archive, which blocks.
    pub fn sealer(&self, encryptor: Encryptor) -> Result<impl FnOnce(&mut dyn Write) -> Result<()> + Send + use<>> {
        let documents =
            [(INDEX, serde_json::to_vec_pretty(&self.index)?), (OBJECTS, serde_json::to_vec(&self.objects)?)];
        let snapshots = self.snapshots.clone();
        let pack = move |sink: &mut dyn Write| {
            let mut archive = archive::Writer::new(sink);
            for (name, content) in documents {
                archive.add(name, content.len() as u64, &content[..])?;
            }
            for (cluster, snapshot) in snapshots {
                let file = fs_err::File::open(&*snapshot)?;
                archive.add(&snapshot_name(&cluster), check_size(file.metadata()?.len())?, file)?;
            }
            archive.finish().map(drop)
        };
        Ok(move |sink: &mut dyn Write| encryptor.encrypt(sink, pack))
    }

    /// It reads all of it, so one that opens is undamaged. It blocks.
    pub fn open(sealed: &mut dyn Read, keys: &Keys, unpack: &Unpack) -> Result<Self> {
        let mut documents = Entries::new();
        let mut found = BTreeMap::new();
        archive::read(keys.decrypting(sealed)?, |name, size, content| {
            if [INDEX, OBJECTS].contains(&name) {
                documents.insert(name.into(), archive::load(size, content)?);
            } else if name.starts_with(SNAPSHOTS) {
                check_size(size)?;
                found.insert(name.to_owned(), if unpack.includes(name) { Some(keep(content)?) } else { None });
            }
            Ok(())
        })?;
        let absent = |name: &str| format!("it has no {name}, so it is no backup of ctl's");
        let mut take = |name| documents.remove(name).with_context(|| absent(name));
        let index: Index = files::parse_stored(&files::decode(take(INDEX)?)?, FORMAT_VERSION)?;
        let objects: Vec<Object> = serde_json::from_slice(&take(OBJECTS)?).context(OBJECTS)?;
        let mut snapshots = BTreeMap::new();
        for cluster in &index.snapshots {
            let name = snapshot_name(cluster);
            if let Some(snapshot) = found.remove(&name).with_context(|| absent(&name))? {
                snapshots.insert(cluster.clone(), snapshot);
            }
        }
        objects.iter().for_each(Object::mark_secret_values);
        index.providers.iter().for_each(Setup::mark_secret_values);
        Ok(Self { index, objects, snapshots })
    }
}

impl Unpack {
    fn includes(&self, name: &str) -> bool {
        match self {
            Self::None => false,
            Self::Of(cluster) => name == snapshot_name(cluster),
            Self::All => true,
        }
    }
}

fn check_size(size: u64) -> Result<u64> {
    ensure!(size <= LARGEST_SNAPSHOT, "a snapshot is over the limit of {} GiB", LARGEST_SNAPSHOT >> 30);
    Ok(size)
}

fn keep(content: &mut dyn Read) -> Result<Snapshot> {
    let mut file = files::temp_file()?;
    let mut buffer = vec![0; 1 << 16];
    loop {
        let length = content.read(&mut buffer).context(archive::DAMAGED)?;
        if length == 0 {
            return Ok(file.into_temp_path().into());
        }
        file.write_all(&buffer[..length])
            .context("cannot unpack a snapshot; set TMPDIR to a folder with room for it")?;
    }
}

#[cfg(test)]
#[test]
fn the_released_format_opens_whole() {
    files::assert_opens_whole::<Index>("backup.json", FORMAT_VERSION);
}
