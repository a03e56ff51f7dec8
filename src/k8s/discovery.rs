//! Which URL serves a kind. Only the groups in use are asked about, so a broken aggregated API is no obstacle.
//!
//! kube's discovery is not used: it sends through kube's own client, and so past our retries, limits and typed errors,
//! and it cannot take a new CRD's word for a kind that the server has yet to list.

use std::sync::Arc;

use k8s_openapi::kube_aggregator::pkg::apis::apiregistration::v1::APIService;
use serde_json::Value;

use super::{
    ApiError, Cause, Client,
    request::Request,
    resource::{Resource, root},
};
use crate::{
    manifest::{Object, group_of},
    report::locked,
};

fn not_served(scope: &str, kind: &str) -> ApiError {
    ApiError::new(Cause::NotServed, &format!("find {kind}"), format!("the cluster does not serve it in {scope}"))
}

fn list<'a>(document: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    document[key].as_array().into_iter().flatten()
}

impl Client {
    pub async fn resource(&self, api_version: &str, kind: &str) -> Result<Resource, ApiError> {
        let key = (api_version.to_owned(), kind.to_owned());
        if let Some(known) = locked(&self.catalog().resources).get(&key) {
            return Ok(known.clone());
        }
        let found = self.resources(api_version).await?.into_iter().find(|resource| resource.kind == kind);
        let found = found.ok_or_else(|| not_served(api_version, kind))?;
        locked(&self.catalog().resources).insert(key, found.clone());
        Ok(found)
    }

    /// The kind in the first version of its group that has it, in the server's order of preference.
    pub async fn preferred_resource(&self, group: &str, kind: &str) -> Result<Resource, ApiError> {
        if group.is_empty() {
            return self.resource("v1", kind).await;
        }
        if let Some(known) = locked(&self.catalog().resources).get(&(group.to_owned(), kind.to_owned())) {
            return Ok(known.clone());
        }
        let document = self.discover(format!("/apis/{group}")).await?;
        let versions = std::iter::once(&document["preferredVersion"]).chain(list(&document, "versions"));
        let versions: Vec<&str> = versions.filter_map(|version| version["groupVersion"].as_str()).collect();
        for api_version in versions {
            match self.resource(api_version, kind).await {
                Err(error) if error.cause == Cause::NotServed => {}
                outcome => return outcome,
            }
        }
        Err(not_served(group, kind))
    }

    async fn resources(&self, api_version: &str) -> Result<Vec<Resource>, ApiError> {
        let document = self.discover(root(api_version)).await?;
        let resources = list(&document, "resources").filter_map(|entry| {
            Some(Resource {
                api_version: api_version.into(),
                kind: entry["kind"].as_str()?.into(),
                plural: entry["name"].as_str().filter(|name| !name.contains('/'))?.into(),
                namespaced: entry["namespaced"].as_bool()?,
                is_stored: ["list", "delete"].iter().all(|wanted| list(entry, "verbs").any(|verb| verb == wanted)),
            })
        });
        Ok(resources.collect())
    }

    pub async fn rediscover(&self, api_version: &str) -> Result<Vec<Resource>, ApiError> {
        locked(&self.catalog().documents).remove(&root(api_version));
        self.resources(api_version).await
    }

    /// Forgets which kinds of a group were missing, for a wait on somebody else's installation.
    pub fn forget(&self, group: &str) {
        locked(&self.catalog().documents).retain(|path, _| !path.contains(group));
    }

    pub(super) async fn resource_for(&self, query: &super::Query) -> Result<Resource, ApiError> {
        match &query.api_version {
            Some(api_version) => self.resource(api_version, &query.kind).await,
            None => self.preferred_resource(&query.group, &query.kind).await,
        }
    }

    /// Every kind of this server's own, in each group that `wanted` takes. Endpoints only follow Services.
    pub async fn listable(&self, wanted: impl Fn(&str) -> bool) -> Result<Vec<Resource>, ApiError> {
        let aggregated = self.aggregated_apis().await?;
        let is_own = |group: &str| aggregated.iter().all(|(aggregated, _)| aggregated != group);
        let mut kinds = self.stored_kinds(|group| wanted(group) && is_own(group)).await?;
        kinds.retain(|resource| resource.kind != "Endpoints");
        Ok(kinds)
    }

