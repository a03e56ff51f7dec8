//! Installing, upgrading and removing Cluster API providers, and the inventory that records them.

pub mod cert_manager;
pub mod certificates;
pub mod components;
pub mod contract;
pub mod controller;
pub mod delete;
pub mod images;
pub mod install;
mod installed;
pub mod inventory;
pub mod readiness;
pub mod select;
pub mod service_operator;
pub mod setup;
pub(crate) mod state;
pub mod template;
pub mod upgrade;
pub mod watched;

pub use crate::inventory::PROVIDER_LABEL;
use crate::{
    k8s::{Client, Lock, LockOptions},
    manifest::Object,
};

/// On every object that clusterctl or `ctl` installs.
pub const MANAGED_LABEL: &str = "clusterctl.cluster.x-k8s.io";

/// Marks the inventory's objects, and cert-manager's.
const CORE_LABEL: &str = "clusterctl.cluster.x-k8s.io/core";
/// On a Secret that `ctl` keeps for a provider. No release lists it, and no upgrade prunes it.
const ROLE_LABEL: &str = "ctl.cluster.x-k8s.io/role";

/// The objects of others that applying these would overwrite.
async fn conflicts<'a>(client: &Client, wanted: impl IntoIterator<Item = &'a Object>) -> anyhow::Result<Vec<String>> {
    crate::inventory::conflicts(client, wanted, |live| live.label(MANAGED_LABEL).is_some()).await
}

/// Held by whatever changes a cluster's providers.
pub fn lock(client: &Client, options: &LockOptions) -> Lock {
    Lock::new(client, "kube-system", "ctl-providers", options)
}
