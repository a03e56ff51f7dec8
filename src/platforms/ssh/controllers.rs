//! The infrastructure provider: gives each SSHMachine a host, bootstraps that, and releases it in the end.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use serde_json::json;
use tokio::sync::SetOnce;

use super::{
    api::{self, Claim, SSH_CLUSTER, SSH_MACHINE, is_bootstrapped},
    checks::Job,
    cloud_config::{self, Instance},
    host::{self, BOOTSTRAP, Claimed},
    node::ClusterApi,
    peers::Peers,
    preparation::Preparation,
    programs::Supplies,
    script::Script,
    survey::{Survey, Surveyed},
};
use crate::{
    capi,
    capi::Address,
    config::install::ssh::{CONTROL_PLANE_POOL, Host, LabelsAndTaints},
    exit::{Exit, Failure},
    k8s::{self, Client, Query, Snapshot},
    manifest::{
        MergePatch, Object, ObjectId,
        status::{self, Readiness, new_condition},
    },
    platforms::{
        controller::{self, Controller, InfrastructureStatus, Intent, Writer, owner},
        infrastructure::members,
    },
    process::ssh::Unreachable,
    report::{self, locked},
};

const FINALIZER: &str = "ctl.cluster.x-k8s.io/ssh";

pub struct Controllers {
    pub writer: Writer,
    pub cluster: ObjectId,
    intent: Intent,
    pub supplies: Supplies,
    pub api: ClusterApi,
    /// The cluster's, for the hosts' firewalls.
    pub pod_networks: Vec<String>,
    /// No other host is contacted, whatever an object says.
    pub survey: Arc<Survey>,
    /// By host, the name of its SSHMachine. It is ahead of the objects, so that no two take one host.
    taken: Mutex<BTreeMap<String, String>>,
    /// By name, the SSHMachines whose bootstrap has failed in an earlier run.
    failed: Mutex<BTreeMap<String, Remedy>>,
    failure: SetOnce<Failure>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Remedy {
    /// The plan deletes its Machine.
    Replace,
    Retry,
}

impl Controller for Controllers {
    async fn reconcile(&self, object: &Object, seen: &Snapshot) -> Result<()> {
        let Some(cluster) = seen.get(&self.cluster).filter(|cluster| !capi::is_paused(cluster)) else { return Ok(()) };
        if object.kind() == SSH_CLUSTER {
            return self.report(object, Readiness::Ready(Vec::new())).await;
        }
        let outcome = match owner(object, "Machine", seen) {
            machine if object.is_deleting() => self.remove(object, machine).await,
            Some(machine) if self.intent == Intent::Run && !machine.is_deleting() && !cluster.is_deleting() => {
                self.writer.add_finalizer(object).await?;
                self.provision(object, machine).await
            }
            _ => return Ok(()),
        };
        let Err(error) = outcome else { return Ok(()) };
        if k8s::may_pass(&error) {
            return Err(error);
        }
        let host = self.host_of(object).map(|surveyed| format!("host {}", surveyed.host));
        let message = format!("{}: {error:#}", host.unwrap_or_else(|| object.id().to_string()));
        let reported = self.report(object, Readiness::Pending(message.clone())).await;
        // A connection may come back. Anything else would only fail again.
        if !error.is::<Unreachable>() {
            let _ = self.failure.set(Exit::Machine.failure(message));
        }
        reported
    }
}

impl Controllers {
    pub fn new(client: Client, cluster: ObjectId, survey: Survey, intent: Intent, supplies: Supplies) -> Self {
        let api = ClusterApi::new(&client, &cluster);
        let taken =
            survey.hosts.iter().filter_map(|it| Some((it.host.to_string(), it.machine.as_ref()?.name().into())));
        let writer = Writer { client, finalizer: FINALIZER };
        let taken = Mutex::new(taken.collect());
        let failed = survey.hosts.iter().filter(|it| it.has_failed()).filter_map(|it| it.machine.as_ref());
        let failed = Mutex::new(failed.map(|machine| (machine.name().into(), Remedy::Replace)).collect());
        Self {
            writer,
            cluster,
            intent,
            supplies,
            api,
            pod_networks: Vec::new(),
            survey: survey.into(),
            taken,
            failed,
            failure: SetOnce::new(),
        }
    }

