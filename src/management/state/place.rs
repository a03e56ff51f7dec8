//! Where a cluster's state is. It has one, whichever way a command names it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use futures::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};

use super::{metadata_in, versions};
use crate::{
    config::install::state::{BucketUrl, State},
    exit::Exit,
    files,
    management::assets::Metadata,
    storage::{self, Bucket},
};

const FORMAT_VERSION: u64 = 1;
const AT_ONCE: usize = 8;

/// Where the state of a cluster goes that has none yet.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Layout {
    /// At the URL itself, unless other clusters have theirs below that.
    #[default]
    OfOneCluster,
    /// At `URL/NAME`.
    OfFleet,
}

async fn has_state(bucket: &Bucket) -> Result<bool> {
    Ok(versions::highest(bucket).await? > 0 || storage::saved_version(bucket).await? > Some(0))
}

async fn is_prefix_of_fleet(bucket: &Bucket) -> Result<bool> {
    let looks = stream::iter(bucket.folders().await?).map(async |name| has_state(&bucket.join(&name)).await);
    looks.buffer_unordered(AT_ONCE).try_any(std::future::ready).await
}

pub async fn metadata_at(url: &BucketUrl) -> Result<Option<Metadata>> {
    let version = super::read_unlocked(url, None).await?;
    version.map(|version| metadata_in(&version.entries)).transpose()
}

/// The state of that cluster, if it has not been destroyed.
pub async fn find_living(settings: &State, name: &str) -> Result<Option<BucketUrl>> {
    let url = locate(settings, name, Layout::OfOneCluster).await?;
    Ok(metadata_at(&url).await?.filter(|it| it.name == name && !it.destroyed).map(|_| url))
}

/// The URL of `settings`, or `URL/NAME`: whichever has the cluster.
pub async fn locate(settings: &State, name: &str, layout: Layout) -> Result<BucketUrl> {
    let given = Bucket::open(&settings.url)?;
    let below = given.join(name);
    let (is_at_url, is_below) = tokio::try_join!(has_state(&given), has_state(&below))?;
    if !is_at_url {
        let goes_below = is_below || layout == Layout::OfFleet || is_prefix_of_fleet(&given).await?;
        return Ok(if goes_below { below.url } else { given.url });
    }
    if !is_below && layout == Layout::OfOneCluster {
        return Ok(given.url);
    }
    let found = metadata_at(&given.url).await;
    let found = found.with_context(|| format!("cannot tell whether {} is the state of cluster {name}", given.url))?;
    let Some(found) = found.filter(|metadata| metadata.name == name) else { return Ok(below.url) };
    if !is_below {
        return Ok(given.url);
    }
    if found.destroyed {
        return Ok(below.url);
    }
    if metadata_at(&below.url).await?.is_none_or(|other| other.destroyed) {
        return Ok(given.url);
    }
    Err(Exit::Invalid.error(format!(
        "{} and {} each hold a cluster {name}; destroy the one that is not wanted, with `ctl destroy --state URL` and no file",
        given.url, below.url
    )))
}

/// This user's note of the `--state` that an install-config was used with, for a later run that forgets the flag.
pub struct Note {
    pub file: PathBuf,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Noted {
    format_version: u64,
    url: String,
}

impl Note {
    /// `None` for an install-config that is no file, or a user who has no home folder.
    pub fn of(install_config: &Path, cluster: &str) -> Option<Self> {
        let path = install_config.canonicalize().ok().filter(|path| path.is_file())?;
        let folder = etcetera::choose_base_strategy().ok()?.state_dir()?.join("ctl/remote-state");
        let hash = files::sha256(path.as_os_str().as_encoded_bytes());
        Some(Self { file: folder.join(format!("{cluster}-{}.json", &hash[..16])) })
    }

    pub fn read(&self) -> Result<Option<BucketUrl>> {
        let noted: Option<Noted> = files::read_stored(&self.file, FORMAT_VERSION)?;
        noted.map(|noted| noted.url.parse().map_err(anyhow::Error::msg)).transpose()
    }

    pub fn write(&self, url: &BucketUrl) -> Result<()> {
        let noted = Noted { format_version: FORMAT_VERSION, url: url.to_string() };
        files::write_private(&self.file, serde_json::to_vec(&noted)?)
    }

    /// It leaves a note of another place.
    pub fn forget(&self, url: &BucketUrl) -> Result<()> {
        if self.read()?.as_ref() == Some(url) { files::remove(&self.file) } else { Ok(()) }
    }
}

/// The state at a URL, and that of each cluster below it.
pub async fn all_below(url: &BucketUrl) -> Result<Vec<BucketUrl>> {
    let prefix = Bucket::open(url)?;
    let folders = prefix.folders().await?;
    let mut found = Vec::new();
    for bucket in [prefix.clone()].into_iter().chain(folders.iter().map(|name| prefix.join(name))) {
        if versions::highest(&bucket).await? > 0 {
            found.push(bucket.url);
        }
    }
    Ok(found)
}

#[cfg(test)]
#[test]
fn the_released_format_opens_whole() {
    files::assert_opens_whole::<Noted>("state-note.json", FORMAT_VERSION);
}
