//! The `addons` section.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use super::presets::Chosen;
use super::{InstallConfig, presets, values};
use crate::{
    config::{
        data_file, preset,
        reader::{Field, Section},
        sops::Decrypted,
    },
    files,
    manifest::{is_dns_label, is_dns_name},
    net,
    yaml::{self, Content},
};

/// Helm's limit for a release's name.
pub const LONGEST_NAME: usize = 53;
pub use crate::config::reference::FROM_SECRET;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AddonTarget {
    #[default]
    Cluster,
    Management,
}

pub struct Addon {
    pub name: String,
    pub origin: String,
    pub target: AddonTarget,
    pub namespace: String,
    pub manifests: Vec<Manifest>,
    pub chart: Option<Chart>,
    pub secrets: Vec<Generated>,
    /// The file of its image vector.
    pub images: Option<PathBuf>,
    pub architecture: Option<String>,
    pub depends_on: Vec<String>,
    pub waits: bool,
    /// Whether it stays in the cluster when it leaves the file.
    pub keep: bool,
    pub preset: Option<Chosen>,
}

pub enum Manifest {
    File(PathBuf),
    Download { url: String, sha256: String },
}

pub struct Chart {
    /// A path, an `oci://` reference, or a name in `repository`.
    pub location: String,
    pub repository: Option<String>,
    /// Set for every chart that is not on this host.
    pub version: Option<String>,
    /// The preset's values, those of the files and the add-on's own, each of which goes over the one before.
    pub preset_values: Value,
    pub file_values: Value,
    pub values: Value,
}

/// A Secret that `ctl` makes. It is stored in the add-on's inventory too, so that it can be renewed without the file.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Generated {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: SecretType,
    pub ca: Option<String>,
    pub user: Option<String>,
    pub group: Option<String>,
    pub hosts: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SecretType {
    Ca,
    Certificate,
    Kubeconfig,
}

impl std::fmt::Display for AddonTarget {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

impl Chart {
    /// The preset's values and the add-on's own, which may hold references.
    pub fn written_values(&self) -> Value {
        let mut values = self.preset_values.clone();
        data_file::overlay(&mut values, &self.values);
        values
    }
}

impl Addon {
    /// Starts a message about it.
    pub fn title(&self) -> String {
        format!("{}: add-on {}", self.origin, self.name)
    }

