//! An add-on's chart, as a Helm release.
//!
//! Helm renders the chart, `ctl` edits and checks the result, and Helm then installs exactly that, from a post-renderer.

pub mod delivery;
mod derived;
pub mod draft;
mod drift;
pub mod earlier;
mod enlisting;
pub mod helm;
pub mod history;
pub mod hooks;
pub mod keeping;
mod lasting;
mod pem;
mod preview;
mod random;
pub mod release;
pub mod rendering;
mod source;
pub mod uninstall;
mod within;

use std::collections::BTreeMap;

use crate::manifest::{Object, ObjectId};

/// A release's objects as the cluster has them.
pub type Live = BTreeMap<ObjectId, Object>;
