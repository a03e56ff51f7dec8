//! `management: self`: moving a cluster into itself, and out again before it is destroyed.
//!
//! Each is a move, between two writes of the directory's metadata. While that says `pivot`, either plane may lack the
//! cluster's objects, so no command does anything else before it has finished the move.

use std::{cell::OnceCell, rc::Rc};

use anyhow::{Context, Result};

use crate::{
    capi,
    certificates::Renew,
    cluster::{saving, self_managed},
    exit::Exit,
    inventory,
    k8s::{Effect, Lock},
    management::{
        Management, OpenFor, Plane, PlaneKind, PlaneSelection, RequiredProviders,
        assets::{Assets, Metadata, Pivot, PlaneIdentity},
    },
    manifest::ObjectId,
    operation::Operation,
    plan::{Mode, Plan, Step, Target},
    providers::{certificates, inventory::ProviderList},
    report,
    repository::Sources,
    workflows::{
        moving::{Clusters, Move, Selection},
        providers::Installation,
    },
};

const STAGE: &str = "Pivot";
const NOT_STARTED: &str = "the embedded plane has not started";

/// Each is made of further steps.
fn step(name: &str) -> Step {
    Step::new(STAGE, name).without_limit()
}

async fn edit(assets: &Assets, change: impl FnOnce(&mut Metadata), operation: &Operation) -> Result<()> {
    let mut metadata = assets.metadata_unless_destroyed().context("the directory holds no cluster")?;
    change(&mut metadata);
    assets.lock()?;
    assets.store(metadata)?;
    operation.save_state(assets).await
}

async fn discover<'a>(
    source: &'a Plane,
    kind: PlaneKind,
    cluster: &'a ObjectId,
    operation: &Operation,
) -> Result<Move<'a>> {
    // The embedded plane is given up, so all that it holds must go along.
    let name = if kind.lives_in_directory() { None } else { Some(cluster.name.as_str()) };
    let find = Move::discover(source, kind, Selection { namespace: &cluster.namespace, cluster: name });
    Ok(operation.check("Find the objects", find).await?.with_newcomers())
}

async fn transfer(moving: &Move<'_>, target: &Plane, clusters: Clusters, operation: &Operation) -> Result<()> {
    operation.check("Check the source and the target", moving.check(Some(target), clusters)).await?;
    operation.engine.run(moving.to_cluster(Some(target))).await
}

async fn is_untouched(source: &Plane, cluster: &ObjectId, operation: &Operation) -> Result<bool> {
    let live = operation.run_without_a_step(async { Ok(source.client.get_metadata(cluster).await?) }).await?;
    Ok(live.is_some_and(|cluster| cluster.annotation(capi::PAUSED_BY_MOVE).is_none()))
}

/// The cluster's nodes must be Ready. The source is closed afterwards.
pub struct IntoItself<'a> {
    source: &'a Management,
    sources: &'a Sources,
    operation: &'a Operation,
    target: OnceCell<Plane>,
}

impl<'a> IntoItself<'a> {
    pub fn new(source: &'a Management, sources: &'a Sources, operation: &'a Operation) -> Self {
        Self { source, sources, operation, target: OnceCell::new() }
    }

    pub fn plan(&self) -> Plan<'_> {
        let mut plan = Plan::default();
        plan.then(step("Install the providers in the cluster").on(Target::Workload), self.install_providers());
        plan_moving_in(&mut plan, self.source, &self.target, self.operation);
        plan
    }

    async fn install_providers(&self) -> Result<()> {
        let Self { source, sources, operation, .. } = self;
        if source.kind.lives_in_directory() {
            let dependants = operation.run_without_a_step(self_managed::dependants(source)).await?;
            Exit::Invalid.fail_if_any("the cluster was not moved into itself", &dependants)?;
        }
        let target = operation.check("Reach the cluster", Plane::reach_workload(&source.assets)).await?;
        let target = self.target.get_or_init(|| target);
        let providers = operation.run_without_a_step(source.providers()).await?;
        operation.engine.run(Installation::like(&providers, target, sources, operation).await?.plan()).await?;
        edit(&source.assets, |metadata| metadata.pivot = Some(Pivot::IntoItself), operation).await
    }
}

fn plan_moving_in<'p>(
    plan: &mut Plan<'p>,
    source: &'p Management,
    target: &'p OnceCell<Plane>,
    operation: &'p Operation,
) {
    let cluster = &source.cluster;
    let target = || target.get().context("the cluster has not been reached");
    plan.then(step("Move the cluster's objects and records into it"), async move {
        let lock = Lock::for_cluster(&target()?.client, cluster, &operation.lock_options);
        operation.hold(lock.creating(inventory::new_namespace(&cluster.namespace))).await?;
        let moving = discover(&source.plane, source.kind, cluster, operation).await?;
        transfer(&moving, target()?, Clusters::Finished, operation).await
    });
    plan.then(Step::new(STAGE, "Give up the plane that it has left").on(Target::Host), async move {
        anyhow::ensure!(target()?.client.get_metadata(cluster).await?.is_some(), "{cluster} is on neither plane");
        operation.release_locks().await;
        source.hand_over_to(PlaneIdentity { is_self: true, ..target()?.identify().await? }).await?;
        operation.save_state(&source.assets).await?;
        operation.close_planes().await;
        Ok(Effect::Changed)
    });
}

