//! The few calls of etcd's gRPC API that `ctl` needs. Its JSON gateway refuses a client certificate with a name.

mod data;
mod members;
mod quorum;
mod tenants;
mod users;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use prost::{
    Message,
    bytes::{Bytes, BytesMut},
};
use tokio::{net::TcpStream, task::JoinSet, time::timeout};
use tokio_rustls::{
    TlsConnector,
    rustls::{
        ClientConfig, RootCertStore,
        crypto::aws_lc_rs,
        pki_types::{CertificateDer, PrivateKeyDer, ServerName, pem::PemObject},
    },
};

pub use self::{
    members::{Member, Status},
    quorum::{MemberState, quorum},
    tenants::TenantKeys,
    users::ROOT,
};
use crate::{pki::Identity, report};

const CALL_LIMIT: Duration = Duration::from_secs(15);
const UNAVAILABLE: &str = "14";
/// With HTTP/2's default of 64 KiB, a snapshot would crawl over any distance.
const WINDOW: u32 = 8 << 20;
const LARGEST_ANSWER: usize = 2 << 30;

/// An answer that asking again will not change.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("the user or role exists already")]
    AlreadyExists,
    #[error("there is no such user or role")]
    NotFound,
    #[error("etcdserver: permission denied")]
    PermissionDenied,
    #[error("that revision has been compacted")]
    Compacted,
    #[error("{0}")]
    Other(String),
}

/// etcd's status codes are too coarse, so its protocol names each error by a fixed text (Go's `rpctypes`).
fn failure(status: &str, name: &str) -> anyhow::Error {
    match (status, name.trim_start_matches("etcdserver: ")) {
        (UNAVAILABLE, _) => anyhow::anyhow!("{name}"),
        // Another tenant's user came or went meanwhile.
        (_, "revision of auth store is old") => anyhow::anyhow!("its users changed"),
        (_, "can only promote a learner member which is in sync with leader") => {
            anyhow::anyhow!("the new member has not caught up")
        }
        (_, "re-configuration failed due to not enough started members") => anyhow::anyhow!("too few members are up"),
        (_, "mvcc: required revision has been compacted") => Refusal::Compacted.into(),
        (_, "user name already exists" | "role name already exists") => Refusal::AlreadyExists.into(),
        (_, "user name not found" | "role name not found") => Refusal::NotFound.into(),
        (_, "permission denied") => Refusal::PermissionDenied.into(),
        ("", _) => Refusal::Other("it does not speak etcd's protocol".into()).into(),
        _ => Refusal::Other(name.into()).into(),
    }
}

