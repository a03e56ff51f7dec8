//! Turns the YAML of an install-config into an [`InstallConfig`], section by section.

use serde::de::DeserializeOwned;

use super::{Hook, InstallConfig, LOCAL, Patch, Purpose, Variable, networks, schema, values};
use crate::{
    config::{
        parse_duration,
        reader::{Field, Record},
    },
    manifest::{is_dns_label, is_dns_name},
    secrets,
    version::Version,
};

const LONGEST_NAME: usize = 54;
const MOST_REPLICAS: u32 = 100_000;
const LABEL_RULE: &str = "use lower-case letters, digits and `-`, starting and ending with a letter or digit";

/// The config, and the paths of the OpenShift-only keys in it.
pub fn config(root: &Field<'_>, blank: InstallConfig, purpose: Purpose<'_>) -> (InstallConfig, Vec<String>) {
    let mut reader = Reader { config: blank, purpose, ignored: Vec::new() };
    let top = root.leniently(|| root.open_record());
    reader.identity(&top);
    reader.hooks_and_timeouts(&top);
    match purpose {
        Purpose::Provision { kubernetes_version, .. } => reader.cluster(root, kubernetes_version),
        // A teardown needs none of the rest but the platform's name, and to know the secrets so as to mask them.
        Purpose::Destroy => root.leniently(|| reader.cluster(root, None)),
    }
    (reader.config, reader.ignored)
}

struct Reader<'a> {
    config: InstallConfig,
    purpose: Purpose<'a>,
    ignored: Vec<String>,
}

