//! The providers that an embedded plane runs. They are kept in its folder, so that it starts again with no repository,
//! no variable and no flag.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use futures::future::join_all;
use serde::{Deserialize, Serialize};

use super::RequiredProviders;
use crate::{
    capi::Contract,
    config::{
        clusterctl::ClusterctlConfig,
        provider::{Customization, ProviderId, ProviderType},
    },
    exit::{Exit, OrExit},
    files,
    management::assets::PROVIDERS as FILE,
    manifest::Object,
    process::os,
    providers::{
        components::{Components, ComponentsInput},
        controller,
        inventory::ProviderList,
        setup::Setup,
    },
    report,
    repository::{
        Document, Release, Sources,
        image::{Startup, Unpacked, host_architecture},
    },
    secrets,
    version::Version,
};

const FORMAT_VERSION: u64 = 1;
/// The last set of providers that did start, for as long as a newer one has not.
const PROVEN: &str = "providers.proven.json";
const RELEASES: &str = "releases";
const CONSEQUENCE: &str = "the embedded plane cannot run its providers";

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    format_version: u64,
    controller_dir: Option<PathBuf>,
    providers: Vec<Record>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Record {
    label: String,
    version: Version,
    contract: String,
    variables: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Customization::is_empty")]
    customization: Customization,
    /// By the name of the Deployment.
    programs: BTreeMap<String, Program>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Program {
    pub path: PathBuf,
    /// The image's name and digest, if it came from one.
    image: Option<(String, String)>,
    pub startup: Startup,
}

pub struct Provider {
    pub components: Components,
    record: Record,
    text: String,
}

pub struct EmbeddedProviders {
    controller_dir: Option<PathBuf>,
    pub(super) providers: Vec<Provider>,
}

#[derive(Clone, Serialize)]
pub struct ProviderChange {
    pub name: String,
    pub from: Option<Version>,
    pub to: Version,
}

impl ProviderChange {
    pub fn is_change(&self) -> bool {
        self.from.as_ref() != Some(&self.to)
    }
}

impl std::fmt::Display for ProviderChange {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.from {
            Some(from) => write!(formatter, "{}: from {from} to {}", self.name, self.to),
            None => write!(formatter, "{}: {} is added", self.name, self.to),
        }
    }
}

impl Program {
    fn at(path: PathBuf) -> Self {
        Self { path, image: None, startup: Startup::default() }
    }
}

impl Provider {
    /// From its image or, where that cannot be had or run, from the release's own build for this host.
    async fn pull(&self, deployment: &Object, sources: &Sources) -> Result<Program> {
        let container = controller::container(deployment)?;
        let image = container.image.as_deref().unwrap_or_default();
        let command = container.command.iter().flatten().next().map(String::as_str);
        let earlier = self.program(deployment).ok().and_then(|program| program.image.as_ref());
        let digest = earlier.filter(|(name, _)| name == image).map(|(_, digest)| digest.as_str());
        let failure = match sources.program_of(image, digest, command).await {
            Ok(Unpacked { program, digest, startup, .. }) => {
                return Ok(Program { path: program, image: Some((image.into(), digest)), startup });
            }
            Err(failure) => failure,
        };
        let name = format!("{}-{}-{}", self.name_of(deployment), os::NAME, host_architecture());
        let of_release =
            async { sources.repository(&self.components.entry.id())?.program(&self.record.version, &name).await };
        match of_release.await {
            Ok(Some(path)) => {
                report::info(format!("Running the release's own {name}, in place of the image {image}."));
                return Ok(Program::at(path));
            }
            Ok(None) => {}
            Err(error) => report::debug(format!("cannot look for {name} in the release: {error:#}")),
        }
        Err(failure)
    }

    pub fn deployments(&self) -> impl Iterator<Item = &Object> {
        self.components.objects.iter().filter(|object| object.is("apps", "Deployment"))
    }

    /// The provider's label for its main controller. A further one also has its Deployment's name.
    pub fn name_of(&self, deployment: &Object) -> String {
        let objects = &self.components.objects;
        match controller::position(objects).map(|index| &objects[index]) {
            Some(main) if main.name() != deployment.name() => format!("{}-{}", self.record.label, deployment.name()),
            _ => self.record.label.clone(),
        }
    }

