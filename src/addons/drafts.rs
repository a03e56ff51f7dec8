//! The add-ons as they render before their cluster exists, and what that shows to be wrong with them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use futures::future::join_all;

use super::{
    chart::{self, helm, rendering::Rendering},
    checksums,
    essentials::{self, Role},
    facts::Facts,
};
use crate::{
    config::{
        bundle::{AddonPin, ManifestPin},
        install::{
            InstallConfig,
            addons::{Addon, AddonTarget, Manifest},
        },
    },
    exit::Exit,
    hosted, inventory,
    manifest::{Object, ObjectId},
    providers::images,
    report,
    repository::{Sources, shown},
};

pub(super) const EMPTY: &str = "it renders no object; to remove its objects, remove the add-on";
const MOST_OBJECTS: usize = 10_000;

/// An add-on with stand-ins for the facts.
pub(super) struct Draft {
    /// Those of its manifests and its preset.
    own: Vec<Object>,
    /// The Secrets that `ctl` makes for it.
    generated: Vec<ObjectId>,
    pub chart: Rendering,
    /// Whether its chart renders only against the cluster, and so is missing here.
    pub is_partial: bool,
}

impl Draft {
    /// Without the chart's hooks.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.own.iter().chain(&self.chart.crds).chain(&self.chart.objects)
    }

    pub fn ids(&self) -> impl Iterator<Item = ObjectId> {
        self.objects().map(Object::id).chain(self.generated.iter().cloned())
    }

    fn check_size(&self, addon: &Addon) -> Result<()> {
        let ids = Vec::from_iter(self.ids().chain(self.chart.hooks.iter().map(Object::id)));
        // A chart may render its objects only for what the cluster has.
        ensure!(addon.chart.is_some() || !ids.is_empty(), EMPTY);
        check_size(&ids)
    }
}

pub(super) fn check_size(ids: &[ObjectId]) -> Result<()> {
    // Its namespace comes on top.
    let count = ids.iter().filter(|id| !id.is("", "Namespace")).count();
    ensure!(count <= MOST_OBJECTS, "it has {count} objects, and an add-on may have {MOST_OBJECTS}; split it");
    ensure!(inventory::fits_in_a_record(ids)?, "the names of its {count} objects do not fit into its record; split it");
    Ok(())
}

/// An install-config's add-ons, each known to render.
pub struct RenderedAddons<'a> {
    pub(super) config: &'a InstallConfig,
    pub(super) cluster: &'a Object,
    /// All that `provision` applies for the cluster.
    objects: Vec<&'a Object>,
    pub(super) sources: &'a Sources,
    pub(super) facts: Facts,
    /// By the add-on's name.
    drafts: BTreeMap<&'a str, Draft>,
    /// The add-ons that have an object: by its ID without the namespace, and then by that.
    holders: BTreeMap<(AddonTarget, ObjectId), BTreeMap<String, Vec<&'a Addon>>>,
}

