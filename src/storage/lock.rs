//! A lock in an object store.
//!
//! Its object is only ever replaced by a conditional write, and never deleted, since some stores ignore a condition on
//! a deletion or on a missing key. It compares no clocks: a holder is dead if it is seen not to renew.

use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tokio::{
    sync::Mutex,
    time::{Instant, sleep, timeout_at},
};

use super::{Bucket, Bytes, Revision};
use crate::{
    exit::Exit,
    files,
    k8s::LockOptions,
    process::identity,
    report::{self, locked},
};

const NAME: &str = "lock.json";
const FORMAT_VERSION: u64 = 1;
const RENEW_EVERY: Duration = Duration::from_secs(2);
/// A holder that has not renewed for this long stops, before another takes its place. That outlasts a fault of 20 s.
const GIVE_UP_AFTER: Duration = Duration::from_secs(28);
const DEAD_AFTER: Duration = Duration::from_secs(30);
const LOOK_EVERY: Duration = Duration::from_millis(500);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Content {
    format_version: u64,
    generation: u64,
    /// `None` once it is released.
    holder: Option<String>,
    process: String,
    /// It makes each write differ from the last.
    renewed: jiff::Timestamp,
    /// The newest version of the state that anybody may have acted on. An earlier release did not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    saved: Option<u64>,
}

pub struct BucketLock {
    bucket: Bucket,
    /// Higher for each holder than for any before it.
    pub generation: u64,
    holder: String,
    revision: Mutex<Revision>,
    saved: std::sync::Mutex<Option<u64>>,
}

fn content(generation: u64, holder: Option<String>, saved: Option<u64>) -> Result<Bytes> {
    let process = identity::own();
    let renewed = jiff::Timestamp::now();
    let content = Content { format_version: FORMAT_VERSION, generation, holder, process, renewed, saved };
    Ok(serde_json::to_vec(&content)?.into())
}

async fn read(bucket: &Bucket) -> Result<Option<(Content, Revision)>> {
    let Some((bytes, revision)) = bucket.get(NAME).await? else { return Ok(None) };
    let read = files::decode(bytes).and_then(|text| files::parse_stored(&text, FORMAT_VERSION));
    Ok(Some((read.with_context(|| format!("cannot use {}", bucket.url.join(NAME)))?, revision)))
}

/// What [`BucketLock::saved`] gives, for a reader that takes no lock.
pub async fn saved_version(bucket: &Bucket) -> Result<Option<u64>> {
    Ok(read(bucket).await?.and_then(|(content, _)| content.saved))
}

/// Waits until nobody alive holds the lock, and returns it as it then is.
async fn until_free(bucket: &Bucket, deadline: Instant) -> Result<Option<(Content, Revision)>> {
    let mut first_seen: Option<(Revision, Instant)> = None;
    loop {
        let Some((found, revision)) = read(bucket).await? else { return Ok(None) };
        let (seen, since) = first_seen.get_or_insert_with(|| (revision.clone(), Instant::now()));
        let is_dead = identity::has_ended(&found.process) || *seen == revision && since.elapsed() >= DEAD_AFTER;
        let holder = match &found.holder {
            Some(holder) if !is_dead => holder,
            _ => return Ok(Some((found, revision))),
        };
        if *seen != revision {
            if Instant::now() >= deadline {
                let remedy = "wait for that run, or pass --lock-timeout";
                return Err(Exit::Locked.error(format!("another ctl holds {}: {holder}; {remedy}", bucket.url)));
            }
            first_seen = Some((revision, Instant::now()));
        }
        report::pending(format!("{} is held by {holder}, unless that is silent for {DEAD_AFTER:?}", bucket.url));
        sleep(LOOK_EVERY).await;
    }
}

impl BucketLock {
    /// Its generation is above `floor`, even if somebody has deleted the lock's object.
    pub async fn take(bucket: &Bucket, floor: u64, options: &LockOptions) -> Result<Self> {
        let deadline = Instant::now() + options.patience;
        let holder = format!("`{}` as {}", options.purpose, identity::describe());
        loop {
            let (earlier, over) = until_free(bucket, deadline).await?.unzip();
            let generation = earlier.as_ref().map_or(0, |it| it.generation).max(floor).saturating_add(1);
            let saved = earlier.and_then(|it| it.saved);
            let held = content(generation, Some(holder.clone()), saved)?;
            let Some(revision) = bucket.put(NAME, held.clone(), over.as_ref()).await? else { continue };
            if bucket.put_once(NAME, held, None).await?.is_some() {
                let problem = "ignores conditional writes, so it cannot keep two runs apart; use another store";
                return Err(Exit::Management.error(format!("{} {problem}", bucket.url)));
            }
            return Ok(Self {
                bucket: bucket.clone(),
                generation,
                holder,
                revision: revision.into(),
                saved: saved.into(),
            });
        }
    }

    /// The newest version of the state that a holder has confirmed.
    pub fn saved(&self) -> Option<u64> {
        *locked(&self.saved)
    }

    /// Once this succeeds, any later holder sees all that was written before it, and misses this version if it is lost.
    pub async fn confirm(&self, version: u64) -> Result<()> {
        *locked(&self.saved) = Some(version);
        self.renew().await
    }

    async fn renew(&self) -> Result<()> {
        self.write(Some(self.holder.clone())).await
    }

    pub async fn release(&self) -> Result<()> {
        self.write(None).await
    }

    async fn write(&self, holder: Option<String>) -> Result<()> {
        let mut revision = self.revision.lock().await;
        loop {
            if let Some(written) =
                self.bucket.put(NAME, content(self.generation, holder.clone(), self.saved())?, Some(&revision)).await?
            {
                *revision = written;
                return Ok(());
            }
            // A renewal of ours may have landed although it was cancelled.
            let is_ours = |bytes: &Bytes| {
                let found = serde_json::from_slice::<Content>(bytes);
                found.is_ok_and(|it| it.generation == self.generation && it.process == identity::own())
            };
            let present = self.bucket.get(NAME).await?.filter(|(bytes, found)| is_ours(bytes) && *found != *revision);
            let lost =
                format!("another run has taken the lock on {}; run this again when it has ended", self.bucket.url);
            *revision = present.ok_or_else(|| Exit::Locked.error(lost))?.1;
        }
    }

    /// Renews it until it is lost, and says how.
    pub async fn keep(&self) -> anyhow::Error {
        let mut renewed = Instant::now();
        loop {
            sleep(RENEW_EVERY).await;
            let started = Instant::now();
            match timeout_at(renewed + GIVE_UP_AFTER, self.renew()).await {
                Ok(Ok(())) => renewed = started,
                Ok(Err(error)) if Exit::of(&error) == Exit::Locked => return error,
                Ok(Err(error)) if renewed.elapsed() < GIVE_UP_AFTER => report::debug(format!("{error:#}")),
                _ => {
                    let url = &self.bucket.url;
                    return Exit::Locked.error(format!("the lock on {url} could not be renewed; run this again"));
                }
            }
        }
    }
}

#[cfg(test)]
#[test]
fn the_released_format_opens_whole() {
    files::assert_opens_whole::<Content>("state-lock.json", FORMAT_VERSION);
}
