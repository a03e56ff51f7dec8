//! Putting a cluster to sleep, and waking it. What to restore is noted on the cluster before anything is scaled.

use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{readiness, timeouts::with_timeout};
use crate::{
    addons::{AddonClients, AddonRecord},
    capi::{self, HIBERNATED},
    certificates::Renew,
    config::install::{Wait, addons::AddonTarget},
    exit::{Exit, OrExit},
    files,
    hosted::{HostedControlPlane, Reconciler},
    inventory,
    k8s::{Client, Effect, Query, Snapshot, members},
    management::Management,
    manifest::{MergePatch, Object, ObjectId},
    plan::{Plan, Step, Target},
    report,
};

const FORMAT_VERSION: u64 = 1;
const HIBERNATE: &str = "Hibernate";
const WAKE: &str = "Wake";
/// How long `destroy` gives a control plane to start. One that cannot must still be removable.
const PATIENCE: Duration = Duration::from_mins(3);

/// In the order in which they go to sleep.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Tier {
    Workers,
    ControlPlane,
    Addons,
}

#[derive(Clone, Serialize, Deserialize)]
struct Scaled {
    tier: Tier,
    object: ObjectId,
    asleep: MergePatch,
    awake: MergePatch,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Note {
    format_version: u64,
    #[serde(rename = "sleepers")]
    scaled: Vec<Scaled>,
}

pub struct Hibernation<'a> {
    management: &'a Management,
    /// What bears the note: the hosted control plane if there is one, or else the Cluster.
    holder: Object,
    hosted: Option<HostedControlPlane>,
    /// As noted, or else as the cluster now is.
    scaled: Vec<Scaled>,
}

/// An autoscaler would bring the machines back, so its bounds go too.
fn bounds_of(pool: &Value) -> impl Iterator<Item = (&'static str, &str)> {
    let bound = |key| Some((key, pool["metadata"]["annotations"][key].as_str()?));
    [capi::AUTOSCALER_MIN, capi::AUTOSCALER_MAX].into_iter().filter_map(bound)
}

fn scaled_to_zero(tier: Tier, object: &Object) -> Scaled {
    let mut asleep = MergePatch::default().spec("replicas", 0);
    let mut awake = MergePatch::default().spec("replicas", &object["spec"]["replicas"]);
    for (key, bound) in bounds_of(object) {
        asleep = asleep.annotation(key, None);
        awake = awake.annotation(key, Some(bound));
    }
    Scaled { tier, object: object.id(), asleep, awake }
}

/// Core would undo a change to a topology's pools themselves.
fn of_topology(cluster: &Object) -> Option<Scaled> {
    let workers = cluster.pointer("/spec/topology/workers")?;
    let mut emptied = workers.clone();
    for entry in emptied.as_object_mut()?.values_mut().filter_map(Value::as_array_mut).flatten() {
        let mut asleep = MergePatch::default().field(&["replicas"], 0);
        for (key, _) in bounds_of(entry) {
            asleep = asleep.annotation(key, None);
        }
        asleep.apply_to(entry);
    }
    let [asleep, awake] =
        [&emptied, workers].map(|workers| MergePatch::default().field(&["spec", "topology", "workers"], workers));
    Some(Scaled { tier: Tier::Workers, object: cluster.id(), asleep, awake })
}

async fn of_workers(client: &Client, id: &ObjectId, cluster: Option<&Object>) -> Result<Vec<Scaled>> {
    let pools = client.snapshot(&capi::POOL_KINDS.map(|(kind, ..)| members(id, kind))).await?;
    let own = pools.all().filter(|pool| pool.label(capi::TOPOLOGY_OWNED).is_none());
    let mut scaled = Vec::from_iter(own.map(|pool| scaled_to_zero(Tier::Workers, pool)));
    scaled.extend(cluster.and_then(of_topology));
    // A topology does not say how large these are, so they would wake at their lower bound.
    for pool in pools.all().filter(|pool| pool.label(capi::TOPOLOGY_OWNED).is_some() && capi::is_autoscaled(pool)) {
        let awake = MergePatch::default().spec("replicas", &pool["spec"]["replicas"]);
        scaled.push(Scaled { tier: Tier::Workers, object: pool.id(), asleep: MergePatch::default(), awake });
    }
    Ok(scaled)
}

