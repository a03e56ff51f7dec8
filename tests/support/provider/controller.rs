//! What core, a cloud's provider and the garbage collector do to a Cluster and its parts.

use std::{
    sync::{Arc, Mutex},
    time::Instant,
};

use ctl::{
    capi::{self, Contract},
    k8s::{ApiError, Client, Snapshot},
    manifest::{Object, ObjectId},
};
use serde_json::{Value, json};

use super::{super::set_status, Cloud, FINALIZER, KINDS, Script, rollout};
use crate::support::DeleteByName;

pub const OWNERS: &str = "/metadata/ownerReferences";

pub struct Controller {
    pub client: Client,
    pub contract: Contract,
    pub readied: Arc<Mutex<Vec<Instant>>>,
}

impl Controller {
    /// `seen` may lag behind the last pass's writes, so each write must be harmless when it is repeated.
    pub async fn pass(&self, seen: &Snapshot, script: Script) -> Result<(), ApiError> {
        self.collect_garbage(seen).await?;
        for cluster in seen.of_kind("Cluster") {
            if !cluster.is_deleting() {
                self.reconcile(cluster, seen, script).await?;
            } else if script.deletes {
                self.tear_down(cluster, seen).await?;
            }
        }
        Ok(())
    }

    async fn reconcile(&self, cluster: &Object, seen: &Snapshot, script: Script) -> Result<(), ApiError> {
        if cluster.finalizers().is_empty() {
            let endpoint = json!({"host": "127.0.0.1", "port": 9});
            let patch = json!({"metadata": {"finalizers": [FINALIZER]}, "spec": {"controlPlaneEndpoint": endpoint}});
            self.client.patch(&cluster.id(), &patch).await?;
        }
        self.report(cluster, script.infrastructure).await?;

        if script.machines == Cloud::Works {
            let control_plane = referent(cluster, "/spec/controlPlaneRef", seen);
            let control_plane = control_plane.filter(|object| object.kind() == "FakeControlPlane");
            for group in control_plane.into_iter().chain(members(cluster, "MachineDeployment", seen)) {
                if !group.is_deleting() {
                    self.roll_out(cluster, group, seen).await?;
                }
            }
        }
        // One with no spec is a test's own, and so is its status.
        for machine in members(cluster, "Machine", seen).filter(|machine| machine.has("/spec")) {
            let is_held = script.holds.is_some_and(|group| rollout::is_made_by(machine, group));
            let cloud = if is_held && !rollout::is_up(machine) { Cloud::Stalls } else { script.machines };
            self.report(machine, cloud).await?;
        }
        Ok(())
    }

    /// In core's order: the workers, the control plane, the infrastructure, and the templates that no other owns.
    async fn tear_down(&self, cluster: &Object, seen: &Snapshot) -> Result<(), ApiError> {
        let mut parts = Vec::new();
        for kind in ["MachineDeployment", "MachineSet"] {
            parts.extend(members(cluster, kind, seen));
        }
        parts.extend(referent(cluster, "/spec/controlPlaneRef", seen));
        for machine in members(cluster, "Machine", seen) {
            parts.extend(referent(machine, "/spec/infrastructureRef", seen));
            parts.push(machine);
        }
        parts.extend(referent(cluster, "/spec/infrastructureRef", seen));
        let is_only_ours = |template: &&Object| template.items(OWNERS) == [cluster.as_owner()];
        parts.extend(seen.of_kind("FakeMachineTemplate").filter(is_only_ours));
        for part in parts {
            self.client.delete(&part.id()).await?;
        }
        self.client.patch(&cluster.id(), &json!({"metadata": {"finalizers": null}})).await
    }

    /// The server's own collector can take half a minute to learn of new kinds.
    async fn collect_garbage(&self, seen: &Snapshot) -> Result<(), ApiError> {
        for object in seen.all().filter(|object| !object.items(OWNERS).is_empty() && !object.is_deleting()) {
            let mut is_orphan = true;
            for owner in object.items(OWNERS) {
                is_orphan = is_orphan && self.is_gone(owner, object.namespace(), seen).await?;
            }
            if is_orphan {
                self.client.delete_unchanged(object).await?;
            }
        }
        Ok(())
    }

    async fn is_gone(&self, owner: &Value, namespace: &str, seen: &Snapshot) -> Result<bool, ApiError> {
        let Some((group, kind)) = KINDS.iter().find(|(_, kind)| owner["kind"] == *kind) else { return Ok(false) };
        let id = ObjectId::new(group, kind, namespace, owner["name"].as_str().unwrap());
        let is_the_owner = |object: &Object| object["metadata"]["uid"] == owner["uid"];
        // The watch of the owner's kind may be behind that of its dependant's.
        Ok(!seen.get(&id).is_some_and(is_the_owner) && !self.client.get(&id).await?.as_ref().is_some_and(is_the_owner))
    }

    pub async fn add_owner(&self, object: &Object, owner: Value) -> Result<(), ApiError> {
        let mut owners = object.items(OWNERS).to_vec();
        if owners.iter().any(|known| known["uid"] == owner["uid"]) {
            return Ok(());
        }
        owners.push(owner);
        self.client.patch(&object.id(), &json!({"metadata": {"ownerReferences": owners}})).await
    }

    async fn report(&self, object: &Object, cloud: Cloud) -> Result<(), ApiError> {
        let message = format!("the cloud refused {}", object.name());
        let status: Value = match (cloud, self.contract) {
            (Cloud::Works, contract) => {
                let mut status =
                    json!({"phase": "Provisioned", "addresses": [{"type": "InternalIP", "address": "192.0.2.7"}]});
                match contract {
                    Contract::V1beta1 => status["infrastructureReady"] = true.into(),
                    Contract::V1beta2 => status["initialization"] = json!({"infrastructureProvisioned": true}),
                }
                status
            }
            (Cloud::Stalls, _) => {
                let condition = json!({"type": "InfrastructureReady", "status": "False", "reason": "QuotaPending", "message": "no quota yet"});
                json!({"phase": "Provisioning", "conditions": [condition]})
            }
            (Cloud::Fails, Contract::V1beta1) => {
                json!({"phase": "Failed", "failureReason": "CreateError", "failureMessage": message})
            }
            (Cloud::Fails, Contract::V1beta2) => {
                json!({"phase": "Provisioning", "deprecated": {"v1beta1": {"failureReason": "CreateError", "failureMessage": message}}})
            }
        };
        if object["status"] != status {
            self.readied.lock().unwrap().extend((cloud == Cloud::Works).then(Instant::now));
            set_status(&self.client, object, status).await?;
        }
        Ok(())
    }
}

fn referent<'a>(object: &Object, pointer: &str, seen: &'a Snapshot) -> Option<&'a Object> {
    seen.get(&capi::referent(object, pointer)?)
}

/// Core's webhooks, which do not run here, would copy `spec.clusterName` to the label.
fn members<'a>(cluster: &'a Object, kind: &'a str, seen: &'a Snapshot) -> impl Iterator<Item = &'a Object> {
    seen.of_kind(kind)
        .filter(|object| object.label(capi::CLUSTER_NAME).unwrap_or(object.text("/spec/clusterName")) == cluster.name())
}
