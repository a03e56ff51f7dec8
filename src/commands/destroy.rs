use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::{
    Context,
    approval::Ask,
    fleet::{self, ResultWords},
    hosts, pivot,
};
use crate::{
    cli::{self, Location, Part},
    config::install::fleet::{is_fleet, members},
    exit::Exit,
    management::{self, Management, NamespaceSource, OpenFor, PlaneKind, PlaneSelection, assets::Assets},
    manifest::ObjectId,
    plan::{Mode, Plan, Step},
    report,
    ui::{Reply, indented},
    workflows::destroy::{self, CloudDeletions, Destroy, DestroyBootstrap, Fleet},
    workload::volumes::Volume,
};

#[derive(Clone, Copy)]
pub enum Extent {
    Cluster(CloudDeletions, Hosts),
    Bootstrap,
}

/// What the flags say of the hosts of platform `ssh`.
#[derive(Clone, Copy, Default)]
pub struct Hosts {
    keys: cli::HostKeys,
    skips_unreachable: bool,
}

pub async fn run(arguments: &cli::Destroy, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let whole = Extent::Cluster(
        CloudDeletions { load_balancers: !arguments.keep_load_balancers, volumes: arguments.delete_volumes },
        Hosts { keys: arguments.host_keys, skips_unreachable: arguments.skip_unreachable_hosts },
    );
    let (extent, name) = match &arguments.part {
        Some(Part::Bootstrap { name }) => (Extent::Bootstrap, name.as_deref()),
        Some(Part::Cluster { name }) => (whole, name.as_deref()),
        None => (whole, None),
    };
    let location = &arguments.location;
    let namespace = arguments.namespace.as_deref();
    if !is_fleet(&arguments.file) {
        let file = arguments.file.first().map(AsRef::as_ref);
        return one(&context.find_by(location, name, file, namespace).await?, extent, context, reply).await;
    }
    if name.is_some() {
        return Err(Exit::Usage.error("give either a cluster's name, or several install-configs"));
    }
    let members = members(&arguments.file, arguments.subfolders.recursive)?;
    let work = async |file: &Path, location: &Location, context: &Context<'_>, reply: &mut Reply| {
        one(&context.find_by(location, None, Some(file), namespace).await?, extent, context, reply).await
    };
    let words = ResultWords { changed: "destroyed", unchanged: "no record" };
    if context.mode == Mode::Run && !context.consent.is_given() {
        // A cluster that fails here has nothing approved, and fails again below.
        let preview = context.for_member(&context.connector, Mode::Preview);
        let unused = &mut Reply::default();
        let _ = fleet::run_files(&members, arguments.parallel, location, words, &preview, unused, work).await;
        context.approve_listed("Destroying the fleet deletes:").await?;
    }
    fleet::run_files(&members, arguments.parallel, location, words, context, reply, work).await
}

pub async fn one(choice: &PlaneSelection, extent: Extent, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let absent = Management::absent(choice)?;
    reply.field("cluster", json!({"name": choice.cluster.name, "namespace": choice.cluster.namespace}));
    reply.field("management", &absent.metadata.management);
    let outcome = async {
        let choice = &Box::pin(pivot::finish(choice, context)).await?;
        let management =
            if choice.has_plane() { context.open(choice, OpenFor::Changing).await? } else { absent.into() };
        reply.field("management", &management.metadata.management);
        Box::pin(prepare_and_run(choice, &management, extent, context, reply)).await
    };
    outcome.await.inspect_err(|_| reply.timings(&context.engine))
}

