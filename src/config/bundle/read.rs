//! Reads a bundle's file, and reports each problem by its line.

use std::{collections::BTreeMap, path::Path};

use anyhow::Result;

use super::{
    AddonPin, Bundle, ChartPin, ControlPlanePin, FORMAT_VERSION, ImagePin, ManifestPin, Pin, ProgramPin, Provider,
    is_file_name, parse_architecture, parse_date, parse_registry,
};
use crate::{
    config::{
        file::ConfigFile,
        provider::{CORE_NAME, ProviderType},
        reader::{Document, Field, Section},
    },
    exit::Exit,
    files,
    manifest::is_dns_label,
};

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
    "architectures",
    "controlPlanes",
    "programs",
    "digests",
];
const PIN_KEYS: &[&str] = &["version", "source", "files", "images"];

impl Bundle {
    pub fn parse(file: &Path, text: &str) -> Result<Self> {
        let parsed = ConfigFile::alone(file, text)?;
        let document = Document::new(&parsed, &[]);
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
            architectures: top.items("architectures").iter().filter_map(architecture).collect(),
            control_planes: top.items("controlPlanes").iter().filter_map(control_plane).collect(),
            programs: top.items("programs").iter().filter_map(program).collect(),
            digests: top.entries("digests").iter().filter_map(image).collect(),
        };
        document.finish().map(|()| bundle)
    }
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
    let entry = field.section_of(&["name", "chart", "manifests", "images"]);
    let chart = |field: &Field<'_>| {
        let chart = field.section_of(&["name", "repository", "version", "sha256"]);
        let text = |key, example| Some(chart.require(key, example)?.text()?.to_owned());
        let name = text("name", "cilium");
        let version = text("version", "1.0.0");
        let sum = chart.require("sha256", "SUM");
        Some(ChartPin { name: name?, repository: chart.filled("repository"), version: version?, sha256: sha256(sum?)? })
    };
    let chart = entry.get("chart").and_then(chart);
    let images = entry.texts("images").into_iter().collect();
    let manifest = |field: &Field<'_>| {
        let manifest = field.section_of(&["url", "sha256"]);
        let url = manifest.require("url", "URL");
        let sum = manifest.require("sha256", "SUM");
        Some(ManifestPin { url: url?.text()?.into(), sha256: sha256(sum?)? })
    };
    let manifests = entry.items("manifests").iter().filter_map(manifest).collect();
    Some(AddonPin { name: entry.require("name", "cilium")?.text()?.into(), chart, manifests, images })
}

fn sums(entry: &Section<'_>) -> Option<BTreeMap<String, String>> {
    let file = |(name, field): &(&str, Field<'_>)| match is_file_name(name) {
        true => Some(((*name).to_owned(), sha256(field)?)),
        false => field.check(Err("not a file's name; remove it")),
    };
    Some(entry.require("files", "{NAME: SHA-256}")?.entries().iter().filter_map(file).collect())
}

fn pin(entry: &Section<'_>) -> Option<Pin> {
    let version = entry.require("version", "v1.0.0").and_then(Field::parse);
    let source = entry.require("source", "URL").and_then(Field::text);
    let files = sums(entry);
    let images = entry.texts("images").into_iter().collect();
    Some(Pin { version: version?, source: source?.trim().into(), files: files?, images })
}

fn control_plane(field: &Field<'_>) -> Option<ControlPlanePin> {
    let entry = field.section_of(&["name", "version", "images"]);
    let name = entry.require("name", "kubeadm").and_then(|field| field.choice("kubeadm or hosted"));
    let version = entry.require("version", "v1.34.3").and_then(Field::parse);
    Some(ControlPlanePin { name: name?, version: version?, images: entry.texts("images").into_iter().collect() })
}

fn program(field: &Field<'_>) -> Option<ProgramPin> {
    let entry = field.section_of(&["name", "version", "architecture", "files"]);
    let name = entry.require("name", "kubeadm").and_then(|field| field.choice("a package that ctl knows"));
    let version = entry.require("version", "v1.34.3").and_then(Field::parse);
    let architecture = entry.require("architecture", "amd64").and_then(architecture);
    let files = sums(&entry);
    Some(ProgramPin { name: name?, version: version?, architecture: architecture?, files: files? })
}

fn architecture(field: &Field<'_>) -> Option<String> {
    field.check(parse_architecture(field.text()?))
}

fn image((name, field): &(&str, Field<'_>)) -> Option<(String, ImagePin)> {
    let digest = |field: &Field<'_>| {
        let valid =
            Some(field.text()?.trim()).filter(|text| text.strip_prefix("sha256:").is_some_and(files::is_sha256));
        field.check(valid.map(str::to_owned).ok_or("expected `sha256:` and 64 hexadecimal digits"))
    };
    let entry = field.section_of(&["digest", "architectures"]);
    let whole = entry.require("digest", "sha256:SUM").and_then(digest);
    let listed = entry.require("architectures", "{amd64: sha256:SUM}")?.entries();
    let architectures = listed.iter().filter_map(|(name, field)| Some(((*name).to_owned(), digest(field)?))).collect();
    Some(((*name).to_owned(), ImagePin { digest: whole?, architectures }))
}
