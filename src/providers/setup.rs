//! All that it takes to install a provider on another plane as it is on this one.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::inventory::ProviderList;
use crate::{
    config::provider::{Customization, ProviderId},
    k8s::Client,
    report, secrets,
    version::Version,
};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Setup {
    pub label: String,
    pub version: Version,
    /// `None` for the release's own.
    pub namespace: Option<String>,
    /// `None` for a provider that clusterctl installed, which keeps none.
    pub variables: Option<BTreeMap<String, String>>,
    #[serde(default, skip_serializing_if = "Customization::is_empty")]
    pub customization: Customization,
    pub builtin_certificates: bool,
    pub keeps_text: bool,
}

impl Setup {
    pub async fn read_all(client: &Client) -> Result<Vec<Self>> {
        let inventory = ProviderList::read(client).await?;
        let mut setups = Vec::new();
        for (entry, state) in super::state::states(client, &inventory).await? {
            let variables = (state.current.is_some() || state.pending.is_some()).then(|| state.saved_variables());
            if variables.is_none() {
                let name = &entry.name;
                report::warn(format!(
                    "no variables are saved for {name}, so on another plane they come from the environment"
                ));
            }
            setups.push(Self {
                label: entry.name.clone(),
                version: entry
                    .version
                    .parse()
                    .with_context(|| format!("the version of {} is not valid", entry.name))?,
                namespace: Some(entry.namespace.clone()),
                variables,
                customization: state.customization(),
                builtin_certificates: state.builtin_certificates,
                keeps_text: state.keeps_text,
            });
        }
        Ok(setups)
    }

    pub fn id(&self) -> Result<ProviderId> {
        self.label.parse().map_err(anyhow::Error::msg)
    }

    pub fn mark_secret_values(&self) {
        let variables = self.variables.iter().flatten().chain(&self.customization.env);
        let sensitive = variables.filter(|(name, _)| secrets::is_sensitive_name(name));
        sensitive.for_each(|(_, value)| secrets::mark(value));
    }
}
