//! Other people's programs: the system's, and those that `scripts/test` keeps in the user's cache.

use std::path::PathBuf;

pub fn cache() -> PathBuf {
    let chosen = std::env::var_os("XDG_CACHE_HOME").filter(|folder| !folder.is_empty());
    chosen.map_or_else(|| std::env::home_dir().unwrap().join(".cache"), PathBuf::from).join("ctl")
}

/// The PATH of what a test starts. It has nothing of the developer's own.
pub fn search_path() -> String {
    format!("{}:/usr/bin:/bin", cache().join("test-tools/bin").display())
}

#[track_caller]
pub fn find(program: &str) -> PathBuf {
    let Ok(found) = which::which_in(program, Some(search_path()), "/") else {
        panic!("{program} is missing; scripts/test installs it");
    };
    found
}

/// A program that conda-forge ships beside another, and the official releases do not.
#[track_caller]
pub fn beside(neighbour: &std::path::Path, program: &str) -> PathBuf {
    let beside = neighbour.with_file_name(program);
    if beside.is_file() { beside } else { find(program) }
}
