//! Test hosts for platform `ssh`: each is a set of namespaces with a real sshd, on a network that has no route out.

use std::path::{Path, PathBuf};

use ctl::{
    platforms::local::workers::{host, images},
    repository::{
        image::host_architecture,
        programs::{PackageName, Programs},
    },
};
use serde_json::{Value, json};

use super::{
    in_memory::{IMAGES, leave_the_network},
    management::write_config,
    needs,
    nodes::release,
    tools,
    workspace::{Running, Workspace},
};

pub const VIRTUAL_IP: &str = "192.0.2.10";
/// It is every image that kubeadm asks for, and has busybox.
pub const IMAGE: &str = "ctl.invalid/all:1";
/// kubeadm chooses etcd's flags by it. `CTL_TEST_ETCD_TAG` is for an upstream etcd of a later minor version.
pub fn etcd_tag() -> String {
    std::env::var("CTL_TEST_ETCD_TAG").unwrap_or("3.5.16-0".into())
}
pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/ssh");
const COREFILE: &str = ".:53 {\n health\n ready\n kubernetes cluster.local\n}\n";

/// Host `N` is called `hostN`, and has the address 192.0.2.N.
pub struct TestHosts {
    pub workspace: Workspace,
    releases: Vec<(Programs, PathBuf)>,
    running: Vec<(u8, Running)>,
    /// From upstream, in the image beside etcd.
    programs_in_image: Vec<&'static str>,
}

async fn ip(arguments: &str) {
    host::run("ip", &Vec::from_iter(arguments.split(' '))).await.unwrap();
}

async fn generate_key(file: &Path) {
    host::run("ssh-keygen", &["-q", "-t", "ed25519", "-N", "", "-f", file.to_str().unwrap()]).await.unwrap();
}

/// What any kubeadm configuration needs on a test host.
pub fn kubeadm_patches(has_workers: bool) -> Vec<Value> {
    // These hosts have no kernel of their own to check.
    let node = json!({"nodeRegistration": {"ignorePreflightErrors": ["SystemVerification", "Swap"]}});
    let of_workers = json!({"joinConfiguration": node, "preKubeadmCommands": ["join-network"], "postKubeadmCommands": ["[ ! -e /var/log/fail ] || exit 1"]});
    let mut of_control_plane = of_workers.clone();
    of_control_plane["initConfiguration"] = node;
    of_control_plane["clusterConfiguration"] = json!({"etcd": {"local": {"imageTag": etcd_tag()}}});
    let mut patches = vec![
        json!({"target": {"kind": "KubeadmControlPlane"}, "patch": {"spec": {"kubeadmConfigSpec": of_control_plane}}}),
    ];
    if has_workers {
        patches.push(
            json!({"target": {"kind": "KubeadmConfigTemplate"}, "patch": {"spec": {"template": {"spec": of_workers}}}}),
        );
    }
    patches
}

impl TestHosts {
    /// With the programs of these versions in `ctl`'s cache. It moves this thread to a network of its own.
    pub async fn new(versions: &[&str]) -> Self {
        let releases = Vec::from_iter(versions.iter().map(|version| release(version)));
        let mut workspace = Workspace::new().with_programs();
        workspace.patience *= 4;
        leave_the_network();
        for command in ["link add hosts type bridge", "address add 192.0.2.1/24 dev hosts", "link set hosts up"] {
            ip(command).await;
        }
        std::fs::write("/proc/sys/net/ipv4/ip_forward", "1").unwrap();

        // OpenSSH finds the user's folder without looking at HOME.
        generate_key(&workspace.path("key")).await;
        let [key, known, settings] =
            ["key", "known_hosts", "ssh_config"].map(|name| workspace.path(name).display().to_string());
        workspace.write("ssh_config", format!("IdentityFile {key}\nIdentitiesOnly yes\nUserKnownHostsFile {known}\n"));
        workspace.script("bin/ssh", &format!("exec {} -F {settings} \"$@\"", host::find("ssh").unwrap().display()));
        workspace.set("PATH", format!("{}:{}", workspace.path("bin").display(), tools::search_path()));
        // A rehearsal starts the API server of a later version.
        let folders = releases.iter().map(|(programs, _)| programs.api_server.parent().unwrap().to_owned());
        let folders = std::env::join_paths([workspace.path("bin")].into_iter().chain(folders)).unwrap();
        workspace.set("KUBEBUILDER_ASSETS", folders.display());
        let hosts = Self { workspace, releases, running: Vec::new(), programs_in_image: vec!["coredns", "etcdutl"] };
        hosts.fill_cache();
        hosts
    }

