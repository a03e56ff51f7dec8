//! Where things come from: provider releases, and the Kubernetes programs. The only code that downloads.

mod download;
mod metadata;
pub mod programs;
mod releases;

use std::path::PathBuf;

use anyhow::{Context, Result};

pub use self::releases::{Release, Repository};

/// `CTL_CACHE_DIR`, or `ctl` in the user's cache folder.
pub fn cache_dir() -> Result<PathBuf> {
    use etcetera::BaseStrategy;
    match std::env::var_os("CTL_CACHE_DIR").filter(|folder| !folder.is_empty()) {
        Some(folder) => Ok(std::path::absolute(folder)?),
        None => Ok(etcetera::choose_base_strategy()
            .context("there is no home folder; set CTL_CACHE_DIR")?
            .cache_dir()
            .join("ctl")),
    }
}
