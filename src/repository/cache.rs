//! Downloads, kept by content. An index entry maps where a file came from to the SHA-256 that names its copy.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::{files, report};

/// `CTL_CACHE_DIR`, or `ctl` in the user's cache folder.
pub fn folder() -> Result<PathBuf> {
    use etcetera::BaseStrategy;
    match std::env::var_os("CTL_CACHE_DIR").filter(|folder| !folder.is_empty()) {
        Some(folder) => Ok(std::path::absolute(folder)?),
        None => Ok(etcetera::choose_base_strategy()
            .context("there is no home folder; set CTL_CACHE_DIR")?
            .cache_dir()
            .join("ctl")),
    }
}

fn index_entry(origin: &str) -> Result<PathBuf> {
    Ok(folder()?.join("index").join(files::sha256(origin)))
}

fn blob(digest: &str) -> Result<PathBuf> {
    Ok(folder()?.join("sha256").join(digest))
}

pub fn get(origin: &str) -> Option<Vec<u8>> {
    by_digest(&std::fs::read_to_string(index_entry(origin).ok()?).ok()?)
}

/// A copy that no longer matches its name counts as absent.
pub fn by_digest(digest: &str) -> Option<Vec<u8>> {
    files::read_bytes(&blob(digest).ok()?).ok().filter(|content| files::sha256(content) == digest)
}

/// A cache that cannot be written only costs the next run a download.
pub fn put(origin: &str, content: &[u8]) {
    let digest = files::sha256(content);
    let store = || {
        files::write_private(&blob(&digest)?, content)
            .and_then(|()| files::write_private(&index_entry(origin)?, &digest))
    };
    if let Err(error) = store() {
        report::debug(format!("not caching a download: {error:#}"));
    }
}
