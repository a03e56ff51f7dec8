//! A bundle's file: provider releases, pinned to their bytes. `docs/how-to/air-gapped.md` is the reference.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use anyhow::Result;
use jiff::civil::Date;
use serde::Serialize;

use super::{
    provider::{CORE_NAME, ProviderId, ProviderType},
    reader::{Document, Field, Section},
};
use crate::{exit::Exit, files, manifest::is_dns_label, version::Version};

/// Version 2 adds `addons`. A bundle without those is still written as version 1.
pub const FORMAT_VERSION: u64 = 2;
pub const CERT_MANAGER: &str = "cert-manager";

const KEYS: &[&str] = &[
    "formatVersion",
    "name",
    "version",
    "preview",
    "endOfLife",
    "imageRegistry",
    "providers",
    "certManager",
    "addons",
];
const PIN_KEYS: &[&str] = &["version", "source", "files", "images"];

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
}

#[derive(Clone, PartialEq, Serialize)]
pub struct AddonPin {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chart: Option<ChartPin>,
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
    pub fn parse(file: &Path, text: &str) -> Result<Self> {
        let document = Document::parse(file, text, Vec::new())?;
        let root = document.root();
        let format = root.leniently(|| root.open_section().get("formatVersion")?.parse::<u64>());
        if let Some(format) = format.filter(|format| *format > FORMAT_VERSION) {
            return Err(Exit::Invalid.error(format!(
                "{} has format version {format}, and this ctl reads up to {FORMAT_VERSION}; use a newer ctl",
                file.display()
            )));
        }
        let top = root.section_of(KEYS);
        let text = |key, example| top.require(key, example).and_then(Field::text).unwrap_or_default().to_owned();
        let bundle = Self {
            format_version: top.require("formatVersion", "1").and_then(Field::parse).unwrap_or_default(),
            name: text("name", "platform"),
            version: text("version", "1.0.0"),
            preview: top.get("preview").and_then(Field::switch).unwrap_or_default(),
            end_of_life: top.get("endOfLife").and_then(|field| field.check(parse_date(field.text()?))),
            image_registry: top.get("imageRegistry").and_then(|field| field.check(parse_registry(field.text()?))),
            providers: top.require("providers", "[]").map(providers).unwrap_or_default(),
            cert_manager: top.get("certManager").and_then(|field| pin(&field.section_of(PIN_KEYS))),
            addons: top.items("addons").iter().filter_map(addon).collect(),
        };
        document.finish().map(|()| bundle)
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

    /// Each image, with the label of its release or the name of its add-on.
    pub fn images(&self) -> Vec<(String, &String)> {
        let of_releases = self.pins().map(|(label, pin)| (label, &pin.images));
        let all = of_releases.chain(self.addons.iter().map(|addon| (addon.name.clone(), &addon.images)));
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

    /// The name of each image in `imageRegistry`, by the name that its release gives it.
    pub fn relocations(&self) -> BTreeMap<String, String> {
        let images = self.images().into_iter().map(|(_, image)| image);
        images.filter_map(|image| Some((image.clone(), relocated(image, self.image_registry.as_ref()?)))).collect()
    }
}

/// A digest is dropped, as it may be that of an index, and only one architecture's image is copied.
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

fn providers(list: &Field<'_>) -> Vec<Provider> {
    let mut providers: Vec<Provider> = Vec::new();
    for field in list.items() {
        let entry = field.section_of(&[&["name", "type"], PIN_KEYS].concat());
        let name = entry.require("name", "docker").and_then(Field::text);
        let kind = entry.require("type", "InfrastructureProvider").and_then(Field::parse);
        let Some(((name, kind), pin)) = name.zip(kind).zip(pin(&entry)) else { continue };
        let provider = Provider { name: name.into(), kind, pin };
        if !is_dns_label(name) || (kind == ProviderType::Core) != (name == CORE_NAME) {
            field.problem(format!("`{name}` cannot be the name of a {}; make the bundle again", kind.as_str()));
        } else if providers.iter().any(|other| other.id() == provider.id()) {
            field.problem(format!("{} is listed twice; remove one of the two", provider.id()));
        }
        providers.push(provider);
    }
    if list.is_empty() {
        list.problem("it lists no provider; make the bundle with `ctl bundle create`");
    }
    providers.sort_by_key(Provider::id);
    providers
}

fn sha256(field: &Field<'_>) -> Option<String> {
    let sum = Some(field.text()?.trim().to_ascii_lowercase()).filter(|sum| files::is_sha256(sum));
    field.check(sum.ok_or("expected a SHA-256, as 64 hexadecimal digits"))
}

fn addon(field: &Field<'_>) -> Option<AddonPin> {
    let entry = field.section_of(&["name", "chart", "images"]);
    let chart = |field: &Field<'_>| {
        let chart = field.section_of(&["name", "repository", "version", "sha256"]);
        let text = |key, example| Some(chart.require(key, example)?.text()?.to_owned());
        let (name, version, sum) = (text("name", "cilium"), text("version", "1.0.0"), chart.require("sha256", "SUM"));
        Some(ChartPin { name: name?, repository: chart.filled("repository"), version: version?, sha256: sha256(sum?)? })
    };
    let (chart, images) = (entry.get("chart").and_then(chart), entry.texts("images").into_iter().collect());
    Some(AddonPin { name: entry.require("name", "cilium")?.text()?.into(), chart, images })
}

fn pin(entry: &Section<'_>) -> Option<Pin> {
    let file = |(name, field): &(&str, Field<'_>)| match is_file_name(name) {
        true => Some(((*name).to_owned(), sha256(field)?)),
        false => field.check(Err("not a file's name; remove it")),
    };
    let version = entry.require("version", "v1.0.0").and_then(Field::parse);
    let source = entry.require("source", "URL").and_then(Field::text);
    let files =
        entry.require("files", "{NAME: SHA-256}").map(|files| files.entries().iter().filter_map(file).collect());
    let images = entry.texts("images").into_iter().collect();
    Some(Pin { version: version?, source: source?.trim().into(), files: files?, images })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_released_format_opens_whole() {
        let text = include_str!("../../tests/compat/bundle.yaml");
        let sample: serde_json::Value = crate::yaml::from_str(text).unwrap();
        assert_eq!(serde_json::to_value(Bundle::parse("b".as_ref(), text).unwrap()).unwrap(), sample);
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
