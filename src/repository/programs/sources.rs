//! Where a package comes from: a bundle that pins it, or the cache, which downloads fill.

use std::{
    collections::BTreeMap,
    fs::Permissions,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, ensure};

use super::{Package, find_all, search_folders};
use crate::{
    config::bundle::{PackageName, ProgramPin},
    exit::Exit,
    files,
    process::os,
    report,
    repository::{Connectivity, Sources, bundle::archive::Archive, cache, download::Get, image::host_architecture},
    version::Version,
};

/// The part of [`Sources`] that a controller takes along.
#[derive(Clone)]
pub struct ProgramSources {
    connectivity: Connectivity,
    pins: Vec<ProgramPin>,
    archive: Option<Arc<Archive>>,
}

impl From<Connectivity> for ProgramSources {
    fn from(connectivity: Connectivity) -> Self {
        Self { connectivity, pins: Vec::new(), archive: None }
    }
}

impl Sources {
    /// The newest patch release of a minor version.
    pub async fn newest_kubernetes(&self, (major, minor): (u64, u64)) -> Result<Version> {
        let package = PackageName::Kubernetes;
        let base = package.mirror().unwrap_or_else(|| package.source().1.into());
        let url = format!("{}/stable-{major}.{minor}.txt", base.trim_end_matches('/'));
        let version: Version = self.downloader.text(Get::plain(&url)).await?.trim().parse()?;
        ensure!(version.series() == (major, minor), "{} names {version}", crate::net::shown(&url));
        Ok(version)
    }

    pub fn programs(&self) -> ProgramSources {
        ProgramSources {
            connectivity: self.downloader.connectivity,
            pins: self.bundle().map(|bundle| bundle.programs.clone()).unwrap_or_default(),
            archive: self.bundle.as_ref().and_then(|opened| opened.archive.clone()),
        }
    }
}

/// Where a bundle's archive keeps a program.
pub fn place_of(sha256: &str) -> String {
    format!("programs/{sha256}")
}

impl ProgramSources {
    /// Without a version, or for a package that does not follow Kubernetes, whichever the bundle has.
    fn pin_for(&self, name: PackageName, version: Option<&Version>, architecture: Option<&str>) -> Option<&ProgramPin> {
        let architecture = architecture.or(os::IS_LINUX.then(host_architecture))?;
        let version = if name.fixed_version().is_none() { version } else { None };
        let pins = self.pins.iter().filter(|pin| pin.name == name && pin.architecture == architecture);
        pins.filter(|pin| version.is_none_or(|version| pin.version == *version)).max_by_key(|pin| &pin.version)
    }

    /// The version in which the bundle has a package for this host.
    pub(super) fn pinned_version(&self, name: PackageName, wanted: Option<&Version>) -> Option<&Version> {
        self.pin_for(name, wanted, None).map(|pin| &pin.version)
    }

    /// A package's only program: the bundle's, or else the user's own, or else the cache's.
    pub async fn program(&self, name: PackageName) -> Result<PathBuf> {
        self.fitting_program(name, async |_| true).await
    }

    /// Like [`Self::program`], but passes over those of the user's own that do not fit.
    pub(super) async fn fitting_program(
        &self,
        name: PackageName,
        fits: impl AsyncFn(&Path) -> bool,
    ) -> Result<PathBuf> {
        let pinned = self.pinned_version(name, None);
        let file = name.programs()[0];
        let folders = if pinned.is_none() { search_folders() } else { Vec::new() };
        for own in Vec::from_iter(find_all(&folders, file)) {
            if fits(&own).await {
                return Ok(own);
            }
        }
        Ok(self.folder(&Package::new(name, pinned.unwrap_or(&super::DEFAULT_VERSION))).await?.join(file))
    }

    /// The folder that holds a package's programs.
    pub async fn folder(&self, package: &Package) -> Result<PathBuf> {
        match self.pin_for(package.name, Some(&package.version), package.architecture.as_deref()) {
            Some(pin) => self.pinned_folder(pin).await,
            None => self.cached(package).await,
        }
    }

    pub async fn pin(&self, package: &Package) -> Result<ProgramPin> {
        let files = sums_in(&self.folder(package).await?, package.name)?;
        let architecture = package.architecture.clone().unwrap_or_else(|| host_architecture().into());
        Ok(ProgramPin { name: package.name, version: package.version.clone(), architecture, files })
    }

