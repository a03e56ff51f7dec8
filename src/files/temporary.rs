//! Temporary files, which may hold keys or a cluster's data. The next run removes those that a killed one has left.

use std::{
    fs::{File, Permissions},
    io,
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::Path,
    sync::Mutex,
};

use tempfile::{NamedTempFile, TempDir};

use crate::report::{self, locked};

const PREFIX: &str = ".ctl-";
/// It proves that `ctl` made the folder. It is written once the folder is locked.
const MARK: &str = "made-by-ctl";

static OF_THIS_PROCESS: Mutex<Option<Scratch>> = Mutex::new(None);

/// A private folder that is locked for as long as it is in use, and removed when dropped.
pub struct Scratch {
    folder: TempDir,
    _lock: File,
}

impl Scratch {
    pub fn within(parent: &Path) -> io::Result<Self> {
        let private = Permissions::from_mode(0o700);
        let folder = tempfile::Builder::new().prefix(PREFIX).permissions(private).tempdir_in(parent)?;
        let lock = File::open(folder.path())?;
        // Where a file system has no locks, the folder gets no mark, and so is never taken for abandoned.
        if lock.lock().is_ok() {
            File::create(folder.path().join(MARK))?;
        }
        Ok(Self { folder, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn in_own_folder<T>(make: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    let mut own = locked(&OF_THIS_PROCESS);
    let scratch = match own.take() {
        Some(scratch) => scratch,
        None => Scratch::within(&std::env::temp_dir())?,
    };
    make(own.insert(scratch).path())
}

/// The folder that holds all of this process's.
pub fn temporary_folder() -> io::Result<std::path::PathBuf> {
    in_own_folder(|folder| Ok(folder.into()))
}

pub fn temp_dir() -> io::Result<TempDir> {
    in_own_folder(|folder| tempfile::Builder::new().prefix("").tempdir_in(folder))
}

pub fn temp_file() -> io::Result<NamedTempFile> {
    in_own_folder(|folder| NamedTempFile::new_in(folder))
}

/// For the end of the process.
pub fn remove_own_temporary_files() {
    locked(&OF_THIS_PROCESS).take();
}

/// Removes each [`Scratch`] of this user's in a folder whose process has died.
pub fn remove_abandoned_in(parent: &Path) {
    let user = rustix::process::geteuid().as_raw();
    for entry in std::fs::read_dir(parent).into_iter().flatten().flatten() {
        let is_ours = entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && entry.metadata().is_ok_and(|found| found.is_dir() && found.uid() == user)
            && entry.path().join(MARK).exists();
        if is_ours
            && let Ok(Some(_lock)) = super::try_lock(&entry.path())
            && let Err(error) = super::remove(&entry.path())
        {
            report::warn(format!("the temporary files of a run that was killed stay: {error:#}"));
        }
    }
}

#[cfg(test)]
#[test]
fn only_a_marked_folder_that_nobody_holds_is_removed() {
    let parent = tempfile::tempdir().unwrap();
    let in_use = Scratch::within(parent.path()).unwrap();
    let [abandoned, foreign] = [".ctl-abandoned", ".ctl-foreign"].map(|name| parent.path().join(name));
    super::write_private(&abandoned.join(MARK), "").unwrap();
    super::write_private(&foreign.join("notes"), "").unwrap();
    remove_abandoned_in(parent.path());
    assert_eq!([in_use.path(), &abandoned, &foreign].map(Path::exists), [true, false, true]);
}
