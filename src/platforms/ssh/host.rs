//! One host over its connection: looking at it, preparing it, running jobs on it, and giving it back.

use std::{
    net::{IpAddr, Ipv4Addr},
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
    version::Version,
};

pub const BOOTSTRAP: &str = "bootstrap";
/// How many seconds one wait for a job lasts. A deletion of its machine is seen between two.
const JOB_WAIT: &str = "10";
/// Stores its input under the checksum that it has arrived with.
const UPLOAD: &str =
    r#"cd /var/lib/ctl/uploads && new=$(mktemp -p .) && cat >"$new" && mv "$new" "$(sha256sum <"$new" | cut -c 1-64)""#;
const LOAD_IMAGES: &str = "/usr/local/bin/ctr --namespace k8s.io images import - >&2";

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

    fn script(&self) -> Script {
        Script::of(&["hold", &self.claim.token])
    }

    async fn run(&self, script: &Script) -> Result<Answer> {
        self.connection.run(&script.text()).await.map(Answer)
    }

    pub async fn call(&self, words: &[&str]) -> Result<Answer> {
        let mut script = self.script();
        script.call(words);
        self.run(&script).await
    }

    pub async fn mark(&self, cluster: &ObjectId) -> Result<()> {
        let name = format!("{}/{}", cluster.namespace, cluster.name);
        let mut script = Script::default();
        script.call_with(&["claim", &self.claim.token, &name], Script::of(&["release", &self.claim.token]).text());
        self.run(&script).await.map(drop)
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

    /// `virtual_ip` is the address with its interface, for a host that is to serve it.
    pub async fn prepare(
        &self,
        version: &Version,
        pause_image: Option<&str>,
        programs: &[Program],
        images: &[PathBuf],
        virtual_ip: Option<(Ipv4Addr, &str)>,
    ) -> Result<()> {
        let sources = Vec::from_iter(programs.iter().map(|program| program.source.as_path()));
        self.upload(&sources).await?;
        let mut script = self.script();
        programs.iter().for_each(|program| program.install(&mut script));
        programs::start_runtime(version, pause_image, &mut script);
        virtual_ip.iter().for_each(|(address, interface)| programs::serve_virtual_ip(*address, interface, &mut script));
        self.run(&script).await?;
        self.load(images).await?;
        self.call(&["finish_preparing"]).await.map(drop)
    }

    /// Does nothing if a job of that name has been started before.
    pub async fn start(&self, name: &str, job: &Script) -> Result<()> {
        let mut script = self.script();
        script.call_with(&["start", name], job.text());
        self.run(&script).await.map(drop)
    }

    /// Waits a while for it to end.
    pub async fn outcome(&self, name: &str) -> Result<Job> {
        Ok(Job::read(&self.run(&Script::of(&["outcome", name, JOB_WAIT])).await?))
    }

    /// Runs a job to its end, unless an earlier run has. One that has failed starts over. `uploads` are its files.
    pub async fn run_once(&self, name: &str, script: &Script, uploads: &[&Path]) -> Result<()> {
        let mut job = self.outcome(name).await?;
        if matches!(job, Job::Absent | Job::Failed(_)) {
            self.call(&["forget", name]).await?;
            self.upload(uploads).await?;
            self.start(name, script).await?;
            job = Job::Running;
        }
        while job == Job::Running {
            report::pending(format!("host {} runs its job {name}", self.claim.host));
            job = self.outcome(name).await?;
        }
        match job {
            Job::Failed(output) => bail!("its job {name} printed:{output}"),
            _ => Ok(()),
        }
    }

    /// Has kubeadm upgrade the control plane on it, and then upgrades its kubelet.
    pub async fn upgrade(&self, version: &Version, programs: &[Program], ignored: &str) -> Result<()> {
        let mut script = Script::default();
        programs.iter().filter(|program| program.is("kubeadm")).for_each(|program| program.install(&mut script));
        let ignored = format!("--ignore-preflight-errors={ignored}");
        script.call(&["kubeadm", "upgrade", "apply", "--yes", &ignored, &version.to_string()]);
        programs.iter().filter(|program| !program.is("kubeadm")).for_each(|program| program.install(&mut script));
        script.line("systemctl restart kubelet\nfinish_preparing");
        let uploads = Vec::from_iter(programs.iter().map(|program| program.source.as_path()));
        self.run_once(&format!("upgrade-{version}"), &script, &uploads).await.context("its upgrade failed")
    }

    /// A host that does not bear the mark is left alone. `leaves_etcd` is for one whose join has stopped halfway.
    pub async fn release(&self, leaves_etcd: bool) -> Result<()> {
        let mut script = Script::default();
        if leaves_etcd {
            script.call(&["leave_etcd", &self.claim.token]);
        }
        script.call(&["release", &self.claim.token]);
        let answer = self.run(&script).await?;
        let kept = Vec::from_iter(answer.all("kept")).join(", ");
        if !kept.is_empty() {
            report::warn(format!("on {}, these have been changed or are in use, and so stay: {kept}", self.claim.host));
        }
        Ok(())
    }
}
