//! How remote state lies in its bucket. Each run that changes it writes a version of its own:
//!
//! ```text
//! versions/00000007/key.age             the version's own key, encrypted to the user's
//! versions/00000007/base-2.tar.gz.age   all entries, as they once were
//! versions/00000007/state.tar.gz.age    which base, and what has changed since
//! ```
//!
//! So a save is small, and only the first pays for a passphrase.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;

use crate::{
    config::install::state::Recipient,
    exit::{Exit, OrExit},
    files, report,
    storage::{
        Bucket, Bytes, Revision,
        archive::{self, Entries},
        encryption::{Keys, Protection},
    },
};

const FORMAT_VERSION: u64 = 1;
const FOLDER: &str = "versions";
pub(super) const KEY: &str = "key.age";
pub(super) const HEAD: &str = "state.tar.gz";
/// The start of the name of an empty object, which shows that a `key.age` has been encrypted to new recipients.
pub(super) const REKEYED: &str = "rekeyed-";
const INDEX: &str = "state.json";
const KEPT: usize = 20;
/// In bytes. Once the changes outgrow it, a new base is written.
const MOST_CHANGES: usize = 512 << 10;
/// A reader holds no lock, so a base may be replaced under it.
const MOST_READS: usize = 3;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Index {
    format_version: u64,
    base: String,
    removed: Vec<String>,
    /// So that a run which has only its own private key locks nobody else out.
    recipients: Vec<String>,
    /// A rekey writes the head and then the key, and may be killed between the two.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    before_rekey: Option<BeforeRekey>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct BeforeRekey {
    key_sha256: String,
    recipients: Vec<String>,
}

impl Index {
    /// Those that this `key.age` is encrypted to.
    fn recipients_of(&self, sealed_key: &[u8]) -> &[String] {
        match &self.before_rekey {
            Some(before) if before.key_sha256 == files::sha256(sealed_key) => &before.recipients,
            _ => &self.recipients,
        }
    }
}

/// What says which version must be there.
#[derive(Clone, Copy)]
pub struct Expected {
    pub by_lock: Option<u64>,
    pub by_working_copy: Option<u64>,
}

pub struct Version {
    pub number: u64,
    pub entries: Entries,
    pub recipients: Vec<Recipient>,
    pub is_encrypted: bool,
}

/// The objects that `ctl` has written there, each with its version, in order.
pub(super) async fn objects(bucket: &Bucket) -> Result<Vec<(u64, String)>> {
    let parse = |path: &str| {
        let [FOLDER, number, name] = path.split('/').collect::<Vec<_>>()[..] else { return None };
        let is_ours = name == KEY
            || name.starts_with(HEAD)
            || name.starts_with(REKEYED)
            || name.starts_with("base-") && name.contains(".tar.gz");
        if !is_ours || number.len() < 8 {
            return None;
        }
        Some((number.parse().ok()?, name.to_owned()))
    };
    let mut objects = Vec::from_iter(bucket.list(FOLDER).await?.iter().filter_map(|listed| parse(&listed.name)));
    objects.sort();
    Ok(objects)
}

pub(super) fn path(version: u64, name: &str) -> String {
    format!("{FOLDER}/{version:08}/{name}")
}

pub async fn highest(bucket: &Bucket) -> Result<u64> {
    Ok(objects(bucket).await?.last().map_or(0, |(version, _)| *version))
}

/// Why the newest whole version, which is 0 without any, may not be the last one that a run has acted on.
pub(super) fn loss(all: &[(u64, String)], whole: u64, expected: Expected) -> Option<String> {
    // A run that is killed in its first save also leaves a part of a version, but not one that the lock names.
    let is_damaged = |number: &u64| *number > whole && expected.by_lock.is_none_or(|saved| saved == *number);
    if let Some(number) = all.iter().map(|(number, _)| *number).rfind(is_damaged) {
        let folder = path(number, "");
        return Some(format!("{folder} lacks its {HEAD}; put that back, or to go on without it, move the folder away"));
    }
    if let Some(seen) = expected.by_working_copy.filter(|seen| *seen > whole) {
        return Some(format!(
            "it lacks version {seen}, which the asset directory has seen; check the store's endpoint and credentials, \
             put that version back, or to go on without it, move the directory away"
        ));
    }
    let saved = expected.by_lock.filter(|saved| whole == 0 && *saved > 0)?;
    Some(format!("version {saved} and all before it are gone; put them back, or to start anew, delete lock.json"))
}

