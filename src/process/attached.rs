//! Servers that never outlive this process.

use std::sync::Arc;

use anyhow::{Context, Result};
use tokio::{sync::watch, task::JoinSet};

use super::{Server, obituary, tie_to_us};

pub struct Supervisor {
    on_death: Arc<dyn Fn(String) + Send + Sync>,
    stopping: watch::Sender<bool>,
    children: JoinSet<()>,
}

impl Supervisor {
    /// `on_death` is told of any child that ends before [`Self::stop`].
    pub fn new(on_death: impl Fn(String) + Send + Sync + 'static) -> Self {
        Self { on_death: Arc::new(on_death), stopping: watch::Sender::new(false), children: JoinSet::new() }
    }

    /// Call this from a thread that lasts as long as the server should: the child is tied to it.
    pub fn start(&mut self, server: Server) -> Result<()> {
        let mut command = server.command()?;
        tie_to_us(&mut command);
        let mut child = command.spawn().with_context(|| server.cannot_start())?;
        let (on_death, mut stopping) = (self.on_death.clone(), self.stopping.subscribe());
        self.children.spawn(async move {
            tokio::select! {
                biased;
                // etcd syncs before it answers and the others keep nothing, so a kill loses nothing.
                _ = stopping.changed() => drop(child.kill().await),
                ended = child.wait() => {
                    let how = ended.map_or_else(|error| error.to_string(), |status| status.to_string());
                    on_death(obituary(&format!("{} stopped ({how})", server.name), &server.log));
                }
            }
        });
        Ok(())
    }

    /// Returns once every child is gone.
    pub async fn stop(&mut self) {
        self.stopping.send_replace(true);
        while self.children.join_next().await.is_some() {}
    }
}
