//! From an install-config to the cluster's objects: the template or the manifests, the fields, and last the patches.

pub mod class;
mod components;
mod control_plane;
mod corrections;
pub mod crds;
mod defaults;
mod fields;
mod health_check;
mod hosted;
pub mod kubeadm;
pub mod kubeadm_images;
mod machines;
mod managed_pools;
pub mod manifests;
mod networks;
mod nodes;
mod patches;
mod pool_model;
mod pools;
mod presets;
mod registries;
mod schema;
mod source;
mod topology;
mod variables;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use serde_json::json;

pub use self::{
    defaults::MachineDefault,
    machines::HELD_AT,
    presets::is_managed,
    source::{KnownVersion, NoSuchTemplate},
    variables::Missing,
};
use self::{
    fields::Findings,
    source::{Source, Unparsed},
    variables::{Scope, Variables},
};
use crate::{
    capi,
    config::{
        install::{self, InstallConfig, Pool, Setting, TemplateChoice},
        platform::Role,
    },
    manifest::{Object, ObjectId, references::Reference},
    platforms,
    repository::Sources,
    version::Version,
};

/// On the Cluster. Later runs keep to this release's template, so that a provider's upgrade rolls no machine.
pub const TEMPLATE_VERSION: &str = "ctl.cluster.x-k8s.io/template-version";

#[derive(Default)]
pub struct Rendering {
    pub objects: Vec<Object>,
    /// Those that `ctl` made rather than read from `manifests`, and removes when the file no longer asks for them.
    pub generated: BTreeSet<ObjectId>,
    pub is_from_template: bool,
    /// A role, and its bootstrap data where the file gives none.
    pub default_bootstrap_data: Option<(&'static str, &'static [u8])>,
    /// Whether they are a hosted control plane with no Cluster.
    pub is_standalone: bool,
    pub template_version: Option<Version>,
    pub machine_defaults: Vec<MachineDefault>,
    /// Why no new cluster would start with these networks.
    pub unfit_networks: Vec<String>,
    pub missing: Vec<Missing>,
    /// The variables that are left to a default which will not do.
    pub unsuitable: Vec<Missing>,
    /// What else is wrong.
    pub problems: Vec<String>,
    pub warnings: Vec<String>,
    /// The keys that only OpenShift uses.
    pub ignored: Vec<String>,
}

impl Rendering {
    pub fn explain_missing(&self) -> impl Iterator<Item = String> {
        self.missing.iter().map(|missing| missing.explanation.clone())
    }
}

pub struct Inputs<'a> {
    pub config: &'a InstallConfig,
    pub sources: &'a Sources,
    pub known_version: KnownVersion<'a>,
    /// Whether the environment and `clusterctl.yaml` supply variables.
    pub uses_environment: bool,
}

struct Renderer<'a> {
    config: &'a InstallConfig,
    source: Source<'a>,
    variables: Variables<'a>,
    /// The ClusterClass, whose patches may undo what is written to its templates.
    class: Option<Object>,
}

pub fn is_cluster(object: &Object) -> bool {
    object.is(capi::GROUP, "Cluster")
}

/// The variables that the file gives the providers on the embedded plane.
pub fn provider_variables(config: &InstallConfig) -> BTreeMap<String, String> {
    let variables = Variables::new(config, None);
    let mapped = config.settings.iter().flat_map(|setting| &setting.rule.variables);
    let mapped = mapped.filter_map(|name| Some((name.clone(), variables.mapped(name)?)));
    let written = config.variables.iter().filter(|(_, variable)| variable.source == install::Source::Variables);
    mapped.chain(written.map(|(name, variable)| (name.clone(), variable.value.clone()))).collect()
}

/// Fails only if a file cannot be had. What is wrong with the content is in the result.
pub async fn render(inputs: &Inputs<'_>) -> Result<Rendering> {
    let Inputs { config, sources, .. } = *inputs;
    let mut renderer = Renderer {
        config,
        source: Source::manifests(config, sources).await?,
        variables: Variables::new(config, inputs.uses_environment.then_some(&sources.config)),
        class: None,
    };
    let mut rendering = Rendering::default();
    let mut findings = Findings::default();
    let outcome = renderer.fill(inputs, &mut rendering, &mut findings).await;
    rendering.missing = renderer.variables.missing(&rendering.objects);
    rendering.unsuitable = renderer.variables.unsuitable(&rendering.objects);
    if let Err(error) = outcome {
        findings.problems.extend(error.downcast::<Unparsed>()?.0);
    }
    // A default for machines is met once for each pool.
    let mut said = BTreeSet::new();
    rendering.problems.extend(findings.problems.into_iter().filter(|problem| said.insert(problem.clone())));
    rendering.ignored =
        config.ignored.iter().cloned().chain(findings.ignored).filter(|key| said.insert(key.clone())).collect();
    Ok(rendering)
}

