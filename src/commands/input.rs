//! Loads an install-config and renders its objects, for the commands that take `-f`.

use std::path::Path;

use anyhow::Result;
use futures::FutureExt;
use serde_json::json;

use super::Context;
use crate::{
    addons::RenderedAddons,
    capi,
    cli::{Location, Overrides},
    config::{
        self,
        install::{InstallConfig, Purpose, addons::AddonTarget},
        provider::{ProviderId, ProviderRequest, ProviderType},
    },
    exit::{Exit, Failure},
    k8s::{ApiError, Cause},
    management::{
        EmbeddedProviders, Plane, PlaneKind, RequiredProviders, assets::Assets, embedding::Providers, site::Site,
    },
    providers::inventory::Inventory,
    render::{Inputs, TEMPLATE_VERSION, manifests::ClusterManifests},
    report,
    repository::Sources,
    ui::Reply,
    version::Version,
};

pub struct Input {
    pub config: InstallConfig,
    pub manifests: ClusterManifests,
    sources: Sources,
}

fn assets(config: &InstallConfig, location: Option<&Location>) -> Result<Assets> {
    Assets::inspect(
        &location.and_then(|location| location.dir.clone()).unwrap_or_else(|| Assets::default_path(&config.name)),
    )
}

/// The plane that the flag or the file insists on.
fn management(config: &InstallConfig, location: &Location) -> Result<Option<PlaneKind>> {
    match (location.management, &config.hosted) {
        (Some(PlaneKind::Embedded), Some(_)) => Err(Exit::Invalid.error(
            "controlPlane.hosted: the embedded plane runs no pods; pass the --kubeconfig of a cluster that does",
        )),
        (_, Some(_)) => Ok(Some(PlaneKind::Cluster)),
        (chosen, None) => Ok(chosen),
    }
}

impl Input {
    /// Without a `location`, no cluster is asked which release of the provider it has.
    pub async fn load(
        file: &Path,
        overrides: &Overrides,
        location: Option<&Location>,
        context: &Context<'_>,
        reply: &mut Reply,
    ) -> Result<Self> {
        let purpose = Purpose::Provision {
            kubernetes_version: overrides.kubernetes_version.as_ref(),
            namespace: overrides.namespace.as_deref(),
        };
        let (config, mut problems) = InstallConfig::draft(file, &InstallConfig::read(file)?, purpose)?;
        // A file with nothing but blanks in it is also told what its template needs, so that one edit is enough.
        if config.platform.is_empty() || !problems.iter().all(|problem| config::is_omission(problem)) {
            config::refuse(file.display(), &problems)?;
        }
        let sources = context.sources_with(config.bundle.as_deref()).await?;
        let known_version = |id| known_version(id, &config, location, context).boxed_local();
        let inputs =
            Inputs { config: &config, sources: &sources, known_version: &known_version, uses_environment: true };
        let render = async {
            let rendering = crate::render::render(&inputs).await;
            if !problems.is_empty() {
                match &rendering {
                    Ok(rendering) => problems.extend(rendering.explain_missing()),
                    Err(error) => {
                        report::warn(format!("the template may need more, but cannot be read: {error:#}"));
                        problems.extend(config.blanks());
                    }
                }
                config::refuse(file.display(), &problems)?;
            }
            reply.field(
                "cluster",
                json!({"name": config.name, "namespace": config.namespace, "platform": config.platform}),
            );
            let rendering = rendering.map_err(|error| match error.is::<Failure>() {
                true => error,
                false => Exit::Invalid.error(format!("{} cannot be used:\n  {error:#}", config.file.display())),
            });
            ClusterManifests::new(&config, rendering?)
        };
        let manifests = context.unannounced(render).await?;
        Ok(Self { config, manifests, sources })
    }

