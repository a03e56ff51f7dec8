//! One look at a cluster: its objects on the management plane, and its own API.

use anyhow::Result;
use tokio::sync::OnceCell;

use super::readiness::Expected;
use crate::{
    capi,
    hosted::{self, HostedControlPlane},
    k8s::{Client, Query, Snapshot, members},
    manifest::{Object, ObjectId},
    workload::{self, Workload},
};

pub struct LiveCluster {
    /// For a hosted control plane alone, what a Cluster would say.
    pub cluster: Object,
    pub hosted: Option<HostedControlPlane>,
    /// With its class, its control plane, its pools and its Machines.
    pub seen: Snapshot,
    /// Its API server and etcd are imitations, which run no pods and answer few questions.
    pub is_simulated: bool,
    management: Client,
    workload: OnceCell<Result<Workload, String>>,
    nodes: OnceCell<Result<Vec<Object>, String>>,
}

impl LiveCluster {
    /// `None` if there is no such cluster. Its own API is asked only when that is needed.
    pub async fn read(client: &Client, id: &ObjectId) -> Result<Option<Self>> {
        let cluster = client.get(id).await?;
        let hosted = HostedControlPlane::of_cluster(client, id, cluster.as_ref()).await?;
        let mut queries = Vec::new();
        if cluster.is_some() {
            queries.extend(capi::GROUP_KINDS.iter().chain(&["Machine"]).map(|kind| members(id, kind)));
        }
        let Some(cluster) = cluster.or_else(|| Some(hosted::spec::stand_in(&hosted.as_ref()?.object))) else {
            return Ok(None);
        };
        queries.extend(capi::control_plane_of(&cluster).iter().chain(&capi::class_of(&cluster)).map(Query::one));
        let is_simulated = match capi::infrastructure_of(&cluster).filter(|id| id.kind == "DevCluster") {
            Some(id) => client.get(&id).await?.as_ref().is_some_and(capi::is_simulated),
            None => false,
        };
        let mut objects = Vec::from_iter(client.snapshot(&queries).await?.all().cloned());
        objects.push(cluster.clone());
        Ok(Some(Self {
            cluster,
            hosted,
            seen: objects.into(),
            is_simulated,
            management: client.clone(),
            workload: OnceCell::new(),
            nodes: OnceCell::new(),
        }))
    }

    pub fn control_plane(&self) -> Option<&Object> {
        self.seen.get(&capi::control_plane_of(&self.cluster)?)
    }

    pub fn machines(&self) -> impl Iterator<Item = &Object> {
        self.seen.of_kind("Machine")
    }

    pub fn expected(&self) -> Expected {
        Expected::as_it_is(&self.cluster.id(), &self.seen)
    }

    pub fn is_hibernated(&self) -> bool {
        capi::is_hibernated(self.hosted.as_ref().map_or(&self.cluster, |hosted| &hosted.object))
    }

    /// Whether it has ever had an API.
    pub async fn has_started(&self) -> bool {
        workload::has_run(&self.cluster)
            || self.hosted.as_ref().is_some_and(HostedControlPlane::is_initialized)
            || self.workload().await.is_ok()
    }

    /// The error says why it cannot be reached.
    pub async fn workload(&self) -> Result<&Workload, &str> {
        let id = self.cluster.id();
        let reach = async || Workload::reach(&self.management, &id).await.map_err(|error| format!("{error:#}"));
        self.workload.get_or_init(reach).await.as_ref().map_err(String::as_str)
    }

    pub async fn nodes(&self) -> Result<&[Object], &str> {
        let list = async || self.workload().await?.nodes().await.map_err(|error| format!("{error:#}"));
        self.nodes.get_or_init(list).await.as_deref().map_err(String::as_str)
    }
}
