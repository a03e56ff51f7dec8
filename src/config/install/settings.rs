//! The fields under `platform.<name>`, of the cluster or of a pool, each with the rule that says where it goes.

use serde_json::Value;

use super::values;
use crate::{
    config::{
        platform::{Rule, Rules, variable_name},
        reader::Field,
    },
    secrets,
    yaml::Content,
};

pub const MACHINE_DEFAULTS: &str = "defaultMachinePlatform";

#[derive(Clone)]
pub struct Setting {
    /// Below `platform.<name>`.
    pub path: String,
    /// From the top of the file.
    pub key: String,
    pub origin: String,
    pub value: Value,
    /// The value as a variable takes it.
    pub text: String,
    pub rule: Rule,
    /// Whether it comes from `defaultMachinePlatform`.
    pub is_inherited: bool,
}

pub struct Reader<'a> {
    pub platform: &'a str,
    pub rules: &'a Rules,
}

impl Reader<'_> {
    pub fn read(&self, section: &Field<'_>) -> Vec<Setting> {
        let entries = section.entries().into_iter().filter(|(key, _)| *key != MACHINE_DEFAULTS);
        entries.flat_map(|(key, field)| self.walk(key.into(), &field)).collect()
    }

    fn walk(&self, path: String, field: &Field<'_>) -> Vec<Setting> {
        let rule = self.rules.get(&path);
        let is_text = field.node.as_text().is_some() && !field.node.is_null();
        // An empty text is a value for a variable, and a blank left in an OpenShift file for a mapped field.
        if field.is_empty() && (rule.is_some() || !is_text) {
            return Vec::new();
        }
        let leads_to_rules = || self.rules.keys().any(|known| known.starts_with(&format!("{path}.")));
        let children: Vec<(String, Field<'_>)> = match field.node.content {
            Content::Mapping(_) if rule.is_none() && !values::is_reference(field) => {
                field.entries().into_iter().map(|(key, child)| (key.into(), child)).collect()
            }
            Content::Sequence(_) if rule.is_none() && leads_to_rules() => {
                field.items().into_iter().enumerate().map(|(index, child)| (index.to_string(), child)).collect()
            }
            _ => {
                let rule = rule.cloned().unwrap_or_else(|| Rule::for_variables([variable_name(self.platform, &path)]));
                return Vec::from_iter(setting(path, field, rule));
            }
        };
        children.iter().flat_map(|(key, child)| self.walk(format!("{path}.{key}"), child)).collect()
    }
}

pub fn setting(path: String, field: &Field<'_>, rule: Rule) -> Option<Setting> {
    let is_reference = values::is_reference(field);
    let written = field.value()?;
    let text = if field.is_mapping() && !is_reference { written.to_string() } else { values::text(field)? };
    if rule.variables.iter().any(|name| secrets::is_sensitive_name(name)) {
        secrets::mark(&text);
    }
    let value = if is_reference { text.clone().into() } else { written };
    Some(Setting { path, key: field.path.clone(), origin: field.origin(), value, text, rule, is_inherited: false })
}
