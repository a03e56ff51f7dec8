//! Finds a file in an image's layers. No path from an archive is ever opened on this host, so none can escape.

use std::{
    collections::BTreeMap,
    io::{BufRead, BufReader, Read},
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use tar::{Archive, EntryType};

const LARGEST_UNPACKED: u64 = 8 << 30;
const LARGEST_PROGRAM: u64 = 1 << 30;
const MOST_ENTRIES: usize = 1_000_000;
const MOST_LINKS: usize = 40;
const WHITEOUT: &str = ".wh.";
const OPAQUE: &str = ".wh..wh..opq";

#[derive(Clone)]
enum Node {
    /// By layer, and position in it.
    File(usize, usize),
    Link(PathBuf),
}

/// Copies the first of `places` that is a file in the image to `destination`, and the files of `folder` to `beside`.
pub fn extract(
    layers: &[PathBuf],
    places: &[PathBuf],
    destination: &Path,
    (folder, beside): (&Path, &Path),
) -> Result<()> {
    let tree = merge(layers)?;
    extract_folder(layers, &tree, &rooted(folder), beside)?;
    let (layer, position) = places.iter().find_map(|place| resolve(&tree, place)).with_context(|| {
        format!("the image holds no {}", places.first().map(|place| place.display().to_string()).unwrap_or_default())
    })?;
    let mut archive = open(&layers[layer])?;
    let mut entry = archive.entries()?.nth(position).context("a layer ended early")??;
    ensure!(entry.size() <= LARGEST_PROGRAM, "its program is larger than the limit of {} MiB", LARGEST_PROGRAM >> 20);
    let mut file = fs_err::File::create(destination)?;
    ensure!(std::io::copy(&mut entry, &mut file)? == entry.size(), "a layer ended early");
    Ok(file.sync_data()?)
}

fn extract_folder(layers: &[PathBuf], tree: &BTreeMap<PathBuf, Node>, folder: &Path, destination: &Path) -> Result<()> {
    let inside = tree.iter().filter(|(path, _)| path.parent() == Some(folder));
    let names = BTreeMap::from_iter(inside.filter_map(|(path, _)| Some((resolve(tree, path)?, path.file_name()?))));
    for (layer, file) in layers.iter().enumerate().filter(|(layer, _)| names.keys().any(|(it, _)| it == layer)) {
        fs_err::create_dir_all(destination)?;
        for (position, entry) in open(file)?.entries()?.enumerate() {
            if let Some(name) = names.get(&(layer, position)) {
                std::io::copy(&mut entry?, &mut fs_err::File::create(destination.join(name))?)?;
            }
        }
    }
    Ok(())
}

fn open(layer: &Path) -> Result<Archive<impl Read + use<>>> {
    let mut file = BufReader::new(fs_err::File::open(layer)?);
    let plain: Box<dyn Read> = match file.fill_buf()? {
        [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(file)),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => bail!("a layer is compressed with zstd; copy the image with gzip layers"),
        _ => Box::new(file),
    };
    Ok(Archive::new(plain.take(LARGEST_UNPACKED)))
}

/// A path from the image's root, which `..` cannot leave.
fn rooted(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::from("/"), |mut clean, component| {
        match component {
            Component::Normal(name) => clean.push(name),
            Component::ParentDir => drop(clean.pop()),
            _ => {}
        }
        clean
    })
}

fn merge(layers: &[PathBuf]) -> Result<BTreeMap<PathBuf, Node>> {
    let mut tree = BTreeMap::new();
    for (layer, file) in layers.iter().enumerate() {
        let mut added = BTreeMap::new();
        for (position, entry) in open(file)?.entries()?.enumerate() {
            ensure!(position < MOST_ENTRIES, "a layer holds more than {MOST_ENTRIES} files");
            let entry = entry.context("a layer is not a tar archive")?;
            let path = rooted(&entry.path()?);
            let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
            if let Some(hidden) = name.strip_prefix(WHITEOUT) {
                let hidden = path.with_file_name(if name == OPAQUE { "" } else { hidden });
                let from_there = tree.range(hidden.clone()..).map(|(path, _)| PathBuf::clone(path));
                let below: Vec<PathBuf> = from_there.take_while(|path| path.starts_with(&hidden)).collect();
                below.iter().for_each(|path| drop(tree.remove(path)));
                continue;
            }
            let target = entry.link_name()?.map(|target| target.into_owned()).unwrap_or_default();
            let node = match entry.header().entry_type() {
                EntryType::Regular => Some(Node::File(layer, position)),
                EntryType::Symlink => Some(Node::Link(target)),
                EntryType::Link => added.get(&rooted(&target)).or(tree.get(&rooted(&target))).cloned(),
                _ => None,
            };
            tree.remove(&path);
            added.extend(node.map(|node| (path, node)));
        }
        tree.extend(added);
    }
    Ok(tree)
}

