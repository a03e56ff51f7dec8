//! One host over its connection: looking at it, uploading to it, running jobs on it, and giving it back.

use std::{
    net::IpAddr,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};

use super::{
    api::Claim,
    checks::{Facts, Job},
    programs::{self, Program},
    script::{Answer, Script},
};
use crate::{
    config::install::ssh::{Host, Ssh},
    manifest::ObjectId,
    process::ssh::Connection,
    report,
};

pub const BOOTSTRAP: &str = "bootstrap";
/// How many seconds one wait for a job lasts. A deletion of its machine is seen between two.
const JOB_WAIT: &str = "10";
/// Stores its input under the checksum that it has arrived with.
const UPLOAD: &str =
    r#"cd /var/lib/ctl/uploads && new=$(mktemp -p .) && cat >"$new" && mv "$new" "$(sha256sum <"$new" | cut -c 1-64)""#;
/// An adopted host has the `ctr` of its distribution.
const LOAD_IMAGES: &str = "PATH=/usr/local/bin:/usr/bin:$PATH ctr --namespace k8s.io images import - >&2";

pub async fn facts(connection: &Connection, host: &Host, ssh: &Ssh) -> Result<Facts> {
    let address = ssh.virtual_ip.map(|it| it.to_string()).unwrap_or_default();
    let paths = programs::paths();
    let name = ssh.api_endpoint().map(|it| it.host).filter(|host| host.parse::<IpAddr>().is_err()).unwrap_or_default();
    let script =
        Script::of(&Vec::from_iter(["facts", &address, &name].into_iter().chain(paths.iter().map(String::as_str))));
    let start = jiff::Timestamp::now().as_second();
    let answer = Answer(connection.run(&script.text()).await?);
    Ok(Facts::read(host, &answer, start..=jiff::Timestamp::now().as_second()))
}

/// The output of its jobs, and the journals of its units.
pub async fn logs(host: &Host) -> Result<String> {
    Connection::open(host).await?.run(&Script::of(&["logs"]).text()).await
}

/// Nothing is changed on it unless it bears this claim's mark.
pub struct Claimed<'a> {
    pub connection: Connection,
    claim: &'a Claim,
}

impl<'a> Claimed<'a> {
    pub async fn open(claim: &'a Claim) -> Result<Self> {
        Ok(Self { connection: Connection::open(&claim.host).await?, claim })
    }

    async fn run_unheld(&self, script: &Script) -> Result<Answer> {
        self.connection.run(&script.text()).await.map(Answer)
    }

    pub async fn call(&self, words: &[&str]) -> Result<Answer> {
        self.run(&Script::of(words)).await
    }

    /// One at a time on a host.
    pub async fn run(&self, work: &Script) -> Result<Answer> {
        let mut script = Script::of(&["hold", &self.claim.token]);
        script.append(work);
        self.run_unheld(&script).await
    }

    pub async fn mark(&self, cluster: &ObjectId) -> Result<()> {
        let name = format!("{}/{}", cluster.namespace, cluster.name);
        let mut script = Script::default();
        script.call_with(&["claim", &self.claim.token, &name], Script::of(&["release", &self.claim.token]).text());
        self.run_unheld(&script).await.map(drop)
    }

    /// Only those that it has neither installed nor got already.
    pub async fn upload_programs(&self, programs: &[Program]) -> Result<()> {
        let mut question = Script::default();
        programs.iter().for_each(|program| question.call(&["lacks_upload", &program.sha256, &program.destination]));
        let answer = self.run(&question).await?;
        let lacking = programs.iter().filter(|program| answer.all("upload").any(|sum| sum == program.sha256));
        self.upload(&Vec::from_iter(lacking.map(|program| program.source.as_path()))).await
    }

    async fn upload(&self, files: &[&Path]) -> Result<()> {
        for file in files {
            self.connection.feed(UPLOAD, file).await.with_context(|| format!("cannot upload {}", file.display()))?;
        }
        Ok(())
    }

    pub async fn load(&self, images: &[PathBuf]) -> Result<()> {
        for archive in images {
            self.connection
                .feed(LOAD_IMAGES, archive)
                .await
                .with_context(|| format!("cannot load {}", archive.display()))?;
        }
        Ok(())
    }

    /// Does nothing if a job of that name has been started before.
    pub async fn start(&self, name: &str, job: &Script) -> Result<()> {
        let mut script = Script::default();
        script.call_with(&["start", name], job.text());
        self.run(&script).await.map(drop)
    }

    /// Waits a while for it to end.
    pub async fn outcome(&self, name: &str) -> Result<Job> {
        Ok(Job::read(&self.run_unheld(&Script::of(&["outcome", name, JOB_WAIT])).await?))
    }

    /// The same for a user's command, with what that has printed.
    pub async fn command_outcome(&self, name: &str) -> Result<Answer> {
        self.run_unheld(&Script::of(&["command_outcome", name, JOB_WAIT])).await
    }

    /// Waits for as long as it takes.
    pub async fn final_outcome(&self, name: &str) -> Result<Job> {
        loop {
            match self.outcome(name).await? {
                Job::Running => report::pending(format!("host {} runs its job {name}", self.claim.host)),
                job => return Ok(job),
            }
        }
    }

    /// Runs a job to its end, unless an earlier run has. One that has failed starts over. `uploads` are its files.
    pub async fn run_once(&self, name: &str, script: &Script, uploads: &[&Path]) -> Result<()> {
        if matches!(self.outcome(name).await?, Job::Absent | Job::Failed(_)) {
            self.call(&["forget", name]).await?;
            self.upload(uploads).await?;
            self.start(name, script).await?;
        }
        match self.final_outcome(name).await? {
            Job::Failed(output) => bail!("its job {name} printed:{output}"),
            _ => Ok(()),
        }
    }

    /// A host that does not bear the mark is left alone. `leaves_etcd` is for one whose join has stopped halfway,
    /// and `stays` for one that another machine may take next.
    pub async fn release(&self, leaves_etcd: bool, stays: bool) -> Result<()> {
        let mut script = Script::default();
        if leaves_etcd {
            script.call(&["leave_etcd", &self.claim.token]);
        }
        script.call(&["release", &self.claim.token, if stays { "stays" } else { "" }]);
        let answer = self.run_unheld(&script).await?;
        let kept = Vec::from_iter(answer.all("kept")).join(", ");
        if !kept.is_empty() {
            report::warn(format!("on {}, these have been changed or are in use, and so stay: {kept}", self.claim.host));
        }
        Ok(())
    }
}
