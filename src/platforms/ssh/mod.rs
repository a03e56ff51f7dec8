//! Platform `ssh`: an infrastructure provider for hosts that exist already.
//!
//! Its controller runs inside `ctl`, against any plane, and upstream's core and kubeadm providers do the rest.

mod adoption;
mod api;
mod certificates;
mod checks;
pub mod cloud_config;
mod command;
mod controllers;
mod edits;
mod host;
mod in_place;
mod in_use;
mod kubeadm_files;
mod kubeadm_spec;
mod machines;
mod node;
mod peers;
mod platform;
mod preparation;
mod programs;
mod rebuild;
mod recovery;
mod recovery_jobs;
pub mod script;
mod survey;
mod template;
mod upkeep;

pub use self::{adoption::RunningCluster, platform::Ssh};
