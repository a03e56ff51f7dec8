//! What the commands share: the engine, the settings, the management cluster and its locks.

use std::{cell::RefCell, path::Path, rc::Rc, sync::Arc};

use anyhow::Result;
use futures::future::join_all;

use super::{approval::Consent, pivot, state::WorkingCopy};
use crate::{
    cli::{Cli, Existing, Global, Location, PlaneOfCluster, Preview, Providers},
    config::{
        install::{InstallConfig, Purpose},
        provider::{ProviderRequest, ProviderType},
    },
    exit::{Exit, OrExit},
    k8s::{ApiError, Client, Difference, Lock, LockOptions},
    management::{
        Connector, EmbeddedProviders, Flags, Management, OpenFor, Opener, Plane, PlaneKind, PlaneSelection,
        RequiredProviders,
    },
    plan::{Engine, Mode, Plan, Step},
    render, report,
    repository::Sources,
    ui::{Reply, Ui},
};

/// In a result, whether a comparison has found something to change. `changed` is about what was done.
pub const PENDING_CHANGES: &str = "pendingChanges";
const CHECK: &str = "Check";
/// In place of a provider's name: none of this type.
const NONE: &str = "-";

pub struct Context<'a> {
    pub global: &'a Global,
    pub engine: Engine,
    pub ui: Ui,
    pub lock_options: LockOptions,
    pub connector: Connector,
    pub mode: Mode,
    pub consent: Rc<Consent>,
    pub(super) changes_state: bool,
    pub(super) working_copy: RefCell<Option<WorkingCopy>>,
    opened: RefCell<Vec<Rc<Management>>>,
    locks: RefCell<Vec<Rc<Lock>>>,
    guarded: RefCell<Vec<Client>>,
}

impl<'a> Context<'a> {
    pub fn new(Cli { verb, global }: &'a Cli, ui: Ui, command: &str) -> Self {
        let engine = Engine::new(global.timeout);
        Self {
            global,
            ui,
            lock_options: lock_options(global, &engine, format!("ctl {command}")),
            engine,
            connector: Connector::new(global.kubeconfig()),
            mode: verb.mode(),
            consent: Consent::new(verb.approval().cloned().unwrap_or_default()).into(),
            changes_state: verb.changes_state(),
            working_copy: RefCell::default(),
            opened: RefCell::default(),
            locks: RefCell::default(),
            guarded: RefCell::default(),
        }
    }

    /// For one cluster of a fleet. It has its own steps and locks.
    pub fn for_member(&self, connector: &Connector, mode: Mode) -> Self {
        let engine = self.engine.for_member();
        Self {
            global: self.global,
            ui: self.ui.clone(),
            lock_options: lock_options(self.global, &engine, self.lock_options.purpose.clone()),
            engine,
            connector: connector.clone(),
            mode,
            consent: self.consent.clone(),
            changes_state: self.changes_state,
            working_copy: RefCell::default(),
            opened: RefCell::default(),
            locks: RefCell::default(),
            guarded: RefCell::default(),
        }
    }

    pub async fn sources(&self) -> Result<Sources> {
        self.sources_with(None).await
    }

    /// `--bundle` wins over `bundle`.
    pub async fn sources_with(&self, bundle: Option<&Path>) -> Result<Sources> {
        let mut sources = Sources::load(self.global.config.as_deref(), self.global.connectivity()).await?;
        if let Some(level) = sources.config.variable("CLUSTERCTL_LOG_LEVEL").filter(|level| !level.is_empty()) {
            let level: u32 =
                level.parse().map_err(|_| Exit::Invalid.error("CLUSTERCTL_LOG_LEVEL must be a whole number"))?;
            if level > 0 && !self.global.quiet {
                self.ui.be_verbose();
            }
        }
        self.global.bundle.as_deref().or(bundle).map(|path| sources.pin_to(path)).transpose()?;
        Ok(sources)
    }

    pub fn flags(&self, location: &Location) -> Flags {
        let Location { dir, management, controller_dir, .. } = location.clone();
        let stands_for = dir.as_deref().and_then(|dir| self.original_of(dir));
        Flags { kubeconfig: self.connector.choice.clone(), management, dir, stands_for, controller_dir }
    }

    pub async fn find(&self, cluster: &Existing) -> Result<PlaneSelection> {
        let Existing { name, file, namespace, location } = cluster;
        self.find_by(location, name.as_deref(), file.as_deref(), namespace.as_deref()).await
    }

    pub async fn find_by(
        &self,
        location: &Location,
        name: Option<&str>,
        file: Option<&Path>,
        namespace: Option<&str>,
    ) -> Result<PlaneSelection> {
        let config = file.map(|file| InstallConfig::load(file, Purpose::Destroy)).transpose()?;
        let known_name = name.or(config.as_ref().map(|config| config.name.as_str()));
        let mut location =
            Location { dir: self.check_out(location, known_name, config.as_ref()).await?, ..location.clone() };
        if let Some(config) = config.as_ref().filter(|config| config.is_self_managed) {
            location.management = pivot::plane_of_existing(config, &location, self).await?;
        }
        PlaneSelection::find(&self.flags(&location), name, config, namespace).await
    }

