//! The steps of one group's update. Each can be run again after a kill, and a host's jobs go on meanwhile.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use serde_json::json;

use super::{
    group::Group,
    job::{Contents, Job},
    member::Member,
};
use crate::{
    capi::{self, MachineGroup, PAUSED, UPDATING_IN_PLACE},
    inventory::{self, Until},
    k8s::{Client, Effect, Query, Snapshot},
    manifest::{Object, ObjectId, status::Readiness},
    platforms::{
        Edit,
        ssh::{
            checks,
            cloud_config::Instance,
            controllers::Controllers,
            host::Claimed,
            kubeadm_files,
            kubeadm_spec::{Impact, KubeadmSpec},
            node::{Node, Sign, patiently},
            script::Script,
        },
    },
    process::ssh::Unreachable,
    report,
    version::Version,
    yaml,
};

const PUT_BACK: &str = "update.put-back";
/// From the end of a host's job until its node and its pods are ready.
const HEALTH_LIMIT: Duration = Duration::from_mins(5);
const CONFIGURATION: &str = "ClusterConfiguration";

#[derive(Clone, Copy)]
pub struct Rollout<'a> {
    pub group: &'a Group,
    pub controllers: &'a Controllers,
}

fn config_map() -> ObjectId {
    ObjectId::new("", "ConfigMap", "kube-system", "kubeadm-config")
}

fn job_name(digest: &str) -> String {
    format!("update.{digest}")
}

