//! The plan of `provision`.

mod certificate_lifetime;
pub mod checks;
mod cloud_errors;
mod comparison;
mod encryption;
mod first_contact;
mod forbidden_edits;
mod forecast;
mod hosting;

mod postponed_defaults;
mod preflight;
mod preview_steps;
mod pruning;
mod replacement;
mod review;
pub mod run;
mod steps;
mod summary;
mod template_rotation;
mod unchanged;
mod upgrade_path;

use std::{
    cell::{OnceCell, RefCell},
    collections::BTreeMap,
    time::Duration,
};

use anyhow::{Context, Result};
use tokio::task::JoinHandle;

pub use self::checks::Check;
use self::{preflight::Checked, pruning::Obsolete, replacement::Replacement};
use crate::{
    addons::{AddonInstaller, RenderedAddons},
    capi,
    certificates::Renew,
    cluster::{
        ClusterRecord, LiveCluster, bootstrap, claims, control_plane, credentials,
        facts::{self, Facts},
        hooks,
        readiness::Expected,
        saving,
        timeouts::{with_timeout, with_timeout_of_managed},
    },
    config::install::{Hook, InstallConfig, Wait},
    controlplane::ControlPlane,
    exit::{Exit, OrExit},
    hosted::{self, Reconciler},
    k8s,
    k8s::{Difference, View},
    management::{self, Management, Presence},
    manifest::{Object, ObjectId, status::Readiness},
    pki::Identity,
    plan::{Deletion, Engine, Plan, Step, Target},
    platforms::{self, Edit, Hosts},
    render,
    render::manifests::ClusterManifests,
    report,
    workload::Workload,
};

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
    management: &'a Management,
    goal: Goal,
    manifests: ClusterManifests,
    record: ClusterRecord,
    obsolete: Obsolete,
    /// Those of the manifests' objects that exist.
    live: BTreeMap<ObjectId, Object>,
    /// The control plane if it shrinks, and the pools that shrink to nothing.
    shrinking: Vec<Deletion>,
    replacement: Option<Replacement>,
    /// The bootstrap machine's objects, if this run removes them.
    bootstrap: Vec<Deletion>,
    /// The control plane's machines that never got a server.
    unstarted: Vec<Deletion>,
    /// Set if `ctl` itself operates the machines.
    hosts: Option<Box<dyn Hosts>>,
    /// Set if the cluster has machines whose certificates may be due.
    control_plane: Option<Box<dyn ControlPlane>>,
    /// The live Cluster, once its infrastructure is ready.
    cluster: OnceCell<Object>,
    new_authority: RefCell<Option<JoinHandle<Result<Identity>>>>,
    /// One set of watches serves every wait from the machines on.
    machines: tokio::sync::Mutex<Option<View>>,
    workload: OnceCell<Workload>,
    hosted: Reconciler,
    addons: AddonInstaller<'a>,
}

/// Refuses what no plane could make true, before one is opened.
pub fn check_request(config: &InstallConfig, rendered: &ClusterManifests, goal: Goal) -> Result<()> {
    platforms::named(&config.platform).check_request(&Vec::from_iter(rendered.objects()), goal == Goal::Nodes)?;
    if rendered.is_standalone && goal == Goal::Nodes {
        return Err(Exit::Invalid.error("--wait nodes: with platform none, nodes join by hand; use --wait api"));
    }
    if capi::has_topology(&rendered.cluster) && config.hooks.contains_key(&Hook::InfraReady) {
        report::warn("Cluster API itself creates the machines of a topology, so they do not wait for hook infraReady");
    }
    Ok(())
}

impl<'a> Provision<'a> {
    pub fn checking_step() -> Step {
        Step::new(management::STAGE, "Check the objects against the plane").read_only()
    }

