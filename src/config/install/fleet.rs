//! Finds the install-configs that several `-f` files and folders stand for.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::{ConfigFile, PlaneKind, read, schema, state::State, values};
use crate::{
    config::{file::EXTENDS, labels::Labels, reader::Document},
    exit::{Exit, OrExit},
    files, report, yaml,
};

const USUAL_NAME: &str = "install-config.yaml";

/// One install-config of a fleet, with the little that must be known before its turn.
#[derive(Default)]
pub struct Member {
    pub file: PathBuf,
    /// `None` if the file does not say.
    pub name: Option<String>,
    pub namespace: String,
    pub labels: Labels,
    /// Why its name and labels cannot be relied on.
    pub problem: Option<String>,
    /// Another member that has the same name.
    pub namesake: Option<PathBuf>,
    /// The plane that it starts on, if the file decides that.
    pub management: Option<PlaneKind>,
    pub state: Option<State>,
    /// By their real paths.
    bases: Vec<PathBuf>,
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

impl Member {
    pub fn read(path: &Path) -> Self {
        let read = || {
            // A pipe can be read only once, which is the member's own turn.
            ensure!(path.is_file(), "{} is no regular file", path.display());
            let file = ConfigFile::read(path)?;
            let document = Document::new(&file, schema::keys()?);
            let config = read::outline(&document.root());
            let starts_embedded = config.is_local() || config.is_self_managed;
            Ok(Self {
                file: path.into(),
                problem: document.problems().first().map(ToString::to_string),
                namesake: None,
                management: starts_embedded.then_some(PlaneKind::Embedded).or(config.management),
                bases: file.bases().iter().map(|base| real(base)).collect(),
                name: Some(config.name).filter(|name| !name.is_empty()),
                namespace: config.namespace,
                labels: config.labels,
                state: config.state,
            })
        };
        read().unwrap_or_else(|error| Self {
            file: path.into(),
            problem: Some(format!("{error:#}")),
            ..Self::default()
        })
    }

    /// What goes before all that is said about it.
    pub fn label(&self) -> String {
        self.name.clone().unwrap_or_else(|| self.file.display().to_string())
    }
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
    let mut read_new = |files: Vec<PathBuf>| {
        Vec::from_iter(files.iter().filter(|file| seen.insert(real(file))).map(|file| Member::read(file)))
    };
    let mut found = read_new(found);
    let mut deeper = read_new(deeper);

    let bases = BTreeSet::from_iter(found.iter().chain(&deeper).flat_map(|member| member.bases.clone()));
    let given = BTreeSet::from_iter(paths.iter().map(|path| real(path)));
    // A file that another extends is a base, unless it has a name and `-f` gives that very file.
    let is_base = |member: &Member| {
        let file = real(&member.file);
        bases.contains(&file) && !(member.name.is_some() && given.contains(&file))
    };
    let named_bases = found.iter().chain(&deeper).filter(|member| is_base(member) && member.name.is_some());
    Exit::Invalid.fail_if_any(
"each of these is a base and has a cluster's name; remove its `metadata.name`, or move what it shares to a file of its own",
&Vec::from_iter(named_bases.map(|member| member.file.display().to_string())),
)?;
    for members in [&mut found, &mut deeper] {
        members.retain(|member| !is_base(member));
    }
    if recursive.is_none() {
        let consequence = "pass --recursive to take these install-configs too, or --recursive=false to leave them out";
        Exit::Usage.fail_if_any(consequence, &Vec::from_iter(deeper.iter().map(|it| it.file.display().to_string())))?;
    }
    found.extend(deeper);
    find_namesakes(&mut found);
    Ok(found)
}

fn find_namesakes(members: &mut [Member]) {
    let mut first_of_name = BTreeMap::new();
    for index in 0..members.len() {
        let Some(name) = members[index].name.clone() else { continue };
        let first = *first_of_name.entry(name).or_insert(index);
        if first != index {
            let file = members[index].file.clone();
            members[index].namesake = Some(members[first].file.clone());
            members[first].namesake.get_or_insert(file);
        }
    }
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
        Ok(top) => {
            has_bases(&top) || top["platform"].is_object() || top["apiVersion"] == "v1" && top["metadata"].is_object()
        }
        Err(_) => text.lines().any(|line| line.starts_with("platform:") || line.starts_with("extends:")),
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
        || top["metadata"].is_null() && top["apiVersion"].is_null() && !has_bases(&top)
}

/// Other tools' files have `extends` too, for presets of their own.
fn has_bases(top: &Value) -> bool {
    let first = top[EXTENDS].get(0).unwrap_or(&top[EXTENDS]);
    first.as_str().is_some_and(|path| top["metadata"].is_object() || values::is_yaml_or_json(path.as_ref()))
}
