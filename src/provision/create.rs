//! The plan of `provision`, and the work of its steps.

use std::cell::{OnceCell, RefCell};

use anyhow::{Context, Result};
use futures::future::try_join_all;
use serde_json::json;
use tokio::task::JoinHandle;

use super::{
    blueprint::Blueprint,
    bootstrap, credentials,
    facts::{self, Facts},
    hooks::{self, limited},
    hosting,
    preflight::{self, Checked},
    readiness::{self, Expected},
    record::Ledger,
    render::class,
    rollout,
    site::{self, Site},
    snapshot,
    workload::Workload,
};
use crate::{
    addons::{Catalogue, Delivery},
    config::install::{Hook, Wait},
    exit::{Exit, OrExit},
    hosted::{self, Reconciler},
    k8s::{self, Change, Client, Difference, Query, View},
    local::{self, Intent},
    manifest::{Object, capi, status::Readiness},
    pki::{Authority, Identity, KeyType},
    plan::{Engine, Plan, Step, Target},
    planes::PlaneKind,
    report,
};

const INFRASTRUCTURE: &str = "Infrastructure";
const CONTROL_PLANE: &str = "Control plane";
const CREDENTIALS: &str = "Credentials";
const MACHINES: &str = "Machines";
const API: &str = "API";
const NODES: &str = "Nodes";
const FINISH: &str = "Finish";

const CONTROL_PLANE_APPLIED: &str = "ctl.cluster.x-k8s.io/control-plane-applied";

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
    rendered: &'a Blueprint,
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
    addons: Delivery<'a>,
}