    /// `None` if the flags leave it at the kubeconfig's plane.
    pub async fn open_named(&self, flags: &PlaneOfCluster, purpose: OpenFor) -> Result<Option<Rc<Management>>> {
        if flags.file.is_none() && !flags.location.is_given() {
            return Ok(None);
        }
        let choice = self.find_by(&flags.location, None, flags.file.as_deref(), None).await?;
        self.open(&choice, purpose).await.map(Some)
    }

    /// Opens the plane of an existing cluster until the command ends.
    pub async fn open(&self, choice: &PlaneSelection, purpose: OpenFor) -> Result<Rc<Management>> {
        if !choice.has_plane() {
            return Err(choice.unknown());
        }
        if choice.kind == PlaneKind::Cluster || !EmbeddedProviders::exists(&choice.assets.plane()) {
            return self.open_with(choice, purpose, None, None).await;
        }
        let mut sources = self.sources().await?;
        let config = choice.config.as_deref();
        // Only for its images: the plane has its releases, and a lost bundle must not stand in a teardown's way.
        if let Some(bundle) = config.and_then(|config| config.bundle.as_ref())
            && sources.bundle().is_none()
            && let Err(error) = sources.pin_to(bundle)
        {
            report::warn(format!("going on without the bundle: {error:#}"));
        }
        let mut required =
            RequiredProviders { controller_dir: choice.controller_dir.clone(), ..RequiredProviders::default() };
        // Such a plane only carries on the `destroy` that made it.
        if choice.assets.metadata_unless_destroyed().is_some_and(|metadata| metadata.is_leaving_itself()) {
            let setups = EmbeddedProviders::setups(&choice.assets.plane())?;
            required.variables.extend(setups.into_iter().filter_map(|setup| setup.variables).flatten());
            required.take_credentials_from(&sources.config);
        }
        required.variables.extend(config.map(render::provider_variables).unwrap_or_default());
        self.open_with(choice, purpose, Some(&sources), Some(required)).await
    }

    /// Makes the directory's embedded plane, with another plane's providers and this run's credentials.
    pub async fn open_embedded(
        &self,
        choice: &PlaneSelection,
        sources: &Sources,
        required: RequiredProviders,
    ) -> Result<Rc<Management>> {
        let mut required = RequiredProviders { controller_dir: choice.controller_dir.clone(), ..required };
        required.take_credentials_from(&sources.config);
        required.variables.extend(choice.config.as_deref().map(render::provider_variables).unwrap_or_default());
        let choice = PlaneSelection { kind: PlaneKind::Embedded, ..choice.clone() };
        self.open_with(&choice, OpenFor::Changing, Some(sources), Some(required)).await
    }

    /// The `required` providers are those that an embedded plane is to run.
    pub async fn open_with(
        &self,
        choice: &PlaneSelection,
        purpose: OpenFor,
        sources: Option<&Sources>,
        required: Option<RequiredProviders>,
    ) -> Result<Rc<Management>> {
        // Without the lock on remote state, no controller may run.
        let may_not_act = self.mode == Mode::Preview || self.has_temporary_copy();
        let opener = Opener {
            choice,
            purpose: if may_not_act { OpenFor::DryRun } else { purpose },
            state: self.remote_state(),
            providers: sources.zip(required),
            engine: &self.engine,
            connector: &self.connector,
            lock: &self.lock_options,
            programs: sources.map_or_else(|| self.global.connectivity().into(), Sources::programs),
        };
        let management = Rc::new(Box::pin(opener.open()).await?);
        self.opened.borrow_mut().push(management.clone());
        Ok(management)
    }

    /// Performs a step that only reads.
    pub fn check<T>(&self, name: &str, work: impl Future<Output = Result<T>>) -> impl Future<Output = Result<T>> {
        self.engine.perform(Step::new(CHECK, name), work)
    }

    /// Like [`Self::check`], for work whose failure is by default a fault of the input.
    pub fn check_input<T>(&self, name: &str, work: impl Future<Output = Result<T>>) -> impl Future<Output = Result<T>> {
        self.engine.perform(Step::new(CHECK, name).fails_as(Exit::Invalid), work)
    }

