//! The data files that map a platform's fields to variables and objects. `docs/reference/platforms.md` gives their format.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use crate::yaml;

const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/platforms.rs"));

/// By the field's path, such as `rootVolume.size` or `vcenters.0.server`.
pub type Rules = BTreeMap<String, Rule>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Platform {
    pub cluster: Rules,
    pub control_plane: Rules,
    pub compute: Rules,
    /// For the control plane and the compute pools alike.
    pub machine: Rules,
    pub machine_network: Rule,
    /// The variable that takes the first key of `sshKey`.
    pub ssh_key: Option<String>,
    /// Values for variables that nothing else sets. They may use other variables.
    pub defaults: BTreeMap<String, String>,
    /// Variables that the provider can do without. With no value, the field that holds one is left out.
    pub optional: Vec<String>,
    pub default_flavor: Option<String>,
    /// The kinds of pool that the infrastructure cannot become ready without.
    pub infrastructure_pools: Vec<String>,
    /// By kind and JSON pointer, what keeps the provider from making an endpoint of its own for a hosted control plane.
    pub hosted: BTreeMap<String, BTreeMap<String, Value>>,
    /// Ports that the provider's controller always listens on.
    pub fixed_ports: Vec<u16>,
    /// For an OpenShift platform that is no provider: what to do instead.
    pub unavailable: Option<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    pub variables: Vec<String>,
    pub suffix: String,
    /// Gives way to any other field that sets the same variable.
    pub yields: bool,
    /// By kind and JSON pointer, what to write if the template uses none of the variables. `$` stands for the value.
    pub set: BTreeMap<String, BTreeMap<String, Value>>,
    /// Variables that `set` makes needless, so that a message about one can name this field.
    pub replaces: Vec<String>,
    /// Confines a cluster's field to the machines of one role.
    pub scope: Option<Role>,
    /// The one value that the provider behaves as.
    pub only: Option<String>,
    pub ignored: bool,
    /// Every template of the provider needs it, so its absence can be told without one.
    pub required: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    ControlPlane,
    Compute,
}

impl Rule {
    pub fn for_variables(names: impl IntoIterator<Item = String>) -> Self {
        Self { variables: names.into_iter().collect(), ..Self::default() }
    }
}

impl Platform {
    pub fn names() -> impl Iterator<Item = &'static str> {
        FILES.iter().map(|(name, _)| *name)
    }

    /// A platform without a file gets the variable names that most providers use for machine types.
    pub fn load(name: &str) -> Result<Self> {
        if let Some((_, text)) = FILES.iter().find(|(known, _)| *known == name) {
            return yaml::from_str(text).with_context(|| format!("templates/platforms/{name}.yaml"));
        }
        let machine_type = |roles: &[&str]| {
            let names = roles.iter().map(|role| variable_name(name, &format!("{role}.machineType")));
            Rules::from([("type".into(), Rule::for_variables(names.chain([variable_name(name, "type")])))])
        };
        Ok(Self {
            control_plane: machine_type(&["controlPlane"]),
            compute: machine_type(&["node", "worker"]),
            ..Self::default()
        })
    }

    pub fn rules_for(&self, role: Role) -> Rules {
        let own = if role == Role::ControlPlane { &self.control_plane } else { &self.compute };
        self.machine.clone().into_iter().chain(own.clone()).collect()
    }
}

/// `foo` and `rootVolume.size` give `FOO_ROOT_VOLUME_SIZE`.
pub fn variable_name(platform: &str, path: &str) -> String {
    let mut name = String::new();
    let mut after_lower_case = false;
    for letter in format!("{platform}.{path}").chars() {
        if letter.is_uppercase() && after_lower_case {
            name.push('_');
        }
        name.push(if letter.is_alphanumeric() { letter.to_ascii_uppercase() } else { '_' });
        after_lower_case = letter.is_lowercase() || letter.is_ascii_digit();
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_parses_and_every_rule_does_something() {
        for name in Platform::names() {
            let Platform { cluster, control_plane, compute, machine, .. } = Platform::load(name).unwrap();
            for (path, rule) in [cluster, control_plane, compute, machine].into_iter().flatten() {
                assert!(
                    rule.ignored || rule.only.is_some() || rule.variables.len() + rule.set.len() > 0,
                    "{name}: {path}"
                );
                assert!(
                    rule.set.values().flatten().all(|(pointer, _)| pointer.starts_with("/spec/")),
                    "{name}: {path}"
                );
            }
        }
    }
}
