//! What the controllers of platform `local` share.

use std::{collections::HashSet, path::PathBuf, sync::Mutex};

use anyhow::Result;
use serde_json::{Value, json};

use super::api::{LOCAL_MACHINE, LocalStatus, is_worker};
use crate::{
    controlplane::LOOPBACK,
    k8s::Client,
    manifest::{Object, ObjectId, status::Readiness},
    platforms::controller::{Intent, Writer, condition},
    repository::programs::{ProgramSources, Programs},
};

const FINALIZER: &str = "ctl.cluster.x-k8s.io/local";

pub struct Controllers {
    pub(super) client: Client,
    pub(super) writer: Writer,
    /// Holds the cluster's keys, data and logs. Its path also identifies the processes.
    pub(super) folder: PathBuf,
    pub(super) programs: Programs,
    /// For those of the nodes.
    pub(super) sources: ProgramSources,
    pub(super) intent: Intent,
    /// What failed in this run is left for the next run, so that its failure stays to be read.
    pub(super) failed: Mutex<HashSet<ObjectId>>,
    pub(super) host_is_connected: tokio::sync::OnceCell<()>,
}

impl Controllers {
    pub fn new(client: Client, folder: PathBuf, programs: Programs, sources: ProgramSources, intent: Intent) -> Self {
        let writer = Writer { client: client.clone(), finalizer: FINALIZER };
        Self {
            client,
            writer,
            folder,
            programs,
            sources,
            intent,
            failed: Mutex::default(),
            host_is_connected: Default::default(),
        }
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
        self.writer.set_status(object, status).await
    }

    pub(super) async fn report_pending(&self, object: &Object, reason: &str) -> Result<()> {
        self.report(object, &Ok(Readiness::Pending(reason.into()))).await
    }
}
