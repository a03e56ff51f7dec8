//! Which certificate a server shows. Nothing is sent to it, and nothing it says is trusted.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use anyhow::{Context, Result};
use tokio::net::TcpStream;
use tokio_rustls::{
    TlsConnector,
    rustls::{
        ClientConfig, DigitallySignedStruct, Error, SignatureScheme,
        client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        crypto::aws_lc_rs::default_provider,
        pki_types::{CertificateDer, ServerName, UnixTime},
    },
};

use crate::pki;

const LIMIT: Duration = Duration::from_secs(8);
/// Pods reach their API server by this name, so each one's certificate has it.
const OWN_NAME: &str = "kubernetes.default.svc";

/// Keeps the certificate, and ends the handshake.
#[derive(Debug, Default)]
struct Recorder(OnceLock<Vec<u8>>);

fn refusal<T>() -> Result<T, Error> {
    Err(Error::General("only the certificate was wanted".into()))
}

impl ServerCertVerifier for Recorder {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        self.0.get_or_init(|| certificate.to_vec());
        refusal()
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        refusal()
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        refusal()
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        default_provider().signature_verification_algorithms.supported_schemes()
    }
}

/// False for a proxy or an Ingress that answers in an API server's place.
pub async fn shows_certificate_of_api_server(server: &str) -> Result<bool> {
    let url = url::Url::parse(server)?;
    let (host, port) = url.host_str().zip(url.port_or_known_default()).context("it has no address")?;
    let host = host.trim_matches(['[', ']']);
    let recorder = Arc::new(Recorder::default());
    let config = ClientConfig::builder_with_provider(default_provider().into())
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(recorder.clone())
        .with_no_client_auth();
    let greet = async {
        let socket = TcpStream::connect((host, port)).await?;
        let _refused = TlsConnector::from(Arc::new(config)).connect(host.to_owned().try_into()?, socket).await;
        anyhow::Ok(())
    };
    tokio::time::timeout(LIMIT, greet).await.context("no answer")??;
    Ok(pki::serves(recorder.0.get().context("it shows no certificate")?, OWN_NAME))
}
