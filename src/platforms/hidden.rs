//! The hidden commands by which a built-in platform runs `ctl` itself as one of a cluster's processes.

use std::net::Ipv4Addr;

use anyhow::Result;

use super::local::balancer;

#[derive(clap::Subcommand)]
pub enum HiddenCommand {
    #[command(name = balancer::COMMAND, hide = true)]
    Balancer {
        #[arg(long, default_value = "127.0.0.1")]
        address: Ipv4Addr,
        port: u16,
        backends: Vec<u16>,
    },
}

impl HiddenCommand {
    pub async fn run(&self) -> Result<()> {
        match self {
            Self::Balancer { address, port, backends } => balancer::serve(*address, *port, backends.clone()).await,
        }
    }
}
