//! `provision` from start to end, for one cluster or a fleet: load, open, check, approve, run, save, and perhaps pivot.

use std::{
    cell::RefCell,
    path::{Path, PathBuf},
    rc::Rc,
};

use anyhow::Result;

use super::{
    Goal, Provision, check_request,
    left_behind::{self, fleet_name},
    replacement::replaced,
    summary,
};
use crate::{
    addons::RenderedAddons,
    cluster::{Facts, self_managed},
    config::install::fleet::{is_fleet, members},
    management::{Management, OpenFor, PlaneSelection, Presence, assets::Assets},
    operation::{
        Ask, Input, Location, Operation, Overrides, cluster_subject, fleet,
        fleet::{Files, ResultWords},
    },
    plan::{Mode, Plan},
    report,
    text::indented,
    workflows::pivot,
};

pub struct Request<'a> {
    pub files: Files<'a>,
    pub overrides: &'a Overrides,
    pub location: &'a Location,
    pub goal: Goal,
}

pub async fn provision(request: &Request<'_>, operation: &Operation) -> Result<()> {
    let Request { files, overrides, location, goal } = request;
    let reached = RefCell::new(None);
    let folders = Vec::from_iter(files.paths.iter().map(PathBuf::as_path).filter(|path| path.is_dir()));
    let work = async |file: &Path, location: &Location, operation: &Operation| {
        let input = Input::load(file, overrides, Some(location), operation).await?;
        let addons = input.addons(operation).await?;
        let choice = input.choose(operation)?;
        check_request(&input.config, &input.manifests, *goal)?;
        let choice = Box::pin(pivot::resume_if_interrupted(&choice, operation)).await?;
        let fleet = folders.iter().find(|folder| file.starts_with(folder)).and_then(|folder| fleet_name(folder));
        let cluster = OneCluster { input: &input, addons: &addons, choice: &choice, goal: *goal, fleet, operation };
        let opened = input.open(&choice, OpenFor::Starting, operation).await;
        let is_shared = |it: &&Rc<Management>| !it.kind.lives_in_directory() && !input.config.is_self_managed;
        if let Some(management) = opened.as_ref().ok().filter(is_shared) {
            reached.replace(Some((management.client().clone(), management.cluster.clone())));
        }
        match operation.mode {
            Mode::Preview => Box::pin(cluster.preview(&*opened?)).await,
            Mode::Run => Box::pin(cluster.run(opened)).await,
        }
    };
    if let [file] = files.paths
        && !is_fleet(files.paths)
    {
        return Box::pin(work(file, location, operation)).await;
    }
    let members = members(files.paths, files.recursive)?;
    let words = ResultWords { changed: "changed", unchanged: "unchanged" };
    let outcome = fleet::run_files(&members, files.at_once, location, words, operation, work).await;
    if !folders.is_empty() && operation.engine.ensure_it_may_go_on().is_ok() {
        left_behind::report(&folders, &members, location, reached.take(), operation).await;
    }
    if *goal >= Goal::Api && operation.mode == Mode::Run {
        let dir = location.dir.as_ref().map_or_else(|| Assets::default_path("NAME"), |dir| dir.join("NAME"));
        operation.outcome.summary(format!("Each cluster's kubeconfig is {}/auth/kubeconfig.", dir.display()));
    }
    outcome
}

/// One cluster's part of the command.
struct OneCluster<'a> {
    operation: &'a Operation,
    goal: Goal,
    input: &'a Input,
    addons: &'a RenderedAddons<'a>,
    choice: &'a PlaneSelection,
    fleet: Option<String>,
}

impl<'a> OneCluster<'a> {
    /// Whether the cluster is to be moved into itself once it is up.
    async fn pivots(&self, management: &Management) -> Result<bool> {
        let is_asked = self.input.config.is_self_managed && self.goal >= Goal::Api;
        Ok(is_asked && !self.operation.run_without_a_step(self_managed::is_self_managed(management)).await?)
    }

    /// The providers' pods need Ready nodes.
    fn goal_before_pivot(&self, pivots: bool) -> Goal {
        if pivots { Goal::Nodes } else { self.goal }
    }

