//! The only code that calls an API server: one client, one apply, one wait.

mod apply;
mod batches;
mod client;
mod connection;
mod crd;
mod diff;
mod discovery;
mod drain;
mod error;
mod events;
mod feeds;
mod handshake;
mod helm;
mod kubeconfig;
mod lease;
mod managed_fields;
mod objects;
mod query;
mod request;
mod resource;
mod stored;
mod tunnel;
mod warnings;
mod watch;

pub use self::{
    apply::{Effect, FINGERPRINT, OWNER, crds_in_use, for_apply, is_contained},
    client::Client,
    diff::{Action, Difference},
    error::{ApiError, Cause, Reason, may_pass},
    handshake::shows_certificate_of_api_server,
    helm::HelmPreview,
    kubeconfig::{Access, KubeconfigChoice},
    lease::{Lock, LockOptions},
    managed_fields::{applied_fields, helms_fields, others_fields},
    objects::Propagation,
    query::{Query, members},
    resource::Resource,
    stored::StoredValues,
    tunnel::Tunnel,
    warnings::hide_warnings,
    watch::{Snapshot, View, poll},
};
