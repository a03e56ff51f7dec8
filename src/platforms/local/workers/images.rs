//! Image archives: making one from this host's programs, and loading them into a node.

use std::{
    collections::BTreeMap,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde_json::json;

use super::host;
use crate::{files, repository::image::host_architecture, tarball::Tarball};

/// Writes an archive whose image has each file at the given path, with the libraries that it needs.
pub async fn assemble(names: &[&str], contents: &[(&Path, &str)], entry_point: &[&str], archive: &Path) -> Result<()> {
    let mut files: BTreeMap<String, PathBuf> =
        contents.iter().map(|(source, path)| ((*path).to_owned(), source.to_path_buf())).collect();
    // The shell's too: some programs need the loader although `ldd` calls them static.
    for program in contents.iter().map(|(source, _)| *source).chain([Path::new("/bin/sh")]) {
        let listed = host::run("ldd", &[&program.to_string_lossy()]).await.unwrap_or_default();
        let libraries = listed.split_whitespace().filter(|word| word.starts_with('/'));
        files.extend(libraries.map(|library| (library.to_owned(), library.into())));
    }
    let mut layer = Tarball::new(Vec::new(), 0o755);
    for (path, source) in &files {
        layer.add(path.trim_start_matches('/'), &fs_err::read(source)?)?;
    }
    let layer = layer.finish()?;
    let settings = json!({
        "architecture": host_architecture(),
        "os": "linux",
        "config": {"Entrypoint": entry_point, "Env": ["PATH=/usr/local/bin:/usr/sbin:/usr/bin:/bin"]},
        "rootfs": {"type": "layers", "diff_ids": [format!("sha256:{}", files::sha256(&layer))]},
    });
    let mut image = Tarball::new(Vec::new(), 0o755);
    let manifest = json!([{"Config": "config.json", "RepoTags": names, "Layers": ["layer.tar"]}]);
    image.add("manifest.json", manifest.to_string().as_bytes())?;
    image.add("config.json", settings.to_string().as_bytes())?;
    image.add("layer.tar", &layer)?;
    files::write_private(archive, image.finish()?)
}

/// Changes when an archive does.
pub fn revision(archives: &[PathBuf]) -> Result<String> {
    let state = |path: &PathBuf| {
        fs_err::metadata(path)
            .map(|found| format!("{} {} {}.{}\n", path.display(), found.len(), found.mtime(), found.mtime_nsec()))
    };
    Ok(files::sha256(archives.iter().map(state).collect::<Result<String, _>>()?)[..16].into())
}

/// `root` is the node's, as this host sees it. Any change loads them all again, as two may have the same image.
pub async fn load(archives: &[PathBuf], root: &Path, folder: &Path) -> Result<()> {
    let socket = root.join("run/containerd/containerd.sock");
    let receipt = folder.join("loaded-images");
    let revision = revision(archives)?;
    if std::fs::read_to_string(&receipt).is_ok_and(|loaded| loaded == revision) {
        return Ok(());
    }
    files::remove(&receipt)?;
    for archive in archives {
        let socket = socket.to_string_lossy();
        let archive = archive.to_string_lossy();
        let arguments = ["--address", &socket, "--namespace", "k8s.io", "images", "import", &archive];
        host::run("ctr", &arguments).await.with_context(|| format!("cannot load {archive}"))?;
    }
    files::write_private(&receipt, revision)
}
