//! Where each variable's value comes from, which are missing, and which key of the install-config would set them.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
};

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::{
    config::{
        clusterctl::ClusterctlConfig,
        install::{DEFAULT_REPLICAS, InstallConfig, Pool, Setting, Source},
        platform::{Role, Rules},
        suggestion,
    },
    manifest::{
        Object,
        filling::{Filled, Form},
    },
    subst::{Template, TooLarge},
};

/// The value of a platform's `optional` variables. A field that holds just this is taken out.
pub const OMITTED: &str = "ctl-omitted";
const COUNTS: [&str; 2] = ["CONTROL_PLANE_MACHINE_COUNT", "WORKER_MACHINE_COUNT"];

/// One rendering's own values, which win over the cluster's.
#[derive(Clone, Default)]
pub struct Scope<'a> {
    pub values: BTreeMap<String, String>,
    /// The compute pool that the rendering is for.
    pub pool: Option<&'a Pool>,
}

impl<'a> Scope<'a> {
    /// Later settings win.
    pub fn of(settings: impl IntoIterator<Item = &'a Setting>) -> Self {
        Self { values: settings.into_iter().flat_map(assignments).collect(), pool: None }
    }
}

fn assignments(setting: &Setting) -> impl Iterator<Item = (String, String)> {
    setting.rule.variables.iter().map(|name| (name.clone(), format!("{}{}", setting.text, setting.rule.suffix)))
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Missing {
    pub key: String,
    pub name: String,
    source: String,
    pub explanation: String,
}

struct Placeholder {
    missing: Missing,
    /// Set where the objects cannot show whether it is needed.
    is_certain: bool,
}

pub struct Variables<'a> {
    config: &'a InstallConfig,
    /// The environment and `clusterctl.yaml`.
    ambient: Option<&'a ClusterctlConfig>,
    /// With manifests of one's own, a platform's fields are variables by their own names first.
    pub is_for_template: bool,
    used: RefCell<BTreeSet<String>>,
    placeholders: RefCell<Vec<Placeholder>>,
    /// Of the platform's `unsuitableDefaults`.
    template_defaults: RefCell<BTreeMap<String, String>>,
}

pub fn has_placeholder(text: &str) -> bool {
    text.contains(placeholder(0).split('0').next().unwrap_or_default())
}

fn placeholder(index: usize) -> String {
    format!("ctlunset{index}x")
}

impl<'a> Variables<'a> {
    pub fn new(config: &'a InstallConfig, ambient: Option<&'a ClusterctlConfig>) -> Self {
        Self {
            config,
            ambient,
            is_for_template: false,
            used: RefCell::default(),
            placeholders: RefCell::default(),
            template_defaults: RefCell::default(),
        }
    }

    pub fn get(&self, name: &str, scope: &Scope<'_>) -> Option<String> {
        let key = name.to_uppercase();
        self.used.borrow_mut().insert(key.clone());
        let written = self
            .config
            .variables
            .get(&key)
            .filter(|variable| !self.is_for_template || variable.source != Source::Platform);
        let ambient = || self.ambient?.variable(name);
        let own = scope.values.get(&key).or(written.map(|variable| &variable.value)).cloned();
        if !self.is_for_template {
            return own.or_else(ambient).or_else(|| self.mapped(&key)).or_else(|| default_count(name));
        }
        own.or_else(|| self.mapped(&key)).or_else(ambient).or_else(|| self.default(&key, scope))
    }

    /// What the platform's fields give a variable.
    pub fn mapped(&self, name: &str) -> Option<String> {
        let InstallConfig { settings, machine_network, mapping, nodes, .. } = self.config;
        let offers = settings.iter().chain(machine_network).filter_map(|setting| {
            Some((setting.rule.yields, assignments(setting).find(|(known, _)| known == name)?.1))
        });
        let ssh_key = || {
            if mapping.ssh_key.as_deref() != Some(name) {
                return None;
            }
            let key = nodes.ssh_keys.as_ref()?.value.first()?;
            Some(if name.ends_with("_B64") { BASE64_STANDARD.encode(key) } else { key.clone() })
        };
        offers.min_by_key(|(yields, _)| *yields).map(|(_, value)| value).or_else(ssh_key)
    }

    fn default(&self, name: &str, scope: &Scope<'_>) -> Option<String> {
        let mapping = &self.config.mapping;
        if mapping.optional.iter().any(|optional| optional == name) {
            return Some(OMITTED.into());
        }
        let from_platform = mapping.defaults.get(name).and_then(|text| Template::parse(text).ok());
        from_platform
            .and_then(|template| template.render(&|name| self.get(name, scope)).ok())
            .or_else(|| default_count(name))
    }

