//! The writes that every built-in controller makes. None is sent if it would change nothing.

use anyhow::Result;
use serde_json::{Value, json};

use super::Controllers;
use crate::manifest::Object;

const FINALIZER: &str = "ctl.cluster.x-k8s.io/local";

pub fn condition(kind: &str, holds: bool, reason: &str, message: &str) -> Value {
    json!({"type": kind, "status": if holds { "True" } else { "False" }, "reason": reason, "message": message})
}

impl Controllers {
    pub(super) async fn set_status(&self, object: &Object, status: Value) -> Result<()> {
        let mut update = Object::new(object.api_version(), object.kind(), object.namespace(), object.name());
        update.set(&["status"], status);
        for condition in update.items_mut("/status/conditions") {
            let is_same = |old: &&Value| old["type"] == condition["type"] && old["status"] == condition["status"];
            let since =
                object.items("/status/conditions").iter().find(is_same).map(|old| old["lastTransitionTime"].clone());
            condition["lastTransitionTime"] = since.unwrap_or_else(|| format!("{:.0}", jiff::Timestamp::now()).into());
        }
        if update["status"] != object["status"] {
            self.client.apply_status(&update).await?;
        }
        Ok(())
    }

    pub(super) async fn set_spec(&self, object: &Object, key: &str, value: &Value) -> Result<()> {
        if object["spec"][key] != *value {
            self.client.patch(&object.id(), &json!({"spec": {key: value}})).await?;
        }
        Ok(())
    }

    /// Adds or removes our finalizer.
    pub(super) async fn hold(&self, object: &Object, held: bool) -> Result<()> {
        let mut finalizers = object.finalizers();
        if finalizers.contains(&FINALIZER) != held {
            finalizers.retain(|name| *name != FINALIZER);
            finalizers.extend(held.then_some(FINALIZER));
            // The version keeps a stale copy from dropping somebody else's finalizer.
            let metadata =
                json!({"finalizers": finalizers, "resourceVersion": object.text("/metadata/resourceVersion")});
            self.client.patch(&object.id(), &json!({"metadata": metadata})).await?;
        }
        Ok(())
    }

    pub(super) async fn adopt(&self, object: &Object, owner: &Object) -> Result<()> {
        if object.items("/metadata/ownerReferences").is_empty() {
            self.client.patch(&object.id(), &json!({"metadata": {"ownerReferences": [owner.as_owner()]}})).await?;
        }
        Ok(())
    }
}
