//! `plane up`: a `ctl` in the background that holds an embedded plane open. The plane dies with it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::{files, process::Detached};

/// The hidden command that the background process runs.
pub const COMMAND: &str = "keep-plane";

pub struct BackgroundPlane {
    pub(super) folder: PathBuf,
}

impl BackgroundPlane {
    pub fn of(folder: &Path) -> Self {
        Self { folder: folder.into() }
    }

    pub(super) fn log(&self) -> PathBuf {
        self.folder.join("keeper.log")
    }

    /// Appears once the plane is ready, and says which providers it runs.
    pub(super) fn sign(&self) -> PathBuf {
        self.folder.join("up")
    }

    pub fn kubeconfig(&self) -> PathBuf {
        self.folder.join("kubeconfig")
    }

    pub fn is_running(&self) -> bool {
        Detached::under(&self.log()).iter().any(Detached::is_running)
    }

    pub fn is_ready(&self) -> bool {
        self.is_running() && self.sign().exists()
    }

    /// Returns once every process of the plane is gone, and says whether there were any.
    pub async fn stop(&self) -> Result<bool> {
        // Our own process first, or it would start a controller again.
        let stopped = Detached::stop_under(&self.log()).await? | Detached::stop_under(&self.folder).await?;
        files::remove(&self.sign()).map(|()| stopped)
    }
}
