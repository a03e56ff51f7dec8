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

pub use self::{
    blueprint::Blueprint,
    create::{Goal, Provision},
    destroy::{Destroy, Scope},
    embedding::{Providers, Tenure},
    facts::{Facts, members},
    hibernation::{Hibernation, Waking},
    record::Record,
    render::{Inputs, Missing, Rendering, TEMPLATE_VERSION, provider_variables, render},
    site::{Placement, Site},
};
use crate::{
    k8s::{Client, Lock, LockOptions},
    manifest::ObjectId,
};

/// Held by whatever changes a cluster's objects.
pub fn lock(client: &Client, cluster: &ObjectId, options: &LockOptions) -> Lock {
    Lock::new(client, &cluster.namespace, &format!("{}-ctl", cluster.name), options)
}
