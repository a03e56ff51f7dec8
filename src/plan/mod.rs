//! A plan is a graph of named steps. The [`Engine`] runs it, and is the one place for progress, deadlines and signals.

mod deletion;
mod engine;
mod prompt;
pub mod signals;

use std::time::Duration;

use anyhow::Result;
use futures::{FutureExt, future::LocalBoxFuture};
use serde::{Deserialize, Serialize};

pub use self::{
    deletion::{Deletion, Planned},
    engine::{Aborter, Engine, Timing},
    prompt::Prompt,
};
use crate::{exit::Exit, k8s::Effect};

const DEFAULT_LIMIT: Duration = Duration::from_mins(5);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Run,
    /// `--dry-run` or `--diff`: nothing is changed, and no lock is taken.
    Preview,
}

/// What there is of a management plane. A dry run may not start the embedded plane itself,
/// as that writes to its directory and lets its controllers act.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Live,
    /// A copy of its data, with no controllers and no webhooks.
    Copy,
    /// It does not exist yet, or did not open. Nothing can be read from it.
    Absent,
}

/// What a step acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    Host,
    Management,
    Workload,
}

#[derive(Clone, Copy, Debug)]
enum Limit {
    /// Gives way to `--timeout`, so that one flag can allow a slow run more time.
    Default(Duration),
    Chosen(Duration),
    None,
}

/// All about a step but its work. A dry run prints this.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    pub stage: String,
    pub name: String,
    pub target: Target,
    /// Positions in the plan, counted from 1.
    pub after: Vec<StepId>,
    pub details: Vec<String>,
    pub read_only: bool,
    /// The result lists those of the whole plan together.
    #[serde(skip)]
    deletions: Vec<Deletion>,
    #[serde(skip)]
    limit: Limit,
    #[serde(skip)]
    limit_setting: String,
    #[serde(skip)]
    fails_as: Exit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct StepId(pub usize);

impl Step {
    pub fn new(stage: &str, name: impl Into<String>) -> Self {
        Self {
            stage: stage.into(),
            name: name.into(),
            target: Target::Management,
            after: Vec::new(),
            details: Vec::new(),
            read_only: false,
            deletions: Vec::new(),
            limit: Limit::Default(DEFAULT_LIMIT),
            limit_setting: "--timeout".into(),
            fails_as: Exit::Other,
        }
    }

    pub fn on(self, target: Target) -> Self {
        Self { target, ..self }
    }

    pub fn after(mut self, earlier: impl IntoIterator<Item = StepId>) -> Self {
        self.after.extend(earlier);
        self
    }

    pub fn details(self, details: impl IntoIterator<Item: ToString>) -> Self {
        Self { details: details.into_iter().map(|detail| detail.to_string()).collect(), ..self }
    }

    pub fn deleting<'a>(mut self, deletions: impl IntoIterator<Item = &'a Deletion>) -> Self {
        self.deletions.extend(deletions.into_iter().cloned());
        self
    }

    /// Marks a check that stores nothing, which a dry run may therefore perform.
    pub fn read_only(self) -> Self {
        Self { read_only: true, ..self }
    }

    /// `setting` names the key or flag that `chosen` comes from, for the timeout's message.
    pub fn limit(self, chosen: Option<Duration>, default: Duration, setting: impl Into<String>) -> Self {
        Self { limit: chosen.map_or(Limit::Default(default), Limit::Chosen), limit_setting: setting.into(), ..self }
    }

    /// Allows for a wait that has a limit of its own, such as that for a lock.
    pub fn extended_by(self, more: Duration) -> Self {
        Self { limit: Limit::Default(DEFAULT_LIMIT + more), ..self }
    }

    /// For work that consists of further steps, which have limits of their own. A signal ends those and not this one,
    /// so that it can close what it has opened.
    pub fn without_limit(self) -> Self {
        Self { limit: Limit::None, ..self }
    }

    /// The exit code for an error that carries none.
    pub fn fails_as(self, fails_as: Exit) -> Self {
        Self { fails_as, ..self }
    }
}

/// A step can only come after steps that were added before it, so the graph has no cycle.
#[derive(Default)]
pub struct Plan<'a> {
    steps: Vec<(Step, LocalBoxFuture<'a, Result<Effect>>)>,
}

impl From<()> for Effect {
    fn from((): ()) -> Self {
        Self::None
    }
}

impl<'a> Plan<'a> {
    /// For a dry run to print what is done outside the plan.
    pub fn listing(steps: impl IntoIterator<Item = Step>) -> Self {
        let mut plan = Self::default();
        for step in steps {
            plan.then(step, async { Ok(()) });
        }
        plan
    }
    pub fn add(&mut self, step: Step, work: impl Future<Output = Result<impl Into<Effect>>> + 'a) -> StepId {
        self.steps.push((step, work.map(|outcome| outcome.map(Into::into)).boxed_local()));
        StepId(self.steps.len())
    }

    /// Adds a step that comes after all the others so far.
    pub fn then(&mut self, step: Step, work: impl Future<Output = Result<impl Into<Effect>>> + 'a) -> StepId {
        self.add(step.after(self.ends()), work)
    }

    /// Adds another plan's steps, after all those so far.
    pub fn append(&mut self, later: Self) {
        let offset = self.steps.len();
        let ends = self.ends();
        for (mut step, work) in later.steps {
            step.after = if step.after.is_empty() {
                ends.clone()
            } else {
                step.after.iter().map(|id| StepId(id.0 + offset)).collect()
            };
            self.steps.push((step, work));
        }
    }

    /// The steps that no other waits for.
    pub fn ends(&self) -> Vec<StepId> {
        let mut is_end = vec![true; self.steps.len()];
        self.steps().flat_map(|step| &step.after).for_each(|id| is_end[id.0 - 1] = false);
        (1..).zip(is_end).filter(|(_, is_end)| *is_end).map(|(position, _)| StepId(position)).collect()
    }

    pub fn deletions(&self) -> Vec<Deletion> {
        self.steps().flat_map(|step| step.deletions.clone()).collect()
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().map(|(step, _)| step)
    }
}
