//! Sending requests: time limits, the one retry policy, and renewal of credentials.

use std::{
    any::Any,
    sync::{Arc, Mutex, OnceLock},
    time::Duration,
};

use backon::ConstantBuilder;
use futures::future::BoxFuture;
use http::{HeaderValue, Method, header};
use http_body_util::{BodyExt, Limited};
use kube::config::AuthInfo;
use serde_json::Value;
use tokio::{
    sync::Semaphore,
    time::{Instant, sleep, timeout},
};

use super::{
    Access, ApiError, Cause, Reason,
    connection::connect,
    events::Feeds,
    request::{Reads, Request},
    resource::Catalog,
    stored::{self, Stored, StoredValues},
    warnings,
};
use crate::{
    exit::{Exit, OrExit},
    net,
    report::{self, locked},
    retry::backoff,
    version::Version,
};

const AT_ONCE: usize = 8;
const AT_ONCE_IN_A_FLEET: usize = 32;
/// A connection that is silent for this long may have stalled. Each further try waits twice as long.
const FIRST_REQUEST_LIMIT: Duration = Duration::from_secs(12);
const REQUEST_LIMIT: Duration = Duration::from_secs(65);
/// A server also answers 409 when it loses a race of its own, as over a quota.
const CONFLICT_RETRIES: u32 = 4;
const LARGEST_ANSWER: usize = 256 << 20;
const CONNECT_LIMIT: Duration = Duration::from_secs(10);
const PROBE_LIMIT: Duration = Duration::from_secs(3);
const FIRST_CONTACT_LIMIT: Duration = Duration::from_secs(8);
const FIRST_CONTACT_RETRIES: Duration = Duration::from_secs(4);
/// Long enough for an API server to restart.
const SILENCE_LIMIT: Duration = Duration::from_secs(120);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
const RENEW_BEFORE: jiff::SignedDuration = jiff::SignedDuration::from_secs(10);

#[derive(Clone)]
pub struct Client(Arc<Shared>);

struct Shared {
    config: kube::Config,
    /// Those of `config`, until they are renewed.
    credentials: Arc<Mutex<AuthInfo>>,
    renewal: Option<Renewal>,
    connection: Mutex<kube::Client>,
    in_flight: Arc<Semaphore>,
    feeds: Option<Arc<Feeds>>,
    /// It grows if a server turns out to be slow.
    first_limit: Mutex<Duration>,
    catalog: Arc<Catalog>,
    /// Set for a copy of a plane's data. Its server then takes the place of `connection`.
    stored: Option<Arc<Stored<Client>>>,
    /// Taken before the first write, so that a run with nothing to do writes nothing at all.
    guard: OnceLock<Arc<dyn Guard>>,
}

/// Reads a kubeconfig again, whose token somebody else renews.
pub type Renewal = Arc<dyn Fn() -> BoxFuture<'static, Option<Access>> + Send + Sync>;

/// A lock that a client holds while it writes. Taking it sends requests in turn, so its futures are boxed.
pub(super) trait Guard: Any + Send + Sync {
    fn until_free(&self) -> BoxFuture<'_, Result<(), ApiError>>;
    fn take(&self) -> BoxFuture<'_, Result<(), ApiError>>;
    fn give_back(&self) -> BoxFuture<'_, ()>;
}

pub(super) fn retry_pauses() -> impl FnMut() -> Duration + Send {
    backoff(Duration::from_millis(50), LONGEST_PAUSE)
}

/// For a caller that will not wait for a webhook that is down. One failed call does not show that it is.
pub(super) const FOR_A_WEBHOOK: ConstantBuilder =
    ConstantBuilder::new().with_delay(Duration::from_millis(300)).with_max_times(2);

fn version_in(answer: &Value) -> Option<Version> {
    answer["gitVersion"].as_str()?.parse().ok()
}

impl Client {
    pub fn new(access: &Access) -> Result<Self, ApiError> {
        let mut config = access.config.clone();
        config.default_retry = false;
        config.connect_timeout = Some(CONNECT_LIMIT);
        config.headers.push((header::USER_AGENT, HeaderValue::from_static(net::USER_AGENT)));
        Ok(Self(Arc::new(Shared {
            connection: Mutex::new(connect(&config)?),
            credentials: Arc::new(config.auth_info.clone().into()),
            renewal: None,
            config,
            in_flight: Semaphore::new(AT_ONCE).into(),
            feeds: None,
            first_limit: FIRST_REQUEST_LIMIT.into(),
            catalog: Arc::default(),
            stored: None,
            guard: OnceLock::new(),
        })))
    }