impl<'a> Renderer<'a> {
    async fn fill(&mut self, inputs: &Inputs<'a>, rendering: &mut Rendering, findings: &mut Findings) -> Result<()> {
        let config = self.config;
        let own = self.source.render(
            &self.variables,
            &self.scope_with(config.compute.first().into_iter().chain([&config.control_plane])),
        )?;
        let has_cluster = own.iter().any(is_cluster);
        let platform = platforms::named(&config.platform);
        if let Some(objects) = platform.objects(config, has_cluster)? {
            rendering.objects = [own, objects.all].concat();
            rendering.generated = objects.generated;
            rendering.default_bootstrap_data = objects.default_bootstrap_data;
        } else if !has_cluster
            && config.hosted.is_some()
            && config.platform == install::NONE
            && config.template.from.is_none()
        {
            (rendering.is_standalone, rendering.objects) = (true, own);
        } else if has_cluster {
            if config.template != TemplateChoice::default() {
                bail!("template: the manifests hold a Cluster already; remove `template`, or that Cluster");
            }
            rendering.objects = own;
            self.customise(rendering, findings)?;
            self.apply_presets(rendering, findings);
        } else {
            self.take_template(inputs, &own, rendering).await?;
            findings.problems.extend(self.variables.conflicts());
            self.customise(rendering, findings)?;
            self.finish_template(rendering, findings);
            self.apply_presets(rendering, findings);
            findings.problems.extend(self.correct_template(&mut rendering.objects));
            rendering.generated = rendering.objects.iter().map(Object::id).collect();
            rendering.objects.extend(own);
        }
        platform.complete(config, &mut rendering.objects)?;
        self.apply_generic_keys(rendering, findings);
        findings.problems.extend(patches::apply(config, rendering));
        // After the patches, whose commands may install containerd, and whose lists replace ours.
        match registries::apply(config, &mut rendering.objects) {
            Ok(secret) => {
                rendering.generated.extend(secret.iter().map(Object::id));
                rendering.objects.extend(secret);
            }
            Err(problem) => findings.problems.push(problem),
        }
        if let Some(bundle) = inputs.sources.bundle() {
            findings.problems.extend(kubeadm_images::relocate(&mut rendering.objects, bundle));
        }
        if rendering.is_from_template {
            rendering.objects.iter_mut().for_each(topology::release_autoscaled);
            class::stamp(&mut rendering.objects);
            rendering.machine_defaults = self.apply_machine_defaults(&mut rendering.objects);
        }
        rendering.unfit_networks = networks::problems(config, &rendering.objects, rendering.is_from_template);
        if let Some(settings) = &config.hosted {
            match self.hosted_objects(settings, &rendering.objects, inputs.sources) {
                Ok(objects) => rendering.objects.extend(objects),
                Err(error) => findings.problems.push(format!("{error:#}")),
            }
        }
        self.account_for_variables(rendering, findings).await
    }

    fn apply_presets(&self, rendering: &mut Rendering, findings: &mut Findings) {
        findings.problems.extend(presets::apply(self.config, &mut rendering.objects));
    }

    /// The keys that mean the same whatever the objects were made from.
    fn apply_generic_keys(&self, rendering: &mut Rendering, findings: &mut Findings) {
        let config = self.config;
        let objects = &mut rendering.objects;
        let takes_ssh_key = config.mapping.ssh_key.as_ref().is_some_and(|name| self.variables.is_used(name));
        findings.problems.extend(nodes::apply(config, objects, takes_ssh_key));
        findings.problems.extend(components::apply(config, objects));
        findings.problems.extend(machines::of_control_plane(&config.control_plane.machines, objects));
        match config.health_check.as_ref().map(|check| health_check::apply(check, objects)) {
            Some(Ok(checks)) => {
                rendering.generated.extend(checks.iter().map(Object::id));
                objects.extend(checks);
            }
            Some(Err(problem)) => findings.problems.push(problem),
            None => {}
        }
        rendering.warnings.extend(self.limit_exposure(objects));
    }

