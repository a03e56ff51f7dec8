//! All the keys of one hosted control plane.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use prost::{Message, bytes::Bytes};

use super::{
    Etcd, Refusal,
    data::{Found, Pair, Put, Range},
    users::range_of,
};

const PAGE: i64 = 500;
const WRITES_AT_ONCE: usize = 32;
/// What an API server gives its Events by default.
const LEASE_SECONDS: i64 = 3600;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct TenantKeys(BTreeMap<String, Stored>);

#[derive(Debug, PartialEq, Eq)]
struct Stored {
    value: Bytes,
    expires: bool,
}

/// The form in a backup: etcd's own KeyValue messages.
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

impl TenantKeys {
    fn add(&mut self, pairs: Vec<Pair>) {
        self.0.extend(pairs.into_iter().map(|pair| (pair.key, Stored { value: pair.value, expires: pair.lease != 0 })));
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(|(key, stored)| key.len() + stored.value.len()).sum()
    }

    pub fn encode(self) -> Bytes {
        let pair = |(key, Stored { value, expires })| Pair { key, value, lease: i64::from(expires) };
        Saved { pairs: self.0.into_iter().map(pair).collect() }.encode_to_vec().into()
    }

    /// Refuses a key of any other tenant.
    pub fn decode(saved: Bytes, tenant: &str) -> Result<Self> {
        let (mut keys, (prefix, _)) = (Self::default(), range_of(tenant));
        keys.add(Saved::decode(saved)?.pairs);
        ensure!(keys.0.keys().all(|key| key.starts_with(&prefix)), "it has keys outside {prefix}");
        Ok(keys)
    }

    /// Events may expire between two readings.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let covers = |one: &Self, other: &Self| {
            one.0.iter().all(|(key, stored)| other.0.get(key).map_or(stored.expires, |found| found == stored))
        };
        covers(self, other) && covers(other, self)
    }
}

impl Etcd {
    /// As they were at one revision.
    pub async fn keys_of(&self, tenant: &str) -> Result<TenantKeys> {
        let (mut keys, (mut key, range_end), mut revision) = (TenantKeys::default(), range_of(tenant), 0);
        loop {
            let page = Range { key, range_end: range_end.clone(), limit: PAGE, revision, ..Range::default() };
            let Found { header, pairs, has_more } = self.range(page).await?;
            if revision == 0 {
                revision = header.revision;
            }
            key = pairs.last().map(|last| format!("{}\0", last.key)).unwrap_or_default();
            keys.add(pairs);
            if !has_more {
                return Ok(keys);
            }
        }
    }

    /// Makes a tenant's keys these, and reads them back. Nobody else may write there meanwhile.
    pub async fn replace_keys(&self, tenant: &str, wanted: &TenantKeys) -> Result<()> {
        let present = self.keys_of(tenant).await?;
        let lease = self.ask::<Lease>("Lease/LeaseGrant", LeaseRequest { seconds: LEASE_SECONDS }).await?.id;
        let write = async |key: &String| match wanted.0.get(key) {
            Some(Stored { value, expires }) => {
                let lease = if *expires { lease } else { 0 };
                self.call("KV/Put", Put { key: key.clone(), value: value.clone(), lease }).await.map(drop)
            }
            None => self.call("KV/DeleteRange", Range { key: key.clone(), ..Range::default() }).await.map(drop),
        };
        let surplus = present.0.keys().filter(|key| !wanted.0.contains_key(*key));
        let changed = wanted.0.keys().filter(|key| present.0.get(*key) != wanted.0.get(*key));
        let writes = stream::iter(surplus.chain(changed)).map(write);
        writes.buffer_unordered(WRITES_AT_ONCE).try_collect::<()>().await?;
        match self.keys_of(tenant).await?.is_same_as(wanted) {
            true => Ok(()),
            false => Err(Refusal::Other("the keys read back other than they were written".into()).into()),
        }
    }
}

#[cfg(test)]
#[test]
fn saved_keys_come_back_whole_and_only_for_their_tenant() {
    let of = |pairs: &[(&str, &'static str, i64)]| {
        let mut keys = TenantKeys::default();
        keys.add(
            pairs.iter().map(|&(key, value, lease)| Pair { key: key.into(), value: value.into(), lease }).collect(),
        );
        keys
    };
    let keys = || of(&[("/a/pod", "one", 0), ("/a/event", "two", 7)]);
    assert_eq!(TenantKeys::decode(keys().encode(), "a").unwrap(), keys());
    assert!(TenantKeys::decode(keys().encode(), "b").is_err());
    assert!(keys().is_same_as(&of(&[("/a/pod", "one", 0)])));
    for other in
        [of(&[("/a/event", "two", 7)]), of(&[("/a/pod", "two", 0)]), of(&[("/a/pod", "one", 0), ("/a/b", "", 0)])]
    {
        assert!(!keys().is_same_as(&other), "{other:?}");
    }
}
