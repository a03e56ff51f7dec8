//! Finding and rewriting what objects say of each other, wherever in them that is.

use serde_json::{Map, Value};

use super::Object;

/// The kind and name of an object in the same namespace.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reference {
    pub kind: String,
    pub name: String,
}

impl Reference {
    pub fn to(object: &Object) -> Self {
        Self { kind: object.kind().into(), name: object.name().into() }
    }

    fn read(value: &Value) -> Option<Self> {
        value.get("apiGroup").or(value.get("apiVersion"))?;
        Some(Self { kind: value["kind"].as_str()?.into(), name: value["name"].as_str()?.into() })
    }

    pub fn names(&self, object: &Object) -> bool {
        object.kind() == self.kind && object.name() == self.name
    }

    /// Points each reference to this object in `value` at another name.
    pub fn redirect(&self, value: &mut Value, name: &str) {
        visit(value, &mut |inner| {
            if Self::read(inner).as_ref() == Some(self) {
                inner["name"] = name.into();
            }
        });
    }
}

/// The references in a value, without repeats.
pub fn within(value: &Value) -> Vec<Reference> {
    let mut found = Vec::new();
    visit(&mut value.clone(), &mut |inner| found.extend(Reference::read(inner)));
    found.sort();
    found.dedup();
    found
}

/// The references in the specs of these objects.
pub fn in_specs<'a>(objects: impl IntoIterator<Item = &'a Object>) -> Vec<Reference> {
    objects.into_iter().flat_map(|object| within(&object["spec"])).collect()
}

/// Renames an object, and every reference to it.
pub fn rename(objects: &mut [Object], old: &Reference, name: &str) {
    for object in objects {
        if old.names(object) {
            object.rename(name);
        }
        old.redirect(object.value_mut(), name);
    }
}

/// Calls `act` on everything inside a value, and then on the value.
pub fn visit(value: &mut Value, act: &mut impl FnMut(&mut Value)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| visit(item, act)),
        Value::Object(fields) => fields.values_mut().for_each(|field| visit(field, act)),
        _ => {}
    }
    act(value);
}

pub fn visit_texts(value: &mut Value, mut act: impl FnMut(&mut String)) {
    visit(value, &mut |inner| {
        if let Value::String(text) = inner {
            act(text);
        }
    });
}

/// The place at a JSON pointer, made if need be. A number makes a list, and one past its end adds an item.
pub fn place<'a>(value: &'a mut Value, pointer: &str) -> &'a mut Value {
    pointer.split('/').skip(1).fold(value, |parent, step| {
        let Ok(index) = step.parse::<usize>() else {
            if !parent.is_object() {
                *parent = Map::new().into();
            }
            return &mut parent[step.replace("~1", "/")];
        };
        let items = list(parent);
        let index = index.min(items.len());
        items.extend((index == items.len()).then_some(Value::Null));
        &mut items[index]
    })
}

/// The value as a list, which is empty if it was none.
pub fn list(value: &mut Value) -> &mut Vec<Value> {
    match value {
        Value::Array(items) => items,
        other => {
            *other = Value::Array(Vec::new());
            list(other)
        }
    }
}

/// Calls `act` with the kind and name of each Secret and ConfigMap that a pod reads.
pub fn visit_inputs(pod: &mut Value, act: &mut impl FnMut(&str, &mut String)) {
    visit(pod, &mut |value| {
        for (key, reference) in value.as_object_mut().into_iter().flatten() {
            let kind = match key.as_str() {
                "secret" | "secretRef" | "secretKeyRef" => "Secret",
                "configMap" | "configMapRef" | "configMapKeyRef" => "ConfigMap",
                _ => continue,
            };
            for (key, name) in reference.as_object_mut().into_iter().flatten() {
                if let ("secretName" | "name", Value::String(name)) = (key.as_str(), name) {
                    act(kind, name);
                }
            }
        }
    });
}

/// Also removes each mapping that this leaves empty, as some APIs refuse one.
pub fn remove_with_empty_parents(object: &mut Object, pointer: &str) {
    let Some((parent, key)) = pointer.rsplit_once('/') else { return };
    object.remove(parent, key);
    if object.pointer(parent).and_then(Value::as_object).is_some_and(|fields| fields.is_empty()) {
        remove_with_empty_parents(object, parent);
    }
}
