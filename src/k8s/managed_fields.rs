//! Which fields of an object are ours. Server-side apply removes a dropped field only if it is.

use serde_json::{Map, Value, json};

use super::{ApiError, Client};
use crate::manifest::Object;

pub(super) const HELM: &str = "helm";

impl Client {
    /// Takes over the fields that clusterctl wrote. Otherwise a webhook that a new release no longer serves would stay
    /// in its configuration and refuse every object.
    pub async fn take_over(&self, live: &Object) -> Result<(), ApiError> {
        self.take_over_from(live, |entry| entry["manager"] == "clusterctl").await
    }

    /// `picks` gets each entry of `managedFields`.
    pub async fn take_over_from(&self, live: &Object, picks: impl Fn(&Value) -> bool) -> Result<(), ApiError> {
        self.reassign(live, picks, "ctl").await
    }

    /// Gives Helm the fields that we applied, or a program that has Helm built in, so that Helm can remove them.
    pub async fn hand_to_helm(&self, live: &Object) -> Result<(), ApiError> {
        let picks = |entry: &Value| is_ours(entry) || is_of_helm(entry) && is_apply(entry) && entry["manager"] != HELM;
        self.reassign(live, picks, HELM).await
    }

    async fn reassign(&self, live: &Object, picks: impl Fn(&Value) -> bool, manager: &str) -> Result<(), ApiError> {
        match reassigned(live.managed_fields(), picks, manager) {
            Some(entries) => self.set_field(&live.id(), &["metadata", "managedFields"], &entries).await,
            None => Ok(()),
        }
    }
}

fn reassigned(entries: &[Value], picks: impl Fn(&Value) -> bool, manager: &str) -> Option<Vec<Value>> {
    let is_theirs = |entry: &Value| picks(entry) && entry["subresource"].is_null();
    let is_its_own = |entry: &Value| entry["manager"] == manager && is_apply(entry);

    let mut united = entries.iter().find(|entry| is_theirs(entry))?.clone();
    (united["manager"], united["operation"]) = (manager.into(), "Apply".into());
    let (merged, mut kept): (Vec<Value>, Vec<Value>) =
        entries.iter().cloned().partition(|entry| is_theirs(entry) || is_its_own(entry));
    merged.iter().for_each(|entry| json_patch::merge(&mut united["fieldsV1"], &entry["fieldsV1"]));
    kept.push(united);
    Some(kept)
}

/// In the `fieldsV1` form: `f:KEY` for a field, and `k:{"name": …}` for the item of a list.
pub fn applied_fields(live: &Object) -> Option<&Value> {
    live.managed_fields().iter().find(|entry| is_ours(entry)).map(|entry| &entry["fieldsV1"])
}

fn is_ours(entry: &Value) -> bool {
    entry["manager"] == "ctl" && is_apply(entry)
}

fn is_apply(entry: &Value) -> bool {
    entry["operation"] == "Apply"
}

/// The fields of each of Helm's entries. It has two if it has written both client-side and server-side.
pub fn helms_fields(live: &Object) -> Vec<&Value> {
    live.managed_fields().iter().filter(|entry| is_of_helm(entry)).map(|entry| &entry["fieldsV1"]).collect()
}

/// The fields of each entry that is neither Helm's nor ours.
pub fn others_fields(live: &Object) -> impl Iterator<Item = &Value> {
    live.managed_fields().iter().filter(|entry| !is_of_helm(entry) && !is_ours(entry)).map(|entry| &entry["fieldsV1"])
}

/// Helm takes the name of its program, such as Flux's `helm-controller`.
fn is_of_helm(entry: &Value) -> bool {
    entry["manager"].as_str().is_some_and(|manager| manager.contains(HELM)) && entry["subresource"].is_null()
}

/// What applying `wanted` would leave, less new defaults. It is for when the server cannot say yet.
pub(super) fn after_apply(live: &Object, wanted: &Object) -> Object {
    merged(live, wanted, applied_fields(live).unwrap_or(&Value::Null)).into()
}

fn merged(live: &Value, wanted: &Value, ours: &Value) -> Value {
    match (live, wanted) {
        (Value::Object(live), Value::Object(wanted)) => {
            let mut fields = wanted.clone();
            for (key, field) in live {
                let after = match (wanted.get(key), ours.get(format!("f:{key}"))) {
                    (Some(wanted), ours) => Some(merged(field, wanted, ours.unwrap_or(&Value::Null))),
                    (None, Some(ours)) => left_by_others(field, ours),
                    (None, None) => Some(field.clone()),
                };
                fields.extend(after.map(|after| (key.clone(), after)));
            }
            fields.into()
        }
        (Value::Array(live), Value::Array(wanted)) => merged_list(live, wanted, ours).into(),
        _ => wanted.clone(),
    }
}

fn left_by_others(live: &Value, ours: &Value) -> Option<Value> {
    let is_ours_whole = ours.as_object()?.keys().all(|key| key == ".");
    let nothing = if live.is_array() { json!([]) } else { json!({}) };
    Some(merged(live, &nothing, ours)).filter(|left| !is_ours_whole && *left != nothing)
}

fn merged_list(live: &[Value], wanted: &[Value], ours: &Value) -> Vec<Value> {
    let key_of = |field: &String| serde_json::from_str::<Map<String, Value>>(field.strip_prefix("k:")?).ok();
    let keyed = ours.as_object().into_iter().flatten().filter_map(|(field, ours)| Some((key_of(field)?, ours)));
    let keyed = Vec::from_iter(keyed);
    // A list whose items have no keys is replaced as a whole.
    let Some((sample, _)) = keyed.first() else { return wanted.into() };
    let mut items = Vec::new();
    let mut added = wanted.to_vec();
    for item in live {
        let own = keyed.iter().find(|(key, _)| key.iter().all(|(name, value)| item[name] == *value));
        match added.iter().position(|wanted| sample.keys().all(|name| wanted[name] == item[name])) {
            Some(at) => items.push(merged(item, &added.remove(at), own.map_or(&Value::Null, |(_, ours)| ours))),
            None if own.is_none() => items.push(item.clone()),
            None => {}
        }
    }
    [items, added].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_apply_removes_only_what_is_ours_and_no_longer_wanted() {
        let item = json!({".": {}, "f:name": {}, "f:size": {}});
        let ours = json!({"f:dropped": {}, "f:pools": {r#"k:{"name":"a"}"#: item, r#"k:{"name":"b"}"#: item}});
        let pools = json!([{"name": "a", "size": 1, "default": 5}, {"name": "b", "size": 1}, {"name": "theirs"}]);
        let live = json!({"dropped": {"x": 1}, "finalizers": ["core"], "pools": pools});
        let wanted = json!({"pools": [{"name": "a", "size": 2}, {"name": "c"}]});
        let pools = json!([{"name": "a", "size": 2, "default": 5}, {"name": "theirs"}, {"name": "c"}]);
        assert_eq!(merged(&live, &wanted, &ours), json!({"finalizers": ["core"], "pools": pools}));
    }
}