    /// Finds out what the run has to do, and changes nothing.
    pub async fn prepare(
        management: &'a Management,
        rendered: &ClusterManifests,
        addons: &'a RenderedAddons<'a>,
        mut hosts: Option<Box<dyn Hosts>>,
        goal: Goal,
    ) -> Result<Self> {
        let Checked { manifests, record, obsolete, live } = preflight::check(management, rendered).await?;
        let mut addons = AddonInstaller::new(addons, management.client());
        if management.presence != Presence::Absent {
            addons.check().await?;
            addons.prepare(record.exists() && record.state().has_addons).await.or_exit(Exit::Hook)?;
        }
        let mut hosted = Reconciler::new(management.client(), &management.cluster, Renew::LeavesWhenDue);
        if let Some(wanted) = manifests.hosted() {
            hosted = hosted
                .making(hosted::Changes::find(management.client(), wanted, |id| manifests.get(id).cloned()).await?);
        }
        let bootstrap = if record.state().retired.is_empty() {
            let ids = bootstrap::ids(&management.cluster, manifests.plain_machines());
            ids.iter().map(|id| Deletion::named(id, bootstrap::REASON)).collect()
        } else {
            bootstrap::deletions(management, &record).await?
        };
        let has_kubeadm =
            capi::has_topology(&manifests.cluster) || certificate_lifetime::control_plane_in(&manifests).is_some();
        let unstarted = if record.exists() && hosts.is_none() && has_kubeadm {
            cloud_errors::unstarted(management).await?
        } else {
            Vec::new()
        };
        let cluster = management.context();
        if let Some(hosts) = &mut hosts {
            hosts.find_changes(&cluster, &Vec::from_iter(manifests.objects())).await?;
        }
        let platform = management.platform();
        let mut control_plane = None;
        if record.exists() && manifests.hosted().is_none() && (has_kubeadm || platform.runs_on_this_host()) {
            control_plane = Some(control_plane::on_machines(&cluster, platform, hosts.as_deref()).await?);
        }
        Ok(Self {
            management,
            hosts,
            control_plane,
            unstarted,
            goal,
            manifests,
            record,
            obsolete,
            live,
            shrinking: Vec::new(),
            replacement: None,
            bootstrap,
            cluster: OnceCell::new(),
            new_authority: RefCell::default(),
            machines: Default::default(),
            workload: OnceCell::new(),
            addons,
            hosted,
        })
    }

    /// Notes the folder whose fleet the cluster is part of, so that a later run can miss its file.
    pub fn join_fleet(&self, folder: &str) {
        self.record.edit(|state| state.fleet = Some(folder.into()));
    }

    /// What the run changes in the Helm releases that it takes over.
    pub fn takeovers(&self) -> &[Difference] {
        self.addons.takeovers()
    }

    /// For a run that cannot ask. If only namespaces and CRDs need a yes, they stay, and it needs none.
    pub fn keep_namespaces_and_crds(&mut self) {
        if self.plan().deletions().iter().all(|deletion| deletion.is_namespace_or_crd() || !deletion.holds_data) {
            let unapproved = |deletion| Deletion { reason: "only --yes deletes it".into(), ..deletion };
            self.obsolete.kept.extend(self.addons.keep_namespaces_and_crds().into_iter().map(unapproved));
        }
    }

    /// Takes the lock if the run will write for certain, and says whether another run has come between.
    pub async fn lock_and_check_stale(&self) -> Result<bool> {
        if self.record.is_saved()? && self.plan().deletions().is_empty() {
            return Ok(false);
        }
        self.management.client().take_lock().await?;
        self.record.is_outdated().await
    }

    pub fn plan(&self) -> Plan<'_> {
        let management = self.management;
        let manifests = &self.manifests;
        let is_managed = render::is_managed(manifests.control_plane());
        let timed = |step, wait| match is_managed {
            true => with_timeout_of_managed(step, management.config(), wait),
            false => with_timeout(step, management.config(), wait),
        };
        let mut plan = Plan::default();
        management.plan_claim(&mut plan);
        claims::plan_allowing(&mut plan, INFRASTRUCTURE, &self.record);

