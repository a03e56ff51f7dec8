//! The plan that installs providers.

use std::{collections::HashSet, time::Duration};

use anyhow::Result;

use super::{
    PROVIDER_LABEL,
    inventory::Inventory,
    readiness,
    select::{Selected, Selection},
};
use crate::{
    config::provider::ProviderType,
    k8s::{Change, Client, Query},
    manifest::{Object, ObjectId},
    plan::{Plan, Step},
};

pub const DEFAULT_WAIT: Duration = Duration::from_mins(5);
const INSTALL: &str = "Install";
const READY: &str = "Readiness";

pub struct Options {
    pub wait: bool,
    pub wait_limit: Option<Duration>,
    /// How long somebody else's cert-manager may take to accept our objects.
    pub cert_manager_limit: Duration,
}

pub fn plan<'a>(client: &'a Client, selection: &'a Selection, options: &Options) -> Plan<'a> {
    let mut plan = Plan::default();
    let inventory = (!selection.inventory.has_crd())
        .then(|| plan.add(Step::new(INSTALL, "Create the inventory"), Inventory::create_crd(client)));
    let (mut core_definitions, mut records, mut core_record) = (None, Vec::new(), None);
    for provider in &selection.providers {
        let entry = &provider.components.entry;
        let title = format!("{} {}", entry.name, entry.version);
        let verb = if provider.is_installed { "Check" } else { "Apply" };
        let step = |what: &str, objects: &[&Object]| {
            Step::new(INSTALL, format!("{verb} {title}: {what}")).details(objects.iter().map(|object| object.id()))
        };
        let (definitions, rest): (Vec<_>, Vec<_>) =
            provider.components.objects.iter().partition(|object| object.is_crd() || object.is("", "Namespace"));

        let defined = plan.add(step("namespace and CRDs", &definitions), install(client, provider, definitions));
        // A controller exits if it starts before core's kinds exist.
        let controllers = step("controllers", &rest).after([defined]).after(core_definitions);
        let applied = plan.add(
            controllers.limit(None, options.cert_manager_limit, "cert-manager.timeout"),
            install(client, provider, rest),
        );
        let record = Step::new(INSTALL, format!("Record {title}")).after([applied]).after(inventory);
        if entry.kind == ProviderType::Core {
            core_definitions = Some(defined);
            core_record = Some((record, entry)).filter(|_| !provider.is_installed);
        } else if !provider.is_installed {
            records.push(plan.add(record, entry.record(client)));
        }
    }
    // Last, because the default providers are chosen only while no core is recorded: a rerun must still choose them.
    if let Some((step, entry)) = core_record {
        plan.add(step.after(records), entry.record(client));
    }
    if options.wait {
        let installed = plan.ends();
        for entry in selection.providers.iter().map(|provider| &provider.components.entry).chain(&selection.implied) {
            let step = Step::new(READY, format!("Wait for {}", entry.name)).after(installed.clone());
            plan.add(
                step.limit(options.wait_limit, DEFAULT_WAIT, "--wait-provider-timeout"),
                readiness::until_ready(client, entry),
            );
        }
    }
    plan
}

/// Of an installed provider, only what has gone missing is applied: this shell may lack the variables it was given.
async fn install(client: &Client, provider: &Selected, mut objects: Vec<&Object>) -> Result<Change> {
    if provider.is_installed {
        let present = present(client, &provider.components.entry.name, &objects).await?;
        objects.retain(|object| !present.contains(&object.id()));
    }
    let write = |object| async move {
        // Providers that share a namespace take its label from each other, so a listing can miss what exists.
        if provider.is_installed && client.get_like(object).await?.is_some() {
            return Ok(Change::None);
        }
        client.apply(object).await.map(|_| Change::Made)
    };
    client.in_order(objects, write).await
}

async fn present(client: &Client, label: &str, objects: &[&Object]) -> Result<HashSet<ObjectId>> {
    let queries = objects.iter().map(|object| Query::all(object.group(), object.kind()).within(object.namespace()));
    let queries: std::collections::BTreeSet<Query> =
        queries.map(|query| query.labelled(PROVIDER_LABEL, label).metadata_only()).collect();
    Ok(client.snapshot(&Vec::from_iter(queries)).await?.all().map(Object::id).collect())
}
