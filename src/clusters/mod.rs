//! Commands on clusters that exist, whichever tool made them.

pub mod describe;
pub mod moving;
pub mod rollout;
