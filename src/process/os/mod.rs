//! All that differs between Linux and other systems, such as macOS.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(test, not(target_os = "linux")))]
mod portable;

use anyhow::Result;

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
