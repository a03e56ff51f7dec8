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
            let has_run =
                |hook: &&Object| revision.started_hooks.contains(hook.name()) || hooks::is_for(hook, "install");
            named.extend(revision.rendering.hooks.iter().filter(has_run));
            if !revision.is_made_by_ctl() {
                named.extend(&revision.rendering.objects);
            }
        }
        let live = try_join_all(named.iter().map(async |object| client.get_metadata(&object.id()).await)).await?;

        let mut enlisted = Self::default();
        for (stored, live) in named.into_iter().zip(live) {
            let Some(live) = live.filter(|live| !record.owns(live)) else { continue };
            let mark = live.annotation(ADDON_MARK);
            let is_its = match hooks::is_hook(stored) {
                // Helm puts no mark of its own on a hook.
                true => hooks::is_hook(&live) && (mark.is_some() || stored.annotation(ADDON_MARK).is_none()),
                false => history.id.has_marked(&live),
            };
            if is_its && (mark.is_none() || record.inventory().owner.has_marked(&live)) {
                record.edit_inventory(|inventory| inventory.list(&live.id(), Some(&live)));
                enlisted.0.insert(live.id(), live);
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
