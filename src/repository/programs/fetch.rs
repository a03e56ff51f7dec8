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
const LARGEST_PROGRAM: u64 = 1 << 30;

#[derive(Clone, Copy)]
pub enum Package<'a> {
    Kubernetes(&'a Version),
    Node(&'a Version),
    Etcd,
    Helm,
}

impl fmt::Display for Package<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Kubernetes(version) => write!(formatter, "kubernetes-{version}"),
            Self::Node(version) => write!(formatter, "kubernetes-node-{version}"),
            Self::Etcd => formatter.write_str("etcd"),
            Self::Helm => formatter.write_str("helm"),
        }
    }
}

impl Package<'_> {
    pub fn programs(self) -> &'static [&'static str] {
        match self {
            Self::Kubernetes(_) => &[API_SERVER, CONTROLLER_MANAGER, SCHEDULER, "kubectl"],
            Self::Node(_) => &NODE_PROGRAMS,
            Self::Etcd => &["etcd"],
            Self::Helm => &["helm"],
        }
    }

    pub fn mirror_variable(self) -> &'static str {
        match self {
            Self::Kubernetes(_) | Self::Node(_) => "CTL_KUBERNETES_MIRROR",
            Self::Etcd => "CTL_ETCD_MIRROR",
            Self::Helm => "CTL_HELM_MIRROR",
        }
    }

    /// Leaves the programs in `prefix/bin`. A mirror is a choice that the user made, so it comes before conda.
    pub async fn fetch(self, prefix: &Path) -> Result<()> {
        let mirror = std::env::var(self.mirror_variable()).ok().filter(|url| !url.is_empty());
        let conda = ["micromamba", "conda"].into_iter().find_map(|name| which::which(name).ok());
        files::remove(prefix)?;
        if let Some(conda) = conda.filter(|_| mirror.is_none()) {
            match self.install_with(&conda, prefix).await {
                Ok(()) => return Ok(()),
                Err(error) => {
                    report::warn(format!("conda-forge did not give {self}, so trying the official release: {error:#}"))
                }
            }
            files::remove(prefix)?;
        }
        let official = match self {
            Self::Kubernetes(_) | Self::Node(_) => "https://dl.k8s.io/release",
            Self::Etcd => "https://github.com/etcd-io/etcd/releases/download",
            Self::Helm => "https://get.helm.sh",
        };
        let base = mirror.as_deref().unwrap_or(official).trim_end_matches('/');
        let bin = prefix.join("bin");
        fs_err::create_dir_all(&bin)?;
        match self {
            Self::Kubernetes(version) | Self::Node(version) => {
                download_kubernetes(base, version, self.programs(), &bin).await?
            }
            Self::Etcd => download_etcd(base, &bin).await?,
            Self::Helm => download_helm(base, &bin).await?,
        }
        let make_executable = |name| Ok(fs_err::set_permissions(bin.join(name), Permissions::from_mode(0o755))?);
        self.programs().iter().try_for_each(make_executable)
    }

    async fn install_with(self, conda: &Path, prefix: &Path) -> Result<()> {
        let packages = match self {
            Self::Kubernetes(version) => {
                ["server", "client"].map(|part| format!("kubernetes-{part}={}", version.without_prefix())).into()
            }
            Self::Node(version) => vec![format!("kubernetes-node={}", version.without_prefix())],
            Self::Etcd => vec!["etcd>=3.4".to_owned()],
            Self::Helm => vec!["kubernetes-helm=4".to_owned()],
        };
        let options =
            ["create", "--yes", "--override-channels", "--channel", "conda-forge", "--prefix"].map(str::to_owned);
        let arguments = [&options[..], &[prefix.display().to_string()], &packages].concat();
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

fn architecture() -> Result<&'static str> {
    let name = host_architecture();
    ensure!(["amd64", "arm64", "ppc64le", "s390x"].contains(&name), "there are no official releases for {name}");
    Ok(name)
}

async fn download_kubernetes(base: &str, version: &Version, programs: &[&str], bin: &Path) -> Result<()> {
    let downloader = Downloader::new(Connectivity::Online);
    for name in programs {
        report::pending(format!("downloading {name} {version}"));
        let url = format!("{base}/{version}/bin/linux/{}/{name}", architecture()?);
        let published = downloader.text(Get::plain(&format!("{url}.sha256"))).await?;
        let sha256 = published.split_whitespace().next().with_context(|| format!("{name}.sha256 is empty"))?;
        downloader.file(&url, sha256, &bin.join(name)).await?;
    }
    Ok(())
}

async fn download_etcd(base: &str, bin: &Path) -> Result<()> {
    report::pending(format!("downloading etcd {ETCD_VERSION}"));
    let (base, folder) = (format!("{base}/{ETCD_VERSION}"), format!("etcd-{ETCD_VERSION}-linux-{}", architecture()?));
    download_archived(&base, &format!("{folder}.tar.gz"), "SHA256SUMS", &Path::new(&folder).join("etcd"), bin).await
}

async fn download_helm(base: &str, bin: &Path) -> Result<()> {
    report::pending(format!("downloading helm {HELM_VERSION}"));
    let folder = format!("linux-{}", architecture()?);
    let name = format!("helm-{HELM_VERSION}-{folder}.tar.gz");
    download_archived(base, &name, &format!("{name}.sha256sum"), &Path::new(&folder).join("helm"), bin).await
}

/// Takes the program `wanted` out of the archive `name`, whose checksum the file `sums` lists.
async fn download_archived(base: &str, name: &str, sums: &str, wanted: &Path, bin: &Path) -> Result<()> {
    let downloader = Downloader::new(Connectivity::Online);
    let listed = downloader.text(Get::plain(&format!("{base}/{sums}"))).await?;
    let sha256 =
        listed.lines().find(|line| line.trim_end().ends_with(name)).and_then(|line| line.split_whitespace().next());
    let (archive, sha256) = (bin.join(name), sha256.with_context(|| format!("{sums} does not list {name}"))?);
    downloader.file(&format!("{base}/{name}"), sha256, &archive).await?;

    // One entry is copied to a path of our choosing, so no path in the archive is ever followed.
    let mut entries = tar::Archive::new(flate2::read::GzDecoder::new(fs_err::File::open(&archive)?));
    let entry = entries.entries()?.flatten().find(|entry| entry.path().is_ok_and(|path| path == wanted));
    let entry = entry.with_context(|| format!("{name} does not hold {}", wanted.display()))?;
    ensure!(
        entry.size() <= LARGEST_PROGRAM,
        "the program in {name} is larger than the limit of {} MiB",
        LARGEST_PROGRAM >> 20
    );
    let mut program = fs_err::File::create(bin.join(wanted.file_name().unwrap_or_default()))?;
    std::io::copy(&mut entry.take(LARGEST_PROGRAM), &mut program)?;
    program.sync_all()?;
    files::remove(&archive)
}
