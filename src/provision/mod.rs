//! Creating and removing clusters: `provision` and `destroy`.

pub mod assets;
mod blueprint;
mod bootstrap;
mod create;
mod credentials;
mod destroy;
mod facts;
mod hooks;
mod preflight;
mod readiness;
mod record;
mod removal;
mod site;
mod snapshot;

pub use self::{
    blueprint::Blueprint,
    create::{Goal, Provision},
    credentials::kubeconfig_secret,
    destroy::{Destroy, Scope},
    facts::{Facts, members},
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
