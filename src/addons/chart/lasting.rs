//! Data that a chart renders only at its install, or only while there is none, and means to stay. No I/O.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Live;
use crate::{
    k8s::{self, for_apply},
    manifest::{Object, ObjectId},
};

pub fn holds_data(id: &ObjectId) -> bool {
    id.is("", "Secret") || id.is_volume()
}

/// Adds to `objects` the Secrets, their keys and the volume claims that they lack, `at_install` has, and `earlier` had.
pub fn carry_over(objects: &mut Vec<Object>, at_install: &[&Object], earlier: &Live, live: &Live) {
    let present = BTreeSet::from_iter(objects.iter().map(Object::id));
    let at_install = Live::from_iter(at_install.iter().map(|object| (object.id(), (*object).clone())));
    for id in at_install.keys().filter(|id| !present.contains(id)) {
        let Some(object) = earlier.get(id) else { continue };
        let mut carried = for_apply(object);
        carried.remove("", "data");
        objects.push(carried);
    }
    for secret in objects.iter_mut().filter(|object| object.is("", "Secret")) {
        let id = secret.id();
        let keys = at_install.get(&id).and_then(|secret| secret["data"].as_object());
        for key in keys.into_iter().flat_map(|data| data.keys()) {
            let value = [live, earlier].iter().find_map(|known| known.get(&id)?["data"].get(key));
            if let Some(value) = value
                && secret["data"].get(key).is_none()
            {
                secret.set(&["data", key], value.clone());
            }
        }
    }
}

/// A key that a chart leaves empty keeps what a controller or a hook has put there.
pub fn fill_placeholders(objects: &mut [Object], live: &Live) {
    for object in objects.iter_mut().filter(|object| object.is("", "Secret") || object.is("", "ConfigMap")) {
        let Some(live) = live.get(&object.id()) else { continue };
        for (key, value) in object.value_mut().get_mut("data").and_then(Value::as_object_mut).into_iter().flatten() {
            let is_theirs =
                || k8s::others_fields(live).any(|fields| fields["f:data"].get(format!("f:{key}")).is_some());
            if (value.is_null() || *value == "") && is_theirs() {
                *value = live["data"][key].clone();
            }
        }
    }
}
