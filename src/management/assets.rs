//! The asset directory (`--dir`). It may also hold the user's own files, which are never touched.

use std::{
    cell::{OnceCell, RefCell},
    collections::BTreeSet,
    fs::File,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    exit::{Exit, OrExit},
    files,
    management::{PlaneKind, background::BackgroundPlane},
    manifest::ObjectId,
    platforms,
    report::{self, Event},
    repository::programs::Programs,
    version::Version,
};

const FORMAT_VERSION: u64 = 1;
pub(super) const METADATA: &str = "metadata.json";
const KUBECONFIG: &str = "auth/kubeconfig";
/// They keep the kubeconfig out of git, whatever the user's own `.gitignore` says.
const AUTH_IGNORE_FILE: &str = "auth/.gitignore";
const AUTH_IGNORED: &str = "/.gitignore\n/kubeconfig\n";
const PLANE: &str = "plane";
/// In the plane's folder, what its etcd is to start with.
pub(super) const SEED: &str = "etcd-seed.tar.gz";
/// In the plane's folder, which providers it runs.
pub(super) const PROVIDERS: &str = "providers.json";
const LOCAL: &str = "local";
/// All that `ctl` writes. The user's own files may lie in `manifests/` too, and ours start with their kind.
const IGNORED: &str =
    "/auth/\n/plane/\n/local/\n/ctl.log\n/metadata.json\n/gather.tar.gz\n/manifests/[A-Z]*-*-*.yaml\n";
/// What the first release wrote in its place.
const IGNORED_ONCE: &str = "/auth/\n/plane/\n/local/\n/ctl.log\n";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Metadata {
    format_version: u64,
    pub name: String,
    pub namespace: String,
    pub platform: String,
    pub management: PlaneIdentity,
    /// Where `destroy --dir` finds its hooks.
    pub install_config: Option<PathBuf>,
    /// What the embedded plane and a local cluster run.
    pub programs: Option<Programs>,
    /// The release whose template the objects came from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub template_version: Option<Version>,
    /// The URL of the remote state that the directory is a working copy of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
    /// The newest version of that state which the directory has seen. The state itself does not hold this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state_version: Option<u64>,
    /// Set while neither plane can be trusted to have all of the cluster's objects.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pivot: Option<Pivot>,
    /// Whether a `destroy` has moved it out of itself, to the embedded plane.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_left_itself: bool,
    /// The objects that have a file in `manifests/`.
    pub saved: BTreeSet<ObjectId>,
    /// Lets a second `destroy` succeed without looking for the name on some other plane.
    pub destroyed: bool,
    /// Whether the cluster's files are gone too. Whatever the directory holds from then on is not ours.
    cleared: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Pivot {
    IntoItself,
    /// To the embedded plane, from the cluster with this identity.
    OutOfItself(PlaneIdentity),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct PlaneIdentity {
    pub kind: PlaneKind,
    pub server: Option<String>,
    pub uid: Option<String>,
    /// The name of an isolated plane.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plane: Option<String>,
    /// Whether it is the cluster itself.
    #[serde(default, rename = "self", skip_serializing_if = "std::ops::Not::not")]
    pub is_self: bool,
}

impl PlaneIdentity {
    pub fn is(&self, other: &Self) -> bool {
        self.uid.as_ref().zip(other.uid.as_ref()).map_or(self.server == other.server, |(own, its)| own == its)
    }
}

impl Metadata {
    pub fn new(cluster: &ObjectId, platform: &str, management: PlaneIdentity) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            name: cluster.name.clone(),
            namespace: cluster.namespace.clone(),
            platform: platform.into(),
            management,
            install_config: None,
            programs: None,
            template_version: None,
            state: None,
            state_version: None,
            pivot: None,
            has_left_itself: false,
            saved: BTreeSet::new(),
            destroyed: false,
            cleared: false,
        }
    }

    /// Whether a `destroy` is moving the cluster out of itself, or has done so.
    pub fn is_leaving_itself(&self) -> bool {
        self.has_left_itself || matches!(self.pivot, Some(Pivot::OutOfItself(_)))
    }

    pub fn parse(text: &str) -> Result<Self> {
        files::parse_stored(text, FORMAT_VERSION)
    }

    pub fn to_json(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }
}

