//! The plan of `provision`.

mod changes;
mod hosting;
mod preflight;
mod pruning;
mod rotation;
mod steps;

use std::cell::{OnceCell, RefCell};

use anyhow::{Context, Result};
use futures::future::try_join_all;
use tokio::task::JoinHandle;

use self::preflight::Checked;
use crate::addons::{AddonInstaller, RenderedAddons};
use crate::certificates::Renew;
use crate::cluster::facts::{self, Facts};
use crate::cluster::hooks::{self, limited};
use crate::cluster::readiness::Expected;
use crate::cluster::{credentials, snapshot};
use crate::config::install::{Hook, Wait};
use crate::exit::Exit;
use crate::hosted::Reconciler;
use crate::k8s::{Client, Difference, View};
use crate::management::PlaneKind;
use crate::management::site::{self, Site};
use crate::manifest::Object;
use crate::pki::Identity;
use crate::plan::{Engine, Plan, Step, Target};
use crate::platforms::local::{self, Intent};
use crate::render::manifests::ClusterManifests;
use crate::report;
use crate::workload::Workload;

const INFRASTRUCTURE: &str = "Infrastructure";
const CONTROL_PLANE: &str = "Control plane";
const CREDENTIALS: &str = "Credentials";
const MACHINES: &str = "Machines";
const API: &str = "API";
const NODES: &str = "Nodes";
const FINISH: &str = "Finish";

/// How far to go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Goal {
    /// The infrastructure is ready; no machine is created
    Infrastructure,
    /// Every machine is provisioned
    Machines,
    /// The new cluster's API answers
    Api,
    /// Every machine has a Ready node
    Nodes,
}

pub struct Provision<'a> {
    site: &'a Site<'a>,
    rendered: &'a ClusterManifests,
    goal: Goal,
    /// Asks whether these pools may be removed.
    confirm: &'a dyn Fn(&[String]) -> Result<()>,
    checked: OnceCell<Checked>,
    /// The live Cluster, once its infrastructure is ready.
    cluster: OnceCell<Object>,
    new_authority: RefCell<Option<JoinHandle<Result<Identity>>>>,
    /// One set of watches serves every wait from the machines on.
    machines: tokio::sync::Mutex<Option<View>>,
    workload: OnceCell<Workload>,
    hosted: Reconciler<'a>,
    addons: AddonInstaller<'a>,
}

impl<'a> Provision<'a> {
    pub fn new(
        site: &'a Site<'a>,
        rendered: &'a ClusterManifests,
        addons: &'a RenderedAddons<'a>,
        goal: Goal,
        confirm: &'a dyn Fn(&[String]) -> Result<()>,
    ) -> Result<Self> {
        site.assets.check_is_usable()?;
        site.check_config()?;
        let has_local_workers = rendered.objects().any(local::workers::is_worker);
        if site.is_local() && goal == Goal::Nodes && !has_local_workers {
            return Err(Exit::Invalid
                .error("--wait nodes: this local cluster has no nodes; add a `compute` pool, or use --wait api"));
        }
        if rendered.is_standalone && goal == Goal::Nodes {
            return Err(Exit::Invalid.error("--wait nodes: with platform none, nodes join by hand; use --wait api"));
        }
        if has_local_workers {
            Exit::Invalid.unless_none(
                "the workers of platform local need more than this host has",
                &local::workers::host::lacks(),
            )?;
        }
        if rendered.cluster.has("/spec/topology")
            && site.config.is_some_and(|config| config.hooks.contains_key(&Hook::InfraReady))
        {
            report::warn(
                "Cluster API itself creates the machines of a topology, so they do not wait for hook infraReady",
            );
        }
        Ok(Self {
            site,
            rendered,
            goal,
            confirm,
            checked: OnceCell::new(),
            cluster: OnceCell::new(),
            new_authority: RefCell::default(),
            machines: Default::default(),
            workload: OnceCell::new(),
            addons: AddonInstaller::new(addons),
            hosted: Reconciler::new(|| site.client(), &site.cluster, Renew::LeavesWhenDue),
        })
    }