    /// For input that is usually at hand, and so gets no line of progress, but may have to be downloaded.
    pub async fn run_without_a_step<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.engine.guard(&Step::new(CHECK, "Read the input").fails_as(Exit::Invalid), Box::pin(work)).await
    }

    pub async fn reach(&self) -> Result<Plane> {
        self.check("Reach the management cluster", self.connector.reach()).await
    }

    /// Reaches the cluster and says which it is, for a command that is about to change it.
    pub async fn management(&self) -> Result<Plane> {
        self.reach().await.inspect(|plane| report::info(format!("Management plane: {}", plane.describe())))
    }

    /// Like [`Self::management`], for a change to its providers.
    pub async fn plane_for_provider_changes(&self) -> Result<Plane> {
        let plane = self.management().await?;
        self.run_without_a_step(plane.ensure_it_runs_providers()).await.map(|()| plane)
    }

    /// Runs a plan, or prints it.
    pub async fn carry_out(&self, plan: Plan<'_>, verdict: &str, reply: &mut Reply) -> Result<()> {
        if self.mode == Mode::Preview {
            reply.plan(&self.engine.dry_run(plan).await?);
            return Ok(());
        }
        let outcome = self.engine.run(plan).await;
        reply.timings(&self.engine);
        reply.summary(verdict);
        outcome
    }

    /// Takes a lock until the command ends. Like the two below, it does nothing in a preview.
    pub async fn hold(&self, lock: Lock) -> Result<()> {
        let lock = Rc::new(lock);
        self.locks.borrow_mut().push(lock.clone());
        self.locking("Take the lock", lock.hold()).await
    }

    /// Has a client take a lock before its first write, if it makes one.
    pub async fn guard(&self, client: &Client, lock: Lock) -> Result<()> {
        self.guarded.borrow_mut().push(client.clone());
        self.locking("Check the lock", client.guard_with(lock)).await
    }

    pub async fn take_lock(&self, client: &Client) -> Result<()> {
        self.locking("Take the lock", client.take_lock()).await
    }

    /// For work that takes the lock, and says whether another run has changed what a plan rests on.
    pub async fn plan_is_stale(&self, work: impl Future<Output = Result<bool>>) -> Result<bool> {
        self.engine.guard(&Step::new(CHECK, "Take the lock").extended_by(self.lock_options.patience), work).await
    }

    async fn locking(&self, name: &str, work: impl Future<Output = Result<(), ApiError>>) -> Result<()> {
        if self.mode == Mode::Preview {
            return Ok(());
        }
        let step = Step::new(CHECK, name).extended_by(self.lock_options.patience);
        self.engine.perform(step, async { Ok(work.await?) }).await
    }

    /// It fails if remote state cannot be saved.
    pub async fn close(&self) -> Result<()> {
        let claimed = self.opened.borrow().last().map(|management| management.assets.clone());
        self.close_planes().await;
        self.close_state(claimed).await
    }

    /// Releases the locks, and then closes the planes that they may be in.
    pub async fn close_planes(&self) {
        self.release_locks().await;
        join_all(self.opened.take().iter().map(|management| management.close())).await;
    }

    pub async fn release_locks(&self) {
        let locks = self.locks.take();
        let guarded = self.guarded.take();
        tokio::join!(
            join_all(locks.iter().map(|lock| lock.release())),
            join_all(guarded.iter().map(Client::release_lock))
        );
    }
}

fn lock_options(global: &Global, engine: &Engine, purpose: String) -> LockOptions {
    let aborter = engine.aborter();
    let hurry = engine.aborter();
    LockOptions {
        patience: global.lock_timeout.unwrap_or_default(),
        purpose,
        until_hurried: Arc::new(move || {
            let hurry = hurry.clone();
            Box::pin(async move { drop(hurry.aborted().await) })
        }),
        on_loss: Arc::new(move |message| aborter.abort(Exit::Locked.failure(message))),
    }
}

/// The result of `--diff`.
pub fn show_differences(differences: &[Difference], preview: &Preview, reply: &mut Reply) -> Result<()> {
    reply.field("dryRun", true);
    reply.field("differences", differences);
    reply.field(PENDING_CHANGES, !differences.is_empty());
    differences.iter().for_each(|difference| reply.data(&difference.diff));
    let message = format!("{} would change", report::count(differences.len(), "object"));
    if preview.exit_code && !differences.is_empty() {
        return Err(Exit::Changes.error(message));
    }
    report::info(message);
    Ok(())
}

/// The providers that the flags name, and the types that they decline.
pub fn requests(flags: &Providers) -> Result<(Vec<ProviderRequest>, Vec<ProviderType>)> {
    let Providers { core, bootstrap, control_plane, infrastructure, ipam, runtime_extension, addon } = flags;
    let by_type = [
        (ProviderType::Core, core.as_slice()),
        (ProviderType::Bootstrap, bootstrap),
        (ProviderType::ControlPlane, control_plane),
        (ProviderType::Infrastructure, infrastructure),
        (ProviderType::Ipam, ipam),
        (ProviderType::RuntimeExtension, runtime_extension),
        (ProviderType::Addon, addon),
    ];
    let mut requests = Vec::new();
    let mut declined = Vec::new();
    for (kind, values) in by_type {
        for value in values.iter().filter(|value| !value.is_empty()) {
            // A provider exists once, so the namespace of the old form NAMESPACE/NAME adds nothing.
            match value.rsplit('/').next().unwrap_or(value) {
                NONE if kind == ProviderType::Core => {
                    return Err(Exit::Usage.error("--core -: every cluster needs the core provider"));
                }
                NONE => declined.push(kind),
                text => requests.push(ProviderRequest::parse(kind, text).or_exit(Exit::Usage)?),
            }
        }
    }
    Ok((requests, declined))
}
