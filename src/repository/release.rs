//! A provider's releases, whatever kind of repository holds them: overrides, the cache, and which one is the latest.

use std::{collections::BTreeMap, fs::Permissions, os::unix::fs::PermissionsExt, path::PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::{
    Sources,
    backend::Backend,
    bundle::{File, PinnedRelease},
    cache,
    download::{LARGEST_FILE, LARGEST_TEXT},
    shown,
};
use crate::{
    capi::Contract,
    config::{
        bundle::{Bundle, CERT_MANAGER},
        provider::ProviderId,
        suggestion,
    },
    files, report,
    version::Version,
    yaml,
};

pub const METADATA: &str = "metadata.yaml";
const METADATA_VERSION: &str = "clusterctl.cluster.x-k8s.io/v1alpha3";
/// How many releases without files `latest` looks past.
const MOST_SKIPPED: usize = 5;

pub struct Document {
    /// Where it came from, for messages.
    pub source: String,
    pub text: String,
}

pub struct Release {
    pub version: Version,
    pub contract: Contract,
    pub components: Document,
    /// The names that its images have in a bundle's own registry.
    pub relocations: BTreeMap<String, String>,
}

/// A release's `metadata.yaml`, which says what contract each of the provider's versions implements.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Metadata {
    api_version: String,
    #[serde(default)]
    kind: String,
    release_series: Vec<Series>,
}

#[derive(Deserialize)]
struct Series {
    #[serde(default)]
    major: u64,
    #[serde(default)]
    minor: u64,
    contract: String,
}

impl Metadata {
    pub fn parse(text: &str) -> Result<Self> {
        let metadata: Self = yaml::from_str(text)?;
        ensure!(metadata.api_version == METADATA_VERSION, "apiVersion must be {METADATA_VERSION}");
        ensure!(matches!(metadata.kind.as_str(), "" | "Metadata"), "kind must be Metadata");
        Ok(metadata)
    }

    pub fn contract(&self, version: &Version) -> Result<&str> {
        let (major, minor) = version.series();
        let series = self.release_series.iter().find(|series| (series.major, series.minor) == (major, minor));
        Ok(&series.with_context(|| format!("releaseSeries has no entry for {major}.{minor}; add one"))?.contract)
    }
}

pub struct Repository<'a> {
    sources: &'a Sources,
    backend: Backend,
    /// The URL less its version and file.
    base: String,
    overrides: Option<PathBuf>,
    tags_have_prefix: bool,
    pub components_file: String,
    /// The version in the URL, unless that is `latest`.
    pub pinned: Option<Version>,
    pub(super) bundled: Option<PinnedRelease<'a>>,
}

impl Sources {
    pub fn repository(&self, id: &ProviderId) -> Result<Repository<'_>> {
        self.bundled_repository(&id.to_string())?.map_or_else(|| self.configured_repository(id), Ok)
    }

    pub fn cert_manager_repository(&self) -> Result<Repository<'_>> {
        self.bundled_repository(CERT_MANAGER)?
            .map_or_else(|| self.repository_at(&self.config.cert_manager.url, CERT_MANAGER), Ok)
    }

    /// For a release that is installed already, which a bundle need not hold.
    pub fn repository_with(&self, id: &ProviderId, version: &Version) -> Result<Repository<'_>> {
        match self.bundle().and_then(|bundle| bundle.pin(&id.to_string())) {
            Some(pin) if pin.version == *version => self.repository(id),
            _ => self.configured_repository(id),
        }
    }

    fn configured_repository(&self, id: &ProviderId) -> Result<Repository<'_>> {
        let known = self.config.repositories()?;
        let file = self.config.describe();
        let Some(url) = known.get(id) else {
            let same_type = known.keys().filter(|known| known.kind == id.kind).map(|known| known.name.as_str());
            let hint = suggestion(&id.name, same_type)
                .map(|name| format!("did you mean `{name}`? If not, "))
                .unwrap_or_default();
            bail!(
                "no repository is known; {hint}add to `providers` in {file}: {{name: {}, type: {}, url: URL}}",
                id.name,
                id.kind.as_str()
            );
        };
        self.repository_at(url, &id.to_string())
    }

    fn repository_at(&self, url: &str, label: &str) -> Result<Repository<'_>> {
        self.open_repository(url, label)
            .with_context(|| format!("its url {} in {} is not usable", shown(url), self.config.describe()))
    }

    pub(super) fn open_repository(&self, url: &str, label: &str) -> Result<Repository<'_>> {
        // GitHub's own pages give this form.
        let url = url.replacen("/releases/latest/download/", "/releases/latest/", 1);
        let [components_file, tag, base] = url.rsplitn(3, '/').collect::<Vec<_>>()[..] else {
            bail!("it must end in /VERSION/FILE")
        };
        let pinned = (tag != "latest").then(|| tag.parse()).transpose();
        Ok(Repository {
            bundled: None,
            sources: self,
            backend: Backend::parse(base, label)?,
            base: base.into(),
            overrides: self.config.overrides_folder.as_ref().map(|folder| folder.join(label)),
            tags_have_prefix: !tag.starts_with(|first: char| first.is_ascii_digit()) || base.starts_with('/'),
            components_file: components_file.into(),
            pinned: pinned.context("it must end in /VERSION/FILE or /latest/FILE")?,
        })
    }
}

