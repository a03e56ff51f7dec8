//! Turns the YAML of an install-config into an [`InstallConfig`], section by section.

use serde::de::DeserializeOwned;

use super::{
    DEFAULT_REPLICAS, Hook, InstallConfig, LOCAL, Management, NONE, Nodes, Patch, Purpose, Source, TemplateChoice,
    Variable, hosted::Hosted, networks, pools, schema, settings, values,
};
use crate::{
    config::{
        parse_duration,
        platform::{Platform, Role, variable_name},
        reader::{Field, Record},
    },
    manifest::{is_dns_label, is_dns_name},
    secrets,
    version::Version,
};

const NOT_FOR_LOCAL: &str = "platform local cannot apply it; remove it";
const LONGEST_NAME: usize = 54;
const LABEL_RULE: &str = "use lower-case letters, digits and `-`, starting and ending with a letter or digit";

pub fn config(root: &Field<'_>, blank: InstallConfig, purpose: Purpose<'_>) -> InstallConfig {
    let mut reader = Reader { config: blank, purpose };
    let top = root.leniently(|| root.open_record());
    reader.identity(&top);
    reader.hooks_and_timeouts(&top);
    match purpose {
        Purpose::Provision { kubernetes_version, .. } => reader.cluster(root, kubernetes_version),
        // A teardown needs none of the rest but the platform's name, and to know the secrets so as to mask them.
        Purpose::Destroy => root.leniently(|| reader.cluster(root, None)),
    }
    // A teardown must not take a misspelt plane for none, and look in the wrong one.
    reader.config.management = top.get("management").and_then(|field| reader.management(field));
    reader.config
}

struct Reader<'a> {
    config: InstallConfig,
    purpose: Purpose<'a>,
}

