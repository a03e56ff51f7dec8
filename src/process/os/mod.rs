//! All that differs between Linux and other systems, such as macOS.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(test, not(target_os = "linux")))]
mod portable;

use anyhow::Result;
use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

#[cfg(target_os = "linux")]
pub use self::linux::*;
#[cfg(not(target_os = "linux"))]
pub use self::portable::*;
use crate::exit::Exit;

pub const IS_LINUX: bool = cfg!(target_os = "linux");
/// As Go names it, and so the releases of Kubernetes' projects.
pub const NAME: &str = if cfg!(target_os = "macos") { "darwin" } else { std::env::consts::OS };

/// Refuses a feature by its name.
pub fn ensure_linux(feature: &str, remedy: &str) -> Result<()> {
    if IS_LINUX {
        return Ok(());
    }
    Err(Exit::Invalid.error(format!("{feature} needs Linux; {remedy}")))
}

/// The bytes that new processes can take, within the limit of a container. `None` if the system does not say.
pub fn available_memory() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let own = sysinfo::get_current_pid().ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, ProcessRefreshKind::nothing());
    let limits = system.process(own).and_then(Process::cgroup_limits).into_iter().chain(system.cgroup_limits());
    // A control group's free memory leaves out its file cache, which gives way.
    let within_limits = limits.map(|limit| limit.total_memory.saturating_sub(limit.rss));
    within_limits.chain([system.available_memory()]).min().filter(|_| system.total_memory() > 0)
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use rustix::process::Pid;

    use super::*;

    #[test]
    fn the_portable_look_at_processes_agrees_with_the_native_one() {
        const VARIABLE: &str = "CTL_TEST_OF_PROCESSES";
        let mut child = Command::new("sleep").arg("60").env(VARIABLE, "a=b c").spawn().unwrap();
        let pid = Pid::from_child(&child);
        // The environment shows a moment after the program has started.
        while processes_with(VARIABLE).is_empty() {
            std::thread::yield_now();
        }
        for found in [processes_with(VARIABLE), portable::processes_with(VARIABLE)] {
            assert_eq!(found, [(pid, "a=b c".into())]);
        }
        assert!(is_running(pid) && portable::is_running(pid) && portable::start_time(pid).is_some());
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(!is_running(pid) && !portable::is_running(pid) && portable::start_time(pid).is_none());
        assert_eq!(portable::pid_scope(), None);
    }

    #[test]
    fn another_program_can_read_a_private_file() {
        let native = PrivateFile::new("key").unwrap();
        let other = portable::PrivateFile::new("key").unwrap();
        for path in [native.path(), other.path()] {
            assert_eq!(Command::new("cat").arg(path).output().unwrap().stdout, b"key");
        }
    }
}
