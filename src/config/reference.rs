//! The mappings that stand for a value from elsewhere, such as `{fromEnv: NAME}`.

use crate::yaml::Node;

pub const FROM_ENV: &str = "fromEnv";
pub const FROM_FILE: &str = "fromFile";
pub const FROM_SOPS: &str = "fromSops";
/// In an add-on's `values`, one key of a Secret on the management plane.
pub const FROM_SECRET: &str = "fromSecret";
/// Those that are resolved as the file is read.
pub const SOURCES: [&str; 3] = [FROM_ENV, FROM_FILE, FROM_SOPS];

/// The key that makes a mapping a reference, if it is one.
pub fn source_of(node: &Node) -> Option<&'static str> {
    SOURCES.into_iter().chain([FROM_SECRET]).find(|key| node.get(key).is_some_and(|value| !value.is_null()))
}
