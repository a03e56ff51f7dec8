//! Finds the install-configs that several `-f` files and folders stand for.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{InstallConfig, Purpose, values};
use crate::{exit::Exit, files, report, yaml};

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

pub fn members(paths: &[PathBuf]) -> Result<Vec<Member>> {
    let mut found = Vec::new();
    for path in paths {
        match path {
            _ if path == Path::new("-") => {
                return Err(Exit::Usage.error("-f -: standard input can only be the sole -f"));
            }
            _ if path.is_dir() => found.extend(in_folder(path)?),
            _ => found.push(path.clone()),
        }
    }
    let mut seen = std::collections::BTreeSet::new();
    found.retain(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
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
    if found.is_empty() {
        return Err(Exit::Invalid.error(format!("{} holds no install-config; check -f", folder.display())));
    }
    Ok(found)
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
