//! Servers that never outlive this process.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use tokio::{process::Child, sync::watch, task::JoinSet};

use super::{Server, watchdog::Watchdog, with_log_tail};
use crate::report;

/// A server that ends sooner than this after its start would only do so again.
const SETTLED: Duration = Duration::from_secs(5);

fn spawn(server: &Server) -> Result<(Child, Watchdog)> {
    Watchdog::spawn(&mut server.command()?).with_context(|| server.cannot_start())
}

#[derive(PartialEq, Eq)]
pub enum Restart {
    Never,
    /// For a controller. Those count on being started again, as when they lose their API server.
    OnceSettled,
}

type OnDeath = Arc<dyn Fn(String) + Send + Sync>;

pub struct Supervisor {
    on_death: OnDeath,
    stopping: watch::Sender<bool>,
    children: JoinSet<()>,
}

impl Supervisor {
    /// `on_death` is told of any child that ends before [`Self::stop`].
    pub fn new(on_death: impl Fn(String) + Send + Sync + 'static) -> Self {
        Self { on_death: Arc::new(on_death), stopping: watch::Sender::new(false), children: JoinSet::new() }
    }

    pub fn start(&mut self, server: Server, restart: Restart) -> Result<()> {
        let running = spawn(&server)?;
        self.children.spawn(supervise(server, running, restart, self.on_death.clone(), self.stopping.subscribe()));
        Ok(())
    }

    /// Returns at once, and starts the server in the background when `is_due` ends.
    pub fn start_when(&mut self, is_due: impl Future<Output = ()> + Send + 'static, server: Server) {
        let on_death = self.on_death.clone();
        let mut stopping = self.stopping.subscribe();
        self.children.spawn(async move {
            tokio::select! {
                biased;
                _ = stopping.changed() => {}
                () = is_due => match spawn(&server) {
                    Ok(running) => supervise(server, running, Restart::Never, on_death, stopping).await,
                    Err(error) => on_death(format!("{} did not start: {error:#}", server.name)),
                },
            }
        });
    }

    /// Returns once every child is gone.
    pub async fn stop(&mut self) {
        self.stopping.send_replace(true);
        while self.children.join_next().await.is_some() {}
    }
}

async fn supervise(
    server: Server,
    mut running: (Child, Watchdog),
    restart: Restart,
    on_death: OnDeath,
    mut stopping: watch::Receiver<bool>,
) {
    loop {
        let started = Instant::now();
        let (mut child, _watchdog) = running;
        let ended = tokio::select! {
            biased;
            // etcd syncs before it answers and the others keep nothing, so a kill loses nothing.
            _ = stopping.changed() => return drop(child.kill().await),
            ended = child.wait() => ended,
        };
        let how = ended.map_or_else(|error| error.to_string(), |status| status.to_string());
        let what_happened = format!("{} stopped ({how})", server.name);
        match (restart == Restart::OnceSettled && started.elapsed() >= SETTLED).then(|| spawn(&server)) {
            Some(Ok(again)) => running = again,
            _ => return on_death(with_log_tail(&what_happened, &server.log)),
        }
        report::warn(format!("{what_happened} and was started again; see {}.1", server.log.display()));
    }
}
