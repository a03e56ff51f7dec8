//! From an add-on's files and chart to its objects.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};
use futures::future::{join_all, try_join_all};
use serde_json::{Value, json};

use super::{
    checksums, derived,
    essentials::{self, Role},
    facts::Facts,
    helm, hooks,
    images::{Needs, Vector},
    random,
    record::{Release, Settings},
    values::secrets_in,
};
use crate::{
    config::{
        bundle::{AddonPin, ManifestPin},
        data_file,
        install::{
            InstallConfig,
            addons::{Addon, AddonTarget, Generated, Manifest},
        },
    },
    exit::Exit,
    files, hosted,
    k8s::Client,
    manifest::{self, Object, ObjectId, namespace, references},
    providers::images,
    report,
    repository::{Sources, image::host_architecture, shown},
    version::Version,
};

/// The variable that names the file of overrides for every image vector.
const OVERRIDES: &str = "CTL_IMAGE_OVERRIDES";
#[derive(Default)]
pub struct Rendered {
    pub objects: Vec<Object>,
    pub secrets: Vec<Generated>,
    pub hooks: Vec<Object>,
    /// Set for a chart.
    pub release: Option<Release>,
    /// The Secrets beside the Cluster that its values come from.
    pub reads_secrets: BTreeSet<String>,
}

/// The clusters that an add-on is rendered for, once they answer.
#[derive(Clone, Copy)]
pub(super) struct Live<'a> {
    pub management: &'a Client,
    pub target: &'a Client,
    /// What its record says.
    pub earlier: Option<&'a Settings>,
}

impl Rendered {
    /// Those of its objects, and of the Secrets that `ctl` makes for it.
    fn ids(&self, addon: &Addon) -> impl Iterator<Item = ObjectId> {
        let secrets = self.secrets.iter().map(|secret| ObjectId::secret(&addon.namespace, &secret.name));
        self.objects.iter().map(Object::id).chain(secrets)
    }
}

/// An install-config's add-ons, each known to render.
pub struct RenderedAddons<'a> {
    pub(super) config: &'a InstallConfig,
    pub(super) cluster: &'a Object,
    /// All that `provision` applies for the cluster.
    objects: Vec<&'a Object>,
    pub(super) sources: &'a Sources,
    pub(super) facts: Facts,
    /// What each has with stand-ins for the facts, in the order of the config's.
    drafts: Vec<Rendered>,
}

impl<'a> RenderedAddons<'a> {
    /// Renders them all, and needs no cluster.
    pub async fn check(
        config: &'a InstallConfig,
        cluster: &'a Object,
        objects: Vec<&'a Object>,
        sources: &'a Sources,
    ) -> Result<Self> {
        let hosted = objects.iter().copied().find(|object| object.id() == hosted::id_for(&cluster.id()));
        let facts = Facts::before_it_exists(cluster, hosted, config.kubernetes_version.clone());
        let mut rendered = Self { config, cluster, objects, sources, facts, drafts: Vec::new() };
        let consequence = format!("{} cannot be used", config.file.display());
        let mut problems = Vec::new();
        for outcome in join_all(config.addons.iter().map(|addon| rendered.render(addon, &rendered.facts, None))).await {
            rendered.drafts.extend(outcome.map_err(|error| problems.push(format!("{error:#}"))).ok());
        }
        Exit::Invalid.unless_none(&consequence, &problems)?;
        Exit::Invalid.unless_none(&consequence, &rendered.conflicts())?;
        let inside = rendered.drafted().filter(|(addon, _)| addon.target == AddonTarget::Cluster);
        let roles = Vec::from_iter(inside.map(|(addon, draft)| Role::of(&addon.name, draft.ids(addon))));
        essentials::gaps(config, &rendered.objects, &roles).iter().for_each(report::warn);
        Ok(rendered)
    }

    /// Each add-on's chart, downloads and images, for a bundle.
    pub async fn pins(&self) -> Result<Vec<AddonPin>> {
        let mut pins = Vec::new();
        for (addon, draft) in self.drafted() {
            let chart = match addon.chart.as_ref().and_then(helm::remote) {
                Some(remote) => Some(remote.pin(&self.sources.chart(remote).await?)),
                None => None,
            };
            let mut images = images::list(&mut [&draft.objects[..], &draft.hooks].concat());
            images.extend(addon.preset.iter().flat_map(|preset| preset.definition.images.clone()));
            let manifests = addon.manifests.iter().filter_map(|manifest| match manifest {
                Manifest::Download { url, sha256 } => Some(ManifestPin { url: shown(url), sha256: sha256.clone() }),
                Manifest::File(_) => None,
            });
            pins.push(AddonPin { name: addon.name.clone(), chart, manifests: manifests.collect(), images });
        }
        Ok(pins)
    }

