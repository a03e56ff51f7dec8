//! What all workflows do in the same way: open the plane, lock, ask, run and save, for one cluster or a fleet.

mod approval;
mod change;
pub mod fleet;
mod input;
mod locks;
mod options;
mod outcome;
mod planes;
mod remote_state;
mod saved_plan;
mod self_managed;

use std::{cell::RefCell, path::Path, rc::Rc};

use anyhow::Result;
use tokio::sync::OnceCell;

use self::{approval::Approver, remote_state::WorkingCopy};
pub use self::{
    approval::{Ask, cluster_subject},
    change::{Change, PENDING_CHANGES},
    input::Input,
    options::*,
    outcome::Outcome,
    saved_plan::{Basis, Texts},
};
use crate::{
    exit::Exit,
    k8s::{Client, Lock, LockOptions},
    management::{Connector, Management},
    plan::{Engine, Mode, Prompt, Step},
    platforms::{HostAccess, Hosts},
    report::{self, Event},
    repository::Sources,
};

const CHECK: &str = "Check";

/// One run of a command, or one cluster's part of a fleet's.
pub struct Operation {
    pub settings: Rc<Settings>,
    pub mode: Mode,
    pub engine: Engine,
    pub connector: Connector,
    pub lock_options: LockOptions,
    pub approver: Rc<Approver>,
    pub outcome: Outcome,
    prompt: Rc<dyn Prompt>,
    sudo_password: OnceCell<String>,
    working_copy: RefCell<Option<WorkingCopy>>,
    opened: RefCell<Vec<Rc<Management>>>,
    locks: RefCell<Vec<Rc<Lock>>>,
    guarded: RefCell<Vec<Client>>,
}

impl Operation {
    pub fn new(settings: Settings, prompt: Rc<dyn Prompt>) -> Self {
        let engine = Engine::new(settings.timeout);
        let is_preview = settings.preview.dry_run || settings.preview.diff;
        Self {
            mode: if is_preview { Mode::Preview } else { Mode::Run },
            connector: Connector::new(settings.kubeconfig.clone()),
            lock_options: locks::options(&settings, &engine),
            approver: Approver::new(settings.approval.clone()).into(),
            settings: settings.into(),
            engine,
            prompt,
            outcome: Outcome::default(),
            sudo_password: OnceCell::new(),
            working_copy: RefCell::default(),
            opened: RefCell::default(),
            locks: RefCell::default(),
            guarded: RefCell::default(),
        }
    }

    /// For one cluster of a fleet. It has its own steps, locks and outcome.
    pub fn for_member(&self, connector: &Connector, mode: Mode) -> Self {
        let engine = self.engine.for_member();
        Self {
            mode,
            connector: connector.clone(),
            lock_options: locks::options(&self.settings, &engine),
            approver: self.approver.clone(),
            settings: self.settings.clone(),
            engine,
            prompt: self.prompt.clone(),
            outcome: Outcome::default(),
            sudo_password: OnceCell::new(),
            working_copy: RefCell::default(),
            opened: RefCell::default(),
            locks: RefCell::default(),
            guarded: RefCell::default(),
        }
    }

    /// Runs a command's work between reading `--plan` and writing `--save-plan`, and closes all that it has opened.
    pub async fn run(&self, work: impl Future<Output = Result<()>>) -> Result<()> {
        let result = async {
            self.approver.load(self.mode)?;
            let result = work.await;
            if result.as_ref().err().is_none_or(|error| Exit::of(error) == Exit::Changes) {
                self.approver.save()?;
            }
            result
        };
        result.await.and(self.close().await)
    }

    pub fn record_timings(&self) {
        self.outcome.timings(&self.engine);
    }

    pub fn host_access(&self) -> HostAccess<'_> {
        HostAccess {
            engine: &self.engine,
            mode: self.mode,
            prompt: &*self.prompt,
            sudo_password: &self.sudo_password,
            accepts_new_keys: self.settings.accepts_new_host_keys,
            programs: self.settings.connectivity.into(),
        }
    }

    /// Runs work with the hosts' controller beside it. A host that fails ends it.
    pub async fn with_controller(
        &self,
        hosts: Option<&dyn Hosts>,
        work: impl Future<Output = Result<()>>,
    ) -> Result<()> {
        match hosts {
            Some(hosts) if self.mode == Mode::Run => tokio::select! {
                result = work => result,
                error = hosts.run() => Err(error),
            },
            _ => work.await,
        }
    }

    pub async fn sources(&self) -> Result<Sources> {
        self.sources_with(None).await
    }

    /// `--bundle` wins over `bundle`.
    pub async fn sources_with(&self, bundle: Option<&Path>) -> Result<Sources> {
        let mut sources = Sources::load(self.settings.config.as_deref(), self.settings.connectivity).await?;
        if let Some(level) = sources.config.variable("CLUSTERCTL_LOG_LEVEL").filter(|level| !level.is_empty()) {
            let level: u32 =
                level.parse().map_err(|_| Exit::Invalid.error("CLUSTERCTL_LOG_LEVEL must be a whole number"))?;
            if level > 0 {
                report::emit(Event::Verbose);
            }
        }
        self.settings.bundle.as_deref().or(bundle).map(|path| sources.pin_to(path)).transpose()?;
        Ok(sources)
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

    /// It fails if remote state cannot be saved.
    async fn close(&self) -> Result<()> {
        let claimed = self.opened.borrow().last().map(|management| management.assets.clone());
        self.close_planes().await;
        self.close_state(claimed).await
    }
}
