//! The infrastructure providers that are built into `ctl`.

mod controller;
pub mod local;
pub mod ssh;

pub use self::controller::{INFRASTRUCTURE_GROUP, Intent, POOL};
