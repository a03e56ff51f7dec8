//! The edits that a conversion is made of. Paths have dots, as users write them.

use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::manifest::{group_of, references};

/// What a user or a provider fills freely, so that an empty value in it has a meaning.
const FREE_FORM: [&str; 9] = [
    "annotations",
    "labels",
    "matchLabels",
    "attributes",
    "value",
    "openAPIV3Schema",
    "settings",
    "dataSecretName",
    "message",
];

#[derive(Default)]
pub struct Findings {
    /// The object's own.
    pub namespace: String,
    pub losses: Vec<String>,
    pub problems: Vec<String>,
}

/// One mapping of an object.
pub struct Fields<'a> {
    value: &'a mut Value,
    path: String,
    findings: &'a mut Findings,
}

fn pointer(path: &str) -> String {
    format!("/{}", path.replace('.', "/"))
}

impl<'a> Fields<'a> {
    pub fn new(value: &'a mut Value, findings: &'a mut Findings) -> Self {
        Self { value, path: String::new(), findings }
    }

    pub fn take(&mut self, path: &str) -> Option<Value> {
        let pointer = pointer(path);
        let (parent, key) = pointer.rsplit_once('/')?;
        self.value.pointer_mut(parent)?.as_object_mut()?.remove(key).filter(|value| !value.is_null())
    }

    pub fn put(&mut self, path: &str, value: Value) {
        *references::place(self.value, &pointer(path)) = value;
    }

    pub fn rename(&mut self, from: &str, to: &str) {
        if let Some(value) = self.take(from) {
            self.put(to, value);
        }
    }

    /// Converts a mapping, or each one of a list.
    pub fn within(&mut self, path: &str, mut convert: impl FnMut(&mut Fields<'_>)) {
        let path_here = format!("{}{path}", self.path);
        let parts = match self.value.pointer_mut(&pointer(path)) {
            Some(Value::Array(items)) => {
                Vec::from_iter(items.iter_mut().enumerate().map(|(at, item)| (item, format!("{path_here}[{at}]."))))
            }
            value => Vec::from_iter(value.map(|value| (value, format!("{path_here}.")))),
        };
        for (value, path) in parts.into_iter().filter(|(value, _)| value.is_object()) {
            convert(&mut Fields { value, path, findings: self.findings });
        }
    }

    pub fn warn(&mut self, path: &str, text: &str) {
        self.findings.losses.push(format!("{}{path}: {text}", self.path));
    }

    /// For a field that v1beta2 does not have.
    pub fn lose(&mut self, path: &str) {
        if self.take(path).is_some_and(|value| value != "") {
            self.warn(path, "left out, since v1beta2 has no such field");
        }
    }

    /// From a duration as Go writes it to a number of seconds.
    pub fn in_seconds(&mut self, from: &str, to: &str) {
        let Some(value) = self.take(from) else { return };
        let text = value.as_str().map(|text| if text == "0" { "0s" } else { text });
        let Some(duration) = text.and_then(|text| text.parse::<SignedDuration>().ok()) else {
            return self
                .findings
                .problems
                .push(format!("{}{from}: {value} is no duration; write it as in 5m", self.path));
        };
        if duration.subsec_nanos() != 0 {
            self.warn(from, "cut to whole seconds");
        }
        self.put(to, duration.as_secs().min(i32::MAX.into()).into());
    }

    fn take_reference(&mut self, path: &str) -> Option<Value> {
        let reference = self.take(path).filter(|reference| reference.get("name").is_some())?;
        let own = &self.findings.namespace;
        if reference["namespace"].as_str().is_some_and(|other| !own.is_empty() && !other.is_empty() && other != own) {
            self.warn(path, "its namespace is left out, and v1beta2 looks in the object's own");
        }
        Some(reference)
    }

    /// A reference to a provider's object, whose API version v1beta2 finds by itself.
    pub fn by_group(&mut self, path: &str) {
        if let Some(reference) = self.take_reference(path) {
            let group = group_of(reference["apiVersion"].as_str().unwrap_or_default());
            self.put(path, json!({"apiGroup": group, "kind": reference["kind"], "name": reference["name"]}));
        }
    }

    /// A reference to a template, which keeps its API version.
    pub fn template(&mut self, from: &str, to: &str) {
        if let Some(reference) = self.take_reference(from) {
            self.put(to, Value::from_iter(["apiVersion", "kind", "name"].map(|key| (key, reference[key].clone()))));
        }
    }

    /// v1beta1 takes an empty value for an absent one, and v1beta2 refuses it.
    pub fn drop_empty(&mut self, key: &str) {
        if let Some(mut value) = self.take(key)
            && prune(key, &mut value)
        {
            self.put(key, value);
        }
    }
}

/// Says whether anything is left.
fn prune(key: &str, value: &mut Value) -> bool {
    if FREE_FORM.contains(&key) {
        return key == "value" || !value.is_null() && *value != json!({}) || key == "openAPIV3Schema";
    }
    match value {
        Value::Object(fields) => fields.retain(|key, field| prune(key, field)),
        Value::Array(items) => items.retain_mut(|item| item.is_string() || prune("", item)),
        _ => {}
    }
    // A selector is required, and an empty one selects all.
    let is_selector = key == "selector" || key.ends_with("Selector");
    !value.is_null() && *value != "" && *value != json!([]) && (*value != json!({}) || is_selector)
}
