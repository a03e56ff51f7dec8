//! What a watch reports, and the channels through which a fleet's views share watches.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex},
};

use tokio::sync::broadcast::WeakSender;

use super::{ApiError, Query};
use crate::manifest::Object;

pub(super) enum Update {
    Listed(Vec<Object>),
    Changed(Object),
    Deleted(Object),
    Interrupted(ApiError),
    Failed(ApiError),
}

type Slot = tokio::sync::Mutex<Option<WeakSender<Arc<Update>>>>;

#[derive(Default)]
pub(super) struct Feeds {
    pub slots: Mutex<BTreeMap<Query, Arc<Slot>>>,
    /// The kinds that may not be watched across namespaces.
    pub confined: Mutex<BTreeSet<String>>,
}