    /// What it would lack without a kubelet.
    fn needs_of_pods(&self) -> impl Iterator<Item = String> {
        let with_init = self.deployments().filter(|it| !it.items("/spec/template/spec/initContainers").is_empty());
        with_init.map(|deployment| {
            format!(
                "{}: {} has init containers, which need a pod; use a management cluster, \
             or if it can do without them, remove them with its `patches` under `providers`",
                self.record.label,
                deployment.id()
            )
        })
    }

    pub fn program(&self, deployment: &Object) -> Result<&Program> {
        self.record.programs.get(deployment.name()).with_context(|| format!("{} has no program", deployment.id()))
    }
}

impl Stored {
    fn record_of(&self, id: &ProviderId) -> Option<&Record> {
        self.providers.iter().find(|record| record.label == id.to_string())
    }

    fn variables(&self) -> impl Iterator<Item = (&String, &String)> {
        self.providers.iter().flat_map(|record| &record.variables)
    }
}

impl Record {
    fn file(&self, folder: &Path) -> PathBuf {
        folder.join(RELEASES).join(format!("{}-{}.yaml", self.label, self.version))
    }

    fn release(&self, folder: &Path) -> Result<Release> {
        let file = self.file(folder);
        let components = Document { text: files::read_text(&file)?, source: file.display().to_string() };
        Ok(Release {
            version: self.version.clone(),
            contract: self.contract.parse()?,
            components,
            relocations: BTreeMap::new(),
        })
    }
}

fn read_proven(folder: &Path) -> Result<Stored> {
    read(&folder.join(if folder.join(PROVEN).exists() { PROVEN } else { FILE }))
}

fn read(file: &Path) -> Result<Stored> {
    let stored: Stored = files::read_stored(file, FORMAT_VERSION).or_exit(Exit::Invalid)?.unwrap_or_default();
    stored.variables().filter(|(name, _)| secrets::is_sensitive_name(name)).for_each(|(_, value)| secrets::mark(value));
    Ok(stored)
}

impl EmbeddedProviders {
    pub fn exists(folder: &Path) -> bool {
        folder.join(FILE).exists()
    }

    /// Differs whenever the controllers would have to start anew. Empty without providers.
    pub fn fingerprint(folder: &Path) -> String {
        std::fs::read(folder.join(FILE)).map(files::sha256).unwrap_or_default()
    }

    /// All that they are kept in, whether or not it exists.
    pub fn files(folder: &Path) -> Result<Vec<PathBuf>> {
        let mut files = vec![folder.join(FILE), folder.join(PROVEN)];
        let releases = folder.join(RELEASES);
        if releases.exists() {
            files.extend(crate::config::install::visible_entries(&releases)?);
        }
        Ok(files)
    }

    pub fn setups(folder: &Path) -> Result<Vec<Setup>> {
        let setup = |record: Record| Setup {
            label: record.label,
            version: record.version,
            namespace: None,
            variables: Some(record.variables),
            customization: record.customization,
            builtin_certificates: true,
            keeps_text: true,
        };
        Ok(read_proven(folder)?.providers.into_iter().map(setup).collect())
    }

    pub fn version_of(folder: &Path, id: &ProviderId) -> Result<Option<Version>> {
        Ok(read_proven(folder)?.record_of(id).map(|record| record.version.clone()))
    }

    /// Each of these, beside what the plane has last run.
    pub fn versions(&self, folder: &Path) -> Result<Vec<ProviderChange>> {
        let proven = read_proven(folder)?;
        let change = |Provider { record, components, .. }: &Provider| ProviderChange {
            name: record.label.clone(),
            from: proven.record_of(&components.entry.id()).map(|earlier| earlier.version.clone()),
            to: record.version.clone(),
        };
        Ok(self.providers.iter().map(change).collect())
    }

    /// The providers as a cluster's inventory would list them, and core's contract.
    pub fn inventory(&self) -> (ProviderList, Contract) {
        let components = || self.providers.iter().map(|provider| &provider.components);
        let core = components().find(|components| components.entry.kind == ProviderType::Core);
        let entries = components().map(|components| components.entry.clone()).collect();
        (ProviderList { entries, has_crd: true }, core.map_or(Contract::V1beta2, |core| core.contract))
    }

