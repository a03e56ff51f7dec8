//! All that `destroy` may delete. It is found before the first write, and the steps delete nothing else.

use anyhow::Result;

use super::{CloudDeletions, Destroy};
use crate::{
    addons::{AddonClients, AddonRecord, removal::Removal},
    capi,
    cluster::{ClusterRecord, moved, record::State},
    config::install::addons::AddonTarget,
    inventory,
    k8s::{Cause, Query, Snapshot},
    management::Management,
    manifest::{Object, ObjectId},
    plan::{Deletion, Target},
    process::Detached,
    report,
    workload::{load_balancers, volumes::Volume},
};

const WITH_THE_CLUSTER: &str = "it goes with the cluster";
const MADE_FOR_IT: &str = "ctl made it for the cluster";
const UNLESS_SHARED: &str = "unless another cluster still uses it";

/// Whether the same run destroys other clusters, which may be the ones that share something with this one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fleet {
    Yes,
    No,
}

#[derive(Default)]
pub(super) struct Scope {
    /// `None` if they are left alone.
    pub load_balancers: Option<Vec<Deletion>>,
    pub volumes: Vec<Deletion>,
    /// `None` if the cluster does not say which it has.
    pub staying_volumes: Option<Vec<Volume>>,
    addons: Vec<Removal>,
    /// The Cluster and its hosted control plane, and the Machines that Cluster API then deletes.
    pub cluster: Vec<Deletion>,
    /// What the record lists, and the Secrets that only the Cluster owns.
    pub objects: Vec<Deletion>,
    /// What is also used by clusters that may go at the same time.
    pub shared: Vec<Deletion>,
    pub containers: Vec<Deletion>,
    pub namespace: Option<Deletion>,
    /// The namespace, if a run that was killed has deleted it and it is not gone yet.
    pub ending: Option<Deletion>,
    pub record: Option<Deletion>,
    pub host: Vec<Deletion>,
}

impl Scope {
    /// A cluster that manages itself gets a directory on its way out.
    pub fn on_host(management: &Management, manages_itself: bool) -> Self {
        let assets = &management.assets;
        let dir = management.assets.shown.display();
        let has_processes = !Detached::under(&assets.local()).is_empty();
        let processes =
            has_processes.then(|| format!("the processes that run from {dir}, with their networks and cgroups"));
        let files = (assets.metadata_unless_destroyed().is_some() || manages_itself)
            .then(|| format!("its keys and data in {dir}"));
        let deletion = |text| Deletion::described(text, WITH_THE_CLUSTER).on(Target::Host).with_data();
        let host = processes.into_iter().chain(files).map(deletion).collect();
        Self { host, staying_volumes: Some(Vec::new()), ..Self::default() }
    }

    pub fn has_objects(&self) -> bool {
        self.record.is_some() || !self.cluster.is_empty() || !self.objects.is_empty()
    }

    pub fn addons_in(&self, target: AddonTarget) -> impl Iterator<Item = &Removal> {
        self.addons.iter().filter(move |removal| removal.record.target == target)
    }

    pub async fn find(destroy: &Destroy<'_>, seen: &Snapshot, deletes: CloudDeletions, fleet: Fleet) -> Result<Self> {
        let Destroy { management, record, hosted, .. } = destroy;
        let client = management.client();
        let id = &management.cluster;
        let mut scope = Self {
            record: record.deletion("it is the cluster's record"),
            ..Self::on_host(management, destroy.manages_itself)
        };
        scope.cluster.extend(
            seen.get(id).map(|it| Deletion::of(it, "it is named, and takes along all that it owns").with_data()),
        );
        scope
            .cluster
            .extend(seen.of_kind("Machine").map(|machine| Deletion::of(machine, WITH_THE_CLUSTER).with_data()));
        if let Some(hosted) = hosted {
            let deletion = Deletion::of(&hosted.object, WITH_THE_CLUSTER).with_data();
            scope.cluster.push(deletion.noting("with its pods, keys and all that the cluster has stored"));
        }

        let stays = |other: &State| fleet == Fleet::No && other.teardown.is_none() && !other.has_let_go;
        let mut ours = client.existing(&record.ids()).await?;
        ours.retain(|live| record.owns(live) && !scope.cluster.iter().any(|deletion| deletion.is_of(live)));
        ours.retain(|live| live.id() != ObjectId::namespace(&id.namespace));
        // Core deletes these whoever else lists them, so no other cluster's record needs to be read for them.
        let parts = Vec::from_iter(seen.all().flat_map(|object| capi::Machine::of(object).spec.referents(object)));
        let is_part = |live: &mut Object| parts.contains(&live.id()) || destroy.alone_owns(live);
        let mut sole = Vec::from_iter(ours.extract_if(.., is_part));
        sole.extend(record.unshared(ours.clone(), |other| !other.has_let_go).await?);
        ours.retain(|live| sole.iter().all(|it| it.uid() != live.uid()));
        let shared = if fleet == Fleet::Yes { ours } else { record.unshared(ours, stays).await? };
        scope.objects.extend(sole.iter().map(|live| Deletion::of(live, MADE_FOR_IT)));
        scope.shared.extend(shared.iter().map(|live| Deletion::of(live, MADE_FOR_IT).noting(UNLESS_SHARED)));
        for secret in owned_secrets(destroy).await?.iter().filter(|it| !record.inventory().uses(&it.id())) {
            scope.objects.push(Deletion::of(secret, WITH_THE_CLUSTER));
        }
        if destroy.root().is_some() {
            scope.objects.extend(moved::outdated_note(client, id).await?);
        }
        let is_container = |deletion: &mut Deletion| deletion.is_namespace_or_crd();
        scope
            .containers
            .extend(scope.objects.extract_if(.., is_container).chain(scope.shared.extract_if(.., is_container)));

        if record.state().has_addons {
            scope.addons = addons(destroy).await?;
        }
        if destroy.is_running() && !management.platform().runs_on_this_host() {
            if deletes.load_balancers {
                scope.load_balancers = Some(load_balancers::plan(client, id, hosted.as_ref()).await);
            }
            scope.find_volumes(destroy, deletes).await;
        }
        // The embedded plane is deleted whole.
        if destroy.takes_plane_along() {
            scope.containers.clear();
        } else if let Some(namespace) = own_namespace(record).await? {
            let deletion = Some(Deletion::of(&namespace, MADE_FOR_IT));
            if namespace.is_deleting() {
                scope.ending = deletion;
            } else if scope.has_objects() && scope.empties_namespace(record, fleet, stays).await? {
                scope.namespace = deletion;
            }
        }
        Ok(scope)
    }

