//! Ends a program and its children when we end, even by SIGKILL.
//!
//! The watchdog leads the program's process group, and waits on a pipe from us, which the system closes with our death.
//! In a group of its own, the program does not get the terminal's Ctrl-C, so we choose when it stops.

use std::{io, process::Stdio};

use tokio::process::{Child, Command};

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
