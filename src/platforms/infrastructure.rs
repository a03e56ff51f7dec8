//! The questions that the rest of `ctl` asks a platform. Each default is the answer for an ordinary provider.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::Result;
use async_trait::async_trait;
use futures::future::BoxFuture;
use tempfile::TempPath;
use tokio::sync::OnceCell;

use super::controller::{INFRASTRUCTURE_GROUP, Intent};
use crate::{
    capi,
    config::{bundle::Bundle, install::InstallConfig},
    controlplane::{ControlPlane, Recovery, machine::KubeadmMachine},
    k8s::{Client, Effect, Query},
    manifest::{Object, ObjectId},
    plan::{Deletion, Engine, Mode, Plan, Presence, Prompt, Step},
    repository::{
        Sources,
        programs::{Package, ProgramSources, Programs},
    },
    version::Version,
};

#[async_trait(?Send)]
pub trait Infrastructure: Sync {
    /// `None` unless it is built in.
    fn names(&self) -> Option<Names>;

    /// Whether `ctl init` installs a provider for it, whose controllers run between two commands too.
    fn has_provider(&self) -> bool {
        self.names().is_none()
    }

    /// Whether its machines are processes beside the embedded plane, which run that plane's programs.
    /// Such a cluster cannot leave this host, and owns nothing outside its asset directory.
    fn runs_on_this_host(&self) -> bool {
        false
    }

    /// Whether it brings a core of its own in place of Cluster API's. That knows only Clusters and Machines.
    fn has_own_core(&self) -> bool {
        false
    }

    // Which objects, and what is checked first?

    /// A template that takes the place of a provider's.
    fn template(&self) -> Option<&'static str> {
        None
    }

    /// Set if it makes its objects with no template. `has_cluster` says whether the file's manifests hold a Cluster.
    fn objects(&self, _: &InstallConfig, _has_cluster: bool) -> Result<Option<Objects>> {
        Ok(None)
    }

    /// Edits the objects, whatever they were made from.
    fn complete(&self, _: &InstallConfig, _: &mut Vec<Object>) -> Result<()> {
        Ok(())
    }

    /// Those that are applied with each of its clusters.
    fn crds(&self) -> Result<Vec<Object>> {
        Ok(Vec::new())
    }

    /// Refuses what no plane could make true.
    fn check_request(&self, _: &[&Object], _waits_for_nodes: bool) -> Result<()> {
        Ok(())
    }

    fn check_can_generate_config(&self) -> Result<()> {
        Ok(())
    }

    /// Whether Cluster API could replace its machines with no command of `ctl` running.
    fn check_can_restart_rollout(&self) -> Result<()> {
        Ok(())
    }

    fn check_can_hibernate(&self) -> Result<()> {
        Ok(())
    }

    /// The programs that a bundle must hold for it. `images` are kubeadm's.
    fn packages(&self, _: &InstallConfig, _kubernetes: &Version, _images: &BTreeSet<String>) -> Vec<Package> {
        Vec::new()
    }

    /// Whether a Machine has yet to take up an edit that does not replace it.
    fn is_outdated(&self, _machine: &Object) -> bool {
        false
    }

    fn gets_node(&self, _machine: &Object) -> bool {
        true
    }

    // What runs on this host? `folder` is the platform's own in the asset directory.

    /// Gets the programs that its machines run beside those of the plane.
    async fn fetch_programs(&self, _: &InstallConfig, _: &Programs, _: &ProgramSources) -> Result<()> {
        Ok(())
    }

    /// Starts its own core. The result keeps that running, and ends only in an error.
    async fn start_core(
        &self,
        _: &ClusterContext<'_>,
        _: Programs,
        _: ProgramSources,
        _: Intent,
    ) -> Result<BoxFuture<'static, anyhow::Error>> {
        Ok(Box::pin(std::future::pending()))
    }

    /// Waits until its core has started every process.
    async fn until_running(&self, _: &Client) -> Result<()> {
        Ok(())
    }

    /// Stops its processes, and keeps their data.
    async fn stop(&self, _folder: &Path) -> Result<Effect> {
        Ok(Effect::None)
    }

    /// Stops its processes, and deletes their data. Says whether any were running.
    async fn remove(&self, _folder: &Path) -> Result<bool> {
        Ok(false)
    }

    // Does a controller run beside the plan?

    /// Checks its hosts before any is changed.
    async fn hosts_to_provision(
        &self,
        _: &ClusterContext<'_>,
        _: &HostAccess<'_>,
        _: &Sources,
    ) -> Result<Option<Box<dyn Hosts>>> {
        Ok(None)
    }

    async fn hosts_to_destroy(
        &self,
        _: &ClusterContext<'_>,
        _: &HostAccess<'_>,
        _skips_unreachable: bool,
    ) -> Result<Option<Box<dyn Hosts>>> {
        Ok(None)
    }

    /// Those that its machines have, for `machine run`.
    async fn hosts_in_use(&self, _: &ClusterContext<'_>, _: &HostAccess<'_>) -> Result<Option<Box<dyn Hosts>>> {
        Ok(None)
    }

    /// The name and text of each host's log, or why it gave none.
    async fn host_logs(&self, _: &ClusterContext<'_>) -> Vec<Result<(String, String)>> {
        Vec::new()
    }

    // Does it look after the control plane itself?

    /// `None` if only Cluster API can renew the certificates of these machines, by replacing them.
    async fn control_plane(
        &self,
        _: &ClusterContext<'_>,
        _: &[KubeadmMachine],
    ) -> Result<Option<Box<dyn ControlPlane>>> {
        Ok(None)
    }

    /// Whether a backup holds a snapshot of the etcd on its machines, which [`Self::recovery`] puts back.
    fn restores_etcd(&self) -> bool {
        false
    }

    /// Of an etcd on this host.
    async fn snapshot(&self, _folder: &Path) -> Result<TempPath> {
        anyhow::bail!("its etcd does not run on this host")
    }

    /// Changes nothing. The cluster's plane need not answer yet.
    async fn recovery<'a>(
        &self,
        _: &ClusterContext<'_>,
        _: &HostAccess<'_>,
        _: RecoveryInput<'a>,
    ) -> Result<Box<dyn Recovery + 'a>> {
        anyhow::bail!("ctl cannot restore etcd on this platform")
    }
}

