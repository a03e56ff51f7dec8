//! Which objects of an add-on stay when it no longer has them.

use super::hooks;
use crate::{inventory::ReleaseId, manifest::Object};

const RESOURCE_POLICY: &str = "helm.sh/resource-policy";
pub const KEEP: &str = "ctl.cluster.x-k8s.io/keep";

/// Whether a chart asks that the object outlast its release.
pub fn has_keep_policy(object: &Object) -> bool {
    object.annotation(RESOURCE_POLICY).is_some_and(|policy| policy.trim().eq_ignore_ascii_case("keep"))
}

pub fn may_go(live: &Object) -> bool {
    let is_helms = ReleaseId::of(live).is_some() || hooks::is_hook(live);
    live.annotation(KEEP) != Some("true") && !(is_helms && has_keep_policy(live))
}
