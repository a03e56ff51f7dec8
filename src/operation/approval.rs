//! Shows what a plan deletes, and gets the user's consent: at a prompt, by `--yes`, or by a saved plan.

use std::cell::RefCell;

use anyhow::{Context, Result};

use super::{
    Approval, Operation,
    saved_plan::{Basis, Deletions, SavedPlan, Texts},
};
use crate::{
    exit::{Exit, OrExit},
    files,
    manifest::ObjectId,
    plan::{Deletion, Mode},
    report,
    text::{indented, sanitized},
};

/// Which deletions need a yes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ask {
    Always,
    ForData,
    /// For data that a flag has asked to delete. Without a terminal, that flag is the yes.
    OnATerminal,
    Never,
}

/// One for a whole command, which the clusters of a fleet share.
#[derive(Default)]
pub struct Approver {
    flags: Approval,
    /// All that may be deleted, once the user has said so.
    approved: RefCell<Option<Deletions>>,
    listed: RefCell<Deletions>,
    /// That of `--plan`, or the one for `--save-plan`.
    plan: RefCell<SavedPlan>,
}

/// What a cluster's deletions are listed under, in a saved plan too.
pub fn cluster_subject(cluster: &ObjectId) -> String {
    format!("cluster {}/{}", cluster.namespace, cluster.name)
}

fn lines(deletions: &[Deletion]) -> Vec<String> {
    deletions.iter().map(ToString::to_string).collect()
}

impl Approver {
    pub fn new(flags: Approval) -> Self {
        Self { flags, ..Self::default() }
    }

    /// Reads `--plan`, and checks `--save-plan`.
    pub fn load(&self, mode: Mode) -> Result<()> {
        if let Some(path) = &self.flags.plan {
            let operation = || format!("--plan {}: give a file that --save-plan wrote", path.display());
            let plan = SavedPlan::read(path).with_context(operation).or_exit(Exit::Invalid)?;
            self.approved.replace(Some(plan.deletions.clone()));
            self.plan.replace(plan);
        }
        match &self.flags.save_plan {
            Some(_) if mode == Mode::Run => Err(Exit::Usage.error("--save-plan needs --dry-run or --diff")),
            Some(path) => files::ensure_is_replaceable(path, "a saved plan", |_| SavedPlan::read(path).is_ok()),
            None => Ok(()),
        }
    }

    pub fn save(&self) -> Result<()> {
        let Some(path) = &self.flags.save_plan else { return Ok(()) };
        let mut plan = self.plan.take();
        plan.deletions = self.listed.borrow().clone();
        files::write_shared(path, serde_json::to_string_pretty(&plan)? + "\n")
    }

    /// Whether a plan is being saved or followed, for which a workflow must say what it rests on.
    pub fn binds(&self) -> bool {
        self.flags.save_plan.is_some() || self.plan_id().is_some()
    }

    /// That of the plan which this run follows.
    pub fn plan_id(&self) -> Option<String> {
        let plan = self.plan.borrow();
        (self.flags.plan.is_some() && !plan.binds_only_deletions()).then(|| plan.id.clone())
    }

    /// Notes what a new plan rests on, or refuses to follow a saved one if that has changed.
    pub fn bind(&self, subject: &str, basis: Basis, texts: &Texts, has_begun: bool) -> Result<()> {
        if self.plan_id().is_some() {
            let departures = self.plan.borrow().departures(subject, basis, texts, has_begun);
            return Exit::Usage
                .fail_if_any("nothing was changed; make a new plan, as this one is out of date", &departures);
        }
        if self.flags.save_plan.is_some() {
            self.plan.borrow_mut().note(subject, basis, texts);
        }
        Ok(())
    }

    pub fn has_approved(&self, subject: &str, deletion: &Deletion) -> bool {
        self.approved.borrow().iter().filter_map(|all| all.get(subject)).flatten().any(|it| it.covers(deletion))
    }

