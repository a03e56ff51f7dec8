//! What the built-in controllers share, and the writes that they all make. None is sent if it would change nothing.

use std::{collections::HashSet, path::PathBuf, sync::Mutex};

use anyhow::Result;
use serde_json::{Value, json};

use super::api::{LOCAL_MACHINE, LocalStatus, is_worker};
use crate::{
    controlplane::LOOPBACK,
    k8s::Client,
    manifest::{
        Object, ObjectId,
        status::{self, Readiness},
    },
    repository::programs::Programs,
};

const FINALIZER: &str = "ctl.cluster.x-k8s.io/local";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    /// Start whatever is not running.
    Run,
    /// Only act on deletions, so that a teardown does not first start what it will stop.
    Remove,
}

pub struct Controllers {
    pub(super) client: Client,
    /// Holds the cluster's keys, data and logs. Its path also identifies the processes.
    pub(super) folder: PathBuf,
    pub(super) programs: Programs,
    pub(super) intent: Intent,
    /// What failed in this run is left for the next run, so that its failure stays to be read.
    pub(super) failed: Mutex<HashSet<ObjectId>>,
    pub(super) host_is_connected: tokio::sync::OnceCell<()>,
}

/// It keeps the time of the object's last one, if that has the same status.
pub fn condition(object: &Object, kind: &str, holds: bool, reason: &str, message: &str) -> Value {
    let status = if holds { "True" } else { "False" };
    let since = status::condition(object, kind).filter(|last| last.status == status).map(|last| last.since.into());
    let since: String = since.unwrap_or_else(|| format!("{:.0}", jiff::Timestamp::now()));
    json!({"type": kind, "status": status, "reason": reason, "message": message, "lastTransitionTime": since})
}

impl Controllers {
    pub fn new(client: Client, folder: PathBuf, programs: Programs, intent: Intent) -> Self {
        Self { client, folder, programs, intent, failed: Mutex::default(), host_is_connected: Default::default() }
    }

    pub(super) fn machine_folder(&self, machine: &Object) -> PathBuf {
        self.folder.join("machines").join(machine.name())
    }

    /// Sets the status of an infrastructure object. One that is ready may bring further fields.
    pub(super) async fn report(&self, object: &Object, outcome: &Result<Readiness<Value>>) -> Result<()> {
        let provisioned =
            matches!(outcome, Ok(Readiness::Ready(_))) || LocalStatus::of(object).initialization.provisioned;
        let (ready, fields) = match outcome {
            Ok(Readiness::Ready(fields)) => (condition(object, "Ready", true, "Running", ""), fields.clone()),
            Ok(Readiness::Pending(reason)) => (condition(object, "Ready", false, "Waiting", reason), json!({})),
            Err(error) => {
                (condition(object, "Ready", false, "StartFailed", ""), json!({"failureMessage": format!("{error:#}")}))
            }
        };
        let mut status = json!({"initialization": {"provisioned": provisioned}, "conditions": [ready]});
        if provisioned && object.kind() == LOCAL_MACHINE && !is_worker(object) {
            status["addresses"] = json!([{"type": "InternalIP", "address": LOOPBACK}]);
        }
        json_patch::merge(&mut status, &fields);
        self.set_status(object, status).await
    }

    pub(super) async fn report_pending(&self, object: &Object, reason: &str) -> Result<()> {
        self.report(object, &Ok(Readiness::Pending(reason.into()))).await
    }

    pub(super) async fn set_status(&self, object: &Object, status: Value) -> Result<()> {
        if status != object["status"] {
            self.client.apply_status(object, status).await?;
        }
        Ok(())
    }

    pub(super) async fn set_spec(&self, object: &Object, key: &str, value: &Value) -> Result<()> {
        if object["spec"][key] != *value {
            self.client.patch(&object.id(), &json!({"spec": {key: value}})).await?;
        }
        Ok(())
    }

    /// Keeps our finalizer on an object that lives.
    pub(super) async fn add_finalizer(&self, object: &Object) -> Result<()> {
        if object.is_deleting() || object.finalizers().contains(&FINALIZER) {
            return Ok(());
        }
        self.set_finalizers(object, [object.finalizers(), vec![FINALIZER]].concat()).await
    }

    pub(super) async fn remove_finalizer(&self, object: &Object) -> Result<()> {
        self.set_finalizers(object, object.finalizers().into_iter().filter(|name| *name != FINALIZER).collect()).await
    }

    async fn set_finalizers(&self, object: &Object, finalizers: Vec<&str>) -> Result<()> {
        if finalizers != object.finalizers() {
            // The version keeps a stale copy from dropping somebody else's finalizer.
            let metadata = json!({"finalizers": finalizers, "resourceVersion": object["metadata"]["resourceVersion"]});
            self.client.patch(&object.id(), &json!({"metadata": metadata})).await?;
        }
        Ok(())
    }

    pub(super) async fn set_owner(&self, object: &Object, owner: &Object) -> Result<()> {
        if object.owners().next().is_none() {
            self.client.patch(&object.id(), &json!({"metadata": {"ownerReferences": [owner.as_owner()]}})).await?;
        }
        Ok(())
    }
}
