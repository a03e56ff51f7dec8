//! The plan of `destroy`: the Cluster first, and what its teardown may need only once it is gone.

pub mod run;
mod scope;
mod steps;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use anyhow::Result;

pub use self::scope::Fleet;
use self::scope::Scope;
use crate::{
    addons::target_of,
    capi,
    cluster::{
        ClusterRecord, Facts, Hibernation, Waking, bootstrap, claims, hooks, moved, self_managed,
        timeouts::with_timeout,
    },
    config::install::{Hook, Wait, addons::AddonTarget},
    exit::Exit,
    hosted::{self, HostedControlPlane},
    inventory,
    k8s::{Cause, Query},
    management::{Management, Presence},
    manifest::{Object, ObjectId},
    plan::{Deletion, Plan, Step, Target},
    platforms::Hosts,
    report,
    repository::programs::ProgramSources,
    workload::{
        load_balancers,
        volumes::{Volume, Volumes},
    },
};

const TEARDOWN: &str = "Teardown";
const CLEAN_UP: &str = "Clean-up";

/// Which of the things that the cluster has made in the cloud to delete.
#[derive(Clone, Copy)]
pub struct CloudDeletions {
    pub load_balancers: bool,
    pub volumes: bool,
}

pub struct Destroy<'a> {
    management: &'a Management,
    record: ClusterRecord,
    facts: Facts,
    cluster: Option<Object>,
    hosted: Option<HostedControlPlane>,
    /// Set if the cluster is hibernated.
    hibernation: Option<Hibernation<'a>>,
    scope: Scope,
    /// Where helm comes from.
    programs: ProgramSources,
    /// If so, the plan is only good for printing: the cluster must first move to an embedded plane.
    pub manages_itself: bool,
}

fn with_time_limit(management: &Management, stage: &str, name: &str) -> Step {
    with_timeout(Step::new(stage, name), management.config(), Wait::Destroy)
}

impl<'a> Destroy<'a> {
    /// Finds out what there is to remove, and changes nothing.
    pub async fn prepare(
        management: &'a Management,
        deletes: CloudDeletions,
        fleet: Fleet,
        programs: ProgramSources,
    ) -> Result<Self> {
        let client = management.client();
        let id = &management.cluster;
        let mut destroy = Self {
            management,
            record: ClusterRecord::empty(client, id),
            facts: Facts::default(),
            cluster: None,
            hosted: None,
            hibernation: None,
            scope: Scope::on_host(management, false),
            programs,
            manages_itself: false,
        };
        if management.presence == Presence::Absent {
            return Ok(destroy);
        }
        destroy.record = ClusterRecord::open(client, id).await?;
        let seen = client.snapshot(&Facts::queries(id)).await?;
        destroy.cluster = seen.get(id).cloned();
        destroy.hosted = HostedControlPlane::of_cluster(client, id, seen.get(id)).await?;
        destroy.facts = Facts { endpoint: destroy.root().and_then(capi::Endpoint::of), ..Facts::read(id, &seen) };
        destroy.manages_itself = destroy.cluster.is_some() && self_managed::is_self_managed(management).await?;
        destroy.check().await?;
        if destroy.hosted.iter().map(|hosted| &hosted.object).chain(&destroy.cluster).any(capi::is_hibernated) {
            destroy.hibernation = Some(Hibernation::read(management).await?);
        }
        destroy.scope = Scope::find(&destroy, &seen, deletes, fleet).await?;
        Ok(destroy)
    }

    /// The Cluster, or the hosted control plane of a cluster that has none.
    fn root(&self) -> Option<&Object> {
        self.cluster.as_ref().or(self.hosted.as_ref().map(|hosted| &hosted.object))
    }

    fn takes_plane_along(&self) -> bool {
        self.management.kind.lives_in_directory() || self.manages_itself
    }

    /// Once the Cluster is being deleted, the controllers inside it may be gone.
    fn is_running(&self) -> bool {
        self.root().is_some_and(|root| !root.is_deleting())
    }