/// `None` if nothing has been saved there.
pub async fn read_latest(bucket: &Bucket, keys: &Keys, expected: Expected) -> Result<Option<Version>> {
    for _ in 0..MOST_READS {
        let all = objects(bucket).await?;
        let newest = all.iter().rfind(|(_, name)| name.starts_with(HEAD));
        if let Some(loss) = loss(&all, newest.map_or(0, |(number, _)| *number), expected) {
            return Err(Exit::Invalid.error(format!("cannot use the state in {}: {loss}", bucket.url)));
        }
        let Some((number, head)) = newest else { return Ok(None) };
        if let Some(saved) = expected.by_lock.filter(|saved| saved > number) {
            report::warn(format!("{} goes back to version {number}, as version {saved} was taken away", bucket.url));
        }
        let context = || format!("cannot use the state in {}", bucket.url.join(&path(*number, "")));
        if let Some(version) = read(bucket, *number, head, keys).await.with_context(context).or_exit(Exit::Invalid)? {
            return Ok(Some(version));
        }
    }
    Err(Exit::Invalid.error(format!("a part of the newest version in {} is missing", bucket.url.join(FOLDER))))
}

pub(super) async fn read(bucket: &Bucket, number: u64, head: &str, keys: &Keys) -> Result<Option<Version>> {
    let fetch = async |name: &str, keys: Keys| match bucket.get(&path(number, name)).await? {
        Some((content, _)) => spawn_blocking(move || keys.decrypt(&content)).await?.map(Some),
        None => Ok(None),
    };
    let is_encrypted = head != HEAD;
    let mut own_key = Keys::default();
    let mut sealed_key = Bytes::new();
    if is_encrypted {
        let Some((content, _)) = bucket.get(&path(number, KEY)).await? else { return Ok(None) };
        sealed_key = content;
        own_key = Keys::parse(&open_key(keys.clone(), sealed_key.clone()).await?)?;
    }
    let Some(changes) = fetch(head, own_key.clone()).await? else { return Ok(None) };
    let mut changes = archive::unpack(&changes)?;
    let index = take_index(&mut changes)?;
    let Some(base) = fetch(&index.base, own_key).await? else { return Ok(None) };
    let mut entries = archive::unpack(&base)?;
    entries.retain(|name, _| !index.removed.contains(name));
    entries.extend(changes);
    let recipients = index.recipients_of(&sealed_key).iter().filter_map(|text| text.parse().ok()).collect();
    Ok(Some(Version { number, entries, recipients, is_encrypted }))
}

/// The text of a version's own key.
pub(super) async fn open_key(keys: Keys, sealed: Bytes) -> Result<String> {
    files::decode(spawn_blocking(move || keys.decrypt(&sealed)).await??)
}

/// The head of a version, with the recipients that it has once `sealed_key`, which holds `own_key`, is replaced.
pub(super) async fn with_recipients(
    head: &[u8],
    own_key: &Keys,
    sealed_key: &[u8],
    recipients: Vec<String>,
) -> Result<Vec<u8>> {
    let mut changes = archive::unpack(&own_key.decrypt(head)?)?;
    let index = take_index(&mut changes)?;
    let before =
        BeforeRekey { key_sha256: files::sha256(sealed_key), recipients: index.recipients_of(sealed_key).into() };
    let index = Index { recipients, before_rekey: Some(before), ..index };
    changes.insert(INDEX.into(), serde_json::to_vec(&index)?.into());
    seal(changes, own_key.public()).await
}

fn take_index(changes: &mut Entries) -> Result<Index> {
    files::parse_stored(&files::decode(changes.remove(INDEX).unwrap_or_default())?, FORMAT_VERSION)
}

/// Deletes all but the newest versions.
pub async fn prune(bucket: &Bucket) -> Result<()> {
    let all = objects(bucket).await?;
    let whole = BTreeSet::from_iter(all.iter().filter(|(_, name)| name.starts_with(HEAD)).map(|(number, _)| *number));
    let Some(oldest_kept) = whole.iter().nth_back(KEPT - 1) else { return Ok(()) };
    for (number, name) in all.iter().rev().filter(|(number, _)| number < oldest_kept) {
        bucket.delete(&path(*number, name)).await?;
    }
    Ok(())
}

/// Writes one version, again and again.
pub struct Writer {
    bucket: Bucket,
    number: u64,
    of_user: Protection,
    /// With the version's own key, once that is stored.
    own: Option<Protection>,
    base: Option<(String, Entries)>,
    bases_begun: u32,
    head: Option<Revision>,
}

impl Writer {
    pub fn new(bucket: &Bucket, number: u64, of_user: Protection) -> Self {
        let own = matches!(of_user, Protection::None).then_some(Protection::None);
        Self { bucket: bucket.clone(), number, of_user, own, base: None, bases_begun: 0, head: None }
    }

    pub fn number(&self) -> u64 {
        self.number
    }

