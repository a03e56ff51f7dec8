//! Installing Cluster API providers, and the inventory that records them.

mod components;
mod images;
pub mod install;
pub mod inventory;
mod readiness;
pub mod select;

/// On every object that clusterctl or `ctl` installs.
pub const MANAGED_LABEL: &str = "clusterctl.cluster.x-k8s.io";
/// Holds the label of the provider that an object belongs to.
pub const PROVIDER_LABEL: &str = "cluster.x-k8s.io/provider";
