//! `provision` from start to end, for one cluster or a fleet: load, open, check, approve, run, save, and perhaps pivot.

use std::{path::Path, rc::Rc};

use anyhow::Result;

pub use super::review::Options;
use super::{
    Check, Goal, Provision, check_request, comparison, first_contact, review::AtVersion, summary, unchanged,
    upgrade_path,
};
use crate::{
    addons::RenderedAddons,
    cluster::{ClusterRecord, Facts, self_managed},
    exit::Exit,
    management::{Management, OpenFor, PlaneSelection, Presence, assets::Assets, logs},
    operation::{
        Ask, Basis, ClusterSelector, Input, Operation, Overrides, cluster_subject, fleet,
        fleet::{Files, Fleet, ResultWords, Rollout, fleet_name},
    },
    plan::{Mode, Plan},
    report,
    text::indented,
    version::Version,
    workflows::{
        backup::{self, create::Snapshots},
        pivot, rehearsal, status,
    },
};

pub struct Request<'a> {
    pub files: &'a Files,
    pub rollout: &'a Rollout,
    pub overrides: &'a Overrides,
    pub options: Options<'a>,
}

pub async fn provision(request: &Request<'_>, operation: &Operation) -> Result<()> {
    let Request { files, rollout, overrides, options } = request;
    if options.rehearses {
        crate::process::wipe_temporary_files_at_exit()?;
    }
    let Some(fleet) = Fleet::to_roll_out(files, rollout, operation)? else {
        return Box::pin(one(&files.only_cluster(), &[], request, operation)).await;
    };
    if rollout.waves.is_some() && options.goal == Goal::Infrastructure {
        return Err(Exit::Usage.error("--waves needs healthy clusters, which --wait infrastructure does not make"));
    }
    let folders = fleet.folders();
    let work =
        async |cluster: &ClusterSelector, operation: &Operation| one(cluster, &folders, request, operation).await;
    let soak = async |cluster: &ClusterSelector, operation: &Operation| {
        let cluster = ClusterSelector { namespace: overrides.namespace.clone(), ..cluster.clone() };
        status::soak(&cluster, rollout.soak, operation).await
    };
    let outcome = fleet.roll_out(rollout, ResultWords::CHANGED, operation, work, soak).await;
    if options.goal >= Goal::Api && operation.mode == Mode::Run {
        let dir = files.location.dir.as_ref().map_or_else(|| Assets::default_path("NAME"), |dir| dir.join("NAME"));
        operation.outcome.summary(format!("Each cluster's kubeconfig is {}/auth/kubeconfig.", dir.display()));
    }
    outcome
}

/// `folders` are those that the fleet was given as.
async fn one(cluster: &ClusterSelector, folders: &[&Path], request: &Request<'_>, operation: &Operation) -> Result<()> {
    let Request { overrides, options, .. } = request;
    let file = cluster.require_file()?;
    let input = Input::load(file, overrides, Some(&cluster.location), operation).await?;
    let addons = input.addons(operation).await?;
    let selection = input.choose(operation)?;
    check_request(&input.config, &input.manifests, options.goal)?;
    // Before the plane opens, which may upgrade its providers.
    if operation.approver.binds() {
        let mut inputs = operation.run_without_a_step(comparison::inputs(&input, &addons)).await?;
        options.replaces.iter().for_each(|name| inputs.add(format!("the replacement of {name}"), String::new(), false));
        operation.approver.bind(&cluster_subject(&selection.cluster), Basis::Inputs, &inputs, false)?;
    }
    let selection = Box::pin(pivot::resume_if_interrupted(&selection, operation)).await?;
    let fleet = folders.iter().find(|folder| file.starts_with(folder)).and_then(|folder| fleet_name(folder));
    let last = AtVersion {
        operation,
        options: *options,
        input: &input,
        addons: &addons,
        fleet: fleet.as_deref(),
        later: None,
    };
    let cluster = OneCluster { last, selection: &selection, start: logs::Start::now(&selection.assets) };
    let open = input.open(&selection, OpenFor::Starting, operation);
    if operation.mode == Mode::Preview {
        return Box::pin(cluster.preview(&*open.await?)).await;
    }
    match Box::pin(unchanged::finish(&last, &selection)).await {
        Ok(None) => Box::pin(cluster.run(open.await)).await,
        Ok(Some((management, facts))) => {
            cluster.report(&management, &facts);
            Ok(())
        }
        Err(error) => Box::pin(cluster.run(Err(error))).await,
    }
}

