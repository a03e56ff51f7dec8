//! The hosted control planes among the objects that move. Their data goes along, and their pods start anew.

use anyhow::{Context, Result};
use futures::future::try_join_all;

use super::graph::Graph;
use crate::{
    capi,
    hosted::{self, ControlPlane},
    k8s::{Client, Query},
    manifest::{Object, ObjectId},
    providers::contract,
};

/// A cluster on platform `none` needs no Cluster API.
pub async fn require_cluster_api_or_hosted(client: &Client) -> Result<()> {
    if contract::installed(client).await?.is_none()
        && !client.has_any(&Query::all(capi::CONTROL_PLANE_GROUP, hosted::KIND)).await?
    {
        contract::required(client).await?;
    }
    Ok(())
}

pub fn among<'a>(client: &Client, objects: impl IntoIterator<Item = &'a Object>) -> Result<Vec<ControlPlane>> {
    let found = objects.into_iter().filter(|object| object.is(capi::CONTROL_PLANE_GROUP, hosted::KIND));
    found.map(|object| ControlPlane::new(client, object.clone())).collect()
}

/// Those that a journal lists, and `client`'s cluster has.
pub async fn listed(client: &Client, copied: &[Vec<(ObjectId, String)>]) -> Result<Vec<ControlPlane>> {
    let ids = copied.iter().flatten().map(|(id, _)| id).filter(|id| id.kind == hosted::KIND);
    among(client, try_join_all(ids.map(|id| client.get(id))).await?.iter().flatten())
}

pub async fn hand_over(source: &Client, target: &Client, graph: &Graph) -> Result<()> {
    for original in among(source, graph.leaving())? {
        let copy = ControlPlane::find(target, &original.cluster()).await?.context("somebody deleted the copy")?;
        original.hand_over(&copy).await?;
    }
    Ok(())
}
