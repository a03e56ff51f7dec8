//! The stored record of a cluster or an add-on: a ConfigMap beside the Cluster, so that a fresh CI runner has it too.

use std::{
    cell::{Ref, RefCell},
    collections::BTreeSet,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use backon::ConstantBuilder;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Claim, Entry, Inventory, Owner, Until, storing};
use crate::{
    capi,
    exit::{Exit, OrExit},
    k8s::{ApiError, Cause, Client, Effect, Query},
    manifest::{Object, ObjectId},
    plan::{Deletion, Planned},
    report,
    retry::{retry, when},
    secrets,
};

const MOST_TRIES: usize = 3;
const FOR_A_STALE_CACHE: ConstantBuilder =
    ConstantBuilder::new().with_delay(Duration::from_millis(500)).with_max_times(10);

/// What a kind of record holds beside its inventory.
pub trait Details: Serialize + DeserializeOwned {
    /// The ConfigMap's key.
    const KEY: &str;
    /// On the ConfigMap, with the cluster's name.
    const LABEL: &str;

    fn config_map_name(&self, cluster: &str) -> String;
    fn owner(&self, cluster: &ObjectId) -> Owner;

    /// Whether it speaks of a Helm release, which a `ctl` that reads only format 2 would lose.
    fn needs_format_3(&self) -> bool {
        false
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document<T> {
    format_version: u64,
    /// Of the ConfigMap itself. If that has another, it was moved or restored, and so were the objects.
    record_uid: Option<String>,
    /// Whose it was when it was written. A cluster's record lacks it in format 1.
    cluster: Option<ObjectId>,
    #[serde(alias = "created")]
    objects: Vec<Entry>,
    #[serde(default)]
    borrowed: BTreeSet<ObjectId>,
    #[serde(flatten)]
    details: T,
}

pub struct Record<T> {
    pub cluster: ObjectId,
    pub details: T,
    /// The management plane.
    client: Client,
    inventory: RefCell<Inventory>,
    /// What [`Self::adopt`] found other clusters to have too.
    shared: RefCell<BTreeSet<ObjectId>>,
    /// The ConfigMap as last read or written.
    stored: RefCell<Option<Object>>,
    saving: tokio::sync::Mutex<()>,
}

impl<T> std::ops::Deref for Record<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.details
    }
}

impl<T: Details> Record<T> {
    pub fn new(client: &Client, cluster: &ObjectId, details: T) -> Self {
        Self {
            cluster: cluster.clone(),
            client: client.clone(),
            inventory: Inventory::new(details.owner(cluster)).into(),
            details,
            shared: RefCell::default(),
            stored: RefCell::default(),
            saving: Default::default(),
        }
    }

    pub fn parse(client: &Client, config_map: &Object) -> Result<Self> {
        let read = || {
            let found = config_map.label(T::LABEL).zip(storing::read::<Document<T>>(config_map, T::KEY)?);
            found.context("ctl did not write it; rename it, or the cluster")
        };
        let (cluster, document) =
            read().with_context(|| format!("cannot use {}", config_map.id())).or_exit(Exit::Management)?;
        let inherited = document.format_version == 1 || document.record_uid.is_some_and(|uid| uid != config_map.uid());
        let record = Self::new(client, &capi::cluster_id(config_map.namespace(), cluster), document.details);
        let is_root = |id: &&ObjectId| {
            id.name == cluster && (id.is(capi::GROUP, "Cluster") || id.group == capi::CONTROL_PLANE_GROUP)
        };
        let written_for = document.cluster.or_else(|| document.objects.iter().map(|it| &it.id).find(is_root).cloned());
        record.edit_inventory(|inventory| {
            // A record that was restored into another namespace speaks of the copies there, and not of the originals.
            let origin = match inventory.owner {
                Owner::Cluster(_) => written_for.map(|cluster| cluster.namespace),
                _ => None,
            };
            let here = |id: ObjectId| match origin.as_ref() == Some(&id.namespace) {
                true => ObjectId { namespace: config_map.namespace().into(), ..id },
                false => id,
            };
            inventory.borrowed = document.borrowed.into_iter().map(here).collect();
            for entry in document.objects {
                let entry = if inherited { Entry { id: here(entry.id), uid: None, inherited, ..entry } } else { entry };
                inventory.entries.insert(entry.id.clone(), entry);
            }
        });
        record.stored.replace(Some(config_map.clone()));
        Ok(record)
    }

