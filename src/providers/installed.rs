//! Finds the live objects that belong to providers, by their labels, whichever tool installed them.

use std::collections::BTreeSet;

use anyhow::Result;
use futures::future::try_join_all;

use super::{CORE_LABEL, MANAGED_LABEL, PROVIDER_LABEL, ROLE_LABEL, inventory::Entry};
use crate::{
    inventory::Owner,
    k8s::{Client, Query},
    manifest::{CRD, CRD_GROUP, Object, ObjectId},
};

pub struct Installed(Vec<Object>);

impl Installed {
    /// One listing for each kind serves all providers.
    pub async fn read(client: &Client) -> Result<Self> {
        let mut objects = client.list(&Query::all(CRD_GROUP, CRD).with_label(MANAGED_LABEL)).await?;
        // Listing a provider's own kinds could call a conversion webhook that is down, and they hold users' objects.
        let of_providers = objects.iter().filter(|crd| crd.label(PROVIDER_LABEL).is_some());
        let own_groups: BTreeSet<String> = of_providers.map(|crd| crd.crd().group).collect();
        let resources = client.listable(|group| group != CRD_GROUP && !own_groups.contains(group)).await?;
        let queries: Vec<Query> = resources.iter().map(|resource| resource.query().with_label(MANAGED_LABEL)).collect();
        objects.extend(try_join_all(queries.iter().map(|query| client.list(query))).await?.into_iter().flatten());
        // Controllers copy labels to what they make, such as EndpointSlices, which go with their owners.
        objects.retain(|object| object.owners().next().is_none() && object.label(CORE_LABEL) != Some("inventory"));
        Ok(Self(objects))
    }

    /// The provider's objects, with the Secrets that we keep for it.
    pub fn all_of<'a>(&'a self, entry: &'a Entry) -> impl Iterator<Item = &'a Object> {
        let is_in_place = |object: &Object| object.namespace().is_empty() || object.namespace() == entry.namespace;
        let owner = Owner::Provider(entry.name.clone());
        self.0.iter().filter(move |object| owner.has_marked(object) && is_in_place(object))
    }

    /// The objects that came from the provider's release.
    pub fn release_of<'a>(&'a self, entry: &'a Entry) -> impl Iterator<Item = &'a Object> {
        self.all_of(entry).filter(|object| object.label(ROLE_LABEL).is_none())
    }

    pub fn cert_manager(&self) -> impl Iterator<Item = &Object> {
        self.0.iter().filter(|object| object.label(CORE_LABEL) == Some(super::cert_manager::NAME))
    }

    pub fn get(&self, id: &ObjectId) -> Option<&Object> {
        self.0.iter().find(|object| object.name() == id.name && object.id() == *id)
    }
}

/// Takes the objects that exist out of each list, with one request for each kind.
pub async fn drop_present(client: &Client, lists: Vec<&mut Vec<Object>>) -> Result<()> {
    let (crds, others): (Vec<&Object>, Vec<&Object>) =
        lists.iter().flat_map(|list| list.iter()).partition(|object| object.is_crd());
    let query = |object: &Object| {
        Query::all(object.group(), object.kind()).at(object.api_version()).with_label(MANAGED_LABEL).metadata_only()
    };
    let queries = Vec::from_iter(others.into_iter().map(query).collect::<BTreeSet<Query>>());
    // Listing CRDs keeps the server busy for a long time even without their bodies, and discovery knows them too.
    let if_present = crds.into_iter().map(async |crd| {
        let is_served = client.resource(&crd.storage_api_version(), &crd.crd().names.kind).await.is_ok();
        Ok((is_served || client.get_metadata(&crd.id()).await?.is_some()).then(|| crd.id()))
    });
    let (seen, crds) = tokio::try_join!(client.snapshot(&queries), try_join_all(if_present))?;
    let present: BTreeSet<ObjectId> = seen.all().map(Object::id).chain(crds.into_iter().flatten()).collect();
    // A kind that we took for namespaced may not be.
    let is_present = |object: &Object| {
        present.contains(&object.id()) || present.contains(&ObjectId { namespace: String::new(), ..object.id() })
    };
    lists.into_iter().for_each(|list| list.retain(|object| !is_present(object)));
    Ok(())
}
