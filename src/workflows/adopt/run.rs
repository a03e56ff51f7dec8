//! `adopt` from start to end. The files that it writes must render to the very objects that it has read.

use std::path::Path;

use anyhow::Result;

use super::{Adoption, files};
use crate::{
    capi,
    operation::{Change, Operation},
};

pub async fn adopt(name: &str, namespace: Option<&str>, folder: &Path, operation: &Operation) -> Result<()> {
    let client = operation.management().await?.client;

    let cluster = capi::cluster_id(namespace.unwrap_or(client.default_namespace()), name);

    operation.guard_cluster(&client, &cluster).await?;
    let adoption = operation.check("Read the cluster's objects", Adoption::prepare(&client, &cluster)).await?;
    adoption.check_folder(folder)?;

    let input = adoption.files.try_out(operation).await?;
    adoption.check_rendering(input.manifests.objects())?;

    operation.outcome.field("objects", adoption.objects());
    operation.outcome.field("files", adoption.files.paths(folder));
    operation.carry_out(Change::new(adoption.plan(folder)).ending_with(files::verdict(name, folder))).await
}
