//! `management: self`: moving a cluster into itself, and out again before it is destroyed.
//!
//! Each is a move, between two writes of the directory's metadata. While that says `pivot`, either plane may lack the
//! cluster's objects, so no command does anything else before it has finished the move.

use std::rc::Rc;

use anyhow::{Context as _, Result};

use super::{Context, init};
use crate::{
    capi,
    certificates::Renew,
    cli::Location,
    cluster::{
        self_managed::{self, Relation},
        snapshot,
    },
    config::install::InstallConfig,
    exit::Exit,
    inventory,
    k8s::{Change, Lock},
    management::{
        Management, OpenFor, Plane, PlaneKind, PlaneSelection, RequiredProviders,
        assets::{Assets, Metadata, Pivot, PlaneIdentity},
    },
    manifest::ObjectId,
    plan::{Mode, Step, Target},
    providers::{self, certificates, inventory::ProviderList},
    report,
    repository::Sources,
    workflows::moving::{Clusters, Move, Selection},
};

const STAGE: &str = "Pivot";
const TO_CREATE: &str = "to create the cluster anew, pass --management embedded";

pub fn steps_into_itself() -> [Step; 3] {
    [
        Step::new(STAGE, "Install the providers in the cluster").on(Target::Workload),
        Step::new(STAGE, "Move the cluster's objects and records into it"),
        Step::new(STAGE, "Give up the plane that it has left").on(Target::Host),
    ]
}

pub fn steps_out_of_itself() -> [Step; 2] {
    [
        Step::new(STAGE, "Start an embedded plane with the cluster's providers").on(Target::Host),
        Step::new(STAGE, "Move the cluster's objects and records to it"),
    ]
}

async fn look_at_kubeconfig(config: &InstallConfig, context: &Context<'_>) -> Result<Relation> {
    let cluster = capi::cluster_id(&config.namespace, &config.name);
    context.run_without_a_step(async { Relation::of(&context.connector.reach().await?.client, &cluster).await }).await
}

/// `None` leaves it to the directory. A second cluster of the name is never made on a guess.
pub async fn plane_to_provision_on(
    config: &InstallConfig,
    location: &Location,
    context: &Context<'_>,
) -> Result<Option<PlaneKind>> {
    let assets = context.flags(location).assets(&config.name)?;
    let kubeconfig = &context.connector.choice;
    let name = &config.name;
    if assets.metadata_unless_destroyed().is_some() {
        return Ok(None);
    }
    if location.management.is_some() || !kubeconfig.exists() {
        return Ok(location.management);
    }
    let doubt = match look_at_kubeconfig(config, context).await {
        Ok(Relation::Manages) => return Ok(Some(PlaneKind::Cluster)),
        Ok(Relation::None) if !kubeconfig.is_explicit() => return Ok(Some(PlaneKind::Embedded)),
        Ok(Relation::Itself) => format!(
            "the kubeconfig is that of cluster {name}, which does not manage itself yet; run this with its --dir or --state"
        ),
        Ok(_) => format!(
            "the kubeconfig's cluster does not manage cluster {name}; pass the cluster's own kubeconfig, or, {TO_CREATE}"
        ),
        // It is the one that has been destroyed.
        Err(_) if assets.metadata().is_some() => return Ok(Some(PlaneKind::Embedded)),
        Err(error) => return Err(error.context(format!("cannot tell whether cluster {name} exists ({TO_CREATE})"))),
    };
    Err(Exit::Invalid.error(doubt))
}

/// For any other command.
pub async fn plane_of_existing(
    config: &InstallConfig,
    location: &Location,
    context: &Context<'_>,
) -> Result<Option<PlaneKind>> {
    let assets = context.flags(location).assets(&config.name)?;
    if assets.metadata_unless_destroyed().is_some() {
        return Ok(None);
    }
    // The directory may be of an earlier cluster of the name.
    let may_be_new = assets.metadata().is_some() && location.management.is_none() && context.connector.choice.exists();
    let is_new = may_be_new && matches!(look_at_kubeconfig(config, context).await, Ok(Relation::Manages));
    Ok(location.management.or(is_new.then_some(PlaneKind::Cluster)))
}

