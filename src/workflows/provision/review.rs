//! One version's part of `provision`, up to the first write: the plan, what it means, its checks and its approval.

use anyhow::Result;

use super::{
    Check, Goal, Provision, certificate_lifetime,
    forecast::Forecast,
    replacement::Replacement,
    upgrade_path::{self, templates_between},
};
use crate::{
    addons::{AddonInstaller, RenderedAddons},
    cluster::change::PoolChange,
    exit::Exit,
    management::Management,
    operation::{Ask, Basis, Input, Operation, cluster_subject},
    plan::{Deletion, Mode, Plan},
    platforms::Hosts,
    report,
    text::sanitized,
    version::Version,
    workflows::{
        backup,
        rehearsal::{Rehearsal, Settings},
    },
};

/// What the flags ask for, beside the file.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub goal: Goal,
    pub skipped: &'a [Check],
    pub rehearses: bool,
    /// The Machine or node of `machine replace`.
    pub replaces: Option<&'a str>,
}

/// A run of the file at one version.
#[derive(Clone, Copy)]
pub struct AtVersion<'a> {
    pub operation: &'a Operation,
    pub options: Options<'a>,
    pub input: &'a Input,
    pub addons: &'a RenderedAddons<'a>,
    pub fleet: Option<&'a str>,
    /// The versions that come after this one, and the input of the last.
    pub later: Option<(&'a [Version], &'a Input)>,
}

pub struct Reviewed<'a> {
    pub provision: Provision<'a>,
    pub forecast: Forecast,
    backs_up: bool,
    operation: &'a Operation,
    later_deletion: Option<Deletion>,
}

impl Reviewed<'_> {
    pub fn plan(&self) -> Plan<'_> {
        let management = self.provision.management;
        let mut plan = Plan::default();
        if let Some(settings) = management.config().and_then(|config| config.backup.as_ref()).filter(|_| self.backs_up)
        {
            backup::scheduled::plan(&mut plan, settings, management, self.operation);
        }
        plan.append(self.provision.plan());
        plan
    }

    /// A few words for each thing that changes. A run compares add-ons only for a saved plan, and else knows afterwards.
    pub fn headline(&self) -> Vec<String> {
        if !self.provision.exists() {
            return vec!["new cluster".into()];
        }
        let delivered = self.provision.addons.changed().into_iter().map(|name| format!("add-on {name}"));
        self.forecast.summary.headline().into_iter().chain(delivered).collect()
    }

    fn deletions(&self) -> Vec<Deletion> {
        self.plan().deletions().into_iter().chain(self.later_deletion.clone()).collect()
    }
}

impl<'a> AtVersion<'a> {
    pub async fn hosts(&self, management: &Management) -> Result<Option<Box<dyn Hosts>>> {
        let access = self.operation.host_access();
        management.platform().hosts_to_provision(&management.context(), &access, &self.input.sources).await
    }