    fn fill_cache(&self) {
        let link = |folder: &str, package: PackageName, source: &dyn Fn(&str) -> PathBuf| {
            let bin = self.workspace.path(&format!(".cache/ctl/programs/{folder}-{}/bin", host_architecture()));
            std::fs::create_dir_all(&bin).unwrap();
            package
                .programs()
                .iter()
                .for_each(|name| std::os::unix::fs::symlink(source(name), bin.join(name)).unwrap());
        };
        // Debian's programs take the places of the pinned releases.
        link("containerd-v2.3.4", PackageName::Containerd, &|name| host::find(name).unwrap());
        link("runc-v1.4.3", PackageName::Runc, &|name| host::find(name).unwrap());
        link("cni-plugins-v1.9.1", PackageName::CniPlugins, &|name| {
            Path::new(host::plugin_folder().unwrap()).join(name)
        });
        for (programs, kubelet) in &self.releases {
            let source =
                |name: &str| if name == "kubectl" { programs.kubectl().unwrap() } else { tools::beside(kubelet, name) };
            link(&format!("kubeadm-{}", programs.version), PackageName::Kubeadm, &source);
        }
    }

    /// For the images that are made from now on. `ctl`'s cache gets it instead.
    pub fn take_etcdutl_out_of_the_image(&mut self) {
        self.programs_in_image.retain(|name| *name != "etcdutl");
        let bin = self.workspace.path(&format!(".cache/ctl/programs/etcdutl-v3.5.21-{}/bin", host_architecture()));
        std::fs::create_dir_all(&bin).unwrap();
        std::os::unix::fs::symlink(needs::upstream_bin().join("etcdutl"), bin.join("etcdutl")).unwrap();
    }

    /// An archive with the images of a version, under kubeadm's names for them.
    pub async fn images(&self, version: &str, etcd: &Path, more: &[PathBuf]) -> PathBuf {
        let (programs, kubelet) = self.releases.iter().find(|(it, _)| it.version.to_string() == version).unwrap();
        let kubeadm = tools::beside(kubelet, "kubeadm");
        let listed =
            host::run(kubeadm.to_str().unwrap(), &["config", "images", "list", "--kubernetes-version", version])
                .await
                .unwrap();
        let etcd_image = format!("registry.k8s.io/etcd:{}", etcd_tag());
        let names = Vec::from_iter(listed.lines().chain([&etcd_image, IMAGE]));

        let proxy = kubelet.with_file_name("kube-proxy");
        let programs = [&programs.api_server, &programs.controller_manager, &programs.scheduler, &proxy, etcd];
        let in_bin =
            |program: &Path| (program.to_owned(), format!("/usr/local/bin/{}", program.file_name().unwrap().display()));
        let mut contents = Vec::from_iter(programs.into_iter().chain(more.iter().map(PathBuf::as_path)).map(in_bin));
        self.workspace.write("Corefile", COREFILE);
        contents.extend([
            (host::find("busybox").unwrap(), "/bin/busybox".into()),
            (self.workspace.path("Corefile"), "/Corefile".into()),
        ]);

        for name in ["iptables", "iptables-save", "iptables-restore"] {
            contents.push((host::find(name).unwrap(), format!("/usr/sbin/{name}")));
        }
        let extensions = format!("/usr/lib/{}-linux-gnu/xtables", std::env::consts::ARCH);
        contents.extend(
            std::fs::read_dir(extensions).unwrap().flatten().map(|it| (it.path(), it.path().display().to_string())),
        );

        // Only CoreDNS and the pause container have no command of their own. Before an upgrade, kubeadm runs `pause -v`.
        let entry = [
            "/bin/busybox",
            "sh",
            "-c",
            "case ${1:-} in '') exec /bin/busybox sleep 99999999 ;; -v) ;; *) exec coredns -conf /Corefile ;; esac",
            "sh",
        ];
        let contents = Vec::from_iter(contents.iter().map(|(source, path)| (source.as_path(), path.as_str())));
        let archive = self.workspace.path(&format!("images-{version}.tar"));
        images::assemble(&names, &contents, &entry, &archive).await.unwrap();
        archive
    }

