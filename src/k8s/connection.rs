//! The pool of connections to one API server.

use hyper_timeout::TimeoutConnector;
use hyper_util::{
    client::legacy::{Builder, connect::HttpConnector},
    rt::{TokioExecutor, TokioTimer},
};
use kube::client::ConfigExt;
use tower::{BoxError, ServiceBuilder};
use tower_http::decompression::DecompressionLayer;

use super::{ApiError, Cause};

pub(super) fn connect(config: &kube::Config) -> Result<kube::Client, ApiError> {
    // Only kube's own builder can use a proxy, or say when a plugin's certificate expires.
    let is_plain = config.proxy_url.is_none() && config.auth_info.exec.is_none();
    let client = if is_plain { with_no_delay(config) } else { config.clone().try_into() };
    client.map_err(|error| ApiError { cause: Cause::Access, ..ApiError::from_transport("use the kubeconfig", &error) })
}

/// kube has no setting for `TCP_NODELAY`, without which the first request on each connection waits 40 ms.
fn with_no_delay(config: &kube::Config) -> kube::Result<kube::Client> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    let mut connector = TimeoutConnector::new(config.rustls_https_connector_with_connector(tcp)?);
    connector.set_connect_timeout(config.connect_timeout);
    connector.set_read_timeout(config.read_timeout);
    connector.set_write_timeout(config.write_timeout);
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .layer(DecompressionLayer::new().no_br().no_deflate().no_zstd().gzip(!config.disable_compression))
        .option_layer(config.auth_layer()?)
        .layer(config.extra_headers_layer()?)
        .map_err(BoxError::from)
        .service(Builder::new(TokioExecutor::new()).pool_timer(TokioTimer::new()).build(connector));
    Ok(kube::Client::new(service, config.default_namespace.clone()))
}
