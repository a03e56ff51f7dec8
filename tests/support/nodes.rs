//! A cluster with real nodes and pods: platform `local` with workers, in a network that has no route out.

use std::{
    fs::File,
    os::fd::AsFd,
    path::{Path, PathBuf},
};

use ctl::{
    controlplane::dns,
    k8s::{Client, Query},
    manifest::{Object, status},
    platforms::local::workers::{host, images},
    process::Detached,
    repository::{Connectivity, programs::Programs},
};
use rustix::thread::{LinkNameSpaceType, move_into_link_name_space};

use super::{
    eventually,
    in_memory::leave_the_network,
    proxy::Proxy,
    server::{client_for, programs, runtime},
    tools,
    workspace::{Finished, Running, Workspace},
};

pub const EXAMPLE: &str = include_str!("../../examples/local-workers.yaml");
pub const PROVISION: &str = "provision -f local-workers.yaml --wait nodes -o json";
pub const DIRECTORY: &str = "clusters/local-workers";
pub const BUSYBOX: &str = "ctl.invalid/busybox:1";

/// Its workspace has the cluster as `KUBECONFIG`.
pub struct RealCluster {
    pub workspace: Workspace,
    archives: Vec<PathBuf>,
    has_dns: bool,
    network: File,
}

/// The programs of a release, with those of a node and kubeadm beside the kubelet.
pub fn release(version: &str) -> (Programs, PathBuf) {
    let version = version.parse().unwrap();
    let obtain = async move {
        let programs = Programs::obtain(Some(&version), None, &Connectivity::Online.into()).await.unwrap();
        let kubelet = programs.for_nodes(&Connectivity::Online.into()).await.unwrap().kubelet;
        (programs, kubelet)
    };
    std::thread::scope(|scope| scope.spawn(|| runtime().block_on(obtain)).join().unwrap())
}

impl RealCluster {
    /// Moves this thread out of the host's network, so whatever must be downloaded comes before it.
    pub fn prepare() -> Self {
        assert_eq!(host::lacks(), [""; 0], "the tests on real pods need these");
        let (_, kubelet) = release(&programs().version.to_string());
        let mut workspace = Workspace::new().with_programs();
        for name in ["kubelet", "kube-proxy"] {
            workspace.link(&kubelet.with_file_name(name));
        }
        workspace.set("KUBECONFIG", workspace.path(DIRECTORY).join("auth/kubeconfig").display());
        workspace.patience *= 2;
        leave_the_network();
        Self {
            workspace,
            archives: Vec::new(),
            has_dns: false,
            network: File::open("/proc/thread-self/ns/net").unwrap(),
        }
    }

    /// Moves this thread to the cluster's network, for a cluster that another thread has prepared.
    pub fn enter(&self) {
        move_into_link_name_space(self.network.as_fd(), Some(LinkNameSpaceType::Network)).unwrap();
    }

    /// An image whose entry point is the first of its files.
    pub async fn image(&self, name: &str, contents: &[(&Path, &str)]) -> PathBuf {
        let archive = self.workspace.path("images").join(name.replace(['/', ':'], "-"));
        images::assemble(&[name], contents, &[contents[0].1], &archive).await.unwrap();
        archive
    }

    pub async fn add_image(&mut self, name: &str, program: &Path, place: &str) -> PathBuf {
        self.add_image_of(name, &[(program, place)]).await
    }

    pub async fn add_image_of(&mut self, name: &str, contents: &[(&Path, &str)]) -> PathBuf {
        let archive = self.image(name, contents).await;
        self.archives.push(archive.clone());
        archive
    }

    pub async fn add_busybox(&mut self) -> PathBuf {
        self.add_image(BUSYBOX, &host::find("busybox").unwrap(), "/bin/busybox").await
    }

    /// Under the official images' names.
    pub async fn add_control_plane(&mut self, programs: &Programs) {
        for program in [&programs.api_server, &programs.controller_manager, &programs.scheduler] {
            let name = program.file_name().unwrap().to_str().unwrap();
            self.add_image(
                &format!("registry.k8s.io/{name}:{}", programs.version),
                program,
                &format!("/usr/local/bin/{name}"),
            )
            .await;
        }
    }

