//! All the keys of one hosted control plane. They pass through a file, as they may be too many for memory.

use std::{
    cmp::Ordering,
    fs::File,
    io::{BufRead, BufReader, Read, Write},
    sync::Arc,
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use prost::{Message, bytes::Bytes};
use tempfile::TempPath;
use tokio::task::spawn_blocking;

use super::{
    CALL_LIMIT, Etcd, Refusal, TooLarge,
    data::{Found, LARGEST_PAGE, Pair, Put, Range, lack_of_room},
    log_call,
    users::range_of,
};
use crate::files;

const MOST_KEYS_IN_A_PAGE: i64 = 500;
const WRITES_AT_ONCE: usize = 16;
/// What an API server gives its Events by default.
const LEASE_SECONDS: i64 = 3600;
/// What starts each of [`Saved::pairs`]: field 1, followed by its length.
const PAIR_TAG: u8 = 1 << 3 | 2;

#[derive(Clone)]
pub struct TenantKeys {
    /// A [`Saved`], in the order of the keys.
    pub file: Arc<TempPath>,
    count: usize,
    bytes: usize,
}

/// The form in a backup: etcd's own KeyValue messages. Several of these in a row are one.
#[derive(Message)]
struct Saved {
    #[prost(message, repeated, tag = "1")]
    pairs: Vec<Pair>,
}

#[derive(Message)]
struct Lease {
    #[prost(int64, tag = "2")]
    id: i64,
}

#[derive(Message)]
struct LeaseRequest {
    #[prost(int64, tag = "1")]
    seconds: i64,
}

impl Pair {
    fn expires(&self) -> bool {
        self.lease != 0
    }
}

fn next_pair(file: &mut BufReader<File>) -> Result<Option<Pair>> {
    if file.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let mut bytes = file.by_ref().bytes();
    ensure!(bytes.next().transpose()? == Some(PAIR_TAG), "it is no list of keys");
    let mut delimiter = Vec::new();
    while delimiter.len() < 10 && delimiter.last().is_none_or(|byte| byte & 0x80 != 0) {
        delimiter.push(bytes.next().context("it is cut short")??);
    }
    let length = prost::decode_length_delimiter(&delimiter[..])?;
    ensure!(length <= LARGEST_PAGE, "one of its values is too large");
    let mut message = vec![0; length];
    file.read_exact(&mut message)?;
    Ok(Some(Pair::decode(Bytes::from(message))?))
}

/// A key that two lists do not have alike, as each of them has it.
type Mismatch = (Option<Pair>, Option<Pair>);

/// Walks through two lists side by side.
struct Comparison {
    files: [BufReader<File>; 2],
    next: [Option<Pair>; 2],
}

impl Comparison {
    fn of(one: &TenantKeys, other: &TenantKeys) -> Result<Self> {
        let mut files = [one.open()?, other.open()?];
        Ok(Self { next: [next_pair(&mut files[0])?, next_pair(&mut files[1])?], files })
    }

    fn advance(&mut self, side: usize) -> Result<Option<Pair>> {
        Ok(std::mem::replace(&mut self.next[side], next_pair(&mut self.files[side])?))
    }

    fn next_mismatch(&mut self) -> Result<Option<Mismatch>> {
        loop {
            let order = match &self.next {
                [None, None] => return Ok(None),
                [Some(_), None] => Ordering::Less,
                [None, Some(_)] => Ordering::Greater,
                [Some(one), Some(other)] => one.key.cmp(&other.key),
            };
            let one = if order.is_le() { self.advance(0)? } else { None };
            let other = if order.is_ge() { self.advance(1)? } else { None };
            match (&one, &other) {
                (Some(one), Some(other)) if one.value == other.value && one.expires() == other.expires() => {}
                _ => return Ok(Some((one, other))),
            }
        }
    }

    /// The next mismatches, as many as make a page. Empty at the end.
    fn next_page(&mut self) -> Result<Vec<Mismatch>> {
        let mut page = Vec::new();
        let mut bytes = 0;
        while page.len() < MOST_KEYS_IN_A_PAGE as usize
            && bytes < LARGEST_PAGE
            && let Some((one, other)) = self.next_mismatch()?
        {
            bytes += one.iter().chain(&other).map(|pair| pair.value.len()).sum::<usize>();
            page.push((one, other));
        }
        Ok(page)
    }
}

impl TenantKeys {
    fn open(&self) -> Result<BufReader<File>> {
        Ok(BufReader::new(File::open(&*self.file)?))
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Refuses a key of any other tenant.
    pub async fn read(file: Arc<TempPath>, tenant: &str) -> Result<Self> {
        let mut keys = Self { file, count: 0, bytes: 0 };
        let (prefix, _) = range_of(tenant);
        let check = move || {
            let mut file = keys.open()?;
            let mut previous = String::new();
            while let Some(Pair { key, value, .. }) = next_pair(&mut file)? {
                ensure!(key.starts_with(&prefix), "it has keys outside {prefix}");
                ensure!(key > previous, "its keys are out of order");
                keys.count += 1;
                keys.bytes += key.len() + value.len();
                previous = key;
            }
            Ok(keys)
        };
        spawn_blocking(check).await?
    }

    /// Events may expire between two readings.
    async fn is_same_as(&self, other: &Self) -> Result<bool> {
        let mut comparison = Comparison::of(self, other)?;
        let compare = move || loop {
            match comparison.next_mismatch()? {
                None => return Ok(true),
                Some((Some(only), None) | (None, Some(only))) if only.expires() => {}
                Some(_) => return Ok(false),
            }
        };
        spawn_blocking(compare).await?
    }
}

impl Etcd {
    /// As they were at one revision.
    pub async fn keys_of(&self, tenant: &str) -> Result<TenantKeys> {
        let mut file = files::temp_file()?;
        let (mut key, range_end) = range_of(tenant);
        let mut revision = 0;
        let mut limit = MOST_KEYS_IN_A_PAGE;
        loop {
            let page = Range { key: key.clone(), range_end: range_end.clone(), limit, revision, ..Range::default() };
            let answer: Found = match self.ask_within("KV/Range", page, CALL_LIMIT, LARGEST_PAGE).await {
                // etcd limits a page by its keys, and not by its size.
                Err(error) if error.is::<TooLarge>() && limit > 1 => {
                    limit = (limit / 4).max(1);
                    continue;
                }
                answer => answer?,
            };
            if answer.encoded_len() < LARGEST_PAGE / 4 {
                limit = (2 * limit).min(MOST_KEYS_IN_A_PAGE);
            }
            let Found { header, pairs, has_more } = answer;
            if revision == 0 {
                revision = header.revision;
            }
            key = pairs.last().map(|last| format!("{}\0", last.key)).unwrap_or_default();
            file.write_all(&Saved { pairs }.encode_to_vec()).map_err(lack_of_room)?;
            if !has_more {
                return TenantKeys::read(file.into_temp_path().into(), tenant).await;
            }
        }
    }

    /// Makes a tenant's keys these, and reads them back. Nobody else may write there meanwhile.
    pub async fn replace_keys(&self, tenant: &str, wanted: &TenantKeys) -> Result<()> {
        let mut comparison = Comparison::of(&self.keys_of(tenant).await?, wanted)?;
        let lease = self.ask::<Lease>("Lease/LeaseGrant", LeaseRequest { seconds: LEASE_SECONDS }).await?.id;
        let write = async |mismatch: Mismatch| match mismatch {
            (_, Some(pair)) => {
                let lease = if pair.expires() { lease } else { 0 };
                self.call("KV/Put", Put { key: pair.key, value: pair.value, lease }).await
            }
            (Some(Pair { key, .. }), None) => self.call("KV/DeleteRange", Range { key, ..Range::default() }).await,
            (None, None) => Ok(()),
        };
        loop {
            let page;
            (page, comparison) = spawn_blocking(move || comparison.next_page().map(|it| (it, comparison))).await??;
            if page.is_empty() {
                break;
            }
            let started = Instant::now();
            stream::iter(page).map(&write).buffer_unordered(WRITES_AT_ONCE).try_collect::<()>().await?;
            log_call("KV/Put", started);
        }
        match self.keys_of(tenant).await?.is_same_as(wanted).await? {
            true => Ok(()),
            false => Err(Refusal::Other("the keys read back other than they were written".into()).into()),
        }
    }
}

#[cfg(test)]
#[tokio::test]
async fn saved_keys_come_back_whole_and_only_for_their_tenant() {
    let read = async |pairs: &[(&str, &'static str, i64)], tenant| {
        let pair =
            |&(key, value, lease): &(&str, &'static str, i64)| Pair { key: key.into(), value: value.into(), lease };
        let mut file = files::temp_file().unwrap();
        file.write_all(&Saved { pairs: pairs.iter().map(pair).collect() }.encode_to_vec()).unwrap();
        TenantKeys::read(file.into_temp_path().into(), tenant).await
    };
    let saved = [("/a/event", "two", 7), ("/a/pod", "one", 0)];
    let keys = read(&saved, "a").await.unwrap();
    assert_eq!((keys.count(), keys.bytes()), (2, 20));
    assert!(read(&saved, "b").await.is_err() && read(&[saved[1], saved[0]], "a").await.is_err());
    let is_same = async |pairs: &[_]| keys.is_same_as(&read(pairs, "a").await.unwrap()).await.unwrap();
    assert!(is_same(&saved).await && is_same(&saved[1..]).await);
    for other in [&saved[..1], &[("/a/pod", "two", 0)], &[("/a/b", "", 0), saved[1]]] {
        assert!(!is_same(other).await, "{other:?}");
    }
}
