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
    /// The names that [`Self::restart`] was last given.
    restarting: watch::Sender<&'static [&'static str]>,
    children: JoinSet<()>,
}

impl Supervisor {
    /// `on_death` is told of any child that ends before [`Self::stop`].
    pub fn new(on_death: impl Fn(String) + Send + Sync + 'static) -> Self {
        Self {
            on_death: Arc::new(on_death),
            stopping: watch::Sender::new(false),
            restarting: watch::Sender::new(&[]),
            children: JoinSet::new(),
        }
    }

    pub fn start(&mut self, server: Server, restart: Restart) -> Result<()> {
        let running = spawn(&server)?;
        self.children.spawn(supervise(server, running, restart, self.orders()));
        Ok(())
    }

    fn orders(&self) -> Orders {
        Orders {
            on_death: self.on_death.clone(),
            stopping: self.stopping.subscribe(),
            restarting: self.restarting.subscribe(),
        }
    }

    /// Has the servers of these names killed and started again. It returns at once.
    pub fn restart(&self, names: &'static [&'static str]) {
        self.restarting.send_replace(names);
    }

    /// Returns at once, and starts the server in the background when `is_due` ends.
    pub fn start_when(&mut self, is_due: impl Future<Output = ()> + Send + 'static, server: Server) {
        let mut orders = self.orders();
        self.children.spawn(async move {
            tokio::select! {
                biased;
                _ = orders.stopping.changed() => {}
                () = is_due => match spawn(&server) {
                    Ok(running) => supervise(server, running, Restart::Never, orders).await,
                    Err(error) => (orders.on_death)(format!("{} did not start: {error:#}", server.name)),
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

/// A child's side of its supervisor.
struct Orders {
    on_death: OnDeath,
    stopping: watch::Receiver<bool>,
    restarting: watch::Receiver<&'static [&'static str]>,
}

async fn until_named(names: &mut watch::Receiver<&'static [&'static str]>, name: &str) {
    while names.changed().await.is_ok() {
        if names.borrow().contains(&name) {
            return;
        }
    }
    std::future::pending().await
}

async fn supervise(server: Server, mut running: (Child, Watchdog), restart: Restart, orders: Orders) {
    let Orders { on_death, mut stopping, mut restarting } = orders;
    loop {
        let started = Instant::now();
        let (mut child, _watchdog) = running;
        let ended = tokio::select! {
            biased;
            // etcd syncs before it answers and the others keep nothing, so a kill loses nothing.
            _ = stopping.changed() => return drop(child.kill().await),
            ended = child.wait() => ended,
            () = until_named(&mut restarting, &server.name) => {
                let _ = child.kill().await;
                match spawn(&server) {
                    Ok(again) => running = again,
                    Err(error) => return on_death(format!("{} did not start again: {error:#}", server.name)),
                }
                continue;
            }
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
