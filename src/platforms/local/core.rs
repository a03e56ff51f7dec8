//! The built-in core: reconciles `Cluster` and `Machine` by the v1beta2 contract.

use anyhow::Result;
use serde_json::{Value, json};

use super::{
    api::{LocalStatus, cluster_of, infrastructure_of, is_worker},
    controllers::Controllers,
};
use crate::{
    capi, inventory,
    k8s::Snapshot,
    manifest::{Object, status, status::new_condition},
};

impl Controllers {
    pub(super) async fn reconcile_cluster(&self, cluster: &Object, seen: &Snapshot) -> Result<()> {
        let mut machines = Vec::new();
        for machine in seen.of_kind("Machine") {
            if cluster_of(machine, seen).is_some_and(|owner| owner.id() == cluster.id()) {
                machines.push(machine);
            }
        }
        self.reconcile_owner(cluster, &machines, "controlPlaneEndpoint", seen).await
    }

    pub(super) async fn reconcile_machine(&self, machine: &Object, seen: &Snapshot) -> Result<()> {
        if let Some(cluster) = cluster_of(machine, seen)
            && !machine.is_deleting()
        {
            self.writer.set_owner(machine, cluster).await?;
        }
        self.reconcile_owner(machine, &[], "providerID", seen).await
    }

    /// Both kinds own an infrastructure object, copy one field of its spec once it is ready, and mirror its state.
    async fn reconcile_owner(
        &self,
        object: &Object,
        dependants: &[&Object],
        copied: &str,
        seen: &Snapshot,
    ) -> Result<()> {
        let infrastructure = infrastructure_of(object, seen);
        self.writer.add_finalizer(object).await?;
        if is_paused(object, seen) {
            return self.writer.set_status(object, status_of(object, seen)).await;
        }
        if object.is_deleting() {
            let next = if dependants.is_empty() { infrastructure.as_slice() } else { dependants };
            if next.is_empty() {
                return self.writer.remove_finalizer(object).await;
            }
            for doomed in next.iter().filter(|doomed| !doomed.is_deleting()) {
                inventory::prune_one(&self.client, doomed).await?;
            }
        } else if let Some(infrastructure) = infrastructure {
            self.writer.set_owner(infrastructure, object).await?;
            if LocalStatus::of(infrastructure).is_provisioned() {
                self.writer.set_spec(object, copied, &infrastructure["spec"][copied]).await?;
            }
        }
        self.writer.set_status(object, status_of(object, seen)).await
    }
}

fn is_paused(object: &Object, seen: &Snapshot) -> bool {
    capi::is_paused(object) || object.kind() == "Machine" && cluster_of(object, seen).is_some_and(capi::is_paused)
}

fn status_of(object: &Object, seen: &Snapshot) -> Value {
    let infrastructure = infrastructure_of(object, seen);
    let reported = infrastructure.map(LocalStatus::of).unwrap_or_default();
    let provisioned = reported.is_provisioned() || capi::infrastructure_ready(object);
    let phase = match reported.node {
        _ if object.is_deleting() => "Deleting",
        Some(_) => "Running",
        // A worker may have been up before a reboot, but only says what its node is once that runs again.
        None if provisioned && !infrastructure.is_some_and(is_worker) => "Provisioned",
        None => "Provisioning",
    };
    let (is_ready, reason, message) = match infrastructure.map(|found| status::condition(found, "Ready")) {
        Some(Some(ready)) => (ready.is_true(), ready.reason, ready.message),
        Some(None) => (false, "NotReported", ""),
        None => (false, "ObjectDoesNotExist", ""),
    };
    let is_paused = is_paused(object, seen);
    let mut conditions = vec![
        new_condition(object, "InfrastructureReady", is_ready, reason, message),
        new_condition(object, "Paused", is_paused, if is_paused { "Paused" } else { "NotPaused" }, ""),
    ];
    let mut status = json!({"phase": phase, "initialization": {"infrastructureProvisioned": provisioned}});
    let is_available = is_ready && reported.node.as_ref().is_none_or(|node| node.ready);
    if object.kind() == "Machine" {
        for kind in ["Ready", "Available"] {
            let reason = format!("{}{kind}", if is_available { "" } else { "Not" });
            conditions.push(new_condition(object, kind, is_available, &reason, message));
        }
        // `provision` replaces an outdated machine itself.
        conditions.push(new_condition(object, "UpToDate", true, "UpToDate", ""));
    }
    if !reported.contract.addresses.is_empty() {
        status["addresses"] = json!(reported.contract.addresses);
    }
    if let Some(node) = reported.node {
        let reason = if node.ready { "NodeReady" } else { "NodeNotReady" };
        conditions.push(new_condition(object, "NodeReady", node.ready, reason, &node.message));
        status["nodeRef"] = json!({"name": node.name});
        status["revision"] = json!(reported.revision);
    }
    if let Some(message) = reported.failure_message {
        status["deprecated"] = json!({"v1beta1": {"failureMessage": message}});
    }
    status["conditions"] = json!(conditions);
    status
}
