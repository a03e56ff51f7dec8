//! Trying a cluster's data with an API server on this host: for `provision --rehearse` and `backup verify --start`.

mod copy;
mod settings;

use anyhow::Result;
use serde::Serialize;

use self::copy::Copy;
pub use self::settings::Settings;
use super::backup::{Backup, Snapshot};
use crate::{
    cluster::flags::Flag,
    config::preset::Program,
    exit::Exit,
    k8s::Client,
    manifest::ObjectId,
    operation::Operation,
    plan::{Step, Target},
    process::{self, Invocation},
    report::{self, count},
    repository::programs::{ProgramSources, Programs},
    text::{indented, sanitized, shortened},
    version::Version,
};

const STAGE: &str = "Rehearsal";
const LIMIT: std::time::Duration = std::time::Duration::from_mins(30);
const LONGEST_PROBLEM: usize = 600;

#[derive(Serialize)]
pub struct Rehearsal {
    pub cluster: ObjectId,
    pub version: Version,
    /// How many objects the API server could read.
    pub objects: usize,
    pub problems: Vec<String>,
}

fn step(name: impl Into<String>) -> Step {
    Step::new(STAGE, name).on(Target::Host).limit(None, LIMIT, "--timeout")
}

/// A program parses its flags before it prints its help, and starts nothing.
async fn refusal_of(flag: &Flag, programs: &Programs) -> Option<String> {
    let program = match flag.program {
        Program::ApiServer => &programs.api_server,
        Program::ControllerManager => &programs.controller_manager,
        Program::Scheduler => &programs.scheduler,
        Program::Etcd | Program::Kubelet => return None,
    };
    let arguments = [format!("--{}={}", flag.name, flag.value), "--help".into()];
    let error = Invocation::new(program, &arguments).run(|_| ()).await.err()?;
    let said = error.downcast_ref::<process::Failure>().and_then(|failure| failure.last_lines.last().cloned());
    let said = said.unwrap_or_else(|| format!("{error:#}"));
    Some(format!("{} {} refuses --{}: {said}", flag.program.name(), programs.version, flag.name))
}

impl Rehearsal {
    /// `then` may change the copy, and returns what went wrong with that. An error means that nothing was tried.
    pub async fn run(
        cluster: &ObjectId,
        snapshot: &Snapshot,
        mut settings: Settings,
        sources: &ProgramSources,
        operation: &Operation,
        then: impl AsyncFnOnce(&Client) -> Vec<String>,
    ) -> Result<Self> {
        let engine = &operation.engine;
        let programs = engine
            .perform(
                step("Find etcd and the Kubernetes programs"),
                Programs::obtain(settings.version.as_ref(), None, sources),
            )
            .await?;
        let version = programs.version.clone();
        let mut problems = Vec::new();
        for flag in std::mem::take(&mut settings.flags) {
            match refusal_of(&flag, &programs).await {
                Some(refusal) => problems.push(refusal),
                None => settings.flags.push(flag),
            }
        }

        let mut rehearsal = Self { cluster: cluster.clone(), version, objects: 0, problems };
        let mut copy = Copy::new(programs, &settings)?;
        let work = async {
            engine
                .perform(step("Restore the snapshot into a throwaway etcd"), copy.load(snapshot, &settings, sources))
                .await?;
            let start = async { Ok(copy.start_api_server(&settings).await) };
            match engine.perform(Step::new(STAGE, format!("Start kube-apiserver {}", rehearsal.version)), start).await?
            {
                Ok(client) => {
                    engine.perform(step("Read every object"), rehearsal.read_all(&client)).await?;
                    let apply = async { Ok(then(&client).await) };
                    rehearsal.problems.extend(engine.perform(Step::new(STAGE, "Apply the changes"), apply).await?);
                }
                Err(error) => rehearsal.problems.push(format!("{error:#}")),
            }
            anyhow::Ok(())
        };
        let outcome = work.await;
        copy.stop().await;
        if outcome.is_err() {
            rehearsal.problems.iter().for_each(report::warn);
        }
        outcome.map(|()| rehearsal)
    }

    async fn read_all(&mut self, client: &Client) -> Result<()> {
        for kind in client.listable(|_| true).await? {
            report::pending(format!("{} so far", count(self.objects, "object")));
            match client.count(&kind).await {
                Ok(count) => self.objects += count,
                Err(error) if kind.kind == "Secret" => {
                    self.problems.push(format!("the encryption key does not fit: {error}"))
                }
                Err(error) => self.problems.push(error.to_string()),
            }
        }
        Ok(())
    }
}

/// Puts the results into the outcome, and fails if any has a problem.
pub fn conclude(rehearsals: &[Rehearsal], operation: &Operation) -> Result<()> {
    operation.outcome.field("rehearsals", rehearsals);
    for Rehearsal { cluster, version, objects, problems } in rehearsals {
        let found = if problems.is_empty() {
            "nothing went wrong.".into()
        } else {
            format!("found {}:", count(problems.len(), "problem"))
        };
        let problems = Vec::from_iter(problems.iter().map(|problem| shortened(&sanitized(problem), LONGEST_PROBLEM)));
        operation.outcome.data(format!(
            "On a copy of cluster {}, kube-apiserver {version} read {}, and {found}{}\n",
            cluster.name,
            count(*objects, "object"),
            indented(&problems)
        ));
    }
    match rehearsals.iter().map(|rehearsal| rehearsal.problems.len()).sum() {
        0 => Ok(()),
        problems => Err(Exit::Invalid.error(format!("the rehearsal found {}", count(problems, "problem")))),
    }
}

/// Each snapshot of a backup, with the version, flags and keys that its cluster had.
pub async fn of_backup(backup: &Backup, operation: &Operation) -> Result<()> {
    if backup.snapshots.is_empty() {
        return Err(Exit::Invalid.error("--start: the backup has no snapshot of etcd to start"));
    }
    let sources = operation.sources().await?.programs();
    let mut rehearsals = Vec::new();
    for (cluster, snapshot) in &backup.snapshots {
        let settings = Settings::in_backup(cluster, backup)?;
        rehearsals.push(Rehearsal::run(cluster, snapshot, settings, &sources, operation, async |_| Vec::new()).await?);
    }
    conclude(&rehearsals, operation)
}
