//! Finds etcd, helm and the Kubernetes programs: in a bundle, in `KUBEBUILDER_ASSETS`, on PATH, or in the cache.

mod fetch;
mod helm;
mod package;
mod sources;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Mutex,
};

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use self::{
    helm::Helm,
    package::{OF_A_HOST, Package},
    sources::{ProgramSources, place_of},
};
pub use crate::config::bundle::PackageName;
use crate::{process::Invocation, report, report::locked, version::Version};

pub const DEFAULT_VERSION: Version = Version::new(1, 34, 3);
const API_SERVER: &str = "kube-apiserver";
const CONTROLLER_MANAGER: &str = "kube-controller-manager";
const SCHEDULER: &str = "kube-scheduler";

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
    pub async fn obtain(wanted: Option<&Version>, earlier: Option<&Self>, sources: &ProgramSources) -> Result<Self> {
        if let Some(earlier) = earlier
            && [&earlier.etcd, &earlier.controller_manager, &earlier.scheduler].iter().all(|path| path.is_file())
            && version_of(&earlier.api_server).await.as_ref() == Some(&earlier.version)
        {
            return Ok(earlier.clone());
        }
        let folders = search_folders();
        let wanted = earlier.map(|earlier| &earlier.version).or(wanted);
        let pinned = sources.pinned_version(PackageName::Kubernetes, wanted);
        let at_hand = if pinned.is_some() { None } else { find_version(&folders, API_SERVER, wanted).await };
        let version = at_hand.as_ref().map(|(version, _)| version).or(pinned).or(wanted);
        let version = version.unwrap_or(&DEFAULT_VERSION).clone();
        let [api_server, controller_manager, scheduler] = match whole_set(&folders, at_hand).await {
            Some(set) => set,
            None => {
                let folder = sources.folder(&Package::new(PackageName::Kubernetes, &version)).await?;
                [API_SERVER, CONTROLLER_MANAGER, SCHEDULER].map(|name| folder.join(name))
            }
        };
        let etcd = sources.program(PackageName::Etcd).await?;
        Ok(Self { version, etcd, api_server, controller_manager, scheduler })
    }

    /// Those of the same version that a node runs.
    pub async fn for_nodes(&self, sources: &ProgramSources) -> Result<NodePrograms> {
        let folders = Vec::from_iter(self.api_server.parent().map(Path::to_owned).into_iter().chain(search_folders()));
        let package = Package::new(PackageName::KubernetesNode, &self.version);
        let is_pinned = sources.pinned_version(package.name, Some(&self.version)).is_some();
        let find = async |name| match find_version(&folders, name, Some(&self.version)).await {
            Some((_, program)) if !is_pinned => anyhow::Ok(program),
            _ => Ok(sources.folder(&package).await?.join(name)),
        };
        Ok(NodePrograms { kubelet: find("kubelet").await?, kube_proxy: find("kube-proxy").await? })
    }

    /// What restores a snapshot for this etcd. Before 3.5, that was etcdctl.
    pub async fn etcdutl(&self, sources: &ProgramSources) -> Result<PathBuf> {
        let folders =
            Vec::from_iter(self.etcd.canonicalize()?.parent().map(Path::to_owned).into_iter().chain(search_folders()));
        match folders.iter().flat_map(|it| ["etcdutl", "etcdctl"].map(|name| it.join(name))).find(|it| it.is_file()) {
            Some(program) => Ok(program),
            None => sources.program(PackageName::Etcdutl).await,
        }
    }

    /// The kubectl that came with these programs, if one did.
    pub fn kubectl(&self) -> Option<PathBuf> {
        Some(self.api_server.with_file_name("kubectl")).filter(|kubectl| kubectl.is_file())
    }
}

/// The user's own program of a minor version. Nothing is downloaded.
pub async fn of_series(name: &str, series: (u64, u64)) -> Option<PathBuf> {
    static VERSIONS: Mutex<BTreeMap<PathBuf, Option<Version>>> = Mutex::new(BTreeMap::new());
    for program in Vec::from_iter(find_all(&search_folders(), name)) {
        if !locked(&VERSIONS).contains_key(&program) {
            let version = version_of(&program).await;
            locked(&VERSIONS).insert(program.clone(), version);
        }
        if locked(&VERSIONS)[&program].as_ref().is_some_and(|version| version.series() == series) {
            return Some(program);
        }
    }
    None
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
    let arguments: &[&str] = if program.ends_with("kubeadm") { &["version", "--output=short"] } else { &["--version"] };
    let printed = Invocation::new(program, arguments).run(|line| report::debug(line)).await;
    let printed =
        printed.map_err(|error| report::debug(format!("passing over {}: {error:#}", program.display()))).ok()?;
    String::from_utf8_lossy(&printed).split_whitespace().find_map(|word| Some(word.parse::<Version>().ok()?.release()))
}
