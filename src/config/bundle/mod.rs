//! A bundle's file: provider releases, pinned to their bytes. `docs/how-to/air-gapped.md` is the reference.

mod read;

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::provider::{ProviderId, ProviderType};
use crate::version::Version;

/// The newest that we read. A bundle is written in the oldest that can hold it.
const FORMAT_VERSION: u64 = 3;
/// The scope in `clusterctl.yaml` for the images of a hosted control plane.
pub const HOSTED_LABEL: &str = "control-plane-hosted";
pub const CERT_MANAGER: &str = "cert-manager";

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Bundle {
    pub format_version: u64,
    pub name: String,
    pub version: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub preview: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_of_life: Option<Date>,
    /// Takes the place of each image's own registry.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image_registry: Option<String>,
    /// In install order.
    pub providers: Vec<Provider>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cert_manager: Option<Pin>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub addons: Vec<AddonPin>,
    /// Those that the programs and digests are for.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub architectures: BTreeSet<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub control_planes: BTreeSet<ControlPlanePin>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub programs: Vec<ProgramPin>,
    /// By image.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub digests: BTreeMap<String, ImagePin>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ControlPlaneKind {
    Kubeadm,
    Hosted,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ControlPlanePin {
    pub name: ControlPlaneKind,
    pub version: Version,
    pub images: BTreeSet<String>,
}

/// Programs that are released together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PackageName {
    /// Those of a control plane.
    Kubernetes,
    KubernetesNode,
    Kubectl,
    Etcd,
    Etcdutl,
    Helm,
    /// With the kubelet and kubectl.
    Kubeadm,
    Containerd,
    Runc,
    CniPlugins,
}