async fn edit(assets: &Assets, change: impl FnOnce(&mut Metadata), context: &Context<'_>) -> Result<()> {
    let mut metadata = assets.metadata_unless_destroyed().context("the directory holds no cluster")?;
    change(&mut metadata);
    assets.lock()?;
    assets.store(metadata)?;
    context.save_state(assets).await
}

async fn discover<'a>(
    source: &'a Plane,
    kind: PlaneKind,
    cluster: &'a ObjectId,
    context: &Context<'_>,
) -> Result<Move<'a>> {
    // The embedded plane is given up, so all that it holds must go along.
    let name = if kind == PlaneKind::Cluster { Some(cluster.name.as_str()) } else { None };
    let find = Move::discover(source, kind, Selection { namespace: &cluster.namespace, cluster: name });
    Ok(context.check("Find the objects", find).await?.with_newcomers())
}

async fn transfer(moving: &Move<'_>, target: &Plane, clusters: Clusters, context: &Context<'_>) -> Result<()> {
    context.check("Check the source and the target", moving.check(Some(target), clusters)).await?;
    context.engine.run(moving.to_cluster(Some(target))).await
}

async fn is_untouched(source: &Plane, cluster: &ObjectId, context: &Context<'_>) -> Result<bool> {
    let live = context.run_without_a_step(async { Ok(source.client.get_metadata(cluster).await?) }).await?;
    Ok(live.is_some_and(|cluster| cluster.annotation(capi::PAUSED_BY_MOVE).is_none()))
}

/// Its nodes must be Ready. The source is closed afterwards.
pub async fn into_itself(source: &Management, sources: &Sources, context: &Context<'_>) -> Result<()> {
    if source.kind == PlaneKind::Embedded {
        let consequence = "the cluster was not moved into itself";
        Exit::Invalid.fail_if_any(consequence, &context.run_without_a_step(self_managed::dependants(source)).await?)?;
    }
    let target = context.check("Reach the cluster", Plane::reach_workload(&source.assets)).await?;
    context.guard(&target.client, providers::lock(&target.client, &context.lock_options)).await?;
    let selection =
        init::select_like(&context.run_without_a_step(source.providers()).await?, &target, sources, context).await?;
    let entries = Vec::from_iter(selection.entries().cloned());
    context.engine.run(init::plan_ready(&target, &selection, &entries, sources)).await?;
    edit(&source.assets, |metadata| metadata.pivot = Some(Pivot::IntoItself), context).await?;
    move_into_itself(source, &target, context).await
}

async fn move_into_itself(source: &Management, target: &Plane, context: &Context<'_>) -> Result<()> {
    let cluster = &source.cluster;
    let lock = Lock::for_cluster(&target.client, cluster, &context.lock_options);
    context.hold(lock.creating(inventory::new_namespace(&cluster.namespace))).await?;
    transfer(&discover(&source.plane, source.kind, cluster, context).await?, target, Clusters::Finished, context)
        .await?;
    let hand_over = async {
        anyhow::ensure!(target.client.get_metadata(cluster).await?.is_some(), "{cluster} is on neither plane");
        context.release_locks().await;
        source.hand_over_to(PlaneIdentity { is_self: true, ..PlaneIdentity::of(target).await? }).await?;
        context.save_state(&source.assets).await
    };
    let [.., give_up] = steps_into_itself();
    context.engine.perform(give_up, hand_over).await?;
    context.engine.note(Change::Made);
    context.close_planes().await;
    Ok(())
}

/// Notes that a cluster is its own management plane, however it came to be.
pub async fn mark_as_self_managed(management: &Management, context: &Context<'_>) -> Result<()> {
    edit(&management.assets, |metadata| metadata.management.is_self = true, context).await
}

