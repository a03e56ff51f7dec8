//! Reconciles `LocalCluster` and `LocalMachine` into processes on this host.

use std::{net::Ipv4Addr, path::PathBuf, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::{
    Controllers, INFRASTRUCTURE_GROUP, Intent, LOCAL_MACHINE, balancer,
    core::{cluster_of, infrastructure_of},
    layout::Layout,
    status::condition,
    workers,
};
use crate::{
    capi,
    controlplane::{Component, LOOPBACK, Member, Purpose},
    files,
    k8s::{self, Seen},
    manifest::{
        Object, ObjectId, is_dns_name,
        status::{self, Readiness},
    },
    process::{Detached, Server, obituary},
    report::locked,
};

/// In start order. The components of one group need only those before it.
const COMPONENTS: [&[Component]; 3] =
    [&[Component::Etcd], &[Component::ApiServer], &[Component::ControllerManager, Component::Scheduler]];

fn report(object: &Object, outcome: &Result<Readiness>) -> Value {
    let was_provisioned = object.flag("/status/initialization/provisioned");
    let (provisioned, ready) = match outcome {
        Ok(Readiness::Ready(())) => (true, condition("Ready", true, "Running", "")),
        Ok(Readiness::Pending(reason)) => (was_provisioned, condition("Ready", false, "Waiting", reason)),
        Err(_) => (was_provisioned, condition("Ready", false, "StartFailed", "")),
    };
    let mut status = json!({"initialization": {"provisioned": provisioned}, "conditions": [ready]});
    if let Err(error) = outcome {
        status["failureMessage"] = format!("{error:#}").into();
    }
    if provisioned && object.kind() == LOCAL_MACHINE && !workers::is_worker(object) {
        status["addresses"] = json!([{"type": "InternalIP", "address": LOOPBACK}]);
    }
    status
}

fn owner<'a>(object: &Object, kind: &str, seen: &'a Seen) -> Option<&'a Object> {
    let reference = object.items("/metadata/ownerReferences").iter().find(|reference| reference["kind"] == kind)?;
    seen.get(&ObjectId::new(capi::GROUP, kind, object.namespace(), reference["name"].as_str()?))
}

fn ensure_running(process: &Detached, name: &str) -> Result<()> {
    ensure!(process.is_running(), obituary(&format!("{name} stopped"), &process.log));
    Ok(())
}

impl Controllers {
    pub(super) async fn reconcile_infrastructure(&self, object: &Object, seen: &Seen) -> Result<()> {
        let is_machine = object.kind() == LOCAL_MACHINE;
        if object.is_deleting() {
            // Its Machine may be gone, and the plane has one Cluster.
            if workers::is_worker(object)
                && let Readiness::Pending(reason) =
                    self.remove_worker(object, seen.of_kind("Cluster").next(), seen).await?
            {
                return self.report_pending(object, &reason).await;
            }
            super::remove(&if is_machine { self.machine_folder(object) } else { self.folder.clone() }).await?;
            return self.hold(object, false).await;
        }
        self.hold(object, true).await?;
        if self.intent == Intent::Remove || locked(&self.failed).contains(&object.id()) {
            return Ok(());
        }
        if seen.of_kind("Cluster").any(capi::is_hibernated) {
            return self.report_pending(object, "the cluster is hibernated").await;
        }
        let mut of_node = json!({});
        let outcome = match (is_machine, workers::is_worker(object)) {
            (true, true) => self.run_node(object, seen, &mut of_node).await,
            (true, false) => self.run_machine(object, seen).await,
            (false, _) => self.run_balancer(object, seen).await,
        };
        let mut status = report(object, &outcome);
        json_patch::merge(&mut status, &of_node);
        self.set_status(object, status).await?;
        if outcome.is_err() {
            locked(&self.failed).insert(object.id());
        }
        Ok(())
    }

    pub(super) async fn report_pending(&self, object: &Object, reason: &str) -> Result<()> {
        self.set_status(object, report(object, &Ok(Readiness::Pending(reason.into())))).await
    }

    async fn run_node(&self, object: &Object, seen: &Seen, status: &mut Value) -> Result<Readiness> {
        let cluster = owner(object, "Machine", seen).and_then(|machine| cluster_of(machine, seen));
        let Some(cluster) = cluster.filter(|cluster| !capi::is_paused(cluster) && !cluster.is_deleting()) else {
            return Ok(Readiness::Pending("it belongs to no active Cluster".into()));
        };
        match self.run_worker(object, cluster, seen).await {
            Ok(Readiness::Ready(fields)) => {
                *status = fields;
                Ok(Readiness::Ready(()))
            }
            Ok(Readiness::Pending(reason)) => Ok(Readiness::Pending(reason)),
            Err(error) => Err(error),
        }
    }

    pub(super) fn machine_folder(&self, machine: &Object) -> PathBuf {
        self.folder.join("machines").join(machine.name())
    }