    async fn take_template(&mut self, inputs: &Inputs<'a>, own: &[Object], rendering: &mut Rendering) -> Result<()> {
        let config = self.config;
        self.source = Source::template(config, inputs.sources, inputs.known_version).await?;
        self.variables.is_for_template = true;
        rendering.is_from_template = true;
        rendering.template_version = self.source.release.as_ref().map(|(_, version)| version.clone());

        let glance = self
            .variables
            .for_comparison(|| self.source.render(&self.variables, &Scope::default()))
            .unwrap_or_default();
        let class = glance.iter().find_map(capi::class_of);
        if let Some(class) = &class
            && !glance.iter().chain(own).any(|object| object.kind() == class.kind && object.name() == class.name)
        {
            self.source.add_class(&class.name, config, inputs.sources).await?;
        }
        // A topology's own variables stand for the workers too, and the first pool gives those.
        let workers = if class.is_some() { config.compute.first() } else { None };
        let pools = workers.into_iter().chain([&config.control_plane]);
        rendering.objects = self.source.render(&self.variables, &self.scope_with(pools))?;
        Ok(())
    }

    /// With manifests of one's own, the platform's fields are only variables.
    fn cluster_settings(&self) -> impl Iterator<Item = &'a Setting> + use<'a> {
        let settings = if self.variables.is_for_template { &self.config.settings[..] } else { &[] };
        self.config.machine_network.iter().chain(settings)
    }