    pub(super) fn supplied(&self, id: &ObjectId) -> Option<&'a Object> {
        self.objects.iter().copied().find(|object| object.name() == id.name && object.id() == *id)
    }

    pub(super) fn drafted(&self) -> impl Iterator<Item = (&'a Addon, &Rendered)> {
        self.config.addons.iter().zip(&self.drafts)
    }

    /// The add-ons that have this object. An empty namespace is that of a kind which turned out to have none.
    pub(super) fn addons_with(&self, target: AddonTarget, id: &ObjectId) -> Vec<&'a Addon> {
        let is_it = |other: ObjectId| {
            other.is(&id.group, &id.kind)
                && other.name == id.name
                && (id.namespace.is_empty() || other.namespace == id.namespace)
        };
        let has = |addon: &Addon, draft: &Rendered| {
            draft.ids(addon).any(is_it) || is_it(ObjectId::namespace(&addon.namespace))
        };
        self.drafted()
            .filter(|(addon, draft)| addon.target == target && has(addon, draft))
            .map(|(addon, _)| addon)
            .collect()
    }

    fn follows(&self, addon: &Addon, earlier: &str) -> bool {
        let mut reached = vec![addon.name.as_str()];
        for addon in self.config.addons.iter().rev() {
            if reached.contains(&addon.name.as_str()) {
                reached.extend(addon.depends_on.iter().map(String::as_str));
            }
        }
        reached.contains(&earlier)
    }

    /// The objects of the add-ons on the same target that this one comes after.
    pub(super) fn before(&self, addon: &Addon) -> impl Iterator<Item = &Object> {
        let is_earlier = move |other: &Addon| other.target == addon.target && self.follows(addon, &other.name);
        self.drafted().filter(move |(other, _)| is_earlier(other)).flat_map(|(_, draft)| &draft.objects)
    }

    fn conflicts(&self) -> Vec<String> {
        let mut conflicts = Vec::new();
        for (addon, draft) in self.drafted() {
            let ids = Vec::from_iter(draft.ids(addon));
            for (at, id) in ids.iter().enumerate().filter(|(_, id)| !id.is("", "Namespace")) {
                let other = self.addons_with(addon.target, id).into_iter().find(|other| other.name < addon.name);
                let twice = other
                    .map(|other| format!("add-on {}", other.name))
                    .or(ids[..at].contains(id).then(|| "this add-on".into()));
                let twice = twice.or((addon.target == AddonTarget::Management && self.supplied(id).is_some())
                    .then(|| "the cluster's own objects".into()));
                conflicts
                    .extend(twice.map(|other| format!("{}: {id} is in {other} already; remove one", addon.origin)));
            }
            // Or else the pod could start before its Secret has changed, and never be rolled.
            for workload in &draft.objects {
                for input in checksums::inputs_of(workload) {
                    let holders = self.addons_with(addon.target, &input);
                    if let Some(Addon { name, .. }) = holders.iter().find(|holder| !self.follows(addon, &holder.name)) {
                        let (origin, id) = (&addon.origin, workload.id());
                        conflicts
                            .push(format!("{origin}: {id} reads {input} of add-on {name}; list that in dependsOn"));
                    }
                }
            }
        }
        conflicts
    }

    /// Without `live`, each value from a Secret is a stand-in, and a chart sees an empty cluster.
    pub(super) async fn render(&self, addon: &Addon, facts: &Facts, live: Option<Live<'_>>) -> Result<Rendered> {
        self.render_parts(addon, facts, live).await.with_context(|| format!("{}: add-on {}", addon.origin, addon.name))
    }

    async fn render_parts(&self, addon: &Addon, facts: &Facts, live: Option<Live<'_>>) -> Result<Rendered> {
        let management = live.map(|live| live.management);
        let runtime = if addon.target == AddonTarget::Management { &facts.management_version } else { &facts.version };
        let architecture =
            addon.architecture.as_deref().unwrap_or(if self.config.is_local() { host_architecture() } else { "amd64" });
        let read =
            |file: Option<PathBuf>| file.map(|file| Vector::read(&file)).transpose().map(Option::unwrap_or_default);
        let overrides =
            self.sources.config.variable(OVERRIDES).filter(|file| !file.is_empty() && addon.images.is_some());
        let needs = Needs { runtime: runtime.as_ref(), target: facts.version.as_ref(), architecture };
        let images =
            read(addon.images.clone())?.resolve(&read(overrides.map(Into::into)).context(OVERRIDES)?, &needs)?;
        let words = facts.with(&images);

        let mut objects = Vec::new();
        for manifest in &addon.manifests {
            let (source, text) = match manifest {
                Manifest::File(file) => (file.display().to_string(), self.sources.manifest_text(file).await?),
                Manifest::Download { url, sha256 } => {
                    (shown(url), files::decode(self.sources.pinned(url, sha256).await?).context(shown(url))?)
                }
            };
            objects.extend(words.fill(&text).and_then(|text| manifest::parse(&text)).context(source)?);
        }
        for object in addon.preset.iter().flat_map(|preset| &preset.definition.objects) {
            objects.push(self.resolve(object, &words, management).await?.into());
        }
        let mut rendered = Rendered::default();
        if let Some(chart) = &addon.chart {
            let mut values = self.implied_values(addon, &images);
            data_file::overlay(&mut values, &self.resolve(&chart.values, &words, management).await?);
            let template = helm::Template::new(addon, chart, &values, self.sources).await?;
            let other = match derived::with_other_secrets(&values) {
                Some(values) => Some(helm::Template::new(addon, chart, &values, self.sources).await?),
                None => None,
            };
            rendered = self.render_chart(addon, &template, other.as_ref(), runtime.as_ref(), live).await?;
        }
        let of_preset = addon.preset.iter().flat_map(|preset| &preset.definition.objects);
        for value in of_preset.chain(addon.chart.iter().map(|chart| &chart.values)) {
            rendered.reads_secrets.extend(secrets_in(value, &words)?);
        }
        objects.iter_mut().for_each(|object| self.complete(object, addon));
        objects.append(&mut rendered.objects);
        ensure!(
            !objects.is_empty() || !addon.secrets.is_empty(),
            "it renders no object; to remove its objects, remove the add-on"
        );
        objects.iter().chain(&rendered.hooks).for_each(Object::mark_secret_values);
        let secrets = serde_json::from_value(words.fill_in(&serde_json::to_value(&addon.secrets)?)?)?;
        Ok(Rendered { objects, secrets, ..rendered })
    }

    /// The values that come from the image vector and the bundle.
    fn implied_values(&self, addon: &Addon, images: &BTreeMap<String, String>) -> Value {
        let mut values = if images.is_empty() { json!({}) } else { json!({"images": images}) };
        let registry = self.sources.bundle().and_then(|bundle| bundle.image_registry.as_ref());
        let path = addon.preset.as_ref().and_then(|preset| preset.definition.registry_value.as_ref());
        if let Some((registry, path)) = registry.zip(path) {
            *references::place(&mut values, &format!("/{}", path.replace('.', "/"))) = json!(registry);
        }
        values
    }

    /// `other` is the same chart with other secrets, if its values have any.
    async fn render_chart(
        &self,
        addon: &Addon,
        template: &helm::Template<'_>,
        other: Option<&helm::Template<'_>>,
        version: Option<&Version>,
        live: Option<Live<'_>>,
    ) -> Result<Rendered> {
        let earlier = live.and_then(|live| live.earlier);
        let release = Release::following(earlier, &template.digest);
        let target = helm::Target { version, client: live.map(|live| live.target), is_upgrade: release.is_upgrade };
        let render = async |template: &helm::Template<'_>| {
            let mut objects = template.render(&target).await?;
            objects.iter_mut().for_each(|object| self.complete(object, addon));
            anyhow::Ok(objects)
        };
        let mut objects = render(template).await?;
        if let Some(client) = target.client.filter(|_| earlier.is_some()) {
            let again = render(template).await?;
            let read = objects.iter().map(async |object| match again.contains(object) {
                true => Ok(None),
                false => client.get_like(object).await,
            });
            let stored = try_join_all(read).await?;
            let has_changed = earlier.and_then(|it| it.release.as_ref()).is_some_and(|it| it.digest != release.digest);
            random::keep(&mut objects, &again, &stored, has_changed);
        }
        if let Some(other) = other {
            // A chart that refuses the other secrets gives no sign of what is free of them.
            derived::mark(&objects, &render(other).await.unwrap_or_default());
        }
        let hooks = Vec::from_iter(objects.extract_if(.., |object| hooks::is_hook(object)));
        objects.extend(hooks::store(addon, &hooks)?);
        Ok(Rendered { objects, hooks, release: Some(release), ..Rendered::default() })
    }

    fn complete(&self, object: &mut Object, addon: &Addon) {
        if namespace::is_cluster_scoped(object.kind()) {
            object.remove("/metadata", "namespace");
        } else if object.namespace().is_empty() {
            object.set(&["metadata", "namespace"], addon.namespace.as_str());
        }
        // One that deleted itself would be run again each time.
        if object.is("batch", "Job") {
            object.remove("/spec", "ttlSecondsAfterFinished");
        }
        if let Some(bundle) = self.sources.bundle() {
            images::relocate(object, &bundle.relocations());
        }
    }
}
