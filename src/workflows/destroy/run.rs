//! `destroy` from start to end, for one cluster or a fleet: open, find what goes, approve, and run.

use anyhow::Result;
use serde_json::json;

use super::{CloudDeletions, Destroy, DestroyBootstrap, Fleet, visible_clusters};
use crate::{
    exit::Exit,
    management::{self, Management, NamespaceSource, OpenFor, PlaneSelection, assets::Assets},
    manifest::ObjectId,
    operation::{
        Ask, Change, ClusterSelector, Operation, cluster_subject, fleet,
        fleet::{FleetSelector, ResultWords},
    },
    plan::{Mode, Plan, Step},
    platforms, report,
    text::indented,
    workflows::pivot,
    workload::volumes::Volume,
};

#[derive(Clone, Copy)]
pub enum Extent {
    Cluster { deletes: CloudDeletions, skips_unreachable_hosts: bool },
    Bootstrap,
}

pub async fn destroy(selector: &FleetSelector, extent: Extent, operation: &Operation) -> Result<()> {
    let Some(fleet) = fleet::Fleet::of_selector(selector, operation)? else {
        return one(&operation.find(&selector.only_cluster()).await?, extent, operation).await;
    };
    let work = async |cluster: &ClusterSelector, operation: &Operation| {
        let cluster = ClusterSelector { namespace: selector.namespace.clone(), ..cluster.clone() };
        one(&operation.find(&cluster).await?, extent, operation).await
    };
    let words = ResultWords { changed: "destroyed", unchanged: "no record" };
    if operation.mode == Mode::Run && !operation.approver.is_given() {
        // A cluster that fails here has nothing approved, and fails again below.
        let preview = operation.for_member(&operation.connector, Mode::Preview);

        let _ = fleet.run(words, &preview, work).await;
        operation.approve_listed("Destroying the fleet deletes:").await?;
    }
    fleet.run(words, operation, work).await
}

pub async fn one(choice: &PlaneSelection, extent: Extent, operation: &Operation) -> Result<()> {
    let absent = Management::absent(choice)?;
    operation.outcome.field("cluster", json!({"name": choice.cluster.name, "namespace": choice.cluster.namespace}));
    operation.outcome.field("management", &absent.metadata.management);
    let outcome = async {
        let choice = &Box::pin(pivot::resume_if_interrupted(choice, operation)).await?;
        let management =
            if choice.has_plane() { operation.open(choice, OpenFor::Changing).await? } else { absent.into() };
        operation.outcome.field("management", &management.metadata.management);
        Box::pin(prepare_and_run(choice, &management, extent, operation)).await
    };
    outcome.await.inspect_err(|_| operation.record_timings())
}

async fn prepare_and_run(
    choice: &PlaneSelection,
    management: &Management,
    extent: Extent,
    operation: &Operation,
) -> Result<()> {
    let engine = &operation.engine;
    let ObjectId { namespace, name, .. } = &management.cluster;
    let reading = || Step::new(management::STAGE, "Find what there is to remove").read_only();
    let Extent::Cluster { deletes, skips_unreachable_hosts } = extent else {
        let destroy = engine.perform(reading(), DestroyBootstrap::prepare(management)).await?;
        let subject = format!("the bootstrap machine of cluster {namespace}/{name}");
        let found = approve(choice, management, &subject, &destroy.plan(), operation).await?;
        let verdict = found.verdict(&format!("the bootstrap machine of cluster {name}"));
        return operation.carry_out(Change::new(destroy.plan()).ending_with(verdict)).await;
    };
    let fleet = if report::member().is_some() { Fleet::Yes } else { Fleet::No };
    loop {
        let cluster = management.context();
        let recognise = platforms::recognise(&management.metadata.platform, &cluster);
        let platform = operation.run_without_a_step(recognise).await?;
        let hosts = platform.hosts_to_destroy(&cluster, &operation.host_access(), skips_unreachable_hosts).await?;
        let prepare = Destroy::prepare(management, deletes, fleet, operation.sources().await?.programs());
        let mut destroy = engine.perform(reading(), prepare).await?;
        if let Some(hosts) = hosts.as_deref() {
            destroy.reset_hosts(hosts);
        }
        warn_of_volumes(destroy.staying_volumes(), deletes, operation);
        let subject = cluster_subject(&management.cluster);
        let found = approve(choice, management, &subject, &destroy.plan(), operation).await?;
        if operation.mode == Mode::Run && operation.lock_and_check_stale(destroy.lock_and_check_stale()).await? {
            continue;
        }
        let pivot = pivot::OutOfItself::new(choice, management, operation);
        if destroy.manages_itself && operation.mode == Mode::Preview {
            let mut plan = pivot.plan();
            plan.append(destroy.plan());
            return operation.carry_out(Change::new(plan)).await;
        }
        if destroy.manages_itself {
            operation.approver.carry_over(&subject);
            engine.run(pivot.plan()).await?;
            return Box::pin(prepare_and_run(&choice.after_pivot(), pivot.embedded_plane()?, extent, operation)).await;
        }
        let verdict = found.verdict(&format!("cluster {name}"));
        return operation
            .with_controller(hosts.as_deref(), operation.carry_out(Change::new(destroy.plan()).ending_with(verdict)))
            .await;
    }
}

