//! How providers are named, on the command line, in `clusterctl.yaml` and in the inventory.

use std::{collections::BTreeMap, fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{manifest::is_dns_label, version::Version};

pub const CORE_NAME: &str = "cluster-api";

/// In install order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
pub enum ProviderType {
    Core,
    Bootstrap,
    ControlPlane,
    Infrastructure,
    Ipam,
    RuntimeExtension,
    Addon,
}

impl ProviderType {
    pub const ALL: [Self; 7] = [
        Self::Core,
        Self::Bootstrap,
        Self::ControlPlane,
        Self::Infrastructure,
        Self::Ipam,
        Self::RuntimeExtension,
        Self::Addon,
    ];

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Core => ("CoreProvider", "core"),
            Self::Bootstrap => ("BootstrapProvider", "bootstrap"),
            Self::ControlPlane => ("ControlPlaneProvider", "control-plane"),
            Self::Infrastructure => ("InfrastructureProvider", "infrastructure"),
            Self::Ipam => ("IPAMProvider", "ipam"),
            Self::RuntimeExtension => ("RuntimeExtensionProvider", "runtime-extension"),
            Self::Addon => ("AddonProvider", "addon"),
        }
    }

    pub fn as_str(self) -> &'static str {
        self.names().0
    }

    /// The flag that selects providers of this type, which is also the prefix of their labels.
    pub fn flag(self) -> &'static str {
        self.names().1
    }
}

impl FromStr for ProviderType {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::ALL.into_iter().find(|known| known.as_str() == text).ok_or_else(|| {
            format!("`{text}` is not a provider type; use one of {}", Self::ALL.map(Self::as_str).join(", "))
        })
    }
}

impl From<ProviderType> for &str {
    fn from(kind: ProviderType) -> Self {
        kind.as_str()
    }
}

/// A cluster holds at most one provider of each type and name. Prints as the provider's label.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ProviderId {
    pub kind: ProviderType,
    pub name: String,
}

impl ProviderId {
    pub fn new(kind: ProviderType, name: &str) -> Self {
        Self { kind, name: name.into() }
    }
}

impl FromStr for ProviderId {
    type Err = String;

    /// Reads a label.
    fn from_str(label: &str) -> Result<Self, String> {
        let named = |kind: &ProviderType| Some(Self::new(*kind, label.strip_prefix(kind.flag())?.strip_prefix('-')?));
        let id = if label == CORE_NAME {
            Some(Self::new(ProviderType::Core, label))
        } else {
            ProviderType::ALL[1..].iter().find_map(named)
        };
        id.filter(|id| is_dns_label(&id.name)).ok_or_else(|| {
            format!("`{label}` is not a provider's label; write it as in cluster-api or bootstrap-kubeadm")
        })
    }
}

impl fmt::Display for ProviderId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            ProviderType::Core => formatter.write_str(&self.name),
            kind => write!(formatter, "{}-{}", kind.flag(), self.name),
        }
    }
}

/// What a user changes in the Deployment of a provider's main controller.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Customization {
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// Each is a part of the Deployment, or a JSON patch.
    pub patches: Vec<serde_json::Value>,
}

impl Customization {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// A provider as a flag names it: `name` or `name:version`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProviderRequest {
    pub id: ProviderId,
    pub version: Option<Version>,
}

impl ProviderRequest {
    pub fn parse(kind: ProviderType, text: &str) -> anyhow::Result<Self> {
        let (name, version) = text.split_once(':').map_or((text, None), |(name, version)| (name, Some(version)));
        let name = name.trim().to_lowercase();
        let flag = kind.flag();
        anyhow::ensure!(is_dns_label(&name), "--{flag} {text}: write NAME or NAME:VERSION, as in kubeadm:v1.13.5");
        let version = version.filter(|version| *version != "latest").map(str::parse).transpose();
        let version = version.map_err(|error| anyhow::anyhow!("--{flag} {text}: {error}"))?;
        Ok(Self { id: ProviderId { kind, name }, version })
    }
}

impl FromStr for ProviderRequest {
    type Err = String;

    /// Reads `LABEL` or `LABEL:VERSION`.
    fn from_str(text: &str) -> Result<Self, String> {
        let (label, version) = text.split_once(':').map_or((text, None), |(label, version)| (label, Some(version)));
        let version = version.map(str::parse::<Version>).transpose().map_err(|error| error.to_string())?;
        Ok(Self { id: label.parse()?, version })
    }
}
