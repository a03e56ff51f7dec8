//! Between an asset directory and the entries of remote state: `files/PATH`, and `etcd/KEY` for the embedded plane.

use std::{fs::File, path::Path};

use anyhow::{Context, Result};
use futures::{StreamExt, TryStreamExt, stream};

use super::versions::Version;
use crate::{
    config::install::state::BucketUrl,
    etcd::Etcd,
    exit::Exit,
    files,
    k8s::StoredValues,
    management::{
        EmbeddedProviders, PlaneKind,
        assets::{self, Assets, Metadata, SEED},
        background::BackgroundPlane,
    },
    storage::archive::{self, Entries},
};

pub const FILES: &str = "files/";
pub const KEYS: &str = "etcd/";
const AT_ONCE: usize = 32;

pub fn metadata_in(entries: &Entries) -> Result<Metadata> {
    let content = entries.get(&format!("{FILES}{}", assets::METADATA)).context("the state has no metadata")?;
    Metadata::parse(&files::decode(content)?).context("cannot use the state's metadata")
}

/// Neither logs, nor the keys that the plane makes anew at each start.
pub fn read_files(assets: &Assets) -> Result<Entries> {
    let mut paths = Vec::new();
    if let Some(metadata) = assets.metadata_unless_destroyed() {
        paths.push(assets.kubeconfig());
        paths.extend(metadata.saved.iter().map(|id| assets.manifest(id)));
        paths.extend(EmbeddedProviders::files(&assets.plane())?);
    }
    let mut metadata = assets.metadata().context("the directory has no metadata")?;
    metadata.state_version = None;
    let mut entries = Entries::from([(format!("{FILES}{}", assets::METADATA), metadata.to_json()?.into())]);
    for path in paths.iter().filter(|path| path.exists()) {
        let name = format!("{FILES}{}", path.strip_prefix(&assets.root)?.display());
        entries.insert(name, files::read_bytes(path)?.into());
    }
    Ok(entries)
}

/// Makes a directory the working copy of the state. What an earlier copy has beyond that, nothing has acted on.
pub async fn check_out(version: &Version, url: &BucketUrl, assets: &Assets) -> Result<()> {
    let entries = &version.entries;
    let mut metadata = metadata_in(entries)?;
    let earlier = assets.metadata_unless_destroyed();
    match &earlier {
        Some(earlier) if earlier.state.is_none() && metadata.destroyed => return Ok(()),
        Some(earlier) if earlier.state.is_none() => {
            let dir = assets.shown.display();
            let name = &metadata.name;
            return Err(Exit::Invalid.error(format!(
                "{url} holds cluster {name}, and {dir} one that did not come from there; choose another --dir or prefix"
            )));
        }
        _ => assets.check_is_usable()?,
    }
    assets.lock()?;
    if earlier.is_none() || metadata.destroyed {
        assets.clear().await?;
    }
    BackgroundPlane::of(&assets.plane()).stop().await?;
    let was_embedded = earlier.as_ref().is_some_and(|earlier| earlier.management.kind == PlaneKind::Embedded);
    if was_embedded && metadata.management.kind != PlaneKind::Embedded {
        files::remove(&assets.plane())?;
    }
    let ours = earlier.map(|earlier| earlier.saved).unwrap_or_default();
    ours.iter().try_for_each(|id| files::remove(&assets.manifest(id)))?;
    metadata.saved.retain(|id| !assets.manifest(id).exists());
    metadata.state = Some(url.to_string());
    metadata.state_version = Some(version.number);
    // First, so that what a kill leaves is known as a copy.
    assets.store(metadata.clone())?;

    files::remove(&assets.kubeconfig())?;
    clear_plane(assets)?;
    if !metadata.destroyed && metadata.management.kind == PlaneKind::Embedded {
        files::create_ignored_dir(&assets.plane())?;
    }
    for (name, content) in entries {
        let Some(name) = name.strip_prefix(FILES).filter(|name| !name.split('/').any(|part| part == "..")) else {
            continue;
        };
        let path = assets.root.join(name);
        let is_manifest = metadata.saved.iter().any(|id| assets.manifest(id) == path);
        if path == assets.kubeconfig() {
            assets.save_kubeconfig(content)?;
        } else if is_manifest || path.starts_with(assets.plane()) {
            files::write_private(&path, content)?;
        }
    }
    let mut keys = entries.clone();
    keys.retain(|name, _| name.starts_with(KEYS));
    if !keys.is_empty() {
        files::write_private(&assets.plane().join(SEED), archive::pack(&keys)?)?;
    }
    Ok(())
}

/// Removes the embedded plane's data, keys and credentials. Its logs stay, for `gather`.
fn clear_plane(assets: &Assets) -> Result<()> {
    if !assets.plane().exists() {
        return Ok(());
    }
    for entry in fs_err::read_dir(assets.plane())? {
        let entry = entry?;
        let name = entry.file_name();
        if ![".log", ".log.1", ".gitignore"].iter().any(|end| name.as_encoded_bytes().ends_with(end.as_bytes())) {
            files::remove(&entry.path())?;
        }
    }
    Ok(())
}

/// Keeps [`put_away`] from a plane that is checked out, until the result is dropped. A run locks the directory only later.
pub fn keep_plane(assets: &Assets) -> Result<Option<File>> {
    if assets.plane().exists() { files::try_lock(&assets.plane()) } else { Ok(None) }
}

/// Leaves a working copy with no secret but its kubeconfig, and notes the `version` in the bucket that stands for it.
pub fn put_away(assets: &Assets, version: u64) -> Result<()> {
    let Some(mut metadata) = assets.metadata_unless_destroyed().filter(|metadata| metadata.state.is_some()) else {
        return Ok(());
    };
    // Another run that has the directory will do it in its turn.
    let lock = files::try_lock(&assets.root)?;
    if lock.is_none() && !assets.is_locked() {
        return Ok(());
    }
    if assets.plane().exists() && keep_plane(assets)?.is_none() {
        return Ok(());
    }
    if metadata.state_version < Some(version) {
        metadata.state_version = Some(version);
        assets.store(metadata)?;
    }
    clear_plane(assets)
}

pub fn read_seed(seed: &Path) -> Result<StoredValues> {
    let entries = archive::unpack(&fs_err::read(seed)?).with_context(|| format!("cannot use {}", seed.display()))?;
    Ok(entries.into_iter().map(|(name, value)| (name.replacen(KEYS, "/", 1), value)).collect())
}

/// Fills an empty etcd.
pub async fn load_seed(seed: &Path, etcd: &Etcd) -> Result<()> {
    let writes = read_seed(seed)?.into_iter().map(|(key, value)| etcd.put(key, value));
    stream::iter(writes).buffer_unordered(AT_ONCE).try_collect::<()>().await?;
    files::remove(seed)
}
