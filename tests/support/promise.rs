//! What a release has promised to scripts, kept as lines in `tests/compat`. Lines are only ever added.

use std::{collections::BTreeSet, io::Write, path::Path};

use serde_json::Value;

/// Fails if a line that starts with `scope` is no longer among `present`. `CTL_TEST_RECORD` adds the new ones.
#[track_caller]
pub fn keep(file: &str, scope: &str, present: &BTreeSet<String>) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compat").join(file);
    let text = std::fs::read_to_string(&path).unwrap();
    let promised = BTreeSet::from_iter(text.lines().filter_map(|line| line.strip_prefix(scope)).map(str::to_owned));
    assert_eq!(Vec::from_iter(promised.difference(present)), [""; 0], "{scope}a script may rely on these");
    let new: String = present.difference(&promised).map(|line| format!("{scope}{line}\n")).collect();
    match std::env::var_os("CTL_TEST_RECORD") {
        Some(_) => std::fs::File::options().append(true).open(path).unwrap().write_all(new.as_bytes()).unwrap(),
        None => assert!(new.is_empty(), "run this with CTL_TEST_RECORD=1 to promise:\n{new}"),
    }
}

/// The path and type of each value in a command's JSON.
#[track_caller]
pub fn keep_shape(case: &str, result: &Value) {
    fn walk(path: &str, value: &Value, lines: &mut BTreeSet<String>) {
        let kind = match value {
            // A Kubernetes object's shape is not ours, and the keys of `files` are data.
            Value::Object(fields) if fields.contains_key("apiVersion") || path.ends_with(".files") => "object",
            Value::Object(fields) => {
                return fields.iter().for_each(|(key, value)| walk(&format!("{path}.{key}"), value, lines));
            }
            Value::Array(items) if !items.is_empty() => {
                return items.iter().for_each(|item| walk(&format!("{path}[]"), item, lines));
            }
            Value::Array(_) => "list",
            Value::Null => "null",
            Value::Bool(_) => "boolean",
            Value::Number(_) => "number",
            Value::String(_) => "text",
        };
        lines.insert(format!("{path} {kind}"));
    }
    let mut lines = BTreeSet::new();
    walk("", result, &mut lines);
    keep("json.txt", &format!("{case}: "), &lines);
}
