//! Checks an object against its CRD with no server, as far as no webhook could change the verdict.
//!
//! A CRD's schema is not plain JSON Schema: an unknown field is a fault unless the schema says otherwise.

use serde_json::Value;

use crate::{config::suggestion, manifest::Object};

/// Each fault with its field's path. `None` if the CRD does not have the object's kind and version.
pub fn faults(object: &Object, crd: &Object) -> Option<Vec<String>> {
    let is_its = |version: &&Value| object.api_version().rsplit('/').next() == version["name"].as_str();
    let version = crd.items("/spec/versions").iter().find(is_its)?;
    if !crd.defines(object) {
        return None;
    }
    let schema = &version["schema"]["openAPIV3Schema"];
    let mut faults = Vec::new();
    let mut content = object.clone();
    for key in ["apiVersion", "kind", "metadata", "status"] {
        content.remove("", key);
    }
    check(&content, schema, "", &mut faults);
    Some(faults)
}

fn check(value: &Value, schema: &Value, path: &str, faults: &mut Vec<String>) {
    if let Some(expected) = mismatch(value, schema) {
        return faults.push(format!("{}: expected {expected}", path.trim_start_matches('.')));
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        check(item, &schema["items"], &format!("{path}[{index}]"), faults);
    }
    let is_open = schema.is_null()
        || schema["x-kubernetes-preserve-unknown-fields"] == true
        || schema["x-kubernetes-embedded-resource"] == true
        || schema["additionalProperties"] == true;
    for (key, field) in value.as_object().into_iter().flatten() {
        let path = format!("{path}.{key}");
        match schema["properties"].get(key).or(schema.get("additionalProperties").filter(|it| it.is_object())) {
            Some(schema) => check(field, schema, &path, faults),
            None if is_open => {}
            None => {
                let known = schema["properties"].as_object().into_iter().flatten().map(|(name, _)| name.as_str());
                let remedy =
                    suggestion(key, known).map_or("remove it".into(), |close| format!("did you mean `{close}`?"));
                faults.push(format!("{}: unknown field; {remedy}", path.trim_start_matches('.')));
            }
        }
    }
}

/// What was expected, if the value is something else.
fn mismatch(value: &Value, schema: &Value) -> Option<String> {
    let (fits, expected) = match schema["type"].as_str() {
        _ if value.is_null() => return None,
        _ if schema["x-kubernetes-int-or-string"] == true => (value.is_i64() || value.is_string(), "a number or text"),
        Some("object") => (value.is_object(), "a mapping"),
        Some("array") => (value.is_array(), "a list"),
        Some("string") => (value.is_string(), "text; put it in quotes"),
        Some("integer") => (value.is_i64(), "a whole number"),
        Some("number") => (value.is_number(), "a number"),
        Some("boolean") => (value.is_boolean(), "true or false"),
        _ => (true, ""),
    };
    if !fits {
        return Some(expected.into());
    }
    // A webhook may put a default in the place of an empty value.
    if *value == "" || *value == 0 {
        return None;
    }
    if let Some(allowed) = schema["enum"].as_array().filter(|allowed| !allowed.contains(value)) {
        return Some(format!("one of {}", Vec::from_iter(allowed.iter().map(Value::to_string)).join(", ")));
    }
    let number = value.as_f64()?;
    let below = schema["minimum"].as_f64().filter(|least| number < *least).map(|least| format!("at least {least}"));
    below.or(schema["maximum"].as_f64().filter(|most| number > *most).map(|most| format!("at most {most}")))
}