/// For a command that has opened the plane itself, and has made the cluster's machines.
pub async fn on_open_plane(input: &Input, management: &Management, operation: &Operation) -> Result<()> {
    let addons = input.addons(operation).await?;
    let options = Options { goal: Goal::Nodes, skipped: &[], rehearses: false, replaces: None };
    let run = AtVersion { operation, options, input, addons: &addons, fleet: None, later: None };
    apply_and_save(&run, management, &mut Facts::default()).await
}

/// One cluster's part of the command.
struct OneCluster<'a> {
    /// At the file's own version.
    last: AtVersion<'a>,
    selection: &'a PlaneSelection,
    start: logs::Start,
}

/// The file at each version that an upgrade passes through.
struct UpgradePath {
    inputs: Vec<Input>,
    /// Theirs, and then the file's own.
    versions: Vec<Version>,
}

impl<'a> OneCluster<'a> {
    /// Whether the cluster is to be moved into itself once it is up.
    async fn pivots(&self, management: &Management) -> Result<bool> {
        let AtVersion { operation, input, options, .. } = self.last;
        let is_asked = input.config.is_self_managed && options.goal >= Goal::Api;
        Ok(is_asked && !operation.run_without_a_step(self_managed::is_self_managed(management)).await?)
    }

    /// The providers' pods need Ready nodes.
    fn before_pivot(&self, pivots: bool) -> AtVersion<'a> {
        let goal = if pivots { Goal::Nodes } else { self.last.options.goal };
        AtVersion { options: Options { goal, ..self.last.options }, ..self.last }
    }

    async fn upgrade_path(&self, management: &Management) -> Result<UpgradePath> {
        let AtVersion { operation, input, options, .. } = self.last;
        let mut path = UpgradePath { inputs: Vec::new(), versions: Vec::new() };
        if options.goal > Goal::Infrastructure && options.replaces.is_none() {
            path.versions = operation.run_without_a_step(upgrade_path::versions_between(management, input)).await?;
        }
        for version in &path.versions {
            path.inputs.push(Box::pin(input.at_version(version, operation)).await?);
        }
        path.versions.extend(input.config.kubernetes_version.clone());
        Ok(path)
    }

    /// Of an upgrade over several versions, it shows the first, as the others start from what that leaves.
    async fn preview(&self, management: &Management) -> Result<()> {
        let operation = self.last.operation;
        let pivots = self.pivots(management).await?;
        let path = self.upgrade_path(management).await?;
        // Of every version, as the run would fail on any of them.
        let addons = path.addons(operation).await?;
        let runs = path.runs(&addons, self.before_pivot(pivots));
        let first = &runs[0];
        let mut reviewed = first.review(management).await?;
        reviewed.forecast.summary.steps.extend(pivots.then(|| "Move the cluster into itself".into()));
        first.show_summary(&reviewed);
        operation
            .approve(&cluster_subject(&management.cluster), &first.check_saved_plan(&reviewed)?, Ask::ForData)
            .await?;

        let mut results = Vec::new();
        if operation.settings.preview.diff {
            let forecast = &reviewed.forecast;
            results.push(operation.show_differences(&forecast.all_differences(), &forecast.summary.pending()));
        } else if !first.options.rehearses {
            self.show_steps(management, reviewed.plan(), pivots);
        }
        if first.options.rehearses {
            operation.outcome.field("dryRun", true);
            results.push(Box::pin(rehearse(&runs, management)).await);
        }
        results.push(reviewed.forecast.refusals.into_result(None));
        fleet::last_failure(results)
    }

    fn show_steps(&self, management: &Management, own: Plan<'_>, pivots: bool) {
        let AtVersion { operation, input, .. } = self.last;
        let pivot = pivot::IntoItself::new(management, &input.sources, operation);
        let opening = management.opening_steps(self.selection);
        let mut plan = Plan::listing(opening.into_iter().chain([Provision::checking_step()]));
        plan.append(own);
        plan.append(Plan::listing([Provision::saving_step()]));
        if pivots {
            plan.append(pivot.plan());
        }
        operation.outcome.field("management", &management.metadata.management);
        operation.outcome.plan(&Vec::from_iter(plan.steps().cloned()));
    }

    /// The result says how far it came, even if the plane did not open.
    async fn run(&self, opened: Result<Rc<Management>>) -> Result<()> {
        let operation = self.last.operation;
        let mut facts = Facts::default();
        let (management, outcome) = match opened {
            Ok(mut management) => {
                let mut outcome = Box::pin(self.bring_up(&mut management, &mut facts)).await;
                if outcome.is_ok() {
                    outcome = operation.run_without_a_step(Box::pin(self.note_end_of_plan(&management))).await;
                }

                (management, outcome)
            }
            Err(error) => (Management::absent(self.selection)?.into(), Err(error)),
        };
        let outcome = match outcome {
            Err(error) => Err(summary::with_evidence(error, &management, &self.start, operation).await),
            done => done,
        };
        self.report(&management, &facts);
        outcome
    }

    fn report(&self, management: &Management, facts: &Facts) {
        let operation = self.last.operation;
        summary::warn_if_only_record(management);
        operation.record_timings();
        summary::describe(management, facts, operation);
        operation.outcome.summary(summary::verdict(management, self.last.options.goal, &operation.engine));
    }

    async fn note_end_of_plan(&self, management: &Management) -> Result<()> {
        let plan = self.last.operation.approver.plan_id();
        if plan.is_none() || self.last.options.goal == Goal::Infrastructure {
            return Ok(());
        }
        let record = ClusterRecord::open(management.client(), &management.cluster).await?;
        if record.state().plan == plan && !record.state().plan_has_finished {
            record.update(|state| state.plan_has_finished = true).await?;
        }
        Ok(())
    }

    /// `management` follows the cluster if that pivots.
    async fn bring_up(&self, management: &mut Rc<Management>, facts: &mut Facts) -> Result<()> {
        let AtVersion { operation, input, options, .. } = self.last;
        let pivots = self.pivots(management).await?;
        let path = self.upgrade_path(management).await?;
        let addons = path.addons(operation).await?;
        for run in path.runs(&addons, self.before_pivot(pivots)) {
            Box::pin(apply_and_save(&run, management, facts)).await?;
        }
        if pivots {
            operation.engine.run(pivot::IntoItself::new(management, &input.sources, operation).plan()).await?;
            *management = input.open(&self.selection.after_pivot(), OpenFor::Starting, operation).await?;
            // No status has moved, and the record has yet to learn the objects' new UIDs.
            let run = self.before_pivot(true);
            return operation.outcome.discarding_fields_of(Box::pin(apply_and_save(&run, management, facts))).await;
        }
        if input.config.is_self_managed && options.goal >= Goal::Api {
            pivot::mark_as_self_managed(management, operation).await?;
            pivot::renew_certificates(management, operation).await?;
        }
        Ok(())
    }
}

