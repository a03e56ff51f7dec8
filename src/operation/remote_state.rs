//! Remote state in a command: checked out before the directory is read, and saved when the command ends.

use std::{
    fs::File,
    path::{Path, PathBuf},
    rc::Rc,
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result};

use super::{Location, Operation};
use crate::{
    config::install::{
        InstallConfig,
        state::{BucketUrl, State},
    },
    exit::Exit,
    files,
    management::{
        self,
        assets::{Assets, Metadata},
        state::{
            self, RemoteState, Version,
            place::{self, Note},
        },
    },
    plan::{Mode, Step, Target},
    platforms, report,
};

const RELEASE_LIMIT: Duration = Duration::from_secs(15);
const RELEASE_LIMIT_WHEN_ABORTED: Duration = Duration::from_millis(500);

pub enum WorkingCopy {
    Locked {
        state: Arc<RemoteState>,
        dir: PathBuf,
        /// Set if the install-config does not say where the state is.
        note: Option<Note>,
        kept_plane: Option<File>,
    },
    /// For a command that only reads.
    Temporary { folder: tempfile::TempDir, stands_for: PathBuf },
    /// A command that only reads has found nothing there.
    Empty(BucketUrl),
}

/// What a command knows of the cluster before it has read its state.
struct Sought<'a> {
    location: &'a Location,
    name: Option<&'a str>,
    config: Option<&'a InstallConfig>,
    assets: Option<Assets>,
}

fn step(name: String) -> Step {
    Step::new(management::STAGE, name).on(Target::Host).fails_as(Exit::Invalid)
}

fn runs_on_this_host(platform: &str) -> bool {
    platforms::named(platform).runs_on_this_host()
}

fn warn_of_note(outcome: Result<()>) {
    if let Err(error) = outcome {
        report::warn(format!("a run that lacks --state will not find the state; add `state` to the file: {error:#}"));
    }
}

impl<'a> Sought<'a> {
    fn new(location: &'a Location, name: Option<&'a str>, config: Option<&'a InstallConfig>) -> Result<Self> {
        let dir = location.dir.clone().or(name.map(Assets::default_path));
        Ok(Self { location, name, config, assets: dir.as_deref().map(Assets::inspect).transpose()? })
    }

    fn metadata(&self) -> Option<Metadata> {
        self.assets.as_ref()?.metadata_unless_destroyed()
    }

    fn in_file(&self) -> Option<&State> {
        self.config?.state.as_ref()
    }

    fn note(&self) -> Option<Note> {
        let config = self.config.filter(|config| config.state.is_none() && !runs_on_this_host(&config.platform))?;
        Note::of(&config.file, &config.name)
    }

    /// The flags decide, then the file, then what the directory is a copy of, and last the note of an earlier run.
    async fn settings(&self) -> Result<Option<State>> {
        let given = self.location.state.url.clone().or_else(|| Some(self.in_file()?.url.clone()));
        let recorded = self.metadata().and_then(|metadata| metadata.state);
        let recorded: Option<BucketUrl> = recorded.map(|url| url.parse()).transpose().map_err(anyhow::Error::msg)?;
        let is_on_this_host = self.config.is_some_and(|config| runs_on_this_host(&config.platform))
            || self.metadata().is_some_and(|metadata| runs_on_this_host(&metadata.platform));
        if is_on_this_host && given.is_some() {
            return Err(Exit::Invalid.error("a local cluster cannot outlive this host; leave out --state"));
        }
        let in_file = self.in_file().map(|state| state.encryption.clone());
        let encryption = self.location.state.encryption().or(in_file).unwrap_or_default();
        let is_shared = self.location.state.url.is_none() && self.in_file().is_some_and(|state| state.is_shared);
        let url = match (given, recorded) {
            (Some(given), Some(recorded)) => self.check_is_copy_of(&given, &recorded).map(|()| Some(recorded))?,
            (Some(url), None) => Some(self.locate(State { url, is_shared, encryption: encryption.clone() }).await?),
            (None, Some(recorded)) => Some(recorded),
            (None, None) => self.noted()?,
        };
        Ok(url.map(|url| State { url, is_shared, encryption }))
    }

