//! One node: the files that it starts from, and its first process.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    net::IpAddr,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use ipnet::Ipv4Net;
use serde_json::json;

use super::{dns, host, images};
use crate::{
    controlplane::dns::DOMAIN,
    files, k8s,
    manifest::{kubeconfig, status::Readiness},
    pki::{Authority, Subject},
    platforms::local::addresses::{Network, Slot},
    process::{Detached, Server, network_settings, with_log_tail},
    repository::programs::NodePrograms,
};

pub const KUBE_PROXY_KUBECONFIG: &str = "kube-proxy.kubeconfig";
const SCRIPT: &str = include_str!("../../../../templates/local/node.sh");
/// Made from the host's `sleep`, so that a node needs no registry to start a pod.
pub const PAUSE_IMAGE: &str = "ctl.invalid/pause:1";
/// A name that every API server's certificate has. A node's own hosts file gives it the gateway's address.
const API_HOST: &str = "kubernetes";

pub struct Node<'a> {
    pub name: &'a str,
    pub folder: PathBuf,
    pub bridge: String,
    pub network: Network,
    pub slot: Slot,
    pub pod_network: Ipv4Net,
    pub dns: Option<IpAddr>,
    pub api_port: u16,
}

impl Node<'_> {
    fn log(&self) -> PathBuf {
        self.folder.join("node.log")
    }

    /// Any process that is inside its namespaces.
    pub fn process(&self) -> Option<Detached> {
        let own = std::fs::read_link("/proc/thread-self/ns/net").ok();
        let is_inside = |process: &Detached| {
            std::fs::read_link(host::entry_of(process, "ns/net")).is_ok_and(|theirs| Some(theirs) != own)
        };
        Detached::under(&self.log()).into_iter().filter(is_inside).min_by_key(Detached::pid)
    }

    pub fn ensure_running(&self) -> Result<()> {
        ensure!(!Detached::under(&self.log()).is_empty(), with_log_tail("the node stopped", &self.log()));
        Ok(())
    }

    /// Whether it runs, and has its link. A kill of `ctl` may come between the two.
    pub fn is_up(&self) -> bool {
        host::has_link(&host::link_name(&self.folder)) && self.process().is_some()
    }

    pub async fn start(&self, programs: &NodePrograms, authority: &Authority, token: &str) -> Result<()> {
        stop(&self.folder).await?;
        self.write_files(authority, token).await?;
        let address = format!("{}/{}", self.slot.address, self.network.subnet.prefix_len());
        let gateway = self.network.gateway().to_string();
        let pods = self.slot.pods.to_string();
        let namespaces = ["--net", "--mount", "--uts", "--ipc", "--pid", "--fork", "--kill-child", "--mount-proc"];
        let mut arguments: Vec<OsString> = namespaces.map(Into::into).into();
        arguments.extend(["sh".into(), self.folder.join("node.sh").into(), self.folder.clone().into()]);
        arguments.extend([self.name, &address, &gateway, &pods, &self.pod_network.to_string()].map(Into::into));
        arguments.extend([&programs.kubelet, &programs.kube_proxy].map(Into::into));
        let mut environment: BTreeMap<String, String> =
            network_settings().chain([("PATH".into(), host::search_path())]).collect();
        let exempt = environment.get("NO_PROXY").or(environment.get("no_proxy")).cloned().unwrap_or_default();
        environment
            .insert("NO_PROXY".into(), format!("{API_HOST},{},{},{exempt}", self.network.subnet, self.pod_network));
        Detached::start(&Server {
            name: self.name.into(),
            program: host::find("unshare")?,
            arguments,
            environment,
            log: self.log(),
        })?;
        let process = k8s::poll(Duration::from_millis(50), || async {
            self.ensure_running()?;
            Ok(self.process().map_or_else(|| Readiness::Pending("the node is starting".into()), Readiness::Ready))
        })
        .await?;
        let link = host::link_name(&self.folder);
        let pid = process.pid().to_string();
        host::network(&["attach", &self.bridge, &link, &pid, &self.slot.address.to_string(), &pods]).await
    }

    async fn write_files(&self, authority: &Authority, token: &str) -> Result<()> {
        let server = format!("https://{API_HOST}:{}", self.api_port);
        let certificate = &authority.identity.certificate;
        let user = BTreeMap::from([("token", token)]);
        let bootstrap =
            kubeconfig::with_one_context(("local", kubeconfig::cluster(&server, certificate)), ("kubelet", user));
        let kubelet = json!({
            "apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration",
            "providerID": format!("local://{}", self.name),
            "containerRuntimeEndpoint": "unix:///run/containerd/containerd.sock",
            "authentication": {"x509": {"clientCAFile": "/run/node/ca.crt"}},
            "rotateCertificates": true,
            "clusterDNS": Vec::from_iter(self.dns), "clusterDomain": self.dns.map(|_| DOMAIN),
            "volumePluginDir": "/var/lib/kubelet/volume-plugins",
            // The nodes share this host's control groups, memory and disk, so none of them may manage those.
            "cgroupDriver": "cgroupfs", "cgroupsPerQOS": false, "enforceNodeAllocatable": [], "failSwapOn": false,
            "failCgroupV1": false,

            "imageGCHighThresholdPercent": 100, "evictionHard": {"nodefs.available": "0%", "imagefs.available": "0%"},
        });
        let pods = json!({"cniVersion": "0.4.0", "name": "pods", "plugins": [
            {"type": "ptp", "ipam": {"type": "host-local", "dataDir": "/run/ipam", "subnet": self.slot.pods, "routes": [{"dst": "0.0.0.0/0"}]}},
            {"type": "portmap", "capabilities": {"portMappings": true}},
        ]});
        let containerd = format!(
            "version = 2\ndisabled_plugins = [\"io.containerd.internal.v1.opt\"]\n\
             [plugins.\"io.containerd.grpc.v1.cri\"]\nsandbox_image = \"{PAUSE_IMAGE}\"\nrestrict_oom_score_adj = true\n\
             [plugins.\"io.containerd.grpc.v1.cri\".cni]\nbin_dir = \"{}\"\nconf_dir = \"/run/node/cni\"\n",
            host::plugin_folder().context("the CNI plugins are gone")?
        );
        let address = self.slot.address;
        let gateway = self.network.gateway();
        let kube_proxy = authority.issue(Subject::client("system:kube-proxy"))?;
        for (name, content) in [
            ("node.sh", SCRIPT.into()),
            ("hosts", format!("127.0.0.1 localhost\n{address} {}\n{gateway} {API_HOST}\n", self.name)),
            ("resolv.conf", dns::resolvers()),
            ("ca.crt", certificate.clone()),
            ("bootstrap.kubeconfig", bootstrap.to_string()),
            (KUBE_PROXY_KUBECONFIG, kubeconfig::render("local", &server, certificate, &kube_proxy)?),
            ("kubelet.yaml", kubelet.to_string()),
            ("cni/10-pods.conflist", pods.to_string()),
            ("containerd.toml", containerd),
        ] {
            files::write_private(&self.folder.join(name), content)?;
        }
        let sleep = host::find("sleep")?;
        let archive = self.folder.join("pause.tar");
        images::assemble(&[PAUSE_IMAGE], &[(&sleep, "/bin/sleep")], &["/bin/sleep", "2147483647"], &archive).await
    }
}

/// Ends a node's processes, and so its pods, mounts and namespaces.
pub async fn stop(folder: &Path) -> Result<()> {
    Detached::stop_under(folder).await?;
    host::remove_control_groups(folder);
    Ok(())
}
