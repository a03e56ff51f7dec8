//! `status`, for one cluster or a fleet. To what the cluster shows, it adds its backups and the newer releases.

use std::{cell::RefCell, collections::BTreeMap, num::NonZeroUsize, rc::Rc, time::Duration};

use anyhow::Result;
use futures::future::join_all;
use serde::Serialize;
use tokio::sync::OnceCell;

use super::{backup, list};
use crate::{
    capi,
    cluster::{
        LiveCluster,
        status::{Finding, Part, Reported, Status, in_time},
    },
    config::{install::fleet::Member, provider::ProviderId},
    exit::Exit,
    k8s,
    management::{Management, OpenFor, PlaneSelection, Presence, assets::Assets},
    manifest::{ObjectId, status::Readiness},
    operation::{Location, Operation, fleet},
    plan::Step,
    providers::inventory::ProviderList,
    repository::Sources,
    version::Version,
};

const WAIT_LIMIT: Duration = Duration::from_mins(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// Newer releases are news, and no reason to hold the answer up.
const LOOK_UP_LIMIT: Duration = Duration::from_secs(3);

#[derive(Serialize)]
pub struct OfCluster {
    pub name: String,
    pub namespace: String,
    #[serde(flatten)]
    pub status: Status,
}

/// One of several clusters.
pub enum Selected {
    File(Member),
    Named(ObjectId),
}

pub struct Observer {
    waits: bool,
    sources: Sources,
    /// By provider or minor version, so that a fleet asks once. `None` if its repository does not answer.
    newest: RefCell<BTreeMap<String, Rc<OnceCell<Option<Version>>>>>,
}

/// The clusters in a namespace of the kubeconfig's plane, and those in the usual place with a plane of their own.
/// An empty namespace means all.
pub async fn all_clusters(namespace: Option<&str>, operation: &Operation) -> Result<Vec<Selected>> {
    let mut clusters = Vec::new();
    let kubeconfig = &operation.settings.kubeconfig;
    if kubeconfig.exists() {
        let client = operation.reach().await?.client;
        let listed = list::on_plane(&client, namespace.unwrap_or(client.default_namespace()));
        let listed = operation.check("List the clusters", listed).await?;
        clusters.extend(listed.iter().map(|cluster| capi::cluster_id(&cluster.namespace, &cluster.name)));
    }
    let directories = if kubeconfig.is_explicit() { Vec::new() } else { Assets::all_in(&Assets::default_path("")) };
    for assets in directories {
        let assets = assets.map_err(|error| Exit::Unknown.error(format!("{error:#}")))?;
        let Some(metadata) = assets.metadata_unless_destroyed() else { continue };

        let has_own_plane = metadata.management.kind.lives_in_directory() || metadata.management.is_self;
        let is_wanted = namespace.is_none_or(|it| it.is_empty() || it == metadata.namespace);
        if has_own_plane && is_wanted {
            clusters.push(capi::cluster_id(&metadata.namespace, &metadata.name));
        }
    }
    clusters.sort();
    clusters.dedup();
    Ok(clusters.into_iter().map(Selected::Named).collect())
}

/// A plane that cannot be reached says nothing about its cluster.
pub fn as_unknown(error: anyhow::Error) -> anyhow::Error {
    match Exit::of(&error) {
        Exit::Management | Exit::Forbidden | Exit::Locked | Exit::Timeout | Exit::Other => Exit::Unknown.error(error),
        _ => error,
    }
}

async fn running_providers(management: &Management) -> Result<Vec<(ProviderId, Version)>> {
    if management.kind.always_runs() {
        let installed = ProviderList::read(management.client()).await?.entries;
        return Ok(installed.iter().filter_map(|entry| Some((entry.id(), entry.version.parse().ok()?))).collect());
    }
    management.providers().await?.iter().map(|setup| Ok((setup.id()?, setup.version.clone()))).collect()
}

impl Observer {
    pub async fn new(waits: bool, operation: &Operation) -> Result<Self> {
        Ok(Self { waits, sources: operation.sources().await?, newest: RefCell::default() })
    }

    pub async fn one(&self, choice: &PlaneSelection, operation: &Operation) -> Result<OfCluster> {
        let management = operation.open(choice, OpenFor::DryRun).await?;
        let last = RefCell::new(None);
        let look = || async {
            let status = Box::pin(self.look(choice, &management)).await?;
            let reasons = if self.waits { status.reasons() } else { Vec::new() };
            last.replace(Some(status));
            Ok(Readiness::unless(&reasons))
        };
        let name = if self.waits { "Wait until the cluster is healthy" } else { "Look at the cluster" };
        let step = Step::new("Status", name).limit(None, WAIT_LIMIT, "--timeout");
        let outcome = operation.engine.perform(step, k8s::poll(LONGEST_PAUSE, look)).await;
        // A wait that runs out answers with what it last saw.
        let status = match (outcome, last.take()) {
            (Err(error), _) if Exit::of(&error) != Exit::Timeout => return Err(error),
            (_, Some(status)) => status,
            (_, None) => return Err(Exit::Unknown.error("--timeout ran out before the cluster was seen")),
        };
        Ok(OfCluster { name: choice.cluster.name.clone(), namespace: choice.cluster.namespace.clone(), status })
    }

    /// A cluster that cannot be looked at is unknown, and does not hide the others.
    pub async fn many(
        &self,
        clusters: &[Selected],
        location: &Location,
        at_once: NonZeroUsize,
        operation: &Operation,
    ) -> Result<Vec<OfCluster>> {
        let label = |cluster: &Selected| match cluster {
            Selected::File(member) => fleet::label_of(member),
            Selected::Named(id) => id.name.clone(),
        };
        let found = RefCell::new(Vec::new());
        let work = async |cluster: &Selected, operation: &Operation| {
            let mut namespace = String::new();
            let look = async {
                let choice = match cluster {
                    Selected::File(member) => {
                        operation
                            .find_by(&fleet::location_of(member, location)?, None, Some(&member.file), None)
                            .await?
                    }
                    Selected::Named(id) => {
                        operation.find_by(location, Some(&id.name), None, Some(&id.namespace)).await?
                    }
                };
                namespace.clone_from(&choice.cluster.namespace);
                self.one(&choice, operation).await
            };
            let seen = look.await.unwrap_or_else(|error| OfCluster {
                name: label(cluster),
                namespace,
                status: Status::new([Finding::unseen(Part::Api, error)]),
            });
            found.borrow_mut().push(seen);
            Ok(())
        };
        let plane = operation.settings.kubeconfig.clone();
        fleet::worst(&fleet::run(clusters, label, at_once.get(), operation, plane, work).await)?;
        let mut found = found.into_inner();
        found.sort_by(|a, b| (&a.namespace, &a.name).cmp(&(&b.namespace, &b.name)));
        Ok(found)
    }

    async fn look(&self, choice: &PlaneSelection, management: &Management) -> Result<Status> {
        if management.presence == Presence::Absent {
            return Err(choice.unknown());
        }
        let live = LiveCluster::read(management.client(), &choice.cluster).await?.ok_or_else(|| choice.unknown())?;
        let (mut status, versions, backup) = tokio::join!(
            Status::read(management, &live),
            self.versions(management, &live),
            in_time(Part::Backup, backup::scheduled::finding(management)),
        );
        status.extend([versions, backup]);
        Ok(status)
    }

    async fn newest(&self, name: &str, look_up: impl Future<Output = Result<Option<Version>>>) -> Option<Version> {
        let known = self.newest.borrow_mut().entry(name.into()).or_default().clone();
        known.get_or_init(async || tokio::time::timeout(LOOK_UP_LIMIT, look_up).await.ok()?.ok()?).await.clone()
    }

    async fn versions(&self, management: &Management, live: &LiveCluster) -> Finding {
        let mut unseen = Vec::new();
        let providers = match tokio::time::timeout(LOOK_UP_LIMIT, running_providers(management)).await {
            Ok(Ok(providers)) => providers,
            _ => {
                unseen.push("the providers".into());
                Vec::new()
            }
        };
        let of_providers = providers.iter().map(async |(id, running)| {
            let look_up = async {
                Ok(self.sources.repository(id)?.versions().await?.into_iter().filter(Version::is_stable).max())
            };
            (id.to_string(), running.clone(), self.newest(&id.to_string(), look_up).await)
        });
        let machines = Vec::from_iter(live.machines().cloned());
        let running = Reported::of(&live.cluster, &machines).version();
        let running = running.or_else(|| capi::MachineGroup::of(live.control_plane()?).spec.version.parse().ok());
        let of_kubernetes = running.into_iter().map(async |running| {
            let look_up = async { self.sources.newest_kubernetes(running.series()).await.map(Some) };
            let newest = self.newest(&format!("{:?}", running.series()), look_up).await;
            ("Kubernetes".to_owned(), running, newest)
        });
        let (of_kubernetes, of_providers) = tokio::join!(join_all(of_kubernetes), join_all(of_providers));
        let mut news = Vec::new();
        for (name, running, newest) in of_kubernetes.into_iter().chain(of_providers) {
            match newest {
                Some(newest) if newest > running => news.push(format!("{name} {newest} is out")),
                Some(_) => {}
                None => unseen.push(name),
            }
        }
        if !unseen.is_empty() {
            news.push(format!("not looked up: {}", unseen.join(", ")));
        }
        Finding::new(Part::Versions, if news.is_empty() { "no newer release is known".into() } else { news.join("; ") })
    }
}
