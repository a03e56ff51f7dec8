//! One command's work for many clusters, side by side. One's failure does not stop the others.

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::Result;
use futures::{StreamExt, stream};

use super::{Location, Operation, Outcome, PENDING_CHANGES};
use crate::{
    config::install::fleet::Member,
    exit::Exit,
    k8s::KubeconfigChoice,
    management::{Connector, state::place::Layout},
    report::{self, Event, Level},
    text::{sanitized, seconds, shortened, table},
};

/// The whole error has been printed by the time of the table.
const WIDEST_RESULT: usize = 48;

/// What the table says of a member that succeeded.
#[derive(Clone, Copy)]
pub struct ResultWords {
    pub changed: &'static str,
    pub unchanged: &'static str,
}

/// The install-configs of `-f`.
pub struct Files<'a> {
    pub paths: &'a [PathBuf],
    /// Whether those in the subfolders of a folder count.
    pub recursive: Option<bool>,
    pub at_once: NonZeroUsize,
}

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
    plane: KubeconfigChoice,
    work: impl AsyncFn(&T, &Operation) -> Result<()>,
) -> Vec<MemberRun> {
    let connector = Connector::for_fleet(plane);
    let run_one = async |(position, member): (usize, &T)| {
        let label = label(member);
        let own = operation.for_member(&connector, operation.mode);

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
pub fn worst(runs: &[MemberRun]) -> Result<()> {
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

pub fn label_of(member: &Member) -> String {
    member.name.clone().unwrap_or_else(|| member.file.display().to_string())
}

/// Where one member is, given the flags for the whole fleet.
pub fn location_of(Member { file, name, namesake }: &Member, location: &Location) -> Result<Location> {
    if let Some(other) = namesake {
        let file = file.display();
        let other = other.display();
        return Err(Exit::Invalid.error(format!(
            "{file}: metadata.name: {other} names its cluster the same; rename one, or run them apart"
        )));
    }
    let dir = match (&location.dir, name) {
        (Some(parent), Some(name)) => Some(parent.join(name)),
        (Some(_), None) if file.exists() && !file.is_file() => {
            return Err(Exit::Usage
                .error(format!("{}: with --dir, each install-config must be a regular file", file.display())));
        }
        _ => None,
    };
    let mut location = Location { dir, ..location.clone() };
    if location.state.url.is_some() {
        location.state.layout = Layout::OfFleet;
    }
    Ok(location)
}

/// Runs a command's work for each install-config, with the member's asset directory, and reports every outcome.
pub async fn run_files(
    members: &[Member],
    at_once: NonZeroUsize,
    location: &Location,
    words: ResultWords,
    operation: &Operation,
    work: impl AsyncFn(&Path, &Location, &Operation) -> Result<()>,
) -> Result<()> {
    let run_one = async |member: &Member, operation: &Operation| {
        work(&member.file, &location_of(member, location)?, operation).await
    };
    let runs = run(members, label_of, at_once.get(), operation, operation.settings.kubeconfig.clone(), run_one).await;
    let verdict = worst(&runs);

    if runs.iter().any(|run| run.outcome.has("differences")) {
        operation.outcome.field(PENDING_CHANGES, runs.iter().any(|run| run.outcome.is_set(PENDING_CHANGES)));
    }
    let mut rows = Vec::new();
    let mut results = Vec::new();
    for (member, MemberRun { label, result, outcome: own, elapsed }) in members.iter().zip(runs) {
        let error = result.as_ref().err();
        let state = match error {
            Some(error) => {
                let text = sanitized(&format!("{error:#}")).lines().map(str::trim).collect::<Vec<_>>().join(" ");
                shortened(&text, WIDEST_RESULT)
            }
            None if own.is_set("dryRun") => "checked".into(),
            None => if own.is_set("changed") { words.changed } else { words.unchanged }.into(),
        };
        rows.push([
            label.clone(),
            error.map_or(0, |error| Exit::of(error).code()).to_string(),
            seconds(elapsed),
            state,
        ]);
        let data = own.take_data();
        if !data.is_empty() {
            operation.outcome.data(format!("# {label}\n{data}\n"));
        }
        own.field("file", &member.file);
        own.field("name", &member.name);
        own.field("seconds", elapsed.as_millis() as f64 / 1000.0);
        results.push(own.into_json(error));
    }
    let table = table(["CLUSTER", "EXIT", "TIME", "RESULT"], rows);
    if verdict.is_ok() {
        operation.outcome.summary(table)
    } else {
        operation.outcome.data(table)
    }
    operation.outcome.field("clusters", results);
    operation.outcome.field("changed", operation.engine.changed_anything());
    verdict
}
