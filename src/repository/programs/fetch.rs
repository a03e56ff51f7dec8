//! Gets a package's programs from conda-forge or from the official releases.

use std::{fmt, fs::Permissions, io::Read, os::unix::fs::PermissionsExt, path::Path};

use anyhow::{Context, Result, ensure};

use super::{API_SERVER, CONTROLLER_MANAGER, NODE_PROGRAMS, SCHEDULER};
use crate::{
    files,
    process::{Invocation, Stdout},
    report::{self, Event},
    repository::{
        download::{Connectivity, Downloader, Get},
        image::host_architecture,
    },
    version::Version,
};

/// The release that kubeadm pairs with the default Kubernetes version.
const ETCD_VERSION: &str = "v3.6.5";
const HELM_VERSION: &str = "v4.2.0";
const CONTAINERD_VERSION: &str = "2.3.4";
const RUNC_VERSION: &str = "1.4.3";
const PLUGINS_VERSION: &str = "1.9.1";
const LARGEST_PROGRAM: u64 = 1 << 30;

/// What a host of platform `ssh` needs to be a node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HostPackage {
    Kubernetes,
    Containerd,
    Runc,
    Plugins,
}

impl HostPackage {
    pub const ALL: [Self; 4] = [Self::Kubernetes, Self::Containerd, Self::Runc, Self::Plugins];

    pub fn programs(self) -> &'static [&'static str] {
        match self {
            Self::Kubernetes => &["kubeadm", "kubelet", "kubectl"],
            Self::Containerd => &["containerd", "containerd-shim-runc-v2", "ctr"],
            Self::Runc => &["runc"],
            Self::Plugins => &["bandwidth", "bridge", "firewall", "host-local", "loopback", "portmap", "ptp", "tuning"],
        }
    }
}

#[derive(Clone, Copy)]
pub enum Package<'a> {
    Kubernetes(&'a Version),
    Node(&'a Version),
    Etcd,
    Etcdutl,
    Helm,
    /// With the Kubernetes version, and the host's architecture.
    Host(HostPackage, &'a Version, &'a str),
}

impl fmt::Display for Package<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Kubernetes(version) => write!(formatter, "kubernetes-{version}"),
            Self::Node(version) => write!(formatter, "kubernetes-node-{version}"),
            Self::Etcd => formatter.write_str("etcd"),
            Self::Etcdutl => formatter.write_str("etcdutl"),
            Self::Helm => formatter.write_str("helm"),
            Self::Host(package, version, architecture) => match package {
                HostPackage::Kubernetes => write!(formatter, "kubeadm-{version}-{architecture}"),
                HostPackage::Containerd => write!(formatter, "containerd-v{CONTAINERD_VERSION}-{architecture}"),
                HostPackage::Runc => write!(formatter, "runc-v{RUNC_VERSION}-{architecture}"),
                HostPackage::Plugins => write!(formatter, "cni-plugins-v{PLUGINS_VERSION}-{architecture}"),
            },
        }
    }
}

