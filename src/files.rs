//! Reading text as people save it, and writing files so that a kill or a full disk leaves the old one whole.

use std::{
    fs::{DirBuilder, File, Permissions, TryLockError},
    io::{ErrorKind, Read, Write},
    os::unix::fs::{DirBuilderExt, PermissionsExt},
    path::Path,
};

use anyhow::{Context, Result, bail};

use crate::exit::Exit;

const LARGEST_TEXT: u64 = 64 << 20;

pub fn read_text(path: &Path) -> Result<String> {
    let read = || read_text_from(File::open(path)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let read = || read_bytes_from(File::open(path)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_text_from(source: impl Read) -> Result<String> {
    decode(read_bytes_from(source)?)
}

pub fn read_bytes_from(source: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(LARGEST_TEXT + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LARGEST_TEXT {
        bail!("it is larger than the limit of {} MiB", LARGEST_TEXT >> 20);
    }
    Ok(bytes)
}

/// Decodes UTF-8, or the UTF-16 that PowerShell writes.
pub fn decode(bytes: Vec<u8>) -> Result<String> {
    let utf16 = |units: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = units.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16(&units).context("it is not valid UTF-16; save it as UTF-8")
    };
    match bytes.as_slice() {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [first, 0, ..] if *first != 0 => utf16(&bytes, u16::from_le_bytes),
        [0, second, ..] if *second != 0 => utf16(&bytes, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] => decode(rest.to_vec()),
        _ => String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = valid.iter().filter(|byte| **byte == b'\n').count() + 1;
            anyhow::anyhow!("line {line} is not UTF-8 text; save the file as UTF-8")
        }),
    }
}

/// Creates a directory, and its missing parents, that only this user can enter.
pub fn create_private_dir(path: &Path) -> Result<()> {
    let create = || {
        DirBuilder::new().recursive(true).mode(0o700).create(path)?;
        std::fs::set_permissions(path, Permissions::from_mode(0o700))
    };
    create().with_context(|| format!("cannot create directory {}", path.display()))
}

/// Replaces a file atomically, with mode 0600. A file that has this content already is left untouched.
pub fn write_private(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let content = content.as_ref();
    if std::fs::read(path).is_ok_and(|present| present == content) {
        return Ok(());
    }
    let folder = DirBuilder::new().recursive(true).mode(0o700).create(folder_of(path));
    folder
        .and_then(|()| replace(path, 0o600, |file| file.write_all(content)))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Replaces a file atomically, for others to read as the umask allows.
pub fn write_shared(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    write_shared_with(path, |file| file.write_all(content.as_ref()))
}

pub fn write_shared_with(path: &Path, write: impl FnOnce(&mut File) -> std::io::Result<()>) -> Result<()> {
    // A link keeps pointing where it does.
    let written = match path.canonicalize() {
        Ok(real) if real.is_file() && !is_stream(path) => replace(&real, 0o666, write),
        _ if path.exists() => File::options().append(true).open(path).and_then(|mut file| write(&mut file)),
        _ => std::fs::create_dir_all(folder_of(path)).and_then(|()| replace(path, 0o666, write)),
    };
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// These may lead to a log, which must be added to and not replaced.
fn is_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|place| path.starts_with(place))
}

fn replace(path: &Path, mode: u32, write: impl FnOnce(&mut File) -> std::io::Result<()>) -> std::io::Result<()> {
    let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(folder_of(path))?;
    write(file.as_file_mut())?;
    file.as_file().sync_data()?;
    file.persist(path)?;
    Ok(())
}

/// Refuses an `--output` that exists and whose first bytes show it to be something other than `kind`.
pub fn ensure_is_replaceable(output: &Path, kind: &str, is_of_kind: impl Fn(&[u8]) -> bool) -> Result<()> {
    let mut head = Vec::new();
    if output.is_file() && !is_stream(output) {
        fs_err::File::open(output)?.take(1 << 20).read_to_end(&mut head)?;
    }
    if head.is_empty() || is_of_kind(&head) {
        return Ok(());
    }
    Err(Exit::Usage.error(format!("--output: {} is not {kind}; choose another name, or delete it", output.display())))
}

/// Refuses an output, named by `flag`, that is the command's own input.
pub fn ensure_is_another(input: &Path, output: &Path, flag: &str) -> Result<()> {
    if output.is_file() && input.canonicalize().ok() == output.canonicalize().ok() {
        return Err(Exit::Usage.error(format!("{flag} would replace {}; choose another name", input.display())));
    }
    Ok(())
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Removes a file or a whole directory. One that is gone already is no error.
pub fn remove(path: &Path) -> Result<()> {
    let removed = if path.is_dir() { fs_err::remove_dir_all(path) } else { fs_err::remove_file(path) };
    match removed {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
        _ => Ok(()),
    }
}

/// Locks a directory until the handle is dropped or the process dies. `None` means that another process holds it.
pub fn try_lock(path: &Path) -> Result<Option<File>> {
    let context = || format!("cannot lock {}", path.display());
    let file = File::open(path).with_context(context)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error).with_context(context),
    }
}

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

pub fn hex(bytes: impl AsRef<[u8]>) -> String {
    bytes.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Returns the SHA-256 of what it copied.
pub fn copy_and_hash(mut source: impl Read, mut sink: impl Write) -> Result<String> {
    let (mut hash, mut buffer) = (aws_lc_rs::digest::Context::new(&aws_lc_rs::digest::SHA256), vec![0; 1 << 16]);
    loop {
        let length = source.read(&mut buffer)?;
        if length == 0 {
            return Ok(hex(hash.finish()));
        }
        hash.update(&buffer[..length]);
        sink.write_all(&buffer[..length])?;
    }
}

pub fn sha256(content: impl AsRef<[u8]>) -> String {
    hex(aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, content.as_ref()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn byte_order_marks_and_utf16_decode_to_the_same_text() {
        let little: Vec<u8> = "\u{feff}a: é".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = "\u{feff}a: é".encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [little[2..].to_vec(), little, big, "\u{feff}a: é".into()] {
            assert_eq!(decode(bytes).unwrap(), "a: é");
        }
        assert_eq!(
            decode(b"a\n\xe9".into()).unwrap_err().to_string(),
            "line 2 is not UTF-8 text; save the file as UTF-8"
        );
    }
}
