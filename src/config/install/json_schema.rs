//! The JSON Schema of an install-config, for editors.

use anyhow::Result;
use serde_json::{Value, json};

use super::{schema, settings::MACHINE_DEFAULTS};
use crate::{
    config::platform::{Platform, Role, Rules},
    manifest::references::place,
    yaml,
};

const SHARED: &str = include_str!("../../../templates/install-config.schema.yaml");
const OPENSHIFT_ONLY: &str = "Only OpenShift uses this. It is ignored, with a notice";

pub fn build() -> Result<Value> {
    let mut root = yaml::parse(SHARED)?.remove(0).into_value()?;
    for (path, keys) in schema::KEYS {
        for key in keys.iter().filter(|key| schema::OPENSHIFT_ONLY.contains(key)) {
            mapping_at(&mut root, path)["properties"][key] = json!({"description": OPENSHIFT_ONLY});
        }
    }
    let archives = json!({"type": ["array", "null"], "items": {"type": "string"}, "description": "Image archives to load into each node"});
    mapping_at(&mut root, "platform")["properties"][super::LOCAL] =
        json!({"type": ["object", "null"], "additionalProperties": false, "properties": {"images": archives}});
    for name in Platform::names() {
        let platform = Platform::load(name)?;
        let mut of_cluster = fields(&platform.cluster);
        of_cluster["properties"][MACHINE_DEFAULTS] = fields(&platform.rules_for(Role::Compute));
        mapping_at(&mut root, "platform")["properties"][name] = of_cluster;
        for (path, role) in [("controlPlane.platform", Role::ControlPlane), ("compute.platform", Role::Compute)] {
            mapping_at(&mut root, path)["properties"][name] = fields(&platform.rules_for(role));
        }
    }
    Ok(root)
}

/// The schema of the mapping at a path that leaves out list indexes.
fn mapping_at<'a>(root: &'a mut Value, path: &str) -> &'a mut Value {
    path.split_terminator('.').fold(root, |parent, key| {
        let child = &mut parent["properties"][key];
        if child.get("items").is_some() { &mut child["items"] } else { child }
    })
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
        let description = match &rule.only {
            Some(only) => format!("Must be {only}"),
            None if rule.ignored => OPENSHIFT_ONLY.into(),
            None => format!("Sets {}", variables.chain(places).collect::<Vec<_>>().join(", ")),
        };
        place(&mut schema, &steps.collect::<String>())["description"] = description.into();
    }
    schema
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn it_has_exactly_the_keys_that_the_reader_takes() {
        let mut root = build().unwrap();
        for (path, keys) in schema::KEYS {
            let described = mapping_at(&mut root, path)["properties"].as_object().unwrap().keys().map(String::as_str);
            assert_eq!(described.collect::<BTreeSet<_>>(), keys.iter().copied().collect(), "{path}");
        }
    }
}
