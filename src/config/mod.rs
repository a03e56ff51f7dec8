//! The files that users write: `install-config.yaml` and `clusterctl.yaml`.

pub mod bundle;
pub mod clusterctl;
pub mod data_file;
pub mod file;
pub mod install;
pub mod labels;
pub mod platform;
pub mod preset;
pub mod provider;
mod reader;
mod reference;
pub mod removals;
pub mod sops;
mod suggestion;

use std::time::Duration;

pub use self::{
    reader::{Problem, ProblemKind, refuse},
    suggestion::suggestion,
};

/// Parses `90s`, `15m` or `1h30m`.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    const LONGEST: Duration = Duration::from_secs(365 * 24 * 60 * 60);
    let parsed = text.parse::<jiff::SignedDuration>().ok().and_then(|signed| Duration::try_from(signed).ok());
    if parsed.is_some_and(|duration| duration > LONGEST) {
        return Err(format!("`{text}` is over the limit of a year; give at most 8760h"));
    }
    parsed.filter(|duration| !duration.is_zero()).ok_or_else(|| {
        format!("`{text}` is not a duration; write a positive number with a unit, as in 90s, 15m or 1h30m")
    })
}

pub fn parse_duration_or_zero(text: &str) -> Result<Duration, String> {
    if ["0", "0s"].contains(&text) { Ok(Duration::ZERO) } else { parse_duration(text) }
}