fn resolve(tree: &BTreeMap<PathBuf, Node>, place: &Path) -> Option<(usize, usize)> {
    let mut path = rooted(place);
    for _ in 0..MOST_LINKS {
        let (prefix, node) = path.ancestors().filter_map(|prefix| Some((prefix, tree.get(prefix)?))).last()?;
        path = match node {
            Node::File(layer, position) => return (prefix == path).then_some((*layer, *position)),
            Node::Link(target) => rooted(&prefix.parent()?.join(target).join(path.strip_prefix(prefix).ok()?)),
        };
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each entry is `path=content` or `path->target`.
    fn program(layers: &[&[&str]], place: &str) -> Result<String> {
        let folder = unpacked(layers, place)?;
        assert_eq!(std::fs::read_dir(folder.path())?.count(), layers.len() + 1);
        Ok(std::fs::read_to_string(folder.path().join("out"))?)
    }

    fn unpacked(layers: &[&[&str]], place: &str) -> Result<tempfile::TempDir> {
        let folder = tempfile::tempdir()?;
        let mut files = Vec::new();
        for entries in layers {
            let mut builder = tar::Builder::new(Vec::new());
            for entry in *entries {
                let mut header = tar::Header::new_gnu();
                let (path, content) = entry.split_once('=').or(entry.split_once("->")).unwrap();
                header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
                let data = if entry.contains('=') { content } else { "" };
                if !entry.contains('=') {
                    header.set_entry_type(EntryType::Symlink);
                    header.set_link_name(content)?;
                }
                header.set_size(data.len() as u64);
                header.set_cksum();
                builder.append(&header, data.as_bytes())?;
            }
            files.push(folder.path().join(files.len().to_string()));
            std::fs::write(&files[files.len() - 1], builder.into_inner()?)?;
        }
        extract(&files, &[place.into()], &folder.path().join("out"), ("crds".as_ref(), &folder.path().join("crds")))?;
        Ok(folder)
    }

    #[test]
    fn a_folder_of_crds_comes_along_as_the_last_layer_leaves_it() {
        let folder = unpacked(&[&["m=", "crds/a=old", "crds/b=gone"], &["crds/a=new", "crds/.wh.b="]], "/m").unwrap();
        assert_eq!(std::fs::read_dir(folder.path().join("crds")).unwrap().count(), 1);
        assert_eq!(std::fs::read_to_string(folder.path().join("crds/a")).unwrap(), "new");
    }

    #[test]
    fn later_layers_win_and_links_are_followed_inside_the_image() {
        assert_eq!(program(&[&["manager=old"], &["./manager=new"]], "/manager").unwrap(), "new");
        assert_eq!(
            program(&[&["bin->usr/bin", "usr/bin/m->../../opt/m"], &["opt/m=linked"]], "/bin/m").unwrap(),
            "linked"
        );
        assert_eq!(program(&[&["app/a=old"], &["app/a=kept", "app/.wh..wh..opq="]], "/app/a").unwrap(), "kept");
    }

    #[test]
    fn nothing_outside_the_image_is_read_or_written() {
        assert_eq!(program(&[&["../../manager=inside"]], "/manager").unwrap(), "inside");
        let absent: [&[&[&str]]; 4] = [
            &[&["manager->/etc/passwd"]],
            &[&["manager->../../../../etc/passwd"]],
            &[&["manager->other", "other->manager"]],
            &[&["manager=old"], &[".wh.manager="]],
        ];
        for layers in absent {
            assert_eq!(program(layers, "/manager").unwrap_err().to_string(), "the image holds no /manager");
        }
    }
}