impl Reader<'_> {
    fn cluster(&mut self, root: &Field<'_>, kubernetes_version: Option<&Version>) {
        let top = self.record(root);
        let machine_defaults = self.platform(&top);
        self.objects(&top);
        self.pools(&top, machine_defaults);
        self.networking(&top);
        self.config.nodes = Nodes::read(&top, &self.config.folder);
        self.template(&top);
        if self.config.is_local() {
            let set =
                ["template", "bundle", "providers", "sshKey", "proxy", "additionalTrustBundle"].map(|key| top.get(key));
            set.into_iter().flatten().filter(|field| !field.is_empty()).for_each(|field| field.problem(NOT_FOR_LOCAL));
        }
        let from_file = top.get("kubernetesVersion").and_then(Field::parse);
        self.config.kubernetes_version = kubernetes_version.cloned().or(from_file);
        if let Some(version) = self.config.kubernetes_version.clone() {
            self.provide("KUBERNETES_VERSION", version.to_string(), top.get("kubernetesVersion"));
        }
        self.variables(&top);
        if let Some(field) = top.get("addons").filter(|field| !field.is_empty()) {
            self.config.addons = super::addons::read(&field.items(), &self.config.folder, &self.config.namespace);
        }
    }

    /// Checks a mapping's keys, including those that are known but have no effect.
    fn record<'a>(&mut self, field: &Field<'a>) -> Record<'a> {
        let record = field.record();
        let set = |key| record.get(key).filter(|field| !field.is_empty());
        self.config.ignored.extend(schema::OPENSHIFT_ONLY.iter().filter_map(|key| Some(set(key)?.path.clone())));
        record
    }

    fn provide(&mut self, name: &str, value: String, source: Option<&Field<'_>>) {
        self.provide_as(Source::Generic, name, value, source);
    }

    fn provide_as(&mut self, source: Source, name: &str, value: String, field: Option<&Field<'_>>) {
        self.config.variables.insert(name.into(), Variable { value, origin: field.map(Field::origin), source });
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

    /// Returns the platform's defaults for machines.
    fn platform<'a>(&mut self, top: &Record<'a>) -> Option<Field<'a>> {
        let field = top.require("platform", "{local: {}}")?;
        if !field.is_mapping() {
            return field.check(Err("expected the platform's name as a key, as in {local: {}}"));
        }
        let [(name, section)] = &field.entries()[..] else {
            return field.check(Err("name exactly one platform: local, or an infrastructure provider"));
        };
        self.config.platform = (*name).into();
        if !is_dns_label(name) {
            return section.check(Err(format!("not a provider's name; {LABEL_RULE}")));
        }
        if *name == LOCAL {
            let archive = |field: &Field<'_>| {
                let path = self.config.folder.join(field.text()?);
                let absent = format!("{} is no file; name an archive such as `docker save` writes", path.display());
                field.check(Some(path).filter(|path| path.is_file()).ok_or(absent))
            };
            self.config.image_archives =
                section.record_of(&["images"]).items("images").iter().filter_map(archive).collect();
            return None;
        }
        self.platform_variables(name, section);
        self.config.mapping = section.check(Platform::load(name))?;
        let (rules, folder) = (&self.config.mapping.cluster, &self.config.folder);
        self.config.settings = settings::Reader { platform: name, rules, folder }.read(section);
        section.open_record().get(settings::MACHINE_DEFAULTS).cloned()
    }

    /// `platform.foo.someKey` gives `FOO_SOME_KEY`.
    fn platform_variables(&mut self, prefix: &str, section: &Field<'_>) {
        for (key, field) in section.entries() {
            let name = variable_name(prefix, key);
            if field.is_mapping() && !values::is_reference(&field) {
                self.platform_variables(&format!("{prefix}.{key}"), &field);
            } else if let Some(value) = self.variable_value(&name, &field) {
                self.provide_as(Source::Platform, &name, value, Some(&field));
            }
        }
    }

    fn pools(&mut self, top: &Record<'_>, defaults: Option<Field<'_>>) {
        let is_local = self.config.is_local();
        let with_record = |reader: &mut Self, field| (reader.record(&field), field);
        let control_plane = top.get("controlPlane").map(|field| with_record(self, field.clone()));
        let compute: Vec<_> = top.items("compute").into_iter().map(|field| with_record(self, field)).collect();
        for (entry, _) in control_plane.iter().chain(&compute).filter(|_| is_local) {
            let set = ["platform", "autoscaling"].map(|key| entry.get(key));
            set.into_iter().flatten().filter(|field| !field.is_empty()).for_each(|field| field.problem(NOT_FOR_LOCAL));
        }

        for misplaced in compute.iter().filter_map(|(entry, _)| entry.get("hosted")).filter(|field| !field.is_empty()) {
            misplaced.problem("only a control plane can be hosted; move it under controlPlane");
        }
        self.config.hosted = control_plane.as_ref().and_then(|(entry, _)| self.hosted(entry));

        let config = &mut self.config;
        let reader =
            pools::Reader { name: &config.platform, platform: &config.mapping, folder: &config.folder, defaults };
        config.control_plane = match &control_plane {
            Some((entry, field)) => reader.read(Role::ControlPlane, field, entry),
            None => reader.unwritten(Role::ControlPlane, "controlPlane"),
        };
        config.compute = match top.get("compute") {
            Some(_) => compute.iter().map(|(entry, field)| reader.read(Role::Compute, field, entry)).collect(),
            None => Vec::from_iter((!is_local).then(|| reader.unwritten(Role::Compute, "compute[0]"))),
        };

        let size_field = control_plane.as_ref().and_then(|(entry, _)| entry.get("replicas"));
        if let Some((field, replicas)) = size_field.zip(self.config.control_plane.replicas) {
            if is_local && !matches!(replicas, 1 | 3) {
                field.problem("platform local runs 1 or 3 control plane machines");
            } else if replicas == 0 {
                field.problem("a cluster needs at least 1");
            }
            self.provide("CONTROL_PLANE_MACHINE_COUNT", replicas.to_string(), Some(field));
        }
        let Some(field) = top.get("compute") else { return };
        let sizes: Vec<u32> =
            self.config.compute.iter().map(|pool| pool.replicas.unwrap_or(DEFAULT_REPLICAS)).collect();
        if self.config.platform == NONE
            && self.config.hosted.is_some()
            && !self.manifests_hold_cluster()
            && sizes.iter().any(|size| *size > 0)
        {
            field.problem("platform none makes no machines; remove the pools, and see `ctl get join-command`");
        }
        let first = sizes.first().copied().unwrap_or(0);
        self.provide("WORKER_MACHINE_COUNT", first.to_string(), Some(field).filter(|_| first > 0));
    }

    /// By their text, as they cannot be parsed before their variables are filled in.
    fn manifests_hold_cluster(&self) -> bool {
        let Ok(kind) = regex::Regex::new(r#"(?m)kind["']?: *["']?Cluster["']? *([,}#\r]|$)"#) else { return false };
        self.config.manifests.iter().any(|file| crate::files::read_text(file).is_ok_and(|text| kind.is_match(&text)))
    }

    fn hosted(&self, control_plane: &Record<'_>) -> Option<Hosted> {
        // Files that bring their own control plane have always been free to leave the key empty.
        let may_be_blank = || self.config.is_local() || self.manifests_hold_cluster();
        let field =
            control_plane.get("hosted").filter(|field| !field.is_empty() || field.is_mapping() && !may_be_blank())?;
        if self.config.is_local() {
            return field.check(Err(
                "platform local runs its own control plane; use platform none, with a local cluster's kubeconfig",
            ));
        }
        if self.config.name.contains('.') || self.config.name.starts_with(|first: char| first.is_ascii_digit()) {
            field.problem(
                "its Service takes the cluster's name; choose a metadata.name that starts with a letter and has no dot",
            );
        }
        if let Some(machines) = control_plane.get("platform").filter(|field| !field.is_empty()) {
            machines.problem("a hosted control plane has no machines; remove it");
        }
        Some(Hosted::read(field))
    }

    fn management(&self, field: &Field<'_>) -> Option<Management> {
        field.check(match serde_json::from_value(field.text()?.into()) {
            Ok(Management::Cluster) if self.config.is_local() => {
                Err("platform local runs only on the embedded plane; write `embedded`, or remove it")
            }
            Ok(Management::Embedded) if self.config.hosted.is_some() => {
                Err("the embedded plane runs no pods, which controlPlane.hosted needs; write `cluster`, or remove it")
            }
            parsed => parsed.map_err(|_| "expected cluster or embedded"),
        })
    }

    fn networking(&mut self, top: &Record<'_>) {
        let Some(networking) = top.get("networking").map(|field| self.record(field)) else { return };
        let mut ranges = |key, example| -> Vec<Field<'_>> {
            networking
                .items(key)
                .iter()
                .filter_map(|entry| self.record(entry).require("cidr", example).cloned())
                .collect()
        };
        // The second of each pair is a spelling that OpenShift has deprecated and still reads.
        let single = |key| Vec::from_iter(networking.get(key).cloned());
        let pods = [ranges("clusterNetwork", "10.128.0.0/14"), ranges("clusterNetworks", "10.128.0.0/14")].concat();
        let services = [networking.items("serviceNetwork"), single("serviceCIDR")].concat();
        let machines = [ranges("machineNetwork", "10.0.0.0/16"), single("machineCIDR")].concat();
        let networks = networks::read(&pods, &services, &machines);
        for (name, keys, list) in [
            ("POD_CIDR", ["clusterNetwork", "clusterNetworks"], &networks.pods),
            ("SERVICE_CIDR", ["serviceNetwork", "serviceCIDR"], &networks.services),
        ] {
            if !list.is_empty() {
                let list: serde_json::Value = list.iter().map(ToString::to_string).collect();
                self.provide(name, list.to_string(), keys.iter().find_map(|key| networking.get(key)));
            }
        }
        self.config.networks = networks;

        let mut rule = self.config.mapping.machine_network.clone();
        rule.variables.push("MACHINE_CIDR".into());
        match &machines[..] {
            [first, ..] if self.config.is_local() && first.text().is_some_and(|range| range.contains(':')) => {
                first.problem("the nodes of platform local need an IPv4 network")
            }
            [_, second, ..] if !rule.ignored => {
                second.problem("a provider takes one machine network; set further ones in `patches`")
            }
            [first, ..] => {
                self.config.machine_network = settings::setting(String::new(), first, rule, &self.config.folder)
            }
            [] => {}
        }
    }

    fn template(&mut self, top: &Record<'_>) {
        self.config.bundle = top.filled("bundle").map(|path| self.config.folder.join(path));
        self.config.providers = top.items("providers").iter().filter_map(Field::parse).collect();
        let Some(field) = top.get("template").filter(|field| !field.is_empty()) else { return };
        let entry = field.record();
        let set = |key| entry.get(key).filter(|field| !field.is_empty());
        let is_file_name = |text: &str| text.chars().all(|letter| letter.is_alphanumeric() || "-_.".contains(letter));
        self.config.template = TemplateChoice {
            flavor: set("flavor").and_then(|field| named(field, is_file_name)),
            version: set("version").and_then(Field::parse),
            from: set("from").and_then(Field::text).map(str::to_owned),
        };
        if set("from").is_some() && set("flavor").is_some() {
            field.problem("`from` and `flavor` each name a template; remove one of the two");
        }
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
            self.provide_as(Source::Variables, &name, value, Some(&field));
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