    /// Matches the records of every namespace.
    pub fn query() -> Query {
        Query::all("", "ConfigMap").with_label(T::LABEL)
    }

    pub async fn list(client: &Client, query: &Query) -> Result<Vec<Self>> {
        client.list(query).await?.iter().map(|config_map| Self::parse(client, config_map)).collect()
    }

    /// The other records of this kind in a namespace, or the first few if `is_enough`. An empty namespace means all.
    pub async fn others_in(&self, namespace: &str, is_enough: impl Fn(&[Self]) -> bool) -> Result<Vec<Self>> {
        let parse = |found: &[Object]| -> Result<Vec<Self>> {
            let others = found.iter().filter(|config_map| config_map.id() != self.id());
            others.map(|config_map| Self::parse(&self.client, config_map)).collect()
        };
        let is_enough = |found: &[Object]| parse(found).is_ok_and(|others| is_enough(&others));
        parse(&self.client.list_enough(&Self::query().within(namespace), is_enough).await?)
    }

    /// A user who is confined to a namespace gets only those in it, and the server's refusal to list the rest.
    pub async fn others(&self, is_enough: impl Fn(&[Self]) -> bool) -> Result<(Vec<Self>, Option<anyhow::Error>)> {
        // Most sharing is within a namespace, and a fleet may have many others.
        let near = self.others_in(&self.cluster.namespace, &is_enough).await?;
        if is_enough(&near) {
            return Ok((near, None));
        }
        match self.others_in("", is_enough).await {
            Err(error) if Exit::of(&error) == Exit::Forbidden => Ok((near, Some(error))),
            others => Ok((others?, None)),
        }
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    pub fn id(&self) -> ObjectId {
        ObjectId::new("", "ConfigMap", &self.cluster.namespace, &self.config_map_name(&self.cluster.name))
    }

    pub fn exists(&self) -> bool {
        self.stored.borrow().is_some()
    }

    pub fn inventory(&self) -> Ref<'_, Inventory> {
        self.inventory.borrow()
    }

    pub fn edit_inventory(&self, change: impl FnOnce(&mut Inventory)) {
        change(&mut self.inventory.borrow_mut());
    }

    /// Changes the details, and with them what counts as the owner's mark.
    pub fn edit_details(&mut self, change: impl FnOnce(&mut T)) {
        change(&mut self.details);
        self.inventory.get_mut().owner = self.details.owner(&self.cluster);
    }

    pub fn ids(&self) -> BTreeSet<ObjectId> {
        self.inventory().entries.keys().cloned().collect()
    }

    /// The adopted objects that other clusters have too, with the same content.
    pub fn shared(&self) -> BTreeSet<ObjectId> {
        self.shared.borrow().clone()
    }

    pub fn owns(&self, live: &Object) -> bool {
        self.inventory().owns(live)
    }

    fn to_config_map(&self) -> Result<Object> {
        let document = Document {
            format_version: if self.details.needs_format_3() { 3 } else { 2 },
            record_uid: self.stored.borrow().as_ref().map(|stored| stored.uid().into()),
            cluster: Some(self.cluster.clone()),
            objects: self.inventory().entries.values().cloned().collect(),
            borrowed: self.inventory().borrowed.clone(),
            details: &self.details,
        };
        let mut config_map = Object::new("v1", "ConfigMap", &self.cluster.namespace, &self.id().name);
        config_map.set_label(T::LABEL, &self.cluster.name);
        config_map.set_label(capi::CLUSTER_NAME, &self.cluster.name);
        config_map.set_label(capi::MOVE, "");
        storing::write(&mut config_map, T::KEY, &serde_json::to_string(&document)?)?;
        Ok(config_map)
    }

