//! Where backups are kept: a folder, or a prefix in an object store. Their names say of what and of when they are.

use std::{
    fmt,
    io::{Read, Write},
    path::{Path, PathBuf},
    str::FromStr,
};

use anyhow::{Context, Result, bail, ensure};
use futures::{Stream, TryStreamExt};
use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use serde::Serialize;
use tokio::task::spawn_blocking;

use crate::{
    config::install::{state::BucketUrl, visible_entries},
    files::{self, Scratch, Sha256},
    manifest::ObjectId,
    storage::{Bucket, Bytes, parts},
};

const PREFIX: &str = "ctl-backup_";
const TIME: &str = "%Y%m%dT%H%M%S%.3fZ";
const EXTENSION: &str = ".tar.gz";
const INCOMPLETE: &str = "_incomplete";

#[derive(Clone)]
enum Folder {
    Local(PathBuf),
    Remote(BucketUrl),
}

#[derive(Clone)]
pub struct Place {
    folder: Folder,
    /// Set if it is one backup.
    pub file: Option<String>,
}

/// What a backup's name says.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Label {
    pub of: String,
    /// What tells its cluster from others of that name.
    #[serde(skip)]
    pub identity: Option<String>,
    pub created: Timestamp,
    pub complete: bool,
}

#[derive(Serialize)]
pub struct Listed {
    pub name: String,
    #[serde(flatten)]
    pub label: Label,
    pub bytes: u64,
}

/// What a backup's name says that it is of.
pub fn subject_of(cluster: Option<&ObjectId>, plane_uid: Option<&str>) -> String {
    match cluster {
        Some(cluster) => format!("{}.{}", cluster.namespace, cluster.name),
        None => format!("management-{}", plane_uid.and_then(|uid| uid.get(..8)).unwrap_or("cluster")),
    }
}

impl Label {
    fn stem(&self) -> String {
        let identity = self.identity.as_ref().map(|identity| format!("_{identity}")).unwrap_or_default();
        let mark = if self.complete { "" } else { INCOMPLETE };
        format!("{PREFIX}{}_{}{identity}{mark}", self.of, self.created.strftime(TIME))
    }

    /// Those of `listed` that go once there is a backup with this label, so that `keep` whole ones stay.
    pub fn outdates<'a>(&self, listed: &'a [Listed], keep: usize) -> Vec<&'a Listed> {
        if !self.complete {
            return Vec::new();
        }
        let is_of_same = |other: &&Listed| other.label.of == self.of && other.label.identity == self.identity;
        let mut whole = 1;
        let mut outdated = Vec::new();
        for other in listed.iter().rev().filter(is_of_same) {
            if whole >= keep {
                outdated.push(other);
            }
            whole += usize::from(other.label.complete);
        }
        outdated
    }
}

impl Listed {
    fn parse(name: &str, bytes: u64) -> Option<Self> {
        let stem = name.strip_prefix(PREFIX)?.trim_end_matches(".age").strip_suffix(EXTENSION)?;
        let unmarked = stem.strip_suffix(INCOMPLETE);
        let (of, time, identity) = match unmarked.unwrap_or(stem).split('_').collect::<Vec<_>>()[..] {
            _ if name.contains('/') => return None,
            [of, time] => (of, time, None),
            [of, time, identity] if identity.chars().all(|it| it.is_ascii_hexdigit()) => (of, time, Some(identity)),
            _ => return None,
        };
        let created = DateTime::strptime(TIME, time).ok()?.to_zoned(TimeZone::UTC).ok()?.timestamp();
        let label = Label { of: of.into(), identity: identity.map(Into::into), created, complete: unmarked.is_none() };
        Some(Self { name: name.into(), label, bytes })
    }
}

impl FromStr for Place {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (parent, last) = text.rsplit_once('/').unwrap_or((".", text));
        let is_file = last.ends_with(".age") || last.ends_with(EXTENSION) || Path::new(text).is_file();
        let (folder, file) = if is_file { (format!("{parent}/"), Some(last.into())) } else { (text.into(), None) };
        let folder = if text.contains("://") { Folder::Remote(folder.parse()?) } else { Folder::Local(folder.into()) };
        if text.is_empty() { Err("give a folder, a file or a URL") } else { Ok(Self { folder, file }) }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.file.as_deref().unwrap_or_default();
        match &self.folder {
            Folder::Local(folder) => folder.join(name).display().fmt(formatter),
            Folder::Remote(url) => url.join(name).fmt(formatter),
        }
    }
}

impl Place {
    pub fn with(&self, file: &str) -> Self {
        Self { folder: self.folder.clone(), file: Some(file.into()) }
    }

    /// Itself if it is a file, and else a new one in it.
    pub fn for_new(&self, label: &Label, suffix: &str) -> Self {
        let named = || format!("{}{EXTENSION}{suffix}", label.stem());
        self.with(&self.file.clone().unwrap_or_else(named))
    }

    /// The backups in its folder, oldest first.
    pub async fn list(&self) -> Result<Vec<Listed>> {
        let mut listed = Vec::new();
        match &self.folder {
            Folder::Local(folder) => {
                for path in visible_entries(folder)? {
                    let name = path.file_name().unwrap_or_default().to_string_lossy();
                    listed.extend(path.metadata().ok().and_then(|found| Listed::parse(&name, found.len())));
                }
            }
            Folder::Remote(url) => {
                listed.extend(
                    Bucket::open(url)?.list("").await?.iter().filter_map(|it| Listed::parse(&it.name, it.size)),
                );
            }
        }
        listed.sort_by_key(|backup| backup.label.created);
        Ok(listed)
    }

