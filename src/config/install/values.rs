//! Fields that point outside the file: at the environment, at other files, or at programs.

use std::{
    os::unix::ffi::OsStringExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};

use crate::{
    config::{
        file::ConfigFile,
        reader::Field,
        reference::{FROM_ENV, FROM_FILE, FROM_SOPS, SOURCES},
        sops,
    },
    pki, secrets,
    yaml::{Content, Node},
};

pub fn is_reference(field: &Field<'_>) -> bool {
    SOURCES.iter().any(|key| field.node.get(key).is_some())
}

/// A literal, or a reference. What a reference gives is treated as a secret.
pub fn bytes(field: &Field<'_>) -> Option<Vec<u8>> {
    let value = public_bytes(field)?;
    if field.is_mapping() {
        secrets::mark(&String::from_utf8_lossy(&value));
    }
    Some(value)
}

/// Like [`text`], for what is no secret wherever it comes from.
pub fn public_text(field: &Field<'_>) -> Option<String> {
    let text = crate::files::decode(public_bytes(field)?);
    field.check(match field.node.get(FROM_FILE).and_then(Node::as_text) {
        Some(path) => text.with_context(|| format!("cannot read {path}")),
        None => text,
    })
}

fn public_bytes(field: &Field<'_>) -> Option<Vec<u8>> {
    if !field.is_mapping() {
        return Some(if field.node.is_null() { Vec::new() } else { field.text()?.into() });
    }
    let reference = field.section_of(&SOURCES);
    match SOURCES.map(|key| reference.get(key)) {
        [Some(name), None, None] => {
            let name = name.text()?;
            let value = std::env::var_os(name).map(OsStringExt::into_vec);
            field.check(value.with_context(|| format!("the environment variable {name} is not set; export it")))
        }
        [None, Some(file), None] => {
            let path = file.text()?;
            field.check(std::fs::read(file.path()?).with_context(|| format!("cannot read {path}")))
        }
        [None, None, Some(place)] => from_sops(place).map(Into::into),
        _ => field.check(Err(format!("give a value, or exactly one of {FROM_ENV}, {FROM_FILE} and {FROM_SOPS}"))),
    }
}

fn from_sops(field: &Field<'_>) -> Option<String> {
    let place = field.mapping()?.section_of(&["file", "key"]);
    let (file, key) = place.require("file", "secrets.sops.yaml").zip(place.require("key", "password"))?;
    let path = file.shown_folder().join(file.text()?);
    let absent = || format!("{} is no file; a path starts from this file's folder", path.display());
    let plain = file.check(field.decrypted().get(&path).and_then(|found| found.with_context(absent)))?;
    key.check(plain.value_of(key.text()?).map(str::to_owned).with_context(|| path.display().to_string()))
}

/// Like [`bytes`], as text. A list becomes JSON, which a template can take as YAML.
pub fn text(field: &Field<'_>) -> Option<String> {
    if matches!(field.node.content, Content::Sequence(_)) {
        return Some(field.value()?.to_string());
    }
    let mut text = public_text(field)?;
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
    ensure!(path.exists(), "{} does not exist; a path starts from this file's folder", path.display());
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
        (false, true) => bail!("{program} does not exist; a path starts from this file's folder"),
        (false, false) => bail!("{program} is not on PATH; no shell runs a hook, so list each argument apart"),
    }
}

/// The files that only sops can read: those of `fromSops`, and the manifests and values files that it has encrypted.
pub fn encrypted_files(file: &ConfigFile) -> Vec<PathBuf> {
    fn references<'a>(node: &'a Node, found: &mut Vec<&'a Node>) {
        found.extend(node.get(FROM_SOPS).and_then(|place| place.get("file")));
        let parts = node.entries().iter().map(|entry| &entry.value).chain(node.items());
        parts.for_each(|part| references(part, found));
    }
    fn list<'a>(node: &'a Node, key: &str) -> &'a [Node] {
        node.get(key).map_or(&[], Node::items)
    }
    let path_in = |node: &Node| Some(file.folder_of(node).join(node.as_text()?));
    let mut named = Vec::new();
    references(&file.root, &mut named);

    let of_addons =
        list(&file.root, "addons").iter().flat_map(|addon| [list(addon, "manifests"), list(addon, "valuesFiles")]);
    let listed = of_addons.chain([list(&file.root, "manifests")]).flatten().filter_map(path_in);
    // The reader reports those that are missing. A pipe can be read only once, which is its turn.
    let mut found = Vec::from_iter(listed.flat_map(|path| manifest_files(&path).unwrap_or_default()));
    found.retain(|path| path.is_file() && crate::files::read_text(path).is_ok_and(|text| sops::is_encrypted(&text)));
    found.extend(named.into_iter().filter_map(path_in).filter(|path| path.is_file()));
    found
}

pub fn certificates(text: &str) -> Result<String, &'static str> {
    match pki::expiry(text) {
        _ if text.contains("PRIVATE KEY") => Err("it holds a private key; give certificates only"),
        Some(_) => Ok(format!("{}\n", text.trim().replace("\r\n", "\n"))),
        None => Err("expected PEM certificates, each starting with -----BEGIN CERTIFICATE-----"),
    }
}