/// Notes that a cluster is its own management plane, however it came to be.
pub async fn mark_as_self_managed(management: &Management, operation: &Operation) -> Result<()> {
    edit(&management.assets, |metadata| metadata.management.is_self = true, operation).await
}

/// Nobody runs `init` again on a cluster that manages itself, which is what renews these elsewhere.
pub async fn renew_certificates(management: &Management, operation: &Operation) -> Result<()> {
    let renew = async {
        let client = management.client();
        let mut change = Effect::None;
        for entry in ProviderList::read(client).await?.entries {
            change = change.max(certificates::renew(client, &entry, Renew::WhenDue).await?);
        }
        Ok(change)
    };
    let step = Step::new("Finish", "Renew the providers' certificates if due");
    operation.engine.note(operation.engine.perform(step, renew).await?);
    Ok(())
}

fn note_arrival(metadata: &mut Metadata) {
    (metadata.pivot, metadata.has_left_itself) = (None, true);
}

/// To an embedded plane, which can outlast the cluster.
pub struct OutOfItself<'a> {
    choice: &'a PlaneSelection,
    source: &'a Management,
    operation: &'a Operation,
    started: OnceCell<(Move<'a>, Rc<Management>)>,
}

impl<'a> OutOfItself<'a> {
    pub fn new(choice: &'a PlaneSelection, source: &'a Management, operation: &'a Operation) -> Self {
        Self { choice, source, operation, started: OnceCell::new() }
    }

    pub fn plan(&self) -> Plan<'_> {
        let mut plan = Plan::default();
        plan.then(step("Start an embedded plane with the cluster's providers").on(Target::Host), self.start_plane());
        plan.then(step("Move the cluster's objects and records to it"), async {
            let (moving, target) = self.started.get().context(NOT_STARTED)?;
            transfer(moving, &target.plane, Clusters::InAnyState, self.operation).await?;
            self.source.close().await;
            edit(&self.source.assets, note_arrival, self.operation).await
        });
        plan
    }

    /// It has the cluster once the plan has run.
    pub fn embedded_plane(&self) -> Result<&Management> {
        Ok(&self.started.get().context(NOT_STARTED)?.1)
    }

    async fn start_plane(&self) -> Result<()> {
        let Self { choice, source, operation, .. } = *self;
        let assets = &source.assets;
        let sources = operation.sources_with(choice.bundle()).await?;
        operation.take_lock(source.client()).await?;
        let moving = discover(&source.plane, source.kind, &source.cluster, operation).await?;
        let required =
            RequiredProviders::like(&operation.run_without_a_step(source.providers()).await?, moving.found())?;
        let identity = PlaneIdentity { is_self: true, ..source.metadata.management.clone() };
        let mut metadata = source.metadata.clone();
        metadata.management = identity.clone();
        assets.claim(&metadata).await?;
        operation.run_without_a_step(saving::save_kubeconfig(source)).await?;
        edit(assets, |metadata| metadata.pivot = Some(Pivot::OutOfItself(identity)), operation).await?;

        let target = operation.open_embedded(choice, &sources, required).await?;
        self.started.get_or_init(|| (moving, target));
        Ok(())
    }
}

/// Finishes a pivot that was interrupted, or forgets one that had not touched its source. Returns where the cluster is.
pub async fn resume_if_interrupted(choice: &PlaneSelection, operation: &Operation) -> Result<PlaneSelection> {
    let assets = &choice.assets;
    let cluster = &choice.cluster;
    let Some(pivot) = assets.metadata_unless_destroyed().and_then(|metadata| metadata.pivot) else {
        return Ok(choice.clone());
    };
    if operation.mode == Mode::Preview {
        let name = &cluster.name;
        return Err(Exit::Invalid
            .error(format!("the pivot of cluster {name} is unfinished; `provision` or `destroy` finishes it")));
    }
    report::info("Finishing a pivot that was interrupted.");
    match pivot {
        Pivot::IntoItself => {
            let source = operation.open(choice, OpenFor::Changing).await?;
            if is_untouched(&source.plane, cluster, operation).await? {
                edit(assets, |metadata| metadata.pivot = None, operation).await?;
            } else {
                let target = operation.check("Reach the cluster", Plane::reach_workload(assets)).await?;
                let target = OnceCell::from(target);
                let mut plan = Plan::default();
                plan_moving_in(&mut plan, &source, &target, operation);
                operation.engine.run(plan).await?;
            }
        }
        Pivot::OutOfItself(identity) => {
            let source =
                operation.check("Reach the cluster", operation.connector.reach_itself(&identity, assets)).await?;
            operation.hold(Lock::for_cluster(&source.client, cluster, &operation.lock_options)).await?;
            if !choice.kind.lives_in_directory() || is_untouched(&source, cluster, operation).await? {
                edit(assets, |metadata| (metadata.management, metadata.pivot) = (identity, None), operation).await?;
            } else {
                let target = operation.open(choice, OpenFor::Changing).await?;
                let moving = discover(&source, PlaneKind::Cluster, cluster, operation).await?;
                transfer(&moving, &target.plane, Clusters::InAnyState, operation).await?;
                edit(assets, note_arrival, operation).await?;
            }
        }
    }
    operation.close_planes().await;
    Ok(choice.after_pivot())
}
