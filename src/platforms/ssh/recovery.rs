//! What a restore of etcd does on the control plane hosts. Its jobs go on if `ctl` is killed, and none runs twice.

use anyhow::{Context, Result, bail};

use super::{
    Surveyed,
    api::Claim,
    checks::Job,
    host::{Claimed, UPLOAD},
    script::{Answer, Script},
};
use crate::{files, report};

/// To forget it is to forget both jobs.
const RESTORE: &str = "restore";
const UNPACK: &str = "restore.unpack";
const SWITCH: &str = "restore.switch";

fn claim_of(surveyed: &Surveyed) -> Result<Claim> {
    let stored = surveyed.machine.as_ref().and_then(Claim::of).context("it is no machine's")?;
    Ok(Claim { host: surveyed.host.clone(), ..stored })
}

async fn call(surveyed: &Surveyed, words: &[&str]) -> Result<Answer> {
    let claim = claim_of(surveyed)?;
    let called = async { Claimed::open(&claim).await?.call(words).await };
    called.await.with_context(|| format!("host {}", claim.host))
}

pub async fn begin(surveyed: &Surveyed, scope: &[String]) -> Result<()> {
    let words = Vec::from_iter(["begin_restore"].into_iter().chain(scope.iter().map(String::as_str)));
    call(surveyed, &words).await.map(drop)
}

/// Whether a restore is unfinished there that was begun with all of these words.
pub async fn has_begun(surveyed: &Surveyed, scope: &[String]) -> Result<bool> {
    let answer = call(surveyed, &["restore_scope"]).await?;
    Ok(scope.iter().all(|word| answer.all("scope").any(|noted| noted == word)))
}

/// `upload` is the file that the job needs.
async fn run_once(surveyed: &Surveyed, name: &str, words: &[&str], upload: Option<&[u8]>) -> Result<()> {
    let claim = claim_of(surveyed)?;
    let host = Claimed::open(&claim).await?;
    let mut job = host.outcome(name).await?;
    if matches!(job, Job::Absent | Job::Failed(_)) {
        host.call(&["forget", name]).await?;
        if let Some(content) = upload {
            let file = tempfile::NamedTempFile::new()?;
            fs_err::write(&file, content)?;
            host.connection.feed(UPLOAD, file.path()).await.context("cannot upload the snapshot")?;
        }
        host.start(name, &Script::of(words)).await?;
        job = Job::Running;
    }
    while job == Job::Running {
        report::pending(format!("host {} is at work", claim.host));
        job = host.outcome(name).await?;
    }
    match job {
        Job::Failed(output) => bail!("host {}: the restore failed:{output}", claim.host),
        _ => Ok(()),
    }
}

pub async fn unpack(surveyed: &Surveyed, snapshot: &[u8], created: jiff::Timestamp) -> Result<()> {
    // Past any revision that a watcher has seen since, also after an earlier restore, so that none keeps its cache.
    let bump = 1_000_000_000 + jiff::Timestamp::now().duration_since(created).as_millis().max(0);
    run_once(surveyed, UNPACK, &["unpack_snapshot", &files::sha256(snapshot), &bump.to_string()], Some(snapshot)).await
}

pub async fn stop_control_plane(surveyed: &Surveyed) -> Result<()> {
    call(surveyed, &["stop_control_plane"]).await.map(drop)
}

pub async fn switch_over(surveyed: &Surveyed) -> Result<()> {
    run_once(surveyed, SWITCH, &["switch_to_snapshot"], None).await
}

pub async fn finish(surveyed: &Surveyed) -> Result<()> {
    call(surveyed, &["forget", RESTORE]).await.map(drop)
}