    pub async fn pinned_folder(&self, pin: &ProgramPin) -> Result<PathBuf> {
        let package = Package::from(pin);
        let folder = match &self.archive {
            // Apart from the downloads, which it must not replace.
            Some(archive) => {
                let name = format!("{package}-{}", &files::sha256(serde_json::to_string(&pin.files)?)[..16]);
                fill(&name, pin.name, async |staging| unpack(archive, pin, &staging.join("bin"))).await?
            }
            None => self.cached(&package).await?,
        };
        if sums_in(&folder, pin.name)?.iter().any(|(name, sum)| pin.files.get(name) != Some(sum)) {
            let remedy = "delete that folder, or if you trust it, make a new bundle";
            return Err(Exit::Invalid
                .error(format!("{} is not the {package} that the bundle pins; {remedy}", folder.display())));
        }
        Ok(folder)
    }

    /// Checks the programs in the bundle's archive, and without one those of their source.
    pub async fn verify(&self, pin: &ProgramPin) -> Result<()> {
        let Some(archive) = &self.archive else { return self.pinned_folder(pin).await.map(drop) };
        pin.files.iter().try_for_each(|(name, sum)| copy_out(archive, name, sum, std::io::sink()))
    }

    async fn cached(&self, package: &Package) -> Result<PathBuf> {
        let fetch = async |staging: &Path| {
            ensure!(
                self.connectivity == Connectivity::Online,
                "{package} is neither on PATH nor in the cache, and --offline forbids getting it"
            );
            let (mirror, _) = package.name.source();
            let place = match package.architecture {
                Some(_) => format!("in {}", staging.with_file_name(package.to_string()).join("bin").display()),
                None => "on PATH or in KUBEBUILDER_ASSETS".into(),
            };
            let fetched = package.fetch(staging).await;
            fetched.with_context(|| format!("cannot get {package}; put its programs {place}, or set {mirror}"))
        };
        fill(&package.to_string(), package.name, fetch).await
    }
}

fn sums_in(folder: &Path, package: PackageName) -> Result<BTreeMap<String, String>> {
    let sum = |name: &str| files::copy_and_hash(fs_err::File::open(folder.join(name))?, std::io::sink());
    package.programs().iter().map(|name| Ok(((*name).to_owned(), sum(name)?))).collect()
}

fn copy_out(archive: &Archive, name: &str, sum: &str, sink: impl std::io::Write) -> Result<()> {
    let found = archive.reader(&place_of(sum))?.map(|reader| files::copy_and_hash(reader, sink)).transpose()?;
    if found.as_deref() == Some(sum) {
        return Ok(());
    }
    Err(Exit::Invalid.error(format!("in the bundle's archive, {name} is missing or has changed; export it again")))
}

fn unpack(archive: &Archive, pin: &ProgramPin, bin: &Path) -> Result<()> {
    fs_err::create_dir_all(bin)?;
    for (name, sum) in &pin.files {
        let file = fs_err::File::create(bin.join(name))?;
        copy_out(archive, name, sum, &file)?;
        file.set_permissions(Permissions::from_mode(0o755))?;
        file.sync_all()?;
    }
    Ok(())
}

/// Returns the programs' folder in the cache. If that lacks one, `get` leaves them all in `bin` of a staging folder.
async fn fill(name: &str, package: PackageName, get: impl AsyncFnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let cache = cache::folder()?.join("programs");
    let home = cache.join(name);
    let is_whole = || package.programs().iter().all(|name| home.join("bin").join(name).is_file());
    if !is_whole() {
        fs_err::create_dir_all(&cache)?;
        let _lock = loop {
            match files::try_lock(&cache)? {
                Some(lock) => break lock,
                None => report::pending("another ctl is filling the cache"),
            }
            tokio::time::sleep(Duration::from_millis(200)).await;
        };
        if !is_whole() {
            // The folder appears whole or not at all.
            let staging = cache.join("staging");
            files::remove(&staging)?;
            let got = get(&staging).await;
            let placed = got.and_then(|()| files::remove(&home)).and_then(|()| Ok(fs_err::rename(&staging, &home)?));
            files::remove(&staging)?;
            placed?;
        }
    }
    Ok(home.join("bin"))
}
