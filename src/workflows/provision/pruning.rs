//! What the file no longer asks for. It stays until its replacement runs, and goes last.

use std::collections::BTreeSet;

use anyhow::Result;
use futures::future::try_join_all;
use serde_json::Value;

use crate::{
    capi,
    cluster::{
        facts::members,
        record::{Ledger, Record},
        rollout::{self, Leaving},
    },
    config::install::InstallConfig,
    k8s::{Change, Client, Seen, removal},
    manifest::{Object, ObjectId, references, status::Readiness},
    platforms::local,
    render::{class, manifests::ClusterManifests},
};

#[derive(Default)]
pub struct Obsolete {
    pub objects: BTreeSet<ObjectId>,
    /// The pools among them, and those of a topology, for the user to confirm.
    pub pools: Vec<String>,
    pub leaving: Leaving,
    /// The Cluster and its class as they will be once a topology's pools have gone, in the order to apply them.
    pub settled: Vec<Object>,
}

impl Obsolete {
    /// Also puts the pools that are leaving a topology back into `blueprint`, for the time being.
    pub async fn find(
        client: &Client,
        manifests: &mut ClusterManifests,
        live: Option<&Object>,
        ledger: &Ledger,
    ) -> Result<Self> {
        let record = ledger.record();
        let dropped = record.generated.iter().filter(|id| manifests.get(id).is_none());
        let mut obsolete = Self { objects: dropped.cloned().collect(), ..Self::default() };
        let pools = obsolete.objects.iter().filter(|id| capi::is_pool(id) && record.created.contains(id));
        for id in removal::existing(client, &pools.cloned().collect()).await? {
            obsolete.pools.push(id.to_string());
            obsolete.leaving.pools.insert(id);
        }
        if let Some(live) = live.filter(|_| manifests.is_from_template) {
            obsolete.carry_over(client, manifests, live).await?;
        }
        Ok(obsolete)
    }

    /// A local pool is no object, only Machines that have its name as a label.
    pub async fn note_local_workers(&mut self, client: &Client, config: &InstallConfig) -> Result<()> {
        let ids = self.objects.iter().filter(|id| id.is(capi::GROUP, "Machine"));
        let mut dropped = BTreeSet::new();
        for machine in try_join_all(ids.map(|id| client.get(id))).await?.iter().flatten() {
            self.leaving.pools.insert(machine.id());
            let pool = machine
                .label(local::template::POOL)
                .filter(|name| config.compute.iter().all(|pool| pool.name != *name));
            dropped.extend(pool.map(|name| format!("pool {name}")));
        }
        self.pools.extend(dropped);
        Ok(())
    }

    async fn carry_over(&mut self, client: &Client, manifests: &mut ClusterManifests, live: &Object) -> Result<()> {
        let (mut cluster, mut class) = (manifests.cluster.clone(), manifests.class().cloned());
        for (kind, list, label) in capi::POOL_KINDS {
            let pointer = format!("/spec/topology/workers/{list}");
            let is_dropped = |entry: &&Value| {
                !manifests.cluster.items(&pointer).iter().any(|wanted| wanted["name"] == entry["name"])
            };
            for entry in live.items(&pointer).iter().filter(is_dropped) {
                let name = entry["name"].as_str().unwrap_or_default();
                self.pools.push(format!("{kind} {name} of the topology"));
                self.leaving.entries.push((label, name.into()));
                references::list(references::place(cluster.value_mut(), &pointer)).push(entry.clone());
            }
            // Core refuses a class that lacks a worker class which the live Cluster still uses.
            let Some(class) = &mut class else { continue };
            let (workers, has) =
                (format!("/spec/workers/{list}"), |worker: &Value, entry: &Value| worker["class"] == entry["class"]);
            for entry in live.items(&pointer) {
                if !class.items(&workers).iter().any(|worker| has(worker, entry))
                    && let Some(stored) = client.get_like(class).await?
                    && let Some(worker) = stored.items(&workers).iter().find(|worker| has(worker, entry))
                {
                    let name = entry["class"].as_str().unwrap_or_default();
                    let model =
                        name.strip_suffix(&format!("-{}", entry["name"].as_str().unwrap_or_default())).unwrap_or(name);
                    class::add_worker(class, list, worker.clone(), &model.into());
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

    pub async fn remove(&self, client: &Client, cluster: &ObjectId, ledger: &Ledger) -> Result<Change> {
        let mut change = Change::None;
        for object in &self.settled {
            change = change.max(client.converge(object).await?);
        }
        if self.objects.is_empty() && self.pools.is_empty() {
            return Ok(change);
        }
        let created = ledger.record().created;
        let shared = ledger.claimed_by_others(&created, Record::uses).await?;
        let is_ours = |id: &&ObjectId| created.contains(id) && !shared.contains(id);
        change = change.max(removal::remove(client, self.leaving.pools.iter().filter(is_ours).cloned()).await?);

        let kinds = ["MachineDeployment", "MachinePool", "MachineSet", "Machine"];
        let mut view = client.view(kinds.map(|kind| members(cluster, kind)));
        let in_use = |seen: &Seen| {
            let left: Vec<String> =
                seen.all().filter(|object| self.leaving.includes(object)).map(removal::blocker).collect();
            Ok(if left.is_empty() {
                Readiness::Ready(rollout::templates_in_use(seen))
            } else {
                Readiness::Pending(left.join("\n"))
            })
        };
        // A pool that is paused, or replaces machines only by hand, may still make one from an old template.
        let in_use = view.until(in_use).await?;
        let unused: BTreeSet<&ObjectId> = self
            .objects
            .iter()
            .filter(|id| !in_use.iter().any(|part| (&part.kind, &part.name) == (&id.kind, &id.name)))
            .collect();
        let removable = unused.iter().copied().filter(|id| is_ours(id) && !removal::is_container(id));
        change = change.max(removal::remove(client, removable.cloned()).await?);
        let forgotten = ledger.update(|record| {
            record.generated.retain(|id| !unused.contains(id));
            for ids in [&mut record.created, &mut record.borrowed] {
                ids.retain(|id| !unused.contains(id) || removal::is_container(id));
            }
        });
        Ok(change.max(forgotten.await?))
    }
}