    pub async fn prepare(&self, management: &'a Management, hosts: Option<Box<dyn Hosts>>) -> Result<Provision<'a>> {
        let Self { operation, input, addons, options, fleet, .. } = *self;
        let mut provision = Provision::prepare(management, &input.manifests, addons, hosts, options.goal).await?;
        if operation.cannot_get_consent() {
            provision.keep_namespaces_and_crds();
        }
        // Which folder a file was read from is no change to the cluster.
        if let Some(fleet) = fleet.filter(|_| operation.mode != Mode::Preview) {
            provision.join_fleet(fleet);
        }
        Ok(provision)
    }

    /// Makes the plan, and finds out what it means. It shows nothing.
    pub async fn review(&self, management: &'a Management) -> Result<Reviewed<'a>> {
        let Self { operation, input, options, .. } = *self;
        let hosts = self.hosts(management).await?;
        let work = async {
            let mut provision = self.prepare(management, hosts).await?;
            let forecast = Box::pin(self.forecast(&mut provision)).await?;
            Ok((provision, forecast))
        };
        let (provision, mut forecast) = operation.engine.perform(Provision::checking_step(), work).await?;
        // Older backups may go with each new one, so an upgrade over several versions makes only one.
        let is_first = provision.record.state().passing_through.is_none();
        let backs_up = forecast.begins_disruption
            && is_first
            && input.config.backup.is_some()
            && !options.skipped.contains(&Check::Backup);
        forecast.summary.steps.extend(backs_up.then(|| "Back up the cluster first".into()));
        let later_deletion = self.later.map(|_| templates_between());
        let mut reviewed = Reviewed { provision, forecast, backs_up, operation, later_deletion };
        reviewed.forecast.summary.deletions = reviewed.deletions().len();
        Ok(reviewed)
    }

    async fn forecast(&self, provision: &mut Provision<'a>) -> Result<Forecast> {
        let Self { operation, input, options, .. } = *self;
        let is_preview = operation.mode == Mode::Preview;
        let compares_all = is_preview || operation.approver.binds() || options.replaces.is_some();
        let mut forecast = provision.forecast(compares_all).await?;
        if let Some((versions, last)) = self.later {
            forecast.summary.later_versions = versions.into();
            let live = forecast.live.as_ref().map(|live| &live.cluster);
            upgrade_path::refuse_fixed_images(&input.manifests, &last.manifests, live, &forecast.differences)?;
        }
        if compares_all {
            match provision.addon_changes().await {
                Ok(changes) => forecast.summary.addons = changes,
                // An add-on may need an earlier one's CRDs, and then only a run can compare it.
                Err(error) if !operation.settings.preview.diff => {
                    forecast
                        .summary
                        .steps
                        .push(format!("Deliver the add-ons, which cannot be compared yet: {error:#}"));
                }
                Err(error) => return Err(error),
            }
        }
        if let Some(name) = options.replaces {
            self.add_replacement(name, provision, &mut forecast).await?;
        }
        let has_begun =
            options.replaces.is_none() && provision.record.state().checked == Some(Provision::digest(&input.manifests));
        provision.check(&mut forecast, self.addons, options.skipped, has_begun).await?;
        if is_preview {
            provision.pair_templates(&mut forecast.differences).await?;
            forecast.summary.steps.extend(provision.other_steps(forecast.live.as_ref()).await?);
            if let Some(live) = &forecast.live {
                forecast.summary.waits = provision.waits(live).await?;
            }
        }
        forecast.summary.objects = forecast.all_differences().len();
        Ok(forecast)
    }

    async fn add_replacement(&self, name: &str, provision: &mut Provision<'a>, forecast: &mut Forecast) -> Result<()> {
        let edits = Vec::from_iter(forecast.all_differences().iter().map(|difference| difference.object.to_string()));
        Exit::Invalid.fail_if_any(
            "no machine was replaced, as the file would also change these; run `ctl provision` first",
            &edits,
        )?;
        let live = forecast.live.as_ref().ok_or_else(|| Exit::Invalid.error("the cluster does not exist"))?;
        let replacement =
            Replacement::find(live, name, provision.hosts.as_deref(), provision.control_plane.as_deref()).await?;
        forecast.summary.machines = vec![PoolChange::replacing(&replacement.machine, replacement.surges)];
        provision.replacement = Some(replacement);
        Ok(())
    }

    /// Holds the run to its saved plan, or notes in a new one what it rests on. Returns the deletions to approve.
    pub fn check_saved_plan(&self, reviewed: &Reviewed<'_>) -> Result<Vec<Deletion>> {
        let approver = &self.operation.approver;
        let subject = cluster_subject(&reviewed.provision.management.cluster);
        let mut deletions = reviewed.deletions();
        if !approver.binds() {
            return Ok(deletions);
        }
        let record = reviewed.provision.record.state();
        // What differs after a plan's end is somebody's later edit, which nobody has reviewed.
        let is_spent = record.plan_has_finished && !reviewed.forecast.all_differences().is_empty();
        let has_begun = approver.plan_id().is_some() && approver.plan_id() == record.plan && !is_spent;

        let mut state =
            reviewed.provision.state(&reviewed.forecast.summary.addons, self.later.map(|(_, last)| (self.input, last)));
        if let Some((versions, _)) = self.later {
            for version in self.input.config.kubernetes_version.iter().chain(versions) {
                state.add(format!("the upgrade to {version}"), String::new(), false);
            }
        }
        approver.bind(&subject, Basis::State, &state, has_begun)?;
        if has_begun && approver.has_approved(&subject, &templates_between()) {
            deletions.retain(|deletion| deletion.object.as_ref().is_none_or(|id| !id.kind.ends_with("Template")));
        }
        Ok(deletions)
    }

    /// Returns once the run may go ahead, and holds the lock if it will write.
    pub async fn review_approve_and_lock(&self, management: &'a Management) -> Result<Reviewed<'a>> {
        let operation = self.operation;
        let subject = cluster_subject(&management.cluster);
        loop {
            let mut reviewed = self.review(management).await?;
            let deletions = self.check_saved_plan(&reviewed)?;
            let Reviewed { provision, forecast, .. } = &mut reviewed;
            if forecast.summary.machines.iter().any(PoolChange::disrupts) {
                report::info(format!("For {subject}:\n{}", forecast.summary.to_string().trim_end()));
            }
            operation.outcome.field("summary", &forecast.summary);
            std::mem::take(&mut forecast.refusals).into_result(provision.record.state().passing_through)?;
            if !provision.takeovers().is_empty() {
                let diff = String::from_iter(provision.takeovers().iter().map(|difference| difference.diff.as_str()));
                report::info(format!("Taking over from Helm changes this:\n{diff}"));
            }
            operation.approve(&subject, &deletions, Ask::ForData).await?;
            self.note_beginning(&reviewed);
            if !operation.lock_and_check_stale(reviewed.provision.lock_and_check_stale()).await? {
                return Ok(reviewed);
            }
        }
    }

    /// The record takes these along with the run's first write, so that a run after a kill knows what has begun.
    fn note_beginning(&self, Reviewed { provision, forecast, .. }: &Reviewed<'_>) {
        let has_work = !provision.updates().is_empty() || !forecast.summary.pending().is_empty();
        provision.record.edit(|state| {
            if has_work {
                state.plan = self.operation.approver.plan_id();
                state.plan_has_finished = false;
            }
            if forecast.begins_disruption && self.options.replaces.is_none() {
                state.checked = Some(Provision::digest(&self.input.manifests));
            }
            state.passing_through = self.later.and(self.input.config.kubernetes_version.clone());
        });
    }

    /// Puts the summary before all else that a preview prints.
    pub fn show_summary(&self, reviewed: &Reviewed<'_>) {
        let summary = &reviewed.forecast.summary;
        let outcome = &self.operation.outcome;
        outcome.field("summary", summary);
        outcome.add_to_headline(reviewed.headline());
        outcome.field("replacedMachines", summary.machines.iter().map(|pool| pool.replaced).sum::<u64>());
        if !summary.pending().is_empty() {
            let subject = cluster_subject(&reviewed.provision.management.cluster);
            outcome.data(sanitized(&format!("For {subject}:\n{summary}\n")));
        }
    }

    /// Tries this version, with the file's flags and add-ons, on a snapshot of the cluster.
    pub async fn rehearse(&self, management: &Management, backup: &backup::Backup) -> Result<Rehearsal> {
        let Input { manifests, sources, .. } = self.input;
        let id = &management.cluster;
        let snapshot = backup.snapshots.get(id).ok_or_else(|| {
            Exit::Invalid.error("--rehearse: there is no snapshot of the cluster's etcd; it takes a running kubeadm, hosted or local cluster")
        })?;
        let control_plane = manifests.hosted().or(certificate_lifetime::control_plane_in(manifests));
        let mut settings = Settings::of(id, Some(&manifests.cluster), control_plane, backup)?;
        if management.platform().runs_on_this_host() {
            settings.version = management.assets.metadata().and_then(|it| Some(it.programs?.version));
        }
        let apply = async |copy: &_| AddonInstaller::try_on(self.addons, management.client(), copy).await;
        Box::pin(Rehearsal::run(id, snapshot, settings, &sources.programs(), self.operation, apply)).await
    }
}
