//! Finds etcd, helm and the Kubernetes programs: in `KUBEBUILDER_ASSETS`, on PATH, or in the cache, which it fills.

mod fetch;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

pub use self::fetch::HostPackage;
use self::fetch::Package;
use super::Connectivity;
use crate::{files, process::Invocation, report, version::Version};

pub const DEFAULT_VERSION: Version = Version::new(1, 34, 3);
const API_SERVER: &str = "kube-apiserver";
const CONTROLLER_MANAGER: &str = "kube-controller-manager";
const SCHEDULER: &str = "kube-scheduler";
const NODE_PROGRAMS: [&str; 2] = ["kubelet", "kube-proxy"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Programs {
    pub version: Version,
    pub etcd: PathBuf,
    pub api_server: PathBuf,
    pub controller_manager: PathBuf,
    pub scheduler: PathBuf,
}

pub struct NodePrograms {
    pub kubelet: PathBuf,
    pub kube_proxy: PathBuf,
}

impl Programs {
    /// With no `wanted` version, whichever is at hand. `earlier` programs win while they exist: they wrote the data.
    pub async fn obtain(wanted: Option<&Version>, earlier: Option<&Self>, connectivity: Connectivity) -> Result<Self> {
        if let Some(earlier) = earlier
            && [&earlier.etcd, &earlier.controller_manager, &earlier.scheduler].iter().all(|path| path.is_file())
            && version_of(&earlier.api_server).await.as_ref() == Some(&earlier.version)
        {
            return Ok(earlier.clone());
        }
        let folders = search_folders();
        let wanted = earlier.map(|earlier| &earlier.version).or(wanted);
        let at_hand = find_version(&folders, API_SERVER, wanted).await;
        let version = at_hand.as_ref().map(|(version, _)| version).or(wanted).unwrap_or(&DEFAULT_VERSION).clone();
        let [api_server, controller_manager, scheduler] = match whole_set(&folders, at_hand).await {
            Some(set) => set,
            None => {
                let folder = cached(Package::Kubernetes(&version), connectivity).await?;
                [API_SERVER, CONTROLLER_MANAGER, SCHEDULER].map(|name| folder.join(name))
            }
        };
        let etcd = match find_all(&folders, "etcd").next() {
            Some(etcd) => etcd,
            None => cached(Package::Etcd, connectivity).await?.join("etcd"),
        };
        Ok(Self { version, etcd, api_server, controller_manager, scheduler })
    }

    /// Those of the same version that a node runs.
    pub async fn for_nodes(&self, connectivity: Connectivity) -> Result<NodePrograms> {
        let folders = Vec::from_iter(self.api_server.parent().map(Path::to_owned).into_iter().chain(search_folders()));
        let find = async |name| match find_version(&folders, name, Some(&self.version)).await {
            Some((_, program)) => anyhow::Ok(program),
            None => Ok(cached(Package::Node(&self.version), connectivity).await?.join(name)),
        };
        Ok(NodePrograms { kubelet: find(NODE_PROGRAMS[0]).await?, kube_proxy: find(NODE_PROGRAMS[1]).await? })
    }

    /// What restores a snapshot for this etcd. Before 3.5, that was etcdctl.
    pub async fn etcdutl(&self, connectivity: Connectivity) -> Result<PathBuf> {
        let folders =
            Vec::from_iter(self.etcd.canonicalize()?.parent().map(Path::to_owned).into_iter().chain(search_folders()));
        match folders.iter().flat_map(|it| ["etcdutl", "etcdctl"].map(|name| it.join(name))).find(|it| it.is_file()) {
            Some(program) => Ok(program),
            None => Ok(cached(Package::Etcdutl, connectivity).await?.join("etcdutl")),
        }
    }

    /// The kubectl that came with these programs, if one did.
    pub fn kubectl(&self) -> Option<PathBuf> {
        Some(self.api_server.with_file_name("kubectl")).filter(|kubectl| kubectl.is_file())
    }
}

pub struct Helm {
    pub program: PathBuf,
    /// Its major and minor numbers.
    pub series: (u64, u64),
}

impl Helm {
    pub(super) async fn obtain(connectivity: Connectivity) -> Result<Self> {
        let at_hand = find_all(&search_folders(), "helm").next();
        let program = match at_hand {
            Some(program) => program,
            None => cached(Package::Helm, connectivity).await?.join("helm"),
        };
        let printed = Invocation::new(&program, &["version", "--short"]).run(|line| report::debug(line)).await?;
        let version = String::from_utf8_lossy(&printed).trim().parse::<Version>();
        // A build from source may leave out the third number.
        let major = if printed.starts_with(b"v3") { 3 } else { 4 };
        Ok(Self { program, series: version.map_or((major, u64::MAX), |version| version.series()) })
    }
}

/// The folder with a package's programs for another host.
pub async fn for_host(
    package: HostPackage,
    version: &Version,
    architecture: &str,
    connectivity: Connectivity,
) -> Result<PathBuf> {
    cached(Package::Host(package, version, architecture), connectivity).await
}

fn search_folders() -> Vec<PathBuf> {
    let listed =
        |name| std::env::var_os(name).map(|list| std::env::split_paths(&list).collect::<Vec<_>>()).unwrap_or_default();
    let folders = listed("KUBEBUILDER_ASSETS").into_iter().chain(listed("PATH"));
    folders.filter_map(|folder| std::path::absolute(folder).ok()).collect()
}

fn find_all<'a>(folders: &'a [PathBuf], name: &'a str) -> impl Iterator<Item = PathBuf> + 'a {
    folders.iter().filter_map(move |folder| which::which(folder.join(name)).ok())
}

async fn find_version(folders: &[PathBuf], name: &str, wanted: Option<&Version>) -> Option<(Version, PathBuf)> {
    for program in find_all(folders, name) {
        if let Some(version) = version_of(&program).await.filter(|found| wanted.is_none_or(|wanted| wanted == found)) {
            return Some((version, program));
        }
    }
    None
}

/// The API server with its companions: those beside it, or else ones of the same version elsewhere.
async fn whole_set(folders: &[PathBuf], api_server: Option<(Version, PathBuf)>) -> Option<[PathBuf; 3]> {
    let (version, api_server) = api_server?;
    let companion = async |name| match which::which(api_server.with_file_name(name)) {
        Ok(beside) => Some(beside),
        Err(_) => Some(find_version(folders, name, Some(&version)).await?.1),
    };
    Some([api_server.clone(), companion(CONTROLLER_MANAGER).await?, companion(SCHEDULER).await?])
}

async fn version_of(program: &Path) -> Option<Version> {
    let printed = Invocation::new(program, &["--version"]).run(|line| report::debug(line)).await;
    let printed =
        printed.map_err(|error| report::debug(format!("passing over {}: {error:#}", program.display()))).ok()?;
    String::from_utf8_lossy(&printed).split_whitespace().find_map(|word| Some(word.parse::<Version>().ok()?.release()))
}

/// The cache folder that holds a package's programs. It appears whole or not at all.
async fn cached(package: Package<'_>, connectivity: Connectivity) -> Result<PathBuf> {
    let cache = super::cache::folder()?.join("programs");
    let home = cache.join(package.to_string());
    let is_whole = || package.programs().iter().all(|name| home.join("bin").join(name).is_file());
    if !is_whole() {
        anyhow::ensure!(
            connectivity == Connectivity::Online,
            "{package} is neither on PATH nor in the cache, and --offline forbids getting it"
        );
        fs_err::create_dir_all(&cache)?;
        let _lock = loop {
            match files::try_lock(&cache)? {
                Some(lock) => break lock,
                None => report::pending("another ctl is filling the cache"),
            }
            tokio::time::sleep(Duration::from_millis(200)).await;
        };
        if !is_whole() {
            let staging = cache.join("staging");
            let fetched = package.fetch(&staging).await;
            let fetched =
                fetched.and_then(|()| files::remove(&home)).and_then(|()| Ok(fs_err::rename(&staging, &home)?));
            files::remove(&staging)?;
            let (mirror, _) = package.source();
            let place = match package {
                Package::Host(..) => format!("in {}", home.join("bin").display()),
                _ => "on PATH or in KUBEBUILDER_ASSETS".into(),
            };
            fetched.with_context(|| format!("cannot get {package}; put its programs {place}, or set {mirror}"))?;
        }
    }
    Ok(home.join("bin"))
}