impl UpgradePath {
    async fn addons(&self, operation: &Operation) -> Result<Vec<RenderedAddons<'_>>> {
        futures::future::try_join_all(self.inputs.iter().map(|input| input.addons(operation))).await
    }

    fn runs<'p>(&'p self, addons: &'p [RenderedAddons<'p>], last: AtVersion<'p>) -> Vec<AtVersion<'p>> {
        let earlier = self.inputs.iter().zip(addons).enumerate();
        let earlier = earlier.map(|(at, (input, addons))| AtVersion {
            input,
            addons,
            later: Some((&self.versions[at + 1..], last.input)),
            ..last
        });
        earlier.chain([last]).collect()
    }
}

async fn rehearse(runs: &[AtVersion<'_>], management: &Management) -> Result<()> {
    let operation = runs[0].operation;
    if management.presence == Presence::Absent {
        return Err(Exit::Invalid.error("--rehearse: the cluster does not exist yet"));
    }
    let backup = backup::create::of_cluster(management, Snapshots::All, operation).await?;
    let mut rehearsals = Vec::new();
    for run in runs {
        rehearsals.push(run.rehearse(management, &backup).await?);
    }
    rehearsal::conclude(&rehearsals, operation)
}

async fn apply_and_save(run: &AtVersion<'_>, management: &Management, facts: &mut Facts) -> Result<()> {
    let operation = run.operation;
    let reviewed = run.review_approve_and_lock(management).await?;
    let provision = &reviewed.provision;
    let mut plan = reviewed.plan();
    if run.later.is_some() && !run.options.skipped.contains(&Check::Health) {
        provision.plan_wait_for_health(&mut plan);
    }
    let outcome = tokio::select! {
        outcome = operation.with_controller(provision.hosts.as_deref(), operation.engine.run(plan)) => outcome,
        never = first_contact::hasten(management) => match never {},
    };
    operation.outcome.add_to_headline(reviewed.headline());
    match provision.save(&operation.engine).await {
        Ok(saved) => *facts = saved,
        Err(error) if outcome.is_ok() => return Err(error),
        Err(error) => report::warn(format!("the objects were not saved: {}", summary::first_line(&error))),
    }
    outcome?;
    let remains = operation.run_without_a_step(provision.finish()).await?;
    if !remains.is_empty() {
        let items = Vec::from_iter(remains.iter().map(ToString::to_string));
        report::warn(format!("the file no longer asks for these, and they remain:{}", indented(&items)));
    }
    operation.outcome.field("remains", remains);
    Ok(())
}
