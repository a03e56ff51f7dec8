//! Bringing back a cluster that has lost every control plane host: a new host starts with the snapshot as its etcd.
//!
//! Cluster API only ever joins a machine to a running cluster, so `ctl` sets this one up, and then gives it its Machine.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;

use super::{
    api::{self, Claim},
    cloud_config::{self, Instance},
    host::{BOOTSTRAP, Claimed},
    kubeadm_files,
    kubeadm_spec::KubeadmSpec,
    machines::{self, Parent},
    node::patiently,
    peers::Peers,
    preparation::{self, Preparation},
    programs::Supplies,
    recovery_jobs as jobs,
    script::Script,
    survey::{self, Survey, Surveyed},
};
use crate::{
    capi::{self, Endpoint, PAUSED},
    config::{bundle::Bundle, install::ssh::CONTROL_PLANE_POOL},
    controlplane::Recovery,
    exit::Exit,
    files,
    health::Health,
    inventory::{self, Until},
    k8s::{Client, Effect, Query},
    manifest::{MergePatch, Object, ObjectId, status::Readiness},
    plan::{Deletion, Mode, Plan, Target},
    platforms::{ClusterContext, HostAccess, RecoveryInput},
    report,
    repository::programs::ProgramSources,
    yaml,
};

const LOST: &str = "its host is lost";
const BY_US: &str = "ctl-restores-it";

pub struct Rebuild<'a> {
    management: Client,
    workload: &'a Client,
    cluster: &'a Object,
    control_plane: &'a Object,
    objects: &'a [Object],
    /// Of the file's hosts. The one at `chosen` has the new SSHMachine, which is stored last.
    survey: Survey,
    chosen: usize,
    images: Vec<std::path::PathBuf>,
    bundle: Option<&'a Bundle>,
    /// The SSHMachines that go.
    lost: Vec<Object>,
    /// The old control plane hosts that the file still lists, and that do not answer.
    doubtful: Vec<String>,
    snapshot: &'a Path,
    created: jiff::Timestamp,
    sha256: String,
    is_unfinished: bool,
}

/// What the new host's mark says. It is of the snapshot, so that a second run finds the host again.
fn token(sha256: &str) -> String {
    format!("restore-{sha256:.16}")
}

fn has_token(host: &Surveyed, token: &str) -> bool {
    host.facts.as_ref().is_ok_and(|facts| facts.claim.as_ref().is_some_and(|(found, _)| found == token))
}

async fn has_begun(host: &Surveyed, sha256: &str) -> Result<bool> {
    let token = token(sha256);
    if !has_token(host, &token) {
        return Ok(false);
    }
    let claim = Claim { host: host.host.clone(), token };
    let progress = Claimed::open(&claim).await?.call(&["restore_progress"]).await?;
    Ok(progress.all("scope").any(|word| word == claim.token))
}

impl<'a> Rebuild<'a> {
    /// `old` is of the hosts that the cluster's machines have.
    pub async fn is_needed(old: &Survey, snapshot: &Path) -> Result<bool> {
        let sha256 = files::sha256_of_file(snapshot).await?;
        for host in &old.hosts {
            if has_begun(host, &sha256).await? {
                return Ok(true);
            }
        }
        Ok(!old.hosts.iter().any(|host| host.is_of_control_plane() && host.is_intact()))
    }

