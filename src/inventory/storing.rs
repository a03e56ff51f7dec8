//! A record's JSON in its ConfigMap. A long one is compressed, as a ConfigMap holds only 1 MiB.

use std::io::Write;

use anyhow::{Context, Result};
use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{
    files,
    manifest::{Object, ObjectId},
};

const NEWEST_FORMAT: u64 = 3;
const LONGEST_PLAIN: usize = 512 << 10;
const LARGEST_CONFIG_MAP: usize = 1 << 20;
/// What an entry takes beside its name, once compressed. Most of it is the UID.
const BYTES_PER_ENTRY: usize = 48;

fn compressed(text: &str) -> Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(text.as_bytes())?;
    Ok(encoder.finish()?)
}

pub fn fits_in_a_record(ids: &[ObjectId]) -> Result<bool> {
    Ok(compressed(&serde_json::to_string(ids)?)?.len() + ids.len() * BYTES_PER_ENTRY < LARGEST_CONFIG_MAP)
}

pub(super) fn write(config_map: &mut Object, key: &str, text: &str) -> Result<()> {
    if text.len() <= LONGEST_PLAIN {
        config_map.set(&["data", key], text);
        return Ok(());
    }
    // An earlier ctl looks only here, and learns that it is too old.
    config_map.set(&["data", key], json!({"formatVersion": NEWEST_FORMAT}).to_string());
    config_map.set(&["binaryData", &format!("{key}.gz")], BASE64_STANDARD.encode(compressed(text)?));
    Ok(())
}

/// `None` if the ConfigMap lacks the key.
pub(super) fn read<T: DeserializeOwned>(config_map: &Object, key: &str) -> Result<Option<T>> {
    let Some(plain) = config_map["data"][key].as_str() else { return Ok(None) };
    let text = match config_map["binaryData"][format!("{key}.gz")].as_str() {
        Some(encoded) => {
            let bytes = BASE64_STANDARD.decode(encoded)?;
            files::read_text_from(GzDecoder::new(&bytes[..])).with_context(|| format!("{key}.gz is damaged"))?
        }
        None => plain.into(),
    };
    files::parse_stored(&text, NEWEST_FORMAT).map(Some)
}

pub(super) fn content(config_map: &Object) -> [&Value; 2] {
    [&config_map["data"], &config_map["binaryData"]]
}
