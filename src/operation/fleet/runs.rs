//! One command's work for many clusters, side by side. One's failure does not stop the others.

use std::time::{Duration, Instant};

use anyhow::Result;
use futures::{StreamExt, stream};

use crate::{
    exit::Exit,
    management::Connector,
    operation::{ClusterSelector, Operation, Outcome},
    report::{self, Event, Level},
};

pub struct MemberRun {
    pub label: String,
    pub result: Result<()>,
    pub outcome: Outcome,
    pub elapsed: Duration,
}

/// The runs are in the members' order. `label` goes before all that is said about a member.
pub async fn run<T>(
    members: &[T],
    label: impl Fn(&T) -> String,
    at_once: usize,
    operation: &Operation,
    connector: &Connector,
    work: impl AsyncFn(&T, &Operation) -> Result<()>,
) -> Vec<MemberRun> {
    let run_one = async |(position, member): (usize, &T)| {
        let label = label(member);
        let own = operation.for_member(connector, operation.mode);

        let started = Instant::now();
        let result = report::about(&label, async {
            let result = match own.engine.ensure_it_may_go_on() {
                Ok(()) => Box::pin(work(member, &own)).await,
                stopped => stopped,
            };
            let result = result.and(own.close().await);
            if let Some(error) = result.as_ref().err().filter(|error| !matches!(Exit::of(error), Exit::Signal(_))) {
                report::emit(Event::Message(Level::Error, &format!("{error:#}")));
            }
            result
        });
        let result = result.await;
        operation.engine.absorb(&own.engine);
        (position, MemberRun { label, result, outcome: own.outcome, elapsed: started.elapsed() })
    };
    let mut runs: Vec<_> =
        stream::iter(members.iter().enumerate()).map(run_one).buffer_unordered(at_once).collect().await;
    runs.sort_by_key(|(position, _)| *position);
    runs.into_iter().map(|(_, run)| run).collect()
}

/// Fails with the gravest exit code, if any member failed.
pub fn worst<'a>(runs: impl IntoIterator<Item = &'a MemberRun>) -> Result<()> {
    let runs = Vec::from_iter(runs);
    let failed = || runs.iter().filter_map(|run| Some((&run.label, run.result.as_ref().err()?)));
    let Some((_, gravest)) = failed().max_by_key(|(_, error)| Exit::of(error).severity()) else { return Ok(()) };
    let labels = Vec::from_iter(failed().map(|(label, _)| label.clone()));
    Err(match Exit::of(gravest) {
        exit @ Exit::Signal(_) => exit.error(gravest),
        exit => exit.error(format!(
            "{} of {} did not succeed: {}",
            labels.len(),
            report::count(runs.len(), "cluster"),
            report::some_of(&labels, ", ")
        )),
    })
}

/// For work that went on after a failure. It warns of the earlier failures, and ends with the last.
pub fn last_failure(results: Vec<Result<()>>) -> Result<()> {
    let mut failures = Vec::from_iter(results.into_iter().filter_map(Result::err));
    let last = failures.pop();
    let is_news = |error: &&anyhow::Error| !matches!(Exit::of(error), Exit::Signal(_));
    failures.iter().filter(is_news).for_each(|error| report::warn(format!("{error:#}")));
    last.map_or(Ok(()), Err)
}

/// A command's work for one cluster.
pub trait Work: AsyncFn(&ClusterSelector, &Operation) -> Result<()> {}

impl<F: AsyncFn(&ClusterSelector, &Operation) -> Result<()>> Work for F {}