fn warn_of_volumes(staying: Option<&[Volume]>, deletes: CloudDeletions, operation: &Operation) {
    operation.outcome.field("stayingVolumes", staying);
    let Some(staying) = staying else {
        if !deletes.volumes {
            report::warn("the cluster does not answer now; any volume that it has provisioned stays in the cloud");
        }
        return;
    };
    let remedy = if staying.iter().all(|it| it.is_retained) { "" } else { "; --delete-volumes deletes them" };
    if !staying.is_empty() {
        let lines = Vec::from_iter(staying.iter().map(ToString::to_string));
        report::warn(format!("these volumes stay in the cloud{remedy}:{}", indented(&lines)));
    }
}

enum Found {
    Something,
    Nothing,
    /// With where it has looked.
    NoRecord(String),
}

impl Found {
    fn verdict(&self, subject: &str) -> String {
        match self {
            Self::Something => format!("Destroyed {subject}."),
            Self::Nothing => format!("Nothing is left of {subject}."),
            Self::NoRecord(places) => format!(
                "Found no record of {subject} in {places}, and deleted nothing. ctl has not looked at the cloud."
            ),
        }
    }
}

async fn approve(
    choice: &PlaneSelection,
    management: &Management,
    subject: &str,
    plan: &Plan<'_>,
    operation: &Operation,
) -> Result<Found> {
    let deletions = plan.deletions();
    operation.outcome.field("removes", Vec::from_iter(deletions.iter().map(|deletion| &deletion.description)));
    operation.outcome.field("found", true);
    let found = match deletions.is_empty() {
        true => operation.run_without_a_step(explain_absence(choice, management, operation)).await?,
        false => Found::Something,
    };
    operation.approve(subject, &deletions, Ask::Always).await?;
    Ok(found)
}

/// With nothing to delete, the name or the namespace may be mistyped.
async fn explain_absence(choice: &PlaneSelection, management: &Management, operation: &Operation) -> Result<Found> {
    let id = &choice.cluster;
    let mut existing = visible_clusters(management).await?;
    if existing.contains(id) {
        return Ok(Found::Nothing);
    }
    operation.outcome.field("found", false);
    let ObjectId { namespace, name, .. } = id;
    if let Some(other) = existing.iter().find(|other| other.name == *name) {
        let doubt = format!("namespace {namespace} has no cluster {name}, but {} has", other.namespace);
        match choice.namespace_source {
            NamespaceSource::Default => return Err(Exit::Invalid.error(format!("{doubt}; say which you mean with -n"))),
            NamespaceSource::Record => report::warn(doubt),
            NamespaceSource::Flag => {}
        }
    }
    if choice.assets.metadata().is_some_and(|metadata| metadata.name == *name) {
        return Ok(Found::Nothing);
    }
    let mut places = vec![choice.assets.shown.display().to_string()];
    places.extend(operation.state_url(&choice.assets));
    if !choice.kind.lives_in_directory() {
        places.push(format!("namespace {namespace} of {}", management.describe()));
    }
    operation.outcome.field("lookedIn", &places);
    let embedded = Assets::undestroyed_in(&Assets::default_path("")).into_iter().map(|(_, metadata)| metadata);
    let embedded = embedded.filter(|metadata| metadata.management.kind.lives_in_directory());
    existing.extend(embedded.map(|metadata| crate::capi::cluster_id(&metadata.namespace, &metadata.name)));
    let names = Vec::from_iter(existing.iter().map(|other| format!("{}/{}", other.namespace, other.name)));
    let others =
        if names.is_empty() { "there is none here".into() } else { format!("these exist: {}", names.join(", ")) };
    report::warn(format!("no cluster {name} was found in namespace {namespace}; {others}"));
    operation.outcome.field("existingClusters", names);
    let places = places.join(" or ");
    report::warn(format!(
        "there is no record of it in {places}, and ctl has not looked at the cloud, where it may still run; \
         if it was made in another folder or with another --state, run this there or pass --dir"
    ));
    Ok(Found::NoRecord(places))
}
