//! The few calls of etcd's gRPC API that tenants need. Its JSON gateway refuses a client certificate with a name.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result};
use prost::{Message, bytes::Bytes};
use tokio::{net::TcpStream, task::JoinSet};
use tokio_rustls::{
    TlsConnector,
    rustls::{
        ClientConfig, RootCertStore,
        crypto::aws_lc_rs,
        pki_types::{CertificateDer, PrivateKeyDer, ServerName, pem::PemObject},
    },
};

use crate::pki::Identity;

pub const ROOT: &str = "root";
const CALL_LIMIT: Duration = Duration::from_secs(15);
const READ_WRITE: i32 = 2;
const UNAVAILABLE: &str = "14";

/// An answer that asking again will not change.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("the user or role exists already")]
    AlreadyExists,
    #[error("there is no such user or role")]
    NotFound,
    #[error("etcdserver: permission denied")]
    PermissionDenied,
    #[error("{0}")]
    Other(String),
}

/// etcd's status codes are too coarse, so its protocol names each error by a fixed text (Go's `rpctypes`).
fn failure(status: &str, name: &str) -> anyhow::Error {
    match (status, name.trim_start_matches("etcdserver: ")) {
        (UNAVAILABLE, _) => anyhow::anyhow!("{name}"),
        // Another tenant's user came or went meanwhile.
        (_, "revision of auth store is old") => anyhow::anyhow!("its users changed"),
        (_, "user name already exists" | "role name already exists") => Refusal::AlreadyExists.into(),
        (_, "user name not found" | "role name not found") => Refusal::NotFound.into(),
        (_, "permission denied") => Refusal::PermissionDenied.into(),
        ("", _) => Refusal::Other("it does not speak etcd's protocol".into()).into(),
        _ => Refusal::Other(name.into()).into(),
    }
}

/// The request of most calls: a user's or role's name, and for a grant the role's.
#[derive(Message)]
struct Names {
    #[prost(string, tag = "1")]
    first: String,
    #[prost(string, tag = "2")]
    second: String,
}

#[derive(Message)]
struct NewUser {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(message, tag = "3")]
    options: Option<UserOptions>,
}

#[derive(Message)]
struct UserOptions {
    #[prost(bool, tag = "1")]
    no_password: bool,
}

#[derive(Message)]
struct User {
    #[prost(string, repeated, tag = "2")]
    roles: Vec<String>,
}

#[derive(Message)]
struct Grant {
    #[prost(string, tag = "1")]
    role: String,
    #[prost(message, tag = "2")]
    permission: Option<Permission>,
}

#[derive(Message)]
struct Permission {
    #[prost(int32, tag = "1")]
    kind: i32,
    #[prost(string, tag = "2")]
    key: String,
    #[prost(string, tag = "3")]
    range_end: String,
}

pub struct Etcd {
    requests: h2::client::SendRequest<Bytes>,
    _connection: JoinSet<()>,
}

fn names(first: &str, second: &str) -> Names {
    Names { first: first.into(), second: second.into() }
}

/// Exactly the keys below `/tenant/`, since `0` is the character after `/`.
fn range_of(tenant: &str) -> Names {
    names(&format!("/{tenant}/"), &format!("/{tenant}0"))
}

/// Takes one refusal for success, which makes a call repeatable.
fn unless(expected: Refusal, outcome: Result<Vec<u8>>) -> Result<Option<Vec<u8>>> {
    match outcome {
        Err(error) if error.downcast_ref() == Some(&expected) => Ok(None),
        outcome => outcome.map(Some),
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
            anyhow::Ok(h2::client::handshake(stream).await?)
        };
        let (requests, connection) = tokio::time::timeout(CALL_LIMIT, connect).await.context("no answer")??;
        let mut task = JoinSet::new();
        task.spawn(async move { drop(connection.await) });
        Ok(Self { requests, _connection: task })
    }

    async fn call(&self, method: &str, message: impl Message) -> Result<Vec<u8>> {
        let exchange = async {
            let request = http::Request::post(format!("https://etcd/etcdserverpb.{method}"))
                .header("content-type", "application/grpc")
                .header("te", "trailers");
            let (response, mut sender) = self.requests.clone().ready().await?.send_request(request.body(())?, false)?;
            let body = message.encode_to_vec();
            // A message follows a flag for compression and its length.
            sender.send_data([&[0][..], &u32::try_from(body.len())?.to_be_bytes(), &body].concat().into(), true)?;
            let (head, mut stream) = response.await?.into_parts();
            let mut answer = Vec::new();
            while let Some(chunk) = stream.data().await.transpose()? {
                answer.extend_from_slice(&chunk);
            }
            let fields = stream.trailers().await?.unwrap_or(head.headers);
            let field = |name| fields.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
            match field("grpc-status") {
                "0" => Ok(answer.get(5..).unwrap_or_default().to_vec()),
                status => Err(failure(status, field("grpc-message"))),
            }
        };
        tokio::time::timeout(CALL_LIMIT, exchange).await.context("no answer")?
    }

    /// Whether [`Self::add_user`] has run to its end.
    pub async fn has_user(&self, name: &str) -> Result<bool> {
        let answer = unless(Refusal::NotFound, self.call("Auth/UserGet", names(name, "")).await)?;
        Ok(User::decode(answer.unwrap_or_default().as_slice())?.roles.iter().any(|role| role == name))
    }

    /// A user who is known by certificate, with a role of the same name. Any but `root` gets its own keys.
    pub async fn add_user(&self, name: &str) -> Result<()> {
        let user = NewUser { name: name.into(), options: Some(UserOptions { no_password: true }) };
        unless(Refusal::AlreadyExists, self.call("Auth/UserAdd", user).await)?;
        unless(Refusal::AlreadyExists, self.call("Auth/RoleAdd", names(name, "")).await)?;
        if name != ROOT {
            let Names { first: key, second: range_end } = range_of(name);
            let permission = Some(Permission { kind: READ_WRITE, key, range_end });
            self.call("Auth/RoleGrantPermission", Grant { role: name.into(), permission }).await?;
        }
        self.call("Auth/UserGrantRole", names(name, name)).await.map(drop)
    }

    pub async fn enable_authentication(&self) -> Result<()> {
        self.add_user(ROOT).await?;
        self.call("Auth/AuthEnable", ()).await.map(drop)
    }

    /// Whether this connection's user is kept from a tenant's keys.
    pub async fn is_kept_from(&self, tenant: &str) -> Result<bool> {
        let read = self.call("KV/Range", names(&range_of(tenant).first, "")).await;
        Ok(unless(Refusal::PermissionDenied, read)?.is_none())
    }

    /// The rights go before the keys, so that a pod that still runs can write no more.
    pub async fn remove_user(&self, name: &str) -> Result<()> {
        unless(Refusal::NotFound, self.call("Auth/RoleDelete", names(name, "")).await)?;
        unless(Refusal::NotFound, self.call("Auth/UserDelete", names(name, "")).await)?;
        self.call("KV/DeleteRange", range_of(name)).await.map(drop)
    }
}
