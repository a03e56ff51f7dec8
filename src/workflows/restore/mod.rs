//! `backup restore`: first the providers and the objects that a plane lacks, and then the named cluster's etcd.

mod etcd;
mod hosted;
mod objects;
pub mod run;

use crate::{
    operation::{ClusterSelector, Operation},
    workflows::backup::{Backup, Place},
};

pub struct Request<'a> {
    /// If it names none, all that the backup holds is meant.
    pub cluster: &'a ClusterSelector,
    /// Without it, the file's `backup.to` holds.
    pub source: Option<&'a Place>,
    pub original_is_gone: bool,
    pub roll_back: bool,
}

struct Restore<'a> {
    request: &'a Request<'a>,
    backup: Backup,
    operation: &'a Operation,
}
