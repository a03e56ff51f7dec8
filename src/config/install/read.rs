//! Turns the YAML of an install-config into an [`InstallConfig`], section by section.

use serde::de::DeserializeOwned;

use super::{
    Command, Given, HealthCheck, Hook, InstallConfig, LOCAL, Nodes, Patch, PatchBody, PlaneKind, Purpose, SSH, Source,
    TemplateChoice, Variable,
    backup::Backup,
    reader::{NOT_FOR_LOCAL, Reader},
    settings,
    ssh::Ssh,
    state::State,
    values,
};
use crate::{
    config::{
        labels, parse_duration,
        platform::{Platform, variable_name},
        reader::{Field, Section},
    },
    manifest::{is_dns_label, is_dns_name},
    secrets,
    version::Version,
};

const LONGEST_NAME: usize = 54;
const LABEL_RULE: &str = "use lower-case letters, digits and `-`, starting and ending with a letter or digit";

pub fn config(root: &Field<'_>, blank: InstallConfig, purpose: Purpose<'_>) -> InstallConfig {
    let mut reader = Reader { config: blank, purpose };
    let top = root.leniently(|| root.open_section());
    reader.identity(&top);
    reader.hooks_and_timeouts(&top);
    match purpose {
        Purpose::Provision { kubernetes_version, .. } => reader.cluster(root, kubernetes_version),
        // A teardown needs none of the rest but the platform's name, and to know the secrets so as to mask them.
        Purpose::Destroy => root.leniently(|| reader.cluster(root, None)),
    }
    // A teardown must not take a misspelt plane for none, and look in the wrong one.
    top.get("management").into_iter().for_each(|field| reader.management(field));
    reader.config.state = top.non_empty("state").and_then(State::read);
    if reader.config.is_local() {
        top.forbid(&["state"], "a local cluster cannot outlive this host; remove it");
    }
    reader.config.backup = top.non_empty("backup").and_then(|field| Backup::read(field));
    reader.config.deletion_protection = top.get("deletionProtection").and_then(Field::switch).unwrap_or_default();
    reader.config
}

/// Only what says which cluster it is, and where its plane and its state are.
pub fn outline(root: &Field<'_>) -> InstallConfig {
    let mut reader = Reader { config: InstallConfig::default(), purpose: Purpose::Destroy };
    let top = root.leniently(|| root.open_section());
    reader.identity(&top);
    root.leniently(|| {
        let platform = top.entries("platform").first().map(|(name, _)| (*name).to_owned());
        reader.config.platform = platform.unwrap_or_default();
        top.get("management").into_iter().for_each(|field| reader.management(field));
        reader.config.state = top.non_empty("state").and_then(State::read);
    });
    reader.config
}

