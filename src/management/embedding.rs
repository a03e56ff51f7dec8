//! The steps that bring up the embedded plane of a [`Site`], with its providers.

use std::{cell::RefCell, time::Duration};

use anyhow::{Context, Result};

use super::{
    assets::Management,
    site::{STAGE, Site},
};
use crate::{
    capi,
    cluster::record::Ledger,
    config::install::InstallConfig,
    exit::Exit,
    files,
    k8s::{Change, Query},
    management::{EmbeddedProviders, Plane, RequiredProviders, background::BackgroundPlane},
    manifest::Object,
    plan::{Plan, Step, Target},
    platforms::local::{self, Controllers, Intent},
    process::Detached,
    report,
    repository::{Sources, programs::Programs},
};

const DOWNLOAD_LIMIT: Duration = Duration::from_mins(30);

/// What a site needs to run upstream's providers.
pub struct Providers<'a> {
    sources: &'a Sources,
    required: RequiredProviders,
    releases: RefCell<Option<EmbeddedProviders>>,
}

impl<'a> Providers<'a> {
    pub fn new(sources: &'a Sources, required: RequiredProviders) -> Self {
        Self { sources, required, releases: RefCell::default() }
    }

    fn take(&self) -> Result<EmbeddedProviders> {
        self.releases.take().context("the providers were not read")
    }
}

/// Why the embedded plane runs.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Tenure {
    #[default]
    Command,
    /// To give its cluster to another plane, which may run on this host too.
    Move,
    /// Until `plane down`.
    Kept,
}

impl Site<'_> {
    pub fn keeper(&self) -> BackgroundPlane {
        BackgroundPlane::of(&self.assets.plane())
    }

    pub(super) fn plan_embedded<'p>(&'p self, plan: &mut Plan<'p>, intent: Intent) {
        let on_host = |name: &str| Step::new(STAGE, name).on(Target::Host);
        let download = |name| on_host(name).limit(None, DOWNLOAD_LIMIT, "--timeout");
        if let Some(providers) = &self.providers {
            plan.then(on_host("Read the providers' releases").read_only().fails_as(Exit::Invalid), async {
                providers.releases.replace(Some(
                    EmbeddedProviders::resolve(&self.assets.plane(), &providers.required, providers.sources).await?,
                ));
                Ok(())
            });
        }
        plan.then(download("Find etcd and the Kubernetes programs"), self.find_programs(intent));
        if let Some(providers) = &self.providers {
            plan.then(download("Get the providers' programs"), async {
                let mut releases = providers.take()?;
                releases.obtain_programs(providers.sources).await?;
                providers.releases.replace(Some(releases));
                Ok(())
            });
        }
        self.plan_claim(plan);
        plan.then(on_host("Start the embedded plane").fails_as(Exit::Management), self.start_plane());
        if let Some(providers) = self.providers.as_ref().filter(|_| self.tenure != Tenure::Kept) {
            plan.then(on_host("Start the providers").fails_as(Exit::Management), async {
                let releases = providers.take()?;
                if !self.keeper().is_running() {
                    self.embedded
                        .lock()
                        .await
                        .start_providers(&releases, self.client()?, self.tenure == Tenure::Move)
                        .await?;
                }
                EmbeddedProviders::confirm(&self.assets.plane())
            });
        }
        if self.is_local() && self.tenure == Tenure::Command {
            let start = Step::new(STAGE, "Start the built-in controllers").fails_as(Exit::Management);
            plan.then(start, self.start_built_in(intent));
        }
    }

    async fn find_programs(&self, intent: Intent) -> Result<()> {
        let wanted = self.config.and_then(|config| config.kubernetes_version.as_ref()).filter(|_| self.is_local());
        let earlier = self.assets.living().and_then(|metadata| metadata.programs);
        let programs = Programs::obtain(wanted, earlier.as_ref(), self.placement.offline).await?;
        report::debug(format!("using {} and {}", programs.api_server.display(), programs.etcd.display()));
        if self.config.is_some_and(InstallConfig::has_local_workers) && intent == Intent::Run {
            programs.for_nodes(self.placement.offline).await?;
        }
        self.programs.get_or_init(|| programs);
        Ok(())
    }

    async fn start_plane(&self) -> Result<Change> {
        let (keeper, programs) = (self.keeper(), self.programs().context("the programs were not found")?);
        files::create_private_dir(&self.assets.plane())?;
        if let Some(providers) = &self.providers {
            providers.releases.borrow().iter().try_for_each(|releases| releases.store(&self.assets.plane()))?;
        }
        let was_up = keeper.is_running();
        let (plane, has_started) = if was_up || self.tenure == Tenure::Kept {
            let kept = keeper.ensure(programs).await?;
            EmbeddedProviders::confirm(&self.assets.plane())?;
            kept
        } else {
            // After a kill, its processes may need a moment to let go of their ports and files.
            keeper.stop().await?;
            (self.embedded.lock().await.start(programs).await?, false)
        };
        if was_up && has_started {
            report::info("The plane was started anew, since its providers have changed. Its kubeconfig is new too.");
        }
        self.plane.get_or_init(|| plane);
        Ok(has_started.into())
    }

    async fn start_built_in(&self, intent: Intent) -> Result<Change> {
        let (folder, programs) = (self.assets.local(), self.programs().context("the programs were not found")?);
        let before = Detached::under(&folder).len();
        let running =
            local::start(Controllers::new(self.client()?.clone(), folder.clone(), programs.clone(), intent)).await?;
        self.embedded.lock().await.host(running);
        Ok((Detached::under(&folder).len() != before).into())
    }

    /// Once `move` has taken the cluster to `target`, makes the directory follow it, and gives up the embedded plane.
    pub async fn follow(&self, target: &Plane) -> Result<bool> {
        let client = self.client()?;
        let staying = client.list(&Query::all(capi::GROUP, "Cluster").metadata_only()).await?;
        if !staying.is_empty() || target.client.get_metadata(&self.cluster).await?.is_none() {
            return Ok(false);
        }
        // A move takes only what is owned or labelled, but all else here is the cluster's too, and about to be lost.
        let record = Ledger::open(&target.client, &self.cluster).await?.record();
        let loose = ["Secret", "ConfigMap"].map(|kind| Query::all("", kind).within(&self.cluster.namespace));
        let seen = client
            .snapshot(&[Query::covering(record.created.iter().chain(&record.borrowed)), loose.into()].concat())
            .await?;
        let is_left = |object: &&Object| {
            let is_loose = object.namespace() == self.cluster.namespace && object.group().is_empty();
            (is_loose || record.uses(&object.id()))
                && !object.is_deleting()
                && object.items("/metadata/ownerReferences").is_empty()
        };
        let left: Vec<Object> = seen.all().filter(is_left).map(Object::without_server_fields).collect();
        target.client.in_order(&left, async |object| target.client.create(object).await.map(|_| Change::Made)).await?;

        let mut metadata = self.assets.living().context("the directory has no metadata")?;
        (metadata.management, metadata.programs) = (Management::of(target).await?, None);
        self.assets.store(metadata)?;
        self.close().await;
        self.assets.remove_abandoned_plane().await.map(|()| true)
    }
}
