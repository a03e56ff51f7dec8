//! Gets a Helm chart's archive, once in a run: from the bundle, through helm, or with `--offline` from the cache.

use std::{path::Path, rc::Rc};

use anyhow::{Context, Result};

use super::{Sources, cache, programs::Helm, shown};
use crate::{config::bundle::ChartPin, exit::Exit, files, process::Invocation, report};

/// Where a bundle's archive keeps a chart.
pub fn place_of(pin: &ChartPin) -> String {
    format!("charts/{}.tgz", pin.sha256)
}

/// A chart that is not on this host.
#[derive(Clone, Copy)]
pub struct Remote<'a> {
    /// An `oci://` reference, or a name in `repository`.
    pub name: &'a str,
    pub repository: Option<&'a str>,
    pub version: &'a str,
}

impl<'a> From<&'a ChartPin> for Remote<'a> {
    fn from(pin: &'a ChartPin) -> Self {
        Self { name: &pin.name, repository: pin.repository.as_deref(), version: &pin.version }
    }
}

impl Remote<'_> {
    /// With no password in it.
    pub fn pin(self, archive: &[u8]) -> ChartPin {
        let name = self.name.into();
        let repository = self.repository.map(shown);
        ChartPin { name, repository, version: self.version.into(), sha256: files::sha256(archive) }
    }

    fn title(self) -> String {
        let place = self.repository.map(|repository| format!(" of {}", shown(repository)));
        format!("chart {} {}{}", self.name, self.version, place.unwrap_or_default())
    }
}

impl Sources {
    pub async fn helm(&self) -> Result<&Helm> {
        self.helm.get_or_try_init(async || Helm::obtain(&self.programs()).await).await
    }

    pub async fn chart(&self, chart: Remote<'_>) -> Result<Rc<Vec<u8>>> {
        let title = chart.title();
        let slot = self.charts.borrow_mut().entry(title.clone()).or_default().clone();
        let pin = self.bundle().and_then(|bundle| bundle.charts().find(|pin| Remote::from(*pin).title() == title));
        let get = async || {
            let archive = match self.archived_chart(pin)? {
                Some(archive) => archive,
                None if self.is_offline()
                    && let Some(archive) = cache::get(&title) =>
                {
                    archive
                }
                None => self.pull(chart).await.inspect(|archive| cache::put(&title, archive))?,
            };
            let found = files::sha256(&archive);
            match pin.filter(|pin| pin.sha256 != found) {
                Some(pin) => Err(Exit::Invalid.error(format!(
                    "{title} has changed: its SHA-256 is {found}, and the bundle pins {}; if you trust it, make a new bundle",
                    pin.sha256
                ))),
                None => Ok(Rc::new(archive)),
            }
        };
        slot.get_or_try_init(get).await.cloned()
    }

    fn archived_chart(&self, pin: Option<&ChartPin>) -> Result<Option<Vec<u8>>> {
        let archive = self.bundle.as_ref().and_then(|opened| opened.archive.as_ref());
        let Some((archive, pin)) = archive.zip(pin) else { return Ok(None) };
        archive.read(&place_of(pin))?.context("the bundle's archive lacks a chart; export it again").map(Some)
    }

    async fn pull(&self, chart: Remote<'_>) -> Result<Vec<u8>> {
        self.ensure_online(&chart.title())?;
        let mut arguments = vec!["pull".to_owned(), format!("--version={}", chart.version)];
        arguments.extend(chart.repository.map(|repository| format!("--repo={repository}")));
        arguments.extend(["--".into(), chart.name.into()]);
        // An empty folder, where nothing could be taken for the chart of that name.
        let folder = crate::files::temp_dir()?;
        let helm = Invocation { folder: folder.path(), ..Invocation::new(&self.helm().await?.program, &arguments) };
        Helm::in_turn(helm.run(|line| report::debug(line))).await?;
        let pulled = fs_err::read_dir(folder.path())?.next().context("helm pulled no file")??.path();
        files::read_bytes(Path::new(&pulled))
    }
}
