//! The JSON documents that `ctl` stores, each with a `formatVersion`.

use std::path::Path;

use anyhow::{Context, Result, bail};

use super::read_text;

/// Reads a JSON document that `ctl` stored, refusing one in a format newer than `newest`.
pub fn parse_stored<T: serde::de::DeserializeOwned>(text: &str, newest: u64) -> Result<T> {
    let document: serde_json::Value = serde_json::from_str(text).context("it is not valid JSON")?;
    match document["formatVersion"].as_u64() {
        None => bail!("it has no formatVersion, so ctl did not write it"),
        Some(version) if version > newest => {
            bail!("it has format version {version}, and this ctl reads up to {newest}; use a newer ctl")
        }
        Some(_) => Ok(serde_json::from_value(document)?),
    }
}

/// Like [`parse_stored`], for a file that need not exist.
pub fn read_stored<T: serde::de::DeserializeOwned>(path: &Path, newest: u64) -> Result<Option<T>> {
    let read = || parse_stored(&read_text(path)?, newest).with_context(|| format!("cannot use {}", path.display()));
    path.exists().then(read).transpose()
}

/// Checks that a format's sample in `tests/compat` loses nothing when read, and that a newer one is refused.
#[cfg(test)]
pub fn assert_opens_whole<T: serde::de::DeserializeOwned + serde::Serialize>(name: &str, newest: u64) {
    use serde_json::Value;

    fn keeps(read: &Value, sample: &Value) -> bool {
        match sample {
            Value::Object(fields) => {
                fields.iter().all(|(key, value)| key == "formatVersion" || keeps(&read[key], value))
            }
            Value::Array(items) => items.iter().enumerate().all(|(index, item)| keeps(&read[index], item)),
            _ => read == sample,
        }
    }
    let text = read_text(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compat").join(name)).unwrap();
    let mut sample: Value = serde_json::from_str(&text).unwrap();
    let read = serde_json::to_value(parse_stored::<T>(&text, newest).unwrap()).unwrap();
    assert!(keeps(&read, &sample), "{read:#}");
    sample["formatVersion"] = (newest + 1).into();
    assert!(parse_stored::<T>(&sample.to_string(), newest).is_err());
}