impl<'a> Provision<'a> {
    pub fn new(
        site: &'a Site<'a>,
        rendered: &'a Blueprint,
        addons: &'a Catalogue<'a>,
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
            addons: Delivery::new(addons),
            hosted: Reconciler::new(|| site.client(), &site.cluster, None),
        })
    }

    pub fn plan(&self) -> Plan<'_> {
        let (site, blueprint) = (self.site, self.rendered);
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
        if blueprint.hosted().is_some() {
            let first = blueprint.infrastructure.iter().filter(|object| hosting::comes_first(object));
            let apply = Step::new(CONTROL_PLANE, "Describe the hosted control plane").fails_as(Exit::Infrastructure);
            plan.then(apply.details(first.map(Object::id)), self.describe_hosted());
            self.hosted.plan(&mut plan, CONTROL_PLANE, |step| timed(step, Wait::Api));
        }
        let apply = Step::new(INFRASTRUCTURE, "Apply the infrastructure objects").fails_as(Exit::Infrastructure);
        plan.then(apply.details(blueprint.infrastructure.iter().map(Object::id)), self.apply_infrastructure());
        plan.then(
            timed(Step::new(INFRASTRUCTURE, "Wait for the infrastructure"), Wait::Infrastructure),
            self.await_infrastructure(),
        );
        self.plan_hook(&mut plan, INFRASTRUCTURE, Hook::InfraReady);
        if self.goal == Goal::Infrastructure {
            return plan;
        }

        if !blueprint.has_control_plane_provider() {
            plan.then(Step::new(CREDENTIALS, "Issue the CA and the kubeconfig"), self.issue_credentials());
        }
        let store = || Step::new(CREDENTIALS, "Store the bootstrap data");
        let stored = blueprint.bootstrap_data.keys().map(|role| credentials::secret_id(&site.cluster, role));
        if let Some(step) = hooks::step(site, CREDENTIALS, Hook::BootstrapData)
            .or_else(|| (stored.len() > 0).then(|| store().details(stored)))
        {
            plan.then(step, self.store_bootstrap_data());
        }

        if blueprint.hosted().is_none() && blueprint.control_plane().is_some_and(|object| object.has("/spec/version")) {
            let upgrade =
                Step::new(MACHINES, "Upgrade the control plane first, if its version changes").fails_as(Exit::Machine);
            plan.then(timed(upgrade, Wait::Machines), self.upgrade_control_plane());
        }
        if !blueprint.is_standalone || !blueprint.machines.is_empty() {
            let apply = Step::new(MACHINES, "Apply the machine objects").fails_as(Exit::Machine);
            plan.then(apply.details(blueprint.machines.iter().map(Object::id)), self.apply_machines());
        }
        let applied = plan.ends();
        if !blueprint.is_standalone {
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
            && blueprint.plain_machines().any(|machine| machine.id() == facts::bootstrap_machine(&site.cluster))
        {
            plan.then(
                timed(Step::new(API, "Remove the bootstrap machine").fails_as(Exit::Machine), Wait::Api),
                self.retire_bootstrap(),
            );
        }
        // The controllers stop with this command, and a machine that is half-way would stay so.
        if self.goal >= Goal::Api && site.providers.is_some() && blueprint.has_control_plane_provider() {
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
            let wanted = self.blueprint()?.objects().filter(|object| !retired.contains(&object.id())).map(in_the_end);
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
        let Some(Checked { blueprint, .. }) = self.checked.get().filter(|_| self.site.assets.is_locked()) else {
            return Ok(Facts::default());
        };
        engine.clean_up(Self::saving_step(), snapshot::save(self.site, blueprint)).await
    }

    fn checked(&self) -> Result<&Checked> {
        self.checked.get().context("the objects were not checked")
    }

    fn blueprint(&self) -> Result<&Blueprint> {
        Ok(&self.checked()?.blueprint)
    }

    fn ledger(&self) -> Result<&Ledger> {
        Ok(&self.checked()?.ledger)
    }

    fn live_cluster(&self) -> Result<&Object> {
        self.cluster.get().context("the infrastructure is not ready")
    }

    /// Each hook gets only what its own stage has settled, so that its input is the same on a rerun.
    async fn facts_for(&self, hook: Hook) -> Result<Facts> {
        Ok(match hook {
            Hook::PreProvision => Facts::default(),
            Hook::InfraReady | Hook::BootstrapData => {
                Facts { endpoint: capi::Endpoint::of(self.live_cluster()?), machines: Vec::new() }
            }
            _ => {
                snapshot::save_kubeconfig(self.site).await?;
                let hosted = self.rendered.hosted().map(|object| Query::one(&object.id()));
                let queries = Vec::from_iter(Facts::queries(&self.site.cluster).into_iter().chain(hosted));
                Facts::read(&self.site.cluster, &self.site.client()?.snapshot(&queries).await?)
            }
        })
    }

    async fn check(&self) -> Result<()> {
        let mut checked = preflight::check(self.site, self.rendered).await?;
        self.addons.open(self.site.client()?).await?;
        let agreed = checked.obsolete.pools.clone();
        let confirm = |pools: &[String]| {
            if pools.is_empty() || self.goal == Goal::Infrastructure { Ok(()) } else { (self.confirm)(pools) }
        };
        confirm(&agreed)?;
        if checked.ledger.is_overtaken().await? {
            checked = preflight::check(self.site, self.rendered).await?;
            confirm(if checked.obsolete.pools == agreed { &[] } else { &checked.obsolete.pools })?;
        }
        self.checked.get_or_init(|| checked);
        Ok(())
    }

    async fn converge(&self, objects: &[Object]) -> Result<Change> {
        let retired = self.ledger()?.record().retired;
        self.site.client()?.converge_all(objects.iter().filter(|object| !retired.contains(&object.id()))).await
    }

    async fn apply_infrastructure(&self) -> Result<Change> {
        let (blueprint, saved) = (self.blueprint()?, self.ledger()?.save().await?);
        let mut objects = blueprint.infrastructure.clone();
        if let Some(endpoint) = self.hosted.endpoint() {
            objects.retain(|object| !hosting::comes_first(object));
            hosting::point_at(self.site.client()?, &blueprint.cluster, &mut objects, endpoint).await?;
        }
        Ok(saved.max(self.converge(&objects).await?))
    }

    async fn describe_hosted(&self) -> Result<Change> {
        let first = self.blueprint()?.infrastructure.iter().filter(|object| hosting::comes_first(object));
        Ok(self.ledger()?.save().await?.max(self.converge(&Vec::from_iter(first.cloned())).await?))
    }

    async fn await_infrastructure(&self) -> Result<()> {
        let (id, blueprint) = (&self.site.cluster, self.blueprint()?);
        if blueprint.is_standalone {
            let live =
                self.site.client()?.get(&hosted::id_for(id)).await?.context("somebody deleted the control plane")?;
            self.cluster.get_or_init(|| hosted::spec::stand_in(&live));
            return Ok(());
        }
        let referents = ["/spec/infrastructureRef", "/spec/controlPlaneRef"]
            .map(|pointer| capi::referent(&blueprint.cluster, pointer));
        let mut view = self.site.client()?.view(Query::covering(referents.iter().flatten().chain([id])));
        let cluster = view
            .until(|seen| {
                let readiness = readiness::infrastructure(id, seen)?;
                // An RSA key takes long enough to be felt, so it is made while there is nothing else to do.
                if matches!(readiness, Readiness::Pending(_)) && !blueprint.has_control_plane_provider() {
                    self.new_authority.borrow_mut().get_or_insert_with(generate_authority);
                }
                Ok(readiness)
            })
            .await?;
        self.cluster.get_or_init(|| cluster);
        Ok(())
    }

    async fn issue_credentials(&self) -> Result<Change> {
        let authority = async { self.new_authority.take().unwrap_or_else(generate_authority).await? };
        credentials::issue(self.site, self.live_cluster()?, authority).await
    }

    async fn store_bootstrap_data(&self) -> Result<Change> {
        let facts = self.facts_for(Hook::BootstrapData).await?;
        credentials::store_bootstrap_data(
            self.site,
            self.ledger()?,
            self.live_cluster()?,
            &facts,
            &self.blueprint()?.bootstrap_data,
        )
        .await
    }

    /// A worker may not be newer than its control plane. In a topology, core keeps that order itself.
    async fn upgrade_control_plane(&self) -> Result<Change> {
        let (client, wanted) =
            (self.site.client()?, self.blueprint()?.control_plane().context("there is no control plane")?);
        if !client
            .get_like(wanted)
            .await?
            .is_some_and(|live| rollout::is_upgrading(&live, wanted.text("/spec/version")))
        {
            return Ok(Change::None);
        }
        let (change, expected) = (client.converge(wanted).await?, self.expected()?);
        client.view(expected.queries(self.live_cluster()?)).until(|seen| expected.control_plane_settled(seen)).await?;
        Ok(change)
    }

    async fn await_machines(&self) -> Result<()> {
        let (client, expected, cluster) = (self.site.client()?, self.expected()?, self.live_cluster()?);
        // Core writes a topology's pools before it reports on the Cluster, but their watches may deliver them later.
        loop {
            self.watch_machines(Expected::provisioned).await?;
            if !cluster.has("/spec/topology")
                || expected.provisioned(&client.snapshot(&expected.queries(cluster)).await?)? == Readiness::Ready(())
            {
                return Ok(());
            }
            if let Some(view) = self.machines.lock().await.as_mut() {
                view.changed().await?;
            }
        }
    }

    async fn prune(&self) -> Result<Change> {
        let Checked { ledger, obsolete, .. } = self.checked()?;
        // What runs on a pool that goes needs somewhere to move to.
        if !obsolete.pools.is_empty() && self.goal >= Goal::Api {
            self.watch_machines(Expected::joined).await?;
        }
        let change = obsolete.remove(self.site.client()?, &self.site.cluster, ledger).await?;
        if !ledger.record().has_addons {
            return Ok(change);
        }
        Ok(change.max(self.addons.remove_abandoned().await.or_exit(Exit::Hook)?))
    }

    async fn apply_machines(&self) -> Result<Change> {
        let (machines, cluster) = (&self.blueprint()?.machines, self.live_cluster()?);
        let change = self.converge(machines).await?;
        // Core looks again for a control plane that it once missed only after 30 s, or when the Cluster changes.
        let control_plane = capi::referent(cluster, "/spec/controlPlaneRef");
        let came_late = machines.iter().any(|object| Some(object.id()) == control_plane);
        if !came_late || cluster.annotation(CONTROL_PLANE_APPLIED).is_some() {
            return Ok(change);
        }
        self.site
            .client()?
            .patch(&cluster.id(), &json!({"metadata": {"annotations": {CONTROL_PLANE_APPLIED: "true"}}}))
            .await?;
        Ok(Change::Made)
    }

    fn expected(&self) -> Result<Expected> {
        let retired = self.ledger()?.record().retired;
        let ids =
            self.blueprint()?.objects().filter(|object| super::blueprint::is_machine_kind(object)).map(Object::id);
        Ok(Expected {
            cluster: self.site.cluster.clone(),
            applied: ids.filter(|id| !retired.contains(id)).collect(),
            retired,
            leaving: self.checked()?.obsolete.leaving.clone(),
            class_revision: self.blueprint()?.class().and_then(class::revision).map(str::to_owned),
        })
    }

    async fn watch_machines<T>(&self, check: impl Fn(&Expected, &k8s::Seen) -> Result<Readiness<T>>) -> Result<T> {
        let (client, expected) = (self.site.client()?, self.expected()?);
        let queries = expected.queries(self.live_cluster()?);
        let mut view = self.machines.lock().await;
        view.get_or_insert_with(|| client.view(queries)).until(|seen| check(&expected, seen)).await
    }

    async fn unless_a_machine_fails<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        if self.rendered.is_standalone {
            return work.await;
        }
        let failure = self.watch_machines(|expected, seen| {
            expected.check_for_failure(seen).map(|_| Readiness::Pending(String::new()))
        });
        tokio::select! {
            outcome = work => outcome,
            outcome = failure => outcome,
        }
    }

    async fn await_api(&self) -> Result<()> {
        let id = credentials::kubeconfig_secret(&self.site.cluster);
        let mut view = self.site.client()?.view([Query::one(&id)]);
        let kubeconfig = view
            .until(|seen| {
                let saved =
                    seen.get(&id).map(|secret| credentials::save_kubeconfig(self.site, secret)).transpose()?.flatten();
                Ok(saved.map_or_else(|| Readiness::Pending(format!("{id} does not exist yet")), Readiness::Ready))
            })
            .await?;
        drop(view);
        // It has answered through the management cluster, and may have no other way in from here.
        if self.site.config.and_then(|config| config.hosted.as_ref()).is_some_and(|hosted| hosted.service.is_internal())
        {
            report::info("The Service is a ClusterIP, so the kubeconfig works only where that address can be reached.");
            return Ok(());
        }
        let workload = Workload::connect(&kubeconfig, &id).await?;
        self.workload.get_or_init(|| workload).until_answering().await
    }

    async fn retire_bootstrap(&self) -> Result<Change> {
        let (ledger, workload) = (self.ledger()?, self.workload.get().context("the cluster's API has not answered")?);
        if !ledger.record().retired.contains(&facts::bootstrap_machine(&self.site.cluster)) {
            let machines = self.facts_for(Hook::PostProvision).await?.machines;
            self.unless_a_machine_fails(bootstrap::until_dispensable(&workload.client, &machines)).await?;
        }
        let change = bootstrap::retire(self.site, ledger).await?;
        workload.until_answering().await?;
        Ok(change)
    }
}

fn generate_authority() -> JoinHandle<Result<Identity>> {
    tokio::task::spawn_blocking(|| Ok(Authority::generate("kubernetes", KeyType::Rsa)?.identity))
}
