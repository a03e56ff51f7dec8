//! The hosted control planes among the objects that move. Their data goes along, and their pods start anew.

use anyhow::{Context, Result};
use futures::future::try_join_all;

use super::graph::Graph;
use crate::{
    capi,
    hosted::{self, HostedControlPlane},
    k8s::{Cause, Client},
    manifest::{Object, ObjectId},
    providers::contract,
};

/// A cluster on platform `none` needs no Cluster API. The kind counts, as a move may have deleted the last of it.
pub async fn require_cluster_api_or_hosted(client: &Client) -> Result<()> {
    match client.preferred_resource(capi::CONTROL_PLANE_GROUP, hosted::KIND).await {
        Err(error) if error.cause == Cause::NotServed => contract::required(client).await.map(drop),
        served => Ok(served.map(drop)?),
    }
}

pub fn among<'a>(client: &Client, objects: impl IntoIterator<Item = &'a Object>) -> Result<Vec<HostedControlPlane>> {
    let found = objects.into_iter().filter(|object| object.is(capi::CONTROL_PLANE_GROUP, hosted::KIND));
    found.map(|object| HostedControlPlane::new(client, object.clone())).collect()
}

/// Those that a journal lists, and `client`'s cluster has.
pub async fn listed(client: &Client, copied: &[Vec<(ObjectId, String)>]) -> Result<Vec<HostedControlPlane>> {
    let ids = copied.iter().flatten().map(|(id, _)| id).filter(|id| id.kind == hosted::KIND);
    among(client, try_join_all(ids.map(|id| client.get(id))).await?.iter().flatten())
}

pub async fn hand_over(source: &Client, target: &Client, graph: &Graph) -> Result<()> {
    for original in among(source, graph.leaving())? {
        let copy = HostedControlPlane::find(target, &original.cluster()).await?.context("somebody deleted the copy")?;
        original.hand_over(&copy).await?;
    }
    Ok(())
}