    /// Exactly what was last stored.
    pub fn load(folder: &Path) -> Result<Self> {
        let stored = read(&folder.join(FILE))?;
        let releases = stored
            .providers
            .iter()
            .map(|record| Ok((record.label.parse().map_err(anyhow::Error::msg)?, record.release(folder))));
        let releases = releases.collect::<Result<_>>()?;
        Self::render(stored, releases, &RequiredProviders::default(), &ClusterctlConfig::default())
    }

    /// What was stored, and what is asked for now. It writes nothing.
    pub async fn resolve(folder: &Path, required: &RequiredProviders, sources: &Sources) -> Result<Self> {
        let mut stored = read_proven(folder)?;
        let given = required.controller_dir.as_deref().map(std::path::absolute).transpose()?;
        stored.controller_dir = given.or(stored.controller_dir.filter(|folder| folder.is_dir()));
        let mut wanted = required.providers.clone();
        for record in &stored.providers {
            wanted.entry(record.label.parse().map_err(anyhow::Error::msg)?).or_default();
        }
        let fetch = async |id: &ProviderId, core: Contract| {
            let bundle = if required.providers.contains_key(id) { sources.bundle() } else { None };
            let pinned = || Some(&bundle?.pin(&id.to_string())?.version);
            let asked = wanted.get(id).and_then(Option::as_ref).or_else(pinned);
            if let Some(record) = stored.record_of(id) {
                let running = &record.version;
                if let Some(asked) = asked.filter(|asked| *asked < running) {
                    bail!(
                        "the plane has run {running}, and cannot go back to {asked}; change `providers` or the bundle"
                    );
                }
                if bundle.is_none() && asked.is_none_or(|asked| asked == running) {
                    return record.release(folder);
                }
            }
            sources.repository(id)?.choose(asked.or(required.first_versions.get(id)), core).await
        };
        // Core comes first, and its contract decides which release of the others is the latest.
        let mut releases = Vec::new();
        let mut contract = Contract::V1beta2;
        for ids in [true, false]
            .map(|is_core| Vec::from_iter(wanted.keys().filter(|id| (id.kind == ProviderType::Core) == is_core)))
        {
            let fetched = join_all(ids.iter().map(|id| fetch(id, contract))).await;
            releases.extend(ids.into_iter().cloned().zip(fetched));
            contract = releases
                .first()
                .and_then(|(_, core)| core.as_ref().ok())
                .map_or(contract, |core: &Release| core.contract);
        }
        let saved = stored.variables().filter(|(name, _)| !required.variables.contains_key(*name));
        let differing =
            saved.filter(|(name, value)| sources.config.variable(name).is_some_and(|ambient| ambient != **value));
        for name in differing.map(|(name, _)| name).collect::<BTreeSet<_>>() {
            report::warn(format!(
                "the providers keep the {name} that they have run with; to change it, set it under `variables`"
            ));
        }
        let known = BTreeSet::from_iter(stored.providers.iter().map(|record| record.label.clone()));
        let releases = Self::render(stored, releases, required, &sources.config)?;
        let new = releases.providers.iter().filter(|provider| !known.contains(&provider.record.label));
        Exit::Invalid.fail_if_any(CONSEQUENCE, &Vec::from_iter(new.flat_map(Provider::needs_of_pods)))?;
        let components = releases.providers.iter().map(|provider| &provider.components);
        let misfits = components.filter_map(|components| components.entry.misfit(components.contract, contract));
        Exit::Invalid.fail_if_any(CONSEQUENCE, &misfits.chain(releases.absent_programs()).collect::<Vec<_>>())?;
        Ok(releases)
    }

