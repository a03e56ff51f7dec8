//! Where backups are kept: a folder, or a prefix in an object store. Their names say of what and of when they are.

use std::{fmt, path::PathBuf, str::FromStr};

use anyhow::{Context, Result, bail, ensure};
use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use serde::Serialize;

use crate::{
    config::install::{state::BucketUrl, visible_entries},
    files,
    manifest::ObjectId,
    storage::{Bucket, Bytes, archive::LARGEST},
};

const PREFIX: &str = "ctl-backup_";
const TIME: &str = "%Y%m%dT%H%M%S%.3fZ";
const EXTENSION: &str = ".tar.gz";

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

#[derive(Serialize)]
pub struct Listed {
    pub name: String,
    pub of: String,
    pub created: Timestamp,
    pub bytes: u64,
}

/// What a backup's name says that it is of.
pub fn subject_of(cluster: Option<&ObjectId>, plane_uid: Option<&str>) -> String {
    match cluster {
        Some(cluster) => format!("{}.{}", cluster.namespace, cluster.name),
        None => format!("management-{}", plane_uid.and_then(|uid| uid.get(..8)).unwrap_or("cluster")),
    }
}

impl Listed {
    fn parse(name: &str, bytes: u64) -> Option<Self> {
        let stem = name.strip_prefix(PREFIX)?.trim_end_matches(".age").strip_suffix(EXTENSION)?;
        let (of, time) = stem.split_once('_').filter(|_| !name.contains('/'))?;
        let created = DateTime::strptime(TIME, time).ok()?.to_zoned(TimeZone::UTC).ok()?.timestamp();
        Some(Self { name: name.into(), of: of.into(), created, bytes })
    }
}

impl FromStr for Place {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (parent, last) = text.rsplit_once('/').unwrap_or((".", text));
        let is_file = last.ends_with(".age") || last.ends_with(EXTENSION) || std::path::Path::new(text).is_file();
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
    pub fn for_new(&self, subject: &str, created: Timestamp, suffix: &str) -> Self {
        let named = || format!("{PREFIX}{subject}_{}{EXTENSION}{suffix}", created.strftime(TIME));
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
        listed.sort_by_key(|backup| backup.created);
        Ok(listed)
    }

    pub fn is_missing_folder(&self) -> bool {
        matches!(&self.folder, Folder::Local(folder) if !folder.exists())
    }

    /// Itself if it is a file, and else the newest backup in it. Among those of several things, `preferred` must decide.
    pub async fn newest(&self, preferred: Option<&str>) -> Result<Self> {
        if self.file.is_some() {
            return Ok(self.clone());
        }
        let mut listed = self.list().await?;
        if let Some(last) =
            listed.iter().rfind(|backup| Some(backup.of.as_str()) == preferred).map(|backup| backup.created)
        {
            // A later one of a management cluster may have that cluster too.
            listed.retain(|it| Some(it.of.as_str()) == preferred || it.created > last && !it.of.contains('.'));
        }
        let newest = listed.last().with_context(|| format!("{self} holds no backup"))?;
        if let Some(other) = listed.iter().find(|other| other.of != newest.of) {
            bail!(
                "{self} holds backups of {} and of {}; give the file that `ctl backup list` shows",
                newest.of,
                other.of
            );
        }
        Ok(self.with(&newest.name))
    }

    fn name(&self) -> Result<&str> {
        self.file.as_deref().with_context(|| format!("{self} is no file"))
    }

    pub async fn read(&self) -> Result<Bytes> {
        match &self.folder {
            Folder::Local(folder) => {
                let path = folder.join(self.name()?);
                let found = fs_err::metadata(&path)?;
                ensure!(
                    found.is_file() && found.len() < LARGEST,
                    "it is no file below the limit of {} GiB",
                    LARGEST >> 30
                );
                Ok(fs_err::read(path)?.into())
            }
            Folder::Remote(url) => Ok(Bucket::open(url)?.get(self.name()?).await?.context("it does not exist")?.0),
        }
    }

    /// It replaces nothing, and reads back what it has written.
    pub async fn write(&self, content: Bytes) -> Result<()> {
        let is_written = match &self.folder {
            Folder::Local(folder) => {
                let path = folder.join(self.name()?);
                (!path.exists()).then(|| files::write_private(&path, &content)).transpose()?.is_some()
            }
            Folder::Remote(url) => Bucket::open(url)?.put(self.name()?, content.clone(), None).await?.is_some(),
        };
        ensure!(is_written, "{self} exists; choose another name, or give a folder");
        ensure!(self.read().await? == content, "{self} reads back other than it was written");
        Ok(())
    }

    pub async fn delete(&self) -> Result<()> {
        match &self.folder {
            Folder::Local(folder) => Ok(fs_err::remove_file(folder.join(self.name()?))?),
            Folder::Remote(url) => Bucket::open(url)?.delete(self.name()?).await,
        }
    }
}

#[cfg(test)]
#[test]
fn only_the_names_that_ctl_gives_are_listed() {
    let created = "2026-01-02T03:04:05.5Z".parse().unwrap();
    let name = "s3://a/b/".parse::<Place>().unwrap().for_new("a.demo", created, ".age").file.unwrap();
    let listed = Listed::parse(&name, 1).unwrap();
    assert_eq!((listed.of.as_str(), listed.created), ("a.demo", created));
    for other in [format!("{name}.mine"), format!("old/{name}"), "ctl-backup_a_b.tar.gz".into()] {
        assert!(Listed::parse(&other, 1).is_none(), "{other}");
    }
}
