//! Platform `local`: a small infrastructure provider, and a core that knows only `Cluster` and `Machine`.
//!
//! Both run inside `ctl`, against the embedded plane. Provisioning sees only the objects that they reconcile.

mod addresses;
mod api;
pub mod balancer;
pub mod certificates;
mod control_plane;
mod controllers;
mod core;
mod infrastructure;
mod layout;
pub mod recovery;
mod runner;
pub mod template;
pub mod workers;

pub use self::{
    api::{is_outdated, never_has_node},
    controllers::Controllers,
    infrastructure::{remove, stop},
    runner::{start, until_running},
};
