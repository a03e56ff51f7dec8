//! Servers that outlive this process.
//!
//! Each carries the path of its log in its environment and is found again by that. A pid file would lie after a
//! reboot, and would be missing if `ctl` were killed right after the start.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process, setsid, test_kill_process};

use super::{Server, os};

pub(super) const MARKER: &str = "CTL_DETACHED_LOG";
const PATIENCE: Duration = Duration::from_secs(3);

pub struct Detached {
    pid: Pid,
    pub log: PathBuf,
}

impl Detached {
    pub fn start(server: &Server) -> Result<Self> {
        let mut command = server.command()?;
        // SAFETY: setsid is a bare system call, which is safe between fork and exec.
        unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) };
        let child = command.spawn().with_context(|| server.cannot_start())?;
        let pid =
            child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)).with_context(|| server.cannot_start())?;
        // The system shows a new program's environment only a moment after it has started.
        let started = Instant::now();
        let is_found = || Self::under(&server.log).iter().any(|found| found.pid == pid);
        while os::is_running(pid) && !is_found() && started.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(Self { pid, log: server.log.clone() })
    }

    /// This user's servers whose logs are in or below `path`.
    pub fn under(path: &Path) -> Vec<Self> {
        let found = os::processes_with(MARKER).into_iter().map(|(pid, log)| Self { pid, log: log.into() });
        found.filter(|process| process.log.starts_with(path)).collect()
    }

    pub fn pid(&self) -> i32 {
        self.pid.as_raw_nonzero().get()
    }

    pub fn is_running(&self) -> bool {
        os::is_running(self.pid)
    }

    /// Kills the servers in or below `path`, waits until they are gone, and says whether there were any.
    pub async fn stop_under(path: &Path) -> Result<bool> {
        let processes = Self::under(path);
        for process in &processes {
            match kill_process(process.pid, Signal::KILL) {
                Ok(()) | Err(rustix::io::Errno::SRCH) => {}
                Err(error) => {
                    return Err(error).with_context(|| format!("cannot stop the process of {}", process.log.display()));
                }
            }
        }
        // A dead process stays in `ps` until init collects it, which a container's init may never do.
        let started = Instant::now();
        let lingers = |process: &Self| started.elapsed() < PATIENCE && test_kill_process(process.pid).is_ok();
        while processes.iter().any(|process| process.is_running() || lingers(process)) {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Ok(!processes.is_empty())
    }
}
