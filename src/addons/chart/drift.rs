//! Compares a revision's manifest with the cluster, and with a new rendering. No I/O.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use futures::future::try_join_all;
use serde_json::Value;

use super::{Live, random::counterpart, rendering::Rendering};
use crate::{
    addons::checksums,
    k8s::{Client, Difference},
    manifest::{Object, ObjectId},
};

/// Whether the chart now renders other objects than it did.
pub fn is_another(stored: &Rendering, fresh: &Rendering, left_out: &BTreeSet<ObjectId>) -> bool {
    let comparable = |rendering: &Rendering| {
        let objects = rendering.objects.iter().filter(|object| !left_out.contains(&object.id()));
        BTreeMap::from_iter(objects.map(|object| (object.id(), checksums::without_any(object))))
    };
    comparable(stored) != comparable(fresh)
}

/// A value that the chart itself would now take from the cluster is no drift, as with a password that a user has changed.
pub fn accept(stored: &mut [Object], fresh: &[Object], live: &Live) {
    let fresh = BTreeMap::from_iter(fresh.iter().map(|object| (object.id(), object)));
    for object in stored {
        let id = object.id();
        if let Some((fresh, live)) = fresh.get(&id).zip(live.get(&id)) {
            accept_value(object.value_mut(), fresh, live);
        }
    }
}

fn accept_value(stored: &mut Value, fresh: &Value, live: &Value) {
    match stored {
        Value::Object(fields) => fields.iter_mut().for_each(|(key, it)| accept_value(it, &fresh[key], &live[key])),
        Value::Array(items) => {
            for (at, item) in items.iter_mut().enumerate() {
                let fresh = counterpart(item, at, fresh);
                let live = counterpart(item, at, live);
                accept_value(item, fresh, live);
            }
        }
        _ if fresh == live && !live.is_null() => *stored = live.clone(),
        _ => {}
    }
}

/// Takes out of `after` what `old` has set and `new` does not, as Helm does when it patches client-side.
pub fn remove_dropped(after: &mut Value, old: &Value, new: &Value) {
    match after {
        Value::Object(fields) => fields.retain(|key, field| {
            if old[key].is_null() {
                return true;
            }
            remove_dropped(field, &old[key], &new[key]);
            !new[key].is_null() || field.as_object().is_some_and(|left| !left.is_empty())
        }),
        Value::Array(items) if items.iter().all(|item| item.get("name").is_some()) => items.retain_mut(|item| {
            let old = counterpart(item, 0, old);
            let new = counterpart(item, 0, new);
            remove_dropped(item, old, new);
            old.is_null() || !new.is_null()
        }),
        _ => {}
    }
}

/// Those of the objects that somebody has changed or deleted, each with how mending changes it.
pub(super) async fn drifted<'o>(
    client: &Client,
    objects: &'o [Object],
    live: &Live,
) -> Result<Vec<(&'o Object, Difference)>> {
    let compare = async |object: &'o Object| {
        let difference = match live.get(&object.id()) {
            None => Difference::between(None, Some(object))?,
            Some(live) if Client::is_satisfied(object, live) => None,
            // The server spells some values its own way, and only it can say that they are the same.
            Some(live) => {
                Difference::between(Some(live), Some(&client.preview_as_helm(object, Some(live)).await?.after))?
            }
        };
        anyhow::Ok(difference.map(|difference| (object, difference)))
    };
    Ok(try_join_all(objects.iter().map(compare)).await?.into_iter().flatten().collect())
}

/// Whether somebody has changed one of the objects. Checksums are left aside, as they do not come from the chart.
pub(super) async fn is_any_altered(client: &Client, objects: &[Object], live: &Live) -> Result<bool> {
    let is_altered = async |object: &Object| {
        let Some(live) = live.get(&object.id()) else { return Ok(false) };
        if Client::is_satisfied(&checksums::without_any(object), live) {
            return Ok(false);
        }
        let after = client.preview_as_helm(object, Some(live)).await?.after;
        let [before, after] = [live, &after].map(checksums::without_any);
        anyhow::Ok(Difference::between(Some(&before), Some(&after))?.is_some())
    };
    Ok(try_join_all(objects.iter().map(is_altered)).await?.contains(&true))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_the_chart_would_take_from_the_cluster_is_accepted() {
        let mut stored = json!({"password": "old", "host": "ours", "revision": 1});
        let fresh = json!({"password": "rotated", "host": "ours", "revision": 2});
        accept_value(&mut stored, &fresh, &json!({"password": "rotated", "host": "theirs", "revision": 1}));
        assert_eq!(stored, json!({"password": "rotated", "host": "ours", "revision": 1}));
    }

    #[test]
    fn what_leaves_the_chart_goes_and_what_others_have_set_stays() {
        let old = json!({"labels": {"a": 1}, "gone": {"b": 1}, "env": [{"name": "A"}, {"name": "B"}]});
        let mut after = json!({"labels": {"a": 1, "theirs": 1}, "gone": {"b": 1}, "env": [{"name": "A"}, {"name": "B"}, {"name": "C"}]});
        remove_dropped(&mut after, &old, &json!({"env": [{"name": "B"}]}));
        assert_eq!(after, json!({"labels": {"theirs": 1}, "env": [{"name": "B"}, {"name": "C"}]}));
    }
}
