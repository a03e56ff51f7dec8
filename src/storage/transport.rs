//! The time limits of each request to an object store, and which failures are tried again.

use std::{
    io,
    sync::atomic::{AtomicU32, Ordering},
    time::Duration,
};

use futures::TryStreamExt;
use object_store::{
    BackoffConfig, ClientOptions, RetryConfig,
    client::{
        HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpResponse, HttpService, ReqwestConnector,
    },
};
use tokio::time::timeout;

use super::archive::LARGEST;
use crate::report;

/// For the start of an answer, and for each further piece of it. Several fit into the life of the lock.
const SILENCE_LIMIT: Duration = Duration::from_secs(4);
/// A store may join the parts of a large upload before it answers.
const JOINING_LIMIT: Duration = Duration::from_secs(30);
/// Longer than the life of the lock.
const RETRY_LIMIT: Duration = Duration::from_secs(45);
const MOST_SECONDS_PER_MEBIBYTE: u32 = 32;

pub fn retries() -> RetryConfig {
    let backoff = BackoffConfig { max_backoff: Duration::from_secs(1), ..BackoffConfig::default() };
    RetryConfig { backoff, max_retries: usize::MAX, retry_timeout: RETRY_LIMIT }
}

#[derive(Debug)]
pub struct Connector;

impl HttpConnector for Connector {
    fn connect(&self, options: &ClientOptions) -> object_store::Result<HttpClient> {
        let client = ReqwestConnector::default().connect(&options.clone().with_timeout_disabled())?;
        Ok(HttpClient::new(Transport { client, seconds_per_mebibyte: AtomicU32::new(1) }))
    }
}

#[derive(Debug)]
struct Transport {
    client: HttpClient,
    /// What an upload may take on top. It doubles when one runs out of time, so that a slow link gets through.
    seconds_per_mebibyte: AtomicU32,
}

fn silence(limit: Duration) -> HttpError {
    HttpError::new(HttpErrorKind::Timeout, io::Error::other(format!("no answer in {limit:.0?}")))
}

impl Transport {
    async fn send(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let mebibytes = request.body().content_length() as f64 / f64::from(1 << 20);
        let pace = self.seconds_per_mebibyte.load(Ordering::Relaxed);
        let query = request.uri().query().unwrap_or_default();
        let joins_parts = request.method() == http::Method::POST && query.contains("uploadId=");
        let patience = if joins_parts { JOINING_LIMIT } else { SILENCE_LIMIT };
        let limit = patience + Duration::from_secs_f64(mebibytes * f64::from(pace));
        let Ok(response) = timeout(limit, self.client.execute(request)).await else {
            if mebibytes >= 0.25 {
                self.seconds_per_mebibyte.store((2 * pace).min(MOST_SECONDS_PER_MEBIBYTE), Ordering::Relaxed);
            }
            return Err(silence(limit));
        };
        // Read here, so that an answer which breaks off is asked for again.
        let (head, body) = response?.into_parts();
        let mut pieces = body.bytes_stream();
        let mut content = Vec::new();
        while let Some(piece) = timeout(patience, pieces.try_next()).await.map_err(|_| silence(patience))?? {
            content.extend_from_slice(&piece);
            if content.len() as u64 > LARGEST {
                let problem = io::Error::other(format!("it is over the limit of {} GiB", LARGEST >> 30));
                return Err(HttpError::new(HttpErrorKind::InvalidRequest, problem));
            }
        }
        Ok(HttpResponse::from_parts(head, content.into()))
    }
}

#[async_trait::async_trait]
impl HttpService for Transport {
    /// Each write of ours is conditional or repeatable, so all failures get the kind that `object_store` always retries.
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        match self.send(request).await {
            Err(error) if error.kind() != HttpErrorKind::InvalidRequest => {
                let cause = anyhow::Error::new(error).root_cause().to_string();
                report::pending(format!("trying the object store again: {cause}"));
                Err(HttpError::new(HttpErrorKind::Request, io::Error::other(cause)))
            }
            outcome => outcome,
        }
    }
}
