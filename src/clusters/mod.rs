//! Commands on clusters that exist, whichever tool made them.

pub mod describe;
pub mod list;
pub mod moving;
pub mod rollout;