    pub async fn addons(&self, context: &Context<'_>) -> Result<RenderedAddons<'_>> {
        context
            .unannounced(RenderedAddons::check(
                &self.config,
                &self.manifests.cluster,
                self.manifests.objects().collect(),
                &self.sources,
            ))
            .await
    }

    pub fn site(&self, location: &Location, context: &Context<'_>, is_preview: bool) -> Result<Site<'_>> {
        let Self { config, manifests, sources } = self;
        if config.hosted.is_some() && context.global.plane.is_some() {
            return Err(Exit::Invalid.error("controlPlane.hosted: an isolated plane runs no pods; leave out --plane"));
        }
        if context.global.plane.is_some() && config.addons.iter().any(|addon| addon.target == AddonTarget::Management) {
            report::warn(
                "an isolated plane runs no pods, so no workload of an add-on with `target: management` starts",
            );
        }
        let placement = context.placement(management(config, location)?, is_preview);
        let mut site = Site::new(manifests.cluster.id(), Some(config), assets(config, Some(location))?, placement)?;
        if site.kind == PlaneKind::Cluster && location.controller_dir.is_some() {
            return Err(Exit::Usage
                .error("--controller-dir is for the embedded plane; add --management embedded, or leave it out"));
        }
        // Manifests that bring core's CRDs bring their own controllers too.
        if site.kind == PlaneKind::Embedded && !site.is_local() && !manifests.defines(&manifests.cluster) {
            // A preview may start the plane, and must not upgrade it.
            let keeps_providers = is_preview && EmbeddedProviders::exists(&site.assets.plane());
            site.providers = Some(Providers::new(
                sources,
                if keeps_providers { RequiredProviders::default() } else { self.required(location, &site)? },
            ));
        }
        Ok(site)
    }

    fn required(&self, location: &Location, site: &Site<'_>) -> Result<RequiredProviders> {
        let Self { config, manifests, sources } = self;
        let mut required = RequiredProviders {
            variables: crate::render::provider_variables(config),
            controller_dir: location.controller_dir.clone(),
            ..RequiredProviders::default()
        };
        required.add_for(manifests.objects(), sources)?;
        config.providers.iter().for_each(|request| required.add(request));
        let id = ProviderId::new(ProviderType::Infrastructure, &config.platform);
        if sources.bundle().is_some()
            || sources.config.repositories()?.contains_key(&id)
            || EmbeddedProviders::version_of(&site.assets.plane(), &id)?.is_some()
        {
            required.first_versions.extend(
                manifests
                    .template_version
                    .clone()
                    .or(config.template.version.clone())
                    .map(|version| (id.clone(), version)),
            );
            required.add(&ProviderRequest { id, version: None });
        } else if config.mapping.unavailable.is_none() {
            let platform = &config.platform;
            return Err(Exit::Management.error(format!(
                "the embedded plane knows no provider for platform {platform}; add it to `providers` in {}, or pass the --kubeconfig of a cluster on which `ctl init --infrastructure {platform}` has run",
                sources.config.describe()
            )));
        }
        Ok(required)
    }
}

/// The release whose template the cluster was made from, or else the one that its plane has.
async fn known_version(
    id: ProviderId,
    config: &InstallConfig,
    location: Option<&Location>,
    context: &Context<'_>,
) -> Result<Option<Version>> {
    let assets = assets(config, location)?;
    let saved = assets.living().and_then(|metadata| metadata.template_version);
    let plane = location.map(|location| context.placement(location.management, true).choose(&config.platform, &assets));
    if plane.transpose()? != Some(PlaneKind::Cluster) {
        return Ok(saved.or(EmbeddedProviders::version_of(&assets.plane(), &id)?));
    }
    let Plane { client, .. } = &context.connector.reach().await?;
    let cluster = client.get_metadata(&capi::cluster_id(&config.namespace, &config.name)).await?;
    if let Some(version) = cluster.and_then(|cluster| cluster.annotation(TEMPLATE_VERSION)?.parse().ok()) {
        return Ok(Some(version));
    }
    match Inventory::read(client).await {
        // A user who is confined to a namespace may not read it.
        Err(error) if error.downcast_ref().is_some_and(|error: &ApiError| error.cause == Cause::Access) => Ok(saved),
        inventory => Ok(inventory?.default_version(&id).and_then(|version| version.parse().ok())),
    }
}