async fn prepare_and_run(
    choice: &PlaneSelection,
    management: &Management,
    extent: Extent,
    context: &Context<'_>,
    reply: &mut Reply,
) -> Result<()> {
    let engine = &context.engine;
    let ObjectId { namespace, name, .. } = &management.cluster;
    let reading = || Step::new(management::STAGE, "Find what there is to remove").read_only();
    let Extent::Cluster(deletes, Hosts { keys, skips_unreachable }) = extent else {
        let destroy = engine.perform(reading(), DestroyBootstrap::prepare(management)).await?;
        let subject = format!("the bootstrap machine of cluster {namespace}/{name}");
        let found = approve(choice, management, &subject, &destroy.plan(), context, reply).await?;
        let verdict = found.verdict(&format!("the bootstrap machine of cluster {name}"));
        return context.carry_out(destroy.plan(), &verdict, reply).await;
    };
    let fleet = if report::member().is_some() { Fleet::Yes } else { Fleet::No };
    loop {
        let hosts = hosts::for_destroy(management, keys, skips_unreachable, context).await?;
        let prepare = Destroy::prepare(management, deletes, fleet, context.sources().await?.programs());
        let mut destroy = engine.perform(reading(), prepare).await?;
        hosts.iter().for_each(|hosts| destroy.reset_hosts(&hosts.survey));
        warn_of_volumes(destroy.staying_volumes(), deletes, reply);
        let subject = format!("cluster {namespace}/{name}");
        let found = approve(choice, management, &subject, &destroy.plan(), context, reply).await?;
        if context.mode == Mode::Run && context.plan_is_stale(destroy.plan_is_stale()).await? {
            continue;
        }
        if destroy.manages_itself && context.mode == Mode::Preview {
            let mut plan = Plan::listing(pivot::steps_out_of_itself());
            plan.append(destroy.plan());
            return context.carry_out(plan, "", reply).await;
        }
        if destroy.manages_itself {
            context.consent.carry_over(&subject);
            let embedded = Box::pin(pivot::out_of_itself(choice, management, context)).await?;
            return Box::pin(prepare_and_run(&choice.after_pivot(), &embedded, extent, context, reply)).await;
        }
        let verdict = found.verdict(&format!("cluster {name}"));
        return hosts::with_ssh_controller(hosts.as_ref(), context, context.carry_out(destroy.plan(), &verdict, reply))
            .await;
    }
}

fn warn_of_volumes(staying: Option<&[Volume]>, deletes: CloudDeletions, reply: &mut Reply) {
    reply.field("stayingVolumes", staying);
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
    context: &Context<'_>,
    reply: &mut Reply,
) -> Result<Found> {
    let deletions = plan.deletions();
    reply.field("removes", Vec::from_iter(deletions.iter().map(|deletion| &deletion.description)));
    reply.field("found", true);
    let found = match deletions.is_empty() {
        true => context.run_without_a_step(explain_absence(choice, management, context, reply)).await?,
        false => Found::Something,
    };
    context.approve(subject, &deletions, Ask::Always, reply).await?;
    Ok(found)
}

/// With nothing to delete, the name or the namespace may be mistyped.
async fn explain_absence(
    choice: &PlaneSelection,
    management: &Management,
    context: &Context<'_>,
    reply: &mut Reply,
) -> Result<Found> {
    let id = &choice.cluster;
    let mut existing = destroy::visible_clusters(management).await?;
    if existing.contains(id) {
        return Ok(Found::Nothing);
    }
    reply.field("found", false);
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
    places.extend(context.state_url(&choice.assets));
    if choice.kind == PlaneKind::Cluster {
        places.push(format!("namespace {namespace} of {}", management.describe()));
    }
    reply.field("lookedIn", &places);
    let embedded = Assets::undestroyed_in(&Assets::default_path("")).into_iter().map(|(_, metadata)| metadata);
    let embedded = embedded.filter(|metadata| metadata.management.kind == PlaneKind::Embedded);
    existing.extend(embedded.map(|metadata| crate::capi::cluster_id(&metadata.namespace, &metadata.name)));
    let names = Vec::from_iter(existing.iter().map(|other| format!("{}/{}", other.namespace, other.name)));
    let others =
        if names.is_empty() { "there is none here".into() } else { format!("these exist: {}", names.join(", ")) };
    report::warn(format!("no cluster {name} was found in namespace {namespace}; {others}"));
    reply.field("existingClusters", names);
    let places = places.join(" or ");
    report::warn(format!(
        "there is no record of it in {places}, and ctl has not looked at the cloud, where it may still run; \
         if it was made in another folder or with another --state, run this there or pass --dir"
    ));
    Ok(Found::NoRecord(places))
}