    pub fn plan(&self) -> Plan<'_> {
        let (site, manifests) = (self.site, self.rendered);
        let timed = |step, wait| limited(step, site.config, wait);
        let mut plan = Plan::default();
        site.plan_opening(&mut plan, Intent::Run);
        plan.then(
            Step::new(site::STAGE, "Check the objects against the plane").read_only().extended_by(site.lock_patience()),
            self.check(),
        );
        if site.kind == PlaneKind::Cluster {
            site.plan_claim(&mut plan);
        }

        self.plan_hook(&mut plan, INFRASTRUCTURE, Hook::PreProvision);
        if manifests.hosted().is_some() {
            let first = manifests.infrastructure.iter().filter(|object| hosting::comes_first(object));
            let apply = Step::new(CONTROL_PLANE, "Describe the hosted control plane").fails_as(Exit::Infrastructure);
            plan.then(apply.details(first.map(Object::id)), self.describe_hosted());
            self.hosted.plan(&mut plan, CONTROL_PLANE, |step| timed(step, Wait::Api));
        }
        let apply = Step::new(INFRASTRUCTURE, "Apply the infrastructure objects").fails_as(Exit::Infrastructure);
        plan.then(apply.details(manifests.infrastructure.iter().map(Object::id)), self.apply_infrastructure());
        plan.then(
            timed(Step::new(INFRASTRUCTURE, "Wait for the infrastructure"), Wait::Infrastructure),
            self.await_infrastructure(),
        );
        self.plan_hook(&mut plan, INFRASTRUCTURE, Hook::InfraReady);
        if self.goal == Goal::Infrastructure {
            return plan;
        }

        if !manifests.has_control_plane_provider() {
            plan.then(Step::new(CREDENTIALS, "Issue the CA and the kubeconfig"), self.issue_credentials());
        }
        let store = || Step::new(CREDENTIALS, "Store the bootstrap data");
        let stored = manifests.bootstrap_data.keys().map(|role| credentials::secret_id(&site.cluster, role));
        if let Some(step) = hooks::step(site, CREDENTIALS, Hook::BootstrapData)
            .or_else(|| (stored.len() > 0).then(|| store().details(stored)))
        {
            plan.then(step, self.store_bootstrap_data());
        }

