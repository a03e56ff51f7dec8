//! `clusterctl.yaml`: provider repositories, image overrides and variables.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Result;

use super::{
    parse_duration,
    provider::{CORE_NAME, ProviderId, ProviderType},
    reader::{Document, Field},
};
use crate::{
    config::file::ConfigFile,
    exit::{Exit, OrExit},
    files,
    manifest::is_dns_name,
    report, secrets,
    subst::Template,
    version::Version,
    yaml,
};

const BUILT_IN_PROVIDERS: &str = include_str!("../../templates/providers.yaml");

#[derive(Debug, Default)]
pub struct ClusterctlConfig {
    pub file: Option<PathBuf>,
    repositories: BTreeMap<ProviderId, String>,
    pub overrides_folder: Option<PathBuf>,
    /// By scope: `all`, a provider's label, or `label/image`.
    pub images: BTreeMap<String, ImageOverride>,
    pub cert_manager: CertManager,
    /// By lower-case name.
    variables: BTreeMap<String, String>,
}

#[derive(Debug)]
pub struct CertManager {
    pub url: String,
    /// Picks the release, whatever the URL says.
    pub version: Version,
    pub timeout: Duration,
    pub externally_provisioned: bool,
}

impl Default for CertManager {
    fn default() -> Self {
        Self {
            url: "https://github.com/cert-manager/cert-manager/releases/latest/cert-manager.yaml".into(),
            version: Version::new(1, 21, 1),
            timeout: Duration::from_mins(10),
            externally_provisioned: false,
        }
    }
}

#[derive(Debug, Default)]
pub struct ImageOverride {
    pub repository: Option<String>,
    pub name: Option<String>,
    pub tag: Option<String>,
}

impl ClusterctlConfig {
    /// Reads the given file, or else the one that clusterctl would find. Having none is fine.
    pub fn load(given: Option<&Path>) -> Result<Self> {
        let in_folder =
            |folder: PathBuf| ["json", "toml", "yaml", "yml"].map(|ext| folder.join(format!("clusterctl.{ext}")));
        let found = || default_folders().into_iter().flat_map(in_folder).find(|file| file.is_file());
        match given.map(Path::to_owned).or_else(found) {
            Some(file) => Self::from_text(&file, &files::read_text(&file).or_exit(Exit::Invalid)?),
            None => Ok(Self { overrides_folder: default_overrides(), ..Self::default() }),
        }
    }

    pub fn from_text(file: &Path, text: &str) -> Result<Self> {
        let config = if file.extension().is_some_and(|extension| extension == "toml") {
            // The parser's full message would quote the line, which may hold a secret.
            let invalid = |error: toml::de::Error| {
                Exit::Invalid.error(format!("{}: not valid TOML: {}", file.display(), error.message()))
            };
            Self::parse(file, &toml::from_str::<serde_json::Value>(text).map_err(invalid)?.to_string())?
        } else {
            Self::parse(file, text)?
        };
        Ok(Self { overrides_folder: config.overrides_folder.clone().or_else(default_overrides), ..config })
    }

    /// Each provider's URL: the built-in ones, and over them the file's.
    pub fn repositories(&self) -> Result<BTreeMap<ProviderId, String>> {
        let mut all = BTreeMap::new();
        for (kind, providers) in yaml::from_str::<BTreeMap<String, BTreeMap<String, String>>>(BUILT_IN_PROVIDERS)? {
            let kind: ProviderType = kind.parse().map_err(anyhow::Error::msg)?;
            let usual_file = format!("{}-components.yaml", kind.flag());
            all.extend(providers.iter().map(|(name, place)| {
                let (project, file) = place.split_once(' ').unwrap_or((place, &usual_file));
                (ProviderId::new(kind, name), format!("https://github.com/{project}/releases/latest/{file}"))
            }));
        }
        all.extend(self.repositories.clone());
        Ok(all)
    }

    pub fn parse(file: &Path, text: &str) -> Result<Self> {
        let parsed = ConfigFile::alone(file, text)?;
        let document = Document::new(&parsed, &[]);
        let mut config = Self { file: Some(file.into()), ..Self::default() };
        for (key, field) in document.root().entries().into_iter().filter(|(_, field)| !field.node.is_null()) {
            match key.to_lowercase().as_str() {
                "providers" => config.repositories.extend(field.items().iter().filter_map(repository)),
                "overridesfolder" => config.overrides_folder = expanded(&field).map(PathBuf::from),
                "images" => config.images = field.entries().iter().map(image_override).collect(),
                "cert-manager" => config.cert_manager = cert_manager(&field),
                name => {
                    config.variables.insert(name.into(), field.node.as_text().unwrap_or_default().into());
                }
            }
        }
        document.finish()?;
        Ok(config)
    }

    /// The environment wins over the file, and names match in any case.
    pub fn variable(&self, name: &str) -> Option<String> {
        let from_environment =
            std::env::var(name.to_uppercase().replace('-', "_")).or_else(|_| std::env::var(name)).ok();
        let value = from_environment.or_else(|| self.variables.get(&name.to_lowercase()).cloned())?;
        if secrets::is_sensitive_name(name) {
            secrets::mark(&value);
        }
        Some(value)
    }

