//! The `Provider` objects that say what is installed. clusterctl keeps the same ones.

use anyhow::Result;
use serde::Serialize;

use super::{CORE_LABEL, MANAGED_LABEL, PROVIDER_LABEL};
use crate::{
    capi::Contract,
    config::provider::{ProviderId, ProviderType},
    exit::Exit,
    k8s::{Client, Effect, Query},
    manifest::{self, Object, ObjectId},
    report,
};

const GROUP: &str = "clusterctl.cluster.x-k8s.io";
const VERSION: &str = "v1alpha3";
const CRD_NAME: &str = "providers.clusterctl.cluster.x-k8s.io";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    #[serde(rename = "type")]
    pub kind: ProviderType,
    pub provider_name: String,
    /// The provider's label, which is also the object's name.
    pub name: String,
    pub namespace: String,
    /// As recorded, which another tool may not have done in semantic form.
    pub version: String,
}

impl Entry {
    pub fn new(id: &ProviderId, namespace: &str, version: String) -> Self {
        Self {
            kind: id.kind,
            provider_name: id.name.clone(),
            name: id.to_string(),
            namespace: namespace.into(),
            version,
        }
    }

    pub fn id(&self) -> ProviderId {
        ProviderId::new(self.kind, &self.provider_name)
    }

    fn from_object(object: &Object) -> Option<Self> {
        let kind = object
            .text("/type")
            .parse()
            .map_err(|error| report::warn(format!("ignoring {}: {error}", object.id())))
            .ok()?;
        Some(Self::new(
            &ProviderId::new(kind, object.text("/providerName")),
            object.namespace(),
            object.text("/version").into(),
        ))
    }

    /// Why a provider of this contract cannot run beside that core, if it cannot.
    pub fn misfit(&self, contract: Contract, core: Contract) -> Option<String> {
        let fits = if self.kind == ProviderType::Core { contract == core } else { core.accepts(contract) };
        (!fits).then(|| format!("{} {} implements contract {contract}, but the core provider implements {core}; choose a version for {core}", self.name, self.version))
    }

    /// Creates or updates the entry.
    pub async fn record(&self, client: &Client) -> Result<Effect> {
        client.apply(&self.to_object()).await?;
        Ok(Effect::Changed)
    }

    pub fn to_object(&self) -> Object {
        let mut object = Object::new(&format!("{GROUP}/{VERSION}"), "Provider", &self.namespace, &self.name);
        for (key, value) in [(MANAGED_LABEL, ""), (PROVIDER_LABEL, &self.name), (CORE_LABEL, "inventory")] {
            object.set_label(key, value);
        }
        for (key, value) in
            [("providerName", self.provider_name.as_str()), ("type", self.kind.as_str()), ("version", &self.version)]
        {
            object.set(&[key], value);
        }
        object
    }
}

#[derive(Default)]
pub struct ProviderList {
    /// In install order.
    pub entries: Vec<Entry>,
    pub has_crd: bool,
}

impl ProviderList {
    /// Writes nothing: a cluster without the CRD has an empty inventory.
    pub async fn read(client: &Client) -> Result<Self> {
        let Some(crd) = client.get(&ObjectId::crd(CRD_NAME)).await? else { return Ok(Self::default()) };
        if !crd.crd().versions.iter().any(|version| version.name == VERSION && version.served) {
            return Err(Exit::Management.error(format!(
                "the CRD {CRD_NAME} does not serve {VERSION}, so an incompatible tool manages this cluster's providers; go on with that tool, or remove its inventory"
            )));
        }
        client.until_established([&crd]).await?;
        let mut entries: Vec<Entry> =
            client.list(&Query::all(GROUP, "Provider")).await?.iter().filter_map(Entry::from_object).collect();
        entries.sort();
        Ok(Self { entries, has_crd: true })
    }

    pub async fn create_crd(client: &Client) -> Result<Effect> {
        let crds = manifest::parse(include_str!("../../manifests/inventory-crd.yaml"))?;
        client.apply_all(&crds).await?;
        client.until_established(&crds).await.map(|()| Effect::Changed)
    }

    pub fn instances<'a>(&'a self, id: &'a ProviderId) -> impl Iterator<Item = &'a Entry> {
        self.entries.iter().filter(move |entry| entry.id() == *id)
    }

    pub fn core(&self) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.kind == ProviderType::Core)
    }

    /// The single-instance rule.
    pub fn sole_instance(&self, id: &ProviderId) -> Result<Option<&Entry>> {
        let mut instances = self.entries.iter().filter(|entry| entry.id() == *id);
        let first = instances.next();
        anyhow::ensure!(
            instances.next().is_none(),
            "it is installed in several namespaces, and a cluster may hold it only once; remove all but one"
        );
        Ok(first)
    }

    /// The name to assume for a type: there is one only when a single provider of that type is installed.
    pub fn default_name(&self, kind: ProviderType) -> Option<&str> {
        sole(self.entries.iter().filter(|entry| entry.kind == kind).map(|entry| entry.provider_name.as_str()))
    }

    pub fn default_version<'a>(&'a self, id: &'a ProviderId) -> Option<&'a str> {
        sole(self.instances(id).map(|entry| entry.version.as_str()))
    }

    pub fn default_namespace<'a>(&'a self, id: &'a ProviderId) -> Option<&'a str> {
        sole(self.instances(id).map(|entry| entry.namespace.as_str()))
    }
}

fn sole<'a>(mut values: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let first = values.next()?;
    values.all(|other| other == first).then_some(first)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_default_exists_only_where_there_is_no_choice() {
        let id = |name| ProviderId::new(ProviderType::Infrastructure, name);
        let entry = |name, namespace| Entry::new(&id(name), namespace, "v1.0.0".into());
        let twice = ProviderList { entries: vec![entry("aws", "a"), entry("aws", "b")], has_crd: true };
        assert_eq!(twice.default_name(ProviderType::Infrastructure), Some("aws"));
        assert_eq!((twice.default_version(&id("aws")), twice.default_namespace(&id("aws"))), (Some("v1.0.0"), None));
        let two = ProviderList { entries: vec![entry("aws", "a"), entry("gcp", "b")], has_crd: true };
        assert_eq!(
            (two.default_name(ProviderType::Infrastructure), two.default_name(ProviderType::Core)),
            (None, None)
        );
    }
}
