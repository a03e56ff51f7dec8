//! Ends a program and its children when we end, even by SIGKILL.
//!
//! The watchdog leads the program's process group, and waits on a pipe from us, which the system closes with our death.
//! In a group of its own, the program does not get the terminal's Ctrl-C, so we choose when it stops.

use std::{io, os::unix::process::CommandExt, process::Stdio, sync::Mutex};

use tokio::process::{Child, Command};

use crate::{files, report::locked};

const SCRIPT: &str = "trap '' HUP INT TERM; read -r _; kill -s KILL 0";

/// Dropping it kills the group.
pub struct Watchdog(Child);

impl Watchdog {
    /// The watchdog starts first, so that the program is never without one.
    pub fn spawn(program: &mut Command) -> io::Result<(Child, Self)> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT]).env_clear().current_dir("/").process_group(0);
        let leader = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let group = leader.id().and_then(|id| id.try_into().ok()).ok_or(io::ErrorKind::NotFound)?;
        Ok((program.process_group(group).kill_on_drop(true).spawn()?, Self(leader)))
    }

    /// Lets whatever the program has left behind run on.
    pub async fn dismiss(mut self) {
        let _ = self.0.kill().await;
    }
}

/// Has this process's temporary files removed as soon as it ends, even by SIGKILL. Otherwise that is the next run's job.
pub fn wipe_temporary_files_at_exit() -> io::Result<()> {
    // The pause lets the servers that write there die first.
    const WIPE: &str = r#"trap '' HUP INT TERM; read -r _; [ ! -e "$1" ] || { sleep 1; rm -rf -- "$1"; }"#;
    static WIPER: Mutex<Option<std::process::Child>> = Mutex::new(None);
    let mut wiper = locked(&WIPER);
    if wiper.is_none() {
        let mut shell = std::process::Command::new("/bin/sh");
        shell.args(["-c", WIPE, "sh"]).arg(files::temporary_folder()?).current_dir("/").process_group(0);
        *wiper = Some(shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?);
    }
    Ok(())
}
