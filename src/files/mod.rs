//! Files on this host. They are written so that a kill or a full disk leaves the old one whole.

mod hash;
mod stored;
mod temporary;
mod text;

use std::{
    fs::{DirBuilder, File, Permissions, TryLockError},
    io::{ErrorKind, Read, Write},
    os::unix::fs::{DirBuilderExt, PermissionsExt},
    path::Path,
};

use anyhow::{Context, Result};

pub use self::{hash::*, stored::*, temporary::*, text::*};
use crate::exit::Exit;

/// Creates a directory, and its missing parents, that only this user can enter.
pub fn create_private_dir(path: &Path) -> Result<()> {
    let create = || {
        DirBuilder::new().recursive(true).mode(0o700).create(path)?;
        std::fs::set_permissions(path, Permissions::from_mode(0o700))
    };
    create().with_context(|| format!("cannot create directory {}", path.display()))
}

/// Like [`create_private_dir`], for a folder of keys. Git ignores it, whatever the folders above it say.
pub fn create_ignored_dir(path: &Path) -> Result<()> {
    create_private_dir(path)?;
    write_private(&path.join(".gitignore"), "*\n")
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
    Err(Exit::Usage.error(format!("{} is not {kind}; choose another name, or delete it", output.display())))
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