    /// The fields that give one variable different values.
    pub fn conflicts(&self) -> Vec<String> {
        let written = self.config.variables.iter().filter(|(_, variable)| variable.source == Source::Variables);
        let mut values: BTreeMap<String, String> =
            written.map(|(name, variable)| (name.clone(), variable.value.clone())).collect();
        let mut conflicts = Vec::new();
        for setting in self.config.settings.iter().filter(|setting| !setting.rule.yields) {
            for (name, value) in assignments(setting) {
                if *values.entry(name.clone()).or_insert_with(|| value.clone()) != value {
                    conflicts.push(format!(
                        "{}: another field gives ${{{name}}} a different value; make them agree",
                        setting.origin
                    ));
                }
            }
        }
        conflicts
    }

    /// Whether any rendering so far has asked for it.
    pub fn is_used(&self, name: &str) -> bool {
        self.used.borrow().contains(name)
    }

    /// The fields that set a variable, those of the rendering's own pool first.
    fn settings_for<'s>(&'s self, name: &'s str, scope: &Scope<'s>) -> impl Iterator<Item = &'s Setting> + use<'s> {
        let InstallConfig { settings, control_plane, compute, .. } = self.config;
        let pools = scope.pool.into_iter().chain([control_plane]).chain(compute);
        let all = pools.flat_map(|pool| &pool.settings).chain(settings);
        all.filter(move |setting| setting.rule.variables.iter().any(|known| known == name))
    }

    fn form_of(&self, name: &str, value: &str, scope: &Scope<'_>) -> Form {
        let is_text = |setting: &Setting| !setting.rule.yaml && !setting.value.is_array();
        let is_generic = self.config.variables.get(name).is_some_and(|it| it.source == Source::Generic);
        match name {
            "POD_CIDR" | "SERVICE_CIDR" if is_generic => Form::Networks,
            "CLUSTER_NAME" | "NAMESPACE" => Form::Text,
            _ if !value.is_empty() && self.config.mapping.ssh_key.as_deref() == Some(name) => Form::Text,
            _ if value.is_empty() && self.config.mapping.defaults.contains_key(name) => Form::Text,
            _ if !value.is_empty() && self.settings_for(name, scope).any(is_text) => Form::Text,
            _ => Form::guess(name, value),
        }
    }

    /// Where the file gives a variable its value, or else where it could.
    pub fn key_of(&self, name: &str, scope: &Scope<'_>) -> String {
        let written = || self.config.variables.get(name)?.origin.clone();
        let of_field = self.settings_for(name, scope).next().map(|setting| setting.origin.clone());
        of_field.or_else(written).unwrap_or_else(|| self.key_for(name, scope))
    }

    /// The platform's `unsuitableDefaults` that nothing sets, and whose default is in the objects.
    pub fn unsuitable(&self, objects: &[Object]) -> Vec<Missing> {
        let is_used = |default: &String| objects.iter().any(|object| object["spec"].to_string().contains(default));
        let defaults = self.template_defaults.borrow();
        let left =
            defaults.iter().filter(|(name, default)| self.get(name, &Scope::default()).is_none() && is_used(default));
        let describe = |(name, default): (&String, &String)| {
            let key = self.key_for(name, &Scope::default());
            let explanation =
                format!("${{{name}}} falls back to `{default}`, of the provider's own tests; set `{key}`");
            Missing { key, name: name.clone(), source: String::new(), explanation }
        };
        left.map(describe).collect()
    }

    pub fn fill(&self, template: &Template<'_>, source: &str, scope: &Scope<'_>) -> Result<Filled, TooLarge> {
        let lookup = |name: &str| self.get(name, scope);
        let first = self.placeholders.borrow().len();
        let names = template.missing(&lookup);
        let stand_in = |name: &str| Some(placeholder(first + names.iter().position(|missing| missing == name)?));
        // Where a template has a default of its own for an optional variable, that stands.
        let defaults = template.variables();
        let is_needed =
            |name: &str, value: &String| value != OMITTED || defaults.get(name).is_some_and(Option::is_none);
        let value_of = |name: &str| lookup(name).filter(|value| is_needed(name, value)).or_else(|| stand_in(name));
        let filled = Filled::new(template, &value_of, |name, value| self.form_of(name, value, scope))?;
        for name in &self.config.mapping.unsuitable_defaults {
            let default = defaults.get(name.as_str()).cloned().flatten();
            self.template_defaults.borrow_mut().extend(default.map(|default| (name.clone(), default)));
        }
        let lower_case = if names.is_empty() { String::new() } else { filled.text.to_lowercase() };
        for (index, name) in (first..).zip(&names) {
            let missing = Missing {
                key: self.key_for(name, scope),
                name: name.clone(),
                source: source.into(),
                explanation: String::new(),
            };
            let is_certain = !self.is_for_template || !lower_case.contains(&placeholder(index));
            self.placeholders.borrow_mut().push(Placeholder { missing, is_certain });
        }
        Ok(filled)
    }

    /// Counts every variable that a file lacks as missing, and says whether there is any.
    pub fn require_all_variables(&self, source: &str) -> bool {
        let mut placeholders = self.placeholders.borrow_mut();
        let lacking = placeholders.iter_mut().filter(|held| held.missing.source == source);
        lacking.map(|held| held.is_certain = true).count() > 0
    }

    /// Runs a rendering that is only for comparison, and so gives the same placeholders each time and leaves none.
    pub fn for_comparison<T>(&self, render: impl FnOnce() -> T) -> T {
        let kept = self.placeholders.take();
        let result = render();
        self.placeholders.replace(kept);
        result
    }

    /// The variables whose placeholders are still in the objects. One that only a dropped part uses is not needed.
    pub fn missing(&self, objects: &[Object]) -> Vec<Missing> {
        let placeholders = self.placeholders.borrow();
        let mut text = String::new();
        if !placeholders.is_empty() {
            text.extend(objects.iter().map(|object| object.to_string().to_lowercase()));
        }
        let needed = placeholders
            .iter()
            .enumerate()
            .filter(|(index, held)| held.is_certain || text.contains(&placeholder(*index)));
        let mut missing: Vec<Missing> = needed
            .map(|(_, held)| Missing { explanation: self.explain(&held.missing), ..held.missing.clone() })
            .collect();
        missing.sort();
        missing.dedup_by(|a, b| a.key == b.key);
        missing
    }

    fn key_for(&self, name: &str, scope: &Scope<'_>) -> String {
        let InstallConfig { platform, mapping, .. } = self.config;
        let path_in = |rules: &Rules| {
            let sets_it =
                rules.iter().filter(|(_, rule)| rule.variables.iter().chain(&rule.replaces).any(|known| known == name));
            // Where there are two spellings, the list is the current one.
            let (path, _) = sets_it.max_by_key(|(path, rule)| (!rule.yields, path.contains(".0"), *path))?;
            let is_preferred = !rules[path].yields;
            Some((is_preferred, format!("platform.{platform}.{}", path.replace(".0", "[0]"))))
        };
        let of_pool = |key: &str, role| path_in(&mapping.rules_for(role)).map(|(_, path)| format!("{key}.{path}"));
        let mapped = || {
            let of_cluster = path_in(&mapping.cluster).filter(|(is_preferred, _)| *is_preferred).map(|(_, path)| path);
            let of_workers = || of_pool(scope.pool.map_or("compute[0]", |pool| &pool.key), Role::Compute);
            let of_machines =
                || scope.pool.and_then(|_| of_workers()).or_else(|| of_pool("controlPlane", Role::ControlPlane));
            of_cluster.or_else(of_machines).or_else(of_workers)
        };
        match name {
            "KUBERNETES_VERSION" => "kubernetesVersion".into(),
            "BASE_DOMAIN" => "baseDomain".into(),
            _ if mapping.ssh_key.as_deref() == Some(name) => "sshKey".into(),
            _ => self.is_for_template.then(mapped).flatten().unwrap_or_else(|| format!("variables.{name}")),
        }
    }

    fn explain(&self, missing: &Missing) -> String {
        let Missing { key, name, source, .. } = missing;
        let alternative = match key.as_str() {
            "kubernetesVersion" => ", or pass --kubernetes-version",
            key if key.starts_with("variables.") => ", or export it",
            _ => "",
        };
        let written =
            self.config.variables.iter().filter(|(known, variable)| !variable.value.is_empty() && !self.is_used(known));
        let close =
            suggestion(name, written.map(|(known, _)| known.as_str())).map(|close| format!(" (the file sets {close})"));
        let file = if self.is_for_template { source.rsplit('/').next().unwrap_or(source) } else { source };
        format!("{file}: ${{{name}}} has no value; set `{key}`{alternative}{}", close.unwrap_or_default())
    }
}

fn default_count(name: &str) -> Option<String> {
    COUNTS.contains(&name).then(|| DEFAULT_REPLICAS.to_string())
}
