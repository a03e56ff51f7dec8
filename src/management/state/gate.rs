//! Holds back each answer of the embedded plane until the state is saved.
//!
//! So no controller learns of an object that the bucket lacks, and a runner that vanishes leaves no machine that the
//! next one does not know. It relays bytes, and never looks inside the TLS.

use std::{net::Ipv4Addr, sync::Arc};

use anyhow::Result;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    task::JoinSet,
};

use super::RemoteState;

const CHUNK: usize = 256 << 10;

pub async fn serve(listener: TcpListener, api_server: u16, state: Arc<RemoteState>) -> anyhow::Error {
    let mut relays = JoinSet::new();
    loop {
        match listener.accept().await {
            Ok((client, _)) => drop(relays.spawn(relay(client, api_server, state.clone()))),
            Err(error) => return error.into(),
        }
        while relays.try_join_next().is_some() {}
    }
}

async fn relay(mut client: TcpStream, api_server: u16, state: Arc<RemoteState>) -> Result<()> {
    let mut server = TcpStream::connect((Ipv4Addr::LOCALHOST, api_server)).await?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let (mut requests, mut to_client) = client.split();
    let (mut answers, mut to_server) = server.split();
    let ask = async {
        tokio::io::copy(&mut requests, &mut to_server).await?;
        anyhow::Ok(to_server.shutdown().await?)
    };
    let answer = async {
        let mut chunk = Vec::with_capacity(CHUNK);
        while answers.read_buf(&mut chunk).await? > 0 {
            state.catch_up().await?;
            to_client.write_all(&chunk).await?;
            chunk.clear();
        }
        anyhow::Ok(to_client.shutdown().await?)
    };
    tokio::try_join!(ask, answer).map(drop)
}
