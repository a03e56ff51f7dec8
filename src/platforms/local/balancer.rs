//! The one endpoint of a local cluster: a TCP relay that spreads connections over the API servers that accept them.

use std::net::Ipv4Addr;

use anyhow::{Context, Result};
use tokio::net::{TcpListener, TcpStream};

/// The hidden subcommand that runs [`serve`].
pub const COMMAND: &str = "local-balancer";
/// What it logs once the port is its own.
pub const READY: &str = "accepting connections";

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
            Err(_) => tokio::time::sleep(std::time::Duration::from_millis(100)).await,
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