    /// Makes the plan, and has its deletions approved.
    async fn prepare(&self, management: &'a Management, goal: Goal) -> Result<Provision<'a>> {
        let operation = self.operation;
        let subject = cluster_subject(&management.cluster);
        loop {
            let access = operation.host_access();
            let hosts =
                management.platform().hosts_to_provision(&management.context(), &access, &self.input.sources).await?;
            let prepare = Provision::prepare(management, &self.input.manifests, self.addons, hosts, goal);
            let mut provision = operation.engine.perform(Provision::checking_step(), prepare).await?;
            if operation.cannot_get_consent() {
                provision.keep_namespaces_and_crds();
            }
            self.fleet.iter().for_each(|fleet| provision.join_fleet(fleet));
            let deletions = provision.plan().deletions();
            if operation.mode == Mode::Run && !provision.takeovers().is_empty() {
                let diff = String::from_iter(provision.takeovers().iter().map(|difference| difference.diff.as_str()));
                report::info(format!("Taking over from Helm changes this:\n{diff}"));
            }
            operation.approve(&subject, &deletions, Ask::ForData).await?;
            if operation.mode == Mode::Preview
                || !operation.lock_and_check_stale(provision.lock_and_check_stale()).await?
            {
                return Ok(provision);
            }
        }
    }

    async fn preview(&self, management: &'a Management) -> Result<()> {
        let pivots = self.pivots(management).await?;
        let operation = self.operation;
        let provision = self.prepare(management, self.goal_before_pivot(pivots)).await?;
        if operation.settings.preview.diff {
            let differences = operation.check("Compare the objects", provision.differences()).await?;
            let replaced = match management.presence {
                Presence::Absent => Vec::new(),
                _ => {
                    operation
                        .run_without_a_step(replaced(management.client(), &management.cluster, &differences))
                        .await?
                }
            };
            operation.outcome.field("replacedMachines", replaced.iter().map(|(_, count)| count).sum::<u64>());
            for (group, count) in replaced {
                operation
                    .outcome
                    .data(format!("This replaces {} of {group}.\n\n", report::count(count as usize, "machine")));
            }
            return operation.show_differences(&differences);
        }
        let pivot = pivot::IntoItself::new(management, &self.input.sources, operation);
        let opening = management.opening_steps(self.choice);
        let mut plan = Plan::listing(opening.into_iter().chain([Provision::checking_step()]));
        plan.append(provision.plan());
        plan.append(Plan::listing([Provision::saving_step()]));
        if pivots {
            plan.append(pivot.plan());
        }
        operation.outcome.field("management", &management.metadata.management);
        operation.outcome.plan(&Vec::from_iter(plan.steps().cloned()));
        Ok(())
    }

    /// The result says how far it came, even if the plane did not open.
    async fn run(&self, opened: Result<Rc<Management>>) -> Result<()> {
        let operation = self.operation;
        let mut facts = Facts::default();
        let (management, outcome) = match opened {
            Ok(mut management) => {
                let outcome = self.bring_up(&mut management, &mut facts).await;
                (management, outcome)
            }
            Err(error) => (Management::absent(self.choice)?.into(), Err(error)),
        };
        let outcome = match outcome {
            Err(error) => Err(summary::with_evidence(error, &management, operation).await),
            done => done,
        };
        summary::warn_if_only_record(&management);
        operation.record_timings();
        summary::describe(&management, &facts, operation);
        operation.outcome.summary(summary::verdict(&management, self.goal, &operation.engine));
        outcome
    }

    /// `management` follows the cluster if that pivots.
    async fn bring_up(&self, management: &mut Rc<Management>, facts: &mut Facts) -> Result<()> {
        let operation = self.operation;
        let pivots = self.pivots(management).await?;
        Box::pin(self.apply_and_save(management, self.goal_before_pivot(pivots), facts)).await?;
        if pivots {
            operation.engine.run(pivot::IntoItself::new(management, &self.input.sources, operation).plan()).await?;
            *management = self.input.open(&self.choice.after_pivot(), OpenFor::Starting, operation).await?;
            // No status has moved, and the record has yet to learn the objects' new UIDs.
            let again = Box::pin(self.apply_and_save(management, Goal::Nodes, facts));
            return operation.outcome.discarding_fields_of(again).await;
        }
        if self.input.config.is_self_managed && self.goal >= Goal::Api {
            pivot::mark_as_self_managed(management, operation).await?;
            pivot::renew_certificates(management, operation).await?;
        }
        Ok(())
    }

    async fn apply_and_save(&self, management: &Management, goal: Goal, facts: &mut Facts) -> Result<()> {
        let operation = self.operation;
        let provision = self.prepare(management, goal).await?;
        let outcome =
            operation.with_controller(provision.hosts.as_deref(), operation.engine.run(provision.plan())).await;
        match provision.save(&operation.engine).await {
            Ok(saved) => *facts = saved,
            Err(error) if outcome.is_ok() => return Err(error),
            Err(error) => report::warn(format!("the objects were not saved: {}", summary::first_line(&error))),
        }
        outcome?;
        let remains = operation.run_without_a_step(provision.remains()).await?;
        if !remains.is_empty() {
            let items = Vec::from_iter(remains.iter().map(ToString::to_string));
            report::warn(format!("the file no longer asks for these, and they remain:{}", indented(&items)));
        }
        operation.outcome.field("remains", remains);
        Ok(())
    }
}
