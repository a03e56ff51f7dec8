//! What the next revision, or the mending of drift, would change. It writes nothing.

use std::collections::BTreeMap;

use anyhow::Result;
use futures::future::try_join_all;

use super::{Live, drift, hooks, release::Release};
use crate::{
    addons::{AddonRecord, checksums},
    inventory::{ADDON_MARK, ReleaseId},
    k8s::{ApiError, Client, Difference, Reason},
    manifest::{Object, ObjectId},
};

/// Without what only says whose it is.
fn unmarked(object: &Object) -> Object {
    let mut object = checksums::without_baseline(object);
    object.remove_annotation(ADDON_MARK);
    ReleaseId::unmark(&mut object);
    if object["metadata"]["labels"].as_object().is_some_and(serde_json::Map::is_empty) {
        object.remove_metadata("labels");
    }
    object
}

impl Release<'_> {
    /// The objects that Helm writes, with their checksums. `own` are the add-on's others.
    pub(super) async fn stamped(
        &self,
        client: &Client,
        record: &AddonRecord,
        own: &[Object],
        live: &Live,
    ) -> Result<Vec<Object>> {
        let mut objects = self.rendering.objects.clone();
        objects.retain(|object| !record.inventory().borrowed.contains(&object.id()));
        let coming = checksums::Coming::from_iter(own.iter().chain(&self.rendering.objects));
        let latest = self.history.latest.iter().flat_map(|latest| &latest.rendering.objects);
        let latest = BTreeMap::from_iter(latest.map(|object| (object.id(), object)));
        let stamp = async |object: &mut Object| {
            let id = object.id();
            checksums::stamp_released(client, object, &coming, live.get(&id), latest.get(&id).copied()).await
        };
        try_join_all(objects.iter_mut().map(stamp)).await?;
        Ok(objects)
    }

    /// The objects of the revision that Helm upgrades from.
    pub(super) fn current_objects(&self) -> BTreeMap<ObjectId, &Object> {
        let current = self.history.current().into_iter().flat_map(|current| &current.rendering.objects);
        current.map(|object| (object.id(), object)).collect()
    }

    /// Why server-side apply would refuse one of the objects or hooks, if it would.
    pub(super) async fn refusal(&self, client: &Client, objects: &[Object]) -> Result<Option<ApiError>> {
        let current = self.current_objects();
        // A CRD costs the server much, and is never refused for how it is applied.
        let is_doubtful = |object: &&Object| !object.is_crd() && current.get(&object.id()) != Some(object);
        let ask = async |object: &Object| {
            let refusal = client.preview_as_helm(object, self.live.get(&object.id())).await?.refusal;
            anyhow::Ok(refusal)
        };
        // A hook is created anew, so the one that exists must not count.
        let ask_for_hook = async |hook: &Object| {
            let mut unseen = hook.clone();
            unseen.rename("ctl-dry-run");
            let refusal = client.preview_as_helm(&unseen, None).await?.refusal;
            anyhow::Ok(refusal.filter(|refusal| refusal.reason == Reason::UnknownField))
        };
        let (of_objects, of_hooks) = tokio::try_join!(
            try_join_all(objects.iter().filter(is_doubtful).map(ask)),
            try_join_all(self.due_hooks().filter(|hook| !hook.is_crd()).map(ask_for_hook)),
        )?;
        Ok(of_objects.into_iter().chain(of_hooks).flatten().next())
    }

    pub async fn differences(&self, client: &Client, record: &AddonRecord, own: &[Object]) -> Result<Vec<Difference>> {
        if !self.is_due {
            // Only the record knows what a stored manifest has made of a secret.
            self.rendering.objects.iter().for_each(|object| record.mark_secret_fields_of(object));
        }
        let objects = self.stamped(client, record, own, &self.live).await?;
        if !self.is_due {
            return Ok(drift::drifted(client, &objects, &self.live).await?.into_iter().map(|(_, it)| it).collect());
        }
        let current = self.current_objects();
        let compare = async |object: &Object| {
            let id = object.id();
            let Some(live) = self.live.get(&id) else { return Difference::between(None, Some(&unmarked(object))) };
            let mut after = client.preview_as_helm(object, Some(live)).await?.after;
            if let Some(old) = current.get(&id)
                && self.may_leave_fields(object)
            {
                drift::remove_dropped(after.value_mut(), old, object);
            }
            Difference::between(Some(&unmarked(live)), Some(&unmarked(&after)))
        };
        let mut differences = Vec::from_iter(try_join_all(objects.iter().map(compare)).await?.into_iter().flatten());

        let is_made = |hook: &&Object| !(hooks::holds_data(hook) && self.live.contains_key(&hook.id()));
        let revision = self.history.next_secret();
        for created in self.due_hooks().filter(is_made).chain([&revision]) {
            differences.extend(Difference::between(None, Some(&unmarked(created)))?);
        }
        Ok(differences)
    }

    /// Whether the server's preview keeps fields that the revision removes.
    fn may_leave_fields(&self, object: &Object) -> bool {
        self.history.current().is_some_and(|current| !current.is_server_side) || object.is("", "Secret")
    }
}