impl Package<'_> {
    pub fn programs(self) -> &'static [&'static str] {
        match self {
            Self::Kubernetes(_) => &[API_SERVER, CONTROLLER_MANAGER, SCHEDULER, "kubectl"],
            Self::Node(_) => &NODE_PROGRAMS,
            Self::Etcd => &["etcd"],
            Self::Etcdutl => &["etcdutl"],
            Self::Helm => &["helm"],
            Self::Host(package, ..) => package.programs(),
        }
    }

    /// The variable that names a mirror, and where the official releases are.
    pub fn source(self) -> (&'static str, &'static str) {
        match self {
            Self::Kubernetes(_) | Self::Node(_) | Self::Host(HostPackage::Kubernetes, ..) => {
                ("CTL_KUBERNETES_MIRROR", "https://dl.k8s.io/release")
            }
            Self::Etcd | Self::Etcdutl => ("CTL_ETCD_MIRROR", "https://github.com/etcd-io/etcd/releases/download"),
            Self::Helm => ("CTL_HELM_MIRROR", "https://get.helm.sh"),
            Self::Host(HostPackage::Containerd, ..) => {
                ("CTL_CONTAINERD_MIRROR", "https://github.com/containerd/containerd/releases/download")
            }
            Self::Host(HostPackage::Runc, ..) => {
                ("CTL_RUNC_MIRROR", "https://github.com/opencontainers/runc/releases/download")
            }
            Self::Host(HostPackage::Plugins, ..) => {
                ("CTL_CNI_MIRROR", "https://github.com/containernetworking/plugins/releases/download")
            }
        }
    }

    /// None for a host, which needs programs that run on any distribution. Its etcd comes with a tool for snapshots.
    fn in_conda(self) -> Option<Vec<String>> {
        Some(match self {
            Self::Kubernetes(version) => {
                ["server", "client"].map(|part| format!("kubernetes-{part}={}", version.without_prefix())).into()
            }
            Self::Node(version) => vec![format!("kubernetes-node={}", version.without_prefix())],
            Self::Etcd => vec!["etcd>=3.4".to_owned()],
            Self::Helm => vec!["kubernetes-helm=4".to_owned()],
            Self::Host(..) | Self::Etcdutl => return None,
        })
    }

    /// Leaves the programs in `prefix/bin`. A mirror is a choice that the user made, so it comes before conda.
    pub async fn fetch(self, prefix: &Path) -> Result<()> {
        let (variable, official) = self.source();
        let mirror = std::env::var(variable).ok().filter(|url| !url.is_empty());
        let conda = ["micromamba", "conda"].into_iter().find_map(|name| which::which(name).ok());
        files::remove(prefix)?;
        if let Some((conda, packages)) = conda.filter(|_| mirror.is_none()).zip(self.in_conda()) {
            match self.install_with(&conda, &packages, prefix).await {
                Ok(()) => return Ok(()),
                Err(error) => {
                    report::warn(format!("conda-forge did not give {self}, so trying the official release: {error:#}"))
                }
            }
            files::remove(prefix)?;
        }
        let base = mirror.as_deref().unwrap_or(official).trim_end_matches('/');
        let bin = prefix.join("bin");
        fs_err::create_dir_all(&bin)?;
        report::pending(format!("downloading {self}"));
        self.download(base, &bin).await?;
        let make_executable = |name| Ok(fs_err::set_permissions(bin.join(name), Permissions::from_mode(0o755))?);
        self.programs().iter().try_for_each(make_executable)
    }

    async fn download(self, base: &str, bin: &Path) -> Result<()> {
        let architecture = if let Self::Host(_, _, architecture) = self { architecture } else { own_architecture()? };
        let (folder, name, sums) = match self {
            Self::Kubernetes(version) | Self::Node(version) | Self::Host(HostPackage::Kubernetes, version, _) => {
                let folder = format!("{base}/{version}/bin/linux/{architecture}");
                for name in self.programs() {
                    download_checked(&folder, name, &format!("{name}.sha256"), &bin.join(name)).await?;
                }
                return Ok(());
            }
            Self::Host(HostPackage::Runc, ..) => {
                let (folder, name) = (format!("{base}/v{RUNC_VERSION}"), format!("runc.{architecture}"));
                return download_checked(&folder, &name, "runc.sha256sum", &bin.join("runc")).await;
            }
            Self::Etcd | Self::Etcdutl => {
                let name = format!("etcd-{ETCD_VERSION}-linux-{architecture}.tar.gz");
                (format!("{base}/{ETCD_VERSION}"), name, "SHA256SUMS".into())
            }
            Self::Helm => {
                let name = format!("helm-{HELM_VERSION}-linux-{architecture}.tar.gz");
                (base.into(), name.clone(), name + ".sha256sum")
            }
            Self::Host(HostPackage::Containerd, ..) => {
                let name = format!("containerd-static-{CONTAINERD_VERSION}-linux-{architecture}.tar.gz");
                (format!("{base}/v{CONTAINERD_VERSION}"), name.clone(), name + ".sha256sum")
            }
            Self::Host(HostPackage::Plugins, ..) => {
                let name = format!("cni-plugins-linux-{architecture}-v{PLUGINS_VERSION}.tgz");
                (format!("{base}/v{PLUGINS_VERSION}"), name.clone(), name + ".sha256")
            }
        };
        let archive = bin.join(&name);
        download_checked(&folder, &name, &sums, &archive).await?;
        extract(&archive, self.programs(), bin).context(name)?;
        files::remove(&archive)
    }

    async fn install_with(self, conda: &Path, packages: &[String], prefix: &Path) -> Result<()> {
        let options =
            ["create", "--yes", "--override-channels", "--channel", "conda-forge", "--prefix"].map(str::to_owned);
        let arguments = [&options[..], &[prefix.display().to_string()], packages].concat();
        report::pending(format!("getting {self} from conda-forge"));
        report::emit(Event::Transfer { name: &self.to_string(), bytes: 0, total: None });
        let invocation = Invocation { stdout: Stdout::Show, ..Invocation::new(conda, &arguments) };
        let outcome = invocation.run(|line| report::debug(line)).await;
        report::emit(Event::TransferEnded);
        outcome?;
        self.programs().iter().try_for_each(|name| {
            ensure!(prefix.join("bin").join(name).is_file(), "the package has no {name}");
            Ok(())
        })
    }
}

