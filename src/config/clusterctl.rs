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
    exit::{Exit, OrExit},
    files,
    manifest::is_dns_name,
    report, secrets,
    subst::Template,
    yaml::Content,
};

const CERT_MANAGER_TIMEOUT: Duration = Duration::from_secs(600);

#[derive(Debug, Default)]
pub struct ClusterctlConfig {
    pub file: Option<PathBuf>,
    pub repositories: BTreeMap<ProviderId, String>,
    pub overrides_folder: Option<PathBuf>,
    /// By scope: `all`, a provider's label, or `label/image`.
    pub images: BTreeMap<String, ImageOverride>,
    cert_manager_timeout: Option<Duration>,
    /// By lower-case name.
    variables: BTreeMap<String, String>,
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
        let folders = default_folders();
        let candidates = folders
            .iter()
            .flat_map(|folder| ["json", "yaml", "yml"].map(|ext| folder.join(format!("clusterctl.{ext}"))));
        let mut config = match given.map(Path::to_owned).or_else(|| candidates.into_iter().find(|file| file.is_file()))
        {
            Some(file) => Self::parse(&file, &files::read_text(&file).or_exit(Exit::Invalid)?)?,
            None => Self::default(),
        };
        if config.overrides_folder.is_none() {
            config.overrides_folder =
                folders.iter().map(|folder| folder.join("overrides")).find(|folder| folder.is_dir());
        }
        Ok(config)
    }

    pub fn parse(file: &Path, text: &str) -> Result<Self> {
        let document = Document::parse(file, text, &[])?;
        let mut config = Self { file: Some(file.into()), ..Self::default() };
        for (key, field) in document.root().entries().into_iter().filter(|(_, field)| !field.node.is_null()) {
            match key.to_lowercase().as_str() {
                "providers" => config.repositories.extend(field.items().iter().filter_map(repository)),
                "overridesfolder" => config.overrides_folder = expanded(&field).map(PathBuf::from),
                "images" => config.images = field.entries().iter().map(image_override).collect(),
                "cert-manager" => config.cert_manager_timeout = cert_manager_timeout(&field),
                name => {
                    let value = if let Content::Scalar { text, .. } = &field.node.content { text } else { "" };
                    config.variables.insert(name.into(), value.into());
                }
            }
        }
        document.finish()?;
        Ok(config)
    }

    /// The environment wins over the file, and names match in any case.
    pub fn variable(&self, name: &str) -> Option<String> {
        let from_environment = std::env::var(name.to_uppercase().replace('-', "_")).ok();
        let value = from_environment.or_else(|| self.variables.get(&name.to_lowercase()).cloned())?;
        if secrets::is_sensitive_name(name) {
            secrets::mark(&value);
        }
        Some(value)
    }

    pub fn cert_manager_timeout(&self) -> Duration {
        self.cert_manager_timeout.unwrap_or(CERT_MANAGER_TIMEOUT)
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
    vec![base.config_dir().join("cluster-api"), base.home_dir().join(".cluster-api")]
}

fn repository(field: &Field<'_>) -> Option<(ProviderId, String)> {
    let entry = field.open_record();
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
    Some(field.check(Template::parse(field.text()?))?.render(&|name| std::env::var(name).ok()))
}

fn image_override((scope, field): &(&str, Field<'_>)) -> (String, ImageOverride) {
    let entry = field.open_record();
    let text = |key| entry.text(key).filter(|text| !text.is_empty()).map(str::to_owned);
    (scope.to_lowercase(), ImageOverride { repository: text("repository"), name: text("name"), tag: text("tag") })
}

fn cert_manager_timeout(field: &Field<'_>) -> Option<Duration> {
    let settings = field.open_record();
    let timeout = settings.get("timeout")?;
    // clusterctl goes on with its default, so a file that works there must work here.
    parse_duration(timeout.text()?).map_err(|error| report::warn(format!("{}: {error}", timeout.origin()))).ok()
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
}
