//! What a management cluster has now, read once for all the checks of an upgrade.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use crate::{
    capi::{self, Contract},
    config::provider::ProviderId,
    k8s::Client,
    providers::{
        components::ComponentsInput,
        contract,
        installed::Installed,
        inventory::{Entry, ProviderList},
        state::{Previous, State, Stored, states},
    },
    repository::Release,
};

pub const SAVED_VERSION: &str = "ctl.cluster.x-k8s.io/version";

pub struct Cluster {
    pub inventory: ProviderList,
    pub contract: Contract,
    pub installed: Installed,
    pub states: BTreeMap<ProviderId, State>,
}

impl Cluster {
    pub async fn read(client: &Client) -> Result<Self> {
        let (inventory, installed) = tokio::try_join!(ProviderList::read(client), Installed::read(client))?;
        let stored = installed
            .get(&crate::manifest::ObjectId::crd(capi::CLUSTER_CRD))
            .and_then(|crd| crd.storage_version().parse().ok());
        let contract = match stored {
            Some(contract) => contract,
            None => contract::required(client).await?,
        };
        let states = states(client, &inventory).await?.into_iter().map(|(entry, state)| (entry.id(), state)).collect();
        Ok(Self { inventory, contract, installed, states })
    }

    pub fn state(&self, entry: &Entry) -> State {
        self.states.get(&entry.id()).cloned().unwrap_or_default()
    }

    pub fn entry(&self, id: &ProviderId) -> Result<&Entry> {
        self.inventory.sole_instance(id)?.context("it is not installed; `init` installs it")
    }

    pub fn has_previous(&self, entry: &Entry) -> bool {
        self.installed.get(&Previous::id(entry)).is_some()
    }

    /// Whether it has finished an upgrade that others have not. Its saved release is then of another version.
    pub fn has_arrived_early(&self, entry: &Entry) -> bool {
        let saved = self.installed.get(&Previous::id(entry)).and_then(|secret| secret.annotation(SAVED_VERSION));
        saved.is_some_and(|saved| saved != entry.version) && self.states.values().any(|state| state.pending.is_some())
    }

    pub fn recipe(&self, entry: &Entry, release: Release) -> ComponentsInput {
        let state = self.state(entry);
        ComponentsInput {
            namespace: Some(entry.namespace.clone()),
            saved: state.saved_variables(),
            customization: state.customization(),
            builtin_certificates: state.builtin_certificates,
            keeps_text: state.keeps_text,
            ..ComponentsInput::new(&entry.id(), release)
        }
    }
}
