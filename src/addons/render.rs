//! From an add-on's files and chart to its objects.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use futures::future::join_all;
use serde_json::Value;

use super::{
    checksums,
    facts::{Facts, Words},
    images::{Needs, Vector},
};
use crate::{
    config::install::{
        InstallConfig,
        addons::{Addon, AddonTarget, Chart, FROM_SECRET, Generated, Manifest},
    },
    exit::Exit,
    files, hosted,
    k8s::Client,
    manifest::{self, Object, ObjectId, namespace, references},
    process::Invocation,
    report,
    repository::{Sources, image::host_architecture},
};

/// The variable that names the file of overrides for every image vector.
const OVERRIDES: &str = "CTL_IMAGE_OVERRIDES";
const HOOK: &str = "helm.sh/hook";

pub struct Rendered {
    pub objects: Vec<Object>,
    pub secrets: Vec<Generated>,
    /// The chart's hooks, which are left out.
    hooks: Vec<String>,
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
    sources: &'a Sources,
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
        for (addon, draft) in rendered.drafted().filter(|(_, draft)| !draft.hooks.is_empty()) {
            report::warn(format!(
                "add-on {}: ctl runs no Helm hooks, so it leaves out {}",
                addon.name,
                report::some_of(&draft.hooks, ", ")
            ));
        }
        Ok(rendered)
    }

    pub(super) fn supplied(&self, id: &ObjectId) -> Option<&'a Object> {
        self.objects.iter().copied().find(|object| object.name() == id.name && object.id() == *id)
    }

    fn drafted(&self) -> impl Iterator<Item = (&'a Addon, &Rendered)> {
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

    /// Without `management`, each value from a Secret is a stand-in.
    pub(super) async fn render(&self, addon: &Addon, facts: &Facts, management: Option<&Client>) -> Result<Rendered> {
        self.render_parts(addon, facts, management)
            .await
            .with_context(|| format!("{}: add-on {}", addon.origin, addon.name))
    }

    async fn render_parts(&self, addon: &Addon, facts: &Facts, management: Option<&Client>) -> Result<Rendered> {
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
                Manifest::File(file) => (file.display().to_string(), files::read_text(file)?),
                Manifest::Download { url, sha256 } => {
                    self.sources.pinned(url, sha256).await.map(|document| (document.source, document.text))?
                }
            };
            objects.extend(words.fill(&text).and_then(|text| manifest::parse(&text)).context(source)?);
        }
        if let Some(chart) = &addon.chart {
            let mut values =
                if images.is_empty() { serde_json::json!({}) } else { serde_json::json!({"images": images}) };
            let own = self.values(chart, &words, management).await?;
            for (key, value) in own.as_object().into_iter().flatten() {
                // A null must reach helm, which takes it to drop a default.
                if key == "images" && value.is_object() {
                    json_patch::merge(&mut values[key], value)
                } else {
                    values[key] = value.clone()
                }
            }
            objects.extend(self.run_helm(addon, chart, runtime.as_ref().map(ToString::to_string), &values).await?);
        }
        let is_hook = |object: &mut Object| addon.chart.is_some() && object.annotation(HOOK).is_some();
        let hooks = objects.extract_if(.., is_hook).map(|hook| hook.id().to_string()).collect();
        ensure!(
            !objects.is_empty() || !addon.secrets.is_empty(),
            "it renders no object; to remove its objects, remove the add-on"
        );
        for object in &mut objects {
            if namespace::is_cluster_scoped(object.kind()) {
                object.remove("/metadata", "namespace");
            } else if object.namespace().is_empty() {
                object.set(&["metadata", "namespace"], addon.namespace.as_str());
            }
            // One that deleted itself would be run again each time.
            if object.is("batch", "Job") {
                object.remove("/spec", "ttlSecondsAfterFinished");
            }
            object.mark_secret_values();
        }
        let secrets = serde_json::from_str(&words.fill(&serde_json::to_string(&addon.secrets)?)?)?;
        Ok(Rendered { objects, secrets, hooks })
    }

    /// The Secrets that a chart's values come from, each with its key.
    pub(super) fn references(&self, chart: &Chart, words: &Words) -> Result<Vec<(ObjectId, String)>> {
        let mut found = Vec::new();
        references::visit(&mut chart.values.clone(), &mut |value| found.extend(value.get(FROM_SECRET).cloned()));
        let parse = |reference: &Value| {
            let [name, key] = ["name", "key"].map(|field| reference[field].as_str().unwrap_or_default());
            Ok((ObjectId::secret(&self.config.namespace, &words.fill(name)?), key.to_owned()))
        };
        found.iter().map(parse).collect()
    }

    pub(super) async fn secret_value(&self, management: &Client, id: &ObjectId, key: &str) -> Result<String> {
        let secret = match self.supplied(id) {
            Some(secret) => Client::update_for(secret, None),
            None => management.get(id).await?,
        };
        let secret = secret
            .inspect(Object::mark_secret_values)
            .with_context(|| format!("{id} does not exist; create it, or add it to `manifests`"))?;
        secret.secret_text(key).with_context(|| format!("{id} has no text under the key {key}"))
    }

    async fn values(&self, chart: &Chart, words: &Words, management: Option<&Client>) -> Result<Value> {
        let mut secrets = Vec::new();
        for (id, key) in self.references(chart, words)? {
            secrets.push(match management {
                Some(client) => self.secret_value(client, &id, &key).await?,
                None => "c3RhbmQtaW4=".into(),
            });
        }
        let mut values: Value = serde_json::from_str(&words.fill(&chart.values.to_string())?)?;
        let mut secrets = secrets.into_iter();
        references::visit(&mut values, &mut |value| {
            if value.get(FROM_SECRET).is_some() {
                *value = secrets.next().into();
            }
        });
        Ok(values)
    }

    async fn run_helm(
        &self,
        addon: &Addon,
        chart: &Chart,
        version: Option<String>,
        values: &Value,
    ) -> Result<Vec<Object>> {
        let Ok(helm) = which::which("helm") else {
            bail!("its chart needs helm, which is not on PATH; install it from https://helm.sh")
        };
        if chart.version.is_some() {
            self.sources.ensure_online(&chart.location)?;
        }
        let options = [
            ("repo", &chart.repository),
            ("version", &chart.version),
            ("kube-version", &version),
            ("namespace", &Some(addon.namespace.clone())),
        ];
        let options = options.iter().filter_map(|(flag, value)| Some(format!("--{flag}={}", value.as_ref()?)));
        // The values go by standard input, as a file or the process list would show their secrets.
        let fixed =
            ["--include-crds", "--skip-tests", "--values=-", "--", &addon.name, &chart.location].map(str::to_owned);
        let arguments = Vec::from_iter(std::iter::once("template".to_owned()).chain(options).chain(fixed));
        // Not the config's folder, where a folder could be taken for a repository's chart of the same name.
        let (empty, values) = (tempfile::tempdir()?, values.to_string());
        let invocation =
            Invocation { folder: empty.path(), stdin: values.as_bytes(), ..Invocation::new(&helm, &arguments) };
        let printed = String::from_utf8(invocation.run(|line| report::debug(line)).await?)?;
        // Helm may first say what it has pulled.
        let start = printed.find("---\n").unwrap_or(printed.len());
        let mut objects = manifest::parse(&printed[start..]).context("what helm printed")?;
        // Only here: in a plain manifest, it is left over from the chart that the file was made from.
        for kept in objects.iter_mut().filter(|object| object.annotation("helm.sh/resource-policy") == Some("keep")) {
            kept.set_annotation(super::removal::KEEP, "true");
        }
        Ok(objects)
    }
}
