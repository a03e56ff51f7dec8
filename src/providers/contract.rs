//! Which version of Cluster API's contract a management cluster keeps.

use anyhow::Result;

use crate::{
    capi::{self, Contract},
    exit::Exit,
    k8s::{Cause, Client},
    manifest::ObjectId,
};

pub async fn required(client: &Client) -> Result<Contract> {
    let absent =
        || Exit::Management.error(format!("Cluster API is not installed on {}; run `ctl init` first", client.server()));
    installed(client).await?.ok_or_else(absent)
}

/// The contract of the installed core, which is the version that it stores Clusters in. `None` without a core.
pub async fn installed(client: &Client) -> Result<Option<Contract>> {
    let stored = match client.get(&ObjectId::crd(capi::CLUSTER_CRD)).await {
        Ok(None) => return Ok(None),
        Ok(Some(crd)) => crd.storage_version(),
        // A user who is confined to a namespace may not read CRDs, but may use discovery.
        Err(error) if error.cause == Cause::Access => {
            let preferred = client.preferred_resource(capi::GROUP, "Cluster").await?.api_version;
            preferred.rsplit('/').next().unwrap_or_default().to_owned()
        }
        Err(error) => return Err(error.into()),
    };
    let unsupported = |error| Exit::Management.error(format!("the management cluster cannot be used: {error}"));
    stored.parse().map(Some).map_err(unsupported)
}