impl Reader<'_> {
    fn cluster(&mut self, root: &Field<'_>, kubernetes_version: Option<&Version>) {
        let top = root.section();
        let machine_defaults = self.platform(&top);
        self.objects(&top);
        let from_file = top.get("kubernetesVersion").and_then(Field::parse);
        self.config.kubernetes_version = kubernetes_version.cloned().or(from_file);
        self.config.upgrade_via = top.items("upgradeVia").iter().filter_map(Field::parse).collect();
        self.control_plane(&top, machine_defaults.as_ref());
        self.compute(&top, machine_defaults.as_ref());
        self.fit_pools_to_hosts(&top);
        self.networking(&top);
        self.config.nodes = Nodes::read(&top);
        self.template(&top);
        self.exposure(&top);
        self.config.health_check =
            top.get("healthCheck").and_then(|it| Some(Given { value: HealthCheck::read(it)?, origin: it.origin() }));
        if self.config.is_local() {
            top.forbid(&["healthCheck"], NOT_FOR_LOCAL);
            top.forbid(
                &["template", "bundle", "providers", "sshKey", "proxy", "additionalTrustBundle", "registries"],
                NOT_FOR_LOCAL,
            );
        }
        if let Some(version) = self.config.kubernetes_version.clone() {
            self.provide("KUBERNETES_VERSION", version.to_string(), top.get("kubernetesVersion"));
        }
        self.variables(&top);
        if let Some(field) = top.non_empty("addons") {
            self.config.addons = super::addons::read(&field.items(), &self.config);
        }
    }

    /// OpenShift's `publish` and `fips`, which a user must not wrongly believe to hold.
    fn exposure(&mut self, top: &Section<'_>) {
        let is = |field: &Field<'_>, word: &str| field.node.as_text().is_some_and(|it| it.eq_ignore_ascii_case(word));
        match top.non_empty("publish") {
            Some(field) if is(field, "Internal") => self.config.internal = Some(field.origin()),
            Some(field) if !is(field, "External") => {
                crate::report::warn_once(format!("{}: it is not Internal, so the API may be public", field.origin()))
            }
            _ => {}
        }
        let is_on = |field: &&Field<'_>| field.node.as_text().and_then(crate::yaml::boolean) == Some(true);
        self.config.fips = top.get("fips").filter(is_on).map(Field::origin);
    }

    /// Sets a variable that a key stands for on every platform.
    pub fn provide(&mut self, name: &str, value: String, source: Option<&Field<'_>>) {
        self.provide_as(Source::Generic, name, value, source);
    }

    fn provide_as(&mut self, source: Source, name: &str, value: String, field: Option<&Field<'_>>) {
        self.config.variables.insert(name.into(), Variable { value, origin: field.map(Field::origin), source });
    }

    fn identity(&mut self, top: &Section<'_>) {
        if let Some(field) =
            top.require("apiVersion", "v1").filter(|field| field.text().is_some_and(|text| text != "v1"))
        {
            field.problem("must be v1");
        }
        let metadata = top.require("metadata", "{name: demo}").map(Field::section);
        let name = metadata.as_ref().and_then(|metadata| metadata.require("name", "demo"));
        self.config.name = name.and_then(|field| named(field, is_dns_name)).unwrap_or_default();
        if let Some(field) = name
            && self.config.name.len() > LONGEST_NAME
        {
            field.problem(format!("is too long; use at most {LONGEST_NAME} characters"));
        }
        let from_file = metadata.as_ref().and_then(|metadata| named(metadata.get("namespace")?, is_dns_label));
        let from_flag = if let Purpose::Provision { namespace, .. } = self.purpose { namespace } else { None };
        self.config.namespace = from_flag.map(str::to_owned).or(from_file).unwrap_or_else(|| "default".into());
        self.config.labels = metadata.as_ref().and_then(|it| it.get("labels")).map(labels::read).unwrap_or_default();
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
    fn platform<'a>(&mut self, top: &Section<'a>) -> Option<Field<'a>> {
        let field = top.require("platform", "{local: {}}")?;
        if !field.is_mapping() {
            return field.check(Err("expected the platform's name as a key, as in {local: {}}"));
        }
        let [(name, section)] = &field.entries()[..] else {
            return field.check(Err("name exactly one platform: local, ssh, or an infrastructure provider"));
        };
        self.config.platform = (*name).into();
        if !is_dns_label(name) {
            return section.check(Err(format!("not a provider's name; {LABEL_RULE}")));
        }
        if [LOCAL, SSH].contains(name) {
            let archive = |field: &Field<'_>| {
                let path = field.path()?;
                let absent = format!("{} is no file; name an archive such as `docker save` writes", path.display());
                field.check(Some(path).filter(|path| path.is_file()).ok_or(absent))
            };
            let entry = section.section();
            self.config.image_archives = entry.items("images").iter().filter_map(archive).collect();
            if *name == LOCAL {
                self.config.cluster_dns = entry.get("clusterDNS").and_then(Field::switch);
            }
            self.config.ssh = (*name == SSH).then(|| Ssh::read(&entry));
            self.config.mapping.machine_network.ignored = *name == SSH;
            return None;
        }
        self.platform_variables(name, section);
        self.config.mapping = section.check(Platform::load(name))?;
        let rules = &self.config.mapping.cluster;

        self.config.settings = settings::Reader { platform: name, rules }.read(section);
        for setting in &self.config.settings {
            for needed in setting.rule.needs.iter().filter(|path| !self.config.has_field(path)) {
                section.problem(format!("`{}` needs `{needed}` too; add it", setting.path));
            }
        }
        section.open_section().get(settings::MACHINE_DEFAULTS).cloned()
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

    fn management(&mut self, field: &Field<'_>) {
        let config = &mut self.config;
        config.is_self_managed = field.node.as_text() == Some("self");
        if !config.is_self_managed {
            let Some(kind) = field.choice("cluster, embedded or self") else { return };
            config.management = Some(kind);
        }
        if config.is_local() && config.management != Some(PlaneKind::Embedded) {
            field.problem("platform local runs only on the embedded plane; write `embedded`, or remove it");
        } else if config.hosted.is_some() && config.management != Some(PlaneKind::Cluster) {
            field.problem(
                "controlPlane.hosted needs a management cluster to run its pods; write `cluster`, or remove it",
            );
        }
    }

    fn template(&mut self, top: &Section<'_>) {
        self.config.bundle = top.non_empty("bundle").and_then(Field::path);
        (self.config.providers, self.config.customizations) = super::providers::read(top);
        let Some(field) = top.non_empty("template") else { return };
        let entry = field.section();
        let set = |key| entry.non_empty(key);
        let is_file_name = |text: &str| text.chars().all(|letter| letter.is_alphanumeric() || "-_.".contains(letter));
        self.config.template = TemplateChoice {
            flavor: set("flavor").and_then(|field| named(field, is_file_name)),
            version: set("version").and_then(Field::parse),
            from: set("from").and_then(location),
        };
        if set("from").is_some() && set("flavor").is_some() {
            field.problem("`from` and `flavor` each name a template; remove one of the two");
        }
    }

    fn hooks_and_timeouts(&mut self, top: &Section<'_>) {
        for (hook, field) in keyed::<Hook>(top.get("hooks")) {
            let Some(words) = values::command(&field) else { continue };
            let folder = field.folder();
            if matches!(self.purpose, Purpose::Provision { .. }) || hook.is_for_destroy() {
                field.check(values::ensure_is_runnable(&words[0], &folder));
            }
            self.config.hooks.insert(hook, Command { words, folder });
        }
        for (wait, field) in keyed(top.get("timeouts")) {
            let limit = field.text().and_then(|text| field.check(parse_duration(text)));
            self.config.timeouts.extend(limit.map(|limit| (wait, limit)));
        }
    }

    fn objects(&mut self, top: &Section<'_>) {
        for field in top.items("manifests") {
            let files =
                field.text().and_then(|path| field.check(values::manifest_files(&field.shown_folder().join(path))));
            self.config.manifests.extend(files.into_iter().flatten());
        }
        self.config.patches = top.items("patches").iter().filter_map(patch).collect();
        for (role, field) in top.entries("bootstrapData") {
            if !super::is_role(role) {
                field.problem("not usable as a role; use a name such as bootstrap, master or worker");
            } else if let Some(data) = values::bytes(&field) {
                secrets::mark(&String::from_utf8_lossy(&data));
                self.config.bootstrap_data.insert(role.into(), data);
            }
        }
    }

    fn variables(&mut self, top: &Section<'_>) {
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
        let value = values::text(field)?;
        if secrets::is_sensitive_name(name) {
            secrets::mark(&value);
        }
        Some(value)
    }
}

