//! HTTP downloads, bounded in time and size and checked against a digest.

use std::{io::Write, path::Path, time::Duration};

use anyhow::{Context, Result, ensure};
use aws_lc_rs::digest;
use backon::{ExponentialBuilder, Retryable};

use crate::{
    files,
    report::{self, Event},
};

const CONNECT_LIMIT: Duration = Duration::from_secs(10);
const SILENCE_LIMIT: Duration = Duration::from_secs(30);
const LARGEST_TEXT: u64 = 1 << 20;
const LARGEST_FILE: u64 = 1 << 30;

pub struct Downloader(reqwest::Client);

/// A URL as it may be shown: a mirror's may hold a password.
fn shown(url: &str) -> String {
    let Ok(mut url) = url::Url::parse(url) else { return url.into() };
    let _ = (url.set_username(""), url.set_password(None));
    url.into()
}

fn can_heal(error: &anyhow::Error) -> bool {
    error.downcast_ref::<reqwest::Error>().is_some_and(|error| match error.status() {
        Some(status) => status.is_server_error() || status == http::StatusCode::TOO_MANY_REQUESTS,
        None => !error.is_builder(),
    })
}

impl Downloader {
    pub fn new() -> Result<Self> {
        let builder = reqwest::Client::builder().user_agent(concat!("ctl/", env!("CARGO_PKG_VERSION")));
        Ok(Self(builder.connect_timeout(CONNECT_LIMIT).read_timeout(SILENCE_LIMIT).build()?))
    }

    pub async fn text(&self, url: &str) -> Result<String> {
        files::decode(self.fetch(url, LARGEST_TEXT, || Ok(Vec::new())).await?.0)
    }

    pub async fn file(&self, url: &str, sha256: &str, destination: &Path) -> Result<()> {
        let (file, actual) = self.fetch(url, LARGEST_FILE, || Ok(fs_err::File::create(destination)?)).await?;
        ensure!(
            actual.eq_ignore_ascii_case(sha256),
            "{} has SHA-256 {actual}, not the published {sha256}; it was not kept",
            shown(url)
        );
        Ok(file.sync_all()?)
    }

    /// Writes the body to a new sink on each try, and returns the last sink with the body's SHA-256.
    async fn fetch<W: Write>(&self, url: &str, largest: u64, sink: impl Fn() -> Result<W>) -> Result<(W, String)> {
        let name = url.rsplit('/').next().unwrap_or_default();
        let attempt = || async {
            let response = self.0.get(url).send().await.and_then(reqwest::Response::error_for_status);
            let mut response = response.map_err(reqwest::Error::without_url)?;
            let (mut sink, mut hash, mut bytes) = (sink()?, digest::Context::new(&digest::SHA256), 0);
            let total = response.content_length();
            while let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url)? {
                bytes += chunk.len() as u64;
                ensure!(bytes <= largest, "it is larger than the limit of {} MiB", largest >> 20);
                hash.update(&chunk);
                sink.write_all(&chunk)?;
                report::emit(Event::Transfer { name, bytes, total });
            }
            Ok((sink, files::hex(hash.finish())))
        };
        let policy = ExponentialBuilder::new().with_min_delay(Duration::from_millis(250)).with_jitter();
        let outcome = attempt.retry(policy).when(can_heal).await;
        report::emit(Event::TransferEnded);
        outcome.with_context(|| format!("cannot download {}", shown(url)))
    }
}