pub struct Assets {
    /// As the user wrote it, for messages.
    pub shown: PathBuf,
    pub root: PathBuf,
    metadata: RefCell<Option<Metadata>>,
    lock: OnceCell<File>,
}

impl Assets {
    pub fn default_path(cluster: &str) -> PathBuf {
        Path::new("clusters").join(cluster)
    }

    /// Each directory in a folder, or why it cannot be read.
    pub fn all_in(folder: &Path) -> Vec<Result<Self>> {
        let paths: std::io::Result<Vec<PathBuf>> =
            std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        match paths {
            Ok(paths) => paths.iter().filter(|it| it.is_dir()).map(|it| Self::inspect(it)).collect(),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
            Err(error) => vec![Err(anyhow::anyhow!("cannot list {}: {error}", folder.display()))],
        }
    }

    /// Those whose clusters have not been destroyed. It warns of any that it cannot read.
    pub fn undestroyed_in(folder: &Path) -> Vec<(Self, Metadata)> {
        let all = Self::all_in(folder).into_iter();
        let all = all.filter_map(|assets| assets.map_err(|error| report::warn(format!("{error:#}"))).ok());

        all.filter_map(|assets| assets.metadata_unless_destroyed().map(|metadata| (assets, metadata))).collect()
    }

    /// Reads the directory, which need not exist, and writes nothing.
    pub fn inspect(path: &Path) -> Result<Self> {
        let root = resolve(&std::path::absolute(path)?);
        let metadata = read_metadata(&root).or_exit(Exit::Invalid)?;
        Ok(Self { shown: path.into(), root, metadata: metadata.into(), lock: OnceCell::new() })
    }

    pub fn metadata(&self) -> Option<Metadata> {
        self.metadata.borrow().clone()
    }

    /// The metadata of a cluster that has not been destroyed.
    pub fn metadata_unless_destroyed(&self) -> Option<Metadata> {
        self.metadata().filter(|metadata| !metadata.destroyed)
    }

    pub fn is_locked(&self) -> bool {
        self.lock.get().is_some()
    }

    pub fn kubeconfig(&self) -> PathBuf {
        self.root.join(KUBECONFIG)
    }

    pub fn save_kubeconfig(&self, content: impl AsRef<[u8]>) -> Result<()> {
        let ignore = self.root.join(AUTH_IGNORE_FILE);
        if !ignore.exists() {
            files::write_private(&ignore, AUTH_IGNORED)?;
        }
        files::write_private(&self.kubeconfig(), content)
    }

    pub fn shown_kubeconfig(&self) -> PathBuf {
        self.shown.join(KUBECONFIG)
    }

    pub fn plane(&self) -> PathBuf {
        self.root.join(PLANE)
    }

    pub fn local(&self) -> PathBuf {
        self.root.join(LOCAL)
    }

    pub fn manifest(&self, id: &ObjectId) -> PathBuf {
        self.root.join("manifests").join(format!("{}-{}-{}.yaml", id.kind, id.namespace, id.name).replace('/', "_"))
    }

    /// Refuses a directory in which we would overwrite or delete something that is not ours.
    pub fn check_is_usable(&self) -> Result<()> {
        let foreign = [KUBECONFIG, PLANE, LOCAL].into_iter().find(|name| self.root.join(name).exists());
        let problem = match foreign {
            _ if self.root.is_file() => "is a file".into(),
            Some(name) if self.metadata().is_none_or(|metadata| metadata.cleared) => {
                format!("holds {name}, which ctl did not make")
            }
            _ => return Ok(()),
        };
        Err(Exit::Invalid.error(format!("{} {problem}; choose another --dir", self.shown.display())))
    }

    fn busy(&self) -> anyhow::Error {
        Exit::Locked.error(format!("another ctl is using {}; wait for it to end", self.shown.display()))
    }

    /// Keeps other runs out until the result is dropped, and writes nothing.
    pub fn try_lock(&self) -> Result<File> {
        files::try_lock(&self.root)?.ok_or_else(|| self.busy())
    }

