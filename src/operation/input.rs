//! Loads an install-config and renders its objects, for the commands that take `-f`.

use std::{path::Path, rc::Rc};

use anyhow::Result;
use futures::FutureExt;
use serde_json::json;

use super::{Location, Operation, Overrides, self_managed};
use crate::{
    addons::RenderedAddons,
    capi,
    config::{
        self,
        install::{
            ConfigFile, InstallConfig, Purpose,
            addons::AddonTarget,
            providers::{self, Customizations},
        },
        preset,
        provider::{ProviderId, ProviderRequest, ProviderType},
    },
    exit::{Exit, Failure},
    management::{EmbeddedProviders, Management, OpenFor, Plane, PlaneKind, PlaneSelection, RequiredProviders},
    manifest::Object,
    platforms,
    providers::inventory::ProviderList,
    render::{Inputs, TEMPLATE_VERSION, manifests::ClusterManifests},
    report,
    repository::{Sources, install_config},
    version::Version,
};

pub struct Input {
    pub config: Rc<InstallConfig>,
    pub manifests: ClusterManifests,
    pub sources: Sources,
    /// That of the flags, with what remote state and `management: self` make of it.
    location: Location,
    /// Kept, as standard input can be read only once.
    file: Rc<ConfigFile>,
}

impl Input {
    /// Without a `location`, no cluster is asked which release of the provider it has.
    pub async fn load(
        file: &Path,
        overrides: &Overrides,
        location: Option<&Location>,
        operation: &Operation,
    ) -> Result<Self> {
        let file = operation.run_without_a_step(install_config::read(file)).await?;
        Self::parse(file.into(), overrides, location, false, operation).await
    }

    /// The same file, for another version of Kubernetes.
    pub async fn at_version(&self, version: &Version, operation: &Operation) -> Result<Self> {
        let overrides =
            Overrides { namespace: Some(self.config.namespace.clone()), kubernetes_version: Some(version.clone()) };
        Self::parse(self.file.clone(), &overrides, Some(&self.location), true, operation).await
    }

    /// What the file and its bases say, whatever their layout and comments.
    pub fn content(&self) -> Result<String> {
        Ok(serde_json::to_string(&[self.file.root.clone().into_value()?])?)
    }

