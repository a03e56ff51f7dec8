//! Gets a package's programs from conda-forge or from the official releases.

use std::{fs::Permissions, io::Read, os::unix::fs::PermissionsExt, path::Path};

use anyhow::{Context, Result, ensure};

use super::Package;
use crate::{
    config::bundle::PackageName,
    files,
    process::{Invocation, Stdout, os},
    report::{self, Event},
    repository::{
        download::{Connectivity, Downloader, Get},
        image::host_architecture,
    },
};

const LARGEST_PROGRAM: u64 = 1 << 30;

impl Package {
    fn in_conda(&self) -> Option<Vec<String>> {
        let of_kubernetes = |part: &str| format!("kubernetes-{part}={}", self.version.without_prefix());
        match self.name {
            _ if self.architecture.is_some() => None,
            PackageName::Kubernetes => Some(["server", "client"].map(of_kubernetes).into()),
            PackageName::KubernetesNode => Some(vec![of_kubernetes("node")]),
            PackageName::Kubectl => Some(vec![of_kubernetes("client")]),
            PackageName::Etcd => Some(vec!["etcd>=3.4".to_owned()]),
            PackageName::Helm => Some(vec!["kubernetes-helm=4".to_owned()]),
            _ => None,
        }
    }

    /// Leaves the programs in `prefix/bin`. A mirror is a choice that the user made, so it comes before conda.
    pub async fn fetch(&self, prefix: &Path) -> Result<()> {
        let (_, official) = self.name.source();
        let mirror = self.name.mirror();
        let conda = ["micromamba", "conda"].into_iter().find_map(|name| which::which(name).ok());
        files::remove(prefix)?;
        if mirror.is_none()
            && let Some((conda, packages)) = conda.zip(self.in_conda())
        {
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
        self.name.programs().iter().try_for_each(make_executable)
    }

    async fn download(&self, base: &str, bin: &Path) -> Result<()> {
        let (system, architecture) = match &self.architecture {
            Some(architecture) => ("linux", architecture.as_str()),
            None => (os::NAME, own_architecture()?),
        };
        if system != "linux" && ![PackageName::Helm, PackageName::Kubectl].contains(&self.name) {
            os::ensure_linux(&format!("the official release of {}", self.name), "install or build it yourself")?;
        }
        let version = &self.version;
        let number = self.version.without_prefix();
        let (folder, name, sums) = match self.name {
            PackageName::Kubernetes | PackageName::KubernetesNode | PackageName::Kubectl | PackageName::Kubeadm => {
                let folder = format!("{base}/{version}/bin/{system}/{architecture}");
                for name in self.name.programs() {
                    download_checked(&folder, name, &format!("{name}.sha256"), &bin.join(name)).await?;
                }
                return Ok(());
            }
            PackageName::Runc => {
                let folder = format!("{base}/{version}");
                let name = format!("runc.{architecture}");
                return download_checked(&folder, &name, "runc.sha256sum", &bin.join("runc")).await;
            }
            PackageName::Etcd | PackageName::Etcdutl => (
                format!("{base}/{version}"),
                format!("etcd-{version}-linux-{architecture}.tar.gz"),
                "SHA256SUMS".into(),
            ),
            PackageName::Helm => {
                let name = format!("helm-{version}-{system}-{architecture}.tar.gz");
                (base.into(), name.clone(), name + ".sha256sum")
            }
            PackageName::Containerd => {
                let name = format!("containerd-static-{number}-linux-{architecture}.tar.gz");
                (format!("{base}/{version}"), name.clone(), name + ".sha256sum")
            }
            PackageName::CniPlugins => {
                let name = format!("cni-plugins-linux-{architecture}-{version}.tgz");
                (format!("{base}/{version}"), name.clone(), name + ".sha256")
            }
        };
        let archive = bin.join(&name);
        download_checked(&folder, &name, &sums, &archive).await?;
        extract(&archive, self.name.programs(), bin).context(name)?;
        files::remove(&archive)
    }

    async fn install_with(&self, conda: &Path, packages: &[String], prefix: &Path) -> Result<()> {
        let options =
            ["create", "--yes", "--override-channels", "--channel", "conda-forge", "--prefix"].map(str::to_owned);
        let arguments = [&options[..], &[prefix.display().to_string()], packages].concat();
        report::pending(format!("getting {self} from conda-forge"));
        report::emit(Event::Transfer { name: &self.to_string(), bytes: 0, total: None });
        let invocation = Invocation { stdout: Stdout::Show, ..Invocation::new(conda, &arguments) };
        let outcome = invocation.run(|line| report::debug(line)).await;
        report::emit(Event::TransferEnded);
        outcome?;
        self.name.programs().iter().try_for_each(|name| {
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

    let packed = |folder: &str, package: PackageName| {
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
        ("v2.3.4/containerd-static-2.3.4-linux-arm64.tar.gz", "$.sha256sum", packed("bin", PackageName::Containerd)),
        ("v1.9.1/cni-plugins-linux-arm64-v1.9.1.tgz", "$.sha256", packed(".", PackageName::CniPlugins)),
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
            let mut reader = BufReader::new(&mut stream);
            let mut head = String::new();
            while !head.ends_with("\r\n\r\n") && reader.read_line(&mut head).await.unwrap() > 0 {}
            let body = &served[head.split(' ').nth(1).unwrap()];
            let head = format!("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
            stream.write_all(&[head.as_bytes(), body].concat()).await.unwrap();
        }
    });

    let bin = tempfile::tempdir().unwrap();
    let version = super::DEFAULT_VERSION;
    let tampered = Package::new(PackageName::Runc, &version).built_for("amd64").download(&base, bin.path()).await;
    assert!(format!("{:#}", tampered.unwrap_err()).contains("not the published"));
    for package in [PackageName::Containerd, PackageName::Runc, PackageName::CniPlugins] {
        Package::new(package, &version).built_for("arm64").download(&base, bin.path()).await.unwrap();
        package.programs().iter().for_each(|name| assert_eq!(files::read_text(&bin.path().join(name)).unwrap(), *name));
    }
}