impl Repository<'_> {
    pub fn location(&self) -> String {
        match &self.bundled {
            Some(PinnedRelease { opened, label, .. }) => format!("{label} in bundle {}", opened.path.display()),
            None => shown(&self.base),
        }
    }

    /// A release's URL, with no password in it.
    pub fn source(&self, version: &Version) -> String {
        format!("{}/{}/{}", shown(&self.base), self.tag(version), self.components_file)
    }

    fn tag(&self, version: &Version) -> String {
        if self.tags_have_prefix { version.to_string() } else { version.without_prefix() }
    }

    pub(super) fn origin(&self, version: &Version, name: &str) -> String {
        format!("{}/{}/{name}", self.base, self.tag(version))
    }

    pub(super) fn is_local(&self) -> bool {
        matches!(self.backend, Backend::Local(_))
    }

    /// Newest first. With `--offline`, those that are in the cache.
    pub async fn versions(&self) -> Result<Vec<Version>> {
        let key = format!("versions of {}", self.base);
        let tags = match &self.backend {
            _ if self.bundled.is_some() => Vec::new(),
            Backend::Local(_) | Backend::Https(_) => self.backend.tags(self.sources).await?,
            _ if self.sources.is_offline()
                && let Some(list) = cache::get(&key) =>
            {
                let is_cached =
                    |tag: &&str| cache::get(&format!("{}/{tag}/{}", self.base, self.components_file)).is_some();
                files::decode(list)?.lines().filter(is_cached).map(str::to_owned).collect()
            }
            _ => {
                self.sources.ensure_online(&format!("the list of {key}"))?;
                let tags = self.backend.tags(self.sources).await?;
                cache::put(&key, tags.join("\n").as_bytes());
                tags
            }
        };
        let unlisted = if tags.is_empty() { self.pinned.clone() } else { None };
        let mut versions: Vec<Version> = tags.iter().filter_map(|tag| tag.parse().ok()).chain(unlisted).collect();
        versions.sort_by(|a, b| b.cmp(a));
        versions.dedup();
        Ok(versions)
    }

    pub async fn file_names(&self, version: &Version) -> Result<Vec<String>> {
        match &self.bundled {
            Some(pinned) => Ok(pinned.pin.files.keys().cloned().collect()),
            None => self.backend.file_names(self.sources, &self.tag(version)).await,
        }
    }

    pub async fn file(&self, version: &Version, name: &str) -> Result<Option<Document>> {
        let Some(File { source, content }) = self.raw_file(version, name).await? else { return Ok(None) };
        Ok(Some(Document { text: files::decode(content).context(source.clone())?, source }))
    }

    /// A release never changes, so a file that is in the cache costs no request.
    pub async fn raw_file(&self, version: &Version, name: &str) -> Result<Option<File>> {
        if let Some(pinned) = &self.bundled {
            return self.pinned_file(pinned, version, name).await;
        }
        let origin = self.origin(version, name);
        Ok(match self.overriding(version, name)? {
            Some(file) => Some(file),
            None if self.is_local() => self.fetch(version, name).await?,
            None if let Some(content) = cache::get(&origin) => Some(File { source: shown(&origin), content }),
            None => self.fetch(version, name).await?.inspect(|file| cache::put(&origin, &file.content)),
        })
    }

    /// The file of that name in the overrides folder.
    pub fn overriding(&self, version: &Version, name: &str) -> Result<Option<File>> {
        let path = self.overrides.as_ref().map(|folder| folder.join(version.to_string()).join(name));
        let read = |path: PathBuf| Ok(File { content: files::read_bytes(&path)?, source: path.display().to_string() });
        path.filter(|path| path.is_file()).map(read).transpose()
    }

    pub(super) async fn fetch(&self, version: &Version, name: &str) -> Result<Option<File>> {
        let origin = self.origin(version, name);
        if !self.is_local() {
            self.sources.ensure_online(&origin)?;
        }
        let content = self.backend.file(self.sources, &self.tag(version), name, LARGEST_TEXT).await?;
        Ok(content.map(|content| File { source: shown(&origin), content }))
    }

    /// A program that the release has beside its manifests, from the cache if it is there.
    pub async fn program(&self, version: &Version, name: &str) -> Result<Option<PathBuf>> {
        let origin = self.origin(version, name);
        let path = cache::folder()?.join("controllers").join(files::sha256(&origin)).join(name);
        if self.bundled.is_some() || self.sources.is_offline() && !self.is_local() && !path.is_file() {
            return Ok(None);
        }
        if self.is_local() || !path.is_file() {
            let content = self.backend.file(self.sources, &self.tag(version), name, LARGEST_FILE).await?;
            let Some(content) = content else { return Ok(None) };
            files::write_private(&path, content)?;
        }
        fs_err::set_permissions(&path, Permissions::from_mode(0o700))?;
        Ok(Some(path))
    }

    fn assemble(&self, version: &Version, contract: Contract, components: Document) -> Release {
        let relocations = self.sources.bundle().map(Bundle::relocations).unwrap_or_default();
        Release { version: version.clone(), contract, components, relocations }
    }

    pub async fn required_file(&self, version: &Version, name: &str) -> Result<Document> {
        if let Some(document) = self.file(version, name).await? {
            return Ok(document);
        }
        let hint = match self.backend {
            _ if self.bundled.is_some() => "; make the bundle again, naming it with --template".into(),
            Backend::Local(_) => format!(
                "; its versions are: {}",
                report::some_of(&Vec::from_iter(self.versions().await?.iter().map(ToString::to_string)), ", ")
            ),
            Backend::GitHub(_) => "; check the version, and for a private repository set GITHUB_TOKEN".into(),
            _ => "; check the version".into(),
        };
        bail!("{} has no {version}/{name}{hint}", self.location())
    }

    pub async fn metadata(&self, version: &Version) -> Result<Option<Metadata>> {
        self.file(version, METADATA).await?.map(|file| Metadata::parse(&file.text).context(file.source)).transpose()
    }

    pub async fn contract(&self, version: &Version) -> Result<Contract> {
        let file = self.required_file(version, METADATA).await?;
        Metadata::parse(&file.text).and_then(|metadata| metadata.contract(version)?.parse()).context(file.source)
    }

    pub async fn release(&self, version: &Version) -> Result<Release> {
        let (components, contract) =
            tokio::try_join!(self.required_file(version, &self.components_file), self.contract(version))?;
        Ok(self.assemble(version, contract, components))
    }

    /// The release of the wanted version, or else of the pinned one, or else the latest.
    pub async fn choose(&self, wanted: Option<&Version>, core: Contract) -> Result<Release> {
        match wanted.or(self.pinned.as_ref()) {
            Some(version) => self.release(version).await,
            None => self.latest(core).await,
        }
    }

    /// The newest release that a core of this contract accepts. Pre-releases count only if there is no other.
    pub async fn latest(&self, core: Contract) -> Result<Release> {
        let mut versions = self.versions().await?;
        versions.sort_by_key(|version| !version.is_stable());
        let found = self.first_installable(&versions, |contract| core.accepts(contract)).await?;
        let remedy = if versions.is_empty() {
            "lists no version; name one, as in NAME:VERSION".into()
        } else {
            format!("has no release that works with contract {core}")
        };
        found.with_context(|| format!("{} {remedy}", self.location()))
    }

    /// The first of `versions` that has its files, which a new tag may not have yet, and a wanted contract.
    pub async fn first_installable(
        &self,
        versions: &[Version],
        wanted: impl Fn(Contract) -> bool,
    ) -> Result<Option<Release>> {
        let is_wanted = |metadata: &Metadata, version| {
            metadata.contract(version).map(|contract| contract.parse().is_ok_and(&wanted))
        };
        let mut newest = None::<Metadata>;
        let mut skipped = 0;
        for version in versions {
            // One metadata file tells the contracts of all older series, which spares a request for each.
            if newest.as_ref().is_some_and(|newest| matches!(is_wanted(newest, version), Ok(false))) {
                continue;
            }
            let flaw = match self.metadata(version).await? {
                None => format!("it has no {METADATA}"),
                Some(metadata) => match is_wanted(&metadata, version) {
                    Err(error) => format!("{error:#}"),
                    Ok(false) => {
                        newest = Some(metadata);
                        continue;
                    }
                    Ok(true) => match self.file(version, &self.components_file).await? {
                        Some(components) => {
                            return Ok(Some(self.assemble(version, metadata.contract(version)?.parse()?, components)));
                        }
                        None => format!("it has no {}", self.components_file),
                    },
                },
            };
            report::warn(format!("skipping {}/{version}: {flaw}", self.location()));
            skipped += 1;
            if skipped == MOST_SKIPPED {
                break;
            }
        }
        Ok(None)
    }
}
