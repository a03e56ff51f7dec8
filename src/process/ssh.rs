//! Connections through the system's OpenSSH, so that the user's settings, agent and known hosts apply.

use std::{
    io::{Read, Write},
    num::NonZeroUsize,
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use openssh::{ControlPersist, KnownHosts, Session, SessionBuilder, Stdio};
use tempfile::TempDir;
use tokio::io::AsyncWriteExt;

use super::Invocation;
use crate::{
    config::install::ssh::{Host, is_plain_address, key_in},
    files, report,
};

const CONNECT_LIMIT: Duration = Duration::from_secs(10);
const KEEP_ALIVE: Duration = Duration::from_secs(5);
/// After a kill of `ctl`, a connection ends by itself once it has been idle for this many seconds.
const IDLE_LIMIT: NonZeroUsize = NonZeroUsize::new(60).unwrap();
/// Runs its arguments as root, after telling where the host was reached. Status 127 or 255 would pass for ssh's own.
/// A login script may have left a line open.
const AS_ROOT: &str = concat!(
    r#"echo; echo "connection=$SSH_CONNECTION"; [ "$(id -u)" = 0 ] || set -- sudo -n "$@"; "#,
    r#""$@" || { [ "$(id -u)" = 0 ] || sudo -n sh -c : 2>/dev/null || exit 77; exit 1; }"#
);
/// The same, with sudo's password as the first line of its input. sudo is given that only if it asks, and only once.
const WITH_PASSWORD: &str = concat!(
    r#"echo; echo "connection=$SSH_CONNECTION"; IFS= read -r password; "#,
    r#"if [ "$(id -u)" = 0 ]; then "$@"; elif sudo -k -n true 2>/dev/null; then sudo -n "$@"; else "#,
    r#"printf '%s\n' "$password" | sudo -k -S -p '' true || exit 77; "#,
    r#"{ printf '%s\n' "$password"; cat; } | sudo -k -S -p '' "$@"; fi || exit 1"#
);
/// How either ends if it was sudo that failed, and not the command.
const NO_ROOT: i32 = 77;

/// Why there is no connection, or none any more.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Unreachable {
    #[error("its host key is not known")]
    UnknownKey,
    #[error("its host key has changed; if you know why, run `ssh-keygen -R` for it, and give the new key as `hostKey`")]
    ChangedKey,
    #[error("cannot log in: {0}")]
    Other(String),
}