impl<'a> Rollout<'a> {
    fn client(self) -> &'a Client {
        &self.controllers.writer.client
    }

    fn job(self, member: &'a Member, address: &'a str) -> Job<'a> {
        let instance =
            Instance { hostname: &member.node, address, id: member.machine.name(), provider_id: &member.provider_id };
        let peers = self.controllers.survey.hosts.iter().filter(|it| it.is_of_control_plane() && it.is_intact());
        Job { member, instance, is_of_control_plane: self.group.is_control_plane(), has_peers: peers.count() > 1 }
    }

    async fn cluster_configuration(self) -> Result<Object> {
        let read = async || Ok(Readiness::Ready(self.controllers.api.client().await?.get(&config_map()).await?));
        let stored = patiently(read).await?.with_context(|| format!("the cluster has no {}", config_map()))?;
        let text = stored["data"][CONFIGURATION].as_str().unwrap_or_default();
        yaml::from_str(text).with_context(|| format!("cannot read {}", config_map()))
    }

    /// kubeadm takes a control plane's settings from there.
    async fn store_cluster_configuration(self, spec: &KubeadmSpec) -> Result<()> {
        if !self.group.is_control_plane() {
            return Ok(());
        }
        let text = yaml::to_string(&spec.cluster_configuration(&self.cluster_configuration().await?))?;
        let api = self.controllers.api.client().await?;
        Ok(api.set_field(&config_map(), &["data", CONFIGURATION], text).await?)
    }

    /// Brings a host what its update needs, and changes nothing that runs. `control_plane` is set if that is edited.
    pub async fn stage(self, member: &Member, control_plane: Option<&KubeadmSpec>) -> Result<()> {
        let work = async {
            let programs = self.controllers.supplies.programs_for(&member.facts, &member.new.version.parse()?).await?;
            let host = Claimed::open(&member.claim).await?;
            host.upload_programs(&programs).await?;

            let stored = self.cluster_configuration().await?;
            let mut configuration =
                control_plane.map_or_else(|| stored.clone(), |spec| spec.cluster_configuration(&stored));
            configuration.set(&["kubernetesVersion"], &member.new.version);
            // A pool may be held at a version whose kubeadm knows other gates.
            configuration.remove("", "featureGates");
            let skipped = control_plane.map(KubeadmSpec::skipped_addons).unwrap_or_default();
            let mut names = vec!["pause"];
            if self.group.is_control_plane() {
                names.extend(["kube-apiserver", "kube-controller-manager", "kube-scheduler", "etcd"]);
            }
            let is_used = |addon: &&str| !skipped.iter().any(|phase| phase == "addon" || phase.ends_with(addon));
            names.extend(["kube-proxy", "coredns"].into_iter().filter(is_used).filter(|_| control_plane.is_some()));

            let address = member.facts.address_text();
            let mut script = self.job(member, &address).check()?;
            let kubeadm = programs.iter().find(|program| program.is("kubeadm")).context("there is no kubeadm")?;
            let pattern = format!("/({}):", names.join("|"));
            script.call_with(&["pull_images", &kubeadm.sha256, &pattern], yaml::to_string(&configuration)?);
            host.run(&script).await.map(drop)
        };
        work.await.with_context(|| format!("no host was updated: host {}", member.claim.host))
    }

    pub async fn begin(self) -> Result<Effect> {
        let id = self.group.wanted.id();
        self.client().annotate(&id, PAUSED, UPDATING_IN_PLACE).await?;
        let unpaused = |seen: &Snapshot| {
            let is_paused =
                seen.all().any(|live| capi::standard_condition(live, "Paused").is_some_and(|it| it.is_true()));
            (!is_paused).then(|| format!("{id} has not paused yet"))
        };
        self.client().until_clear([Query::one(&id)], unpaused).await?;
        self.store_cluster_configuration(&self.group.after).await?;
        Ok(Effect::Changed)
    }

    pub async fn update(self, member: &Member) -> Result<()> {
        let work = async {
            let node = self.controllers.api.node(&member.node).await?;
            let host = Claimed::open(&member.claim).await?;
            let address = member.facts.address_text();
            let job = self.job(member, &address);
            if let Some(begun) = &member.begun
                && (*begun != member.new.digest() || host.outcome(PUT_BACK).await? != checks::Job::Absent)
            {
                host.final_outcome(&job_name(begun)).await?;
                put_back(&job, &host, &node).await?;
            }
            if member.impact == Impact::Restart {
                self.restart(&job, &host, &node).await?;
            } else {
                let mut script = Script::default();
                job.set_kubelet_flags(&mut script)?;
                host.run(&script).await?;
            }
            self.group.has_moved.set(true);
            let [old, new] = [&member.old, &member.new].map(KubeadmSpec::labels_and_taints);
            if old != new {
                node.set_labels_and_taints(&old, &new).await?;
            }
            member.update_objects(self.client()).await?;
            host.call(&["finish_update"]).await?;
            host.call(&["finish_preparing"]).await?;
            node.uncordon().await?;
            member.note_update(self.client(), None).await
        };
        work.await.with_context(|| format!("host {}", member.claim.host))
    }

    async fn contents(self, member: &Member) -> Result<Contents> {
        let Self { group, controllers } = self;
        let version: Version = member.new.version.parse()?;
        let files = member.new.entries_not_in(&member.old, "files");
        let read = async |id: &ObjectId| Ok(self.client().get(id).await?);
        let is_upgrade = member.old.version.parse::<Version>().is_ok_and(|old| old < version);
        let is_first = group.members.first().is_some_and(|first| std::ptr::eq(first, member));
        Ok(Contents {
            programs: controllers.supplies.programs_for(&member.facts, &version).await?,
            pause_image: controllers.supplies.pause_image(&version),
            files: kubeadm_files::with_contents(&files, member.machine.namespace(), read).await?,
            cluster_configuration: self.cluster_configuration().await?,
            leads: group.is_control_plane() && is_upgrade && is_first && !group.has_new_version,
            skipped_addons: group.after.skipped_addons(),
        })
    }

    /// If the host does not come back healthy, it is put back as it was.
    async fn restart(self, job: &Job<'_>, host: &Claimed<'_>, node: &Node<'_>) -> Result<()> {
        let member = job.member;
        let digest = member.new.digest();
        let script = job.update(&self.contents(member).await?)?;
        let services = node.ready_services().await?;
        member.note_update(self.client(), Some(digest.clone())).await?;
        node.drain(&member.machine).await?;
        if job.is_of_control_plane && !job.has_peers {
            report::warn("the cluster's API is away for a moment while its only host restarts");
        }
        let attempt = async {
            host.run_once(&job_name(&digest), &script, &[]).await?;
            until_healthy(node, &member.new.version, &services).await
        };
        let error = match attempt.await {
            // Its job may yet succeed.
            Err(error) if !error.is::<Unreachable>() => error,
            outcome => return outcome,
        };
        if let Err(second) = put_back(job, host, node).await {
            return Err(anyhow!(
                "its update failed: {error:#}\nIt stays cordoned, as it could not be put back: {second:#}"
            ));
        }
        node.uncordon().await?;
        member.note_update(self.client(), None).await?;
        if !self.group.has_moved.get() {
            self.store_cluster_configuration(&self.group.before).await?;
            self.resume().await?;
        }
        Err(error.context("its update failed, so it was put back as it was, and no further host was touched"))
    }

    async fn resume(self) -> Result<()> {
        let id = self.group.wanted.id();
        patiently(async || Ok(Readiness::Ready(self.client().annotate(&id, PAUSED, None::<()>).await?))).await
    }

    pub async fn finish(self, edit: &dyn Edit) -> Result<Effect> {
        let group = self.group;
        if !group.is_control_plane() && group.resets.is_empty() {
            patiently(|| self.update_sets()).await?;
            inventory::prune(self.client(), &group.unjoined, Until::Gone).await?;
        }
        patiently(async || edit.apply(&group.wanted).await.map(Readiness::Ready)).await?;
        self.resume().await?;
        Ok(Effect::Changed)
    }

    /// A pool rolls out unless the MachineSet that has its Machines has its template too.
    async fn update_sets(self) -> Result<Readiness> {
        let wanted = &self.group.wanted;
        let client = self.client();
        let query = Query::all(capi::GROUP, "MachineSet").at(wanted.api_version()).within(wanted.namespace());
        let mut stale = Vec::new();
        for set in client.list(&query.labelled(capi::DEPLOYMENT_NAME, wanted.name())).await? {
            let live = MachineGroup::of(&set);
            if live.desired_replicas() == 0 {
                continue;
            }
            if live.machine_inputs() != MachineGroup::of(wanted).machine_inputs() {
                let spec = &wanted["spec"]["template"]["spec"];
                let name = &spec["bootstrap"]["configRef"]["name"];
                let patch = json!({"version": self.group.after.version, "bootstrap": {"configRef": {"name": name}}});
                client.set_field(&set.id(), &["spec", "template", "spec"], patch).await?;
            } else if !live.is_stale() {
                continue;
            }
            stale.push(format!("core has not seen the change to {} yet", set.id()));
        }
        Ok(Readiness::unless(&stale))
    }

    pub async fn until_replaced(self) -> Result<()> {
        let ids = Vec::from_iter(self.group.resets.iter().map(|(id, _)| id));
        let left = |seen: &Snapshot| {
            let old = ids.iter().filter_map(|id| seen.get(id));
            Vec::from_iter(old.map(|it| capi::explain(&format!("{} is yet to be replaced", it.id()), it)))
        };
        self.client().until_clear(Query::covering(ids.iter().copied()), left).await
    }
}

async fn until_healthy(node: &Node<'_>, version: &str, services: &[String]) -> Result<()> {
    let wait = tokio::time::timeout(HEALTH_LIMIT, node.until_healthy(Sign::Version(version), services)).await;
    wait.with_context(|| {
        format!("{} or one of its pods is not ready after {} minutes", node.id, HEALTH_LIMIT.as_secs() / 60)
    })?
}

async fn put_back(job: &Job<'_>, host: &Claimed<'_>, node: &Node<'_>) -> Result<()> {
    host.run_once(PUT_BACK, &job.put_back()?, &[]).await?;
    until_healthy(node, &job.member.old.version, &[]).await?;
    host.call(&["finish_update"]).await.map(drop)
}