/// Hosts that `ctl` itself operates for the length of a plan, as no provider does.
#[async_trait(?Send)]
pub trait Hosts {
    /// Their controller. It ends only when a host has failed.
    async fn run(&self) -> anyhow::Error;

    /// What goes from them with the cluster.
    fn deletions(&self, reason: &str) -> Vec<Deletion>;

    /// As [`Infrastructure::control_plane`], with no second look at the hosts.
    fn control_plane(&self, machines: &[KubeadmMachine]) -> Box<dyn ControlPlane>;

    /// Finds what an edit takes beyond what Cluster API does. `objects` are as the file has them.
    async fn find_changes(&mut self, cluster: &ClusterContext<'_>, objects: &[&Object]) -> Result<()>;

    fn updates_in_place(&self) -> Vec<UpdateInPlace>;

    /// Downloads what a host needs to join, so that none is reset in vain.
    async fn get_programs(&self) -> Result<()>;

    /// Whether a successor of this Machine would find a host while that still has its own.
    fn has_spare_for(&self, machine: &Object) -> bool;

    /// What must be done before the control plane and the pools are told of the edit.
    fn plan_before_edit<'p>(&'p self, plan: &mut Plan<'p>, edit: &'p dyn Edit, step: &dyn Fn(&str) -> Step);

    /// What must be done once the control plane has the edit, and before the pools are told.
    fn plan_before_pools<'p>(&'p self, plan: &mut Plan<'p>, edit: &'p dyn Edit, step: &dyn Fn(&str) -> Step);

    fn plan_after_edit<'p>(&'p self, plan: &mut Plan<'p>, step: &dyn Fn(&str) -> Step);

    /// Runs a command on the host of each of these Machines in turn, with its node drained.
    fn plan_command<'p>(
        &'p self,
        machines: &[&'p Object],
        words: &'p [String],
        step: &dyn Fn(&str) -> Step,
    ) -> Result<Plan<'p>>;
}

/// A control plane or a pool whose machines stay, and take an edit where they are.
pub struct UpdateInPlace {
    pub group: ObjectId,
    pub machines: u64,
    /// Those of them whose nodes are drained for it.
    pub drained: Vec<Object>,
}

/// Applies the file's objects, for hosts that need some of them ahead of their turn.
#[async_trait(?Send)]
pub trait Edit {
    async fn apply(&self, object: &Object) -> Result<Effect>;
    async fn apply_machines(&self) -> Result<Effect>;
}

#[derive(Clone, Copy)]
pub struct Names {
    pub platform: &'static str,
    pub cluster_kind: &'static str,
    pub machine_kind: &'static str,
}

#[derive(Default)]
pub struct Objects {
    pub all: Vec<Object>,
    /// Those that go when the file no longer asks for them.
    pub generated: BTreeSet<ObjectId>,
    /// A role, and its bootstrap data where the file gives none.
    pub default_bootstrap_data: Option<(&'static str, &'static [u8])>,
}

/// What a platform is told about one cluster.
pub struct ClusterContext<'a> {
    pub id: &'a ObjectId,
    /// That of its management plane.
    pub client: &'a Client,
    pub presence: Presence,
    pub config: Option<&'a InstallConfig>,
    /// The platform's own in the asset directory, if the command has that.
    pub folder: Option<PathBuf>,
}

impl<'a> ClusterContext<'a> {
    /// For a cluster of which only its objects are known.
    pub fn by_name(client: &'a Client, id: &'a ObjectId) -> Self {
        Self { id, client, presence: Presence::Live, config: None, folder: None }
    }

    /// Its objects of a built-in platform's kind of machine.
    pub async fn machines(&self, platform: &dyn Infrastructure) -> Result<Vec<Object>> {
        match platform.names() {
            Some(names) if self.presence != Presence::Absent => {
                Ok(self.client.list(&members(self.id, names.machine_kind)).await?)
            }
            _ => Ok(Vec::new()),
        }
    }
}

/// A cluster's objects of one of the built-in kinds. Core gives them its label.
pub(super) fn members(cluster: &ObjectId, kind: &str) -> Query {
    Query::all(INFRASTRUCTURE_GROUP, kind).within(&cluster.namespace).labelled(capi::CLUSTER_NAME, &cluster.name)
}

/// What it takes to look at hosts: the look is a step, and a new host key needs the user's yes.
pub struct HostAccess<'a> {
    pub engine: &'a Engine,
    pub mode: Mode,
    pub prompt: &'a dyn Prompt,
    pub accepts_new_keys: bool,
    /// The user is asked for it at most once in a command.
    pub sudo_password: &'a OnceCell<String>,
    pub programs: ProgramSources,
}

pub struct RecoveryInput<'a> {
    pub workload: &'a Client,
    /// The cluster's objects of the platform's kind of machine, live or from the backup.
    pub machines: &'a [Object],
    /// All that the backup holds.
    pub objects: &'a [Object],
    pub bundle: Option<&'a Bundle>,
    /// What the asset directory says that the embedded plane runs.
    pub programs: Option<Programs>,
    pub snapshot: &'a Path,
    pub created: jiff::Timestamp,
}
