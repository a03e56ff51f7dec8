//! `plane`: making and deleting an isolated plane, and keeping an embedded one running.

pub mod create;
pub mod delete;
pub mod embedded;
pub mod list;