/// A hosted control plane, and the add-ons beside it.
async fn of_hosted(client: &Client, cluster: &ObjectId) -> Result<Vec<Scaled>> {
    let deployment = client.get(&ObjectId::new("apps", "Deployment", &cluster.namespace, &cluster.name)).await?;
    let mut scaled = Vec::from_iter(deployment.map(|deployment| scaled_to_zero(Tier::ControlPlane, &deployment)));
    for addon in addons_beside(client, cluster).await? {
        for id in addon.ids().iter().filter(|id| id.is("apps", "Deployment") || id.is("apps", "StatefulSet")) {
            let live = client.get(id).await?.filter(|live| addon.owns(live));
            scaled.extend(live.map(|live| scaled_to_zero(Tier::Addons, &live)));
        }
    }
    Ok(scaled)
}

async fn addons_beside(client: &Client, cluster: &ObjectId) -> Result<Vec<AddonRecord>> {
    let addons = AddonRecord::of(client, cluster).await?;
    Ok(addons.into_iter().filter(|addon| addon.target == AddonTarget::Management).collect())
}

pub fn is_pooled(machine: &Object) -> bool {
    [capi::DEPLOYMENT_NAME, super::rollout::POOL_NAME].iter().any(|label| machine.label(label).is_some())
}

impl<'a> Hibernation<'a> {
    /// Writes nothing.
    pub async fn read(management: &'a Management) -> Result<Self> {
        let client = management.client();
        let id = &management.cluster;
        let cluster = client.get(id).await?;
        let hosted = HostedControlPlane::of_cluster(client, id, cluster.as_ref()).await?;
        let holder = hosted.as_ref().map(|hosted| &hosted.object).or(cluster.as_ref()).cloned();
        let holder =
            holder.with_context(|| format!("there is no {id}; check the name, -n and --dir")).or_exit(Exit::Invalid)?;
        let mut scaled = Vec::new();
        if let Some(text) = holder.annotation(HIBERNATED) {
            let note = files::parse_stored::<Note>(text, FORMAT_VERSION)
                .with_context(|| format!("cannot use the annotation {HIBERNATED} of {}", holder.id()));
            scaled = note.or_exit(Exit::Management)?.scaled;
        } else if !management.platform().runs_on_this_host() {
            scaled = of_workers(client, id, cluster.as_ref()).await?;
            if hosted.is_some() {
                scaled.extend(of_hosted(client, id).await?);
            }
        }
        Ok(Self { management, holder, hosted, scaled })
    }

    pub fn is_asleep(&self) -> bool {
        capi::is_hibernated(&self.holder)
    }

    fn client(&self) -> &Client {
        self.management.client()
    }

    fn tier(&self, tier: Tier) -> impl Iterator<Item = &Scaled> {
        self.scaled.iter().filter(move |item| item.tier == tier)
    }

    fn step(&self, stage: &str, name: &str, tier: Tier) -> Option<Step> {
        let step = Step::new(stage, name).details(self.tier(tier).map(|item| &item.object)).fails_as(Exit::Machine);
        self.tier(tier).next().map(|_| with_timeout(step, self.management.config(), Wait::Machines))
    }

