//! Fields that point outside the file: at the environment, at other files, or at programs.

use std::{
    os::unix::ffi::OsStringExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};

use crate::{
    config::reader::Field,
    secrets,
    yaml::{Content, Node},
};

const SOURCES: [&str; 2] = ["fromEnv", "fromFile"];

pub fn is_reference(field: &Field<'_>) -> bool {
    SOURCES.iter().any(|key| field.node.get(key).is_some())
}

/// A literal, `{fromEnv: NAME}` or `{fromFile: PATH}`. What a reference gives is treated as a secret.
pub fn bytes(field: &Field<'_>, folder: &Path) -> Option<Vec<u8>> {
    let value = public_bytes(field, folder)?;
    if field.is_mapping() {
        secrets::mark(&String::from_utf8_lossy(&value));
    }
    Some(value)
}

/// Like [`text`], for what is no secret wherever it comes from.
pub fn public_text(field: &Field<'_>, folder: &Path) -> Option<String> {
    let text = crate::files::decode(public_bytes(field, folder)?);
    field.check(match field.node.get("fromFile").and_then(Node::as_text) {
        Some(path) => text.with_context(|| format!("cannot read {path}")),
        None => text,
    })
}

fn public_bytes(field: &Field<'_>, folder: &Path) -> Option<Vec<u8>> {
    if !field.is_mapping() {
        return Some(if field.node.is_null() { Vec::new() } else { field.text()?.into() });
    }
    let reference = field.section_of(&SOURCES);
    let value = match (reference.text("fromEnv"), reference.text("fromFile")) {
        (Some(name), None) => std::env::var_os(name)
            .map(OsStringExt::into_vec)
            .with_context(|| format!("the environment variable {name} is not set; export it")),
        (None, Some(path)) => std::fs::read(folder.join(path)).with_context(|| format!("cannot read {path}")),
        _ => Err(anyhow::anyhow!("give a value, or exactly one of fromEnv and fromFile")),
    };
    field.check(value)
}

/// Like [`bytes`], as text. A list becomes JSON, which a template can take as YAML.
pub fn text(field: &Field<'_>, folder: &Path) -> Option<String> {
    if matches!(field.node.content, Content::Sequence(_)) {
        return Some(field.value()?.to_string());
    }
    let mut text = public_text(field, folder)?;
    if field.is_mapping() {
        // An editor ends a file with a newline that is no part of the password in it.
        text.truncate(text.trim_end_matches(['\r', '\n']).len());
        secrets::mark(&text);
    }
    Some(text)
}

const KUSTOMIZATIONS: [&str; 2] = ["kustomization.yaml", "kustomization.yml"];

pub fn is_kustomization(folder: &Path) -> bool {
    KUSTOMIZATIONS.iter().any(|name| folder.join(name).is_file())
}

/// The file itself, a kustomization's folder, or the YAML and JSON files of another folder in name order.
pub fn manifest_files(path: &Path) -> Result<Vec<PathBuf>> {
    ensure!(path.exists(), "{} does not exist; paths start from the install-config's folder", path.display());
    if KUSTOMIZATIONS.iter().any(|name| path.ends_with(name)) {
        return Ok(vec![crate::files::folder_of(path).into()]);
    }
    if !path.is_dir() || is_kustomization(path) {
        return Ok(vec![path.into()]);
    }
    let mut files = visible_entries(path)?;
    files.retain(|file| is_yaml_or_json(file));
    ensure!(!files.is_empty(), "{} holds no .yaml, .yml or .json file", path.display());
    Ok(files)
}

/// What a folder holds, in name order, less what is hidden.
pub fn visible_entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = fs_err::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")));
    paths.sort();
    Ok(paths)
}

pub fn is_yaml_or_json(file: &Path) -> bool {
    ["yaml", "yml", "json"].iter().any(|known| file.extension().unwrap_or_default().eq_ignore_ascii_case(known))
}

/// A program and its arguments. Never empty.
pub fn command(field: &Field<'_>) -> Option<Vec<String>> {
    if !matches!(field.node.content, Content::Sequence(_)) || field.is_empty() {
        return field
            .check(Err("expected a program and its arguments as a list, as in [./dns.sh, --zone, example.test]"));
    }
    let words: Vec<_> = field.items().iter().map(|word| word.text().map(str::to_owned)).collect();
    words.into_iter().collect()
}

pub fn ensure_is_runnable(program: &str, folder: &Path) -> Result<()> {
    match (folder.join(program).is_file(), program.contains('/')) {
        _ if which::which_in(program, std::env::var_os("PATH"), folder).is_ok() => Ok(()),
        (true, true) => bail!("{program} is not executable; run chmod +x on it"),
        (true, false) => bail!("{program} is not on PATH; did you mean ./{program}?"),
        (false, true) => bail!("{program} does not exist; paths start from the install-config's folder"),
        (false, false) => bail!("{program} is not on PATH; no shell runs a hook, so list each argument apart"),
    }
}
