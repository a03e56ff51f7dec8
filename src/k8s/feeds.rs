//! Watches that a fleet's clusters share: one for each kind, whatever the number of views.
//!
//! A feed keeps no objects. Each view makes its own list, and so sees its own writes, and takes later events from the feed.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use tokio::sync::broadcast::{self, Receiver, WeakSender};

use super::{
    ApiError, Cause, Client, Query,
    events::{Feeds, Update},
    objects::Tries,
    resource::Resource,
};
use crate::{manifest::Object, report::locked};

const LIFETIME: Duration = Duration::from_secs(60);
/// A view that falls further behind lists again.
const BACKLOG: usize = 1024;

/// Those of the whole cluster are many, large and none of our business, so their feed has only metadata.
fn is_bulky(resource: &Resource) -> bool {
    ["Secret", "ConfigMap", crate::manifest::CRD].contains(&resource.kind.as_str())
}

fn is_newer(object: &Object, listed: &str) -> bool {
    let versions = object.resource_version().parse::<u64>().ok().zip(listed.parse::<u64>().ok());
    versions.is_none_or(|(own, listed)| own > listed)
}

impl Feeds {
    /// Returns when the feed ends, as a watch of the view's own would.
    pub async fn list_then_follow(
        &self,
        client: &Client,
        query: &Query,
        send: &impl Fn(Update),
    ) -> Result<(), ApiError> {
        let resource = client.resource_for(query).await?;
        let is_wide = !locked(&self.confined).contains(&resource.kind);
        let scope = resource.query().within(if is_wide { "" } else { &query.namespace });
        let scope = if is_bulky(&resource) { scope.metadata_only() } else { scope };
        let outcome = async {
            // Joined first, so that the feed began no later than the list.
            let mut events = self.join(client, &resource, scope).await?;
            let (objects, listed) = client.list_pages(query, &resource, Tries::Once).await?;
            let mut known = BTreeSet::from_iter(objects.iter().map(Object::id));
            send(Update::Listed(objects));
            while let Ok(event) = events.recv().await {
                match &*event {
                    Update::Changed(object) | Update::Deleted(object) if !is_newer(object, &listed) => {}
                    Update::Changed(object) if query.matches(object) => {
                        known.insert(object.id());
                        let whole =
                            if is_bulky(&resource) { client.get_like(object).await? } else { Some(object.clone()) };
                        whole.into_iter().map(Update::Changed).for_each(send);
                    }
                    Update::Changed(object) | Update::Deleted(object) if known.remove(&object.id()) => {
                        send(Update::Deleted(object.clone()));
                    }
                    Update::Failed(error) => return Err(error.clone()),
                    _ => {}
                }
            }
            Ok(())
        };
        match outcome.await {
            Err(error) if error.cause == Cause::Access && is_wide => {
                locked(&self.confined).insert(resource.kind.clone());
                Ok(())
            }
            outcome => outcome,
        }
    }

    async fn join(
        &self,
        client: &Client,
        resource: &Resource,
        scope: Query,
    ) -> Result<Receiver<Arc<Update>>, ApiError> {
        let slot = locked(&self.slots).entry(scope.clone()).or_default().clone();
        let mut slot = slot.lock().await;
        if let Some(sender) = slot.as_ref().and_then(WeakSender::upgrade) {
            return Ok(sender.subscribe());
        }
        let first = client.send_once(&scope.clone().metadata_only().request("list", resource, "limit=1")).await?;
        let version = first["metadata"]["resourceVersion"].as_str().unwrap_or_default().to_owned();
        let (sender, events) = broadcast::channel(BACKLOG);
        let client = client.with_own_queue();
        let resource = resource.clone();
        *slot = Some(sender.downgrade());
        tokio::spawn(async move {
            let send = |update| drop(sender.send(Arc::new(update)));
            if let Err(error) = client.watch(&scope, &resource, &version, LIFETIME, &send).await {
                send(Update::Failed(error));
            }
        });
        Ok(events)
    }
}