impl From<openssh::Error> for Unreachable {
    fn from(error: openssh::Error) -> Self {
        let said = match &error {
            openssh::Error::Connect(cause) | openssh::Error::Master(cause) => cause.to_string(),
            _ => format!("{:#}", anyhow::Error::new(error)),
        };
        if said.contains("IDENTIFICATION HAS CHANGED") || said.contains("REVOKED HOST KEY") {
            Self::ChangedKey
        } else if said.contains("Host key verification failed") {
            Self::UnknownKey
        } else {
            Self::Other(said.lines().last().unwrap_or("ssh gives no reason").trim().into())
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("cannot become root ({0}); give the right `sudoPassword`, allow sudo without one, or log in as root")]
pub struct NoRoot(String);

pub struct Connection {
    session: Session,
    sudo_password: Option<String>,
    _folder: TempDir,
}

fn builder(host: &Host) -> Result<(SessionBuilder, TempDir), Unreachable> {
    if !is_plain_address(&host.address) {
        return Err(Unreachable::Other("its address is neither a name nor an IP address".into()));
    }
    which::which("ssh").map_err(|_| Unreachable::Other("ssh is not on PATH; install OpenSSH's client".into()))?;
    let folder = files::temp_dir().map_err(|error| Unreachable::Other(error.to_string()))?;
    let mut builder = SessionBuilder::default();
    builder.control_directory(folder.path()).control_persist(ControlPersist::IdleFor(IDLE_LIMIT));
    builder.connect_timeout(CONNECT_LIMIT).server_alive_interval(KEEP_ALIVE).known_hosts_check(KnownHosts::Strict);
    if let Some(user) = &host.user {
        builder.user(user.clone());
    }
    if let Some(port) = host.port {
        builder.port(port);
    }
    if let Some(file) = &host.identity_file {
        builder.keyfile(file);
    }
    Ok((builder, folder))
}

impl Connection {
    pub async fn open(host: &Host) -> Result<Self, Unreachable> {
        let (mut builder, folder) = builder(host)?;
        if let Some(key) = &host.host_key {
            let file = folder.path().join("known_hosts");
            fs_err::write(&file, format!("* {key}\n")).map_err(|error| Unreachable::Other(error.to_string()))?;
            builder.user_known_hosts_file(file);
        }
        Ok(Self {
            session: builder.connect(&host.address).await?,
            sudo_password: host.sudo_password.clone(),
            _folder: folder,
        })
    }

    /// Runs a script as root, and returns what it prints. It goes by standard input, so no process list shows it.
    pub async fn run(&self, script: &str) -> Result<String> {
        self.as_root(&["sh", "-s"], Stdio::piped(), script.as_bytes()).await
    }

    /// Runs a command as root, with a file of ours as its input.
    pub async fn feed(&self, command: &str, file: &Path) -> Result<String> {
        let file = fs_err::File::open(file)?;
        if self.sudo_password.is_some() {
            return self.as_root(&["sh", "-c", command], Stdio::piped(), file).await;
        }
        self.as_root(&["sh", "-c", command], file.into_file().into(), std::io::empty()).await
    }

    async fn as_root(&self, arguments: &[&str], stdin: Stdio, input: impl Read) -> Result<String> {
        let wrapper = if self.sudo_password.is_some() { WITH_PASSWORD } else { AS_ROOT };
        let password = self.sudo_password.as_ref().map(|password| format!("{password}\n")).unwrap_or_default();
        let mut input = password.as_bytes().chain(input);
        let mut command = self.session.command("sh");
        command.args(["-c", wrapper, "sh"]).args(arguments).stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().await.map_err(Unreachable::from)?;
        let pipe = child.stdin().take();
        let feed = async move {
            let Some(mut pipe) = pipe else { return Ok(()) };
            let mut buffer = vec![0; 1 << 18];
            loop {
                let length = input.read(&mut buffer)?;
                // If the other side has ended, its status says why.
                if length == 0 || pipe.write_all(&buffer[..length]).await.is_err() {
                    return std::io::Result::Ok(());
                }
            }
        };
        let (fed, output) = tokio::join!(feed, child.wait_with_output());
        fed?;
        let output = output.map_err(Unreachable::from)?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            let lines = Vec::from_iter(said.lines().map(crate::secrets::redact_line));
            if output.status.code() == Some(NO_ROOT) {
                let said = lines.last().map_or("sudo gives no reason", |line| line.trim());
                bail!(NoRoot(said.into()));
            }
            bail!("a command failed on it{}", super::quote_last_lines(&lines));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into())
    }
}

/// A host key that the user has not seen yet.
pub struct NewKey {
    pub key: String,
    pub fingerprint: String,
    /// As `ssh` would store it.
    line: String,
}

impl NewKey {
    /// Nothing is sent to the host, and the user's known hosts stay as they are.
    pub async fn of(host: &Host) -> Result<Self> {
        let (mut builder, folder) = builder(host)?;
        let file = folder.path().join("known_hosts");
        let login =
            builder.known_hosts_check(KnownHosts::Add).user_known_hosts_file(&file).connect(&host.address).await;
        if !file.exists() {
            login.map_err(Unreachable::from)?;
        }
        let line = files::read_text(&file)?;
        let listed = run("ssh-keygen", &["-l", "-f", &file.to_string_lossy()]).await?;
        let fingerprint = listed.split_whitespace().nth(1).unwrap_or_default().into();
        Ok(Self { key: key_in(&line).context("ssh has stored no key")?, fingerprint, line })
    }

    /// Adds it to the user's known hosts.
    pub async fn remember(&self, host: &Host) -> Result<()> {
        let settings = run("ssh", &["-G", &host.address]).await?;
        let listed = settings.lines().find_map(|line| line.strip_prefix("userknownhostsfile ")?.split(' ').next());
        let Some(file) = listed.map(Path::new).filter(|file| file.is_absolute()) else { return Ok(()) };
        if !files::folder_of(file).exists() {
            files::create_private_dir(files::folder_of(file))?;
        }
        let is_open_ended = fs_err::read(file).is_ok_and(|known| known.last().is_some_and(|last| *last != b'\n'));
        let text = format!("{}{}", if is_open_ended { "\n" } else { "" }, self.line);
        Ok(fs_err::OpenOptions::new().create(true).append(true).open(file)?.write_all(text.as_bytes())?)
    }
}

async fn run(program: &str, arguments: &[&str]) -> Result<String> {
    let printed = Invocation::new(Path::new(program), arguments).run(|line| report::debug(line)).await?;
    Ok(String::from_utf8_lossy(&printed).into())
}

#[cfg(test)]
#[test]
fn the_answer_starts_on_a_line_of_its_own() {
    let script = format!("printf 'Maintenance on Friday. '; {AS_ROOT}");
    let mut command = std::process::Command::new("sh");
    let output = command.args(["-c", &script, "sh", "true"]).env("SSH_CONNECTION", "a").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).lines().any(|line| line == "connection=a"));
}