impl std::fmt::Display for PackageName {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

/// A package, as built for Linux.
#[derive(Clone, Serialize)]
pub struct ProgramPin {
    pub name: PackageName,
    pub version: Version,
    pub architecture: String,
    /// Each program's SHA-256, by its name.
    pub files: BTreeMap<String, String>,
}

#[derive(Clone, Serialize)]
pub struct ImagePin {
    /// What pods ask for: that of its index or only manifest, in its own registry or in `imageRegistry`.
    pub digest: String,
    /// The digest of each architecture's manifest, which is the same in any registry.
    pub architectures: BTreeMap<String, String>,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct ManifestPin {
    pub url: String,
    pub sha256: String,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct AddonPin {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chart: Option<ChartPin>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub manifests: Vec<ManifestPin>,
    pub images: BTreeSet<String>,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct ChartPin {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,
    pub version: String,
    pub sha256: String,
}

#[derive(Clone, Serialize)]
pub struct Provider {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ProviderType,
    #[serde(flatten)]
    pub pin: Pin,
}

/// One release.
#[derive(Clone, Serialize)]
pub struct Pin {
    pub version: Version,
    /// Its components file, in the form that `clusterctl.yaml` takes.
    pub source: String,
    /// Each file's SHA-256, by its name.
    pub files: BTreeMap<String, String>,
    /// As the release names them.
    pub images: BTreeSet<String>,
}

impl Provider {
    pub fn id(&self) -> ProviderId {
        ProviderId::new(self.kind, &self.name)
    }
}

impl Bundle {
    pub fn oldest_format(&self) -> u64 {
        if !self.architectures.is_empty() || self.manifests().next().is_some() {
            FORMAT_VERSION
        } else if self.addons.is_empty() {
            1
        } else {
            2
        }
    }

    pub fn title(&self) -> String {
        format!("bundle {} {}", self.name, self.version)
    }

    /// Each release, with its label.
    pub fn pins(&self) -> impl Iterator<Item = (String, &Pin)> {
        let providers = self.providers.iter().map(|provider| (provider.id().to_string(), &provider.pin));
        providers.chain(self.cert_manager.iter().map(|pin| (CERT_MANAGER.into(), pin)))
    }

    pub fn charts(&self) -> impl Iterator<Item = &ChartPin> {
        self.addons.iter().filter_map(|addon| addon.chart.as_ref())
    }

    pub fn manifests(&self) -> impl Iterator<Item = &ManifestPin> {
        self.addons.iter().flat_map(|addon| &addon.manifests)
    }

    /// The images that kubeadm runs for this version of Kubernetes.
    pub fn kubeadm_images(&self, version: &Version) -> impl Iterator<Item = &String> {
        let pins = self.control_planes.iter().filter(|pin| pin.name == ControlPlaneKind::Kubeadm);
        pins.filter(move |pin| pin.version == *version).flat_map(|pin| &pin.images)
    }

    /// Each image, with the label of its release or the name of its add-on.
    pub fn images(&self) -> Vec<(String, &String)> {
        let of_releases = self.pins().map(|(label, pin)| (label, &pin.images));
        let of_addons = self.addons.iter().map(|addon| (addon.name.clone(), &addon.images));
        let label = |pin: &ControlPlanePin| if pin.name == ControlPlaneKind::Hosted { HOSTED_LABEL } else { "kubeadm" };
        let all =
            of_releases.chain(of_addons).chain(self.control_planes.iter().map(|pin| (label(pin).into(), &pin.images)));
        let mut images =
            Vec::from_iter(all.flat_map(|(label, images)| images.iter().map(move |it| (label.clone(), it))));
        let mut seen = BTreeSet::new();
        images.retain(|(_, image)| seen.insert(*image));
        images
    }

    pub fn pin(&self, label: &str) -> Option<&Pin> {
        self.pins().find_map(|(known, pin)| (known == label).then_some(pin))
    }

    pub fn warnings(&self, today: Date) -> Vec<String> {
        let preview = self.preview.then(|| format!("{} is a preview; keep it out of production", self.title()));
        let end = self.end_of_life.map(|end| {
            let verb = if end <= today { "reached" } else { "reaches" };
            format!("{} {verb} its end of life on {end}; move to a newer bundle", self.title())
        });
        preview.into_iter().chain(end).collect()
    }

    /// An image's name in `imageRegistry`.
    pub fn pushed_name(&self, image: &str) -> Option<String> {
        Some(relocated(image, self.image_registry.as_ref()?))
    }

    /// What pods ask for in place of each image that is moved or pinned, by the name that its release gives it.
    pub fn relocations(&self) -> BTreeMap<String, String> {
        let asked_for = |image: &String| match (self.pushed_name(image), self.digests.get(image)) {
            (pushed, None) => pushed,
            (pushed, Some(pin)) => {
                let name = pushed.as_deref().unwrap_or(image).split('@').next().unwrap_or_default();
                Some(format!("{name}@{}", pin.digest))
            }
        };
        self.images().into_iter().filter_map(|(_, image)| Some((image.clone(), asked_for(image)?))).collect()
    }
}

/// A digest is dropped, as it may be that of an index, and not every architecture's image is copied.
fn relocated(image: &str, registry: &str) -> String {
    let is_host = |first: &str| first.contains(['.', ':']) || first == "localhost";
    let path = image.split_once('/').filter(|(first, _)| is_host(first)).map_or(image, |(_, path)| path);
    match path.split_once('@') {
        Some((tagged, _)) if tagged.contains(':') => format!("{registry}/{tagged}"),
        Some((name, digest)) => format!("{registry}/{name}:{}", digest.replace(':', "-")),
        None => format!("{registry}/{path}"),
    }
}

pub fn parse_date(text: &str) -> Result<Date, String> {
    text.trim().parse().map_err(|_| format!("`{text}` is not a date; write it as in 2027-06-30"))
}

pub fn parse_architecture(text: &str) -> Result<String, String> {
    match text.trim() {
        "x86_64" => Ok("amd64".into()),
        "aarch64" => Ok("arm64".into()),
        name if !name.is_empty() && name.chars().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit()) => {
            Ok(name.into())
        }
        _ => Err("write an architecture as amd64 or arm64".into()),
    }
}

pub fn parse_registry(text: &str) -> Result<String, String> {
    let registry = text.trim().trim_end_matches('/');
    let is_allowed = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || "._-:/".contains(letter);
    let host = registry.split('/').next().unwrap_or_default();
    (registry.chars().all(is_allowed) && !registry.contains("//") && (host.contains(['.', ':']) || host == "localhost"))
        .then(|| registry.into())
        .ok_or_else(|| "write a registry as HOST[:PORT][/PATH], in lower case, with no scheme or login".into())
}

/// Whether a name stays within its release's folder, in a path and in a URL.
pub fn is_file_name(name: &str) -> bool {
    !name.starts_with('.')
        && !name.is_empty()
        && name.chars().all(|letter| letter.is_alphanumeric() || "-_.+".contains(letter))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stored_formats_open_whole() {
        for text in
            [include_str!("../../../tests/compat/bundle.yaml"), include_str!("../../../tests/compat/bundle-3.yaml")]
        {
            let sample: serde_json::Value = crate::yaml::from_str(text).unwrap();
            assert_eq!(serde_json::to_value(Bundle::parse("b".as_ref(), text).unwrap()).unwrap(), sample);
        }
    }

    #[test]
    fn an_image_keeps_its_path_and_tag_in_another_registry() {
        for (image, moved) in [
            ("registry.k8s.io/cluster-api/core:v1", "r.test/p/cluster-api/core:v1"),
            ("localhost:5000/core:v1", "r.test/p/core:v1"),
            ("someone/core", "r.test/p/someone/core"),
            ("a.test/core:v1@sha256:12", "r.test/p/core:v1"),
            ("a.test/core@sha256:12", "r.test/p/core:sha256-12"),
        ] {
            assert_eq!(relocated(image, "r.test/p"), moved);
        }
    }
}