/// Takes one refusal for success, which makes a call repeatable.
fn unless<T>(expected: Refusal, outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.downcast_ref() == Some(&expected) => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// In the form of the log's lines for an API server.
fn log_call(method: &str, started: Instant) {
    report::debug(format!("CALL etcd/{method} OK in {:.0?}", started.elapsed()));
}

#[derive(Message)]
struct Header {
    #[prost(uint64, tag = "2")]
    member: u64,
    #[prost(int64, tag = "3")]
    revision: i64,
}

pub struct Etcd {
    requests: h2::client::SendRequest<Bytes>,
    _connection: JoinSet<()>,
}

#[derive(Debug, thiserror::Error)]
#[error("its answer is over the limit of {} MiB", .0 >> 20)]
struct TooLarge(usize);

/// The messages of one answer, as they arrive.
struct Answer {
    headers: http::HeaderMap,
    stream: h2::RecvStream,
    unread: BytesMut,
}

impl Answer {
    /// Each message follows a flag for compression and its length. `None` once etcd has said that all is well.
    async fn next(&mut self, largest: usize) -> Result<Option<Bytes>> {
        loop {
            if let Some([_, length @ ..]) = self.unread.first_chunk::<5>() {
                let end = 5 + u32::from_be_bytes(*length) as usize;
                ensure!(end <= largest, TooLarge(largest));
                if end <= self.unread.len() {
                    return Ok(Some(self.unread.split_to(end).freeze().slice(5..)));
                }
                self.unread.reserve(end - self.unread.len());
            }
            let Some(chunk) = timeout(CALL_LIMIT, self.stream.data()).await.context("no answer")?.transpose()? else {
                return self.check_status().await.map(|()| None);
            };
            self.stream.flow_control().release_capacity(chunk.len())?;
            self.unread.extend_from_slice(&chunk);
        }
    }

    async fn check_status(&mut self) -> Result<()> {
        let trailers = timeout(CALL_LIMIT, self.stream.trailers()).await.context("no answer")??;
        let fields = trailers.as_ref().unwrap_or(&self.headers);
        let field = |name| fields.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        match field("grpc-status") {
            "0" if self.unread.is_empty() => Ok(()),
            "0" => bail!("its answer is cut short"),
            status => Err(failure(status, field("grpc-message"))),
        }
    }

    async fn only_message(mut self, largest: usize) -> Result<Bytes> {
        let Some(message) = self.next(largest).await? else { return Ok(Bytes::new()) };
        while self.next(largest).await?.is_some() {}
        Ok(message)
    }
}

impl Etcd {
    pub async fn connect(host: &str, port: u16, trusted: &str, identity: &Identity) -> Result<Self> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(CertificateDer::pem_slice_iter(trusted.as_bytes()).flatten());
        let chain = CertificateDer::pem_slice_iter(identity.certificate.as_bytes()).collect::<Result<_, _>>()?;
        let mut config = ClientConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()))
            .with_safe_default_protocol_versions()?
            .with_root_certificates(roots)
            .with_client_auth_cert(chain, PrivateKeyDer::from_pem_slice(identity.key.as_bytes())?)?;
        config.alpn_protocols = vec![b"h2".into()];
        let connect = async {
            let socket = TcpStream::connect((host, port)).await?;
            socket.set_nodelay(true)?;
            let secured =
                TlsConnector::from(Arc::new(config)).connect(ServerName::try_from(host.to_owned())?, socket).await;
            let stream = secured.map_err(|error| match error.kind() {
                std::io::ErrorKind::InvalidData => Refusal::Other(format!("TLS failed: {error}")).into(),
                _ => anyhow::Error::from(error),
            })?;
            let mut builder = h2::client::Builder::new();
            builder.initial_window_size(WINDOW).initial_connection_window_size(WINDOW);
            anyhow::Ok(builder.handshake(stream).await?)
        };
        let (requests, connection) = timeout(CALL_LIMIT, connect).await.context("no answer")??;
        let mut task = JoinSet::new();
        task.spawn(async move { drop(connection.await) });
        Ok(Self { requests, _connection: task })
    }

    async fn call(&self, method: &str, message: impl Message) -> Result<Bytes> {
        self.call_within(method, message, CALL_LIMIT).await
    }

    async fn call_within(&self, method: &str, message: impl Message, limit: Duration) -> Result<Bytes> {
        let started = Instant::now();
        let answer = self.start(method, message, limit).await?.only_message(LARGEST_ANSWER).await?;
        // Keys are read and written by the thousand.
        if !method.starts_with("KV/") {
            log_call(method, started);
        }
        Ok(answer)
    }

    async fn ask<T: Message + Default>(&self, method: &str, message: impl Message) -> Result<T> {
        Ok(T::decode(self.call(method, message).await?)?)
    }

    /// `limit` is for the start of the answer.
    async fn start(&self, method: &str, message: impl Message, limit: Duration) -> Result<Answer> {
        let ask = async {
            let request = http::Request::post(format!("https://etcd/etcdserverpb.{method}"))
                .header("content-type", "application/grpc")
                .header("te", "trailers");
            let (response, mut sender) = self.requests.clone().ready().await?.send_request(request.body(())?, false)?;
            let body = message.encode_to_vec();
            sender.send_data([&[0][..], &u32::try_from(body.len())?.to_be_bytes(), &body].concat().into(), true)?;
            anyhow::Ok(response.await?)
        };
        let (head, stream) = timeout(limit, ask).await.context("no answer")??.into_parts();
        // gRPC takes these, from a proxy in between, for "unavailable".
        ensure!(![429, 502, 503, 504].contains(&head.status.as_u16()), "it answers with {}", head.status);
        Ok(Answer { headers: head.headers, stream, unread: BytesMut::new() })
    }
}
