//! The infrastructure providers that are built into `ctl`.

pub mod local;
