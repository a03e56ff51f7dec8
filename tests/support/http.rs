//! A small HTTP server on loopback.

use std::sync::Arc;

use ctl::pki::Identity;
use http_body_util::{BodyExt, Full, combinators::UnsyncBoxBody};
use hyper::{Request, Response, body::Bytes, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        ServerConfig,
        crypto::aws_lc_rs::default_provider,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    },
};

pub type Body = UnsyncBoxBody<Bytes, std::io::Error>;

/// In place of a status: close the connection with no answer.
pub const HANG_UP: u16 = 599;

pub fn respond(status: u16, body: impl Into<Bytes>) -> Response<Body> {
    let body = Full::new(body.into()).map_err(|never| match never {}).boxed_unsync();
    Response::builder().status(status).header("content-type", "application/json").body(body).unwrap()
}

pub async fn listen() -> (TcpListener, u16) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

pub fn tls_as(identity: &Identity) -> TlsAcceptor {
    let certificate = CertificateDer::from_pem_slice(identity.certificate.as_bytes()).unwrap();
    let key = PrivateKeyDer::from_pem_slice(identity.key.as_bytes()).unwrap();
    let builder = ServerConfig::builder_with_provider(default_provider().into());
    let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    Arc::new(builder.with_single_cert(vec![certificate], key).unwrap()).into()
}

/// Serves until the test's runtime ends. With an identity, over TLS.
pub fn serve<F>(
    listener: TcpListener,
    identity: Option<&Identity>,
    handle: impl Fn(Request<Bytes>) -> F + Send + Sync + 'static,
) where
    F: Future<Output = Response<Body>> + Send,
{
    let tls = identity.map(tls_as);
    let handle = Arc::new(handle);
    let service = service_fn(move |request: Request<hyper::body::Incoming>| {
        let handle = handle.clone();
        async move {
            let (head, body) = request.into_parts();
            let response = handle(Request::from_parts(head, body.collect().await?.to_bytes())).await;
            anyhow::ensure!(response.status() != HANG_UP, "hanging up");
            Ok(response)
        }
    });
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            stream.set_nodelay(true).unwrap();
            let (tls, service) = (tls.clone(), service.clone());
            tokio::spawn(async move {
                let server = http1::Builder::new();
                match tls {
                    Some(tls) => {
                        server.serve_connection(TokioIo::new(tls.accept(stream).await.ok()?), service).await.ok()
                    }
                    None => server.serve_connection(TokioIo::new(stream), service).with_upgrades().await.ok(),
                }
            });
        }
    });
}
