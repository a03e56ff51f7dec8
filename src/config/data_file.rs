//! The data files that `ctl` has built in, and the user's own, which are merged over those.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{files, yaml};

/// By path below `templates/`, less `.yaml`.
const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/data_files.rs"));

/// The built-in files of a folder.
pub fn names(folder: &str) -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().filter_map(move |(path, _)| path.strip_prefix(folder)?.strip_prefix('/'))
}

/// Where the user's version of a file would be.
pub fn users(path: &str) -> Option<PathBuf> {
    use etcetera::BaseStrategy;
    Some(etcetera::choose_base_strategy().ok()?.config_dir().join(format!("ctl/{path}.yaml")))
}

/// Merges files, each over the one before, and then the user's versions of them. `None` if there is none.
pub fn load<T: DeserializeOwned>(paths: &[&str]) -> Result<Option<T>> {
    let mut texts = Vec::new();
    for path in paths {
        let found = BUILT_IN.iter().find(|(known, _)| known == path);
        texts.extend(found.map(|(_, text)| (format!("templates/{path}.yaml"), (*text).to_owned())));
    }
    for file in paths.iter().filter_map(|path| users(path)).filter(|file| file.symlink_metadata().is_ok()) {
        texts.push((file.display().to_string(), files::read_text(&file)?));
    }
    let mut merged = json!({});
    let mut loaded = None;
    for (source, text) in texts {
        let mut read = || {
            overlay(&mut merged, &yaml::from_str(&text)?);
            anyhow::Ok(serde_path_to_error::deserialize(&merged)?)
        };
        loaded = Some(read().context(source)?);
    }
    Ok(loaded)
}

/// Merges mappings key by key. Unlike a merge patch it keeps a null, which means something in a patch and to Helm.
pub fn overlay(base: &mut Value, over: &Value) {
    match (base, over) {
        (Value::Object(base), Value::Object(over)) => {
            for (key, value) in over {
                overlay(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, over) => *base = over.clone(),
    }
}
