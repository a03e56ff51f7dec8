//! The data files that map a platform's fields to variables and objects. `docs/reference/platforms.md` gives their format.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use super::data_file;
use crate::version::Version;

/// By kind and JSON pointer, what to write. `$` stands for a field's value, and a null removes what is there.
pub type Writes = BTreeMap<String, BTreeMap<String, Value>>;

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
    /// For `publish: Internal`. Its value is the machine network, or else `default_network`.
    pub internal: Rule,
    pub default_network: String,
    /// The variable that takes the first key of `sshKey`. It gets base64 if its name ends in `_B64`.
    pub ssh_key: Option<String>,
    /// Values for variables that nothing else sets. They may use other variables.
    pub defaults: BTreeMap<String, String>,
    /// Variables that the provider can do without. With no value, the field that holds one is left out.
    pub optional: Vec<String>,
    /// Variables whose default in the template suits nobody but the provider's own tests.
    pub unsuitable_defaults: Vec<String>,
    pub default_flavor: Option<String>,
    /// For a pool that is modelled on the same workers as an earlier one. `$` is its name, in 12 letters and digits.
    pub further_pools: Writes,
    /// For a zone whose last letter is past `c`. `$` is that letter's number.
    pub late_zones: Writes,
    pub safe_defaults: SafeDefaults,
    pub many_workers: Option<ManyWorkers>,
    pub managed_pools: ManagedPools,
    /// For a template that does not use `${KUBERNETES_VERSION}`.
    pub kubernetes_version: Writes,
    /// Whether the provider's templates give machines no IPv6, but for the flavors whose names say so.
    pub ipv4_only: bool,
    pub outdated_flags: Option<OutdatedFlags>,
    /// ConfigMaps that differ from cluster to cluster, though the template gives all clusters the same name for them.
    pub private_config_maps: Vec<String>,
    pub errors: Vec<KnownError>,
    /// The CRDs of other projects that the controller cannot start without, as `PLURAL.GROUP/VERSION/KIND`.
    pub watches: Vec<String>,
    /// Kinds that the controller can serve only from within its image, and so not on the embedded plane.
    pub needs_pods: Vec<String>,
    /// The kinds of pool that the infrastructure cannot become ready without.
    pub infrastructure_pools: Vec<String>,
    /// By kind and JSON pointer, what keeps the provider from making an endpoint of its own for a hosted control plane.
    pub hosted: Writes,
    /// Whether a Service of type LoadBalancer makes something in the cloud that outlives the cluster.
    pub service_load_balancers: bool,
    /// Ports that the provider's controller always listens on.
    pub fixed_ports: Vec<u16>,
    /// For an OpenShift platform that is no provider: what to do instead.
    pub unavailable: Option<String>,
}

/// What machines get where nothing else sets the field.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct SafeDefaults {
    pub machine: Writes,
    /// It comes first.
    pub control_plane: Writes,
}

/// What to take out of the workers if there are more than the template allows for.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ManyWorkers {
    pub most: u64,
    pub set: Writes,
}

/// For the pools of a managed control plane, whose sizes and zones the cloud decides.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ManagedPools {
    pub zones: Writes,
    /// `$.min` and `$.max` are the bounds.
    pub autoscaling: Writes,
    pub fixed_size: Writes,
    /// By kind, over how many zones the provider spreads a pool that names none. Each must get as many machines.
    pub usual_zones: BTreeMap<String, u32>,
}

/// Flags of the template that Kubernetes no longer takes.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OutdatedFlags {
    pub since: Version,
    /// By `NAME=VALUE`, the new value. `None` removes the flag.
    pub replace: BTreeMap<String, Option<String>>,
}

/// Something that the provider says, and that no retry mends.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownError {
    pub says: Pattern,
    pub remedy: String,
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(regex::bytes::Regex);

impl TryFrom<String> for Pattern {
    type Error = regex::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        regex::bytes::RegexBuilder::new(&text).unicode(false).build().map(Self)
    }
}

impl Pattern {
    pub fn is_in(&self, text: &str) -> bool {
        self.0.is_match(text.as_bytes())
    }
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    pub variables: Vec<String>,
    /// Whether the variables take a number, a list or `true`, and not text.
    pub yaml: bool,
    pub suffix: String,
    /// Gives way to any other field that sets the same variable.
    pub yields: bool,
    /// What to write if the template uses none of the variables.
    pub set: Writes,
    /// Objects to add. `$` stands for the value.
    pub objects: Vec<Value>,
    /// Other fields of the platform that it cannot do without, or `machineNetwork`.
    pub needs: Vec<String>,
    /// It is ignored where all of these fields are given.
    pub unless: Vec<String>,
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
        Self { variables: names.into_iter().collect(), yaml: true, ..Self::default() }
    }
}

impl Platform {
    pub fn names() -> impl Iterator<Item = &'static str> {
        data_file::names("platforms")
    }

    /// A platform without a file gets the variable names that most providers use for machine types.
    pub fn load(name: &str) -> Result<Self> {
        if let Some(platform) = data_file::load(&[&format!("platforms/{name}")])? {
            return Ok(platform);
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
