//! What the built-in controllers share: their loop, and the writes that they all make.

use std::{collections::HashSet, convert::Infallible, sync::Arc, time::Duration};

use anyhow::Result;
use futures::{StreamExt, stream::FuturesUnordered};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use serde::{Deserialize, Serialize};

use crate::{
    capi,
    capi::Address,
    k8s::{Client, Query, Snapshot},
    manifest::{MergePatch, Object, ObjectId},
    report,
};

pub const INFRASTRUCTURE_GROUP: &str = "infrastructure.cluster.x-k8s.io";
/// A label on a Machine of no MachineDeployment, with its pool's name.
pub const POOL: &str = "ctl.cluster.x-k8s.io/pool";
/// Finds a process that has died, and tries a failed write again. It costs no request when all is well.
const RESYNC: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    /// Start whatever is not running.
    Run,
    /// Only act on deletions, so that a teardown does not first start what it will stop.
    Remove,
}

pub trait Controller {
    /// An error is tried again.
    fn reconcile(&self, object: &Object, seen: &Snapshot) -> impl Future<Output = Result<()>> + Send;
}

pub async fn reconcile(controller: &impl Controller, object: &Object, seen: &Snapshot) {
    if let Err(error) = controller.reconcile(object, seen).await {
        report::debug(format!("will reconcile {} again: {error:#}", object.id()));
    }
}

/// Reconciles each object of these kinds after any change, and none twice at once.
pub async fn run(
    controller: &impl Controller,
    client: &Client,
    queries: Vec<Query>,
    kinds: &[&str],
) -> Result<Infallible> {
    let mut view = client.view(queries);
    let mut running = FuturesUnordered::new();
    let mut busy = HashSet::new();
    // The objects that have been reconciled against what is now in view.
    let mut current = HashSet::new();
    loop {
        let seen = Arc::new(view.current().await?.clone());
        for kind in kinds {
            for object in seen.of_kind(kind) {
                if !busy.contains(&object.id()) && current.insert(object.id()) {
                    busy.insert(object.id());
                    let object = object.clone();
                    let seen = seen.clone();
                    running.push(async move {
                        reconcile(controller, &object, &seen).await;
                        object.id()
                    });
                }
            }
        }
        tokio::select! {
            changed = view.changed() => {
                changed?;
                current.clear();
            }
            Some(id) = running.next() => drop(busy.remove(&id)),
            () = tokio::time::sleep(RESYNC) => current.clear(),
        }
    }
}

pub fn owner<'a>(object: &Object, kind: &str, seen: &'a Snapshot) -> Option<&'a Object> {
    let reference = object.owners().find(|reference| reference.kind == kind)?;
    seen.get(&ObjectId::new(capi::GROUP, kind, object.namespace(), &reference.name))
}

/// What Cluster API's contract asks of the status of any infrastructure object.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct InfrastructureStatus {
    pub initialization: Initialization,
    pub conditions: Vec<Condition>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub addresses: Vec<Address>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Initialization {
    pub provisioned: bool,
}

/// It sends no write that would change nothing.
pub struct Writer {
    pub client: Client,
    pub finalizer: &'static str,
}

impl Writer {
    pub async fn set_status(&self, object: &Object, status: impl Serialize) -> Result<()> {
        let status = serde_json::to_value(status)?;
        if status != object["status"] {
            self.client.apply_status(object, status).await?;
        }
        Ok(())
    }

    pub async fn set_spec(&self, object: &Object, key: &str, value: impl Serialize) -> Result<()> {
        let value = serde_json::to_value(value)?;
        if object["spec"][key] != value {
            self.client.set_field(&object.id(), &["spec", key], &value).await?;
        }
        Ok(())
    }

    /// Keeps our finalizer on an object that lives.
    pub async fn add_finalizer(&self, object: &Object) -> Result<()> {
        if object.is_deleting() || object.finalizers().contains(&self.finalizer) {
            return Ok(());
        }
        self.set_finalizers(object, [object.finalizers(), vec![self.finalizer]].concat()).await
    }

    pub async fn remove_finalizer(&self, object: &Object) -> Result<()> {
        self.set_finalizers(object, object.finalizers().into_iter().filter(|name| *name != self.finalizer).collect())
            .await
    }

    async fn set_finalizers(&self, object: &Object, finalizers: Vec<&str>) -> Result<()> {
        if finalizers != object.finalizers() {
            self.client.patch(&object.id(), &MergePatch::finalizers(object, &finalizers)).await?;
        }
        Ok(())
    }

    pub async fn set_owner(&self, object: &Object, owner: &Object) -> Result<()> {
        if object.owners().next().is_none() {
            self.client.set_field(&object.id(), &["metadata", "ownerReferences"], &[owner.as_owner()]).await?;
        }
        Ok(())
    }
}
