//! The only code that starts other programs: servers that die with us, servers that outlive us, and one-off commands.

mod attached;
mod command;
mod detached;
pub mod identity;
pub mod os;
mod ports;
pub mod ssh;
mod watchdog;

use std::{
    collections::BTreeMap,
    ffi::OsString,
    fs::File,
    io::{Read, Seek, SeekFrom},
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
    process::Stdio,
};

use anyhow::{Context, Result};
use tokio::process::Command;

pub use self::{
    attached::{Restart, Supervisor},
    command::{Failure, Invocation, Stdout},
    detached::Detached,
    ports::{ensure_free, free_port},
    watchdog::wipe_temporary_files_at_exit,
};

const TAIL_LINES: usize = 15;
const TAIL_BYTES: u64 = 6000;
/// The rest of the environment may hold credentials, a proxy, or `ETCD_*` settings that clash with flags.
const INHERITED: [&str; 5] = ["PATH", "HOME", "TMPDIR", "LD_LIBRARY_PATH", "GOGC"];

/// What a program that calls a cloud needs of our environment: the proxy, and where the trusted certificates are.
pub fn network_settings() -> impl Iterator<Item = (String, String)> {
    let names = [
        "HTTP_PROXY",
        "HTTPS_PROXY",
        "NO_PROXY",
        "http_proxy",
        "https_proxy",
        "no_proxy",
        "SSL_CERT_FILE",
        "SSL_CERT_DIR",
    ];
    names.into_iter().filter_map(|name| Some((name.into(), std::env::var(name).ok()?)))
}

/// A long-running program, with its output going to a log file.
pub struct Server {
    pub name: String,
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    pub environment: BTreeMap<String, String>,
    pub log: PathBuf,
}

impl Server {
    fn command(&self) -> Result<Command> {
        // One earlier log is kept: it tells why the process had to be started again.
        let _ = std::fs::rename(&self.log, self.log.with_extension("log.1"));
        let log = File::options().create(true).append(true).mode(0o600).open(&self.log);
        let log = log.with_context(|| format!("cannot write {}", self.log.display()))?;
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir("/").stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        // Go's programs start a tenth sooner if they collect garbage half as often, for a sixth more memory.
        command.env_clear().env("GOGC", "200");
        command.envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.envs(&self.environment).env(detached::MARKER, &self.log);
        Ok(command)
    }

    fn cannot_start(&self) -> String {
        format!("cannot start {}", self.program.display())
    }
}

/// Becomes another program. Returns only if that fails.
pub fn replace_with(program: &Path, arguments: &[OsString]) -> anyhow::Error {
    use std::os::unix::process::CommandExt;
    anyhow::Error::new(std::process::Command::new(program).args(arguments).exec())
        .context(format!("cannot run {}", program.display()))
}

/// The end of a log.
pub fn tail(log: &Path, most_bytes: u64) -> std::io::Result<String> {
    let mut file = File::open(log)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(most_bytes)))?;
    let mut tail = Vec::new();
    file.read_to_end(&mut tail)?;
    Ok(String::from_utf8_lossy(&tail).into_owned())
}

/// Says what happened to a server, with the end of its log.
pub fn with_log_tail(what_happened: &str, log: &Path) -> String {
    let tail = tail(log, TAIL_BYTES).unwrap_or_default();
    format!("{what_happened}. The end of {}:{}", log.display(), quote_last_lines(&tail.lines().collect::<Vec<_>>()))
}

fn quote_last_lines(lines: &[impl AsRef<str>]) -> String {
    lines[lines.len().saturating_sub(TAIL_LINES)..].iter().map(|line| format!("\n  | {}", line.as_ref())).collect()
}
