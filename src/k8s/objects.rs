//! Reading, listing, creating, patching and deleting single objects.

use http::Method;
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    ApiError, Cause, Client, Query, Reason,
    client::FOR_A_WEBHOOK,
    request::{JSON, Request},
    resource::{Resource, escape},
};
use crate::{
    manifest::{MergePatch, Object, ObjectId},
    retry::{retry, when},
};

const PAGE: usize = 500;
const FIRST_GLIMPSE: usize = 4;
pub(super) const MERGE_PATCH: &str = "application/merge-patch+json";
pub(super) const MANAGER: &str = "fieldManager=ctl";

/// `Once` is for a caller that has a loop of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tries {
    Once,
    UntilItHeals,
}

/// Whether a deleted object stays until what it owns is gone.
#[derive(Clone, Copy, serde::Serialize)]
pub enum Propagation {
    Background,
    Foreground,
}

/// Reads "there is no such object, or no such kind" as `None`.
fn present<T>(outcome: Result<T, ApiError>) -> Result<Option<T>, ApiError> {
    match outcome {
        Err(error) if matches!(error.cause, Cause::NotFound | Cause::NotServed) => Ok(None),
        outcome => outcome.map(Some),
    }
}

impl Client {
    pub async fn get(&self, id: &ObjectId) -> Result<Option<Object>, ApiError> {
        self.get_as(&Query::one(id), id).await
    }

    /// Spares the transfer of a large object, such as a CRD.
    pub async fn get_metadata(&self, id: &ObjectId) -> Result<Option<Object>, ApiError> {
        self.get_as(&Query::one(id).metadata_only(), id).await
    }

    /// The live counterpart of an object, in the same API version.
    pub async fn get_like(&self, object: &Object) -> Result<Option<Object>, ApiError> {
        let id = object.id();
        self.get_as(&Query::one(&id).at(object.api_version()), &id).await
    }

    /// In the API version that `query` asks for, and with only its metadata if that does.
    pub(super) async fn get_as(&self, query: &Query, id: &ObjectId) -> Result<Option<Object>, ApiError> {
        let read = async {
            let resource = self.resource_for(query).await?;
            let request = Request::read(&resource, id);
            let request = if query.metadata_only { request.for_metadata() } else { request };
            Ok(resource.typed(self.send(&request).await?))
        };
        present(read.await)
    }

    /// A kind that is not served has no objects.
    pub async fn list(&self, query: &Query) -> Result<Vec<Object>, ApiError> {
        let Some(resource) = present(self.resource_for(query).await)? else {
            return Ok(Vec::new());
        };
        let (objects, _) = present(self.list_pages(query, &resource, Tries::UntilItHeals).await)?.unwrap_or_default();
        Ok(objects)
    }

    /// For a question that the first few objects usually settle. It reads ever larger pages until `is_enough`.
    pub async fn list_enough(
        &self,
        query: &Query,
        is_enough: impl Fn(&[Object]) -> bool,
    ) -> Result<Vec<Object>, ApiError> {
        let resource = self.resource_for(query).await?;
        let mut objects = Vec::new();
        let mut limit = FIRST_GLIMPSE;
        let mut token = String::new();
        loop {
            let parameters = format!("limit={limit}&continue={}", escape(&token));
            let page = match self.send(&query.request("list", &resource, &parameters)).await {
                Err(error) if error.cause == Cause::Expired => return self.list(query).await,
                page => Object::from(page?),
            };
            objects.extend(page.items("/items").iter().map(|item| resource.typed(item.clone())));
            (limit, token) = ((limit * 3).min(PAGE), page.text("/metadata/continue").to_owned());
            if token.is_empty() || is_enough(&objects) {
                return Ok(objects);
            }
        }
    }

    /// Reads every object of a kind and keeps none. It asks once, as what cannot be decoded looks like a busy server.
    pub async fn count(&self, resource: &Resource) -> Result<usize, ApiError> {
        let mut count = 0;
        let mut token = String::new();
        loop {
            let parameters = format!("limit={PAGE}&continue={}", escape(&token));
            let page = Object::from(self.send_once(&resource.query().request("list", resource, &parameters)).await?);
            count += page.items("/items").len();
            token = page.text("/metadata/continue").to_owned();
            if token.is_empty() {
                return Ok(count);
            }
        }
    }

    /// Fails where [`Self::list`] would find no such kind or wait for a webhook, so no objects means that there are none.
    pub async fn list_strictly(&self, query: &Query) -> Result<Vec<Object>, ApiError> {
        let resource = self.resource_for(query).await?;
        let listed = match retry(FOR_A_WEBHOOK, when(ApiError::is_webhook_down), || {
            self.list_pages(query, &resource, Tries::Once)
        })
        .await
        {
            Err(error) if error.reason != Reason::WebhookDown && (error.can_heal() || error.is_passing_conflict()) => {
                self.list_pages(query, &resource, Tries::UntilItHeals).await
            }
            listed => listed,
        };
        Ok(listed?.0)
    }

    /// Errs towards yes: a server that cannot convert or serve what it has stored may have something stored.
    pub async fn has_any(&self, query: &Query) -> Result<bool, ApiError> {
        match self.list_strictly(&query.clone().metadata_only()).await {
            Err(error) if error.reason == Reason::WebhookDown || error.cause == Cause::NotServed => Ok(true),
            listed => Ok(!listed?.is_empty()),
        }
    }

