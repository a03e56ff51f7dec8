//! Creating and removing clusters: `provision` and `destroy`.

pub mod assets;
mod blueprint;
mod bootstrap;
mod changes;
mod create;
mod credentials;
mod destroy;
mod embedding;
mod facts;
pub mod gather;
mod hibernation;
mod hooks;
mod hosting;
mod preflight;
mod pruning;
mod readiness;
mod record;
mod render;
mod rollout;
mod rotation;
mod site;
mod snapshot;
mod workload;

pub use self::{
    blueprint::Blueprint,
    create::{Goal, Provision},
    credentials::kubeconfig_secret,
    destroy::{Destroy, Scope},
    embedding::{Providers, Tenure},
    facts::{Facts, members},
    hibernation::{Hibernation, Waking},
    render::{Inputs, Missing, Rendering, TEMPLATE_VERSION, provider_variables, render},
    site::{Placement, Site},
    workload::Workload,
};
use crate::{
    k8s::{Client, Lock, LockOptions},
    manifest::ObjectId,
};

/// Held by whatever changes a cluster's objects.
pub fn lock(client: &Client, cluster: &ObjectId, options: &LockOptions) -> Lock {
    Lock::new(client, &cluster.namespace, &format!("{}-ctl", cluster.name), options)
}