    /// Leads nowhere: nothing can listen on port 0.
    pub fn without_server() -> Result<Self, ApiError> {
        Self::new(&Access::anonymous(http::Uri::from_static("http://127.0.0.1:0")))
    }

    /// Reads a copy of an API server's data. It awaits `server`, which is to serve that copy, only if it must.
    pub fn of_stored(
        values: StoredValues,
        version: Option<Version>,
        server: impl Future<Output = Result<Self, ApiError>> + Send + 'static,
    ) -> Result<Self, ApiError> {
        let stored = Some(Stored::new(values, version, server).into());
        let client = Self(Shared { stored, ..Self::without_server()?.relative() }.into());
        stored::built_in_resources().for_each(|resource| client.catalog().add(resource, true));
        Ok(client)
    }

    /// Whether it reads a copy, on which no controller acts.
    pub fn is_of_stored(&self) -> bool {
        self.0.stored.is_some()
    }

    async fn with_server(&self) -> Result<Self, ApiError> {
        match &self.0.stored {
            Some(stored) => stored.server().await,
            None => Ok(self.clone()),
        }
    }

    /// Connects to a management cluster and reads its version, giving up within ten seconds.
    pub async fn reach(access: &Access) -> anyhow::Result<(Self, Version)> {
        let client = Self::new(access)?;
        let request = Request::get(format!("reach the management cluster at {}", client.server()), "/version");
        let silence =
            || ApiError::new(Cause::Network, &request.action, format!("no answer in {FIRST_CONTACT_LIMIT:?}"));
        let ask = || client.retry(&request, FIRST_CONTACT_LIMIT, FIRST_CONTACT_RETRIES);
        // A second connection, in case the first has stalled and is not just slow.
        let again = async {
            sleep(PROBE_LIMIT).await;
            ask().await
        };
        let answer = timeout(FIRST_CONTACT_LIMIT, async {
            tokio::select! { answer = ask() => answer, answer = again => answer }
        })
        .await;
        let answer = answer.unwrap_or_else(|_| Err(silence())).or_exit(Exit::Management)?;
        let version = version_in(&answer)
            .ok_or_else(|| Exit::Management.error(format!("{} is not a Kubernetes API server", client.server())))?;
        Ok((client, version.release()))
    }

    /// A client for the same cluster with no guard.
    pub fn without_lock(&self) -> Self {
        Self(self.relative().into())
    }

    /// After a 401, it asks `renewal` for other credentials.
    pub fn renewing(&self, renewal: Renewal) -> Self {
        Self(Shared { renewal: Some(renewal), ..self.relative() }.into())
    }

    /// Like [`Self::without_lock`], with its own share of requests in flight.
    pub(super) fn with_own_queue(&self) -> Self {
        Self(Shared { in_flight: Semaphore::new(AT_ONCE).into(), feeds: None, ..self.relative() }.into())
    }

    /// Like [`Self::with_own_queue`], and gives up on a stalled connection early.
    pub(super) fn with_short_timeout(&self) -> Self {
        Self(Shared { first_limit: Duration::from_secs(5).into(), ..self.with_own_queue().relative() }.into())
    }

    /// Its siblings share their watches.
    pub fn for_fleet(&self) -> Self {
        let in_flight = Semaphore::new(AT_ONCE_IN_A_FLEET).into();
        Self(Shared { in_flight, feeds: Some(Arc::default()), ..self.relative() }.into())
    }

    fn relative(&self) -> Shared {
        Shared {
            config: self.0.config.clone(),
            credentials: self.0.credentials.clone(),
            renewal: self.0.renewal.clone(),
            connection: locked(&self.0.connection).clone().into(),
            in_flight: self.0.in_flight.clone(),
            feeds: self.0.feeds.clone(),
            first_limit: self.first_limit().into(),
            catalog: self.0.catalog.clone(),
            stored: self.0.stored.clone(),
            guard: OnceLock::new(),
        }
    }

