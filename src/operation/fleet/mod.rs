//! One command for the clusters of several install-configs.

mod left_behind;
mod markdown;
mod options;
mod results;
mod runs;
mod waves;

use std::path::{Path, PathBuf};

use anyhow::Result;

use self::results::{Results, Turn};
pub use self::{left_behind::fleet_name, options::*, results::ResultWords, runs::*};
use super::{ClusterSelector, Location, Operation};
use crate::{
    config::install::fleet::{Member, is_fleet, members},
    exit::Exit,
    management::{Connector, PlaneKind, state::place::Layout},
    process::os,
    report,
};

const USUAL_AT_ONCE: usize = 10;
/// Of etcd, the API server and the controllers together.
const EMBEDDED_PLANE_BYTES: u64 = 650 << 20;

pub struct Fleet<'a> {
    paths: &'a [PathBuf],
    location: &'a Location,
    /// Those that the command is for.
    pub members: Vec<Member>,
    /// Those that `--selector` leaves out.
    others: Vec<Member>,
    pub at_once: usize,
    connector: Connector,
}

/// How many clusters to work on at once, if each may start an embedded plane.
pub fn planes_that_fit() -> usize {
    let fitting = planes_within(os::available_memory());
    if fitting < USUAL_AT_ONCE {
        let clusters = report::count(fitting, "cluster");
        report::info(format!("Working on {clusters} at once, as no more embedded planes fit in memory."));
    }
    fitting
}

fn planes_within(memory: Option<u64>) -> usize {
    let fitting = memory.and_then(|bytes| usize::try_from(bytes / EMBEDDED_PLANE_BYTES).ok());
    fitting.unwrap_or(USUAL_AT_ONCE).clamp(1, USUAL_AT_ONCE)
}

/// A choice by labels must not pass over a file, or take one, whose labels are not known.
fn ensure_labels_are_known(members: &[Member], flag: &str) -> Result<()> {
    let mut problems = Vec::from_iter(members.iter().filter_map(|member| member.problem.clone()));
    problems.dedup();
    Exit::Invalid
        .fail_if_any(&format!("nothing was done, as {flag} needs the name and labels of every cluster"), &problems)
}

impl<'a> Fleet<'a> {
    /// `None` for one file or none, unless a flag for fleets makes a fleet of one.
    pub fn find(
        paths: &'a [PathBuf],
        flags: &FleetFlags,
        location: &'a Location,
        operation: &Operation,
    ) -> Result<Option<Self>> {
        let is_one = !is_fleet(paths) && flags.selector.is_none();
        if is_one { Ok(None) } else { Self::new(paths, flags, location, operation).map(Some) }
    }

    pub fn of_files(files: &'a Files, operation: &Operation) -> Result<Option<Self>> {
        Self::find(&files.paths, &files.flags, &files.location, operation)
    }

    pub fn even_of_one(files: &'a Files, operation: &Operation) -> Result<Self> {
        Self::new(&files.paths, &files.flags, &files.location, operation)
    }

    pub fn of_selector(selector: &'a FleetSelector, operation: &Operation) -> Result<Option<Self>> {
        let fleet = Self::of_files(&selector.files, operation)?;
        if fleet.is_some() && selector.name.is_some() {
            return Err(Exit::Usage.error("a fleet's files name its clusters; leave out the name, or give one file"));
        }
        Ok(fleet)
    }

    fn new(paths: &'a [PathBuf], flags: &FleetFlags, location: &'a Location, operation: &Operation) -> Result<Self> {
        if paths.is_empty() {
            return Err(Exit::Usage.error("this flag is for a fleet; give its folder with -f"));
        }
        let mut members = members(paths, flags.recursive)?;
        let mut others = Vec::new();
        if let Some(selector) = &flags.selector {
            ensure_labels_are_known(&members, "--selector")?;
            others.extend(members.extract_if(.., |member| !selector.matches(&member.labels)));
            if members.is_empty() {
                let all = report::count(others.len(), "cluster");
                return Err(
                    Exit::Invalid.error(format!("--selector {selector} matches none of {all}; check metadata.labels"))
                );
            }
        }
        let connector = Connector::for_fleet(operation.settings.kubeconfig.clone());
        let mut fleet = Self { paths, location, members, others, at_once: USUAL_AT_ONCE, connector };
        fleet.at_once = match flags.parallel {
            Some(count) => count.get(),
            None if fleet.members.len() > 1 && fleet.members.iter().any(|it| fleet.has_own_plane(it)) => {
                planes_that_fit()
            }
            None => USUAL_AT_ONCE,
        };
        Ok(fleet)
    }

