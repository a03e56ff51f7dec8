//! The `providers` section: which releases to run, and what to change in their Deployments.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::Value;

use super::{schema, values};
use crate::{
    config::{
        file::ConfigFile,
        provider::{Customization, ProviderId, ProviderRequest},
        reader::{Document, Field, Section},
    },
    exit::Exit,
};

pub type Customizations = BTreeMap<ProviderId, Customization>;

/// Only the entries that are mappings have a customization.
pub(super) fn read(top: &Section<'_>) -> (Vec<ProviderRequest>, Customizations) {
    let mut requests = Vec::new();
    let mut customizations = Customizations::new();
    for field in top.items("providers") {
        if !field.is_mapping() {
            requests.extend(field.parse::<ProviderRequest>());
            continue;
        }
        let entry = field.section();
        let Some(id) = entry.require("name", "infrastructure-aws").and_then(Field::parse::<ProviderId>) else {
            continue;
        };
        if customizations.insert(id.clone(), customization(&entry)).is_some() {
            field.problem(format!("{id} is listed twice; remove one"));
        }
        requests.push(ProviderRequest { id, version: entry.non_empty("version").and_then(Field::parse) });
    }
    (requests, customizations)
}

fn customization(entry: &Section<'_>) -> Customization {
    let variable = |(name, field): &(&str, Field<'_>)| Some(((*name).to_owned(), values::text(field)?));
    Customization {
        args: entry.items("args").iter().filter_map(values::text).collect(),
        env: entry.entries("env").iter().filter_map(variable).collect(),
        patches: entry.items("patches").iter().filter_map(patch).collect(),
    }
}

fn patch(field: &Field<'_>) -> Option<Value> {
    let value = field.value()?;
    if value["patch"].is_null() && (value.is_object() || value.is_array()) {
        return Some(value);
    }
    field.check(Err("expected a part of the Deployment, as in {spec: {replicas: 2}}, or a JSON patch, which is a list"))
}

/// Those of a file that need have no other key.
pub fn customizations_in(file: &ConfigFile) -> Result<Customizations> {
    let document = Document::new(file, schema::keys()?);
    let root = document.root();
    let (_, customizations) = read(&root.open_section());
    document.finish()?;
    if customizations.is_empty() {
        let example = "providers: [{name: infrastructure-aws, args: [--v=4]}]";
        return Err(Exit::Invalid.error(format!("{} customizes no provider; write {example}", file.path().display())));
    }
    Ok(customizations)
}
