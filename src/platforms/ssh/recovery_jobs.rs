//! What a restore of etcd does on the control plane hosts. Its jobs go on if `ctl` is killed, and none runs twice.

use std::{path::Path, time::Duration};

use anyhow::{Context, Result};
use futures::future::join_all;

use super::{
    api::is_bootstrapped,
    host::Claimed,
    programs,
    script::{Answer, Script},
    survey::{Survey, Surveyed},
};
use crate::{
    config::install::Wait,
    etcd::MemberState,
    exit::Exit,
    k8s::{self, Client},
    manifest::status::Readiness,
    plan::Step,
    repository::programs::{Package, PackageName, ProgramSources},
    version::Version,
};

/// To forget it is to forget both jobs.
const RESTORE: &str = "restore";
const UNPACK: &str = "restore.unpack";
const SWITCH: &str = "restore.switch";
/// For an etcd before 3.6, whose data a later etcdutl need not suit.
const OLDER_ETCDUTL: Version = Version::new(3, 5, 21);

/// How far an earlier restore has come on a host.
pub struct Progress {
    /// Whether it was begun there, with the same scope.
    pub has_begun: bool,
    /// Whether it has stopped the host's control plane, after which it can only be finished.
    pub has_stopped: bool,
}

/// Of each control plane host that has joined, with its name.
pub async fn member_states(survey: &Survey) -> Vec<(String, MemberState)> {
    let has_joined =
        |host: &&Surveyed| host.is_of_control_plane() && host.machine.as_ref().is_some_and(is_bootstrapped);
    let look = async |host: &Surveyed| (format!("host {}", host.host), member_state(host).await);
    join_all(survey.hosts.iter().filter(has_joined).map(look)).await
}

async fn member_state(surveyed: &Surveyed) -> MemberState {
    match &surveyed.facts {
        _ if surveyed.is_intact() => {}
        Ok(facts) if facts.claim.is_none() => return MemberState::Wiped,
        // One with another mark may be a newer member, which we cannot ask.
        _ => return MemberState::Unreachable,
    }
    match surveyed.call(&["etcd_state"]).await.as_ref().map(|answer| answer.text("etcd")) {
        Ok("has-leader") => MemberState::HasLeader,
        Ok("has-no-leader") => MemberState::HasNoLeader,
        Ok("stopped") => MemberState::Stopped,
        Ok("wiped") => MemberState::Wiped,
        _ => MemberState::Unreachable,
    }
}

pub fn step(stage: &str, name: &str) -> Step {
    Step::new(stage, name).limit(None, Wait::Machines.default_limit(), "--timeout").fails_as(Exit::Machine)
}

pub async fn until_answering(workload: &Client) -> Result<()> {
    let ask = async || {
        Ok(workload.probe("/readyz").await.map_or_else(|error| Readiness::Pending(error.to_string()), Readiness::Ready))
    };
    k8s::poll(Duration::from_secs(1), ask).await
}

pub async fn begin(surveyed: &Surveyed, scope: &[String]) -> Result<()> {
    let words = Vec::from_iter(["begin_restore"].into_iter().chain(scope.iter().map(String::as_str)));
    surveyed.call(&words).await.map(drop)
}

pub async fn progress(surveyed: &Surveyed, scope: &[String]) -> Result<Progress> {
    let answer = surveyed.call(&["restore_progress"]).await?;
    Ok(Progress {
        has_begun: scope.iter().all(|word| answer.all("scope").any(|noted| noted == word)),
        has_stopped: answer.text("stopped") == "true",
    })
}

/// The release of etcdutl that a host needs, if its etcd image has no program that restores.
fn lacking_etcdutl(tools: &Answer, architecture: &str) -> Option<Package> {
    if !tools.text("tool").is_empty() {
        return None;
    }
    let usual = Package::new(PackageName::Etcdutl, &OLDER_ETCDUTL).built_for(architecture);
    let is_older = Version::of_image(tools.text("image")).is_some_and(|etcd| etcd.series() < usual.version.series());
    Some(if is_older { Package { version: OLDER_ETCDUTL, ..usual } } else { usual })
}

/// `sha256` is that of the snapshot.
pub async fn unpack(
    surveyed: &Surveyed,
    snapshot: &Path,
    sha256: &str,
    created: jiff::Timestamp,
    sources: &ProgramSources,
) -> Result<()> {
    let tools = surveyed.call(&["restore_tools"]).await?;
    let brought = match lacking_etcdutl(&tools, surveyed.architecture()?) {
        Some(package) => programs::of_package(&package, sources).await?.pop(),
        None => None,
    };
    // Past any revision that a watcher has seen since, also after an earlier restore, so that none keeps its cache.
    let bump = 1_000_000_000 + jiff::Timestamp::now().duration_since(created).as_millis().max(0);
    let tool = brought.as_ref().map_or(tools.text("tool"), |program| &program.sha256);
    let script = Script::of(&["unpack_snapshot", sha256, &bump.to_string(), tool]);
    let uploads = Vec::from_iter(brought.iter().map(|program| program.source.as_path()).chain([snapshot]));
    run_once(surveyed, UNPACK, &script, &uploads).await
}

pub async fn run_once(surveyed: &Surveyed, name: &str, script: &Script, uploads: &[&Path]) -> Result<()> {
    let claim = surveyed.claim()?;
    let run = async { Claimed::open(&claim).await?.run_once(name, script, uploads).await };
    run.await.with_context(|| format!("host {}: the restore failed", claim.host))
}

pub async fn stop_control_plane(surveyed: &Surveyed) -> Result<()> {
    surveyed.call(&["stop_control_plane"]).await.map(drop)
}

pub async fn switch_over(surveyed: &Surveyed) -> Result<()> {
    run_once(surveyed, SWITCH, &Script::of(&["switch_to_snapshot"]), &[]).await
}

pub async fn finish(surveyed: &Surveyed) -> Result<()> {
    surveyed.call(&["forget", RESTORE]).await.map(drop)
}

#[cfg(test)]
#[test]
fn an_image_that_cannot_restore_gets_the_etcdutl_of_its_own_series() {
    let lacking = |answer: &str| lacking_etcdutl(&Answer(answer.into()), "amd64").map(|package| package.to_string());
    assert_eq!(lacking("image=registry.k8s.io/etcd:3.5.21-0\ntool=etcdctl"), None);
    assert_eq!(lacking("image=registry.k8s.io/etcd:3.5.9-0").unwrap(), "etcdutl-v3.5.21-amd64");
    assert_eq!(lacking("image=registry.k8s.io/etcd:3.6.4-0").unwrap(), "etcdutl-v3.6.5-amd64");
}
