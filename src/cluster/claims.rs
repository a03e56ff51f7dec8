//! Undoes what an interrupted `destroy --delete-volumes` has done to a cluster that stays.

use super::ClusterRecord;
use crate::{
    k8s::Effect,
    plan::{Deletion, Plan, Step, Target},
    report,
    workload::{Workload, volumes},
};

/// Adds a step only if the record says that there may be such quotas.
pub fn plan_allowing<'p>(plan: &mut Plan<'p>, stage: &str, record: &'p ClusterRecord) {
    if !record.state().forbids_claims {
        return;
    }
    let description = format!("each ResourceQuota {} in cluster {}", volumes::QUOTA, record.cluster.name);
    let quotas = Deletion::described(description, "an interrupted destroy has left it").on(Target::Workload);
    plan.then(Step::new(stage, "Allow volume claims again").on(Target::Workload).deleting([&quotas]), async {
        // The rest of the plan may be what mends the cluster.
        let workload = match Workload::reach(record.client(), &record.cluster).await {
            Ok(workload) => workload,
            Err(error) => {
                report::warn(format!("new volume claims stay forbidden until a run reaches the cluster: {error:#}"));
                return Ok(Effect::None);
            }
        };
        volumes::allow_new_claims(&workload.client).await?;
        record.update(|state| state.forbids_claims = false).await.map(|()| Effect::Changed)
    });
}
