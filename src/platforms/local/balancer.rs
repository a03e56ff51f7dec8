//! The one endpoint of a local cluster: a TCP relay that spreads connections over the API servers that accept them.

use std::{net::Ipv4Addr, path::PathBuf, time::Duration};

use anyhow::{Context, Result, ensure};
use tokio::net::{TcpListener, TcpStream};

use super::layout::Layout;
use crate::{
    k8s,
    manifest::status::Readiness,
    process::{Detached, Server, with_log_tail},
};

/// The hidden subcommand that runs [`serve`].
pub const COMMAND: &str = "local-balancer";
/// What it logs once the port is its own.
const READY: &str = "accepting connections";

pub(super) fn ensure_running(process: &Detached, name: &str) -> Result<()> {
    ensure!(process.is_running(), with_log_tail(&format!("{name} stopped"), &process.log));
    Ok(())
}

/// Starts one that outlives `ctl`, unless one with this log runs, and waits until it listens.
pub(super) async fn start(layout: &Layout, address: Ipv4Addr, log: PathBuf) -> Result<()> {
    let mut arguments = vec![COMMAND.into(), format!("--address={address}"), layout.endpoint_port.to_string()];
    arguments.extend(layout.members.values().map(|ports| ports.api_server.to_string()));
    let process = match Detached::under(&log).pop() {
        Some(process) => process,
        None => Detached::start(&Server {
            name: "the balancer".into(),
            environment: Default::default(),
            program: std::env::current_exe()?,
            arguments: arguments.into_iter().map(Into::into).collect(),
            log,
        })?,
    };
    // An open port would not tell our balancer from another program that took the port during a reboot.
    k8s::poll(Duration::from_millis(100), || async {
        ensure_running(&process, "the balancer")?;
        let is_listening = std::fs::read_to_string(&process.log).is_ok_and(|log| log.contains(READY));
        Ok(if is_listening { Readiness::Ready(()) } else { Readiness::Pending("the balancer is starting".into()) })
    })
    .await
}

pub async fn serve(address: Ipv4Addr, port: u16, mut backends: Vec<u16>) -> Result<()> {
    let listener = TcpListener::bind((address, port)).await.with_context(|| format!("cannot listen on port {port}"))?;
    crate::report::info(format!("{READY} on port {port}"));
    loop {
        match listener.accept().await {
            Ok((client, _)) => {
                let first = backends.len().min(1);
                backends.rotate_left(first);
                tokio::spawn(relay(client, backends.clone()));
            }
            // Most likely out of file descriptors, which mends as connections close.
            Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
        }
    }
}

async fn relay(mut client: TcpStream, backends: Vec<u16>) -> std::io::Result<()> {
    for port in backends {
        if let Ok(mut server) = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await {
            client.set_nodelay(true)?;
            server.set_nodelay(true)?;
            return tokio::io::copy_bidirectional(&mut client, &mut server).await.map(drop);
        }
    }
    Ok(())
}
