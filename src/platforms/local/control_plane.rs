//! Runs a control plane `LocalMachine` as processes on this host.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::{
    api::{LOCAL_MACHINE, LocalClusterSpec, LocalStatus, active_cluster_of, ca_secret, infrastructure_of},
    balancer::ensure_running,
    controllers::Controllers,
    layout::Layout,
};
use crate::{
    capi,
    controlplane::{Component, Member, Purpose},
    files,
    k8s::Snapshot,
    manifest::{
        Object, ObjectId,
        status::{self, Readiness},
    },
    platforms::controller::{INFRASTRUCTURE_GROUP, owner},
    process::Detached,
};

/// In start order. The components of one group need only those before it.
const COMPONENTS: [&[Component]; 3] =
    [&[Component::Etcd], &[Component::ApiServer], &[Component::ControllerManager, Component::Scheduler]];

impl Controllers {
    pub(super) async fn run_control_plane(&self, object: &Object, seen: &Snapshot) -> Result<Readiness<LocalStatus>> {
        let folder = self.machine_folder(object);
        let running = Detached::under(&folder);
        let is_ready = status::is_ready(object);
        if is_ready && running.len() == COMPONENTS.concat().len() {
            return Ok(Readiness::Ready(LocalStatus::default()));
        }
        let member = match self.member(object, folder, seen)? {
            Readiness::Ready(member) => member,
            Readiness::Pending(reason) => return Ok(Readiness::Pending(reason)),
        };
        if !is_ready {
            self.report_pending(object, "its processes are starting").await?;
        }
        let mut processes = Vec::new();
        for group in COMPONENTS {
            for component in group {
                let process = match Detached::under(&member.log(*component)).pop() {
                    Some(process) => process,
                    None => Detached::start(&member.prepare(*component)?)?,
                };
                processes.push((process, component.name()));
            }
            let all_run = || processes.iter().try_for_each(|(process, name)| ensure_running(process, name));
            for component in group {
                member.until_healthy(*component, all_run).await?;
            }
        }
        self.writer.set_spec(object, "providerID", format!("local://{}", object.name())).await?;
        Ok(Readiness::Ready(LocalStatus::default()))
    }

    /// All that a machine needs before it can start, or what it is waiting for.
    fn member(&self, object: &Object, folder: PathBuf, seen: &Snapshot) -> Result<Readiness<Member>> {
        let waiting = |reason: String| Ok(Readiness::Pending(reason));
        let Some(machine) = owner(object, "Machine", seen) else { return waiting("no Machine owns it".into()) };
        let Some(cluster) = active_cluster_of(machine, seen) else {
            return waiting("its Cluster is not active".into());
        };
        let (Some(local_cluster), Some(layout)) = (infrastructure_of(cluster, seen), Layout::read(&self.folder)?)
        else {
            return waiting("the cluster's infrastructure is not ready".into());
        };
        let Some(ports) = layout.members.get(object.name()).copied() else {
            bail!("it is not in spec.members of {}; give it spec.node to make it a worker", local_cluster.id());
        };
        // etcd does not answer until most of its members are up, so they start together.
        let is_owned = |name: &str| {
            let peer = seen.get(&ObjectId::new(INFRASTRUCTURE_GROUP, LOCAL_MACHINE, object.namespace(), name));
            peer.is_some_and(|peer| owner(peer, "Machine", seen).is_some())
        };
        if let Some(absent) = layout.members.keys().find(|name| !is_owned(name)) {
            return waiting(format!("its peer {absent} does not exist"));
        }
        let authority = ca_secret(cluster);
        let data = ObjectId::secret(object.namespace(), &capi::Machine::of(machine).spec.bootstrap.data_secret_name);
        let (Some(authority), Some(data)) = (seen.get(&authority), seen.get(&data)) else {
            return waiting(format!("it needs {authority} and {data}"));
        };
        files::write_private(&folder.join("bootstrap-data"), data.secret_value("value").unwrap_or_default())?;
        let cluster_ca =
            authority.key_pair().with_context(|| format!("{} needs tls.crt and tls.key", authority.id()))?;
        Ok(Readiness::Ready(Member {
            name: object.name().into(),
            folder,
            ports,
            peers: layout.members.iter().map(|(name, ports)| (name.clone(), ports.etcd_peer)).collect(),
            purpose: Purpose::Workload { service_network: LocalClusterSpec::of(local_cluster)?.service_network },
            programs: self.programs.clone(),
            trust: layout.trust(cluster_ca)?,
        }))
    }
}
