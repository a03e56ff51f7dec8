//! What a run will do. `--dry-run`, `--diff`, the prompt, a saved plan and the run itself all read its one plan.

use anyhow::Result;
use futures::{FutureExt, future::LocalBoxFuture};

use super::{Ask, Operation};
use crate::{
    exit::Exit,
    k8s::{Client, Difference},
    plan::{Mode, Plan},
    report,
};

/// In an outcome, whether a comparison has found something to change. `changed` is about what was done.
pub const PENDING_CHANGES: &str = "pendingChanges";

pub struct Change<'a> {
    /// Its steps, each with what it deletes.
    pub plan: Plan<'a>,
    /// What its deletions are listed under, and which of them need a yes.
    approval: Option<(String, Ask)>,
    /// Each object as it is and as it would be. They are worked out only for `--diff`.
    differences: Option<LocalBoxFuture<'a, Result<Vec<Difference>>>>,
    /// The client whose lock is taken once the change is approved.
    lock: Option<&'a Client>,
    verdict: Option<String>,
}

impl<'a> Change<'a> {
    pub fn new(plan: Plan<'a>) -> Self {
        Self { plan, approval: None, differences: None, lock: None, verdict: None }
    }

    /// Says what its deletions are listed under, as in `cluster default/demo`, and which of them need a yes.
    pub fn asking(self, subject: impl Into<String>, ask: Ask) -> Self {
        Self { approval: Some((subject.into(), ask)), ..self }
    }

    pub fn comparing(self, differences: impl Future<Output = Result<Vec<Difference>>> + 'a) -> Self {
        Self { differences: Some(differences.boxed_local()), ..self }
    }

    pub fn locking(self, client: &'a Client) -> Self {
        Self { lock: Some(client), ..self }
    }

    /// What to tell the user once it is made.
    pub fn ending_with(self, verdict: impl Into<String>) -> Self {
        Self { verdict: Some(verdict.into()), ..self }
    }
}

impl Operation {
    /// Has the change approved, and then makes it, or in a preview shows it.
    pub async fn carry_out(&self, change: Change<'_>) -> Result<()> {
        let Change { plan, approval, differences, lock, verdict } = change;
        match approval {
            Some((subject, ask)) => self.approve(&subject, &plan.deletions(), ask).await?,
            None => self.approve_unlisted(plan.deletions()).await?,
        }
        if let Some(differences) = differences
            && self.settings.preview.diff
        {
            let differences = self.check("Compare the objects", differences).await?;
            let pending = (!differences.is_empty())
                .then(|| format!("{} would change", report::count(differences.len(), "object")));
            return self.show_differences(&Vec::from_iter(&differences), pending.as_slice());
        }
        if self.mode == Mode::Preview {
            self.outcome.plan(&self.engine.dry_run(plan).await?);
            return Ok(());
        }
        if let Some(client) = lock {
            self.take_lock(client).await?;
        }
        let result = self.engine.run(plan).await;
        self.record_timings();
        if let Some(verdict) = verdict {
            self.outcome.summary(verdict);
        }
        result
    }

    /// `pending` says in a few words all that a run would do.
    pub fn show_differences(&self, differences: &[&Difference], pending: &[String]) -> Result<()> {
        self.outcome.field("dryRun", true);
        self.outcome.field("differences", differences);
        self.outcome.field(PENDING_CHANGES, !pending.is_empty());
        differences.iter().for_each(|difference| self.outcome.difference(difference));
        if self.settings.preview.exit_code && !pending.is_empty() {
            return Err(Exit::Changes.error(pending.join(", and ")));
        }
        report::info(if pending.is_empty() { "0 objects would change".into() } else { pending.join(", and ") });
        Ok(())
    }
}
