//! From an add-on's files to its objects, and to its chart's values.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{
    RenderedAddons,
    chart::{helm::Template, hooks},
    facts::{Facts, Words},
    images::{Needs, Vector},
    values::secrets_in,
};
use crate::{
    config::{
        data_file,
        install::addons::{Addon, Chart, Generated, Manifest},
    },
    files,
    k8s::Client,
    manifest::{self, Object, namespace, references},
    platforms,
    providers::images,
    repository::{image::host_architecture, shown},
};

/// The variable that names the file of overrides for every image vector.
const OVERRIDES: &str = "CTL_IMAGE_OVERRIDES";

pub(super) struct Rendered<'a> {
    /// Those of its manifests and its preset.
    pub objects: Vec<Object>,
    pub secrets: Vec<Generated>,
    pub template: Option<Template<'a>>,
    /// The Secrets beside the Cluster that its values come from.
    pub reads_secrets: BTreeSet<String>,
}

impl<'a> RenderedAddons<'a> {
    /// Without `management`, each value from a Secret is a stand-in.
    pub(super) async fn render(
        &self,
        addon: &'a Addon,
        facts: &Facts,
        management: Option<&Client>,
    ) -> Result<Rendered<'a>> {
        let images = self.images_of(addon, facts)?;
        let words = facts.with(&images);

        let mut objects = Vec::new();
        let mut reads_secrets = BTreeSet::new();
        for manifest in &addon.manifests {
            let (source, text) = match manifest {
                Manifest::File(file) if let Some(plain) = self.config.decrypted.get(file)? => {
                    (file.display().to_string(), plain.text()?)
                }
                Manifest::File(file) => (file.display().to_string(), self.sources.manifest_text(file).await?),
                Manifest::Download { url, sha256 } => {
                    (shown(url), files::decode(self.sources.pinned(url, sha256).await?).context(shown(url))?)
                }
            };
            objects.extend(words.fill(&text).and_then(|text| manifest::parse(&text)).context(source)?);
        }
        for object in addon.preset.iter().flat_map(|preset| &preset.definition.objects) {
            objects.push(self.resolve(object, &words, management).await?.into());
            reads_secrets.extend(secrets_in(object, &words)?);
        }
        for object in &mut objects {
            self.complete(object, addon);
            object.mark_secret_values();
        }

        let mut template = None;
        if let Some(chart) = &addon.chart {
            let mut values = self.implied_values(addon, &images);
            self.overlay_values(&mut values, chart, &words, management).await?;
            reads_secrets.extend(secrets_in(&chart.written_values(), &words)?);
            template = Some(Template::new(addon, chart, values, self.sources).await?);
        }
        let secrets = serde_json::from_value(words.fill_in(&serde_json::to_value(&addon.secrets)?)?)?;
        Ok(Rendered { objects, secrets, template, reads_secrets })
    }

    fn images_of(&self, addon: &Addon, facts: &Facts) -> Result<BTreeMap<String, String>> {
        let usual =
            if platforms::named(&self.config.platform).runs_on_this_host() { host_architecture() } else { "amd64" };
        let architecture = addon.architecture.as_deref().unwrap_or(usual);
        let read =
            |file: Option<PathBuf>| file.map(|file| Vector::read(&file)).transpose().map(Option::unwrap_or_default);
        let overrides =
            self.sources.config.variable(OVERRIDES).filter(|file| !file.is_empty() && addon.images.is_some());
        let needs = Needs { runtime: facts.version_of(addon.target), target: facts.version.as_ref(), architecture };
        read(addon.images.clone())?.resolve(&read(overrides.map(Into::into)).context(OVERRIDES)?, &needs)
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

    async fn overlay_values(
        &self,
        values: &mut Value,
        chart: &Chart,
        words: &Words,
        management: Option<&Client>,
    ) -> Result<()> {
        data_file::overlay(values, &self.resolve(&chart.written_values(), words, management).await?);
        // Nothing in a file is resolved, so that it means what it does to Helm.
        if chart.file_values != json!({}) {
            data_file::overlay(values, &chart.file_values);
            data_file::overlay(values, &self.resolve(&chart.values, words, management).await?);
        }
        Ok(())
    }

    /// The images that the bundle has elsewhere.
    pub(super) fn relocations(&self) -> BTreeMap<String, String> {
        self.sources.bundle().map(|bundle| bundle.relocations()).unwrap_or_default()
    }

    pub(super) fn complete(&self, object: &mut Object, addon: &Addon) {
        if namespace::is_cluster_scoped(object.kind()) {
            object.remove_metadata("namespace");
        } else if object.namespace().is_empty() {
            object.set(&["metadata", "namespace"], addon.namespace.as_str());
        }
        // One that deleted itself would be run again each time.
        if object.is("batch", "Job") && !(addon.chart.is_some() && hooks::is_hook(object)) {
            object.remove("/spec", "ttlSecondsAfterFinished");
        }
        if self.sources.bundle().is_some() {
            images::relocate(object, &self.relocations());
        }
    }
}
