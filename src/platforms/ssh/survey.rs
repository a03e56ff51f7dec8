//! Looks at all of a cluster's hosts at once, before any is changed.

use std::time::Duration;

use anyhow::{Context, Result};
use futures::{FutureExt, StreamExt, stream};

use super::{
    api::{Claim, is_bootstrapped},
    checks::{Facts, Job},
    host::{self, Claimed},
    script::{Answer, Script},
};
use crate::{
    config::install::{
        InstallConfig,
        ssh::{CONTROL_PLANE_POOL, Host, Ssh},
    },
    manifest::Object,
    plan::{Deletion, Step, Target},
    platforms::HostAccess,
    process::ssh::{Connection, NewKey, NoRoot, Unreachable},
    report, secrets,
    text::indented,
};

const AT_ONCE: usize = 64;

pub struct Surveyed {
    /// With the key that it has to show, if that is not among the user's known hosts.
    pub host: Host,
    /// Whether the file has it.
    pub is_listed: bool,
    /// The SSHMachine that has taken it.
    pub machine: Option<Object>,
    pub(super) facts: Result<Facts>,
    new_key: Option<NewKey>,
}

pub struct Survey {
    pub hosts: Vec<Surveyed>,
    pub(super) settings: Ssh,
    /// The hardware address of a stranger that has the virtual IP.
    foreign_holder: Option<String>,
}

fn has_unknown_key(facts: &Result<Facts>) -> bool {
    facts.as_ref().is_err_and(|error| matches!(error.downcast_ref(), Some(Unreachable::UnknownKey)))
}

async fn look_at(host: &Host, settings: &Ssh) -> Result<Facts> {
    host::facts(&Connection::open(host).await?, host, settings).await
}

impl Surveyed {
    async fn take(mut host: Host, is_listed: bool, machine: Option<Object>, settings: &Ssh) -> Self {
        let mut facts = look_at(&host, settings).await;
        let mut new_key = None;
        // What another runner has accepted for this machine holds here too.
        let stored = machine.as_ref().and_then(Claim::of).and_then(|claim| claim.host.host_key);
        if has_unknown_key(&facts) && host.host_key.is_none() && stored.is_some() {
            host.host_key = stored;
            facts = look_at(&host, settings).await;
        }
        if has_unknown_key(&facts) && host.host_key.is_some() {
            facts = Err(Unreachable::ChangedKey.into());
        } else if has_unknown_key(&facts) {
            new_key = NewKey::of(&host).await.map_err(|error| facts = Err(error)).ok();
        }
        Self { host, is_listed, machine, facts, new_key }
    }

    /// Its machine's claim, with the login that this run has checked.
    pub(super) fn claim(&self) -> Result<Claim> {
        let stored = self.machine.as_ref().and_then(Claim::of).context("it is no machine's")?;
        Ok(Claim { host: self.host.clone(), ..stored })
    }

    /// Calls a function of `host.sh` on it, if it bears its machine's mark.
    pub(super) async fn call(&self, words: &[&str]) -> Result<Answer> {
        let called = async { Claimed::open(&self.claim()?).await?.call(words).await };
        called.await.with_context(|| format!("host {}", self.host))
    }