        if manifests.hosted().is_none() && manifests.control_plane().is_some_and(|object| object.has("/spec/version")) {
            let upgrade =
                Step::new(MACHINES, "Upgrade the control plane first, if its version changes").fails_as(Exit::Machine);
            plan.then(timed(upgrade, Wait::Machines), self.upgrade_control_plane());
        }
        if !manifests.is_standalone || !manifests.machines.is_empty() {
            let apply = Step::new(MACHINES, "Apply the machine objects").fails_as(Exit::Machine);
            plan.then(apply.details(manifests.machines.iter().map(Object::id)), self.apply_machines());
        }
        let applied = plan.ends();
        if !manifests.is_standalone {
            plan.then(timed(Step::new(MACHINES, "Wait for the machines"), Wait::Machines), self.await_machines());
        }
        // A node may need an add-on before the next machine is made, so those do not wait for the machines.
        let has_addons = site.config.is_some_and(|config| !config.addons.is_empty());
        if self.goal >= Goal::Api || has_addons {
            let wait = Step::new(API, "Wait for the cluster's API").on(Target::Workload).fails_as(Exit::Machine);
            let wait = wait.after(if has_addons { applied } else { plan.ends() });
            let answers = plan.add(timed(wait, Wait::Api), self.unless_a_machine_fails(self.await_api()));
            self.addons.plan(&mut plan, answers, |step| timed(step, Wait::Addons));
        }
        // Before the nodes: they may need the network plugin that this hook installs.
        self.plan_hook(&mut plan, if self.goal >= Goal::Api { API } else { MACHINES }, Hook::PostProvision);
        if self.goal >= Goal::Api
            && manifests.plain_machines().any(|machine| machine.id() == facts::bootstrap_machine(&site.cluster))
        {
            plan.then(
                timed(Step::new(API, "Remove the bootstrap machine").fails_as(Exit::Machine), Wait::Api),
                self.retire_bootstrap(),
            );
        }
        // The controllers stop with this command, and a machine that is half-way would stay so.
        if self.goal >= Goal::Api && site.providers.is_some() && manifests.has_control_plane_provider() {
            plan.then(
                timed(Step::new(API, "Wait for the machines to join"), Wait::Nodes),
                self.watch_machines(Expected::joined),
            );
        }
        let prune = Step::new(FINISH, "Remove the pools, templates and add-ons that are no longer wanted")
            .fails_as(Exit::Machine);
        plan.then(timed(prune, Wait::Machines), self.prune());
        if self.goal == Goal::Nodes {
            plan.then(
                timed(Step::new(NODES, "Wait for the nodes"), Wait::Nodes),
                self.watch_machines(Expected::nodes_ready),
            );
        }
        plan
    }

    fn plan_hook<'p>(&'p self, plan: &mut Plan<'p>, stage: &str, hook: Hook) {
        if let Some(step) = hooks::step(self.site, stage, hook) {
            plan.then(step, async move {
                hooks::run_once(self.site, self.ledger()?, hook, &self.facts_for(hook).await?).await
            });
        }
    }

    /// What the plan would change in the cluster's objects. The Secrets that it issues are left out.
    pub async fn differences(&self, engine: &Engine) -> Result<Vec<Difference>> {
        let is_new_plane = self.site.kind == PlaneKind::Embedded && self.site.assets.living().is_none();
        if is_new_plane {
            let objects =
                self.rendered.objects().filter_map(|object| Difference::between(None, Some(object)).transpose());
            return objects.chain(self.addons.creations().await?.into_iter().map(Ok)).collect();
        }
        let mut opening = Plan::default();
        self.site.plan_opening(&mut opening, Intent::Remove);
        opening.then(Step::new(site::STAGE, "Check the objects against the plane"), self.check());
        engine.run(opening).await?;
        let compare = async {
            let (client, retired) = (self.site.client()?, self.ledger()?.record().retired);
            let obsolete = &self.checked()?.obsolete;
            let in_the_end =
                |object| obsolete.settled.iter().find(|settled| settled.id() == Object::id(object)).unwrap_or(object);
            let wanted = self.manifests()?.objects().filter(|object| !retired.contains(&object.id())).map(in_the_end);
            let updates =
                try_join_all(wanted.map(async |object| {
                    anyhow::Ok(Client::update_for(object, client.get_like(object).await?.as_ref()))
                }))
                .await?;
            let mut differences = client.differences(updates.iter().flatten()).await?;
            for live in try_join_all(obsolete.objects.iter().map(|id| client.get(id))).await?.iter().flatten() {
                differences.extend(Difference::between(Some(live), None)?);
            }
            if self.ledger()?.record().has_addons {
                differences.extend(self.addons.differences().await?);
            }
            Ok(differences)
        };
        engine.perform(Step::new(site::STAGE, "Compare the objects"), compare).await
    }

    pub fn saving_step() -> Step {
        Step::new(FINISH, "Save the objects as read back").on(Target::Host)
    }

    /// Saves the objects, however the plan ended, and returns what they say.
    pub async fn save(&self, engine: &Engine) -> Result<Facts> {
        let Some(Checked { manifests, .. }) = self.checked.get().filter(|_| self.site.assets.is_locked()) else {
            return Ok(Facts::default());
        };
        engine.clean_up(Self::saving_step(), snapshot::save(self.site, manifests)).await
    }

    fn checked(&self) -> Result<&Checked> {
        self.checked.get().context("the objects were not checked")
    }
}