    pub(super) fn guard(&self) -> &OnceLock<Arc<dyn Guard>> {
        &self.0.guard
    }

    pub(super) fn feeds(&self) -> Option<&Feeds> {
        self.0.feeds.as_deref()
    }

    /// Takes the guard's lock ahead of a change that is not a request of ours, or of reads that must stay true.
    pub async fn take_lock(&self) -> Result<(), ApiError> {
        match self.0.guard.get() {
            Some(lock) => lock.take().await,
            None => Ok(()),
        }
    }

    pub async fn release_lock(&self) {
        if let Some(lock) = self.0.guard.get() {
            lock.give_back().await;
        }
    }

    /// The server's URL, without any user name or password in it.
    pub fn server(&self) -> String {
        let url = &self.0.config.cluster_url;
        let host = url.authority().and_then(|authority| authority.as_str().rsplit('@').next()).unwrap_or_default();
        format!("{}://{host}{}", url.scheme_str().unwrap_or("https"), url.path().trim_end_matches('/'))
    }

    /// A kubeconfig that gives another program the same access, for as long as this client has it.
    pub async fn kubeconfig(&self) -> Result<Value, ApiError> {
        Ok(super::kubeconfig::of(&self.with_server().await?.current_config()))
    }

    fn current_config(&self) -> kube::Config {
        let mut config = self.0.config.clone();
        config.auth_info = locked(&self.0.credentials).clone();
        config
    }

    pub fn default_namespace(&self) -> &str {
        &self.0.config.default_namespace
    }

    pub async fn kubernetes_version(&self) -> Result<Option<Version>, ApiError> {
        let request =
            Request { reads: Some(Reads::Version), ..Request::get("read the Kubernetes version", "/version") };
        Ok(version_in(&self.send(&request).await?))
    }

    /// One quick try at a health endpoint.
    pub async fn probe(&self, path: &str) -> Result<(), ApiError> {
        self.exchange(&Request::get(format!("reach {}", self.server()), path), PROBE_LIMIT).await.map(drop)
    }

    /// One quick try at reading a path, for a cluster that may not be up.
    pub async fn peek(&self, path: &str) -> Result<Value, ApiError> {
        self.once(&Request::get(format!("read {}{path}", self.server()), path), PROBE_LIMIT).await
    }

    /// One try at reading what is not JSON, such as a pod's log.
    pub async fn text(&self, path: &str) -> Result<String, ApiError> {
        let request = Request { accept: "*/*", ..Request::get(format!("read {path}"), path) };
        Ok(String::from_utf8_lossy(&self.exchange(&request, REQUEST_LIMIT).await?).into_owned())
    }

    /// Sends a request, trying again for as long as the error can heal. The step's deadline bounds that.
    pub(super) async fn send(&self, request: &Request) -> Result<Value, ApiError> {
        if request.method != Method::GET && !request.path.contains("dryRun=All") {
            self.take_lock().await?;
        }
        self.retry(request, self.first_limit(), SILENCE_LIMIT).await
    }

    async fn retry(&self, request: &Request, mut limit: Duration, silence_limit: Duration) -> Result<Value, ApiError> {
        let mut pause = retry_pauses();
        let mut last_answer = Instant::now();
        let mut conflicts = 0;
        loop {
            let started = Instant::now();
            let error = match self.once(request, limit).await {
                Err(error) if error.can_heal() => error,
                Err(error)
                    if error.is_passing_conflict()
                        && conflicts < CONFLICT_RETRIES
                        && self.may_still_succeed(request, limit).await =>
                {
                    error
                }
                outcome => return outcome,
            };
            conflicts += u32::from(error.cause == Cause::Conflict);
            if started.elapsed() >= limit {
                limit = (limit * 2).min(REQUEST_LIMIT);
            }
            if error.cause != Cause::Network {
                last_answer = Instant::now();
            } else if last_answer.elapsed() >= silence_limit {
                return Err(error);
            }
            report::pending(format!("{error} (trying again)"));
            sleep(pause().max(error.retry_after.unwrap_or_default())).await;
        }
    }

