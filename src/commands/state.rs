//! Remote state in a command: checked out before the directory is read, and saved when the command ends.

use std::{path::PathBuf, rc::Rc, sync::Arc, time::Duration};

use anyhow::{Context as _, Result};

use super::Context;
use crate::{
    cli::Location,
    config::install::{InstallConfig, LOCAL, state::State},
    exit::Exit,
    management::{
        self,
        assets::Assets,
        state::{self, RemoteState},
    },
    plan::{Mode, Step, Target},
    report,
};

const RELEASE_LIMIT: Duration = Duration::from_secs(8);

pub enum WorkingCopy {
    /// With the asset directory.
    Locked(Arc<RemoteState>, PathBuf),
    /// For a command that only reads. It leaves the asset directory alone.
    Temporary(tempfile::TempDir),
}

fn step(name: String) -> Step {
    Step::new(management::STAGE, name).on(Target::Host).fails_as(Exit::Invalid)
}

/// The flags decide, then the file, and then what the directory is a copy of.
fn settings(location: &Location, config: Option<&InstallConfig>, assets: Option<&Assets>) -> Result<Option<State>> {
    let (in_file, metadata) = (config.and_then(|config| config.state.clone()), assets.and_then(Assets::living));
    let given = location.state.url.clone().or_else(|| Some(in_file.as_ref()?.url.clone()));
    let recorded = metadata.as_ref().and_then(|metadata| metadata.state.as_deref());
    let recorded = recorded.map(str::parse).transpose().map_err(|error| Exit::Invalid.error(error))?;
    if let Some(((given, recorded), assets)) = given.as_ref().zip(recorded.as_ref()).zip(assets)
        && given != recorded
    {
        return Err(Exit::Invalid.error(format!(
            "{} is a copy of the state in {recorded}, not of {given}; to move the state, copy its objects and delete the directory",
            assets.shown.display()
        )));
    }
    let Some(url) = given.or(recorded) else { return Ok(None) };
    if config.is_some_and(InstallConfig::is_local) || metadata.is_some_and(|metadata| metadata.platform == LOCAL) {
        return Err(Exit::Invalid.error("a local cluster cannot outlive this host; leave out --state"));
    }
    let encryption = location.state.encryption().or(in_file.map(|state| state.encryption)).unwrap_or_default();
    Ok(Some(State { url, encryption }))
}

impl Context<'_> {
    /// Returns the directory to use. Without remote state, that is the one of the flags.
    pub(super) async fn check_out(
        &self,
        location: &Location,
        name: Option<&str>,
        config: Option<&InstallConfig>,
    ) -> Result<Option<PathBuf>> {
        let dir = location.dir.clone().or(name.map(Assets::default_path));
        let assets = dir.as_deref().map(Assets::inspect).transpose()?;
        let Some(settings) = settings(location, config, assets.as_ref())? else { return Ok(location.dir.clone()) };
        let (url, reading) = (&settings.url, step(format!("Read the state in {}", settings.url)));
        let nothing = || Exit::Invalid.error(format!("{url} holds no state; check it, or give the cluster's name"));
        if !self.changes_state || self.mode == Mode::Preview {
            let Some(entries) = self.engine.perform(reading, state::read(&settings)).await? else {
                return dir.map(Some).ok_or_else(nothing);
            };
            let scratch = tempfile::tempdir()?;
            let dir = scratch.path().join(state::metadata_in(&entries)?.name.replace('/', "_"));
            state::check_out(&entries, url, &Assets::inspect(&dir)?).await?;
            self.working_copy.replace(Some(WorkingCopy::Temporary(scratch)));
            return Ok(Some(dir));
        }
        let open = RemoteState::open(&settings, &self.lock_options, self.engine.aborter());
        let (remote, entries) = self.engine.perform(reading.extended_by(self.lock_options.patience), open).await?;
        let check_out = async {
            let saved_name = entries.as_ref().map(state::metadata_in).transpose()?.map(|metadata| metadata.name);
            if let Some((saved, name)) = saved_name.as_deref().zip(name).filter(|(saved, name)| saved != name) {
                return Err(Exit::Invalid
                    .error(format!("{url} is the state of cluster {saved}; give {name} a prefix of its own")));
            }
            let dir = dir.or(saved_name.filter(|name| !name.contains('/')).as_deref().map(Assets::default_path));
            let dir = dir.ok_or_else(nothing)?;
            if let Some(entries) = &entries {
                state::check_out(entries, url, &Assets::inspect(&dir)?).await?;
            }
            Ok(dir)
        };
        match check_out.await {
            Ok(dir) => {
                self.working_copy.replace(Some(WorkingCopy::Locked(remote.into(), dir.clone())));
                Ok(Some(dir))
            }
            Err(error) => remote.close().await.and(Err(error)),
        }
    }

    pub(super) fn remote_state(&self) -> Option<Arc<RemoteState>> {
        match &*self.working_copy.borrow() {
            Some(WorkingCopy::Locked(state, _)) => Some(state.clone()),
            _ => None,
        }
    }

    pub fn has_temporary_copy(&self) -> bool {
        matches!(*self.working_copy.borrow(), Some(WorkingCopy::Temporary(_)))
    }

    /// For a change to the directory that the next step depends on.
    pub async fn save_state(&self, assets: &Assets) -> Result<()> {
        match self.remote_state() {
            Some(state) => state.save(assets).await,
            None => Ok(()),
        }
    }

    pub(super) async fn close_state(&self, claimed: Option<Rc<Assets>>) -> Result<()> {
        match self.working_copy.take() {
            None => Ok(()),
            Some(WorkingCopy::Temporary(folder)) => folder.close().context("cannot remove the copy of the state"),
            Some(WorkingCopy::Locked(state, dir)) => {
                let save =
                    async { state.save(&*claimed.map_or_else(|| Assets::inspect(&dir).map(Rc::new), Ok)?).await };
                let saved = self.engine.clean_up(Step::new("Finish", "Save the state").on(Target::Host), save).await;
                if !matches!(tokio::time::timeout(RELEASE_LIMIT, state.close()).await, Ok(Ok(()))) {
                    report::debug(format!("the lock on {} is not released", state.url()));
                }
                saved
            }
        }
    }
}