    /// Whether the Cluster is its only owner, so that it is collected as garbage once that is gone.
    fn alone_owns(&self, live: &Object) -> bool {
        let ObjectId { namespace, name, .. } = &self.management.cluster;
        match &Vec::from_iter(live.owners())[..] {
            [owner] if owner.kind == "Cluster" && owner.name == *name && live.namespace() == namespace => {
                self.cluster.as_ref().is_none_or(|cluster| cluster.uid() == owner.uid)
            }
            _ => false,
        }
    }

    fn volumes(&self) -> Volumes<'_> {
        Volumes {
            management: self.management.client(),
            cluster: &self.management.cluster,
            hosted: self.hosted.as_ref(),
        }
    }

    /// Lists what the hosts' controller deletes along with the Cluster.
    pub fn reset_hosts(&mut self, hosts: &dyn Hosts) {
        self.scope.cluster.extend(hosts.deletions("it is part of the cluster"));
    }

    /// The volumes that the plan leaves in the cloud. `None` if the cluster does not say which it has.
    pub fn staying_volumes(&self) -> Option<&[Volume]> {
        self.scope.staying_volumes.as_deref()
    }

    async fn check(&self) -> Result<()> {
        let management = self.management;
        let mut problems = Vec::new();
        if self.root().is_none() && !self.record.exists() {
            moved::refuse_if_moved(management).await?;
        }
        let is_in_file = management.config().is_some_and(|config| config.deletion_protection);
        if self.record.state().deletion_protection || is_in_file && self.root().is_some() {
            problems.push(format!(
                "cluster {} has deletion protection; take `deletionProtection` out of its file, and run `ctl provision`",
                management.cluster.name
            ));
        }
        if self.takes_plane_along() {
            problems.extend(self_managed::dependants(management).await?);
        }
        // A Cluster that no record lists is one that the user has named, as when clusterctl made it.
        let is_replaced = |root: &&Object| self.record.ids().contains(&root.id()) && !self.record.owns(root);
        problems.extend(self.root().filter(is_replaced).map(|root| self.record.inventory().conflict(root)));
        Exit::Invalid.fail_if_any("nothing was destroyed", &problems)?;

        if let Some(hosted) = &self.hosted {
            hosted::check_removal(hosted).await?;
        }
        if self.record.state().has_destroy_hooks && management.config().is_none() {
            report::warn("the cluster's install-config has destroy hooks, which run only when it is given with -f");
        }
        Ok(())
    }

    /// Takes the lock, and says whether another run has come between.
    pub async fn lock_and_check_stale(&self) -> Result<bool> {
        if !self.scope.has_objects() {
            return Ok(false);
        }
        self.management.client().take_lock().await?;
        self.record.is_outdated().await
    }

    pub fn plan(&self) -> Plan<'_> {
        let management = self.management;
        let mut plan = Plan::default();
        if self.scope.has_objects() {
            self.plan_teardown(&mut plan);
        }
        if let Some(namespace) = &self.scope.ending {
            let step = Step::new(CLEAN_UP, "Wait until the namespace is gone");
            plan.then(step, inventory::wait_for_namespace_or_crd(management.client(), namespace));
        }
        let assets = &management.assets;
        if assets.metadata().is_some_and(|it| it.name == management.cluster.name) || self.takes_plane_along() {
            let clear = Step::new(CLEAN_UP, format!("Clear {}", assets.shown.display())).on(Target::Host);
            plan.then(clear.deleting(&self.scope.host), self.clear_directory());
        }
        plan
    }

    fn plan_teardown<'p>(&'p self, plan: &mut Plan<'p>) {
        let management = self.management;
        let scope = &self.scope;
        if management.assets.metadata_unless_destroyed().is_some() {
            management.plan_claim(plan);
        }
        // A local cluster owns nothing outside its folder, so it need not wake to give that back.
        if let Some(hibernation) = self.hibernation.as_ref()
            && self.is_running()
            && !management.platform().runs_on_this_host()
        {
            let has_addons = scope.addons_in(AddonTarget::Cluster).next().is_some() || !scope.volumes.is_empty();
            hibernation.plan_waking(plan, if has_addons { Waking::ForItsAddons } else { Waking::ForItsApi });
        }
        if self.is_running() && scope.volumes.is_empty() {
            claims::plan_allowing(plan, TEARDOWN, &self.record);
        }
        self.plan_hook(plan, TEARDOWN, Hook::PreDestroy);
        if let Some(services) = &scope.load_balancers {
            let step = with_time_limit(management, TEARDOWN, "Delete the cluster's LoadBalancer Services")
                .on(Target::Workload);
            let client = management.client();
            let hosted = self.hosted.as_ref();
            plan.then(step.deleting(services), load_balancers::remove(client, &management.cluster, hosted, services));
        }
        if !scope.volumes.is_empty() {
            let step = with_time_limit(management, TEARDOWN, "Delete the cluster's volumes").on(Target::Workload);
            plan.then(step.deleting(&scope.volumes), async {
                self.record.update(|state| state.forbids_claims = true).await?;
                self.volumes().delete(&scope.volumes).await
            });
        }
        for (target, name) in [
            (AddonTarget::Cluster, "Remove the add-ons in the cluster"),
            (AddonTarget::Management, "Remove the add-ons beside it"),
        ] {
            if scope.addons_in(target).next().is_some() {
                let step = with_time_limit(management, TEARDOWN, name).on(target_of(target)).fails_as(Exit::Hook);
                plan.then(
                    step.deleting(scope.addons_in(target).flat_map(|addon| addon.deletions())),
                    self.remove_addons(target),
                );
            }
        }
        let step = with_time_limit(management, TEARDOWN, "Delete the Cluster and wait until it is gone");
        plan.then(step.details([&management.cluster]).deleting(&scope.cluster), self.delete_cluster());
        let step = with_time_limit(management, CLEAN_UP, "Delete the Secrets and other objects");
        plan.then(step.deleting(scope.objects.iter().chain(&scope.shared)), self.delete_rest());
        self.plan_hook(plan, CLEAN_UP, Hook::PostDestroy);
        let step = Step::new(CLEAN_UP, "Delete the record, and the namespace if ctl made it");
        plan.then(
            step.deleting(scope.record.iter().chain(&scope.containers).chain(&scope.namespace)),
            self.delete_record(),
        );
    }

    fn plan_hook<'p>(&'p self, plan: &mut Plan<'p>, stage: &str, hook: Hook) {
        if let Some(step) = hooks::step(self.management, stage, hook) {
            plan.then(step, self.run_hook(hook));
        }
    }
}

