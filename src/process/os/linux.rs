//! On Linux, `/proc` has the answers.

use std::{
    ffi::{OsStr, OsString},
    fs::File,
    io::Write,
    os::{fd::AsRawFd, unix::ffi::OsStrExt},
};

use rustix::process::Pid;

/// This user's processes that have a variable in their environment, each with its value.
pub fn processes_with(variable: &str) -> Vec<(Pid, OsString)> {
    let prefix = format!("{variable}=");
    let processes = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let found = processes.filter_map(|process| {
        let pid = Pid::from_raw(process.file_name().to_str()?.parse().ok()?)?;
        let environment = std::fs::read(process.path().join("environ")).ok()?;
        let value = environment.split(|byte| *byte == 0).find_map(|entry| entry.strip_prefix(prefix.as_bytes()))?;
        Some((pid, OsStr::from_bytes(value).into()))
    });
    found.collect()
}

/// False only once every thread has ended, as its ports and file locks are held until then.
pub fn is_running(pid: Pid) -> bool {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
    !(status.is_empty() || status.contains("State:\tZ") && status.contains("Threads:\t1\n"))
}

/// A pid means something only within one boot and one pid namespace.
pub fn pid_scope() -> Option<String> {
    let boot = std::fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
    Some(format!("{}/{}", boot.trim(), std::fs::read_link("/proc/self/ns/pid").ok()?.display()))
}

/// `None` once it has ended.
pub fn start_time(pid: Pid) -> Option<u64> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let fields: Vec<&str> = stat.rsplit_once(')')?.1.split_whitespace().collect();
    let state = *fields.first()?;
    let started = fields.get(19)?;
    if state == "Z" { None } else { started.parse().ok() }
}

/// A secret for a program that we start. A file with no name cannot outlive us.
pub struct PrivateFile(File);

impl PrivateFile {
    pub fn new(content: &str) -> std::io::Result<Self> {
        let mut file = tempfile::tempfile()?;
        file.write_all(content.as_bytes()).map(|()| Self(file))
    }

    pub fn path(&self) -> String {
        format!("/proc/{}/fd/{}", std::process::id(), self.0.as_raw_fd())
    }
}