    /// Every kind that deleting a namespace would take along.
    pub async fn namespace_contents(&self) -> Result<Vec<Resource>, ApiError> {
        if let Some((group, _)) = self.aggregated_apis().await?.iter().find(|(_, is_available)| !is_available) {
            return Err(ApiError::new(Cause::Other, &format!("discover {group}"), "its APIService is not available"));
        }
        // A kind may have been installed since this run last asked.
        locked(&self.catalog().documents).clear();
        Ok(self.stored_kinds(|_| true).await?.into_iter().filter(|resource| resource.namespaced).collect())
    }

    /// Whether this was the kind of a CRD that no longer exists.
    pub async fn has_lost(&self, kind: &Resource) -> Result<bool, ApiError> {
        let crd = crate::manifest::ObjectId::crd(&format!("{}.{}", kind.plural, kind.group()));
        Ok(!self.is_aggregated(kind.group()).await? && self.get_metadata(&crd).await?.is_none())
    }

    async fn is_aggregated(&self, group: &str) -> Result<bool, ApiError> {
        Ok(self.aggregated_apis().await?.iter().any(|(aggregated, _)| aggregated == group))
    }

    /// The groups that another server answers for, each with whether it does.
    async fn aggregated_apis(&self) -> Result<Vec<(String, bool)>, ApiError> {
        let services = self.list(&super::Query::all("apiregistration.k8s.io", "APIService")).await?;
        let state = |service: &Object| {
            let spec = service.parse::<APIService>().ok()?.spec.filter(|spec| spec.service.is_some())?;
            let available = crate::manifest::status::condition(service, "Available");
            Some((spec.group?, available.is_some_and(|condition| condition.is_true())))
        };
        Ok(services.iter().filter_map(state).collect())
    }

    /// Each kind once, in the most preferred version that has it. A group's versions need not have the same kinds.
    async fn stored_kinds(&self, wanted: impl Fn(&str) -> bool) -> Result<Vec<Resource>, ApiError> {
        let groups = self.discover("/apis".into()).await?;
        let versions = list(&groups, "groups").flat_map(|group| list(group, "versions"));
        let versions = std::iter::once("v1").chain(versions.filter_map(|version| version["groupVersion"].as_str()));
        let chosen = versions.filter(|version| wanted(group_of(version)));
        let mut kinds = futures::future::try_join_all(chosen.map(|version| self.resources(version))).await?.concat();
        let mut known = std::collections::HashSet::new();
        kinds.retain(|resource| resource.is_stored && resource.kind != "Event");
        kinds.retain(|resource| known.insert((resource.group().to_owned(), resource.kind.clone())));
        Ok(kinds)
    }

    /// Takes a new CRD's word for its kind, since discovery lags behind it.
    pub(super) fn learn(&self, crd: &Object) {
        let crd = crd.crd();
        for version in crd.versions.iter().filter(|version| version.served) {
            let resource = Resource {
                api_version: format!("{}/{}", crd.group, version.name),
                kind: crd.names.kind.clone(),
                plural: crd.names.plural.clone(),
                namespaced: crd.is_namespaced(),
                is_stored: true,
            };
            self.catalog().add(resource, version.storage);
        }
        self.forget(&crd.group);
    }

    /// A group or version that does not exist reads as an empty document.
    async fn discover(&self, path: String) -> Result<Arc<Value>, ApiError> {
        let slot = locked(&self.catalog().documents).entry(path.clone()).or_default().clone();
        let mut slot = slot.lock().await;
        if let Some(document) = &*slot {
            return Ok(document.clone());
        }
        let document = match self.send(&Request::discover(path)).await {
            Err(error) if error.cause == Cause::NotFound => Value::Null,
            outcome => outcome?,
        };
        Ok(slot.insert(Arc::new(document)).clone())
    }
}