    pub async fn prepare(
        cluster: &ClusterContext<'_>,
        access: &HostAccess<'_>,
        old: &Survey,
        input: RecoveryInput<'a>,
    ) -> Result<Self> {
        let RecoveryInput { workload, snapshot, created, objects, bundle, .. } = input;
        let sha256 = files::sha256_of_file(snapshot).await?;
        let token = token(&sha256);
        let settings = cluster.config.and_then(|config| config.ssh.clone()).unwrap_or_default();
        let mut survey = survey::with_questions(access, async { Ok(Survey::take(&settings, &[]).await) }).await?;
        let chosen = choose(&survey, old, &token)?;
        let is_unfinished = has_begun(&survey.hosts[chosen], &sha256).await?;
        if access.mode == Mode::Run {
            survey.remember_keys().await;
        }
        let claim = Claim { host: survey.hosts[chosen].host.clone(), token };
        survey.hosts[chosen].machine =
            Some(machines::ssh_machine(cluster.id, &format!("{}-{}", cluster.id.name, claim.token), &claim));

        let mut lost = Vec::new();
        let mut doubtful = Vec::new();
        for machine in input.machines {
            let Some(own) = Claim::of(machine).filter(|own| own.token != claim.token) else { continue };
            let Some(host) = old.hosts.iter().find(|it| it.host.is(&own.host)) else { continue };
            let is_doubtful = host.is_listed && host.obstacle().is_some();
            if own.host.pool == CONTROL_PLANE_POOL {
                doubtful.extend(is_doubtful.then(|| format!("host {} is in the file, and does not answer", host.host)));
            } else if is_doubtful || has_token(host, &own.token) {
                continue;
            }
            lost.push(machine.clone());
        }
        let find = |id: Option<ObjectId>| {
            objects.iter().find(|it| Some(it.id()) == id).context("the backup lacks the cluster's objects")
        };
        let saved = find(Some(cluster.id.clone()))?;
        Ok(Self {
            management: cluster.client.clone(),
            workload,
            cluster: saved,
            control_plane: find(capi::control_plane_of(saved))?,
            objects,
            survey,
            chosen,
            images: cluster.config.map(|config| config.image_archives.clone()).unwrap_or_default(),
            bundle,
            lost,
            doubtful,
            snapshot,
            created,
            sha256,
            is_unfinished,
        })
    }

    fn host(&self) -> &Surveyed {
        &self.survey.hosts[self.chosen]
    }

    fn ssh_machine(&self) -> Result<&Object> {
        self.host().machine.as_ref().context("the new host has no machine")
    }

    fn spec(&self) -> KubeadmSpec {
        KubeadmSpec::of_control_plane(self.control_plane).for_machine(true)
    }

    fn cluster_configuration(&self) -> Result<Object> {
        let network = capi::Cluster::of(self.cluster).spec.cluster_network;
        let endpoint = Endpoint::of(self.cluster).context("the backup's Cluster has no endpoint")?;
        let given = json!({
            "clusterName": self.cluster.name(),
            "controlPlaneEndpoint": endpoint.url().trim_start_matches("https://"),
            "certificatesDir": self.certificates_folder(),
            "networking": {
                "podSubnet": network.pods.cidr_blocks.join(","),
                "serviceSubnet": network.services.cidr_blocks.join(","),
                "dnsDomain": network.service_domain.unwrap_or_default(),
            },
        });
        Ok(self.spec().cluster_configuration(&given.into()))
    }

    fn certificates_folder(&self) -> &str {
        let given = self.control_plane.text("/spec/kubeadmConfigSpec/clusterConfiguration/certificatesDir");
        if given.is_empty() { "/etc/kubernetes/pki" } else { given }
    }

    /// What its bootstrap data would have done, up to the start of the control plane.
    async fn bootstrap(&self, instance: &Instance<'_>) -> Result<Script> {
        let spec = self.spec();
        let get = |id: &ObjectId| self.objects.iter().find(|it| it.id() == *id);
        let mut script = Script::default();
        cloud_config::run_commands(spec.commands("bootCommands"), instance, &mut script)?;
        let files = Vec::from_iter(spec.spec.items("/files"));
        let files =
            kubeadm_files::with_contents(&files, self.cluster.namespace(), async |id| Ok(get(id).cloned())).await?;
        script.append(&cloud_config::script_for(&files, &Vec::from_iter(spec.spec.items("/users")), instance)?);
        for (purpose, certificate, key) in kubeadm_files::KEY_PAIRS {
            let id = ObjectId::secret(self.cluster.namespace(), &format!("{}-{purpose}", self.cluster.name()));
            let pair = get(&id).and_then(Object::key_pair).with_context(|| format!("the backup lacks {id}"))?;
            script.put(&format!("{}/{certificate}", self.certificates_folder()), "640", pair.certificate);
            script.put(&format!("{}/{key}", self.certificates_folder()), "600", pair.key);
        }
        cloud_config::run_commands(spec.commands("preKubeadmCommands"), instance, &mut script)?;
        let init = instance.fill_in(&spec.init_configuration(instance.hostname))?;
        script.call_with(&["write_control_plane"], yaml::to_stream(&[&init, &*self.cluster_configuration()?])?);
        Ok(script)
    }