    /// The earlier start wins over the environment, which may by now hold the credentials of another account.
    fn render(
        stored: Stored,
        releases: Vec<(ProviderId, Result<Release>)>,
        required: &RequiredProviders,
        config: &ClusterctlConfig,
    ) -> Result<Self> {
        let (ids, releases): (Vec<_>, Vec<_>) = releases.into_iter().unzip();
        let texts: Vec<String> = releases.iter().flatten().map(|release| release.components.text.clone()).collect();
        let recipes = ids.iter().zip(releases).map(|(id, release)| {
            let recipe = release.map(|release| ComponentsInput {
                saved: stored.record_of(id).map(|record| record.variables.clone()).unwrap_or_default(),
                prefers_saved: true,
                given: required.variables.clone(),
                customization: match &required.customizations {
                    Some(asked) => asked.get(id).cloned().unwrap_or_default(),
                    None => stored.record_of(id).map(|record| record.customization.clone()).unwrap_or_default(),
                },
                builtin_certificates: true,
                keeps_text: true,
                // A program is known by the release's name for its image, wherever that was pulled from.
                ..ComponentsInput::new(id, Release { relocations: BTreeMap::new(), ..release })
            });
            (id, recipe)
        });
        let rendered = Components::render_all(recipes.collect(), config, CONSEQUENCE)?;
        let mut providers = Vec::new();
        for ((id, text), components) in ids.iter().zip(texts).zip(rendered) {
            let record = Record {
                label: id.to_string(),
                version: components.entry.version.parse()?,
                contract: components.contract.to_string(),
                variables: components.variables.clone(),
                customization: components.customization.clone(),
                programs: stored.record_of(id).map(|record| record.programs.clone()).unwrap_or_default(),
            };
            providers.push(Provider { components, record, text });
        }
        Ok(Self { controller_dir: stored.controller_dir, providers })
    }

    fn absent_programs(&self) -> Vec<String> {
        let Some(folder) = &self.controller_dir else { return Vec::new() };
        let mut problems = Vec::new();
        for provider in &self.providers {
            let names = provider.deployments().map(|deployment| provider.name_of(deployment));
            for name in names.filter(|name| which::which(folder.join(name)).is_err()) {
                problems.push(format!("--controller-dir: {} has no executable file {name}; add it", folder.display()));
            }
        }
        problems
    }

    /// Pulls what is not at hand.
    pub async fn obtain_programs(&mut self, sources: &Sources) -> Result<()> {
        for provider in &mut self.providers {
            let mut programs = BTreeMap::new();
            for deployment in provider.deployments() {
                let program = match &self.controller_dir {
                    Some(folder) => Program::at(folder.join(provider.name_of(deployment))),
                    None => provider.pull(deployment, sources).await.with_context(|| provider.record.label.clone())?,
                };
                programs.insert(deployment.name().to_owned(), program);
            }
            provider.record.programs = programs;
        }
        Ok(())
    }

    /// Once the stored providers have started, there is no going back to the earlier ones.
    pub fn confirm(folder: &Path) -> Result<()> {
        files::remove(&folder.join(PROVEN))
    }

    pub fn store(&self, folder: &Path) -> Result<()> {
        let proven = Stored { format_version: FORMAT_VERSION, ..read_proven(folder)? };
        files::write_private(&folder.join(PROVEN), serde_json::to_string(&proven)?)?;
        for provider in &self.providers {
            files::write_private(&provider.record.file(folder), &provider.text)?;
        }
        files::write_private(&folder.join(FILE), self.to_json()?)
    }

    /// Whether exactly these have started before.
    pub fn are_stored_in(&self, folder: &Path) -> Result<bool> {
        let has_text = |provider: &Provider| {
            std::fs::read(provider.record.file(folder)).is_ok_and(|text| text == provider.text.as_bytes())
        };
        Ok(!folder.join(PROVEN).exists()
            && Self::fingerprint(folder) == files::sha256(self.to_json()?)
            && self.providers.iter().all(has_text))
    }

    fn to_json(&self) -> Result<String> {
        let providers = self.providers.iter().map(|provider| provider.record.clone()).collect();
        let stored = Stored { format_version: FORMAT_VERSION, controller_dir: self.controller_dir.clone(), providers };
        Ok(serde_json::to_string_pretty(&stored)? + "\n")
    }
}

#[cfg(test)]
#[test]
fn the_released_format_opens_whole() {
    files::assert_opens_whole::<Stored>("embedded-providers.json", FORMAT_VERSION);
}