    /// Whether it starts on an embedded plane, as far as its file and the flags say.
    pub fn has_own_plane(&self, member: &Member) -> bool {
        let chosen = self.location.management.or(member.management);
        chosen.map_or_else(|| !self.connector.choice.exists(), PlaneKind::lives_in_directory)
    }

    /// The folders among the `-f`.
    pub fn folders(&self) -> Vec<&'a Path> {
        self.paths.iter().map(PathBuf::as_path).filter(|path| path.is_dir()).collect()
    }

    /// One member, with the flags for the whole fleet turned into its own.
    fn cluster_of(&self, Member { file, name, namesake, .. }: &Member) -> Result<ClusterSelector> {
        if let Some(other) = namesake {
            let file = file.display();
            let other = other.display();
            return Err(Exit::Invalid.error(format!(
                "{file}: metadata.name: {other} names its cluster the same; rename one, or run them apart"
            )));
        }
        let dir = match (&self.location.dir, name) {
            (Some(parent), Some(name)) => Some(parent.join(name)),
            (Some(_), None) if file.exists() && !file.is_file() => {
                return Err(Exit::Usage
                    .error(format!("{}: with --dir, each install-config must be a regular file", file.display())));
            }
            _ => None,
        };
        let mut location = Location { dir, ..self.location.clone() };
        if location.state.url.is_some() {
            location.state.layout = Layout::OfFleet;
        }
        Ok(ClusterSelector { name: None, file: Some(file.clone()), namespace: None, location })
    }

    async fn run_some(&self, members: &[&Member], operation: &Operation, work: &impl Work) -> Vec<MemberRun> {
        let run_one = async |member: &&Member, operation: &Operation| work(&self.cluster_of(member)?, operation).await;
        run(members, |member| member.label(), self.at_once, operation, &self.connector, run_one).await
    }

    /// For a command that puts the members' answers together itself. The runs are in the members' order.
    pub async fn run_each(&self, operation: &Operation, work: impl Work) -> Vec<MemberRun> {
        self.run_some(&Vec::from_iter(&self.members), operation, &work).await
    }

    /// Runs the work for each member, and reports every outcome.
    pub async fn run(&self, words: ResultWords, operation: &Operation, work: impl Work) -> Result<()> {
        let runs = self.run_each(operation, work).await;
        let turns = self.members.iter().zip(runs).map(|(member, run)| Turn { member, wave: None, run: Some(run) });
        Results::new(turns.collect(), words, operation.mode).report(operation)
    }
}

/// Runs a command's work for the one cluster that is meant, or for each of a fleet.
pub async fn for_each(
    selector: &FleetSelector,
    words: ResultWords,
    operation: &Operation,
    work: impl Work,
) -> Result<()> {
    let Some(fleet) = Fleet::of_selector(selector, operation)? else {
        return Box::pin(work(&selector.only_cluster(), operation)).await;
    };
    let in_namespace = async |cluster: &ClusterSelector, operation: &Operation| {
        work(&ClusterSelector { namespace: selector.namespace.clone(), ..cluster.clone() }, operation).await
    };
    let outcome = fleet.run(words, operation, in_namespace).await;
    fleet.report_left_behind(operation).await;
    outcome
}

#[cfg(test)]
#[test]
fn as_many_planes_run_as_fit_but_at_least_one() {
    let gibibytes = [Some(0), Some(2), Some(7), Some(64), None].map(|size: Option<u64>| size.map(|size| size << 30));
    assert_eq!(gibibytes.map(planes_within), [1, 3, 10, 10, 10]);
}
