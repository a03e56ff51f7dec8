//! What a write would change, as a unified diff with no Secret's value in it.

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use super::{Cause, Client, FINGERPRINT};
use crate::{
    manifest::{Object, ObjectId},
    secrets, yaml,
};

#[derive(Serialize)]
pub struct Difference {
    pub object: ObjectId,
    pub action: &'static str,
    pub diff: String,
}

impl Difference {
    /// `None` if the two say the same.
    pub fn between(before: Option<&Object>, after: Option<&Object>) -> Result<Option<Self>> {
        let (object, action) = match (before, after) {
            (Some(before), Some(_)) => (before.id(), "update"),
            (Some(before), None) => (before.id(), "delete"),
            (None, Some(after)) => (after.id(), "create"),
            (None, None) => return Ok(None),
        };
        let old = before.map(|before| shown(before, None)).transpose()?.unwrap_or_default();
        let new = after.map(|after| shown(after, before)).transpose()?.unwrap_or_default();
        if old == new {
            return Ok(None);
        }
        let (from, to) = (format!("{object} (live)"), format!("{object} ({action})"));
        let diff = similar::TextDiff::from_lines(&old, &new).unified_diff().header(&from, &to).to_string();
        Ok(Some(Self { object, action, diff: secrets::redact(&diff) }))
    }
}

fn shown(object: &Object, before: Option<&Object>) -> Result<String> {
    object.mark_secret_values();
    let mut object = object.without_server_fields();
    object.remove("/metadata/annotations", FINGERPRINT);
    if object.is("", "Secret") {
        object.remove("/metadata/annotations", "kubectl.kubernetes.io/last-applied-configuration");
        for field in ["data", "stringData"] {
            for (key, value) in object.value_mut().get_mut(field).and_then(Value::as_object_mut).into_iter().flatten() {
                let is_changed =
                    before.is_some_and(|before| !before[field][key].is_null() && before[field][key] != *value);
                *value = if is_changed { format!("{} (changed)", secrets::MASK) } else { secrets::MASK.into() }.into();
            }
        }
    }
    if object["metadata"]["annotations"].as_object().is_some_and(serde_json::Map::is_empty) {
        object.remove("/metadata", "annotations");
    }
    yaml::to_string(&object)
}

impl Client {
    /// Asks the server what applying an object would leave, defaults and webhooks included.
    pub async fn difference(&self, object: &Object) -> Result<Option<Difference>> {
        let Some(live) = self.get_like(object).await? else { return Difference::between(None, Some(object)) };
        match self.preview(object).await {
            // It may be valid only after an earlier step of the plan.
            Err(error) if error.cause == Cause::Invalid => Difference::between(Some(&live), Some(object)),
            result => Difference::between(Some(&live), Some(&result?)),
        }
    }

    pub async fn differences<'a>(&self, objects: impl IntoIterator<Item = &'a Object>) -> Result<Vec<Difference>> {
        let all = futures::future::try_join_all(objects.into_iter().map(|object| self.difference(object))).await?;
        Ok(all.into_iter().flatten().collect())
    }
}
