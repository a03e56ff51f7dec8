//! Which of an API server's warnings the user gets to see.

use std::{
    collections::BTreeSet,
    sync::{LazyLock, Mutex},
};

use http::Method;

use crate::report::{self, locked};

/// Every provider's generated CRDs draw the first, and no user can act on it.
static HIDDEN: LazyLock<Mutex<BTreeSet<String>>> =
    LazyLock::new(|| BTreeSet::from(["unrecognized format".into()]).into());

/// Keeps the API server's warnings that contain `text` out of sight, in this whole run.
pub fn hide_warnings(text: &str) {
    locked(&HIDDEN).insert(text.into());
}

/// Each is said once. A deprecation matters only for what is written, and is said once for its whole API version.
pub(super) fn pass_on(header: &str, method: &Method) {
    let text = header.split_once('"').map_or(header, |(_, quoted)| quoted).trim_end_matches('"').replace("\\\"", "\"");
    let deprecated = match Vec::from_iter(text.splitn(3, ' '))[..] {
        [api_version, _kind, rest] if rest.starts_with("is deprecated") => Some(api_version),
        _ => None,
    };
    let is_noise = deprecated.is_some() && [Method::GET, Method::DELETE].contains(method)
        || locked(&HIDDEN).iter().any(|hidden| text.contains(hidden));
    let message = format!("the API server says: {text}");
    if !is_noise && report::is_new(deprecated.unwrap_or(&text)) {
        report::warn(message);
    } else if report::is_new(&message) {
        report::debug(message);
    }
}
