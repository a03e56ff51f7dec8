//! `plane delete`: each cluster of an isolated plane as `destroy` would, and then the plane.

use std::{collections::BTreeSet, path::PathBuf};

use anyhow::Result;

use super::{
    Context,
    approval::Ask,
    destroy::{self, Extent},
    fleet,
    isolated::host,
};
use crate::{
    capi,
    cli::{Location, PlaneDelete},
    cluster::ClusterRecord,
    exit::Exit,
    k8s::{KubeconfigChoice, Query},
    management::{
        Plane, PlaneKind, PlaneSelection,
        assets::Assets,
        isolated::{self, Isolated, PlaneRemoval},
    },
    manifest::{Object, ObjectId},
    plan::{Deletion, Mode, Plan, Step},
    report::{self, count},
    ui::Reply,
    workflows::destroy::CloudDeletions,
};

const DESTROYED_AT_ONCE: usize = 10;

pub async fn run(arguments: &PlaneDelete, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let name = &arguments.name;
    let host = host(context).await?;
    report::info(format!("Host: {}", host.describe()));
    context.guard(&host.client, isolated::lock(&host.client, name, &context.lock_options)).await?;
    let Some(isolated) = context.check("Find the plane", Isolated::find(&host.client, name)).await? else {
        list(&[], reply);
        return context.carry_out(Plan::default(), &format!("Nothing is left of plane {name}."), reply).await;
    };
    let removal = context.check("Find what there is to remove", PlaneRemoval::prepare(&isolated)).await?;
    let mut contents = None;
    if isolated.may_hold_clusters() && !arguments.abandon_clusters {
        let remedy = format!("`ctl plane create {name}` mends a plane; --abandon-clusters goes on without it.");
        let read = context.check("List its clusters", async { Contents::read(&isolated.open().await?).await }).await;
        contents = Some(read.map_err(|error| Exit::of(&error).error(format!("{error:#}\n{remedy}")))?);
    }

    let preview = context.for_member(&context.connector, Mode::Preview);
    let mut shown = Reply::default();
    if let Some(contents) = &contents {
        shown.data(contents.destroy(name, &preview).await?);
    }
    let mut own = removal.plan().deletions();
    if arguments.abandon_clusters {
        let record = "the only record of its clusters, whose infrastructure stays";
        own.push(Deletion::described(record, "--abandon-clusters").with_data());
    }
    preview.approve(&format!("plane {name}"), &own, Ask::Always, &mut shown).await?;
    list(&context.consent.listed(), reply);
    if context.mode == Mode::Preview {
        reply.data(shown.take_data());
        return context.carry_out(removal.plan(), "", reply).await;
    }
    context.approve_listed(&format!("Deleting plane {name} deletes:")).await?;
    context.take_lock(&host.client).await?;

    if let Some(contents) = &contents {
        contents.destroy(name, context).await?;
        let again =
            context.engine.perform(Step::new("Teardown", "Look for clusters again"), Contents::read(&contents.plane));
        if let Some(late) = again.await?.clusters().next() {
            return Err(Exit::Other.error(format!("somebody has made {late} meanwhile; run this again")));
        }
    }
    context.approve(&format!("plane {name}"), &own, Ask::Always, &mut shown).await?;
    let clusters = count(contents.iter().flat_map(Contents::clusters).count(), "cluster");
    context.carry_out(removal.plan(), &format!("Deleted plane {name}, after {clusters}."), reply).await
}

fn list(deletions: &[Deletion], reply: &mut Reply) {
    reply.field("deletions", deletions);
    reply.field("removes", Vec::from_iter(deletions.iter().map(|deletion| &deletion.description)));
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
    async fn destroy(&self, name: &str, context: &Context<'_>) -> Result<String> {
        let inside = KubeconfigChoice { plane: Some(name.into()), ..context.global.kubeconfig() };
        let elsewhere = crate::files::temp_dir()?;
        let destroy_one = async |cluster: &ObjectId, context: &Context<'_>, reply: &mut Reply| {
            let dir = self.directory_of(cluster).or_else(|| Some(elsewhere.path().into()));
            let flags = context.flags(&Location { dir, management: Some(PlaneKind::Cluster), ..Location::default() });
            let choice = PlaneSelection::find(&flags, Some(&cluster.name), None, Some(&cluster.namespace)).await?;
            destroy::one(
                &choice,
                Extent::Cluster(CloudDeletions { load_balancers: true, volumes: false }, Default::default()),
                context,
                reply,
            )
            .await
        };
        let label = |cluster: &ObjectId| format!("{}/{}", cluster.namespace, cluster.name);
        let mut text = String::new();
        // Those with no record first: what they need may be an object that goes with one of the others.
        for turn in [&self.unrecorded, &self.recorded] {
            let turn = Vec::from_iter(turn.iter().cloned());
            let outcomes = fleet::run(&turn, label, DESTROYED_AT_ONCE, context, inside.clone(), destroy_one).await;
            fleet::worst(&outcomes)?;
            text.extend(outcomes.into_iter().map(|mut outcome| outcome.reply.take_data()));
        }
        Ok(text)
    }
}
