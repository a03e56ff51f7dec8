//! A bundle in use: it stands between a run and the repositories, and lets only its own bytes through.

pub mod archive;

use std::{
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};

use self::archive::Archive;
use super::{Repository, Sources, cache, release::File, shown};
use crate::{
    config::bundle::{Bundle, CERT_MANAGER, Pin},
    exit::{Exit, OrExit},
    files, report,
    version::Version,
};

/// The bundle's own file in an archive.
pub const FILE: &str = "bundle.yaml";

pub struct OpenBundle {
    pub path: PathBuf,
    pub bundle: Bundle,
    pub archive: Option<Arc<Archive>>,
}

/// A release that a repository is held to.
#[derive(Clone)]
pub(super) struct PinnedRelease<'a> {
    pub opened: &'a OpenBundle,
    pub label: String,
    pub pin: &'a Pin,
}

/// Where an archive keeps a release's file. Unpacked, `providers/` is a local repository.
pub fn place_of(label: &str, version: &Version, name: &str) -> String {
    format!("providers/{label}/{version}/{name}")
}

/// Where an archive keeps an add-on's downloaded manifest.
pub fn place_of_manifest(sha256: &str) -> String {
    format!("manifests/{sha256}")
}

impl OpenBundle {
    /// Reads a bundle's file or archive, or standard input for `-`. An archive's manifests are all checked at once.
    fn read(path: &Path) -> Result<Self> {
        let read = || {
            let mut file = std::fs::File::open(if path == Path::new("-") { Path::new("/dev/stdin") } else { path })?;
            let mut head = Vec::new();
            (&mut file).take(512).read_to_end(&mut head)?;
            if !archive::is_archive(&head) {
                return Ok((files::read_text_from(head.chain(file))?, None));
            }
            let archive = Archive::open(&head, file).context("it is not a sound archive; export it again")?;
            let text =
                archive.read(FILE)?.with_context(|| format!("it has no {FILE}; `ctl bundle export` makes one"))?;
            anyhow::Ok((files::decode(text)?, Some(archive.into())))
        };
        let (text, archive) = read().with_context(|| format!("cannot read bundle {}", path.display()))?;
        let opened = Self { bundle: Bundle::parse(path, &text)?, path: path.into(), archive };
        for (label, pin) in opened.bundle.pins() {
            let pinned = PinnedRelease { opened: &opened, label, pin };
            pin.files.keys().try_for_each(|name| pinned.archived(name).map(drop))?;
        }
        Ok(opened)
    }
}

impl PinnedRelease<'_> {
    fn check(&self, name: &str, file: File) -> Result<File> {
        let found = files::sha256(&file.content);
        let wanted = self.pin.files.get(name).map_or("", String::as_str);
        if found == wanted {
            return Ok(file);
        }
        Err(Exit::Invalid.error(format!(
            "{} has changed: its SHA-256 is {found}, and {} pins {wanted}; restore the file, or if you trust it, make a new bundle",
            file.source,
            self.opened.path.display()
        )))
    }

    fn archived(&self, name: &str) -> Result<Option<File>> {
        let Some(archive) = &self.opened.archive else { return Ok(None) };
        let place = place_of(&self.label, &self.pin.version, name);
        let source = format!("{place} in {}", self.opened.path.display());
        let content =
            archive.read(&place)?.with_context(|| format!("there is no {source}; export the bundle again"))?;
        self.check(name, File { source, content }).map(Some)
    }
}

impl Sources {
    /// From now on every release comes from this bundle.
    pub fn pin_to(&mut self, path: &Path) -> Result<()> {
        let opened = OpenBundle::read(path).or_exit(Exit::Invalid)?;
        let today = jiff::Timestamp::now().to_zoned(jiff::tz::TimeZone::UTC).date();
        opened.bundle.warnings(today).iter().for_each(report::warn);
        if let Some(pin) = &opened.bundle.cert_manager {
            self.config.cert_manager.version = pin.version.clone();
        }
        self.bundle = Some(opened);
        Ok(())
    }

    pub fn bundle(&self) -> Option<&Bundle> {
        self.bundle.as_ref().map(|opened| &opened.bundle)
    }

    /// `None` without a bundle.
    pub fn bundled_repository(&self, label: &str) -> Result<Option<Repository<'_>>> {
        let Some(opened) = &self.bundle else { return Ok(None) };
        let file = opened.path.display();
        let pin = opened.bundle.pin(label).ok_or_else(|| {
            Exit::Invalid
                .error(format!("bundle {file} does not hold {label}; make one that does with `ctl bundle create`"))
        })?;
        // A bundle holds no password. The same place in `clusterctl.yaml` may come with one.
        let (base, rest) = pin.source.split_at(pin.source.rmatch_indices('/').nth(1).map_or(0, |(at, _)| at));
        let configured = match label {
            CERT_MANAGER => Some(self.config.cert_manager.url.clone()),
            _ => self.config.repositories()?.into_iter().find_map(|(id, url)| (id.to_string() == label).then_some(url)),
        };
        let same = configured.as_deref().and_then(|url| url.rsplitn(3, '/').nth(2)).filter(|own| shown(own) == base);
        let repository = self.open_repository(&format!("{}{rest}", same.unwrap_or(base)), label);
        let mut repository = repository
            .with_context(|| format!("{file}: the source of {label} is not usable"))
            .or_exit(Exit::Invalid)?;
        repository.pinned = Some(pin.version.clone());
        repository.bundled = Some(PinnedRelease { opened, label: label.into(), pin });
        Ok(Some(repository))
    }
}

impl Repository<'_> {
    pub(super) async fn pinned_file(
        &self,
        pinned: &PinnedRelease<'_>,
        version: &Version,
        name: &str,
    ) -> Result<Option<File>> {
        let PinnedRelease { opened, label, pin } = pinned;
        if *version != pin.version {
            return Err(Exit::Invalid.error(format!(
                "bundle {} pins {label} to {}, not {version}; leave the version out",
                opened.path.display(),
                pin.version
            )));
        }
        let Some(sum) = pin.files.get(name) else { return Ok(None) };
        if let Some(file) = pinned.archived(name)? {
            return Ok(Some(file));
        }
        let cached = if self.is_local() { None } else { cache::by_digest(sum) };
        let cached = cached.map(|content| File { source: shown(&self.origin(version, name)), content });
        match self.overriding(version, name)?.filter(|file| files::sha256(&file.content) == *sum).or(cached) {
            Some(file) => Ok(Some(file)),
            None => self.verify(name).await,
        }
    }

    /// Reads a bundle's file from its source, past any cache, and checks it. `None` without a bundle.
    pub async fn verify(&self, name: &str) -> Result<Option<File>> {
        let Some(pinned) = &self.bundled else { return Ok(None) };
        if let Some(file) = pinned.archived(name)? {
            return Ok(Some(file));
        }
        let origin = self.origin(&pinned.pin.version, name);
        let file = self.fetch(&pinned.pin.version, name).await?.ok_or_else(|| {
            Exit::Invalid.error(format!("{} is gone; restore it, or use an archive of the bundle", shown(&origin)))
        })?;
        let file = pinned.check(name, file)?;
        if !self.is_local() {
            cache::put(&origin, &file.content);
        }
        Ok(Some(file))
    }
}
