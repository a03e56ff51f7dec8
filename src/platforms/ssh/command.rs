//! `machine run` on one host: its node is drained, the command runs, and the node comes back, through a reboot too.

use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::{
    api::Claim,
    checks::Job,
    host::Claimed,
    node::{ClusterApi, Sign},
    script::{Answer, Script},
};
use crate::{
    capi::Machine,
    files,
    k8s::{self, Effect},
    manifest::{Object, status::Readiness},
    report,
    text::sanitized,
};

const LONGEST_PAUSE: Duration = Duration::from_secs(2);

pub struct Command<'a> {
    pub words: &'a [String],
    pub machine: &'a Object,
    pub claim: Claim,
    pub api: &'a ClusterApi,
}

fn job_name(words: &[String]) -> String {
    format!("run.{}", &files::sha256(words.join("\0"))[..12])
}

/// Once it has run on every host, the same command is a new one.
pub async fn forget(claim: &Claim, words: &[String]) -> Result<()> {
    Claimed::open(claim).await?.call(&["forget", &job_name(words)]).await.map(drop)
}

impl Command<'_> {
    pub async fn run(&self) -> Result<Effect> {
        self.run_unless_it_has().await.with_context(|| format!("host {}", self.claim.host))
    }

    async fn run_unless_it_has(&self) -> Result<Effect> {
        let name = job_name(self.words);
        let node = self.api.node(Machine::of(self.machine).node().context("it has no node")?).await?;
        let services = node.ready_services().await?;
        let host = Claimed::open(&self.claim).await?;
        let earlier = host.command_outcome(&name).await?;
        let has_run = Job::read(&earlier) == Job::Succeeded && earlier.text("old") != "true";
        if has_run {
            report::info(format!(
                "Host {} has run the command already, in a run that did not finish.",
                self.claim.host
            ));
        } else if Job::read(&earlier) != Job::Running {
            node.drain(self.machine).await?;
            host.call(&["forget", &name]).await?;
            // Through `env`, no word is taken for one of our own functions.
            let words = Vec::from_iter(["env", "--"].into_iter().chain(self.words.iter().map(String::as_str)));
            let mut script = Script::of(&["use_proxy"]);
            script.call(&words);
            host.start(&name, &script).await?;
        }
        drop(host);

        let answer = self.until_it_ends(&name).await?;
        let printed = String::from_iter(answer.all("printed").map(|line| format!("\n  {line}")));
        if Job::read(&answer) != Job::Succeeded {
            bail!("the command failed, so no further host was touched, and {} stays cordoned:{printed}", node.id);
        }
        if !printed.is_empty() && !has_run {
            report::info(sanitized(&format!("On host {}, the command printed:{printed}", self.claim.host)));
        }
        Claimed::open(&self.claim).await?.call(&["until_up"]).await?;
        node.until_healthy(Sign::Boot(answer.text("boot")), &services).await?;
        node.uncordon().await?;
        Ok(Effect::Changed)
    }

    /// A host that restarts drops the connection, and then refuses new ones for a while.
    async fn until_it_ends(&self, name: &str) -> Result<Answer> {
        k8s::poll(LONGEST_PAUSE, async || {
            let ask = async { Claimed::open(&self.claim).await?.command_outcome(name).await };
            Ok(match ask.await {
                Ok(answer) if Job::read(&answer) != Job::Running => Readiness::Ready(answer),
                Ok(_) => Readiness::Pending(format!("host {} runs the command", self.claim.host)),
                Err(error) => Readiness::Pending(format!("host {} is away: {error:#}", self.claim.host)),
            })
        })
        .await
    }
}
