//! Platform `local`: a small infrastructure provider, and a core that knows only `Cluster` and `Machine`.
//!
//! Both run inside `ctl`, against the embedded plane. Provisioning sees only the objects that they reconcile.

pub mod balancer;
mod core;
mod infrastructure;
mod layout;
mod runner;
mod status;
pub mod template;
pub mod workers;

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::Mutex,
};

use anyhow::Result;

pub use self::runner::{start, until_running};
use crate::{
    k8s::Client,
    manifest::{self, Object},
    process::Detached,
    repository::programs::Programs,
};

const INFRASTRUCTURE_GROUP: &str = "infrastructure.cluster.x-k8s.io";
const LOCAL_CLUSTER: &str = "LocalCluster";
const LOCAL_MACHINE: &str = "LocalMachine";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    /// Start whatever is not running.
    Run,
    /// Only act on deletions, so that a teardown does not first start what it will stop.
    Remove,
}

pub struct Controllers {
    client: Client,
    /// Holds the cluster's keys, data and logs. Its path also identifies the processes.
    folder: PathBuf,
    programs: Programs,
    intent: Intent,
    /// What failed in this run is left for the next run, so that its failure stays to be read.
    failed: Mutex<HashSet<manifest::ObjectId>>,
    host_is_connected: tokio::sync::OnceCell<()>,
}

impl Controllers {
    pub fn new(client: Client, folder: PathBuf, programs: Programs, intent: Intent) -> Self {
        Self { client, folder, programs, intent, failed: Mutex::default(), host_is_connected: Default::default() }
    }
}

/// Whether a worker Machine has yet to take up its latest image archives.
pub fn is_outdated(machine: &Object) -> bool {
    machine.annotation(template::REVISION).is_some_and(|wanted| wanted != machine.text("/status/revision"))
}

/// A local control plane is only processes.
pub fn never_has_node(machine: &Object) -> bool {
    machine.text("/spec/infrastructureRef/kind") == LOCAL_MACHINE && machine.label(crate::capi::CONTROL_PLANE).is_some()
}

fn crds() -> Result<Vec<Object>> {
    let core = manifest::parse(include_str!("../../../manifests/local/core.yaml"))?;
    Ok([core, manifest::parse(include_str!("../../../manifests/local/infrastructure.yaml"))?].concat())
}

/// Stops the processes that belong to `folder` and deletes it. Says whether any were running.
pub async fn remove(folder: &Path) -> Result<bool> {
    let stopped = stop(folder).await?;
    crate::files::remove(folder)?;
    Ok(stopped)
}

/// Keeps the data. Says whether any process was running.
pub async fn stop(folder: &Path) -> Result<bool> {
    let stopped = Detached::stop_under(folder).await?;
    workers::remove_network(folder).await.map(|()| stopped)
}
