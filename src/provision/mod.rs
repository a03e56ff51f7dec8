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
    facts::Facts,
    site::{Placement, Site},
};
