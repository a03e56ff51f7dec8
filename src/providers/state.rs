//! What `ctl` keeps beside a provider: how it was installed, and the release that it ran before the last upgrade.

use std::{collections::BTreeMap, io::BufWriter, path::Path};

use anyhow::{Context, Result};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use futures::future::try_join_all;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    MANAGED_LABEL, PROVIDER_LABEL, ROLE_LABEL,
    inventory::{Entry, ProviderList},
};
use crate::{
    config::{install::providers::Customizations, provider::Customization},
    exit::{Exit, OrExit},
    files,
    k8s::Client,
    manifest::{Object, ObjectId},
    secrets,
};

const FORMAT_VERSION: u64 = 1;
const KEY: &str = "data.json.gz";

/// A version with the variables that were given for it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub version: String,
    pub variables: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Customization::is_empty")]
    pub customization: Customization,
    /// The SHA-256 of the components file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct State {
    /// `None` for a provider that clusterctl installed.
    pub current: Option<Settings>,
    /// Set from before the first write of an upgrade or rollback until after its last.
    pub pending: Option<Settings>,
    /// Whether we issue its webhook certificates.
    pub builtin_certificates: bool,
    /// Set for one that came from an embedded plane, whose variables arrive as they are and are not pasted into YAML.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keeps_text: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Previous {
    pub settings: Settings,
    pub objects: Vec<Object>,
}

/// A Secret of ours in a provider's namespace. It has the provider's labels, so that clusterctl's `delete` takes it too.
pub fn secret(entry: &Entry, name: &str, role: &str) -> Object {
    let mut secret = Object::new("v1", "Secret", &entry.namespace, name);
    for (key, value) in [(MANAGED_LABEL, ""), (PROVIDER_LABEL, &entry.name), (ROLE_LABEL, role)] {
        secret.set_label(key, value);
    }
    secret
}

pub trait Stored: Serialize + DeserializeOwned {
    const ROLE: &str;

    fn variables(&self) -> impl Iterator<Item = (&String, &String)>;

    fn id(entry: &Entry) -> ObjectId {
        ObjectId::secret(&entry.namespace, &format!("{}-ctl-{}", entry.name, Self::ROLE))
    }

    async fn read(client: &Client, entry: &Entry) -> Result<Option<Self>> {
        let id = Self::id(entry);
        let Some(secret) = client.get(&id).await? else { return Ok(None) };
        let parse = || {
            files::parse_stored(
                &files::read_text_from(GzDecoder::new(&secret.secret_value(KEY).unwrap_or_default()[..]))?,
                FORMAT_VERSION,
            )
        };
        let stored: Self = parse().with_context(|| format!("cannot use {id}")).or_exit(Exit::Management)?;
        stored
            .variables()
            .filter(|(name, _)| secrets::is_sensitive_name(name))
            .for_each(|(_, value)| secrets::mark(value));
        Ok(Some(stored))
    }

    /// `content` has the fields of `Self`.
    fn secret_with(content: &impl Serialize, entry: &Entry) -> Result<Object> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Versioned<'a, T> {
            format_version: u64,
            #[serde(flatten)]
            content: &'a T,
        }
        let mut packed = BufWriter::new(GzEncoder::new(Vec::new(), Compression::new(3)));
        serde_json::to_writer(&mut packed, &Versioned { format_version: FORMAT_VERSION, content })?;
        let mut secret = secret(entry, &Self::id(entry).name, Self::ROLE);
        secret.set_secret_value(KEY, packed.into_inner()?.finish()?);
        Ok(secret)
    }

    async fn write(&self, client: &Client, entry: &Entry) -> Result<()> {
        client.apply(&Self::secret_with(self, entry)?).await?;
        Ok(())
    }
}

impl Stored for State {
    const ROLE: &str = "state";

    fn variables(&self) -> impl Iterator<Item = (&String, &String)> {
        self.current.iter().chain(&self.pending).flat_map(Settings::variables)
    }
}

impl Stored for Previous {
    const ROLE: &str = "previous";

    fn variables(&self) -> impl Iterator<Item = (&String, &String)> {
        self.settings.variables()
    }
}

impl Settings {
    fn variables(&self) -> impl Iterator<Item = (&String, &String)> {
        self.variables.iter().chain(&self.customization.env)
    }
}

impl State {
    /// That of an unfinished upgrade, or else the installed one.
    pub fn customization(&self) -> Customization {
        self.pending.as_ref().or(self.current.as_ref()).map(|it| it.customization.clone()).unwrap_or_default()
    }

    /// The variables to start from: those of an unfinished upgrade, or else the installed ones.
    pub fn saved_variables(&self) -> BTreeMap<String, String> {
        self.pending.as_ref().or(self.current.as_ref()).map(|settings| settings.variables.clone()).unwrap_or_default()
    }
}

/// Says of each provider that runs otherwise than asked how to change it.
pub async fn unmet(client: &Client, asked: &Customizations, file: &Path) -> Result<Vec<String>> {
    let inventory = ProviderList::read(client).await?;
    let mut problems = Vec::new();
    for (id, customization) in asked.iter().filter(|(_, customization)| !customization.is_empty()) {
        let Some(entry) = inventory.instances(id).next() else {
            problems
                .push(format!("providers: {id} is not installed; run `ctl init` with --customize {}", file.display()));
            continue;
        };
        if State::read(client, entry).await?.unwrap_or_default().customization() != *customization {
            problems.push(format!(
                "providers: {id} runs with other `args`, `env` or `patches`; run `ctl upgrade apply --customize {}`",
                file.display()
            ));
        }
    }
    Ok(problems)
}

/// Each installed provider's state, in the inventory's order.
pub(super) async fn states<'a>(client: &Client, inventory: &'a ProviderList) -> Result<Vec<(&'a Entry, State)>> {
    try_join_all(
        inventory
            .entries
            .iter()
            .map(|entry| async move { Ok((entry, State::read(client, entry).await?.unwrap_or_default())) }),
    )
    .await
}

#[cfg(test)]
#[test]
fn the_released_format_opens_whole() {
    files::assert_opens_whole::<State>("provider-state.json", FORMAT_VERSION);
    files::assert_opens_whole::<Previous>("provider-previous.json", FORMAT_VERSION);
}