    async fn set_up(&self, sources: &ProgramSources) -> Result<Effect> {
        let claim = self.host().claim()?;
        let facts = self.host().facts.as_ref().ok().context("it does not answer")?;
        let version = &self.spec().version.parse()?;
        let supplies =
            &Supplies { images: self.images.clone(), programs: sources.clone(), bundle: self.bundle.cloned() };
        supplies.fetch_for(facts, version).await?;
        let address = facts.address_text();
        let ssh_machine = self.ssh_machine()?;
        let provider_id = &api::provider_id(ssh_machine);
        let script = self
            .bootstrap(&Instance { hostname: &facts.hostname, address: &address, id: ssh_machine.name(), provider_id })
            .await?;

        let host = Claimed::open(&claim).await?;
        host.mark(&self.cluster.id()).await?;
        if !self.is_unfinished {
            jobs::begin(self.host(), std::slice::from_ref(&claim.token)).await?;
        }
        if !facts.is_prepared {
            let peers = &Peers::new(
                &self.survey,
                &capi::Cluster::of(self.cluster).spec.cluster_network.pods.cidr_blocks,
                |_| true,
            );
            Preparation { facts, version, is_of_control_plane: true, peers, supplies }.run(&host).await?;
        }
        host.run_once(BOOTSTRAP, &script, &[]).await.map(|()| Effect::Changed)
    }

    /// The lost Nodes go first, as the new host may have the name of one.
    async fn register(&self) -> Result<Effect> {
        let ssh_machine = self.ssh_machine()?;
        let provider_id = &api::provider_id(ssh_machine);
        let lost = Vec::from_iter(self.lost.iter().map(api::provider_id));
        for node in self.workload.list(&Query::all("", "Node")).await? {
            let id = node.text("/spec/providerID");
            let is_of_control_plane = node.label("node-role.kubernetes.io/control-plane").is_some();
            if id != provider_id && (is_of_control_plane || lost.iter().any(|it| it == id)) {
                inventory::prune_one(self.workload, &node).await?;
            }
        }
        let spec = self.spec();
        let facts = self.host().facts.as_ref().ok().context("it does not answer")?;
        let instance =
            Instance { hostname: &facts.hostname, address: &facts.address_text(), id: ssh_machine.name(), provider_id };
        let patches = spec.patches_flag();
        let mut script = Script::of(&Vec::from_iter(["finish_control_plane"].into_iter().chain(patches.as_deref())));
        cloud_config::run_commands(spec.commands("postKubeadmCommands"), &instance, &mut script)?;
        jobs::run_once(self.host(), "restore.register", &script, &[]).await.map(|()| Effect::Changed)
    }

    /// No controller may act on the lost Machines: it would delete a Node and a member of etcd by their names.
    async fn replace_machines(&self, deletions: &[Deletion]) -> Result<Effect> {
        let client = &self.management;
        let id = self.control_plane.id();
        let replace = async || {
            client.annotate(&id, PAUSED, BY_US).await?;
            Parent::control_plane(self.control_plane.clone(), &self.cluster.id())
                .create_machine(client, self.ssh_machine()?)
                .await?;
            for deletion in deletions {
                let Some(id) = &deletion.object else { continue };
                let Some(live) = client.get(id).await? else { continue };
                client.annotate(id, PAUSED, BY_US).await?;
                inventory::prune(client, &[Deletion::of(&live, LOST)], Until::Requested).await?;
                client
                    .patch(id, &MergePatch::for_uid(live.uid()).field(&["metadata", "finalizers"], None::<()>))
                    .await?;
            }
            Ok(Readiness::Ready(client.annotate(&id, PAUSED, None::<()>).await?))
        };
        patiently(replace).await?;
        jobs::finish(self.host()).await.context("cannot note that the restore is finished")?;
        report::warn("wipe each lost host before it is on the network again, or it may start a second control plane");
        Ok(Effect::Changed)
    }