    pub fn is_preset(&self, name: &str) -> bool {
        self.preset.as_ref().is_some_and(|preset| preset.name == name)
    }
}

/// Has each preset follow those that it needs.
fn link_presets(addons: &mut [(Addon, &Field<'_>)]) {
    let named = addons.iter().filter_map(|(addon, _)| Some((addon.preset.as_ref()?.name.clone(), addon.name.clone())));
    let names = std::collections::BTreeMap::from_iter(named);
    for (addon, field) in addons {
        if addon.is_preset(preset::NETWORK[1]) && names.contains_key(preset::NETWORK[0]) {
            field.problem("a cluster takes one network plugin; remove either cilium or calico");
        }
        for needed in addon.preset.iter().flat_map(|preset| &preset.definition.needs) {
            let absent = || format!("on this platform it needs `{{preset: {needed}}}` too; add that");
            addon.depends_on.extend(field.check(names.get(needed).cloned().ok_or_else(absent)));
        }
    }
}

/// The add-on that a preset's own chart needs first, where its project keeps the CRDs in another.
fn split_off_crds(addon: &mut Addon) -> Option<Addon> {
    let definition = &addon.preset.as_ref()?.definition;
    let chart = addon.chart.as_ref().filter(|chart| Some(&chart.location) == definition.chart.as_ref())?;
    let (minor, _) = chart.version.as_ref()?.trim_start_matches('v').rsplit_once('.')?;
    let chart = Chart {
        location: definition.crd_charts.get(minor)?.clone(),
        repository: chart.repository.clone(),
        version: chart.version.clone(),
        preset_values: json!({}),
        file_values: json!({}),
        values: json!({}),
    };
    let name = format!("{}-crds", addon.name);
    let depends_on = std::mem::replace(&mut addon.depends_on, vec![name.clone()]);
    Some(Addon {
        name,
        origin: addon.origin.clone(),
        target: addon.target,
        namespace: addon.namespace.clone(),
        manifests: Vec::new(),
        chart: Some(chart),
        secrets: Vec::new(),
        images: None,
        architecture: None,
        depends_on,
        waits: true,
        keep: addon.keep,
        preset: None,
    })
}

/// Returns them in an order in which each follows those that it depends on.
pub fn read(fields: &[Field<'_>], config: &InstallConfig) -> Vec<Addon> {
    let mut left = Vec::from_iter(fields.iter().filter_map(|field| Some((addon(field, config)?, field))));
    link_presets(&mut left);
    let of_crds = Vec::from_iter(left.iter_mut().filter_map(|(addon, field)| Some((split_off_crds(addon)?, *field))));
    left.extend(of_crds);
    let names = Vec::from_iter(left.iter().map(|(addon, _)| addon.name.clone()));
    for (at, (addon, field)) in left.iter_mut().enumerate() {
        if names[..at].contains(&addon.name) {
            field.problem(format!("another add-on is called {}; rename one", addon.name));
        }
        for unknown in addon.depends_on.extract_if(.., |name| !names.contains(name)) {
            field.problem(format!("dependsOn: there is no add-on {unknown}; name one of {}", names.join(", ")));
        }
    }
    let mut ordered: Vec<Addon> = Vec::new();
    let is_placed = |name: &String, ordered: &[Addon]| ordered.iter().any(|addon| addon.name == *name);
    while let Some(at) =
        left.iter().position(|(addon, _)| addon.depends_on.iter().all(|name| is_placed(name, &ordered)))
    {
        ordered.push(left.remove(at).0);
    }
    if let Some((_, field)) = left.first() {
        let names = Vec::from_iter(left.iter().map(|(addon, _)| addon.name.as_str()));
        field.problem(format!("dependsOn: {} wait for one another; break the circle", names.join(", ")));
    }
    ordered
}

fn label(field: &Field<'_>, longest: usize) -> Option<String> {
    let valid = Some(field.text()?).filter(|text| is_dns_label(text) && text.len() <= longest);
    field.check(valid.map(str::to_owned).ok_or(format!("use at most {longest} lower-case letters, digits and `-`")))
}

fn addon(field: &Field<'_>, config: &InstallConfig) -> Option<Addon> {
    let record = field.section();

    let preset = match record.get("preset") {
        Some(field) => Some(presets::choose(field, &record, config)?),
        None => None,
    };
    let name = record.get("name").or(record.get("preset")).or_else(|| record.require("name", "cni"));
    let name = name.and_then(|field| label(field, LONGEST_NAME));
    let on_management = preset.as_ref().is_some_and(|preset| preset.definition.on_management);
    let usual = if on_management { AddonTarget::Management } else { AddonTarget::Cluster };
    let target = record.get("target").and_then(|field| field.choice("cluster or management")).unwrap_or(usual);
    // Until such a cluster has moved into itself, its plane runs no pods.
    let starts_late = on_management && config.is_self_managed;
    let of_preset = preset.as_ref().and_then(|preset| preset.definition.namespace.as_deref());
    let default_namespace =
        if target == AddonTarget::Management { &config.namespace } else { of_preset.unwrap_or("kube-system") };
    if ["manifests", "chart", "secrets", "preset"].iter().all(|key| record.get(key).is_none()) {
        field.problem("it has no content; give it a `preset`, `manifests` or a `chart`");
    }
    if record.get("chart").is_none() && preset.as_ref().is_none_or(|preset| preset.definition.chart.is_none()) {
        let has_versions = preset.as_ref().is_some_and(|preset| !preset.definition.versions.is_empty());
        let stray = ["values", "valuesFiles", "repository"].into_iter().chain((!has_versions).then_some("version"));
        stray.filter_map(|key| record.get(key)).for_each(|field| field.problem("only a `chart` takes this; remove it"));
    }
    if preset.is_none() {
        record.forbid(&["addresses"], "only `preset: load-balancer` takes this; remove it");
    }
    let existing = |field: &Field<'_>| {
        field.check(Some(field.path()?).filter(|path| path.is_file()).ok_or("there is no such file"))
    };
    let namespace = record.get("namespace").and_then(|field| label(field, 63));
    Some(Addon {
        origin: field.origin(),
        target,
        namespace: namespace.unwrap_or_else(|| default_namespace.into()),
        manifests: record.items("manifests").iter().filter_map(|field| manifests(field)).flatten().collect(),
        chart: chart(&record, preset.as_ref()),
        secrets: secrets(&record.items("secrets")),
        images: record.get("images").and_then(existing),
        architecture: record.filled("architecture"),
        depends_on: record.texts("dependsOn"),
        waits: record.get("wait").and_then(Field::switch).unwrap_or(!starts_late),
        keep: record.get("keep").and_then(Field::switch).unwrap_or(false),
        name: name?,
        preset,
    })
}

fn manifests(field: &Field<'_>) -> Option<Vec<Manifest>> {
    if field.is_mapping() {
        let record = field.section();
        let url = record.require("url", "https://example.test/cni.yaml");
        let sum = record.require("sha256", "SUM-OF-THE-FILE");
        let sha256 = sum?.text()?.trim_start_matches("sha256:").to_lowercase();
        let sha256 = Some(sha256).filter(|sum| files::is_sha256(sum));
        let sha256 = sum?.check(sha256.ok_or("expected 64 hexadecimal digits, as sha256sum prints"))?;
        return Some(vec![Manifest::Download { url: url?.text()?.into(), sha256 }]);
    }
    let path = field.text()?;
    if path.contains("://") {
        return field.check(Err("a URL needs a checksum; write {url: URL, sha256: SUM}"));
    }
    Some(field.check(values::manifest_files(&field.folder().join(path)))?.into_iter().map(Manifest::File).collect())
}

fn chart(record: &Section<'_>, preset: Option<&Chosen>) -> Option<Chart> {
    let preset_values = Value::Object(preset.map(|preset| preset.definition.values.clone()).unwrap_or_default());
    let mut file_values = json!({});
    for field in record.items("valuesFiles") {
        data_file::overlay(&mut file_values, &field.check(values_file(&field.path()?, field.decrypted()))?);
    }
    let values = match record.get("values") {
        Some(field) => value(field.mapping()?)?,
        None => json!({}),
    };
    let chart =
        |location, repository, version| Chart { location, repository, version, preset_values, file_values, values };
    let repository = record.filled("repository");
    // Helm does this download, so the rule cannot wait for it. Helm's plugins add schemes, such as s3.
    if let Some(url) =
        repository.as_ref().and_then(|text| url::Url::parse(text).ok()).filter(|url| url.scheme() == "http")
    {
        record.get("repository")?.check(net::ensure_is_secure(&url));
    }
    let version = preset.and_then(|preset| preset.version.clone()).or_else(|| record.filled("version"));
    let Some(field) = record.get("chart") else {
        let definition = &preset?.definition;
        let repository = repository.or(definition.repository.clone());
        return Some(chart(definition.chart.clone()?, repository, version));
    };
    let written = field.text()?;
    if repository.is_some() || written.starts_with("oci://") {
        if version.is_none() {
            record.require("version", "1.2.3");
        }
        return Some(chart(written.into(), repository, version));
    }
    record.get("version").inspect(|field| field.problem("a chart on this host has the version that it has; remove it"));
    let absent =
        format!("{written} does not exist; name a folder, an archive, an oci:// reference, or add `repository`");
    let path = field.check(Some(field.folder().join(written)).filter(|path| path.exists()).ok_or(absent))?;
    Some(chart(path.display().to_string(), repository, None))
}

/// As for Helm, the file may be empty, and each of its documents goes over the one before.
fn values_file(path: &Path, decrypted: &Decrypted) -> Result<Value> {
    let documents = match decrypted.get(path)? {
        Some(plain) => Ok(plain.documents().to_vec()),
        None => yaml::parse(&files::read_text(path)?),
    };
    let read = || {
        let mut values = json!({});
        for document in documents? {
            let line = document.line;
            let document = document.into_value()?;
            ensure!(document.is_object(), "line {line}: expected a mapping of values, as in `replicas: 2`");
            data_file::overlay(&mut values, &document);
        }
        Ok(values)
    };
    read().with_context(|| path.display().to_string())
}

/// With its references resolved, at any depth.
fn value(field: &Field<'_>) -> Option<Value> {
    match &field.node.content {
        _ if values::is_reference(field) => values::text(field).map(Value::from),
        Content::Sequence(_) => Some(field.items().iter().filter_map(|item| value(item)).collect()),
        Content::Mapping(_) => {
            if let Some(reference) =
                field.open_section().get(FROM_SECRET).map(|field| field.section_of(&["name", "key"]))
            {
                let name = reference.require("name", "cloud");
                let key = reference.require("key", "token");
                return Some(json!({FROM_SECRET: {"name": name?.text()?, "key": key?.text()?}}));
            }
            Some(field.entries().iter().filter_map(|(key, field)| Some((*key, value(field)?))).collect())
        }
        Content::Scalar { .. } => field.value(),
    }
}

fn secrets(fields: &[Field<'_>]) -> Vec<Generated> {
    let mut secrets: Vec<Generated> = Vec::new();
    for field in fields {
        let record = field.section();
        let name = record.require("name", "webhook-ca").and_then(Field::text);
        let kind = record.require("type", "ca").and_then(|field| field.choice("ca, certificate or kubeconfig"));
        let Some((name, kind)) = name.zip(kind) else { continue };
        let secret = Generated {
            name: name.into(),
            kind,
            ca: record.filled("ca"),
            user: record.filled("user"),
            group: record.filled("group"),
            hosts: record.texts("hosts"),
        };
        let foreign: &[&str] = match kind {
            SecretType::Ca => &["ca", "user", "group", "hosts"],
            SecretType::Certificate => &[],
            SecretType::Kubeconfig => &["ca", "hosts"],
        };
        let stray = foreign.iter().filter_map(|key| record.get(key));
        stray.for_each(|field| field.problem("this type of Secret does not take it; remove it"));
        if !is_dns_name(&name.replace("${cluster.name}", "x")) || secrets.iter().any(|other| other.name == name) {
            field.problem("give it a name of its own, in lower-case letters, digits and `-`");
        }
        let has_authority =
            secrets.iter().any(|other| other.kind == SecretType::Ca && Some(&other.name) == secret.ca.as_ref());
        if kind == SecretType::Certificate && !has_authority {
            field.problem("a certificate needs `ca`, with the name of an earlier Secret of type ca");
        }
        secrets.push(secret);
    }
    secrets
}
