//! What the commands share: the engine, the settings, the management cluster and its locks.

use std::{cell::RefCell, path::Path, rc::Rc, sync::Arc};

use anyhow::Result;
use futures::future::join_all;

use crate::{
    cli::{Global, Providers},
    config::provider::{ProviderRequest, ProviderType},
    exit::{Exit, OrExit},
    k8s::{Client, Lock, LockOptions},
    management::{Connector, Plane, PlaneKind, site::Placement},
    plan::{Engine, Plan, Step},
    report,
    repository::Sources,
    ui::{Reply, Ui},
};

const CHECK: &str = "Check";
/// In place of a provider's name: none of this type.
const NONE: &str = "-";

pub struct Context<'a> {
    pub global: &'a Global,
    pub engine: Engine,
    pub ui: Ui,
    pub lock_options: LockOptions,
    pub connector: Connector,
    locks: RefCell<Vec<Rc<Lock>>>,
    guarded: RefCell<Vec<Client>>,
}

impl<'a> Context<'a> {
    pub fn new(global: &'a Global, ui: Ui, command: &str) -> Self {
        Self::with(
            global,
            Engine::new(global.timeout),
            Connector::new(global.kubeconfig()),
            ui,
            format!("ctl {command}"),
        )
    }

    /// For one cluster of a fleet. It has its own steps and locks.
    pub fn for_member(&self, connector: &Connector) -> Self {
        Self::with(
            self.global,
            self.engine.for_member(),
            connector.clone(),
            self.ui.clone(),
            self.lock_options.purpose.clone(),
        )
    }

    fn with(global: &'a Global, engine: Engine, connector: Connector, ui: Ui, purpose: String) -> Self {
        let (aborter, hurry) = (engine.aborter(), engine.aborter());
        let lock_options = LockOptions {
            patience: global.lock_timeout.unwrap_or_default(),
            purpose,
            until_hurried: Arc::new(move || {
                let hurry = hurry.clone();
                Box::pin(async move { drop(hurry.aborted().await) })
            }),
            on_loss: Arc::new(move |message| aborter.abort(Exit::Locked.failure(message))),
        };
        Self { global, engine, ui, lock_options, connector, locks: RefCell::default(), guarded: RefCell::default() }
    }

    pub async fn sources(&self) -> Result<Sources> {
        self.sources_with(None).await
    }

    /// `--bundle` wins over `bundle`.
    pub async fn sources_with(&self, bundle: Option<&Path>) -> Result<Sources> {
        let mut sources = Sources::load(self.global.config.as_deref(), self.global.offline).await?;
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

    pub fn placement(&self, management: Option<PlaneKind>, is_preview: bool) -> Placement {
        let lock = (!is_preview).then(|| self.lock_options.clone());
        Placement {
            connector: self.connector.clone(),
            management,
            aborter: self.engine.aborter(),
            lock,
            offline: self.global.offline,
        }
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
    pub async fn unannounced<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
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
    pub async fn home_of_providers(&self) -> Result<Plane> {
        let plane = self.management().await?;
        self.unannounced(plane.ensure_it_runs_providers()).await.map(|()| plane)
    }

    /// Runs a plan, or prints it.
    pub async fn carry_out(&self, plan: Plan<'_>, dry_run: bool, verdict: &str, reply: &mut Reply) -> Result<()> {
        if dry_run {
            reply.plan(&self.engine.dry_run(plan).await?);
            return Ok(());
        }
        let outcome = self.engine.run(plan).await;
        reply.timings(&self.engine);
        reply.summary(verdict);
        outcome
    }

    /// Takes a lock until the command ends.
    pub async fn hold(&self, lock: Lock) -> Result<()> {
        let lock = Rc::new(lock);
        self.locks.borrow_mut().push(lock.clone());
        self.engine.perform(self.lock_step("Take the lock"), async { Ok(lock.hold().await?) }).await
    }

    /// Has a client take a lock before its first write, if it makes one.
    pub async fn guard(&self, client: &Client, lock: Lock) -> Result<()> {
        self.guarded.borrow_mut().push(client.clone());
        self.engine.perform(self.lock_step("Check the lock"), async { Ok(client.guard_with(lock).await?) }).await
    }

    pub async fn hold_guard(&self, client: &Client) -> Result<()> {
        self.engine.perform(self.lock_step("Take the lock"), async { Ok(client.hold_guard().await?) }).await
    }

    fn lock_step(&self, name: &str) -> Step {
        Step::new(CHECK, name).extended_by(self.lock_options.patience)
    }

    pub async fn release_locks(&self) {
        let locks = self.locks.take();
        let guarded = self.guarded.take();
        tokio::join!(
            join_all(locks.iter().map(|lock| lock.release())),
            join_all(guarded.iter().map(Client::release_guard))
        );
    }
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
    let (mut requests, mut declined) = (Vec::new(), Vec::new());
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
