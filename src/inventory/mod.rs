//! What is ours. An object is ours if a record lists it with its UID; a name proves nothing.
//!
//! An object is listed before it is created and gets its UID after, and its owner's mark covers the time between.

mod emptiness;
mod owner;
mod prune;
mod record;
mod storing;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub use self::{
    emptiness::is_empty,
    owner::{ADDON_MARK, CLUSTER_MARK, CONTROL_PLANE_LABEL, CREATED, Owner, PLANE_LABEL, PROVIDER_LABEL, ReleaseId},
    prune::{Until, blocker, prune, prune_one, remove_empty, wait_for_namespace_or_crd},
    record::{Details, Record},
    storing::fits_in_a_record,
};
use crate::{
    k8s::{Client, FINGERPRINT},
    manifest::{Object, ObjectId},
    secrets,
};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    #[serde(flatten)]
    pub id: ObjectId,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uid: Option<String>,
    /// From format 1, or from a record that was moved or restored. Its object may have no mark of this owner's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    inherited: bool,
    /// For an add-on, a hash of which fields are ours. Whoever changes one takes it from us, so this shows drift.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fields: Option<String>,
    /// The JSON pointers to what holds a secret, which stays hidden after the file has dropped that.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    secret_fields: BTreeSet<String>,
}

#[derive(Clone)]
pub struct Inventory {
    pub owner: Owner,
    pub entries: BTreeMap<ObjectId, Entry>,
    /// Somebody else's, which already said what we want. They are used, and never written or deleted.
    pub borrowed: BTreeSet<ObjectId>,
    /// What is borrowed if it is somebody else's, whatever it says. Not stored.
    pub optional: BTreeSet<ObjectId>,
}

/// What an owner may do with an existing object that it wants.
#[derive(Debug, PartialEq, Eq)]
pub enum Claim {
    Ours,
    /// Another cluster has it with the same content. It goes with the last of them.
    Shared,
    Borrowed,
    Conflict(String),
}

impl Inventory {
    pub fn new(owner: Owner) -> Self {
        Self { owner, entries: BTreeMap::new(), borrowed: BTreeSet::new(), optional: BTreeSet::new() }
    }

    pub fn uses(&self, id: &ObjectId) -> bool {
        self.entries.contains_key(id) || self.borrowed.contains(id)
    }

    pub fn owns(&self, live: &Object) -> bool {
        let Some(entry) = self.entries.get(&live.id()) else { return false };
        let is_marked = self.owner.has_marked(live);
        let is_cluster = matches!(self.owner, Owner::Cluster(_));
        let is_proven = match &entry.uid {
            // What clusters share has the mark of only one of them.
            Some(uid) => uid == live.uid() && (is_marked || is_cluster),
            None => is_marked || entry.inherited && is_cluster && was_applied_for_a_cluster(live),
        };
        is_proven || is_handed_over(live)
    }

    /// `others` are the inventories that may share the object.
    pub fn claim(&self, wanted: &Object, live: &Object, others: &[Self]) -> Claim {
        let is_equal = || is_equal(wanted, live);
        let has_another_uid = self.entries.get(&live.id()).is_some_and(|entry| entry.uid.is_some());
        let is_marked = self.owner.has_marked(live);
        match others.iter().find(|other| other.owns(live)) {
            Some(_) if is_equal() || live.is("", "Namespace") => Claim::Shared,
            Some(other) => Claim::Conflict(format!(
                "{} is used by {}, with other content; give yours another name, or edit it by hand to suit both",
                live.id(),
                other.owner
            )),
            None if self.owns(live) || is_handed_over(live) || is_marked && !has_another_uid => Claim::Ours,
            None if matches!(&self.owner, Owner::Cluster(cluster) if is_namespace_of(cluster, live)) => Claim::Ours,
            // Many owners put objects into one namespace.
            None if live.is("", "Namespace") => Claim::Borrowed,
            None if self.optional.contains(&live.id()) => Claim::Borrowed,
            // Two releases of one chart would each seem whole, and one would have no pod.
            None if !is_marked && ReleaseId::of(wanted).is_some() && ReleaseId::of(live).is_some() => {
                Claim::Conflict(self.conflict(live))
            }
            // Another add-on would delete it without a look at who else needs it.
            None if is_equal() && (is_marked || live.annotation(ADDON_MARK).is_none()) => Claim::Borrowed,
            None => Claim::Conflict(self.conflict(live)),
        }
    }

