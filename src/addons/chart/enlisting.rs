//! Lists in an add-on's record what Helm has made for its release without `ctl`.

use std::collections::BTreeMap;

use anyhow::Result;
use futures::future::try_join_all;

use super::{history::History, hooks};
use crate::{
    addons::AddonRecord,
    inventory::ADDON_MARK,
    k8s::Client,
    manifest::{Object, ObjectId},
};

/// The metadata of the objects that a revision names and that bear Helm's marks.
#[derive(Default)]
pub struct Enlisted(BTreeMap<ObjectId, Object>);

impl Enlisted {
    /// It writes nothing, not even the record.
    pub async fn find(client: &Client, history: &History, record: &AddonRecord) -> Result<Self> {
        let mut named = Vec::new();
        for revision in history.in_use() {
            // `helm test` replaces a hook without a new revision.
            named.extend(revision.rendering.hooks.iter().map(|hook| (hook.id(), true)));
            let objects = revision.rendering.objects.iter().filter(|_| !revision.is_made_by_ctl());
            named.extend(objects.map(|object| (object.id(), false)));
        }
        let live = try_join_all(named.iter().map(|(id, _)| client.get_metadata(id))).await?;

        let mut enlisted = Self::default();
        for ((id, is_hook), live) in named.into_iter().zip(live) {
            let Some(live) = live.filter(|live| !record.owns(live)) else { continue };
            // Helm puts no mark of its own on a hook.
            let is_helms = if is_hook { hooks::is_hook(&live) } else { history.id.has_marked(&live) };
            if is_helms && (live.annotation(ADDON_MARK).is_none() || record.inventory().owner.has_marked(&live)) {
                record.edit_inventory(|inventory| inventory.list(&id, Some(&live)));
                enlisted.0.insert(id, live);
            }
        }
        Ok(enlisted)
    }

    pub fn has(&self, live: &Object) -> bool {
        self.0.get(&live.id()).is_some_and(|enlisted| enlisted.uid() == live.uid())
    }

    /// Those that the record cannot prove to be the add-on's until they have its mark.
    pub fn unmarked(&self, record: &AddonRecord) -> Vec<&Object> {
        self.0.values().filter(|live| !record.inventory().owner.has_marked(live)).collect()
    }

    pub async fn mark(&self, client: &Client, record: &AddonRecord) -> Result<()> {
        for live in self.unmarked(record) {
            let mut patch = Object::from(serde_json::json!({"metadata": {"uid": live.uid()}}));
            record.inventory().owner.mark(&mut patch);
            client.patch(&live.id(), &patch).await?;
        }
        Ok(())
    }
}
