//! What the controllers of platform `local` share.

use std::{collections::HashSet, path::PathBuf, sync::Mutex};

use anyhow::Result;

use super::api::{LOCAL_MACHINE, LocalStatus, is_worker};
use crate::{
    capi::Address,
    controlplane::LOOPBACK,
    k8s::Client,
    manifest::{
        Object, ObjectId,
        status::{Readiness, new_condition},
    },
    platforms::controller::{Intent, Writer},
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
    pub(super) async fn report(&self, object: &Object, outcome: &Result<Readiness<LocalStatus>>) -> Result<()> {
        let provisioned = matches!(outcome, Ok(Readiness::Ready(_))) || LocalStatus::of(object).is_provisioned();
        let mut status = LocalStatus::default();
        let ready = match outcome {
            Ok(Readiness::Ready(reported)) => {
                status = reported.clone();
                new_condition(object, "Ready", true, "Running", "")
            }
            Ok(Readiness::Pending(reason)) => new_condition(object, "Ready", false, "Waiting", reason),
            Err(error) => {
                status.failure_message = Some(format!("{error:#}"));
                new_condition(object, "Ready", false, "StartFailed", "")
            }
        };
        status.contract.conditions = vec![ready];
        status.contract.initialization.provisioned = provisioned;
        if provisioned && object.kind() == LOCAL_MACHINE && !is_worker(object) {
            status.contract.addresses = vec![Address::internal_ip(LOOPBACK)];
        }
        self.writer.set_status(object, status).await
    }

    pub(super) async fn report_pending(&self, object: &Object, reason: &str) -> Result<()> {
        self.report(object, &Ok(Readiness::Pending(reason.into()))).await
    }
}
