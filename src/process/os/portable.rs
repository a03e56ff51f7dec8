//! For systems without `/proc`.

use std::{ffi::OsString, io::Write};

use rustix::process::Pid;
use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};
use tempfile::NamedTempFile;

/// This user's processes that have a variable in their environment, each with its value.
pub fn processes_with(variable: &str) -> Vec<(Pid, OsString)> {
    let Ok(mut system) = System::new() else { return Vec::new() };
    let prefix = format!("{variable}=");
    let environments = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, environments);
    let found = system.processes().iter().filter_map(|(pid, process)| {
        let value = process.environ().iter().find_map(|entry| entry.to_str()?.strip_prefix(&prefix))?;
        Some((Pid::from_raw(pid.as_u32().try_into().ok()?)?, value.into()))
    });
    found.collect()
}

pub fn is_running(pid: Pid) -> bool {
    start_time(pid).is_some()
}

/// Nothing names this boot for certain, so the lock of a killed run is left to expire.
pub fn pid_scope() -> Option<String> {
    None
}

/// `None` once it has ended.
pub fn start_time(pid: Pid) -> Option<u64> {
    let mut system = System::new().ok()?;
    let pid = sysinfo::Pid::from_u32(pid.as_raw_nonzero().get().try_into().ok()?);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, ProcessRefreshKind::nothing());
    Some(system.process(pid).filter(|process| process.status() != ProcessStatus::Zombie)?.start_time())
}

/// A secret for a program that we start. A kill leaves it behind, for only this user to read.
pub struct PrivateFile(NamedTempFile);

impl PrivateFile {
    pub fn new(content: &str) -> std::io::Result<Self> {
        let mut file = NamedTempFile::new()?;
        file.write_all(content.as_bytes()).map(|()| Self(file))
    }

    pub fn path(&self) -> String {
        self.0.path().display().to_string()
    }
}