/// A URL, or an absolute path.
fn location(field: &Field<'_>) -> Option<String> {
    let text = field.text()?;
    Some(if text.contains("://") { text.into() } else { field.path()?.display().to_string() })
}

fn named(field: &Field<'_>, is_valid: impl Fn(&str) -> bool) -> Option<String> {
    let text = field.text()?;
    field.check(is_valid(text).then(|| text.to_owned()).ok_or_else(|| format!("`{text}` is not valid; {LABEL_RULE}")))
}

/// The entries of a section whose keys are the variants of `K`.
fn keyed<'a, K: DeserializeOwned>(section: Option<&Field<'a>>) -> Vec<(K, Field<'a>)> {
    let Some(section) = section else { return Vec::new() };
    section.section();
    let set = section.entries().into_iter().filter(|(_, field)| !field.node.is_null());
    set.filter_map(|(key, field)| Some((serde_json::from_value(key.into()).ok()?, field))).collect()
}

fn patch(field: &Field<'_>) -> Option<Patch> {
    let entry = field.section();
    let target = entry.require("target", "{kind: Cluster}").map(Field::section);
    let kind = target.as_ref().and_then(|target| target.require("kind", "Cluster")?.text());
    let body = entry.require("patch", "{spec: {}}")?;
    let patch = match body.value()? {
        merge if merge.is_object() => PatchBody::Merge(merge),
        list if list.is_array() => PatchBody::Json(
            body.check(serde_json::from_value(list).map_err(|error| format!("not a JSON patch: {error}")))?,
        ),
        _ => return body.check(Err("expected a merge patch, which is a mapping, or a JSON patch, which is a list")),
    };
    Some(Patch { origin: field.origin(), kind: kind?.into(), name: target?.text("name").map(str::to_owned), patch })
}
