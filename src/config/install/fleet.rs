//! Finds the install-configs that several `-f` files and folders stand for.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use super::{InstallConfig, Purpose, values};
use crate::{
    exit::{Exit, OrExit},
    files, report, yaml,
};

const USUAL_NAME: &str = "install-config.yaml";

pub struct Member {
    pub file: PathBuf,
    /// `None` if the file does not say.
    pub name: Option<String>,
    /// Another member that has the same name.
    pub namesake: Option<PathBuf>,
}

pub fn is_fleet(paths: &[PathBuf]) -> bool {
    paths.len() > 1 || paths.iter().any(|path| path.is_dir())
}

/// `recursive` is the flag. Without it, any install-config that only it would take is an error.
pub fn members(paths: &[PathBuf], recursive: Option<bool>) -> Result<Vec<Member>> {
    let mut found = Vec::new();
    let mut deeper = Vec::new();
    for path in paths {
        match path {
            _ if path == Path::new("-") => {
                return Err(Exit::Usage.error("-f -: standard input can only be the sole -f"));
            }
            _ if path.is_dir() => {
                let near = in_folder(path)?;
                let far = if recursive == Some(false) { Vec::new() } else { below(path)? };
                if near.is_empty() && far.is_empty() {
                    return Err(Exit::Invalid.error(format!("{} holds no install-config; check -f", path.display())));
                }
                found.extend(near);
                deeper.extend(far);
            }
            _ => found.push(path.clone()),
        }
    }
    let mut seen = BTreeSet::new();
    let mut is_new = |file: &PathBuf| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone()));
    found.retain(&mut is_new);
    deeper.retain(&mut is_new);
    if recursive.is_none() {
        let consequence = "pass --recursive to take these install-configs too, or --recursive=false to leave them out";
        Exit::Usage.fail_if_any(consequence, &Vec::from_iter(deeper.iter().map(|file| file.display().to_string())))?;
    }
    found.extend(deeper);
    let names = Vec::from_iter(found.iter().map(|file| name_in(file)));
    let member = |(file, name): (&PathBuf, &Option<String>)| {
        let namesake = found.iter().zip(&names).find(|(other, its)| *other != file && name.is_some() && *its == name);
        Member { file: file.clone(), name: name.clone(), namesake: namesake.map(|(other, _)| other.clone()) }
    };
    Ok(found.iter().zip(&names).map(member).collect())
}

/// A pipe can be read only once, which is the member's own turn.
fn name_in(file: &Path) -> Option<String> {
    let text = files::read_text(Some(file).filter(|file| file.is_file())?).ok()?;
    Some(InstallConfig::draft(file, &text, Purpose::Destroy).ok()?.0.name).filter(|name| !name.is_empty())
}

fn in_folder(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in values::visible_entries(folder)? {
        let is_data = values::is_yaml_or_json(&path);
        match path {
            _ if path.is_dir() => found.extend(Some(path.join(USUAL_NAME)).filter(|file| file.exists())),
            _ if is_data && is_something_else(&path) => {
                report::info(format!("Passing over {}, which is no install-config.", path.display()))
            }
            _ if is_data => found.push(path),
            _ => {}
        }
    }
    Ok(found)
}

/// The install-configs in all of a folder's subfolders.
fn below(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    let mut visited = BTreeSet::from([folder.canonicalize()?]);
    let mut unread = Vec::from_iter(values::visible_entries(folder)?.into_iter().filter(|path| path.is_dir()));
    while let Some(folder) = unread.pop() {
        // A link may lead in a circle, and an asset directory may hold the files of whole nodes.
        if !visited.insert(folder.canonicalize()?) || is_asset_directory(&folder) {
            continue;
        }
        let entries = values::visible_entries(&folder).context("to leave the subfolders out, pass --recursive=false");
        for path in entries.or_exit(Exit::Invalid)? {
            if path.is_dir() {
                unread.push(path);
            } else if path.is_file() && values::is_yaml_or_json(&path) && is_install_config(&path) {
                found.push(path);
            }
        }
    }
    found.sort();
    Ok(found)
}

fn is_asset_directory(folder: &Path) -> bool {
    folder.join("metadata.json").is_file() && folder.join("ctl.log").is_file()
}

/// Subfolders also hold charts and manifests, so a file there must show what it is, though it need not be valid.
fn is_install_config(file: &Path) -> bool {
    if file.ends_with(USUAL_NAME) {
        return true;
    }
    let Ok(text) = files::read_text(file) else { return false };
    let has_its_keys = match yaml::from_str::<serde_json::Value>(&text) {
        Ok(top) => top["platform"].is_object() || top["apiVersion"] == "v1" && top["metadata"].is_object(),
        Err(_) => text.lines().any(|line| line.starts_with("platform:")),
    };
    has_its_keys && !is_something_else(file)
}

/// A file that cannot be read may be a broken install-config, and so must fail as one.
fn is_something_else(file: &Path) -> bool {
    let Ok(text) = files::read_text(file) else { return false };
    // A manifest need not parse before its variables are filled in.
    let Ok(documents) = yaml::parse(&text) else {
        return text.lines().filter_map(|line| line.strip_prefix("kind:")).any(|kind| !kind.contains("InstallConfig"));
    };
    let Some(Ok(top)) = documents.into_iter().next().map(yaml::Node::into_value) else { return false };
    top["kind"].as_str().is_some_and(|kind| kind != "InstallConfig")
        || top["metadata"].is_null() && top["apiVersion"].is_null()
}
