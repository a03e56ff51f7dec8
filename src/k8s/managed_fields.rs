//! Taking over the fields that clusterctl wrote.
//!
//! Server-side apply removes a dropped field only if we own it. Without this, a webhook that a new release no longer
//! serves would stay in its configuration and refuse every object.

use serde_json::{Value, json};

use super::{ApiError, Client};
use crate::manifest::Object;

impl Client {
    pub async fn take_over(&self, live: &Object) -> Result<(), ApiError> {
        match taken_over(live.items("/metadata/managedFields")) {
            Some(entries) => self.patch(&live.id(), &json!({"metadata": {"managedFields": entries}})).await,
            None => Ok(()),
        }
    }
}

fn taken_over(entries: &[Value]) -> Option<Vec<Value>> {
    let is_theirs = |entry: &Value| entry["manager"] == "clusterctl" && entry["subresource"].is_null();
    let is_ours = |entry: &Value| entry["manager"] == "ctl" && entry["operation"] == "Apply";
    let mut united = entries.iter().find(|entry| is_theirs(entry))?.clone();
    (united["manager"], united["operation"]) = ("ctl".into(), "Apply".into());
    let (merged, mut kept): (Vec<Value>, Vec<Value>) =
        entries.iter().cloned().partition(|entry| is_theirs(entry) || is_ours(entry));
    merged.iter().for_each(|entry| json_patch::merge(&mut united["fieldsV1"], &entry["fieldsV1"]));
    kept.push(united);
    Some(kept)
}
