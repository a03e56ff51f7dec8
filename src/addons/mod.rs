//! Add-ons: manifests and Helm charts that `provision` keeps in line with the install-config.

mod chart;
mod checksums;
mod comparison;
mod drafts;
mod essentials;
mod facts;
pub mod generated;
mod health;
mod images;
mod install;
mod planning;
mod record;
pub mod removal;
mod render;
mod scope;
mod stand_ins;
mod status;
mod values;
mod waiting;
mod wanted;

use anyhow::Result;
use tokio::sync::OnceCell;

pub use self::{
    comparison::AddonChange,
    drafts::RenderedAddons,
    planning::AddonInstaller,
    record::AddonRecord,
    status::{State, Status, inspect_all},
};
use crate::{config::install::addons::AddonTarget, k8s::Client, manifest::ObjectId, plan::Target, workload::Workload};

pub const STAGE: &str = "Add-ons";

/// The two clusters that a cluster's add-ons live in.
pub struct AddonClients {
    pub management: Client,
    pub cluster: ObjectId,
    workload: OnceCell<Workload>,
}

impl AddonClients {
    pub fn new(management: &Client, cluster: &ObjectId) -> Self {
        Self { management: management.clone(), cluster: cluster.clone(), workload: OnceCell::new() }
    }

    /// Fails at once if the cluster's own API does not answer.
    pub async fn client(&self, target: AddonTarget) -> Result<&Client> {
        match target {
            AddonTarget::Management => Ok(&self.management),
            AddonTarget::Cluster => {
                Ok(&self.workload.get_or_try_init(|| Workload::reach(&self.management, &self.cluster)).await?.client)
            }
        }
    }
}

pub fn target_of(target: AddonTarget) -> Target {
    if target == AddonTarget::Cluster { Target::Workload } else { Target::Management }
}
