//! Resolves the words and references in a chart's values and a preset's objects.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{RenderedAddons, facts::Words, stand_ins::STAND_IN};
use crate::{
    config::install::addons::FROM_SECRET,
    k8s::Client,
    manifest::{Object, ObjectId, references},
};

/// In a preset, a mapping that stands for its `then` if the Secret has text under that key, and else for nothing.
const IF_SECRET: &str = "ifSecret";
/// In a preset, a mapping that stands for a variable of the provider's template.
const FROM_VARIABLE: &str = "fromVariable";

/// A Secret's name, and a key of it.
type Reference = (String, String);

fn reference(value: &Value, kind: &str) -> Option<Reference> {
    let text = |field| Some(value.get(kind)?[field].as_str()?.to_owned());
    text("name").zip(text("key"))
}

/// The references of one kind in a value.
pub fn references_in(value: &Value, kind: &str) -> Vec<Reference> {
    let mut found = Vec::new();
    references::visit(&mut value.clone(), &mut |value| found.extend(reference(value, kind)));
    found
}

/// The names of the Secrets that a value reads.
pub fn secrets_in(value: &Value, words: &Words) -> Result<Vec<String>> {
    let value = words.fill_in(value)?;
    Ok([FROM_SECRET, IF_SECRET].iter().flat_map(|kind| references_in(&value, kind)).map(|(name, _)| name).collect())
}

impl RenderedAddons<'_> {
    async fn secret(&self, management: &Client, name: &str) -> Result<Object> {
        let id = ObjectId::secret(&self.config.namespace, name);
        let secret = match self.supplied(&id) {
            Some(secret) => Client::update_for(secret, None),
            None => management.get(&id).await?,
        };
        secret
            .inspect(Object::mark_secret_values)
            .with_context(|| format!("{id} does not exist; create it, or add it to `manifests`"))
    }

    pub(super) async fn secret_value(&self, management: &Client, (name, key): &Reference) -> Result<String> {
        let secret = self.secret(management, name).await?;
        secret.secret_text(key).with_context(|| format!("{} has no text under the key {key}", secret.id()))
    }

    /// Without `management`, each value from a Secret is a stand-in.
    pub(super) async fn resolve(&self, value: &Value, words: &Words, management: Option<&Client>) -> Result<Value> {
        let mut value = words.fill_in(value)?;
        for condition in references_in(&value, IF_SECRET) {
            let holds = match management {
                Some(client) => self.secret(client, &condition.0).await?.secret_text(&condition.1),
                None => None,
            };
            settle(&mut value, &condition, holds.is_some_and(|text| !text.trim().is_empty()));
        }
        let mut texts = BTreeMap::new();
        for reference in references_in(&value, FROM_SECRET) {
            let text = match management {
                Some(client) => self.secret_value(client, &reference).await?,
                None => STAND_IN.into(),
            };
            texts.insert(reference, text);
        }
        let mut unset = None;
        references::visit(&mut value, &mut |value| {
            if let Some(text) = reference(value, FROM_SECRET).and_then(|reference| texts.get(&reference)) {
                *value = text.as_str().into();
            } else if let Some(name) = value[FROM_VARIABLE].as_str() {
                let text = self.config.variable(name).or_else(|| self.sources.config.variable(name));
                unset = unset.take().or(text.is_none().then(|| name.to_owned()));
                *value = text.into();
            }
        });
        unset.map_or(Ok(value), |name| anyhow::bail!("it needs ${{{name}}}; set `variables.{name}`"))
    }
}

fn settle(value: &mut Value, condition: &Reference, holds: bool) {
    let is_it = |value: &Value| reference(value, IF_SECRET).as_ref() == Some(condition);
    references::visit(value, &mut |value| match value {
        _ if holds && is_it(value) => *value = value["then"].take(),
        Value::Object(fields) if !holds => fields.retain(|_, field| !is_it(field)),
        _ => {}
    });
}
