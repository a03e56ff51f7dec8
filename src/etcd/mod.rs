//! The few calls of etcd's gRPC API that `ctl` needs. Its JSON gateway refuses a client certificate with a name.

mod data;
mod health;
mod members;
mod quorum;
mod tenants;
mod users;

use std::{
    error::Error,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use hyper::client::conn::http2;
use hyper_util::rt::{TokioExecutor, TokioIo};
use prost::Message;
use tokio::{net::TcpStream, task::JoinSet, time::timeout};
use tokio_rustls::{
    TlsConnector,
    rustls::{
        ClientConfig, RootCertStore,
        crypto::aws_lc_rs,
        pki_types::{CertificateDer, PrivateKeyDer, ServerName, pem::PemObject},
    },
};
use tonic::{Code, Request, Streaming, client::Grpc};
use tonic_prost::ProstCodec;
use tower_http::timeout::TimeoutBody;

pub use self::{
    health::{MemberDescription, Membership},
    members::{Member, Status},
    quorum::{MemberState, quorum},
    tenants::TenantKeys,
    users::ROOT,
};
use crate::{pki::Identity, report};

const CALL_LIMIT: Duration = Duration::from_secs(15);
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
fn failure(status: tonic::Status) -> anyhow::Error {
    // It comes from the connection, and not from etcd.
    if let Some(cause) = status.source() {
        let causes = std::iter::successors(Some(cause), |cause| (*cause).source());
        return anyhow::anyhow!(Vec::from_iter(causes.map(ToString::to_string)).join(": "));
    }
    let name = status.message();
    let is_of_etcd = name.starts_with("etcdserver: ");
    match (status.code(), name.trim_start_matches("etcdserver: ")) {
        (Code::Unavailable, _) => anyhow::anyhow!("{name}"),
        // These two are tonic's own.
        (Code::Internal, _) if !is_of_etcd => anyhow::anyhow!("its answer is cut short: {name}"),
        (Code::OutOfRange, _) if !is_of_etcd => TooLarge(name.into()).into(),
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

        _ => Refusal::Other(name.into()).into(),
    }
}

/// tonic would try to decode any body, and take a web page for an answer that was cut short.
fn ensure_is_grpc<B>(response: http::Response<B>) -> Result<http::Response<B>, tonic::Status> {
    // gRPC takes these, from a proxy in between, for "unavailable".
    if [429, 502, 503, 504].contains(&response.status().as_u16()) {
        return Err(tonic::Status::unavailable(format!("it answers with {}", response.status())));
    }
    let kind = response.headers().get(http::header::CONTENT_TYPE);
    if kind.is_some_and(|kind| kind.as_bytes().starts_with(b"application/grpc"))
        || response.headers().contains_key("grpc-status")
    {
        return Ok(response);
    }
    Err(tonic::Status::unimplemented("it does not speak etcd's protocol"))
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
    requests: http2::SendRequest<tonic::body::Body>,
    _connection: JoinSet<()>,
}

#[derive(Debug, thiserror::Error)]
#[error("its answer is too large: {0}")]
struct TooLarge(String);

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
            let mut builder = http2::Builder::new(TokioExecutor::new());
            builder.initial_stream_window_size(WINDOW).initial_connection_window_size(WINDOW);
            anyhow::Ok(builder.handshake(TokioIo::new(stream)).await?)
        };
        let (requests, connection) = timeout(CALL_LIMIT, connect).await.context("no answer")??;
        let mut task = JoinSet::new();
        task.spawn(async move { drop(connection.await) });
        Ok(Self { requests, _connection: task })
    }

    async fn call(&self, method: &str, message: impl Message + 'static) -> Result<()> {
        self.ask(method, message).await
    }

    async fn ask<T: Message + Default + 'static>(&self, method: &str, message: impl Message + 'static) -> Result<T> {
        self.ask_within(method, message, CALL_LIMIT, LARGEST_ANSWER).await
    }

    async fn ask_within<T: Message + Default + 'static>(
        &self,
        method: &str,
        message: impl Message + 'static,
        limit: Duration,
        largest: usize,
    ) -> Result<T> {
        let started = Instant::now();
        let mut answers = self.start(method, message, limit, largest).await?;
        let answer = answers.message().await.map_err(failure)?.context("its answer is empty")?;
        answers.trailers().await.map_err(failure)?;
        // Keys are read and written by the thousand.
        if !method.starts_with("KV/") {
            log_call(method, started);
        }
        Ok(answer)
    }

    /// `limit` is for the start of the answer. After that, only silence ends it, however slow the network is.
    async fn start<T: Message + Default + 'static>(
        &self,
        method: &str,
        message: impl Message + 'static,
        limit: Duration,
        largest: usize,
    ) -> Result<Streaming<T>> {
        let send = |request| {
            let response = self.requests.clone().send_request(request);
            async {
                let response = response
                    .await
                    .map_err(|error| tonic::Status::unavailable(format!("{:#}", anyhow::Error::new(error))))?;
                ensure_is_grpc(response).map(|response| response.map(|body| TimeoutBody::new(CALL_LIMIT, body)))
            }
        };
        let origin = http::Uri::from_static("https://etcd");
        let mut client = Grpc::with_origin(tower::service_fn(send), origin).max_decoding_message_size(largest);
        let path = format!("/etcdserverpb.{method}").parse()?;
        let answer = client.server_streaming(Request::new(message), path, ProstCodec::default());
        Ok(timeout(limit, answer).await.context("no answer")?.map_err(failure)?.into_inner())
    }
}

#[cfg(test)]
#[test]
fn only_a_fault_that_may_pass_is_no_refusal() {
    let of_page = |status: u16| {
        let page = http::Response::builder().status(status).header("content-type", "text/plain").body(()).unwrap();
        failure(ensure_is_grpc(page).unwrap_err())
    };
    assert_eq!(of_page(404).downcast_ref(), Some(&Refusal::Other("it does not speak etcd's protocol".into())));
    assert!(!of_page(503).is::<Refusal>());
    assert!(!failure(tonic::Status::unavailable("etcdserver: no leader")).is::<Refusal>());
    let compacted = tonic::Status::out_of_range("etcdserver: mvcc: required revision has been compacted");
    assert_eq!(failure(compacted).downcast_ref(), Some(&Refusal::Compacted));
    assert!(failure(tonic::Status::out_of_range("message length too large")).is::<TooLarge>());
}
