//! The keys of an install-config, for the reader and as a JSON Schema for editors. Both come from one declaration.

use std::sync::OnceLock;

use anyhow::Result;
use serde_json::{Value, json};

use super::settings::MACHINE_DEFAULTS;
use crate::{
    config::{
        platform::{Platform, Role, Rules},
        reader::Key,
    },
    manifest::references::place,
    yaml::{self, Node},
};

const DECLARATION: &str = include_str!("../../../templates/install-config.schema.yaml");
const OPENSHIFT_ONLY: &str = "#/definitions/openShiftOnly";

/// In the order of their declaration.
pub fn keys() -> Result<&'static [Key]> {
    static KEYS: OnceLock<Vec<Key>> = OnceLock::new();
    if let Some(keys) = KEYS.get() {
        return Ok(keys);
    }
    let declaration = yaml::parse(DECLARATION)?;
    Ok(KEYS.get_or_init(|| declaration.iter().flat_map(|root| keys_below("", root)).collect()))
}

fn keys_below(parent: &str, schema: &Node) -> Vec<Key> {
    let mapping = schema.get("items").unwrap_or(schema);
    let mut keys = Vec::new();
    for property in mapping.get("properties").into_iter().flat_map(Node::entries) {
        let is_ignored = property.value.get("$ref").and_then(Node::as_text) == Some(OPENSHIFT_ONLY);
        keys.push(Key { parent: parent.into(), name: property.key.clone(), is_ignored });
        keys.extend(keys_below(format!("{parent}.{}", property.key).trim_start_matches('.'), &property.value));
    }
    keys
}

/// The declaration, with the fields of each platform.
pub fn json_schema() -> Result<Value> {
    let mut root: Value = yaml::from_str(DECLARATION)?;
    for name in Platform::names() {
        let platform = Platform::load(name)?;
        let mut of_cluster = fields(&platform.cluster);
        of_cluster["properties"][MACHINE_DEFAULTS] = fields(&platform.rules_for(Role::Compute));
        let top = &mut root["properties"];
        top["platform"]["properties"][name] = of_cluster;
        top["controlPlane"]["properties"]["platform"]["properties"][name] =
            fields(&platform.rules_for(Role::ControlPlane));
        top["compute"]["items"]["properties"]["platform"]["properties"][name] =
            fields(&platform.rules_for(Role::Compute));
    }
    allow_partial_files(&mut root);
    Ok(root)
}

/// Any key may be null, which removes that of a base, and any mapping or named item may have `$patch`.
fn allow_partial_files(schema: &mut Value) {
    let is_closed = schema["additionalProperties"] == false;
    if let Some(items) = schema.get_mut("items") {
        allow_partial_files(items);
    }
    let Some(properties) = schema.get_mut("properties").and_then(Value::as_object_mut) else { return };
    for property in properties.values_mut() {
        allow_partial_files(property);
        match property.get_mut("type") {
            Some(Value::Array(types)) if !types.contains(&"null".into()) => types.push("null".into()),
            Some(only @ Value::String(_)) => *only = json!([only.take(), "null"]),
            _ => {}
        }
    }
    if is_closed {
        schema["patternProperties"] = json!({r"^\$patch$": {"enum": ["delete", "replace"]}});
    }
}

/// Any other field is allowed too, since it becomes a variable.
fn fields(rules: &Rules) -> Value {
    let mut schema = json!({"type": ["object", "null"]});
    for (path, rule) in rules {
        let steps =
            path.split('.').map(|step| if step == "0" { "/items".into() } else { format!("/properties/{step}") });
        let variables = rule.variables.iter().map(|name| format!("${{{name}}}"));
        let places = rule
            .set
            .iter()
            .flat_map(|(kind, pointers)| pointers.keys().map(move |pointer| format!("{kind} {pointer}")));
        let (keyword, text) = match &rule.only {
            Some(only) => ("description", format!("Must be {only}")),
            None if rule.ignored => ("$ref", OPENSHIFT_ONLY.into()),
            None => ("description", format!("Sets {}", variables.chain(places).collect::<Vec<_>>().join(", "))),
        };
        place(&mut schema, &steps.collect::<String>())[keyword] = text.into();
    }
    schema
}
