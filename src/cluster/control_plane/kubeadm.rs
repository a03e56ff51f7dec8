//! kubeadm on a provider's machines. Only a new machine gets new certificates. A managed control plane has no machines.

use anyhow::{Context, Result};
use jiff::Timestamp;

use crate::{
    capi,
    certificates::Status,
    cluster::rollout,
    config::install::Wait,
    controlplane::{
        ControlPlane, WithTimeout,
        machine::{CONTROL_PLANE, KubeadmMachine},
    },
    exit::Exit,
    k8s::{Client, Effect, Query, Snapshot, members},
    manifest::{Object, ObjectId},
    plan::{Deletion, Plan, Step},
};

pub struct Kubeadm {
    pub client: Client,
    pub cluster: ObjectId,
    pub machines: Vec<KubeadmMachine>,
}

#[async_trait::async_trait(?Send)]
impl ControlPlane for Kubeadm {
    fn certificates(&self) -> Vec<Status> {
        self.machines.iter().map(|machine| machine.status(&self.cluster)).collect()
    }

    fn plan_replacement<'p>(&'p self, plan: &mut Plan<'p>, stage: &str, with_timeout: WithTimeout<'_>) {
        let due = Vec::from_iter(self.machines.iter().filter(|machine| machine.status(&self.cluster).due));
        if !due.is_empty() {
            let reason = "its certificates are due, so a new machine takes its place";
            let deletions = Vec::from_iter(due.iter().map(|machine| Deletion::of(&machine.object, reason)));
            let step = Step::new(stage, "Replace the control plane's machines").fails_as(Exit::Machine);
            plan.then(
                with_timeout(step.deleting(&deletions), Wait::Machines),
                replace(&self.client, &self.cluster, due),
            );
        }
    }
}

/// Has the provider roll the control plane, and waits until the `due` machines are gone and their successors are up.
async fn replace(client: &Client, cluster: &ObjectId, due: Vec<&KubeadmMachine>) -> Result<Effect> {
    let owner = due.iter().flat_map(|machine| machine.object.owners()).find(|owner| owner.kind == CONTROL_PLANE);
    let name = owner.context("the machines have no control plane")?.name;
    let id = ObjectId::new(capi::CONTROL_PLANE_GROUP, CONTROL_PLANE, &cluster.namespace, &name);
    let is_due = |live: &&Object| due.iter().any(|machine| machine.object.uid() == live.uid());
    let queries = [Query::one(&id), members(cluster, "Machine").with_label(capi::CONTROL_PLANE)];

    let seen = client.snapshot(&queries).await?;
    let control_plane = seen.get(&id).with_context(|| format!("somebody deleted {id}"))?;
    let after = capi::MachineGroup::of(control_plane).rollout_after();
    let now = Timestamp::now();
    // To ask again would also replace the machines that an interrupted run has made.
    let is_going = |live: &Object| {
        rollout::is_outdated(live, &seen) || after.is_some_and(|after| after <= now && live.created() < Some(after))
    };
    if !seen.all().filter(is_due).all(is_going) {
        client.patch(&id, &rollout::restart_patch(control_plane, now)).await?;
    }

    let obstacles = |seen: &Snapshot| {
        let old = seen.all().filter(is_due).map(|live| format!("{} is yet to be replaced", live.id()));
        let new = seen.of_kind("Machine").filter(|live| capi::Machine::of(live).node().is_none());
        let new = new.map(|live| capi::explain(&format!("{} has no node yet", live.id()), live));
        let of_rollout = seen.get(&id).and_then(|live| rollout::obstacle(live, None, seen));
        Vec::from_iter(old.chain(new).chain(of_rollout))
    };
    client.until_clear(queries, obstacles).await?;
    Ok(Effect::Changed)
}
