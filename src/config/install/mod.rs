//! `install-config.yaml`, as checked and resolved. `docs/reference/install-config.md` is the reference.

pub mod addons;
pub mod backup;
pub mod components;
pub mod fleet;
mod health_check;
pub mod hosted;
mod machines;
mod networks;
mod nodes;
mod pools;
mod presets;
pub mod providers;
mod read;
mod reader;
pub mod registries;
pub mod schema;
mod settings;
pub mod ssh;
pub mod state;
#[cfg(test)]
mod tests;
mod values;

use std::{collections::BTreeMap, fmt, path::PathBuf, time::Duration};

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use self::{
    health_check::HealthCheck,
    machines::{Machines, Rollout, Taint},
    networks::Networks,
    nodes::{Given, Nodes, Proxy},
    pools::{Bounds, DEFAULT_REPLICAS, Pool, ZONES},
    settings::Setting,
    values::{encrypted_files, is_kustomization, manifest_files, visible_entries},
};
pub use super::file::{ConfigFile, DEFAULT_POOL};
use super::{
    Problem, labels::Labels, platform::Platform, provider::ProviderRequest, reader::Document, sops::Decrypted,
};
use crate::version::Version;

pub const LOCAL: &str = "local";
pub const SSH: &str = "ssh";
/// The platform whose nodes join by hand.
pub const NONE: &str = "none";

/// Whether `<cluster>-<role>` can name a bootstrap Secret without taking a name that Cluster API reserves.
pub fn is_role(role: &str) -> bool {
    crate::manifest::is_dns_label(role) && !["ca", "etcd", "proxy", "sa", "kubeconfig"].contains(&role)
}

#[derive(Default)]
pub struct InstallConfig {
    pub file: PathBuf,
    /// The encrypted files that it refers to.
    pub decrypted: Decrypted,
    pub name: String,
    pub namespace: String,
    pub labels: Labels,
    pub base_domain: Option<String>,
    pub platform: String,
    /// The management plane that the file pins its cluster to.
    pub management: Option<PlaneKind>,
    /// `management: self`. Such a cluster changes planes in its life, so it is pinned to none.
    pub is_self_managed: bool,
    pub state: Option<state::State>,
    pub backup: Option<backup::Backup>,
    pub deletion_protection: bool,
    pub kubernetes_version: Option<Version>,
    /// The releases that an upgrade over several minor versions goes through.
    pub upgrade_via: Vec<Version>,
    /// The platform's data file.
    pub mapping: Platform,
    /// The fields of `platform.<name>`.
    pub settings: Vec<Setting>,
    pub control_plane: Pool,
    pub hosted: Option<hosted::Hosted>,
    pub components: components::Components,
    pub compute: Vec<Pool>,
    pub health_check: Option<Given<HealthCheck>>,
    pub ssh: Option<ssh::Ssh>,
    /// `clusterDNS` of platform `local`.
    pub cluster_dns: Option<bool>,
    /// `images` of platform `local` or `ssh`, as absolute paths.
    pub image_archives: Vec<PathBuf>,
    pub networks: Networks,
    /// `networking.machineNetwork`, which each platform takes in its own way.
    pub machine_network: Option<Setting>,
    /// Where the file says `publish: Internal`.
    pub internal: Option<String>,
    /// Where the file says `fips: true`.
    pub fips: Option<String>,
    pub nodes: Nodes,
    pub template: TemplateChoice,
    pub bundle: Option<PathBuf>,
    /// For the embedded plane.
    pub providers: Vec<ProviderRequest>,
    pub customizations: providers::Customizations,
    /// The paths of the keys that only OpenShift uses.
    pub ignored: Vec<String>,
    /// Each manifest file, with folders expanded.
    pub manifests: Vec<PathBuf>,
    /// From `variables` and from the fields that stand for one.
    pub variables: BTreeMap<String, Variable>,
    pub patches: Vec<Patch>,
    /// Each comes after those that it depends on.
    pub addons: Vec<addons::Addon>,
    /// By role.
    pub bootstrap_data: BTreeMap<String, Vec<u8>>,
    pub hooks: BTreeMap<Hook, Command>,
    pub timeouts: BTreeMap<Wait, Duration>,
}

/// An isolated plane counts as the cluster that it is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum PlaneKind {
    /// The kubeconfig's cluster
    Cluster,
    /// etcd and an API server that ctl runs for the length of the command, with their state in --dir
    Embedded,
}

impl PlaneKind {
    /// Whether it is one cluster's own, and lives in that cluster's asset directory. All that it holds goes with it.
    pub fn lives_in_directory(self) -> bool {
        self == Self::Embedded
    }