        self.plan_hook(&mut plan, INFRASTRUCTURE, Hook::PreProvision);
        if manifests.hosted().is_some() {
            let first = manifests.infrastructure.iter().filter(|object| hosting::comes_first(object));
            let apply = Step::new(CONTROL_PLANE, "Describe the hosted control plane").fails_as(Exit::Infrastructure);
            plan.then(
                apply.details(first.map(Object::id)).deleting(self.hosted.dropped_addons()),
                self.describe_hosted(),
            );
            self.hosted.plan(&mut plan, CONTROL_PLANE, |step| timed(step, Wait::Api));
        }
        let apply = Step::new(INFRASTRUCTURE, "Apply the infrastructure objects").fails_as(Exit::Infrastructure);
        plan.then(
            apply.details(manifests.infrastructure.iter().map(Object::id)).deleting(&self.shrinking),
            self.apply_infrastructure(),
        );
        plan.then(
            timed(Step::new(INFRASTRUCTURE, "Wait for the infrastructure"), Wait::Infrastructure),
            self.unless_refused(Exit::Infrastructure, self.await_infrastructure()),
        );
        self.plan_hook(&mut plan, INFRASTRUCTURE, Hook::InfraReady);
        if self.goal == Goal::Infrastructure {
            return plan;
        }

        if !manifests.has_control_plane_provider() {
            plan.then(Step::new(CREDENTIALS, "Issue the CA and the kubeconfig"), self.issue_credentials());
        }
        if encryption::wanted(management).is_some() {
            let generate = async { encryption::generate(management.client(), self.live_cluster()?).await };
            plan.then(Step::new(CREDENTIALS, "Generate the encryption key"), generate);
        }
        let store = || Step::new(CREDENTIALS, "Store the bootstrap data");
        let stored = manifests.bootstrap_data.keys().map(|role| credentials::secret_id(&management.cluster, role));
        if let Some(step) = hooks::step(management, CREDENTIALS, Hook::BootstrapData)
            .or_else(|| (stored.len() > 0).then(|| store().details(stored)))
        {
            plan.then(step, self.store_bootstrap_data());
        }

        if let Some(control_plane) = &self.control_plane {
            control_plane.plan_renewal(&mut plan, Renew::LeavesWhenDue, CREDENTIALS, &timed);
        }

