//! Remote state: an object store keeps the asset directory, and the directory on this host is a working copy.

mod directory;
pub(super) mod gate;
pub mod place;
pub mod rekey;
mod versions;

use std::{
    collections::HashSet,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use anyhow::{Context, Result};
use tokio::{sync::Mutex, task::JoinSet};

pub(super) use self::directory::{load_seed, read_seed};
use self::{
    directory::{FILES, KEYS},
    versions::{Expected, Writer},
};
pub use self::{
    directory::{check_out, keep_plane, metadata_in, put_away},
    versions::Version,
};
use super::{PlaneKind, assets::Assets};
use crate::{
    config::install::state::{BucketUrl, State},
    etcd::Etcd,
    exit::{Exit, Failure},
    k8s::LockOptions,
    plan::Aborter,
    report,
    storage::{self, Bucket, BucketLock, archive::Entries, encryption::Keys},
};

/// These change all the time, and mean nothing after a restart.
const PASSING_KEYS: [&str; 4] =
    ["/registry/events/", "/registry/leases/", "/registry/masterleases/", "/registry/peerserverleases/"];

/// For a save that is under way when the run is stopped. Nobody has acted on what it holds.
const LAST_SAVE_LIMIT: Duration = Duration::from_millis(500);

/// The state, locked for this run.
pub struct RemoteState {
    bucket: Bucket,
    lock: Arc<BucketLock>,
    aborter: Aborter,
    saves_begun: AtomicU64,
    inner: Arc<Mutex<Inner>>,
}

struct Inner {
    writer: Writer,
    /// What the bucket has.
    saved: Entries,
    /// Set if that is not encrypted as it is to be.
    is_outdated: bool,
    /// The embedded plane's, while it runs, and the revision that is saved.
    etcd: Option<(Etcd, i64)>,
    saves_done: u64,
    /// After it, nothing is known to be saved.
    failure: Option<Failure>,
    renewal: JoinSet<()>,
}

fn warn_if_unencrypted(version: Option<&Version>, settings: &State) {
    if version.is_some_and(|version| !version.is_encrypted) && !settings.encryption.is_off {
        report::warn(format!("{} is not encrypted; `ctl state rekey` encrypts all its versions", settings.url));
    }
}

async fn read_unlocked(url: &BucketUrl, seen: Option<u64>) -> Result<Option<Version>> {
    let bucket = Bucket::open(url)?;
    let expected = Expected { by_lock: storage::saved_version(&bucket).await?, by_working_copy: seen };
    versions::read_latest(&bucket, &Keys::from_environment()?, expected).await
}

/// Takes no lock. `None` if nothing has been saved there. `seen` is the version that the working copy knows of.
pub async fn read(settings: &State, seen: Option<u64>) -> Result<Option<Version>> {
    read_unlocked(&settings.url, seen).await.inspect(|version| warn_if_unencrypted(version.as_ref(), settings))
}

/// Takes the lock, and renews it for as long as the second value lasts. Its loss ends the run through `aborter`.
pub async fn take_lock(
    bucket: &Bucket,
    options: &LockOptions,
    aborter: Aborter,
) -> Result<(Arc<BucketLock>, JoinSet<()>)> {
    let lock = Arc::new(BucketLock::take(bucket, versions::highest(bucket).await?, options).await?);
    let mut renewal = JoinSet::new();
    let kept = lock.clone();
    renewal.spawn(async move { aborter.abort(Exit::Locked.failure(kept.keep().await)) });
    Ok((lock, renewal))
}

impl RemoteState {
    /// Also returns what is saved there. The loss of the lock ends the run through `aborter`.
    pub async fn open(
        settings: &State,
        seen: Option<u64>,
        options: &LockOptions,
        aborter: Aborter,
    ) -> Result<(Self, Option<Version>)> {
        let bucket = Bucket::open(&settings.url)?;
        let keys = Keys::from_environment()?;
        let (lock, mut renewal) = take_lock(&bucket, options, aborter.clone()).await?;
        let read = async {
            let expected = Expected { by_lock: lock.saved(), by_working_copy: seen };
            let latest = versions::read_latest(&bucket, &keys, expected).await?;
            warn_if_unencrypted(latest.as_ref(), settings);
            let number = latest.as_ref().map_or(0, |version| version.number);
            if lock.saved() != Some(number) {
                lock.confirm(number).await?;
            }
            let earlier = latest.as_ref().map(|version| &version.recipients[..]).unwrap_or_default();
            if keys.has_passphrase() && !earlier.is_empty() && settings.encryption.is_open() {
                let url = &bucket.url;
                report::warn(format!(
                    "{url} stays encrypted to its public keys, not to CTL_PASSPHRASE; `ctl state rekey` changes that"
                ));
            }
            let protection = keys.protection(&settings.encryption, earlier);
            anyhow::Ok((protection.with_context(|| format!("cannot keep the state in {}", bucket.url))?, latest))
        };
        let (protection, latest) = match read.await {
            Ok(read) => read,
            Err(error) => {
                renewal.shutdown().await;
                return lock.release().await.and(Err(error));
            }
        };
        let asked = &settings.encryption;
        let is_outdated = latest.as_ref().is_some_and(|latest| {
            latest.is_encrypted == asked.is_off || !asked.recipients.is_empty() && asked.recipients != latest.recipients
        });
        let inner = Inner {
            writer: Writer::new(&bucket, lock.generation, protection),
            saved: latest.as_ref().map(|version| version.entries.clone()).unwrap_or_default(),
            is_outdated,
            etcd: None,
            saves_done: 0,
            failure: None,
            renewal,
        };
        Ok((Self { bucket, lock, aborter, saves_begun: AtomicU64::new(0), inner: Arc::new(inner.into()) }, latest))
    }

    pub fn url(&self) -> &BucketUrl {
        &self.bucket.url
    }

    /// The newest version in the bucket, if it has any.
    pub fn version(&self) -> Option<u64> {
        self.lock.saved().filter(|number| *number > 0)
    }

    /// Whether the bucket holds a cluster that has not been destroyed.
    pub async fn has_cluster(&self) -> bool {
        metadata_in(&self.inner.lock().await.saved).is_ok_and(|metadata| !metadata.destroyed)
    }

    pub async fn has_plane_data(&self) -> bool {
        self.inner.lock().await.saved.keys().any(|name| name.starts_with(KEYS))
    }

    /// From now on, each save has this etcd's keys. `None` once it stops.
    pub(super) async fn follow(&self, etcd: Option<Etcd>) {
        self.inner.lock().await.etcd = etcd.map(|etcd| (etcd, 0));
    }

    /// Saves the directory's files, and the keys of its embedded plane.
    pub async fn save(&self, assets: &Assets) -> Result<()> {
        // One that this run has not claimed may be another cluster's.
        let Some(mut metadata) = assets.metadata().filter(|it| it.state.is_some() || assets.is_locked()) else {
            return Ok(());
        };
        let has_plane = !metadata.destroyed && metadata.management.kind == PlaneKind::Embedded;
        let mut entries = directory::read_files(assets)?;
        let mut inner = self.inner.clone().lock_owned().await;
        let keys = inner.saved.iter().filter(|(name, _)| has_plane && !name.starts_with(FILES));
        let keys = Entries::from_iter(keys.map(|(name, value)| (name.clone(), value.clone())));
        // The plane has not started, so its data has not been read.
        if has_plane && keys.is_empty() && inner.etcd.is_none() {
            return Ok(());
        }
        entries.extend(keys);
        let lock = self.lock.clone();
        let aborter = self.aborter.clone();
        self.run_uninterrupted(async move { inner.save(Some(entries), &lock, &aborter).await }).await?;
        // Only now may a directory that had a cluster of its own be replaced from the bucket.
        if metadata.state.replace(self.url().to_string()).is_none() {
            assets.store(metadata)?;
        }
        Ok(())
    }

    /// Returns once all that etcd holds now is saved. Callers that wait together share a save.
    async fn catch_up(&self) -> Result<()> {
        let begun_before = self.saves_begun.load(Ordering::SeqCst);
        let mut inner = self.inner.clone().lock_owned().await;
        if inner.saves_done > begun_before && inner.failure.is_none() {
            return Ok(());
        }
        let number = self.saves_begun.fetch_add(1, Ordering::SeqCst) + 1;
        let lock = self.lock.clone();
        let aborter = self.aborter.clone();
        self.run_uninterrupted(async move {
            inner.save(None, &lock, &aborter).await?;
            inner.saves_done = number;
            Ok(())
        })
        .await
    }

    /// A save that was dropped halfway would leave unknown what the bucket has. One that fails ends the run.
    async fn run_uninterrupted(&self, save: impl Future<Output = Result<(), Failure>> + Send + 'static) -> Result<()> {
        Ok(tokio::spawn(save).await?.inspect_err(|failure| self.aborter.abort(failure.clone()))?)
    }

    /// Deletes old versions, and releases the lock.
    pub async fn close(&self) -> Result<()> {
        let mut inner = self.inner.lock().await;
        if inner.writer.has_written()
            && inner.failure.is_none()
            && !self.aborter.has_aborted()
            && let Err(error) = versions::prune(&self.bucket).await
        {
            report::warn(format!("old versions of the state stay: {error:#}"));
        }
        inner.renewal.shutdown().await;
        self.lock.release().await
    }
}

impl Inner {
    async fn save(&mut self, entries: Option<Entries>, lock: &BucketLock, aborter: &Aborter) -> Result<(), Failure> {
        if self.failure.is_none() {
            let failed = tokio::select! {
                outcome = self.try_to_save(entries, lock) => {
                    outcome.context("the state is not saved, so this run stops").err()
                }
                () = aborter.after_grace(LAST_SAVE_LIMIT) => Some(aborter.aborted().await),
            };
            self.failure = failed.map(|error| Exit::of(&error).failure(error));
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// Without `entries`, the files are as they were last saved.
    async fn try_to_save(&mut self, mut entries: Option<Entries>, lock: &BucketLock) -> Result<()> {
        if let Some((etcd, saved_revision)) = &mut self.etcd {
            let revision = etcd.revision().await?;
            if revision != *saved_revision {
                let entries = entries.get_or_insert_with(|| self.saved.clone());
                let (keys, written) =
                    tokio::try_join!(etcd.keys_at(revision), etcd.written_between(*saved_revision, revision))?;
                let name_of = |key: &str| key.replacen('/', KEYS, 1);
                let lasting = keys.iter().filter(|key| !PASSING_KEYS.iter().any(|prefix| key.starts_with(prefix)));
                let lasting: HashSet<String> = lasting.map(|key| name_of(key)).collect();
                entries.extend(written.into_iter().map(|(key, value)| (name_of(&key), value)));
                entries.retain(|name, _| name.starts_with(FILES) || lasting.contains(name));
                *saved_revision = revision;
            }
        }
        let Some(entries) = entries.filter(|entries| *entries != self.saved || self.is_outdated) else { return Ok(()) };
        self.writer.write(&entries).await?;
        // A run that has taken our place may have read the state before this write.
        lock.confirm(self.writer.number()).await?;
        (self.saved, self.is_outdated) = (entries, false);
        Ok(())
    }
}