    /// The objects, and the resource version to watch from.
    pub(super) async fn list_pages(
        &self,
        query: &Query,
        resource: &Resource,
        tries: Tries,
    ) -> Result<(Vec<Object>, String), ApiError> {
        let mut objects = Vec::new();
        let mut parameters = format!("limit={PAGE}");
        loop {
            let request = query.request("list", resource, &parameters);
            let page = if tries == Tries::Once { self.send_once(&request).await } else { self.send(&request).await };
            let mut page = match page {
                // The token has expired.
                Err(error) if error.cause == Cause::Expired && !objects.is_empty() => {
                    (objects, parameters) = (Vec::new(), format!("limit={PAGE}"));
                    continue;
                }
                page => page?,
            };
            if let Some(Value::Array(items)) = page.get_mut("items").map(Value::take) {
                objects.extend(items.into_iter().map(|item| resource.typed(item)));
            }
            match page["metadata"]["continue"].as_str().filter(|token| !token.is_empty()) {
                Some(token) => parameters = format!("limit={PAGE}&continue={}", escape(token)),
                None => return Ok((objects, page["metadata"]["resourceVersion"].as_str().unwrap_or_default().into())),
            }
        }
    }

    /// Creates an object, or returns the one that is there already. It never overwrites.
    pub async fn create(&self, object: &Object) -> Result<Object, ApiError> {
        let resource = self.resource(object.api_version(), object.kind()).await?;
        let path = format!("{}?{MANAGER}", resource.path(object.namespace(), ""));
        match self.send(&Request::write(format!("create {}", object.id()), Method::POST, path, JSON, object)).await {
            Err(error) if error.cause == Cause::Conflict => {
                Ok(self.send(&Request::read(&resource, &object.id())).await?.into())
            }
            outcome => Ok(outcome?.into()),
        }
    }

    /// Overwrites `live` with `object`, unless it has changed since it was read.
    pub async fn replace(&self, object: &Object, live: &Object) -> Result<Object, ApiError> {
        let path = self.resource(object.api_version(), object.kind()).await?.path(object.namespace(), object.name());
        let mut object = object.clone();
        object.set(&["metadata", "resourceVersion"], live.resource_version());
        let request =
            Request::write(format!("update {}", object.id()), Method::PUT, format!("{path}?{MANAGER}"), JSON, &object);
        let conflict = match self.send(&request).await {
            Err(error) if error.cause == Cause::Conflict => error,
            outcome => return Ok(outcome?.into()),
        };
        // The change may be our own, whose answer was lost.
        let is_ours =
            |now: &Object| now.resource_version() != live.resource_version() && Self::is_satisfied(&object, now);
        self.get_like(&object).await?.filter(is_ours).ok_or(conflict)
    }

    /// Sends a JSON merge patch. An object that is gone is no error.
    pub async fn patch(&self, id: &ObjectId, patch: &impl Serialize) -> Result<(), ApiError> {
        self.merge(id, serde_json::to_value(patch).unwrap_or_default()).await
    }

    async fn merge(&self, id: &ObjectId, patch: Value) -> Result<(), ApiError> {
        let path = self.preferred_resource(&id.group, &id.kind).await?.path(&id.namespace, &id.name);
        let path = format!("{path}?{MANAGER}");
        let request = Request::write(format!("patch {id}"), Method::PATCH, path, MERGE_PATCH, &patch).for_metadata();
        present(self.send(&request).await).map(drop)
    }

    /// Sets one field by a merge patch, and removes it for `None`.
    pub async fn set_field(&self, id: &ObjectId, path: &[&str], value: impl Serialize) -> Result<(), ApiError> {
        self.patch(id, &MergePatch::default().field(path, value)).await
    }

    pub async fn annotate(&self, id: &ObjectId, key: &str, value: impl Serialize) -> Result<(), ApiError> {
        self.set_field(id, &["metadata", "annotations", key], value).await
    }

    /// Asks once. A disruption budget refuses with the code that otherwise means "try again".
    pub async fn evict(&self, pod: &ObjectId) -> Result<(), ApiError> {
        let path = format!("{}/eviction", self.preferred_resource("", "Pod").await?.path(&pod.namespace, &pod.name));
        let eviction = Object::new("policy/v1", "Eviction", &pod.namespace, &pod.name);
        let request = Request::write(format!("evict {pod}"), Method::POST, path, JSON, &eviction);
        present(self.send_once(&request).await).map(drop)
    }

    /// Unless it has changed since it was read.
    pub async fn delete_unchanged(&self, live: &Object) -> Result<(), ApiError> {
        let path = self.resource(live.api_version(), live.kind()).await?.path(live.namespace(), live.name());
        let options = json!({"preconditions": {"resourceVersion": live.resource_version()}});
        let request = Request::write(format!("delete {}", live.id()), Method::DELETE, path, JSON, &options);
        present(self.send(&request).await).map(drop)
    }

    /// Asks for the deletion of this very object, and says whether it was there. Another of its name is spared.
    pub async fn delete_exactly(&self, id: &ObjectId, uid: &str, propagation: Propagation) -> Result<bool, ApiError> {
        let deletion = async {
            let path = self.preferred_resource(&id.group, &id.kind).await?.path(&id.namespace, &id.name);
            let options = json!({"propagationPolicy": propagation, "preconditions": {"uid": uid}});
            let request = Request::write(format!("delete {id}"), Method::DELETE, path, JSON, &options);
            self.send(&request).await
        };
        match present(deletion.await) {
            Err(error) if error.cause == Cause::Conflict => match self.get_metadata(id).await? {
                Some(live) if live.uid() == uid => Err(error),
                _ => Ok(false),
            },
            outcome => Ok(outcome?.is_some()),
        }
    }
}
