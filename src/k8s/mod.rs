//! The only code that calls an API server: one client, one apply, one wait.

mod apply;
mod client;
mod discovery;
mod error;
mod kubeconfig;
mod objects;
mod watch;

pub use self::{
    apply::{Change, FINGERPRINT},
    client::Client,
    error::{ApiError, Cause},
    kubeconfig::{Access, KubeconfigChoice},
    objects::Query,
    watch::{Seen, View, poll},
};