    fn deletions(&self) -> Vec<Deletion> {
        let of = |ssh_machine: &Object| {
            let owner = ssh_machine.owners().find(|owner| owner.kind == "Machine");
            let machine =
                owner.map(|owner| ObjectId::new(capi::GROUP, "Machine", ssh_machine.namespace(), &owner.name));
            let machine = machine.map(|id| Deletion::named(&id, LOST).noting("with its Node"));
            // The Machine goes first, or core would report that it has lost its infrastructure.
            Vec::from_iter(machine.into_iter().chain([Deletion::named(&ssh_machine.id(), LOST)]))
        };
        self.lost.iter().flat_map(of).collect()
    }
}

/// The host on which an earlier run has begun, or else the first control plane host that is fit and free.
fn choose(survey: &Survey, old: &Survey, token: &str) -> Result<usize> {
    let is_candidate = |it: &Surveyed| it.host.pool == CONTROL_PLANE_POOL;
    let problems = |it: &Surveyed| it.problems(survey.settings.virtual_ip.is_some());
    let begun = survey.hosts.iter().position(|it| has_token(it, token));
    let free = || survey.hosts.iter().position(|it| is_candidate(it) && problems(it).is_empty());
    if let Some(chosen) = begun.or_else(free).filter(|_| survey.virtual_ip_problem().is_none()) {
        return Ok(chosen);
    }
    let gone = old.hosts.iter().filter(|it| it.is_of_control_plane() && !it.is_listed);
    let gone =
        gone.map(|it| format!("{}: {}", it.host, it.obstacle().unwrap_or("it no longer is that machine".into())));
    let unfit = survey
        .hosts
        .iter()
        .filter(|it| is_candidate(it))
        .flat_map(|it| problems(it).into_iter().map(|problem| format!("{}: {problem}", it.host)));
    let reasons =
        crate::text::indented(&Vec::from_iter(survey.virtual_ip_problem().into_iter().chain(unfit).chain(gone)));
    Err(Exit::Infrastructure.error(format!(
        "nothing was restored, as no control plane host is left; put new hosts in the place of the lost ones in the file:{reasons}"
    )))
}

#[async_trait::async_trait(?Send)]
impl Recovery for Rebuild<'_> {
    fn is_unfinished(&self) -> bool {
        self.is_unfinished
    }

    /// A host that does not answer is lost only once the user has taken it out of the file.
    async fn quorum(&self) -> Result<Health> {
        if self.doubtful.is_empty() {
            return Ok(Health::Broken("each of its hosts is wiped, or is out of the file and does not answer".into()));
        }
        Ok(Health::Unknown(self.doubtful.join(", ")))
    }

    fn other_remedy(&self) -> &'static str {
        "take each host that is gone for good out of the file"
    }

    fn plan<'p>(&'p self, stage: &str, data: &Deletion, sources: &'p ProgramSources) -> Plan<'p> {
        let step = |name: &str| jobs::step(stage, name);
        let surveyed = self.host();
        let host = &surveyed.host;
        let changes = surveyed
            .facts
            .iter()
            .flat_map(|facts| preparation::changes(facts, self.survey.settings.virtual_ip.is_some()));
        let mut plan = Plan::default();
        plan.then(step(&format!("Set up host {host}")).on(Target::Host).details(changes), async move {
            self.set_up(sources).await.with_context(|| format!("host {host}"))
        });
        plan.then(step(&format!("Restore etcd on host {host}")).on(Target::Host).deleting([data]), async move {
            jobs::unpack(surveyed, self.snapshot, &self.sha256, self.created, sources).await?;
            jobs::switch_over(surveyed).await
        });
        plan.then(step("Wait for the cluster's API").on(Target::Workload), jobs::until_answering(self.workload));
        plan.then(step("Replace the lost nodes with the new one").on(Target::Workload), self.register());
        let deletions = self.deletions();
        plan.then(step("Replace the lost Machines with the new one").deleting(&deletions), async move {
            self.replace_machines(&deletions).await
        });
        plan
    }

    fn verdict(&self, cluster: &str) -> String {
        format!("Cluster {cluster} is back, on host {}. Run `ctl provision` to join the other hosts.", self.host().host)
    }
}