    pub fn plan_sleep(&self) -> Result<Plan<'_>> {
        if self.holder.is_deleting() || capi::is_paused(&self.holder) {
            return Err(Exit::Invalid.error(format!(
                "{} is paused or being deleted, so nothing would act on it; resume it first",
                self.holder.id()
            )));
        }
        let mut plan = Plan::default();
        plan.then(Step::new(HIBERNATE, "Note the sizes"), async {
            let note = serde_json::to_string(&Note { format_version: FORMAT_VERSION, scaled: self.scaled.clone() })?;
            self.mark(Some(note)).await
        });
        if self.management.platform().runs_on_this_host() {
            plan.then(Step::new(HIBERNATE, "Stop the cluster's processes").on(Target::Host), async {
                self.management.platform().stop(&self.management.assets.local()).await
            });
        }
        for (tier, name) in [
            (Tier::Workers, "Scale the workers to zero"),
            (Tier::ControlPlane, "Stop the control plane"),
            (Tier::Addons, "Stop the add-ons beside it"),
        ] {
            if let Some(step) = self.step(HIBERNATE, name, tier) {
                plan.then(step, async move {
                    let change = self.scale(tier, |item| &item.asleep).await?;
                    self.until_down(tier).await.map(|()| change)
                });
            }
        }
        Ok(plan)
    }

    pub fn plan_waking<'p>(&'p self, plan: &mut Plan<'p>, purpose: Waking) {
        if self.is_asleep() {
            self.plan_restoring(plan, purpose);
        }
        if purpose != Waking::ForUse {
            return;
        }
        // Before the wait, so that `provision` can mend a pool whose machines no longer come up.
        plan.then(Step::new(WAKE, "Mark the cluster as awake"), self.mark(None));
        let wait = Step::new(WAKE, "Wait for the machines").fails_as(Exit::Machine);
        plan.then(with_timeout(wait, self.management.config(), Wait::Machines), async {
            match self.management.platform().runs_on_this_host() {
                // The built-in controllers start the processes once the note is gone.
                true => self.management.platform().until_running(self.client()).await,
                false => readiness::until_provisioned(self.client(), &self.management.cluster).await,
            }
        });
    }

    fn plan_restoring<'p>(&'p self, plan: &mut Plan<'p>, purpose: Waking) {
        // The add-ons cannot be healthy before the API answers, so nothing waits for them.
        if let Some(step) = self.step(WAKE, "Start the add-ons beside the control plane", Tier::Addons) {
            plan.then(step, async {
                let change = self.scale(Tier::Addons, |item| &item.awake).await?;
                let clients = AddonClients::new(self.client(), &self.management.cluster);
                for addon in addons_beside(&clients.management, &clients.cluster).await? {
                    addon.settle(&clients).await?;
                }
                Ok(change)
            });
        }
        if let Some((step, hosted)) =
            self.step(WAKE, "Start the control plane", Tier::ControlPlane).zip(self.hosted.as_ref())
        {
            plan.then(step, async move {
                let change = self.scale(Tier::ControlPlane, |item| &item.awake).await?;
                if purpose == Waking::ForUse {
                    self.until_serving(hosted).await?;
                } else if !matches!(tokio::time::timeout(PATIENCE, self.until_serving(hosted)).await, Ok(Ok(()))) {
                    report::warn("the control plane does not start, so nothing inside the cluster can clean up");
                }
                Ok(change)
            });
        }
        if purpose != Waking::ForItsApi
            && let Some(step) = self.step(WAKE, "Restore the workers", Tier::Workers)
        {
            plan.then(step, self.scale(Tier::Workers, |item| &item.awake));
        }
    }

    /// Its certificates may have run out while it slept.
    async fn until_serving(&self, hosted: &HostedControlPlane) -> Result<()> {
        if hosted.certificates().await?.iter().any(|status| status.due) {
            Reconciler::new(self.client(), &self.management.cluster, Renew::LeavesWhenDue).start().await?;
        }
        hosted.until_rolled_out().await
    }

    async fn mark(&self, note: Option<String>) -> Result<Effect> {
        if note.is_some() == self.is_asleep() {
            return Ok(Effect::None);
        }
        self.client().annotate(&self.holder.id(), HIBERNATED, note).await?;
        // `get clusters` reads an embedded plane's cluster from there.
        let saved = self.management.assets.manifest(&self.management.cluster);
        if let Some(cluster) = self.client().get(&self.management.cluster).await?
            && saved.exists()
        {
            files::write_private(&saved, crate::yaml::to_string(&super::saving::masked(&cluster))?)?;
        }
        Ok(Effect::Changed)
    }

    async fn scale(&self, tier: Tier, patch_of: impl Fn(&Scaled) -> &MergePatch) -> Result<Effect> {
        let client = self.client();
        let mut change = Effect::None;
        for item in self.tier(tier) {
            if item.asleep.is_empty() && *patch_of(item) == item.awake {
                let is_held = |seen: &Snapshot| seen.get(&item.object).is_some_and(|pool| !capi::is_autoscaled(pool));
                let reason = format!("core has yet to give {} back to the autoscaler", item.object);
                client.until_clear([Query::one(&item.object)], |seen| is_held(seen).then(|| reason.clone())).await?;
            }
            let Some(live) = client.get(&item.object).await? else { continue };
            let mut patched = live.clone();
            patch_of(item).apply_to(patched.value_mut());
            if patched != live {
                client.patch(&item.object, patch_of(item)).await?;
                change = Effect::Changed;
            }
        }
        Ok(change)
    }

    /// Until the machines or pods themselves are gone, whatever their owner reports.
    async fn until_down(&self, tier: Tier) -> Result<()> {
        let client = self.client();
        let cluster = &self.management.cluster;
        if tier == Tier::Workers {
            let is_left = |object: &&Object| {
                if object.kind() == "Machine" {
                    is_pooled(object)
                } else {
                    capi::MachineGroup::of(object).status.replicas > Some(0)
                }
            };
            let left = |seen: &Snapshot| Vec::from_iter(seen.all().filter(is_left).map(inventory::blocker));
            return client.until_clear(["Machine", "MachinePool"].map(|kind| members(cluster, kind)), left).await;
        }
        for item in self.tier(tier) {
            let Some(owner) = client.get(&item.object).await? else { continue };
            let selects = owner.selector();
            let is_its = |pod: &&Object| pod.name().starts_with(&format!("{}-", owner.name())) && selects(pod);
            let left = |seen: &Snapshot| {
                Vec::from_iter(seen.all().filter(is_its).map(|pod| format!("{} is stopping", pod.id())))
            };
            client.until_clear([Query::all("", "Pod").within(owner.namespace()).metadata_only()], left).await?;
        }
        Ok(())
    }

    /// What hibernation cannot stop.
    pub async fn still_running(&self) -> Result<Vec<String>> {
        if self.management.platform().runs_on_this_host() {
            return Ok(Vec::new());
        }
        let client = self.client();
        let cluster = &self.management.cluster;
        let machines = client.list(&members(cluster, "Machine")).await?;
        let of_control_plane = machines.iter().filter(|machine| machine.label(capi::CONTROL_PLANE).is_some()).count();
        let mut running = vec![match (&self.hosted, of_control_plane) {
            (Some(_), _) => "the datastore".into(),
            (None, 0) => "the control plane".into(),
            (None, machines) => format!("the control plane, on {}", report::count(machines, "machine")),
        }];
        let single =
            machines.iter().filter(|machine| !is_pooled(machine) && machine.label(capi::CONTROL_PLANE).is_none());
        running.extend(single.map(|machine| format!("{}, which is in no pool", machine.id())));
        if self.hosted.is_none() {
            let addons = addons_beside(client, cluster).await?;
            running.extend(addons.iter().map(|addon| format!("add-on {}", addon.name)));
        }
        running.push(if self.holder.kind() == "Cluster" || client.get_metadata(cluster).await?.is_some() {
            "the infrastructure, such as networks and load balancers".into()
        } else {
            "any node that joined by hand".into()
        });
        Ok(running)
    }
}

/// How much of a cluster has to wake.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Waking {
    ForUse,
    /// So that its add-ons' controllers can clean up. The workers are not waited for.
    ForItsAddons,
    ForItsApi,
}

#[cfg(test)]
#[test]
fn the_released_format_opens_whole() {
    files::assert_opens_whole::<Note>("hibernation.json", FORMAT_VERSION);
}
