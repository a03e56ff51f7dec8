//! Waiting for CRDs, and the objects and versions that they have stored.

use std::{collections::BTreeSet, time::Duration};

use anyhow::Result;
use futures::future::try_join_all;
use http::Method;
use serde_json::json;

use super::{ApiError, Cause, Client, Query, objects::MERGE_PATCH, request::Request};
use crate::{
    manifest::{CRD, CRD_GROUP, MergePatch, Object, ObjectId, status},
    retry::backoff,
};

const QUICK_LOOKS: usize = 6;

impl Query {
    /// The objects of a CRD, in the version that needs no conversion.
    pub fn instances_of(crd: &Object) -> Self {
        Self::all(&crd.crd().group, &crd.crd().names.kind).at(&crd.storage_api_version())
    }
}

impl Client {
    /// For a copy of a cluster, where no webhook runs.
    pub async fn turn_conversion_off(&self, crd: &ObjectId) -> Result<(), ApiError> {
        let patch = MergePatch::default()
            .field(&["spec", "conversion", "strategy"], "None")
            .field(&["spec", "conversion", "webhook"], None::<()>);
        self.patch(crd, &patch).await
    }

    /// Discovery lists a kind only once it is established, and costs far less than reading a large CRD back.
    pub async fn until_established<'a>(&self, crds: impl IntoIterator<Item = &'a Object>) -> Result<()> {
        let mut waiting: Vec<&Object> = crds.into_iter().collect();
        waiting.iter().for_each(|crd| self.learn(crd));
        let mut pause = backoff(Duration::from_millis(10), Duration::from_millis(400));
        for _ in 0..QUICK_LOOKS {
            let versions: BTreeSet<String> = waiting.iter().map(|crd| crd.storage_api_version()).collect();
            let served = try_join_all(versions.iter().map(|version| self.rediscover(version))).await?.concat();
            waiting.retain(|crd| {
                let api_version = crd.storage_api_version();
                let plural = crd.crd().names.plural;
                !served.iter().any(|found| found.api_version == api_version && found.plural == plural)
            });
            if waiting.is_empty() {
                return Ok(());
            }
            tokio::time::sleep(pause()).await;
        }
        try_join_all(waiting.iter().map(|crd| self.watch_until_established(crd.id()))).await.map(drop)
    }

    /// For a group whose provider may have been installed a moment ago. Without the right to list CRDs, it waits for none.
    pub async fn until_group_is_established(&self, group: &str) -> Result<()> {
        let crds = match self.list(&Query::all(CRD_GROUP, CRD).metadata_only()).await {
            Err(error) if error.cause == Cause::Access => return Ok(()),
            listed => listed?,
        };
        let of_group = crds.iter().filter(|crd| crd.name().split_once('.').is_some_and(|(_, own)| own == group));
        let ids = Vec::from_iter(of_group.filter(|crd| !crd.is_deleting()).map(Object::id));
        let crds = try_join_all(ids.iter().map(|id| self.get(id))).await?;
        self.until_established(crds.iter().flatten()).await
    }

    async fn watch_until_established(&self, id: ObjectId) -> Result<()> {
        let mut view = self.view([Query::one(&id)]);
        view.until(|seen| {
            let condition = |kind| seen.get(&id).and_then(|crd| status::condition(crd, kind));
            if let Some(names) = condition("NamesAccepted").filter(|names| names.status == "False") {
                anyhow::bail!("{id} clashes with another CRD: {}", names.message);
            }
            let is_established = condition("Established").is_some_and(|found| found.is_true());
            Ok(status::Readiness::unless((!is_established).then(|| format!("{id} is not established")).as_slice()))
        })
        .await
    }

    /// Stores every object of a live CRD anew, so in its storage version, and then forgets the other versions.
    pub async fn migrate(&self, crd: &Object) -> Result<(), ApiError> {
        let objects = self.list(&Query::instances_of(crd).metadata_only()).await?;
        let nothing = MergePatch::default();
        try_join_all(objects.iter().map(|object| async { self.patch(&object.id(), &nothing).await })).await?;
        self.forget_versions(crd).await
    }

    /// Records that nothing is stored but in the CRD's storage version.
    pub async fn forget_versions(&self, crd: &Object) -> Result<(), ApiError> {
        let path = self.resource(crd.api_version(), crd.kind()).await?.path("", crd.name()) + "/status";
        let patch = json!({"status": {"storedVersions": [crd.storage_version()]}});
        self.send(
            &Request::write(format!("migrate {}", crd.id()), Method::PATCH, path, MERGE_PATCH, &patch).for_metadata(),
        )
        .await
        .map(drop)
    }
}