    pub fn is_missing_folder(&self) -> bool {
        matches!(&self.folder, Folder::Local(folder) if !folder.exists())
    }

    /// Itself if it is a file, and else the backups in it, newest first. Among those of several things, `preferred` must decide.
    pub async fn newest_first(&self, preferred: Option<&str>) -> Result<Vec<Self>> {
        if self.file.is_some() {
            return Ok(vec![self.clone()]);
        }
        let mut listed = self.list().await?;
        let is_preferred = |label: &Label| Some(label.of.as_str()) == preferred;
        if let Some(last) = listed.iter().rfind(|it| is_preferred(&it.label)).map(|it| it.label.created) {
            // A later one of a management cluster may have that cluster too.
            listed
                .retain(|Listed { label, .. }| is_preferred(label) || label.created > last && !label.of.contains('.'));
        }
        let newest = &listed.last().with_context(|| format!("{self} holds no backup"))?.label.of;
        if let Some(other) = listed.iter().map(|other| &other.label.of).find(|other| *other != newest) {
            bail!("{self} holds backups of {newest} and of {other}; give the file that `ctl backup list` shows");
        }
        Ok(listed.iter().rev().map(|backup| self.with(&backup.name)).collect())
    }

    fn name(&self) -> Result<&str> {
        self.file.as_deref().with_context(|| format!("{self} is no file"))
    }

    /// `read` runs on a thread of its own.
    pub async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&mut dyn Read) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let name = self.name()?;
        match &self.folder {
            Folder::Local(folder) => {
                let path = folder.join(name);
                ensure!(fs_err::metadata(&path)?.is_file(), "it is no file");
                spawn_blocking(move || read(&mut fs_err::File::open(path)?)).await?
            }
            Folder::Remote(url) => {
                let bucket = Bucket::open(url)?;
                let size = bucket.size(name).await?.context("it does not exist")?;
                parts::read_by(bucket.download(name, size), read).await
            }
        }
    }

    /// It replaces nothing, and reads back what `write` has written. That runs on a thread of its own.
    pub async fn write(&self, write: impl FnOnce(&mut dyn Write) -> Result<()> + Send + 'static) -> Result<()> {
        let name = self.name()?;
        let mut hash = Sha256::default();
        let parts = parts::written_by(write).inspect_ok(|part| hash.update(part));
        let is_written = match &self.folder {
            Folder::Local(folder) => write_new_file(folder, name, parts).await?,
            Folder::Remote(url) => Bucket::open(url)?.upload(name, parts).await?,
        };
        ensure!(is_written, "{self} exists; choose another name, or give a folder");
        let found = self.read(|content| files::copy_and_hash(content, std::io::sink())).await?;
        ensure!(found == hash.finish(), "{self} reads back other than it was written; delete it");
        Ok(())
    }

    pub async fn delete(&self) -> Result<()> {
        match &self.folder {
            Folder::Local(folder) => Ok(fs_err::remove_file(folder.join(self.name()?))?),
            Folder::Remote(url) => Bucket::open(url)?.delete(self.name()?).await,
        }
    }
}

/// The file appears whole or not at all. False if the name is taken.
async fn write_new_file(folder: &Path, name: &str, parts: impl Stream<Item = Result<Bytes>>) -> Result<bool> {
    let path = folder.join(name);
    if path.exists() {
        return Ok(false);
    }
    if !folder.exists() {
        files::create_private_dir(folder)?;
    }
    files::remove_abandoned_in(folder);
    let failure = || format!("cannot write {}", path.display());
    let scratch = Scratch::within(folder).with_context(failure)?;
    let mut file = tempfile::NamedTempFile::new_in(scratch.path())?;
    let mut parts = std::pin::pin!(parts);
    while let Some(part) = parts.try_next().await? {
        file.write_all(&part).with_context(failure)?;
    }
    let file = spawn_blocking(|| file.as_file().sync_data().map(|()| file)).await?.with_context(failure)?;
    match file.persist_noclobber(&path) {
        Err(refused) if refused.error.kind() == std::io::ErrorKind::AlreadyExists => Ok(false),
        outcome => outcome.map(|_| true).with_context(failure),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn label(identity: Option<&str>, complete: bool) -> Label {
        let created = "2026-01-02T03:04:05.5Z".parse().unwrap();
        Label { of: "a.demo".into(), identity: identity.map(Into::into), created, complete }
    }

    #[test]
    fn only_the_names_that_ctl_gives_are_listed() {
        for label in [label(None, true), label(Some("0a1b"), true), label(Some("0a1b"), false), label(None, false)] {
            let name = "s3://a/b/".parse::<Place>().unwrap().for_new(&label, ".age").file.unwrap();
            assert_eq!(Listed::parse(&name, 1).unwrap().label, label);
            let renamed = name.replace(EXTENSION, "_mine.tar.gz");
            for other in [format!("{name}.mine"), format!("old/{name}"), renamed, "ctl-backup_a_b.tar.gz".into()] {
                assert!(Listed::parse(&other, 1).is_none(), "{other}");
            }
        }
    }

    #[test]
    fn only_whole_backups_count_as_kept_and_those_of_a_namesake_stay() {
        let ours = |complete| label(Some("0a"), complete);
        let labels = [label(None, true), label(Some("ff"), true), ours(false), ours(true), ours(true), ours(false)];
        let listed = Vec::from_iter((0..).zip(labels).map(|(bytes, label)| Listed { name: "".into(), label, bytes }));
        let outdated = |new: Label| Vec::from_iter(new.outdates(&listed, 2).iter().map(|it| it.bytes));
        assert_eq!((outdated(ours(true)), outdated(ours(false))), (vec![3, 2], vec![]));
    }
}