    async fn find_volumes(&mut self, destroy: &Destroy<'_>, deletes: CloudDeletions) {
        if deletes.volumes {
            self.volumes = destroy.volumes().plan().await;
        }
        let unknown = |error| report::debug(format!("cannot list the cluster's volumes: {error:#}"));
        let mut staying = destroy.volumes().list().await.map_err(unknown).ok();
        // An add-on's own claim takes its volume along.
        let of_addons = Vec::from_iter(self.addons_in(AddonTarget::Cluster).flat_map(Removal::deletions));
        let is_of_addon = |volume: &Volume| of_addons.iter().any(|it| it.object.is_some() && it.object == volume.claim);
        staying.iter_mut().for_each(|all| all.retain(|it| it.is_retained || !deletes.volumes && !is_of_addon(it)));
        self.staying_volumes = staying;
    }

    /// Whether nothing in the cluster's namespace is going to stay.
    async fn empties_namespace(
        &self,
        record: &ClusterRecord,
        fleet: Fleet,
        stays: impl Fn(&State) -> bool,
    ) -> Result<bool> {
        let client = record.client();
        let cluster = &record.cluster;
        let neighbours = record.neighbours(|other| fleet == Fleet::Yes || stays(other)).await?;
        let addons = self.addons.iter().flat_map(Removal::deletions);
        let planned = Vec::from_iter(self.cluster.iter().chain(&self.objects).chain(&self.record).chain(addons));
        // The last look is made after the teardown, when it shows what the providers have really removed.
        let goes_anyway = |object: &Object| {
            planned.iter().any(|deletion| deletion.is_of(object))
                || object.label(capi::CLUSTER_NAME) == Some(&cluster.name)
        };
        Ok(match neighbours.is_empty() {
            // Only that look can tell what a hook leaves.
            true if record.state().has_destroy_hooks => true,
            true => inventory::is_empty(client, &ObjectId::namespace(&cluster.namespace), goes_anyway).await,
            false => !neighbours.iter().any(|other| stays(&other.state())),
        })
    }
}

/// The cluster's namespace, if `ctl` made it.
async fn own_namespace(record: &ClusterRecord) -> Result<Option<Object>> {
    match record.client().get(&ObjectId::namespace(&record.cluster.namespace)).await {
        Err(error) if error.cause == Cause::Access => Ok(None),
        found => Ok(found?.filter(|namespace| inventory::is_namespace_of(&record.cluster, namespace))),
    }
}

/// Garbage collection would take these, but only some time after we have said that all is gone.
async fn owned_secrets(destroy: &Destroy<'_>) -> Result<Vec<Object>> {
    let ObjectId { namespace, name, .. } = &destroy.management.cluster;
    let labelled = Query::all("", "Secret").within(namespace).labelled(capi::CLUSTER_NAME, name).metadata_only();
    Ok(destroy.management.client().list(&labelled).await?.into_iter().filter(|it| destroy.alone_owns(it)).collect())
}

async fn addons(destroy: &Destroy<'_>) -> Result<Vec<Removal>> {
    let clients = AddonClients::new(destroy.management.client(), &destroy.management.cluster);
    let records = AddonRecord::of(&clients.management, &clients.cluster).await?;
    let is_needed = destroy.is_running() && records.iter().any(|record| record.target == AddonTarget::Cluster);
    let workload = if is_needed { clients.client(AddonTarget::Cluster).await.ok() } else { None };
    let mut removals = Vec::new();
    for record in records {
        let client = if record.target == AddonTarget::Cluster { workload } else { Some(&clients.management) };
        removals.push(Removal::whole(record, client, |_, _| false, WITH_THE_CLUSTER).await?);
    }
    Ok(removals)
}
