//! Between an asset directory and the entries of remote state: `files/PATH`, and `etcd/KEY` for the embedded plane.

use std::path::Path;

use anyhow::{Context, Result};
use futures::{StreamExt, TryStreamExt, stream};

use crate::{
    config::install::state::BucketUrl,
    etcd::Etcd,
    exit::Exit,
    files,
    management::{
        EmbeddedProviders,
        assets::{self, Assets, Metadata},
        background::BackgroundPlane,
    },
    storage::archive::{self, Entries},
};

pub const FILES: &str = "files/";
pub const KEYS: &str = "etcd/";
/// In the plane's folder, what its etcd is to start with.
pub const SEED: &str = "etcd-seed.tar.gz";
const AT_ONCE: usize = 32;

pub fn metadata_in(entries: &Entries) -> Result<Metadata> {
    let content = entries.get(&format!("{FILES}{}", assets::METADATA)).context("the state has no metadata")?;
    Metadata::parse(&files::decode(content)?).context("cannot use the state's metadata")
}

/// Neither logs, nor the keys that the plane makes anew at each start.
pub fn read_files(assets: &Assets) -> Result<Entries> {
    let mut paths = vec![assets.root.join(assets::METADATA)];
    if let Some(metadata) = assets.living() {
        paths.push(assets.kubeconfig());
        paths.extend(metadata.saved.iter().map(|id| assets.manifest(id)));
        paths.extend(EmbeddedProviders::files(&assets.plane())?);
    }
    let mut entries = Entries::new();
    for path in paths.iter().filter(|path| path.exists()) {
        let name = format!("{FILES}{}", path.strip_prefix(&assets.root)?.display());
        entries.insert(name, files::read_bytes(path)?.into());
    }
    Ok(entries)
}

/// Makes a directory the working copy of the state. What an earlier copy has beyond that, nothing has acted on.
pub async fn check_out(entries: &Entries, url: &BucketUrl, assets: &Assets) -> Result<()> {
    let (mut metadata, earlier) = (metadata_in(entries)?, assets.living());
    match &earlier {
        Some(earlier) if earlier.state.is_none() && metadata.destroyed => return Ok(()),
        Some(earlier) if earlier.state.is_none() => {
            let (dir, name) = (assets.shown.display(), &metadata.name);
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
    let ours = earlier.map(|earlier| earlier.saved).unwrap_or_default();
    ours.iter().try_for_each(|id| files::remove(&assets.manifest(id)))?;
    metadata.saved.retain(|id| !assets.manifest(id).exists());
    metadata.state = Some(url.to_string());
    // First, so that what a kill leaves is known as a copy.
    assets.store(metadata.clone())?;

    let stale = [assets.kubeconfig(), assets.plane().join("etcd"), assets.plane().join(SEED)];
    stale.into_iter().chain(EmbeddedProviders::files(&assets.plane())?).try_for_each(|path| files::remove(&path))?;
    for (name, content) in entries {
        let Some(name) = name.strip_prefix(FILES).filter(|name| !name.split('/').any(|part| part == "..")) else {
            continue;
        };
        let path = assets.root.join(name);
        let is_manifest = metadata.saved.iter().any(|id| assets.manifest(id) == path);
        if is_manifest || path == assets.kubeconfig() || path.starts_with(assets.plane()) {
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

/// Fills an empty etcd.
pub async fn load_seed(seed: &Path, etcd: &Etcd) -> Result<()> {
    let entries = archive::unpack(&fs_err::read(seed)?).with_context(|| format!("cannot use {}", seed.display()))?;
    let writes = entries.into_iter().map(|(name, value)| etcd.put(name.replacen(KEYS, "/", 1), value));
    stream::iter(writes).buffer_unordered(AT_ONCE).try_collect::<()>().await?;
    files::remove(seed)
}
