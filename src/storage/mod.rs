//! What remote state and backups are kept in: object stores, archives, and their encryption.

pub mod archive;
mod bucket;
pub mod encryption;
mod lock;
mod login;
pub mod parts;
mod transport;

pub use prost::bytes::Bytes;

pub use self::{
    bucket::{Bucket, Listed, Revision},
    lock::{BucketLock, saved_version},
};
