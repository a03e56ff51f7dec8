//! A copy of the embedded plane's data, for a command that only reads. Its API server starts only if a request needs one.

use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;
use tokio::{
    sync::{oneshot, watch},
    task::JoinHandle,
};

use super::{Embedded, assets::SEED, state};
use crate::{
    files,
    k8s::{ApiError, Cause, Client, StoredValues},
    plan::Aborter,
    repository::programs::{ProgramSources, Programs},
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Demand {
    None,
    Serve,
    Stop,
}

pub struct PlaneCopy {
    scratch: TempDir,
    aborter: Aborter,
    demand: watch::Sender<Demand>,
    server: Option<JoinHandle<()>>,
}

impl PlaneCopy {
    pub fn of(folder: &Path, aborter: Aborter) -> Result<Self> {
        let copy =
            Self { scratch: files::temp_dir()?, aborter, demand: watch::Sender::new(Demand::None), server: None };
        files::create_private_dir(&copy.folder())?;
        let data = if folder.join(SEED).exists() { SEED } else { "etcd" };
        copy_tree(&folder.join(data), &copy.folder().join(data))?;
        Ok(copy)
    }

    fn folder(&self) -> PathBuf {
        self.scratch.path().join("plane")
    }

    /// `earlier` are the programs that wrote the data.
    pub async fn connect(&mut self, earlier: Option<Programs>, sources: ProgramSources) -> Result<Client> {
        let values = self.read(earlier.as_ref(), &sources).await?;
        let version = earlier.as_ref().map(|programs| programs.version.clone());
        let (started, client) = oneshot::channel();
        let mut embedded = Embedded::new(&self.folder(), self.aborter.clone());
        let (mut wanted, mut stopped) = (self.demand.subscribe(), self.demand.subscribe());
        self.server = Some(tokio::spawn(async move {
            let start = async {
                wanted.wait_for(|demand| *demand == Demand::Serve).await?;
                embedded.start_without_webhooks(&Programs::obtain(None, earlier.as_ref(), &sources).await?).await
            };
            let serve = async {
                let _ = started.send(start.await);
                std::future::pending().await
            };
            tokio::select! {
                biased;
                _ = stopped.wait_for(|demand| *demand == Demand::Stop) => {}
                () = serve => {}
            }
            embedded.stop().await;
        }));
        let demand = self.demand.clone();
        let server = async move {
            demand.send_modify(|demand| *demand = (*demand).max(Demand::Serve));
            let failed =
                |error| ApiError::new(Cause::Other, "start the embedded plane on a copy", format!("{error:#}"));
            client.await.map_err(anyhow::Error::from).flatten().map_err(failed)
        };
        Ok(Client::of_stored(values, version, server)?)
    }

    async fn read(&self, earlier: Option<&Programs>, sources: &ProgramSources) -> Result<StoredValues> {
        let seed = self.folder().join(SEED);
        if seed.exists() {
            return state::read_seed(&seed);
        }
        let programs = match earlier.filter(|programs| programs.etcd.is_file()) {
            Some(programs) => programs.clone(),
            None => Programs::obtain(None, earlier, sources).await?,
        };
        let mut embedded = Embedded::new(&self.folder(), self.aborter.clone());
        let values = embedded.read_values(&programs).await;
        embedded.stop().await;
        values
    }

    pub fn server_is_wanted(&self) -> impl Future<Output = ()> + use<> {
        let mut demand = self.demand.subscribe();
        async move { drop(demand.wait_for(|demand| *demand != Demand::None).await) }
    }

    pub async fn stop(&mut self) {
        self.demand.send_replace(Demand::Stop);
        if let Some(server) = self.server.take() {
            let _ = server.await;
        }
    }
}

fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    if !from.is_dir() {
        return Ok(fs_err::copy(from, to).map(drop)?);
    }
    files::create_private_dir(to)?;
    for entry in fs_err::read_dir(from)? {
        let path = entry?.path();
        // etcd keeps 64 MB of nothing ready for its next log.
        if let Some(name) = path.file_name().filter(|_| path.extension().is_none_or(|it| it != "tmp")) {
            copy_tree(&path, &to.join(name))?;
        }
    }
    Ok(())
}