fn own_architecture() -> Result<&'static str> {
    let name = host_architecture();
    ensure!(["amd64", "arm64", "ppc64le", "s390x"].contains(&name), "there are no official releases for {name}");
    Ok(name)
}

/// The file `sums` beside it has its checksum, alone or in a list.
async fn download_checked(folder: &str, name: &str, sums: &str, destination: &Path) -> Result<()> {
    let downloader = Downloader::new(Connectivity::Online);
    let listed = downloader.text(Get::plain(&format!("{folder}/{sums}"))).await?;
    let sum_in = |line: &str| {
        let (sum, of) = line.trim().split_once(' ').unwrap_or((line.trim(), name));
        (files::is_sha256(sum) && of.ends_with(name)).then(|| sum.to_owned())
    };
    let sha256 = listed.lines().find_map(sum_in).with_context(|| format!("{sums} does not list {name}"))?;
    downloader.file(&format!("{folder}/{name}"), &sha256, destination).await
}

/// Each program is copied to a path of our choosing, so no path in the archive is ever followed.
fn extract(archive: &Path, programs: &[&str], bin: &Path) -> Result<()> {
    for entry in tar::Archive::new(flate2::read::GzDecoder::new(fs_err::File::open(archive)?)).entries()? {
        let entry = entry?;
        let path = entry.path()?.into_owned();
        let Some(name) = programs.iter().find(|name| path.ends_with(name) && !entry.header().entry_type().is_dir())
        else {
            continue;
        };
        ensure!(entry.size() <= LARGEST_PROGRAM, "{name} is larger than the limit of {} MiB", LARGEST_PROGRAM >> 20);
        let mut program = fs_err::File::create(bin.join(name))?;
        std::io::copy(&mut entry.take(LARGEST_PROGRAM), &mut program)?;
        program.sync_all()?;
    }
    programs.iter().try_for_each(|name| {
        ensure!(bin.join(name).is_file(), "it does not hold {name}");
        Ok(())
    })
}

#[cfg(test)]
#[tokio::test]
async fn a_hosts_programs_come_for_its_own_architecture_and_only_with_their_checksums() {
    use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

    let packed = |folder: &str, package: HostPackage| {
        let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
        for name in package.programs() {
            let mut header = tar::Header::new_gnu();
            header.set_size(name.len() as u64);
            archive.append_data(&mut header, format!("{folder}/{name}"), name.as_bytes()).unwrap();
        }
        archive.into_inner().unwrap().finish().unwrap()
    };
    let mut served = std::collections::HashMap::from([("/v1.4.3/runc.amd64".to_owned(), b"tampered".to_vec())]);
    for (path, sums, content) in [
        ("v2.3.4/containerd-static-2.3.4-linux-arm64.tar.gz", "$.sha256sum", packed("bin", HostPackage::Containerd)),
        ("v1.9.1/cni-plugins-linux-arm64-v1.9.1.tgz", "$.sha256", packed(".", HostPackage::Plugins)),
        ("v1.4.3/runc.arm64", "v1.4.3/runc.sha256sum", b"runc".to_vec()),
    ] {
        let name = path.split_once('/').unwrap().1;
        let listing =
            format!("Hash: SHA256\n\n{}  runc.amd64\n{}  {name}\n", files::sha256("other"), files::sha256(&content));
        served.extend([(format!("/{}", sums.replace('$', path)), listing.into_bytes()), (format!("/{path}"), content)]);
    }
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let base = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            let (mut reader, mut head) = (BufReader::new(&mut stream), String::new());
            while !head.ends_with("\r\n\r\n") && reader.read_line(&mut head).await.unwrap() > 0 {}
            let body = &served[head.split(' ').nth(1).unwrap()];
            let head = format!("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
            stream.write_all(&[head.as_bytes(), body].concat()).await.unwrap();
        }
    });

    let (bin, version) = (tempfile::tempdir().unwrap(), super::DEFAULT_VERSION);
    let tampered = Package::Host(HostPackage::Runc, &version, "amd64").download(&base, bin.path()).await;
    assert!(format!("{:#}", tampered.unwrap_err()).contains("not the published"));
    for package in [HostPackage::Containerd, HostPackage::Runc, HostPackage::Plugins] {
        Package::Host(package, &version, "arm64").download(&base, bin.path()).await.unwrap();
        package.programs().iter().for_each(|name| assert_eq!(files::read_text(&bin.path().join(name)).unwrap(), *name));
    }
}