/// The clusters that the user can see on this plane.
pub async fn visible_clusters(management: &Management) -> Result<BTreeSet<ObjectId>> {
    let client = management.client();
    let mut found = BTreeSet::new();
    if management.presence == Presence::Absent {
        return Ok(found);
    }
    for (group, kind) in [(capi::GROUP, "Cluster"), (capi::CONTROL_PLANE_GROUP, hosted::KIND)] {
        for namespace in ["", &management.cluster.namespace] {
            match client.list(&Query::all(group, kind).within(namespace).metadata_only()).await {
                Err(error) if error.cause == Cause::Access => continue,
                listed => {
                    found.extend(listed?.iter().map(|object| capi::cluster_id(object.namespace(), object.name())))
                }
            }
            break;
        }
    }
    Ok(found)
}

/// `destroy bootstrap`.
pub struct DestroyBootstrap<'a> {
    management: &'a Management,
    record: ClusterRecord,
    deletions: Vec<Deletion>,
}

impl<'a> DestroyBootstrap<'a> {
    pub async fn prepare(management: &'a Management) -> Result<Self> {
        let client = management.client();
        let id = &management.cluster;
        if management.presence == Presence::Absent {
            return Ok(Self { management, record: ClusterRecord::empty(client, id), deletions: Vec::new() });
        }
        let record = ClusterRecord::open(client, id).await?;
        Ok(Self { management, deletions: bootstrap::deletions(management, &record).await?, record })
    }

    pub fn plan(&self) -> Plan<'_> {
        let mut plan = Plan::default();
        if !self.deletions.is_empty() {
            let step =
                with_time_limit(self.management, TEARDOWN, "Remove the bootstrap machine").deleting(&self.deletions);
            plan.then(step, bootstrap::retire(self.management, &self.record, &self.deletions));
        }
        plan
    }
}