impl Reader<'_> {
    fn cluster(&mut self, root: &Field<'_>, kubernetes_version: Option<&Version>) {
        let top = self.record(root);
        self.platform(&top);
        self.pools(&top);
        self.networking(&top);
        let from_file = top.get("kubernetesVersion").and_then(Field::parse);
        self.config.kubernetes_version = kubernetes_version.cloned().or(from_file);
        if let Some(version) = self.config.kubernetes_version.clone() {
            self.provide("KUBERNETES_VERSION", version.to_string(), top.get("kubernetesVersion"));
        }
        self.objects(&top);
        self.variables(&top);
    }

    /// Checks a mapping's keys, including those that are known but have no effect.
    fn record<'a>(&mut self, field: &Field<'a>) -> Record<'a> {
        let record = field.record();
        let set = |key| record.get(key).filter(|field| !field.is_empty());
        self.ignored.extend(schema::OPENSHIFT_ONLY.iter().filter_map(|key| Some(set(key)?.path.clone())));
        for (key, remedy) in schema::UNSUPPORTED {
            set(key).inspect(|field| field.problem(format!("this version of ctl cannot apply it; {remedy}")));
        }
        record
    }

    fn provide(&mut self, name: &str, value: String, source: Option<&Field<'_>>) {
        self.config.variables.insert(name.into(), Variable { value, origin: source.map(Field::origin) });
    }

    fn identity(&mut self, top: &Record<'_>) {
        if let Some(field) =
            top.require("apiVersion", "v1").filter(|field| field.text().is_some_and(|text| text != "v1"))
        {
            field.problem("must be v1");
        }
        let metadata = top.require("metadata", "{name: demo}").map(Field::record);
        let name = metadata.as_ref().and_then(|metadata| metadata.require("name", "demo"));
        self.config.name = name.and_then(|field| named(field, is_dns_name)).unwrap_or_default();
        if let Some(field) = name.filter(|_| self.config.name.len() > LONGEST_NAME) {
            field.problem(format!("is too long; use at most {LONGEST_NAME} characters"));
        }
        let from_file = metadata.as_ref().and_then(|metadata| named(metadata.get("namespace")?, is_dns_label));
        let from_flag = if let Purpose::Provision { namespace, .. } = self.purpose { namespace } else { None };
        self.config.namespace = from_flag.map(str::to_owned).or(from_file).unwrap_or_else(|| "default".into());
        self.provide("CLUSTER_NAME", self.config.name.clone(), None);
        self.provide("NAMESPACE", self.config.namespace.clone(), None);

        let is_domain = |text: &str| is_dns_name(text.strip_suffix('.').unwrap_or(text));
        if let Some(domain) = top.get("baseDomain").and_then(|field| named(field, is_domain)) {
            let domain = domain.trim_end_matches('.');
            self.provide("BASE_DOMAIN", domain.into(), None);
            self.config.base_domain = Some(domain.into());
        }
    }

    fn platform(&mut self, top: &Record<'_>) {
        let Some(field) = top.require("platform", "{local: {}}") else { return };
        if !field.is_mapping() {
            return field.problem("expected the platform's name as a key, as in {local: {}}");
        }
        let [(name, settings)] = &field.entries()[..] else {
            return field.problem("name exactly one platform: local, or an infrastructure provider");
        };
        self.config.platform = (*name).into();
        if !is_dns_label(name) {
            settings.problem(format!("not a provider's name; {LABEL_RULE}"));
        } else if *name == LOCAL {
            settings
                .entries()
                .iter()
                .for_each(|(_, field)| field.problem("unknown key; platform local has no settings"));
        } else {
            self.platform_settings(&upper_snake(name), settings);
            if top.get("manifests").is_none_or(Field::is_empty) {
                let hint = crate::config::suggestion(name, [LOCAL]).map_or("", |_| "; did you mean `local`?");
                settings.problem(format!("needs `manifests`, the files that hold the cluster's objects{hint}"));
            }
        }
    }

    /// `platform.foo.someKey` gives `FOO_SOME_KEY`.
    fn platform_settings(&mut self, prefix: &str, settings: &Field<'_>) {
        for (key, field) in settings.entries() {
            let name = format!("{prefix}_{}", upper_snake(key));
            if field.is_mapping() && !values::is_reference(&field) {
                self.platform_settings(&name, &field);
            } else if let Some(value) = self.variable_value(&name, &field) {
                self.provide(&name, value, Some(&field));
            }
        }
    }

    fn pools(&mut self, top: &Record<'_>) {
        let is_local = self.config.is_local();
        if let Some(field) = top.get("controlPlane")
            && let Some((field, replicas)) = self.pool(field)
        {
            if is_local && !matches!(replicas, 1 | 3) {
                field.problem("platform local runs 1 or 3 control plane machines");
            } else if replicas == 0 {
                field.problem("a cluster needs at least 1");
            }
            self.config.control_plane_replicas = Some(replicas);
            self.provide("CONTROL_PLANE_MACHINE_COUNT", replicas.to_string(), Some(&field));
        }
        let Some(compute) = top.get("compute") else { return };
        let pools = compute.items();
        let sizes: Vec<u32> = pools.iter().map(|pool| self.pool(pool).map_or(3, |(_, replicas)| replicas)).collect();
        let workers = sizes.iter().fold(0_u32, |sum, size| sum.saturating_add(*size));
        if is_local && workers > 0 {
            compute.problem(
                "platform local has no worker machines in this version; remove the pools, or set their replicas to 0",
            );
        } else if let Some(second) = pools.get(1).filter(|_| !is_local) {
            second.problem("only one pool can set WORKER_MACHINE_COUNT; size further pools in `manifests`");
        }
        self.provide("WORKER_MACHINE_COUNT", workers.to_string(), Some(compute).filter(|_| workers > 0));
    }

    /// A pool's size, where it states one. A size that is not valid reads as 1, to spare a second complaint.
    fn pool<'a>(&mut self, field: &Field<'a>) -> Option<(Field<'a>, u32)> {
        let pool = self.record(field);
        if let Some(settings) = pool.get("platform").filter(|settings| !settings.is_empty()) {
            settings.problem("this version of ctl cannot apply it; set it in the objects under `manifests`");
        }
        let replicas = pool.get("replicas")?;
        let size = replicas.text()?.trim().parse().ok().filter(|size| *size <= MOST_REPLICAS);
        let size = replicas.check(size.ok_or(format!("expected a whole number from 0 to {MOST_REPLICAS}")));
        Some((replicas.clone(), size.unwrap_or(1)))
    }

    fn networking(&mut self, top: &Record<'_>) {
        let Some(networking) = top.get("networking").map(|field| self.record(field)) else { return };
        let pods = networking.items("clusterNetwork");
        let pods = pods.iter().filter_map(|entry| self.record(entry).require("cidr", "10.128.0.0/14").cloned());
        let networks = networks::read(&pods.collect::<Vec<_>>(), &networking.items("serviceNetwork"));
        for (name, key, list) in
            [("POD_CIDR", "clusterNetwork", &networks.pods), ("SERVICE_CIDR", "serviceNetwork", &networks.services)]
        {
            if !list.is_empty() {
                let list: serde_json::Value = list.iter().map(ToString::to_string).collect();
                self.provide(name, list.to_string(), networking.get(key));
            }
        }
        self.config.networks = networks;
    }

    fn hooks_and_timeouts(&mut self, top: &Record<'_>) {
        for (hook, field) in keyed::<Hook>(top.get("hooks")) {
            let will_run = matches!(self.purpose, Purpose::Provision { .. }) || hook.is_for_destroy();
            self.config
                .hooks
                .extend(values::command(&field, &self.config.folder, will_run).map(|command| (hook, command)));
        }
        for (wait, field) in keyed(top.get("timeouts")) {
            self.config
                .timeouts
                .extend(field.text().and_then(|text| field.check(parse_duration(text))).map(|limit| (wait, limit)));
        }
    }

    fn objects(&mut self, top: &Record<'_>) {
        let folder = self.config.file.parent().map(std::path::Path::to_owned).unwrap_or_default();
        for field in top.items("manifests") {
            let files = field.text().and_then(|path| field.check(values::manifest_files(&folder.join(path))));
            self.config.manifests.extend(files.into_iter().flatten());
        }
        self.config.patches = top.items("patches").iter().filter_map(patch).collect();
        for (role, field) in top.entries("bootstrapData") {
            if !super::is_role(role) {
                field.problem("not usable as a role; use a name such as bootstrap, master or worker");
            } else if let Some(data) = values::bytes(&field, &self.config.folder) {
                secrets::mark(&String::from_utf8_lossy(&data));
                self.config.bootstrap_data.insert(role.into(), data);
            }
        }
    }

    fn variables(&mut self, top: &Record<'_>) {
        for (name, field) in top.entries("variables") {
            let Some(value) = self.variable_value(name, &field) else { continue };
            let name = name.to_uppercase();
            if self.config.variables.get(&name).is_some_and(|provided| provided.value != value) {
                field
                    .problem("another field of this file gives this variable a different value; remove one of the two");
            }
            self.provide(&name, value, Some(&field));
        }
    }

    fn variable_value(&self, name: &str, field: &Field<'_>) -> Option<String> {
        let value = values::text(field, &self.config.folder)?;
        if secrets::is_sensitive_name(name) {
            secrets::mark(&value);
        }
        Some(value)
    }
}

