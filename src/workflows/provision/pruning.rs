//! What the file no longer asks for. It stays until its replacement runs, and goes last.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;

use crate::{
    capi,
    cluster::{
        ClusterRecord,
        rollout::{self, Leaving},
    },
    inventory::{self, Until},
    k8s::{Client, Effect, Snapshot, members},
    management::Management,
    manifest::{Object, ObjectId, references, status::Readiness},
    plan::Deletion,
    platforms,
    render::{
        class,
        manifests::{ClusterManifests, is_machine_kind},
    },
};

const POOL_DROPPED: &str = "the file no longer has its pool";

#[derive(Default)]
pub struct Obsolete {
    /// Those of pools hold data.
    pub deletions: Vec<Deletion>,
    /// What the file has dropped, and the run does not delete.
    pub kept: Vec<Deletion>,
    pub leaving: Leaving,
    /// The Cluster and its class as they will be once a topology's pools have gone, in the order to apply them.
    pub settled: Vec<Object>,
    /// What leaves the record, whether or not it is ours to delete.
    ids: BTreeSet<ObjectId>,
}

impl Obsolete {
    /// Also puts the pools that are leaving a topology back into `manifests`, for the time being.
    pub async fn find(
        management: &Management,
        manifests: &mut ClusterManifests,
        live: Option<&Object>,
        record: &ClusterRecord,
    ) -> Result<Self> {
        let client = management.client();
        let ids =
            record.state().generated.into_iter().filter(|id| manifests.get(id).is_none() && !id.is_namespace_or_crd());
        let mut obsolete = Self { ids: ids.collect(), ..Self::default() };
        let pools = management.config().map_or(&[][..], |config| &config.compute);
        for object in record.unshared(record.owned(client, &obsolete.ids).await?, |_| true).await? {
            // A local pool is no object, only Machines that have its name as a label.
            let local_pool = if object.is(capi::GROUP, "Machine") { object.label(platforms::POOL) } else { None };
            obsolete.deletions.push(match local_pool.filter(|name| pools.iter().all(|pool| pool.name != *name)) {
                Some(name) => Deletion::of(&object, POOL_DROPPED).noting(&format!("of pool {name}")).with_data(),
                None if capi::is_pool(&object.id()) => {
                    Deletion::of(&object, POOL_DROPPED).noting("with its machines").with_data()
                }
                None => Deletion::of(&object, "the file no longer gives it"),
            });
            if capi::is_pool(&object.id()) || management.platform().has_own_core() && object.is(capi::GROUP, "Machine")
            {
                obsolete.leaving.pools.insert(object.id());
            }
        }
        let is_dropped = |id: &ObjectId| id.group == capi::GROUP && manifests.get(id).is_none();
        let recorded = &record.ids() | &record.inventory().borrowed;
        for object in client.existing(recorded.iter().filter(|id| is_dropped(id))).await? {
            if is_machine_kind(&object) && !obsolete.deletions.iter().any(|deletion| deletion.is_of(&object)) {
                let reason = if record.owns(&object) { "it came from `manifests`" } else { "ctl did not make it" };
                obsolete.kept.push(Deletion::of(&object, reason).with_data());
            }
        }
        if let Some(live) = live
            && manifests.is_from_template
        {
            obsolete.carry_over(client, manifests, live).await?;
        }
        Ok(obsolete)
    }

    pub fn has_pools(&self) -> bool {
        self.deletions.iter().any(|deletion| deletion.holds_data)
    }

    async fn carry_over(&mut self, client: &Client, manifests: &mut ClusterManifests, live: &Object) -> Result<()> {
        let workers_of = |cluster: &Object| cluster.parse_at::<capi::Workers>("/spec/topology/workers");
        let running = workers_of(live)?;
        let wanted = workers_of(&manifests.cluster)?;
        let mut cluster = manifests.cluster.clone();
        let mut class = manifests.class().cloned();
        for (kind, list, label) in capi::POOL_KINDS {
            let is_dropped = |entry: &&Value| wanted.of_kind(kind).iter().all(|wanted| wanted["name"] != entry["name"]);
            for entry in running.of_kind(kind).iter().filter(is_dropped) {
                let name = entry["name"].as_str().unwrap_or_default();
                let description = format!("{kind} {name} of the topology of {}, with its machines", live.id());
                self.deletions.push(Deletion::described(description, POOL_DROPPED).with_data());
                self.leaving.entries.push((label, name.into()));
                let place = references::place(cluster.value_mut(), &format!("/spec/topology/workers/{list}"));
                references::list(place).push(entry.clone());
            }
            // Core refuses a class that lacks a worker class which the live Cluster still uses.
            let Some(class) = &mut class else { continue };
            let worker_for = |class: &Object, entry: &Value| {
                let workers = class.parse_at::<capi::Workers>("/spec/workers")?;
                anyhow::Ok(workers.of_kind(kind).iter().find(|worker| worker["class"] == entry["class"]).cloned())
            };
            for entry in running.of_kind(kind) {
                if worker_for(class, entry)?.is_none()
                    && let Some(stored) = client.get_like(class).await?
                    && let Some(worker) = worker_for(&stored, entry)?
                {
                    let name = entry["class"].as_str().unwrap_or_default();
                    let model =
                        name.strip_suffix(&format!("-{}", entry["name"].as_str().unwrap_or_default())).unwrap_or(name);
                    class::add_worker(class, list, worker, &model.into());
                }
            }
        }
        for interim in [cluster].into_iter().chain(class) {
            let wanted =
                manifests.infrastructure.iter_mut().find(|object| object.id() == interim.id() && **object != interim);
            self.settled.extend(wanted.map(|wanted| std::mem::replace(wanted, interim)));
        }
        Ok(())
    }

    pub async fn remove(&self, client: &Client, record: &ClusterRecord) -> Result<Effect> {
        let mut change = Effect::None;
        for object in &self.settled {
            change = change.max(record.apply(client, [object]).await?);
        }
        if self.ids.is_empty() && self.deletions.is_empty() {
            return Ok(change);
        }
        let is_pool = |live: &Object| self.leaving.pools.contains(&live.id());
        change = change.max(record.prune(client, &self.deletions, is_pool, Until::Gone).await?);

        let kinds = ["MachineDeployment", "MachinePool", "MachineSet", "Machine"];
        let mut view = client.view(kinds.map(|kind| members(&record.cluster, kind)));
        let once_gone = |seen: &Snapshot| {
            let left =
                Vec::from_iter(seen.all().filter(|object| self.leaving.includes(object)).map(inventory::blocker));
            Ok(if left.is_empty() {
                Readiness::Ready(rollout::templates_in_use(seen))
            } else {
                Readiness::Pending(left.join("\n"))
            })
        };
        // A pool that is paused, or replaces machines only by hand, may still make one from an old template.
        let in_use = view.until(once_gone).await?;
        let is_in_use = |id: &ObjectId| in_use.iter().any(|part| (&part.kind, &part.name) == (&id.kind, &id.name));
        // Another cluster may have taken one up while the machines were replaced.
        let unshared = record.unshared(record.owned(client, &self.ids).await?, |_| true).await?;
        let may_go = |live: &Object| !is_in_use(&live.id()) && unshared.iter().any(|it| it.uid() == live.uid());
        change = change.max(record.prune(client, &self.deletions, may_go, Until::Gone).await?);

        let stays = |id: &ObjectId| !self.ids.contains(id) || is_in_use(id);
        record.edit_inventory(|inventory| inventory.retain(stays));
        record.update(|state| state.generated.retain(stays)).await.map(|()| change)
    }
}
