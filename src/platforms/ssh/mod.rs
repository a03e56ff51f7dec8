//! Platform `ssh`: an infrastructure provider for hosts that exist already.
//!
//! Its controller runs inside `ctl`, against any plane, and upstream's core and kubeadm providers do the rest.

pub mod api;
pub mod certificates;
mod checks;
mod cloud_config;
mod controllers;
mod host;
mod programs;
pub mod recovery;
mod script;
mod survey;
pub mod template;

pub use self::{
    controllers::{Controllers, Settings},
    host::logs,
    survey::{Survey, Surveyed},
};