    /// Says why an object may not be overwritten, and what to do about it.
    pub fn conflict(&self, live: &Object) -> String {
        let whose = match holder_of(live) {
            _ if self.owner.has_marked(live) => "not the one that ctl made".into(),
            Some(holder) => format!("of {holder}"),
            None => "somebody else's".into(),
        };
        conflict(live, &whose)
    }

    /// Without a live object, it is one that is about to be created.
    pub fn list(&mut self, id: &ObjectId, live: Option<&Object>) {
        let earlier = self.entries.remove(id).map(|entry| (entry.fields, entry.secret_fields));
        let (fields, secret_fields) = earlier.unwrap_or_default();
        let uid = live.map(|live| live.uid().to_owned());
        self.entries.insert(id.clone(), Entry { id: id.clone(), uid, inherited: false, fields, secret_fields });
        self.borrowed.remove(id);
    }

    /// Adds the fields in which `wanted` has a secret. Those of a Secret are never shown anyway.
    fn note_secret_fields(&mut self, wanted: &Object) {
        let entry =
            if !wanted.is("", "Secret") && !wanted.is_crd() { self.entries.get_mut(&wanted.id()) } else { None };
        let Some(entry) = entry else { return };
        entry.secret_fields.extend(secrets::fields_in(wanted));
    }

    /// `applied` is the server's answer, which has only metadata.
    pub fn list_applied(&mut self, wanted: &Object, applied: &Object) {
        self.list(&wanted.id(), Some(applied));
        self.entries.entry(wanted.id()).and_modify(|entry| entry.secret_fields.clear());
        self.note_secret_fields(wanted);
    }

    pub fn retain(&mut self, stays: impl Fn(&ObjectId) -> bool) {
        self.entries.retain(|id, _| stays(id));
        self.borrowed.retain(stays);
    }
}

/// The add-on or the Helm release whose mark an object has.
fn holder_of(live: &Object) -> Option<String> {
    let addon = live.annotation(ADDON_MARK).map(|addon| format!("add-on {addon}"));
    addon.or_else(|| ReleaseId::of(live).map(|release| release.to_string()))
}

fn conflict(live: &Object, whose: &str) -> String {
    format!("{} is {whose}; delete it, or hand it over with the annotation {}={}", live.id(), owner::ADOPT, live.uid())
}

/// For owners whose label is their record: what applying `wanted` would overwrite that `is_marked` does not pick.
pub async fn conflicts<'a>(
    client: &Client,
    wanted: impl IntoIterator<Item = &'a Object>,
    is_marked: impl Fn(&Object) -> bool,
) -> anyhow::Result<Vec<String>> {
    // Many owners put objects into one namespace.
    let ids = Vec::from_iter(wanted.into_iter().map(Object::id).filter(|id| !id.is("", "Namespace")));
    let live = client.existing(&ids).await?;
    let foreign = live.iter().filter(|live| !is_marked(live) && !is_handed_over(live));
    Ok(foreign.map(|live| conflict(live, "somebody else's")).collect())
}

/// A cluster's namespace. It is marked in the same write, as the record cannot exist before it.
pub fn new_namespace(name: &str) -> Object {
    let mut namespace = Object::new("v1", "Namespace", "", name);
    namespace.set_annotation(CREATED, "true");
    namespace
}

/// Whether this is the cluster's namespace, and `ctl` made it.
pub fn is_namespace_of(cluster: &ObjectId, live: &Object) -> bool {
    live.id() == ObjectId::namespace(&cluster.namespace) && live.annotation(CREATED).is_some()
}

/// Whether the live object says all that the wanted one does, whoever made it.
fn is_equal(wanted: &Object, live: &Object) -> bool {
    let mut content = wanted.clone();
    content.remove_annotation(ADDON_MARK);
    ReleaseId::unmark(&mut content);
    Client::is_satisfied(&content, live)
}

fn is_handed_over(live: &Object) -> bool {
    live.annotation(owner::ADOPT) == Some(live.uid())
}

fn was_applied_for_a_cluster(live: &Object) -> bool {
    live.annotation(FINGERPRINT).is_some() && live.annotation(ADDON_MARK).is_none()
}