    /// Whether its controllers are at work between two commands too.
    pub fn always_runs(self) -> bool {
        self == Self::Cluster
    }
}

#[derive(Default, PartialEq)]
pub struct TemplateChoice {
    pub flavor: Option<String>,
    pub version: Option<Version>,
    /// An absolute path or a URL, in place of the provider's release.
    pub from: Option<String>,
}

pub struct Variable {
    pub value: String,
    /// Where the file sets it, if the objects are expected to use it.
    pub origin: Option<String>,
    pub source: Source,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// A key that every platform has, such as `kubernetesVersion`.
    Generic,
    /// A field of `platform.<name>`, by its own name.
    Platform,
    Variables,
}

pub struct Command {
    /// A program and its arguments. Never empty.
    pub words: Vec<String>,
    /// Where it runs: the absolute folder of the file that wrote it.
    pub folder: PathBuf,
}

pub struct Patch {
    pub origin: String,
    pub kind: String,
    pub name: Option<String>,
    pub patch: PatchBody,
}

pub enum PatchBody {
    Merge(serde_json::Value),
    Json(json_patch::Patch),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Hook {
    PreProvision,
    InfraReady,
    BootstrapData,
    PostProvision,
    PreDestroy,
    PostDestroy,
}

impl Hook {
    pub fn is_for_destroy(self) -> bool {
        matches!(self, Self::PreDestroy | Self::PostDestroy)
    }
}

impl fmt::Display for Hook {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// A key of `timeouts`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Wait {
    Infrastructure,
    Machines,
    Api,
    Nodes,
    Addons,
    Hooks,
    Destroy,
}

impl Wait {
    pub fn default_limit(self) -> Duration {
        Duration::from_mins(match self {
            Self::Hooks => 10,
            Self::Infrastructure => 15,
            Self::Machines | Self::Api | Self::Nodes | Self::Addons => 20,
            Self::Destroy => 30,
        })
    }
}

impl fmt::Display for Wait {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// What the file is read for. A teardown must not need the credentials and files that only creation uses.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    Provision { kubernetes_version: Option<&'a Version>, namespace: Option<&'a str> },
    Destroy,
}

impl InstallConfig {
    pub fn new(file: &ConfigFile, purpose: Purpose<'_>) -> Result<Self> {
        let (config, problems) = Self::draft(file, purpose)?;
        super::refuse(file.path().display(), &problems).map(|()| config)
    }

    /// As much as can be understood of a file, and its problems.
    pub fn draft(file: &ConfigFile, purpose: Purpose<'_>) -> Result<(Self, Vec<Problem>)> {
        let document = Document::new(file, schema::keys()?);
        let blank = Self { file: file.path().into(), decrypted: file.decrypted.clone(), ..Self::default() };
        let config = read::config(&document.root(), blank, purpose);
        Ok((Self { ignored: document.ignored.take(), ..config }, document.problems()))
    }

    /// What any template of the platform would lack.
    pub fn blanks(&self) -> Vec<String> {
        let is_blank = |path: &&String| {
            self.mapping.cluster[*path].required && !self.settings.iter().any(|setting| setting.path == **path)
        };
        let keys =
            self.mapping.cluster.keys().filter(is_blank).map(|path| format!("platform.{}.{path}", self.platform));
        let keys = keys.chain(self.kubernetes_version.is_none().then(|| "kubernetesVersion".into()));
        keys.map(|key| format!("{}: {key}: missing; add it", self.file.display())).collect()
    }

    /// The value that the file gives one of the template's variables for the whole cluster.
    pub fn variable(&self, name: &str) -> Option<String> {
        let setting = self.settings.iter().find(|setting| setting.rule.variables.iter().any(|known| known == name));
        let of_field = setting.map(|setting| format!("{}{}", setting.text, setting.rule.suffix));
        of_field.or_else(|| Some(self.variables.get(name)?.value.clone()))
    }

    /// Whether the file has this field of its platform, or `machineNetwork`.
    pub fn has_field(&self, path: &str) -> bool {
        let is_applied = |network: &Setting| !network.rule.ignored;
        self.settings.iter().any(|setting| setting.path == path)
            || path == "machineNetwork" && self.machine_network.as_ref().is_some_and(is_applied)
    }

    pub fn has_local_workers(&self) -> bool {
        self.is_local() && self.compute.iter().any(|pool| pool.replicas != Some(0))
    }

    pub fn is_local(&self) -> bool {
        self.platform == LOCAL
    }
}
