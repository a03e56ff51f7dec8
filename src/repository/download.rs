//! HTTP downloads, bounded in time and size, and tried again where that can help.

use std::{io::Write, path::Path, sync::OnceLock, time::Duration};

use anyhow::{Context, Result, ensure};
use aws_lc_rs::digest;
use backon::ExponentialBuilder;
use http::{HeaderMap, StatusCode, header};
use reqwest::redirect;
use serde::de::DeserializeOwned;
use url::Url;

use crate::{
    exit::{Exit, OrExit},
    files,
    net::{USER_AGENT, ensure_is_secure, shown},
    report::{self, Event},
    retry::retry,
};

pub const CONNECT_LIMIT: Duration = Duration::from_secs(10);
pub const SILENCE_LIMIT: Duration = Duration::from_secs(30);
pub const LARGEST_TEXT: u64 = 64 << 20;
pub const LARGEST_FILE: u64 = 1 << 30;
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(60);
const MOST_PAGES: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Connectivity {
    Online,
    /// `--offline`: only what is on this host.
    Offline,
}

pub struct Downloader {
    pub connectivity: Connectivity,
    /// Made on first use: loading the system's certificates would slow a run that needs none.
    client: OnceLock<reqwest::Client>,
}

#[derive(Clone, Copy)]
pub struct Get<'a> {
    pub url: &'a str,
    pub accept: &'static str,
    pub token: Option<&'a str>,
    /// The variable that supplies the token, to name when the server wants one.
    pub token_variable: Option<&'static str>,
}

impl<'a> Get<'a> {
    pub fn plain(url: &'a str) -> Self {
        Self { url, accept: "*/*", token: None, token_variable: None }
    }
}

/// An answer other than success.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
struct HttpError {
    status: StatusCode,
    message: String,
    /// How long to wait at least, if trying again may help.
    retry_after: Option<Duration>,
}

impl HttpError {
    fn new(get: Get<'_>, status: StatusCode, headers: &HeaderMap) -> Self {
        let number = |name| headers.get(name).and_then(|value| value.to_str().ok()?.parse::<u32>().ok());
        let asked_pause = number("retry-after").map(|seconds| Duration::from_secs(seconds.into()));
        let may_be_quota = matches!(status, StatusCode::FORBIDDEN | StatusCode::TOO_MANY_REQUESTS);
        let is_used_up =
            may_be_quota && (number("x-ratelimit-remaining") == Some(0) || asked_pause > Some(LONGEST_RETRY_AFTER));
        let remedy = match (get.token_variable, get.token) {
            (Some(variable), None) => format!("; set {variable}"),
            (Some(variable), Some(_)) if !is_used_up => format!("; check {variable}"),
            _ => String::new(),
        };
        let message = if is_used_up {
            let reset = number("x-ratelimit-reset")
                .or(number("ratelimit-reset"))
                .and_then(|at| jiff::Timestamp::from_second(at.into()).ok());
            let until = reset.map(|at| format!(" until {at}")).unwrap_or_default();
            format!(
                "the request quota is used up{until}{remedy}. A pinned version, as in NAME:VERSION, needs no look-up"
            )
        } else if may_be_quota || status == StatusCode::UNAUTHORIZED {
            format!("{status}{remedy}")
        } else {
            status.to_string()
        };
        let is_passing = status.is_server_error()
            || status == StatusCode::TOO_MANY_REQUESTS
            || (may_be_quota && asked_pause.is_some());
        Self {
            status,
            message,
            retry_after: (is_passing && !is_used_up).then(|| asked_pause.unwrap_or_default().min(LONGEST_RETRY_AFTER)),
        }
    }
}

struct Fetched<W> {
    sink: W,
    sha256: String,
    next_page: Option<String>,
}

/// Holds each redirect to the rule for downloads before it is followed, and never leaves https.
fn follow(attempt: redirect::Attempt<'_>) -> redirect::Action {
    let leaves_https =
        attempt.url().scheme() != "https" && attempt.previous().iter().any(|url| url.scheme() == "https");
    if leaves_https || ensure_is_secure(attempt.url()).is_err() {
        return attempt.error("it redirects to plain http");
    }
    redirect::Policy::default().redirect(attempt)
}

pub fn retry_policy() -> ExponentialBuilder {
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(250)).with_jitter()
}

fn pause_before_retry(error: &anyhow::Error) -> Option<Duration> {
    match error.downcast_ref::<HttpError>() {
        Some(failure) => failure.retry_after,
        None => error
            .downcast_ref::<reqwest::Error>()
            .filter(|error| !error.is_builder() && !error.is_redirect())
            .map(|_| Duration::ZERO),
    }
}

/// The `rel="next"` link, if it stays on the same server: the token goes with it.
fn next_page(current: &Url, headers: &HeaderMap) -> Option<String> {
    let links = headers.get(header::LINK)?.to_str().ok()?;
    let target = links.split(',').find(|link| link.contains("rel=\"next\""))?.split(['<', '>']).nth(1)?;
    current.join(target).ok().filter(|next| next.origin() == current.origin()).map(Into::into)
}