    /// An image with the `images` section applied. Scopes merge field by field, from the widest to the narrowest.
    pub fn overridden(&self, image: &str, label: &str) -> String {
        let (tagged, digest) = image.split_at(image.find('@').unwrap_or(image.len()));
        let (mut repository, last) = tagged.rsplit_once('/').unwrap_or(("", tagged));
        let (mut name, mut tag) = last.split_once(':').unwrap_or((last, ""));
        for scope in ["all", label, &format!("{label}/{name}")].into_iter().filter_map(|scope| self.images.get(scope)) {
            repository = scope.repository.as_deref().map_or(repository, |given| given.trim_end_matches('/'));
            name = scope.name.as_deref().unwrap_or(name);
            tag = scope.tag.as_deref().unwrap_or(tag);
        }
        let slash = if repository.is_empty() { "" } else { "/" };
        let colon = if tag.is_empty() { "" } else { ":" };
        format!("{repository}{slash}{name}{colon}{tag}{digest}")
    }

    /// The file to name in a remedy.
    pub fn describe(&self) -> String {
        self.file
            .as_ref()
            .map_or_else(|| "~/.config/cluster-api/clusterctl.yaml".into(), |file| file.display().to_string())
    }
}

fn default_folders() -> Vec<PathBuf> {
    use etcetera::BaseStrategy;
    let Ok(base) = etcetera::choose_base_strategy() else { return Vec::new() };
    // On macOS, clusterctl keeps its file under `Library/Application Support`.
    let native = if cfg!(target_os = "macos") { etcetera::base_strategy::choose_native_strategy().ok() } else { None };
    let folders = [base.config_dir()].into_iter().chain(native.map(|native| native.data_dir()));
    folders.map(|folder| folder.join("cluster-api")).chain([base.home_dir().join(".cluster-api")]).collect()
}

fn repository(field: &Field<'_>) -> Option<(ProviderId, String)> {
    let entry = field.tolerant_section(&["name", "type", "url"]);
    let name = entry.require("name", "my-provider").and_then(Field::text);
    let kind = entry.require("type", "InfrastructureProvider").and_then(Field::parse);
    let url = entry.require("url", "/BASE/LABEL/VERSION/components.yaml").and_then(expanded);
    let id = ProviderId::new(kind?, name?);
    if !is_dns_name(&id.name) {
        field.problem("a provider's name must be lower-case letters, digits, `-` and `.`");
    } else if (id.kind == ProviderType::Core) != (id.name == CORE_NAME) {
        field.problem(format!("the name {CORE_NAME} and the type CoreProvider go only with each other"));
    }
    Some((id, url?))
}

/// A URL or path, with variables taken from the environment alone.
fn expanded(field: &Field<'_>) -> Option<String> {
    field.check(field.check(Template::parse(field.text()?))?.render(&|name| std::env::var(name).ok()))
}

fn image_override((scope, field): &(&str, Field<'_>)) -> (String, ImageOverride) {
    let entry = field.tolerant_section(&["repository", "name", "tag"]);
    let text = |key| entry.filled(key);
    (scope.to_lowercase(), ImageOverride { repository: text("repository"), name: text("name"), tag: text("tag") })
}

fn default_overrides() -> Option<PathBuf> {
    default_folders().into_iter().map(|folder| folder.join("overrides")).find(|folder| folder.is_dir())
}

fn cert_manager(field: &Field<'_>) -> CertManager {
    let settings = field.tolerant_section(&["url", "version", "timeout", "externallyProvisioned"]);
    let default = CertManager::default();
    let set = |key| settings.non_empty(key);
    // clusterctl goes on with its default, so a file that works there must work here.
    let timeout = |field: &Field<'_>| {
        parse_duration(field.text()?).map_err(|error| report::warn(format!("{}: {error}", field.origin()))).ok()
    };
    CertManager {
        url: set("url").and_then(expanded).unwrap_or(default.url),
        version: set("version").and_then(Field::parse).unwrap_or(default.version),
        timeout: set("timeout").and_then(timeout).unwrap_or(default.timeout),
        externally_provisioned: set("externallyProvisioned").and_then(Field::parse).unwrap_or_default(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_match_in_any_case_and_keep_their_text() {
        let config = ClusterctlConfig::parse(Path::new("c.yaml"), "Ctl_Sample: 1.30\nCTL_UNSET:\n").unwrap();
        assert_eq!((config.variable("CTL_SAMPLE").as_deref(), config.variable("CTL_UNSET")), (Some("1.30"), None));
    }

    #[test]
    fn every_bad_provider_entry_is_reported() {
        let text = "providers:\n- {name: a, type: Infra, url: /x}\n- {name: b, type: CoreProvider}\n";
        let message = ClusterctlConfig::parse(Path::new("c.yaml"), text).unwrap_err().to_string();
        assert!(message.contains("c.yaml:2: providers[0].type: `Infra` is not a provider type"), "{message}");
        assert!(message.contains("c.yaml:3: providers[1].url: missing"), "{message}");
        assert!(message.contains("c.yaml:3: providers[1]: the name cluster-api"), "{message}");
    }

    #[test]
    fn narrower_scopes_win_field_by_field() {
        let text = "images: {all: {repository: m.test/a/, tag: t0}, p: {tag: t1}, p/one: {name: uno}}";
        let config = ClusterctlConfig::parse("c.yaml".as_ref(), text).unwrap();
        assert_eq!(config.overridden("r.test:5000/x/one:v1", "p"), "m.test/a/uno:t1");
        assert_eq!(config.overridden("r.test/two@sha256:ab", "q"), "m.test/a/two:t0@sha256:ab");
        assert_eq!(ClusterctlConfig::default().overridden("nginx:1", "q"), "nginx:1");
    }
}
