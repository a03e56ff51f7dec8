//! Finds the cluster that a command means, from its name, its install-config or its asset directory.

use std::path::Path;

use anyhow::Result;

use super::Context;
use crate::{
    capi,
    cli::{Existing, Location},
    config::install::{InstallConfig, Purpose},
    exit::Exit,
    management::{EmbeddedProviders, PlaneKind, RequiredProviders, assets::Assets, embedding::Providers, site::Site},
    manifest::ObjectId,
    repository::Sources,
};

pub struct Clues<'a> {
    pub name: Option<&'a str>,
    pub file: Option<&'a Path>,
    pub namespace: Option<&'a str>,
    pub location: &'a Location,
}

impl<'a> From<&'a Existing> for Clues<'a> {
    fn from(Existing { name, file, namespace, location }: &'a Existing) -> Self {
        Self { name: name.as_deref(), file: file.as_deref(), namespace: namespace.as_deref(), location }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NamespaceSource {
    Flag,
    /// The install-config or the asset directory.
    Record,
    Default,
}

pub struct Located {
    pub cluster: ObjectId,
    pub namespace_source: NamespaceSource,
    config: Option<InstallConfig>,
    management: Option<PlaneKind>,
    location: Location,
    /// Only for an embedded plane that runs providers.
    sources: Option<Sources>,
}

impl Located {
    pub async fn find(clues: Clues<'_>, context: &Context<'_>) -> Result<Self> {
        let Clues { name, file, namespace, location } = clues;
        let given_config = file.map(|file| InstallConfig::load(file, Purpose::Destroy)).transpose()?;
        if let Some((config, name)) = given_config.as_ref().zip(name).filter(|(config, name)| config.name != *name) {
            return Err(Exit::Usage.error(format!(
                "{} describes cluster {}, not {name}",
                config.file.display(),
                config.name
            )));
        }
        let given_name = name.map(str::to_owned).or_else(|| Some(given_config.as_ref()?.name.clone()));
        let path = location.dir.clone().or_else(|| given_name.as_deref().map(Assets::default_path));
        let assets = Assets::inspect(
            &path.ok_or_else(|| Exit::Usage.error("say which cluster: by its name, -f FILE or --dir DIR"))?,
        )?;
        let nameless = || {
            Exit::Invalid
                .error(format!("{} holds no cluster; check --dir, or give the cluster's name", assets.shown.display()))
        };
        let name = given_name.or_else(|| Some(assets.metadata()?.name)).ok_or_else(nameless)?;
        let recorded = assets.metadata().filter(|metadata| metadata.name == name);
        let config = match given_config {
            Some(config) => Some(config),
            None => recorded_config(assets.living().and_then(|metadata| metadata.install_config).as_deref(), &name)?,
        };

        let by_name_alone = file.is_none() && location.dir.is_none();
        let management = match (location.management, &recorded) {
            (Some(kind), _) => Some(kind),
            (None, _)
                if context.connector.choice.plane.is_some()
                    || by_name_alone && context.connector.choice.is_explicit() =>
            {
                Some(PlaneKind::Cluster)
            }
            (None, Some(metadata))
                if !metadata.destroyed || config.as_ref().is_none_or(|config| config.platform == metadata.platform) =>
            {
                Some(metadata.management.kind)
            }
            // Without a kubeconfig this fails, rather than report that a cluster we never looked for is gone.
            _ => config.as_ref().is_none_or(|config| !config.is_local()).then_some(PlaneKind::Cluster),
        };
        let is_recorded = recorded.is_some() || config.as_ref().is_some_and(|config| config.namespace != "default");
        let namespace_source = match namespace {
            Some(_) => NamespaceSource::Flag,
            None if is_recorded => NamespaceSource::Record,
            None => NamespaceSource::Default,
        };
        // The directory before the file: `provision -n` may have overridden the file's namespace.
        let known = namespace
            .map(str::to_owned)
            .or(recorded.map(|metadata| metadata.namespace))
            .or_else(|| Some(config.as_ref()?.namespace.clone()));
        let namespace = match known {
            Some(namespace) => namespace,
            None => context.connector.choice.default_namespace().await?,
        };
        let runs_providers = management == Some(PlaneKind::Embedded) && EmbeddedProviders::exists(&assets.plane());
        let mut sources = if runs_providers { Some(context.sources().await?) } else { None };
        // Only for its images: the plane has its releases, and a lost bundle must not stand in a teardown's way.
        if let Some(sources) = sources.as_mut().filter(|sources| sources.bundle().is_none())
            && let Some(Err(error)) = config.as_ref().and_then(|config| Some(sources.pin_to(config.bundle.as_ref()?)))
        {
            crate::report::warn(format!("going on without the bundle: {error:#}"));
        }
        let location = Location { dir: Some(assets.shown), ..location.clone() };
        Ok(Self {
            cluster: capi::cluster_id(&namespace, &name),
            namespace_source,
            config,
            management,
            location,
            sources,
        })
    }

    /// The cluster of a directory whose plane is the embedded one.
    pub async fn embedded(location: &Location, context: &Context<'_>) -> Result<Self> {
        let assets = Assets::inspect(location.dir.as_deref().unwrap_or(Path::new(".")))?;
        if assets.living().is_none_or(|metadata| metadata.management.kind != PlaneKind::Embedded) {
            return Err(Exit::Invalid.error(format!(
                "{} holds no embedded plane; check --dir, or make one with `ctl plane up -f FILE`",
                assets.shown.display()
            )));
        }
        Self::find(Clues { name: None, file: None, namespace: None, location }, context).await
    }

    pub fn site(&self, context: &Context<'_>, is_preview: bool) -> Result<Site<'_>> {
        let assets = Assets::inspect(self.location.dir.as_deref().unwrap_or(Path::new(".")))?;
        let mut site = Site::new(
            self.cluster.clone(),
            self.config.as_ref(),
            assets,
            context.placement(self.management, is_preview),
        )?;
        let required = RequiredProviders {
            variables: self.config.as_ref().map(crate::render::provider_variables).unwrap_or_default(),
            controller_dir: self.location.controller_dir.clone(),
            ..RequiredProviders::default()
        };
        site.providers = self.sources.as_ref().map(|sources| Providers::new(sources, required));
        Ok(site)
    }
}

/// The install-config that made the directory, if it is still there and still describes this cluster.
fn recorded_config(file: Option<&Path>, name: &str) -> Result<Option<InstallConfig>> {
    let config =
        file.filter(|file| file.is_file()).map(|file| InstallConfig::load(file, Purpose::Destroy)).transpose()?;
    Ok(config.filter(|config| config.name == name))
}