    fn check_is_copy_of(&self, given: &BucketUrl, recorded: &BucketUrl) -> Result<()> {
        let Some((assets, metadata)) = self.assets.as_ref().zip(self.metadata()) else { return Ok(()) };
        if given == recorded || given.join(&metadata.name) == *recorded {
            return Ok(());
        }
        Err(Exit::Invalid.error(format!(
            "{} is a copy of the state in {recorded}, not of {given}; to move the state, copy its objects and delete the directory",
            assets.shown.display()
        )))
    }

    async fn locate(&self, given: State) -> Result<BucketUrl> {
        let Some(name) = self.name else { return Ok(given.url) };
        let layout = if given.is_shared { place::Layout::OfFleet } else { self.location.state.layout };
        let url = place::locate(&given, name, layout).await?;
        if let Some(in_file) = self.in_file().filter(|state| state.url != given.url && state.url != url)
            && place::find_living(&given, name).await?.is_none()
            && let Some(other) = place::find_living(in_file, name).await?
        {
            return Err(Exit::Invalid.error(format!(
                "--state: {url} has no cluster {name}, and {other}, which its file names, has; leave out --state"
            )));
        }
        Ok(url)
    }

    fn noted(&self) -> Result<Option<BucketUrl>> {
        let Some(note) = self.note() else { return Ok(None) };
        if self.metadata().is_some() {
            return Ok(None);
        }
        let url = note.read()?;
        if let Some(url) = &url {
            let file = note.file.display();
            report::info(format!("Using --state {url}, as the last run with this file did. {file} says so."));
        }
        Ok(url)
    }

    /// The asset directory, which without a name is called after the cluster that the state holds.
    fn dir(&self, url: &BucketUrl, version: Option<&Version>) -> Result<PathBuf> {
        let saved = version.map(|version| state::metadata_in(&version.entries)).transpose()?.map(|it| it.name);
        if let Some((saved, name)) = saved.as_deref().zip(self.name).filter(|(saved, name)| saved != name) {
            let problem = format!("{url} is the state of cluster {saved}; give {name} a prefix of its own");
            return Err(Exit::Invalid.error(problem));
        }
        let usual = saved.filter(|name| !name.contains('/')).as_deref().map(Assets::default_path);
        let dir = self.assets.as_ref().map(|assets| assets.shown.clone()).or(usual);
        dir.ok_or_else(|| Exit::Invalid.error(format!("{url} holds no state; check it, or give the cluster's name")))
    }

    fn seen_version(&self) -> Option<u64> {
        self.metadata()?.state_version
    }
}

impl Operation {
    /// Where a cluster's remote state is, if it has any.
    pub async fn locate_state(
        &self,
        location: &Location,
        name: Option<&str>,
        config: Option<&InstallConfig>,
    ) -> Result<Option<BucketUrl>> {
        let settings = self.run_without_a_step(Sought::new(location, name, config)?.settings()).await?;
        Ok(settings.map(|settings| settings.url))
    }

    /// Returns the directory to use. Without remote state, that is the one of the flags.
    pub async fn check_out(
        &self,
        location: &Location,
        name: Option<&str>,
        config: Option<&InstallConfig>,
    ) -> Result<Option<PathBuf>> {
        let sought = Sought::new(location, name, config)?;
        let Some(settings) = self.run_without_a_step(sought.settings()).await? else { return Ok(location.dir.clone()) };
        let reading = step(format!("Read the state in {}", settings.url));
        if self.settings.writes_assets && self.mode == Mode::Run {
            self.lock_and_copy(&sought, &settings, reading).await.map(Some)
        } else {
            self.copy_for_reading(&sought, &settings, reading).await.map(Some)
        }
    }

    async fn copy_for_reading(&self, sought: &Sought<'_>, settings: &State, reading: Step) -> Result<PathBuf> {
        let version = self.engine.perform(reading, state::read(settings, sought.seen_version())).await?;
        let stands_for = sought.dir(&settings.url, version.as_ref())?;
        let Some(version) = version else {
            self.working_copy.replace(Some(WorkingCopy::Empty(settings.url.clone())));
            return Ok(stands_for);
        };
        // A run that was killed has left its keys there.
        sought.assets.iter().try_for_each(|assets| state::put_away(assets, version.number))?;
        let folder = files::temp_dir()?;
        let dir = folder.path().join("copy");
        state::check_out(&version, &settings.url, &Assets::inspect(&dir)?).await?;
        self.working_copy.replace(Some(WorkingCopy::Temporary { folder, stands_for }));
        Ok(dir)
    }

