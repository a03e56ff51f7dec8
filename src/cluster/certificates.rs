//! All the certificates of one cluster, and the plan that renews them.

use std::collections::BTreeSet;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};

use crate::{
    addons::{AddonClients, AddonRecord},
    capi,
    certificates::{Renew, Status},
    cluster::control_plane,
    config::install::Wait,
    controlplane::ControlPlane,
    exit::Exit,
    hosted::{self, HostedControlPlane},
    k8s::{Client, Query},
    manifest::ObjectId,
    plan::{Plan, Step},
    platforms::{self, ClusterContext, Infrastructure},
};

const AT_ONCE: usize = 8;

pub struct OfCluster {
    pub cluster: ObjectId,
    pub is_hibernated: bool,
    pub statuses: Vec<Status>,
    pub hosted: Option<HostedControlPlane>,
    /// `None` if it has not started.
    pub control_plane: Option<Box<dyn ControlPlane>>,
    addons: Vec<AddonRecord>,
    clients: AddonClients,
}

impl OfCluster {
    /// Of every cluster on the plane.
    pub async fn list(client: &Client) -> Result<Vec<Self>> {
        let kinds = [(capi::GROUP, "Cluster"), (capi::CONTROL_PLANE_GROUP, hosted::KIND)];
        let seen = client.snapshot(&kinds.map(|(group, kind)| Query::all(group, kind).metadata_only())).await?;
        let clusters = BTreeSet::from_iter(seen.all().map(|root| capi::cluster_id(root.namespace(), root.name())));
        let reads = stream::iter(&clusters).map(|cluster| Self::by_name(client, cluster));
        Ok(reads.buffered(AT_ONCE).try_collect::<Vec<_>>().await?.into_iter().flatten().collect())
    }

    pub async fn by_name(client: &Client, cluster: &ObjectId) -> Result<Option<Self>> {
        Self::read(&ClusterContext::by_name(client, cluster), platforms::named("")).await
    }

    /// `None` if there is no such cluster, or it is being deleted.
    pub async fn read(context: &ClusterContext<'_>, platform: &dyn Infrastructure) -> Result<Option<Self>> {
        let client = context.client;
        let cluster = context.id;
        let live = client.get(cluster).await?;
        let hosted = HostedControlPlane::of_cluster(client, cluster, live.as_ref()).await?;
        let roots = Vec::from_iter(live.iter().chain(hosted.iter().map(|hosted| &hosted.object)));
        if roots.is_empty() || roots.iter().any(|root| root.is_deleting()) {
            return Ok(None);
        }
        let is_hibernated = roots.into_iter().any(capi::is_hibernated);
        let control_plane = control_plane::find(context, platform, hosted.as_ref()).await?;
        let mut found = Self {
            cluster: cluster.clone(),
            is_hibernated,
            statuses: control_plane.iter().flat_map(|it| it.certificates()).collect(),
            hosted: hosted.filter(HostedControlPlane::is_initialized),
            control_plane,
            addons: Vec::new(),
            clients: AddonClients::new(client, cluster),
        };
        found.read_addons().await;
        Ok(Some(found))
    }

    async fn read_addons(&mut self) {
        let ObjectId { namespace, name, .. } = &self.cluster;
        let unknown = |addon: &str, error| Status::unknown(&format!("addon/{name}/{addon}"), namespace, "*", error);
        match AddonRecord::of(&self.clients.management, &self.cluster).await {
            Ok(addons) => self.addons = addons,
            Err(error) => self.statuses.push(unknown("*", error)),
        }
        for addon in self.addons.iter().filter(|addon| !addon.secrets.is_empty()) {
            match addon.certificates(&self.clients).await {
                Ok(statuses) => self.statuses.extend(statuses),
                // Nothing uses them until `wake`, which renews those that are due.
                Err(_) if self.is_hibernated => {}
                Err(error) => self.statuses.push(unknown(&addon.name, error)),
            }
        }
    }

    /// The control plane's hosts that cannot be renewed, each with why.
    pub fn unreachable_hosts(&self) -> Vec<String> {
        self.control_plane.iter().flat_map(|it| it.unreachable()).collect()
    }

    /// `on_machines` says when to renew those of a control plane that is not hosted.
    pub fn plan(&self, when: Renew, on_machines: Renew) -> Plan<'_> {
        let mut plan = Plan::default();
        let stage = format!("{}/{}", self.cluster.namespace, self.cluster.name);
        if let Some(control_plane) = &self.control_plane {
            let with_timeout = |step: Step, wait: Wait| step.limit(None, wait.default_limit(), "--timeout");
            let when = if control_plane.runs_on_machines() { on_machines } else { when };
            control_plane.plan_renewal(&mut plan, when, &stage, &with_timeout);
            control_plane.plan_replacement(&mut plan, &stage, &with_timeout);
        }
        // Those that others depend on come first, as the others may read their Secrets.
        if self.addons.iter().any(|addon| !addon.secrets.is_empty()) {
            for addon in self.addons.iter().rev() {
                let step = Step::new(&stage, format!("Renew the Secrets of add-on {}", addon.name));
                plan.then(step.fails_as(Exit::Hook), addon.renew(&self.clients, when));
            }
        }
        plan
    }
}
