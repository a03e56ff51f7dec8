//! A bundle in use: it stands between a run and the repositories, and lets only its own bytes through.

pub mod archive;

use std::{
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};

use self::archive::Archive;
use crate::{
    config::bundle::{Bundle, Pin},
    exit::Exit,
    files,
    version::Version,
};

/// The bundle's own file in an archive.
pub const FILE: &str = "bundle.yaml";

/// A document as its repository has it.
pub struct File {
    pub source: String,
    pub content: Vec<u8>,
}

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
    pub(super) fn read(path: &Path) -> Result<Self> {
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
    pub(super) fn check(&self, name: &str, file: File) -> Result<File> {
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

    pub(super) fn archived(&self, name: &str) -> Result<Option<File>> {
        let Some(archive) = &self.opened.archive else { return Ok(None) };
        let place = place_of(&self.label, &self.pin.version, name);
        let source = format!("{place} in {}", self.opened.path.display());
        let content =
            archive.read(&place)?.with_context(|| format!("there is no {source}; export the bundle again"))?;
        self.check(name, File { source, content }).map(Some)
    }
}
