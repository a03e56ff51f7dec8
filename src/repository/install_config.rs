//! Reads an install-config, and has sops decrypt the files that it refers to.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::Duration,
};

use anyhow::{Context, Result};
use tokio::sync::OnceCell;

use crate::{
    config::{
        install::{ConfigFile, InstallConfig, Purpose, encrypted_files},
        sops::Plaintext,
    },
    files,
    process::{Failure, Invocation},
    report::{self, locked},
};

/// A key service may be out of reach, and a command that only looks can go on without the secrets.
const LIMIT: Duration = Duration::from_mins(2);

type Decryption = Result<Arc<Plaintext>, String>;

async fn run_sops(file: &Path) -> Result<Plaintext> {
    let program = which::which("sops").ok().context("sops is not on PATH; install it from https://getsops.io")?;
    let arguments = ["--decrypt".as_ref(), "--output-type=yaml".as_ref(), file.as_os_str()];
    // Variables such as SOPS_AGE_KEY_FILE may hold a relative path.
    let invocation = Invocation { folder: Path::new("."), ..Invocation::new(&program, &arguments) };
    let run = tokio::time::timeout(LIMIT, invocation.run(|line| report::debug(line))).await;
    let printed = run.ok().with_context(|| format!("sops has not answered in {LIMIT:?}; check its key service"))?;
    let printed = printed.map_err(|error| match error.downcast_ref::<Failure>() {
        Some(failure) if failure.last_lines.iter().any(|line| line.contains("metadata not found")) => {
            anyhow::anyhow!("sops has not encrypted it; run `sops encrypt --in-place` on it")
        }
        _ => error,
    })?;
    Plaintext::new(&files::read_text(file)?, &files::decode(printed)?)
}

/// A key service is asked once for each file, however many clusters share that.
async fn decrypt(file: &Path) -> Decryption {
    static DONE: Mutex<BTreeMap<PathBuf, Arc<OnceCell<Decryption>>>> = Mutex::new(BTreeMap::new());
    let once = locked(&DONE).entry(file.into()).or_default().clone();
    let run = async || Box::pin(run_sops(file)).await.map(Arc::new).map_err(|error| format!("{error:#}"));
    once.get_or_init(run).await.clone()
}

/// A file that cannot be decrypted is an error only for a command that needs its content.
pub async fn read(path: &Path) -> Result<ConfigFile> {
    let mut file = ConfigFile::read(path)?;
    for encrypted in encrypted_files(&file) {
        let real = fs_err::canonicalize(encrypted)?;
        let decryption = decrypt(&real).await;
        file.decrypted.0.insert(real, decryption);
    }
    Ok(file)
}

/// For a cluster that exists, which must not need the credentials and files that only its creation uses.
pub async fn of_existing(path: &Path) -> Result<InstallConfig> {
    InstallConfig::new(&read(path).await?, Purpose::Destroy)
}
