//! What the commands do. Each workflow gets a management plane that is already open, and builds a plan.
//!
//! They are siblings: none imports another. What two of them share is in `cluster` or below.

pub mod adopt;
pub mod backup;
pub mod bundles;
pub mod certs;
pub mod describe;
pub mod destroy;
pub mod gather;
pub mod list;
pub mod moving;
pub mod provision;
pub mod rollout;