    /// Takes the directory for this run, creating it if need be, and starts the log in it.
    pub fn lock(&self) -> Result<()> {
        if self.is_locked() {
            return Ok(());
        }
        let is_ours = fs_err::read_dir(&self.root).map_or(true, |mut entries| entries.next().is_none());
        if is_ours {
            fs_err::create_dir_all(&self.root)?;
            files::create_private_dir(&self.root)?;
        }
        let lock = self.try_lock()?;
        if read_metadata(&self.root)? != self.metadata() {
            return Err(self.busy());
        }
        let ignore = self.root.join(".gitignore");
        let present = ignore.exists().then(|| files::read_text(&ignore)).transpose()?;
        if present.as_ref().is_none_or(|text| text == IGNORED_ONCE) {
            files::write_private(&ignore, if is_ours { "*\n".into() } else { format!("/.gitignore\n{IGNORED}") })?;
        }
        // Only now, so that a run that could not write that file saves no key beside it.
        self.lock.get_or_init(|| lock);
        report::emit(Event::LogTo(&self.root.join("ctl.log")));
        Ok(())
    }

    /// Locks the directory for a cluster, and notes which one and where its plane is.
    pub async fn claim(&self, wanted: &Metadata) -> Result<()> {
        self.check_is_usable()?;
        self.lock()?;
        self.remove_abandoned_plane().await?;
        let Some(earlier) = self.metadata_unless_destroyed() else {
            self.clear().await?;
            return self.store(wanted.clone());
        };
        let install_config = wanted.install_config.clone().or(earlier.install_config.clone());
        self.store(Metadata {
            management: wanted.management.clone(),
            programs: wanted.programs.clone(),
            install_config,

            ..earlier
        })
    }

    pub fn store(&self, metadata: Metadata) -> Result<()> {
        files::write_private(&self.root.join(METADATA), metadata.to_json()?)?;
        self.metadata.replace(Some(metadata));
        Ok(())
    }

    /// Removes the embedded plane that a cluster has been moved off.
    pub async fn remove_abandoned_plane(&self) -> Result<()> {
        let has_moved = self.metadata().is_some_and(|metadata| metadata.management.kind == PlaneKind::Cluster);
        if has_moved && self.plane().join(PROVIDERS).exists() {
            BackgroundPlane::of(&self.plane()).stop().await?;
            // The data first, so that what a kill leaves is still known to be a plane.
            files::remove(&self.plane().join("etcd"))?;
            files::remove(&self.plane().join(SEED))?;
            files::remove(&self.plane())?;
        }
        Ok(())
    }

    /// Removes all that belonged to the cluster, its processes included. The log and a mark in the metadata stay.
    pub async fn clear(&self) -> Result<bool> {
        let Some(metadata) = self.metadata().filter(|metadata| !metadata.cleared) else {
            return crate::process::Detached::stop_under(&self.local()).await;
        };
        // Marked first: whichever run comes next finishes the clearing.
        self.store(Metadata { destroyed: true, ..metadata.clone() })?;
        let stopped = platforms::named(&metadata.platform).remove(&self.local()).await?;
        BackgroundPlane::of(&self.plane()).stop().await?;
        let plane = (metadata.management.kind == PlaneKind::Embedded).then(|| self.plane());
        let saved = metadata.saved.iter().map(|id| self.manifest(id));
        saved.chain(plane).chain([self.kubeconfig()]).try_for_each(|path| files::remove(&path))?;
        let ignore = self.root.join(AUTH_IGNORE_FILE);
        if std::fs::read(&ignore).is_ok_and(|content| content == AUTH_IGNORED.as_bytes()) {
            files::remove(&ignore)?;
        }
        // These fail, as they should, where the user keeps files of their own.
        let _ = ["auth", "manifests"].map(|name| std::fs::remove_dir(self.root.join(name)));
        self.store(Metadata { destroyed: true, cleared: true, saved: BTreeSet::new(), programs: None, ..metadata })?;
        Ok(stopped)
    }
}

fn read_metadata(root: &Path) -> Result<Option<Metadata>> {
    files::read_stored(&root.join(METADATA), FORMAT_VERSION)
}

/// Follows links as far as the path exists, so that one directory has one name.
fn resolve(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match path.parent().zip(path.file_name()) {
        Some((parent, name)) => resolve(parent).join(name),
        None => path.into(),
    })
}

#[cfg(test)]
#[test]
fn the_released_format_opens_whole() {
    files::assert_opens_whole::<Metadata>("metadata.json", FORMAT_VERSION);
}
