//! What differs from one infrastructure to another. `local` and `ssh` are built in, and any other is a provider's.
//!
//! No code outside this folder and the config names a platform: it asks [`Infrastructure`].

mod controller;
mod hidden;
mod infrastructure;
pub mod local;
pub mod ssh;

pub use self::{
    controller::{INFRASTRUCTURE_GROUP, Intent, POOL},
    hidden::HiddenCommand,
    infrastructure::*,
    ssh::RunningCluster,
};
use crate::{capi, exit::Exit, manifest::Object};

pub static BUILT_IN: &[&dyn Infrastructure] = &[&local::Local, &ssh::Ssh];

/// The one that needs nothing but this host.
pub const DEFAULT: &str = crate::config::install::LOCAL;

/// Any Cluster API infrastructure provider. What is particular to one is data, in `templates/platforms`.
struct Provider;

impl Infrastructure for Provider {
    fn names(&self) -> Option<Names> {
        None
    }
}

fn find(is_it: impl Fn(Names) -> bool) -> &'static dyn Infrastructure {
    BUILT_IN.iter().copied().find(|platform| platform.names().is_some_and(&is_it)).unwrap_or(&Provider)
}

/// By its key under `platform`.
pub fn named(name: &str) -> &'static dyn Infrastructure {
    find(|names| names.platform == name)
}

/// That of a Cluster or a Machine.
pub fn of(object: &Object) -> &'static dyn Infrastructure {
    let kind = capi::infrastructure_of(object).map(|id| id.kind).unwrap_or_default();
    find(|names| names.cluster_kind == kind || names.machine_kind == kind)
}

/// That of a control plane's or a pool's machines.
pub fn of_group(group: &Object) -> &'static dyn Infrastructure {
    let templates = capi::MachineGroup::of(group).templates();
    find(|names| templates.iter().any(|id| id.kind.strip_suffix("Template") == Some(names.machine_kind)))
}

/// For a cluster that may be known only by its name. Then only its machines say which platform it is on.
pub async fn recognise(name: &str, cluster: &ClusterContext<'_>) -> anyhow::Result<&'static dyn Infrastructure> {
    if named(name).has_provider() {
        for platform in BUILT_IN.iter().filter(|platform| !platform.runs_on_this_host()) {
            match cluster.machines(*platform).await {
                Ok(machines) if machines.is_empty() => {}
                Ok(_) => return Ok(*platform),
                // A user who may not list them cannot have made any.
                Err(error) if Exit::of(&error) == Exit::Forbidden => {}
                Err(error) => return Err(error),
            }
        }
    }
    Ok(named(name))
}
