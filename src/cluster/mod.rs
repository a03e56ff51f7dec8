//! What the workflows share about one workload cluster: its record, hooks, credentials and readiness.

pub mod bootstrap;

pub mod certificates;
pub mod change;
pub mod claims;
pub mod control_plane;
pub mod credentials;
pub mod facts;
pub mod flags;
pub mod hibernation;
pub mod hooks;
pub mod live;
pub mod moved;
pub mod readiness;
pub mod record;

mod reported;
pub mod rollout;
pub mod saving;
pub mod self_managed;
pub mod status;
pub mod timeouts;

pub use self::{
    facts::Facts,
    hibernation::{Hibernation, Waking},
    live::LiveCluster,
    record::ClusterRecord,
};
