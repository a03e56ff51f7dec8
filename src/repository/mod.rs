//! Where things come from: provider releases, templates, and the Kubernetes programs. The only code that downloads.

mod backend;
pub mod bundle;
mod cache;
mod download;
mod github;
pub mod image;
mod metadata;
mod oci;
pub mod programs;
mod release;

use std::{cell::OnceCell, path::Path};

use anyhow::{Context, Result, ensure};
use url::Url;

use self::download::{Downloader, Get};
pub use self::{
    download::shown,
    metadata::Metadata,
    release::{Document, METADATA, Release, Repository},
};
use crate::{config::clusterctl::ClusterctlConfig, files, net};

/// The settings that every repository of one run shares.
pub struct Sources {
    pub config: ClusterctlConfig,
    bundle: Option<bundle::Opened>,
    offline: bool,
    /// Made on first use: loading the system's certificates would slow a run that needs none.
    downloader: OnceCell<Downloader>,
}

impl Sources {
    /// Reads `clusterctl.yaml` from its usual place, a path or a URL.
    pub async fn load(location: Option<&Path>, offline: bool) -> Result<Self> {
        let mut sources =
            Self { config: ClusterctlConfig::default(), bundle: None, offline, downloader: OnceCell::new() };
        sources.config = match location
            .and_then(Path::to_str)
            .filter(|text| text.starts_with("https://") || text.starts_with("http://"))
        {
            Some(url) => ClusterctlConfig::from_text(download::shown(url).as_ref(), &sources.download(url).await?)?,
            None => ClusterctlConfig::load(location)?,
        };
        Ok(sources)
    }

    /// Reads what `--from` names: `-`, a path, or a URL.
    pub async fn document(&self, location: &str) -> Result<Document> {
        let text = match Url::parse(location) {
            _ if location == "-" => files::read_text_from(std::io::stdin()).context("cannot read standard input")?,
            Err(_) => files::read_text(location.as_ref())?,
            Ok(url) if url.scheme() == "file" => {
                files::read_text(&url.to_file_path().ok().context("not an absolute path")?)?
            }
            Ok(url) if url.host_str() == Some(github::HOST) => github::document(self, &url).await?,
            Ok(url) => {
                ensure_is_private(&url)?;
                self.download(location).await?
            }
        };
        Ok(Document { source: download::shown(location), text })
    }

    /// A file that must have this SHA-256, and so may come from the cache.
    pub async fn pinned(&self, url: &str, sha256: &str) -> Result<Document> {
        let (source, key) = (download::shown(url), format!("sha256:{sha256}"));
        let bytes = match cache::get(&key).filter(|bytes| files::sha256(bytes) == sha256) {
            Some(bytes) => bytes,
            None => {
                ensure_is_private(&Url::parse(url).with_context(|| format!("{source} is not a URL"))?)?;
                let bytes = self
                    .downloader(url)?
                    .bytes(Get::plain(url))
                    .await?
                    .with_context(|| format!("{source} does not exist"))?;
                let found = files::sha256(&bytes);
                ensure!(
                    found == sha256,
                    "{source} has the SHA-256 {found}, not {sha256}; if you trust the new content, write its sum"
                );
                cache::put(&key, &bytes);
                bytes
            }
        };
        Ok(Document { source, text: files::decode(bytes)? })
    }

    async fn download(&self, url: &str) -> Result<String> {
        self.downloader(url)?.text(Get::plain(url)).await
    }

    pub fn ensure_online(&self, wanted: &str) -> Result<()> {
        ensure!(!self.offline, "{} is not in the cache, and --offline forbids asking for it", download::shown(wanted));
        Ok(())
    }

    fn downloader(&self, wanted: &str) -> Result<&Downloader> {
        self.ensure_online(wanted)?;
        match self.downloader.get() {
            Some(downloader) => Ok(downloader),
            None => Downloader::new().map(|new| self.downloader.get_or_init(|| new)),
        }
    }

    fn token(&self, name: &str) -> Option<String> {
        self.config.variable(name).filter(|token| !token.is_empty())
    }
}

/// What we fetch is applied with an administrator's rights, so nobody on the way may be able to change it.
fn ensure_is_private(url: &Url) -> Result<()> {
    let is_private =
        url.scheme() == "https" || (url.scheme() == "http" && url.host_str().is_some_and(net::is_loopback));
    ensure!(
        is_private,
        "{} is not an https URL; plain http is allowed only on loopback",
        download::shown(url.as_str())
    );
    Ok(())
}
