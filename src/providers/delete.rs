//! The plan that removes providers.

use anyhow::Result;
use futures::future::try_join_all;

use super::{
    installed::Installed,
    inventory::{Entry, ProviderList},
};
use crate::{
    config::provider::{ProviderRequest, ProviderType},
    exit::Exit,
    inventory::{self, Until},
    k8s::{Client, Effect, Query},
    manifest::{Object, ObjectId},
    plan::{Deletion, Plan, Step},
    report,
};

const REASON: &str = "it goes with the provider";

pub struct DeleteOptions {
    /// `None` means all of them.
    pub providers: Option<Vec<ProviderRequest>>,
    pub include_namespace: bool,
    pub include_crd: bool,
}

pub struct Removal {
    pub entry: Entry,
    objects: Vec<Deletion>,
    /// Its `Provider` object.
    record: Option<Deletion>,
    namespace: Option<Deletion>,
}

/// In the reverse of install order, so core last.
pub async fn select(client: &Client, options: &DeleteOptions) -> Result<Vec<Removal>> {
    let (inventory, installed) = tokio::try_join!(ProviderList::read(client), Installed::read(client))?;
    let mut problems = Vec::new();
    for ProviderRequest { id, version } in options.providers.iter().flatten() {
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
        options.providers.as_ref().is_none_or(|named| named.iter().any(|request| request.id == entry.id()))
    };
    let (going, staying): (Vec<&Entry>, Vec<&Entry>) = inventory.entries.iter().rev().partition(is_named);
    if !staying.is_empty() && going.iter().any(|entry| entry.kind == ProviderType::Core) {
        report::warn("the providers that stay cannot work without the core provider");
    }

    let mut removals = Vec::new();
    for (position, entry) in going.iter().enumerate() {
        let objects: Vec<&Object> = installed
            .all_of(entry)
            .filter(|object| !object.is("", "Namespace") && (options.include_crd || !object.is_crd()))
            .collect();
        let queries: Vec<Query> = objects
            .iter()
            .filter(|object| object.is_crd())
            .map(|crd| Query::instances_of(crd).metadata_only())
            .collect();
        let held = try_join_all(queries.iter().map(|query| client.list_strictly(query))).await?.concat();
        let held = Vec::from_iter(held.iter().map(|object| object.id().to_string()));
        if !held.is_empty() {
            problems.push(format!(
                "the CRDs of {} still hold {}; delete those first, or leave out --include-crd",
                entry.name,
                report::some_of(&held, ", ")
            ));
        }
        let is_shared = staying.iter().chain(&going[position + 1..]).any(|other| other.namespace == entry.namespace);
        let deletion_of =
            async |id| anyhow::Ok(client.get_metadata(&id).await?.map(|live| Deletion::of(&live, REASON)));
        let mut removal = Removal {
            entry: (*entry).clone(),
            objects: objects.iter().map(|object| Deletion::of(object, REASON)).collect(),
            record: deletion_of(entry.to_object().id()).await?,
            namespace: None,
        };
        if options.include_namespace && !is_shared {
            removal.namespace = deletion_of(ObjectId::namespace(&entry.namespace)).await?;
        }
        removals.push(removal);
    }
    Exit::Invalid.fail_if_any("nothing was deleted", &problems)?;
    Ok(removals)
}

pub fn plan<'a>(client: &'a Client, removals: &'a [Removal]) -> Plan<'a> {
    let mut plan = Plan::default();
    for removal @ Removal { entry, objects, record, namespace } in removals {
        let ids = objects.iter().chain(namespace).filter_map(|deletion| deletion.object.as_ref());
        let step = Step::new("Delete", format!("Delete {} {}", entry.name, entry.version)).details(ids);
        plan.then(step.deleting(objects.iter().chain(record).chain(namespace)), removal.run(client));
    }
    plan
}

impl Removal {
    /// It does not wait for finalizers.
    async fn run(&self, client: &Client) -> Result<Effect> {
        inventory::prune(client, &self.objects, Until::Requested).await?;
        let goes_anyway = |live: &Object| {
            self.objects.iter().chain(&self.record).any(|deletion| deletion.is_of(live)) || is_made_by_its_parts(live)
        };
        inventory::remove_empty(client, self.namespace.as_slice(), goes_anyway).await?;
        // Last, so that a run that follows a kill still finds the provider.
        inventory::prune(client, self.record.as_slice(), Until::Requested).await?;
        Ok(Effect::Changed)
    }
}

/// Neither a controller's Lease nor the Secret of a webhook's Certificate has an owner.
fn is_made_by_its_parts(live: &Object) -> bool {
    live.is("coordination.k8s.io", "Lease") || live.annotation("cert-manager.io/certificate-name").is_some()
}