    /// Lets an SSHMachine whose bootstrap has failed start over on its host.
    pub fn retry(&self, ssh_machine: &Object) {
        locked(&self.failed).insert(ssh_machine.name().into(), Remedy::Retry);
    }

    /// Runs until a host fails.
    pub async fn run(&self) -> anyhow::Error {
        let client = &self.writer.client;
        let cluster = &self.cluster;
        let reconcile = async {
            // A watch that began before its CRD existed would be slow to notice that.
            k8s::poll(Duration::from_millis(200), || async {
                let found = client.list(&members(cluster, SSH_CLUSTER)).await?;
                Ok(if found.is_empty() { Readiness::Pending(String::new()) } else { Readiness::Ready(()) })
            })
            .await?;
            let machines = Query::all(capi::GROUP, "Machine")
                .within(&cluster.namespace)
                .labelled(capi::CLUSTER_NAME, &cluster.name);
            let queries =
                vec![Query::one(cluster), machines, members(cluster, SSH_CLUSTER), members(cluster, SSH_MACHINE)];
            controller::run(self, client, queries, &[SSH_CLUSTER, SSH_MACHINE]).await
        };
        tokio::select! {
            Err(error) = reconcile => error,
            failure = self.failure.wait() => failure.clone().into(),
        }
    }

    async fn report(&self, object: &Object, state: Readiness<Vec<Address>>) -> Result<()> {
        let mut status = InfrastructureStatus::default();
        match state {
            Readiness::Ready(addresses) => {
                status.addresses = addresses;
                status.initialization.provisioned = true;
                status.conditions.push(new_condition(object, "Ready", true, "Ready", ""));
            }
            Readiness::Pending(reason) => {
                status.initialization.provisioned = is_bootstrapped(object);
                status.conditions.push(new_condition(object, "Ready", false, "Waiting", &reason));
            }
        }
        self.writer.set_status(object, status).await
    }

    fn host_of(&self, ssh_machine: &Object) -> Option<&Surveyed> {
        let taken = locked(&self.taken);
        self.survey
            .hosts
            .iter()
            .find(|it| taken.get(&it.host.to_string()).is_some_and(|name| name == ssh_machine.name()))
    }

    /// Its claim, with the login that this run has checked.
    fn claim_of(&self, ssh_machine: &Object) -> Option<Claim> {
        let token = Claim::of(ssh_machine).map_or_else(|| ssh_machine.uid().into(), |claim| claim.token);
        Some(Claim { host: self.host_of(ssh_machine)?.host.clone(), token })
    }

    fn take_free_host(&self, ssh_machine: &Object, pool: &str) {
        let mut taken = locked(&self.taken);
        let is_free = |host: &&Host| host.pool == pool && !taken.contains_key(&host.to_string());
        if let Some(host) = self.survey.hosts.iter().filter(|it| it.is_listed).map(|it| &it.host).find(is_free) {
            taken.insert(host.to_string(), ssh_machine.name().into());
        }
    }

    /// The record comes before the mark on the host, so that no mark is ever without one.
    async fn store(&self, ssh_machine: &Object, claim: &Claim, pool: &str) -> Result<()> {
        let stored = Claim::of(ssh_machine).map(|stored| stored.host);
        let host_key = claim.host.host_key.clone().or_else(|| stored.as_ref()?.host_key.clone());
        let host = Host { host_key, pool: pool.into(), ..claim.host.clone() };
        if json!(stored) != json!(host) {
            self.writer
                .client
                .patch(&ssh_machine.id(), &MergePatch::default().spec("host", host).spec("claim", &claim.token))
                .await?;
        }
        Ok(())
    }

