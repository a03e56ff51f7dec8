//! What a step deletes. The prompt, the dry run, the diff and the JSON all show these, and a run deletes nothing else.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Target;
use crate::{
    k8s::{Client, Difference},
    manifest::{Object, ObjectId},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Deletion {
    pub description: String,
    pub reason: String,
    pub target: Target,
    /// `None` for what is no single object, such as a directory.
    pub object: Option<ObjectId>,
    /// `None` for an object that cannot be read yet.
    pub uid: Option<String>,
    /// If so, it needs the user's yes.
    pub holds_data: bool,
}

impl Deletion {
    pub fn of(live: &Object, reason: &str) -> Self {
        Self { uid: Some(live.uid().into()), ..Self::named(&live.id(), reason) }
    }

    pub fn named(id: &ObjectId, reason: &str) -> Self {
        let condition = if id.is_namespace_or_crd() { ", unless it holds something else" } else { "" };

        Self {
            object: Some(id.clone()),
            holds_data: id.is_namespace_or_crd() || id.is_volume(),
            ..Self::described(format!("{id}{condition}"), reason)
        }
    }

    pub fn described(description: impl Into<String>, reason: &str) -> Self {
        let description = description.into();
        let reason = reason.into();
        Self { description, reason, target: Target::Management, object: None, uid: None, holds_data: false }
    }

    pub fn on(self, target: Target) -> Self {
        Self { target, ..self }
    }

    pub fn with_data(self) -> Self {
        Self { holds_data: true, ..self }
    }

    pub fn noting(self, note: &str) -> Self {
        Self { description: format!("{}, {note}", self.description), ..self }
    }

    pub fn is_namespace_or_crd(&self) -> bool {
        self.object.as_ref().is_some_and(ObjectId::is_namespace_or_crd)
    }

    pub fn is_of(&self, live: &Object) -> bool {
        self.object.as_ref() == Some(&live.id()) && self.uid.as_ref().is_none_or(|uid| uid == live.uid())
    }

    /// As `--diff` shows it, if its object exists.
    pub async fn difference(&self, client: &Client) -> anyhow::Result<Option<Difference>> {
        let Some(id) = &self.object else { return Ok(None) };
        Difference::between(client.get(id).await?.as_ref().filter(|live| self.is_of(live)), None)
    }

    /// Whether somebody who has agreed to this one has agreed to `other`.
    pub fn covers(&self, other: &Self) -> bool {
        let is_same = match self.object {
            Some(_) => self.object == other.object && (self.uid.is_none() || self.uid == other.uid),
            None => self.description == other.description,
        };
        is_same && self.target == other.target
    }
}

/// Deletions by their objects, as an add-on may have thousands.
pub struct Planned<'a>(BTreeMap<&'a ObjectId, Vec<&'a Deletion>>);

impl<'a> FromIterator<&'a Deletion> for Planned<'a> {
    fn from_iter<T: IntoIterator<Item = &'a Deletion>>(deletions: T) -> Self {
        let mut by_object = BTreeMap::<_, Vec<_>>::new();
        for deletion in deletions {
            if let Some(id) = &deletion.object {
                by_object.entry(id).or_default().push(deletion);
            }
        }
        Self(by_object)
    }
}

impl Planned<'_> {
    pub fn has(&self, live: &Object) -> bool {
        self.0.get(&live.id()).into_iter().flatten().any(|deletion| deletion.is_of(live))
    }
}

impl std::fmt::Display for Deletion {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} ({})", self.description, self.reason)
    }
}
