//! Copying what an API server has stored: key by key, or as a snapshot.

use std::{io::Write, time::Duration};

use anyhow::{Result, anyhow, ensure};
use prost::{Message, bytes::Bytes};
use tempfile::TempPath;

use super::{CALL_LIMIT, Etcd, Header, Refusal};
use crate::{
    files::{self, Sha256},
    report,
};

/// Of data that is read a piece at a time. etcd takes no value that comes near it.
pub(super) const LARGEST_PAGE: usize = 16 << 20;

const SNAPSHOT_ROUNDS: u32 = 4;
/// All keys of an API server lie between these.
const FIRST_KEY: &str = "/registry/";
const BEYOND_LAST_KEY: &str = "/registry0";

#[derive(Message)]
pub(super) struct Range {
    #[prost(string, tag = "1")]
    pub key: String,
    #[prost(string, tag = "2")]
    pub range_end: String,
    #[prost(int64, tag = "3")]
    pub limit: i64,
    #[prost(int64, tag = "4")]
    pub revision: i64,
    #[prost(bool, tag = "8")]
    pub keys_only: bool,
    #[prost(int64, tag = "10")]
    pub min_mod_revision: i64,
}

#[derive(Message)]
pub(super) struct Found {
    #[prost(message, required, tag = "1")]
    pub header: Header,
    #[prost(message, repeated, tag = "2")]
    pub pairs: Vec<Pair>,
    #[prost(bool, tag = "3")]
    pub has_more: bool,
}

#[derive(Message)]
pub(super) struct Pair {
    #[prost(string, tag = "1")]
    pub key: String,
    #[prost(bytes = "bytes", tag = "5")]
    pub value: Bytes,
    #[prost(int64, tag = "6")]
    pub lease: i64,
}

#[derive(Message)]
pub(super) struct Put {
    #[prost(string, tag = "1")]
    pub key: String,
    #[prost(bytes = "bytes", tag = "2")]
    pub value: Bytes,
    #[prost(int64, tag = "3")]
    pub lease: i64,
}

#[derive(Message)]
struct SnapshotPart {
    #[prost(bytes = "bytes", tag = "3")]
    blob: Bytes,
}

fn everything_at(revision: i64) -> Range {
    Range { key: FIRST_KEY.into(), range_end: BEYOND_LAST_KEY.into(), revision, ..Range::default() }
}

pub(super) fn lack_of_room(error: std::io::Error) -> Refusal {
    Refusal::Other(format!("cannot keep its data in a temporary file: {error}; set TMPDIR to a folder with room"))
}

impl Etcd {
    pub(super) async fn range(&self, range: Range) -> Result<Found> {
        self.ask("KV/Range", range).await
    }

    pub async fn revision(&self) -> Result<i64> {
        Ok(self.range(Range { key: FIRST_KEY.into(), ..Range::default() }).await?.header.revision)
    }

    pub async fn value_of(&self, key: &str) -> Result<Option<Bytes>> {
        Ok(self.range(Range { key: key.into(), ..Range::default() }).await?.pairs.pop().map(|pair| pair.value))
    }

    pub async fn keys_at(&self, revision: i64) -> Result<Vec<String>> {
        let found = self.range(Range { keys_only: true, ..everything_at(revision) }).await?;
        Ok(found.pairs.into_iter().map(|pair| pair.key).collect())
    }

    /// The keys and values at `revision` that were written after `earlier`.
    pub async fn written_between(&self, earlier: i64, revision: i64) -> Result<Vec<(String, Bytes)>> {
        let found = self.range(Range { min_mod_revision: earlier + 1, ..everything_at(revision) }).await?;
        // A slice would keep the whole answer alive.
        Ok(found.pairs.into_iter().map(|pair| (pair.key, Bytes::copy_from_slice(&pair.value))).collect())
    }

    pub async fn put(&self, key: String, value: Bytes) -> Result<()> {
        self.call("KV/Put", Put { key, value, lease: 0 }).await
    }

    /// The file that `etcdctl snapshot save` would write, from the first member that gives one. Each gets a few tries.
    pub async fn snapshot_of(members: usize, connect: impl AsyncFn(usize) -> Result<Self>) -> Result<TempPath> {
        let mut failure = anyhow!("it has no member");
        for round in 0..SNAPSHOT_ROUNDS {
            tokio::time::sleep(Duration::from_millis(500) * round).await;
            for member in 0..members {
                match async { connect(member).await?.snapshot().await }.await {
                    Ok(snapshot) => return Ok(snapshot),
                    Err(error) if error.is::<Refusal>() => return Err(error),
                    Err(error) => failure = error,
                }
                report::pending(format!("trying again: {failure:#}"));
            }
        }
        Err(failure)
    }

    async fn snapshot(&self) -> Result<TempPath> {
        let mut answer = self.start::<SnapshotPart>("Maintenance/Snapshot", (), CALL_LIMIT, LARGEST_PAGE).await?;
        let mut file = files::temp_file()?;
        let mut hash = Sha256::default();
        // The last part is the checksum of all others.
        let mut last = Bytes::new();
        while let Some(part) = answer.message().await.map_err(super::failure)? {
            hash.update(&last);
            last = part.blob;
            file.write_all(&last).map_err(lack_of_room)?;
        }
        ensure!(hash.finish() == files::hex(last), "the snapshot fails its checksum");
        Ok(file.into_temp_path())
    }
}
