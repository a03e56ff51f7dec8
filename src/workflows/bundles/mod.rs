//! Making, checking and carrying bundles. `repository::bundle` is how a run installs from one.

pub mod clusters;
pub mod create;
pub mod export;
pub mod verify;