    fn settings_of<'p>(&self, pool: &'p Pool) -> impl Iterator<Item = &'p Setting> + use<'p> {
        let inherits = self.variables.is_for_template;
        pool.settings.iter().filter(move |setting| inherits || !setting.is_inherited)
    }

    fn scope_with<'p>(&self, pools: impl IntoIterator<Item = &'p Pool>) -> Scope<'p> {
        Scope::of(pools.into_iter().flat_map(|pool| self.settings_of(pool)))
    }

    fn took_effect(&self, setting: &Setting) -> bool {
        setting.rule.yields || setting.rule.variables.iter().any(|name| self.variables.is_used(name))
    }

    /// Whether another value for a variable would change the part of the objects that `view` picks.
    fn has_effect<T: PartialEq>(&self, name: &str, scope: &Scope<'_>, view: impl Fn(&[Object]) -> T) -> bool {
        let with = |scope| {
            self.variables
                .for_comparison(|| self.source.render(&self.variables, scope).ok().map(|objects| view(&objects)))
        };
        let mut other = scope.clone();
        other.values.insert(name.into(), "ctl-probe".into());
        with(scope) != with(&other)
    }

    fn customise(&mut self, rendering: &mut Rendering, findings: &mut Findings) -> Result<()> {
        let config = self.config;
        let objects = &mut rendering.objects;
        if config.hosted.is_some() {
            self.make_room_for_hosted(objects)?;
        }
        self.class = class::position(objects).map(|index| objects[index].clone());
        let of_control_plane = control_plane::parts(objects);
        let is_in = |role: Option<Role>, object: &Object| {
            role.is_none_or(|role| (role == Role::ControlPlane) == of_control_plane.contains(&Reference::to(object)))
        };
        // One that only sets a variable may yet be for the provider itself.
        for setting in self.cluster_settings().filter(|it| !is_plain_variable(it) && !self.took_effect(it)) {
            let mut targets: Vec<&mut Object> =
                objects.iter_mut().filter(|object| is_in(setting.rule.scope, object)).collect();
            self.apply_field(setting, &mut targets, findings);
        }
        for setting in self.cluster_settings().filter(|setting| !self.took_effect(setting)) {
            let text = json!(setting.text);
            objects.extend(setting.rule.objects.iter().map(|shape| Object::from(self.shaped(shape, &text))));
        }
        let has_machines = of_control_plane.iter().any(|part| part.kind.contains("Machine"));
        for setting in self.settings_of(&config.control_plane).filter(|setting| has_machines || !setting.is_inherited) {
            let mut targets: Vec<&mut Object> =
                objects.iter_mut().filter(|object| is_in(Some(Role::ControlPlane), object)).collect();
            let has_effect = |name: &String| {
                self.has_effect(name, &self.scope_with([&config.control_plane]), control_plane::of_machines)
            };
            if !setting.rule.variables.iter().any(has_effect) {
                self.apply_field(setting, &mut targets, findings);
            }
        }
        if self.variables.is_for_template || config.compute.len() > 1 || config.compute.iter().any(Pool::is_customised)
        {
            rendering.generated = self.add_pools(objects, findings)?;
            objects.iter_mut().for_each(topology::release_autoscaled);
        }
        Ok(())
    }

    /// The generic fields, for a template that has no variable for them.
    fn finish_template(&self, rendering: &mut Rendering, findings: &mut Findings) {
        let config = self.config;
        let objects = &mut rendering.objects;
        for cluster in objects.iter_mut().filter(|object| is_cluster(object)) {
            set_networks(cluster, config);
            rendering
                .template_version
                .iter()
                .for_each(|version| cluster.set_annotation(TEMPLATE_VERSION, &version.to_string()));
        }
        if config.hosted.is_some() {
            return;
        }
        if let Some(domain) = &config.base_domain {
            let is_control_plane = kubeadm::is_control_plane;
            let name = json!(format!("api.{}.{domain}", config.name));
            let is_applied = objects.iter().any(|object| is_control_plane(object.kind()))
                && kubeadm::prepend(objects, "clusterConfiguration/apiServer/certSANs", &[name], is_control_plane);
            if !is_applied && config.hooks.is_empty() && !self.variables.is_used("BASE_DOMAIN") {
                findings.ignored.push("baseDomain".into());
            }
        }
        let size = objects.iter().find_map(|object| match object.group() {
            capi::CONTROL_PLANE_GROUP => capi::MachineGroup::of(object).spec.replicas,
            _ => capi::Cluster::of(object).spec.topology?.control_plane["replicas"].as_u64(),
        });
        if config.control_plane.replicas.is_some_and(|replicas| size != Some(replicas.into())) {
            let reason = size.map_or_else(
                || "the template's control plane has no size".into(),
                |size| format!("the template fixes it at {size}"),
            );
            findings
                .problems
                .push(format!("{}.replicas: cannot be applied: {reason}; remove it", config.control_plane.origin));
        }
        let mut write = |version: &Version| {
            let targets = &mut Vec::from_iter(objects.iter_mut());
            self.write(&config.mapping.kubernetes_version, &version.to_string().into(), targets) == Ok(true)
        };
        if config
            .kubernetes_version
            .as_ref()
            .is_some_and(|it| !self.variables.is_used("KUBERNETES_VERSION") && !write(it))
        {
            findings.problems.push(
                "kubernetesVersion: cannot be applied: the template does not use ${KUBERNETES_VERSION}; remove it"
                    .into(),
            );
        }
        class::make_private(objects, &config.name);
    }

    async fn account_for_variables(&self, rendering: &mut Rendering, findings: &mut Findings) -> Result<()> {
        let is_for_provider =
            async |name: &str| anyhow::Ok(name.starts_with("EXP_") || self.source.provider_uses(name).await?);
        for setting in self.cluster_settings().filter(|setting| is_plain_variable(setting)) {
            if !self.took_effect(setting) && !is_for_provider(&setting.rule.variables[0]).await? {
                self.apply_field(setting, &mut [], findings);
            }
        }
        let has_own_core = platforms::named(&self.config.platform).has_own_core();
        let is_checked =
            |source| !has_own_core && (source == install::Source::Variables || !rendering.is_from_template);
        for (name, variable) in self.config.variables.iter().filter(|(_, variable)| is_checked(variable.source)) {
            let is_mapped =
                |setting: &Setting| Some(&setting.origin) == variable.origin.as_ref() && self.took_effect(setting);
            if let Some(origin) = &variable.origin
                && !self.variables.is_used(name)
                && !self.is_for_hosted(name, rendering)
                && !self.config.settings.iter().any(is_mapped)
                && !is_for_provider(name).await?
            {
                rendering.warnings.push(format!("{origin}: has no effect, since no manifest uses ${{{name}}}"));
            }
        }
        Ok(())
    }
}

fn set_networks(cluster: &mut Object, config: &InstallConfig) {
    for (key, ranges) in [("pods", &config.networks.pods), ("services", &config.networks.services)] {
        if !ranges.is_empty() {
            cluster.set(
                &["spec", "clusterNetwork", key, "cidrBlocks"],
                Vec::from_iter(ranges.iter().map(ToString::to_string)),
            );
        }
    }
}

fn is_plain_variable(setting: &Setting) -> bool {
    setting.rule.set.is_empty() && !setting.rule.variables.is_empty()
}
