//! Where things come from: provider releases, templates, and the Kubernetes programs. The only code that downloads.

mod backend;
pub mod bundle;
mod cache;
pub mod charts;
mod download;
mod github;
pub mod image;
pub mod install_config;
mod kustomize;
mod oci;
mod pinned;
pub mod programs;
mod registry;
mod release;

use std::{cell::RefCell, collections::BTreeMap, path::Path, rc::Rc};

use anyhow::{Context, Result, ensure};
use tokio::sync::OnceCell;
use url::Url;

use self::download::{Downloader, Get};
pub use self::{
    download::Connectivity,
    release::{Document, METADATA, Metadata, Release, Repository},
};
pub use crate::net::shown;
use crate::{config::clusterctl::ClusterctlConfig, files};

/// The settings that every repository of one run shares.
pub struct Sources {
    pub config: ClusterctlConfig,
    bundle: Option<bundle::OpenBundle>,
    downloader: Downloader,
    helm: OnceCell<programs::Helm>,
    /// By title.
    charts: RefCell<BTreeMap<String, Rc<ChartArchive>>>,
}

type ChartArchive = OnceCell<Rc<Vec<u8>>>;

impl Sources {
    /// Reads `clusterctl.yaml` from its usual place, a path or a URL.
    pub async fn load(location: Option<&Path>, connectivity: Connectivity) -> Result<Self> {
        let downloader = Downloader::new(connectivity);
        let is_url = |text: &&str| text.starts_with("https://") || text.starts_with("http://");
        let config = match location.and_then(Path::to_str).filter(is_url) {
            Some(url) => ClusterctlConfig::from_text(shown(url).as_ref(), &downloader.text(Get::plain(url)).await?)?,
            None => ClusterctlConfig::load(location)?,
        };
        Ok(Self { config, bundle: None, downloader, helm: OnceCell::new(), charts: RefCell::default() })
    }

    /// Reads what `--from` names: `-`, a path, or a URL.
    pub async fn document(&self, location: &str) -> Result<Document> {
        let text = match Url::parse(location) {
            _ if location == "-" => files::read_text_from(std::io::stdin()).context("cannot read standard input")?,
            Err(_) => self.manifest_text(location.as_ref()).await?,
            Ok(url) if url.scheme() == "file" => {
                files::read_text(&url.to_file_path().ok().context("not an absolute path")?)?
            }
            Ok(url) if url.host_str() == Some(github::HOST) => github::document(self, &url).await?,
            Ok(_) => self.downloader.text(Get::plain(location)).await?,
        };
        Ok(Document { source: shown(location), text })
    }

    /// A file that must have this SHA-256, and so may come from the bundle's archive or the cache.
    pub async fn pinned(&self, url: &str, sha256: &str) -> Result<Vec<u8>> {
        let source = shown(url);
        let key = format!("sha256:{sha256}");
        let archive = self.bundle.as_ref().and_then(|opened| opened.archive.as_ref());
        let archived = archive.map(|archive| archive.read(&bundle::place_of_manifest(sha256))).transpose()?.flatten();
        if let Some(bytes) = archived.or_else(|| cache::get(&key)).filter(|bytes| files::sha256(bytes) == sha256) {
            return Ok(bytes);
        }
        let bytes =
            self.downloader.bytes(Get::plain(url)).await?.with_context(|| format!("{source} does not exist"))?;
        let found = files::sha256(&bytes);
        ensure!(
            found == sha256,
            "{source} has the SHA-256 {found}, not {sha256}; if you trust the new content, write its sum"
        );
        cache::put(&key, &bytes);
        Ok(bytes)
    }

    pub fn ensure_online(&self, wanted: &str) -> Result<()> {
        self.downloader.ensure_online(wanted)
    }

    fn is_offline(&self) -> bool {
        self.downloader.connectivity == Connectivity::Offline
    }

    fn token(&self, name: &str) -> Option<String> {
        self.config.variable(name).filter(|token| !token.is_empty())
    }
}
