//! Finding the certificates of a plane or of one cluster, and the plans that renew them.

use std::{collections::BTreeSet, path::PathBuf};

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, future::try_join_all, stream};

use crate::{
    addons::{AddonClients, AddonRecord},
    capi,
    certificates::{Renew, Status},
    cluster::certificates::Certificates,
    config::install::{InstallConfig, Wait},
    exit::Exit,
    hosted::{self, ControlPlane, Reconciler, datastore::shared::Shared},
    k8s::{Client, Query},
    manifest::ObjectId,
    plan::{Plan, Step},
    platforms::ssh::{
        Survey,
        api::{self, SSH_MACHINE},
    },
    providers::{
        certificates,
        inventory::{Entry, ProviderList},
    },
};

const AT_ONCE: usize = 8;

/// The certificates of a plane's providers and datastores.
#[derive(Default)]
pub struct OfPlane {
    providers: Vec<Entry>,
    datastores: Vec<Shared>,
    pub statuses: Vec<Status>,
}

impl OfPlane {
    pub async fn read(client: &Client) -> Result<Self> {
        let inventory = ProviderList::read(client).await?;
        let datastores = Shared::list(client).await?;
        let of_providers = try_join_all(inventory.entries.iter().map(|entry| certificates::check(client, entry)));
        let mut found = Self::default();
        for (entry, statuses) in inventory.entries.iter().zip(of_providers.await?).filter(|(_, it)| !it.is_empty()) {
            found.providers.push(entry.clone());
            found.statuses.extend(statuses);
        }
        for datastore in datastores {
            found.add_datastore(datastore).await?;
        }
        Ok(found)
    }

    pub async fn add_datastore(&mut self, datastore: Shared) -> Result<()> {
        let statuses = datastore.certificates().await?;
        if !statuses.is_empty() {
            self.datastores.push(datastore);
            self.statuses.extend(statuses);
        }
        Ok(())
    }

    pub fn plan<'p>(&'p self, client: &'p Client, when: Renew) -> Plan<'p> {
        let mut plan = Plan::default();
        let step = |name: &str| Step::new("Renew", format!("Renew the certificates of {name}"));
        for entry in &self.providers {
            plan.add(step(&entry.name), certificates::renew(client, entry, when));
        }
        for datastore in &self.datastores {
            let name =
                datastore.location.name.as_ref().map_or("the datastore".into(), |_| datastore.location.to_string());
            plan.add(step(&name), datastore.issue(when));
        }
        plan
    }
}

/// What only a cluster's file and directory say.
#[derive(Clone, Default)]
pub struct Known<'a> {
    pub config: Option<&'a InstallConfig>,
    /// The folder of a cluster on platform `local`.
    pub local: Option<PathBuf>,
}

pub struct OfCluster {
    pub cluster: ObjectId,
    pub is_hibernated: bool,
    pub statuses: Vec<Status>,
    pub hosted: Option<ControlPlane>,
    /// Set unless it is hosted.
    on_machines: Option<Certificates>,
    survey: Option<Survey>,
    addons: Vec<AddonRecord>,
    clients: AddonClients,
}

impl OfCluster {
    /// Of every cluster on the plane.
    pub async fn list(client: &Client) -> Result<Vec<Self>> {
        let kinds = [(capi::GROUP, "Cluster"), (capi::CONTROL_PLANE_GROUP, hosted::KIND)];
        let seen = client.snapshot(&kinds.map(|(group, kind)| Query::all(group, kind).metadata_only())).await?;
        let clusters = BTreeSet::from_iter(seen.all().map(|root| capi::cluster_id(root.namespace(), root.name())));
        let reads = stream::iter(&clusters).map(|cluster| Self::read(client, cluster, Known::default()));
        Ok(reads.buffered(AT_ONCE).try_collect::<Vec<_>>().await?.into_iter().flatten().collect())
    }

    /// `None` if there is no such cluster, or it is being deleted.
    pub async fn read(client: &Client, cluster: &ObjectId, known: Known<'_>) -> Result<Option<Self>> {
        let live = client.get(cluster).await?;
        let hosted = ControlPlane::of_cluster(client, cluster, live.as_ref()).await?;
        let roots = Vec::from_iter(live.iter().chain(hosted.iter().map(|hosted| &hosted.object)));
        if roots.is_empty() || roots.iter().any(|root| root.is_deleting()) {
            return Ok(None);
        }
        let mut found = Self {
            cluster: cluster.clone(),
            is_hibernated: roots.into_iter().any(capi::is_hibernated),
            statuses: Vec::new(),
            hosted: None,
            on_machines: None,
            survey: None,
            addons: Vec::new(),
            clients: AddonClients::new(client, cluster),
        };
        match hosted {
            Some(hosted) if hosted.is_initialized() => {
                found.statuses = hosted.certificates().await?;
                found.hosted = Some(hosted);
            }
            Some(_) => {}
            None => found.read_machines(known).await?,
        }
        found.read_addons().await;
        Ok(Some(found))
    }

    async fn read_machines(&mut self, known: Known<'_>) -> Result<()> {
        let client = &self.clients.management;
        let certificates = Certificates::read(client, &self.cluster, known.local).await?;
        if certificates.is_on_ssh() {
            let machines =
                client.list(&api::members(&self.cluster, SSH_MACHINE).with_label(capi::CONTROL_PLANE)).await?;
            self.survey = Some(Survey::of_hosts_in_use(known.config, &machines).await);
        }
        self.statuses = certificates.statuses(self.survey.as_ref().map(|it| &it.hosts[..]).unwrap_or_default());
        self.on_machines = Some(certificates);
        Ok(())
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
        let hosts = self.survey.iter().flat_map(|survey| &survey.hosts);
        hosts.filter_map(|it| Some(format!("host {}: {}", it.host, it.obstacle()?))).collect()
    }

    /// `on_machines` says when to renew those of a control plane that is not hosted.
    pub fn plan<'p>(&'p self, reconciler: &'p Reconciler<'p>, when: Renew, on_machines: Renew) -> Plan<'p> {
        let mut plan = Plan::default();
        let stage = format!("{}/{}", self.cluster.namespace, self.cluster.name);
        if self.hosted.is_some() {
            reconciler.plan(&mut plan, &stage, |step| step.limit(None, Wait::Api.default_limit(), "--timeout"));
        }
        if let Some(certificates) = &self.on_machines {
            let step = |name: &str| {
                Step::new(&stage, name).fails_as(Exit::Machine).limit(None, Wait::Machines.default_limit(), "--timeout")
            };
            let hosts = self.survey.as_ref().map(|survey| &survey.hosts[..]).unwrap_or_default();
            certificates.plan_in_place(&mut plan, hosts, on_machines, step);
            certificates.plan_replacing(&mut plan, step);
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
