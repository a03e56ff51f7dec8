//! One line about each isolated plane.

use anyhow::Result;
use serde::Serialize;

use crate::{
    capi,
    k8s::{Client, Snapshot},
    management::isolated::Isolated,
    manifest::status,
    providers,
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub name: String,
    pub namespace: String,
    pub state: &'static str,
    pub endpoint: Option<String>,
    /// Each controller's image.
    pub images: Vec<String>,
    pub created: Option<jiff::Timestamp>,
}

fn summarise(plane: &Isolated, deployments: &Snapshot) -> Summary {
    let state = match deployments.all().find_map(status::rollout_obstacle) {
        _ if plane.is_deleting() => "Deleting",
        _ if !plane.has_run() || deployments.all().count() < 2 => "Unfinished",
        Some(_) => "Degraded",
        None => "Ready",
    };
    let controllers = deployments.all().filter(|deployment| deployment.label(capi::CLUSTER_NAME).is_none());
    Summary {
        name: plane.name.clone(),
        namespace: plane.namespace.name().into(),
        state,
        endpoint: plane.endpoint(),
        images: controllers.flat_map(providers::images::of).collect(),
        created: plane.namespace.created(),
    }
}

pub async fn read(client: &Client) -> Result<Vec<Summary>> {
    let mut summaries = Vec::new();
    for plane in Isolated::list(client).await? {
        let server = plane.server.as_ref().map(|server| server.members("apps", "Deployment"));
        let queries = Vec::from_iter(server.into_iter().chain([plane.copies("apps", "Deployment")]));
        summaries.push(summarise(&plane, &client.snapshot(&queries).await?));
    }
    Ok(summaries)
}
