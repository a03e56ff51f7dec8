//! The plan that removes providers.

use anyhow::Result;
use futures::future::try_join_all;

use super::{
    installed::Installed,
    inventory::{Entry, Inventory},
};
use crate::{
    config::provider::{ProviderRequest, ProviderType},
    exit::Exit,
    k8s::{Change, Client, Query},
    manifest::{self, Object, ObjectId},
    plan::{Plan, Step},
    report,
};

pub struct Wishes {
    /// `None` means all of them.
    pub providers: Option<Vec<ProviderRequest>>,
    pub include_namespace: bool,
    pub include_crd: bool,
}

pub struct Removal {
    pub entry: Entry,
    objects: Vec<ObjectId>,
}

/// In the reverse of install order, so core last.
pub async fn select(client: &Client, wishes: &Wishes) -> Result<Vec<Removal>> {
    let (inventory, installed) = tokio::try_join!(Inventory::read(client), Installed::read(client))?;
    let mut problems = Vec::new();
    for ProviderRequest { id, version } in wishes.providers.iter().flatten() {
        match inventory.instances(id).next() {
            None => report::warn(format!("{id} is not installed")),
            Some(entry)
                if version.as_ref().is_some_and(|version| entry.version.parse().ok().as_ref() != Some(version)) =>
            {
                problems.push(format!("{id} is installed in version {}; name that one, or none", entry.version));
            }
            Some(_) => {}
        }
    }
    let is_named = |entry: &&Entry| {
        wishes.providers.as_ref().is_none_or(|named| named.iter().any(|request| request.id == entry.id()))
    };
    let (going, staying): (Vec<&Entry>, Vec<&Entry>) = inventory.entries.iter().rev().partition(is_named);
    if !staying.is_empty() && going.iter().any(|entry| entry.kind == ProviderType::Core) {
        report::warn("the providers that stay cannot work without the core provider");
    }

    let mut removals = Vec::new();
    for (position, entry) in going.iter().enumerate() {
        let objects: Vec<&Object> = installed
            .all_of(entry)
            .filter(|object| !object.is("", "Namespace") && (wishes.include_crd || !object.is_crd()))
            .collect();
        let queries: Vec<Query> = objects
            .iter()
            .filter(|object| object.is_crd())
            .map(|crd| Query::instances_of(crd).metadata_only())
            .collect();
        let held: Vec<String> = client.snapshot(&queries).await?.all().map(|object| object.id().to_string()).collect();
        if !held.is_empty() {
            problems.push(format!(
                "the CRDs of {} still hold {}; delete those first, or leave out --include-crd",
                entry.name,
                report::some_of(&held, ", ")
            ));
        }
        let is_shared = staying.iter().chain(&going[position + 1..]).any(|other| other.namespace == entry.namespace);
        let namespace = (wishes.include_namespace && !is_shared).then(|| ObjectId::namespace(&entry.namespace));
        removals.push(Removal {
            entry: (*entry).clone(),
            objects: objects.iter().map(|object| object.id()).chain(namespace).collect(),
        });
    }
    Exit::Invalid.unless_none("nothing was deleted", &problems)?;
    Ok(removals)
}

pub fn plan<'a>(client: &'a Client, removals: &'a [Removal]) -> Plan<'a> {
    let mut plan = Plan::default();
    for Removal { entry, objects } in removals {
        plan.then(
            Step::new("Delete", format!("Delete {} {}", entry.name, entry.version)).details(objects),
            async move {
                delete_all(client, objects).await?;
                // Last, so that a run that follows a kill still finds the provider.
                client.delete(&entry.to_object().id()).await?;
                Ok(Change::Made)
            },
        );
    }
    plan
}

/// Webhooks first and namespaces last. It does not wait for finalizers.
pub(super) async fn delete_all(client: &Client, objects: &[ObjectId]) -> Result<()> {
    for wave in manifest::waves(objects, |id| (*id).clone()).into_iter().rev() {
        try_join_all(wave.into_iter().map(|id| client.delete(id))).await?;
    }
    Ok(())
}
