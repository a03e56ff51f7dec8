//! Writes a platform's fields into objects, where its data file says they go.

use ipnet::IpNet;
use serde_json::Value;

use super::{Renderer, class};
use crate::{
    config::{install::Setting, platform::Writes},
    manifest::{Object, references},
};

/// What became of the fields that took no effect.
#[derive(Default)]
pub struct Findings {
    pub problems: Vec<String>,
    /// The keys that only OpenShift uses.
    pub ignored: Vec<String>,
}

impl Renderer<'_> {
    /// Accounts for a field that no variable has carried into the objects.
    pub(super) fn apply_field(&self, setting: &Setting, targets: &mut [&mut Object], findings: &mut Findings) {
        let Setting { rule, origin, .. } = setting;
        let remedy = match &rule.only {
            _ if rule.ignored => return findings.ignored.push(setting.key.trim_end_matches("[0].cidr").into()),
            Some(only) if only.eq_ignore_ascii_case(&setting.text) => return,
            Some(only) => format!("the provider supports only {only}"),
            None => match self.write(&rule.set, &setting.value, targets) {
                Ok(true) => return,
                Ok(false) => no_place(setting),
                Err(reason) => reason,
            },
        };
        findings.problems.push(format!("{origin}: cannot be applied: {remedy}; remove it, or use `patches`"));
    }

    /// Says whether any of the targets took it.
    pub(super) fn write(&self, writes: &Writes, value: &Value, targets: &mut [&mut Object]) -> Result<bool, String> {
        let mut has_written = false;
        for object in targets {
            for (pointer, shape) in writes_to(writes, object.kind()) {
                if let Some(patch) =
                    self.class.as_ref().and_then(|class| class::overwriter(class, object.kind(), &pointer))
                {
                    return Err(format!("patch {patch} of the ClusterClass overwrites it"));
                }
                match pointer.rsplit_once('/') {
                    Some((parent, key)) if shape.is_null() => drop(object.remove(parent, key)),
                    _ => *references::place(object.value_mut(), &pointer) = self.shaped(shape, value),
                }
                has_written = true;
            }
        }
        Ok(has_written)
    }

    pub(super) fn shaped(&self, shape: &Value, value: &Value) -> Value {
        let network = || value.as_str()?.trim().parse::<IpNet>().ok();
        let number = |key| usize::try_from(shape[key].as_u64()?).ok();
        match shape {
            Value::String(text) if text == "$" => value.clone(),
            Value::String(text) if let Some(field) = text.strip_prefix("$.") => value[field].clone(),
            Value::String(text) => text
                .replace("${CLUSTER_NAME}", &self.config.name)
                .replace("${NAMESPACE}", &self.config.namespace)
                .into(),
            Value::Array(items) => items.iter().map(|item| self.shaped(item, value)).collect(),
            _ if let Some(each) = shape.get("$each") => as_list(value).iter().map(|it| self.shaped(each, it)).collect(),
            _ if let Some(index) = number("$subnet") => network().and_then(|network| subnet(network, index)).into(),
            _ if let Some(index) = number("$address") => {
                network().and_then(|network| network.hosts().nth(index)).map(|address| address.to_string()).into()
            }
            Value::Object(fields) => {
                fields.iter().map(|(key, inner)| (key.clone(), self.shaped(inner, value))).collect()
            }
            other => other.clone(),
        }
    }
}

/// By their pointers in an object of this kind.
pub(super) fn writes_to<'w>(writes: &'w Writes, kind: &str) -> Vec<(String, &'w Value)> {
    // A template holds under `spec.template` what its product holds at the top.
    let (kind, prefix) = kind.strip_suffix("Template").map_or((kind, ""), |kind| (kind, "/spec/template"));
    writes.get(kind).into_iter().flatten().map(|(pointer, shape)| (format!("{prefix}{pointer}"), shape)).collect()
}

/// One of a network's /16s, or of its halves if it is too small for those.
fn subnet(network: IpNet, index: usize) -> Option<String> {
    Some(network.subnets((network.prefix_len() + 1).max(16)).ok()?.nth(index)?.to_string())
}

pub fn as_list(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn no_place(setting: &Setting) -> String {
    let variable = setting.rule.variables.first().map(|name| format!("does not use ${{{name}}} there"));
    let kind = setting.rule.set.keys().next().map(|kind| format!("has no {kind}"));
    format!("the template {}", variable.into_iter().chain(kind).collect::<Vec<_>>().join(" and "))
}