fn named(field: &Field<'_>, is_valid: impl Fn(&str) -> bool) -> Option<String> {
    let text = field.text()?;
    field.check(is_valid(text).then(|| text.to_owned()).ok_or_else(|| format!("`{text}` is not valid; {LABEL_RULE}")))
}

/// The entries of a section whose keys are the variants of `K`.
fn keyed<'a, K: DeserializeOwned>(section: Option<&Field<'a>>) -> Vec<(K, Field<'a>)> {
    let Some(section) = section else { return Vec::new() };
    section.record();
    let set = section.entries().into_iter().filter(|(_, field)| !field.node.is_null());
    set.filter_map(|(key, field)| Some((serde_json::from_value(key.into()).ok()?, field))).collect()
}

fn patch(field: &Field<'_>) -> Option<Patch> {
    let entry = field.record();
    let target = entry.require("target", "{kind: Cluster}").map(Field::record);
    let kind = target.as_ref().and_then(|target| target.require("kind", "Cluster")?.text());
    let body = entry.require("patch", "{spec: {}}")?;
    if !body.is_mapping() {
        return body.check(Err("expected a merge patch, which is a mapping"));
    }
    let patch = body.check(body.node.clone().into_value())?;
    Some(Patch { origin: field.origin(), kind: kind?.into(), name: target?.text("name").map(str::to_owned), patch })
}

fn upper_snake(key: &str) -> String {
    let mut name = String::new();
    let mut after_lower_case = false;
    for letter in key.chars() {
        if letter.is_uppercase() && after_lower_case {
            name.push('_');
        }
        name.push(if letter.is_alphanumeric() { letter.to_ascii_uppercase() } else { '_' });
        after_lower_case = letter.is_lowercase() || letter.is_ascii_digit();
    }
    name
}