    async fn provision(&self, object: &Object, machine: &Object) -> Result<()> {
        let pool = api::pool_of(machine, &self.cluster);
        if self.host_of(object).is_none() && Claim::of(object).is_none() {
            self.take_free_host(object, pool);
        }
        let Some((claim, surveyed)) = self.claim_of(object).zip(self.host_of(object)) else {
            return self.report(object, Readiness::Pending(format!("pool {pool} has no free host"))).await;
        };
        self.store(object, &claim, pool).await?;
        let Ok(facts) = &surveyed.facts else { return Ok(()) };
        let provider_id = api::provider_id(object);
        let remedy = locked(&self.failed).get(object.name()).copied();
        if remedy == Some(Remedy::Replace) {
            return Ok(());
        }
        if !is_bootstrapped(object) {
            if !surveyed.is_listed || claim.host.pool != pool {
                return Ok(());
            }
            if remedy == Some(Remedy::Retry) {
                self.reset(object, surveyed, &claim, true).await?;
            }
            if let Readiness::Pending(reason) = self.bootstrap(object, machine, &claim, &provider_id).await? {
                return self.report(object, Readiness::Pending(reason)).await;
            }
            // Core keeps pods off a new node until its machine has this ID.
            self.set_labels_and_taints(object, &facts.hostname, &claim.host.node).await?;
            self.writer.set_spec(object, "providerID", provider_id).await?;
        }
        let mut addresses = Vec::from_iter(facts.address.map(Address::internal_ip));
        addresses.push(Address { kind: "Hostname".into(), address: facts.hostname.clone() });
        self.report(object, Readiness::Ready(addresses)).await
    }

    /// Takes the host as far as it can go now. The host itself knows how far that was.
    async fn bootstrap(
        &self,
        object: &Object,
        machine: &Object,
        claim: &Claim,
        provider_id: &str,
    ) -> Result<Readiness> {
        let name = &claim.host;
        let spec = capi::Machine::of(machine).spec;
        let no_data = format!("host {name} is prepared, and waits for its bootstrap data");
        let is_waiting = status::condition(object, "Ready").is_some_and(|ready| ready.message == no_data);
        let no_data = Readiness::Pending(no_data);
        if is_waiting && spec.bootstrap.data_secret_name.is_empty() {
            return Ok(no_data);
        }
        let host = Claimed::open(claim).await?;
        let facts = host::facts(&host.connection, name, &self.survey.settings).await?;
        host.mark(&self.cluster).await?;
        if !facts.is_prepared {
            self.report(object, Readiness::Pending(format!("preparing host {name}"))).await?;
            let version = &spec.version.parse().context("its Machine needs a spec.version")?;
            let peers = &Peers::new(&self.survey, &self.pod_networks, |_| true);
            let is_of_control_plane = name.pool == CONTROL_PLANE_POOL;
            Preparation { facts: &facts, version, is_of_control_plane, peers, supplies: &self.supplies }
                .run(&host)
                .await?;
        }
        if facts.bootstrap == Job::Absent {
            let secret = ObjectId::secret(object.namespace(), &spec.bootstrap.data_secret_name);
            let data = if secret.name.is_empty() { None } else { self.writer.client.get(&secret).await? };
            let Some(text) = data.and_then(|data| data.secret_text("value")) else { return Ok(no_data) };
            let address = facts.address_text();
            let instance = Instance { hostname: &facts.hostname, address: &address, id: object.name(), provider_id };
            let script = cloud_config::script(&text, &instance).with_context(|| format!("cannot run {secret}"))?;
            host.start(BOOTSTRAP, &script).await?;
        }
        let running = format!("host {name} runs its bootstrap");
        self.report(object, Readiness::Pending(running.clone())).await?;
        match host.outcome(BOOTSTRAP).await? {
            Job::Succeeded => Ok(Readiness::Ready(())),
            Job::Failed(output) => bail!("its bootstrap failed, and the next run starts it anew:{output}"),
            Job::Absent | Job::Running => Ok(Readiness::Pending(running)),
        }
    }

