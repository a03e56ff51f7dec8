//! Taking each release from the bundle that a command is held to.

use std::path::Path;

use anyhow::{Context, Result};

use super::{
    Repository, Sources,
    bundle::{File, OpenBundle, PinnedRelease},
    cache, shown,
};
use crate::{
    config::bundle::{Bundle, CERT_MANAGER},
    exit::{Exit, OrExit},
    files, report,
    version::Version,
};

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
