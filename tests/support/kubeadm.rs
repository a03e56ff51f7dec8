//! A machine that is no part of any local cluster, but stands on one's bridge, and joins by stock `kubeadm join`.

use std::path::{Path, PathBuf};

use ctl::{
    platforms::local::workers::{host, node},
    process::{Detached, Server},
};

use super::{
    eventually,
    nodes::{DIRECTORY, RealCluster},
    server::runtime,
    tools,
};

const PODS: &str = "10.244.0.0/24";

pub struct Machine {
    folder: PathBuf,
    process: Option<Detached>,
}

impl Machine {
    /// `neighbour` is the address of a node of `cluster`.
    pub async fn join(
        cluster: &RealCluster,
        neighbour: &str,
        kubelet: &Path,
        command: &str,
        archives: &[PathBuf],
    ) -> Self {
        let (workspace, place) = (&cluster.workspace, "clusters/joiner");
        let local = workspace.path(DIRECTORY).join("local");
        let mut machine = Self { folder: workspace.path(place), process: None };
        let (subnet, folder) = (neighbour.rsplit_once('.').unwrap().0, &machine.folder);
        let address = format!("{subnet}.200");
        let start = include_str!("../../templates/local/node.sh").split("run kubelet").next().unwrap();
        let plugin = serde_json::json!({"type": "ptp", "ipam": {"type": "host-local", "subnet": PODS, "routes": [{"dst": "0.0.0.0/0"}]}});
        for (name, content) in [
            ("node.sh", [start, include_str!("../fixtures/kubeadm-join.sh")].concat()),
            ("hosts", format!("127.0.0.1 localhost\n{address} joiner\n")),
            // CoreDNS wants one. Nothing answers there.
            ("resolv.conf", format!("nameserver {subnet}.201\n")),
            (
                "cni/10-pods.conflist",
                serde_json::json!({"cniVersion": "0.4.0", "name": "pods", "plugins": [plugin]}).to_string(),
            ),
            // This host's kernel and control groups are not ours to change.
            (
                "join",
                format!(
                    "{command} --ignore-preflight-errors=SystemVerification,Swap,FileContent--proc-sys-net-bridge-bridge-nf-call-iptables"
                ),
            ),
        ] {
            workspace.write(&format!("{place}/{name}"), content);
        }
        for name in ["containerd.toml", "pause.tar"] {
            std::fs::copy(local.join("machines/local-workers-worker-0").join(name), folder.join(name)).unwrap();
        }
        std::fs::copy(tools::beside(kubelet, "kubeadm"), folder.join("kubeadm")).unwrap();
        std::fs::create_dir(folder.join("images")).unwrap();
        for archive in archives {
            std::fs::hard_link(archive, folder.join("images").join(archive.file_name().unwrap())).unwrap();
        }
        let (at, kubelet) = (folder.display(), kubelet.display());
        let arguments = format!(
            "--net --mount --uts --ipc --pid --fork --kill-child --mount-proc sh {at}/node.sh {at} joiner {address}/24 {subnet}.1 {PODS} {PODS} {kubelet} {kubelet}"
        );
        let process = Detached::start(&Server {
            name: "joiner".into(),
            program: host::find("unshare").unwrap(),
            arguments: arguments.split(' ').map(Into::into).collect(),
            environment: [("PATH".into(), host::search_path())].into(),
            log: folder.join("node.log"),
        })
        .unwrap();
        let own = std::fs::read_link("/proc/thread-self/ns/net").unwrap();
        eventually("it has its own network", async || {
            std::fs::read_link(host::entry_of(&process, "ns/net")).unwrap() != own
        })
        .await;
        host::network(&["attach", &host::link_name(&local), "joiner", &process.pid().to_string(), &address, PODS])
            .await
            .unwrap();
        let read = |name: &str| workspace.read(&format!("{place}/{name}"));
        eventually("kubeadm ends", async || !read("outcome").is_empty() || !process.is_running()).await;
        assert_eq!(read("outcome"), "joined\n", "{}{}", read("node.log"), read("kubelet.log"));
        machine.process = Some(process);
        machine
    }

    /// Runs a script as root on it.
    pub async fn shell(&self, script: &str) {
        let process = self.process.as_ref().unwrap();
        let (pid, own) =
            (process.pid().to_string(), format!("--pid={}", host::entry_of(process, "ns/pid_for_children").display()));
        let script = format!("PATH=/run/node/bin:$PATH\n{script}");
        host::run("nsenter", &["--target", &pid, "--net", "--mount", "--uts", &own, "sh", "-ec", &script])
            .await
            .unwrap();
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        let folder = self.folder.clone();
        std::thread::spawn(move || runtime().block_on(node::stop(&folder))).join().unwrap().unwrap();
    }
}

/// kube-proxy, with this host's iptables and its extensions.
pub async fn kube_proxy_image(cluster: &RealCluster, version: &str, kubelet: &Path) -> PathBuf {
    let mut contents = vec![(kubelet.with_file_name("kube-proxy"), "/usr/local/bin/kube-proxy".to_owned())];
    for tool in ["iptables", "iptables-save", "iptables-restore"] {
        contents.push((host::find(tool).unwrap(), format!("/usr/sbin/{tool}")));
    }
    let extensions = host::run("find", &["/usr/lib", "-maxdepth", "3", "-path", "*/xtables/*.so"]).await.unwrap();
    contents.extend(extensions.lines().map(|path| (path.into(), path.into())));
    let contents = Vec::from_iter(contents.iter().map(|(source, place)| (source.as_path(), place.as_str())));
    cluster.image(&format!("registry.k8s.io/kube-proxy:{version}"), &contents).await
}