    async fn reset(&self, ssh_machine: &Object, surveyed: &Surveyed, claim: &Claim, leaves_etcd: bool) -> Result<()> {
        let stays = self.intent == Intent::Run && surveyed.is_listed;
        Claimed::open(claim).await?.release(leaves_etcd, stays).await.context("cannot reset it")?;
        locked(&self.failed).remove(ssh_machine.name());
        Ok(())
    }

    /// Gives a node the labels and taints of its own host, in the place of those that it was last given.
    pub async fn set_labels_and_taints(&self, ssh_machine: &Object, node: &str, new: &LabelsAndTaints) -> Result<()> {
        let old = api::labels_and_taints(ssh_machine);
        if old == LabelsAndTaints::default() && *new == old {
            return Ok(());
        }
        self.api.node(node).await?.set_labels_and_taints(&old, new).await?;
        let note = (*new != LabelsAndTaints::default()).then(|| json!(new).to_string());
        Ok(self.writer.client.annotate(&ssh_machine.id(), api::LABELS_AND_TAINTS, note).await?)
    }

    /// Tells each prepared host who the others are. Those that `counts` leaves out are no longer among them.
    pub async fn tell_peers(&self, counts: fn(&Surveyed) -> bool) -> Result<()> {
        let peers = &Peers::new(&self.survey, &self.pod_networks, counts);
        let tell = async |ssh_machine: &Object| {
            let (Some(claim), Some(surveyed)) = (self.claim_of(ssh_machine), self.host_of(ssh_machine)) else {
                return Ok(());
            };
            if surveyed.obstacle().is_some() {
                return Ok(());
            }
            let work = async {
                let host = Claimed::open(&claim).await?;
                let facts = host::facts(&host.connection, &claim.host, &self.survey.settings).await?;
                let is_of_control_plane = Claim::of(ssh_machine).is_some_and(|it| it.host.pool == CONTROL_PLANE_POOL);
                if facts.is_prepared
                    && peers.digest(&facts, is_of_control_plane).is_some_and(|it| Some(it) != facts.peers)
                {
                    let mut script = Script::default();
                    peers.tell(&facts, is_of_control_plane, &mut script);
                    host.run(&script).await?;
                }
                anyhow::Ok(())
            };
            work.await.with_context(|| format!("host {}", claim.host))
        };
        let machines = self.writer.client.list(&members(&self.cluster, SSH_MACHINE)).await?;
        futures::future::try_join_all(machines.iter().filter(|it| !it.is_deleting()).map(tell)).await.map(drop)
    }

    /// An upgrade gives the old nodes new pods before their own turn, such as kube-proxy and kubeadm's own check.
    pub async fn load_images(&self) -> Result<()> {
        let machines = self.survey.hosts.iter().filter(|it| it.is_intact()).filter_map(|it| it.machine.as_ref());
        let load = async |claim: Claim| {
            let loaded = async { Claimed::open(&claim).await?.load(&self.supplies.images).await };
            loaded.await.with_context(|| format!("host {}", claim.host))
        };
        futures::future::try_join_all(machines.filter_map(|it| self.claim_of(it)).map(load)).await.map(drop)
    }

    async fn remove(&self, object: &Object, machine: Option<&Object>) -> Result<()> {
        // The control plane provider finds a member by its node, and removes no other.
        let leaves_etcd =
            self.intent == Intent::Run && machine.is_some_and(|it| capi::Machine::of(it).node().is_none());
        if let Some((claim, surveyed)) = self.claim_of(object).zip(self.host_of(object)) {
            match surveyed.obstacle() {
                // The command has refused to start unless it may pass over this host.
                Some(_) => report::warn(format!("host {} is left as it is, since it cannot be reached", claim.host)),
                None => self.reset(object, surveyed, &claim, leaves_etcd).await?,
            }
        }
        self.writer.remove_finalizer(object).await?;
        locked(&self.taken).retain(|_, name| name != object.name());
        Ok(())
    }
}
