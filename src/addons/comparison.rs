//! How each add-on would change, for a preview and a saved plan, and trying that out on a copy of the cluster.

use std::{collections::BTreeMap, fmt};

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use serde::Serialize;

use super::{AddonInstaller, RenderedAddons, planning::AT_ONCE};
use crate::{
    config::install::addons::{Addon, AddonTarget},
    k8s::{Client, Difference},
    manifest::Object,
    plan::Target,
    report::count,
    workload::Workload,
};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Install,
    Change,
    Remove,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AddonChange {
    pub name: String,
    pub action: Action,
    /// Of its chart.
    pub from_version: Option<String>,
    pub to_version: Option<String>,
    #[serde(skip)]
    pub differences: Vec<Difference>,
}

impl fmt::Display for AddonChange {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.action {
            Action::Install => "installed",
            Action::Change => "changed",
            Action::Remove => "removed",
        };
        write!(formatter, "{}: {verb}", self.name)?;
        if let Some((from, to)) =
            self.from_version.as_ref().zip(self.to_version.as_ref()).filter(|(from, to)| from != to)
        {
            write!(formatter, " from {from} to {to}")?;
        }
        write!(formatter, ", {}", count(self.differences.len(), "object"))
    }
}

impl AddonChange {
    /// What a saved plan rests on. A new add-on is all in the inputs, and renders otherwise once its cluster exists.
    pub fn state(&self) -> String {
        if self.action == Action::Install {
            return String::new();
        }
        self.differences
            .iter()
            .map(|it| {
                if it.action == crate::k8s::Action::Update {
                    it.diff.clone()
                } else {
                    format!("{} {}", it.action, it.object)
                }
            })
            .collect()
    }
}

impl RenderedAddons<'_> {
    /// By add-on, all that it is made from.
    pub async fn inputs(&self) -> Result<BTreeMap<String, String>> {
        let mut inputs = BTreeMap::new();
        for addon in &self.config.addons {
            let rendered = self.render(addon, &self.facts, None).await?;
            let chart = rendered.template.map(|template| template.digest()).transpose()?;
            inputs.insert(addon.name.clone(), serde_json::to_string(&(rendered.objects, chart))?);
        }
        Ok(inputs)
    }

    /// Those that go into the cluster itself, each with its add-on.
    pub fn objects_for_cluster(&self) -> impl Iterator<Item = (&Addon, &Object)> {
        let inside = self.drafted().filter(|(addon, _)| addon.target == AddonTarget::Cluster);
        inside.flat_map(|(addon, draft)| draft.objects().chain(&draft.chart.hooks).map(move |object| (addon, object)))
    }
}

impl<'a> AddonInstaller<'a> {
    fn change(&self, addon: &Addon, differences: Vec<Difference>) -> AddonChange {
        let record = self.removal_of(addon).map(|removal| &removal.record).filter(|record| record.exists());
        AddonChange {
            name: addon.name.clone(),
            action: if record.is_some() { Action::Change } else { Action::Install },
            from_version: record.and_then(|record| Some(record.helm.as_ref()?.version.clone())),
            to_version: addon.chart.as_ref().and_then(|chart| chart.version.clone()),
            differences,
        }
    }

    /// For a cluster that does not exist yet, with a stand-in for its endpoint.
    pub fn creations(&self) -> Result<Vec<AddonChange>> {
        let mut changes = Vec::new();
        for (addon, draft) in self.rendered.drafted() {
            let created = draft.objects().filter_map(|object| Difference::between(None, Some(object)).transpose());
            changes.push(self.change(addon, created.collect::<Result<_>>()?));
        }
        Ok(changes)
    }

    /// Only the add-ons that change.
    pub async fn changes(&self) -> Result<Vec<AddonChange>> {
        let clients = &self.clients;
        let has_records = self.removals.iter().any(|removal| removal.record.exists());
        if !has_records && (self.addons().is_empty() || clients.client(AddonTarget::Cluster).await.is_err()) {
            return self.creations();
        }
        for record in self.removals.iter().filter(|removal| removal.is_whole()).map(|removal| &removal.record) {
            record.mark_secret_fields(clients.client(record.target).await?).await?;
        }
        let of_addon = async |addon| {
            let wanted = self.wanted(addon).await?;
            wanted.adopt().await?;
            anyhow::Ok(self.change(addon, Self::differences_of(&wanted).await?))
        };
        let mut changes: Vec<_> = stream::iter(self.addons()).map(of_addon).buffered(AT_ONCE).try_collect().await?;
        for removal in &self.removals {
            let mut differences = Vec::new();
            for deletion in removal.deletions().filter(|deletion| deletion.target == Target::Workload) {
                differences.extend(deletion.difference(clients.client(AddonTarget::Cluster).await?).await?);
            }
            let name = removal.record.name.clone();
            match changes.iter_mut().find(|change| change.name == name && !removal.is_whole()) {
                Some(change) => change.differences.extend(differences),
                None => changes.push(AddonChange {
                    name,
                    action: Action::Remove,
                    from_version: None,
                    to_version: None,
                    differences,
                }),
            }
        }
        changes.retain(|change| change.action != Action::Change || !change.differences.is_empty());
        Ok(changes)
    }

    /// Applies each add-on's objects to a copy of the cluster, and returns what that refuses. No hook runs.
    pub async fn try_on(rendered: &'a RenderedAddons<'a>, management: &Client, copy: &Client) -> Vec<String> {
        let installer = Self::new(rendered, management);
        installer.clients.workload.get_or_init(async || Workload::of(copy.clone())).await;
        let mut problems = Vec::new();
        for addon in installer.addons().iter().filter(|addon| addon.target == AddonTarget::Cluster) {
            let apply = async {
                let wanted = installer.without_release(addon).await?;
                // A chart is rendered with its CRDs in place.
                copy.apply_all(wanted.objects.iter().filter(|object| object.is_crd())).await?;
                let wanted = wanted.with_release().await?;
                // A run replaces a Job, which cannot be edited.
                copy.apply_all(wanted.all().filter(|object| !object.is("batch", "Job"))).await
            };
            problems.extend(Box::pin(apply).await.err().map(|error| format!("add-on {}: {error:#}", addon.name)));
        }
        problems
    }
}