    pub fn has_written(&self) -> bool {
        self.head.is_some()
    }

    pub async fn write(&mut self, entries: &Entries) -> Result<()> {
        let own = self.own_key().await?;
        let changes_to = |base: &Entries| {
            let changed = entries.iter().filter(|(name, content)| base.get(*name) != Some(content));
            Entries::from_iter(changed.map(|(name, content)| (name.clone(), content.clone())))
        };
        let is_close =
            |(_, base): &(String, Entries)| changes_to(base).values().map(Bytes::len).sum::<usize>() < MOST_CHANGES;
        let (base_name, base) = match self.base.clone().filter(is_close) {
            Some(base) => base,
            None => {
                self.bases_begun += 1;
                let name = format!("base-{}.tar.gz{}", self.bases_begun, own.suffix());
                self.put(&name, seal(entries.clone(), own.clone()).await?, None).await?;
                (name, entries.clone())
            }
        };

        let index = Index {
            format_version: FORMAT_VERSION,
            base: base_name.clone(),
            removed: base.keys().filter(|name| !entries.contains_key(*name)).cloned().collect(),
            recipients: self.of_user.recipients(),
            before_rekey: None,
        };
        let mut changes = changes_to(&base);
        changes.insert(INDEX.into(), serde_json::to_vec(&index)?.into());
        let name = format!("{HEAD}{}", own.suffix());
        self.head = Some(self.put(&name, seal(changes, own).await?, self.head.as_ref()).await?);
        match self.base.replace((base_name.clone(), base)) {
            Some((earlier, _)) if earlier != base_name => self.bucket.delete(&path(self.number, &earlier)).await,
            _ => Ok(()),
        }
    }

    async fn own_key(&mut self) -> Result<Protection> {
        if let Some(own) = &self.own {
            return Ok(own.clone());
        }
        let (text, own) = self.of_user.new_key();
        let of_user = self.of_user.clone();
        self.put(KEY, spawn_blocking(move || of_user.encrypt(text.as_bytes())).await??, None).await?;
        Ok(self.own.insert(own).clone())
    }

    async fn put(&self, name: &str, content: Vec<u8>, over: Option<&Revision>) -> Result<Revision> {
        let path = path(self.number, name);
        match self.bucket.put(&path, content.into(), over).await? {
            Some(revision) => Ok(revision),
            None => bail!(Exit::Locked.failure(format!("somebody else has written {}", self.bucket.url.join(&path)))),
        }
    }
}

async fn seal(entries: Entries, protection: Protection) -> Result<Vec<u8>> {
    spawn_blocking(move || protection.encrypt(&archive::pack(&entries)?)).await?
}

#[cfg(test)]
#[tokio::test]
async fn the_new_recipients_hold_only_once_the_key_is_replaced() {
    let (text, own) = Protection::Passphrase(String::new()).new_key();
    let own_key = Keys::parse(&text).unwrap();
    let index = br#"{"formatVersion": 1, "base": "b", "removed": [], "recipients": ["old"]}"#;
    let mut head = seal(Entries::from([(INDEX.into(), index[..].into())]), own).await.unwrap();
    // As by two runs that are both killed before they write the key.
    for recipient in ["first", "second"] {
        head = with_recipients(&head, &own_key, b"old key", vec![recipient.into()]).await.unwrap();
    }
    let index = take_index(&mut archive::unpack(&own_key.decrypt(&head).unwrap()).unwrap()).unwrap();
    assert_eq!(index.recipients_of(b"old key"), ["old"]);
    assert_eq!(index.recipients_of(b"new key"), ["second"]);
}

#[cfg(test)]
#[test]
fn the_released_format_opens_whole() {
    files::assert_opens_whole::<Index>("state.json", FORMAT_VERSION);
}

#[cfg(test)]
#[test]
fn a_version_that_a_run_has_acted_on_is_missed_and_one_that_was_never_finished_is_not() {
    let all = [(1, KEY.into()), (1, HEAD.into()), (2, KEY.into())];
    let is_lost =
        |all, whole, by_lock, by_working_copy| loss(all, whole, Expected { by_lock, by_working_copy }).is_some();
    assert!(!is_lost(&all, 1, Some(1), Some(1)) && !is_lost(&all[..2], 1, None, None));
    assert!(is_lost(&all, 1, Some(2), None) && is_lost(&all, 1, None, None));
    assert!(is_lost(&all[..2], 1, Some(2), Some(2)) && !is_lost(&all[..2], 1, Some(2), None));
    assert!(is_lost(&[], 0, Some(2), None) && is_lost(&[], 0, None, Some(2)) && !is_lost(&[], 0, Some(0), None));
}
