//! Runs the real binary in a folder of its own, with nothing of the developer's environment.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::UdpSocket,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Stdio,
    sync::Mutex,
    time::{Duration, Instant},
};

use ctl::platforms::local::layout::Layout;
use rustix::process::{Pid, Signal, kill_process};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};

use super::{PATIENCE, eventually, proxy::Call, within};

/// Nothing listens there, so a test that would download by mistake fails without leaving this host.
const NO_MIRROR: &str = "http://127.0.0.1:9";

pub struct Workspace {
    folder: tempfile::TempDir,
    pub binary: PathBuf,
    pub environment: Vec<(String, String)>,
    pub user: Option<u32>,
    /// How long one command may take.
    pub patience: Duration,
    reserved_ports: Mutex<Vec<UdpSocket>>,
}

pub struct Running {
    child: Child,
    output: tempfile::TempDir,
    patience: Duration,
}

#[derive(Debug)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Workspace {
    pub fn new() -> Self {
        let mut workspace = Self {
            folder: tempfile::tempdir().unwrap(),
            // Another build shows whether a test would have caught an old fault.
            binary: std::env::var_os("CTL_TEST_BINARY").unwrap_or_else(|| env!("CARGO_BIN_EXE_ctl").into()).into(),
            environment: Vec::new(),
            user: None,
            patience: PATIENCE,
            reserved_ports: Mutex::default(),
        };
        workspace.set("HOME", workspace.path("").display());
        workspace.set("PATH", super::tools::search_path());
        workspace.set("CTL_KUBERNETES_MIRROR", NO_MIRROR);
        for source in ["ETCD", "HELM", "GITHUB", "CONTAINERD", "RUNC", "CNI"] {
            workspace.set(&format!("CTL_{source}_MIRROR"), NO_MIRROR);
        }
        workspace.set("CTL_GITHUB_API", NO_MIRROR);
        workspace.set("GOPROXY", "off");
        if let Ok(percent) = std::env::var("GOGC") {
            workspace.set("GOGC", percent);
        }
        workspace
    }

    /// Links etcd and the Kubernetes programs into `bin/`, and points `KUBEBUILDER_ASSETS` there.
    pub fn with_programs(mut self) -> Self {
        let programs = super::server::programs();
        for program in [&programs.etcd, &programs.api_server, &programs.controller_manager, &programs.scheduler] {
            self.link(program);
        }
        self.set("KUBEBUILDER_ASSETS", self.path("bin").display());
        self
    }

    pub async fn add_etcdutl(&self) {
        let sources = ctl::repository::Connectivity::Online.into();
        self.link(&super::server::programs().etcdutl(&sources).await.unwrap());
    }

    /// Runs `ctl` as `nobody` if the tests run as root.
    pub fn without_root(mut self) -> Self {
        const NOBODY: u32 = 65534;
        if rustix::process::geteuid().is_root() {
            self.binary = self.link(&self.binary);
            std::os::unix::fs::chown(self.path(""), Some(NOBODY), Some(NOBODY)).unwrap();
            self.user = Some(NOBODY);
        }
        self
    }

    pub fn link(&self, program: &Path) -> PathBuf {
        let (source, link) = (program.canonicalize().unwrap(), self.path("bin").join(program.file_name().unwrap()));
        std::fs::create_dir_all(self.path("bin")).unwrap();
        std::fs::hard_link(&source, &link).or_else(|_| std::fs::copy(&source, &link).map(drop)).unwrap();
        link
    }

    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.environment.push((name.into(), value.to_string()));
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        let path = self.path(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn script(&self, relative: &str, body: &str) {
        // Written by another process: a file that one of our threads holds open while another forks cannot be run.
        self.write(&format!("{relative}.text"), format!("#!/bin/sh\nset -eu\n{body}\n"));
        ctl::files::remove(&self.path(relative)).unwrap();
        let copied = std::process::Command::new("cp")
            .arg(self.path(&format!("{relative}.text")))
            .arg(self.path(relative))
            .status();
        assert!(copied.unwrap().success());
        std::fs::set_permissions(self.path(relative), std::fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// A file that does not exist reads as empty.
    pub fn read(&self, relative: &str) -> String {
        std::fs::read_to_string(self.path(relative)).unwrap_or_default()
    }

    pub fn json(&self, relative: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(relative)).unwrap()
    }

    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.path(""))
            .env_clear()
            .envs(self.environment.iter().cloned())
            .stdin(Stdio::null())
            .kill_on_drop(true);
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        command
    }

    /// Keeps other tests off the ports of this folder's local clusters, which need them again after a kill or a sleep.
    fn reserve_ports(&self) {
        let clusters = std::fs::read_dir(self.path("clusters")).into_iter().flatten().flatten();
        for layout in clusters.filter_map(|cluster| Layout::read(&cluster.path().join("local")).ok()?) {
            let of_members = layout.members.values().map(|ports| serde_json::to_value(ports).unwrap());
            let of_members = of_members
                .flat_map(|ports| serde_json::from_value::<BTreeMap<String, u16>>(ports).unwrap().into_values());
            // That is how `free_port` holds one. It fails for those that are held already.
            let held =
                of_members.chain([layout.endpoint_port]).filter_map(|port| UdpSocket::bind(("127.0.0.1", port)).ok());
            self.reserved_ports.lock().unwrap().extend(held);
        }
    }

    pub fn spawn(&self, arguments: &str) -> Running {
        self.reserve_ports();
        Running::start(self.command(&self.binary).args(arguments.split_whitespace())).with_patience(self.patience)
    }

    /// Its screen is the standard output, and its keyboard [`Running::stdin`].
    pub fn spawn_on_a_terminal(&self, arguments: &str) -> Running {
        let line = format!("stty cols 120 rows 40; exec {} {arguments}", self.binary.display());
        let mut script = self.command(Path::new("script"));
        Running::start(script.args(["-qefc", &line, "/dev/null"]).env("TERM", "xterm").stdin(Stdio::piped()))
    }

    /// Writes a copy of an administrator's kubeconfig that has only the rights of `user`.
    pub fn act_as(&self, user: &str, kubeconfig: &Path, to: &str) {
        let admin = std::fs::read_to_string(kubeconfig).unwrap();
        let mut config = ctl::yaml::parse(&admin).unwrap().remove(0).into_value().unwrap();
        config["users"][0]["user"]["as"] = user.into();
        self.write(to, config.to_string());
    }

    pub async fn run(&self, arguments: &str) -> Finished {
        self.spawn(arguments).finish().await
    }

    pub async fn ok(&self, arguments: &str) -> Finished {
        self.run(arguments).await.expect(0, "")
    }

    /// Like [`Self::ok`], with another build of `ctl`.
    pub async fn ok_with(&self, binary: &Path, arguments: &str) -> Finished {
        Running::start(self.command(binary).args(arguments.split_whitespace())).finish().await.expect(0, "")
    }

    /// Kills a command as it logs one of its writes, again and again, each time later, until it gets to its end.
    ///
    /// Unlike a proxy, the log also shows the writes that go through a tunnel.
    pub async fn ok_through_kills(&self, arguments: &str) {
        let (mut made, mut random) = (BTreeSet::new(), fastrand::Rng::with_seed(8));
        for kills in 0.. {
            let mut command = self.command(&self.binary);
            command.args(arguments.split_whitespace()).arg("-v").stdout(Stdio::null()).stderr(Stdio::piped());
            let mut child = command.spawn().unwrap();
            let (mut lines, mut log) = (BufReader::new(child.stderr.take().unwrap()).lines(), String::new());
            let mut spared = if super::is_exhaustive() { 0 } else { random.usize(..3 << kills) };
            while let Some(line) = tokio::time::timeout(self.patience, lines.next_line()).await.expect(&log).unwrap() {
                log += &format!("{line}\n");
                let [_, _, method, path, ..] = line.split(' ').collect::<Vec<_>>()[..] else { continue };
                let call = Call { at: Instant::now(), method: method.into(), path: path.into() };
                let is_write = match method {
                    "CALL" => !["Get", "List", "Status", "Alarm"].iter().any(|read| path.ends_with(read)),
                    _ => ["POST", "PUT", "PATCH", "DELETE"].contains(&method) && call.is_write(),
                };
                // A create, or a call of etcd's, does not name its object, so it is told apart by what came before it.
                let is_nameless = ["POST", "CALL"].contains(&method);
                let turn = if is_nameless { log.matches(&format!("{method} {path} ")).count() } else { 0 };
                if is_write && made.insert(format!("{method} {path} {turn}")) {
                    if spared == 0 {
                        child.start_kill().unwrap();
                        super::count_kill(arguments);
                        if method == "CALL" {
                            super::figure("kill at a write to etcd");
                        }
                        break;
                    }
                    spared -= 1;
                }
            }
            if let Some(code) = child.wait().await.unwrap().code() {
                assert_eq!(code, 0, "after {kills} kills:\n{log}");
                return;
            }
        }
    }

    /// The live processes whose command line names this folder, or that `ctl` detached for it.
    pub fn processes(&self) -> Vec<(Pid, String)> {
        let folder = self.path("clusters").display().to_string();
        let processes = std::fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| {
            let read = |name| {
                String::from_utf8_lossy(&std::fs::read(entry.path().join(name)).unwrap_or_default()).replace('\0', " ")
            };
            let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
            (read("cmdline") + &read("environ")).contains(&folder).then(|| (pid, read("cmdline")))
        });
        processes.collect()
    }

    pub async fn kill_processes(&self, matching: &str) {
        self.reserve_ports();
        let threads =
            |pid: &Pid| std::fs::read_dir(format!("/proc/{}/task", pid.as_raw_nonzero())).map_or(0, Iterator::count);
        let mut killed = Vec::new();
        // Between the look and the kill, a process may end or start another.
        eventually("the killed processes are gone", async || {
            let before = killed.len();
            for (pid, _) in self.processes().into_iter().filter(|(_, command)| command.contains(matching)) {
                assert!(matches!(kill_process(pid, Signal::KILL), Ok(()) | Err(rustix::io::Errno::SRCH)));
                killed.push(pid);
            }
            killed.len() == before && killed.iter().all(|pid| threads(pid) <= 1)
        })
        .await;
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        for (pid, _) in self.processes() {
            let _ = kill_process(pid, Signal::KILL);
        }
    }
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let output = tempfile::tempdir().unwrap();
        let file = |name| std::fs::File::create(output.path().join(name)).unwrap();
        Self {
            child: command.stdout(file("stdout")).stderr(file("stderr")).spawn().unwrap(),
            output,
            patience: PATIENCE,
        }
    }

    pub fn with_patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    fn read(&self, stream: &str) -> String {
        std::fs::read_to_string(self.output.path().join(stream)).unwrap()
    }

    pub async fn until_it_says(&mut self, text: &str) {
        within(self.patience, &format!("ctl says {text:?}"), async || {
            let has_ended = self.child.try_wait().unwrap().is_some();
            let said = self.read("stderr") + &self.read("stdout");
            assert!(said.contains(text) || !has_ended, "ctl ended without saying {text:?}:\n{said}");
            said.contains(text)
        })
        .await;
    }

    /// Fails at once if it ends first.
    pub async fn until(&mut self, what: &str, holds: impl Fn() -> bool) {
        within(self.patience, what, async || {
            assert!(self.child.try_wait().unwrap().is_none(), "ctl ended before {what}:\n{}", self.read("stderr"));
            holds()
        })
        .await;
    }

    pub fn pid(&self) -> u32 {
        self.child.id().unwrap()
    }

    pub fn stdin(&mut self) -> &mut tokio::process::ChildStdin {
        self.child.stdin.as_mut().unwrap()
    }

    pub async fn kill(&mut self) {
        self.child.kill().await.unwrap();
    }

    pub async fn signal(mut self, signal: Signal) -> Finished {
        kill_process(Pid::from_raw(self.child.id().unwrap().try_into().unwrap()).unwrap(), signal).unwrap();
        self.finish().await
    }

    pub async fn finish(&mut self) -> Finished {
        let status = tokio::time::timeout(self.patience, self.child.wait()).await;
        let status = status.unwrap_or_else(|_| panic!("ctl hangs:\n{}", self.read("stderr"))).unwrap();
        Finished { code: status.code(), stdout: self.read("stdout"), stderr: self.read("stderr") }
    }
}

impl Finished {
    /// Checks the exit code, and that the final error, or else the log, has this text.
    #[track_caller]
    pub fn expect(self, code: i32, text: &str) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stderr, self.stdout);
        let error = self.stderr.find("\nerror: ").map_or(self.stderr.as_str(), |start| &self.stderr[start..]);
        assert!(error.contains(text), "{text:?} is not in:\n{}", self.stderr);
        self
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
