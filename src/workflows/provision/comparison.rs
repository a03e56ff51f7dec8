//! How the cluster's objects are and would be: as differences for a reviewer, and as texts for a saved plan.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::Value;

use super::{Provision, pruning::Obsolete, template_rotation::first_name};
use crate::{
    addons::{AddonChange, RenderedAddons},
    cluster::ClusterRecord,
    k8s::{Action, Client, Difference},
    management::Presence,
    manifest::{Object, ObjectId},
    operation::{Input, Texts},
    plan::Target,
    render::manifests::ClusterManifests,
};

/// What a run would send, each with the live object that it replaces.
pub(super) fn updates<'a>(
    manifests: &ClusterManifests,
    record: &ClusterRecord,
    obsolete: &Obsolete,
    live: &'a BTreeMap<ObjectId, Object>,
) -> Vec<(Object, Option<&'a Object>)> {
    let retired = record.state().retired;
    let is_written = |id: ObjectId| !retired.contains(&id) && !record.inventory().borrowed.contains(&id);
    let update = |object: &Object| {
        let in_the_end = obsolete.settled.iter().find(|settled| settled.id() == object.id()).unwrap_or(object);
        let live = live.get(&object.id());
        Some((Client::update_for(in_the_end, live)?, live))
    };
    manifests.objects().filter(|object| is_written(object.id())).filter_map(update).collect()
}

/// A plan made before the cluster exists knows neither an object's scope nor a template's second name.
fn name_in_plan(id: &ObjectId) -> String {
    format!("{} {}", id.kind, first_name(id))
}

fn addon_in_plan(name: &str) -> String {
    format!("add-on {name}")
}

/// All that the user gives.
pub async fn inputs(input: &Input, addons: &RenderedAddons<'_>) -> Result<Texts> {
    let Input { config, manifests, sources, .. } = input;
    let mut texts = Texts::default();
    texts.add("the install-config", input.content()?, true);
    texts.add(
        "the bootstrap data",
        serde_json::to_string(&manifests.bootstrap_data)?,
        !manifests.bootstrap_data.is_empty(),
    );
    for object in manifests.objects() {
        texts.add(object.id(), object.to_string(), object.is("", "Secret"));
    }
    for (name, text) in addons.inputs().await? {
        texts.add(addon_in_plan(&name), text, true);
    }
    for provider in sources.bundle().iter().flat_map(|bundle| &bundle.providers) {
        texts.add(format!("the bundle's {}", provider.id()), provider.pin.version.to_string(), false);
    }
    // A program on PATH is the runner's, and no input.
    for (hook, command) in &config.hooks {
        if let Some(program) =
            command.words.first().filter(|program| program.contains('/') && !program.starts_with('/'))
        {
            let content = fs_err::File::open(command.folder.join(program))?;
            texts.add(
                format!("the program of hook {hook}"),
                crate::files::copy_and_hash(content, std::io::sink())?,
                true,
            );
        }
    }
    Ok(texts)
}

/// The live values of the fields that an update sets. A controller may change the others as it likes.
fn overwritten(update: &Value, live: &Value) -> Value {
    match update {
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| (key.clone(), overwritten(value, &live[key]))).collect()
        }
        _ => live.clone(),
    }
}

impl Provision<'_> {
    /// What the run sends, each with the live object.
    pub(super) fn updates(&self) -> Vec<(Object, Option<&Object>)> {
        updates(&self.manifests, &self.record, &self.obsolete, &self.live)
    }

    /// The Secrets that the run issues are left out.
    pub(super) async fn differences(&self) -> Result<Vec<Difference>> {
        if self.management.presence == Presence::Absent {
            return self.manifests.objects().filter_map(|it| Difference::between(None, Some(it)).transpose()).collect();
        }
        let client = self.management.client();
        self.record.mark_secret_fields(client).await?;
        let mut differences = client.differences(self.updates().iter().map(|(update, _)| update)).await?;
        for deletion in self.plan().deletions().iter().filter(|deletion| deletion.target == Target::Management) {
            differences.extend(deletion.difference(client).await?);
        }
        Ok(differences)
    }

    /// Shows a template that takes another's place as an edit of that one.
    pub(super) async fn pair_templates(&self, differences: &mut [Difference]) -> Result<()> {
        let client = self.management.client();
        for new in 0..differences.len() {
            let (Action::Create, Some(template)) = (differences[new].action, differences[new].after.clone()) else {
                continue;
            };
            let is_replaced = |it: &Difference| {
                it.action == Action::Delete && name_in_plan(&it.object) == name_in_plan(&template.id())
            };
            let Some(old) = differences.iter().position(is_replaced) else { continue };
            let Some(live) = client.get(&differences[old].object).await? else { continue };
            // With the defaults that the old one has got.
            let template = client.preview(&template).await.unwrap_or(template);
            let [before, after] = [live, template].map(|object| {
                let mut bare = Object::new(object.api_version(), object.kind(), object.namespace(), object.name());
                bare.set(&["spec"], &object["spec"]);
                bare
            });
            differences[new].show_as_edit_of(&before, &after)?;
            differences[old].diff = format!("--- {0} (live)\n+++ {0} (delete)\n", before.id());
        }
        Ok(())
    }

    /// What a saved plan rests on. If the run goes on to further versions, `later` is the input of now and of the last.
    pub(super) fn state(&self, addons: &[AddonChange], later: Option<(&Input, &Input)>) -> Texts {
        let mut texts = Texts::default();
        for (update, live) in self.updates() {
            let text = live.map_or(String::new(), |live| format!("{}{}", live.uid(), overwritten(&update, live)));
            texts.add(name_in_plan(&update.id()), text, live.is_some_and(|live| live.is("", "Secret")));
        }
        self.record.shared().iter().for_each(|id| texts.add_shared(name_in_plan(id)));
        addons.iter().for_each(|addon| texts.add(addon_in_plan(&addon.name), addon.state(), false));
        for provider in &self.management.provider_versions {
            texts.add(format!("provider {}", provider.name), provider.to.to_string(), false);
        }
        if let Some((now, last)) = later {
            let changing = last.manifests.objects().filter(|it| now.manifests.get(&it.id()) != Some(it));
            let names = changing.map(|object| name_in_plan(&object.id()));
            for name in names.chain(last.config.addons.iter().map(|addon| addon_in_plan(&addon.name))) {
                texts.add(name, "it may change with a later version".into(), false);
            }
        }
        texts
    }
}
