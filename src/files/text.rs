//! Reading files, within a limit, and as people save them.

use std::{fs::File, io::Read, path::Path};

use anyhow::{Context, Result, bail};

const LARGEST_TEXT: u64 = 64 << 20;

pub fn read_text(path: &Path) -> Result<String> {
    let read = || read_text_from(File::open(path)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    read_bytes_within(path, LARGEST_TEXT)
}

pub fn read_bytes_within(path: &Path, largest: u64) -> Result<Vec<u8>> {
    let read = || read_at_most(File::open(path)?, largest);
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_text_from(source: impl Read) -> Result<String> {
    decode(read_bytes_from(source)?)
}

pub fn read_bytes_from(source: impl Read) -> Result<Vec<u8>> {
    read_at_most(source, LARGEST_TEXT)
}

fn read_at_most(source: impl Read, largest: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(largest + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > largest {
        bail!("it is larger than the limit of {} MiB", largest >> 20);
    }
    Ok(bytes)
}

/// Decodes UTF-8, or what a byte order mark announces, such as the UTF-16 that PowerShell writes.
pub fn decode(bytes: impl AsRef<[u8]>) -> Result<String> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes.as_ref());
    // A NUL is valid UTF-8, but no text holds one, and a YAML parser may take it for the end of the file.
    let flaw = if is_malformed { char::REPLACEMENT_CHARACTER } else { '\0' };
    if let Some((before, _)) = text.split_once(flaw) {
        bail!("line {} is not {} text; save the file as UTF-8", before.split('\n').count(), encoding.name());
    }
    Ok(text.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(unit).collect()
    }

    #[test]
    fn byte_order_marks_and_utf16_decode_to_the_same_text() {
        let marked = "\u{feff}a: é";
        for bytes in [utf16(marked, u16::to_le_bytes), utf16(marked, u16::to_be_bytes), marked.into()] {
            assert_eq!(decode(bytes).unwrap(), "a: é");
        }
    }

    #[test]
    fn what_is_not_text_is_refused_by_its_line() {
        let message = |bytes: &[u8]| decode(bytes).unwrap_err().to_string();
        assert_eq!(message(b"a\n\xe9"), "line 2 is not UTF-8 text; save the file as UTF-8");
        assert_eq!(message(&utf16("a: b", u16::to_le_bytes)), "line 1 is not UTF-8 text; save the file as UTF-8");
    }
}
