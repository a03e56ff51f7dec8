//! Reaches a pod's port through the API server, from wherever `ctl` runs.

use std::{
    net::{Ipv4Addr, SocketAddr},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use k8s_openapi::api::core::v1::Pod;
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinSet,
    time::{sleep, timeout},
};

use super::{ApiError, Cause, Client, Query, Snapshot, client::retry_pauses};
use crate::{
    manifest::{
        Object,
        status::{self, Readiness},
    },
    report,
};

const HANDSHAKE_LIMIT: Duration = Duration::from_secs(8);
/// A running pod is unready for a moment when a probe is slow or a container restarts.
const RECOVERY_LIMIT: Duration = Duration::from_secs(30);
const MOST_TRIES: u32 = 6;

/// A port on loopback that leads to a ready pod. It closes when dropped.
pub struct Tunnel {
    pub address: SocketAddr,
    _listener: JoinSet<()>,
}

impl Client {
    /// Each connection goes to a pod that is ready at the time, so the tunnel outlasts any one of them.
    /// A pod that is named need not be ready.
    pub async fn tunnel(&self, pods: Query, port: u16) -> Result<Tunnel> {
        // Once now, as later a refusal could only show as a closed connection.
        self.forward(&pods, port).await?.abort();
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let address = listener.local_addr()?;
        let client = self.with_own_queue();
        let mut task = JoinSet::new();
        task.spawn(async move {
            let mut relays = JoinSet::new();
            while let Ok((connection, _)) = listener.accept().await {
                let client = client.clone();
                let pods = pods.clone();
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

    async fn choose_pod(&self, pods: &Query) -> Result<Object> {
        if !pods.name.is_empty() {
            return self.list(pods).await?.pop().context("the pod is gone");
        }

        let living = |pod: &&Object| !pod.is_deleting() && status::pod_phase(pod) == "Running";
        let choose = |seen: &Snapshot| match seen.all().filter(living).max_by_key(|pod| status::is_ready(pod)) {
            Some(pod) if status::is_ready(pod) => Ok(Readiness::Ready(pod.clone())),
            Some(pod) => Ok(Readiness::Pending(format!("{}: not ready", pod.id()))),
            None => bail!("no pod is ready"),
        };
        if let Readiness::Ready(pod) = choose(&self.snapshot(std::slice::from_ref(pods)).await?)? {
            return Ok(pod);
        }
        timeout(RECOVERY_LIMIT, self.view([pods.clone()]).until(choose)).await.ok().context("no pod is ready")?
    }

    async fn forward(&self, pods: &Query, port: u16) -> Result<kube::api::Portforwarder> {
        let mut pause = retry_pauses();
        let mut tries = 1;
        loop {
            let pod = self.choose_pod(pods).await?;
            let api = kube::Api::<Pod>::namespaced(self.connection().await?, pod.namespace());
            let action = format!("forward a port of {}", pod.id());
            let error = match timeout(HANDSHAKE_LIMIT, api.portforward(pod.name(), &[port])).await {
                Ok(Ok(forwarder)) => return Ok(forwarder),
                Ok(Err(error)) => ApiError::from_transport(&action, &error),
                Err(_) => ApiError::new(Cause::Network, &action, format!("no answer in {HANDSHAKE_LIMIT:?}")),
            };
            if tries == MOST_TRIES || !(error.can_heal() || error.is_passing_conflict()) {
                return Err(error.into());
            }
            tries += 1;
            sleep(pause()).await;
        }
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