    async fn parse(
        file: Rc<ConfigFile>,
        overrides: &Overrides,
        location: Option<&Location>,
        is_located: bool,
        operation: &Operation,
    ) -> Result<Self> {
        let purpose = Purpose::Provision {
            kubernetes_version: overrides.kubernetes_version.as_ref(),
            namespace: overrides.namespace.as_deref(),
        };
        let (config, problems) = InstallConfig::draft(&file, purpose)?;
        // A file with nothing but blanks in it is also told what its template needs, so that one edit is enough.
        if config.platform.is_empty() || problems.iter().any(|problem| problem.kind != config::ProblemKind::MissingKey)
        {
            config::refuse(config.file.display(), &problems)?;
        }
        let mut problems = Vec::from_iter(problems.iter().map(ToString::to_string));
        let sources = operation.sources_with(config.bundle.as_deref()).await?;
        let location = match location {
            Some(location) if problems.is_empty() && !is_located => Some(locate(location, &config, operation).await?),
            location => location.cloned(),
        };
        let known_version = |id| known_version(id, &config, location.as_ref(), operation).boxed_local();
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
                config::refuse(config.file.display(), &problems)?;
            }
            operation.outcome.field(
                "cluster",
                json!({"name": config.name, "namespace": config.namespace, "platform": config.platform}),
            );
            let rendering = rendering.map_err(|error| match error.is::<Failure>() {
                true => error,
                false => Exit::Invalid.error(format!("{} cannot be used:\n  {error:#}", config.file.display())),
            });
            ClusterManifests::new(&config, rendering?)
        };
        let manifests = operation.run_without_a_step(render).await?;
        Ok(Self { config: config.into(), manifests, sources, location: location.unwrap_or_default(), file })
    }

    pub async fn addons(&self, operation: &Operation) -> Result<RenderedAddons<'_>> {
        operation
            .run_without_a_step(RenderedAddons::check(
                &self.config,
                &self.manifests.cluster,
                self.manifests.objects().collect(),
                &self.sources,
            ))
            .await
    }

    pub fn choose(&self, operation: &Operation) -> Result<PlaneSelection> {
        let has_addons_beside = self.config.addons.iter().any(|addon| addon.target == AddonTarget::Management);
        if operation.settings.kubeconfig.plane.is_some() && has_addons_beside {
            report::warn(
                "an isolated plane runs no pods, so no workload of an add-on with `target: management` starts",
            );
        }
        let choice = PlaneSelection::for_config(&operation.flags(&self.location), self.config.clone())?;
        self.check_autoscaling(choice.kind, operation.settings.kubeconfig.plane.is_some())?;
        Ok(choice)
    }

    /// Refuses what no autoscaler could act on. That of a managed cluster is the cloud's.
    pub fn check_autoscaling(&self, plane: PlaneKind, is_isolated: bool) -> Result<()> {
        let config = &self.config;
        let mut problems = Vec::new();
        let is_managed = || crate::render::is_managed(self.manifests.objects());
        if plane == PlaneKind::Embedded && !config.is_self_managed {
            for pool in config.compute.iter().filter(|pool| pool.autoscaling.is_some() && !is_managed()) {
                problems.push(format!(
                    "{}: nothing can act on its `autoscaling`, as the embedded plane runs only with a command; \
use a management cluster or `management: self`, or give the pool `replicas`",
                    pool.origin
                ));
            }
        }
        let has_no_pods = is_isolated || plane == PlaneKind::Embedded && !config.is_self_managed;
        for addon in config.addons.iter().filter(|addon| has_no_pods && addon.is_preset(preset::AUTOSCALER)) {
            let remedy = "use a management cluster or `management: self`, or remove it";
            problems.push(format!("{}: this management plane runs no pods; {remedy}", addon.title()));
        }
        Exit::Invalid.fail_if_any(&format!("{} cannot be used", config.file.display()), &problems)
    }

    /// Opens the plane. An embedded one is made if need be, with the providers that the objects need.
    pub async fn open(
        &self,
        choice: &PlaneSelection,
        purpose: OpenFor,
        operation: &Operation,
    ) -> Result<Rc<Management>> {
        // Manifests that bring core's CRDs bring their own controllers too.
        let has_own_controllers = choice.platform().has_own_core() || self.manifests.defines(&self.manifests.cluster);
        let required = (choice.kind == PlaneKind::Embedded && !has_own_controllers).then(|| self.required(choice));
        operation.open_with(choice, purpose, Some(&self.sources), required.transpose()?).await
    }

    fn required(&self, choice: &PlaneSelection) -> Result<RequiredProviders> {
        let Self { config, manifests, sources, .. } = self;
        let mut required = RequiredProviders {
            variables: crate::render::provider_variables(config),
            customizations: Some(config.customizations.clone()),
            controller_dir: choice.controller_dir.clone(),
            ..RequiredProviders::default()
        };
        let needs_pods = manifests.objects().find(|it| config.mapping.needs_pods.iter().any(|kind| kind == it.kind()));
        if let Some(object) = needs_pods {
            return Err(Exit::Invalid.error(format!(
                "{}: the provider serves this kind only from within its image, and so not on the embedded plane; \
                 use a management cluster",
                object.id()
            )));
        }
        let is_behind_a_service = |it: &&Object| it.kind() == "ExtensionConfig" && it.has("/spec/clientConfig/service");
        if let Some(extension) = manifests.objects().find(is_behind_a_service) {
            return Err(Exit::Invalid.error(format!(
                "{}: the embedded plane has no Services; give the extension's `url`, or use a management cluster",
                extension.id()
            )));
        }
        required.add_for(manifests.objects(), sources)?;
        config.providers.iter().for_each(|request| required.add(request));
        if !platforms::named(&config.platform).has_provider() {
            return Ok(required);
        }
        let id = ProviderId::new(ProviderType::Infrastructure, &config.platform);
        if sources.bundle().is_some()
            || sources.config.repositories()?.contains_key(&id)
            || EmbeddedProviders::version_of(&choice.assets.plane(), &id)?.is_some()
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

impl Operation {
    /// Those of the file that `--customize` names.
    pub async fn customizations(&self, file: Option<&Path>) -> Result<Customizations> {
        let Some(file) = file else { return Ok(Customizations::new()) };
        providers::customizations_in(&self.run_without_a_step(install_config::read(file)).await?)
    }
}

async fn locate(location: &Location, config: &InstallConfig, operation: &Operation) -> Result<Location> {
    let dir = operation.check_out(location, Some(&config.name), Some(config)).await?;
    let mut location = Location { dir, ..location.clone() };
    if config.is_self_managed {
        location.management = self_managed::plane_to_provision_on(config, &location, operation).await?;
    }
    Ok(location)
}

/// The release whose template the cluster was made from, or else the one that its plane has.
async fn known_version(
    id: ProviderId,
    config: &InstallConfig,
    location: Option<&Location>,
    operation: &Operation,
) -> Result<Option<Version>> {
    let flags = operation.flags(location.unwrap_or(&Location::default()));
    let assets = flags.assets(&config.name)?;
    let saved = assets.metadata_unless_destroyed().and_then(|metadata| metadata.template_version);
    let is_self_managed = assets.metadata_unless_destroyed().is_some_and(|metadata| metadata.management.is_self);
    if location.is_none() || is_self_managed || flags.plane_for(config, &assets)? == PlaneKind::Embedded {
        return Ok(saved.or(EmbeddedProviders::version_of(&assets.plane(), &id)?));
    }
    let Plane { client, .. } = &operation.connector.reach().await?;
    let cluster = client.get_metadata(&capi::cluster_id(&config.namespace, &config.name)).await?;
    if let Some(version) = cluster.and_then(|cluster| cluster.annotation(TEMPLATE_VERSION)?.parse().ok()) {
        return Ok(Some(version));
    }
    match ProviderList::read(client).await {
        // A user who is confined to a namespace may not read it.
        Err(error) if Exit::of(&error) == Exit::Forbidden => Ok(saved),
        inventory => Ok(inventory?.default_version(&id).and_then(|version| version.parse().ok())),
    }
}