    pub(super) fn architecture(&self) -> Result<&'static str> {
        self.facts.as_ref().ok().and_then(|facts| facts.architecture).context("its architecture is not known")
    }

    pub fn is_of_control_plane(&self) -> bool {
        self.machine.as_ref().and_then(Claim::of).is_some_and(|claim| claim.host.pool == CONTROL_PLANE_POOL)
    }

    /// Why nothing can be done on it, if so.
    pub fn obstacle(&self) -> Option<String> {
        match (&self.facts, &self.new_key) {
            (Ok(_), _) => None,
            (Err(error), Some(key)) if has_unknown_key(&self.facts) => Some(format!(
                "{error}; if {} is right, give the key as `hostKey`, or pass --accept-new-host-keys",
                key.fingerprint
            )),
            (Err(error), _) => Some(format!("{error:#}")),
        }
    }

    /// What its release takes from it. `None` if it cannot be reached, and so stays as it is.
    pub fn deletion(&self, reason: &str) -> Option<Deletion> {
        let description = format!("Kubernetes on host {}, with its containers and its local data", self.host);
        self.facts.is_ok().then(|| Deletion::described(description, reason).with_data())
    }

    /// Whether it answers, and still is the machine that has been bootstrapped on it.
    pub fn is_intact(&self) -> bool {
        let (Ok(facts), Some(machine)) = (&self.facts, &self.machine) else { return false };
        let token = Claim::of(machine).map(|claim| claim.token);
        is_bootstrapped(machine) && facts.claim.as_ref().is_some_and(|(found, _)| Some(found) == token.as_ref())
    }

    /// Whether its machine's bootstrap has failed in an earlier run.
    pub fn has_failed(&self) -> bool {
        self.machine.is_some() && self.facts.as_ref().is_ok_and(|facts| matches!(facts.bootstrap, Job::Failed(_)))
    }

    pub fn problems(&self, has_virtual_ip: bool) -> Vec<String> {
        let Ok(facts) = &self.facts else {
            let remedy = if self.machine.is_some() { ". If it is gone for good, take it out of the file" } else { "" };
            return Vec::from_iter(self.obstacle().map(|obstacle| format!("{obstacle}{remedy}")));
        };
        let token = self.machine.as_ref().and_then(Claim::of).map(|claim| claim.token);
        match &facts.claim {
            Some((found, _)) if Some(found) == token.as_ref() => Vec::new(),
            Some((_, cluster)) => {
                vec![format!(
                    "it belongs to another cluster, {cluster}; if that no longer has it, wipe it with `sudo sh /var/lib/ctl/reset`"
                )]
            }
            None if self.machine.as_ref().is_some_and(|it| is_bootstrapped(it) && !it.is_deleting()) => {
                vec![
                    "it has lost its node, as by a new installation; provision without it once, and then add it again. \
 If `ctl adopt` did not finish, run that again"
                        .into(),
                ]
            }
            None => facts.problems(&self.host, has_virtual_ip),
        }
    }
}

impl Survey {
    /// Of the hosts that the file lists, and those that these SSHMachines have taken.
    pub async fn take(settings: &Ssh, machines: &[Object]) -> Self {
        let listed = &settings.hosts;
        let taken = Vec::from_iter(machines.iter().filter_map(|machine| Some((Claim::of(machine)?.host, machine))));
        let machine_of = |host: &Host| taken.iter().find(|(other, _)| other.is(host)).map(|(_, it)| (*it).clone());
        let unlisted = taken.iter().filter(|(host, _)| !listed.iter().any(|other| other.is(host)));
        let unlisted = unlisted.map(|(host, _)| {
            (Host { host_key: None, sudo_password: settings.sudo_password.clone(), ..host.clone() }, false)
        });
        let all = listed.iter().map(|host| (host.clone(), true)).chain(unlisted).map(|(host, is_listed)| {
            let machine = machine_of(&host);
            Surveyed::take(host, is_listed, machine, settings)
        });
        Self {
            hosts: stream::iter(all).buffered(AT_ONCE).collect().await,
            settings: settings.clone(),
            foreign_holder: None,
        }
    }

    /// Of only the hosts that these SSHMachines have taken, each with the file's login if that lists it.
    pub async fn of_hosts_in_use(config: Option<&InstallConfig>, machines: &[Object]) -> Self {
        let Ssh { mut hosts, sudo_password, .. } = config.and_then(|config| config.ssh.clone()).unwrap_or_default();
        hosts.retain(|host| machines.iter().filter_map(Claim::of).any(|claim| claim.host.is(host)));
        Self::take(&Ssh { hosts, sudo_password, ..Ssh::default() }, machines).await
    }

    /// The hosts whose keys are new, each with its fingerprint.
    fn new_keys(&self) -> Vec<String> {
        self.hosts.iter().filter_map(|it| Some(format!("{}: {}", it.host, it.new_key.as_ref()?.fingerprint))).collect()
    }

    /// Trusts them for this run, and looks at their hosts.
    async fn accept_new_keys(&mut self) {
        let settings = &self.settings;
        let accept = async |surveyed: &mut Surveyed| {
            surveyed.host.host_key = surveyed.new_key.as_ref().map(|new| new.key.clone());
            surveyed.facts = look_at(&surveyed.host, settings).await;
        };
        stream::iter(self.hosts.iter_mut().filter(|it| it.new_key.is_some()))
            .for_each_concurrent(AT_ONCE, accept)
            .await;
    }

    fn lacking_root(&mut self) -> impl Iterator<Item = &mut Surveyed> {
        let lacks = |it: &&mut Surveyed| {
            it.host.sudo_password.is_none() && it.facts.as_ref().is_err_and(|error| error.is::<NoRoot>())
        };
        self.hosts.iter_mut().filter(lacks)
    }