    async fn run_balancer(&self, object: &Object, seen: &Seen) -> Result<Readiness> {
        if owner(object, "Cluster", seen).is_none_or(capi::is_paused) {
            return Ok(Readiness::Pending("no active Cluster owns it".into()));
        }
        ensure!(
            object.has("/spec/controlPlaneEndpoint") || !self.folder.join("machines").exists(),
            "{} holds a cluster that the embedded plane has lost its record of; destroy the cluster and provision it again",
            self.folder.display()
        );
        let layout = match Layout::read(&self.folder)? {
            Some(layout) => layout,
            None => {
                ensure!(
                    !object.has("/spec/controlPlaneEndpoint"),
                    "{} is gone, and the cluster's data with it; destroy the cluster and provision it again",
                    self.folder.display()
                );
                // An earlier cluster's folder may have been deleted while its processes ran.
                super::remove(&self.folder).await?;
                let members = object.items("/spec/members").iter().filter_map(Value::as_str);
                ensure!(members.clone().all(is_dns_name), "spec.members must be names of LocalMachines");
                Layout::create(&self.folder, members)?
            }
        };
        self.ensure_balancer(&layout, Ipv4Addr::LOCALHOST, "balancer.log").await?;
        self.set_spec(object, "controlPlaneEndpoint", &json!({"host": LOOPBACK, "port": layout.endpoint_port})).await?;
        Ok(Readiness::Ready(()))
    }

    pub(super) async fn ensure_balancer(&self, layout: &Layout, address: Ipv4Addr, log: &str) -> Result<()> {
        let log = self.folder.join(log);
        let process = match Detached::under(&log).pop() {
            Some(process) => process,
            None => {
                let ports =
                    std::iter::once(layout.endpoint_port).chain(layout.members.values().map(|ports| ports.api_server));
                let arguments = [balancer::COMMAND.into(), format!("--address={address}").into()]
                    .into_iter()
                    .chain(ports.map(|port| port.to_string().into()));
                Detached::start(&Server {
                    name: "the balancer".into(),
                    environment: Default::default(),
                    program: std::env::current_exe()?,
                    arguments: arguments.collect(),
                    log,
                })?
            }
        };
        // An open port would not tell our balancer from another program that took the port during a reboot.
        k8s::poll(Duration::from_millis(100), || async {
            ensure_running(&process, "the balancer")?;
            let is_listening = std::fs::read_to_string(&process.log).is_ok_and(|log| log.contains(balancer::READY));
            Ok(if is_listening { Readiness::Ready(()) } else { Readiness::Pending("the balancer is starting".into()) })
        })
        .await
    }

    async fn run_machine(&self, object: &Object, seen: &Seen) -> Result<Readiness> {
        let folder = self.machine_folder(object);
        let running = Detached::under(&folder);
        let is_ready = status::is_ready(object);
        if is_ready && running.len() == COMPONENTS.concat().len() {
            return Ok(Readiness::Ready(()));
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
            for component in group {
                member
                    .until_healthy(*component, || {
                        processes.iter().try_for_each(|(process, name)| ensure_running(process, name))
                    })
                    .await?;
            }
        }
        self.set_spec(object, "providerID", &format!("local://{}", object.name()).into()).await?;
        Ok(Readiness::Ready(()))
    }

    /// All that a machine needs before it can start, or what it is waiting for.
    fn member(&self, object: &Object, folder: PathBuf, seen: &Seen) -> Result<Readiness<Member>> {
        let waiting = |reason: String| Ok(Readiness::Pending(reason));
        let Some(machine) = owner(object, "Machine", seen) else { return waiting("no Machine owns it".into()) };
        let Some(cluster) =
            cluster_of(machine, seen).filter(|cluster| !capi::is_paused(cluster) && !cluster.is_deleting())
        else {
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
        let [authority, data] = [&format!("{}-ca", cluster.name()), machine.text("/spec/bootstrap/dataSecretName")]
            .map(|name| ObjectId::secret(object.namespace(), name));
        let (Some(authority), Some(data)) = (seen.get(&authority), seen.get(&data)) else {
            return waiting(format!("it needs {authority} and {data}"));
        };
        files::write_private(&folder.join("bootstrap-data"), data.secret_value("value").unwrap_or_default())?;
        Ok(Readiness::Ready(Member {
            name: object.name().into(),
            folder,
            ports,
            peers: layout.members.iter().map(|(name, ports)| (name.clone(), ports.etcd_peer)).collect(),
            purpose: Purpose::Workload { service_network: local_cluster.text("/spec/serviceNetwork").into() },
            programs: self.programs.clone(),
            trust: layout.trust(
                authority.key_pair().with_context(|| format!("{} needs tls.crt and tls.key", authority.id()))?,
            )?,
        }))
    }
}
