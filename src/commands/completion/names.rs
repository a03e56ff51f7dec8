//! The names that completion offers. It only reads, and offers nothing where it cannot look.

use std::{collections::BTreeSet, path::PathBuf, time::Duration};

use anyhow::{Context, Result};
use clap::Arg;

use crate::{
    capi,
    config::provider::{ProviderRequest, ProviderType},
    hosted,
    k8s::{KubeconfigChoice, Query},
    management::{Plane, assets::Assets, isolated::Isolated},
    manifest::Object,
    platforms,
    providers::inventory::ProviderList,
    repository::{Connectivity, Sources},
};

/// Somebody is waiting at the keyboard.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy)]
pub enum Kind {
    Cluster,
    Context,
    /// One of the kubeconfig that `move` takes as its target.
    TargetContext,
    Flavor,
    Namespace,
    Plane,
    Platform,
    Provider(ProviderType),
}

/// The value that the line being completed gives one of these flags. bash hands `--a=b` over as three words.
fn typed(flags: &[&str]) -> Option<String> {
    let words = Vec::from_iter(std::env::args_os().map(|word| word.to_string_lossy().into_owned()));
    let mut parts = words.iter().flat_map(|word| word.splitn(2, '=')).filter(|part| !part.is_empty());
    parts.find(|part| flags.contains(part))?;
    parts.next().map(str::to_owned)
}

/// The shell has not expanded it yet.
fn typed_path(flag: &str) -> Option<PathBuf> {
    let path = PathBuf::from(typed(&[flag])?);
    Some(path.strip_prefix("~").ok().zip(std::env::home_dir()).map_or(path.clone(), |(rest, home)| home.join(rest)))
}

fn kubeconfig() -> KubeconfigChoice {
    KubeconfigChoice {
        file: typed_path("--kubeconfig"),
        context: typed(&["--kubeconfig-context"]),
        plane: typed(&["--plane"]),
    }
}

async fn sources() -> Result<Sources> {
    let is_offline = std::env::args_os().any(|word| word == "--offline");
    let connectivity = if is_offline { Connectivity::Offline } else { Connectivity::Online };
    let mut sources = Sources::load(typed_path("--config").as_deref(), connectivity).await?;
    typed_path("--bundle").map(|bundle| sources.pin_to(&bundle)).transpose()?;
    Ok(sources)
}

impl Kind {
    /// `command` is as in `ctl get kubeconfig`.
    pub fn of(command: &str, argument: &Arg) -> Option<Self> {
        let names_a_new_one =
            ["ctl generate", "ctl bundle", "ctl plane create"].iter().any(|it| command.starts_with(it));
        let of_providers = ProviderType::ALL.into_iter().find(|kind| argument.get_long() == Some(kind.flag()));
        Some(match argument.get_id().as_str() {
            "name" if names_a_new_one || command.ends_with("datastore") || command.ends_with("defragment") => {
                return None;
            }
            "name" if command.starts_with("ctl plane") => Self::Plane,
            "name" | "cluster" if argument.get_action().takes_values() => Self::Cluster,
            "kubeconfig_context" => Self::Context,
            "to_kubeconfig_context" => Self::TargetContext,
            "flavor" => Self::Flavor,
            "namespace" | "target_namespace" | "from_config_map_namespace" => Self::Namespace,
            "plane" | "to_plane" => Self::Plane,
            "platform" => Self::Platform,
            _ => Self::Provider(of_providers?),
        })
    }

    pub fn names(self) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        if let Ok(runtime) = tokio::runtime::Builder::new_current_thread().enable_all().build() {
            let _ = runtime.block_on(async { tokio::time::timeout(PATIENCE, self.find(&mut names)).await });
            runtime.shutdown_background();
        }
        // They go onto a command line, and others have chosen them.
        names.retain(|name| name.chars().all(|letter| letter.is_alphanumeric() || "-_.:/@".contains(letter)));
        names
    }

    /// What it has added stays if it then fails or runs out of time.
    async fn find(self, names: &mut BTreeSet<String>) -> Result<()> {
        let name_of = |object: &Object| object.name().to_owned();
        match self {
            Self::Cluster => {
                names.extend(
                    Assets::undestroyed_in(&Assets::default_path("")).into_iter().map(|(_, metadata)| metadata.name),
                );
                let client = Plane::reach(&kubeconfig()).await?.client;
                let namespace = typed(&["-n", "--namespace"]).unwrap_or_else(|| client.default_namespace().into());
                for (group, kind) in [(capi::GROUP, "Cluster"), (capi::CONTROL_PLANE_GROUP, hosted::KIND)] {
                    let query = Query::all(group, kind).within(&namespace).metadata_only();
                    names.extend(client.list(&query).await?.iter().map(name_of));
                }
            }
            Self::Context => names.extend(kubeconfig().contexts()?),
            Self::TargetContext => {
                names.extend(KubeconfigChoice { file: typed_path("--to-kubeconfig"), ..kubeconfig() }.contexts()?);
            }
            Self::Flavor => names.extend(flavors().await?),
            Self::Namespace => {
                let client = Plane::reach(&kubeconfig()).await?.client;
                names.extend(client.list(&Query::all("", "Namespace").metadata_only()).await?.iter().map(name_of));
            }
            Self::Plane => {
                let host = Plane::reach(&KubeconfigChoice { plane: None, ..kubeconfig() }).await?.client;
                names.extend(Isolated::list(&host).await?.into_iter().map(|plane| plane.name));
            }
            Self::Platform => {
                names.extend(platforms::BUILT_IN.iter().filter_map(|it| it.names()).map(|it| it.platform.to_owned()));
                names.extend(providers(ProviderType::Infrastructure).await?);
            }
            Self::Provider(kind) => names.extend(providers(kind).await?),
        }
        Ok(())
    }
}

async fn providers(kind: ProviderType) -> Result<Vec<String>> {
    let sources = sources().await?;
    let known = match sources.bundle() {
        Some(bundle) => Vec::from_iter(bundle.providers.iter().map(|provider| provider.id())),
        None => sources.config.repositories()?.into_keys().collect(),
    };
    Ok(known.into_iter().filter(|id| id.kind == kind).map(|id| id.name).collect())
}

/// Those of the provider that the line names, or else of the installed one.
async fn flavors() -> Result<Vec<String>> {
    let named = match typed(&["-i", "--infrastructure", "--platform"]) {
        Some(named) => named,
        None => {
            let inventory = ProviderList::read(&Plane::reach(&kubeconfig()).await?.client).await?;
            let entry = inventory.entries.into_iter().find(|entry| entry.kind == ProviderType::Infrastructure);
            entry.map(|entry| format!("{}:{}", entry.provider_name, entry.version)).context("there is no provider")?
        }
    };
    let ProviderRequest { id, version } = ProviderRequest::parse(ProviderType::Infrastructure, &named)?;
    let sources = sources().await?;
    let repository = sources.repository(&id)?;
    let version = match version.or(repository.pinned.clone()) {
        Some(version) => version,
        None => repository.versions().await?.into_iter().find(|it| it.is_stable()).context("there is no release")?,
    };
    let flavor_in = |file: &String| Some(file.strip_prefix("cluster-template-")?.strip_suffix(".yaml")?.to_owned());
    Ok(repository.file_names(&version).await?.iter().filter_map(flavor_in).collect())
}
