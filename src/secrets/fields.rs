//! Where in an object the marked values stand.

use std::collections::BTreeSet;

use serde_json::Value;

/// Every text in a value, the keys of its mappings included.
pub fn texts_in(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts_in).collect(),
        Value::Object(fields) => fields.keys().map(String::as_str).chain(fields.values().flat_map(texts_in)).collect(),
        _ => Vec::new(),
    }
}

/// The JSON pointers to what holds a marked value. None of them holds one itself.
pub fn fields_in(value: &Value) -> BTreeSet<String> {
    let below = |part: String, inner| fields_in(inner).into_iter().map(move |rest| format!("/{part}{rest}"));
    match value {
        Value::String(text) if super::is_in(text) => [String::new()].into(),
        Value::Object(fields) if fields.keys().any(|key| super::is_in(key)) => [String::new()].into(),
        Value::Object(fields) => {
            fields.iter().flat_map(|(key, field)| below(key.replace('~', "~0").replace('/', "~1"), field)).collect()
        }
        Value::Array(items) => items.iter().enumerate().flat_map(|(at, item)| below(at.to_string(), item)).collect(),
        _ => BTreeSet::new(),
    }
}

#[cfg(test)]
#[test]
fn a_secret_is_found_in_a_text_and_in_a_key() {
    super::mark("planted-4713");
    let value = serde_json::json!({"a/b": ["plain", "x planted-4713"], "keys": {"planted-4713": "plain"}});
    assert_eq!(Vec::from_iter(fields_in(&value)), ["/a~1b/1", "/keys"]);
}