    pub fn is_saved(&self) -> Result<bool> {
        let wanted = self.to_config_map()?;
        Ok(self.stored.borrow().as_ref().is_some_and(|stored| storing::content(stored) == storing::content(&wanted)))
    }

    /// Whether another run has stored its own since this one was read.
    pub async fn is_outdated(&self) -> Result<bool> {
        let live = self.client.get(&self.id()).await?;
        Ok(live.as_ref().map(storing::content) != self.stored.borrow().as_ref().map(storing::content))
    }

    pub async fn save(&self) -> Result<()> {
        let _turn = self.saving.lock().await;
        if !self.is_saved()? {
            let mut config_map = self.to_config_map()?;
            let uid = self.client.apply(&config_map).await?.uid().to_owned();
            config_map.set(&["metadata", "uid"], uid);
            self.stored.replace(Some(config_map));
        }
        Ok(())
    }

    /// The deletion of the record itself, if it is stored.
    pub fn deletion(&self, reason: &str) -> Option<Deletion> {
        self.stored.borrow().as_ref().map(|stored| Deletion::of(stored, reason))
    }

    /// Lists the wanted objects, each given with the live one of its name, and returns the conflicts. It writes nothing.
    ///
    /// `may_take` picks the objects that the caller knows to be this owner's for the taking.
    pub async fn adopt(
        &self,
        wanted: &[(&Object, Option<&Object>)],
        may_take: impl Fn(&Object) -> bool,
    ) -> Result<Vec<String>> {
        let may_be_shared = |(object, live): &&(&Object, Option<&Object>)| {
            let is_settled =
                live.is_none_or(|live| self.owns(live) && Client::update_for(object, Some(live)).is_none());
            !is_settled && object.label(capi::CLUSTER_NAME) != Some(&self.cluster.name)
        };
        let doubtful = Vec::from_iter(wanted.iter().filter(may_be_shared).filter_map(|(_, live)| *live));
        let mut others = Vec::new();
        if matches!(self.inventory().owner, Owner::Cluster(_)) && !doubtful.is_empty() {
            let own_all = |others: &[Self]| doubtful.iter().all(|live| others.iter().any(|other| other.owns(live)));
            others.extend(self.others(own_all).await?.0.into_iter().map(|other| other.inventory.into_inner()));
        }
        let mut inventory = self.inventory.borrow_mut();
        let mut conflicts = Vec::new();
        for (object, live) in wanted {
            let id = object.id();
            let unfree = live.filter(|live| !may_take(live));
            match unfree.map_or(Claim::Ours, |live| inventory.claim(object, live, &others)) {
                Claim::Ours => inventory.list(&id, *live),
                Claim::Shared => {
                    inventory.list(&id, *live);
                    self.shared.borrow_mut().insert(id);
                }
                // An entry with another UID stays, so that a copy which bears our mark is never taken for ours.
                Claim::Borrowed => drop(inventory.borrowed.insert(id)),
                Claim::Conflict(conflict) => conflicts.push(conflict),
            }
            inventory.note_secret_fields(object);
        }
        Ok(conflicts)
    }

