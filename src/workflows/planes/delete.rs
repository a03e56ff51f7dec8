//! `plane delete`: each cluster of an isolated plane as `destroy` would, and then the plane.

use std::{collections::BTreeSet, path::PathBuf};

use anyhow::Result;

use crate::{
    capi,
    cluster::ClusterRecord,
    exit::Exit,
    k8s::{KubeconfigChoice, Query},
    management::{
        Connector, Plane, PlaneKind, PlaneSelection,
        assets::Assets,
        isolated::{self, Isolated, PlaneRemoval},
    },
    manifest::{Object, ObjectId},
    operation::{Ask, Change, Location, Operation, fleet},
    plan::{Deletion, Mode, Plan, Step},
    report::{self, count},
    workflows::destroy::{
        CloudDeletions,
        run::{self as destroy, Extent},
    },
};

const DESTROYED_AT_ONCE: usize = 10;

pub async fn run(name: &str, abandons_clusters: bool, operation: &Operation) -> Result<()> {
    let host = operation.host_of_planes().await?;
    report::info(format!("Host: {}", host.describe()));
    operation.guard(&host.client, isolated::lock(&host.client, name, &operation.lock_options)).await?;
    let Some(isolated) = operation.check("Find the plane", Isolated::find(&host.client, name)).await? else {
        list(&[], operation);
        return operation
            .carry_out(Change::new(Plan::default()).ending_with(format!("Nothing is left of plane {name}.")))
            .await;
    };
    let removal = operation.check("Find what there is to remove", PlaneRemoval::prepare(&isolated)).await?;
    let mut contents = None;
    if isolated.may_hold_clusters() && !abandons_clusters {
        let remedy = format!("`ctl plane create {name}` mends a plane; --abandon-clusters goes on without it.");
        let read = operation.check("List its clusters", async { Contents::read(&isolated.open().await?).await }).await;
        contents = Some(read.map_err(|error| Exit::of(&error).error(format!("{error:#}\n{remedy}")))?);
    }

    let preview = operation.for_member(&operation.connector, Mode::Preview);

    if let Some(contents) = &contents {
        preview.outcome.data(contents.destroy(name, &preview).await?);
    }
    let mut own = removal.plan().deletions();
    if abandons_clusters {
        let record = "the only record of its clusters, whose infrastructure stays";
        own.push(Deletion::described(record, "--abandon-clusters").with_data());
    }
    preview.approve(&format!("plane {name}"), &own, Ask::Always).await?;
    list(&operation.approver.listed(), operation);
    if operation.mode == Mode::Preview {
        operation.outcome.data(preview.outcome.take_data());
        return operation.carry_out(Change::new(removal.plan())).await;
    }
    operation.approve_listed(&format!("Deleting plane {name} deletes:")).await?;
    operation.take_lock(&host.client).await?;

    if let Some(contents) = &contents {
        contents.destroy(name, operation).await?;
        let again =
            operation.engine.perform(Step::new("Teardown", "Look for clusters again"), Contents::read(&contents.plane));
        if let Some(late) = again.await?.clusters().next() {
            return Err(Exit::Other.error(format!("somebody has made {late} meanwhile; run this again")));
        }
    }
    operation.outcome.discarding_fields_of(operation.approve(&format!("plane {name}"), &own, Ask::Always)).await?;
    let clusters = count(contents.iter().flat_map(Contents::clusters).count(), "cluster");
    operation
        .carry_out(Change::new(removal.plan()).ending_with(format!("Deleted plane {name}, after {clusters}.")))
        .await
}

fn list(deletions: &[Deletion], operation: &Operation) {
    operation.outcome.field("deletions", deletions);
    operation.outcome.field("removes", Vec::from_iter(deletions.iter().map(|deletion| &deletion.description)));
}

/// The clusters of a plane. One whose teardown was interrupted may have only its record.
struct Contents {
    plane: Plane,
    identity: Option<String>,
    recorded: BTreeSet<ObjectId>,
    unrecorded: BTreeSet<ObjectId>,
}

impl Contents {
    async fn read(plane: &Plane) -> Result<Self> {
        let client = &plane.client;
        let records = ClusterRecord::list(client, &ClusterRecord::query()).await?;
        let recorded = BTreeSet::from_iter(records.into_iter().map(|record| record.cluster));
        let mut unrecorded = BTreeSet::new();
        if let Some(crd) = client.get(&ObjectId::crd(capi::CLUSTER_CRD)).await? {
            // In the stored version, which needs no webhook.
            let clusters = client.list_strictly(&Query::instances_of(&crd).metadata_only()).await?;
            unrecorded.extend(clusters.iter().map(Object::id).filter(|id| !recorded.contains(id)));
        }
        Ok(Self { plane: plane.clone(), identity: plane.identity().await?, recorded, unrecorded })
    }

    fn clusters(&self) -> impl Iterator<Item = &ObjectId> {
        self.unrecorded.iter().chain(&self.recorded)
    }

    /// The usual asset directory, unless that is another cluster's.
    fn directory_of(&self, cluster: &ObjectId) -> Option<PathBuf> {
        let assets = Assets::inspect(&Assets::default_path(&cluster.name)).ok()?;
        let known = assets.metadata_unless_destroyed()?;
        (known.management.uid == self.identity && known.namespace == cluster.namespace).then_some(assets.shown)
    }

    /// Returns what a preview prints.
    async fn destroy(&self, name: &str, operation: &Operation) -> Result<String> {
        let inside = KubeconfigChoice { plane: Some(name.into()), ..operation.settings.kubeconfig.clone() };
        let elsewhere = crate::files::temp_dir()?;
        let destroy_one = async |cluster: &ObjectId, operation: &Operation| {
            let dir = self.directory_of(cluster).or_else(|| Some(elsewhere.path().into()));
            let flags = operation.flags(&Location { dir, management: Some(PlaneKind::Cluster), ..Location::default() });
            let choice = PlaneSelection::find(&flags, Some(&cluster.name), None, Some(&cluster.namespace)).await?;
            destroy::one(
                &choice,
                Extent::Cluster {
                    deletes: CloudDeletions { load_balancers: true, volumes: false },
                    skips_unreachable_hosts: false,
                },
                operation,
            )
            .await
        };
        let label = |cluster: &ObjectId| format!("{}/{}", cluster.namespace, cluster.name);
        let mut text = String::new();
        // Those with no record first: what they need may be an object that goes with one of the others.
        for turn in [&self.unrecorded, &self.recorded] {
            let turn = Vec::from_iter(turn.iter().cloned());
            let runs = fleet::run(
                &turn,
                label,
                DESTROYED_AT_ONCE,
                operation,
                &Connector::for_fleet(inside.clone()),
                destroy_one,
            )
            .await;
            fleet::worst(&runs)?;
            text.extend(runs.into_iter().map(|run| run.outcome.take_data()));
        }
        Ok(text)
    }
}