fn without_namespace(id: &ObjectId) -> ObjectId {
    ObjectId::new(&id.group, &id.kind, "", &id.name)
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
        let drafts = BTreeMap::new();
        let holders = BTreeMap::new();
        let mut rendered = Self { config, cluster, objects, sources, facts, drafts, holders };

        let outcomes = join_all(config.addons.iter().map(|addon| rendered.render_draft(addon))).await;
        let mut problems = Vec::new();
        for (addon, outcome) in config.addons.iter().zip(outcomes) {
            match outcome.with_context(|| addon.title()) {
                Ok(draft) => rendered.add(addon, draft),
                Err(error) => problems.push(format!("{error:#}")),
            }
        }
        let consequence = format!("{} cannot be used", config.file.display());
        Exit::Invalid.fail_if_any(&consequence, &problems)?;
        Exit::Invalid.fail_if_any(&consequence, &rendered.conflicts())?;

        let inside = rendered.drafted().filter(|(addon, _)| addon.target == AddonTarget::Cluster);
        let roles = Vec::from_iter(inside.map(|(addon, draft)| Role::of(&addon.name, draft.ids())));
        essentials::gaps(config, &rendered.objects, &roles).iter().for_each(report::warn_once);
        essentials::idle_autoscaling(config, &rendered.objects).iter().for_each(report::warn_once);
        Ok(rendered)
    }

    async fn render_draft(&self, addon: &'a Addon) -> Result<Draft> {
        let rendered = self.render(addon, &self.facts, None).await?;
        let chart = match &rendered.template {
            Some(template) => chart::draft::render(template, self.facts.version_of(addon.target)).await?,
            None => Some(Rendering::default()),
        };
        let generated = rendered.secrets.iter().map(|secret| ObjectId::secret(&addon.namespace, &secret.name));
        let mut draft = Draft {
            own: rendered.objects,
            generated: generated.collect(),
            is_partial: chart.is_none(),
            chart: chart.unwrap_or_default(),
        };
        draft.chart.all_mut().for_each(|object| self.complete(object, addon));
        draft.check_size(addon).map(|()| draft)
    }

    fn add(&mut self, addon: &'a Addon, draft: Draft) {
        for id in BTreeSet::from_iter(draft.ids().chain([ObjectId::namespace(&addon.namespace)])) {
            let by_namespace = self.holders.entry((addon.target, without_namespace(&id))).or_default();
            by_namespace.entry(id.namespace).or_default().push(addon);
        }
        self.drafts.insert(&addon.name, draft);
    }

    /// Each add-on's chart, downloads and images, for a bundle.
    pub async fn pins(&self) -> Result<Vec<AddonPin>> {
        let mut pins = Vec::new();
        for (addon, draft) in self.drafted() {
            if draft.is_partial {
                let remedy = "give it the values that it asks for";
                let problem = "its images are unknown, as its chart does not render without a cluster";
                return Err(Exit::Invalid.error(format!("{}: {problem}; {remedy}", addon.title())));
            }
            let chart = match addon.chart.as_ref().and_then(helm::remote) {
                Some(remote) => Some(remote.pin(&self.sources.chart(remote).await?)),
                None => None,
            };
            let mut images = images::list(&mut Vec::from_iter(draft.objects().chain(&draft.chart.hooks).cloned()));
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

    /// `addon` is one of the config's.
    pub(super) fn draft(&self, addon: &Addon) -> &Draft {
        &self.drafts[addon.name.as_str()]
    }

    pub(super) fn drafted(&self) -> impl Iterator<Item = (&'a Addon, &Draft)> {
        self.config.addons.iter().map(|addon| (addon, self.draft(addon)))
    }

    /// The add-ons that have this object. An empty namespace is that of a kind which turned out to have none.
    pub(super) fn addons_with(&self, target: AddonTarget, id: &ObjectId) -> Vec<&'a Addon> {
        let Some(by_namespace) = self.holders.get(&(target, without_namespace(id))) else { return Vec::new() };
        match id.namespace.as_str() {
            "" => by_namespace.values().flatten().copied().collect(),
            namespace => by_namespace.get(namespace).cloned().unwrap_or_default(),
        }
    }

    /// Its own name, and those of the add-ons that it comes after.
    fn reach_of(&self, addon: &'a Addon) -> BTreeSet<&'a str> {
        let mut reached = BTreeSet::from([addon.name.as_str()]);
        for addon in self.config.addons.iter().rev() {
            if reached.contains(addon.name.as_str()) {
                reached.extend(addon.depends_on.iter().map(String::as_str));
            }
        }
        reached
    }

    /// The objects of this add-on, and of those on the same target that it comes after.
    pub(super) fn up_to(&self, addon: &'a Addon) -> impl Iterator<Item = &Object> {
        let reach = self.reach_of(addon);
        let is_earlier = move |other: &Addon| other.target == addon.target && reach.contains(other.name.as_str());
        self.drafted().filter(move |(other, _)| is_earlier(other)).flat_map(|(_, draft)| draft.objects())
    }

    fn conflicts(&self) -> Vec<String> {
        let mut conflicts = Vec::new();
        for (addon, draft) in self.drafted() {
            conflicts.extend(self.duplicates(addon, draft));
            // Or else the pod could start before its Secret has changed, and never be rolled.
            let reach = self.reach_of(addon);
            for workload in draft.objects() {
                for input in checksums::inputs_of(workload) {
                    let holders = self.addons_with(addon.target, &input);
                    if let Some(Addon { name, .. }) = holders.iter().find(|it| !reach.contains(it.name.as_str())) {
                        let origin = &addon.origin;
                        let id = workload.id();
                        conflicts
                            .push(format!("{origin}: {id} reads {input} of add-on {name}; list that in dependsOn"));
                    }
                }
            }
        }
        conflicts
    }

    fn duplicates(&self, addon: &Addon, draft: &Draft) -> Vec<String> {
        // Helm passes over a CRD of the folder `crds` that is there already.
        let may_share = |draft: &Draft, id: &ObjectId| draft.chart.crds.iter().any(|crd| crd.id() == *id);
        let mut seen = BTreeSet::new();
        let mut duplicates = Vec::new();
        for id in draft.ids().filter(|id| !id.is("", "Namespace")) {
            let is_repeated = !seen.insert(id.clone());
            let mut others = self.addons_with(addon.target, &id);
            others.retain(|other| other.name < addon.name && !may_share(self.draft(other), &id));
            let place = match others.first() {
                Some(other) => format!("add-on {}", other.name),
                None if is_repeated => "this add-on".into(),
                None if addon.target == AddonTarget::Management && self.supplied(&id).is_some() => {
                    "the cluster's own objects".into()
                }
                None => continue,
            };
            if !may_share(draft, &id) {
                duplicates.push(format!("{}: {id} is in {place} already; remove one", addon.origin));
            }
        }
        duplicates
    }
}