    /// Brings adopted objects in line, in dependency order. The record is stored before and after.
    pub async fn apply<'a>(&self, client: &Client, objects: impl IntoIterator<Item = &'a Object>) -> Result<Effect> {
        let objects = Vec::from_iter(objects);
        self.save().await?;
        let change = client.in_order(objects.iter().copied(), |object| self.apply_one(client, object)).await?;
        self.save().await?;
        client.until_established(objects.into_iter().filter(|object| object.is_crd())).await?;
        Ok(change)
    }

    async fn apply_one(&self, client: &Client, object: &Object) -> Result<Effect> {
        let id = object.id();
        for attempt in 0..MOST_TRIES {
            let adopted = self.inventory().entries.get(&id).map(|entry| entry.uid.clone());
            // What the plan found missing needs no second look, as the write fails over any object that has come since.
            let is_new = attempt == 0 && adopted == Some(None) && !id.is_namespace_or_crd();
            let live = if is_new { None } else { client.get_like(object).await? };
            // Somebody may have created or deleted it since the plan was made.
            if adopted != Some(live.as_ref().map(|live| live.uid().to_owned())) {
                let conflicts = self.adopt(&[(object, live.as_ref())], |_| false).await?;
                Exit::Invalid.fail_if_any("an object has changed hands meanwhile", &conflicts)?;
                self.save().await?;
            }
            let is_borrowed = self.inventory().borrowed.contains(&id);
            if is_borrowed || live.is_some() && self.shared.borrow().contains(&id) {
                if live.is_some_and(|live| is_borrowed && !super::is_equal(object, &live)) {
                    report::info(format!("leaving {id} as it is, since ctl did not make it"));
                }
                return Ok(Effect::None);
            }
            let Some(mut update) = Client::update_for(object, live.as_ref()) else { return Ok(Effect::None) };
            self.inventory().owner.mark(&mut update);
            // Core's webhooks judge a Cluster and its class by a cached copy of the other, which we may just have written.
            let may_be_stale =
                |error: &ApiError| error.is_denial() && (capi::has_topology(object) || id.kind == "ClusterClass");
            let apply = || client.apply_over(&update, live.as_ref());
            match retry(FOR_A_STALE_CACHE, when(may_be_stale), apply).await {
                Err(error) if error.cause == Cause::Conflict => report::debug(error.to_string()),
                applied => {
                    let applied = applied?;
                    self.edit_inventory(|inventory| inventory.list_applied(object, &applied));
                    return Ok(Effect::between(live.as_ref(), &applied));
                }
            }
        }
        bail!("somebody else keeps changing {id}; run the command again when that has ended")
    }

    /// Keeps out of all output what an object has in the fields that held a secret when it was applied.
    pub fn mark_secret_fields_of(&self, object: &Object) {
        let inventory = self.inventory();
        let pointers = inventory.entries.get(&object.id()).into_iter().flat_map(|entry| &entry.secret_fields);
        pointers.filter_map(|pointer| object.pointer(pointer)).flat_map(secrets::texts_in).for_each(secrets::mark);
    }

    /// Keeps out of all output what the live objects hold of secrets that the file may no longer name.
    pub async fn mark_secret_fields(&self, client: &Client) -> Result<()> {
        let entries =
            Vec::from_iter(self.inventory().entries.values().filter(|it| !it.secret_fields.is_empty()).cloned());
        let live = client.get_all(entries.iter().map(|it| &it.id)).await?;
        live.iter().flatten().for_each(|live| self.mark_secret_fields_of(live));
        Ok(())
    }

    /// The metadata of those of `ids` that exist and are ours. Their entries get the UID, if they lacked it.
    pub async fn owned(&self, client: &Client, ids: impl IntoIterator<Item = &ObjectId>) -> Result<Vec<Object>> {
        let listed = Vec::from_iter(ids.into_iter().filter(|id| self.inventory().entries.contains_key(id)));
        let mut owned = client.existing(listed).await?;
        owned.retain(|live| self.owns(live));
        self.edit_inventory(|inventory| owned.iter().for_each(|live| inventory.list(&live.id(), Some(live))));
        Ok(owned)
    }

    /// Carries out those of the planned deletions whose objects are still ours and that `may_go` lets go.
    pub async fn prune(
        &self,
        client: &Client,
        planned: &[Deletion],
        may_go: impl Fn(&Object) -> bool,
        until: Until,
    ) -> Result<Effect> {
        let ids = BTreeSet::from_iter(planned.iter().filter_map(|deletion| deletion.object.as_ref()));
        let mut owned = self.owned(client, ids).await?;
        let planned = Planned::from_iter(planned);
        owned.retain(|live| may_go(live) && planned.has(live));
        let deletions = Vec::from_iter(owned.iter().map(|live| Deletion::of(live, "")));
        super::prune(client, &deletions, until).await
    }
}