        let host_step = |name: &str| timed(Step::new(MACHINES, name).fails_as(Exit::Machine), Wait::Machines);
        if let Some(hosts) = &self.hosts {
            hosts.plan_before_edit(&mut plan, self, &host_step);
        }
        if manifests.hosted().is_none() && manifests.control_plane().is_some_and(|object| object.has("/spec/version")) {
            let upgrade =
                Step::new(MACHINES, "Upgrade the control plane first, if its version changes").fails_as(Exit::Machine);
            plan.then(timed(upgrade, Wait::Machines), self.upgrade_control_plane());
        }
        if let Some(replacement) = &self.replacement {
            let step = host_step(&format!("Replace {}", replacement.machine.id())).deleting([&replacement.deletion]);
            plan.then(step, async {
                if let Some(hosts) = &self.hosts {
                    hosts.get_programs().await?;
                }
                replacement.run(management.client(), &management.cluster).await
            });
        }
        if let Some(hosts) = &self.hosts {
            hosts.plan_before_pools(&mut plan, self, &host_step);
        }
        if !manifests.is_standalone || !manifests.machines.is_empty() {
            let apply = Step::new(MACHINES, "Apply the machine objects").fails_as(Exit::Machine);
            plan.then(apply.details(manifests.machines.iter().map(Object::id)), self.apply_machines());
        }
        let mut applied = plan.ends();
        if let Some(hosts) = &self.hosts {
            hosts.plan_after_edit(&mut plan, &host_step);
        }
        if let Some(control_plane) = &self.control_plane {
            control_plane.plan_replacement(&mut plan, MACHINES, &timed);
        }
        // A MachinePool may come up only with the network plugin that the hook installs.
        let has_pools = manifests
            .objects()
            .any(|object| object.is(capi::GROUP, "MachinePool") || object.has("/spec/topology/workers/machinePools/0"));
        let defers_pools = has_pools && hooks::step(management, API, Hook::PostProvision).is_some();
        if !manifests.is_standalone {
            let check = if defers_pools { Expected::provisioned_without_pools } else { Expected::provisioned };
            let wait = Step::new(MACHINES, "Wait for the machines").deleting(&self.unstarted);
            plan.then(timed(wait, Wait::Machines), self.await_machines(check));
        }
        // A node may need an add-on before the next machine is made, so those do not wait for the machines.
        let has_addons = management.config().is_some_and(|config| !config.addons.is_empty());
        if self.goal >= Goal::Api || has_addons {
            if has_addons && capi::has_topology(&manifests.cluster) && self.live.contains_key(&management.cluster) {
                let wait = Step::new(API, "Wait for the control plane's version, which the add-ons follow");
                let wait = timed(wait.fails_as(Exit::Machine).after(applied), Wait::Machines);
                applied = vec![plan.add(wait, self.await_machines(Expected::control_plane_upgraded))];
            }
            let wait = Step::new(API, "Wait for the cluster's API").on(Target::Workload).fails_as(Exit::Machine);
            let wait = wait.after(if has_addons { applied } else { plan.ends() });
            let answers = plan.add(timed(wait, Wait::Api), self.unless_a_machine_fails(self.await_api()));
            self.addons.plan(&mut plan, answers, |step| timed(step, Wait::Addons));
        }
        // Before the nodes: they may need the network plugin that this hook installs.
        self.plan_hook(&mut plan, if self.goal >= Goal::Api { API } else { MACHINES }, Hook::PostProvision);
        if defers_pools {
            let wait = Step::new(if self.goal >= Goal::Api { API } else { MACHINES }, "Wait for the machine pools");
            plan.then(timed(wait, Wait::Machines), self.await_machines(Expected::provisioned));
        }
        if self.goal >= Goal::Api
            && manifests.plain_machines().any(|machine| machine.id() == facts::bootstrap_machine(&management.cluster))
        {
            plan.then(
                timed(Step::new(API, "Remove the bootstrap machine").fails_as(Exit::Machine), Wait::Api)
                    .deleting(&self.bootstrap),
                self.retire_bootstrap(),
            );
        }
        // The controllers stop with this command, and a machine that is half-way would stay so.
        if self.goal >= Goal::Api && management.runs_providers && manifests.has_control_plane_provider() {
            plan.then(
                timed(Step::new(API, "Wait for the machines to join"), Wait::Nodes),
                self.watch_machines(Expected::joined),
            );
        }
        let prune = Step::new(FINISH, "Remove the pools, templates and add-ons that are no longer wanted")
            .fails_as(Exit::Machine);
        let prune = prune.deleting(self.obsolete.deletions.iter().chain(self.addons.abandoned()));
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
        if let Some(step) = hooks::step(self.management, stage, hook) {
            plan.then(step, async move {
                hooks::run_once(self.management, &self.record, hook, &self.facts_for(hook).await?).await
            });
        }
    }

    /// Between two versions of an upgrade, so that the next one's check does not meet a node that is still starting.
    fn plan_wait_for_health<'p>(&'p self, plan: &mut Plan<'p>) {
        let step = Step::new(NODES, "Wait until the cluster is healthy").fails_as(Exit::Machine);
        let look = || async {
            let live = LiveCluster::read(self.management.client(), &self.management.cluster).await?;
            let live = live.context("somebody deleted the cluster")?;
            let problems = if live.has_started().await { self.health_problems(&live, &[]).await? } else { Vec::new() };
            Ok(Readiness::unless(&problems))
        };
        plan.then(with_timeout(step, self.management.config(), Wait::Nodes), k8s::poll(Duration::from_secs(5), look));
    }

    /// Notes that the change is over. Returns what the file no longer asks for, and the run has left in place.
    pub async fn finish(&self) -> Result<Vec<Deletion>> {
        if self.goal > Goal::Infrastructure && self.record.state().checked.is_some() {
            self.record.update(|state| state.checked = None).await?;
        }
        let mut remains = Vec::from_iter(self.obsolete.deletions.iter().chain(self.addons.abandoned()).cloned());
        if self.goal > Goal::Infrastructure {
            remains.retain(|deletion| deletion.target == Target::Management);
            let live = self.management.client().existing(remains.iter().filter_map(|it| it.object.as_ref())).await?;
            remains.retain(|deletion| live.iter().any(|live| deletion.is_of(live)));
        }
        Ok([remains, self.obsolete.kept.clone()].concat())
    }

    pub fn saving_step() -> Step {
        Step::new(FINISH, "Save the objects as read back").on(Target::Host)
    }

    /// Saves the objects, however the plan ended, and returns what they say.
    pub async fn save(&self, engine: &Engine) -> Result<Facts> {
        if !self.management.assets.is_locked() {
            return Ok(Facts::default());
        }
        engine.clean_up(Self::saving_step(), saving::save(self.management, &self.manifests)).await
    }
}
