//! What a restore of etcd does on the control plane hosts.

use anyhow::{Context, Result, bail};

use super::{
    Surveyed,
    api::Claim,
    checks::Job,
    host::{Claimed, UPLOAD},
    script::Script,
};
use crate::{files, report};

const JOB: &str = "restore";

fn claim_of(surveyed: &Surveyed) -> Result<Claim> {
    let stored = surveyed.machine.as_ref().and_then(Claim::of).context("it is no machine's")?;
    Ok(Claim { host: surveyed.host.clone(), ..stored })
}

async fn call(surveyed: &Surveyed, words: &[&str]) -> Result<()> {
    let claim = claim_of(surveyed)?;
    let called = async { Claimed::open(&claim).await?.call(words).await };
    called.await.with_context(|| format!("host {}", claim.host))
}

pub async fn has_begun(surveyed: &Surveyed) -> Result<bool> {
    let job = Claimed::open(&claim_of(surveyed)?).await?.outcome(JOB).await?;
    Ok(job != Job::Absent)
}

pub async fn stop_control_plane(surveyed: &Surveyed) -> Result<()> {
    call(surveyed, &["stop_control_plane"]).await
}

/// It goes on if `ctl` is killed, and is not done again before [`finish`].
pub async fn restore(surveyed: &Surveyed, snapshot: &[u8], created: jiff::Timestamp) -> Result<()> {
    let claim = claim_of(surveyed)?;
    let host = Claimed::open(&claim).await?;
    let (checksum, file) = (files::sha256(snapshot), tempfile::NamedTempFile::new()?);
    let mut job = host.outcome(JOB).await?;
    if matches!(job, Job::Absent | Job::Failed(_)) {
        host.call(&["forget", JOB]).await?;
        fs_err::write(&file, snapshot)?;
        host.connection.feed(UPLOAD, file.path()).await.context("cannot upload the snapshot")?;
        // Past any revision that a watcher has seen since, also after an earlier restore, so that none keeps its cache.
        let bump = 1_000_000_000 + jiff::Timestamp::now().duration_since(created).as_millis().max(0);
        host.start(JOB, &Script::of(&["restore_etcd", &checksum, &bump.to_string()])).await?;
        job = Job::Running;
    }
    while job == Job::Running {
        report::pending(format!("etcdutl is at work on {}", claim.host));
        job = host.outcome(JOB).await?;
    }
    match job {
        Job::Failed(output) => bail!("host {}: the restore failed:{output}", claim.host),
        _ => Ok(()),
    }
}

pub async fn finish(surveyed: &Surveyed) -> Result<()> {
    call(surveyed, &["forget", JOB]).await
}