    pub fn folder(&self, number: u8) -> PathBuf {
        self.workspace.path(&format!("host{number}"))
    }

    pub async fn start(&mut self, number: u8) {
        let folder = self.folder(number);
        self.workspace.write(&format!("host{number}/authorized_keys"), self.workspace.read("key.pub"));
        host::run("chmod", &["a+rX", &self.workspace.path("").to_string_lossy()]).await.unwrap();
        generate_key(&folder.join("host_key")).await;
        let mut command = self.workspace.command(&host::find("unshare").unwrap());
        command.args(["--net", "--mount", "--uts", "--ipc", "--pid", "--fork", "--kill-child", "--mount-proc", "sh"]);
        command.arg(format!("{FIXTURES}/host.sh")).arg(&folder).args([&number.to_string(), FIXTURES]);
        let mut running = Running::start(command.env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin"));
        running.until_it_says("waiting for a link").await;
        ip(&format!("link add host{number} master hosts up type veth peer name eth0 netns {}", running.pid())).await;
        ip(&format!("route add 10.128.{number}.0/24 via 192.0.2.{number}")).await;
        running.until_it_says("Server listening").await;
        self.running.push((number, running));
    }

    /// Starts a host whose key the user knows, and returns its entry for the file.
    pub async fn add(&mut self, number: u8, pool: &str) -> Value {
        self.start(number).await;
        let known = std::fs::read_to_string(self.workspace.path("known_hosts")).unwrap_or_default();
        self.workspace.write("known_hosts", format!("{known}192.0.2.{number} {}", self.public_key(number)));
        json!({"address": format!("192.0.2.{number}"), "pool": pool})
    }

    /// An install-config for new hosts of these pools, numbered from 11, with upstream's providers.
    pub async fn with_kubeadm(&mut self, pools: &[&str]) -> Value {
        write_config(&self.workspace, &needs::test_data().join("corpus/providers"), "docker", "latest", "");
        let mut listed = Vec::new();
        for (number, pool) in (11..).zip(pools) {
            listed.push(self.add(number, pool).await);
        }
        let patches = kubeadm_patches(pools.contains(&"worker"));
        json!({
            "apiVersion": "v1", "metadata": {"name": "demo"},
            "platform": {"ssh": {"user": "admin", "hosts": listed}},
            "providers": ["cluster-api:v1.13.5", "bootstrap-kubeadm:v1.13.5", "control-plane-kubeadm:v1.13.5"],
            "patches": patches,
        })
    }

    /// Sets the version of such a file, with its images.
    pub async fn use_version(&self, config: &mut Value, version: &str) {
        let upstream = needs::upstream_bin();
        let more = Vec::from_iter(self.programs_in_image.iter().map(|name| upstream.join(name)));
        let images = self.images(version, &upstream.join("etcd"), &more).await;

        // A new node runs the old kube-proxy until the whole control plane is upgraded.
        let earlier = config["kubernetesVersion"].as_str().filter(|earlier| *earlier != version);
        let mut archives = Vec::from_iter(earlier.map(|earlier| self.workspace.path(&format!("images-{earlier}.tar"))));
        archives.push(images);
        // The providers run as pods in a cluster that manages itself.
        for (label, image) in IMAGES[..3].iter().filter(|_| config["management"] == "self") {
            archives.push(self.workspace.path(&format!("{label}.tar")));
            let (program, archive) = (upstream.join(label), &archives[archives.len() - 1]);
            images::assemble(&[image], &[(&program, "/manager")], &["/manager"], archive).await.unwrap();
        }
        config["kubernetesVersion"] = json!(version);
        config["platform"]["ssh"]["images"] = json!(archives);
    }

    /// Runs a line of shell as root on a host.
    pub async fn run(&self, number: u8, line: &str) -> String {
        let mut ssh = self.workspace.command(&self.workspace.path("bin/ssh"));
        ssh.arg(format!("root@192.0.2.{number}")).arg(format!("PATH=/usr/local/sbin:/usr/local/bin:$PATH; {line}"));
        Running::start(&mut ssh).with_patience(self.workspace.patience).finish().await.expect(0, "").stdout
    }

    /// Turns its firewall and its swap on, and has sudo ask for a password. Returns the entry for `sudoPassword`.
    pub async fn make_stock_server(&mut self, number: u8) -> Value {
        let password = "echo 'admin:it is $ecret' | chpasswd && echo 'admin ALL=(ALL) ALL' >/etc/sudoers.d/admin";
        self.run(number, &format!("ufw allow 22/tcp && ufw --force enable && swapon -a && {password}")).await;
        self.workspace.set("SUDO_PASSWORD", "it is $ecret");
        json!({"fromEnv": "SUDO_PASSWORD"})
    }

    /// As when its disk dies.
    pub async fn delete(&mut self, number: u8) {
        ip(&format!("link delete host{number}")).await;
        self.running.retain(|(known, _)| *known != number);
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        host::remove_control_groups(&self.folder(number));
    }

    pub fn public_key(&self, number: u8) -> String {
        self.workspace.read(&format!("host{number}/host_key.pub"))
    }

    /// A path as that host sees it.
    pub fn path(&self, number: u8, path: &str) -> PathBuf {
        let (_, running) = self.running.iter().find(|(known, _)| *known == number).unwrap();
        format!("/proc/{}/root{path}", running.pid()).into()
    }

    pub fn read(&self, number: u8, path: &str) -> String {
        std::fs::read_to_string(self.path(number, path)).unwrap_or_default()
    }

    /// Every file and folder that has been written on a host, but for its logs and the accounts' files.
    pub async fn written(&self, number: u8) -> Vec<String> {
        let places = ["etc", "usr", "opt", "var-lib"].map(|name| self.folder(number).join(name).display().to_string());
        let arguments = Vec::from_iter(places.iter().map(String::as_str).chain(["-type", "f", "!", "-name", "*-"]));
        let mut paths = Vec::from_iter(host::run("find", &arguments).await.unwrap().lines().map(str::to_owned));
        paths.sort();
        paths
    }

    /// Only for `ctl`: the hosts still reach it.
    pub async fn set_virtual_ip_reachable(&self, is_reachable: bool) {
        ip(&format!("route {} unreachable {VIRTUAL_IP}", if is_reachable { "delete" } else { "add" })).await;
    }

    pub async fn set_link(&self, number: u8, state: &str) {
        ip(&format!("link set host{number} {state}")).await;
    }
}

impl Drop for TestHosts {
    /// The end of a host's first process ends all of its others, but leaves its containers' control groups.
    fn drop(&mut self) {
        let numbers = Vec::from_iter(self.running.drain(..).map(|(number, _)| number));
        std::thread::sleep(std::time::Duration::from_secs(1));
        numbers.into_iter().for_each(|number| host::remove_control_groups(&self.folder(number)));
    }
}