/// Nobody runs `init` again on a cluster that manages itself, which is what renews these elsewhere.
pub async fn renew_certificates(management: &Management, context: &Context<'_>) -> Result<()> {
    let renew = async {
        let client = management.client();
        let mut change = Change::None;
        for entry in ProviderList::read(client).await?.entries {
            change = change.max(certificates::renew(client, &entry, Renew::WhenDue).await?);
        }
        Ok(change)
    };
    let step = Step::new("Finish", "Renew the providers' certificates if due");
    context.engine.note(context.engine.perform(step, renew).await?);
    Ok(())
}

async fn sources_for(choice: &PlaneSelection, context: &Context<'_>) -> Result<Sources> {
    context.sources_with(choice.config.as_ref().and_then(|config| config.bundle.as_deref())).await
}

fn note_arrival(metadata: &mut Metadata) {
    (metadata.pivot, metadata.has_left_itself) = (None, true);
}

/// Returns the embedded plane, which has the cluster then.
pub async fn out_of_itself(
    choice: &PlaneSelection,
    source: &Management,
    context: &Context<'_>,
) -> Result<Rc<Management>> {
    let assets = &source.assets;
    let sources = sources_for(choice, context).await?;
    context.take_lock(source.client()).await?;
    let moving = discover(&source.plane, source.kind, &source.cluster, context).await?;
    let required = RequiredProviders::like(&context.run_without_a_step(source.providers()).await?, moving.found())?;
    let identity = PlaneIdentity { is_self: true, ..source.metadata.management.clone() };
    let mut metadata = source.metadata.clone();
    metadata.management = identity.clone();
    assets.claim(&metadata).await?;
    context.run_without_a_step(snapshot::save_kubeconfig(source)).await?;
    edit(assets, |metadata| metadata.pivot = Some(Pivot::OutOfItself(identity)), context).await?;

    let target = context.open_embedded(choice, &sources, required).await?;
    transfer(&moving, &target.plane, Clusters::InAnyState, context).await?;
    source.close().await;
    edit(assets, note_arrival, context).await?;
    Ok(target)
}

/// Finishes a pivot that was interrupted, or forgets one that had not touched its source. Returns where the cluster is.
pub async fn finish(choice: &PlaneSelection, context: &Context<'_>) -> Result<PlaneSelection> {
    let assets = &choice.assets;
    let cluster = &choice.cluster;
    let Some(pivot) = assets.metadata_unless_destroyed().and_then(|metadata| metadata.pivot) else {
        return Ok(choice.clone());
    };
    if context.mode == Mode::Preview {
        let name = &cluster.name;
        return Err(Exit::Invalid
            .error(format!("the pivot of cluster {name} is unfinished; `provision` or `destroy` finishes it")));
    }
    report::info("Finishing a pivot that was interrupted.");
    match pivot {
        Pivot::IntoItself => {
            let source = context.open(choice, OpenFor::Changing).await?;
            if is_untouched(&source.plane, cluster, context).await? {
                edit(assets, |metadata| metadata.pivot = None, context).await?;
            } else {
                let target = context.check("Reach the cluster", Plane::reach_workload(assets)).await?;
                move_into_itself(&source, &target, context).await?;
            }
        }
        Pivot::OutOfItself(identity) => {
            let source = context.check("Reach the cluster", context.connector.reach_itself(&identity, assets)).await?;
            context.hold(Lock::for_cluster(&source.client, cluster, &context.lock_options)).await?;
            if choice.kind == PlaneKind::Cluster || is_untouched(&source, cluster, context).await? {
                edit(assets, |metadata| (metadata.management, metadata.pivot) = (identity, None), context).await?;
            } else {
                let target = context.open(choice, OpenFor::Changing).await?;
                let moving = discover(&source, PlaneKind::Cluster, cluster, context).await?;
                transfer(&moving, &target.plane, Clusters::InAnyState, context).await?;
                edit(assets, note_arrival, context).await?;
            }
        }
    }
    context.close_planes().await;
    Ok(choice.after_pivot())
}
