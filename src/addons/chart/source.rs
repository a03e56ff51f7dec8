//! A chart's files, in a folder or an archive.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::{files, storage::archive};

const DEEPEST: usize = 32;

/// Hidden folders are left out, as `.git` changes without the chart.
fn files_in(path: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    ensure!(depth < DEEPEST, "{} lies more than {DEEPEST} folders deep; is a link circular?", path.display());
    if !path.is_dir() {
        return Ok(if path.is_file() { vec![path.into()] } else { Vec::new() });
    }
    let mut found = Vec::new();
    for entry in fs_err::read_dir(path)? {
        let entry = entry?;
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        if !(is_hidden && entry.path().is_dir()) {
            found.extend(files_in(&entry.path(), depth + 1)?);
        }
    }
    found.sort();
    Ok(found)
}

/// Differs if a file's name or content does, and not with the place of the chart.
pub fn digest(chart: &Path) -> Result<String> {
    let mut listing = String::new();
    for file in files_in(chart, 0)? {
        let name = file.strip_prefix(chart)?.display();
        listing += &format!("{} {name}\n", files::sha256(files::read_bytes(&file)?));
    }
    Ok(files::sha256(listing))
}

/// The text of its templates and default values, and those of its subcharts.
pub fn texts(chart: &Path) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for file in files_in(chart, 0)? {
        let name = if file == chart { Path::new("chart.tgz") } else { file.strip_prefix(chart)? };
        collect(name, &files::read_bytes(&file)?, 0, &mut texts)?;
    }
    Ok(texts)
}

fn collect(name: &Path, content: &[u8], depth: usize, texts: &mut Vec<String>) -> Result<()> {
    if name.extension().is_some_and(|extension| extension == "tgz") && depth < DEEPEST {
        return archive::read(content, |name, _, entry| {
            collect(name.as_ref(), &files::read_bytes_from(entry)?, depth + 1, texts)
        });
    }
    if name.ends_with("values.yaml") || name.iter().any(|part| part == "templates") {
        texts.push(String::from_utf8_lossy(content).into());
    }
    Ok(())
}
