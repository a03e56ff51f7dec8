//! Fields that point outside the file: at the environment, at other files, or at programs.

use std::{
    os::unix::ffi::OsStringExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use crate::{config::reader::Field, secrets, yaml::Content};

const SOURCES: [&str; 2] = ["fromEnv", "fromFile"];

pub fn is_reference(field: &Field<'_>) -> bool {
    matches!(&field.node.content, Content::Mapping(entries) if entries.iter().any(|entry| SOURCES.contains(&entry.key.as_str())))
}

/// A literal, `{fromEnv: NAME}` or `{fromFile: PATH}`. What a reference gives is treated as a secret.
pub fn bytes(field: &Field<'_>, folder: &Path) -> Option<Vec<u8>> {
    let value = public_bytes(field, folder)?;
    if field.is_mapping() {
        secrets::mark(&String::from_utf8_lossy(&value));
    }
    Some(value)
}

/// Like [`bytes`], for what is no secret wherever it comes from.
pub fn public_bytes(field: &Field<'_>, folder: &Path) -> Option<Vec<u8>> {
    if !field.is_mapping() {
        return Some(if field.node.is_null() { Vec::new() } else { field.text()?.into() });
    }
    let reference = field.record_of(&SOURCES);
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
        return Some(field.check(field.node.clone().into_value())?.to_string());
    }
    let text = field.check(crate::files::decode(bytes(field, folder)?))?;
    // An editor ends a file with a newline that is no part of the password in it.
    let text = if field.is_mapping() { text.trim_end_matches(['\r', '\n']).to_owned() } else { text };
    if field.is_mapping() {
        secrets::mark(&text);
    }
    Some(text)
}

/// The file itself, or the YAML and JSON files of a folder in name order.
pub fn manifest_files(path: &Path) -> Result<Vec<PathBuf>> {
    ensure!(path.exists(), "{} does not exist; paths start from the install-config's folder", path.display());
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = fs_err::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.retain(|file| {
        let is_hidden = file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let extension = file.extension().unwrap_or_default();
        !is_hidden && ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    });
    ensure!(!files.is_empty(), "{} holds no .yaml, .yml or .json file", path.display());
    files.sort();
    Ok(files)
}

pub fn command(field: &Field<'_>, folder: &Path, must_exist: bool) -> Option<Vec<String>> {
    if !matches!(field.node.content, Content::Sequence(_)) || field.is_empty() {
        return field
            .check(Err("expected a program and its arguments as a list, as in [./dns.sh, --zone, example.test]"));
    }
    let words: Vec<_> = field.items().iter().map(|word| word.text().map(str::to_owned)).collect();
    let words = words.into_iter().collect::<Option<Vec<_>>>()?;
    let program = words.first()?;
    if must_exist && which::which_in(program, std::env::var_os("PATH"), folder).is_err() {
        field.problem(match (folder.join(program).is_file(), program.contains('/')) {
            (true, true) => format!("{program} is not executable; run chmod +x on it"),
            (true, false) => format!("{program} is not on PATH; did you mean ./{program}?"),
            (false, true) => format!("{program} does not exist; paths start from the install-config's folder"),
            (false, false) => format!("{program} is not on PATH; no shell runs a hook, so list each argument apart"),
        });
    }
    Some(words)
}