    async fn lock_and_copy(&self, sought: &Sought<'_>, settings: &State, reading: Step) -> Result<PathBuf> {
        let open = RemoteState::open(settings, sought.seen_version(), &self.lock_options, self.engine.aborter());
        let (remote, version) = self.engine.perform(reading.extended_by(self.lock_options.patience), open).await?;
        let check_out = async {
            let dir = sought.dir(&settings.url, version.as_ref())?;
            let Some(version) = &version else { return Ok((dir, None)) };
            let assets = Assets::inspect(&dir)?;
            state::check_out(version, &settings.url, &assets).await?;
            Ok((dir, state::keep_plane(&assets)?))
        };
        let (dir, kept_plane) = match check_out.await {
            Ok(done) => done,
            Err(error) => return remote.close().await.and(Err(error)),
        };
        // Before the first write, as this run may not get to its end.
        let note = sought.note();
        if let Some(note) = note.as_ref().filter(|note| !note.file.exists()) {
            warn_of_note(note.write(&settings.url));
        }
        self.working_copy.replace(Some(WorkingCopy::Locked {
            state: remote.into(),
            dir: dir.clone(),
            note,
            kept_plane,
        }));
        Ok(dir)
    }

    /// The asset directory that `dir` is a temporary stand-in for, if it is one.
    pub(super) fn original_of(&self, dir: &Path) -> Option<PathBuf> {
        match &*self.working_copy.borrow() {
            Some(WorkingCopy::Temporary { folder, stands_for }) if dir.starts_with(folder) => Some(stands_for.clone()),
            _ => None,
        }
    }

    /// Where remote state has been looked for, if anywhere.
    pub fn state_url(&self, assets: &Assets) -> Option<String> {
        match self.working_copy.borrow().as_ref()? {
            WorkingCopy::Locked { state, .. } => Some(state.url().to_string()),
            WorkingCopy::Temporary { .. } => assets.metadata()?.state,
            WorkingCopy::Empty(url) => Some(url.to_string()),
        }
    }

    pub(super) fn remote_state(&self) -> Option<Arc<RemoteState>> {
        match &*self.working_copy.borrow() {
            Some(WorkingCopy::Locked { state, .. }) => Some(state.clone()),
            _ => None,
        }
    }

    /// As when a cluster first gets remote state. Only a plane that runs can be saved.
    pub async fn state_lacks_the_plane(&self) -> bool {
        match self.remote_state() {
            Some(state) => !state.has_plane_data().await,
            None => false,
        }
    }

    pub fn has_temporary_copy(&self) -> bool {
        matches!(*self.working_copy.borrow(), Some(WorkingCopy::Temporary { .. }))
    }

    /// For a change to the directory that the next step depends on.
    pub async fn save_state(&self, assets: &Assets) -> Result<()> {
        match self.remote_state() {
            Some(state) => state.save(assets).await,
            None => Ok(()),
        }
    }

    pub(super) async fn close_state(&self, claimed: Option<Rc<Assets>>) -> Result<()> {
        let (state, dir, note) = match self.working_copy.take() {
            None | Some(WorkingCopy::Empty(_)) => return Ok(()),
            Some(WorkingCopy::Temporary { folder, .. }) => {
                return folder.close().context("cannot remove the copy of the state");
            }
            Some(WorkingCopy::Locked { state, dir, note, kept_plane }) => {
                drop(kept_plane);
                (state, dir, note)
            }
        };
        let save = async {
            let assets = claimed.map_or_else(|| Assets::inspect(&dir).map(Rc::new), Ok)?;
            let step = Step::new("Finish", "Save the state").on(Target::Host);
            let saved = self.engine.clean_up(step, state.save(&assets)).await;
            saved.and(state.version().map_or(Ok(()), |version| state::put_away(&assets, version)))
        };
        let saved = save.await;
        if let Some(note) = note
            && saved.is_ok()
        {
            warn_of_note(if state.has_cluster().await { note.write(state.url()) } else { note.forget(state.url()) });
        }
        let aborter = self.engine.aborter();
        let is_released = tokio::select! {
            outcome = tokio::time::timeout(RELEASE_LIMIT, state.close()) => matches!(outcome, Ok(Ok(()))),
            () = aborter.after_grace(RELEASE_LIMIT_WHEN_ABORTED) => false,
        };
        if !is_released {
            report::debug(format!("the lock on {} is not released", state.url()));
        }
        saved
    }
}
