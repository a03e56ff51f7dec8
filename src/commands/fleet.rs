//! One command's work for many clusters, side by side. One's failure does not stop the others.

use std::time::{Duration, Instant};

use anyhow::Result;
use futures::{StreamExt, stream};

use super::Context;
use crate::{
    cli::Global,
    exit::Exit,
    report::{self, Event, Level},
    ui::Reply,
};

pub struct Outcome {
    pub label: String,
    pub result: Result<()>,
    pub reply: Reply,
    pub elapsed: Duration,
}

/// The outcomes are in the members' order. `label` goes before all that is said about a member.
pub async fn run<T>(
    members: &[T],
    label: impl Fn(&T) -> String,
    at_once: usize,
    context: &Context<'_>,
    global: &Global,
    work: impl AsyncFn(&T, &Context<'_>, &mut Reply) -> Result<()>,
) -> Vec<Outcome> {
    let run_one = async |(position, member): (usize, &T)| {
        let (label, own, mut reply, started) =
            (label(member), context.for_member(global), Reply::default(), Instant::now());
        let result = report::about(&label, async {
            let result = match own.engine.ensure_it_may_go_on() {
                Ok(()) => work(member, &own, &mut reply).await,
                stopped => stopped,
            };
            own.release_locks().await;
            if let Some(error) = result.as_ref().err().filter(|error| !matches!(Exit::of(error), Exit::Signal(_))) {
                report::emit(Event::Message(Level::Error, &format!("{error:#}")));
            }
            result
        });
        let result = result.await;
        context.engine.absorb(&own.engine);
        (position, Outcome { label, result, reply, elapsed: started.elapsed() })
    };
    let mut outcomes: Vec<_> =
        stream::iter(members.iter().enumerate()).map(run_one).buffer_unordered(at_once).collect().await;
    outcomes.sort_by_key(|(position, _)| *position);
    outcomes.into_iter().map(|(_, outcome)| outcome).collect()
}

/// Fails with the gravest exit code, if any member failed.
pub fn worst(outcomes: &[Outcome]) -> Result<()> {
    let failed = || outcomes.iter().filter_map(|outcome| Some((&outcome.label, outcome.result.as_ref().err()?)));
    let Some((_, gravest)) = failed().max_by_key(|(_, error)| Exit::of(error).gravity()) else { return Ok(()) };
    let labels = Vec::from_iter(failed().map(|(label, _)| label.clone()));
    Err(match Exit::of(gravest) {
        exit @ Exit::Signal(_) => exit.error(gravest),
        exit => exit.error(format!(
            "{} of {} did not succeed: {}",
            labels.len(),
            report::count(outcomes.len(), "cluster"),
            report::some_of(&labels, ", ")
        )),
    })
}
