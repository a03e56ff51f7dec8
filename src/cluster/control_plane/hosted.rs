//! A control plane as pods of the management cluster. Reconciling it renews its certificates.

use std::cell::OnceCell;

use anyhow::{Context, Result};

use crate::{
    certificates::{Renew, Status},
    config::install::{Wait, hosted::Location},
    controlplane::{ControlPlane, WithTimeout},
    etcd::Membership,
    hosted::{Reconciler, datastore::shared::Shared},
    k8s::Client,
    manifest::ObjectId,
    plan::Plan,
};

pub struct Hosted {
    pub client: Client,
    pub cluster: ObjectId,
    pub datastore: Location,
    pub certificates: Vec<Status>,
    pub reconciler: OnceCell<Reconciler>,
}

#[async_trait::async_trait(?Send)]
impl ControlPlane for Hosted {
    async fn etcd(&self, _: Option<&Client>) -> Result<Option<Membership>> {
        if self.datastore.is_external() {
            return Ok(None);
        }
        let found = Shared::new(&self.client, &self.datastore).describe(&[]).await?;
        let found = found.with_context(|| format!("there is no {}", self.datastore))?;
        Ok(Some(Membership { members: found.members, is_full: found.is_full == Some(true), unreachable: Vec::new() }))
    }

    fn certificates(&self) -> Vec<Status> {
        self.certificates.clone()
    }

    fn runs_on_machines(&self) -> bool {
        false
    }

    fn plan_renewal<'p>(&'p self, plan: &mut Plan<'p>, renew: Renew, stage: &str, with_timeout: WithTimeout<'_>) {
        let reconciler = self.reconciler.get_or_init(|| Reconciler::new(&self.client, &self.cluster, renew));
        reconciler.plan(plan, stage, |step| with_timeout(step, Wait::Api));
    }
}
