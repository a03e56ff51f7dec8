//! `status`, for one cluster or a fleet. To what the cluster shows, it adds its backups and the newer releases.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    num::NonZeroUsize,
    rc::Rc,
    time::{Duration, Instant},
};

use anyhow::Result;
use futures::future::join_all;
use serde::Serialize;
use tokio::sync::OnceCell;

use super::{backup, list};
use crate::{
    capi,
    cluster::{
        LiveCluster,
        status::{Finding, Part, Reported, Status, Verdict, in_time},
    },
    config::{labels::Selector, provider::ProviderId},
    exit::Exit,
    k8s,
    management::{Connector, Management, OpenFor, PlaneSelection, Presence, assets::Assets},
    manifest::{ObjectId, status::Readiness},
    operation::{
        ClusterSelector, Operation, fleet,
        fleet::{Files, Fleet, MemberRun},
    },
    plan::Step,
    providers::inventory::ProviderList,
    report,
    repository::Sources,
    text,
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

pub struct Observer {
    waits: bool,
    sources: Sources,
    /// By provider or minor version, so that a fleet asks once. `None` if its repository does not answer.
    newest: RefCell<BTreeMap<String, Rc<OnceCell<Option<Version>>>>>,
}

/// The clusters in a namespace of the kubeconfig's plane, and those in the usual place with a plane of their own.
/// An empty namespace means all.
pub async fn all_clusters(
    namespace: Option<&str>,
    selector: Option<&Selector>,
    operation: &Operation,
) -> Result<Vec<ObjectId>> {
    let is_selected = |summary: &list::Summary| selector.is_none_or(|it| it.matches(&summary.labels));
    let mut clusters = Vec::new();
    let kubeconfig = &operation.settings.kubeconfig;
    if kubeconfig.exists() {
        let client = operation.reach().await?.client;
        let listed = list::on_plane(&client, namespace.unwrap_or(client.default_namespace()));
        let listed = operation.check("List the clusters", listed).await?;
        clusters.extend(
            listed
                .iter()
                .filter(|it| is_selected(it))
                .map(|cluster| capi::cluster_id(&cluster.namespace, &cluster.name)),
        );
    }
    let directories = if kubeconfig.is_explicit() { Vec::new() } else { Assets::all_in(&Assets::default_path("")) };
    for assets in directories {
        let assets = assets.map_err(|error| Exit::Unknown.error(format!("{error:#}")))?;
        let Some(metadata) = assets.metadata_unless_destroyed() else { continue };

        let has_own_plane = metadata.management.kind.lives_in_directory() || metadata.management.is_self;
        let is_wanted = namespace.is_none_or(|it| it.is_empty() || it == metadata.namespace);
        if has_own_plane
            && is_wanted
            && (selector.is_none() || list::as_saved(&assets)?.as_ref().is_some_and(is_selected))
        {
            clusters.push(capi::cluster_id(&metadata.namespace, &metadata.name));
        }
    }
    clusters.sort();
    clusters.dedup();
    Ok(clusters)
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

impl OfCluster {
    fn unseen(name: String, namespace: String, error: anyhow::Error) -> Self {
        Self { name, namespace, status: Status::new([Finding::unseen(Part::Api, error)]) }
    }
}

/// With those whose file kept them from their turn.
fn in_order(mut found: Vec<OfCluster>, runs: Vec<MemberRun>) -> Result<Vec<OfCluster>> {
    let (refused, others): (Vec<_>, Vec<_>) =
        runs.into_iter().partition(|run| run.result.as_ref().is_err_and(|error| Exit::of(error) == Exit::Invalid));
    fleet::worst(&others)?;
    found.extend(
        refused.into_iter().filter_map(|run| Some(OfCluster::unseen(run.label, String::new(), run.result.err()?))),
    );
    found.sort_by(|a, b| (&a.namespace, &a.name).cmp(&(&b.namespace, &b.name)));
    Ok(found)
}

/// The gate between two waves: a cluster must become healthy, and then stay so for `duration`.
///
/// The age of its backups says nothing about the change, and a new cluster has none, so that part does not count.
pub async fn soak(cluster: &ClusterSelector, duration: Duration, operation: &Operation) -> Result<()> {
    let choice = operation.find(cluster).await?;
    let management = operation.open(&choice, OpenFor::Reading).await?;
    let healthy_since = Cell::new(None);
    let last = Cell::new(Verdict::Unknown);
    let look = || async {
        let live = LiveCluster::read(management.client(), &choice.cluster).await?.ok_or_else(|| choice.unknown())?;
        let status = Box::pin(Status::read(&management, &live)).await;
        last.set(status.health);
        if status.health == Verdict::Healthy {
            let since = healthy_since.get().unwrap_or_else(Instant::now);
            healthy_since.set(Some(since));
            let is_done = since.elapsed() >= duration;
            return Ok(if is_done { Readiness::Ready(()) } else { Readiness::Pending("it is healthy so far".into()) });
        }
        if status.health == Verdict::Unhealthy && healthy_since.get().is_some() {
            Exit::Unhealthy.fail_if_any("the cluster did not stay healthy", &status.reasons())?;
        }
        // Time in which it could not be seen does not count.
        healthy_since.set(healthy_since.get().map(|_| Instant::now()));
        Ok(Readiness::Pending(status.reasons().join("\n")))
    };
    let name = format!("Wait until the cluster has been healthy for {}", text::seconds(duration));
    let step = Step::new("Soak", name).limit(None, WAIT_LIMIT + duration, "--timeout");
    let outcome = operation.engine.perform(step, k8s::poll(LONGEST_PAUSE, look)).await;
    outcome.map_err(|error| match (Exit::of(&error), last.get()) {
        (Exit::Timeout, Verdict::Unhealthy) => Exit::Unhealthy.error(error),
        (Exit::Timeout, Verdict::Healthy) => error,
        _ => as_unknown(error),
    })
}

impl Observer {
    pub async fn new(waits: bool, operation: &Operation) -> Result<Self> {
        Ok(Self { waits, sources: operation.sources().await?, newest: RefCell::default() })
    }

    pub async fn one(&self, choice: &PlaneSelection, operation: &Operation) -> Result<OfCluster> {
        let management = operation.open(choice, OpenFor::Reading).await?;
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
    async fn one_of_many(&self, cluster: &ClusterSelector, operation: &Operation) -> OfCluster {
        let mut namespace = String::new();
        let look = async {
            let choice = operation.find(cluster).await?;
            namespace.clone_from(&choice.cluster.namespace);
            self.one(&choice, operation).await
        };
        let seen = look.await;
        seen.unwrap_or_else(|error| OfCluster::unseen(report::member().unwrap_or_default(), namespace, error))
    }

    pub async fn of_fleet(&self, fleet: &Fleet<'_>, operation: &Operation) -> Result<Vec<OfCluster>> {
        let found = RefCell::new(Vec::new());
        let work = async |cluster: &ClusterSelector, operation: &Operation| {
            let seen = self.one_of_many(cluster, operation).await;
            found.borrow_mut().push(seen);
            Ok(())
        };
        let runs = fleet.run_each(operation, work).await;
        fleet.report_left_behind(operation).await;
        in_order(found.into_inner(), runs)
    }

    pub async fn of_named(
        &self,
        clusters: &[ObjectId],
        files: &Files,
        operation: &Operation,
    ) -> Result<Vec<OfCluster>> {
        let found = RefCell::new(Vec::new());
        let work = async |id: &ObjectId, operation: &Operation| {
            let cluster = ClusterSelector {
                name: Some(id.name.clone()),
                namespace: Some(id.namespace.clone()),
                ..files.only_cluster()
            };
            let seen = self.one_of_many(&cluster, operation).await;
            found.borrow_mut().push(seen);
            Ok(())
        };
        let at_once = files.flags.parallel.map_or_else(fleet::planes_that_fit, NonZeroUsize::get);
        let connector = Connector::for_fleet(operation.settings.kubeconfig.clone());
        let runs = fleet::run(clusters, |id| id.name.clone(), at_once, operation, &connector, work).await;
        in_order(found.into_inner(), runs)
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
