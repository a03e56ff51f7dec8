//! What an add-on has applied, in a ConfigMap beside the Cluster, where it can be read while the cluster is down.

use anyhow::{Context, Result};
use futures::future::try_join_all;
use serde::{Deserialize, Serialize};

use super::{AddonClients, health};
use crate::{
    capi,
    config::install::addons::{AddonTarget, Generated},
    exit::{Exit, OrExit},
    files,
    k8s::{Change, Client, Query},
    manifest::{Object, ObjectId},
};

const FORMAT_VERSION: u64 = 1;
const KEY: &str = "inventory.json";
const INVENTORY_OF: &str = "ctl.cluster.x-k8s.io/inventory-of";
/// On each object of an add-on: `NAMESPACE/CLUSTER/ADD-ON`.
pub const OWNER: &str = "ctl.cluster.x-k8s.io/addon";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Inventory {
    format_version: u64,
    pub cluster: ObjectId,
    pub name: String,
    pub target: AddonTarget,
    pub namespace: String,
    pub depends_on: Vec<String>,
    pub secrets: Vec<Generated>,
    /// An object is listed before it is applied, and until it is gone.
    pub objects: Vec<Entry>,
    /// Whether the last run that changed it got to its end.
    pub is_complete: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    #[serde(flatten)]
    pub id: ObjectId,
    /// A hash of which fields are ours. Whoever changes or removes one takes it from us, so this shows drift.
    pub fields: Option<String>,
}

#[derive(Serialize)]
pub struct Status {
    pub name: String,
    pub target: AddonTarget,
    pub state: &'static str,
    pub objects: usize,
    pub problems: Vec<String>,
}

fn our_fields(live: &Object) -> Option<String> {
    let is_ours = |entry: &&serde_json::Value| entry["manager"] == "ctl" && entry["operation"] == "Apply";
    live.items("/metadata/managedFields")
        .iter()
        .find(is_ours)
        .map(|entry| files::sha256(entry["fieldsV1"].to_string())[..16].into())
}

impl Inventory {
    pub fn new(cluster: &ObjectId, name: &str, target: AddonTarget) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            cluster: cluster.clone(),
            name: name.into(),
            target,
            namespace: String::new(),
            depends_on: Vec::new(),
            secrets: Vec::new(),
            objects: Vec::new(),
            is_complete: false,
        }
    }

    /// Those of every cluster.
    pub async fn all(client: &Client) -> Result<Vec<Self>> {
        Self::list(client, Query::all("", "ConfigMap").with_label(INVENTORY_OF)).await
    }

    /// Each comes before those that it depends on.
    pub async fn of(client: &Client, cluster: &ObjectId) -> Result<Vec<Self>> {
        let mut left = Self::list(
            client,
            Query::all("", "ConfigMap").within(&cluster.namespace).labelled(INVENTORY_OF, &cluster.name),
        )
        .await?;
        let mut ordered = Vec::new();
        while !left.is_empty() {
            // A run that was killed half-way through a reordering may have left a circle.
            let free =
                left.iter().position(|inventory| left.iter().all(|other| !other.depends_on.contains(&inventory.name)));
            ordered.push(left.remove(free.unwrap_or(0)));
        }
        Ok(ordered)
    }

    async fn list(client: &Client, query: Query) -> Result<Vec<Self>> {
        let parse = |config_map: &Object| {
            let text = config_map["data"][KEY].as_str().unwrap_or_default();
            files::parse_stored(text, FORMAT_VERSION)
                .with_context(|| format!("cannot use {}", config_map.id()))
                .or_exit(Exit::Management)
        };
        client.list(&query).await?.iter().map(parse).collect()
    }

    /// The target is part of it, so an add-on that changes sides is a new one. A dot cannot be in an add-on's name.
    pub fn id(&self) -> ObjectId {
        ObjectId::new(
            "",
            "ConfigMap",
            &self.cluster.namespace,
            &format!("{}-ctl.{}.{}", self.cluster.name, self.target, self.name),
        )
    }

    pub fn owner(&self) -> String {
        format!("{}/{}/{}", self.cluster.namespace, self.cluster.name, self.name)
    }

    pub fn owns(&self, live: &Object) -> bool {
        live.annotation(OWNER) == Some(&self.owner())
    }

    pub fn ids(&self) -> impl Iterator<Item = &ObjectId> {
        self.objects.iter().map(|entry| &entry.id)
    }

    pub async fn save(&self, management: &Client) -> Result<Change> {
        let mut config_map = Object::new("v1", "ConfigMap", &self.cluster.namespace, &self.id().name);
        config_map.set_label(INVENTORY_OF, &self.cluster.name);
        config_map.set_label(capi::CLUSTER_NAME, &self.cluster.name);
        config_map.set_label(capi::MOVE, "");
        config_map.set(&["data", KEY], serde_json::to_string(self)?);
        Ok(management.converge(&config_map).await?)
    }

    /// Takes the objects as they now are to be as they should be.
    pub async fn settle(&mut self, clients: &AddonClients) -> Result<Change> {
        let client = clients.client(self.target).await?;
        let live = try_join_all(self.ids().map(|id| client.get_metadata(id))).await?;
        self.objects.iter_mut().zip(live).for_each(|(entry, live)| entry.fields = live.as_ref().and_then(our_fields));
        self.save(&clients.management).await
    }

    pub async fn status(&self, clients: &AddonClients, is_asleep: bool) -> Status {
        let (state, problems) = match is_asleep {
            true => ("Hibernated", Vec::new()),
            false => self.inspect(clients).await.unwrap_or_else(|error| ("Unknown", vec![format!("{error:#}")])),
        };
        Status { name: self.name.clone(), target: self.target, state, objects: self.objects.len(), problems }
    }

    async fn inspect(&self, clients: &AddonClients) -> Result<(&'static str, Vec<String>)> {
        let client = clients.client(self.target).await?;
        let (mut drift, mut illness) = (Vec::new(), Vec::new());
        for (Entry { id, fields }, live) in
            self.objects.iter().zip(try_join_all(self.ids().map(|id| client.get(id))).await?)
        {
            match live {
                None => drift.push(format!("{id} does not exist")),
                Some(live) if fields.is_some() && *fields != our_fields(&live) => {
                    drift.push(format!("{id} was changed by somebody else"))
                }
                Some(live) => illness.extend(health::obstacle(&live).map(|obstacle| format!("{id}: {obstacle}"))),
            }
        }
        let states =
            [(!self.is_complete, "Incomplete"), (!drift.is_empty(), "Drifted"), (!illness.is_empty(), "Unhealthy")];
        Ok((states.iter().find(|(holds, _)| *holds).map_or("Healthy", |(_, state)| state), [drift, illness].concat()))
    }
}

#[cfg(test)]
#[test]
fn the_released_format_opens_whole() {
    files::assert_opens_whole::<Inventory>("addon-inventory.json", FORMAT_VERSION);
}