    /// Whether the object is still as a write expects it, or may be.
    async fn may_still_succeed(&self, write: &Request, limit: Duration) -> bool {
        let Some(precondition) = &write.precondition else { return true };
        let path = write.path.split('?').next().unwrap_or_default();
        let live = self.once(&Request::get(&write.action, path).for_metadata(), limit).await;
        // If it is gone, the next try may be told so, which is not a conflict.
        live.ok().is_none_or(|live| precondition.holds_for(&live.into()))
    }

    /// For a caller that has a loop of its own.
    pub(super) async fn send_once(&self, request: &Request) -> Result<Value, ApiError> {
        let limit = self.first_limit();
        let started = Instant::now();
        let outcome = self.once(request, limit).await;
        if outcome.is_err() && started.elapsed() >= limit {
            *locked(&self.0.first_limit) = (limit * 2).min(REQUEST_LIMIT);
        }
        outcome
    }

    fn first_limit(&self) -> Duration {
        *locked(&self.0.first_limit)
    }

    async fn once(&self, request: &Request, limit: Duration) -> Result<Value, ApiError> {
        if let Some(answer) = self.0.stored.as_ref().and_then(|stored| stored.answer(request)) {
            return answer;
        }
        let body = self.exchange(request, limit).await?;
        serde_json::from_slice(&body)
            .map_err(|_| ApiError::new(Cause::Other, &request.action, "the answer is not JSON"))
    }

    async fn exchange(&self, request: &Request, limit: Duration) -> Result<Vec<u8>, ApiError> {
        match self.exchange_once(request, limit).await {
            Err(error) if error.reason == Reason::Unauthorized && self.renew_credentials().await? => {
                self.exchange_once(request, limit).await
            }
            outcome => outcome,
        }
    }

    /// Says whether there may be others. A plugin's token can be revoked before its stated expiry.
    pub(super) async fn renew_credentials(&self) -> Result<bool, ApiError> {
        match &self.0.renewal {
            Some(read) => match read().await {
                Some(access) => *locked(&self.0.credentials) = access.config.auth_info,
                None => return Ok(false),
            },
            None if self.0.config.auth_info.exec.is_some() => {}
            None => return Ok(false),
        }
        *locked(&self.0.connection) = connect(&self.current_config())?;
        Ok(true)
    }

    async fn exchange_once(&self, request: &Request, limit: Duration) -> Result<Vec<u8>, ApiError> {
        let _slot = self.0.in_flight.acquire().await;
        let connection = self.connection().await?;
        let built = request.build()?;
        let started = Instant::now();
        let answer = timeout(limit, async {
            let (head, body) = connection.send(built.map(Into::into)).await?.into_parts();
            let body = Limited::new(body, LARGEST_ANSWER).collect().await.map_err(kube::Error::Service)?;
            Ok((head, Vec::from(body.to_bytes())))
        });
        let (head, body) = answer
            .await
            .map_err(|_| ApiError::new(Cause::Network, &request.action, format!("no answer in {limit:?}")))?
            .map_err(|error| ApiError::from_transport(&request.action, &error))?;
        report::debug(format!(
            "{} {} {} in {:.0?}",
            request.method,
            request.path,
            head.status.as_u16(),
            started.elapsed()
        ));
        head.headers
            .get_all(header::WARNING)
            .iter()
            .filter_map(|value| value.to_str().ok())
            .for_each(|text| warnings::pass_on(text, &request.method));
        if head.status.is_success() {
            return Ok(body);
        }
        let status: Value = serde_json::from_slice(&body).unwrap_or_default();
        let error = ApiError::from_status(
            &request.action,
            head.status.as_u16(),
            status["message"].as_str().unwrap_or_default(),
        );
        let seconds = head.headers.get(header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse::<u16>().ok());
        Err(ApiError { retry_after: seconds.map(|seconds| Duration::from_secs(seconds.into())), ..error })
    }

    /// The current connection, made anew when a plugin's client certificate is about to expire.
    pub(super) async fn connection(&self) -> Result<kube::Client, ApiError> {
        let Self(shared) = self.with_server().await?;
        let mut connection = locked(&shared.connection);
        if connection.valid_until().is_some_and(|expiry| expiry.duration_since(jiff::Timestamp::now()) < RENEW_BEFORE) {
            *connection = connect(&shared.config)?;
        }
        Ok(connection.clone())
    }

    pub(super) fn catalog(&self) -> &Catalog {
        &self.0.catalog
    }
}
