//! What a test may need beyond what `scripts/test` installs.
//!
//! Such a test lists it in its reason, as in `#[ignore = "needs root, CTL_TEST_DATA, CTL_UPSTREAM_BIN"]`. The script
//! reads the reasons, and runs each test whose needs are met. By hand: `cargo test --test e2e -- --include-ignored NAME`.

use std::path::PathBuf;

#[track_caller]
pub fn root() {
    assert!(rustix::process::geteuid().is_root(), "this test needs root");
}

/// The folder with `corpus/`, which has real releases, and `golden/`, which has answers recorded from clusterctl.
#[track_caller]
pub fn test_data() -> PathBuf {
    folder("CTL_TEST_DATA").expect("this test needs CTL_TEST_DATA")
}

/// The folder with upstream's clusterctl and controllers.
#[track_caller]
pub fn upstream_bin() -> PathBuf {
    folder("CTL_UPSTREAM_BIN").expect("this test needs CTL_UPSTREAM_BIN")
}

/// The `ctl` of the last release, in the folder that the variable names.
#[track_caller]
pub fn released_ctl() -> PathBuf {
    folder("CTL_RELEASED_BIN").expect("this test needs CTL_RELEASED_BIN").join("ctl")
}

/// A benchmark measures what it can, and says what it leaves out.
pub fn for_benchmark(variable: &str) -> Option<PathBuf> {
    let folder = folder(variable);
    if folder.is_none() {
        eprintln!("not measured: what needs {variable}");
    }
    folder
}

fn folder(variable: &str) -> Option<PathBuf> {
    let folder = PathBuf::from(std::env::var_os(variable).filter(|folder| !folder.is_empty())?);
    Some(folder.canonicalize().unwrap_or_else(|error| panic!("{variable} is {}: {error}", folder.display())))
}
