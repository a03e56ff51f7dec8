//! The built-in core: reconciles `Cluster` and `Machine` by the v1beta2 contract.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Controllers, status::condition, workers};
use crate::{
    capi,
    k8s::Seen,
    manifest::{Object, references, status},
};

pub fn infrastructure_of<'a>(object: &Object, seen: &'a Seen) -> Option<&'a Object> {
    seen.get(&capi::referent(object, "/spec/infrastructureRef")?)
}

pub fn cluster_of<'a>(machine: &Object, seen: &'a Seen) -> Option<&'a Object> {
    seen.get(&capi::cluster_id(machine.namespace(), machine.text("/spec/clusterName")))
}

impl Controllers {
    pub(super) async fn reconcile_cluster(&self, cluster: &Object, seen: &Seen) -> Result<()> {
        let is_ours = |machine: &&Object| cluster_of(machine, seen).is_some_and(|owner| owner.id() == cluster.id());
        let machines: Vec<&Object> = seen.of_kind("Machine").filter(is_ours).collect();
        self.reconcile_owner(cluster, &machines, "controlPlaneEndpoint", capi::is_paused(cluster), seen).await
    }

    pub(super) async fn reconcile_machine(&self, machine: &Object, seen: &Seen) -> Result<()> {
        let cluster = cluster_of(machine, seen);
        if let Some(cluster) = cluster.filter(|_| !machine.is_deleting()) {
            self.adopt(machine, cluster).await?;
        }
        let is_paused = capi::is_paused(machine) || cluster.is_some_and(capi::is_paused);
        self.reconcile_owner(machine, &[], "providerID", is_paused, seen).await
    }

    /// Both kinds own an infrastructure object, copy one field of its spec once it is ready, and mirror its state.
    async fn reconcile_owner(
        &self,
        object: &Object,
        dependants: &[&Object],
        copied: &str,
        is_paused: bool,
        seen: &Seen,
    ) -> Result<()> {
        let infrastructure = infrastructure_of(object, seen);
        if !object.is_deleting() {
            self.hold(object, true).await?;
        }
        if is_paused {
            return self.set_status(object, status_of(object, infrastructure, is_paused)).await;
        }
        if object.is_deleting() {
            let next = if dependants.is_empty() { infrastructure.as_slice() } else { dependants };
            if next.is_empty() {
                return self.hold(object, false).await;
            }
            for doomed in next.iter().filter(|doomed| !doomed.is_deleting()) {
                self.client.delete(&doomed.id()).await?;
            }
        } else if let Some(infrastructure) = infrastructure {
            self.adopt(infrastructure, object).await?;
            if is_provisioned(infrastructure) {
                self.set_spec(object, copied, &infrastructure["spec"][copied]).await?;
            }
        }
        self.set_status(object, status_of(object, infrastructure, is_paused)).await
    }
}

fn is_provisioned(infrastructure: &Object) -> bool {
    infrastructure.flag("/status/initialization/provisioned")
}

fn status_of(object: &Object, infrastructure: Option<&Object>, is_paused: bool) -> Value {
    let provisioned = infrastructure.is_some_and(is_provisioned) || capi::infrastructure_ready(object);
    let worker = infrastructure.filter(|infrastructure| workers::is_worker(infrastructure));
    let node = worker.and_then(|worker| worker.pointer("/status/node"));
    let phase = match (object.is_deleting(), provisioned) {
        (true, _) => "Deleting",
        _ if node.is_some() => "Running",
        // It may have been up before a reboot, but only says what its node is once that runs again.
        _ if worker.is_some() => "Provisioning",
        (_, true) => "Provisioned",
        _ => "Provisioning",
    };
    let ready = match infrastructure.map(|infrastructure| status::condition(infrastructure, "Ready")) {
        Some(Some(ready)) => condition("InfrastructureReady", ready.is_true(), ready.reason, ready.message),
        Some(None) => condition("InfrastructureReady", false, "NotReported", ""),
        None => condition("InfrastructureReady", false, "ObjectDoesNotExist", ""),
    };
    let paused = condition("Paused", is_paused, if is_paused { "Paused" } else { "NotPaused" }, "");
    let mut status = json!({"phase": phase, "initialization": {"infrastructureProvisioned": provisioned}, "conditions": [ready, paused]});
    if let Some(reported) = infrastructure.map(|infrastructure| &infrastructure["status"]) {
        if reported["addresses"].is_array() {
            status["addresses"] = reported["addresses"].clone();
        }
        if let Some(node) = node {
            let is_ready = node["ready"] == true;
            let reason = if is_ready { "NodeReady" } else { "NodeNotReady" };
            let ready = condition("NodeReady", is_ready, reason, node["message"].as_str().unwrap_or_default());
            references::list(&mut status["conditions"]).push(ready);
            (status["nodeRef"], status["revision"]) = (json!({"name": node["name"]}), reported["revision"].clone());
        }
        if reported["failureMessage"].is_string() {
            status["deprecated"] = json!({"v1beta1": {"failureMessage": reported["failureMessage"]}});
        }
    }
    status
}
