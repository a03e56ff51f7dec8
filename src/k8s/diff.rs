//! What a write would change, as a unified diff with no Secret's value in it.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use super::{Cause, Client, FINGERPRINT, OWNER, managed_fields::after_apply};
use crate::{
    manifest::{Object, ObjectId, references},
    secrets, yaml,
};

#[derive(Serialize)]
pub struct Difference {
    pub object: ObjectId,
    pub action: Action,
    pub diff: String,
    /// The same change, without the lines around it.
    #[serde(skip)]
    pub edits: String,
    #[serde(skip)]
    pub after: Option<Object>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Create,
    Update,
    Delete,
}

impl std::fmt::Display for Action {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

impl Difference {
    /// `None` if the two say the same.
    pub fn between(before: Option<&Object>, after: Option<&Object>) -> Result<Option<Self>> {
        let (object, action) = match (before, after) {
            (Some(before), Some(_)) => (before.id(), Action::Update),
            (Some(before), None) => (before.id(), Action::Delete),
            (None, Some(after)) => (after.id(), Action::Create),
            (None, None) => return Ok(None),
        };
        let Some(Unified { diff, edits }) = unified(before, after, &object, &object, action)? else { return Ok(None) };
        Ok(Some(Self { object, action, diff, edits, after: after.cloned() }))
    }

    /// For a new object that takes the place of one with another name.
    pub fn show_as_edit_of(&mut self, before: &Object, after: &Object) -> Result<()> {
        Unified { diff: self.diff, edits: self.edits } =
            unified(Some(before), Some(after), &before.id(), &self.object, self.action)?.unwrap_or_default();
        Ok(())
    }
}

#[derive(Default)]
struct Unified {
    diff: String,
    edits: String,
}

fn unified(
    before: Option<&Object>,
    after: Option<&Object>,
    from: &ObjectId,
    to: &ObjectId,
    action: Action,
) -> Result<Option<Unified>> {
    let mut old = before.map(|before| shown(before, None));
    let mut new = after.map(|after| shown(after, before));
    mask(old.as_mut(), new.as_mut());
    let edits = match (&old, &new) {
        (Some(old), Some(new)) => format!("{} {}", json_patch::diff(old, new), json_patch::diff(new, old)),
        (_, new) => new.as_ref().map(Value::to_string).unwrap_or_default(),
    };
    let text = |value: Option<Value>| value.as_ref().map(yaml::to_string).transpose().map(Option::unwrap_or_default);
    let old = text(old)?;
    let new = text(new)?;
    if old == new {
        return Ok(None);
    }
    let from = format!("{from} (live)");
    let to = format!("{to} ({action})");
    let diff = similar::TextDiff::from_lines(&old, &new).unified_diff().header(&from, &to).to_string();
    Ok(Some(Unified { diff: secrets::redact(&diff), edits }))
}

fn shown(object: &Object, before: Option<&Object>) -> Value {
    object.mark_secret_values();
    let mut object = object.without_server_fields();
    object.remove_annotation(FINGERPRINT);
    object.remove_annotation(OWNER);
    if object.is("", "Secret") {
        object.remove_annotation("kubectl.kubernetes.io/last-applied-configuration");
        for field in ["data", "stringData"] {
            for (key, value) in object.value_mut().get_mut(field).and_then(Value::as_object_mut).into_iter().flatten() {
                let is_changed =
                    before.is_some_and(|before| !before[field][key].is_null() && before[field][key] != *value);
                *value = if is_changed { format!("{} (changed)", secrets::MASK) } else { secrets::MASK.into() }.into();
            }
        }
    }
    if object.is_crd() {
        object
            .items_mut("/spec/versions")
            .iter_mut()
            .for_each(|version| version.get_mut("schema").into_iter().for_each(abridge));
    }
    if object["metadata"]["annotations"].as_object().is_some_and(serde_json::Map::is_empty) {
        object.remove_metadata("annotations");
    }
    object.value_mut().take()
}

/// A provider's schemas run to many thousands of lines, and would bury all else.
fn abridge(schema: &mut Value) {
    const LONGEST: usize = 4096;
    let text = schema.to_string();
    if text.len() > LONGEST {
        *schema = format!("{} bytes, with the SHA-256 {}", text.len(), &crate::files::sha256(&text)[..12]).into();
    }
}

/// Before YAML can fold or indent a secret. What a secret replaces was most likely one too.
fn mask(old: Option<&mut Value>, new: Option<&mut Value>) {
    match (old, new) {
        (Some(Value::Object(old)), Some(Value::Object(new))) => {
            let keys = BTreeSet::from_iter(old.keys().chain(new.keys()).cloned());
            keys.iter().for_each(|key| mask(old.get_mut(key), new.get_mut(key)));
        }
        (Some(Value::Array(old)), Some(Value::Array(new))) => {
            // Items may have moved, so any text that is gone from a list with a secret in it may be the earlier one.
            let mut texts = BTreeSet::new();
            new.iter_mut().for_each(|item| edit_texts(item, |text| _ = texts.insert(text.clone())));
            let has_secret = texts.iter().any(|text| secrets::is_in(text));
            if has_secret {
                for item in old.iter_mut() {
                    edit_texts(item, |text| {
                        if !texts.contains(text) {
                            *text = secrets::MASK.into()
                        }
                    });
                }
            }
            (0..old.len().max(new.len())).for_each(|index| mask(old.get_mut(index), new.get_mut(index)));
        }
        (Some(Value::String(old)), Some(Value::String(new))) if old != new && secrets::is_in(new) => {
            (*old, *new) = (secrets::MASK.into(), format!("{} (changed)", secrets::redact(new)));
        }
        (old, new) => {
            old.into_iter().chain(new).for_each(|value| edit_texts(value, |text| *text = secrets::redact(text)))
        }
    }
}

fn edit_texts(value: &mut Value, mut edit: impl FnMut(&mut String)) {
    references::visit(value, &mut |value| {
        if let Value::String(text) = value {
            edit(text);
        }
    });
}

impl Client {
    /// Asks the server what applying an object would leave, defaults and webhooks included.
    pub async fn difference(&self, object: &Object) -> Result<Option<Difference>> {
        let Some(live) = self.get_like(object).await? else { return Difference::between(None, Some(object)) };
        match self.preview(object).await {
            // It may be valid only after an earlier step of the plan.
            Err(error) if error.cause == Cause::Invalid || error.is_denial() => {
                Difference::between(Some(&live), Some(&after_apply(&live, object)))
            }
            result => Difference::between(Some(&live), Some(&result?)),
        }
    }

