//! Programs that run to their end, such as hooks.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
    pin::pin,
    process::{ExitStatus, Stdio},
    sync::Mutex,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader},
    process::Command,
};

use super::{TAIL_LINES, quote_last_lines, watchdog::Watchdog};

const MOST_CAPTURED: u64 = 64 << 20;
const LONGEST_LINE: u64 = 64 << 10;
/// A daemon that the program left behind may hold its pipes open for ever.
const DRAIN_LIMIT: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stdout {
    Capture,
    /// Treat it like standard error.
    Show,
}

/// A program ran, and did not exit with 0.
#[derive(Debug, thiserror::Error)]
#[error("{} failed ({status}){}", program.display(), quote_last_lines(last_lines))]
pub struct Failure {
    pub program: PathBuf,
    pub status: ExitStatus,
    pub last_lines: Vec<String>,
}

pub struct Invocation<'a, A> {
    pub program: &'a Path,
    pub arguments: &'a [A],
    pub folder: &'a Path,
    pub stdin: &'a [u8],
    pub stdout: Stdout,
}

impl<'a, A: AsRef<OsStr>> Invocation<'a, A> {
    /// In the root folder, with no input, and with its output captured.
    pub fn new(program: &'a Path, arguments: &'a [A]) -> Self {
        Self { program, arguments, folder: Path::new("/"), stdin: &[], stdout: Stdout::Capture }
    }

    /// Runs the program, passing each line that it prints to `show`. A failure quotes the last of them.
    pub async fn run(self, show: impl Fn(&str)) -> Result<Vec<u8>> {
        let name = self.program.display();
        let mut command = Command::new(self.program);
        command.args(self.arguments).current_dir(self.folder);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (mut child, watchdog) = Watchdog::spawn(&mut command).with_context(|| format!("cannot run {name}"))?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((mut stdin, stdout), stderr) = pipes.with_context(|| format!("cannot talk to {name}"))?;

        let last_lines = Mutex::new(Vec::new());
        let on_line = |line: &str| {
            show(line);
            let mut lines = crate::report::locked(&last_lines);
            lines.push(line.to_owned());
            if lines.len() > TAIL_LINES {
                lines.remove(0);
            }
        };
        let mut captured = Vec::new();
        let status = {
            let mut talk = pin!(async {
                // A program is free not to read its input.
                let feed = async move { drop(stdin.write_all(self.stdin).await) };
                let listen = async {
                    match self.stdout {
                        Stdout::Capture => drop(stdout.take(MOST_CAPTURED + 1).read_to_end(&mut captured).await),
                        Stdout::Show => each_line(stdout, &on_line).await,
                    }
                };
                tokio::join!(feed, listen, each_line(stderr, &on_line));
            });
            tokio::select! {
                () = &mut talk => child.wait().await?,
                status = child.wait() => {
                    let _ = tokio::time::timeout(DRAIN_LIMIT, talk).await;
                    status?
                }
            }
        };
        watchdog.dismiss().await;
        ensure!(captured.len() as u64 <= MOST_CAPTURED, "{name} printed more than {} MiB", MOST_CAPTURED >> 20);
        let last_lines = crate::report::locked(&last_lines).clone();
        ensure!(status.success(), Failure { program: self.program.into(), status, last_lines });
        Ok(captured)
    }
}

async fn each_line(pipe: impl AsyncRead + Unpin, on_line: &impl Fn(&str)) {
    let mut pipe = BufReader::new(pipe);
    let mut line = Vec::new();
    while (&mut pipe).take(LONGEST_LINE).read_until(b'\n', &mut line).await.is_ok_and(|read| read > 0) {
        on_line(&crate::secrets::redact_line(String::from_utf8_lossy(&line).trim_end()));
        line.clear();
    }
}
