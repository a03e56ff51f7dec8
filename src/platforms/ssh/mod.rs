//! Platform `ssh`: an infrastructure provider for hosts that exist already.
//!
//! Its controller runs inside `ctl`, against any plane, and upstream's core and kubeadm providers do the rest.

mod api;
mod certificates;
mod checks;
pub mod cloud_config;
mod controllers;
mod edits;
mod host;
mod in_place;
mod in_use;
mod platform;
mod programs;
mod recovery;
mod recovery_jobs;
pub mod script;
mod survey;
mod template;

pub use self::platform::Ssh;