    /// `CTL_TEST_ETCD` may name another etcd than the one that `ctl` fetches. The first name is that of 33e315b.
    pub async fn add_etcd(&mut self) {
        let etcd = std::env::var_os("CTL_TEST_ETCD").map_or(programs().etcd.clone(), PathBuf::from);
        let (names, place) = (["registry.k8s.io/etcd:3.6.5-0", "registry.k8s.io/etcd:3.6.14-0"], "/usr/local/bin/etcd");
        let archive = self.workspace.path("images/etcd");
        images::assemble(&names, &[(&etcd, place)], &[place], &archive).await.unwrap();
        self.archives.push(archive);
    }

    pub async fn core_dns_image(&self) -> PathBuf {
        self.image(dns::IMAGE, &[(&tools::cache().join("coredns/bin/coredns"), "/coredns")]).await
    }

    pub async fn add_dns(&mut self) {
        self.archives.push(self.core_dns_image().await);
        self.has_dns = true;
    }

    pub fn removing(&self, directory: &str) -> Removal {
        Removal(self.workspace.path(directory).join("local"))
    }

    pub fn node_folder(&self, node: &str) -> PathBuf {
        self.workspace.path(DIRECTORY).join("local/machines").join(node)
    }

    /// Ends a pod's first container with no warning.
    pub async fn kill(&self, pod: &Object) {
        let processes = Detached::under(&self.node_folder(pod.text("/spec/nodeName")).join("node.log"));
        let mut sockets = processes.iter().map(|process| {
            ctl::platforms::local::workers::host::entry_of(process, "root/run/containerd/containerd.sock")
        });
        let socket = sockets.rfind(|socket| socket.exists()).unwrap();
        let container = pod.text("/status/containerStatuses/0/containerID").replace("containerd://", "");
        let arguments = format!("--address {} --namespace k8s.io task kill -s KILL {container}", socket.display());
        host::run("ctr", &Vec::from_iter(arguments.split(' '))).await.unwrap();
    }

    pub fn configure(&self, nodes: u32) {
        let images = format!("images: {}\n    clusterDNS: {}", serde_json::json!(self.archives), self.has_dns);
        self.workspace.write(
            "local-workers.yaml",
            EXAMPLE.replace("images: []", &images).replace("replicas: 2", &format!("replicas: {nodes}")),
        );
    }

    pub async fn start(&self, nodes: u32) -> Client {
        self.configure(nodes);
        self.workspace.ok(PROVISION).await;
        self.client().await
    }

    pub async fn client(&self) -> Client {
        client_for(&self.workspace.path(DIRECTORY).join("auth/kubeconfig")).await
    }

    /// The flag that leads `ctl` here through a proxy which fails a tenth of requests.
    pub async fn through_faults(&self) -> &'static str {
        let proxy = Proxy::start(&self.workspace.path(DIRECTORY).join("auth/kubeconfig")).await;
        proxy.disturb(1);
        self.workspace.write("rough", proxy.kubeconfig());
        "--kubeconfig rough"
    }

    pub async fn node_address(client: &Client) -> String {
        client.list(&Query::all("", "Node")).await.unwrap()[0].text("/status/addresses/0/address").into()
    }

    pub async fn run(&self, program: &Path, arguments: &str) -> Finished {
        Running::start(self.workspace.command(program).args(arguments.split_whitespace())).finish().await
    }

    pub async fn kubectl(&self, arguments: &str) -> Finished {
        self.run(&programs().kubectl().unwrap(), arguments).await
    }
}

/// Ends a local cluster when it is dropped. A kill alone would leave the containers' control groups.
pub struct Removal(PathBuf);

impl Drop for Removal {
    fn drop(&mut self) {
        let folder = self.0.clone();
        std::thread::spawn(move || runtime().block_on(ctl::platforms::local::remove(&folder))).join().unwrap().unwrap();
    }
}

impl Drop for RealCluster {
    fn drop(&mut self) {
        self.enter();
        drop(self.removing(DIRECTORY));
    }
}

pub fn is_ready(object: &Object) -> bool {
    !object.is_deleting() && status::is_ready(object)
}

pub async fn until_ready(client: &Client, query: Query, count: usize) -> Vec<Object> {
    let mut found = Vec::new();
    eventually(&format!("{count} of {query:?} are Ready"), async || {
        tokio::time::sleep(std::time::Duration::from_millis(200)).await;
        found = client.list(&query).await.unwrap();
        found.len() == count && found.iter().all(is_ready)
    })
    .await;
    found
}
