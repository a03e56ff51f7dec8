//! Reaches a pod's port through the API server, from wherever `ctl` runs.

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::Pod;
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinSet,
};

use super::{ApiError, Client, Query};
use crate::{
    manifest::{Object, status},
    report,
};

/// A port on loopback that leads to a ready pod. It closes when dropped.
pub struct Tunnel {
    pub address: SocketAddr,
    _listener: JoinSet<()>,
}

impl Client {
    /// Each connection goes to a pod that is ready at the time, so the tunnel outlasts any one of them.
    pub async fn tunnel(&self, pods: Query, port: u16) -> Result<Tunnel> {
        // Once now, as later a refusal could only show as a closed connection.
        self.forward(&pods, port).await?.abort();
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let (address, client, mut task) = (listener.local_addr()?, self.twin(), JoinSet::new());
        task.spawn(async move {
            let mut relays = JoinSet::new();
            while let Ok((connection, _)) = listener.accept().await {
                let (client, pods) = (client.clone(), pods.clone());
                relays.spawn(async move {
                    if let Err(error) = client.relay(connection, &pods, port).await {
                        report::debug(format!("a connection through the tunnel ended: {error:#}"));
                    }
                });
                while relays.try_join_next().is_some() {}
            }
        });
        Ok(Tunnel { address, _listener: task })
    }

    async fn forward(&self, pods: &Query, port: u16) -> Result<kube::api::Portforwarder> {
        let is_ready = |pod: &Object| !pod.is_deleting() && status::is_ready(pod);
        let pod = self.list(pods).await?.into_iter().find(is_ready).context("no pod is ready")?;
        let api = kube::Api::<Pod>::namespaced(self.connection()?, pod.namespace());
        let forwarded = api.portforward(pod.name(), &[port]).await;
        Ok(forwarded.map_err(|error| ApiError::from_transport(&format!("forward a port of {}", pod.id()), &error))?)
    }

    async fn relay(&self, mut connection: TcpStream, pods: &Query, port: u16) -> Result<()> {
        let mut forwarder = self.forward(pods, port).await?;
        let mut stream = forwarder.take_stream(port).context("the port was not forwarded")?;
        connection.set_nodelay(true)?;
        let copied = tokio::io::copy_bidirectional(&mut connection, &mut stream).await;
        forwarder.abort();
        Ok(copied.map(drop)?)
    }
}