    pub async fn differences<'a>(&self, objects: impl IntoIterator<Item = &'a Object>) -> Result<Vec<Difference>> {
        let all = futures::future::try_join_all(objects.into_iter().map(|object| self.difference(object))).await?;
        Ok(all.into_iter().flatten().collect())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_secret_hides_the_one_that_it_replaces_wherever_that_stood() {
        secrets::mark("new\npassword");
        let object = |first, list| Object::from(json!({"kind": "A", "spec": {"first": first, "list": list}}));
        let old = object("old-password", json!(["kept", "old-password"]));
        let new = object("new\npassword", json!(["kept", "inserted", "new\npassword"]));
        let diff = Difference::between(Some(&old), Some(&new)).unwrap().unwrap().diff;
        assert!(!diff.contains("password") && diff.contains("inserted") && diff.contains("(changed)"), "{diff}");
    }
}

#[cfg(test)]
#[test]
fn a_large_schema_is_one_line_of_a_diff() {
    let crd = |word: &str| {
        let mut crd = Object::new("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "a.example.test");
        let fields = Value::from_iter((0..500).map(|number| (format!("field{number}"), word)));
        crd.set(&["spec", "versions"], [serde_json::json!({"name": "v1", "schema": fields})]);
        crd
    };
    let diff = Difference::between(Some(&crd("old")), Some(&crd("new"))).unwrap().unwrap().diff;
    assert!(diff.lines().count() < 12 && diff.contains("+    schema: "), "{diff}");
}
