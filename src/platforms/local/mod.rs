//! Platform `local`: a small infrastructure provider, and a core that knows only `Cluster` and `Machine`.
//!
//! Both run inside `ctl`, against the embedded plane. Provisioning sees only the objects that they reconcile.

mod addresses;
mod api;
pub mod balancer;
mod certificates;
mod control_plane;
mod controllers;
mod core;
mod infrastructure;
pub mod layout;
mod platform;
mod recovery;
mod runner;
mod template;
pub mod workers;

pub use self::{infrastructure::remove, platform::Local};
