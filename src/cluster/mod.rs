//! What the workflows share about one workload cluster: its record, hooks, credentials and readiness.

pub mod bootstrap;
pub mod credentials;
pub mod facts;
pub mod hibernation;
pub mod hooks;
pub mod readiness;
pub mod record;
pub mod rollout;
pub mod snapshot;

pub use self::{
    facts::{Facts, members},
    hibernation::{Hibernation, Waking},
    record::Record,
};
use crate::{
    k8s::{Client, Lock, LockOptions},
    manifest::ObjectId,
};

/// Held by whatever changes a cluster's objects.
pub fn lock(client: &Client, cluster: &ObjectId, options: &LockOptions) -> Lock {
    Lock::new(client, &cluster.namespace, &format!("{}-ctl", cluster.name), options)
}
