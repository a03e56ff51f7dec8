//! What a running control plane is asked, whatever its kind: its etcd, its certificates, its quorum, and putting its data back.

use anyhow::Result;

use crate::{
    certificates::{Renew, Status},
    config::install::Wait,
    etcd::Membership,
    health::Health,
    k8s::Client,
    manifest::ObjectId,
    plan::{Deletion, Plan, Step, Target},
    repository::programs::ProgramSources,
};

/// Gives a step the time limit of a kind of wait.
pub type WithTimeout<'a> = &'a dyn Fn(Step, Wait) -> Step;

#[async_trait::async_trait(?Send)]
pub trait ControlPlane {
    /// `None` if its etcd is somebody else's to run. `api` is the cluster's own, if that answers.
    async fn etcd(&self, _api: Option<&Client>) -> Result<Option<Membership>> {
        Ok(None)
    }

    fn certificates(&self) -> Vec<Status>;

    /// The parts whose certificates cannot be renewed now, each with why.
    fn unreachable(&self) -> Vec<String> {
        Vec::new()
    }

    /// Whether a renewal restarts machines. If so, only a command that names the cluster renews before it is due.
    fn runs_on_machines(&self) -> bool {
        true
    }

    /// Adds the steps that replace no machine. They come first, as nothing else works once a certificate has ended.
    fn plan_renewal<'p>(&'p self, _: &mut Plan<'p>, _: Renew, _stage: &str, _: WithTimeout<'_>) {}

    /// Adds the steps that replace the machines whose certificates are due.
    fn plan_replacement<'p>(&'p self, _: &mut Plan<'p>, _stage: &str, _: WithTimeout<'_>) {}
}

/// Putting the etcd of a control plane on machines back to a snapshot.
#[async_trait::async_trait(?Send)]
pub trait Recovery {
    /// Whether an earlier run has stopped the control plane for it, after which it can only be finished.
    fn is_unfinished(&self) -> bool {
        false
    }

    /// Asks each member, as the cluster's API may be out of reach for other reasons.
    async fn quorum(&self) -> Result<Health>;

    /// For a cluster that is down although its etcd has a quorum.
    fn other_remedy(&self) -> &'static str;

    /// `data` is what the cluster has stored since the snapshot.
    fn plan<'p>(&'p self, stage: &str, data: &Deletion, sources: &'p ProgramSources) -> Plan<'p>;

    /// What to tell the user in the end.
    fn verdict(&self, cluster: &str) -> String;
}

pub fn data_deletion(cluster: &ObjectId, created: jiff::Timestamp) -> Deletion {
    let description = format!("all changes in cluster {} since {created:.0}", cluster.name);
    Deletion::described(description, "its etcd goes back to the backup").on(Target::Workload).with_data()
}
