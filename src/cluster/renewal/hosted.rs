//! A control plane as pods of the management cluster. Reconciling it renews its certificates.

use std::cell::OnceCell;

use crate::{
    certificates::{Renew, Status},
    config::install::Wait,
    controlplane::{ControlPlane, Limited},
    hosted::Reconciler,
    k8s::Client,
    manifest::ObjectId,
    plan::Plan,
};

pub struct Hosted {
    pub client: Client,
    pub cluster: ObjectId,
    pub certificates: Vec<Status>,
    pub reconciler: OnceCell<Reconciler>,
}

impl ControlPlane for Hosted {
    fn certificates(&self) -> Vec<Status> {
        self.certificates.clone()
    }

    fn runs_on_machines(&self) -> bool {
        false
    }

    fn plan_renewal<'p>(&'p self, plan: &mut Plan<'p>, renew: Renew, stage: &str, limited: Limited<'_>) {
        let reconciler = self.reconciler.get_or_init(|| Reconciler::new(&self.client, &self.cluster, renew));
        reconciler.plan(plan, stage, |step| limited(step, Wait::Api));
    }
}
