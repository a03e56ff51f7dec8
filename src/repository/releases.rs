//! A provider's releases, in a folder laid out as `BASE/LABEL/VERSION/FILE`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::metadata::Metadata;
use crate::{
    config::{clusterctl::ClusterctlConfig, provider::ProviderId, suggestion},
    files,
    manifest::capi::Contract,
    report,
    version::Version,
};

const METADATA: &str = "metadata.yaml";

pub struct Repository {
    /// Holds a folder for each version.
    folder: PathBuf,
    overrides: Option<PathBuf>,
    components_file: String,
    /// The version in the URL, unless that is `latest`.
    pub pinned: Option<Version>,
}

pub struct Release {
    pub version: Version,
    pub contract: Contract,
    /// Where the components came from, for messages.
    pub source: String,
    pub components: String,
}

impl Repository {
    pub fn open(config: &ClusterctlConfig, id: &ProviderId) -> Result<Self> {
        let file = config.describe();
        let layout = format!("/BASE/{id}/latest/{}-components.yaml", id.kind.flag());
        let Some(url) = config.repositories.get(id) else {
            let same_type =
                config.repositories.keys().filter(|known| known.kind == id.kind).map(|known| known.name.as_str());
            let hint = suggestion(&id.name, same_type)
                .map(|name| format!("did you mean `{name}`? If not, "))
                .unwrap_or_default();
            bail!(
                "no repository is known; {hint}add to `providers` in {file}: {{name: {}, type: {}, url: {layout}}}",
                id.name,
                id.kind.as_str()
            );
        };
        let path = match url::Url::parse(url) {
            Ok(url) => url.to_file_path().ok().filter(|_| url.scheme() == "file"),
            Err(_) => Some(PathBuf::from(url)).filter(|path| path.is_absolute()),
        };
        let path = path.with_context(|| format!("its url in {file} must be an absolute local path, as in {layout}"))?;
        let name = |path: &Path| Some(path.file_name()?.to_str()?.to_owned());
        let parts = || Some((name(&path)?, name(path.parent()?)?, path.parent()?.parent()?));
        let misshapen = || format!("its url in {file} must have the form {layout}, with `latest` or a version");
        let (components_file, version, folder) = parts().with_context(misshapen)?;
        ensure!(name(folder) == Some(id.to_string()), misshapen());
        Ok(Self {
            folder: folder.into(),
            overrides: config.overrides_folder.as_ref().map(|folder| folder.join(id.to_string())),
            components_file,
            pinned: (version != "latest").then(|| version.parse()).transpose().with_context(misshapen)?,
        })
    }

    /// Stable versions first, each group newest first.
    fn versions(&self) -> Result<Vec<Version>> {
        let folders = fs_err::read_dir(&self.folder)?.flatten().filter(|entry| entry.path().is_dir());
        let mut versions: Vec<Version> = folders.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
        versions.sort_by(|a, b| (b.is_stable(), b).cmp(&(a.is_stable(), a)));
        Ok(versions)
    }

    fn path(&self, version: &Version, file: &str) -> Option<PathBuf> {
        let folders = self.overrides.iter().chain([&self.folder]);
        let spellings =
            folders.flat_map(|folder| [version.to_string(), version.without_prefix()].map(|name| folder.join(name)));
        spellings.map(|folder| folder.join(file)).find(|path| path.is_file())
    }

    fn read(&self, version: &Version, file: &str) -> Result<(String, String)> {
        let Some(path) = self.path(version, file) else {
            let versions: Vec<String> = self.versions()?.iter().map(ToString::to_string).collect();
            bail!(
                "{} has no {version}/{file}; its versions are: {}",
                self.folder.display(),
                report::some_of(&versions, ", ")
            );
        };
        Ok((path.display().to_string(), files::read_text(&path)?))
    }

    fn contract(&self, version: &Version) -> Result<Contract> {
        let (source, text) = self.read(version, METADATA)?;
        Metadata::parse(&text).and_then(|metadata| metadata.contract(version)?.parse()).context(source)
    }

    pub fn release(&self, version: &Version) -> Result<Release> {
        let (source, components) = self.read(version, &self.components_file)?;
        Ok(Release { version: version.clone(), contract: self.contract(version)?, source, components })
    }

    /// The newest release that has its files and that a core of this contract accepts.
    pub fn latest(&self, core: Contract) -> Result<Release> {
        for version in self.versions()? {
            let folder = self.folder.display();
            match self.release(&version) {
                Ok(release) if core.accepts(release.contract) => return Ok(release),
                Ok(release) => {
                    report::info(format!("skipping {folder}/{version}: it needs contract {}", release.contract))
                }
                Err(error) => report::warn(format!("skipping {folder}/{version}: {error:#}")),
            }
        }
        bail!("{} has no release that works with contract {core}", self.folder.display())
    }
}