    /// Whether no question has to be asked about a deletion.
    pub fn is_given(&self) -> bool {
        self.flags.yes || self.approved.borrow().is_some()
    }

    /// What was approved for a cluster holds for the copies that a move makes of its objects.
    pub fn carry_over(&self, subject: &str) {
        if self.flags.yes && self.approved.borrow().is_none() {
            return;
        }
        let shown = self.listed.borrow().get(subject).cloned().unwrap_or_default();
        let by_name = shown.into_iter().map(|deletion| Deletion { uid: None, ..deletion });
        self.approved.borrow_mut().get_or_insert_default().insert(subject.into(), by_name.collect());
    }

    /// All that this command has shown so far.
    pub fn listed(&self) -> Vec<Deletion> {
        self.listed.borrow().values().flatten().cloned().collect()
    }

    fn check_is_approved(&self, subject: &str, deletions: &[Deletion]) -> Result<()> {
        if self.approved.borrow().is_none() {
            return Ok(());
        }
        let others = Vec::from_iter(deletions.iter().filter(|deletion| !self.has_approved(subject, deletion)).cloned());
        let consequence = "nothing was changed; make a new plan, as the approved one does not list these deletions";
        Exit::Usage.fail_if_any(consequence, &lines(&others))
    }
}

impl Operation {
    pub fn cannot_get_consent(&self) -> bool {
        self.mode == Mode::Run && !self.approver.is_given() && !self.prompt.is_possible()
    }

    /// Puts a plan's deletions before the user and into the result. It fails unless they may be carried out.
    pub async fn approve(&self, subject: &str, deletions: &[Deletion], ask: Ask) -> Result<()> {
        self.outcome.field("deletions", deletions);
        self.approver.listed.borrow_mut().insert(subject.into(), deletions.into());
        self.approver.check_is_approved(subject, deletions)?;
        if deletions.is_empty() {
            return Ok(());
        }
        let heading = format!("For {subject}, this deletes:");
        let lines = lines(deletions);
        let has_data = deletions.iter().any(|deletion| deletion.holds_data);
        let needs_yes = match ask {
            Ask::Always => true,
            Ask::ForData => has_data,
            Ask::OnATerminal => has_data && self.prompt.is_possible(),
            Ask::Never => false,
        };
        match self.mode {
            Mode::Preview => self.outcome.data(sanitized(&format!("{heading}{}\n\n", indented(&lines)))),
            Mode::Run if needs_yes && !self.approver.is_given() => self.confirm(&heading, &lines).await?,
            Mode::Run => report::info(format!("{heading}{}", indented(&lines))),
        }
        Ok(())
    }

    /// So that no plan can delete what the user was never shown.
    pub(super) async fn approve_unlisted(&self, mut deletions: Vec<Deletion>) -> Result<()> {
        let listed = self.approver.listed();
        deletions.retain(|deletion| !listed.iter().any(|shown| shown.covers(deletion)));
        if deletions.is_empty() {
            return Ok(());
        }
        self.approve(self.settings.command, &deletions, Ask::ForData).await
    }

    /// Asks once for all that a preview of several clusters has listed. The run then deletes nothing else.
    pub async fn approve_listed(&self, heading: &str) -> Result<()> {
        if self.mode == Mode::Preview || self.approver.is_given() {
            return Ok(());
        }
        let lines = lines(&self.approver.listed());
        if !lines.is_empty() {
            self.confirm(heading, &lines).await?;
        }
        self.approver.approved.replace(Some(self.approver.listed.borrow().clone()));
        Ok(())
    }

    /// Goes on only with a yes. A saved plan is none, as it does not hold this question.
    pub async fn confirm(&self, heading: &str, items: &[String]) -> Result<()> {
        if self.approver.flags.yes || self.mode == Mode::Preview {
            report::info(format!("{heading}{}", indented(items)));
            return Ok(());
        }
        self.engine.ask(&*self.prompt, heading, items).await
    }
}