impl Downloader {
    pub fn new(connectivity: Connectivity) -> Self {
        Self { connectivity, client: OnceLock::new() }
    }

    pub fn ensure_online(&self, wanted: &str) -> Result<()> {
        let wanted = shown(wanted);
        ensure!(
            self.connectivity == Connectivity::Online,
            "{wanted} is not in the cache, and --offline forbids asking for it"
        );
        Ok(())
    }

    /// Every request gets its client here, so none escapes these checks.
    fn client_for(&self, url: &str) -> Result<&reqwest::Client> {
        ensure_is_secure(&Url::parse(url).with_context(|| format!("{url} is not a URL"))?)?;
        self.ensure_online(url)?;
        if let Some(client) = self.client.get() {
            return Ok(client);
        }
        let builder = reqwest::Client::builder().user_agent(USER_AGENT).redirect(redirect::Policy::custom(follow));
        let client = builder.connect_timeout(CONNECT_LIMIT).read_timeout(SILENCE_LIMIT).build()?;
        Ok(self.client.get_or_init(|| client))
    }

    /// `None` when the server has no such file.
    pub async fn bytes(&self, get: Get<'_>) -> Result<Option<Vec<u8>>> {
        self.bytes_within(get, LARGEST_TEXT).await
    }

    pub async fn bytes_within(&self, get: Get<'_>, largest: u64) -> Result<Option<Vec<u8>>> {
        Ok(self.fetch(get, largest, || Ok(Vec::new())).await?.map(|fetched| fetched.sink))
    }

    pub async fn text(&self, get: Get<'_>) -> Result<String> {
        files::decode(self.bytes(get).await?.ok_or_else(|| not_found(get.url))?).context(shown(get.url))
    }

    /// The items of a JSON list, from all its pages.
    pub async fn list<T: DeserializeOwned>(&self, first: Get<'_>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        let mut next = Some(first.url.to_owned());
        for _ in 0..MOST_PAGES {
            let Some(url) = next else { break };
            let page = self.fetch(Get { url: &url, ..first }, LARGEST_TEXT, || Ok(Vec::new())).await?;
            let page = page.ok_or_else(|| not_found(&url))?;
            let listed = serde_json::from_slice::<Vec<T>>(&page.sink);
            items.extend(listed.with_context(|| format!("{} is not a JSON list", shown(&url)))?);
            next = page.next_page;
        }
        Ok(items)
    }

    pub async fn file(&self, url: &str, sha256: &str, destination: &Path) -> Result<()> {
        let fetched = self.fetch(Get::plain(url), LARGEST_FILE, || Ok(fs_err::File::create(destination)?)).await?;
        let Fetched { sink, sha256: actual, .. } = fetched.ok_or_else(|| not_found(url))?;
        ensure!(
            actual.eq_ignore_ascii_case(sha256),
            "{} has SHA-256 {actual}, not the published {sha256}; it was not kept",
            shown(url)
        );
        Ok(sink.sync_all()?)
    }

    /// Writes the body to a new sink on each try.
    async fn fetch<W: Write>(
        &self,
        get: Get<'_>,
        largest: u64,
        sink: impl Fn() -> Result<W>,
    ) -> Result<Option<Fetched<W>>> {
        let client = self.client_for(get.url)?;
        let url = shown(get.url);
        let name = url.rsplit('/').next().unwrap_or_default();
        let attempt = || async {
            report::debug(format!("downloading {url}"));
            let request = client.get(get.url).header(header::ACCEPT, get.accept);
            // reqwest drops the token when a redirect leaves the host.
            let request = if let Some(token) = get.token { request.bearer_auth(token) } else { request };
            let mut response = request.send().await.map_err(reqwest::Error::without_url)?;
            ensure!(response.status().is_success(), HttpError::new(get, response.status(), response.headers()));
            let mut sink = sink()?;
            let mut hash = digest::Context::new(&digest::SHA256);
            let mut bytes = 0;
            let total = response.content_length();
            while let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url)? {
                bytes += chunk.len() as u64;
                ensure!(bytes <= largest, "it is larger than the limit of {} MiB", largest >> 20);
                hash.update(&chunk);
                sink.write_all(&chunk)?;
                if largest == LARGEST_FILE {
                    report::emit(Event::Transfer { name, bytes, total });
                }
            }
            let next_page = next_page(response.url(), response.headers());
            Ok(Fetched { sink, sha256: files::hex(hash.finish()), next_page })
        };
        let outcome = retry(retry_policy(), pause_before_retry, attempt).await;
        report::emit(Event::TransferEnded);
        let is_absent = |failure: &HttpError| matches!(failure.status, StatusCode::NOT_FOUND | StatusCode::GONE);
        match outcome {
            Err(error) if error.downcast_ref().is_some_and(is_absent) => Ok(None),
            outcome => outcome.map(Some).with_context(|| format!("cannot download {url}")).or_exit(Exit::Other),
        }
    }
}

fn not_found(url: &str) -> anyhow::Error {
    anyhow::anyhow!("cannot download {}: 404 Not Found", shown(url))
}