    async fn try_sudo_password(&mut self, password: &str) {
        let settings = self.settings.clone();
        let retry = async |surveyed: &mut Surveyed| {
            surveyed.host.sudo_password = Some(password.into());
            surveyed.facts = look_at(&surveyed.host, &settings).await;
        };
        stream::iter(self.lacking_root()).for_each_concurrent(AT_ONCE, retry).await;
    }

    /// Asks the network who has the virtual IP, while none of the cluster's own hosts can.
    async fn look_for_virtual_ip(&mut self) -> Result<()> {
        let Some(address) = self.settings.virtual_ip else { return Ok(()) };
        let answering = Vec::from_iter(self.hosts.iter().filter_map(|it| Some((it, it.facts.as_ref().ok()?))));
        if answering.iter().any(|(it, facts)| {
            facts.claim.is_some() && (it.is_of_control_plane() || it.host.pool == CONTROL_PLANE_POOL)
        }) {
            return Ok(());
        }
        let Some((it, link)) = answering.iter().find_map(|(it, facts)| Some((it, facts.interface.as_ref()?))) else {
            return Ok(());
        };
        let script = Script::of(&["neighbour", &address.to_string(), link]);
        let answer = Answer(Connection::open(&it.host).await?.run(&script.text()).await?);
        self.foreign_holder = answer.all("neighbour").next().map(str::to_owned);
        Ok(())
    }

    /// Adds the accepted keys to the user's known hosts. A failure is only a warning, as the cluster's objects keep them too.
    pub async fn remember_keys(&self) {
        for Surveyed { host, new_key, .. } in self.hosts.iter().filter(|it| it.host.host_key.is_some()) {
            if let Some(key) = new_key {
                key.remember(host)
                    .await
                    .unwrap_or_else(|error| report::warn(format!("the key of host {host} is not saved: {error:#}")));
            }
        }
    }

    pub fn virtual_ip_problem(&self) -> Option<String> {
        let (holder, address) = self.foreign_holder.as_ref().zip(self.settings.virtual_ip)?;
        Some(format!("virtualIP: the machine with the hardware address {holder} has {address}; choose a free address"))
    }

    /// All that keeps the listed hosts from being this cluster's.
    pub fn problems(&self) -> Vec<String> {
        let listed = Vec::from_iter(self.hosts.iter().filter(|it| it.is_listed));
        let mut problems = Vec::from_iter(self.virtual_ip_problem());
        for (index, surveyed) in listed.iter().enumerate() {
            let clash = |other: &Surveyed| {
                let shared = surveyed.facts.as_ref().ok()?.clash(other.facts.as_ref().ok()?)?;
                Some(format!("it shares with {} {shared}", other.host))
            };
            // A node that is yet to leave still has its name.
            let leaving = self.hosts.iter().filter(|other| !other.is_listed);
            let clash = listed[..index].iter().copied().chain(leaving).find_map(clash);
            let own = surveyed.problems(self.settings.virtual_ip.is_some()).into_iter().chain(clash);
            problems.extend(own.map(|problem| format!("{}: {problem}", surveyed.host)));
        }
        problems
    }
}

/// Takes a survey as a step, and asks for what only the user can give: a yes to new host keys, and sudo's password.
pub async fn with_questions(access: &HostAccess<'_>, take: impl Future<Output = Result<Survey>>) -> Result<Survey> {
    let step = Step::new("Hosts", "Check the hosts").on(Target::Host).read_only();
    let step = step.limit(None, Duration::from_mins(10), "--timeout");
    let mut survey = access.engine.perform(step.clone(), take).await?;
    let new = survey.new_keys();
    // `--yes` is no answer, as every pipeline passes it.
    if !new.is_empty() && (access.accepts_new_keys || access.prompt.is_possible()) {
        if access.accepts_new_keys {
            report::info(format!("Trusting these new host keys:{}", indented(&new)));
        } else {
            let heading = "These hosts' keys are not known. Compare them with the hosts' own:";
            access.engine.ask(access.prompt, heading, &new).await?;
        }
        access.engine.guard(&step, survey.accept_new_keys().map(Ok)).await?;
    }
    // A question would hold up a fleet's other clusters.
    if survey.lacking_root().next().is_some() && access.prompt.is_possible() && report::member().is_none() {
        let ask = || access.prompt.password("The password for sudo on the hosts");
        let password = access.sudo_password.get_or_try_init(ask).await?;
        secrets::mark(password);
        access.engine.guard(&step, survey.try_sudo_password(password).map(Ok)).await?;
    }
    access.engine.guard(&step, survey.look_for_virtual_ip()).await?;
    Ok(survey)
}
